"""Turn the columns of new rows into the array of codes and numbers that a tree descends with."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from id3.data.columns.raw import Frame
from id3.data.schema import Column, ColumnKind, Schema
from id3.data.tables.dataset import check_names
from id3.model.new_rows.values import encode_values
from id3.support.arrays import Array
from id3.support.errors import InputError, closest_match, quote, quote_list
from id3.support.threads import thread_map
from id3.support.tuning import tuning

# If a model lists only some training values, an unlisted value is normal. It becomes suspicious
# when every row has one, and there are at least this many rows. The number is a judgement.
_ROWS_TO_SUSPECT_UNLISTED_VALUES = 50
# A batch is sized as if the number of columns were within these limits. Each row also needs
# working arrays, and very small batches would spend their time in Python.
_FEWEST_COLUMNS_COUNTED = 16
_MOST_COLUMNS_COUNTED = 1000


class EncodedRows(NamedTuple):
    """Some columns of new rows, as category codes and numbers."""

    values: Array  # Its shape is (n_columns, n_rows).
    # With the same shape, which values of numeric columns could not be read. None if all could.
    is_not_a_number: Array | None
    # The number of rows with a value that the training data did not have, by column index.
    unseen_rows: dict[int, int]

    def batches(self) -> list["EncodedRows"]:
        """Split these rows into a list of smaller EncodedRows objects, each with consecutive rows
        and small enough to classify quickly.

        The batches are views of the arrays, and do not carry the counts of unseen values.
        """
        n_columns, n_rows = self.values.shape
        columns_counted = min(max(n_columns, _FEWEST_COLUMNS_COUNTED), _MOST_COLUMNS_COUNTED)
        batch_size = tuning.cells_to_predict_at_once // columns_counted + 1
        if n_rows <= batch_size:
            return [self]
        batches = []
        for start in range(0, n_rows, batch_size):
            rows = np.s_[:, start : start + batch_size]
            is_not_a_number = None if self.is_not_a_number is None else self.is_not_a_number[rows]
            batches.append(EncodedRows(self.values[rows], is_not_a_number, {}))
        return batches

    def contiguous(self) -> tuple[Array, Array | None]:
        """Return this object's two arrays in contiguous memory, which is fast to index: (the
        encoded values, the mask of cells that could not be read as numbers). The mask is None if
        there are no such cells.
        """
        if self.is_not_a_number is None:
            return np.ascontiguousarray(self.values), None
        return np.ascontiguousarray(self.values), np.ascontiguousarray(self.is_not_a_number)


def encode_columns(schema: Schema, frame: Frame, wanted: Sequence[int]) -> EncodedRows:
    """Encode some columns of `frame`, a table of rows to classify, as the numbers that the tree
    tests. `wanted` holds their indices among the training columns in `schema`. Return an
    EncodedRows record, whose array of shape (len(wanted), n_rows) has an integer for each category
    and a float for each number.
    """
    columns = [schema.columns[index] for index in wanted]
    positions = find_columns(schema, frame, wanted)
    values = np.empty((len(columns), frame.n_rows), _common_dtype(columns))

    def encode_one(index: int) -> Array | None:
        """Encode the enclosing function's column number `index` as numbers, and write them into its
        output array at `values[index]`. Return a boolean mask of the rows whose cell is neither a
        known category nor a readable number, or None if there are no such cells.
        """
        encoded = encode_values(columns[index], frame.column(positions[index]))
        distinct = encoded.values.astype(values.dtype, copy=False)
        distinct.take(encoded.codes, out=values[index], mode="clip")
        return None if encoded.is_unknown is None else encoded.is_unknown.take(encoded.codes)

    is_not_a_number = None
    unseen_rows = {}
    for index, is_unknown in enumerate(thread_map(encode_one, range(len(columns)), values.size)):
        if is_unknown is None:
            continue
        if columns[index].kind is ColumnKind.NUMERIC:
            if is_not_a_number is None:
                is_not_a_number = np.zeros(values.shape, bool)
            is_not_a_number[index] = is_unknown
        are_all_unlisted = frame.n_rows >= _ROWS_TO_SUSPECT_UNLISTED_VALUES and is_unknown.all()
        if are_all_unlisted or not columns[index].pooled:
            unseen_rows[wanted[index]] = int(np.count_nonzero(is_unknown))
    return EncodedRows(values, is_not_a_number, unseen_rows)


def encode_rows(schema: Schema, frame: Frame, wanted: Sequence[int]) -> tuple[Array, Array | None]:
    """Encode some columns of the table `frame` as the numbers that the tree tests. `wanted` holds
    their indices among the training columns in `schema`. Return (an array of shape (len(wanted),
    n_rows), a mask of the numeric cells that could not be read). The mask is None if all could.
    """
    return encode_columns(schema, frame, wanted).contiguous()


def _common_dtype(columns: Sequence[Column]) -> np.dtype:
    """Return one NumPy dtype for the encoded values of all the `columns`. It is float if any column
    is numeric, and otherwise the smallest unsigned integer type that can number the categories.
    """
    if any(column.kind is ColumnKind.NUMERIC for column in columns):
        return np.dtype(float)
    largest_code = max((len(column.values) for column in columns), default=0)
    return np.min_scalar_type(largest_code)


def find_columns(schema: Schema, frame: Frame, wanted: Sequence[int]) -> Sequence[int]:
    """Find some training columns in `frame`, a table of new rows, and return their column indices
    in it. `wanted` holds their indices in `schema`, the description of the training table.

    Columns are matched by name if both the schema and the frame have names, and otherwise by
    position. An InputError is raised if a column cannot be found.
    """
    if frame.names is None or not schema.has_names:
        if frame.n_columns != len(schema.columns):
            # The checks of scikit-learn require this wording.
            raise InputError(
                f"X has {frame.n_columns} features, but ID3Classifier is expecting "
                f"{len(schema.columns)} features as input."
            )
        return wanted

    if frame.names:
        check_names(frame.names)
    position_of = {name: position for position, name in enumerate(frame.names)}
    needed = [schema.columns[index].name for index in wanted]
    if absent := [name for name in needed if name not in position_of]:
        advice = "Add each column that is absent, even if all its values are missing."
        if similar := closest_match(absent[0], set(frame.names) - set(schema.names)):
            advice = f"Should {quote(similar)} be {quote(absent[0])}?"
        raise InputError(f"The examples lack {quote_list(absent)}, which the tree tests. {advice}")
    return [position_of[name] for name in needed]
