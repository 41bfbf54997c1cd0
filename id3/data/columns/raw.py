"""Columns and tables as they were given, before their values are encoded for learning."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from id3.data.cells.values import Notation, Value, to_plain_value
from id3.data.roles import Roles
from id3.data.schema import LeftOutReason
from id3.support.arrays import Array, run_offsets
from id3.support.errors import InputError, Message, Suggestion

# Up to this many rows, a Python dictionary finds distinct values faster than Arrow or pandas.
MOST_ROWS_FOR_PLAIN_PYTHON = 100
# A sample of about this many rows usually has every value of a categorical column.
_ROWS_SAMPLED_FOR_VALUES = 500
# Integers in a range narrower than this are coded by subtraction, which fits even in an int8.
_RANGE_CODED_BY_SUBTRACTION = 128


class CellError(InputError):
    """An error about one value in a column. A file's reader adds the value's line number."""

    def __init__(self, value: Value, *parts: str | Suggestion) -> None:
        """Create an error about the cell `value`. `parts` are joined to form the message, and each
        is text or a Suggestion (an option that the user could set).
        """
        super().__init__(*parts)
        self.value = value

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle this error as a plain InputError, so that a worker process can return it."""
        return InputError, self.args


class InferredType(NamedTuple):
    """What a training column was found to hold, regardless of the options for growing the tree."""

    holds_numbers: bool = False
    # Whether its numbers stay numeric even if they look like ratings or codes.
    is_always_numeric: bool = False
    # Why it is an identifier, or a question for the user if that is unclear.
    identifier: LeftOutReason | Message | None = None
    case: str = ""  # "keep" or "fold", if it had values that differ only in case.


