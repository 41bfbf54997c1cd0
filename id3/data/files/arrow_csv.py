"""Reading large delimited files quickly with pyarrow.

pyarrow reports no line numbers, and does not accept spaces before a quote mark. So at the first
unusual row the reader in layout.py takes over, and either reads the row or reports its line.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from id3.data.columns.bulk_parsing import plain_pattern
from id3.data.columns.raw import RawColumn
from id3.data.files.batching import normalize_column
from id3.data.files.layout import Layout
from id3.data.files.notes import EMPTY_ROWS_NOTE
from id3.data.files.table import Batch
from id3.data.files.text import TextFile
from id3.data.tables.arrow import from_arrow, to_numpy
from id3.support import progress
from id3.support.threads import thread_map
from id3.support.tuning import tuning

_PLAIN_NUMBER = f"^{plain_pattern('.')}$"
_WITHOUT_POINT = "^[^.]*$"
_WITHOUT_POINT_OR_THOUSANDS = _WITHOUT_POINT + r"|^-?[1-9][0-9]{0,2}\.[0-9]{3}$"
# A wide table gets larger blocks, so that each still holds many rows. Chosen by judgement.
_MIN_BLOCK_BYTES_PER_COLUMN = 4000


class _NeedsPythonReader(Exception):
    """Raised when pyarrow might read part of a file differently from the csv module."""


_REASONS_TO_FALL_BACK = (pa.ArrowInvalid, UnicodeError, _NeedsPythonReader)


@dataclass(frozen=True)
class ArrowCsvReader:
    """Reads the data rows of a delimited file with pyarrow, once its header has been found."""

    text: TextFile
    delimiter: str
    layout: Layout
    # The decimal mark, if the user gave one.
    decimal: str | None

    def read(self, as_text: Collection[int]) -> list[RawColumn] | None:
        """Read the whole CSV file with pyarrow, and return a list of its columns. Return None if it
        has unusual rows, which need the slower reader that uses Python's csv module. The columns
        whose indices are in `as_text` are not parsed as numbers.
        """
        progress.report(f"Reading {self.text.name}")
        try:
            with self.text.source.open() as stream:
                parsed = pyarrow.csv.read_csv(stream, **self._pyarrow_options())
                return self._to_batch(parsed, as_text).columns
        except _REASONS_TO_FALL_BACK:
            return None
        finally:
            # Otherwise pyarrow keeps its memory during the whole fit.
            pa.default_memory_pool().release_unused()

    def batches(self) -> Iterator[Batch]:
        """Read the CSV file with pyarrow, and yield it in chunks of consecutive rows (Batch
        records), with every cell as text. If pyarrow meets an unusual row, the rest is read with
        Python's slower csv module.
        """
        n_rows_read = 0
        try:
            with self.text.source.open() as stream:
                for block in pyarrow.csv.open_csv(stream, **self._pyarrow_options()):
                    parsed = pa.Table.from_batches([block])
                    batch = self._to_batch(parsed, as_text=range(parsed.num_columns))
                    if batch.n_rows:
                        yield batch._replace(start=n_rows_read)
                    n_rows_read += batch.n_rows
        except _REASONS_TO_FALL_BACK:
            yield from self.layout.batches(skip_rows=n_rows_read)

    def _pyarrow_options(self) -> dict[str, Any]:
        """Return the keyword arguments that make pyarrow's CSV functions skip the file's header
        and read every column as dictionary-encoded text.
        """
        first_line = self.layout.first_data_line
        data_rows = (row.cells for row in self.layout.read_rows() if row.number >= first_line)
        n_columns = len(next(data_rows, []))
        if n_columns <= max(self.layout.names):
            raise _NeedsPythonReader
        names = [str(position) for position in range(n_columns)]
        return {
            "read_options": pyarrow.csv.ReadOptions(
                column_names=names,
                skip_rows=first_line - 1,
                encoding=self.text.codec,
                block_size=max(tuning.arrow_block_bytes, _MIN_BLOCK_BYTES_PER_COLUMN * n_columns),
            ),
            "parse_options": pyarrow.csv.ParseOptions(
                delimiter=self.delimiter, newlines_in_values=True
            ),
            "convert_options": pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))
            ),
        }

    def _to_batch(self, parsed: pa.Table, as_text: Collection[int]) -> Batch:
        """Convert `parsed`, an Arrow table of CSV text, to a Batch record, which holds a chunk of
        rows as a list of columns. Empty rows and empty unnamed columns are dropped. Columns with
        many distinct plain numbers are parsed, unless their index is in `as_text`.
        """
        names = self.layout.names
        may_be_numeric = {position for index, position in enumerate(names) if index not in as_text}

        def convert_column(position: int) -> tuple[RawColumn, RawColumn]:
            """Return two versions of the column at `position` in the enclosing method's Arrow
            table: one with its text trimmed and Unicode-normalised, and one exactly as in the file.
            If the column can be parsed quickly as plain numbers, both hold those numbers.
            """
            if position in may_be_numeric:
                numbers = _parse_plain_numbers(parsed[position], self.decimal)
                if numbers is not None:
                    return numbers, numbers
            column = from_arrow(parsed[position])
            if any(_may_be_misquoted(cell) for cell in column.values if isinstance(cell, str)):
                raise _NeedsPythonReader
            return normalize_column(column, names.get(position, "")), column

        n_cells = parsed.num_rows * parsed.num_columns
        converted = thread_map(convert_column, range(parsed.num_columns), n_cells)
        for position, (column, _) in enumerate(converted):
            if position not in names and any(column.values):
                raise _NeedsPythonReader  # That reader reports cells that have no column name.
        columns = [converted[position][0] for position in names]
        as_read = [converted[position][1] for position in names]
        return self._without_empty_rows(Batch(columns, as_read))

    def _without_empty_rows(self, batch: Batch) -> Batch:
        """Return `batch`, a chunk of the file's rows, without the rows whose cells are all missing.
        If any are dropped, add a note for the user to `self.layout.notes`.
        """
        if not all(column.is_missing().any() for column in batch.columns):
            return batch
        is_empty = np.all([column.is_missing() for column in batch.columns], axis=0)
        if not is_empty.any():
            return batch
        self.layout.notes.append(EMPTY_ROWS_NOTE)
        kept_rows = np.flatnonzero(~is_empty)
        columns = [column.take(kept_rows).compact() for column in batch.columns]
        as_read = [column.take(kept_rows).compact() for column in batch.as_read]
        return Batch(columns, as_read)


def _may_be_misquoted(cell: str) -> bool:
    """Return whether pyarrow may have read a CSV cell differently from Python's csv module. That is
    so if it holds a line break or a NUL character, or if it starts with a space and holds a quote
    mark.
    """
    return "\n" in cell or "\r" in cell or "\0" in cell or (cell[0] == " " and '"' in cell)


def _parse_plain_numbers(column: pa.ChunkedArray, decimal: str | None) -> RawColumn | None:
    """Parse an Arrow text column as numbers. Return None unless it has many different values and
    all are unambiguous plain numbers. `decimal` is the decimal mark, if the user gave one.

    This avoids making a Python string for each value.
    """
    if not column.num_chunks or len(column.chunk(0).dictionary) < tuning.values_worth_arrow_parsing:
        return None
    texts = pa.chunked_array([chunk.dictionary for chunk in column.chunks])
    if not _all_match(texts, _PLAIN_NUMBER):
        return None
    points_may_mark_thousands = decimal == "," or _all_match(texts, _WITHOUT_POINT_OR_THOUSANDS)
    if points_may_mark_thousands and not _all_match(texts, _WITHOUT_POINT):
        return None
    pieces = []
    for chunk in column.chunks:
        values = pc.replace_substring_regex(chunk.dictionary, "^$", "nan").cast(pa.float64())
        pieces.append(to_numpy(values, np.nan).take(to_numpy(chunk.indices, 0)))
    return RawColumn.of_numbers(np.concatenate(pieces))


def _all_match(texts: pa.ChunkedArray, pattern: str) -> bool:
    """Return whether every non-empty string in `texts` matches the regular expression `pattern`."""
    return bool(pc.all(pc.match_substring_regex(texts, f"{pattern}|^$")).as_py())
