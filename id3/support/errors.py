"""The error for a user's mistake, and the wording that such errors share."""

import difflib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from string import Formatter
from typing import LiteralString, NamedTuple, Self


class Suggestion(NamedTuple):
    """An option that a message names. Each front end spells it: a flag, a keyword, a control."""

    option: str
    value: object = ...  # if the message leaves the value to the user


SuggestionFormatter = Callable[[Suggestion], str]


def as_keyword(suggestion: Suggestion) -> str:
    return (
        suggestion.option
        if suggestion.value is ...
        else f"{suggestion.option}={suggestion.value!r}"
    )


class Message(str):
    """Text and cures, end to end. As a string, it spells the cures as Python's keywords."""

    parts: list[str | Suggestion]

    def __new__(cls, *parts: str | Suggestion) -> Self:
        flat = [each for part in parts for each in getattr(part, "parts", [part])]
        message = super().__new__(cls, _joined(flat, as_keyword))
        message.parts = flat
        return message

    @property
    def suggestions(self) -> list[Suggestion]:
        return [part for part in self.parts if isinstance(part, Suggestion)]


class ShareableNote(Message):
    """A note that quotes no cell, so a report without rows may show it. Any other note may."""


def build_message(
    template: LiteralString, /, *texts: str | Suggestion, **values: object
) -> Message:
    """A message from a template. Each {} is the next of `texts`, and {name} is that option.

    >>> build_message("{} has many values. Use {ignore} or {accurate}.", "zip", ignore="zip")
    "zip has many values. Use ignore='zip' or accurate."

    Users' text goes in `texts`, and never in the template, where its braces would be fields.
    """
    parts: list[str | Suggestion] = []
    unused = iter(texts)
    for literal, option, _, _ in Formatter().parse(template):
        parts.append(literal)
        if option:
            parts.append(Suggestion(option, values.get(option, ...)))
        elif option is not None:
            parts.append(next(unused))
    return Message(*parts)


def format_message(text: str, spelling: SuggestionFormatter) -> str:
    """A Message in one front end's words. Plain text stays as it is."""
    return _joined(Message(text).parts, spelling)


def _joined(parts: Iterable[str | Suggestion], spelling: SuggestionFormatter) -> str:
    return "".join(spelling(part) if isinstance(part, Suggestion) else part for part in parts)


class InputError(ValueError):
    """Something the user can put right. The message gives the cause and the cure."""

    def __init__(self, *parts: str | Suggestion) -> None:
        self.message = Message(*parts)
        super().__init__(str(self.message))


@contextmanager
def suggestions_formatted_by(spelling: SuggestionFormatter) -> Iterator[None]:
    """Round a Python call whose parameters are not named as the options are."""
    try:
        yield
    except InputError as error:
        error.args = (format_message(error.message, spelling),)
        raise


def quote(value: object) -> str:
    """A user's text inside a message: quoted, and short however long it was."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def quote_list(values: Sequence[object], most: int = 8) -> str:
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(quote, values[:most])) + more


def closest_match(typed: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_folded = {name.casefold(): name for name in known}
    matches = difflib.get_close_matches(typed.casefold(), by_folded, 1, cutoff)
    return by_folded[matches[0]] if matches else None


def did_you_mean(typed: str, known: Sequence[str], what: str = "columns") -> str:
    """The sentence that follows a name which matched nothing."""
    name = closest_match(typed, known)
    return f"Did you mean {quote(name)}?" if name else f"The {what} are {quote_list(known)}."


def plural(count: float, noun: str, nouns: str = "") -> str:
    number = f"{count:,.0f}" if count == int(count) else f"{count:,.2f}"
    return f"{number} {noun if count == 1 else nouns or noun + 's'}"
