"""The types of a cell's value, and the reader that interprets new cells as training did."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from numbers import Integral, Real
from typing import Any

from id3.data.cells.date_patterns import normalize_with_pattern
from id3.data.cells.numbers import MISSING_MARKS, number_pattern, parse_number
from id3.data.cells.text import TextMatcher, ascii_digits, tidy_text
from id3.data.cells.times import (
    DAY_OR_MONTH_FIRST,
    DEFAULT_FIRST_YEAR,
    ISO_DATE,
    SECONDS_PER_DAY,
    parse_duration,
    parse_time,
)
from id3.data.cells.units import read_number

# The value of one cell. None is a missing value.
Value = str | int | float | bool | None

# A convention is the decimal mark of a column of numbers, or the order of a column of dates.
DECIMAL_MARKS = (".", ",")
DATE_ORDERS = ("dmy", "mdy")
# A float can hold every whole number up to this one.
LARGEST_EXACT = 2**53
# The result of reading a cell that is not a known category, or not a number.
UNKNOWN: Any = ...
# An integer with this many bits is too large for a float.
_BITS_THAT_OVERFLOW = 1024
_PLAIN_NUMBER = number_pattern(".")
_BOOLEANS = {"false": False, "true": True}
# This prefix distinguishes a duration of less than a day from a time of day.
_ZERO_DAYS = "0 days, "


def to_plain_value(cell: Any) -> Value:
    """Convert any object to a str, int, float or bool, or to None if it is a missing value.

    Dates and durations become text. Empty text, NaN and pandas's NA and NaT are missing.
    """
    if isinstance(cell, str):
        return str.__str__(cell) or None  # This also converts subclasses of str.
    if cell is None or (isinstance(cell, int) and cell.bit_length() < _BITS_THAT_OVERFLOW):
        return cell
    # NumPy's types are recognised by name, so that NumPy need not be installed.
    if type(cell).__name__ in ("datetime64", "timedelta64"):
        in_microseconds = cell.astype(f"{cell.dtype.kind}8[us]")
        return to_plain_value(in_microseconds.item())
    if type(cell).__name__ in ("bool", "bool_"):
        return bool(cell)
    if isinstance(cell, float | Decimal | Real):
        return _to_plain_number(cell)
    if isinstance(cell, timedelta):
        duration = str(timedelta(cell.days, cell.seconds, cell.microseconds))
        return duration if cell.days else _ZERO_DAYS + duration
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace") or None
    text = str(cell)
    return None if text in ("<NA>", "NaT") else text.removesuffix(" 00:00:00")


def _to_plain_number(cell: Any) -> Value:
    """Convert a number of any type to an int if it is whole, None if it is NaN, or else a float."""
    try:
        number = float(cell)
    except OverflowError:
        return math.inf if cell > 0 else -math.inf
    if not number.is_integer():
        return None if math.isnan(number) else number
    if abs(number) < LARGEST_EXACT:
        return int(number)
    # A float as large as this may have been rounded, so it stays a float.
    return int(cell) if isinstance(cell, Integral | Decimal) else number


def is_missing_mark(value: Value) -> bool:
    """Return whether a value is None, or a text such as "NA" or "?" that marks a missing number."""
    return value is None or (isinstance(value, str) and value.strip().lower() in MISSING_MARKS)


def is_number(value: Value) -> bool:
    """Return whether a value is an int, a float, or a text such as "-1.5" with no unit or comma."""
    if isinstance(value, str):
        return _PLAIN_NUMBER.fullmatch(ascii_digits(value)) is not None
    return value is not None and not isinstance(value, bool)


@dataclass(frozen=True)
class Notation:
    """How a column's numbers or dates were written in training, so that new rows are read alike."""

    unit: str = ""  # The unit or currency, such as "kg".
    decimal: str = ""  # The decimal mark, if there were decimal commas or thousands separators.
    # "date" or "datetime" (read as seconds since 1970), "time" (seconds since midnight),
    # "duration" (seconds), or "" for a column of ordinary numbers.
    time: str = ""
    # "dmy" or "mdy" if the order mattered, or the strptime pattern that the file declared.
    dates: str = ""
    first_year: int = DEFAULT_FIRST_YEAR  # Two-digit years lie in the hundred years from this one.
    # The zone in which the times are stated, such as "EST" or "UTC+09:00", if training had one.
    # A new time that names no zone is taken to be in this one.
    zone: str = ""
    minutes: bool = False  # Whether 5:30 is minutes and seconds, rather than hours and minutes.

    @property
    def conventions(self) -> tuple[str, str]:
        """Return the two date orders for a column of dates or times, or else both decimal marks."""
        return DATE_ORDERS if self.time else DECIMAL_MARKS

    @property
    def convention(self) -> str:
        """Return the date order or decimal mark of the training data, or "" if it showed none."""
        return self.dates if self.time else self.decimal

    def read_as(self, text: str, convention: str) -> float | None:
        """Parse a cell's text as a number, or return None if it cannot be read. In a column of
        numbers, `convention` is the decimal mark, "." or ",". In a column of dates or times, it is
        "dmy", "mdy" or a strptime pattern, and the result is in seconds.
        """
        if not self.time:
            return read_number(text, convention, self.unit)
        text = ascii_digits(text.strip())
        is_pattern = "%" in convention
        if is_pattern and not ISO_DATE.fullmatch(text):
            normalized = normalize_with_pattern(text, convention)
            if normalized is None and DAY_OR_MONTH_FIRST.match(text):
                return None
            text = normalized or text
        return self._read_seconds(text, convention)

    def _read_seconds(self, text: str, date_order: str) -> float | None:
        """Parse a text as a date (seconds since 1970), a time of day (seconds since midnight) or a
        duration (seconds). `self.time` says which of these the column holds, and any other text
        gives None. `date_order` is "dmy" or "mdy".
        """
        if self.time in ("time", "duration"):
            seconds = parse_duration(text, self.minutes)
            if seconds is not None or self.time == "duration":
                return seconds
        is_time_of_day = ":" in text[:3]
        if is_time_of_day != (self.time == "time"):
            return None
        seconds = parse_time(text, date_order, self.first_year, self.zone)
        if seconds is not None and self.time == "date":
            return seconds // SECONDS_PER_DAY * SECONDS_PER_DAY
        return seconds

    def read(self, text: str) -> float | None:
        """Parse a cell's text as a number, or as seconds if the column holds dates or times. Return
        None if the text is unreadable, or if it has two meanings (like 1/2/2024) and the training
        data did not show which applies.

        The decimal mark or date order of the training data is tried first, and then the other.
        """
        convention = self.convention
        if not convention and not self.time and "," not in text:
            convention = "."
        if convention and (number := self.read_as(text, convention)) is not None:
            return number
        numbers = {self.read_as(text, each) for each in self.conventions} - {None}
        return numbers.pop() if len(numbers) == 1 else None


