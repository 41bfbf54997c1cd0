"""Matching what a user typed to the names and values that are known."""

from collections.abc import Iterable, Sequence

from id3.support.errors import Cure, InputError, quote, suggest
from id3.support.spelling import Matcher


def find_names(typed: Iterable[str], names: Sequence[str], option: str | Cure) -> list[str]:
    """The columns meant by an option's values, each a name or names joined by commas."""
    matcher, found = Matcher(names), []
    for text in typed:
        for part in [text] if matcher.find(text) else text.split(","):
            found.append(find_name(part, names, option, matcher))
    return found


def find_name(
    typed: str, names: Sequence[str], option: str | Cure, matcher: Matcher | None = None
) -> str:
    name = (matcher or Matcher(names)).find(typed)
    if name is None:
        raise InputError(option, f": there is no column {quote(typed)}. {suggest(typed, names)}")
    return name


def end_of_name(typed: str, matcher: Matcher, signs: str = "=") -> int:
    """Where the name stops in NAME=VALUE. It may hold a sign itself, so a known name wins."""
    ends = [i for i, character in enumerate(typed) if character in signs] or [len(typed)]
    return next((i for i in ends if matcher.find(typed[:i])), ends[0])
