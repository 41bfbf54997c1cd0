"""An open table file, whatever its format: names, and batches of tidied cells."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from id3.columns.raw import CellError, RawColumn
from id3.options import Roles
from id3.support import limits
from id3.support.errors import Cure, InputError, advice, quote, suggest
from id3.support.spelling import Matcher, tidy_text
from id3.support.tuning import tuning
from id3.support.values import Value
from id3.tables.dataset import check_names


class Batch(NamedTuple):
    columns: list[RawColumn]  # tidied, one for each of the table's names
    as_read: Any = None  # untouched, for output: RawColumns, or a Parquet file's Arrow batch
    start: int = 0  # the table's rows before these

    @staticmethod
    def of_rows(rows: Iterable[Sequence[Value]], names: dict[int, str], start: int) -> "Batch":
        """`names` are by their positions among a row's cells."""
        cells = list(zip(*rows))
        as_read = [RawColumn.of(cells[position]) for position in names]
        return Batch(list(map(tidy, as_read, names.values())), as_read, start)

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
    declared_class: str | None = None  # by the file itself, as are the next two
    declared_weight: str | None = None
    declared_roles: Roles = field(default_factory=Roles)
    keeps_case: Collection[str] = ()  # columns for which it lists values such as aa and Aa
    unnamed: dict[str, str] = field(default_factory=dict)  # what to say of each
    uncalculated: dict[str, str] = field(default_factory=dict)  # a formula's cell in each
    names_as_read: list[str] | None = None  # of Batch.as_read, if they are not `names`
    arrow_schema: Any = None  # of Batch.as_read, in a Parquet file

    def read(self, as_text: Collection[int] = ()) -> list[RawColumn]:
        columns = self.read_quickly(as_text)
        if columns is None:
            parts = zip(*(batch.columns for batch in self.batches()))
            columns = [replace(RawColumn.join(part), order=part[0].order) for part in parts]
        if not columns or not len(columns[0].codes):
            raise self.no_rows()
        return columns

    def in_one_batch(self) -> "TableFile":
        whole = Batch(self.read(as_text=range(len(self.names))))
        return replace(self, batches=lambda: iter([whole]))

    def first_columns(self) -> dict[str, RawColumn]:
        return dict(zip(self.names, next(self.batches(), Batch([])).columns))

    def refuse_uncalculated(self, name: str | None, can_be_ignored: bool = False) -> None:
        """Such cells would pass for blanks."""
        if name in self.uncalculated:
            fault = (
                f"{self.name}: column {quote(name)} holds formulas that were never calculated, as "
                f"in {self.uncalculated[name]}. Open the workbook in a spreadsheet and save it"
            )
            otherwise = advice(", or use {ignore}.", ignore=name) if can_be_ignored else "."
            raise InputError(fault, otherwise)

    def no_rows(self) -> InputError:
        return NoRows(f"{self.name} has a header but no rows. Add examples below the names.")


@contextmanager
def located(name: str, *tables: TableFile) -> Iterator[None]:
    """An error about a value of this column gains its place, for which the files are read again."""
    try:
        yield
    except CellError as error:
        for table in tables:
            for batch in table.batches():
                column = batch.columns[table.names.index(name)]
                if error.value in column.values:
                    place = table.locate(batch.start + column.first_row_of(error.value))
                    raise InputError(f"{place}: ", error.message) from None
        raise InputError(f"{tables[0].name}: ", error.message) from None


def table_of_rows(
    name: str, names: list[str], unit: str, rows: Sequence[tuple[int, list[Value]]]
) -> TableFile:
    """A table that is already in memory. Each row comes with its number, counted in `unit`s."""
    names = list(map(tidy_text, names))
    check_names(names)
    step = tuning.cells_in_a_file_batch // len(names) + 1

    def batches() -> Iterator[Batch]:
        for start in range(0, len(rows), step):
            cells = (cells for _, cells in rows[start : start + step])
            yield Batch.of_rows(cells, dict(enumerate(names)), start)

    return TableFile(name, names, batches, lambda row: f"{name}, {unit} {rows[row][0]}")


def address(row: int, column: int) -> str:
    """A sheet's name for a cell, such as B7, from its row and column counted from 0."""
    letters = ""
    while column >= 0:
        letters = chr(65 + column % 26) + letters
        column = column // 26 - 1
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


def find_names(typed: Iterable[str], names: Sequence[str], option: str | Cure) -> list[str]:
    """The columns meant by an option's values, each a name or names joined by commas."""
    matcher = Matcher(names)
    parts = (part for text in typed for part in ([text] if matcher.find(text) else text.split(",")))
    return [matcher.find(part) or find_name(part, names, option) for part in parts]


def find_name(typed: str, names: Sequence[str], option: str | Cure) -> str:
    name = Matcher(names).find(typed)
    if name is None:
        raise InputError(option, f": there is no column {quote(typed)}. {suggest(typed, names)}")
    return name


def end_of_name(typed: str, matcher: Matcher, signs: str = "=") -> int:
    """Where the name stops in NAME=VALUE. It may hold a sign itself, so a known name wins."""
    ends = [i for i, character in enumerate(typed) if character in signs] or [len(typed)]
    return next((i for i in ends if matcher.find(typed[:i])), ends[0])
