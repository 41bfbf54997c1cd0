"""The condition that a row must meet to follow a branch of the tree, as data."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from id3.core.tree import ABOVE, AT_MOST, MISSING
from id3.data.cells.values import Value
from id3.data.schema import Column, ColumnKind
from id3.model.condition_text import (
    Comparison,
    format_comparisons,
    format_value_list,
    format_values,
)
from id3.model.model import Model
from id3.support.display import MISSING as MISSING_LABEL
from id3.support.display import show, show_threshold

# Every float can be written exactly with this many significant digits.
_DIGITS_OF_AN_EXACT_FLOAT = 17
# Every number that was typed with at most this many significant digits survives as a float.
_DIGITS_OF_A_TYPED_NUMBER = 15


class Threshold(NamedTuple):
    """The number at which a numeric column is split, and how to print it."""

    value: float
    digits: int  # The significant digits that keep every training value on its side.
    time: str = ""  # The kind of date or time that the number stands for, as in Notation.time.

    def __str__(self) -> str:
        """Return the threshold as text: a rounded number, or a date or time if it stands for
        one.
        """
        return show_threshold(self.value, self.digits, self.time)

    def comparison(self, sign: str) -> Comparison:
        """Return a Comparison, which holds a sign and this threshold as text, such as ``<= 24``.
        `sign` is "<=" or ">". It becomes "<" or ">=" if that allows a shorter number.

        A tree stores ``x < 80`` as ``x <= 79.99999999999999``, which is printed in the first form.
        """
        if self.digits >= _DIGITS_OF_AN_EXACT_FLOAT and not self.time and math.isfinite(self.value):
            next_float = math.nextafter(self.value, math.inf) + 0.0  # Adding 0 turns -0 into 0.
            is_typed = float(f"{next_float:.{_DIGITS_OF_A_TYPED_NUMBER}g}") == next_float
            if is_typed and len(repr(next_float)) < len(repr(self.value)):
                limit = show_threshold(next_float, self.digits)
                return Comparison("<" if sign == "<=" else ">=", limit)
        return Comparison(sign, str(self))


class OneOf(NamedTuple):
    """The condition that a column has one of the given values. None stands for a missing value."""

    column: Column
    values: tuple[Value, ...]

    def label(self, most: int | None = None) -> str:
        """Return this condition's values as text, such as "Rain, Sunny", to label a branch in a
        drawing of the tree. At most `most` values are listed, or all of them if `most` is None.
        """
        if len(self.values) == 1:
            return show(self.values[0])
        return format_value_list(self.values, most)

    def describe(self, most: int | None = None) -> str:
        """Return the condition as text, such as ``Wind = Weak`` or ``Outlook in {Rain, Sunny}``. At
        most `most` values are listed, or all of them if `most` is None.
        """
        return format_values(self.column.name, self.values, most, is_negated=False)


class NoneOf(NamedTuple):
    """The condition that a column has none of the given values. An unseen value meets it."""

    column: Column
    values: tuple[Value, ...]

    def label(self, most: int | None = None) -> str:
        """Return "all others", to label this condition's branch in a drawing of the tree. Return
        "all others or (missing)" if the column lists missing as a category and this condition does
        not exclude it. `most` has no effect.
        """
        includes_missing = None in self.column.values[-1:] and None not in self.values
        return f"all others or {MISSING_LABEL}" if includes_missing else "all others"

    def describe(self, most: int | None = None) -> str:
        """Return the condition as text, such as ``Wind != Weak`` or ``Outlook not in {Rain,
        Sunny}``. At most `most` values are listed, or all of them if `most` is None.
        """
        return format_values(self.column.name, self.values, most, is_negated=True)


class Interval(NamedTuple):
    """The condition that a numeric column is above one threshold and at most another.

    Either threshold may be None, which leaves that end of the interval open.
    """

    column: Column
    above: Threshold | None = None
    at_most: Threshold | None = None
    or_missing: bool = False  # Rows with a missing value also meet the condition.

    def label(self, most: int | None = None) -> str:
        """Return the interval as text without the column's name, such as ``> 6 and <= 24``, to
        label a branch in a drawing of the tree. `most` has no effect.
        """
        text = " and ".join(map(str, self._comparisons())) or "(any number)"
        return f"{text} or {MISSING_LABEL}" if self.or_missing else text

    def describe(self, most: int | None = None) -> str:
        """Return the condition as text such as ``6 < tenure <= 24``. `most` has no effect."""
        return format_comparisons(self.column.name, self._comparisons(), self.or_missing)

    def _comparisons(self) -> list[Comparison]:
        """Return the interval's limits as a list of Comparison objects, such as ``> 6`` and ``<=
        24``. The lower limit comes first, and an unbounded end is left out.
        """
        comparisons = []
        if self.above:
            comparisons.append(self.above.comparison(">"))
        if self.at_most:
            comparisons.append(self.at_most.comparison("<="))
        return comparisons


Condition = OneOf | NoneOf | Interval


def branch_condition(column: Column, codes: Sequence[int], threshold: Threshold) -> Condition:
    """Return a Condition object that says which values of `column` follow one branch of a split.
    `codes` is a sorted list of the integers that stand for those values. For a categorical column
    they are indices into `column.values`. For a numeric column they are the constants AT_MOST and
    ABOVE, for the two sides of `threshold`, and MISSING.
    """
    if column.kind is ColumnKind.NUMERIC:
        if codes[0] == MISSING:
            return OneOf(column, (None,))
        above = threshold if codes[0] == ABOVE else None
        at_most = threshold if codes[0] == AT_MOST and threshold.value < math.inf else None
        return Interval(column, above, at_most, or_missing=MISSING in codes)
    if not _includes_other_values(column, codes):
        return OneOf(column, tuple(column.values[code] for code in codes))
    included = set(codes)
    excluded = (value for code, value in enumerate(column.values) if code not in included)
    return NoneOf(column, tuple(excluded))


def condition_into(model: Model, child: int) -> Condition:
    """Return the condition on the branch that leads from a node's parent to the node `child`."""
    tree = model.tree
    parent = tree.parent.item(child)
    column = model.column_at(parent)
    threshold = Threshold(
        value=tree.threshold.item(parent),
        digits=tree.threshold_digits.item(parent),
        time=column.notation.time,
    )
    codes = tree.codes_into(child)

    # With this option every test has a branch for missing values. It is not mentioned if an
    # earlier test has already sent the missing values elsewhere.
    if (
        model.options.missing == "common"
        and len(codes) > 1
        and not _includes_other_values(column, codes)
        and not _missing_values_reach(model, parent)
    ):
        missing_code = _missing_code(column)
        codes = [code for code in codes if code != missing_code]
    return branch_condition(column, codes, threshold)


