"""Saving a model as JSON, and loading it with every index checked. See docs/model-format.md."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from id3.model import Model
from id3.options import Options
from id3.reading.source import existing_file
from id3.schema import Column, Kind, Notation, Reason, Schema
from id3.support import limits, progress
from id3.support.arrays import Array
from id3.support.errors import Cure, InputError, quote
from id3.support.safe_write import PathLike, write_bytes
from id3.support.values import LARGEST_EXACT, Value, plain
from id3.tree import AT_MOST, LEAF, MISSING, ClassCounts, Tree

FORMAT, VERSION = "id3-tree", 2
_LIMIT = f"the limit of {limits.MODEL_BYTES // 2**20} MB"
_VALUE_TYPES: dict[Kind, set[type]] = {
    Kind.TEXT: {str},
    Kind.BOOLEAN: {bool},
    Kind.NUMBERED: {int, float},
}


def save_model(model: Model, path: PathLike) -> None:
    if len(data := to_json(model)) > limits.MODEL_BYTES:
        raise InputError(
            f"The model file would pass {_LIMIT}. Use ",
            Cure("accurate", True),
            " or ",
            Cure("max_depth"),
            ".",
        )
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
    cure = "Fit a tree and save it, to make one."
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        raise InputError(
            f"{path} is not a model file, or is damaged or cut short. {cure}"
        ) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{path} is not an id3 model file. {cure}")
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
        smoothing = 0.0 if version == 1 else document["smoothing"]
        _require(type(smoothing) in (int, float) and 0 <= smoothing < math.inf, "the smoothing")
        model = Model(schema, tree, _read_options(options), document["split"], smoothing)
        _require(
            model.class_weight is None or model.class_weight[tree.counts.label].all(),
            "the class weights",
        )
        return model
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{path} is a damaged model file ({fault}). {cure}") from None


def to_json(model: Model) -> bytes:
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
        "smoothing": model.smoothing,
    }
    columns = [
        {
            "name": c.name,
            "kind": c.kind,
            "values": list(map(_finite, c.values)),
            "ordered": c.ordered,
            "reason": c.reason and c.reason.name.lower(),
        }
        | asdict(c.notation)
        for c in schema.columns
    ]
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


def _written_options(options: Options) -> dict[str, Any]:
    """Only those that were set, so that a later release's new option spoils no other model."""
    asked = {
        name: value
        for name, declared in Options.declared().items()
        if (value := getattr(options, name)) != declared.default
        or (isinstance(value, float) and isinstance(declared.default, int))  # a share, not rows
    }
    if isinstance(weights := options.class_weight, Mapping):  # JSON's keys can only be text
        asked["class_weight"] = [[plain(label), weight] for label, weight in weights.items()]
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
    columns = []
    for entry in document["columns"]:
        kind, values = Kind(entry["kind"]), entry["values"]
        values = list(map(_infinite, values)) if kind is Kind.NUMBERED else values
        _require(_are_distinct(values, {type(None), *_VALUE_TYPES.get(kind, ())}), "the values")
        notation = Notation(
            entry["unit"], entry["decimal"], entry.get("time", ""), entry.get("dates", "")
        )
        _require(
            isinstance(notation.unit, str) and notation.decimal in ("", ".", ","), "a notation"
        )
        _require(notation.time in ("", "date", "datetime", "time"), "a notation")
        _require(notation.dates in ("", "dmy", "mdy"), "a notation")
        reason = Reason[str(entry["reason"]).upper()] if entry.get("reason") else None
        ordered = entry.get("ordered", False) is True
        columns.append(Column(entry["name"], kind, tuple(values), notation, ordered, reason))
    _require(_are_distinct([column.name for column in columns], {str}), "the columns' names")
    classes, target, has_names = document["classes"], document["target"], document["has_names"]
    _require(_are_distinct(classes, {str, int, float, bool}), "the classes")
    _require(0 < len(classes) <= limits.CLASSES, "the number of classes")
    _require(isinstance(target, str) and isinstance(has_names, bool), "the names")
    categorical = _read_features(document.get("categorical_features", "auto"), "auto", "all")
    numeric = _read_features(document.get("numeric_features"), None)
    return Schema(tuple(columns), target, tuple(classes), has_names, categorical, numeric)


