"""The two things that one cell may not show: its decimal mark, and whether the day comes first."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from id3.schema import Notation
from id3.support.arrays import Array
from id3.support.errors import Cure, Message, quote
from id3.support.spelling import MISSING_MARKS, read_number
from id3.support.times import read_time
from id3.support.tuning import tuning
from id3.support.values import LARGEST_EXACT, Value, is_missing_mark, plain
from id3.tables.notes import CellError
from id3.tables.raw import RawColumn

_USUAL_MISSING_MARKS = {"NaN", *MISSING_MARKS, *map(str.upper, MISSING_MARKS)}
MARKS, ORDERS = (".", ","), ("dmy", "mdy")
_DEPENDS_ON = {MARKS: re.compile("[.,．，]"), ORDERS: re.compile(r"^\s*\d\d?[-/]\d", re.MULTILINE)}


class Hints(NamedTuple):
    """What is known of a column's conventions from outside it."""

    decimal: str | None = None  # as the user named it
    dates: str | None = None
    delimiter: str | None = None
    evidence: Callable[[], set[str]] = (
        set  # the ways that the table's other columns leave no doubt of
    )


class Readings(NamedTuple):
    """A column's texts, read in each of two ways."""

    ways: tuple[str, str]
    numbers: dict[str, dict[str, float | None]]  # by way, then by text
    against: dict[str, str]  # by way: a text that only the other way can read
    doubtful: str | None  # a text that is a different number in each way, such as 1,234

    @property
    def shown(self) -> set[str]:
        """The one way that reads the column, if its own cells show it."""
        return set(self.ways) - set(self.against) if len(self.against) == 1 else set()

    @property
    def words(self) -> list[str]:
        one, other = self.numbers.values()
        return sorted(text for text in one if one[text] is None and other[text] is None)


def filled_texts(values: Iterable[Value]) -> list[str]:
    return [value for value in values if isinstance(value, str) and not is_missing_mark(value)]


def read_both_ways(
    texts: Sequence[str], ways: tuple[str, str], read: Callable[[str, str], float | None]
) -> Readings:
    one = other = {text: read(text, ways[0]) for text in texts}
    against, doubtful = {}, None
    if _DEPENDS_ON[ways].search("\n".join(texts)):
        other = {text: read(text, ways[1]) for text in texts}
        for text in reversed(texts):  # so that the first is quoted
            if (one[text] is None) != (other[text] is None):
                against[ways[other[text] is None]] = text
            elif one[text] != other[text]:
                doubtful = text
    return Readings(ways, dict(zip(ways, (one, other))), against, doubtful)


def read_as(notation: Notation, texts: Sequence[str]) -> Readings:
    """The texts of a column whose unit, or kind of time, is known."""
    if notation.time:
        return read_both_ways(texts, ORDERS, partial(read_time, time=notation.time))
    return read_both_ways(texts, MARKS, partial(read_number, unit=notation.unit))


def settle(name: str, readings: Readings, hints: Hints, known: str = "") -> str:
    """The way to read a column, or "" if it makes no difference. `known` is that of training."""
    is_number = readings.ways == MARKS
    way = (hints.decimal if is_number else hints.dates) or min(readings.shown, default="")
    if not way and readings.against:  # neither way reads them all, so blame the rarer spelling
        way = min(readings.ways, key=lambda w: [*readings.numbers[w].values()].count(None))
    if way in readings.against:
        raise _mixed(name, readings.against[way], way)
    if way or not (text := readings.doubtful):
        return way
    evidence = hints.evidence() & set(readings.ways)
    if is_number:
        way = _likely_mark(readings, evidence, hints.delimiter, known)
    else:
        way = known or (min(evidence) if len(evidence) == 1 else "")
    if way:
        return way
    option = "decimal" if is_number else "dates"
    doubt = "a fraction or thousands" if is_number else "day first or month first"
    one, other = (Cure(option, each) for each in readings.ways)
    raise CellError(
        text, f"{quote(text)} in column {quote(name)} could be {doubt}. Use ", one, " or ", other
    )


