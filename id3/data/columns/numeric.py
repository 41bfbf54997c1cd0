"""Finding the numbers, dates or times in a column of text, or saying why that would be a guess."""

import math
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from id3.data.cells.spelling import (
    ARABIC_DECIMAL_MARK,
    ascii_digits,
    parse_number,
    read_number,
    split_unit,
    unit_key,
)
from id3.data.cells.times import DAY, DURATION, FIRST_YEAR, ZONE_NAME, ZONES, parse_time
from id3.data.cells.values import DATE_ORDERS, DECIMAL_MARKS, Notation, Value, is_number
from id3.data.columns import conventions, identifiers
from id3.data.columns.conventions import (
    AlternativeReadings,
    ReadingHints,
    is_time,
    native_numbers,
    non_missing_texts,
)
from id3.data.columns.raw import CellError, RawColumn
from id3.support.arrays import Array
from id3.support.errors import build_message, plural, quote

_RATING_SPAN = 10
_SMALL_HOURS = 6  # nobody's times of day all lie before this hour
_DASHES = ("-", "--", "–", "—")
_FEW_VALUES = 4
_MOST_CODES = 100
_GLANCE = 1000
_DIGIT = re.compile(r"\d")
_PADDED = re.compile(r"[-+]?[0-9]{1,15}(?:[.,][0-9]+)?")
_OFFSET = re.compile(
    r":\d\d[.\d]* ?(?:[AP]M ?)?(?:UTC|GMT)? ?([-+])(\d\d?)(?::?(\d\d))?(?!\d)", re.IGNORECASE
)
_FULL_YEAR = re.compile(r"(?<![+\d])\d{4}(?<!0\d[03]0)")
_YEAR_MAY_BE_FIRST = re.compile(r"^(1[3-9]|2\d)[-/.]\d\d[-/.]([0-2]\d|3[01])\b", re.MULTILINE)
_NAMES_A_BIRTH = re.compile(r"birth|born|\bdob\b|geburt|naissance|nacim|nasc", re.IGNORECASE)

ColumnAndNotes = tuple[RawColumn, list[str]]  # a column, and notes for the user
_DigitsAndUnits = dict[str, tuple[str, str]]  # each text's digits and unit


def is_rating(numbers: Array, rows: float = math.inf) -> bool:
    """Whether these are whole numbers of a small span that repeat, in so many filled rows."""
    if len(numbers) > 2 * _RATING_SPAN:
        if not is_rating(numbers[: 2 * _RATING_SPAN]):
            return False
        numbers = np.unique(numbers)
    filled = {number for number in numbers.tolist() if not math.isnan(number)}
    span = max(filled, default=0) - min(filled, default=0)
    repeat = len(filled) <= max(rows / 2, _FEW_VALUES)
    return span <= _RATING_SPAN and repeat and all(number.is_integer() for number in filled)


def read_numeric_column(
    name: str, raw: RawColumn, is_forced: bool, hints: ReadingHints
) -> ColumnAndNotes:
    """The column as numbers, with their notation, and notes; or as it was, if it is words.

    If the user has insisted that it is numeric, its words are missing.
    """
    if isinstance(raw.values, np.ndarray) or str not in set(map(type, raw.values)):
        return raw, []
    glance = _glance(raw)
    if not is_forced and not _DIGIT.search("".join(map(str, glance))):
        return raw, []
    if bulk := conventions.read_in_bulk(raw, hints.decimal or DECIMAL_MARKS):
        has_blanks = np.isnan(np.asarray(bulk.values)).any()
        return bulk, _lost(name, raw, [], "number") if has_blanks else []
    if _are_padded_numbers(name, raw):
        return _read_numbers(name, raw, True, hints)
    ways = _likely_ways(glance)
    if ways == DATE_ORDERS:
        return _read_times(name, raw, is_forced, hints)
    return _read_numbers(name, raw, is_forced, hints) if ways or is_forced else (raw, [])


