"""What one cell is: missing, a number, or text."""

import math
import re
from datetime import timedelta
from decimal import Decimal
from numbers import Real

import numpy as np

from id3.support.spelling import MISSING_MARKS, number_pattern

Value = str | int | float | bool | None

NUMBER_PATTERN = number_pattern(".")
_NUMBER = re.compile(NUMBER_PATTERN, re.IGNORECASE | re.ASCII)
LARGEST_EXACT = 2**53  # past this, floats skip whole numbers


def plain(cell: object) -> Value:
    """Any object as text, a number, a boolean, or None for every kind of blank."""
    if isinstance(cell, str):
        return str.__str__(cell) or None
    if cell is None or isinstance(cell, int):
        return cell
    if isinstance(cell, np.datetime64 | np.timedelta64):  # spelt as Python's own, in any unit
        return plain(cell.astype(f"{cell.dtype.kind}8[us]").item())
    if isinstance(cell, timedelta):
        return str(timedelta(cell.days, cell.seconds, cell.microseconds))
    if isinstance(cell, np.bool_ | np.integer):
        return cell.item()
    if isinstance(cell, Decimal) and cell.is_finite() and cell == cell.to_integral_value():
        return int(cell)
    if isinstance(cell, Real | Decimal):
        number = float(cell)
        if number.is_integer() and abs(number) <= LARGEST_EXACT:
            return int(number)
        return None if math.isnan(number) else number
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace") or None
    text = str(cell)
    return None if text in ("<NA>", "NaT") else text.removesuffix(" 00:00:00")


def is_missing_mark(value: Value) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in MISSING_MARKS)


def is_number(value: Value) -> bool:
    """Whether a value is a number, or text that plainly spells one."""
    if isinstance(value, str):
        return _NUMBER.fullmatch(value) is not None
    return value is not None and not isinstance(value, bool)


def to_number(value: Value) -> float | None:
    """The value for a column known to hold numbers: NaN if missing, None if it is no number."""
    if value is None or is_missing_mark(value):
        return math.nan
    try:
        return float(value)
    except (ValueError, OverflowError):
        return None


def natural_order(text: str) -> tuple[float, str]:
    """A sort key that puts 2 before 10, and numbers before words."""
    return (float(text) if _NUMBER.fullmatch(text) else math.inf, text)
