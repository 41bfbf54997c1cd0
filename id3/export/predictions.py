"""Writing classified rows, a batch at a time, as CSV or Parquet."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from id3.reading.numbers import parse_in_bulk
from id3.reading.table import Batch
from id3.support.display import visible
from id3.support.values import Value
from id3.tables.raw import RawColumn

_FORMULA = re.compile(r"\s*[=@+\-＝＠＋－].|[\t\r]", re.DOTALL)
# Signs, then at most a number or a word: -1, +, -ve, -5 °C. Neither can call or refer to anything.
_SIGNED_LABEL = re.compile(r"[-+/ ]+(?:\d[\d.,' ]*(?:[eE][-+]?\d+)?|\.\d+)?(?:[^\W\d]|[ %°])*")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^\s|\s$')


def as_spreadsheet_text(cell: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _SIGNED_LABEL.fullmatch(cell) else cell


def write_csv(
    file: IO[bytes], names: Sequence[str], batches: Iterable[Batch], verbatim: bool, to_screen: bool
) -> None:
    def spell(value: Value) -> str:
        if not isinstance(value, str):
            return "" if value is None else str(value)
        if not verbatim:
            value = as_spreadsheet_text(value)
        if to_screen:
            value = visible(value, keep="\n\t")
        return '"' + value.replace('"', '""') + '"' if _NEEDS_QUOTES.search(value) else value

    def spell_column(column: RawColumn) -> list[Value]:
        if parse_in_bulk(list(column.values), ".") is not None:  # plain numbers need no care
            return column.with_values(value or "" for value in column.values).cells()
        return column.with_values(map(spell, column.values)).cells()

    # The header waits for the first batch, so that a table that is refused prints nothing.
    header = [",".join(map(spell, names))]
    for batch in batches:
        columns = (column.listed() for column in batch.columns)
        cells = map(spell_column, columns)
        lines = [*header, *map(",".join, zip(*cells)), ""]
        file.write("\n".join(lines).encode(errors="backslashreplace"))
        header = []


def write_parquet(
    file: IO[bytes], names: Sequence[str], batches: Iterable[Batch], n_inputs: int
) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def to_arrow(column: RawColumn, as_text: bool) -> Any:
        values = column.values
        if isinstance(values, list) and (as_text or any(isinstance(v, str) for v in values)):
            return pa.array([v if v is None else str(v) for v in values], pa.string()).take(
                column.codes
            )
        return pa.array(values).take(column.codes)

    def tables() -> Iterator[Any]:
        for columns, typed in batches:
            inputs = typed.columns if typed else [to_arrow(c, True) for c in columns[:n_inputs]]
            yield pa.table(
                [*inputs, *(to_arrow(c, False) for c in columns[n_inputs:])], list(names)
            )

    every = tables()
    first = next(every)
    with pq.ParquetWriter(file, first.schema) as writer:
        writer.write_table(first)
        for table in every:
            writer.write_table(table)
