"""Recognise the columns that a tree cannot learn from, because they only name the rows.

An identifier, such as a row number or a surname, names a row and does not describe it. Each rule
below is one function, and no rule depends on the order of the rows. The limits were chosen by
judgement, and checked on public tables.
"""

import numpy as np

from id3.data.cells.values import LARGEST_EXACT, Value
from id3.data.columns.name_hints import (
    may_name_an_identifier,
    names_a_code,
    names_a_person_or_remark,
    names_a_quantity,
    names_an_identifier,
)
from id3.data.columns.raw import RawColumn
from id3.data.schema import LeftOutReason
from id3.support.arrays import Array
from id3.support.errors import Message, build_message, quote

# How many distinct values a column needs before it can be an identifier.
_FEWEST_VALUES_TO_JUDGE = 4
FEWEST_UNIQUE_VALUES = 5  # Fewer values than this are often all different by chance.
MOST_USUAL_CATEGORIES = 20  # Most categorical columns have no more values than this.
_MOST_RARE_CATEGORIES = 50  # Up to this many values are kept even if each has few rows.

# How seldom an identifier's values repeat. A share is distinct values per row that has a value.
_DISTINCT_SHARE_WITH_NAME = 0.7  # This is enough if the name is also an identifier's.
_DISTINCT_SHARE_OF_TEXT = 0.8
_DISTINCT_SHARE_OF_NUMBERS = 0.92  # Quantities seldom repeat either, so numbers need more.
_ROWS_TO_LEARN_A_VALUE = 4  # With fewer rows for each value, a tree only memorises them.
_ROWS_TO_LEARN_A_PHRASE = 10  # Phrases that repeat more often are a questionnaire's answers.
_SHARE_OF_PROPER_NOUNS = 0.9  # This allows for names such as "van Dijk".

# How closely serial numbers fill their range. The density is the share of it that they fill.
_DENSITY_FROM_ONE = 0.8
_DENSITY_OF_MANY = 0.5
_FEWEST_SERIAL_NUMBERS = 20  # So many close quantities would have had about ten repeats.
_DENSITY_OF_SAMPLE = 0.1
_FEWEST_SAMPLED_SERIAL_NUMBERS = 100
_HIGHEST_START_OF_SAMPLE = 0.1  # As a share of the highest number.
_DENSITY_TO_ASK = 2 / 3

# The first few numbers rule out most columns of fractions, which saves converting the rest.
_NUMBERS_CHECKED_FIRST = 20


def find_identifier_reason(
    name: str, raw: RawColumn, holds_numbers: bool
) -> LeftOutReason | Message | None:
    """Decide whether the column `raw` only identifies its rows, as row numbers and surnames do.
    Return a LeftOutReason (an enum member that says why) if it does, and None if it does not. If
    its name and values cannot settle this, return a message that asks the user.
    """
    if holds_numbers:
        return _find_reason_for_numbers(name, raw)
    if reason := find_reason_for_text(name, raw):
        return reason
    return LeftOutReason.UNIQUE if _are_rare_proper_nouns(raw) else None


def _hardly_repeat(n_values: int, raw: RawColumn) -> bool:
    """Return whether the column `raw`, which has `n_values` distinct values, has a different value
    in most rows. `n_values` must be at least 4, and exceed both half of all rows and 70% of the
    non-missing rows.
    """
    limit = max(raw.n_rows / 2, _DISTINCT_SHARE_WITH_NAME * raw.n_not_missing)
    return n_values >= _FEWEST_VALUES_TO_JUDGE and n_values > limit


def _have_few_rows_each(n_values: int, raw: RawColumn) -> bool:
    """Return whether `n_values`, the number of distinct values in the column `raw`, is over 50 and
    also over a quarter of its number of rows.
    """
    return n_values > max(raw.n_rows / _ROWS_TO_LEARN_A_VALUE, _MOST_RARE_CATEGORIES)


