"""Translating the Java date patterns of ARFF files into patterns for strptime."""

import re

from id3.support.errors import InputError, quote

# A part of a Java date pattern is quoted text, a repeated letter, or a percent sign.
_JAVA_PART = re.compile(r"'(?P<literal>[^']*)'|(?P<letter>[A-Za-z])(?P=letter)*|%")
# normalize_with_pattern reads %k and %K, which strptime lacks.
_FIELD_OF_JAVA_LETTER = {
    "y": "%Y",
    "Y": "%Y",
    "M": "%m",
    "L": "%m",
    "d": "%d",
    "D": "%j",
    "E": "%a",
    "u": "%u",
    "H": "%H",
    "k": "%k",
    "h": "%I",
    "K": "%K",
    "a": "%p",
    "m": "%M",
    "s": "%S",
    "S": "%f",
    "z": "%z",
    "Z": "%z",
    "X": "%z",
}
# MM is a month's number, and MMM or longer is its name.
_MIN_LETTERS_FOR_MONTH_NAME = 3


def java_to_strptime(pattern: str) -> str:
    """Translate a Java date pattern such as "yyyy-MM-dd" to a strptime one such as "%Y-%m-%d"."""
    return _JAVA_PART.sub(_translate_part, pattern)


def _translate_part(part: re.Match[str]) -> str:
    """Translate one token of a Java date pattern to its strptime form, such as "yyyy" to "%Y".
    `part` is the token's regular expression match: a repeated letter, quoted literal text or a
    percent sign.
    """
    letter = part["letter"]
    if part[0] == "''":
        return "'"
    if not letter:
        return (part["literal"] or part[0]).replace("%", "%%")
    if letter not in _FIELD_OF_JAVA_LETTER:
        raise InputError(
            f"has the letter {quote(letter)} in its date pattern, which id3 cannot read. Write the "
            "dates as yyyy-MM-dd, or change the attribute's type to string."
        )
    if part[0] in ("yy", "YY"):
        return "%y"
    is_month_name = letter in "ML" and len(part[0]) >= _MIN_LETTERS_FOR_MONTH_NAME
    return "%b" if is_month_name else _FIELD_OF_JAVA_LETTER[letter]
