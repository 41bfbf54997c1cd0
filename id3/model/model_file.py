"""Saving a model as JSON, and loading it with every index checked. See docs/model-format.md."""

import json
import math
from collections.abc import Container, Mapping
from dataclasses import fields, replace
from typing import Any

import numpy as np

from id3.core.options import Options
from id3.core.tree import AT_MOST, LEAF, MISSING, ClassCounts, Tree
from id3.data.cells.values import LARGEST_EXACT, Value, to_plain_value
from id3.data.files.source import existing_file
from id3.data.schema import Column, ColumnKind, LeftOutReason, Notation, Schema
from id3.model.model import Model, without_unused_values
from id3.support import limits, progress
from id3.support.arrays import Array
from id3.support.errors import InputError, build_message, quote
from id3.support.safe_write import PathLike, write_bytes

FORMAT, VERSION = "id3-tree", 3
_LIMIT = f"the limit of {limits.MODEL_BYTES // 2**20} MB"
_VALUE_TYPES: dict[ColumnKind, set[type]] = {
    ColumnKind.TEXT: {str},
    ColumnKind.BOOLEAN: {bool},
    ColumnKind.NUMBERED: {int, float},
}
_CALENDAR = -62_135_596_800, 253_402_300_800  # from the year 1 to the year 10000
_SPAN = -86_400 * 999_999_999, 86_400 * 999_999_999  # the longest that Python can write
_SECONDS = {"date": _CALENDAR, "datetime": _CALENDAR, "time": _SPAN, "duration": _SPAN}
_ALLOWED: dict[str, Container[Any]] = {
    "decimal": ("", ".", ","),
    "time": ("", *_SECONDS),
    "first_year": range(1800, 2101),
    "pooled": range(LARGEST_EXACT),
}


def save_model(model: Model, path: PathLike) -> None:
    if len(data := to_json(model)) > limits.MODEL_BYTES:
        message = "The model file would pass {}. Use {accurate} or {max_depth}."
        raise InputError(build_message(message, _LIMIT, accurate=True))
    write_bytes(path, data)


def load_model(path: PathLike) -> Model:
    progress.report(f"Loading {path}")
    file = existing_file(path)
    if file.stat().st_size > limits.MODEL_BYTES:
        raise InputError(f"{path} is larger than {_LIMIT} for a model file.")
    with file.open("rb") as stream:
        data = stream.read(limits.MODEL_BYTES) if not file.is_file() else stream.read()
    return from_json(data, str(path))


def from_json(data: bytes, path: str) -> Model:
    suggestion = "Fit a tree and save it, to make one."
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        raise InputError(
            f"{path} is not a model file, or is damaged or cut short. {suggestion}"
        ) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not an id3 model file. {suggestion}")
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise InputError(
            f"{path} has model format version {version}, which is newer than this id3 reads "
            f"({VERSION}). Upgrade id3."
        )
    options = document.get("options")
    for name in options.keys() - Options.declared() if isinstance(options, dict) else ():
        raise InputError(
            f"{path} has the option {quote(name)}, which is newer than this id3. Upgrade id3."
        )
    try:
        _require(type(version) is int and version >= 1, "its version")
        _require(document["split"] in ("multiway", "binary"), "its kind of split")
        schema = _read_schema(document)
        tree = _read_tree(document["tree"], schema)
        smoothing = _read_smoothing(0.0 if version == 1 else document["smoothing"], tree)
        trust = document.get("trust", 1.0)
        _require(type(trust) in (int, float) and 0 <= trust <= 1, "the trust")
        model = Model(schema, tree, _read_options(options), document["split"], smoothing, trust)
        _require(
            model.class_weight is None or model.class_weight[tree.counts.label].all(),
            "the class weights",
        )
        return model
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{path} is a damaged model file ({fault}). {suggestion}") from None


def to_json(model: Model) -> bytes:
    model = without_unused_values(model)
    schema, tree = model.schema, model.tree
    numeric = ~np.isnan(tree.threshold)
    head = {
        "format": FORMAT,
        "version": VERSION,
        "target": schema.target,
        "classes": schema.classes,
        "has_names": schema.has_names,
        "options": _written_options(model.options),
        "categorical_features": schema.categorical_features,
        "numeric_features": schema.numeric_features,
        "split": model.split,
        "weight_of_a_row": schema.weight_of_a_row,
        "trust": model.trust,
        "smoothing": 0 if model.smoothing is None else model.smoothing,
    }
    columns = map(_written_column, schema.columns)
    arrays = {
        "parent": tree.parent,
        "feature": tree.feature,
        "threshold": list(map(_finite, tree.threshold[numeric].tolist())),
        "threshold_digits": tree.threshold_digits[numeric],
        "classes_present": tree.counts.present,
        "class": tree.counts.label,
        "count": tree.counts.count,
        "branch_child": tree.branch_child,
        "branch_code": tree.branch_code,
    }
    lines = [
        *(f' "{key}": {_dump(value)},' for key, value in head.items()),
        ' "columns": [\n' + ",\n".join(f"  {_dump(column)}" for column in columns) + "\n ],",
        ' "tree": {\n' + ",\n".join(f'  "{key}": {_dump(arrays[key])}' for key in arrays) + "\n }",
    ]
    return "\n".join(["{", *lines, "}\n"]).encode(errors="backslashreplace")


