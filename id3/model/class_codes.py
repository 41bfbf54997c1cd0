"""Match the classes of held-out rows with the classes that a model was trained on."""

from collections.abc import Sequence

import numpy as np

from id3.data.cells.values import Value
from id3.data.columns.raw import RawColumn
from id3.support.arrays import Array
from id3.support.errors import InputError, quote


def class_codes(labels: RawColumn, known_classes: Sequence[Value]) -> tuple[Array, list[Value]]:
    """Return (an array with each row's index into a list of classes, that list). The list is
    `known_classes` followed by any new classes in `labels`. For example, the labels b, c, b with
    the known classes a, b give ([1, 2, 1], [a, b, c]). A missing label raises an InputError.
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
    `codes` holds each held-out row's index into `classes`, a list that begins with
    `training_classes`.

    The usual cause of the error is another spelling of the same classes, such as 1 for "Yes".
    """
    if codes.min() < len(training_classes):
        return
    raise InputError(
        "None of the classes of the held-out rows occurs in the training data. The held-out rows "
        f"have {_describe_class(classes[codes[0]])}, for example, and the training data has "
        f"{_describe_class(training_classes[0])}. Write the classes in the same way in both tables."
    )


def _describe_class(label: Value) -> str:
    """Return a phrase that quotes a class label in an error message: "the text 'Yes'" for a string,
    or "the value '1'" for any other type.
    """
    kind = "text" if isinstance(label, str) else "value"
    return f"the {kind} {quote(label)}"
