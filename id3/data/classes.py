"""Find a class by the name that the user gave, and work out the weight of each class."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from id3.data.cells.values import Value
from id3.support.arrays import Array
from id3.support.errors import InputError, Suggestion, did_you_mean, quote


def find_class(named: Any, classes: Sequence[Value], option: Suggestion) -> int:
    """Return the index in `classes` of the class `named`, which may be given as text ("1" for 1).

    If there is no such class, raise an InputError that mentions `option`, the option in which
    the user named the class.
    """
    if named in classes:
        return classes.index(named)
    class_names = [str(label) for label in classes]
    if str(named) in class_names:
        return class_names.index(str(named))
    hint = did_you_mean(str(named), class_names, "classes")
    raise InputError(option, f" names {quote(named)}, which is none of the classes. {hint}")


def weigh_classes(class_weight: Any, classes: Sequence[Value], class_rows: Array) -> Array:
    """Return an array with the weight to give a row of each class. `class_rows` has the number of
    rows in each class. `class_weight` is either a dict from classes to weights, in which an
    unlisted class has weight 1, or "balanced", which gives every class the same total weight.
    """
    if class_weight == "balanced":
        has_rows = class_rows > 0
        mean_class_size = class_rows.sum() / has_rows.sum()
        return mean_class_size / np.where(has_rows, class_rows, np.inf)
    if all(label in class_weight for label in classes):
        # Extra entries are allowed here, because a cross-validation fold may lack a class.
        class_weight = {label: class_weight[label] for label in classes}
    weights = np.ones(len(classes))
    for label, weight in class_weight.items():
        weights[find_class(label, classes, Suggestion("class_weight"))] = weight
    if weights @ class_rows == 0:
        raise no_class_weight_error()
    return weights


def has_weight(class_weight: Any, classes: Sequence[Value]) -> Array:
    """Return a boolean array that marks the `classes` whose weight is above zero. `class_weight` is
    a dict from classes to weights, "balanced", or None for equal weights.
    """
    if class_weight is None:
        return np.ones(len(classes), bool)
    return weigh_classes(class_weight, classes, np.ones(len(classes))) > 0


def no_class_weight_error() -> InputError:
    """Return the error to raise when the class weights give every row a weight of zero."""
    return InputError(Suggestion("class_weight"), " gives every row a weight of zero.")
