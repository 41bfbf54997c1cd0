"""The two things that one cell may not show: its decimal mark, and whether the day comes first."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from id3.data.cells.spelling import MISSING_MARKS
from id3.data.cells.times import DURATION, parse_time
from id3.data.cells.values import (
    DATE_ORDERS,
    DECIMAL_MARKS,
    LARGEST_EXACT,
    Notation,
    Value,
    is_missing_mark,
    to_plain_value,
)
from id3.data.columns.raw import CellError, RawColumn
from id3.support.arrays import Array
from id3.support.errors import Suggestion, build_message, quote
from id3.support.tuning import tuning

DECIMAL_MARK_BY_DELIMITER = {",": ".", ";": ","}  # by a file's delimiter
_USUAL_MISSING_MARKS = {"NaN", *MISSING_MARKS, *map(str.upper, MISSING_MARKS)}
_DEPENDS_ON = {
    DECIMAL_MARKS: re.compile("[.,．，]"),
    DATE_ORDERS: re.compile(r"^\s*\d\d?[-/]\d", re.MULTILINE),
}
_COULD_BE_A_TIME = re.compile(r"(?=(?:\D*\d){3})[\w\s:/.,+-]+")


class ReadingHints(NamedTuple):
    """What is known of a column from outside it. A table in memory comes with nothing."""

    decimal: str | None = None  # these three as the user named them
    dates: str | None = None
    case: str | None = None
    delimiter: str | None = None
    evidence: Callable[[], set[str]] = set  # the ways that the table's columns leave no doubt of
    can_ask: bool = False  # a fit in memory may be one fold of many, so it goes on if it can


class AlternativeReadings(NamedTuple):
    """A column's texts, read in each of two ways."""

    raw: RawColumn
    ways: tuple[str, str]
    numbers: dict[str, dict[str, float | None]]  # by way, then by text
    against: dict[str, list[str]]  # by way: the texts that only the other way can read
    doubtful: list[str]  # those that are a different number in each way, such as 1,234
    words: list[str]  # those that neither way can read

    def shown_by(self, least_rows: int) -> set[str]:
        """The one way that reads the column, if so many of its own cells show it."""
        witnesses = [text for texts in self.against.values() for text in texts]
        is_shown = witnesses and self.raw.rows_of(witnesses) >= least_rows
        return set(self.ways) - set(self.against) if is_shown else set()

    def as_numbers(self, way: str) -> list[Value]:
        """The column's values, with a number or None for each text."""
        numbers = self.numbers[way or self.ways[0]]
        return [
            to_plain_value(numbers.get(v)) if isinstance(v, str) else v for v in self.raw.values
        ]


def witnesses_for(doubts: int) -> int:
    """The cells that must show a way. One may be a typo, so it settles 6, and each other 20."""
    return math.ceil((doubts + 14) / 20)


def non_missing_texts(values: Iterable[Value]) -> list[str]:
    return [value for value in values if isinstance(value, str) and not is_missing_mark(value)]


def native_numbers(values: Iterable[Value]) -> list[float]:
    """Those that a sheet or a frame holds as numbers, beside its text."""
    return [value for value in values if isinstance(value, int | float)]


def is_time(text: str) -> bool:
    """Whether text is a date, a time of day or a duration."""
    if not _COULD_BE_A_TIME.fullmatch(text := text.strip()):
        return False
    is_a_span = ":" in text and DURATION.fullmatch(text)
    return bool(is_a_span) or any(parse_time(text, order) is not None for order in DATE_ORDERS)


def read_both_ways(
    raw: RawColumn, ways: tuple[str, str], read: Callable[[str, str], float | None]
) -> AlternativeReadings:
    texts = non_missing_texts(raw.values)
    one = other = {text: read(text, ways[0]) for text in texts}
    against: dict[str, list[str]] = {}
    doubtful = []
    if _DEPENDS_ON[ways].search("\n".join(texts)):
        other = {text: read(text, ways[1]) for text in texts}
        for text in texts:
            if (one[text] is None) != (other[text] is None):
                against.setdefault(ways[other[text] is None], []).append(text)
            elif one[text] != other[text]:
                doubtful.append(text)
    words = sorted(text for text in one if one[text] is None and other[text] is None)
    return AlternativeReadings(raw, ways, dict(zip(ways, (one, other))), against, doubtful, words)


