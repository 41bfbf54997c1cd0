"""Check that a column holds classes, and encode them as integers."""

import math

import numpy as np

from id3.data.cells.numbers import parse_number
from id3.data.cells.units import split_unit
from id3.data.cells.values import Value
from id3.data.columns.identifiers import (
    FEWEST_UNIQUE_VALUES,
    MOST_USUAL_CATEGORIES,
    find_reason_for_text,
    has_fractions,
)
from id3.data.columns.name_hints import names_a_class, names_a_code, names_a_quantity
from id3.data.columns.raw import RawColumn
from id3.data.columns.readings import is_time
from id3.support import limits
from id3.support.arrays import Array
from id3.support.errors import InputError, build_message, quote

UNKNOWN_CLASS = "?"  # This label means that a row's class is missing.

# These limits were chosen by judgement, and checked on public tables.
_NEARLY_ALL = 0.9  # The share of labels that shows their type, so that a stray word has no effect.
_FEWEST_ROWS_TO_JUDGE = 30  # In a shorter table, each row may have its own class.
_DISTINCT_SHARE_OF_QUANTITIES = 0.7  # Classes repeat more than this, in distinct values per row.
_MOST_UNREPEATED_CLASSES = 10  # This many numbered classes need not repeat.
_MOST_CLASSES_WITH_GAPS = 100  # More classes than this must be numbered without a gap.
_FEWEST_ROWS_PER_NUMBERED_CLASS = 10


class ClassColumn(str):
    """The class column's name in a Suggestion. Python users get different advice for it."""


def encode_classes(name: str, raw: RawColumn) -> tuple[tuple[Value, ...], Array]:
    """Encode the class labels in the column `raw` as integers. Return a tuple of the sorted
    classes, and an array with the index of each row's class in that tuple. `name` is the column's
    name, for error messages.

    Raise InputError if a class is missing, or if the column does not seem to hold classes.
    """
    raw = raw.compact().listed()
    _check_no_class_is_missing(raw)
    # Numbers are sorted before text.
    classes = sorted(set(raw.values), key=lambda label: (isinstance(label, str), label))
    size = f"{len(classes):,} different values in {raw.n_rows:,} rows"
    if len(classes) > limits.CLASSES:
        template = (
            "The class column {} has {}, but the limit is {} classes. Choose another class column "
            "with {target}."
        )
        raise InputError(build_message(template, quote(name), size, f"{limits.CLASSES:,}"))
    if not raw.declared_categorical and (problem := why_not_classes(name, raw)):
        template = (
            "The class column {} {} ({}), and ID3 predicts classes. If these are the classes, use "
            "{categorical}. Otherwise, choose another class column with {target}."
        )
        raise InputError(
            build_message(template, quote(name), problem, size, categorical=ClassColumn(name))
        )
    return tuple(classes), raw.codes_among(classes).astype(np.min_scalar_type(len(classes)))


def _check_no_class_is_missing(raw: RawColumn) -> None:
    """Raise InputError if a label in the class column `raw` is missing, infinite or "?". The label
    "?" is allowed if the column was declared categorical.
    """
    not_classes: set[Value] = {None, math.inf, -math.inf}
    if not raw.declared_categorical:
        not_classes.add(UNKNOWN_CLASS)
    if not_classes.isdisjoint(raw.values):
        return
    row = next(row for row, label in enumerate(raw.cells()) if label in not_classes)
    # scikit-learn's checks look for the first words of this message.
    raise InputError(
        f"Input y contains NaN, infinity or '?': the row at position {row} has no class. "
        "Drop such rows, or give them a class."
    )


def why_not_classes(name: str, raw: RawColumn) -> str | None:
    """Return a phrase that says why a column cannot be the class column, or None if it can be.

    The phrase follows the column's name in a message, as in "holds dates or times".
    """
    raw = raw.listed()
    labels = [str(label) for label in set(raw.values) - {None}]
    if len(labels) <= FEWEST_UNIQUE_VALUES:
        return None
    nearly_all = _NEARLY_ALL * len(labels)
    are_many = len(labels) > min(raw.n_rows / 2, MOST_USUAL_CATEGORIES)
    if are_many and sum(map(_is_date, labels)) >= nearly_all:
        return "holds dates or times"

    numbers = _numbers_among(labels)
    are_numbers = len(numbers) >= nearly_all
    if are_numbers:
        are_quantities = are_many if has_fractions(numbers) else _are_counts(name, numbers, raw)
        if are_quantities:
            return "holds continuous measurements or counts"

    # A short table may give each row its own class, as in a guessing game, but not D1, D2, D3.
    is_long = raw.n_rows >= _FEWEST_ROWS_TO_JUDGE
    prefixes = {label.rstrip("0123456789").casefold() for label in labels}
    if len(labels) == raw.n_rows and (is_long or len(prefixes) == 1):
        return "is an identifier"
    if is_long and not are_numbers and find_reason_for_text(name, raw):
        return "is an identifier, or free text"
    return None


def _numbers_among(labels: list[str]) -> Array:
    """Parse the class labels that are finite numbers, and return them as a float array. Units and
    decimal commas are allowed. For example, ["2 kg", "1,5", "cat"] gives [2.0, 1.5].
    """
    parsed = []
    for label in labels:
        digits, _ = split_unit(label)
        number = parse_number(digits)
        parsed.append(parse_number(digits, ",") if number is None else number)
    numbers = np.array(parsed, float)
    return numbers[np.isfinite(numbers)]


def _are_counts(name: str, numbers: Array, raw: RawColumn) -> bool:
    """Return whether the whole numbers in a supposed class column look like a quantity, such as
    age, and not like class labels. `numbers` holds the distinct numbers of the column `raw`. The
    evidence is how many there are, how often they repeat, their gaps, and the column's `name`.

    Over 20 numbers are labels only if the name says so, or they have no gaps and repeat often.
    """
    has_no_gaps = np.ptp(numbers) == len(numbers) - 1
    if len(numbers) > max(raw.n_rows * _DISTINCT_SHARE_OF_QUANTITIES, _MOST_UNREPEATED_CLASSES):
        are_row_numbers = has_no_gaps and len(numbers) == raw.n_rows
        return not are_row_numbers
    if len(numbers) <= MOST_USUAL_CATEGORIES:
        return False
    are_numbered_classes = has_no_gaps and raw.frequencies().min() > 1
    if names_a_class(name) or names_a_code(name):
        return len(numbers) > _MOST_CLASSES_WITH_GAPS and not are_numbered_classes
    have_few_rows_each = raw.n_rows < _FEWEST_ROWS_PER_NUMBERED_CLASS * len(numbers)
    return names_a_quantity(name) or not are_numbered_classes or have_few_rows_each


def _is_date(label: str) -> bool:
    """Return whether a class label is a date, a time, or a spreadsheet's month such as Apr-21."""
    return is_time(label) or (label[:1].isalpha() and is_time(f"01-{label}"))
