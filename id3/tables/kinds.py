"""Recognising a column as categories, numbers or an identifier, and giving its values codes."""

import math
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from id3.options import Options, Roles
from id3.schema import Column, Kind
from id3.support.arrays import Array, run_starts
from id3.support.errors import InputError, quote
from id3.support.values import Value, is_missing_mark, is_number, natural_order, plain, to_number
from id3.tables.raw import RawColumn

RATING_SPAN = 10
ROWS_TO_SHOW_NO_REPEATS = 6
ROWS_TO_SHOW_FEW_REPEATS = 100
_RARE_ROWS, _MANY_RARE_VALUES = 5, 10
_NO_NUMBERS = np.zeros(0)


class Coding(NamedTuple):
    """What decides how finely a column is coded."""

    options: Options
    weight: Array | None = None  # of each row


class Coded(NamedTuple):
    column: Column
    codes: Array  # for each row
    width: int
    lowest: Array = _NO_NUMBERS  # see Attributes
    highest: Array = _NO_NUMBERS
    is_identifier: bool = False

    @property
    def blank(self) -> int:
        if self.column.kind is Kind.NUMERIC:
            return self.width - 1
        return len(self.column.values) - 1 if self.column.values[-1:] == (None,) else -1

    @property
    def others(self) -> int:
        is_pooled = self.column.kind is not Kind.NUMERIC and self.width > len(self.column.values)
        return self.width - 1 if is_pooled else -1


def encode_column(
    name: str, raw: RawColumn, roles: Roles, coding: Coding, row_numbers: Array | None
) -> Coded:
    """`row_numbers` gives the rows' places in their table, if some were skipped."""
    coded = _recognised(name, raw.compact(), roles, coding, row_numbers)
    if coded.column.kind is Kind.NUMERIC:
        return coded
    if coding.options.missing == "common" and coded.blank < 0:  # a new row may yet be blank
        column = replace(coded.column, values=(*coded.column.values, None))
        coded = coded._replace(column=column, width=coded.width + 1)
    if coding.options.searches and not coded.column.ordered:
        coded = _pooled(coded, raw.repeats if coding.weight is None else coding.weight)
    return coded


def _pooled(coded: Coded, weight: Array | None) -> Coded:
    """Many rare values share the code of the unseen, as a tree could only memorise them."""
    is_kept = np.bincount(coded.codes, weight, coded.width) >= _RARE_ROWS
    is_kept[-1] |= coded.blank >= 0
    if np.count_nonzero(~is_kept) <= _MANY_RARE_VALUES:
        return coded
    values = tuple(compress(coded.column.values, is_kept))
    code = np.where(is_kept, is_kept.cumsum() - 1, len(values))
    return coded._replace(
        column=replace(coded.column, values=values),
        codes=code.astype(np.min_scalar_type(len(values))).take(coded.codes),
        width=len(values) + 1,
    )


def _recognised(
    name: str, raw: RawColumn, roles: Roles, coding: Coding, row_numbers: Array | None
) -> Coded:
    numbers = numbers_of(raw.values)
    if name in roles.numeric:
        return _numeric(name, raw, _insist(name, raw) if numbers is None else numbers, coding)
    if name in roles.categorical:
        return _categorical(name, raw)
    if numbers is None:
        coded = _categorical(name, raw)
        return coded._replace(is_identifier=_names_the_rows(coded, raw))
    ratings_are_categories = roles.ratings_are_categories and not coding.options.searches
    if raw.declared_categorical or (ratings_are_categories and is_rating(numbers)):
        coded = _categorical(name, raw)
    else:
        coded = _numeric(name, raw, numbers, coding)
    is_identifier = raw.repeats is None and counts_the_rows(numbers, raw.codes, row_numbers)
    return coded._replace(is_identifier=is_identifier)


def numbers_of(values: list[Value] | Array) -> Array | None:
    """The values as floats, if every filled one is a number."""
    if isinstance(values, np.ndarray):
        return values.astype(float, copy=False)
    if not all(is_number(value) or is_missing_mark(value) for value in values):
        return None
    numbers = np.array([to_number(value) for value in values], float)
    # A column of nothing but "NA" and "inf" is words.
    only_words = not np.isfinite(numbers).any() and any(isinstance(v, str) for v in values)
    return None if only_words else numbers


