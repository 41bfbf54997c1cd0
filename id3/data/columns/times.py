"""Convert a column of dates, times of day or durations to seconds."""

import re
from dataclasses import replace

import numpy as np

from id3.data.cells.times import DURATION, SECONDS_PER_DAY, parse_time
from id3.data.cells.values import DATE_ORDERS, Notation
from id3.data.columns.centuries import choose_century
from id3.data.columns.conventions import ReadingHints, choose_convention
from id3.data.columns.raw import CellError, ColumnAndNotes, RawColumn
from id3.data.columns.readings import non_missing_texts, read_with_both_conventions
from id3.data.columns.time_zones import choose_zone
from id3.data.columns.unreadable import (
    MOST_VALUES_OF_MIXED_CATEGORIES,
    convert_to_numbers,
    could_be_mistakes,
    unreadable_error,
)
from id3.support.errors import build_message, quote

# Real times of day seldom all lie before this hour, so such times are taken to be durations.
_FIRST_DAYTIME_HOUR = 6
# Days vary by more than half a month, and the years in one column seldom do.
_SMALLEST_RANGE_OF_DAYS = 15

_YEAR_MAY_BE_FIRST = re.compile(
    r"^(1[3-9]|2\d)"  # 13 to 29, which is a day or a recent year
    r"[-/.]\d\d[-/.]"  # the month
    r"([0-2]\d|3[01])\b",  # 00 to 31, which is a year or a day
    re.MULTILINE,
)


def read_times(name: str, raw: RawColumn, is_forced: bool, hints: ReadingHints) -> ColumnAndNotes:
    """Convert a column of dates, times of day or durations to seconds, and return (column, list of
    notes for the user). A column with many unreadable texts is returned unchanged, and a few raise
    CellError. If the user declared the column numeric (`is_forced`), they become missing instead.
    """
    as_text = raw.with_values(None if value is None else str(value) for value in raw.values)
    texts = [text.strip() for text in non_missing_texts(as_text.values)]
    from_read_table = raw.notation or Notation()
    notation, notes = _choose_kind_of_time(name, texts, is_forced)
    notation = replace(
        notation,
        zone=choose_zone(name, texts) or from_read_table.zone,
        minutes=notation.minutes or from_read_table.minutes,
    )
    readings = read_with_both_conventions(as_text, DATE_ORDERS, notation.read_as)

    if readings.words and not is_forced:
        n_words = len(readings.words)
        has_few_values = len(texts) <= MOST_VALUES_OF_MIXED_CATEGORIES
        if has_few_values or not could_be_mistakes(n_words, len(texts) - n_words):
            return raw, []
        expected = "date" if notation.time == "datetime" else notation.time
        raise unreadable_error(name, readings.words[0], f"{expected}s", f"is not a {expected}")

    order = choose_convention(name, readings, hints) or DATE_ORDERS[0]
    if notation.time == "datetime":
        if not hints.dates:
            _check_year_is_not_first(name, texts)
        first_year, century_notes = choose_century(name, readings.numbers[order])
        notation = replace(notation, first_year=first_year)
        if century_notes:  # Otherwise the years are the same as in the first reading.
            notes += century_notes
            readings = read_with_both_conventions(as_text, DATE_ORDERS, notation.read_as)
        all_seconds = readings.numbers[order].values()
        if not any(seconds % SECONDS_PER_DAY for seconds in all_seconds if seconds):
            notation = replace(notation, time="date")

    order_matters = readings.ambiguous or readings.counterexamples
    notation = replace(notation, dates=order if order_matters else from_read_table.dates)
    converted, notes_on_words = convert_to_numbers(name, readings, order, notation)
    return converted, notes + notes_on_words


def _choose_kind_of_time(
    name: str, texts: list[str], is_forced: bool
) -> tuple[Notation, list[str]]:
    """Decide whether the `texts` of the column `name` are dates, times of day or durations. Return
    a Notation record whose `time` field says which, and a list of notes for the user. Texts such as
    25:40 could be hours or minutes, so they raise CellError. If the user declared the column
    numeric (`is_forced`), they are minutes.
    """
    durations = [text for text in texts if ":" in text and DURATION.fullmatch(text)]
    times_of_day = [text for text in texts if ":" in text[:3]]
    if len({*durations, *times_of_day}) <= len(texts) / 2:
        return Notation(time="datetime"), []

    two_part = [text for text in durations if text.count(":") == 1 and "day" not in text]
    three_part = sorted(set(durations) - set(two_part))
    only_durations = [text for text in durations if parse_time(text, DATE_ORDERS[0]) is None]
    if two_part and three_part:
        # A stopwatch writes 5:30 beside 1:05:10, but a clock may write 09:30 beside 14:05:10.
        if not only_durations and _latest_hour(three_part) >= _FIRST_DAYTIME_HOUR:
            return Notation(time="time"), []
        note = (
            f"In column {quote(name)}, {quote(two_part[0])} was read as minutes and seconds, "
            f"because the column also has values with hours, such as {quote(three_part[0])}."
        )
        return Notation(time="duration", minutes=True), [note]
    if not only_durations:
        return Notation(time="time"), []
    if three_part:
        return Notation(time="duration"), []
    has_fractions = any("." in text for text in two_part)  # Only seconds have fractions.
    if has_fractions or is_forced:
        return Notation(time="duration", minutes=True), []
    template = (
        "{} in column {} is not a time of day. Write durations like 0:24:12. Use {numeric} if "
        "these are minutes and seconds, or {categorical} if they are categories."
    )
    text = only_durations[0]
    message = build_message(template, quote(text), quote(name), numeric=name, categorical=name)
    raise CellError(text, message)


def _latest_hour(times: list[str]) -> int:
    """Return the largest hour among times of day that are written like "14:05:10"."""
    return max(int(time.split(":")[0]) for time in times)


def _check_year_is_not_first(name: str, texts: list[str]) -> None:
    """Raise CellError if dates such as 23/02/03 and 23/11/25 seem to start with a two-digit year.

    The sign of this is that the last number varies much more than the first, as days do.
    """
    first_and_last = _YEAR_MAY_BE_FIRST.findall("\n".join(texts))
    if len(first_and_last) != len(texts):
        return
    range_of_first, range_of_last = np.ptp(np.array(first_and_last, int), axis=0)
    if range_of_last > max(2 * range_of_first, _SMALLEST_RANGE_OF_DAYS):
        template = (
            "{} in column {} may have the year first. Write the year with four digits, or use "
            "{dates}."
        )
        message = build_message(template, quote(texts[0]), quote(name), dates="dmy")
        raise CellError(texts[0], message)
