"""Convert the JSON text of a model file to a Model, checking every value on the way."""

import json
from collections.abc import Container
from typing import Any

from id3.core.options import Options
from id3.data.cells.values import LARGEST_EXACT, Notation
from id3.data.schema import Column, ColumnKind, LeftOutReason, Schema
from id3.model.model import Model
from id3.model.storage.format import (
    FORMAT,
    VERSION,
    decode_infinity,
    read_array,
    require,
    simple_field_defaults,
)
from id3.model.storage.old_formats import upgrade_document
from id3.model.storage.reading_tree import SECONDS_ALLOWED, read_tree
from id3.support import limits
from id3.support.arrays import Array
from id3.support.errors import InputError, quote

_HOW_TO_MAKE_ONE = "To make a model file, fit a tree and save it."
_TYPES_OF_VALUES: dict[ColumnKind, set[type]] = {
    ColumnKind.TEXT: {str},
    ColumnKind.BOOLEAN: {bool},
    ColumnKind.NUMBERED: {int, float},
}
# The values that these fields of a Column or a Notation may have.
_ALLOWED_VALUES: dict[str, Container[Any]] = {
    "decimal": ("", ".", ","),
    "time": ("", *SECONDS_ALLOWED),
    "first_year": range(1800, 2101),
    "pooled": range(LARGEST_EXACT),
}
# These limits are far beyond any real value, and keep the products of such values finite.
_SMALLEST_ROW_WEIGHT, _LARGEST_ROW_WEIGHT = 1e-100, 1e100
_LARGEST_SMOOTHING = 1e200


def from_json(data: bytes, path: str) -> Model:
    """Parse the contents of a model file and return the Model. `path` names the file in errors."""
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        raise InputError(
            f"{path} is not a model file, or is damaged or cut short. {_HOW_TO_MAKE_ONE}"
        ) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not an id3 model file. {_HOW_TO_MAKE_ONE}")
    _refuse_newer_releases(document, path)

    try:
        version = document.get("version")
        require(type(version) is int and version >= 1, "its version")
        return _read_model(upgrade_document(document))
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{path} is a damaged model file ({fault}). {_HOW_TO_MAKE_ONE}") from None


def _refuse_newer_releases(document: dict[str, Any], path: str) -> None:
    """Raise an InputError if a model file has a newer format or option than this release knows."""
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise InputError(
            f"{path} has model format version {version}, which is newer than this id3 reads "
            f"({VERSION}). Upgrade id3."
        )
    options = document.get("options")
    if isinstance(options, dict) and (unknown := options.keys() - Options.declared()):
        raise InputError(
            f"{path} has the option {quote(min(unknown))}, which is newer than this id3. "
            "Upgrade id3."
        )


def _read_model(document: dict[str, Any]) -> Model:
    """Return the Model for a model file's JSON object, which must be in the current format."""
    require(document["split"] in ("multiway", "binary"), "its kind of split")
    calibration_slope = document["trust"]
    require(type(calibration_slope) in (int, float) and 0 <= calibration_slope <= 1, '"trust"')
    schema = _read_schema(document)
    tree = read_tree(document["tree"], schema)
    model = Model(
        schema=schema,
        tree=tree,
        options=_read_options(document["options"]),
        split=document["split"],
        saved_smoothing=_read_smoothing(document["smoothing"], tree.node_count),
        calibration_slope=calibration_slope,
    )
    if model.class_weight is not None:
        require(model.class_weight[tree.counts.label].all(), "the class weights")
    return model


def _read_options(entry: Any) -> Options:
    """Return the training Options for the "options" object of a model file."""
    require(isinstance(entry, dict), "the options")
    if isinstance(entry.get("class_weight"), list):
        entry = entry | {"class_weight": dict(entry["class_weight"])}
    return Options(**entry)


