"""The tree as a Python module that needs only the standard library.

Users' text enters the module only through repr(), so it cannot become code.
"""

import keyword
import math
import re
from collections.abc import Iterator
from dataclasses import asdict

from id3.core.tree import ABOVE, AT_MOST, LEAF, MISSING
from id3.data.cells.values import Notation, Value, is_number
from id3.data.schema import Column, ColumnKind
from id3.export import python_readers
from id3.export.collapsing import SMALL_TREE
from id3.export.python_source import copy_definitions
from id3.model.conditions import Interval, NoneOf, Threshold, branch_condition
from id3.model.model import Fitted, Model, model_of, without_unused_values
from id3.support import progress
from id3.support.display import show_time

_INDENT = "    "
_SIGNS = {AT_MOST: "<=", ABOVE: ">", MISSING: None}

_TREE = '''CLASSES = {classes}


def predict(row: dict):
    """Return the class of one example, which is a dict from column names to values."""
    return classify(row)[0]


def predict_proba(row: dict) -> dict:
    """Return the probability of each class for one example."""
    probabilities = classify(row)[1]
    return {{label: probabilities.get(label, 0.0) for label in CLASSES}}


def classify(row: dict):
    """Return an example's class, and the probability of each class that is possible.

    If a value has no branch, the example gets the most likely class at that point in the tree.
    """
{tree}


# The rest of this file reads cells as id3 does. For example, it ignores spaces around a value.


def read(row: dict, name: str):
    """Return the value that one cell of an example means."""
    return READERS[name](cell_of(row, name))
'''

# A large tree is a list and a loop, because Python cannot nest a hundred if statements.
_LOOP = """    node = NODES[0]
    while len(node) > 2:
        name, threshold, branches = node[2:]
        value = read(row, name)
        if value is MISSING:
            value = None
        elif threshold is not None and not math.isnan(value):
            value = "<=" if value <= threshold else ">"
        if value not in branches:
            break
        node = NODES[branches[value]]
    return node[:2]


# A leaf is (class, probabilities). A test adds the column, the threshold and {{value: next node}}.
# The value None means a missing value, and ... means any value that READERS does not list.
NODES = [
{nodes}
]"""

_MODULE = '''"""A decision tree exported by id3. Call predict(row) or predict_proba(row)."""

{imports}

{tree}

{definitions}


{readers}
'''


@progress.shown("Writing Python")
def export_python(model: Fitted) -> str:
    """Return the source code of a module that classifies examples as the model does.

    The module needs only the standard library. Its functions `predict(row)` and
    `predict_proba(row)` take one example as a dict. A tree of up to 32 leaves is written as if
    statements, and a larger one as a list of nodes.
    """
    model = without_unused_values(model_of(model))
    if model.tree.n_leaves <= SMALL_TREE:
        body = "\n".join(_if_statements(model, 0, _INDENT))
    else:
        nodes = (f"    {_literal(_node(model, i))},  # {i}" for i in range(model.tree.node_count))
        body = _LOOP.format(nodes="\n".join(nodes))
    columns = [model.schema.columns[index] for index in model.tree.tested_columns]
    entries = "".join(f"    {column.name!r}: {_reader(column)},\n" for column in columns)
    readers = f"READERS = {{\n{entries}}}"

    # The list of nodes can be very long, and uses no names, so it is not searched for any.
    searched = body if model.tree.n_leaves <= SMALL_TREE else _LOOP.format(nodes="")
    user = _TREE.format(classes=(), tree=searched) + readers
    imports, definitions = copy_definitions(python_readers.__name__, user)
    tree = _TREE.format(classes=_literal(model.schema.classes), tree=body)
    return _MODULE.format(imports=imports, tree=tree, definitions=definitions, readers=readers)


def _if_statements(model: Model, node: int, indent: str) -> Iterator[str]:
    """Yield the lines that classify an example which has reached a node."""
    tree = model.tree
    if tree.feature[node] != LEAF:
        column = model.column_at(node)
        variable = _variable_for(column)
        yield f"{indent}{variable} = read(row, {column.name!r})"
        for child in tree.children(node):
            yield indent + _if_line(model, child, variable)
            yield from _if_statements(model, child, indent + _INDENT)
    label, probabilities = _outcome(model, node)
    yield f"{indent}return {_literal(label)}, {_literal(probabilities)}"


