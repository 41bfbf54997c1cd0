"""Convert pandas, Polars, Arrow, NumPy and plain Python tables to Frames, without parsing text."""

import json
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from id3.data.cells.values import Notation, to_plain_value
from id3.data.columns.raw import MOST_ROWS_FOR_PLAIN_PYTHON, Frame, RawColumn
from id3.data.roles import Roles
from id3.support.arrays import Array
from id3.support.errors import InputError
from id3.support.threads import thread_map

# The key in a pandas frame's attrs under which read_table records the columns' notations and roles.
READ_AS = "id3"
# An array is transposed in blocks of rows that are small enough to stay in the processor's cache.
_CELLS_PER_BLOCK = 2**19
_FEWEST_ROWS_PER_BLOCK = 64
# Copying is quick, so this many copied cells count as one when deciding whether to use threads.
_COPIED_CELLS_PER_UNIT_OF_WORK = 8
# Below this many rows, the fixed cost of the general Arrow conversion is noticeable.
_ROWS_OF_LONG_TEXT_COLUMN = 10_000


def is_table(X: object) -> bool:
    """Return whether X is a data frame of pandas, Polars or Arrow, and not an array or a list."""
    return _is_pandas(X, "DataFrame") or hasattr(X, "__arrow_c_stream__")


def to_frame(X: Any) -> Frame:
    """Convert X to a Frame, which is id3's common type for tables in memory. X may be a pandas,
    Polars or Arrow table, a 2-D array, a list of rows or a dict of columns.
    """
    if isinstance(X, Frame):
        return X
    if _is_pandas(X, "DataFrame"):
        return _frame_from_pandas(X)
    if is_table(X) and getattr(X, "ndim", 2) == 2:
        return _frame_from_arrow(X)
    if isinstance(X, Mapping):
        return _frame_from_mapping(X)
    if isinstance(X, list | tuple) and X and all(isinstance(row, Mapping) for row in X):
        return _frame_from_records(X)
    if isinstance(X, np.ma.MaskedArray):
        X = X.tolist()  # Masked values become None.
    # Lists become arrays of objects, or NumPy would turn the numbers of a mixed row into text.
    array = np.array(X, object) if isinstance(X, list | tuple) else np.asarray(X)
    if array.ndim != 2:
        raise InputError(
            f"X must be a table in memory, with the same number of values in each row. This "
            f"{type(X).__name__} is not. "
            "Reshape your data: a single example is a list that holds one row."
        )
    return _frame_from_array(array)


def to_column(values: Any) -> RawColumn:
    """Convert a Series, an Arrow array, a 1-D NumPy array or any iterable to id3's column type,
    RawColumn, with one row for each element.
    """
    if isinstance(values, RawColumn):
        return values
    if _is_pandas(values, "Series"):
        return _column_from_pandas(values.array)
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        import pyarrow as pa

        dtype = getattr(values, "dtype", None)
        if type(dtype).__name__ in ("Enum", "Categorical"):  # Polars may fail to stream these.
            values = values.to_arrow()
        chunks = pa.chunked_array([values] if isinstance(values, pa.Array) else values)
        return _column_from_arrow(chunks, dtype)
    if not hasattr(values, "__array__"):
        return _column_from_objects(list(values))
    array = np.asarray(values)
    if array.ndim != 1:
        raise InputError(
            f"There must be one value for each row, but the array has the shape {array.shape}. "
            "Pass a single column."
        )
    return _column_from_numpy(array)


def _is_pandas(value: object, class_name: str) -> bool:
    """Return whether a value is an instance of the named pandas class, without importing pandas."""
    # Anyone who passes a pandas object has imported pandas, and nobody else should wait for that.
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], class_name))


# Tables


def _frame_from_arrow(X: Any) -> Frame:
    """Convert a Polars frame, or any other table that can be exported to Arrow, to a Frame."""
    import pyarrow as pa

    table = pa.table(X)
    is_polars = type(X).__module__.startswith("polars")
    polars_types = X.dtypes if is_polars else [None] * table.num_columns
    return Frame(
        names=table.column_names,
        n_rows=len(table),
        n_columns=table.num_columns,
        column=lambda index: _column_from_arrow(table[index], polars_types[index]),
    )


def _frame_from_records(rows: Sequence[Mapping[Any, Any]]) -> Frame:
    """Convert a list with one dict for each row to a Frame. An absent key is a missing value."""
    keys = list(dict.fromkeys(key for row in rows for key in row))
    return Frame(
        names=list(map(str, keys)),
        n_rows=len(rows),
        n_columns=len(keys),
        column=lambda index: _column_from_objects([row.get(keys[index]) for row in rows]),
    )


