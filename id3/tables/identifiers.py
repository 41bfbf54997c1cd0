"""Telling the columns that name the rows from those that describe them."""

import re

import numpy as np

from id3.schema import Reason
from id3.support.errors import Cure, Message, quote
from id3.support.values import LARGEST_EXACT
from id3.tables.raw import RawColumn

ROWS_TO_SHOW_NO_REPEATS = 5
_ROWS_TO_SHOW_FEW_REPEATS = 100

# Both are matched against a name's words, in lower case and parted by spaces.
_NAMES_A_ROW = re.compile(
    r"id .*|.+ (num|number)|(.* )?(id|\w{4,}(?<![abcou])id|uu?id|guid|key|no|nr|nummer|serial"
    r"|n[uú]mero|code|ref|#|№|номер|\w*[编序]号|name|nome?|nombre|имя|姓名)"
    r"|index|idx|unnamed \d+|rid|sno|row|record|instance|example|sample|case|obs|observation"
    r"|customer|client|user|patient|student|employee|member|account|invoice|order|ticket"
)
_NAMES_A_MEASURE = re.compile(
    r"\b(age|date|year|month|hour|minute|second|days|weeks|time|timestamp|duration|temp"
    r"|temperature|height|weight|length|width|depth|size|distance|speed|price|cost|amount|income"
    r"|salary|score|mark|point"
    r"|count|total|quantity|percent|rate|dose|experience|number of|alter|edad|idade|âge|年龄)s?\b"
)


def judge(name: str, raw: RawColumn, holds_numbers: bool) -> Reason | Message | None:
    """Why a column is an identifier; None if it is not; or the question, if that cannot be told."""
    rows = raw.n_rows
    if len(raw.values) <= rows / 2 or rows < 4:
        return None
    if holds_numbers and np.any(np.abs(np.modf(np.asarray(raw.values[:20], float))[0]) > 0):
        return None  # a glance is enough for most measurements
    blanks = raw.blanks()
    filled = rows - int(blanks.sum() if raw.repeats is None else raw.repeats[blanks].sum())
    if holds_numbers:
        return _judge_numbers(name, raw, filled, rows)
    distinct = len(set(raw.values) - {None})
    if is_identifying(distinct, filled, rows):
        return Reason.UNIQUE
    is_named = distinct > max(rows / 2, filled * 0.7, 3) and _NAMES_A_ROW.fullmatch(_words(name))
    return Reason.NAME if is_named else None


def names_a_measure(name: str) -> bool:
    return bool(_NAMES_A_MEASURE.search(_words(name)))


def is_identifying(distinct: int, filled: float, rows: float) -> bool:
    """Whether text with this many different values names the rows rather than describes them."""
    hardly_repeats = distinct >= max(filled * 0.8, ROWS_TO_SHOW_NO_REPEATS)
    return distinct > rows / 2 and (hardly_repeats or rows >= _ROWS_TO_SHOW_FEW_REPEATS)


def _judge_numbers(name: str, raw: RawColumn, filled: int, rows: int) -> Reason | Message | None:
    numbers, words = np.asarray(raw.values, float), _words(name)
    least, greatest = float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))
    is_named, span = _NAMES_A_ROW.fullmatch(words), greatest - least + 1
    if not 0 <= least <= greatest < np.inf or not (is_named or 0.9 <= span / filled <= 10):
        return None
    numbers = np.sort(numbers[~np.isnan(numbers)])
    if (numbers % 1).any():
        return None
    steps = np.diff(numbers)
    distinct = int(np.count_nonzero(steps)) + 1
    if greatest >= LARGEST_EXACT:
        distinct = len(set(raw.listed().values) - {None})
    if distinct <= max(rows / 2, 3):
        return None
    if is_named and distinct >= filled * 0.8:
        return Reason.NAME
    is_scale = steps[0] > 1 and not np.ptp(steps)  # 10, 20, 30
    if distinct < max(filled * 0.92, ROWS_TO_SHOW_NO_REPEATS) or is_scale:
        return None
    if names_a_measure(name):
        return None

    spread = span / distinct * raw.sampled  # 1 if no number is skipped
    if distinct >= _ROWS_TO_SHOW_FEW_REPEATS:
        # So many measurements, so close together, would have repeated.
        is_sample = spread <= 10 and least <= greatest / 10 and distinct == filled
        return Reason.SERIAL if spread <= 2 or is_sample else None
    start = least % 100  # people count from 0, 1, 101 or 1001
    if (spread <= 1 and start <= 1) or (distinct >= 10 and spread <= 2 and start <= 3):
        return Reason.SERIAL
    if distinct == ROWS_TO_SHOW_NO_REPEATS or spread > (1.5 if distinct < 20 else 2):
        return None
    return Message(
        f"Column {quote(name)} holds close whole numbers that do not repeat. Use ",
        Cure("numeric", name),
        " if they measure something, or ",
        Cure("ignore", name),
        " if they only number the rows.",
    )


def _words(name: str) -> str:
    """PassengerId as "passenger id"."""
    return " ".join(re.findall(r"[^\W_]+|[#№]", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))).lower()
