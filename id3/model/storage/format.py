"""The name and version of the model file format, and the conventions for its values."""

import math
from dataclasses import fields
from typing import Any

import numpy as np

from id3.data.cells.values import Value
from id3.support.arrays import Array

FORMAT = "id3-tree"
VERSION = 3


def encode_infinity(value: Value) -> Value:
    """Return the string "inf" or "-inf" if `value` is an infinite float, because JSON has no
    infinity. Return any other value unchanged.
    """
    return str(value) if isinstance(value, float) and math.isinf(value) else value


def decode_infinity(value: Any) -> Any:
    """Return the text "inf" or "-inf" as an infinite float, and any other value unchanged."""
    return float(value) if value in ("inf", "-inf") else value


def simple_field_defaults(dataclass_type: type) -> dict[str, Any]:
    """Return a dict from field name to default value, for the fields of a dataclass whose default
    is a string, an integer or a boolean.

    These fields are stored under their own names, and are omitted when they have their default.
    """
    return {
        field.name: field.default
        for field in fields(dataclass_type)
        if isinstance(field.default, str | int)
    }


def require(is_valid: object, part: str) -> None:
    """Raise a ValueError that names a `part` of the model file, unless `is_valid` is true."""
    if not is_valid:
        raise ValueError(f"something is wrong with {part}")


def read_array(
    values: Any, key: str, size: int, least: float, below: float, dtype: type = np.intp
) -> Array:
    """Check the JSON list `values` from a model file, and return it as an array of `dtype`. It must
    have `size` numbers, each with ``least <= number < below``. Otherwise a ValueError is raised
    that calls the list by the name `key`.

    If `below` is infinite, there is no upper limit, so infinity itself is allowed.
    """
    allowed_types = {int, float} if dtype is float else {int}
    require(isinstance(values, list) and set(map(type, values)) <= allowed_types, f'"{key}"')
    array: Array = np.array(values, dtype)
    is_in_range = (array >= least) & ((array < below) | (below == math.inf))
    require(len(array) == size and is_in_range.all(), f'"{key}"')
    return array