def _frame_from_mapping(X: Mapping[Any, Any]) -> Frame:
    """Convert a dict keyed by column name to id3's table type, Frame. The dict holds either whole
    columns, as in {"age": [30, 40]}, or a single row, as in {"age": 30}.
    """
    if all(isinstance(value, str) or not hasattr(value, "__len__") for value in X.values()):
        return _frame_from_records([X])
    columns = [to_column(values) for values in X.values()]
    if len({len(column.codes) for column in columns}) > 1:
        raise InputError("The columns of X differ in length. Give each one value for each row.")
    return Frame.of(list(map(str, X)), columns, n_rows=len(columns[0].codes))


def _frame_from_pandas(X: Any) -> Frame:
    """Convert a pandas DataFrame to id3's table type, Frame. If the DataFrame came from
    id3.read_table, the column types and number formats stored in its `attrs` are kept.
    """
    labels = X.columns.tolist()
    has_names = any(isinstance(label, str) for label in labels)
    names = list(map(str, labels)) if has_names else None
    recorded = json.loads(X.attrs[READ_AS]) if has_names and READ_AS in X.attrs else None
    if X.attrs:  # pandas would copy them for every column.
        X = X.copy(deep=False)
        X.attrs = {}

    # Making a Series for each column is much of a small fit's time. If all columns have the same
    # NumPy type, only the first is made.
    all_series = (series for _, series in X.items())
    first_series = list(islice(all_series, 1))
    starts_with_numpy = first_series and isinstance(first_series[0].dtype, np.dtype)
    if starts_with_numpy and not recorded and len(set(map(id, X.dtypes.tolist()))) == 1:
        return replace(_frame_from_array(X.to_numpy()), names=names)
    arrays = [series.array for series in (*first_series, *all_series)]

    def convert_column(index: int) -> RawColumn:
        """Convert the column at `index` of the enclosing function's DataFrame to id3's column type,
        RawColumn. Any number or date format that id3.read_table stored for it, such as its unit, is
        attached.
        """
        raw = _column_from_pandas(arrays[index])
        notation = recorded and recorded["notations"].get(labels[index])
        return replace(raw, notation=Notation(**notation)) if notation else raw

    roles = _roles_still_valid(recorded, dict(zip(labels, arrays))) if recorded else None
    return Frame(names, len(X), len(labels), convert_column, roles)


def _roles_still_valid(recorded: dict[str, Any], arrays: dict[Any, Any]) -> Roles:
    """Return a Roles record of the columns that id3.read_table marked as categorical or numeric, as
    listed in the dict `recorded`. A column is left out if its dtype no longer fits, because the
    user has converted it. `arrays` maps each column's name to its present pandas array.
    """
    text_names = {name for name, array in arrays.items() if array.dtype.kind == "O"}
    number_names = {name for name, array in arrays.items() if array.dtype.kind in ("i", "u", "f")}
    return Roles(
        categorical=frozenset(recorded["categorical"]) & text_names,
        numeric=frozenset(recorded["numeric"]) & number_names,
    )


def _frame_from_array(array: Array) -> Frame:
    """Convert a NumPy array of shape [row, column] to a Frame whose columns have no names."""
    n_rows, n_columns = array.shape
    is_worth_copying = array.dtype.kind in "iu" and not array.flags.f_contiguous
    columns = _transposed_copy(array) if is_worth_copying else array.T
    return Frame(None, n_rows, n_columns, lambda index: _column_from_numpy(columns[index]))


