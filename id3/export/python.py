"""The tree as a Python module with no dependencies."""

import inspect
import math
from dataclasses import asdict
from types import ModuleType

from id3.model import Fitted, Model, model_of
from id3.schema import Column, Kind
from id3.support import progress, spelling, times
from id3.tree import ABOVE, AT_MOST, LEAF, MISSING

_SIDES = {AT_MOST: "<=", ABOVE: ">", MISSING: None}

# A list and a loop, because Python cannot nest a hundred ifs. Users' text goes in by repr() only.
_MODULE = '''"""A decision tree from id3. predict() and predict_proba() take a row as a dict."""

{imports}

CLASSES = {classes}
# A leaf is (class, {{class's position: probability}}). A test adds the column, the threshold and
# {{value: next node}}, where the value None means missing, and ... any value not in COLUMNS.
NODES = [
{nodes}
]
COLUMNS = {{
{columns}
}}


def predict(row: dict):
    """The class of one example. A value with no branch gets the class of the node it stops at."""
    return end_of(row)[0]


def predict_proba(row: dict) -> dict:
    """The probability of each class, for one example."""
    probabilities = end_of(row)[1]
    return {{label: probabilities.get(i, 0.0) for i, label in enumerate(CLASSES)}}


def end_of(row):
    node = NODES[0]
    while len(node) > 2:
        name, threshold, branches = node[2:]
        value = read(name, row[name] if name in row else row[find_name(name, row)])
        if threshold is not None and value not in (None, ...):
            value = "<=" if float(value) <= threshold else ">"
        if value not in branches:
            break
        node = NODES[branches[value]]
    return node


def find_name(name, row):
    return Matcher(key for key in row if isinstance(key, str)).find(name) or name


def read(name, cell):
    """A cell in the form that the branches use, read as `id3 predict` reads a file's."""
    column = COLUMNS[name]
    if type(cell).__name__ == "datetime64":
        cell = cell.astype("M8[us]")
    if type(cell).__module__ == "numpy":
        cell = cell.item()
    if not isinstance(cell, str):
        if cell is None or str(cell) in ("nan", "NaN", "<NA>", "NaT"):
            cell = ""
        elif not hasattr(cell, "__float__") or column.get("time"):
            cell = str(cell).removesuffix(" 00:00:00")
        elif not isinstance(cell, int):
            cell = int(cell) if abs(cell) < 1e30 and cell % 1 == 0 else float(cell)
    if column["kind"] == "text":
        value = read_text(name, cell)
    elif not isinstance(cell, str):
        value = cell
    elif column["kind"] == "boolean" and tidy_text(cell).lower() in ("true", "false"):
        value = tidy_text(cell).lower() == "true"
    else:
        value = read_figure(name, tidy_text(cell))
    return value if column["kind"] == "numeric" or value in KNOWN[name] else ...


def read_text(name, cell):
    if isinstance(cell, str):
        if cell in KNOWN[name]:
            return cell
        if not tidy_text(cell):
            return None
        if known := MATCHERS[name].find(tidy_text(cell)):
            return known
        cell = parse_number(tidy_text(cell))
    return COLUMNS[name].get("spellings", {{}}).get((isinstance(cell, bool), cell), ...)


def read_figure(name, text):
    """A number, a date or a time. With no other rows to go by, a cell in doubt is an error."""
    column = COLUMNS[name]
    if text.lower() in MISSING_MARKS:
        return None
    if column.get("time"):
        way = column.get("dates")
        numbers = {{each: read_time(text, each, column["time"]) for each in ("dmy", "mdy")}}
    else:
        way = column.get("decimal") or (None if "," in text else ".")
        numbers = {{each: read_number(text, each, column.get("unit", "")) for each in ".,"}}
    found = set(numbers.values()) - {{None}}
    if not found:
        return ...
    number = numbers[way] if way else found.pop() if len(found) == 1 else None
    is_share = column.get("unit") == "%" and "%" not in text and 0 < abs(number or 0) < 1
    if number is None or is_share:
        raise ValueError(f"{{text!r}} in column {{name!r}} is not written as it was in training.")
    return number


# What follows is id3's own code for reading a cell.
{helpers}

KNOWN = {{name: set(column.get("values", ())) for name, column in COLUMNS.items()}}
MATCHERS = {{name: Matcher(v for v in KNOWN[name] if isinstance(v, str)) for name in KNOWN}}
'''


@progress.shown("Writing Python")
def export_python(model: Fitted) -> str:
    """The source of a module whose `predict(row)` and `predict_proba(row)` are the model's."""
    model = model_of(model)
    columns = [model.schema.columns[index] for index in model.tree.tested_columns]
    modules = [spelling, times] if any(column.notation.time for column in columns) else [spelling]
    imports, helpers = zip(*map(_source, modules))
    nodes = (f"    {_literal(_node(model, i))},  # {i}" for i in range(model.tree.node_count))
    return _MODULE.format(
        imports="\n".join(dict.fromkeys("\n".join(imports).splitlines())),
        classes=_literal(model.schema.classes),
        nodes="\n".join(nodes),
        columns="\n".join(f"    {c.name!r}: {_literal(_column(c))}," for c in columns),
        helpers="\n".join(helpers),
    )


def _source(module: ModuleType) -> tuple[str, str]:
    """A module's imports, and the rest of its code. Both stand on the standard library alone."""
    _, imports, code = inspect.getsource(module).split("\n\n", 2)
    return imports, "\n" + code


def _column(column: Column) -> dict[str, object]:
    entry = {"kind": column.kind.value, "values": column.values} | asdict(column.notation)
    if column.kind is Kind.TEXT:  # the numbers and booleans that stand for its values
        entry["spellings"] = {key: column.values[c] for key, c in column.codes_of_non_text.items()}
    return {key: value for key, value in entry.items() if value}


def _node(model: Model, node: int) -> tuple[object, ...]:
    tree = model.tree
    odds, total = model.odds.of(node), model.odds.rows.item(node)
    leaf = model.class_at(node), {label: each / total for label, each in odds.items()}
    if tree.feature[node] == LEAF:
        return leaf
    column = model.column_at(node)
    is_numeric = column.kind is Kind.NUMERIC
    branches = {
        _SIDES[code] if is_numeric else _value(column, code): child
        for child in tree.children(node)
        for code in tree.codes_into(child)
    }
    return *leaf, column.name, tree.threshold.item(node) if is_numeric else None, branches


def _value(column: Column, code: int) -> object:
    return column.values[code] if code < len(column.values) else ...


def _literal(value: object) -> str:
    """Like repr(), which has no spelling for infinity."""
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, float) and math.isinf(value):
        return f'float("{value}")'
    return "..." if value is ... else repr(value)
