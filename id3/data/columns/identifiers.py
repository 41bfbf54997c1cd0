"""Recognising columns that a tree cannot learn from, or cannot use as its classes.

An identifier, such as a row number or a surname, names a row and does not describe it. Each rule
below is one function. No rule looks at the order of the rows.
"""

import re

import numpy as np

from id3.data.cells.spelling import parse_number, split_unit
from id3.data.cells.values import LARGEST_EXACT, Value
from id3.data.columns.conventions import is_time
from id3.data.columns.raw import RawColumn
from id3.data.schema import LeftOutReason
from id3.support.arrays import Array
from id3.support.errors import Message, build_message, quote

_FEWEST_VALUES_TO_JUDGE = 4
_FEWEST_UNIQUE_VALUES = 5  # Fewer values than this are often all different by chance.
_MOST_USUAL_CATEGORIES = 20  # Most categorical columns have no more values than this.
_MOST_THIN_CATEGORIES = 50  # Up to this many values are kept even if each has few rows.
_ROWS_TO_LEARN_A_VALUE = 4  # With fewer rows for each value, a tree only memorises them.
_FEWEST_SERIAL_NUMBERS = 20  # So many close measurements would have had about ten repeats.
_FEWEST_SAMPLED_SERIAL_NUMBERS = 100
_MOST_NUMBERED_CLASSES = 100  # unless they are numbered without a gap
_FEWEST_ROWS_TO_JUDGE_CLASSES = 30  # In a shorter table, each row may have its own class.

# These patterns match a name's words, in lower case and separated by spaces.
_MEASURE = (
    r"\b(age|date|year|yr|month|hour|minute|second|days|weeks|time|timestamp|duration|tenure|temp"
    r"|temperature|height|weight|length|width|depth|size|distance|speed|price|cost|amount|income"
    r"|pay|salary|balance|score|mark|point|count|total|quantity|percent|rate|dose|experience"
    r"|number of|alter|edad|idade|âge|年龄)s?\b"
)
# Endings such as "no" and "id" also occur in votes_no and sales_madrid. So they mark an identifier
# only after one of these things that are given numbers.
_NUMBERED_GROUP = r"(store|shop|branch|account|dept|department|product|item|vendor)"
_NUMBERED_RECORD = (
    r"(row|record|instance|example|sample|case|obs|observation|customer|client|user|patient"
    r"|student|employee|member|account|invoice|order|ticket|serial)"
)
_NUMBERED_THING = (
    rf"({_NUMBERED_GROUP}|{_NUMBERED_RECORD}|passenger|person|subject|participant|respondent|cust"
    r"|emp|loan|policy|claim|contract|transaction|booking|receipt|application|registration|session"
    r"|device|movie|card|passport|phone|mobile|reference|ref|roll|id|sl|sr|s)"
)
_NUMBER_WORD = r"(no|nr|nbr|num|number|#)"
_CODE = (
    rf"(?!.*{_MEASURE} (to|by|per) )"  # "income by zip" is not a code, but "ship to zip" is.
    rf"(.* )?({_NUMBERED_THING}?id|(?<!of )code|cd|(zip|post|postal|pin|bar)code"
    r"|zip5?|plz|cep|fips|naics|postleitzahl|sku|邮编)|code postal|(id|c[oó]digo) (?!count$).*"
    rf"|{_NUMBERED_GROUP} {_NUMBER_WORD}"
)
_ROW_NUMBER = (
    rf"{_NUMBERED_RECORD}|(.* )?{_NUMBERED_THING} ({_NUMBER_WORD}|key|ref)"
    r"|(.* )?(uu?id|guid|nummer|номер|\w*[编序]号)"
    r"|index|idx|unnamed \d+|rid|sno|nr|n[uú]mero|key|ref|#|№"
)
# A measurement's name can end like this too, so these endings never suffice to leave out numbers.
_REFERENCE = (
    rf"(.* )?(no|key|ref|serial|name|nome?|nombre|имя|姓名)|.+ ({_NUMBER_WORD}|№|n[uú]mero)"
)
_PERSON_OR_REMARK = (
    r"(.* )?((sur|fore|nick|(first|last|given|family|full|middle|maiden) ?)name|(vor|nach)name"
    r"|apellidos?|sobrenome|cognome|pr[eé]nom|фамилия|e ?mail( address)?"
    r"|(remark|comment|note|feedback|review|bemerkung)s?)"
    r"|((customer|client|patient|student|employee|member) )?name|nome?|nombre|имя|姓名"
)
_CLASS = r"(.* )?(class|label|target|y|category|type|group|cluster|status)"