@dataclass(frozen=True, eq=False)
class RawColumn:
    """A column stored as a list of values and, for each row, an index into that list.

    Row i holds values[codes[i]], so the work on a value is done once however many rows have it.
    """

    # A list, or an array of numbers in which NaN is missing. A value may be listed twice.
    values: list[Value] | Array
    codes: Array
    declared_categorical: bool = False  # Whether its type in a data frame or file is categorical.
    repeats: Array | None = None  # How many rows each entry of `codes` stands for, if not one.
    order: tuple[Value, ...] = ()  # All of its categories in order, if an order was declared.
    notation: Notation | None = None  # How its numbers were written, if they were read from text.
    sampled: float = 1.0  # The share of the full column's distinct values that this one has.
    inferred_type: InferredType | None = None  # None until its type has been inferred.

    @staticmethod
    def of(cells: Sequence[Value]) -> "RawColumn":
        """Build a column from `cells`, which has one value for each row. The column stores each
        distinct value once, and for each row an index into those values.
        """
        code_of = {cell: code for code, cell in enumerate(dict.fromkeys(cells))}
        dtype = np.min_scalar_type(len(code_of))
        codes = np.fromiter(map(code_of.__getitem__, cells), dtype, len(cells))
        return RawColumn(list(code_of), codes)

    @staticmethod
    def of_numbers(numbers: Array) -> "RawColumn":
        """Build a column from a NumPy array that has one number for each row. For speed, the
        distinct numbers are not searched for, so the column's `values` may have duplicates or
        numbers that no row has.
        """
        if numbers.dtype.kind != "f" and len(numbers):
            lowest, highest = int(numbers.min()), int(numbers.max())
            if highest - lowest < _RANGE_CODED_BY_SUBTRACTION:
                codes = (numbers - lowest if lowest else numbers).astype(np.uint8, copy=False)
                return RawColumn(list(range(lowest, highest + 1)), codes)
        return RawColumn(numbers, np.arange(len(numbers), dtype=np.min_scalar_type(len(numbers))))

    @staticmethod
    def join(parts: Sequence["RawColumn"]) -> "RawColumn":
        """Concatenate the columns in `parts` end to end, and return them as one longer column."""
        if len(parts) == 1:
            return parts[0]
        if all(isinstance(part.values, np.ndarray) for part in parts):
            numbers = [np.asarray(part.values)[part.codes] for part in parts]
            return RawColumn.of_numbers(np.concatenate(numbers))
        parts = [part.listed() for part in parts]
        merged = RawColumn.of([value for part in parts for value in part.values])
        offsets = run_offsets(np.array([len(part.values) for part in parts]))
        new_codes_by_part = np.split(merged.codes, offsets[1:-1])
        codes = [new_codes.take(part.codes) for new_codes, part in zip(new_codes_by_part, parts)]
        return replace(parts[0], values=merged.values, codes=np.concatenate(codes))

    def with_values(self, values: Iterable[Value]) -> "RawColumn":
        """Return a copy of this column in which each item of `self.values` (its list of distinct
        values) is replaced by the item at the same index in `values`. Replacements that are equal
        are not merged.
        """
        return self._replace(values=list(values))

    def typed(self, inferred_type: InferredType) -> "RawColumn":
        """Return a copy of this column that records the type which was inferred for it."""
        return self._replace(inferred_type=inferred_type)

    def _replace(self, **changes: object) -> "RawColumn":
        """Return a copy of this column with the given fields changed.

        This takes a quarter of the time of dataclasses.replace, which matters in a small fit.
        """
        copy = object.__new__(RawColumn)
        vars(copy).update(vars(self), **changes)
        return copy

    def rewritten(self, values: Sequence[Value]) -> "RawColumn":
        """Return a copy of this column in which each item of `self.values` (its list of distinct
        values) is replaced by the item at the same index in `values`. Equal replacements are
        merged. For example, replacing ["Yes", "yes"] by ["yes", "yes"] leaves one distinct value.
        """
        if len(set(values)) == len(values):
            return self.with_values(values)
        merged = RawColumn.of(values)
        return replace(self, values=merged.values, codes=merged.codes.take(self.codes))

    def take(self, rows: Array) -> "RawColumn":
        """Return a column that has only the rows at the given indices."""
        repeats = None if self.repeats is None else self.repeats[rows]
        return replace(self, codes=self.codes[rows], repeats=repeats)

    @property
    def n_rows(self) -> int:
        """Return the number of rows in this column. A stored row that stands for several identical
        rows, as given by `self.repeats`, counts that many times.
        """
        return len(self.codes) if self.repeats is None else int(self.repeats.sum())

    @property
    def n_not_missing(self) -> int:
        """Return the number of rows in this column whose value is not missing."""
        has_value = ~self.is_missing()
        if self.repeats is None:
            return int(np.count_nonzero(has_value))
        return int(self.repeats @ has_value)

    def frequencies(self) -> Array:
        """Return an array of row counts, whose element i is the number of rows that have the value
        `self.values[i]`.
        """
        return np.bincount(self.codes, self.repeats, minlength=len(self.values))

    def count_rows_with(self, values: Iterable[Value]) -> int:
        """Return the number of rows in this column that have any of the given values."""
        wanted = set(values)
        is_wanted = [value in wanted for value in self.values]
        return int(self.frequencies()[is_wanted].sum())

    def compact(self) -> "RawColumn":
        """Return an equivalent column without unused values. Items of `self.values` that occur in
        no row are dropped, and the rows' indices into that list are renumbered.
        """
        # The step is odd, so that the sample sees both values of a column that alternates.
        step = (len(self.codes) // _ROWS_SAMPLED_FOR_VALUES) | 1
        n_values_in_sample = np.count_nonzero(np.bincount(self.codes[::step]))
        if n_values_in_sample == len(self.values):
            return self
        is_used = self.frequencies() > 0
        if is_used.all():
            return self
        new_codes = is_used.cumsum() - 1
        codes = new_codes.take(self.codes)
        if isinstance(self.values, np.ndarray):
            return replace(self, values=self.values[is_used], codes=codes)
        return replace(self, values=list(compress(self.values, is_used)), codes=codes)

    def listed(self) -> "RawColumn":
        """Return an equivalent column whose `values` field, which the rows index into, is a Python
        list and not a NumPy array.

        An array becomes a sorted list of its distinct numbers, with None for NaN.
        """
        if isinstance(self.values, list):
            return self
        distinct, new_codes = np.unique(self.values, return_inverse=True)
        values = [to_plain_value(number) for number in distinct.tolist()]
        return replace(self, values=values, codes=new_codes.take(self.codes))

    def codes_among(self, categories: Sequence[Value]) -> Array:
        """Return an integer array with the index in `categories` of each row's value. `categories`
        must include every value of this column.
        """
        if categories == self.values:
            return self.codes
        code_of = {value: code for code, value in enumerate(categories)}
        new_codes = [code_of[value] for value in self.values]
        return np.array(new_codes, np.min_scalar_type(len(categories))).take(self.codes)

    def distinct_codes(self) -> Array:
        """Return an array with one integer for each row. Two rows get the same integer if and only
        if their values are equal.
        """
        column = self.listed()
        return column.rewritten(list(column.values)).codes

    def is_missing(self) -> Array:
        """Return a boolean for each row of this column: whether its value is missing."""
        if isinstance(self.values, np.ndarray):
            return np.isnan(self.values).take(self.codes)
        if None not in self.values:
            return np.zeros(len(self.codes), bool)
        return np.take([value is None for value in self.values], self.codes)

    def cell(self, row: int) -> Value:
        """Return this column's value in the row with the given index, or None if it is missing."""
        return to_plain_value(self.values[self.codes[row]])

    def cells(self) -> list[Value]:
        """Return a list of this column's value in each row, with None for a missing value."""
        column = self.listed()
        return np.array(column.values, object).take(column.codes).tolist()


Columns = dict[str, RawColumn]  # Columns by name.
ColumnAndNotes = tuple[RawColumn, list[str]]  # A column, and notes that say how it was read.


@dataclass(frozen=True, eq=False)
class Frame:
    """A table from any source, seen as a sequence of RawColumns.

    Each column is converted on demand, because prediction needs only those that the tree tests.
    """

    names: list[str] | None  # None if the columns have no names.
    n_rows: int
    n_columns: int
    column: Callable[[int], RawColumn]  # Returns the column with the given index.
    roles: Roles | None = None  # The column types that the user chose when reading its file.

    @staticmethod
    def of(names: list[str] | None, columns: Sequence[RawColumn], n_rows: int) -> "Frame":
        """Build a table (a Frame) of `n_rows` rows from a list of columns. `names` has the name of
        each column, or is None if they have no names.
        """
        return Frame(names, n_rows, len(columns), columns.__getitem__)

    def take(self, rows: Array) -> "Frame":
        """Return a Frame that has only the rows at the given indices."""
        return replace(self, n_rows=len(rows), column=lambda index: self.column(index).take(rows))

    def names_or_positions(self) -> list[str]:
        """Return the names of the table's columns, or x0, x1 and so on if they have none."""
        return self.names or [f"x{index}" for index in range(self.n_columns)]


class LabelledRows(NamedTuple):
    """Rows whose classes are known, for evaluating or pruning a tree."""

    frame: Frame
    labels: RawColumn  # The class of each row.
    weight: Array | None = None  # The weight of each row.
    # Whether the weights are relative even if all are whole numbers, as a survey's may be.
    weight_is_relative: bool = False
