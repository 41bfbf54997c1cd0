"""Telling the columns that name the rows from those that describe them, or are their classes."""

import re

import numpy as np

from id3.columns.conventions import is_time
from id3.columns.raw import RawColumn
from id3.schema import Reason
from id3.support.arrays import Array
from id3.support.errors import Message, advice, quote
from id3.support.spelling import parse_number, split_unit
from id3.support.values import LARGEST_EXACT, Value

_FEW_VALUES = 5  # the least that can show a lack of repeats
_MANY_VALUES = 20
_MANY_ROWS = 100
_FEW_ROWS_EACH = 4
_MOST_NUMBERED_CLASSES = 100  # unless they are numbered without a gap

# These are matched against a name's words, in lower case and parted by spaces.
_MEASURE = (
    r"\b(age|date|year|yr|month|hour|minute|second|days|weeks|time|timestamp|duration|tenure|temp"
    r"|temperature|height|weight|length|width|depth|size|distance|speed|price|cost|amount|income"
    r"|pay|salary|balance|score|mark|point|count|total|quantity|percent|rate|dose|experience"
    r"|number of|alter|edad|idade|âge|年龄)s?\b"
)
_CODE = (
    rf"(?!.*{_MEASURE} (to|by|per) )"  # income by zip is no code, but ship to zip is
    r"(.* )?(id|\w{4,}(?<![abcou])id|(?<!of )code|cd|(zip|post|postal|pin|bar)code"
    r"|zip5?|plz|cep|fips|naics|postleitzahl|sku|邮编)|code postal|(id|c[oó]digo) (?!count$).*"
    r"|(store|shop|branch|account|dept|department|product|item|vendor) (no|nr|nbr|num|number)"
)
_ROW = (
    r".+ (num|number)|(.* )?(uu?id|guid|key|no|nr|nummer|serial|n[uú]mero|ref|#|№|номер|\w*[编序]号"
    r"|name|nome?|nombre|имя|姓名)"
    r"|index|idx|unnamed \d+|rid|sno|row|record|instance|example|sample|case|obs|observation"
    r"|customer|client|user|patient|student|employee|member|account|invoice|order|ticket"
)
_PERSON_OR_REMARK = (
    r"(.* )?((sur|fore|nick|(first|last|given|family|full|middle|maiden) ?)name|(vor|nach)name"
    r"|apellidos?|sobrenome|cognome|pr[eé]nom|фамилия|e ?mail( address)?"
    r"|(remark|comment|note|feedback|review|bemerkung)s?)"
    r"|((customer|client|patient|student|employee|member) )?name|nome?|nombre|имя|姓名"
)
_CLASS = r"(.* )?(class|label|target|y|category|type|group|cluster|status)"


def judge(name: str, raw: RawColumn, holds_numbers: bool) -> Reason | Message | None:
    """Why a column is an identifier; None if it is not; or the question, if that cannot be told."""
    if raw.n_rows < 4 or len(raw.values) < 4:
        return None
    if holds_numbers:
        return _judge_numbers(name, raw)
    return _judge_text(name, raw) or (Reason.UNIQUE if _are_rare_proper_nouns(raw) else None)


def names_a_measure(name: str) -> bool:
    return bool(re.search(_MEASURE, _words_of(name)))


def names_a_code(name: str) -> bool:
    """Whether whole numbers under this name are labels, whose order means nothing."""
    return bool(re.fullmatch(_CODE, _words_of(name)))


def names_a_row(name: str) -> bool:
    return bool(re.fullmatch(f"{_CODE}|{_ROW}", _words_of(name)))


