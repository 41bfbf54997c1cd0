"""TableFile, which presents a file of any format as column names and batches of rows."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from id3.data.columns.raw import CellError, RawColumn
from id3.data.tables.dataset import check_names
from id3.support.errors import InputError, build_message, quote

# For each column, the text of its cell in the first row, followed by the cells of the next rows.
FirstCells = Sequence[Sequence[str]]


class Batch(NamedTuple):
    """Consecutive rows of a table file, stored column by column."""

    # One column for each of the table's names, with its text normalised.
    columns: list[RawColumn]
    # The same cells exactly as they are in the file, so that they can be copied to the output.
    # This is a list of RawColumn objects, or an Arrow record batch for a Parquet file.
    as_read: Any = None
    # The number of rows in the table before this batch.
    start: int = 0

    @property
    def n_rows(self) -> int:
        """The number of table rows in this batch."""
        return len(self.columns[0].codes)


class NoRows(InputError):
    """The error for a table that has column names but no rows of data."""


@dataclass
class TableFile:
    """An open table file: its column names, a way to read its rows, and notes for the user."""

    # The name of the file, as messages show it.
    name: str
    # The names of the columns.
    names: list[str]
    # Reads the rows in batches. Each call starts again at the first row.
    batches: Callable[[], Iterator[Batch]]
    # Describes where the row with a given index is in the file, as in "t.csv, line 12".
    locate: Callable[[int], str]
    # True if the format does not mark the names, so that the first row might really be data.
    has_header_row: bool = False
    # Each column's name as it was written, and its first cells. Only a header row provides them.
    first_cells: FirstCells = ()
    # The character between the cells, if the file is delimited text with several columns.
    delimiter: str | None = None
    # Notes for the user on how the file was read. Reading the rows can add more.
    notes: list[str] = field(default_factory=list)
    # An optional faster way to read all rows. It takes the indices of the columns that must stay
    # text, and returns None if the file has to be read in batches after all.
    read_quickly: Callable[[Collection[int]], list[RawColumn] | None] = lambda as_text: None
    # The columns to which the file's header gives each type or role. See declared.Declaration.
    declared: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    # For each column that has values but no name in the file, a sentence that reports this.
    unnamed_columns: dict[str, str] = field(default_factory=dict)
    # For each column with spreadsheet formulas that have no result, the address of one of them.
    uncalculated_cells: dict[str, str] = field(default_factory=dict)
    # The column names of Batch.as_read, if they differ from `names`.
    names_as_read: list[str] | None = None
    # The Arrow schema of Batch.as_read, for a Parquet file.
    arrow_schema: Any = None

    def __post_init__(self) -> None:
        """Raise InputError if the column names are not usable, for example if one is repeated."""
        check_names(self.names)

    def read(self, as_text: Collection[int] = ()) -> list[RawColumn]:
        """Read all rows of the file into memory, and return a list of its columns (RawColumn
        objects).

        The columns whose indices are in `as_text` are not converted to numbers by the fast reader.
        A file without rows raises NoRows.
        """
        columns = self.read_quickly(as_text)
        if columns is None:
            pieces_of_each_column = zip(*(batch.columns for batch in self.batches()))
            columns = [RawColumn.join(pieces) for pieces in pieces_of_each_column]
        if not columns or len(columns[0].codes) == 0:
            raise self.no_rows()
        return columns

    def in_one_batch(self) -> "TableFile":
        """Read the whole file into memory, and return a copy of this table whose `batches()` yields
        all rows as a single chunk, without reading the file again.
        """
        all_rows = Batch(self.read(as_text=range(len(self.names))))
        return replace(self, batches=lambda: iter([all_rows]))

    def batches_with_last_flag(self) -> Iterator[tuple[Batch, bool]]:
        """Read the file in chunks of consecutive rows, and yield (chunk, is_last) for each.
        `is_last` is True only for the final chunk.
        """
        batches = self.batches()
        batch = next(batches, None)
        while batch is not None:
            following = next(batches, None)
            yield batch, following is None
            batch = following

    def with_columns_converted(self, convert: Callable[[str, RawColumn], RawColumn]) -> "TableFile":
        """Return a copy of this table that converts its columns as the rows are read. Each column
        is replaced by `convert(name, column)`.
        """

        def converted_batches() -> Iterator[Batch]:
            """Yield the original table's rows in chunks, with each column replaced by the result of
            the enclosing method's `convert(name, column)`.
            """
            for batch in self.batches():
                columns = list(map(convert, self.names, batch.columns))
                yield batch._replace(columns=columns)

        return replace(self, batches=converted_batches)

    def columns_of_first_batch(self) -> dict[str, RawColumn]:
        """Read only the first chunk of the file's rows, and return a dict from each column's name
        to its cells in that chunk (a RawColumn). Return {} if there are no rows.
        """
        first_batch = next(self.batches(), Batch([]))
        return dict(zip(self.names, first_batch.columns))

    def refuse_uncalculated(self, name: str | None, can_be_ignored: bool = False) -> None:
        """Raise InputError if the column `name` holds spreadsheet formulas with no stored result.

        Such cells would otherwise look like missing values. If `can_be_ignored` is true, the
        message also suggests leaving out the column.
        """
        if name not in self.uncalculated_cells:
            return
        problem = (
            f"{self.name}: column {quote(name)} holds formulas that were never calculated, such as "
            f"the one in {self.uncalculated_cells[name]}. Open the workbook in a spreadsheet "
            "program and save it again"
        )
        if can_be_ignored:
            alternative = build_message(", or leave out the column with {ignore}.", ignore=name)
            raise InputError(problem, alternative)
        raise InputError(problem, ".")

    def no_rows(self) -> InputError:
        """Return, without raising it, the error that says this file has a header but no rows."""
        return NoRows(f"{self.name} has a header but no rows. Add examples below the column names.")


@contextmanager
def errors_located_in(name: str, *tables: TableFile) -> Iterator[None]:
    """Add a file name and line number to errors about one cell, in a `with` block. A CellError
    about a value in the column `name` is raised again as an InputError that starts with where that
    value first occurs in the files `tables`.

    The files are read again to find the line.
    """
    try:
        yield
    except CellError as error:
        for table in tables:
            for batch in table.batches():
                column = batch.columns[table.names.index(name)]
                if error.value in column.values:
                    row = batch.start + column.cells().index(error.value)
                    raise InputError(f"{table.locate(row)}: ", error.message) from None
        raise InputError(f"{tables[0].name}: ", error.message) from None
