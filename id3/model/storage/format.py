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
    """Return an infinite float as "inf" or "-inf", which JSON can hold, and any other unchanged."""
    return str(value) if isinstance(value, float) and math.isinf(value) else value


def decode_infinity(value: Any) -> Any:
    """Return the text "inf" or "-inf" as an infinite float, and any other value unchanged."""
    return float(value) if value in ("inf", "-inf") else value


def simple_field_defaults(dataclass_type: type) -> dict[str, Any]:
    """Return the name and default of each text, integer or boolean field of a dataclass.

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
    """Convert a JSON list to an array, checking its length, its types and its range.

    The list must have `size` numbers that are at least `least` and less than `below`. If `below`
    is infinite, there is no upper limit. `key` names the list in the ValueError otherwise raised.
    """
    allowed_types = {int, float} if dtype is float else {int}
    require(isinstance(values, list) and set(map(type, values)) <= allowed_types, f'"{key}"')
    array: Array = np.array(values, dtype)
    is_in_range = (array >= least) & ((array < below) | (below == math.inf))
    require(len(array) == size and is_in_range.all(), f'"{key}"')
    return array
