"""Format values, counts and numbers for people, in the same way in every output."""

import re
import zlib
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from id3.support.errors import InputError, Suggestion

MISSING = "(missing)"
DIGITS = range(16)  # The numbers of decimal places that a float can support.
_LONGEST_NAME = 160  # About two lines of a terminal. A longer name is abbreviated.
_LONGEST_EXACT_THRESHOLD = 10  # Characters. A longer threshold is rounded.
_USUAL_THRESHOLD_DIGITS = 6
_ROUNDING_ERROR = 1e-12  # A proportion this close to 0 or 1 is shown as 0% or 100%.
# Control codes, marks that reverse the text around them, and characters that XML
# or UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def escape_unprintable(text: str, keep: str = "") -> str:
    """Return the text with its control characters written as escapes, such as \\n or \\x1b. The
    characters in the string `keep` are left as they are.

    The escaped characters cannot move a terminal's cursor or break a line.
    """
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(lambda m: m[0] if m[0] in keep else ascii(m[0])[1:-1], text)


def show(value: object) -> str:
    """Return a value from a table as text, with any control characters escaped. None is shown as
    "(missing)".
    """
    return MISSING if value is None else escape_unprintable(str(value))


def shorten(text: str, most: int) -> str:
    """Return the text cut to at most `most` characters, ending with "…" if it was cut."""
    return text if len(text) <= most else text[: most - 1] + "…"


def show_count(count: float) -> str:
    """Return a number of rows as text, such as "1,234". Weighted rows can give a fractional count.
    If that is below 1,000 it is shown to four significant digits, as in "2.5", and otherwise it is
    rounded to a whole number.
    """
    return f"{count:,.0f}" if count == int(count) or count >= 1000 else f"{count:.4g}"


def show_percent(share: float, decimals: int | None = None) -> str:
    """Format a proportion from 0 to 1 as a percentage with `decimals` decimal places, such as
    "25%". By default it has no decimals, or one if it is below 10% or above 90%. A proportion that
    is only close to 0 or 1 gets more decimals, or becomes "<0.01%" or ">99.99%".
    """
    gap = min(share, 1 - share)
    if gap <= _ROUNDING_ERROR:
        return f"{share:z.{decimals or 0}%}"
    if gap < 0.0001:
        return "<0.01%" if share < 0.5 else ">99.99%"
    if decimals is None:
        decimals = 1 if gap < 0.0995 else 0
    while gap < 10 ** -(decimals + 2):
        decimals += 1
    return f"{share:.{decimals}%}"


def show_by_column(rows: Mapping[str, int]) -> str:
    """Format a mapping from column names to numbers of rows as a sentence, such as "By column: Wind
    (3), Outlook (1)."
    """
    columns = ", ".join(f"{name} ({count:,})" for name, count in rows.items())
    return f"By column: {columns}."


def show_counts(counts: Mapping[Any, float], most: int = 8, between: str = ", ") -> str:
    """Format a mapping from class labels to counts as text, such as "9 Yes, 5 No" or "549 of class
    0". Only the `most` largest classes are named, and the rest are added up as "other". `between`
    is the separator.
    """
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
    """Return whether a class label, as text, begins with a letter.

    A label such as 0 or <=50K would be confusing straight after a count.
    """
    return str(label)[:1].isalpha()


def abbreviate(name: str) -> str:
    """Return `name` unchanged if it has at most 160 characters. Otherwise, replace its middle with
    "…" and append a checksum, which keeps different long names distinct.
    """
    if len(name) <= _LONGEST_NAME:
        return name
    return f"{name[:100]}…{name[-40:]} #{zlib.crc32(name.encode(errors='replace')):08x}"


def show_decimal(number: float, digits: int = 3) -> str:
    """Return a number as text with exactly `digits` decimal places."""
    if digits not in DIGITS:
        raise InputError(Suggestion("digits"), f" must be from 0 to {DIGITS[-1]}, not {digits!r}.")
    return f"{number:z.{digits}f}"  # The "z" prevents -0.000.


def as_time_object(seconds: float, time: str) -> object:
    """Convert a number of seconds to a Python datetime, time or timedelta, as the string `time`
    says. "date" and "datetime" give a datetime, counted from the start of 1970. "time" gives a time
    of day, counted from midnight, and "duration" gives a timedelta.

    A "time" that does not fall within one day also gives a timedelta.
    """
    span = timedelta(seconds=seconds)
    if time == "duration" or (time == "time" and span.days):
        return span
    moment = datetime(1970, 1, 1) + span
    return moment.time() if time == "time" else moment


def show_time(seconds: float, time: str) -> str:
    """Format a number of seconds as text, such as "2024-03-01" or "14:30:00". `time` says what the
    seconds measure: a "date" or "datetime" (since the start of 1970), a "time" (since midnight) or
    a "duration".

    Dates and times follow ISO 8601, and a date is rounded down to its day.
    """
    text = str(as_time_object(seconds, time))
    return text[:10] if time == "date" else text


def show_threshold(threshold: float, digits: int, time: str = "") -> str:
    """Format a split's threshold as text. It is exact if that takes at most 10 characters, and is
    otherwise rounded to max(`digits`, 6) significant digits. If `time` is "date", "datetime",
    "time" or "duration", the threshold is in seconds and is shown in that form instead.
    """
    if time:
        return show_time(threshold, time)
    exact = repr(threshold).removesuffix(".0")
    if len(exact) <= _LONGEST_EXACT_THRESHOLD:
        return exact
    return repr(float(f"{threshold:.{max(digits, _USUAL_THRESHOLD_DIGITS)}g}")).removesuffix(".0")
