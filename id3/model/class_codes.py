"""Match the classes of held-out rows with the classes that a model was trained on."""

from collections.abc import Sequence

import numpy as np

from id3.data.cells.values import Value
from id3.data.columns.raw import RawColumn
from id3.support.arrays import Array
from id3.support.errors import InputError, quote


def class_codes(labels: RawColumn, known_classes: Sequence[Value]) -> tuple[Array, list[Value]]:
    """Encode a column of class labels as integers, and return the codes and the list of classes.

    The list is `known_classes` followed by any new classes in `labels`, and each row's code is an
    index into that list. A missing label raises an InputError.
    """
    labels = labels.compact().listed()
    if None in labels.values:
        raise InputError(
            "The class is missing in some of the held-out rows. Remove those rows, or fill in "
            "their class."
        )
    classes = list(dict.fromkeys([*known_classes, *labels.values]))
    code_of_class = {label: code for code, label in enumerate(classes)}
    code_of_value = np.array([code_of_class[label] for label in labels.values])
    return code_of_value.take(labels.codes), classes


def check_known_classes(
    codes: Array, classes: Sequence[Value], training_classes: Sequence[Value]
) -> None:
    """Raise an InputError if none of the held-out rows has a class that occurred in training.

    `codes` holds each row's index into `classes`, which begins with `training_classes`. The usual
    cause of the error is another spelling of the same classes, such as 1 for "Yes".
    """
    if codes.min() < len(training_classes):
        return
    raise InputError(
        "None of the classes of the held-out rows occurs in the training data. The held-out rows "
        f"have {_describe_class(classes[codes[0]])}, for example, and the training data has "
        f"{_describe_class(training_classes[0])}. Write the classes in the same way in both tables."
    )


def _describe_class(label: Value) -> str:
    """Return a phrase for an error message that quotes a class and says whether it is text."""
    kind = "text" if isinstance(label, str) else "value"
    return f"the {kind} {quote(label)}"
