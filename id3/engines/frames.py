"""Reading a DuckDB relation or a Spark DataFrame into chunks. Both provide Arrow batches."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pyarrow as pa

from id3.data.tables.frames import to_column
from id3.data.tables.sample_weights import checked_weights
from id3.engines.parts import Chunk, Parts, stored_on_disk
from id3.engines.spark import stored_in_spark
from id3.support.errors import InputError, quote
from id3.support.tuning import tuning

# Values take more memory than their codes, so a chunk is smaller than a block. Chosen by judgement.
_CHUNKS_PER_BLOCK = 4


@contextmanager
def parts_of(frame: Any, target: str, weight: str | None) -> Iterator[Parts]:
    """Return a context manager that reads `frame`, a DuckDB relation or a Spark DataFrame, and
    stores its rows in chunks on disk or in Spark's cache. The `with` block gets a Parts object,
    which runs functions on those chunks. `target` and `weight` name the class and weight columns.

    An error in the engine's query becomes an InputError.
    """
    rows_per_block = tuning.cells_in_a_block // len(frame.columns) + 1
    rows_per_chunk = rows_per_block // _CHUNKS_PER_BLOCK + 1
    to_chunks = partial(
        _batches_to_chunks,
        names=frame.columns,
        target=target,
        weight=weight,
        min_rows=rows_per_chunk,
    )
    if hasattr(frame, "mapInArrow"):
        with stored_in_spark(frame, to_chunks) as parts:
            yield parts
    else:
        with stored_on_disk(to_chunks(_read_duckdb_batches(frame, rows_per_chunk))) as parts:
            yield parts


def _batches_to_chunks(
    batches: Iterator[pa.RecordBatch],
    names: list[str],
    target: str,
    weight: str | None,
    min_rows: int,
) -> Iterator[Chunk]:
    """Combine Arrow record `batches` into groups of at least `min_rows` rows, and yield each as a
    Chunk record of columns and row weights. The last may be smaller. `names` are the column names,
    and `weight` names the column of weights. Raise InputError if the class column `target` has a
    missing value.
    """
    for first_batch in batches:
        joined = [first_batch]
        n_rows = len(first_batch)
        while n_rows < min_rows and (batch := next(batches, None)) is not None:
            joined.append(batch)
            n_rows += len(batch)
        if n_rows == 0:
            continue
        arrays = pa.Table.from_batches(joined).columns
        columns = dict(zip(names, map(to_column, arrays)))
        weights = None if weight is None else columns.pop(weight).cells()
        if columns[target].is_missing().any():
            raise InputError(
                f"Column {quote(target)} has rows with no class. Filter out those rows before "
                "fitting."
            )
        yield Chunk(columns, checked_weights(weights, n_rows, may_all_be_zero=True))


def _read_duckdb_batches(relation: Any, rows_per_batch: int) -> Iterator[pa.RecordBatch]:
    """Run a DuckDB relation's query and yield Arrow batches. A failure raises InputError."""
    import duckdb

    try:
        with relation.to_arrow_reader(rows_per_batch) as reader:
            yield from reader
    except (duckdb.Error, OSError) as error:  # Arrow reports an error in a later batch as OSError.
        first_line = str(error).splitlines()[0]
        raise InputError(f"DuckDB could not run the query: {first_line}") from error
