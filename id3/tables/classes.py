"""The class column: its labels in order, and the check that they are classes at all."""

import math

import numpy as np

from id3.support import limits
from id3.support.arrays import Array
from id3.support.errors import InputError, quote
from id3.support.values import Value
from id3.tables.kinds import ROWS_TO_SHOW_NO_REPEATS, counts_the_rows, numbers_of
from id3.tables.raw import RawColumn

_CURE = "Name the class column with --target, or pass it as y."


def encode_classes(name: str, raw: RawColumn) -> tuple[tuple[Value, ...], Array]:
    """The classes in sorted order, and each row's position among them."""
    raw = raw.compact().listed()
    values = list(raw.values)
    for blank in {None, math.inf, -math.inf}.intersection(values):
        row = raw.first_row_of(blank)
        raise InputError(
            f"Input y contains NaN, infinity or a blank: the row at position {row} has no class. "
            "Drop such rows, or give them a class."
        )
    classes = sorted(set(values), key=lambda label: (isinstance(label, str), label))
    code_of = {label: code for code, label in enumerate(classes)}
    codes = np.array([code_of[value] for value in values], np.min_scalar_type(len(classes)))
    codes = raw.codes.astype(codes.dtype) if classes == values else codes.take(raw.codes)
    if len(classes) >= ROWS_TO_SHOW_NO_REPEATS:
        _refuse_non_classes(name, classes, codes, raw.repeats)
    return tuple(classes), codes


def _refuse_non_classes(
    name: str, classes: list[Value], codes: Array, repeats: Array | None
) -> None:
    n_classes, rows = len(classes), len(codes) if repeats is None else int(repeats.sum())
    found = f"{n_classes:,} different values in {rows:,} rows"
    numbers = numbers_of(classes)
    if numbers is not None:
        fractional = any(math.isfinite(n) and not n.is_integer() for n in numbers.tolist())
        is_measurement = n_classes > (min(rows / 2, 20) if fractional else max(rows * 0.7, 10))
        if is_measurement and not counts_the_rows(numbers, codes):
            raise InputError(
                f"The class column {quote(name)} holds continuous measurements ({found}), "
                f"and ID3 predicts classes. {_CURE}"
            )
    # A short table may give each row its own class, as in a guessing game, but not D1, D2, D3.
    numbered = len({str(label).rstrip("0123456789").casefold() for label in classes}) == 1
    if (n_classes == rows and (numbered or rows >= 30)) or (rows >= 100 and n_classes > rows * 0.9):
        raise InputError(f"The class column {quote(name)} is an identifier ({found}). {_CURE}")
    if n_classes > limits.CLASSES:
        raise InputError(
            f"The class column {quote(name)} has {found}; the limit is {limits.CLASSES:,} "
            f"classes. {_CURE}"
        )
