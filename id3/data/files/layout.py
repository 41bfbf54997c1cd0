"""Layout, which records where the header and the data are in a text file or a sheet."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from statistics import multimode

from id3.data.files.batching import rows_to_batches
from id3.data.files.file_rows import (
    FileRow,
    RowReader,
    empty_rows_as_missing,
    skip_empty_rows,
    texts_by_column,
)
from id3.data.files.first_row import first_row_looks_like_data
from id3.data.files.sheet_positions import CellPosition
from id3.data.files.table import Batch, TableFile
from id3.support.errors import InputError, build_message, plural, quote


@dataclass(frozen=True)
class Layout:
    """The position of a table in a text file or a sheet, and a way to read its rows of data."""

    file_name: str
    # What messages call a row: "line" in a text file, and "row" in a sheet.
    row_word: str
    read_rows: RowReader
    # The header, if there is one, and the first non-empty rows below it.
    first_rows: list[FileRow]
    # The name of each column, by the position of its cell in a row.
    names: dict[int, str]
    # The number of the line or sheet row at which the data starts.
    first_data_line: int
    # Notes for the user. Reading the rows can add more.
    notes: list[str]

    def to_table(self) -> TableFile:
        """Return a TableFile, the common interface to all file formats, for the table whose
        position this layout records. It has the column names, and reads the data rows on demand.
        """
        names = list(self.names.values())
        table = TableFile(
            self.file_name, names, self.batches, self.locate, has_header_row=True, notes=self.notes
        )
        header, *below = self.first_rows
        if header.number >= self.first_data_line:  # The user said that there is no header.
            return table
        examples = [row for row in below if row.cells != header.cells]
        columns = texts_by_column([header, *examples])
        table.first_cells = [columns[position] for position in self.names]
        # An unnamed first column is not reported, because it usually holds row labels.
        for position, name in list(self.names.items())[1:]:
            if not header.text_at(position):
                table.unnamed_columns[name] = self._describe_unnamed_column(position)
        return table

    def batches(self, skip_rows: int = 0) -> Iterator[Batch]:
        """Return an iterator over the file's data in chunks of consecutive rows (Batch records).
        The first `skip_rows` data rows are left out.
        """
        return rows_to_batches(self.file_name, self._data_rows(), self.names, skip_rows)

    def locate(self, row: int) -> str:
        """Return where the data row with index `row` is in the file, as in "t.csv, line 12"."""
        file_row = next(islice(self._data_rows(), row, None))
        return f"{self.file_name}, {self.row_word} {file_row.number}"

    def _data_rows(self) -> Iterator[FileRow]:
        """Yield the non-empty rows below the header, and raise InputError at a row that has too
        few or too many cells.
        """
        width = max(self.names) + 1
        header_length = len(self.first_rows[0].cells)
        unused_positions = [
            position for position in range(header_length) if position not in self.names
        ]
        rows: Iterator[FileRow] = (
            row for row in self.read_rows() if row.number >= self.first_data_line
        )
        if len(self.names) == 1:
            rows = empty_rows_as_missing(rows, width, self.notes)
        for row in skip_empty_rows(rows, self.notes):
            length = len(row.cells)
            if length not in (width, header_length) and (length < width or row.width > width):
                raise self._wrong_length_error(row, width)
            for position in unused_positions:
                if row.text_at(position):
                    cell = self._describe_cell(row, position)
                    self.notes.append(
                        f"Skipped the cells that have no column name above them, such as {cell}."
                    )
                    unused_positions = []  # Later rows need no note of their own.
            yield row

    def _describe_cell(self, row: FileRow, position: int) -> str:
        """Return a cell's text and location for a message, as in "'x' in B7" or "'x' in line 7"."""
        if self.row_word == "row":
            location = CellPosition(row.number - 1, position).address
        else:
            location = f"line {row.number}"
        return f"{quote(row.text_at(position))} in {location}"

    def _describe_unnamed_column(self, position: int) -> str:
        """Return a sentence that says that the column at `position` has values but no name."""
        header = self.first_rows[0]
        row = next(row for row in self.first_rows if row.text_at(position))
        return (
            f"{self.file_name}, {self.row_word} {header.number}: column {position + 1} has values "
            f"but no name, such as {self._describe_cell(row, position)}."
        )

    def _wrong_length_error(self, row: FileRow, width: int) -> InputError:
        """Return an InputError that says that `row` has the wrong number of cells. `width` is the
        number that was expected.
        """
        n_cells = max(row.width, min(len(row.cells), width))
        problem = (
            f"{self.file_name}, line {row.number}: this row has {plural(n_cells, 'cell')}, but "
            f"line {self.first_rows[0].number} has {width}. Give each row one cell for each "
            "column. If a value contains the delimiter, such as a comma, put the value in double "
            "quotes."
        )
        if row.number == self.first_data_line and n_cells == width + 1:  # R writes such files.
            problem += " If each row begins with a row label, add a name for that column too."
        return InputError(problem, self._advice_to_skip_lines())

    def _advice_to_skip_lines(self) -> str:
        """Return a sentence that suggests the skip_lines option if the real table seems to start
        below the row that was taken as the header. Otherwise return "".
        """
        header, *below = self.first_rows
        usual_length = max(multimode(len(row.cells) for row in below), default=0)
        from_bottom = takewhile(lambda row: len(row.cells) == usual_length, reversed(below))
        regular_rows = list(from_bottom)[::-1]
        if not regular_rows or len(header.cells) == usual_length:
            return ""
        header_advice = ""
        if first_row_looks_like_data(texts_by_column(regular_rows)):
            header_advice = build_message(" and {header}", header=False)
        start = regular_rows[0].number
        template = " If the table begins at line {}, use {skip_lines}{}."
        return build_message(template, str(start), header_advice, skip_lines=start - 1)