def _read_smoothing(entry: Any, n_nodes: int) -> Array | float:
    """Check and return `entry`, the "smoothing" value of a model file, which says how strongly each
    node's class probabilities are shrunk towards its parent's. A list gives an array of `n_nodes`
    floats, and a single number gives one float for all nodes.
    """
    if isinstance(entry, list):
        return read_array(entry, "smoothing", n_nodes, 0, _LARGEST_SMOOTHING, float)
    return read_array([entry], "smoothing", 1, 0, _LARGEST_SMOOTHING, float).item()


def _read_schema(document: dict[str, Any]) -> Schema:
    """Return the Schema, which holds the columns and the classes, of a model file's JSON object."""
    require(0 < len(document["columns"]) <= limits.COLUMNS, "the number of columns")
    columns = tuple(map(_read_column, document["columns"]))
    require(_is_list_of_distinct([column.name for column in columns], {str}), "the column names")

    classes = document["classes"]
    require(_is_list_of_distinct(classes, {str, int, float, bool}), "the classes")
    require(0 < len(classes) <= limits.CLASSES, "the number of classes")
    require(isinstance(document["target"], str), '"target"')
    require(isinstance(document["has_names"], bool), '"has_names"')

    row_weight = document["weight_of_a_row"]
    require(type(row_weight) in (int, float), "the weight of a row")
    require(_SMALLEST_ROW_WEIGHT < row_weight < _LARGEST_ROW_WEIGHT, "the weight of a row")
    return Schema(
        columns=columns,
        target=document["target"],
        classes=tuple(classes),
        has_names=document["has_names"],
        categorical_features=_read_column_choice(document["categorical_features"], "auto", "all"),
        numeric_features=_read_column_choice(document["numeric_features"], None),
        weight_of_a_row=row_weight,
    )


def _read_column(entry: dict[str, Any]) -> Column:
    """Return a Column object (a column's name, type and categories) from `entry`, one dict in the
    "columns" list of a model file. Raise a ValueError if its contents are invalid.
    """
    kind = ColumnKind(entry["kind"])
    values = entry["values"]
    if kind is ColumnKind.NUMBERED:
        values = list(map(decode_infinity, values))
    allowed_types = {type(None), *_TYPES_OF_VALUES.get(kind, ())}
    require(_is_list_of_distinct(values, allowed_types), "the values")

    notation = Notation(**_read_simple_fields(entry, Notation))
    require(notation.dates in ("", "dmy", "mdy") or "%" in notation.dates, '"dates"')
    reason = LeftOutReason[str(entry["reason"]).upper()] if entry.get("reason") else None
    other_fields = _read_simple_fields(entry, Column)
    return Column(entry["name"], kind, tuple(values), notation, reason=reason, **other_fields)


def _read_simple_fields(entry: dict[str, Any], dataclass_type: type) -> dict[str, Any]:
    """Return a dict with the value in the JSON object `entry` of each string, integer or boolean
    field of `dataclass_type`. A field that `entry` omits gets its default. A value of the wrong
    type, or one that the field does not allow, raises a ValueError.
    """
    values = {}
    for name, default in simple_field_defaults(dataclass_type).items():
        value = entry.get(name, default)
        require(type(value) is type(default), f'"{name}"')
        require(name not in _ALLOWED_VALUES or value in _ALLOWED_VALUES[name], f'"{name}"')
        values[name] = value
    return values


def _read_column_choice(entry: Any, *keywords: str | None) -> Any:
    """Check and return `entry`, the value of the parameter categorical_features or numeric_features
    in a model file. A value among `*keywords`, such as "auto", is returned unchanged. A list of
    column names, indices or booleans is returned as a tuple. Anything else raises a ValueError.
    """
    if entry in keywords:
        return entry
    is_valid = isinstance(entry, list) and set(map(type, entry)) <= {str, int, bool}
    require(is_valid, "the columns that were chosen")
    return tuple(entry)


def _is_list_of_distinct(values: Any, allowed_types: set[type]) -> bool:
    """Return whether `values` is a list of the allowed types, with no duplicates and no NaN."""
    if not isinstance(values, list) or not set(map(type, values)) <= allowed_types:
        return False
    has_nan = any(value != value for value in values)
    return len(set(values)) == len(values) and not has_nan