def is_rating(numbers: Array) -> bool:
    """Whole numbers of so small a span that they stand for categories."""
    if len(numbers) > 2 * RATING_SPAN:
        if not is_rating(numbers[: 2 * RATING_SPAN]):
            return False
        numbers = np.unique(numbers)
    filled = [number for number in numbers.tolist() if not math.isnan(number)]
    span = max(filled, default=0) - min(filled, default=0)
    return span <= RATING_SPAN and all(number.is_integer() for number in filled)


def counts_the_rows(numbers: Array, codes: Array, row_numbers: Array | None = None) -> bool:
    """Whole numbers that go up by one each row."""
    if (
        not ROWS_TO_SHOW_NO_REPEATS <= len(codes) <= len(numbers)
        or not numbers.item(0).is_integer()
    ):
        return False
    steps = np.diff(numbers.take(codes))
    return bool((steps == 1).all()) or (
        row_numbers is not None and np.array_equal(steps, np.diff(row_numbers))
    )


def is_identifying(distinct: int, filled: float, rows: float) -> bool:
    """Whether text with this many different values names the rows rather than describes them."""
    mostly_different = distinct > rows / 2
    no_repeats = distinct == filled >= ROWS_TO_SHOW_NO_REPEATS
    return mostly_different and (no_repeats or rows >= ROWS_TO_SHOW_FEW_REPEATS)


def bin_of(rows_before: Any, filled_rows: int, max_bins: int) -> Any:
    """Bins hold about equally many rows. Only arithmetic, so that a query engine can run it."""
    return rows_before * max_bins // filled_rows


def _names_the_rows(coded: Coded, raw: RawColumn) -> bool:
    values = coded.column.values
    rows = len(raw.codes) if raw.repeats is None else raw.repeats.sum()
    if len(values) <= rows / 2:
        return False
    blanks = np.bincount(coded.codes, raw.repeats)[-1] if values[-1] is None else 0
    return is_identifying(len(values) - (values[-1] is None), rows - blanks, rows)


def _insist(name: str, raw: RawColumn) -> Array:
    numbers = [to_number(value) for value in raw.values]
    if None in numbers:
        word = quote(raw.values[numbers.index(None)])
        raise InputError(f"Column {quote(name)} is named as numeric, but holds {word}.")
    return np.array(numbers)


def _categorical(name: str, raw: RawColumn) -> Coded:
    raw = raw.listed()
    values = list(raw.values)
    types = {type(value) for value in values if not is_missing_mark(value)}
    ordered: list[Value]
    if types and types <= {int, float}:
        kind, values = Kind.NUMBERED, [None if is_missing_mark(v) else plain(v) for v in values]
        ordered = [*sorted({value for value in values if value is not None})]
    elif types == {bool} and not any(isinstance(value, str) for value in values):
        kind, ordered = Kind.BOOLEAN, [value for value in (False, True) if value in values]
    else:
        kind, values = Kind.TEXT, [None if value is None else str(value) for value in values]
        ordered = [*sorted({v for v in values if isinstance(v, str)}, key=natural_order)]
    if None in values:
        ordered.append(None)
    codes = raw.codes
    if ordered != values:
        code_of = {value: code for code, value in enumerate(ordered)}
        table = np.array([code_of[value] for value in values], np.min_scalar_type(len(ordered)))
        codes = table.take(codes)
    return Coded(Column(name, kind, tuple(ordered)), codes, len(ordered))


def _numeric(name: str, raw: RawColumn, numbers: Array, coding: Coding) -> Coded:
    distinct, rank = np.unique(numbers + 0.0, return_inverse=True)  # adding 0.0 makes -0.0 0.0
    lowest = highest = distinct[~np.isnan(distinct)]
    max_bins, weight = coding.options.bins, coding.weight
    if max_bins is not None and len(lowest) > max_bins:
        rows = np.bincount(rank.take(raw.codes), raw.repeats if weight is None else weight)[
            : len(lowest)
        ]
        starts = run_starts(bin_of(rows.cumsum() - rows, rows.sum(), max_bins))
        rank = np.append(starts, len(lowest)).searchsorted(rank, side="right") - 1
        lowest, highest = lowest[starts], highest[np.append(starts[1:], len(lowest)) - 1]
    width = len(lowest) + 1
    codes = rank.astype(np.min_scalar_type(width)).take(raw.codes)
    return Coded(Column(name, Kind.NUMERIC), codes, width, lowest, highest)
