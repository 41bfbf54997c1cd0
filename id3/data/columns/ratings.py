"""Decide whether a column's numbers are categories, such as ratings from 1 to 5 or postcodes."""

import math

import numpy as np

from id3.data.cells.values import Notation
from id3.data.columns.encoded_column import EncodingSettings
from id3.data.columns.name_hints import names_a_code
from id3.data.columns.raw import RawColumn
from id3.data.roles import Roles
from id3.support.arrays import Array

_WIDEST_RATING_RANGE = 10  # A scale from 0 to 10 is the longest in common use.
# So few different ratings need not repeat, as they may not in a short exercise.
_MOST_RATINGS_WITHOUT_REPEATS = 4
# The first few numbers rule out most numeric columns, which saves sorting the rest.
_NUMBERS_CHECKED_FIRST = 20
# A sum of weights is rounded to this many decimals, so that the order of the rows has no effect.
_DECIMALS_OF_TOTAL_WEIGHT = 6


def numbers_are_categories(
    name: str, raw: RawColumn, roles: Roles, settings: EncodingSettings
) -> bool:
    """Return whether the numbers in the column `raw` should be treated as categories, as postcodes
    are, instead of being split at thresholds. `roles` has the user's choices of column types, and
    `settings` has the options for growing the tree.

    That is so for declared categories, ratings, and whole numbers with a name such as "zip". In
    the search for a small tree, it is so for two-valued columns instead of ratings.
    """
    notation = raw.notation or Notation()
    distinctions = settings.distinctions_of(name)
    if notation.time or distinctions.is_compared:
        return False
    if raw.declared_categorical and not notation.unit:
        return True
    if not roles.ratings_are_categories:
        return False
    numbers = np.asarray(raw.values, float)
    if not settings.has_branch_for_each_value and _has_two_values(numbers):
        return True
    if notation.unit:
        return False
    is_split_by_value = settings.has_branch_for_each_value or distinctions.values
    if is_split_by_value and _column_holds_ratings(numbers, raw, settings.row_weights(raw)):
        return True
    return names_a_code(name) and not np.any(np.modf(numbers)[0] > 0)


def is_rating(numbers: Array, n_rows: float = math.inf) -> bool:
    """Return whether a column's `numbers` look like ratings, such as 1 to 5. They must be whole,
    and span a range of at most 10. If more than four are distinct, `n_rows` (the number of
    non-missing rows) must be at least twice the number of distinct ones.
    """
    if len(numbers) > _NUMBERS_CHECKED_FIRST:
        if not is_rating(numbers[:_NUMBERS_CHECKED_FIRST]):
            return False
        numbers = np.unique(numbers)
    distinct = {number for number in numbers.tolist() if not math.isnan(number)}
    are_close = max(distinct, default=0) - min(distinct, default=0) <= _WIDEST_RATING_RANGE
    are_repeated = len(distinct) <= max(n_rows / 2, _MOST_RATINGS_WITHOUT_REPEATS)
    return are_close and are_repeated and all(number.is_integer() for number in distinct)


def _column_holds_ratings(numbers: Array, raw: RawColumn, weight: Array | None) -> bool:
    """Return whether the column `raw` looks like ratings: whole numbers that repeat and span a
    range of at most 10. `numbers` is `raw.values` as floats. `weight` says how many rows each row
    counts as, or is None for one each.
    """
    if weight is None and isinstance(raw.values, list) and None not in raw.values:
        return is_rating(numbers, len(raw.codes))
    if not is_rating(numbers):  # This test is quicker than counting the rows.
        return False
    rows_by_value = np.bincount(raw.codes, weight, minlength=len(numbers))
    n_rows = rows_by_value[~np.isnan(numbers)].sum()
    return is_rating(numbers, round(n_rows, _DECIMALS_OF_TOTAL_WEIGHT))


def _has_two_values(numbers: Array) -> bool:
    """Return whether an array has exactly two different numbers, apart from NaN."""
    first_numbers = numbers[:_NUMBERS_CHECKED_FIRST].tolist()
    if len({number for number in first_numbers if not math.isnan(number)}) > 2:
        return False
    return len(np.unique(numbers[~np.isnan(numbers)])) == 2