def _includes_other_values(column: Column, codes: Sequence[int]) -> bool:
    """Return whether a branch of a split takes the categories that `column.values` does not list.
    `codes` holds the sorted indices of the branch's categories, in which len(column.values) stands
    for any unlisted category. A numeric column gives False.
    """
    return column.kind is not ColumnKind.NUMERIC and codes[-1] >= len(column.values)


def _missing_values_reach(model: Model, node: int) -> bool:
    """Return whether a row can reach `node` when its value is missing in the column that `node`
    tests. That is so if every ancestor that tests the same column sends missing values towards
    `node`.
    """
    tree = model.tree
    missing_code = _missing_code(model.column_at(node))
    return all(
        missing_code in tree.codes_into(child)
        for parent, child in pairwise(tree.path(node))
        if tree.feature[parent] == tree.feature[node]
    )


def _missing_code(column: Column) -> int:
    """Return the integer that stands for a missing value in a split on `column`. It is the constant
    MISSING for a numeric column. Otherwise it is the index of None in `column.values`, or
    len(column.values) if None is not listed.
    """
    return MISSING if column.kind is ColumnKind.NUMERIC else column.code_of(None)


def intersect_conditions(earlier: Condition | None, later: Condition) -> Condition:
    """Return the single condition that holds when two conditions on the same column both hold.

    The two conditions must lie on one path of a tree. If `earlier` is None, `later` is returned.
    """
    column = later.column
    if earlier is None:
        return later
    if isinstance(earlier, Interval) and isinstance(later, Interval):
        above = max(filter(None, [earlier.above, later.above]), default=None)
        at_most = min(filter(None, [earlier.at_most, later.at_most]), default=None)
        return Interval(column, above, at_most, earlier.or_missing and later.or_missing)
    if isinstance(earlier, Interval) or isinstance(later, Interval):
        # The only other condition on a numeric column is that its value is missing.
        return OneOf(column, (None,))
    if isinstance(earlier, NoneOf) and isinstance(later, NoneOf):
        return NoneOf(column, tuple(dict.fromkeys(earlier.values + later.values)))

    one_of, other = (later, earlier) if isinstance(later, OneOf) else (earlier, later)
    other_values = set(other.values)
    if isinstance(other, OneOf):
        return OneOf(column, tuple(value for value in one_of.values if value in other_values))
    return OneOf(column, tuple(value for value in one_of.values if value not in other_values))