def _written_column(column: Column) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": column.name, "kind": column.kind}
    entry["values"] = list(map(_finite, column.values))
    for holder in column, column.notation:
        for name, default in _plain_fields(type(holder)).items():
            if getattr(holder, name) != default:
                entry[name] = getattr(holder, name)
    if column.reason:
        entry["reason"] = column.reason.name.lower()
    return entry


def _plain_fields(holder: type) -> dict[str, Any]:
    """The fields that JSON holds as they are, with their defaults, which are left unwritten."""
    return {f.name: f.default for f in fields(holder) if isinstance(f.default, str | int)}


def _written_options(options: Options) -> dict[str, Any]:
    """Only those that were set, so that a later release's new option spoils no other model."""
    asked = {
        name: value
        for name, declared in Options.declared().items()
        if (value := getattr(options, name)) != declared.default
        or (isinstance(value, float) and isinstance(declared.default, int))  # a share, not rows
    }
    if isinstance(weights := options.class_weight, Mapping):  # JSON's keys can only be text
        asked["class_weight"] = [
            [to_plain_value(label), weight] for label, weight in weights.items()
        ]
    return asked


def _read_options(asked: Any) -> Options:
    _require(isinstance(asked, dict), "the options")
    if isinstance(weights := asked.get("class_weight"), list):
        asked["class_weight"] = dict(weights)
    return Options(**asked)


def _dump(value: object) -> str:
    return json.dumps(
        value,
        ensure_ascii=False,
        allow_nan=False,
        separators=(",", ":"),
        default=lambda numpy_value: numpy_value.tolist(),
    )


def _finite(value: Value) -> Value:
    """JSON has no infinities, so they are written as text."""
    return str(value) if isinstance(value, float) and math.isinf(value) else value


def _infinite(value: Any) -> Any:
    return float(value) if value in ("inf", "-inf") else value


def _require(sound: object, what: str) -> None:
    if not sound:
        raise ValueError(f"something is wrong with {what}")


def _are_distinct(values: Any, types: set[type]) -> bool:
    well_typed = isinstance(values, list) and set(map(type, values)) <= types
    return well_typed and len(set(values)) == len(values) and all(v == v for v in values)


def _read_schema(document: dict[str, Any]) -> Schema:
    _require(0 < len(document["columns"]) <= limits.COLUMNS, "the number of columns")
    columns = tuple(map(_read_column, document["columns"]))
    _require(_are_distinct([column.name for column in columns], {str}), "the columns' names")
    classes = document["classes"]
    target = document["target"]
    has_names = document["has_names"]
    _require(_are_distinct(classes, {str, int, float, bool}), "the classes")
    _require(0 < len(classes) <= limits.CLASSES, "the number of classes")
    _require(isinstance(target, str) and isinstance(has_names, bool), "the names")
    categorical = _read_features(document.get("categorical_features", "auto"), "auto", "all")
    numeric = _read_features(document.get("numeric_features"), None)
    weight = document.get("weight_of_a_row", 1.0)
    _require(type(weight) in (int, float) and 1e-100 < weight < 1e100, "the weight of a row")
    schema = Schema(columns, target, tuple(classes), has_names, categorical, numeric)
    return replace(schema, weight_of_a_row=weight)


def _read_column(entry: dict[str, Any]) -> Column:
    kind = ColumnKind(entry["kind"])
    values = entry["values"]
    if kind is ColumnKind.NUMBERED:
        values = list(map(_infinite, values))
    _require(_are_distinct(values, {type(None), *_VALUE_TYPES.get(kind, ())}), "the values")
    notation = Notation(**_read_plain_fields(entry, Notation))
    _require(notation.dates in ("", "dmy", "mdy") or "%" in notation.dates, '"dates"')
    reason = LeftOutReason[str(entry["reason"]).upper()] if entry.get("reason") else None
    rest = _read_plain_fields(entry, Column)
    return Column(entry["name"], kind, tuple(values), notation, reason=reason, **rest)


def _read_plain_fields(entry: dict[str, Any], holder: type) -> dict[str, Any]:
    found = {}
    for name, default in _plain_fields(holder).items():
        value = found[name] = entry.get(name, default)
        _require(type(value) is type(default), f'"{name}"')
        _require(name not in _ALLOWED or value in _ALLOWED[name], f'"{name}"')
    return found


def _read_smoothing(written: Any, tree: Tree) -> Array | float:
    """One number for the whole tree, or one for each node."""
    if isinstance(written, list):
        return _numbers(written, "smoothing", tree.node_count, 0, 1e200, float)
    return _numbers([written], "smoothing", 1, 0, 1e200, float).item()


