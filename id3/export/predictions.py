"""Writing classified rows, a batch at a time, as CSV or Parquet."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import IO, Any, NamedTuple

import numpy as np

from id3.data.cells.values import Value
from id3.data.columns.raw import RawColumn
from id3.data.files.table import Batch, TableFile
from id3.support.arrays import Array
from id3.support.display import escape_unprintable

_FORMULA = re.compile(r"\s*[=@+\-＝＠＋－].|[\t\r]", re.DOTALL)
# Signs, then at most a number or a word: -1, +, -ve, -5 °C. Neither can call or refer to anything.
_SIGNED_LABEL = re.compile(r"[-+/ ]+(?:\d[\d.,' ]*(?:[eE][-+]?\d+)?|\.\d+)?(?:[^\W\d]|[ %°])*")
_ONLY_FIGURES = re.compile(r"(?:-?[0-9.]*+\n)*+")


class ClassifiedBatch(NamedTuple):
    """Some rows of the output."""

    kept: list[Any]  # the input's columns, untouched: RawColumns, or Arrow arrays for Parquet
    added: list[RawColumn | Array]  # an array holds probabilities, or segments with 0 for none


class PassedColumns:
    """The input's columns that go through to the output: those named, or else all."""

    def __init__(self, table: TableFile, wanted: Sequence[str], as_parquet: bool) -> None:
        every = table.names_as_read or table.names
        self._positions = list(
            map(every.index, dict.fromkeys(wanted)) if wanted else range(len(every))
        )
        self.names = [every[position] for position in self._positions]
        self._stored = table.arrow_schema
        self.arrow_schema = None  # of the columns, if they go from one Parquet file to another
        if as_parquet and self._stored is not None:
            import pyarrow as pa

            # What pandas noted of the whole table, such as its index, is untrue of a part.
            notes = None if wanted else self._stored.metadata
            self.arrow_schema = pa.schema(map(self._stored.field, self._positions), notes)

    def cells(self, batch: Batch, rows: Array) -> list[Any]:
        """The columns of some consecutive rows."""
        if self._stored is None:
            if not len(rows):
                return [RawColumn.of([])] * len(self.names)
            columns = batch.as_read or batch.columns
            return [columns[position].take(rows).compact() for position in self._positions]
        from id3.data.tables.arrow import as_exact_text

        typed = batch.as_read.slice(rows[0], len(rows)) if len(rows) else self._stored.empty_table()
        arrays = [typed.column(position) for position in self._positions]
        if self.arrow_schema is not None:
            return arrays
        return list(map(as_exact_text, map(self._stored.field, self._positions), arrays))


def as_spreadsheet_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _SIGNED_LABEL.fullmatch(cell) else cell


def write_csv(
    file: IO[bytes],
    names: Sequence[str],
    batches: Iterable[ClassifiedBatch],
    verbatim: bool,
    to_screen: bool,
) -> None:
    def spell(value: Value) -> str:
        if not isinstance(value, str):
            return "" if value is None else str(value)
        if not verbatim:
            value = as_spreadsheet_text(value)
        if to_screen:
            value = escape_unprintable(value, keep="\n\t")
        # On long text, such as a reason, this is several times as quick as a regular expression.
        has_delimiter = "," in value or ";" in value or "\t" in value
        if (
            has_delimiter
            or '"' in value
            or "\n" in value
            or "\r" in value
            or value != value.strip()
        ):
            return '"' + value.replace('"', '""') + '"'
        return value

    def spell_column(column: RawColumn | Array) -> list[Any]:
        if isinstance(column, np.ndarray):
            return _figures(column)
        column = column.listed()
        texts = ["" if value is None else str(value) for value in column.values]
        lines = "\n".join(texts) + "\n"
        needs_no_care = _ONLY_FIGURES.fullmatch(lines) and lines.count("\n") == len(texts)
        return column.with_values(texts if needs_no_care else map(spell, column.values)).cells()

    # The header waits for the first batch, so that a table that is refused prints nothing.
    header = [",".join(map(spell, names))]
    for kept, added in batches:
        lines = [*header, *map(",".join, zip(*map(spell_column, [*kept, *added]))), ""]
        file.write("\n".join(lines).encode(errors="backslashreplace"))
        header = []


def _figures(column: Array) -> list[str]:
    """Segments, or probabilities to six significant digits, so that a small one is never 0."""
    zero, form = ("0", ".6g") if column.dtype.kind == "f" else ("", "d")
    texts = np.full(len(column), zero, object)
    held = column.nonzero()[0]
    distinct, position = np.unique(column[held], return_inverse=True)
    texts[held] = np.array([format(each, form) for each in distinct.tolist()], object)[position]
    return texts.tolist()


def write_parquet(
    file: IO[bytes], names: Sequence[str], batches: Iterable[ClassifiedBatch], stored: Any
) -> None:
    """`stored` is the schema of the columns kept from a Parquet file. Others are kept as text."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    def to_arrow(column: Any, as_text: bool) -> Any:
        if not isinstance(column, RawColumn):
            return pa.array(column, mask=None if column.dtype.kind == "f" else column == 0)
        if as_text or not len(column.values) or any(isinstance(v, str) for v in column.values):
            texts = [None if value in (None, "") else str(value) for value in column.values]
            return pa.array(texts, pa.string()).take(column.codes)
        return pa.array(column.values).take(column.codes)

    def to_block(batch: ClassifiedBatch) -> Any:
        added = [to_arrow(column, False) for column in batch.added]
        if stored is None:
            return pa.table([*(to_arrow(c, True) for c in batch.kept), *added], list(names))
        fields = (pa.field(name, c.type) for name, c in zip(names[len(stored) :], added))
        return pa.table(
            [*batch.kept, *added], schema=pa.schema([*stored, *fields], stored.metadata)
        )

    blocks = map(to_block, batches)
    first = next(blocks)
    with pq.ParquetWriter(file, first.schema) as writer:
        for block in chain([first], blocks):
            writer.write_table(block)
