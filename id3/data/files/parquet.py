"""Parquet files, whose columns come with their types."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from id3.data.cells.spelling import tidy_text
from id3.data.files.source import Source
from id3.data.files.table import Batch, TableFile, tidy_column
from id3.data.tables.arrow import from_field
from id3.support.errors import InputError
from id3.support.tuning import tuning

_UNNAMED_INDEX = "__index_level_"


def open_parquet(source: Source) -> TableFile:
    with _opened(source) as file:
        in_file = file.schema_arrow
    schema, steps = _with_range_index(in_file)
    # pandas stores its index last, where the class is looked for.
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    schema = pa.schema(sorted(schema, key=lambda field: field.name not in index), schema.metadata)
    # Its users never think of an unnamed index as a column.
    columns = {name for name in in_file.names if not name.startswith(_UNNAMED_INDEX)}
    stored = [name for name in schema.names if name in columns]
    names = list(map(tidy_text, stored))

    def batches() -> Iterator[Batch]:
        done = 0
        with _opened(source) as file:
            for typed in file.iter_batches(4 * tuning.cells_in_a_file_batch // len(names) + 1):
                arrays = dict(zip(typed.schema.names, typed.columns))
                columns = (from_field(schema.field(name), arrays[name]) for name in stored)
                if steps:
                    labels = steps["start"] + steps["step"] * np.arange(done, done + len(typed))
                    buffers = [None, pa.py_buffer(labels)]
                    arrays[index[0]] = pa.Array.from_buffers(pa.int64(), len(typed), buffers)
                as_read = pa.record_batch([arrays[name] for name in schema.names], schema=schema)
                yield Batch(list(map(tidy_column, columns, names)), as_read, done)
                done += len(typed)

    return TableFile(
        source.name,
        names,
        batches,
        lambda row: f"{source.name}, row {row + 1}",
        names_as_read=["" if name == f"{_UNNAMED_INDEX}0__" else name for name in schema.names],
        arrow_schema=schema,
    )


def _with_range_index(schema: pa.Schema) -> tuple[pa.Schema, dict[str, Any] | None]:
    """pandas stores an index of even steps as a remark. Output needs it as a column."""
    pandas = schema.pandas_metadata or {}
    steps = next((each for each in pandas.get("index_columns", []) if isinstance(each, dict)), None)
    if not steps or (steps["name"], steps["start"], steps["step"]) == (None, 0, 1):
        return schema, None
    is_named = steps["name"] is not None and str(steps["name"]) not in schema.names
    name = str(steps["name"]) if is_named else f"{_UNNAMED_INDEX}0__"
    pandas["index_columns"] = [name]
    types = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
    pandas["columns"].append({"name": steps["name"], "field_name": name} | types)
    schema = schema.with_metadata(schema.metadata | {b"pandas": json.dumps(pandas)})
    return schema.append(pa.field(name, pa.int64())), steps


@contextmanager
def _opened(source: Source) -> Iterator[pq.ParquetFile]:
    with source.open_raw() as raw:
        try:
            yield pq.ParquetFile(raw, pre_buffer=False, buffer_size=2**20)
        except (pa.ArrowException, OSError) as error:
            raise InputError(
                f"{source.name} is a damaged Parquet file ({error}). Download or save the "
                "file again."
            ) from None