def _read_features(chosen: Any, *words: str | None) -> Any:
    if chosen in words:
        return chosen
    is_list = isinstance(chosen, list) and set(map(type, chosen)) <= {str, int, bool}
    _require(is_list, "the columns that were chosen")
    return tuple(chosen)


def _numbers(
    values: Any, key: str, size: int, least: float, below: float, dtype: type = np.intp
) -> Array:
    types = {int, float} if dtype is float else {int}
    _require(isinstance(values, list) and set(map(type, values)) <= types, f'"{key}"')
    array: Array = np.array(values, dtype)
    in_range = (array >= least) & ((array < below) | (below == math.inf))
    _require(len(array) == size and in_range.all(), f'"{key}"')
    return array


def _read_tree(entry: dict[str, Any], schema: Schema) -> Tree:
    n_nodes = len(entry["parent"])
    parent = _numbers(entry["parent"], "parent", max(n_nodes, 1), -1, n_nodes)
    # Parents come first and in order, which rules out cycles and stranded nodes.
    in_order = (parent < np.arange(n_nodes)).all() and (np.diff(parent) >= 0).all()
    _require(in_order and (parent[1:] >= 0).all(), "the order of the nodes")
    feature = _numbers(entry["feature"], "feature", n_nodes, LEAF, len(schema.columns))
    is_test = feature != LEAF
    _require(np.array_equal(is_test, np.bincount(parent[1:], None, n_nodes) > 0), "the leaves")
    threshold, digits = _read_thresholds(entry, schema, feature)
    counts = _read_counts(entry, parent, is_test, len(schema.classes))
    widths = np.array([len(column.values) + 1 for column in schema.columns])  # with all others
    n_codes = np.where(np.isnan(threshold), widths[feature], MISSING + 1)
    child, code = _read_branches(entry, parent, threshold, n_codes)
    return Tree(parent, feature, threshold, digits, counts, child, code)


def _read_thresholds(entry: dict[str, Any], schema: Schema, feature: Array) -> tuple[Array, Array]:
    numeric = np.array([c.kind is ColumnKind.NUMERIC for c in schema.columns])[feature]
    numeric &= feature != LEAF
    threshold = np.full(len(feature), np.nan)
    digits = np.zeros(len(feature), np.int8)
    written = list(map(_infinite, entry["threshold"]))
    threshold[numeric] = _numbers(written, "threshold", numeric.sum(), -math.inf, math.inf, float)
    digits[numeric] = _numbers(entry["threshold_digits"], "threshold_digits", numeric.sum(), 0, 18)
    bounds = np.array(
        [_SECONDS.get(c.notation.time, (-math.inf, math.inf)) for c in schema.columns]
    )
    first, stop = bounds[feature].T
    is_outside = (threshold < first) | ((threshold >= stop) & (threshold < math.inf))
    _require(not is_outside.any(), "the threshold of a date or time")
    return threshold, digits


def _read_branches(
    entry: dict[str, Any], parent: Array, threshold: Array, n_codes: Array
) -> tuple[Array, Array]:
    n_ways = len(entry["branch_child"])
    child = _numbers(entry["branch_child"], "branch_child", n_ways, 1, len(parent))
    code = _numbers(entry["branch_code"], "branch_code", n_ways, 0, n_codes.max())
    test = parent[child]
    in_order = (np.diff(test * np.int64(n_codes.max()) + code) > 0).all()
    ways_in = np.bincount(child, minlength=len(parent))[1:]
    _require((code < n_codes[test]).all() and in_order and ways_in.all(), "the branches")
    sides = child[~np.isnan(threshold[test]) & (code != MISSING)]
    _require(len(np.unique(sides)) == len(sides), "the branches of a threshold")
    unbounded = np.isinf(threshold[test])
    _require(np.isin(code[unbounded], (AT_MOST, MISSING)).all(), "an infinite threshold")
    return child, code


def _read_counts(
    entry: dict[str, Any], parent: Array, is_test: Array, n_classes: int
) -> ClassCounts:
    present = _numbers(entry["classes_present"], "classes_present", len(parent), 1, n_classes + 1)
    label = _numbers(entry["class"], "class", present.sum(), 0, n_classes)
    dtype = float if float in map(type, entry["count"]) else np.int64
    count = _numbers(entry["count"], "count", len(label), 5e-324, 2.0 * LARGEST_EXACT, dtype)
    counts = ClassCounts(present, label, count)

    # At every test, each class's rows must be those of the children put together.
    node, span = counts.node, np.int64(n_classes)
    keys = node * span + label
    _require((np.diff(keys) > 0).all(), "the order of the classes")
    below = node > 0
    upward, position = np.unique(parent[node[below]] * span + label[below], return_inverse=True)
    sums = np.bincount(position, count[below])
    at_test = is_test[node]
    _require(np.array_equal(upward, keys[at_test]), "the class counts")
    _require(np.allclose(sums, count[at_test], rtol=1e-8, atol=0), "the class counts")
    return counts
