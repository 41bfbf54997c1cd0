"""Numbers as they are written: decimal points or commas, thousands separators, units."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from id3.support.arrays import Array
from id3.support.tuning import tuning
from id3.support.values import Value, is_missing_mark, is_number, plain

_GROUPED = (
    r"[+-]?(?:[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|0|[1-9]\d*)(?:[{mark}]\d+)?(?:[eE][+-]?\d+)?"
)
_SPELLINGS = {
    ".": re.compile(_GROUPED.format(mark=".", group=","), re.ASCII),
    ",": re.compile(_GROUPED.format(mark=",", group="."), re.ASCII),
}
_ACCOUNTING_NEGATIVE = re.compile(r"\(([\d.,]+)\)|([\d.,]+)-")
_WITH_UNIT = re.compile(r"([$€£¥₹]?) ?([-+−]?[\d.,' ]*\d) ?([^\d\s.,+-][^\d\s]{0,5})?")


class Reading(NamedTuple):
    """What a column's cells say about their decimal mark."""

    marks: frozenset[str]  # those under which every filled cell is a number
    doubtful: str | None  # a cell that is a different number under each, such as 1,234


def parse(text: str, mark: str) -> int | float | None:
    if not text.isascii():
        text = "".join(map(_ascii_digit, text.replace("−", "-")))
    if not (is_number(text) and (mark == "." or "." not in text)):
        if not _SPELLINGS[mark].fullmatch(text):
            return None
        text = re.sub(f"[^-+0-9eE{mark}]", "", text).replace(",", ".")
    if len(text) < 30 and text.lstrip("+-").isdigit():
        return int(text)
    return float(text)


def filled_texts(values: Iterable[Value]) -> list[str]:
    return [value for value in values if isinstance(value, str) and not is_missing_mark(value)]


def examine(texts: Sequence[str]) -> Reading:
    marks = {mark for mark in ".," if all(parse(text, mark) is not None for text in texts)}
    doubtful = None
    if len(marks) == 2:
        doubtful = next((text for text in texts if "." in text or "," in text), None)
    return Reading(frozenset(marks), doubtful)


def plain_pattern(mark: str) -> str:
    """A number that a float holds as written: no separators, and no leading zero as in 007."""
    return rf"-?(?:0|[1-9][0-9]{{0,14}})(?:[{mark}][0-9]+)?(?:[eE][+-]?[0-9]{{1,2}})?"


def parse_in_bulk(values: Sequence[Value], mark: str) -> Array | None:
    """Many plain numbers at once, if that is all they are and `mark` is beyond doubt."""
    if len(values) < tuning.values_worth_bulk_parsing or not set(map(type, values)) <= {
        str,
        type(None),
    }:
        return None
    text = "\n".join([str(value) if value else "nan" for value in values]) + "\n"
    plain_lines = rf"(?:(?:{plain_pattern(mark)}|nan)\n)*+"
    not_thousands = rf"[{mark}](?![0-9]{{3}}\n)|^-?0[{mark}]"
    if not re.fullmatch(plain_lines, text) or not re.search(not_thousands, text, re.MULTILINE):
        return None
    numbers = np.array(text.replace(",", ".").split(), float)
    return numbers if len(numbers) == len(values) else None


def decimal_mark(
    texts: Sequence[str], reading: Reading, evidence: set[str], delimiter: str | None, known: str
) -> str | None:
    """The mark of a column of numbers, or None if nothing settles it.

    `evidence` holds the marks of the file's columns that can be read only one way, and `known`
    is this column's mark in training.
    """
    if reading.doubtful is None:
        return max(reading.marks)
    usual = {";": ",", ",": "."}.get(delimiter or "")
    has_point = "." in reading.doubtful
    if len(evidence) == 1:
        return None if has_point and usual == "." and evidence == {","} else min(evidence)
    if has_point and usual == ".":
        return "."
    if known:
        return known if has_point or usual in (None, known) else None
    if not has_point:
        return usual
    # Beside 950, 1.200 may well be twelve hundred.
    largest_fraction = max(abs(parse(text, ".") or 0) for text in texts if "." in text)
    return None if any(t.isdigit() and int(t) > max(largest_fraction, 9) for t in texts) else "."


def spelt_out(values: Iterable[Value]) -> list[Value]:
    """A sheet's true numbers as text, to be judged together with the words beside them."""
    return [None if value is None else str(value) for value in values]


def split_unit(text: str) -> tuple[str, str]:
    """ "12 kg" as ("12", "kg"). Text that is not a number with a unit is given back whole."""
    if owed := _ACCOUNTING_NEGATIVE.fullmatch(text):
        return f"-{owed[1] or owed[2]}", ""
    match = _WITH_UNIT.fullmatch(text)
    return (match[2], match[1] + (match[3] or "")) if match else (text, "")


def to_numbers(values: Iterable[Value], mark: str) -> list[Value]:
    """Numbers for the cells that spell them, None for missing marks; other words as they are."""
    numbers: list[Value] = []
    for value in values:
        if is_missing_mark(value):
            value = None
        elif isinstance(value, str) and (number := parse(value, mark)) is not None:
            value = plain(number)
        numbers.append(value)
    return numbers


def _ascii_digit(character: str) -> str:
    """Full-width digits are digits, but a superscript 2 is not."""
    wide = unicodedata.east_asian_width(character) == "F"
    return unicodedata.normalize("NFKC", character) if wide else character