def judge(name: str, raw: RawColumn, holds_numbers: bool) -> LeftOutReason | Message | None:
    """Return why a column is an identifier, or None if it is not one.

    If its values cannot settle this, return the question to ask the user.
    """
    if min(raw.n_rows, len(raw.values)) < _FEWEST_VALUES_TO_JUDGE:
        return None
    if holds_numbers:
        return _judge_numbers(name, raw)
    return _judge_text(name, raw) or (LeftOutReason.UNIQUE if _are_rare_proper_nouns(raw) else None)


# What a column's name says


def names_a_measure(name: str) -> bool:
    """Return whether the name has a word for a quantity, such as "age" or "price"."""
    return bool(re.search(_MEASURE, _words_of(name)))


def names_a_code(name: str) -> bool:
    """Return whether the name is that of a code, such as "zip", whose order means nothing."""
    return bool(re.fullmatch(_CODE, _words_of(name)))


def names_a_row(name: str) -> bool:
    """Return whether the name could be an identifier's, such as "chassis no" or "votes no"."""
    return _names_a_row_number(name) or bool(re.fullmatch(_REFERENCE, _words_of(name)))


def _names_a_row_number(name: str) -> bool:
    """Return whether the name is an identifier's and no measurement's, such as "invoice no"."""
    return bool(re.fullmatch(f"{_CODE}|{_ROW_NUMBER}", _words_of(name)))