def _if_line(model: Model, child: int, variable: str) -> str:
    """Return the if statement for the branch that leads to a node."""
    parent = model.tree.parent.item(child)
    column = model.column_at(parent)
    codes = model.tree.codes_into(child)
    threshold = model.tree.threshold.item(parent)
    if column.kind is ColumnKind.NUMERIC:
        tests = [
            f"{variable} {sign} {_literal(threshold)}" if sign else f"{variable} is MISSING"
            for sign in map(_SIGNS.get, codes)
        ]
        time = column.notation.time
        has_comment = time and math.isfinite(threshold) and codes != [MISSING]
        comment = f"  # {show_time(threshold, time)}" if has_comment else ""
        return f"if {' or '.join(tests)}:{comment}"
    condition = branch_condition(column, codes, Threshold(threshold, 0))
    is_negated = isinstance(condition, NoneOf)
    assert not isinstance(condition, Interval)
    values = condition.values
    if len(values) != 1:
        return f"if {variable} {'not in' if is_negated else 'in'} {_literal(values)}:"
    if values[0] is None:
        return f"if {variable} {'is not' if is_negated else 'is'} None:"
    return f"if {variable} {'!=' if is_negated else '=='} {_literal(values[0])}:"


def _variable_for(column: Column) -> str:
    """Return a variable name that resembles the column's name."""
    name = "_".join(re.findall("[a-z0-9]+", column.name.lower()))
    is_taken = keyword.iskeyword(name) or name in ("row", "read", "float")
    return name if column.name.isascii() and name.isidentifier() and not is_taken else "value"


def _reader(column: Column) -> str:
    """Return the expression for the simplest function that can read the column's cells."""
    notation = sorted(asdict(column.notation).items() - asdict(Notation()).items())
    keywords = "".join(f", {name}={value!r}" for name, value in notation)
    if column.kind is ColumnKind.NUMERIC:
        return f"measurement_reader({column.name!r}{keywords})" if notation else "read_plain_number"
    values = _literal(column.values)
    if (
        column.kind is ColumnKind.TEXT
        and not column.keeps_case
        and all(map(_is_word, column.values))
    ):
        return f"word_reader({values})"
    arguments = f"{column.name!r}, {column.kind.value!r}, {values}, {column.keeps_case}"
    return f"category_reader({arguments}{keywords})"


def _is_word(value: Value) -> bool:
    """Return whether a value can only be given as text, unlike a number, a boolean or a time."""
    text = str(value)
    return not (is_number(text) or ":" in text or text.lower() in ("true", "false"))


def _outcome(model: Model, node: int) -> tuple[Value, dict[Value, float]]:
    """Return a node's class, and the probabilities that are not zero."""
    classes = model.schema.classes
    total = model.odds.rows.item(node)
    odds = model.odds.of(node)
    return model.class_at(node), {classes[label]: each / total for label, each in odds.items()}


def _node(model: Model, node: int) -> tuple[object, ...]:
    """Return a node's entry in the list NODES."""
    tree = model.tree
    outcome = _outcome(model, node)
    if tree.feature[node] == LEAF:
        return outcome
    column = model.column_at(node)
    is_numeric = column.kind is ColumnKind.NUMERIC
    branches = {
        _SIGNS[code] if is_numeric else _value(column, code): child
        for child in tree.children(node)
        for code in tree.codes_into(child)
    }
    return *outcome, column.name, tree.threshold.item(node) if is_numeric else None, branches


def _value(column: Column, code: int) -> object:
    return column.values[code] if code < len(column.values) else ...


def _literal(value: object) -> str:
    """Return a value as Python source. Unlike repr(), this can write infinity."""
    if isinstance(value, tuple):
        items = ", ".join(map(_literal, value))
        return f"({items},)" if len(value) == 1 else f"({items})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, float) and math.isinf(value):
        return f'float("{value}")'
    return "..." if value is ... else repr(value)
