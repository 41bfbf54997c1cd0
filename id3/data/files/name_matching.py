"""Matching the column names that a user typed with the column names of a table."""

from collections.abc import Iterable, Sequence

from id3.data.cells.text import TextMatcher
from id3.support.errors import InputError, Suggestion, did_you_mean, quote


def find_name(typed: str, names: Sequence[str], option: str | Suggestion) -> str:
    """Return the column name in `names` that matches `typed`, ignoring small differences such as
    letter case. If none matches, raise an InputError that starts with `option`, the option in which
    the user typed the name.
    """
    name = TextMatcher(names).find(typed)
    if name is None:
        hint = did_you_mean(typed, names)
        raise InputError(option, f": there is no column {quote(typed)}. {hint}")
    return name


def find_names(typed: Iterable[str], names: Sequence[str], option: str | Suggestion) -> list[str]:
    """Return the column names in `names` that the user meant by the values typed for `option`.
    Each typed value is one name, or several separated by commas. An unknown name is an InputError.
    """
    matcher = TextMatcher(names)
    found = []
    for text in typed:
        # A column's own name may contain a comma.
        parts = [text] if matcher.find(text) else text.split(",")
        found += [matcher.find(part) or find_name(part, names, option) for part in parts]
    return found


def end_of_name(typed: str, matcher: TextMatcher, signs: str = "=") -> int:
    """Return the index at which the column name ends in text such as "Outlook=Sunny", which gives
    7. The name ends at one of the characters in `signs`, or else at the end of the text. Names may
    contain those characters, so the first index that gives a column name known to `matcher` is
    preferred.
    """
    ends = [index for index, character in enumerate(typed) if character in signs]
    for end in ends:
        if matcher.find(typed[:end]):
            return end
    return ends[0] if ends else len(typed)