# Columns of text


def find_reason_for_text(name: str, raw: RawColumn) -> LeftOutReason | None:
    """Decide whether the text column `raw` holds identifiers or free text, which a tree cannot
    learn from. Return a LeftOutReason (an enum member that says why) if it does, and None
    otherwise.
    """
    values = set(raw.values) - {None}
    if len(values) <= min(raw.n_rows / 2, MOST_USUAL_CATEGORIES):
        return None
    if _are_mostly_different(len(values), raw):
        return LeftOutReason.UNIQUE
    if _is_named_as_identifier(name, len(values), raw):
        return LeftOutReason.NAME
    return LeftOutReason.UNIQUE if _is_free_text(values, raw) else None


def _are_mostly_different(n_values: int, raw: RawColumn) -> bool:
    """Return whether most cells of the text column `raw` differ from each other. `n_values`, its
    number of distinct values, must be at least 5 and at least 80% of the non-missing rows. Above 50
    values, more than half is enough. A mostly missing column gives False.

    In a mostly missing column, to have a value at all says something about the row.
    """
    n_present = raw.n_not_missing
    if n_values < FEWEST_UNIQUE_VALUES or n_present < raw.n_rows / 2:
        return False
    if n_values > _MOST_RARE_CATEGORIES:
        return n_values > n_present / 2
    return n_values >= _DISTINCT_SHARE_OF_TEXT * n_present


def _is_named_as_identifier(name: str, n_values: int, raw: RawColumn) -> bool:
    """Return whether the text column `raw` has a `name` that suggests an identifier, such as "order
    no", and values that seldom repeat. `n_values` is its number of distinct values.

    People's names and remarks count however often they repeat, as they do in a long table.
    """
    if n_values > FEWEST_UNIQUE_VALUES and names_a_person_or_remark(name):
        return True
    seldom_repeat = _hardly_repeat(n_values, raw) or _have_few_rows_each(n_values, raw)
    return seldom_repeat and may_name_an_identifier(name)


def _is_free_text(values: set[Value], raw: RawColumn) -> bool:
    """Return whether the column `raw` holds free text, such as comments. Its distinct `values` must
    number over 20, average under ten rows each, and mostly have three or more words.
    """
    n_phrases = sum(str(value).count(" ") >= 2 for value in values)
    are_many = len(values) > max(raw.n_not_missing / _ROWS_TO_LEARN_A_PHRASE, MOST_USUAL_CATEGORIES)
    return are_many and n_phrases > len(values) / 2


def _are_rare_proper_nouns(raw: RawColumn) -> bool:
    """Return whether the column `raw` looks like surnames or similar proper nouns. It must have
    over 20 distinct values, with under four rows for each on average, and over 90% of them must be
    capitalised words.
    """
    if len(raw.values) <= max(raw.n_rows / _ROWS_TO_LEARN_A_VALUE, MOST_USUAL_CATEGORIES):
        return False
    n_nouns = sum(text.istitle() and text[1:3].isalpha() for text in map(str, raw.values))
    return n_nouns > _SHARE_OF_PROPER_NOUNS * len(raw.values)


# Columns of numbers


