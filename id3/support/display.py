"""Values, counts and figures as people read them, the same in every output."""

import re
import zlib
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from id3.support.errors import InputError, Suggestion

MISSING = "(missing)"
DIGITS = range(16)
_LONGEST_NAME = 160
# Control codes, marks that reverse the text round them, and what XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def escape_unprintable(text: str, keep: str = "") -> str:
    """Text that cannot move a cursor or break a line: such characters appear as \\x1b or \\n."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda m: m[0] if m[0] in keep else ascii(m[0])[1:-1], text)


def show(value: object) -> str:
    return MISSING if value is None else escape_unprintable(str(value))


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def show_count(count: float) -> str:
    """Rows are whole, but weights need not be."""
    return f"{count:,.0f}" if count == int(count) or count >= 1000 else f"{count:.4g}"


def show_percent(share: float, decimals: int | None = None) -> str:
    """A percentage, in which only none is 0% and only all is 100%.

    By default it is whole, with one decimal near either end.
    """
    gap = min(share, 1 - share)
    if gap <= 1e-12:
        return f"{share:z.{decimals or 0}%}"
    if gap < 0.0001:
        return "<0.01%" if share < 0.5 else ">99.99%"
    if decimals is None:
        decimals = 1 if gap < 0.0995 else 0
    while gap < 10 ** -(decimals + 2):
        decimals += 1
    return f"{share:.{decimals}%}"


def show_by_column(rows: Mapping[str, int]) -> str:
    columns = ", ".join(f"{name} ({count:,})" for name, count in rows.items())
    return f"By column: {columns}."


def show_counts(counts: Mapping[Any, float], most: int = 8, between: str = ", ") -> str:
    """As "9 Yes, 5 No", or "549 of class 0". Past `most` classes, the smallest are summed."""
    largest = set(sorted(counts, key=counts.__getitem__, reverse=True)[:most])
    of = "" if all(map(_is_word, counts)) else "of class "
    parts = [
        f"{show_count(count)} {of}{abbreviate(show(label))}"
        for label, count in counts.items()
        if label in largest
    ]
    if rest := [count for label, count in counts.items() if label not in largest]:
        parts.append(f"{show_count(sum(rest))} other")
    return between.join(parts)


def _is_word(label: object) -> bool:
    """Whether a class can follow a number. 0 and <=50K would read as part of a sum."""
    return str(label)[:1].isalpha()


def abbreviate(name: str) -> str:
    """A name in full. One as long as a paragraph is cut, and a checksum keeps it distinct."""
    if len(name) <= _LONGEST_NAME:
        return name
    return f"{name[:100]}…{name[-40:]} #{zlib.crc32(name.encode(errors='replace')):08x}"


def show_decimal(number: float, digits: int = 3) -> str:
    if digits not in DIGITS:
        raise InputError(Suggestion("digits"), f" must be from 0 to {DIGITS[-1]}, not {digits!r}.")
    return f"{number:z.{digits}f}"  # z: never -0.000


def as_time_object(seconds: float, time: str) -> object:
    """A number of a column of times (see Notation) as a datetime, a time or a timedelta."""
    span = timedelta(seconds=seconds)
    if time == "duration" or (time == "time" and span.days):
        return span
    moment = datetime(1970, 1, 1) + span
    return moment.time() if time == "time" else moment


def show_time(seconds: float, time: str) -> str:
    """In ISO 8601, or as Python writes a duration. A date is rounded down."""
    text = str(as_time_object(seconds, time))
    return text[:10] if time == "date" else text


def show_threshold(threshold: float, digits: int, time: str = "") -> str:
    """Exactly if that is short, otherwise to six digits or as many more as it needs."""
    if time:
        return show_time(threshold, time)
    exact = repr(threshold).removesuffix(".0")
    if len(exact) <= 10:
        return exact
    return repr(float(f"{threshold:.{max(digits, 6)}g}")).removesuffix(".0")
