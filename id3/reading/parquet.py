"""Parquet files, whose columns come with their types."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from id3.reading.source import Source
from id3.reading.table import Batch, TableFile, tidy, tidy_text
from id3.support.errors import InputError
from id3.support.tuning import tuning
from id3.tables.dataset import check_names
from id3.tables.frames import to_column


def open_parquet(source: Source) -> TableFile:
    with _opened(source) as file:
        # pandas stores an unnamed index as a column, which its users never think of as one.
        stored = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        # It stores a named index last, where the class is looked for.
        index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        stored.sort(key=lambda name: name not in index)
    names = list(map(tidy_text, stored))
    if not names:
        raise InputError(f"{source.name} is empty: it has no columns.")
    check_names(names)

    def batches() -> Iterator[Batch]:
        with _opened(source) as file:
            for typed in file.iter_batches(
                4 * tuning.cells_in_a_file_batch // len(names), columns=stored
            ):
                yield Batch(list(map(tidy, map(to_column, typed.columns), names)), typed)

    return TableFile(source.name, names, batches, lambda row: f"row {row + 1}")


@contextmanager
def _opened(source: Source) -> Iterator[pq.ParquetFile]:
    with source.open_raw() as raw:
        try:
            yield pq.ParquetFile(raw, pre_buffer=False, buffer_size=2**20)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{source.name} is a damaged Parquet file: {error}") from None
