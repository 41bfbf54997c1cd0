"""What one cell is, and the one reader of a new cell. Exported Python holds a copy of this file."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from functools import cached_property
from numbers import Integral, Real
from typing import Any

from id3.data.cells.spelling import (
    MISSING_MARKS,
    TextMatcher,
    ascii_digits,
    number_pattern,
    parse_number,
    read_number,
    tidy_text,
)
from id3.data.cells.times import (
    DAY,
    DAY_OR_MONTH_FIRST,
    FIRST_YEAR,
    ISO,
    normalize_with_pattern,
    parse_duration,
    parse_time,
)

Value = str | int | float | bool | None

DECIMAL_MARKS = (".", ",")  # the ways to read a number
DATE_ORDERS = ("dmy", "mdy")  # and a date
LARGEST_EXACT = 2**53  # past this, floats skip whole numbers
UNKNOWN: Any = ...  # what a cell reads as if it is no listed category, or no number
_NUMBER = re.compile(number_pattern("."), re.IGNORECASE | re.ASCII)
_TRUTHS = {"false": False, "true": True}
_NO_DAYS = "0 days, "  # by which a short duration is told from a time of day


def to_plain_value(cell: Any) -> Value:
    """Any object as text, a number, a boolean, or None for every kind of blank."""
    if isinstance(cell, str):
        return str.__str__(cell) or None
    if cell is None or (isinstance(cell, int) and cell.bit_length() < 1024):
        return cell
    if type(cell).__name__ in ("datetime64", "timedelta64"):  # spelt as Python's own, in any unit
        return to_plain_value(cell.astype(f"{cell.dtype.kind}8[us]").item())
    if type(cell).__name__ in ("bool", "bool_"):
        return bool(cell)
    if isinstance(cell, float | Decimal | Real):
        return _plain_number(cell)
    if isinstance(cell, timedelta):
        span = str(timedelta(cell.days, cell.seconds, cell.microseconds))
        return span if cell.days else _NO_DAYS + span
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace") or None
    text = str(cell)
    return None if text in ("<NA>", "NaT") else text.removesuffix(" 00:00:00")


def _plain_number(cell: Any) -> Value:
    try:
        number = float(cell)
    except OverflowError:
        return math.inf if cell > 0 else -math.inf
    if not number.is_integer():
        return None if math.isnan(number) else number
    if abs(number) < LARGEST_EXACT:
        return int(number)
    return int(cell) if isinstance(cell, Integral | Decimal) else number


def is_missing_mark(value: Value) -> bool:
    return value is None or (isinstance(value, str) and value.strip().lower() in MISSING_MARKS)


def is_number(value: Value) -> bool:
    """Whether a value is a number, or text that plainly spells one."""
    if isinstance(value, str):
        return _NUMBER.fullmatch(ascii_digits(value)) is not None
    return value is not None and not isinstance(value, bool)


@dataclass(frozen=True)
class Notation:
    """How training wrote a column's numbers, so that new rows are read alike."""

    unit: str = ""
    decimal: str = ""  # the mark, if there were decimal commas or thousands separators
    # The numbers of a "date" or "datetime" are seconds since 1970 began, those of a "time" are
    # seconds since midnight, and those of a "duration" are seconds.
    time: str = ""
    dates: str = ""  # "dmy" or "mdy", if they could have been mistaken; or a file's own pattern
    first_year: int = FIRST_YEAR
    # The zone in which the times are stated, such as "EST" or "UTC+09:00", if training had one.
    # A new time that names no zone is taken to be in this one.
    zone: str = ""
    minutes: bool = False  # whether 5:30 is minutes and seconds, rather than hours and minutes

    @property
    def ways(self) -> tuple[str, str]:
        return DATE_ORDERS if self.time else DECIMAL_MARKS

    @property
    def way(self) -> str:
        return self.dates if self.time else self.decimal

    def read_as(self, text: str, way: str) -> float | None:
        if not self.time:
            return read_number(text, way, self.unit)
        text = ascii_digits(text.strip())
        if "%" in way and not ISO.fullmatch(text):
            if (spelt := normalize_with_pattern(text, way)) is None and DAY_OR_MONTH_FIRST.match(
                text
            ):
                return None
            text = spelt or text
        is_clock = ":" in text[:3]
        if self.time in ("time", "duration"):
            seconds = parse_duration(text, self.minutes)
            if seconds is not None or self.time == "duration":
                return seconds
        if is_clock != (self.time == "time"):
            return None
        seconds = parse_time(text, way, self.first_year, self.zone)
        return seconds // DAY * DAY if seconds is not None and self.time == "date" else seconds

    def read(self, text: str) -> float | None:
        """The number that text means in training's way, or else in the only way that can be."""
        way = self.way or ("" if self.time or "," in text else ".")
        if way and (number := self.read_as(text, way)) is not None:
            return number
        numbers = {self.read_as(text, each) for each in self.ways} - {None}
        return numbers.pop() if len(numbers) == 1 else None


