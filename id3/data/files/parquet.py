"""Reading Parquet files, including the index that pandas stores in them."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from id3.data.cells.text import tidy_text
from id3.data.files.batching import normalize_column
from id3.data.files.source import Source
from id3.data.files.table import Batch, TableFile
from id3.data.tables.arrow import from_field
from id3.support.errors import InputError
from id3.support.tuning import tuning

# pandas stores an index that has no name under these names.
_UNNAMED_INDEX_PREFIX = "__index_level_"
_UNNAMED_INDEX = "__index_level_0__"
# Typed cells take less memory than text, so batches can be larger. Chosen by judgement.
_BATCH_SIZE_FACTOR = 4
# With a read buffer, pyarrow does not load a whole column of a row group at once.
_READ_BUFFER_BYTES = 2**20

# How pandas describes a RangeIndex in a file's metadata: its "name", "start" and "step".
RangeIndex = dict[str, Any]


def open_parquet(source: Source) -> TableFile:
    """Open a Parquet file as a TableFile. A named pandas index becomes the first column."""
    with _open_with_pyarrow(source) as file:
        stored_schema = file.schema_arrow
    schema = stored_schema
    range_index = _find_range_index(schema)
    if range_index:
        schema = _add_range_index_field(schema, range_index)

    # pandas stores its index last, where it would be taken as the class.
    index_names = (schema.pandas_metadata or {}).get("index_columns", [])
    index_first = sorted(schema, key=lambda field: field.name not in index_names)
    schema = pa.schema(index_first, schema.metadata)

    # An unnamed index is copied to the output, but is not a column to learn from.
    usable = {name for name in stored_schema.names if not name.startswith(_UNNAMED_INDEX_PREFIX)}
    stored_names = [name for name in schema.names if name in usable]
    names = [tidy_text(name) for name in stored_names]

    def read_batches() -> Iterator[Batch]:
        """Yield the enclosing function's Parquet file in chunks of consecutive rows. Each is a
        Batch record that holds both the converted columns and the original Arrow data.
        """
        rows_per_batch = _BATCH_SIZE_FACTOR * tuning.cells_in_a_file_batch // len(names) + 1
        start = 0
        with _open_with_pyarrow(source) as file:
            for stored in file.iter_batches(rows_per_batch):
                arrays = dict(zip(stored.schema.names, stored.columns))
                if range_index:
                    arrays[index_names[0]] = _range_index_values(range_index, start, len(stored))
                columns = (from_field(schema.field(name), arrays[name]) for name in stored_names)
                as_read = pa.record_batch([arrays[name] for name in schema.names], schema=schema)
                yield Batch(list(map(normalize_column, columns, names)), as_read, start)
                start += len(stored)

    return TableFile(
        source.name,
        names,
        read_batches,
        locate=lambda row: f"{source.name}, row {row + 1}",
        names_as_read=["" if name == _UNNAMED_INDEX else name for name in schema.names],
        arrow_schema=schema,
    )


def _find_range_index(schema: pa.Schema) -> RangeIndex | None:
    """Return the dict ("name", "start", "step") that describes a pandas RangeIndex in the metadata
    of an Arrow `schema`. Return None if there is none, or if it is the default unnamed index 0, 1,
    2 and so on.
    """
    for index in (schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict):
            is_default = index["name"] is None and index["start"] == 0 and index["step"] == 1
            return None if is_default else index
    return None


def _add_range_index_field(schema: pa.Schema, index: RangeIndex) -> pa.Schema:
    """Return `schema` with an extra integer column for a pandas RangeIndex, and with its pandas
    metadata changed to make that column the index.
    """
    has_usable_name = index["name"] is not None and str(index["name"]) not in schema.names
    name = str(index["name"]) if has_usable_name else _UNNAMED_INDEX
    metadata = schema.pandas_metadata
    metadata["index_columns"] = [name]
    metadata["columns"].append(
        {
            "name": index["name"],
            "field_name": name,
            "pandas_type": "int64",
            "numpy_type": "int64",
            "metadata": None,
        }
    )
    schema = schema.with_metadata(schema.metadata | {b"pandas": json.dumps(metadata)})
    return schema.append(pa.field(name, pa.int64()))


def _range_index_values(index: RangeIndex, first_row: int, n_rows: int) -> pa.Array:
    """Return an Arrow array of the row labels for `n_rows` rows, starting at `first_row`. `index`
    is the dict, with a "start" and a "step", that pandas stores in a Parquet file to describe
    evenly spaced labels.
    """
    rows = np.arange(first_row, first_row + n_rows)
    labels = index["start"] + index["step"] * rows
    return pa.Array.from_buffers(pa.int64(), n_rows, [None, pa.py_buffer(labels)])


@contextmanager
def _open_with_pyarrow(source: Source) -> Iterator[pq.ParquetFile]:
    """Open a Parquet file for a `with` block, and turn pyarrow's read errors into InputError."""
    with source.open_raw() as stream:
        try:
            yield pq.ParquetFile(stream, pre_buffer=False, buffer_size=_READ_BUFFER_BYTES)
        except (pa.ArrowException, OSError) as error:
            raise InputError(
                f"{source.name} is a damaged Parquet file ({error}). Download or save the file "
                "again."
            ) from None
