"""pandas, Polars, Arrow, NumPy and plain lists, all seen as a Frame. Values are taken as given."""

import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from id3.data.cells.values import to_plain_value
from id3.data.columns.raw import FEW_ROWS, Frame, RawColumn
from id3.data.roles import Roles
from id3.data.schema import Notation
from id3.support.arrays import Array
from id3.support.errors import InputError
from id3.support.threads import thread_map

READ_AS = "id3"  # the key in a pandas frame's attrs under which read_table leaves what it found
_BAND_CELLS = 2**19
_SHORT = 10_000


def is_table(X: object) -> bool:
    """Whether X is a data frame of some library, rather than an array or a list."""
    return _is_pandas(X, "DataFrame") or hasattr(X, "__arrow_c_stream__")


def to_frame(X: Any) -> Frame:
    if isinstance(X, Frame):
        return X
    if _is_pandas(X, "DataFrame"):
        return _from_pandas(X)
    if is_table(X) and getattr(X, "ndim", 2) == 2:
        import pyarrow as pa

        table = pa.table(X)
        types = X.dtypes if type(X).__module__.startswith("polars") else [None] * table.num_columns
        names = table.column_names
        return Frame(names, len(table), len(names), lambda i: _from_arrow(table[i], types[i]))
    if isinstance(X, Mapping):
        return _from_mapping(X)
    if isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
        keys = list(dict.fromkeys(key for row in X for key in row))
        names = list(map(str, keys))
        return Frame(names, len(X), len(keys), lambda i: _from_objects([r.get(keys[i]) for r in X]))
    if isinstance(X, np.ma.MaskedArray):
        X = X.tolist()  # which gives None for what is masked
    # As objects, or NumPy would turn the numbers of a mixed row into text.
    array = np.array(X, object) if isinstance(X, list | tuple) else np.asarray(X)
    if array.ndim != 2:
        raise InputError(
            f"X must be a table in memory, with the same number of values in each row; this "
            f"{type(X).__name__} is not. "
            "Reshape your data: a single example is a list that holds one row."
        )
    return _from_array(array)


def to_column(cells: Any) -> RawColumn:
    if isinstance(cells, RawColumn):
        return cells
    if _is_pandas(cells, "Series"):
        return _from_pandas_array(cells.array)
    if hasattr(cells, "__arrow_c_stream__") or hasattr(cells, "__arrow_c_array__"):
        import pyarrow as pa

        dtype = getattr(cells, "dtype", None)
        if type(dtype).__name__ in ("Enum", "Categorical"):  # which Polars may fail to stream
            cells = cells.to_arrow()
        chunks = pa.chunked_array([cells] if isinstance(cells, pa.Array) else cells)
        return _from_arrow(chunks, dtype)
    if not hasattr(cells, "__array__"):
        return _from_objects(list(cells))
    array = np.asarray(cells)
    if array.ndim != 1:
        raise InputError(f"Expected one value for each row, not an array of shape {array.shape}.")
    return _from_vector(array)


def _is_pandas(thing: object, kind: str) -> bool:
    # Whoever passes a pandas object has imported pandas; nobody else should wait for it.
    return "pandas" in sys.modules and isinstance(thing, getattr(sys.modules["pandas"], kind))


def _from_mapping(X: Mapping[Any, Any]) -> Frame:
    """Names to columns, or names to the values of one example."""
    if all(isinstance(value, str) or not hasattr(value, "__len__") for value in X.values()):
        return to_frame([X])
    columns = [to_column(cells) for cells in X.values()]
    if len({len(column.codes) for column in columns}) > 1:
        raise InputError("The columns of X differ in length.")
    return Frame.of(list(map(str, X)), columns, len(columns[0].codes))


def _from_pandas(X: Any) -> Frame:
    labels = X.columns.tolist()
    names = list(map(str, labels)) if any(isinstance(label, str) for label in labels) else None
    found = json.loads(X.attrs[READ_AS]) if READ_AS in X.attrs and names else None
    if X.attrs:  # which pandas would copy for every column
        X = X.copy(deep=False)
        X.attrs = {}
    # A Series for each column is much of a small fit, so it is spared where the types agree.
    series = (each for _, each in X.items())
    first = list(islice(series, 1))
    may_agree = not found and first and isinstance(first[0].dtype, np.dtype)
    if may_agree and len(set(map(id, X.dtypes.tolist()))) == 1:
        return replace(_from_array(X.to_numpy()), names=names)
    arrays = [each.array for each in (*first, *series)]

    def column(index: int) -> RawColumn:
        raw = _from_pandas_array(arrays[index])
        notation = found and found["notations"].get(labels[index])
        return replace(raw, notation=Notation(**notation)) if notation else raw

    if not found:
        return Frame(names, len(X), len(labels), column)
    # A role lapses if the column has since been turned into something else.
    kind_of = {label: array.dtype.kind for label, array in zip(labels, arrays)}
    roles = Roles(
        frozenset(name for name in found["categorical"] if kind_of.get(name) == "O"),
        frozenset(name for name in found["numeric"] if kind_of.get(name) in ("i", "u", "f")),
    )
    return Frame(names, len(X), len(labels), column, roles)


