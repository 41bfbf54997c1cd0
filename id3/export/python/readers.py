"""The functions with which an exported Python module reads a cell.

`export_python` copies the ones that a tree's columns need. The first two give the same results as
CellReader on the commonest kinds of column, with much less code.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from id3.data.cells.spelling import TextMatcher, read_number, tidy_text
from id3.data.cells.values import (
    DECIMAL_MARKS,
    UNKNOWN,
    CellReader,
    Notation,
    Value,
    is_missing_mark,
    to_plain_value,
)

Reader = Callable[[Value], Any]

# A missing number. Like any NaN, it is neither above nor below a threshold.
MISSING = float("nan")


def word_reader(values: Sequence[Value]) -> Reader:
    """Return a function that gives the training value that a cell means, or UNKNOWN."""
    known = set(values)
    matcher = TextMatcher(value for value in values if isinstance(value, str))

    def read_word(cell: Value) -> Value:
        if cell in known:
            return cell
        if not isinstance(cell, str):
            return UNKNOWN
        if not tidy_text(cell):
            return read_word(None)
        return matcher.find(tidy_text(cell)) or UNKNOWN

    return read_word


def read_plain_number(cell: Value) -> float:
    """Return the number in a cell, MISSING for a missing value, or another NaN for a word."""
    if not isinstance(cell, str):
        return MISSING if cell is None else float(cell)
    text = tidy_text(cell)
    if is_missing_mark(text):
        return MISSING
    if "," not in text and (number := read_number(text, ".")) is not None:
        return float(number)
    numbers = {each for mark in DECIMAL_MARKS if (each := read_number(text, mark)) is not None}
    if len(numbers) > 1:
        raise ValueError(f"{cell!r} could be two different numbers. Write it without commas.")
    return float(numbers.pop()) if numbers else math.nan


def category_reader(
    name: str, kind: str, values: Sequence[Value], keeps_case: bool, **notation: Any
) -> Reader:
    """Return a function that gives the training value that a cell means, or UNKNOWN."""
    return CellReader(name, kind, values, Notation(**notation), keeps_case).read


def measurement_reader(name: str, **notation: Any) -> Reader:
    """Return a function like read_plain_number, for a column with a unit, or of dates or times."""
    reader = CellReader(name, "numeric", (), Notation(**notation), keeps_case=False)

    def read_measurement(cell: Value) -> float:
        number = reader.read(cell)
        if number is None:
            return MISSING
        return math.nan if number is UNKNOWN else float(number)

    return read_measurement


def cell_of(row: Mapping[Any, Any], name: str) -> Value:
    """Return one cell of a row. The case and padding of the column's name do not matter."""
    if name not in row:
        name = TextMatcher(key for key in row if isinstance(key, str)).find(name) or name
    return to_plain_value(row[name])