class NotationConflict(ValueError):
    """A new cell that is not written as training's were. `ways` are those that could read it."""

    def __init__(self, name: str, cell: Value, ways: Sequence[str] = ()) -> None:
        super().__init__(f"{cell!r} in column {name!r} is not written as it was in training.")
        self.cell = cell
        self.ways = ways


@dataclass
class CellReader:
    """Reads the new cells of one column, each with no regard to any other."""

    name: str
    kind: str  # "text", "boolean", "numbered" or "numeric"
    values: Sequence[Value]
    notation: Notation
    keeps_case: bool

    def read(self, cell: Value) -> Value:
        """One of `values` or, in a numeric column, a number. A blank is None; all else, UNKNOWN."""
        value = self._category(cell) if self.kind == "text" else self._figure(cell)
        return value if self.kind == "numeric" or value in self.codes else UNKNOWN

    def _category(self, cell: Value) -> Value:
        if cell is None or (isinstance(cell, str) and cell in self.codes):
            return cell
        if isinstance(cell, str):
            if not (text := tidy_text(cell).removeprefix(_NO_DAYS)):
                return None
            known = self._matcher.find(text)
            if known and (not self.keeps_case or tidy_text(known) == text):
                return known
            cell = parse_number(text)  # 1.0 finds "1", but 007 stays a code
        return self._spellings.get((isinstance(cell, bool), cell), UNKNOWN)

    def _figure(self, cell: Value) -> Value:
        if isinstance(cell, str):
            text = tidy_text(cell)
            if self.kind == "boolean" and text.lower() in _TRUTHS:
                return _TRUTHS[text.lower()]
            number = None if is_missing_mark(text) else self._number(text)
        else:
            number = UNKNOWN if cell is not None and self.notation.time else cell
        # A sheet holds 47% as 0.47.
        is_bare = self.notation.unit == "%" and "%" not in str(cell)
        if is_bare and isinstance(number, float) and 0 < abs(number) < 1:
            raise NotationConflict(self.name, cell)
        return number

    def _number(self, text: str) -> Value:
        notation = self.notation
        number = notation.read_as(text, notation.way) if notation.way else notation.read(text)
        if number is not None:
            return number
        if ways := [way for way in notation.ways if notation.read_as(text, way) is not None]:
            raise NotationConflict(self.name, text, ways)
        return UNKNOWN

    @cached_property
    def codes(self) -> dict[Value, int]:
        return {value: code for code, value in enumerate(self.values)}

    @cached_property
    def _matcher(self) -> TextMatcher:
        return TextMatcher(value for value in self.values if isinstance(value, str))

    @cached_property
    def _spellings(self) -> dict[tuple[bool, Value], str]:
        """Map numbers and booleans to the training values that spell them, such as "1" or "TRUE".

        Each key is a pair: whether the cell is a boolean, and the cell.
        """
        spellings: dict[tuple[bool, Value], str] = {}
        texts = [str(value) for value in self.values if value is not None]
        for text in texts:
            meaning = parse_number(text) if is_number(text) else _TRUTHS.get(text.lower())
            if meaning is not None:
                spellings.setdefault((isinstance(meaning, bool), meaning), text)
        # Many databases store TRUE and FALSE as 1 and 0.
        if len(spellings) == len(texts) and all(is_boolean for is_boolean, _ in spellings):
            spellings |= {(False, truth): text for (_, truth), text in spellings.items()}
        return spellings