def _from_pandas_array(array: Any) -> RawColumn:
    arrays = sys.modules["pandas"].arrays
    if isinstance(array, arrays.Categorical):
        values = list(map(to_plain_value, array.categories.tolist()))
        order = tuple(value for value in values if value is not None) if array.ordered else ()
        return RawColumn([None, *values], np.add(array.codes, 1, dtype=np.int32), True, None, order)
    if isinstance(array, arrays.ArrowStringArray) and 0 < len(array) < _SHORT:
        return _from_short_text(array.__arrow_array__())
    if isinstance(array, arrays.ArrowExtensionArray):
        return _from_arrow(array.__arrow_array__())
    is_plain = isinstance(array.dtype, np.dtype) or isinstance(array, arrays.NumpyExtensionArray)
    return _from_vector(np.asarray(array, None if is_plain else object))


def _from_short_text(column: Any) -> RawColumn:
    """As from_arrow, in half the time, which is much of a small frame's fit."""
    whole = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    encoded = whole.dictionary_encode("encode")
    values = [text or None for text in encoded.dictionary.to_pylist()]
    codes = np.frombuffer(encoded.indices.buffers()[1], np.int32, len(encoded))
    return RawColumn(values, codes.astype(np.min_scalar_type(len(values))))


def _from_arrow(column: Any, polars_type: Any = None) -> RawColumn:
    from id3.data.tables.arrow import from_arrow

    if type(polars_type).__name__ == "Enum":
        return replace(from_arrow(column), order=tuple(polars_type.categories.to_list()))
    return from_arrow(column)


def _from_array(array: Array) -> Frame:
    n_rows, n_columns = array.shape
    is_worth_copying = array.dtype.kind in "iu" and not array.flags.f_contiguous
    columns = _transposed(array) if is_worth_copying else array.T
    return Frame(None, n_rows, n_columns, lambda index: _from_vector(columns[index]))


def _transposed(array: Array) -> Array:
    """The columns as lines, one byte a cell if they fit; in bands of rows that stay in cache."""
    step = max(_BAND_CELLS // array.shape[1], 64)
    starts = range(0, len(array), step)

    def copy_band(start: int) -> bool:
        band = array[start : start + step]
        columns[:, start : start + step] = band.astype(columns.dtype, copy=False).T
        return columns.dtype == array.dtype or 0 <= np.bitwise_or.reduce(band, axis=None) < 256

    columns = np.empty(array.shape[::-1], np.uint8)
    if not all(thread_map(copy_band, starts, array.size // 8)):
        columns = np.empty(array.shape[::-1], array.dtype)
        thread_map(copy_band, starts, array.size // 8)
    return columns


def _from_vector(vector: Array) -> RawColumn:
    kind = vector.dtype.kind
    if kind == "c":
        raise InputError("Complex data not supported.")
    if kind == "b":
        return RawColumn([False, True], vector.astype(np.uint8))
    if kind in "iuf":
        return RawColumn.of_numbers(vector)
    if kind in "Mm":
        return _from_objects(vector.astype(f"{kind}8[us]").tolist())
    if kind == "O" and len(vector) > FEW_ROWS and "pandas" in sys.modules:
        with suppress(TypeError):  # a list or a dict in a cell
            codes, values = sys.modules["pandas"].factorize(vector)
            column = RawColumn([None, *map(to_plain_value, values)], codes + 1)
            if {0, 1}.isdisjoint(column.values):
                return column
    return _from_objects(vector.tolist())


def _from_objects(cells: Sequence[Any]) -> RawColumn:
    try:
        column = RawColumn.of(cells)
    except TypeError:  # a list or a dict in a cell
        column = RawColumn.of([to_plain_value(cell) for cell in cells])
    values = list(map(to_plain_value, column.values))
    # To a dictionary, True is 1. In a column that mixes them, booleans go by their names.
    types = set() if {0, 1}.isdisjoint(values) else set(map(type, cells))
    if types & {bool, np.bool_} and any(issubclass(t, Real) and t is not bool for t in types):
        return _from_objects([str(c) if isinstance(c, bool | np.bool_) else c for c in cells])
    return column.with_values(values)
