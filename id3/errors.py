"""The error for a user's mistake, and the wording that such errors share."""

import difflib
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

_KEYWORDS = {"header": "header=True", "no-header": "header=False"}


class InputError(ValueError):
    """Something the user can put right. The message gives the cause and the cure."""


@contextmanager
def cures_in_python() -> Iterator[None]:
    """Messages name the command's options. A note gives them as keyword arguments."""
    try:
        yield
    except InputError as error:
        flags = dict.fromkeys(re.findall(r"(?<= --)[a-z][a-z-]+", f" {error}"))
        keywords = [_KEYWORDS.get(flag, f"{flag.replace('-', '_')}=…") for flag in flags]
        if keywords:
            error.add_note(f"In Python: {', '.join(keywords)}.")
        raise


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Round imports that only an optional extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs {error.name}, which comes with id3-tree[{extra}]. In id3's folder, run: "
            f'pip install ".[{extra}]"'
        ) from None


def quote(value: object) -> str:
    """A user's text inside a message: quoted, and short however long it was."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def quote_some(values: Sequence[object], most: int = 8) -> str:
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(quote, values[:most])) + more


def nearest(typed: str, known: Iterable[str]) -> str | None:
    by_folded = {name.casefold(): name for name in known}
    matches = difflib.get_close_matches(typed.casefold(), by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def suggest(typed: str, known: Sequence[str], what: str = "columns") -> str:
    """The sentence that follows a name which matched nothing."""
    name = nearest(typed, known)
    return f"Did you mean {quote(name)}?" if name else f"The {what} are {quote_some(known)}."


def plural(count: float, noun: str, nouns: str = "") -> str:
    number = f"{count:,.0f}" if count == int(count) else f"{count:,.2f}"
    return f"{number} {noun if count == 1 else nouns or noun + 's'}"