def _transposed_copy(array: Array) -> Array:
    """Return a transposed copy of a 2-D integer array, as uint8 if every value fits in one byte."""
    block_rows = max(_CELLS_PER_BLOCK // array.shape[1], _FEWEST_ROWS_PER_BLOCK)
    starts = range(0, len(array), block_rows)
    work = array.size // _COPIED_CELLS_PER_UNIT_OF_WORK

    def copy_block(start: int) -> bool:
        """Copy consecutive rows of the enclosing function's `array`, beginning at row `start`, into
        its output array `transposed`. Return False if the output is uint8 and a value does not fit
        in it, and True otherwise.
        """
        block = array[start : start + block_rows]
        transposed[:, start : start + block_rows] = block.astype(transposed.dtype, copy=False).T
        return transposed.dtype == array.dtype or 0 <= np.bitwise_or.reduce(block, axis=None) < 256

    transposed = np.empty(array.shape[::-1], np.uint8)
    if not all(thread_map(copy_block, starts, work)):
        transposed = np.empty(array.shape[::-1], array.dtype)
        thread_map(copy_block, starts, work)
    return transposed


# Columns


def _column_from_pandas(array: Any) -> RawColumn:
    """Convert the array behind a pandas Series to a RawColumn, keeping a Categorical's order."""
    array_types = sys.modules["pandas"].arrays
    if isinstance(array, array_types.Categorical):
        values = list(map(to_plain_value, array.categories.tolist()))
        order = tuple(value for value in values if value is not None) if array.ordered else ()
        codes = np.add(array.codes, 1, dtype=np.int32)  # pandas codes a missing value as -1.
        return RawColumn([None, *values], codes, declared_categorical=True, order=order)
    is_arrow_text = isinstance(array, array_types.ArrowStringArray)
    if is_arrow_text and 0 < len(array) < _ROWS_OF_LONG_TEXT_COLUMN:
        return _column_from_short_text(array.__arrow_array__())
    if isinstance(array, array_types.ArrowExtensionArray):
        return _column_from_arrow(array.__arrow_array__())
    if isinstance(array.dtype, np.dtype) or isinstance(array, array_types.NumpyExtensionArray):
        return _column_from_numpy(np.asarray(array))
    return _column_from_numpy(np.asarray(array, object))


def _column_from_short_text(column: Any) -> RawColumn:
    """Convert an Arrow column of strings with few rows to id3's column type, RawColumn. Empty
    strings become missing. This shortcut takes half the time of the general Arrow conversion.
    """
    array = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    encoded = array.dictionary_encode(null_encoding="encode")
    values = [text or None for text in encoded.dictionary.to_pylist()]
    _, index_buffer = encoded.indices.buffers()
    codes = np.frombuffer(index_buffer, np.int32, len(encoded))
    return RawColumn(values, codes.astype(np.min_scalar_type(len(values))))


def _column_from_arrow(column: Any, polars_type: Any = None) -> RawColumn:
    """Convert an Arrow column to id3's column type, RawColumn. `polars_type` is the column's dtype
    if it came from Polars. If that is an Enum, the order of its categories is recorded in the
    result.
    """
    from id3.data.tables.arrow import from_arrow

    if type(polars_type).__name__ == "Enum":
        return replace(from_arrow(column), order=tuple(polars_type.categories.to_list()))
    return from_arrow(column)


def _column_from_numpy(array: Array) -> RawColumn:
    """Convert a one-dimensional NumPy array of any type except complex to a RawColumn."""
    kind = array.dtype.kind
    if kind == "c":
        raise InputError("Complex data not supported. Convert the values to real numbers.")
    if kind == "b":
        return RawColumn([False, True], array.astype(np.uint8))
    if kind in "iuf":
        return RawColumn.of_numbers(array)
    if kind in "Mm":  # In microseconds, dates and durations convert to Python's own types.
        return _column_from_objects(array.astype(f"{kind}8[us]").tolist())
    if kind == "O" and len(array) > MOST_ROWS_FOR_PLAIN_PYTHON and "pandas" in sys.modules:
        with suppress(TypeError):  # A cell holds a list or a dict.
            codes, values = sys.modules["pandas"].factorize(array)
            column = RawColumn([None, *map(to_plain_value, values)], codes + 1)
            if {0, 1}.isdisjoint(column.values):  # Otherwise True and 1 may have been merged.
                return column
    return _column_from_objects(array.tolist())


def _column_from_objects(cells: Sequence[Any]) -> RawColumn:
    """Convert a sequence of any Python objects, one for each row, to a RawColumn."""
    try:
        column = RawColumn.of(cells)
    except TypeError:  # A cell holds a list or a dict.
        column = RawColumn.of([to_plain_value(cell) for cell in cells])
    values = list(map(to_plain_value, column.values))
    # A dictionary treats True as 1. To keep them apart, the booleans become text.
    if not {0, 1}.isdisjoint(values) and _mixes_booleans_and_numbers(cells):
        return _column_from_objects(
            [str(cell) if isinstance(cell, bool | np.bool_) else cell for cell in cells]
        )
    return column.with_values(values)


def _mixes_booleans_and_numbers(cells: Sequence[Any]) -> bool:
    """Return whether a sequence contains both a boolean and a number that is not a boolean."""
    types = set(map(type, cells))
    boolean_types = types & {bool, np.bool_}
    return bool(boolean_types) and any(issubclass(other, Real) for other in types - boolean_types)
