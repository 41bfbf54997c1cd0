"""Check the table arguments of the Python API, and convert them to the package's own types."""

from dataclasses import replace
from typing import Any

import numpy as np

from id3.data.columns.raw import Frame, LabelledRows, RawColumn
from id3.data.roles import Roles
from id3.data.tables.dataset import TrainingTable, group_numbers
from id3.data.tables.feature_choices import resolve_roles
from id3.data.tables.frames import to_column, to_frame
from id3.data.tables.sample_weights import (
    are_declared_counts,
    sample_weights,
)
from id3.support.arrays import Array
from id3.support.errors import InputError


def training_table(
    X: Any,
    y: Any,
    weights: Any = None,
    categorical: Any = "auto",
    numeric: Any = None,
    groups: Any = None,
) -> TrainingTable:
    """Check a table X and its class labels y, and bundle them in a TrainingTable record, whose
    cells are not yet encoded as integers. The other arguments are the estimator's sample_weight,
    categorical_features, numeric_features and groups.
    """
    frame = to_frame(X)
    roles = resolve_roles(frame.names_or_positions(), categorical, numeric)
    if frame.roles:
        roles = _merge_roles(roles, defaults=frame.roles)
    weight = sample_weights(weights, frame.n_rows)
    group_of_row = None if groups is None else _checked_groups(frame, groups)
    return TrainingTable(
        frame,
        labels=_column_with_value_for_each_row(frame, y, "classes"),
        target=target_name(y),
        roles=roles,
        weight=weight,
        groups=group_of_row,
        is_merged=are_declared_counts(weights),
    )


def target_name(y: Any) -> str:
    """Return the name of the class labels y if they are a named Series, or else "class"."""
    name = getattr(y, "name", None)
    return name if isinstance(name, str) and name else "class"


def _merge_roles(roles: Roles, defaults: Roles) -> Roles:
    """Merge two Roles records, each of which names the columns to treat as categorical and as
    numeric, and return the result. If they disagree about a column, `roles` overrides `defaults`.

    `defaults` are the choices that the user gave to read_table.
    """
    return replace(
        roles,
        categorical=roles.categorical | (defaults.categorical - roles.numeric),
        numeric=roles.numeric | (defaults.numeric - roles.categorical),
    )


def _checked_groups(frame: Frame, groups: Any) -> Array:
    """Return an integer array that numbers the cross-validation group of each row. Raise InputError
    unless `groups` has one label, such as a customer ID, for each row of the table `frame`.
    """
    if isinstance(groups, str) or not np.iterable(groups):
        raise InputError(f"groups must have one label for each row, but it is {groups!r}.")
    return group_numbers(_column_with_value_for_each_row(frame, groups, "groups"))


def labelled_rows(X_and_y: tuple[Any, Any] | None) -> LabelledRows | None:
    """Convert a tuple (X, y) of validation or test data to a LabelledRows record of the table and
    its class labels. Raise InputError if their lengths differ. If the argument is None, return
    None.
    """
    if X_and_y is None:
        return None
    if not isinstance(X_and_y, tuple | list) or len(X_and_y) != 2:
        raise InputError("The held-out rows are not a pair. Give them as a tuple, (X, y).")
    X, y = X_and_y
    frame = to_frame(X)
    return LabelledRows(frame, _column_with_value_for_each_row(frame, y, "classes"))


def _column_with_value_for_each_row(frame: Frame, values: Any, description: str) -> RawColumn:
    """Convert the sequence `values` to id3's column type, RawColumn. Raise InputError if its length
    differs from the number of rows in the table `frame`, or if that is zero. `description` names
    the values in the message, as in "classes".
    """
    column = to_column(values)
    if column.n_rows != frame.n_rows:
        sizes = f"{frame.n_rows:,} rows, but {column.n_rows:,} {description}"
        raise InputError(f"Found inconsistent numbers of samples: {sizes}. Give one for each row.")
    if not frame.n_rows:
        raise InputError("The table has no rows. Give it at least one.")
    return column


def as_seed(random_state: Any) -> Any:
    """Return an integer seed drawn from a NumPy RandomState, or any other argument unchanged.

    The options and the model file can hold only integer seeds.
    """
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(np.iinfo(np.int32).max))
    return random_state