def conventions_shown_by(raw: RawColumn) -> set[str]:
    """The decimal mark or order of dates that a column shows often enough to lend."""
    needed = conventions.witnesses_for(2 * raw.n_not_missing)
    if isinstance(raw.values, np.ndarray):  # only plain points can have become floats already
        return {"."} if np.count_nonzero(raw.values % 1 > 0) >= needed else set()
    if not (ways := _likely_ways(_glance(raw))):
        return set()
    read = Notation(time="datetime").read_as if ways == DATE_ORDERS else _without_unit
    readings = conventions.read_both_ways(raw, ways, read)
    return set() if readings.words else readings.shown_by(needed)


def _without_unit(text: str, mark: str) -> float | None:
    return parse_number(split_unit(text)[0], mark)


def _glance(raw: RawColumn) -> list[Value]:
    return list(raw.values[:: len(raw.values) // _GLANCE + 1])


def _likely_ways(values: list[Value]) -> tuple[str, str] | None:
    """ORDERS if at least half the values are dates or times, and MARKS if they are numbers."""
    texts = non_missing_texts(values)
    filled = len(texts) + len(native_numbers(values))
    words = [text for text in texts if parse_number(text) is None]
    if sum(map(is_time, words)) > filled / 2:
        return DATE_ORDERS
    others = sum(not _is_figure(split_unit(text)[0]) for text in words)
    return DECIMAL_MARKS if filled and others <= filled / 2 else None


def _is_figure(digits: str) -> bool:
    return not digits.strip("+-.,' 0123456789eE" + ARABIC_DECIMAL_MARK)


def _are_padded_numbers(name: str, raw: RawColumn) -> bool:
    """A leading zero marks a code, but not in an hour of 07, or in amounts of one width."""
    texts = [ascii_digits(text) for text in non_missing_texts(raw.values)]
    if not all(map(_PADDED.fullmatch, texts)) or not any(re.match(r"\D?0\d", t) for t in texts):
        return False
    if identifiers.names_a_code(name):
        return False
    unsigned = [text.lstrip("+-") for text in texts]
    is_fixed = len(set(map(len, unsigned))) == 1
    are_many = len(texts) > min(raw.n_rows / 2, _MOST_CODES)
    is_wide = any(text.startswith("00") for text in unsigned)
    return identifiers.names_a_measure(name) or (is_fixed and are_many and is_wide)


def _with_numbers(
    name: str, readings: AlternativeReadings, way: str, notation: Notation
) -> ColumnAndNotes:
    """The column with a number for each text that spells one, and a note of any other."""
    raw = readings.raw
    notes = _lost(name, raw, readings.words, notation.time.replace("datetime", "date") or "number")
    return replace(raw.rewritten(readings.as_numbers(way)), notation=notation), notes


def _lost(name: str, raw: RawColumn, words: list[str], what: str) -> list[str]:
    """Words that were read as missing get a note. So do dashes, as an account may mean zero."""
    texts = words + [v for v in raw.values if isinstance(v, str) and v.strip() in _DASHES]
    if not texts:
        return []
    cells = f"{plural(raw.rows_of(texts), 'cell')} with no {what}"
    return [f"Column {quote(name)}: read {cells}, such as {quote(texts[0])}, as missing."]


def _are_few(odd: int, among: int) -> bool:
    """Whether so many odd values are mistakes, rather than a sign that all are categories."""
    return odd <= max(among / 5, min(among / 2, 10))


def _spoilt(name: str, word: str, what: str, fault: str) -> CellError:
    found = f"column {quote(name)} holds {what}, but {quote(word)} {fault}"
    suggestions = (
        "{}. Correct it; or use {numeric} to read such cells as missing, or {categorical} to keep "
        "every spelling."
    )
    return CellError(word, build_message(suggestions, found, numeric=name, categorical=name))


# Numbers


def _read_numbers(
    name: str, raw: RawColumn, is_forced: bool, hints: ReadingHints
) -> ColumnAndNotes:
    """Take the units off, read the digits, see whether they are labels, and settle their mark."""
    parts = _digits_and_units(raw, is_forced)
    read = read_number if is_forced else parse_number
    readings = conventions.read_both_ways(
        raw, DECIMAL_MARKS, lambda t, mark: read(parts[t][0], mark)
    )
    for word in readings.words:
        del parts[word]
    units = Counter(unit for _, unit in parts.values() if unit)
    unit = max(sorted(units), key=units.__getitem__, default="")

    fault = _fault_of_words(name, readings, is_forced)
    fault = fault or _fault_of_units(name, raw, parts, unit, is_forced)
    is_spoilt = bool(fault) or len(readings.against) == 2
    is_plain = not is_spoilt and all(
        digits == ascii_digits(text.strip()) for text, (digits, _) in parts.items()
    )
    if not (is_forced or is_plain) and _are_labels(readings, units, is_spoilt):
        return raw, []
    if fault:
        raise fault

    mark = conventions.choose_convention(name, readings, hints)
    # A plain point needs no record, unless it was in doubt.
    is_notable = mark == "," or readings.doubtful or any("," in d for d, _ in parts.values())
    notation = Notation(unit, mark if is_notable else "")
    raw, notes = _with_numbers(name, readings, mark, notation)
    return raw, notes + ([] if hints.decimal else _thousands_notes(name, readings, mark))


def _digits_and_units(raw: RawColumn, is_forced: bool) -> _DigitsAndUnits:
    texts = non_missing_texts(raw.values)
    parts = {
        text: (ascii_digits(text), "") if is_number(text) else split_unit(text) for text in texts
    }
    has_figures = native_numbers(raw.values) or any(_is_figure(d) for d, _ in parts.values())
    if is_forced and not has_figures:
        return {text: split_unit(text, is_number=True) for text in texts}  # Room 12, Room 14
    worded = [text for text in texts if text[0].isalpha()]
    if len(worded) < len(texts) / 2:
        parts |= {text: (text, "") for text in worded if text[0].islower()}  # about 7.25
    return parts


def _fault_of_words(name: str, readings: AlternativeReadings, is_forced: bool) -> CellError | None:
    if not (words := readings.words):
        return None
    if not is_forced:
        return _spoilt(name, words[0], "measurements", "is not a plain number")
    if len(words) < len(readings.numbers["."]) or native_numbers(readings.raw.values):
        return None
    fault = "column {} holds no number, only text such as {}. Write numbers, or drop {numeric}."
    return CellError(words[0], build_message(fault, quote(name), quote(words[0])))


def _fault_of_units(
    name: str, raw: RawColumn, parts: _DigitsAndUnits, unit: str, is_forced: bool
) -> CellError | None:
    """`unit` is the commonest."""
    example = {written: text for text, (_, written) in reversed(parts.items()) if written}
    for other in sorted(example):
        if unit_key(other) != unit_key(unit):
            both = f"{quote(example[other])} and {quote(example[unit])} in column {quote(name)}"
            clash = "{} have different units. Convert them or, for labels, use {categorical}."
            return CellError(example[other], build_message(clash, both, categorical=name))
    # 5k among 900 and 950 is on another scale, but $5 among them is not.
    if is_forced or not any(character.isalpha() or character == "%" for character in unit):
        return None
    bare = (digits.strip("0.,") for digits, written in parts.values() if not written)
    if not any(bare) and not any(native_numbers(raw.values)):
        return None
    lone = (
        "{} in column {} has a unit, but other cells have none. Correct it; or use {numeric} if "
        "all are in {}, or {categorical} to keep every spelling."
    )
    texts = quote(example[unit]), quote(name), quote(unit)
    return CellError(example[unit], build_message(lone, *texts, numeric=name, categorical=name))


def _are_labels(readings: AlternativeReadings, units: Counter[str], is_spoilt: bool) -> bool:
    """Whether text that is not all plain numbers is categories: 2, 3, 5more; 1st, 2nd; 01234."""
    raw, words = readings.raw, readings.words
    one, other = readings.numbers.values()
    found = [other[text] if number is None else number for text, number in one.items()]
    numbers = np.array([n for n in found if n is not None] + native_numbers(raw.values), float)
    # A measurement may come in two or three units, but seats and streets come in more.
    rare = units.most_common()[1 if any(" " in unit for unit in units) else 3 :]
    in_rare_units = sum(count for _, count in rare)
    if not _are_few(len(words) + in_rare_units, len(numbers) - in_rare_units):
        return True
    if is_rating(numbers, raw.n_rows):
        return True
    has_fractions = (numbers[np.isfinite(numbers)] % 1).any()
    if not has_fractions and any(text.strip().isdigit() for text in words):
        return True  # codes, some with a leading zero
    few = 2 if has_fractions else min(_FEW_VALUES, max(raw.n_rows / 2, 2))
    return is_spoilt and len(np.unique(numbers)) <= few


def _thousands_notes(name: str, readings: AlternativeReadings, mark: str) -> list[str]:
    """A note, if a doubtful cell was read as thousands with nothing in its column to say so."""
    if not readings.doubtful or readings.against or mark in (text := readings.doubtful[0]):
        return []
    read = f"Column {quote(name)}: read {quote(text)} as {readings.numbers[mark][text]}."
    return [build_message("{} If that is wrong, use {decimal}.", read)]


# Dates, times of day and durations


def _read_times(name: str, raw: RawColumn, is_forced: bool, hints: ReadingHints) -> ColumnAndNotes:
    """The column as seconds, with their notation, and notes; or as it was, if it has many words."""
    as_text = raw.with_values(None if value is None else str(value) for value in raw.values)
    texts = [text.strip() for text in non_missing_texts(as_text.values)]
    given = raw.notation or Notation()  # what read_table found
    notation, notes = _kind_of_time(name, texts, is_forced)
    zone = _zone(name, texts) or given.zone
    notation = replace(notation, zone=zone, minutes=notation.minutes or given.minutes)
    readings = conventions.read_both_ways(as_text, DATE_ORDERS, notation.read_as)
    if (words := readings.words) and not is_forced:
        if not _are_few(len(words), len(texts) - len(words)) or len(texts) <= _FEW_VALUES:
            return raw, []
        what = {"datetime": "dates"}.get(notation.time, f"{notation.time}s")
        raise _spoilt(name, words[0], what, "is not one")
    order = conventions.choose_convention(name, readings, hints)
    if notation.time == "datetime":
        if not hints.dates:
            _refuse_years_first(name, texts)
        notation, readings = _with_century(name, notation, readings, order or DATE_ORDERS[0], notes)
        if not any(
            each % DAY for each in readings.numbers[order or DATE_ORDERS[0]].values() if each
        ):
            notation = replace(notation, time="date")
    dates = order if readings.doubtful or readings.against else given.dates
    raw, lost = _with_numbers(name, readings, order, replace(notation, dates=dates))
    return raw, notes + lost


def _kind_of_time(name: str, texts: list[str], is_forced: bool) -> tuple[Notation, list[str]]:
    spans = [text for text in texts if ":" in text and DURATION.fullmatch(text)]
    clocks = [text for text in texts if ":" in text[:3]]
    if len({*spans, *clocks}) <= len(texts) / 2:
        return Notation(time="datetime"), []
    short = [text for text in spans if text.count(":") == 1 and "day" not in text]
    full = sorted(set(spans) - set(short))
    no_clocks = [text for text in spans if parse_time(text, DATE_ORDERS[0]) is None]
    if no_clocks and not (full or is_forced or any("." in text for text in short)):
        fault = (
            "{} in column {} is no time of day. Write durations as 0:24:12; or use {numeric} if "
            "these are minutes and seconds, or {categorical}."
        )
        said = build_message(
            fault, quote(no_clocks[0]), quote(name), numeric=name, categorical=name
        )
        raise CellError(no_clocks[0], said)
    if not (short and full):
        minutes = bool(no_clocks and short)
        return Notation(time="duration" if no_clocks else "time", minutes=minutes), []
    # A player writes 5:30 beside 1:05:10, and a clock may write 09:30 beside 14:05:10.
    if not no_clocks and max(int(text.split(":")[0]) for text in full) >= _SMALL_HOURS:
        return Notation(time="time"), []
    read = f"read {quote(short[0])} as minutes and seconds, beside {quote(full[0])}."
    return Notation(time="duration", minutes=True), [f"Column {quote(name)}: {read}"]


def _refuse_years_first(name: str, texts: list[str]) -> None:
    """In 23/02/03, 23/11/25 and 24/09/17 it is the last number that varies as days do."""
    ends = _YEAR_MAY_BE_FIRST.findall("\n".join(texts))
    first, last = np.ptp(np.array(ends, int), axis=0) if len(ends) == len(texts) else (0, 0)
    if last > max(2 * first, 15):
        doubt = "{} in column {} may have the year first. Give it four digits, or use {dates}."
        raise CellError(texts[0], build_message(doubt, quote(texts[0]), quote(name), dates="dmy"))


def _zone(name: str, texts: list[str]) -> str:
    """Return the one zone or offset that the cells have, or UTC if they have several."""
    lines = "\n".join(texts)
    names = {"UTC" if zone == "Z" else zone for zone in ZONE_NAME.findall(lines)}
    zones = names | {_zone_of_offset(*offset) for offset in set(_OFFSET.findall(lines))}
    if len(zones) <= 1:
        return min(zones, default="")
    for zone in sorted(names - set(ZONES)):
        text = next(text for text in texts if zone in text)
        fault = f"column {quote(name)} has several time zones, and that of {quote(text)} is unclear"
        raise CellError(text, fault, ". Write it as an offset, such as +05:30.")
    return "UTC"


def _zone_of_offset(sign: str, hours: str, minutes: str) -> str:
    """Return the name of an offset's zone, such as "UTC+09:00"."""
    offset = f"{int(hours):02}:{int(minutes or 0):02}"
    return "UTC" if offset == "00:00" else f"UTC{sign}{offset}"


def _with_century(
    name: str, notation: Notation, readings: AlternativeReadings, order: str, notes: list[str]
) -> tuple[Notation, AlternativeReadings]:
    """Choose the century of two-digit years, and return the new notation and readings.

    Such years are placed in the hundred years centred on the column's other dates. If most years
    have two digits, the centre is estimated from them.
    """
    seconds = {text: each for text, each in readings.numbers[order].items() if each is not None}
    days = (np.array(list(seconds.values())) // DAY).astype("M8[D]")
    years = days.astype("M8[Y]").astype(np.int64) + 1970
    is_short = np.array([not _FULL_YEAR.search(text) for text in seconds], bool)
    known = years[~is_short & (years >= 1900) & (years < 2100)].tolist()
    short = sorted(set((years[is_short] % 100).tolist()))
    if short and len(known) < is_short.sum():
        known = _span_of_years(name, short)
    if known:
        notation = replace(notation, first_year=(min(known) + max(known) + 1) // 2 - 50)
    meant = [notation.first_year + (year - notation.first_year) % 100 for year in short]
    if any(not FIRST_YEAR <= year < 2030 for year in meant):
        notes.append(
            f"Column {quote(name)}: read years of two digits as {min(meant)} to {max(meant)}. If "
            "that is the wrong century, write them with four digits."
        )
        readings = conventions.read_both_ways(readings.raw, DATE_ORDERS, notation.read_as)
    return notation, readings


def _span_of_years(name: str, short: list[int]) -> list[int]:
    """Estimate the first and last year of a column from its sorted two-digit years.

    The years start after the widest gap between them, so 40, 75, 99 and 04 run from 1940 to 2004.
    They start in the 1900s, unless they start below 30, end below 69 and are not dates of birth.
    """
    if not any(30 <= year < 69 for year in short):  # Spreadsheets and POSIX agree on the rest.
        return [FIRST_YEAR + (year - FIRST_YEAR) % 100 for year in short]
    gaps = np.diff(short, prepend=short[-1] - 100)
    # Most dates lie in the past, so the gap where a spreadsheet changes century counts double.
    is_usual_start = np.arange(len(short)) == np.searchsorted(short, 30)
    start = int(np.argmax(np.where(is_usual_start, 2 * gaps, gaps)))
    first = short[start]
    last = first + 100 - int(gaps[start])
    is_past = first >= 30 or last >= 69 or _NAMES_A_BIRTH.search(name)
    century = 1900 if is_past else 2000
    return [century + first, century + last]
