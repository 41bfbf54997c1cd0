"""The class column: its labels in order, and the check that they are classes at all."""

import math

import numpy as np

from id3.support import limits
from id3.support.arrays import Array
from id3.support.errors import Cure, InputError, Message, quote
from id3.support.spelling import parse_number, split_unit
from id3.support.values import Value, is_missing_mark
from id3.tables.raw import RawColumn

UNKNOWN_CLASS = "?"
_CURE = Message(" Name the class column with ", Cure("target"), ".")
_FEW_CLASSES, _MANY_CLASSES = 5, 100


def encode_classes(name: str, raw: RawColumn) -> tuple[tuple[Value, ...], Array]:
    """The classes in sorted order, and each row's position among them."""
    raw = raw.compact().listed()
    values = list(raw.values)
    blanks = {None, math.inf, -math.inf, None if raw.declared_categorical else UNKNOWN_CLASS}
    for blank in blanks.intersection(values):
        row = raw.first_row_of(blank)
        raise InputError(
            f"Input y contains NaN, infinity, ? or a blank: the row at position {row} has no "
            "class. Drop such rows, or give them a class."
        )
    classes = sorted(set(values), key=lambda label: (isinstance(label, str), label))
    code_of = {label: code for code, label in enumerate(classes)}
    codes = np.array([code_of[value] for value in values], np.min_scalar_type(len(classes)))
    codes = raw.codes.astype(codes.dtype) if classes == values else codes.take(raw.codes)
    if len(classes) > _FEW_CLASSES:
        _refuse_non_classes(name, classes, raw)
    return tuple(classes), codes


def _refuse_non_classes(name: str, classes: list[Value], raw: RawColumn) -> None:
    n_classes, rows = len(classes), raw.n_rows
    column, found = (
        f"The class column {quote(name)}",
        f"{n_classes:,} different values in {rows:,} rows",
    )
    if not raw.declared_categorical and _are_measurements(classes, raw):
        raise InputError(
            f"{column} holds continuous measurements or counts ({found}), and ID3 predicts "
            "classes.",
            _CURE,
        )
    # A short table may give each row its own class, as in a guessing game, but not D1, D2, D3.
    numbered = len({str(label).rstrip("0123456789").casefold() for label in classes}) == 1
    if (n_classes == rows and (numbered or rows >= 30)) or (rows >= 100 and n_classes > rows * 0.9):
        raise InputError(f"{column} is an identifier ({found}).", _CURE)
    if n_classes > limits.CLASSES:
        raise InputError(f"{column} has {found}; the limit is {limits.CLASSES:,} classes.", _CURE)


def _figure(label: str) -> float | None:
    digits = split_unit(label)[0]
    number = math.nan if is_missing_mark(label) else parse_number(digits)
    return parse_number(digits, ",") if number is None else number


def _are_measurements(classes: list[Value], raw: RawColumn) -> bool:
    figures = [_figure(label) if isinstance(label, str) else label for label in classes]
    if None in figures:
        return False
    numbers, n_classes = np.array(figures, float), len(classes)
    if not len(numbers := numbers[np.isfinite(numbers)]):
        return False
    if (numbers % 1).any():
        return n_classes > min(raw.n_rows / 2, 20)
    has_no_gaps = np.ptp(numbers) == n_classes - 1
    if has_no_gaps and n_classes == raw.n_rows:
        return False  # it numbers the rows
    # Many classes may be numbered 0, 1, 2 and so on, but then each of them is used again and again.
    are_codes = has_no_gaps and raw.frequencies().min() > 1
    return n_classes > max(raw.n_rows * 0.7, 10) or (n_classes > _MANY_CLASSES and not are_codes)
