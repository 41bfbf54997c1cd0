"""An open table file, whatever its format: names, and batches of tidied cells."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from id3.data.cells.spelling import TextMatcher, tidy_text
from id3.data.cells.values import Value
from id3.data.columns.raw import CellError, RawColumn
from id3.data.tables.dataset import check_names
from id3.support import limits, progress
from id3.support.errors import InputError, Suggestion, build_message, did_you_mean, quote
from id3.support.tuning import tuning

NumberedRow = tuple[int, list[Value]]


class Batch(NamedTuple):
    columns: list[RawColumn]  # tidied, one for each of the table's names
    as_read: Any = None  # untouched, for output: RawColumns, or a Parquet file's Arrow batch
    start: int = 0  # the table's rows before these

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
    locate: Callable[[int], str]  # a row's place, as the user would look it up: "t.csv, line 12"
    has_header_row: bool = False  # its names are just its first row, so they could be wrong
    head: Sequence[Sequence[str]] = ()  # of each column: its name as written, and its first cells
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)
    # Reads everything at once, keeping the given columns as text; None if it cannot.
    read_quickly: Callable[[Collection[int]], list[RawColumn] | None] = lambda as_text: None
    # The columns that the file itself gives each kind or role of a Declaration.
    declared: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    unnamed: dict[str, str] = field(default_factory=dict)  # what to say of each
    uncalculated: dict[str, str] = field(default_factory=dict)  # a formula's cell in each
    names_as_read: list[str] | None = None  # of Batch.as_read, if they are not `names`
    arrow_schema: Any = None  # of Batch.as_read, in a Parquet file

    def __post_init__(self) -> None:
        check_names(self.names)

    def read(self, as_text: Collection[int] = ()) -> list[RawColumn]:
        columns = self.read_quickly(as_text)
        if columns is None:
            parts = zip(*(batch.columns for batch in self.batches()))
            columns = list(map(RawColumn.join, parts))
        if not columns or not len(columns[0].codes):
            raise self.no_rows()
        return columns

    def in_one_batch(self) -> "TableFile":
        whole = Batch(self.read(as_text=range(len(self.names))))
        return replace(self, batches=lambda: iter([whole]))

    def rewritten(self, rewrite: Callable[[str, RawColumn], RawColumn]) -> "TableFile":
        def batches() -> Iterator[Batch]:
            for batch in self.batches():
                yield batch._replace(columns=list(map(rewrite, self.names, batch.columns)))

        return replace(self, batches=batches)

    def first_columns(self) -> dict[str, RawColumn]:
        return dict(zip(self.names, next(self.batches(), Batch([])).columns))

    def refuse_uncalculated(self, name: str | None, can_be_ignored: bool = False) -> None:
        """Such cells would pass for blanks."""
        if name in self.uncalculated:
            fault = (
                f"{self.name}: column {quote(name)} holds formulas that were never "
                f"calculated, such as the one in {self.uncalculated[name]}. Open the "
                "workbook in a spreadsheet program and save it again"
            )
            otherwise = (
                build_message((", or leave out the column with {ignore}."), ignore=name)
                if can_be_ignored
                else "."
            )
            raise InputError(fault, otherwise)

    def no_rows(self) -> InputError:
        return NoRows(f"{self.name} has a header but no rows. Add examples below the column names.")


@contextmanager
def errors_located_in(name: str, *tables: TableFile) -> Iterator[None]:
    """An error about a value of this column gains its place, for which the files are read again."""
    try:
        yield
    except CellError as error:
        for table in tables:
            for batch in table.batches():
                column = batch.columns[table.names.index(name)]
                if error.value in column.values:
                    place = table.locate(batch.start + column.cells().index(error.value))
                    raise InputError(f"{place}: ", error.message) from None
        raise InputError(f"{tables[0].name}: ", error.message) from None


def batches_of(
    file: str, rows: Iterable[NumberedRow], names: dict[int, str], start: int = 0
) -> Iterator[Batch]:
    """The rows from `start` on. `names` are by their positions among a row's cells."""
    unread = (cells for _, cells in islice(rows, start, None))
    while cells := list(zip(*islice(unread, tuning.cells_in_a_file_batch // len(names) + 1))):
        progress.report(f"Reading {file}: {start + len(cells[0]):,} rows")
        as_read = [RawColumn.of(cells[position]) for position in names]
        yield Batch(list(map(tidy_column, as_read, names.values())), as_read, start)
        start += len(cells[0])


def table_of_rows(name: str, names: list[str], unit: str, rows: Sequence[NumberedRow]) -> TableFile:
    """A table that is already in memory. Its rows are numbered in `unit`s."""
    names = list(map(tidy_text, names))
    batches = partial(batches_of, name, rows, dict(enumerate(names)))
    return TableFile(name, names, batches, lambda row: f"{name}, {unit} {rows[row][0]}")


def cell_address(row: int, column: int) -> str:
    """A sheet's name for a cell, such as B7, from its row and column counted from 0."""
    letters = ""
    while column >= 0:
        letters = chr(65 + column % 26) + letters
        column = column // 26 - 1
    return f"{letters}{row + 1}"


def tidy_column(column: RawColumn, name: str) -> RawColumn:
    if isinstance(column.values, np.ndarray):
        return column
    longest = max((value for value in column.values if isinstance(value, str)), key=len, default="")
    cell = f"{quote(longest)} in column {quote(name)}"
    limits.check(cell, len(longest), "characters", limits.CELL_CHARACTERS)
    values = [(tidy_text(v) or None) if isinstance(v, str) else v for v in column.values]
    order = tuple(tidy_text(v) if isinstance(v, str) else v for v in column.order)
    return replace(column, declared_categorical=False, order=order).rewritten(values)


def find_names(typed: Iterable[str], names: Sequence[str], option: str | Suggestion) -> list[str]:
    """The columns meant by an option's values, each a name or names joined by commas."""
    matcher = TextMatcher(names)
    parts = (part for text in typed for part in ([text] if matcher.find(text) else text.split(",")))
    return [matcher.find(part) or find_name(part, names, option) for part in parts]


def find_name(typed: str, names: Sequence[str], option: str | Suggestion) -> str:
    name = TextMatcher(names).find(typed)
    if name is None:
        raise InputError(
            option, f": there is no column {quote(typed)}. {did_you_mean(typed, names)}"
        )
    return name


def end_of_name(typed: str, matcher: TextMatcher, signs: str = "=") -> int:
    """Where the name stops in NAME=VALUE. It may hold a sign itself, so a known name wins."""
    ends = [i for i, character in enumerate(typed) if character in signs] or [len(typed)]
    return next((i for i in ends if matcher.find(typed[:i])), ends[0])
