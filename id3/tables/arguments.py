"""Reading the Python API's arguments about columns."""

from typing import Any

import numpy as np

from id3.errors import InputError, quote, suggest
from id3.options import Roles


def target_name(y: Any) -> str:
    name = getattr(y, "name", None)
    return name if isinstance(name, str) and name else "class"


def resolve_roles(names: list[str], categorical: Any = "auto", numeric: Any = None) -> Roles:
    numbers = _chosen("numeric_features", numeric, names)
    if categorical is None or (isinstance(categorical, str) and categorical == "auto"):
        return Roles(numeric=numbers)
    if isinstance(categorical, str) and categorical == "all":
        return Roles(frozenset(names) - numbers, numbers)
    categories = _chosen("categorical_features", categorical, names)
    for name in categories & numbers:
        raise InputError(f"{quote(name)} cannot be both categorical and numeric.")
    return Roles(categories, numbers, ratings_are_categories=False)


def _chosen(parameter: str, choice: Any, names: list[str]) -> frozenset[str]:
    """The columns picked by names, positions or a mask."""
    if choice is None:
        return frozenset()
    if isinstance(choice, str) or not np.iterable(choice):
        raise InputError(
            f"{parameter} must be a list of names, positions or booleans, not {choice!r}."
        )
    items = list(choice)
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        if len(items) != len(names):
            raise InputError(f"{parameter} has {len(items)} booleans for {len(names)} columns.")
        return frozenset(name for name, marked in zip(names, items) if marked)
    known = set(names)
    for item in items:
        is_position = isinstance(item, int | np.integer) and -len(names) <= item < len(names)
        if not is_position and item not in known:
            raise InputError(
                f"{parameter}: there is no column {item!r}. {suggest(str(item), names)}"
            )
    return frozenset(item if item in known else names[item] for item in items)
