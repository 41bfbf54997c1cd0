"""Finding the numbers or dates in a column of text, or saying why that would be a guess."""

import math
import re
from collections import Counter
from dataclasses import replace

import numpy as np

from id3.schema import Notation
from id3.support.arrays import Array
from id3.support.errors import Cure, InputError, Message, plural, quote
from id3.support.spelling import parse_number, read_number, split_unit, unit_key
from id3.support.times import DAY, is_time_of_day, parse_time
from id3.support.values import Value, is_missing_mark
from id3.tables import conventions
from id3.tables.conventions import MARKS, ORDERS, Hints, Readings, filled_texts
from id3.tables.notes import CellError
from id3.tables.raw import RawColumn

RATING_SPAN = 10
_FEW_VALUES = 4
_GLANCE = 1000
_DIGIT = re.compile(r"\d")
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
        return bulk[0], []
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
    times = sum(any(_parse_time(text, order) is not None for order in ORDERS) for text in words)
    if times > filled / 2:
        return ORDERS
    others = sum(split_unit(text)[0].strip("+-.,' 0123456789eE") != "" for text in words)
    return MARKS if filled and others <= filled / 2 else None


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
    texts, true_numbers = filled_texts(raw.values), _true_numbers(raw.values)
    parts = {text: split_unit(text) for text in texts}
    read = read_number if is_insisted else parse_number
    readings = conventions.read_both_ways(texts, MARKS, lambda t, mark: read(parts[t][0], mark))
    words = readings.words
    figures = sorted(parts.keys() - set(words), key=lambda text: (len(text), text))
    if not figures and not true_numbers:
        if is_insisted and words:
            raise CellError(
                words[0],
                f"column {quote(name)} is named as numeric, but holds no number, only text such "
                f"as {quote(words[0])}. Write plain numbers, or do without ",
                Cure("numeric"),
                ".",
            )
        return (raw.rewritten([None] * len(raw.values)) if is_insisted else raw), []

    spellings = Counter(parts[text][1] for text in figures if parts[text][1])
    unit = max(sorted(spellings), key=spellings.__getitem__, default="")
    other_units = {each for each in spellings if unit_key(each) != unit_key(unit)}
    strangers = [text for text in figures if parts[text][1] in other_units]
    is_plain = not words and all(parts[text][0] == text.strip() for text in figures)
    if not is_insisted and not (is_plain and len(readings.against) < 2):
        # 5k among 900 and 950 is on another scale, but $5 among them is not.
        has_bare = any(true_numbers) or any(not parts[t][1] and t.strip("0.,") for t in figures)
        suffixed = [
            t for t in figures if has_bare and parts[t][1][-1:].isalpha() and t[-1].isalpha()
        ]
        suffixed += [t for t in figures if has_bare and parts[t][1] == "%"]
        odd_units = sum(count for _, count in spellings.most_common()[3:])
        is_spoilt = bool(words or strangers or suffixed or len(readings.against) == 2)
        if _are_labels(raw, readings, true_numbers, len(words) + odd_units, is_spoilt):
            return raw, []
        if (words or suffixed) and not strangers:
            raise _spoilt(name, (words or suffixed)[0], "measurements", "is not a plain number")
    if strangers:
        usual = next(text for text in figures if parts[text][1] == unit)
        raise CellError(
            strangers[0],
            f"{quote(strangers[0])} and {quote(usual)} in column {quote(name)} have different "
            "units. Convert them to one or, if they are labels, use ",
            Cure("categorical", name),
            ".",
        )

    mark = conventions.settle(name, readings, hints)
    # A plain point needs no record, unless it was in doubt.
    is_notable = mark == "," or readings.doubtful or any("," in parts[t][0] for t in figures)
    raw, notes = _read(name, raw, readings, mark, Notation(unit, mark if is_notable else ""))
    if (text := readings.doubtful) and not (hints.decimal or readings.against or mark in text):
        said = f"Column {quote(name)}: read {quote(text)} as {readings.numbers[mark][text]}."
        notes.append(Message(said, " If that is wrong, use ", Cure("decimal"), "."))
    return raw, notes


def _are_labels(
    raw: RawColumn, readings: Readings, true_numbers: list[float], odd: int, is_spoilt: bool
) -> bool:
    """Whether text that is not all plain numbers is categories: 2, 3, 5more; 1st, 2nd; 01234."""
    one, other = readings.numbers.values()
    found = [other[text] if number is None else number for text, number in one.items()]
    numbers = np.array([n for n in found if n is not None] + true_numbers, float)
    distinct, has_fractions = len(np.unique(numbers)), (numbers[np.isfinite(numbers)] % 1).any()
    if is_rating(numbers, raw.n_rows) or not _are_few(odd, len(numbers)):
        return True
    if not has_fractions and any(text.strip().isdigit() for text in readings.words):
        return True  # codes, some with a leading zero
    return is_spoilt and distinct <= min(_FEW_VALUES, max(raw.n_rows / 2, 2))


def _read(
    name: str, raw: RawColumn, readings: Readings, way: str, notation: Notation
) -> tuple[RawColumn, list[str]]:
    """Words are missing. So are dashes, which get a note too, as an account may mean zero."""
    words = set(readings.words)
    is_lost = [v in words or (is_missing_mark(v) and _is_dash(v)) for v in raw.values]
    notes = []
    if any(is_lost):
        cells, word = raw.frequencies()[is_lost].sum(), raw.values[is_lost.index(True)]
        notes.append(
            f"Column {quote(name)}: read {plural(cells, 'cell')} with no "
            f"{'time' if notation.time == 'time' else 'date' if notation.time else 'number'}, "
            f"such as {quote(word)}, as missing."
        )
        raw = raw.with_values(None if lost else v for v, lost in zip(raw.values, is_lost))
    return conventions.with_numbers(raw, readings, way, notation), notes


def _is_dash(value: Value) -> bool:
    return isinstance(value, str) and value.strip()[:1] in ("-", "–", "—")


def _spoilt(name: str, word: str, what: str, fault: str) -> InputError:
    return CellError(
        word,
        f"column {quote(name)} holds {what}, but {quote(word)} {fault}. Correct it; or use ",
        Cure("numeric", name),
        " to drop a shared unit and read words as missing, or ",
        Cure("categorical", name),
        " to keep every spelling.",
    )
