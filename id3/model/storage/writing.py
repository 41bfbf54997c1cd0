"""Convert a Model to the JSON text of a model file."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from id3.core.options import Options
from id3.core.tree import Tree
from id3.data.cells.values import to_plain_value
from id3.data.schema import Column
from id3.model.model import Model
from id3.model.storage.format import FORMAT, VERSION, encode_infinity, simple_field_defaults
from id3.model.unused_values import without_unused_values


def to_json(model: Model) -> bytes:
    """Return `model` as the UTF-8 bytes of a JSON model file. Each column's description and each of
    the tree's arrays is written on a line of its own.
    """
    model = without_unused_values(model)
    header_lines = [f' "{key}": {_dump(value)},' for key, value in _header(model).items()]
    column_lines = [f"  {_dump(_column_entry(column))}" for column in model.schema.columns]
    tree_lines = [f'  "{key}": {_dump(array)}' for key, array in _tree_arrays(model.tree).items()]
    lines = [
        "{",
        *header_lines,
        ' "columns": [',
        ",\n".join(column_lines),
        " ],",
        ' "tree": {',
        ",\n".join(tree_lines),
        " }",
        "}\n",
    ]
    return "\n".join(lines).encode(errors="backslashreplace")


def _header(model: Model) -> dict[str, Any]:
    """Return the top-level keys and values of a model file, except the columns and the tree."""
    schema = model.schema
    return {
        "format": FORMAT,
        "version": VERSION,
        "target": schema.target,
        "classes": schema.classes,
        "has_names": schema.has_names,
        "options": _options_entry(model.options),
        "categorical_features": schema.categorical_features,
        "numeric_features": schema.numeric_features,
        "split": model.split,
        "weight_of_a_row": schema.weight_of_a_row,
        "trust": model.calibration_slope,
        "smoothing": 0 if model.smoothing is None else model.smoothing,
    }


def _tree_arrays(tree: Tree) -> dict[str, Any]:
    """Return a dict of the arrays that describe `tree`, keyed by their names in a JSON model
    file.
    """
    is_numeric = ~np.isnan(tree.threshold)
    return {
        "parent": tree.parent,
        "feature": tree.feature,
        "threshold": list(map(encode_infinity, tree.threshold[is_numeric].tolist())),
        "threshold_digits": tree.threshold_digits[is_numeric],
        "classes_present": tree.counts.present,
        "class": tree.counts.label,
        "count": tree.counts.count,
        "branch_child": tree.branch_child,
        "branch_code": tree.branch_code,
    }


def _column_entry(column: Column) -> dict[str, Any]:
    """Return the dict that describes `column` in a JSON model file: its name, type and categories,
    and any other fields that differ from their defaults.
    """
    entry: dict[str, Any] = {
        "name": column.name,
        "kind": column.kind,
        "values": list(map(encode_infinity, column.values)),
    }
    for record in column, column.notation:
        for name, default in simple_field_defaults(type(record)).items():
            if getattr(record, name) != default:
                entry[name] = getattr(record, name)
    if column.reason:
        entry["reason"] = column.reason.name.lower()
    return entry


def _options_entry(options: Options) -> dict[str, Any]:
    """Return the JSON object of the training options that differ from their defaults.

    Omitting the defaults lets an earlier release read any model that uses no newer option.
    """
    entry = {}
    for name, declared in Options.declared().items():
        value = getattr(options, name)
        # 1.0 is a fraction of the rows and 1 is a number of rows, although they compare equal.
        is_a_fraction = isinstance(value, float) and isinstance(declared.default, int)
        if value != declared.default or is_a_fraction:
            entry[name] = value
    if isinstance(options.class_weight, Mapping):
        # The keys of a JSON object must be text, but classes need not be.
        weights = options.class_weight.items()
        entry["class_weight"] = [[to_plain_value(label), weight] for label, weight in weights]
    return entry


def _dump(value: object) -> str:
    """Return a value as compact JSON, converting any NumPy arrays and numbers that it contains."""
    return json.dumps(
        value,
        ensure_ascii=False,
        allow_nan=False,
        separators=(",", ":"),
        default=lambda numpy_value: numpy_value.tolist(),
    )