def _words_of(name: str) -> str:
    """Return the words of a name in lower case, so that PassengerId gives "passenger id"."""
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+|[#№]", spaced)).lower()


# How often a column's values repeat


def _hardly_repeat(n_values: int, raw: RawColumn) -> bool:
    """Return whether the values number over half of the rows, and 70% of those not missing."""
    is_enough_to_judge = n_values >= _FEWEST_VALUES_TO_JUDGE
    return is_enough_to_judge and n_values > max(raw.n_rows / 2, 0.7 * raw.n_not_missing)


def _have_few_rows_each(n_values: int, raw: RawColumn) -> bool:
    """Return whether there are over 50 values, with fewer than four rows for each."""
    return n_values > max(raw.n_rows / _ROWS_TO_LEARN_A_VALUE, _MOST_THIN_CATEGORIES)


# Columns of text


def _judge_text(name: str, raw: RawColumn) -> LeftOutReason | None:
    """Return why a text column is an identifier or free text, or None if it is neither."""
    values = set(raw.values) - {None}
    if len(values) <= min(raw.n_rows / 2, _MOST_USUAL_CATEGORIES):
        return None
    if _are_mostly_different(len(values), raw):
        return LeftOutReason.UNIQUE
    if _is_named_as_identifier(name, len(values), raw):
        return LeftOutReason.NAME
    return LeftOutReason.UNIQUE if _is_free_text(values, raw) else None


def _are_mostly_different(n_values: int, raw: RawColumn) -> bool:
    """Return whether 80% of the cells differ, or over half of them if there are many values.

    A column that is mostly missing never counts, because to have a value there says something.
    """
    if n_values < _FEWEST_UNIQUE_VALUES or raw.n_not_missing < raw.n_rows / 2:
        return False
    return n_values >= 0.8 * raw.n_not_missing or n_values > max(
        raw.n_not_missing / 2, _MOST_THIN_CATEGORIES
    )


def _is_named_as_identifier(name: str, n_values: int, raw: RawColumn) -> bool:
    """Return whether a text column has an identifier's name, and values that seldom repeat.

    People's names and remarks count however often they repeat, as they do in a long table.
    """
    if n_values > _FEWEST_UNIQUE_VALUES and re.fullmatch(_PERSON_OR_REMARK, _words_of(name)):
        return True
    seldom_repeat = _hardly_repeat(n_values, raw) or _have_few_rows_each(n_values, raw)
    return seldom_repeat and names_a_row(name)


def _is_free_text(values: set[Value], raw: RawColumn) -> bool:
    """Return whether most values have three words or more, with under ten rows for each value."""
    n_phrases = sum(str(value).count(" ") >= 2 for value in values)
    are_many = len(values) > max(raw.n_not_missing / 10, _MOST_USUAL_CATEGORIES)
    return are_many and n_phrases > len(values) / 2


def _are_rare_proper_nouns(raw: RawColumn) -> bool:
    """Return whether nearly all values are capitalised words, with under four rows for each.

    This finds surnames, whatever their column is called.
    """
    if len(raw.values) <= max(raw.n_rows / _ROWS_TO_LEARN_A_VALUE, _MOST_USUAL_CATEGORIES):
        return False
    n_nouns = sum(text.istitle() and text[1:3].isalpha() for text in map(str, raw.values))
    return n_nouns > 0.9 * len(raw.values)


# Columns of numbers


def _judge_numbers(name: str, raw: RawColumn) -> LeftOutReason | Message | None:
    """Return why a numeric column is an identifier, or a question for the user, or None."""
    if not _could_be_identifiers(name, raw):
        return None
    numbers = np.asarray(raw.values, float)
    numbers = np.unique(numbers[~np.isnan(numbers)])
    if _has_fractions(numbers):
        return None
    are_exact = numbers[-1] < LARGEST_EXACT  # Larger whole numbers can share one float.
    n_values = len(numbers if are_exact else set(raw.listed().values) - {None})

    hardly_repeat = _hardly_repeat(n_values, raw)
    if hardly_repeat and _names_a_row_number(name):
        return LeftOutReason.NAME
    if _have_few_rows_each(n_values, raw) and names_a_code(name):
        return LeftOutReason.NAME
    are_unique = hardly_repeat and len(numbers) >= max(
        0.92 * raw.n_not_missing, _FEWEST_UNIQUE_VALUES
    )
    if not are_unique or names_a_measure(name) or _are_a_scale(numbers):
        return None

    # The share of the whole numbers from the lowest to the highest that the column holds.
    density = len(numbers) / raw.sampled / (np.ptp(numbers) + 1)
    if _are_serial(numbers, density) or _are_sampled_serial_numbers(numbers, density, raw):
        return LeftOutReason.SERIAL
    if density < 2 / 3 or len(numbers) == _FEWEST_UNIQUE_VALUES:
        return None
    question = (
        "Column {} holds close whole numbers that do not repeat. Use {numeric} if they measure "
        "something, or {ignore} if they only number the rows."
    )
    return build_message(question, quote(name), numeric=name, ignore=name)


def _could_be_identifiers(name: str, raw: RawColumn) -> bool:
    """Return False for most measurements, without the cost of sorting them.

    An identifier has many values, and none is negative or a fraction. Unless its name marks it,
    its values also span at most ten times as many numbers as there are rows.
    """
    if len(raw.values) <= raw.n_rows / _ROWS_TO_LEARN_A_VALUE or _has_fractions(raw.values[:20]):
        return False
    numbers = np.asarray(raw.values, float)
    lowest, highest = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    if not 0 <= lowest <= highest < np.inf:
        return False
    span = highest - lowest + 1
    return _names_a_row_number(name) or 0.9 * raw.n_not_missing <= span <= 10 * raw.n_rows


def _are_a_scale(numbers: Array) -> bool:
    """Return whether sorted numbers rise in equal steps larger than one, as in 10, 20, 30."""
    steps = np.diff(numbers)
    return bool(steps.min() == steps.max() > 1)


def _are_serial(numbers: Array, density: float) -> bool:
    """Return whether sorted, unique whole numbers fill most of their range, as row numbers do.

    They must count from 0 or 1 with few gaps, or be too many to be unique by chance.
    """
    count_from_one = numbers[0] <= 1 and density > 0.8
    are_many = density >= 0.5 and len(numbers) * density >= _FEWEST_SERIAL_NUMBERS
    return bool(count_from_one or are_many)


def _are_sampled_serial_numbers(numbers: Array, density: float, raw: RawColumn) -> bool:
    """Return whether sorted whole numbers look like the row numbers of a sample of a larger table.

    At least 100 of them must start near zero, fill a tenth of their range, and never repeat.
    """
    are_many = len(numbers) >= _FEWEST_SAMPLED_SERIAL_NUMBERS
    start_near_zero = numbers[0] <= numbers[-1] / 10
    return bool(
        are_many and start_near_zero and density >= 0.1 and len(numbers) == raw.n_not_missing
    )


def _has_fractions(values: list[Value] | Array) -> bool:
    return bool((np.abs(np.modf(np.asarray(values, float))[0]) > 0).any())


# The class column


def other_than_classes(name: str, raw: RawColumn) -> str | None:
    """Return a phrase that says why a column cannot be the class column, or None if it can be."""
    raw = raw.listed()
    labels = [str(label) for label in set(raw.values) - {None}]
    if len(labels) <= _FEWEST_UNIQUE_VALUES:
        return None
    nearly_all = 0.9 * len(labels)  # so that a stray word changes nothing
    are_many = len(labels) > min(raw.n_rows / 2, _MOST_USUAL_CATEGORIES)
    if are_many and sum(map(_is_a_date, labels)) >= nearly_all:
        return "holds dates or times"
    digits = (split_unit(label)[0] for label in labels)
    numbers = np.array([parse_number(each) or parse_number(each, ",") for each in digits], float)
    numbers = numbers[np.isfinite(numbers)]
    are_numbers = len(numbers) >= nearly_all
    if are_numbers and (are_many if _has_fractions(numbers) else _are_counts(name, numbers, raw)):
        return "holds continuous measurements or counts"
    # A short table may give each row its own class, as in a guessing game, but not D1, D2, D3.
    is_long = raw.n_rows >= _FEWEST_ROWS_TO_JUDGE_CLASSES
    stems = {label.rstrip("0123456789").casefold() for label in labels}
    if len(labels) == raw.n_rows and (is_long or len(stems) == 1):
        return "is an identifier"
    if is_long and not are_numbers and _judge_text(name, raw):
        return "is an identifier, or free text"
    return None


def _are_counts(name: str, numbers: Array, raw: RawColumn) -> bool:
    """Return whether a class column's different whole numbers are quantities, and not labels.

    Over 20 numbers are labels only if the name says so, or they have no gaps and repeat often.
    """
    has_no_gaps = np.ptp(numbers) == len(numbers) - 1
    if len(numbers) > max(raw.n_rows * 0.7, 10):
        are_row_numbers = has_no_gaps and len(numbers) == raw.n_rows
        return not are_row_numbers
    if len(numbers) <= _MOST_USUAL_CATEGORIES:
        return False
    are_numbered = has_no_gaps and raw.frequencies().min() > 1
    if re.fullmatch(f"{_CLASS}|{_CODE}", _words_of(name)):
        return len(numbers) > _MOST_NUMBERED_CLASSES and not are_numbered
    return names_a_measure(name) or not are_numbered or raw.n_rows < 10 * len(numbers)


def _is_a_date(label: str) -> bool:
    """Return whether a label is a date, a time, or a spreadsheet's month such as Apr-21."""
    return is_time(label) or (label[:1].isalpha() and is_time(f"01-{label}"))
