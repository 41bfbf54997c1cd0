"""The tree as a Python module with no dependencies."""

import math

from id3.model import Fitted, Model, model_of
from id3.schema import Kind
from id3.support import progress
from id3.support.values import MISSING_MARKS
from id3.tree import ABOVE, AT_MOST, LEAF, MISSING

_SIDES = {AT_MOST: "<=", ABOVE: ">", MISSING: None}

# A table and a loop, because Python cannot nest a hundred ifs. Users' text goes in by repr() only.
_MODULE = '''"""A decision tree from id3. predict() takes a dict by column name."""

# A leaf is (class,). A test is (class, column, threshold, {{value: next node}}).
# The value None means missing.
NODES = [
{nodes}
]
KINDS = {kinds}
# The numbers and booleans that stand for a text column's values: (is it a boolean, value).
SPELLINGS = {spellings}
MISSING_NUMBERS = {marks}


def predict(row: dict):
    """The class of one example. A value with no branch gets the class of the node it stops at."""
    node = NODES[0]
    while len(node) > 1:
        label, column, threshold, branches = node
        value = read(column, row[column])
        if threshold is not None and isinstance(value, (int, float)):
            value = "<=" if float(value) <= threshold else ">"
        if value not in branches:
            return label
        node = NODES[branches[value]]
    return node[0]


def read(column, value):
    """A cell in the form that the branches use; () for one that cannot be in its column."""
    if type(value).__module__ == "numpy":
        value = value.item()
    if not isinstance(value, str):
        if value is None or str(value) in ("nan", "NaN", "<NA>", "NaT"):
            return None
        if not hasattr(value, "__float__"):
            value = str(value).removesuffix(" 00:00:00")
        elif not isinstance(value, int):
            value = float(value)
    if KINDS[column] == "text":
        if isinstance(value, str):
            return value or None
        return SPELLINGS.get(column, {{}}).get((isinstance(value, bool), value), ())
    if not isinstance(value, str):
        return value
    if KINDS[column] == "boolean" and value.lower() in ("true", "false"):
        return value.lower() == "true"
    if value.lower() in MISSING_NUMBERS:
        return None
    try:
        number = int(value) if value.isdecimal() and len(value) < 100 else float(value)
    except ValueError:
        return ()
    return None if number != number else number
'''


@progress.shown("Writing Python")
def export_python(model: Fitted) -> str:
    """The source of a module whose `predict(row: dict)` gives what the model's `predict` gives."""
    model = model_of(model)
    columns = [model.schema.columns[index] for index in model.tree.tested_columns]
    spellings = {
        column.name: {key: column.values[code] for key, code in column.codes_of_non_text.items()}
        for column in columns
        if column.kind is Kind.TEXT and column.codes_of_non_text
    }
    nodes = (f"    {_literal(_node(model, i))},  # {i}" for i in range(model.tree.node_count))
    return _MODULE.format(
        nodes="\n".join(nodes),
        kinds=_literal({column.name: column.kind.value for column in columns}),
        spellings=_literal(spellings),
        marks=_literal(tuple(sorted(MISSING_MARKS))),
    )


def _node(model: Model, node: int) -> tuple[object, ...]:
    tree = model.tree
    if tree.feature[node] == LEAF:
        return (model.class_at(node),)
    column = model.column_at(node)
    is_numeric = column.kind is Kind.NUMERIC
    branches = {
        (_SIDES if is_numeric else column.values)[code]: child
        for child in tree.children(node)
        for code in tree.codes_into(child)
    }
    threshold = tree.threshold.item(node) if is_numeric else None
    return model.class_at(node), column.name, threshold, branches


def _literal(value: object) -> str:
    """Like repr(), which has no spelling for infinity."""
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    return f'float("{value}")' if isinstance(value, float) and math.isinf(value) else repr(value)
