"""Reading new cells under a Column that training has settled."""

import math
from typing import NamedTuple

import numpy as np

from id3.schema import Column, Kind, Notation
from id3.support.arrays import Array
from id3.support.values import Value, is_missing_mark, to_number
from id3.tables.raw import RawColumn


class NewCells(NamedTuple):
    """Both arrays have an entry for each of the raw values, so row i has cells[codes[i]]."""

    cells: Array  # a category's code, or a number with NaN for missing
    is_unseen: Array | None  # a category that training lacked, or a word; None if there is none
    codes: Array


def read_column(column: Column, raw: RawColumn) -> NewCells:
    """New rows' values, as the tree's tests take them. No cell depends on any other."""
    if column.kind is not Kind.NUMERIC:
        raw = raw.listed()
        codes, unseen = [column.code_of(value) for value in raw.values], len(column.values)
        cells = np.array(codes, np.min_scalar_type(unseen))
        return NewCells(cells, cells == unseen if unseen in codes else None, raw.codes)
    # A bare number is no date, unless a file's reader made it from one.
    takes_numbers = not column.notation.time or bool(raw.notation and raw.notation.time)
    if takes_numbers and isinstance(raw.values, np.ndarray):
        return NewCells(raw.values, None, raw.codes)
    raw = raw.listed()
    numbers = [_number(value, column.notation, takes_numbers) for value in raw.values]
    is_word = np.array([number is None for number in numbers]) if None in numbers else None
    return NewCells(np.array(numbers, float), is_word, raw.codes)


def _number(value: Value, notation: Notation, takes_numbers: bool) -> float | None:
    if is_missing_mark(value):
        return math.nan
    if isinstance(value, str):
        return notation.read(value)
    return to_number(value) if takes_numbers else None
