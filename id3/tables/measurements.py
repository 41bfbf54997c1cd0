"""Finding the numbers or dates in a column of text, or saying why that would be a guess."""

import math
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from id3.schema import Notation
from id3.support.arrays import Array
from id3.support.errors import Cure, InputError, plural, quote
from id3.support.spelling import DURATION, parse_number, read_number, split_unit, unit_key
from id3.support.times import DAY, is_time_of_day, parse_time
from id3.support.values import Value, is_number
from id3.tables import conventions
from id3.tables.conventions import MARKS, ORDERS, Hints, Readings, filled_texts
from id3.tables.identifiers import names_a_measure
from id3.tables.notes import CellError
from id3.tables.raw import RawColumn

RATING_SPAN = 10
_FEW_VALUES = 4
_GLANCE = 1000
_DIGIT = re.compile(r"\d")
_COULD_BE_A_TIME = re.compile(r"(?=(?:\D*\d){3})[\w\s:/.,+-]+")
_PADDED = re.compile("[0-9]{1,4}")
_NO_HINTS = Hints()


def is_rating(numbers: Array, rows: float = math.inf) -> bool:
    """Whether these are whole numbers of a small span that repeat, in so many filled rows."""
    if len(numbers) > 2 * RATING_SPAN:
        if not is_rating(numbers[: 2 * RATING_SPAN]):
            return False
        numbers = np.unique(numbers)
    filled = {number for number in numbers.tolist() if not math.isnan(number)}
    span = max(filled, default=0) - min(filled, default=0)
    repeat = len(filled) <= max(rows / 2, _FEW_VALUES)
    return span <= RATING_SPAN and repeat and all(number.is_integer() for number in filled)


