"""Encode a categorical column: a row's code is the index of its category."""

import math
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from id3.data.cells.text import fold_case
from id3.data.cells.values import Notation, Value, is_missing_mark, is_number, to_plain_value
from id3.data.columns.encoded_column import EncodedColumn
from id3.data.columns.raw import RawColumn
from id3.data.schema import Column, ColumnKind
from id3.support.arrays import Array

# Both limits were chosen by judgement. A tree can only memorise a category with fewer rows,
_FEWEST_ROWS_OF_COMMON_CATEGORY = 5
# but this many such categories do little harm.
_MOST_RARE_CATEGORIES_KEPT = 10
_PLAIN_NOTATION = Notation()


def encode_categories(
    name: str, raw: RawColumn, case: str, needs_missing_code: bool
) -> EncodedColumn:
    """Return an EncodedColumn in which each row of the categorical column `raw` is the index of its
    category. Categories are sorted, or in their declared order. The missing value comes last, and
    `needs_missing_code` includes it even if no row is missing. `case` records whether values like
    Yes and yes were kept apart ("keep") or merged ("fold").
    """
    raw = raw.listed()
    # A declared category is listed even if no row has it.
    kind, declared_and_found = _convert_to_one_type([*raw.order, *raw.values])
    values = declared_and_found[len(raw.order) :]
    categories = [value for value in dict.fromkeys(declared_and_found) if value is not None]
    if not raw.order:
        categories.sort(key=_natural_sort_key if kind is ColumnKind.TEXT else None)
    has_missing = None in values
    if has_missing or needs_missing_code:
        categories.append(None)
    column = Column(
        name,
        kind,
        values=tuple(categories),
        notation=raw.notation if raw.notation and kind is ColumnKind.NUMBERED else _PLAIN_NOTATION,
        ordered=bool(raw.order),
        keeps_case=case == "keep",
        was_folded=case == "fold",
        has_blanks=has_missing or not needs_missing_code,
    )
    codes = raw.with_values(values).codes_among(categories)
    return EncodedColumn(column, codes, n_codes=len(categories))


def _convert_to_one_type(values: list[Value]) -> tuple[ColumnKind, list[Any]]:
    """Convert a column's categories to one common type, and return (kind, list of converted
    values). The kind is a ColumnKind that says whether they are booleans, numbers or text.

    A mixture of types becomes text, except that marks such as "NA" among numbers become None.
    """
    types = set(map(type, values)) - {type(None)}
    if types == {bool}:
        return ColumnKind.BOOLEAN, values
    if len(types) > 1:
        types = {type(value) for value in values if not is_missing_mark(value)}
    if types and types <= {int, float}:
        numbers = [None if is_missing_mark(value) else to_plain_value(value) for value in values]
        return ColumnKind.NUMBERED, numbers
    return ColumnKind.TEXT, [None if value is None else str(value) for value in values]


def _natural_sort_key(text: str) -> tuple[float, str]:
    """Return a sort key for a text that puts "2" before "10", and numbers before words."""
    return (float(text) if is_number(text) else math.inf, text)


def pool_rare_categories(
    encoded: EncodedColumn, weight: Array | None, always_kept: frozenset[str]
) -> EncodedColumn:
    """Return the EncodedColumn `encoded` with its rare categories merged into one, or unchanged if
    at most ten are rare. A category is rare if it has under five rows, counted with the row weights
    `weight`. The missing value, and the categories listed in lower case in `always_kept`, are never
    merged.

    The merged categories get the same code as unseen values.
    """
    column = encoded.column
    rows_by_code = np.bincount(encoded.codes, weight, minlength=encoded.n_codes)
    is_kept = rows_by_code >= _FEWEST_ROWS_OF_COMMON_CATEGORY
    if encoded.missing_code >= 0:
        is_kept[encoded.missing_code] = True
    if always_kept:
        is_kept |= [fold_case(str(value)) in always_kept for value in column.values]
    n_rare = int(np.count_nonzero(~is_kept))
    if n_rare <= _MOST_RARE_CATEGORIES_KEPT:
        return encoded
    categories = tuple(compress(column.values, is_kept))
    shared_code = len(categories)
    new_codes = np.where(is_kept, is_kept.cumsum() - 1, shared_code)
    codes = new_codes.astype(np.min_scalar_type(shared_code)).take(encoded.codes)
    column = replace(column, values=categories, pooled=n_rare)
    return EncodedColumn(column, codes, n_codes=shared_code + 1)