def _mixed(name: str, text: str, way: str) -> CellError:
    cell = f"{quote(text)} in column {quote(name)}"
    if way in ORDERS:
        first = "day" if way == "dmy" else "month"
        return CellError(
            text, f"{cell} is no date if the {first} comes first. Write dates one way."
        )
    return CellError(
        text,
        f"{cell} is no number if {quote(way)} is the decimal mark. Use one decimal mark "
        "throughout, and name it with ",
        Cure("decimal"),
        ".",
    )


def _likely_mark(readings: Readings, evidence: set[str], delimiter: str | None, known: str) -> str:
    usual = {";": ",", ",": "."}.get(delimiter or "", "")
    has_point = "." in (readings.doubtful or "")
    if len(evidence) == 1:
        return "" if has_point and usual == "." and evidence == {","} else min(evidence)
    if known:
        return known if has_point or usual in ("", known) else ""
    if not has_point:
        return usual
    if usual == ",":
        return ""
    # Beside 950, 1.200 may well be twelve hundred. A comma file needs a stronger sign than 12.
    sizes = {text: abs(number or 0) for text, number in readings.numbers["."].items()}
    largest = max(99 if usual else 9, *(size for text, size in sizes.items() if "." in text))
    return "" if max(sizes.values()) > largest else "."


def thousands_notes(name: str, readings: Readings, mark: str, named: str | None) -> list[str]:
    """A note, if a doubtful cell was read as thousands with nothing in its column to say so."""
    text = readings.doubtful
    if not text or named or readings.against or readings.ways != MARKS or mark in text:
        return []
    read = f"Column {quote(name)}: read {quote(text)} as {readings.numbers[mark][text]}."
    return [Message(read, " If that is wrong, use ", Cure("decimal"), ".")]


def with_numbers(raw: RawColumn, readings: Readings, way: str, notation: Notation) -> RawColumn:
    """The column with a number for each text that spells one. Words stay as they are."""
    numbers = readings.numbers[way or readings.ways[0]]

    def value_of(text: str) -> Value:
        number = numbers.get(text, np.nan)  # which is missing
        return text if number is None else plain(number)

    values = [value_of(value) if isinstance(value, str) else value for value in raw.values]
    return replace(raw.rewritten(values), notation=notation)


def plain_pattern(mark: str) -> str:
    """The numbers that a float holds as written, which can therefore be parsed in bulk."""
    return rf"-?(?:0|[1-9][0-9]{{0,14}})(?:[{mark}][0-9]+)?(?:[eE][+-]?[0-9]{{1,2}})?"


def parse_in_bulk(values: Sequence[Value], mark: str) -> Array | None:
    """Many plain numbers at once, if that is all they are and `mark` is beyond doubt."""
    if len(values) < tuning.values_worth_bulk_parsing or set(map(type, values)) - {str, type(None)}:
        return None
    text = "\n".join([str(value) if value else "nan" for value in values]) + "\n"
    plain_lines = rf"(?:(?:{plain_pattern(mark)}|nan)\n)*+"
    not_thousands = rf"[{mark}](?![0-9]{{3}}\n)|^-?0[{mark}]"
    if not re.fullmatch(plain_lines, text):
        return None
    if mark in text and not re.search(not_thousands, text, re.MULTILINE):
        return None
    numbers = np.array(text.replace(",", ".").split(), float)
    return numbers if len(numbers) == len(values) else None


def read_in_bulk(raw: RawColumn, marks: Iterable[str]) -> tuple[RawColumn, str] | None:
    """A long column of plain numbers as numbers, and its decimal mark if it shows one."""
    if isinstance(raw.values, np.ndarray) or len(raw.values) < tuning.values_worth_bulk_parsing:
        return None
    values = [None if v in _USUAL_MISSING_MARKS else v for v in raw.values]
    for mark in marks:
        if (numbers := parse_in_bulk(values, mark)) is not None:
            shown = mark if any(mark in str(value) for value in values) else ""
            if not shown and (np.abs(numbers) < LARGEST_EXACT).all() and not (numbers % 1).any():
                numbers = numbers.astype(np.int64)
            return replace(raw, values=numbers, notation=Notation(decimal=shown.strip("."))), shown
    return None
