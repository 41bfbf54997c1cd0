"""An open table file, whatever its format: names, and batches of tidied cells."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from id3.support import limits
from id3.support.errors import InputError, quote
from id3.support.spelling import tidy_text
from id3.support.tuning import tuning
from id3.support.values import Value
from id3.tables.dataset import check_names
from id3.tables.raw import RawColumn


class Batch(NamedTuple):
    columns: list[RawColumn]  # tidied, one for each of the table's names
    as_read: Any = None  # untouched, for output: RawColumns, or a Parquet file's Arrow batch

    @staticmethod
    def of_rows(
        rows: Iterable[Sequence[Value]], positions: Iterable[int], names: Sequence[str]
    ) -> "Batch":
        cells = list(zip(*rows))
        as_read = [RawColumn.of(cells[position]) for position in positions]
        return Batch(list(map(tidy, as_read, names)), as_read)

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].codes)


class NoRows(InputError):
    """A table has its names and nothing else."""


@dataclass
class TableFile:
    name: str
    names: list[str]
    batches: Callable[[], Iterator[Batch]]
    locate: Callable[[int], str]  # a row's place, as the user would look it up: "line 12"
    has_header_row: bool = False  # its names are just its first row, so they could be wrong
    has_row_labels: bool = False  # in its first column, which had no name
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)
    # Reads everything at once, keeping the given columns as text; None if it cannot.
    read_quickly: Callable[[Collection[int]], list[RawColumn] | None] = lambda as_text: None
    declares_class: bool = False  # the file itself says that the last of `names` is the class
    names_as_read: list[str] | None = None  # of Batch.as_read, if they are not `names`
    arrow_schema: Any = None  # of Batch.as_read, in a Parquet file

    def read(self, as_text: Collection[int] = ()) -> list[RawColumn]:
        columns = self.read_quickly(as_text)
        if columns is None:
            parts = zip(*(batch.columns for batch in self.batches()))
            columns = [
                replace(
                    RawColumn.join(part),
                    declared_categorical=part[0].declared_categorical,
                    order=part[0].order,
                )
                for part in parts
            ]
        if not columns or not len(columns[0].codes):
            raise self.no_rows()
        return columns

    def no_rows(self) -> InputError:
        return NoRows(f"{self.name} has a header but no rows. Add examples below the names.")


def table_of_rows(
    name: str, names: list[str], unit: str, rows: Sequence[tuple[int, list[Value]]]
) -> TableFile:
    """A table that is already in memory. Each row comes with its number, counted in `unit`s."""
    names = list(map(tidy_text, names))
    if not names:
        raise InputError(f"{name} is empty: it has no columns.")
    check_names(names)
    step = tuning.cells_in_a_file_batch // len(names) + 1

    def batches() -> Iterator[Batch]:
        for start in range(0, len(rows), step):
            cells = (cells for _, cells in rows[start : start + step])
            yield Batch.of_rows(cells, range(len(names)), names)

    return TableFile(name, names, batches, lambda row: f"{unit} {rows[row][0]}")


def address(row: int, column: int) -> str:
    """A sheet's name for a cell, such as B7, from its row and column counted from 0."""
    letters = ""
    while column >= 0:
        letters, column = chr(65 + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def tidy(column: RawColumn, name: str) -> RawColumn:
    if isinstance(column.values, np.ndarray):
        return column
    values: list[Value] = []
    for value in column.values:
        if isinstance(value, str):
            if len(value) > limits.CELL_CHARACTERS:
                raise InputError(
                    f"Column {quote(name)} has a cell of {len(value):,} characters; the limit is "
                    f"{limits.CELL_CHARACTERS:,}. It begins {quote(value)}."
                )
            value = tidy_text(value) or None
        values.append(value)
    order = tuple(tidy_text(value) if isinstance(value, str) else value for value in column.order)
    return replace(column, declared_categorical=False, order=order).rewritten(values)