def _words_of(name: str) -> str:
    """PassengerId as "passenger id"."""
    return " ".join(re.findall(r"[^\W_]+|[#№]", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _judge_text(name: str, raw: RawColumn) -> Reason | None:
    values = set(raw.values) - {None}
    distinct = len(values)
    if distinct <= min(raw.n_rows / 2, _MANY_VALUES):
        return None
    filled = raw.n_filled
    is_mostly_blank = filled < raw.n_rows / 2  # as cabins are, where to have one says something
    too_many = min(max(filled * 0.8, _FEW_VALUES), max(filled, _MANY_ROWS) // 2 + 1)
    if distinct >= too_many and not is_mostly_blank:
        return Reason.UNIQUE
    if (_are_thin(distinct, raw) or _hardly_repeat(distinct, raw)) and names_a_row(name):
        return Reason.NAME
    # Surnames and stock remarks repeat in a long table, but they still describe no row.
    if distinct > _FEW_VALUES and re.fullmatch(_PERSON_OR_REMARK, _words_of(name)):
        return Reason.NAME
    phrases = sum(str(value).count(" ") > 1 for value in values)
    is_free_text = distinct > max(filled / 10, _MANY_VALUES) and phrases > distinct / 2
    return Reason.UNIQUE if is_free_text else None


def _are_rare_proper_nouns(raw: RawColumn) -> bool:
    """As surnames are, whatever their column is called."""
    if len(raw.values) <= max(raw.n_rows / _FEW_ROWS_EACH, _MANY_VALUES):
        return False
    nouns = sum(str(v).istitle() and str(v)[1:3].isalpha() for v in raw.values)
    return nouns > 0.9 * len(raw.values)


def _judge_numbers(name: str, raw: RawColumn) -> Reason | Message | None:
    # A glance is enough for most measurements.
    if len(raw.values) <= raw.n_rows / _FEW_ROWS_EACH or _has_fractions(raw.values[:20]):
        return None
    numbers = np.asarray(raw.values, float)
    span = np.fmax.reduce(numbers) - np.fmin.reduce(numbers) + 1
    if not (names_a_row(name) or 0.9 * raw.n_filled <= span <= 10 * raw.n_rows):
        return None
    numbers = np.unique(numbers[~np.isnan(numbers)])
    if not np.isfinite(span) or numbers[0] < 0 or _has_fractions(numbers):
        return None
    distinct = len(numbers if numbers[-1] < LARGEST_EXACT else set(raw.listed().values) - {None})
    hardly_repeat = _hardly_repeat(distinct, raw)
    if (hardly_repeat and names_a_row(name)) or (_are_thin(distinct, raw) and names_a_code(name)):
        return Reason.NAME
    if not hardly_repeat or distinct < max(raw.n_filled * 0.92, _FEW_VALUES):
        return None
    return None if names_a_measure(name) else _judge_spacing(name, numbers, raw)


def _judge_spacing(name: str, numbers: Array, raw: RawColumn) -> Reason | Message | None:
    """Whole numbers that hardly repeat are serial if measurements so close would have repeated."""
    distinct = len(numbers)
    steps = np.diff(numbers)
    if distinct < _FEW_VALUES or (steps[0] > 1 and not np.ptp(steps)):
        return None  # a scale, such as 10, 20, 30
    spread = (np.ptp(numbers) + 1) / distinct * raw.sampled  # 1 if none is skipped
    if spread > 2:  # only a long table can show that these are a sample of a numbered one
        is_sample = spread <= 10 and numbers[0] <= numbers[-1] / 10 and distinct == raw.n_filled
        return Reason.SERIAL if is_sample and distinct >= _MANY_ROWS else None
    counts_from_one = numbers[0] <= 1 and (spread <= 1 or distinct >= 10)
    if counts_from_one or distinct / spread >= _MANY_VALUES:
        return Reason.SERIAL
    if distinct == _FEW_VALUES or (spread > 1.5 and distinct < _MANY_VALUES):
        return None
    question = (
        "Column {} holds close whole numbers that do not repeat. Use {numeric} if they measure "
        "something, or {ignore} if they only number the rows."
    )
    return advice(question, quote(name), numeric=name, ignore=name)


def _hardly_repeat(distinct: int, raw: RawColumn) -> bool:
    return distinct > max(raw.n_rows / 2, raw.n_filled * 0.7, 3)


def _are_thin(distinct: int, raw: RawColumn) -> bool:
    """Whether there are many values, each with too few rows to learn from."""
    return distinct > max(raw.n_rows / _FEW_ROWS_EACH, _MANY_ROWS / 2)


def _has_fractions(values: list[Value] | Array) -> bool:
    return bool((np.abs(np.modf(np.asarray(values, float))[0]) > 0).any())


def other_than_classes(name: str, raw: RawColumn) -> str | None:
    """What a column is, in words, if it is no column of classes."""
    raw = raw.listed()
    labels = [str(label) for label in set(raw.values) - {None}]
    if len(labels) <= _FEW_VALUES:
        return None
    most = 0.9 * len(labels)  # so that a stray word changes nothing
    are_many = len(labels) > min(raw.n_rows / 2, _MANY_VALUES)
    if are_many and sum(map(_is_a_date, labels)) >= most:
        return "holds dates or times"
    digits = (split_unit(label)[0] for label in labels)
    numbers = np.array([parse_number(each) or parse_number(each, ",") for each in digits], float)
    numbers = numbers[np.isfinite(numbers)]
    are_numbers = len(numbers) >= most
    if are_numbers and (are_many if _has_fractions(numbers) else _are_counts(name, numbers, raw)):
        return "holds continuous measurements or counts"
    # A short table may give each row its own class, as in a guessing game, but not D1, D2, D3.
    stems = {label.rstrip("0123456789").casefold() for label in labels}
    if len(labels) == raw.n_rows and (len(stems) == 1 or raw.n_rows >= 30):
        return "is an identifier"
    if raw.n_rows >= 30 and not are_numbers and _judge_text(name, raw):
        return "is an identifier, or free text"
    return None


def _are_counts(name: str, numbers: Array, raw: RawColumn) -> bool:
    """Whether whole numbers count something, rather than stand for classes."""
    has_no_gaps = np.ptp(numbers) == len(numbers) - 1
    if len(numbers) > max(raw.n_rows * 0.7, 10):
        return not (has_no_gaps and len(numbers) == raw.n_rows)  # which numbers the rows
    if len(numbers) <= _MANY_VALUES:
        return False
    # Many classes may be numbered 0, 1, 2 and so on, but then each is used again and again.
    are_numbered = has_no_gaps and raw.frequencies().min() > 1
    if re.fullmatch(f"{_CLASS}|{_CODE}", _words_of(name)):
        return len(numbers) > _MOST_NUMBERED_CLASSES and not are_numbered
    return names_a_measure(name) or not are_numbered or raw.n_rows < 10 * len(numbers)


def _is_a_date(label: str) -> bool:
    """Also a month as a spreadsheet writes it: Apr-21."""
    return is_time(label) or (label[:1].isalpha() and is_time(f"01-{label}"))
