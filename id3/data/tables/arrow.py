"""Arrow columns to RawColumns.

Buffers are read directly because `to_numpy` and `pa.array` import pandas where it is installed,
which would double the time that a command takes to start.
"""

import json
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from id3.data.cells.values import to_plain_value
from id3.data.columns.raw import FEW_ROWS, RawColumn
from id3.support.arrays import Array

_FIRST_DAY, _LAST_DAY = -719_161, 2_932_895  # since 1970, with a day to spare for time zones


def from_arrow(column: pa.ChunkedArray) -> RawColumn:
    """A column's values as they are given, with their order if its type declares one."""
    raw = _cells(_within_python(column))
    if raw.declared_categorical and column.type.ordered and column.num_chunks:
        order = map(to_plain_value, column.unify_dictionaries().chunk(0).dictionary.to_pylist())
        return replace(raw, order=tuple(value for value in order if value is not None))
    return raw


def _within_python(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Databases write "never" as an infinite date. It becomes Python's first day, or its last."""
    if not (pa.types.is_date32(column.type) or pa.types.is_timestamp(column.type)):
        return column
    is_date = pa.types.is_date32(column.type)
    ticks = column.cast(pa.int32() if is_date else pa.int64())
    in_a_day = 1 if is_date else 86_400 * 1000 ** ["s", "ms", "us", "ns"].index(column.type.unit)
    least, greatest = (day * in_a_day for day in (_FIRST_DAY, _LAST_DAY))
    low, high = (each or 0 for each in pc.min_max(ticks).as_py().values())
    if least <= low and high <= greatest:
        return column
    ticks = pc.max_element_wise(ticks, pa.scalar(least, ticks.type), skip_nulls=False)
    ticks = pc.min_element_wise(ticks, pa.scalar(greatest, ticks.type), skip_nulls=False)
    return ticks.cast(column.type)


def _cells(column: pa.ChunkedArray) -> RawColumn:
    if pa.types.is_interval(column.type):
        spans = RawColumn.of(column.to_pylist())
        return spans.rewritten([span and to_plain_value(_duration(*span)) for span in spans.values])  # type: ignore[misc]
    if getattr(column.type, "extension_name", "") == "pandas.period":
        return _periods(column, column.type.freq)
    declared = pa.types.is_dictionary(column.type)
    if len(column) > FEW_ROWS and not pa.types.is_null(column.type):
        # Arrow cannot find the different values of lists, UUIDs and some others.
        with suppress(pa.ArrowNotImplementedError):
            return _many_cells(column, declared)
    few = RawColumn.of([to_plain_value(cell) for cell in column.to_pylist()])
    return RawColumn(few.values, few.codes, declared)


def _many_cells(column: pa.ChunkedArray, declared: bool) -> RawColumn:
    if pa.types.is_floating(column.type):
        return RawColumn.of_numbers(to_numpy(column.cast(pa.float64()).combine_chunks(), np.nan))
    if pa.types.is_integer(column.type) and not column.null_count:
        return RawColumn.of_numbers(to_numpy(column.combine_chunks(), 0))
    # Chunks that are encoded in one call share their dictionary.
    encoded = column.unify_dictionaries() if declared else pc.dictionary_encode(column)
    dictionary = encoded.chunks[-1].dictionary
    values = dictionary.to_pylist()
    if not pa.types.is_string(dictionary.type) or "" in values:
        values = list(map(to_plain_value, values))
    dtype = np.min_scalar_type(len(values))
    parts = [to_numpy(chunk.indices, len(values), dtype) for chunk in encoded.chunks]
    values = [*values, None] if column.null_count else values
    return RawColumn(values, np.concatenate(parts), declared)


def from_field(field: pa.Field, array: pa.Array) -> RawColumn:
    """A column of a file. Only pandas knows what the numbers of its periods mean."""
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        return _periods(array, json.loads(metadata[b"ARROW:extension:metadata"])["freq"])
    return from_arrow(pa.chunked_array([array]) if isinstance(array, pa.Array) else array)


def as_exact_text(field: pa.Field, array: pa.Array) -> RawColumn:
    """For output, where a decimal must keep its digits, and a narrow float must gain none."""
    if pa.types.is_decimal(array.type):
        return RawColumn.of([None if d is None else f"{d:f}" for d in array.to_pylist()])
    if pa.types.is_float32(array.type):
        array = array.cast(pa.string())
    return from_field(field, array)


def _duration(months: int, days: int, nanoseconds: int) -> timedelta:
    """A month is 30 days, as it is when DuckDB hands an interval to pandas."""
    return timedelta(30 * months + days, microseconds=nanoseconds // 1000)


def _periods(ordinals: pa.Array | pa.ChunkedArray, frequency: str) -> RawColumn:
    import pandas as pd

    column = RawColumn.of(ordinals.to_pylist())
    return column.with_values(
        None if each is None else str(pd.Period(ordinal=each, freq=frequency))
        for each in column.values
    )


def to_numpy(array: pa.Array, null: float, dtype: Any = None) -> Array:
    stored = np.dtype(str(array.type))
    validity, data = array.buffers()
    if not len(array):
        return np.zeros(0, dtype or stored)
    numbers = np.frombuffer(data, stored, len(array), array.offset * stored.itemsize)
    if not array.null_count:
        return numbers.astype(dtype or stored, copy=False)
    numbers = numbers.astype(dtype or stored)
    valid = np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")
    numbers[valid[array.offset : array.offset + len(array)] == 0] = null
    return numbers
