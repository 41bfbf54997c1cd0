"""Convert Arrow columns to RawColumns.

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

from id3.data.cells.times import SECONDS_PER_DAY
from id3.data.cells.values import Value, to_plain_value
from id3.data.columns.raw import MOST_ROWS_FOR_PLAIN_PYTHON, RawColumn
from id3.support.arrays import Array

# Python's range of dates, in days since 1970, less one day at each end for time zones.
_FIRST_DAY = -719_161
_LAST_DAY = 2_932_895
_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_DAYS_PER_MONTH = 30  # DuckDB uses this length when it passes an interval to pandas.


def from_arrow(column: pa.ChunkedArray) -> RawColumn:
    """Convert an Arrow column to id3's column type, RawColumn. If it is an ordered categorical
    column, the order of its categories is kept.
    """
    raw = _convert_values(_clip_dates(column))
    if raw.declared_categorical and column.type.ordered and column.num_chunks:
        categories = column.unify_dictionaries().chunk(0).dictionary.to_pylist()
        order = map(to_plain_value, categories)
        return replace(raw, order=tuple(value for value in order if value is not None))
    return raw


def from_field(field: pa.Field, array: pa.Array) -> RawColumn:
    """Convert the Arrow `array` of one column of a file to id3's column type, RawColumn. `field` is
    the column's Arrow field, from the file's schema.

    The field's metadata shows whether the column's integers stand for pandas periods.
    """
    metadata = field.metadata or {}
    if metadata.get(b"ARROW:extension:name") == b"pandas.period":
        frequency = json.loads(metadata[b"ARROW:extension:metadata"])["freq"]
        return _convert_periods(array, frequency)
    return from_arrow(pa.chunked_array([array]) if isinstance(array, pa.Array) else array)


def as_exact_text(field: pa.Field, array: pa.Array) -> RawColumn:
    """Convert an Arrow `array` to id3's column type, RawColumn, so that it can be written out
    without changing any digits. Decimals and 32-bit floats become text, and other types are
    converted as usual. `field` is the column's Arrow field.

    As Python floats, decimals could lose digits and 32-bit floats would gain false ones.
    """
    if pa.types.is_decimal(array.type):
        texts = [None if number is None else f"{number:f}" for number in array.to_pylist()]
        return RawColumn.of(texts)
    if pa.types.is_float32(array.type):
        array = array.cast(pa.string())
    return from_field(field, array)


def _clip_dates(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Return an Arrow column with any dates limited to Python's range, the years 1 to 9999.

    Databases write "never" as an infinite date, which Python cannot hold.
    """
    if pa.types.is_date32(column.type):
        ticks = column.cast(pa.int32())
        ticks_per_day = 1
    elif pa.types.is_timestamp(column.type):
        ticks = column.cast(pa.int64())
        ticks_per_day = SECONDS_PER_DAY * _TICKS_PER_SECOND[column.type.unit]
    else:
        return column
    earliest = _FIRST_DAY * ticks_per_day
    latest = _LAST_DAY * ticks_per_day
    found = pc.min_max(ticks).as_py()
    if found["min"] is None or (earliest <= found["min"] and found["max"] <= latest):
        return column
    ticks = pc.max_element_wise(ticks, pa.scalar(earliest, ticks.type), skip_nulls=False)
    ticks = pc.min_element_wise(ticks, pa.scalar(latest, ticks.type), skip_nulls=False)
    return ticks.cast(column.type)


def _convert_values(column: pa.ChunkedArray) -> RawColumn:
    """Convert an Arrow column of any type to a RawColumn of plain Python values or numbers."""
    if pa.types.is_interval(column.type):
        intervals = RawColumn.of(column.to_pylist())
        return intervals.rewritten([_interval_as_text(value) for value in intervals.values])
    if getattr(column.type, "extension_name", "") == "pandas.period":
        return _convert_periods(column, column.type.freq)
    is_categorical = pa.types.is_dictionary(column.type)
    if len(column) > MOST_ROWS_FOR_PLAIN_PYTHON and not pa.types.is_null(column.type):
        # Arrow cannot find the distinct values of lists, UUIDs and some other types.
        with suppress(pa.ArrowNotImplementedError):
            return _convert_long_column(column, is_categorical)
    raw = RawColumn.of([to_plain_value(cell) for cell in column.to_pylist()])
    return RawColumn(raw.values, raw.codes, declared_categorical=is_categorical)


def _convert_long_column(column: pa.ChunkedArray, is_categorical: bool) -> RawColumn:
    """Convert a long Arrow column to id3's column type, RawColumn, without creating a Python object
    for each row. `is_categorical` says that the column is already dictionary-encoded.
    """
    if pa.types.is_floating(column.type):
        return RawColumn.of_numbers(to_numpy(column.cast(pa.float64()).combine_chunks(), np.nan))
    if pa.types.is_integer(column.type) and not column.null_count:
        return RawColumn.of_numbers(to_numpy(column.combine_chunks(), 0))
    # Chunks that are encoded in one call share their dictionary.
    encoded = column.unify_dictionaries() if is_categorical else pc.dictionary_encode(column)
    dictionary = encoded.chunks[-1].dictionary
    values = dictionary.to_pylist()
    if not pa.types.is_string(dictionary.type) or "" in values:
        values = list(map(to_plain_value, values))
    missing_code = len(values)
    dtype = np.min_scalar_type(missing_code)
    codes = [to_numpy(chunk.indices, missing_code, dtype) for chunk in encoded.chunks]
    if column.null_count:
        values.append(None)
    return RawColumn(values, np.concatenate(codes), declared_categorical=is_categorical)


def _interval_as_text(interval: Any) -> Value:
    """Format an Arrow interval (months, days, nanoseconds) as a duration such as "31 days,
    2:00:00", counting a month as 30 days. None gives None.
    """
    if interval is None:
        return None
    months, days, nanoseconds = interval
    duration = timedelta(days=_DAYS_PER_MONTH * months + days, microseconds=nanoseconds // 1000)
    return to_plain_value(duration)


def _convert_periods(ordinals: pa.Array | pa.ChunkedArray, frequency: str) -> RawColumn:
    """Convert the integers that store pandas periods to a RawColumn of texts such as "2024-03"."""
    import pandas as pd

    column = RawColumn.of(ordinals.to_pylist())
    return column.with_values(
        None if ordinal is None else str(pd.Period(ordinal=ordinal, freq=frequency))
        for ordinal in column.values
    )


def to_numpy(array: pa.Array, null: float, dtype: Any = None) -> Array:
    """Convert an Arrow array of numbers to a NumPy array, replacing each missing value by the
    number `null`. The result has the given `dtype`, or by default the Arrow array's own type.
    """
    stored_dtype = np.dtype(str(array.type))
    dtype = dtype or stored_dtype
    if not len(array):
        return np.zeros(0, dtype)
    validity_bits, data = array.buffers()
    byte_offset = array.offset * stored_dtype.itemsize
    numbers = np.frombuffer(data, stored_dtype, count=len(array), offset=byte_offset)
    if not array.null_count:
        return numbers.astype(dtype, copy=False)
    numbers = numbers.astype(dtype)
    is_valid = np.unpackbits(np.frombuffer(validity_bits, np.uint8), bitorder="little")
    numbers[is_valid[array.offset : array.offset + len(array)] == 0] = null
    return numbers
