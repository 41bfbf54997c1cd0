"""Tidy text, and compare it regardless of case and surrounding spaces."""

import re
import unicodedata
from collections.abc import Iterable

# Remove byte order marks and zero-width spaces, and make non-breaking spaces ordinary.
_INVISIBLE_CHARACTERS = str.maketrans("\xa0\u202f", "  ", "\ufeff\u200b")
# A digit of any script other than 0 to 9.
_NON_ASCII_DIGIT = re.compile(r"(?![0-9])\d")


def tidy_text(text: str) -> str:
    """Return the text without surrounding white space or zero-width spaces. Accented letters are
    converted to Unicode's NFC form, no-break spaces to ordinary spaces, and all line breaks to line
    feeds.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE_CHARACTERS)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.strip()


def fold_case(text: str) -> str:
    """Return the text in lower case, without surrounding spaces or a final full stop."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", tidy_text(text))
    text = text.strip().casefold()
    return text.removesuffix(".") or text


def ascii_digits(text: str) -> str:
    """Return the text with non-ASCII digits, such as Arabic or full-width ones, replaced by 0 to
    9.
    """
    if text.isascii():
        return text
    return _NON_ASCII_DIGIT.sub(lambda digit: str(int(digit[0])), text)


class TextMatcher:
    """Looks up text among known texts, and tolerates differences in spacing and case."""

    def __init__(self, known: Iterable[str]) -> None:
        """Build lookup tables for the strings in `known`, so that `find` can match them exactly, or
        regardless of surrounding spaces and letter case.
        """
        self._exact = set(known)
        # A spelling that several known texts share is ambiguous, so it maps to None.
        self._tidied: dict[str, str | None] = {}
        self._folded: dict[str, str | None] = {}
        for text in self._exact:
            tidied = tidy_text(text)
            folded = fold_case(tidied)
            self._tidied[tidied] = None if tidied in self._tidied else text
            self._folded[folded] = None if folded in self._folded else text

    def find(self, typed: str) -> str | None:
        """Return the string that `typed` matches, among those that this matcher was built from. An
        exact match is preferred. Otherwise surrounding spaces are ignored, and then also letter
        case and a final full stop. Return None if no string matches, or if several match equally
        well.
        """
        if typed in self._exact:
            return typed
        tidied = tidy_text(typed)
        return self._tidied.get(tidied) or self._folded.get(fold_case(tidied))
