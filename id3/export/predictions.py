"""Write classified rows as CSV or Parquet, one batch of rows at a time."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import IO, Any, NamedTuple

import numpy as np

from id3.data.cells.values import Value
from id3.data.columns.raw import RawColumn
from id3.data.files.table import Batch, TableFile
from id3.support.arrays import Array
from id3.support.display import escape_unprintable

# A spreadsheet may run a cell that starts in this way as a formula.
_FORMULA_START = re.compile(r"\s*[=@+\-＝＠＋－].|[\t\r]", re.DOTALL)
# Signs followed by at most a number and a word, such as -1, -ve or -5 °C. This text cannot call a
# function or refer to another cell, so it is left as it is.
_HARMLESS_SIGNED_TEXT = re.compile(
    r"[-+/ ]+(?:\d[\d.,' ]*(?:[eE][-+]?\d+)?|\.\d+)?(?:[^\W\d]|[ %°])*"
)
_LINES_OF_PLAIN_NUMBERS = re.compile(r"(?:-?[0-9.]*+\n)*+")
# Significant digits are used, and not decimal places, so that a small probability is never 0.
_PROBABILITY_FORMAT = ".6g"


class ClassifiedBatch(NamedTuple):
    """The columns of some consecutive rows of the output."""

    # The input's columns, unchanged. They are RawColumns, or Arrow arrays from a Parquet file.
    kept: list[Any]
    # The new columns. A float array has probabilities. An integer array has segment numbers, with
    # 0 for a row that is in no segment.
    added: list[RawColumn | Array]


class PassedColumns:
    """The columns of the input table that are copied unchanged to the output."""

    def __init__(self, table: TableFile, wanted: Sequence[str], as_parquet: bool) -> None:
        """Choose the columns of the input table to copy to the output, beside the predictions.
        `wanted` has their names, or is empty to copy every column. `as_parquet` says whether the
        output is a Parquet file.
        """
        all_names = table.names_as_read or table.names
        if wanted:
            self._positions = [all_names.index(name) for name in dict.fromkeys(wanted)]
        else:
            self._positions = list(range(len(all_names)))
        self.names = [all_names[position] for position in self._positions]
        self._input_schema = table.arrow_schema

        # The columns' types are kept only when both the input and the output are Parquet.
        self.arrow_schema = None
        if as_parquet and self._input_schema is not None:
            import pyarrow as pa

            # Metadata from pandas describes the whole table, so it is wrong for a selection.
            metadata = None if wanted else self._input_schema.metadata
            self.arrow_schema = pa.schema(map(self._input_schema.field, self._positions), metadata)

    def cells(self, batch: Batch, rows: Array) -> list[Any]:
        """Return a list with the cells of each input column that is copied to the output. `batch`
        is a chunk of the input file, and `rows` has the indices of consecutive rows in it. Each
        item is a RawColumn, or an Arrow array if both the input and the output are Parquet.
        """
        if self._input_schema is None:
            if len(rows) == 0:
                return [RawColumn.of([])] * len(self.names)
            columns = batch.as_read or batch.columns
            return [columns[position].take(rows).compact() for position in self._positions]

        from id3.data.tables.arrow import as_exact_text

        if len(rows) == 0:
            arrow_table = self._input_schema.empty_table()
        else:
            arrow_table = batch.as_read.slice(rows[0], len(rows))
        arrays = [arrow_table.column(position) for position in self._positions]
        if self.arrow_schema is not None:
            return arrays
        fields = map(self._input_schema.field, self._positions)
        return list(map(as_exact_text, fields, arrays))


def as_spreadsheet_text(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would otherwise run as a formula.

    >>> as_spreadsheet_text("=1+1"), as_spreadsheet_text("-5")
    ("'=1+1", '-5')
    """
    if _FORMULA_START.match(cell) and not _HARMLESS_SIGNED_TEXT.fullmatch(cell):
        return f"'{cell}"
    return cell


def write_csv(
    file: IO[bytes],
    names: Sequence[str],
    batches: Iterable[ClassifiedBatch],
    verbatim: bool,
    to_screen: bool,
) -> None:
    """Write rows and their predictions to a binary file as CSV, under a header with the column
    `names`. `batches` yields the rows in chunks. Text that looks like a spreadsheet formula gets a
    leading apostrophe, unless `verbatim` is true. With `to_screen`, control characters are escaped
    to protect the terminal.
    """
    format_value = partial(_csv_field, verbatim, to_screen)
    # The header is written with the first batch, so that an invalid table gives no output at all.
    header = [",".join(map(format_value, names))]
    for batch in batches:
        columns = [_csv_fields(column, format_value) for column in [*batch.kept, *batch.added]]
        rows = map(",".join, zip(*columns))
        text = "\n".join([*header, *rows, ""])
        file.write(text.encode(errors="backslashreplace"))
        header = []