def choose_convention(name: str, readings: AlternativeReadings, hints: ReadingHints) -> str:
    """The way to read a training column, or "" if it makes no difference."""
    named = hints.decimal if readings.ways == DECIMAL_MARKS else hints.dates
    doubts = readings.raw.rows_of(readings.doubtful) if readings.doubtful else 0
    way = named or min(readings.shown_by(witnesses_for(doubts)), default="")
    if len(readings.against) == 2:
        rarer, usual = sorted(readings.against.values(), key=len)
        both = f"{quote(rarer[0])} and {quote(usual[0])} in column {quote(name)}"
        what = "decimal marks" if readings.ways == DECIMAL_MARKS else "orders of day and month"
        raise CellError(rarer[0], f"{both} have different {what}. Write them alike.")
    if not way and readings.doubtful:
        evidence = hints.evidence() & set(readings.ways)
        way = min(evidence) if len(evidence) == 1 else ""
        if readings.ways == DECIMAL_MARKS:
            way = _likely_mark(readings, way, hints.delimiter)
        if not way:
            raise ambiguity_error(name, readings.doubtful[0], readings.ways)
    if way in readings.against:
        (other,) = set(readings.ways) - {way}
        raise ambiguity_error(name, readings.against[way][0], [other])
    return way


def _likely_mark(
    readings: AlternativeReadings, of_other_columns: str, delimiter: str | None
) -> str:
    usual = DECIMAL_MARK_BY_DELIMITER.get(delimiter or "", "")
    mark = "." if "." in readings.doubtful[0] else ","
    if of_other_columns:
        return "" if (mark, usual, of_other_columns) == (".", ".", ",") else of_other_columns
    if mark == "," and usual != ",":
        return usual
    # Beside 950, 1.200 may well be twelve hundred. The usual mark needs a stronger sign than 12.
    sizes = {text: abs(number or 0) for text, number in readings.numbers[mark].items()}
    marked = [size for text, size in sizes.items() if mark in text]
    hundreds = [n for n in native_numbers(readings.raw.values) if 100 <= n < 1000]
    is_dwarfed = max(*sizes.values(), *hundreds, 0) > max(99 if usual else 9, *marked)
    return "" if usual not in ("", mark) or is_dwarfed else mark


def ambiguity_error(name: str, text: Value, ways: Sequence[str]) -> CellError:
    """For a cell that these ways can read: both, or only the one that its column does not use."""
    suggestions = [Suggestion("decimal" if way in DECIMAL_MARKS else "dates", way) for way in ways]
    cell = f"{quote(text)} in column {quote(name)}"
    if len(ways) == 2:
        doubt = (
            "a fraction or thousands" if ways[0] in DECIMAL_MARKS else "day first or month first"
        )
        return CellError(
            text, build_message("{} could be {}. Use {} or {}", cell, doubt, *suggestions)
        )
    fault = {
        ",": "is no number if '.' is the decimal mark",
        ".": "is no number if ',' is the decimal mark",
        "mdy": "is no date if the day comes first",
        "dmy": "is no date if the month comes first",
    }[ways[0]]
    suggestion = "{} {}. Correct it or, if every cell is written its way, use {}"
    return CellError(text, build_message(suggestion, cell, fault, *suggestions))


def plain_pattern(mark: str) -> str:
    """The numbers that a float holds as written, which can therefore be parsed in bulk."""
    return rf"-?(?:0|[1-9][0-9]{{0,14}})(?:[{mark}][0-9]+)?(?:[eE][+-]?[0-9]{{1,2}})?"


def read_in_bulk(raw: RawColumn, marks: Iterable[str]) -> RawColumn | None:
    """A long column as numbers, if it is all plain ones, and one of `marks` is beyond doubt."""
    if isinstance(raw.values, np.ndarray) or len(raw.values) < tuning.values_worth_bulk_parsing:
        return None
    if set(map(type, raw.values)) - {str, type(None)}:
        return None
    text = "\n".join([f"{v}" if v and v not in _USUAL_MISSING_MARKS else "nan" for v in raw.values])
    for mark in marks:
        numbers = _parse_lines(text + "\n", mark)
        if numbers is not None and len(numbers) == len(raw.values):
            notation = Notation(decimal="," if "," in text else "")
            return replace(raw, values=numbers, notation=notation)
    return None


def _parse_lines(text: str, mark: str) -> Array | None:
    if not re.fullmatch(rf"(?:(?:{plain_pattern(mark)}|nan)\n)*+", text):
        return None
    needed = witnesses_for(text.count(mark)) if mark in text else 0
    witnesses = re.finditer(rf"[{mark}](?![0-9]{{3}}\n)|^-?0[{mark}]", text, re.MULTILINE)
    if len(list(islice(witnesses, needed))) < needed:
        return None
    numbers = np.array(text.replace(",", ".").split(), float)
    are_whole = not needed and (np.abs(numbers) < LARGEST_EXACT).all() and not (numbers % 1).any()
    return numbers.astype(np.int64) if are_whole else numbers