class NotationConflict(ValueError):
    """Raised for a new cell whose number or date is not written as it was in training."""

    def __init__(self, name: str, cell: Value, conventions: Sequence[str] = ()) -> None:
        """Create the error for a `cell` of the column `name` that is not written as the training
        data was. `conventions` lists the decimal marks or date orders (such as "," or "dmy") with
        which the cell could be read.
        """
        super().__init__(f"{cell!r} in column {name!r} is not written as it was in training.")
        self.cell = cell
        self.conventions = conventions


@dataclass
class CellReader:
    """Converts the new cells of one column to its training categories, or to numbers.

    Each cell is read by itself, so a row's prediction never depends on the other rows.
    """

    name: str  # The column's name.
    kind: str  # "text", "boolean", "numbered" or "numeric".
    values: Sequence[Value]  # The categories of the training data.
    notation: Notation
    keeps_case: bool  # Whether values that differ only in case are separate categories.

    def read(self, cell: Value) -> Value:
        """Convert a cell of a row to classify into the matching training category, or into a number
        if the column is numeric. A missing cell gives None if the column is numeric or has None as
        a category. Any other cell gives the sentinel UNKNOWN.
        """
        value = self._read_text(cell) if self.kind == "text" else self._read_number_or_boolean(cell)
        return value if self.kind == "numeric" or value in self.codes else UNKNOWN

    def _read_text(self, cell: Value) -> Value:
        """Return the training category that a cell of a text column matches, tolerating differences
        such as " yes" for "yes". Return None for an empty cell, and the sentinel UNKNOWN if no
        category matches.
        """
        if cell is None or (isinstance(cell, str) and cell in self.codes):
            return cell
        if isinstance(cell, str):
            text = tidy_text(cell).removeprefix(_ZERO_DAYS)
            if not text:
                return None
            category = self._matcher.find(text)
            if category and (not self.keeps_case or tidy_text(category) == text):
                return category
            cell = parse_number(text)  # "1.0" matches the category "1", but "007" is not "7".
        return self._categories_by_meaning.get((isinstance(cell, bool), cell), UNKNOWN)

    def _read_number_or_boolean(self, cell: Value) -> Value:
        """Convert a cell of a column of numbers, dates or booleans to a number or a bool. Return
        None for a missing cell, and the sentinel UNKNOWN for an unreadable one. Raise
        NotationConflict if the cell is ambiguous, or has another decimal mark or date order than in
        training.
        """
        if isinstance(cell, str):
            text = tidy_text(cell)
            if self.kind == "boolean" and text.lower() in _BOOLEANS:
                return _BOOLEANS[text.lower()]
            number = None if is_missing_mark(text) else self._parse_as_in_training(text)
        elif cell is not None and self.notation.time:
            return UNKNOWN  # A bare number is not a date or a time.
        else:
            number = cell
        # A spreadsheet stores 47% as 0.47, so a fraction without a % sign is ambiguous.
        lacks_percent_sign = self.notation.unit == "%" and "%" not in str(cell)
        if lacks_percent_sign and isinstance(number, float) and 0 < abs(number) < 1:
            raise NotationConflict(self.name, cell)
        return number

    def _parse_as_in_training(self, text: str) -> Value:
        """Parse a text as a number, with the decimal mark or date order that this column had in
        training. Dates and times become seconds. Raise NotationConflict if the text is ambiguous,
        or needs the other mark or order. Return the sentinel UNKNOWN if it cannot be read at all.
        """
        notation = self.notation
        number = (
            notation.read_as(text, notation.convention)
            if notation.convention
            else notation.read(text)
        )
        if number is not None:
            return number
        usable = [each for each in notation.conventions if notation.read_as(text, each) is not None]
        if usable:
            raise NotationConflict(self.name, text, usable)
        return UNKNOWN

    @cached_property
    def codes(self) -> dict[Value, int]:
        """Return a mapping from each of the column's training categories to its index."""
        return {value: code for code, value in enumerate(self.values)}

    @cached_property
    def _matcher(self) -> TextMatcher:
        """Return a TextMatcher that looks up text among the column's training categories."""
        return TextMatcher(value for value in self.values if isinstance(value, str))

    @cached_property
    def _categories_by_meaning(self) -> dict[tuple[bool, Value], str]:
        """Return a dict that finds the column's text category for a number or a boolean. Each key
        is (whether the value is a boolean, the value), because True equals 1 in Python. For
        example, the categories "1" and "TRUE" give {(False, 1): "1", (True, True): "TRUE"}.
        """
        categories: dict[tuple[bool, Value], str] = {}
        texts = [str(value) for value in self.values if value is not None]
        for text in texts:
            meaning = parse_number(text) if is_number(text) else _BOOLEANS.get(text.lower())
            if meaning is not None:
                categories.setdefault((isinstance(meaning, bool), meaning), text)
        # Many databases store TRUE and FALSE as 1 and 0.
        if len(categories) == len(texts) and all(is_boolean for is_boolean, _ in categories):
            categories |= {(False, boolean): text for (_, boolean), text in categories.items()}
        return categories
