"""Arrow columns to RawColumns.

Buffers are read directly because `to_numpy` and `pa.array` import pandas where it is installed,
which would double the time that a command takes to start.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from id3.support.arrays import Array
from id3.support.values import plain
from id3.tables.raw import FEW_ROWS, RawColumn


def from_arrow(column: pa.ChunkedArray) -> RawColumn:
    declared = pa.types.is_dictionary(column.type)
    if len(column) <= FEW_ROWS or pa.types.is_nested(column.type) or pa.types.is_null(column.type):
        few = RawColumn.of([plain(cell) for cell in column.to_pylist()])
        return RawColumn(few.values, few.codes, declared)
    if pa.types.is_floating(column.type):
        return RawColumn.of_numbers(to_numpy(column.cast(pa.float64()).combine_chunks(), np.nan))
    if pa.types.is_integer(column.type) and not column.null_count:
        return RawColumn.of_numbers(to_numpy(column.combine_chunks(), 0))
    # Chunks that are encoded in one call share their dictionary.
    encoded = column.unify_dictionaries() if declared else pc.dictionary_encode(column)
    dictionary = encoded.chunks[-1].dictionary
    values = dictionary.to_pylist()
    if not pa.types.is_string(dictionary.type) or "" in values:
        values = list(map(plain, values))
    dtype = np.min_scalar_type(len(values))
    parts = [to_numpy(chunk.indices, len(values), dtype) for chunk in encoded.chunks]
    return RawColumn(
        [*values, None] if column.null_count else values, np.concatenate(parts), declared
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
