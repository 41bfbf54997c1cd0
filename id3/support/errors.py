"""The error that is raised for a user's mistake, and tools for writing its message.

A message often suggests an option. Each interface spells that option in its own way: as a flag on
the command line, as a keyword argument in Python, and as a control on a page. So a Message keeps
its Suggestions apart from its text until it is shown.
"""

import difflib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from string import Formatter
from typing import LiteralString, NamedTuple, Self

_LONGEST_QUOTATION = 60  # Characters. This keeps a message to a few lines.


class Suggestion(NamedTuple):
    """An option that a message suggests to the user, perhaps with a value for it."""

    option: str
    value: object = ...  # Ellipsis means that the user chooses the value.


SuggestionFormatter = Callable[[Suggestion], str]


def as_keyword(suggestion: Suggestion) -> str:
    """Format an option that an error message suggests as the text of a Python keyword argument,
    such as "max_depth=3". If the suggestion has no value, return only the option's name.
    """
    if suggestion.value is ...:
        return suggestion.option
    return f"{suggestion.option}={suggestion.value!r}"


class Message(str):
    """A string for the user that also remembers which options it suggests.

    As a plain string, it shows those options as Python keyword arguments.
    """

    parts: list[str | Suggestion]

    def __new__(cls, *parts: str | Suggestion) -> Self:
        """Create a message string by concatenating `parts`, and keep the parts so that it can be
        formatted differently later. Each part is text or a Suggestion (an option for the user to
        try), which is written as a keyword argument such as max_depth=3.
        """
        flat = [each for part in parts for each in getattr(part, "parts", [part])]
        message = super().__new__(cls, _join_parts(flat, as_keyword))
        message.parts = flat
        return message

    @property
    def suggestions(self) -> list[Suggestion]:
        """Return a list of the options that this message advises the user to try, in order. Each is
        a Suggestion record with the option's name and perhaps a value.
        """
        return [part for part in self.parts if isinstance(part, Suggestion)]


class ShareableNote(Message):
    """A message that quotes no cell of the table, so it is safe to include in a report."""


def build_message(
    template: LiteralString, /, *texts: str | Suggestion, **values: object
) -> Message:
    """Fill in a template, and return a Message: a string that remembers which options it advises
    the user to try. Each {} is replaced by the next positional argument. Each {name} becomes the
    option of that name, so "Use {max_depth}." with max_depth=3 gives "Use max_depth=3."

    `values` gives the value to suggest for an option. A user's text must go in `texts` and never in
    the template, where its braces would be taken for fields.

    >>> build_message("{} has many values. Use {ignore} or {accurate}.", "zip", ignore="zip")
    "zip has many values. Use ignore='zip' or accurate."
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


def format_message(text: str, formatter: SuggestionFormatter) -> str:
    """Return a message as a plain string, with the options that it mentions written by the function
    `formatter`, for example as command-line flags. Only a Message object records which options it
    mentions, so an ordinary string is returned unchanged.
    """
    return _join_parts(Message(text).parts, formatter)


def _join_parts(parts: Iterable[str | Suggestion], formatter: SuggestionFormatter) -> str:
    """Concatenate the parts of a message into one string. Each part is text or a Suggestion (an
    option for the user to try), which the function `formatter` converts to text.
    """
    return "".join(formatter(part) if isinstance(part, Suggestion) else part for part in parts)


class InputError(ValueError):
    """The error for a mistake in a table, a file or an option.

    Its message says what is wrong, where, and what to do. It is a subclass of ValueError.

    Parameters
    ----------
    *parts : str
        The pieces of the message, which are joined together.

    See Also
    --------
    read_table : Raises this error for a file that it cannot read with certainty.

    Examples
    --------
    >>> import id3
    >>> try:
    ...     id3.read_table("datasets/play-tennis.csv", target="Outlok")
    ... except id3.InputError as error:
    ...     print("Did you mean 'Outlook'?" in str(error))
    True
    """

    def __init__(self, *parts: str | Suggestion) -> None:
        """Create the error, with a message made by concatenating `parts`. Each part is text or a
        Suggestion (an option for the user to try).
        """
        self.message = Message(*parts)
        super().__init__(str(self.message))


@contextmanager
def suggestions_formatted_by(formatter: SuggestionFormatter) -> Iterator[None]:
    """Return a context manager that rewrites the message of any InputError raised inside it, and
    raises the error again. The options that the message mentions are written by the function
    `formatter`, for example as command-line flags.

    It can also decorate a Python function whose parameters are not named like the options.
    """
    try:
        yield
    except InputError as error:
        error.args = (format_message(error.message, formatter),)
        raise


def quote(value: object) -> str:
    """Return a value in quotation marks for use in a message, shortened if it is long."""
    text = str(value)
    if len(text) > _LONGEST_QUOTATION:
        text = text[: _LONGEST_QUOTATION - 3] + "..."
    return repr(text)


def quote_list(values: Sequence[object], most: int = 8) -> str:
    """Return the values as one string, quoted and separated by commas. Only the first `most` are
    shown, and any others are counted, as in "'a', 'b' and 3 more".
    """
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(quote, values[:most])) + more


def closest_match(typed: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Return the known name that is most similar to `typed`, or None if none is similar enough.

    Case is ignored. `cutoff` is the least similarity, from 0 to 1, as difflib measures it.
    """
    by_folded = {name.casefold(): name for name in known}
    matches = difflib.get_close_matches(typed.casefold(), by_folded, 1, cutoff)
    return by_folded[matches[0]] if matches else None


def did_you_mean(typed: str, known: Sequence[str], what: str = "columns") -> str:
    """Return a hint for a mistyped name, such as "Did you mean 'Outlook'?", with the name in
    `known` that is closest to `typed`. If none is close, return a sentence such as "The columns are
    'a', 'b'.", in which `what` is the plural noun.
    """
    name = closest_match(typed, known)
    return f"Did you mean {quote(name)}?" if name else f"The {what} are {quote_list(known)}."


def plural(count: float, noun: str, nouns: str = "") -> str:
    """Return a count followed by its noun, such as "1 row" or "3 rows". `nouns` is the plural form,
    which by default is `noun` with an "s" added.
    """
    number = f"{count:,.0f}" if count == int(count) else f"{count:,.2f}"
    return f"{number} {noun if count == 1 else nouns or noun + 's'}"
