"""Parse numbers that are written with a decimal point or a decimal comma."""

import re

from id3.data.cells.text import ascii_digits

# These texts mean a missing value among numbers and dates. Among words they are ordinary words.
MISSING_MARKS = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "-", "--", "–", "—", "."})
ARABIC_DECIMAL_MARK = "\u066b"  # Unlike a point or a comma, it never separates thousands.

# The signs that other scripts write in numbers. Marks of writing direction are removed.
_SIGNS_TO_ASCII = str.maketrans("．，＋－−’\u066c\u066a", ".,+--''%", "\u200e\u200f\u061c")
# For each decimal mark, a table that removes thousands separators and leaves a decimal point.
_TO_PYTHON_SYNTAX = {".": str.maketrans("", "", ", '"), ",": str.maketrans(",", ".", ". '")}
# Python refuses to parse very long integers, so a number of this length becomes a float.
_TOO_LONG_FOR_AN_INTEGER = 100


def number_pattern(decimal_mark: str, digit_groups: str = "") -> re.Pattern[str]:
    """Return a compiled regular expression for a number whose decimal mark is `decimal_mark`, "."
    or ",". To allow thousands separators, give in `digit_groups` a regular expression for the
    ",234,567" in 1,234,567.8.

    A leading zero marks a code, such as 007, so it does not match.
    """
    whole = "0|[1-9][0-9]*"  # 0, or digits that do not start with 0
    if digit_groups:
        whole += "|[1-9][0-9]{0,2}" + digit_groups  # one to three digits, then the groups
    with_whole_part = f"(?:{whole})(?:[{decimal_mark}][0-9]*)?"  # 12 or 12. or 12.5
    without_whole_part = f"[{decimal_mark}][0-9]+"  # .5
    exponent = "(?:e[+-]?[0-9]+)?"  # e-3, or nothing
    finite = f"(?:{with_whole_part}|{without_whole_part}){exponent}"
    return re.compile(f"[+-]?(?:{finite}|inf|infinity)", re.IGNORECASE | re.ASCII)


_NUMBER_BY_DECIMAL_MARK = {
    # Groups of three digits follow a comma, space or apostrophe. India also has pairs: 1,20,000.
    ".": number_pattern(".", r"(?:,\d\d)*(?:[, ']\d{3})+"),
    # Groups of three digits follow a point, space or apostrophe.
    ",": number_pattern(",", r"(?:[. ']\d{3})+"),
}


def ascii_number(text: str) -> str:
    """Return the text with its digits, signs and thousands separators written in ASCII."""
    return ascii_digits(text).translate(_SIGNS_TO_ASCII)


def parse_number(text: str, decimal_mark: str = ".") -> int | float | None:
    """Return the number that a text such as "1,200.5" spells, or None if it is not a number.

    A whole number is returned as an int, so that it stays exact.
    """
    if not text.isascii():
        text = ascii_number(text).replace(ARABIC_DECIMAL_MARK, decimal_mark)
    if not _NUMBER_BY_DECIMAL_MARK[decimal_mark].fullmatch(text):
        return None
    text = text.translate(_TO_PYTHON_SYNTAX[decimal_mark])
    if len(text) < _TOO_LONG_FOR_AN_INTEGER and text.lstrip("+-").isdigit():
        return int(text)
    return float(text)