def _find_reason_for_numbers(name: str, raw: RawColumn) -> LeftOutReason | Message | None:
    """Decide whether the numeric column `raw` holds identifiers, such as row numbers. Return a
    LeftOutReason (an enum member that says why) if it does, None if it does not, and a message that
    asks the user if that is unclear.
    """
    if not _could_be_identifiers(name, raw):
        return None
    numbers = np.asarray(raw.values, float)
    numbers = np.unique(numbers[~np.isnan(numbers)])
    if has_fractions(numbers):
        return None
    are_exact = numbers[-1] < LARGEST_EXACT  # Larger whole numbers can share one float.
    n_values = len(numbers if are_exact else set(raw.listed().values) - {None})

    hardly_repeat = _hardly_repeat(n_values, raw)
    if hardly_repeat and names_an_identifier(name):
        return LeftOutReason.NAME
    if _have_few_rows_each(n_values, raw) and names_a_code(name):
        return LeftOutReason.NAME
    fewest_unique = max(_DISTINCT_SHARE_OF_NUMBERS * raw.n_not_missing, FEWEST_UNIQUE_VALUES)
    are_unique = hardly_repeat and len(numbers) >= fewest_unique
    if not are_unique or names_a_quantity(name) or _rise_in_equal_steps(numbers):
        return None

    density = len(numbers) / raw.sampled / (np.ptp(numbers) + 1)
    if _are_serial(numbers, density) or _are_sampled_serial_numbers(numbers, density, raw):
        return LeftOutReason.SERIAL
    if density < _DENSITY_TO_ASK or len(numbers) == FEWEST_UNIQUE_VALUES:
        return None
    question = (
        "Column {} holds close whole numbers that do not repeat. Use {numeric} if they measure "
        "something, or {ignore} if they only number the rows."
    )
    return build_message(question, quote(name), numeric=name, ignore=name)


def _could_be_identifiers(name: str, raw: RawColumn) -> bool:
    """Return False if quick tests rule out that the numeric column `raw` holds identifiers, such as
    row numbers. True means that the slower tests, which sort the numbers, are needed.

    An identifier has many values, and none is negative or a fraction. Unless its name marks it,
    its values also span at most ten times as many numbers as there are rows.
    """
    if len(raw.values) <= raw.n_rows / _ROWS_TO_LEARN_A_VALUE:
        return False
    if has_fractions(raw.values[:_NUMBERS_CHECKED_FIRST]):
        return False
    numbers = np.asarray(raw.values, float)
    lowest, highest = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    if not 0 <= lowest <= highest < np.inf:
        return False
    span = highest - lowest + 1
    narrowest = _DISTINCT_SHARE_OF_NUMBERS * raw.n_not_missing
    return names_an_identifier(name) or narrowest <= span <= raw.n_rows / _DENSITY_OF_SAMPLE


def _rise_in_equal_steps(numbers: Array) -> bool:
    """Return whether sorted numbers rise in equal steps larger than one, as in 10, 20, 30."""
    steps = np.diff(numbers)
    return bool(steps.min() == steps.max() > 1)


def _are_serial(numbers: Array, density: float) -> bool:
    """Return whether sorted, distinct whole numbers look like row numbers. `density` is the share
    of the integers in their range that occur. They must start at 0 or 1 with a density above 0.8,
    or have a density of at least 0.5 and be too many to be distinct by chance.
    """
    count_from_one = numbers[0] <= 1 and density > _DENSITY_FROM_ONE
    are_many = density >= _DENSITY_OF_MANY and len(numbers) * density >= _FEWEST_SERIAL_NUMBERS
    return bool(count_from_one or are_many)


def _are_sampled_serial_numbers(numbers: Array, density: float, raw: RawColumn) -> bool:
    """Return whether `numbers`, the sorted distinct whole numbers of the column `raw`, look like
    the row numbers of a sample from a larger table. There must be at least 100, which start near
    zero and never repeat. `density`, the share of the integers in their range that occur, must be
    at least 0.1.
    """
    are_many = len(numbers) >= _FEWEST_SAMPLED_SERIAL_NUMBERS
    start_near_zero = numbers[0] <= numbers[-1] * _HIGHEST_START_OF_SAMPLE
    never_repeat = len(numbers) == raw.n_not_missing
    return bool(are_many and start_near_zero and density >= _DENSITY_OF_SAMPLE and never_repeat)


def has_fractions(numbers: list[Value] | Array) -> bool:
    """Return whether any of the numbers has a fractional part. Missing values are ignored."""
    fractional_parts, _ = np.modf(np.asarray(numbers, float))
    return bool((np.abs(fractional_parts) > 0).any())
