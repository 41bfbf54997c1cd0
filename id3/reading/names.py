"""Matching what a user typed to the names and values that are known."""

from collections.abc import Iterable, Sequence

from id3.reading.table import tidy_text
from id3.support.errors import InputError, quote, suggest


class Matcher:
    """Finds text exactly or, where only one match is possible, apart from case and padding."""

    def __init__(self, known: Iterable[str]) -> None:
        self._exact = set(known)
        self._tidied: dict[str, str | None] = {}
        self._folded: dict[str, str | None] = {}
        for text in self._exact:
            tidied = tidy_text(text)
            for loose, key in ((self._tidied, tidied), (self._folded, tidied.casefold())):
                loose[key] = None if key in loose else text

    def find(self, typed: str) -> str | None:
        if typed in self._exact:
            return typed
        tidied = tidy_text(typed)
        return self._tidied.get(tidied) or self._folded.get(tidied.casefold())


def find_names(typed: Iterable[str], names: Sequence[str], option: str) -> list[str]:
    """The columns meant by an option's values, each a name or names joined by commas."""
    matcher, found = Matcher(names), []
    for text in typed:
        for part in [text] if matcher.find(text) else text.split(","):
            found.append(find_name(part, names, option, matcher))
    return found


def find_name(typed: str, names: Sequence[str], option: str, matcher: Matcher | None = None) -> str:
    name = (matcher or Matcher(names)).find(typed)
    if name is None:
        raise InputError(f"{option}: there is no column {quote(typed)}. {suggest(typed, names)}")
    return name
