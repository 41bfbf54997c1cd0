"""A table before any decision about it: each column as its values, and which one each row has."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from id3.data.cells.values import Value, to_plain_value
from id3.data.roles import Roles
from id3.data.schema import LeftOutReason, Notation
from id3.support.arrays import Array, run_offsets
from id3.support.errors import InputError, Message, Suggestion

FEW_ROWS = 100  # for these, a Python dictionary is done before Arrow or pandas has begun
_GLANCE = 500


class CellError(InputError):
    """An error about one value of a column, to which a file's reader adds the line."""

    def __init__(self, value: Value, *parts: str | Suggestion) -> None:
        super().__init__(*parts)
        self.value = value

    def __reduce__(self) -> tuple[object, ...]:
        return InputError, self.args  # as it comes back from a worker of a parallel search


class InferredType(NamedTuple):
    """What a training column was found to be, whichever way the tree is then grown."""

    holds_numbers: bool = False
    is_settled: bool = False  # its numbers are measurements, however few and whole they are
    identifier: LeftOutReason | Message | None = (
        None  # why it is one; or the question, if it may be
    )
    case: str = ""  # "keep" or "fold", if it had values that differ only in case


@dataclass(frozen=True, eq=False)
class RawColumn:
    """Row i holds values[codes[i]], so work on a value is done once however many rows have it.

    `values` is a list, or an array of numbers with NaN for missing. It may have repeats.
    """

    values: list[Value] | Array
    codes: Array
    declared_categorical: bool = False  # by the frame's own type
    repeats: Array | None = None  # the rows that each entry of `codes` stands for, if not one
    order: tuple[Value, ...] = ()  # every value that it may hold, if their order was declared
    notation: Notation | None = None  # how its numbers were written, if they were read from text
    sampled: float = 1.0  # the share of its different values that is here
    verdict: InferredType | None = None  # once it has been typed

    @staticmethod
    def of(cells: Sequence[Value]) -> "RawColumn":
        code_of = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        dtype = np.min_scalar_type(len(code_of))
        codes = np.fromiter(map(code_of.__getitem__, cells), dtype, len(cells))
        return RawColumn(list(code_of), codes)

    @staticmethod
    def of_numbers(numbers: Array) -> "RawColumn":
        if numbers.dtype.kind != "f" and len(numbers):
            least, greatest = int(numbers.min()), int(numbers.max())
            if greatest - least < 128:
                codes = (numbers - least if least else numbers).astype(np.uint8, copy=False)
                return RawColumn(list(range(least, greatest + 1)), codes)
        return RawColumn(numbers, np.arange(len(numbers), dtype=np.min_scalar_type(len(numbers))))

    @staticmethod
    def join(parts: Sequence["RawColumn"]) -> "RawColumn":
        """One column below another."""
        if len(parts) == 1:
            return parts[0]
        if all(isinstance(part.values, np.ndarray) for part in parts):
            numbers = [np.asarray(part.values)[part.codes] for part in parts]
            return RawColumn.of_numbers(np.concatenate(numbers))
        parts = [part.listed() for part in parts]
        every = RawColumn.of([value for part in parts for value in part.values])
        tables = np.split(every.codes, run_offsets(np.array([len(p.values) for p in parts]))[1:-1])
        codes = [table.take(part.codes) for table, part in zip(tables, parts)]
        return replace(parts[0], values=every.values, codes=np.concatenate(codes))

    def with_values(self, values: Iterable[Value]) -> "RawColumn":
        return self._with(values=list(values))

    def typed(self, verdict: InferredType) -> "RawColumn":
        return self._with(verdict=verdict)

    def _with(self, **changes: object) -> "RawColumn":
        """As dataclasses.replace, in a quarter of the time, which is much of a small fit."""
        copy = object.__new__(RawColumn)
        vars(copy).update(vars(self), **changes)
        return copy

    def rewritten(self, values: Sequence[Value]) -> "RawColumn":
        """With each value replaced, and those that have become equal made one."""
        if len(set(values)) == len(values):
            return self.with_values(values)
        merged = RawColumn.of(values)
        return replace(self, values=merged.values, codes=merged.codes.take(self.codes))

    def take(self, rows: Array) -> "RawColumn":
        repeats = None if self.repeats is None else self.repeats[rows]
        return replace(self, codes=self.codes[rows], repeats=repeats)

    @property
    def n_rows(self) -> int:
        return len(self.codes) if self.repeats is None else int(self.repeats.sum())

    @property
    def n_not_missing(self) -> int:
        blanks = self.blanks()
        return int(np.count_nonzero(~blanks) if self.repeats is None else self.repeats @ ~blanks)

    def frequencies(self) -> Array:
        return np.bincount(self.codes, self.repeats, len(self.values))

    def rows_of(self, values: Iterable[Value]) -> int:
        wanted = set(values)
        return int(self.frequencies()[[value in wanted for value in self.values]].sum())

    def compact(self) -> "RawColumn":
        """Without the values that no row holds."""
        # A glance at some rows usually finds every value, and saves reading the rest.
        glance = self.codes[:: len(self.codes) // _GLANCE | 1]
        if np.count_nonzero(np.bincount(glance)) == len(self.values):
            return self
        held = self.frequencies() > 0
        if held.all():
            return self
        values = self.values
        kept = values[held] if isinstance(values, np.ndarray) else list(compress(values, held))
        return replace(self, values=kept, codes=(held.cumsum() - 1).take(self.codes))

    def listed(self) -> "RawColumn":
        """With `values` as a list, which is short if the column has few different numbers."""
        if isinstance(self.values, list):
            return self
        distinct, position = np.unique(self.values, return_inverse=True)
        values = [to_plain_value(number) for number in distinct.tolist()]
        return replace(self, values=values, codes=position.take(self.codes))

    def codes_among(self, ordered: Sequence[Value]) -> Array:
        """Each row's position among these, which are every value once."""
        if ordered == self.values:
            return self.codes
        code_of = {value: code for code, value in enumerate(ordered)}
        table = [code_of[value] for value in self.values]
        return np.array(table, np.min_scalar_type(len(ordered))).take(self.codes)

    def distinct_codes(self) -> Array:
        """One code for each different value."""
        column = self.listed()
        return column.rewritten(list(column.values)).codes

    def blanks(self) -> Array:
        """Which rows hold no value."""
        if isinstance(self.values, np.ndarray):
            return np.isnan(self.values).take(self.codes)
        if None not in self.values:
            return np.zeros(len(self.codes), bool)
        return np.take([value is None for value in self.values], self.codes)

    def cell(self, row: int) -> Value:
        return to_plain_value(self.values[self.codes[row]])

    def cells(self) -> list[Value]:
        column = self.listed()
        return np.array(column.values, object).take(column.codes).tolist()


Columns = dict[str, RawColumn]


@dataclass(frozen=True, eq=False)
class Frame:
    """Any table. Columns are fetched on demand, as prediction needs only those tested."""

    names: list[str] | None
    n_rows: int
    n_columns: int
    column: Callable[[int], RawColumn]
    roles: Roles | None = None  # those chosen when it was read from a file

    @staticmethod
    def of(names: list[str] | None, columns: Sequence[RawColumn], n_rows: int) -> "Frame":
        return Frame(names, n_rows, len(columns), columns.__getitem__)

    def take(self, rows: Array) -> "Frame":
        return replace(self, n_rows=len(rows), column=lambda index: self.column(index).take(rows))

    def names_or_positions(self) -> list[str]:
        return self.names or [f"x{index}" for index in range(self.n_columns)]


class LabelledRows(NamedTuple):
    """Rows whose classes are known, to judge a tree by."""

    frame: Frame
    labels: RawColumn
    weight: Array | None = None
    weight_is_relative: bool = False  # even if every weight is whole, as a survey's may be
