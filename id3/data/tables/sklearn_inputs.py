"""Check the estimator's X and y as scikit-learn requires, and keep the labels' own types."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils import check_array, column_or_1d

from id3.data.cells.values import Value
from id3.data.columns.raw import Frame, RawColumn
from id3.data.tables.frames import to_frame
from id3.support.arrays import Array
from id3.support.errors import InputError

# Looking at this many rows usually finds an example of every class, and saves reading the rest.
_ROWS_SEARCHED_FIRST = 1000
# A column of pandas, Polars or Arrow has one of these attributes, and is read without NumPy.
_SIGNS_OF_A_COLUMN = "iloc", "__arrow_c_stream__", "__arrow_c_array__"


def checked_frame(X: Any) -> Frame:
    """Convert the `X` that was passed to the estimator to id3's table type, Frame. Raise TypeError
    for a sparse matrix, and ValueError if it has no rows or no columns.
    """
    if hasattr(X, "toarray"):
        raise TypeError("Sparse input is not supported. Pass the categories without encoding them.")
    frame = to_frame(X)
    if not frame.n_rows or not frame.n_columns:
        check_array(np.empty((frame.n_rows, frame.n_columns)))  # Raises scikit-learn's own error.
    return frame


def checked_labels(y: Any) -> Any:
    """Return the class labels `y` in one-dimensional form. A pandas, Polars or Arrow column is
    returned unchanged, and anything else becomes a NumPy array. Raise an error if `y` is None or
    has several columns.
    """
    if y is None:
        raise InputError("ID3Classifier requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple):
        y = exact_label_array(y)
    elif not any(hasattr(y, sign) for sign in _SIGNS_OF_A_COLUMN):
        y = np.asarray(y)
    if hasattr(y, "shape") and len(y.shape) != 1:
        return column_or_1d(np.asarray(y), warn=True)
    return y


def exact_label_array(labels: Sequence[Any]) -> Array:
    """Return a list of class labels as an array, without changing any label's type or value.

    NumPy alone would turn mixed labels into text, and very large integers into floats.
    """
    types = set(map(type, labels))
    if len(types) != 1:
        return np.array(labels, object)
    array = np.array(labels)
    has_lost_digits = types == {int} and array.dtype.kind == "f"
    return np.array(labels, object) if has_lost_digits else array


def original_labels(y: Any, labels: RawColumn, classes: tuple[Value, ...]) -> Array:
    """Return an array of the `classes` as they appear in the user's `y`, with their original types.
    `labels` is `y` as id3 has read it, in which dates and other objects have become text, and
    `classes` are its distinct values.
    """
    for codes in labels.codes[:_ROWS_SEARCHED_FIRST], labels.codes:
        row_of_code = np.full(len(labels.values), -1)
        row_of_code[codes] = np.arange(len(codes))
        row_of_class = {labels.cell(row): row for row in row_of_code[row_of_code >= 0].tolist()}
        if len(row_of_class) == len(classes):
            break

    rows = np.array([row_of_class[label] for label in classes])
    if hasattr(y, "iloc"):  # pandas
        return np.array(y.array.take(rows))
    if hasattr(y, "gather"):  # Polars
        return np.array(y.gather(rows))
    return np.array(y.take(rows))
