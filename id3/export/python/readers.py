"""The functions with which an exported Python module reads a cell.

`export_python` copies only the functions that a tree's columns need. For the most common kinds of
column, `word_reader` and `read_plain_number` give the same results as CellReader with much less
code. Their annotations use only built-in types, so that the exported module needs few imports.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

from id3.data.cells.text import fold_case, tidy_text
from id3.data.cells.units import read_number
from id3.data.cells.values import (
    DECIMAL_MARKS,
    UNKNOWN,
    CellReader,
    Notation,
    Value,
    is_missing_mark,
    to_plain_value,
)

# This object stands for a missing number. Like any NaN, it is neither above nor below a threshold.
MISSING = float("nan")


def find_cell(row: dict, name: str) -> object:
    """Return a row's cell for a column, whose name may differ in case or surrounding spaces."""
    if name not in row:
        name = match_text(name, [key for key in row if isinstance(key, str)]) or name
    return row[name]


def word_reader(values: tuple) -> Callable:
    """Return a function that matches a cell to one of `values`, the categories of a text column.
    The function ignores case and extra spaces, and returns the category, or the constant UNKNOWN if
    none matches.
    """
    known = {value for value in values if value is not None}

    def read_word(cell: object) -> object:
        """Return the category that a cell matches, ignoring case and extra spaces, or the constant
        UNKNOWN if none does. The categories are the enclosing function's `values`. An empty cell
        gives None if None is one of them.
        """
        if isinstance(cell, int):  # No word is a number, and str() refuses a very long one.
            return UNKNOWN
        text = cell_as_text(cell)
        if text in known:
            return text
        if not tidy_text(text):
            return None if None in values else UNKNOWN
        return match_text(tidy_text(text), list(known)) or UNKNOWN

    return read_word


def cell_as_text(cell: object) -> str:
    """Return a cell as a string, which is empty for None, NaN and the missing values of pandas."""
    if isinstance(cell, str):
        return str.__str__(cell)  # For a member of an enum, this is its value and not its name.
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if str(cell) in ("None", "nan", "NaN", "<NA>", "NaT") else str(cell)


def match_text(text: str, choices: list) -> str | None:
    """Return the string in `choices` that matches the text, or None if there is no single match. An
    exact match is tried first, then one that ignores extra spaces, then one that also ignores case.
    """
    if text in choices:
        return text
    text = tidy_text(text)
    matches = [choice for choice in choices if tidy_text(choice) == text]
    if len(matches) != 1:
        matches = [choice for choice in choices if fold_case(tidy_text(choice)) == fold_case(text)]
    return matches[0] if len(matches) == 1 else None


def read_plain_number(cell: object) -> float:
    """Return a cell's value as a float. A missing value gives MISSING, a particular NaN object that
    callers recognise with `is`. Text that is not a number gives an ordinary NaN. An ambiguous
    number such as "1,200" raises ValueError.
    """
    value = to_plain_value(cell)
    if not isinstance(value, str):
        return MISSING if value is None else float(value)
    text = tidy_text(value)
    if is_missing_mark(text):
        return MISSING
    if "," not in text and (number := read_number(text, ".")) is not None:
        return float(number)
    readings = [read_number(text, mark) for mark in DECIMAL_MARKS]
    numbers = {reading for reading in readings if reading is not None}
    if len(numbers) > 1:
        raise ValueError(f"{cell!r} could be two different numbers. Write it without commas.")
    return float(numbers.pop()) if numbers else math.nan


def category_reader(
    name: str, kind: str, values: Sequence[Value], keeps_case: bool, **notation: Any
) -> Callable:
    """Return a function that converts a cell to one of the categories in `values`, or to the
    constant UNKNOWN if none matches. `name` is the column's name, and `kind` is its type, such as
    "text" or "boolean". With `keeps_case`, letter case must match. Other keywords say how numbers
    and dates are written.
    """
    reader = CellReader(name, kind, values, Notation(**notation), keeps_case)
    return lambda cell: reader.read(to_plain_value(cell))


def number_reader(name: str, **notation: Any) -> Callable:
    """Return a function that converts a cell of the column `name` to a float. Keywords such as
    unit="kg" say how the cells are written. Dates and times are converted to seconds.
    """
    reader = CellReader(name, "numeric", (), Notation(**notation), keeps_case=False)

    def read_as_number(cell: object) -> float:
        """Return a cell's value as a float, using the enclosing function's `reader` for units,
        dates and times. A missing value gives MISSING, a particular NaN object that callers
        recognise with `is`. Text that is not a number gives an ordinary NaN.
        """
        number = reader.read(to_plain_value(cell))
        if number is None:
            return MISSING
        return math.nan if number is UNKNOWN else float(number)

    return read_as_number