def read_measurements(
    name: str, raw: RawColumn, is_insisted: bool = False, hints: Hints = _NO_HINTS
) -> tuple[RawColumn, list[str]]:
    """The column as numbers, with their notation, and notes; or as it was, if it is words.

    If the user has insisted that it is numeric, its words are missing.
    """
    if isinstance(raw.values, np.ndarray) or str not in set(map(type, raw.values)):
        return raw, []
    glance = raw.values[:: len(raw.values) // _GLANCE + 1]
    if not is_insisted and not _DIGIT.search("".join(map(str, glance))):
        return raw, []
    if bulk := conventions.read_in_bulk(raw, hints.decimal or MARKS):
        blanks = np.isnan(np.asarray(bulk[0].values)).nonzero()[0].tolist()
        return bulk[0], _lost(name, raw, [i for i in blanks if _is_dash(raw.values[i])], "number")
    is_padded = names_a_measure(name) and any(re.match(r"0\d", str(value)) for value in glance)
    if is_padded and all(map(_PADDED.fullmatch, filled_texts(raw.values))):
        return _read_numbers(name, raw, True, hints)  # an hour of 07 is no code
    ways = _likely_ways(glance)
    if ways == ORDERS:
        return _read_times(name, raw, is_insisted, hints)
    return _read_numbers(name, raw, is_insisted, hints) if ways or is_insisted else (raw, [])


def ways_shown(raw: RawColumn) -> set[str]:
    """The decimal mark or order of dates that a column leaves no doubt of, if any."""
    values = raw.listed().values if isinstance(raw.values, list) else []
    if not (ways := _likely_ways(list(values[:: len(values) // _GLANCE + 1]))):
        return set()
    read = _parse_time if ways == ORDERS else lambda t, mark: parse_number(split_unit(t)[0], mark)
    readings = conventions.read_both_ways(filled_texts(values), ways, read)
    return set() if readings.words else readings.shown


def _likely_ways(values: list[Value]) -> tuple[str, str] | None:
    """ORDERS if at least half the values are dates or times, and MARKS if they are numbers."""
    texts = filled_texts(values)
    filled = len(texts) + len(_true_numbers(values))
    words = [text for text in texts if parse_number(text) is None]
    maybe = filter(_COULD_BE_A_TIME.fullmatch, words)
    times = sum(any(_parse_time(text, order) is not None for order in ORDERS) for text in maybe)
    spans = filter(DURATION.fullmatch, words)
    if times > filled / 2 and all(_parse_time(span, ORDERS[0]) is not None for span in spans):
        return ORDERS
    others = sum(not _is_figure(split_unit(text)) for text in words)
    return MARKS if filled and others <= filled / 2 else None


def _is_figure(digits_and_unit: tuple[str, str]) -> bool:
    return not digits_and_unit[0].strip("+-.,' 0123456789eE")


def _parse_time(text: str, order: str) -> float | None:
    return parse_time(text.strip(), order)


def _true_numbers(values: list[Value] | Array) -> list[float]:
    """Those that a sheet or a frame holds as numbers, beside its text."""
    return [value for value in values if isinstance(value, int | float)]


def _are_few(odd: int, among: int) -> bool:
    return odd <= max(among / 5, min(among / 2, 10))


def _read_times(
    name: str, raw: RawColumn, is_insisted: bool, hints: Hints
) -> tuple[RawColumn, list[str]]:
    raw = raw.with_values(None if value is None else str(value) for value in raw.values)
    texts = filled_texts(raw.values)
    is_clock = sum(is_time_of_day(text.lstrip()) for text in texts) > len(texts) / 2
    notation = Notation(time="time" if is_clock else "datetime")
    readings = conventions.read_as(notation, texts)
    if (words := readings.words) and not is_insisted:
        if not _are_few(len(words), len(texts) - len(words)) or len(texts) <= _FEW_VALUES:
            return raw, []
        if re.fullmatch(r"\d+:[0-5]\d", words[0]):
            fault = f"{quote(words[0])} in column {quote(name)} is no time of day."
            raise CellError(words[0], fault, " Write durations as 0:24:12, or as plain numbers.")
        raise _spoilt(name, words[0], "times" if is_clock else "dates", "is not one")
    order = conventions.settle(name, readings, hints)
    seconds = readings.numbers[order or ORDERS[0]].values()
    if not is_clock and not any(each % DAY for each in seconds if each):
        notation = Notation(time="date")
    is_used = readings.doubtful or readings.against
    dates = order if is_used else raw.notation.dates if raw.notation else ""
    return _read(name, raw, readings, order, replace(notation, dates=dates))


def _read_numbers(
    name: str, raw: RawColumn, is_insisted: bool, hints: Hints
) -> tuple[RawColumn, list[str]]:
    texts = filled_texts(raw.values)
    # A sheet's 950 casts the same doubt on the text 1.200 as a file's does.
    texts += [f"{n:.0f}" for n in sorted(_true_numbers(raw.values))[-1:] if 100 <= n < 1000]
    parts = {t: (t, "") if is_number(t) else split_unit(t) for t in texts}
    if is_insisted and not _true_numbers(raw.values) and not any(map(_is_figure, parts.values())):
        parts = {text: split_unit(text, is_number=True) for text in texts}  # Room 12, Room 14
    elif len(worded := [text for text in texts if text[0].isalpha()]) < len(texts) / 2:
        parts |= {text: (text, "") for text in worded if text[0].islower()}  # about 7.25
    read = read_number if is_insisted else parse_number
    readings = conventions.read_both_ways(texts, MARKS, lambda t, mark: read(parts[t][0], mark))
    words = readings.words
    for word in words:
        del parts[word]
    units = Counter(unit for _, unit in parts.values() if unit)
    unit = max(sorted(units), key=units.__getitem__, default="")
    has_bare = any(_true_numbers(raw.values)) or any(
        digits.strip("0.,") and not written for digits, written in parts.values()
    )
    fault = _clash_of_units(name, parts, unit, has_bare and not is_insisted) if unit else None
    if words and not is_insisted:
        fault = _spoilt(name, words[0], "measurements", "is not a plain number")
    elif words and not parts and not _true_numbers(raw.values):
        fault = CellError(
            words[0],
            f"column {quote(name)} is named as numeric, but holds no number, only text such as "
            f"{quote(words[0])}. Write plain numbers, or do without ",
            Cure("numeric"),
            ".",
        )

    is_spoilt = bool(fault) or len(readings.against) == 2
    is_plain = not is_spoilt and all(digits == t.strip() for t, (digits, _) in parts.items())
    if not (is_insisted or is_plain) and _are_labels(raw, readings, units, is_spoilt):
        return raw, []
    if fault:
        raise fault
    mark = conventions.settle(name, readings, hints)
    # A plain point needs no record, unless it was in doubt.
    is_notable = mark == "," or readings.doubtful or any("," in d for d, _ in parts.values())
    raw, notes = _read(name, raw, readings, mark, Notation(unit, mark if is_notable else ""))
    return raw, notes + conventions.thousands_notes(name, readings, mark, hints.decimal)


def _clash_of_units(
    name: str, parts: dict[str, tuple[str, str]], unit: str, has_bare: bool
) -> InputError | None:
    """`parts` has each text's digits and unit, and `unit` is the commonest."""
    example = {written: text for text, (_, written) in reversed(parts.items()) if written}
    for other in sorted(example):
        if unit_key(other) != unit_key(unit):
            return CellError(
                example[other],
                f"{quote(example[other])} and {quote(example[unit])} in column {quote(name)} have "
                "different units. Convert them to one or, if they are labels, use ",
                Cure("categorical", name),
                ".",
            )
    # 5k among 900 and 950 is on another scale, but $5 among them is not.
    if has_bare and any(character.isalpha() or character == "%" for character in unit):
        return CellError(
            example[unit],
            f"{quote(example[unit])} in column {quote(name)} has a unit, but other cells have "
            f"none. Correct it; or use ",
            Cure("numeric", name),
            f" if all are in {quote(unit)}, or ",
            Cure("categorical", name),
            " to keep every spelling.",
        )
    return None


def _are_labels(raw: RawColumn, readings: Readings, units: Counter[str], is_spoilt: bool) -> bool:
    """Whether text that is not all plain numbers is categories: 2, 3, 5more; 1st, 2nd; 01234."""
    one, other = readings.numbers.values()
    found = [other[text] if number is None else number for text, number in one.items()]
    numbers = np.array([n for n in found if n is not None] + _true_numbers(raw.values), float)
    # A measurement may come in two or three units, but seats and streets come in more.
    rare = units.most_common()[1 if any(" " in unit for unit in units) else 3 :]
    odd = len(readings.words) + sum(count for _, count in rare)
    if is_rating(numbers, raw.n_rows) or not _are_few(
        odd, len(numbers) - odd + len(readings.words)
    ):
        return True
    has_fractions = (numbers[np.isfinite(numbers)] % 1).any()
    if not has_fractions and any(text.strip().isdigit() for text in readings.words):
        return True  # codes, some with a leading zero
    few = 2 if has_fractions else min(_FEW_VALUES, max(raw.n_rows / 2, 2))
    return is_spoilt and len(np.unique(numbers)) <= few


def _read(
    name: str, raw: RawColumn, readings: Readings, way: str, notation: Notation
) -> tuple[RawColumn, list[str]]:
    words = set(readings.words)
    lost = [i for i, value in enumerate(raw.values) if value in words or _is_dash(value)]
    what = {"": "number", "time": "time"}.get(notation.time, "date")
    notes = _lost(name, raw, lost, what)
    if words:
        raw = raw.with_values(None if value in words else value for value in raw.values)
    return conventions.with_numbers(raw, readings, way, notation), notes


def _lost(name: str, raw: RawColumn, codes: list[int], what: str) -> list[str]:
    """Words that were read as missing get a note. So do dashes, as an account may mean zero."""
    if not codes:
        return []
    cells, word = plural(raw.frequencies()[codes].sum(), "cell"), quote(raw.values[codes[0]])
    return [f"Column {quote(name)}: read {cells} with no {what}, such as {word}, as missing."]


def _is_dash(value: Value) -> bool:
    return isinstance(value, str) and value.strip() in ("-", "--", "–", "—")


def _spoilt(name: str, word: str, what: str, fault: str) -> InputError:
    return CellError(
        word,
        f"column {quote(name)} holds {what}, but {quote(word)} {fault}. Correct it; or use ",
        Cure("numeric", name),
        " to read such cells as missing, or ",
        Cure("categorical", name),
        " to keep every spelling.",
    )
