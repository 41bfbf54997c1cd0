"""The fast path for large delimited files, through Arrow.

Arrow knows no line numbers and no padded quotes. At the first irregular thing, the careful
reader of header.py takes over, and either copes or names the line.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from id3.data.columns.conventions import plain_pattern
from id3.data.columns.raw import RawColumn
from id3.data.files.header import EMPTY_ROWS_NOTE, Layout
from id3.data.files.source import Source
from id3.data.files.table import Batch, tidy_column
from id3.data.tables.arrow import from_arrow, to_numpy
from id3.support import progress
from id3.support.threads import thread_map
from id3.support.tuning import tuning

_PLAIN_NUMBER = f"^{plain_pattern('.')}$"
_WHOLE = "^[^.]*$"
_WHOLE_OR_THOUSANDS = _WHOLE + r"|^-?[1-9][0-9]{0,2}\.[0-9]{3}$"


class _Irregular(Exception):
    pass


@dataclass(frozen=True)
class RegularText:
    source: Source
    codec: str
    delimiter: str
    layout: Layout
    decimal: str | None  # the mark, if the user named it

    def read(self, as_text: Collection[int]) -> list[RawColumn] | None:
        progress.report(f"Reading {self.source.name}")
        try:
            with self.source.open() as stream:
                parsed = pyarrow.csv.read_csv(stream, **self._settings())
                return self._batch(parsed, as_text).columns
        except (pa.ArrowInvalid, UnicodeError, _Irregular):
            return None
        finally:
            pa.default_memory_pool().release_unused()  # or Arrow keeps it all through the fit

    def batches(self) -> Iterator[Batch]:
        rows_given = 0
        try:
            with self.source.open() as stream:
                for block in pyarrow.csv.open_csv(stream, **self._settings()):
                    parsed = pa.Table.from_batches([block])
                    batch = self._batch(parsed, range(parsed.num_columns))
                    if batch.n_rows:
                        yield batch._replace(start=rows_given)
                    rows_given += batch.n_rows
        except (pa.ArrowInvalid, UnicodeError, _Irregular):
            yield from self.layout.batches(rows_given)

    def _settings(self) -> dict[str, Any]:
        first_line = self.layout.first_line
        first = next((cells for line, cells in self.layout.lines() if line >= first_line), [])
        if len(first) <= max(self.layout.names):
            raise _Irregular
        names = list(map(str, range(len(first))))
        return {
            "read_options": pyarrow.csv.ReadOptions(
                column_names=names,
                skip_rows=first_line - 1,
                encoding=self.codec,
                block_size=max(tuning.arrow_block_bytes, 4000 * len(names)),
            ),
            "parse_options": pyarrow.csv.ParseOptions(
                delimiter=self.delimiter, newlines_in_values=True
            ),
            "convert_options": pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))
            ),
        }

    def _batch(self, parsed: pa.Table, as_text: Collection[int]) -> Batch:
        index_at = {position: index for index, position in enumerate(self.layout.names)}

        def convert(position: int) -> tuple[RawColumn, RawColumn]:
            """The column tidied, and as it was read."""
            index = index_at.get(position)
            may_be_numbers = index is not None and index not in as_text
            if may_be_numbers and (numbers := _numbers(parsed[position], self.decimal)):
                return numbers, numbers
            column = from_arrow(parsed[position])
            if any(_is_irregular(cell) for cell in column.values if isinstance(cell, str)):
                raise _Irregular
            return tidy_column(column, self.layout.names.get(position, "")), column

        every = thread_map(convert, range(parsed.num_columns), parsed.num_rows * parsed.num_columns)
        if any(any(column.values) for i, (column, _) in enumerate(every) if i not in index_at):
            raise _Irregular
        columns, as_read = map(list, zip(*(every[position] for position in index_at)))
        if all(column.blanks().any() for column in columns):
            is_empty = np.all([column.blanks() for column in columns], axis=0)
            if is_empty.any():
                self.layout.notes.append(EMPTY_ROWS_NOTE)
                filled = np.flatnonzero(~is_empty)
                columns = [column.take(filled).compact() for column in columns]
                as_read = [column.take(filled).compact() for column in as_read]
        return Batch(columns, as_read)


def _is_irregular(cell: str) -> bool:
    return "\n" in cell or "\r" in cell or "\0" in cell or (cell[0] == " " and '"' in cell)


def _numbers(column: pa.ChunkedArray, decimal: str | None) -> RawColumn | None:
    """A column of many plain numbers, parsed without making a Python string of each."""
    if not column.num_chunks or len(column.chunk(0).dictionary) < tuning.values_worth_arrow_parsing:
        return None
    texts = pa.chunked_array([chunk.dictionary for chunk in column.chunks])
    if not _all_match(texts, _PLAIN_NUMBER):
        return None
    if (decimal == "," or _all_match(texts, _WHOLE_OR_THOUSANDS)) and not _all_match(texts, _WHOLE):
        return None  # its points may not be decimal marks
    parts = []
    for chunk in column.chunks:
        filled = pc.replace_substring_regex(chunk.dictionary, "^$", "nan").cast(pa.float64())
        parts.append(to_numpy(filled, np.nan).take(to_numpy(chunk.indices, 0)))
    return RawColumn.of_numbers(np.concatenate(parts))


def _all_match(texts: pa.ChunkedArray, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(texts, f"{pattern}|^$")).as_py())