def _csv_field(verbatim: bool, to_screen: bool, value: Value) -> str:
    """Return one value as a CSV field, quoted if necessary. Text that looks like a spreadsheet
    formula gets a leading apostrophe, unless `verbatim` is true. With `to_screen`, control
    characters are escaped.
    """
    if not isinstance(value, str):
        return "" if value is None else str(value)
    if not verbatim:
        value = as_spreadsheet_text(value)
    if to_screen:
        value = escape_unprintable(value, keep="\n\t")
    # On long text, these tests are several times faster than a regular expression.
    has_delimiter = "," in value or ";" in value or "\t" in value
    if has_delimiter or '"' in value or "\n" in value or "\r" in value or value != value.strip():
        return '"' + value.replace('"', '""') + '"'
    return value


def _csv_fields(column: RawColumn | Array, format_value: Callable[[Value], str]) -> list[Any]:
    """Return a list with the CSV text of each cell in one output column. `format_value` converts a
    cell to that text. It is not used if the column holds only plain numbers, which need no quotes.
    """
    if isinstance(column, np.ndarray):
        return _format_probabilities_or_segments(column)
    column = column.listed()
    texts = ["" if value is None else str(value) for value in column.values]
    # One match on all the values shows whether they are numbers, which need no quotes or escapes.
    lines = "\n".join(texts) + "\n"
    if _LINES_OF_PLAIN_NUMBERS.fullmatch(lines) and lines.count("\n") == len(texts):
        return column.with_values(texts).cells()
    return column.with_values(map(format_value, column.values)).cells()


def _format_probabilities_or_segments(column: Array) -> list[str]:
    """Return a list with the CSV text of each number in an array. Floats are probabilities, and are
    written with six significant digits. Integers are leaf numbers ("segments"), and 0 is written as
    "" because it means that the row reached no leaf.
    """
    has_probabilities = column.dtype.kind == "f"
    number_format = _PROBABILITY_FORMAT if has_probabilities else "d"
    texts = np.full(len(column), "0" if has_probabilities else "", object)
    nonzero_rows = column.nonzero()[0]
    distinct_values, value_indices = np.unique(column[nonzero_rows], return_inverse=True)
    distinct_texts = [format(value, number_format) for value in distinct_values.tolist()]
    texts[nonzero_rows] = np.array(distinct_texts, object)[value_indices]
    return texts.tolist()


def write_parquet(
    file: IO[bytes], names: Sequence[str], batches: Iterable[ClassifiedBatch], kept_schema: Any
) -> None:
    """Write rows and their predictions to a Parquet file whose columns have the given `names`.
    `batches` yields the rows in chunks. `kept_schema` is the Arrow schema of the columns that are
    copied from the input, or None to write those columns as text.
    """
    import pyarrow.parquet as pq

    tables = (_to_arrow_table(batch, names, kept_schema) for batch in batches)
    first_table = next(tables)
    with pq.ParquetWriter(file, first_table.schema) as writer:
        for table in chain([first_table], tables):
            writer.write_table(table)


def _to_arrow_table(batch: ClassifiedBatch, names: Sequence[str], kept_schema: Any) -> Any:
    """Return a chunk of classified rows as an Arrow table with the given column `names`. The
    columns copied from the input come first, and then the predictions. `kept_schema` is the Arrow
    schema of the copied columns, or None to store them as text.
    """
    import pyarrow as pa

    added = [_to_arrow_array(column, as_text=False) for column in batch.added]
    if kept_schema is None:
        kept = [_to_arrow_array(column, as_text=True) for column in batch.kept]
        return pa.table([*kept, *added], list(names))
    added_names = names[len(kept_schema) :]
    added_fields = [pa.field(name, array.type) for name, array in zip(added_names, added)]
    schema = pa.schema([*kept_schema, *added_fields], kept_schema.metadata)
    return pa.table([*batch.kept, *added], schema=schema)


def _to_arrow_array(column: RawColumn | Array, as_text: bool) -> Any:
    """Return one output column as an Arrow array. A NumPy array holds probabilities, or leaf
    numbers in which 0 becomes null. A RawColumn holds cells of any type, which become strings if
    `as_text` is true or if any of them is text.
    """
    import pyarrow as pa

    if not isinstance(column, RawColumn):
        has_probabilities = column.dtype.kind == "f"
        return pa.array(column, mask=None if has_probabilities else column == 0)
    values = column.values
    if as_text or len(values) == 0 or any(isinstance(value, str) for value in values):
        texts = [None if value in (None, "") else str(value) for value in values]
        return pa.array(texts, pa.string()).take(column.codes)
    return pa.array(values).take(column.codes)
