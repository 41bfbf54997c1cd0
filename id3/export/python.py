"""The tree as a Python module with no dependencies."""

import math
import re
from dataclasses import asdict
from importlib import resources

from id3.model import Fitted, Model, model_of, without_unused_values
from id3.schema import Column, Kind
from id3.support import progress
from id3.support.values import Notation
from id3.tree import ABOVE, AT_MOST, LEAF, MISSING

# The reader of a cell needs only the standard library, so these files are copied as they stand.
_READER = ("spelling.py", "times.py", "values.py")
_IMPORT = re.compile(r"^(?:import|from) [^(\n]*(?:\([^)]*\))?\n", re.MULTILINE)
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
COLUMNS = {{  # kind, values, notation, and whether case counts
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
        value = READERS[name].read(plain(row[name if name in row else find_name(name, row)]))
        if threshold is not None and value not in (None, ...):
            value = "<=" if float(value) <= threshold else ">"
        if value not in branches:
            break
        node = NODES[branches[value]]
    return node


def find_name(name, row):
    return Matcher(key for key in row if isinstance(key, str)).find(name) or name


# What follows is id3's own code for reading a cell.
{reader}

READERS = {{
    name: CellReader(name, kind, values, Notation(**notation), keeps_case)
    for name, (kind, values, notation, keeps_case) in COLUMNS.items()
}}
'''


@progress.shown("Writing Python")
def export_python(model: Fitted) -> str:
    """The source of a module whose `predict(row)` and `predict_proba(row)` are the model's."""
    model = without_unused_values(model_of(model))
    columns = [model.schema.columns[index] for index in model.tree.tested_columns]
    files = (resources.files("id3.support") / name for name in _READER)
    reader = "\n\n".join(file.read_text("utf-8") for file in files)
    imports = {line for line in _IMPORT.findall(reader) if not line.startswith("from id3.")}
    nodes = (f"    {_literal(_node(model, i))},  # {i}" for i in range(model.tree.node_count))
    return _MODULE.format(
        imports="".join(sorted(imports)).strip(),
        classes=_literal(model.schema.classes),
        nodes="\n".join(nodes),
        columns="\n".join(f"    {c.name!r}: {_literal(_column(c))}," for c in columns),
        reader=_IMPORT.sub("", reader),
    )


def _column(column: Column) -> tuple[object, ...]:
    notation = dict(sorted(asdict(column.notation).items() - asdict(Notation()).items()))
    return column.kind.value, column.values, notation, column.keeps_case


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
        items = ", ".join(map(_literal, value))
        return f"({items},)" if len(value) == 1 else f"({items})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, float) and math.isinf(value):
        return f'float("{value}")'
    return "..." if value is ... else repr(value)
