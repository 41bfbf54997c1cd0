"""Parse a long column of plain numbers with NumPy, which is faster than one cell at a time."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from id3.data.cells.numbers import MISSING_MARKS
from id3.data.cells.values import LARGEST_EXACT, Notation
from id3.data.columns.raw import RawColumn
from id3.data.columns.readings import rows_needed_as_evidence
from id3.support.arrays import Array
from id3.support.tuning import tuning

_USUAL_MISSING_MARKS = {"NaN", *MISSING_MARKS, *map(str.upper, MISSING_MARKS)}


def plain_pattern(decimal_mark: str) -> str:
    """Return a regular expression, as a string, for a number such as -12.5 or 1e3 with the given
    decimal mark. It does not allow a unit, thousands separators or leading zeros.
    """
    return (
        "-?(?:0|[1-9][0-9]{0,14})"  # up to 15 digits, which a float holds exactly
        f"(?:[{decimal_mark}][0-9]+)?"  # perhaps a fraction
        "(?:[eE][+-]?[0-9]{1,2})?"  # perhaps an exponent, too small to overflow
    )


def read_in_bulk(raw: RawColumn, decimal_marks: Iterable[str]) -> RawColumn | None:
    """Parse all the text in the column `raw` at once with NumPy, and return a column of numbers.
    Return None if the column has few distinct values, if one is neither missing nor a plain number
    like -12.5, or if none of the candidate `decimal_marks` clearly fits.
    """
    if isinstance(raw.values, np.ndarray) or len(raw.values) < tuning.values_worth_bulk_parsing:
        return None
    if set(map(type, raw.values)) - {str, type(None)}:
        return None
    lines = [
        f"{value}" if value and value not in _USUAL_MISSING_MARKS else "nan" for value in raw.values
    ]
    text = "\n".join(lines) + "\n"
    for decimal_mark in decimal_marks:
        numbers = _parse_lines(text, decimal_mark)
        # A value that contains a line break would give too many numbers.
        if numbers is not None and len(numbers) == len(raw.values):
            notation = Notation(decimal="," if "," in text else "")
            return replace(raw, values=numbers, notation=notation)
    return None


def _parse_lines(text: str, decimal_mark: str) -> Array | None:
    """Parse a text that has one plain number or "nan" on each line, and return an array of the
    numbers. Return None if a line holds anything else, or if `decimal_mark` could be a thousands
    separator in this text.
    """
    any_number_of_lines = rf"(?:(?:{plain_pattern(decimal_mark)}|nan)\n)*+"
    if not re.fullmatch(any_number_of_lines, text):
        return None
    has_mark = decimal_mark in text
    if has_mark and not _is_proven_decimal_mark(text, decimal_mark):
        return None
    numbers = np.array(text.replace(",", ".").split(), float)
    are_whole = not has_mark and (np.abs(numbers) < LARGEST_EXACT).all() and not (numbers % 1).any()
    return numbers.astype(np.int64) if are_whole else numbers


def _is_proven_decimal_mark(text: str, mark: str) -> bool:
    """Return whether enough numbers in `text`, one on each line, show that `mark` ("." or ",") is a
    decimal mark and not a thousands separator. For example, 1.25 and 0.125 show this, but 1.250
    does not.
    """
    evidence_pattern = (
        rf"[{mark}](?![0-9]{{3}}\n)"  # the mark is not followed by exactly three digits,
        rf"|^-?0[{mark}]"  # or it follows a lone zero
    )
    evidence = re.finditer(evidence_pattern, text, re.MULTILINE)
    needed = rows_needed_as_evidence(text.count(mark))
    return len(list(islice(evidence, needed))) == needed
