"""Turning rows of cells into batches of columns with normalised text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from id3.data.cells.text import tidy_text
from id3.data.cells.values import Value
from id3.data.columns.raw import RawColumn
from id3.data.files.table import Batch, TableFile
from id3.support import limits, progress
from id3.support.errors import quote
from id3.support.tuning import tuning

# The number of a row's line or record in its file, and the row's cells.
NumberedRow = tuple[int, list[Value]]


def rows_to_batches(
    file_name: str, rows: Iterable[NumberedRow], names: dict[int, str], start: int = 0
) -> Iterator[Batch]:
    """Yield a file's rows in chunks, each a Batch record that stores its rows column by column.
    `rows` yields (line number, cells), and the first `start` rows are skipped. `names` maps a
    cell's position in a row to its column's name, and cells at other positions are dropped.
    """
    rows_per_batch = tuning.cells_in_a_file_batch // len(names) + 1
    unread_rows = (cells for _, cells in islice(rows, start, None))
    while cells_by_column := list(zip(*islice(unread_rows, rows_per_batch))):
        end = start + len(cells_by_column[0])
        progress.report(f"Reading {file_name}: {end:,} rows")
        as_read = [RawColumn.of(cells_by_column[position]) for position in names]
        columns = list(map(normalize_column, as_read, names.values()))
        yield Batch(columns, as_read, start)
        start = end


def table_from_rows(
    file_name: str, names: list[str], row_word: str, rows: Sequence[NumberedRow]
) -> TableFile:
    """Wrap rows that are already in memory in a TableFile, the common interface to all file
    formats. `names` are the column names, and each of `rows` is (its number in the file, its
    cells). `row_word` is what messages call a row, such as "line" or "record".
    """

    def locate(row: int) -> str:
        """Return where the row with index `row` is in the file, as in "t.json, record 3"."""
        number, _ = rows[row]
        return f"{file_name}, {row_word} {number}"

    names = [tidy_text(name) for name in names]
    batches = partial(rows_to_batches, file_name, rows, dict(enumerate(names)))
    return TableFile(file_name, names, batches, locate)


def normalize_column(column: RawColumn, name: str) -> RawColumn:
    """Return a column with its text trimmed and Unicode-normalised, and empty text as missing.

    A cell that is longer than the limit raises InputError, which mentions the column's `name`.
    """
    if isinstance(column.values, np.ndarray):
        return column
    texts = (value for value in column.values if isinstance(value, str))
    longest = max(texts, key=len, default="")
    description = f"{quote(longest)} in column {quote(name)}"
    limits.check(description, len(longest), "characters", limits.CELL_CHARACTERS)

    values = [
        (tidy_text(value) or None) if isinstance(value, str) else value for value in column.values
    ]
    order = tuple(tidy_text(value) if isinstance(value, str) else value for value in column.order)
    return replace(column, declared_categorical=False, order=order).rewritten(values)
