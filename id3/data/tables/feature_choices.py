"""Interpret the estimator's parameters categorical_features and numeric_features."""

from typing import Any

import numpy as np

from id3.data.roles import Roles
from id3.support.errors import InputError, did_you_mean, quote


def resolve_roles(names: list[str], categorical: Any = "auto", numeric: Any = None) -> Roles:
    """Return a Roles record with the names of the columns that the user declared categorical and
    numeric. `categorical` and `numeric` select from the column `names`, as lists of names,
    positions or booleans. `categorical` may also be "auto" or "all".
    """
    numeric_names = _selected_names("numeric_features", numeric, names)
    keyword = categorical if isinstance(categorical, str) else None
    if categorical is None or keyword == "auto":
        return Roles(numeric=numeric_names)
    if keyword == "all":
        return Roles(categorical=frozenset(names) - numeric_names, numeric=numeric_names)
    categorical_names = _selected_names("categorical_features", categorical, names)
    if in_both := categorical_names & numeric_names:
        raise InputError(
            f"Column {quote(min(in_both))} cannot be both categorical and numeric. Remove it from "
            "categorical_features or from numeric_features."
        )
    return Roles(categorical_names, numeric_names, ratings_are_categories=False)


def _selected_names(parameter: str, selection: Any, names: list[str]) -> frozenset[str]:
    """Return the set of the column `names` that `selection` picks. It is a list of names or
    positions, a boolean mask, or None for no columns. `parameter` is the name of the estimator's
    parameter, for error messages.
    """
    if selection is None:
        return frozenset()
    if isinstance(selection, str) or not np.iterable(selection):
        raise InputError(f"{parameter} must be a list of names, positions or booleans.")
    items = list(selection)
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        if len(items) != len(names):
            raise InputError(
                f"{parameter} has {len(items)} booleans for {len(names)} columns. "
                "Give one for each column."
            )
        return frozenset(name for name, is_selected in zip(names, items) if is_selected)

    known_names = set(names)
    selected = set()
    for item in items:
        if isinstance(item, int | np.integer) and -len(names) <= item < len(names):
            selected.add(names[item])
        elif item in known_names:
            selected.add(item)
        else:
            hint = did_you_mean(str(item), names)
            raise InputError(
                f"{parameter} lists {item!r}, but there is no column with that name or "
                f"position. {hint}"
            )
    return frozenset(selected)
