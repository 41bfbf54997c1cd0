"""The rows of a text file or a sheet, before the header has been found."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from id3.data.cells.text import tidy_text
from id3.data.cells.values import Value
from id3.data.files.notes import EMPTY_ROWS_NOTE

# The dashes below the header of a Markdown table, or a code fence above or below the table.
_MARKDOWN_SYNTAX = re.compile(r":?-{3,}:?|```\w*")


class FileRow(NamedTuple):
    """One row of a text file or a sheet. It may be a title, a header or an example."""

    # The line on which the row starts, or its row in the sheet, counted from 1.
    number: int
    cells: list[Value]

    def text_at(self, position: int) -> str:
        """Return the trimmed text of the row's cell at `position`, or "" if there is no cell."""
        return _cell_text(self.cells[position]) if position < len(self.cells) else ""

    @property
    def texts(self) -> list[str]:
        """The trimmed text of each cell in the row, with "" for an empty cell."""
        return list(map(_cell_text, self.cells))

    @property
    def n_non_empty(self) -> int:
        """The number of cells in the row that are not empty."""
        return sum(map(bool, self.texts))

    @property
    def width(self) -> int:
        """The number of cells in the row, not counting the empty cells at its end."""
        return max((count for count, text in enumerate(self.texts, 1) if text), default=0)


# Each call reads the rows of a file again from the start.
RowReader = Callable[[], Generator[FileRow, None, None]]


def texts_by_column(rows: list[FileRow]) -> list[tuple[str, ...]]:
    """Transpose `rows` into one tuple of cell texts for each column, padding short rows with ""."""
    return list(zip_longest(*(row.texts for row in rows), fillvalue=""))


def skip_empty_rows(rows: Iterable[FileRow], notes: list[str]) -> Iterator[FileRow]:
    """Yield `rows` without the empty rows and the separator lines of a Markdown table.

    If a row of several empty cells is skipped, a note is added to `notes`. A row that starts with
    None holds an explicit missing value, so it is kept.
    """
    for row in rows:
        first_text = next(filter(None, map(_cell_text, row.cells)), "")
        if _MARKDOWN_SYNTAX.fullmatch(first_text) and _is_markdown_separator(row):
            continue
        if first_text or row.cells[:1] == [None]:
            yield row
        elif len(row.cells) > 1 and EMPTY_ROWS_NOTE not in notes:
            notes.append(EMPTY_ROWS_NOTE)


def _is_markdown_separator(row: FileRow) -> bool:
    """Return whether a row is a Markdown code fence, or the dashes below a Markdown header."""
    texts = [text for text in row.texts if text]
    if not all(map(_MARKDOWN_SYNTAX.fullmatch, texts)):
        return False
    # A single cell of dashes could be a value.
    return len(texts) > 1 or texts[0].startswith("`")


def empty_rows_as_missing(
    rows: Iterable[FileRow], width: int, notes: list[str]
) -> Iterator[FileRow]:
    """Yield the `rows` of a file whose table has one column, treating each empty line as a missing
    value. Such a line becomes a row of `width` cells that are all None. `width` exceeds 1 only if
    empty columns come before the table's column.

    Empty lines at the end of the file are dropped instead, and a note is added to `notes`.
    """
    pending: list[FileRow] = []
    for row in rows:
        if row.n_non_empty == 0 and row.cells != [None]:
            pending.append(FileRow(row.number, [None] * width))
            continue
        yield from pending
        pending.clear()
        yield row
    if pending:
        notes.append("Skipped the empty lines at the end of the file.")


def _cell_text(cell: Value) -> str:
    """Return a cell's value as trimmed text, or "" if the value is None."""
    return "" if cell is None else tidy_text(str(cell))