def _read_features(chosen: Any, *words: str | None) -> Any:
    if chosen in words:
        return chosen
    is_list = isinstance(chosen, list) and set(map(type, chosen)) <= {str, int, bool}
    _require(is_list, "the columns that were chosen")
    return tuple(chosen)


def _read_tree(entry: dict[str, Any], schema: Schema) -> Tree:
    def numbers(key: str, size: int, least: float, below: float, whole: bool = True) -> Array:
        values = list(map(_infinite, entry[key])) if key == "threshold" else entry[key]
        types = {int} if whole else {int, float}
        _require(isinstance(values, list) and set(map(type, values)) <= types, f'"{key}"')
        array = np.array(
            values, np.intp if float not in map(type, values) and key != "threshold" else float
        )
        in_range = (array >= least) & ((array < below) | (below == math.inf))
        _require(len(array) == size and in_range.all(), f'"{key}"')
        return array

    n_nodes = len(entry["parent"])
    parent = numbers("parent", max(n_nodes, 1), -1, n_nodes)
    # Parents come first and in order, which rules out cycles and stranded nodes.
    in_order = (parent < np.arange(n_nodes)).all() and (np.diff(parent) >= 0).all()
    _require(in_order and (parent[1:] >= 0).all(), "the order of the nodes")
    feature = numbers("feature", n_nodes, LEAF, len(schema.columns))
    is_test = feature != LEAF
    _require(np.array_equal(is_test, np.bincount(parent[1:], None, n_nodes) > 0), "the leaves")
    numeric = is_test & np.array([c.kind is Kind.NUMERIC for c in schema.columns])[feature]
    threshold, digits = np.full(n_nodes, np.nan), np.zeros(n_nodes, np.int8)
    threshold[numeric] = numbers("threshold", numeric.sum(), -math.inf, math.inf, whole=False)
    digits[numeric] = numbers("threshold_digits", numeric.sum(), 0, 18)

    n_classes = len(schema.classes)
    present = numbers("classes_present", n_nodes, 1, n_classes + 1)
    label = numbers("class", present.sum(), 0, n_classes)
    counts = ClassCounts(
        present, label, numbers("count", len(label), 5e-324, 2.0 * LARGEST_EXACT, whole=False)
    )
    _check_counts(counts, parent, is_test, n_classes)

    child = numbers("branch_child", len(entry["branch_child"]), 1, n_nodes)
    widths = np.array([len(column.values) + 1 for column in schema.columns])  # with all others
    n_codes = np.where(numeric, MISSING + 1, widths[feature])[parent[child]]
    code = numbers("branch_code", len(child), 0, n_codes.max(initial=0))
    ways_in = np.bincount(child, minlength=n_nodes)[1:]
    keys = parent[child] * n_codes.max(initial=0) + code
    _require((code < n_codes).all() and (np.diff(keys) > 0).all() and ways_in.all(), "the branches")
    sides = child[numeric[parent[child]] & (code != MISSING)]
    _require(len(np.unique(sides)) == len(sides), "the branches of a threshold")
    unbounded = np.isinf(threshold[parent[child]])
    _require(np.isin(code[unbounded], (AT_MOST, MISSING)).all(), "an infinite threshold")
    return Tree(parent, feature, threshold, digits, counts, child, code)


def _check_counts(counts: ClassCounts, parent: Array, is_test: Array, n_classes: int) -> None:
    """At every test, each class's rows must be those of the children put together."""
    node = counts.node
    keys = node * n_classes + counts.label
    _require((np.diff(keys) > 0).all(), "the order of the classes")
    below = node > 0
    upward, position = np.unique(
        parent[node[below]] * n_classes + counts.label[below], return_inverse=True
    )
    sums, at_test = np.bincount(position, counts.count[below]), is_test[node]
    _require(np.array_equal(upward, keys[at_test]), "the class counts")
    _require(np.allclose(sums, counts.count[at_test], rtol=1e-8, atol=0), "the class counts")
