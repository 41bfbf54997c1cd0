"""Decide whether a column of text holds numbers, dates or neither, and convert it accordingly."""

import re

import numpy as np

from id3.data.cells.numbers import parse_number
from id3.data.cells.text import ascii_digits
from id3.data.cells.units import split_unit
from id3.data.cells.values import DATE_ORDERS, DECIMAL_MARKS, Notation, Value
from id3.data.columns.bulk_parsing import read_in_bulk
from id3.data.columns.conventions import ReadingHints
from id3.data.columns.name_hints import names_a_code, names_a_quantity
from id3.data.columns.numbers import has_only_number_characters, read_numbers
from id3.data.columns.raw import ColumnAndNotes, RawColumn
from id3.data.columns.readings import (
    is_time,
    native_numbers,
    non_missing_texts,
    read_with_both_conventions,
    rows_needed_as_evidence,
)
from id3.data.columns.times import read_times
from id3.data.columns.unreadable import notes_on_unreadable

# This many values are enough to show what most of a column holds.
_VALUES_SAMPLED_FOR_TYPE = 1000
# With more distinct values than this, zero-padded numbers are amounts and not codes. This limit
# was chosen by judgement.
_MOST_PADDED_CODES = 100

# Any one digit.
_DIGIT = re.compile(r"\d")
# A sign, up to 15 digits that may start with zeros, and perhaps a fraction.
_PADDED_NUMBER = re.compile(r"[-+]?[0-9]{1,15}(?:[.,][0-9]+)?")
# A zero and another digit, perhaps after a sign.
_LEADING_ZERO = re.compile(r"\D?0\d")


def read_numeric_column(
    name: str, raw: RawColumn, is_forced: bool, hints: ReadingHints
) -> ColumnAndNotes:
    """Parse the text of the column `raw` if it holds numbers, dates or times, and return (column,
    list of notes for the user). Dates and times become seconds. Any other column is returned
    unchanged. `is_forced` means that the user declared the column numeric, so unreadable cells
    become missing.
    """
    if isinstance(raw.values, np.ndarray) or str not in set(map(type, raw.values)):
        return raw, []
    sample = _sample_of_values(raw)
    if not is_forced and not _DIGIT.search("".join(map(str, sample))):
        return raw, []
    if converted := read_in_bulk(raw, hints.decimal or DECIMAL_MARKS):
        has_missing = np.isnan(np.asarray(converted.values)).any()
        return converted, notes_on_unreadable(name, raw, [], "number") if has_missing else []
    if _are_zero_padded_amounts(name, raw):
        return read_numbers(name, raw, is_forced=True, hints=hints)
    conventions = _possible_conventions(sample)
    if conventions == DATE_ORDERS:
        return read_times(name, raw, is_forced, hints)
    if conventions == DECIMAL_MARKS or is_forced:
        return read_numbers(name, raw, is_forced, hints)
    return raw, []


def conventions_shown_by(raw: RawColumn) -> set[str]:
    """Return a set with the decimal mark or date order that the column `raw` clearly uses, such as
    {","} or {"dmy"}. The set is empty if its cells do not show one.

    The result helps to read the table's other columns.
    """
    # The evidence must settle this column's rows and as many again in another column.
    rows_needed = rows_needed_as_evidence(2 * raw.n_not_missing)
    if isinstance(raw.values, np.ndarray):
        # A file's reader converts fractions to floats only if they have a decimal point.
        n_fractions = np.count_nonzero(raw.values % 1 > 0)
        return {"."} if n_fractions >= rows_needed else set()
    conventions = _possible_conventions(_sample_of_values(raw))
    if not conventions:
        return set()
    read = Notation(time="datetime").read_as if conventions == DATE_ORDERS else _parse_without_unit
    readings = read_with_both_conventions(raw, conventions, read)
    return set() if readings.words else readings.proven_conventions(rows_needed)


def _parse_without_unit(text: str, decimal_mark: str) -> float | None:
    """Parse the number in a text and ignore its unit, so that "12.5 kg" gives 12.5. Return None if
    the text holds no number with the given decimal mark.
    """
    digits, _ = split_unit(text)
    return parse_number(digits, decimal_mark)


def _sample_of_values(raw: RawColumn) -> list[Value]:
    """Return a list of at most 1,000 evenly spaced items of `raw.values`, which lists the values
    that occur in the column `raw`.
    """
    step = len(raw.values) // _VALUES_SAMPLED_FOR_TYPE + 1
    return list(raw.values[::step])


def _possible_conventions(values: list[Value]) -> tuple[str, str] | None:
    """Return the two ways in which a column's `values` might be written. These are the date orders
    ("dmy", "mdy") if most are dates or times, or the decimal marks (".", ",") if at least half look
    like numbers. Otherwise return None.
    """
    texts = non_missing_texts(values)
    n_values = len(texts) + len(native_numbers(values))
    other_texts = [text for text in texts if parse_number(text) is None]
    if sum(map(is_time, other_texts)) > n_values / 2:
        return DATE_ORDERS
    n_words = sum(not has_only_number_characters(split_unit(text)[0]) for text in other_texts)
    return DECIMAL_MARKS if n_values and n_words <= n_values / 2 else None


def _are_zero_padded_amounts(name: str, raw: RawColumn) -> bool:
    """Return whether the column `raw` holds quantities written with leading zeros, such as the hour
    07, as opposed to labels such as the postcode 02134.

    A leading zero usually marks a code. The exceptions are a column named as a quantity, such as
    "hour", and one with many amounts that are padded to the same width, such as 00037.
    """
    texts = [ascii_digits(text) for text in non_missing_texts(raw.values)]
    if not all(map(_PADDED_NUMBER.fullmatch, texts)) or not any(map(_LEADING_ZERO.match, texts)):
        return False
    if names_a_code(name):
        return False
    if names_a_quantity(name):
        return True
    unsigned = [text.lstrip("+-") for text in texts]
    have_one_width = len(set(map(len, unsigned))) == 1
    are_many = len(texts) > min(raw.n_rows / 2, _MOST_PADDED_CODES)
    has_two_zeros = any(text.startswith("00") for text in unsigned)
    return have_one_width and are_many and has_two_zeros
