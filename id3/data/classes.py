"""TODO: say what this module does."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from id3.data.cells.values import Value
from id3.support.arrays import Array
from id3.support.errors import InputError, Suggestion, did_you_mean, quote


def find_class(named: Any, classes: Sequence[Value], option: Suggestion) -> int:
    """The position of a class that was given as itself, or typed as text."""
    if named in classes:
        return classes.index(named)
    spelt = list(map(str, classes))
    if str(named) in spelt:
        return spelt.index(str(named))
    hint = did_you_mean(str(named), spelt, "classes")
    raise InputError(option, f" names {quote(named)}, which is none of the classes. {hint}")


def weigh_classes(asked: Any, classes: Sequence[Value], class_rows: Array) -> Array:
    """What one row of each class counts for, given the option class_weight."""
    if asked == "balanced":
        is_held = class_rows > 0
        return class_rows.sum() / is_held.sum() / np.where(is_held, class_rows, np.inf)
    if all(label in asked for label in classes):  # a fold may lack a class that has a weight
        asked = {label: asked[label] for label in classes}
    weight = np.ones(len(classes))
    for named, each in asked.items():
        weight[find_class(named, classes, Suggestion("class_weight"))] = each
    if not weight @ class_rows:
        raise InputError(Suggestion("class_weight"), " gives every row a weight of zero.")
    return weight


def has_weight(asked: Any, classes: Sequence[Value]) -> Array:
    """Which classes count at all. The rows of the others are dropped, as weightless rows are."""
    ones = np.ones(len(classes))
    return ones > 0 if asked is None else weigh_classes(asked, classes, ones) > 0
