"""Write the source code of a Python module that classifies examples as a tree does.

Text from users enters the module only through repr(), so it cannot become code.
"""

import keyword
import math
import re
from collections.abc import Iterator
from dataclasses import asdict

from id3.core.tree import ABOVE, AT_MOST, LEAF, MISSING
from id3.data.cells.text import fold_case
from id3.data.cells.values import Notation, Value, is_number
from id3.data.schema import Column, ColumnKind
from id3.export.collapsing import SMALL_TREE
from id3.export.python import readers
from id3.export.python.copying import copy_definitions
from id3.model.condition import Interval, NoneOf, Threshold, branch_condition
from id3.model.model import Fitted, Model, model_of
from id3.model.unused_values import without_unused_values
from id3.support import progress
from id3.support.display import show_time

_INDENT = "    "
# The comparison for each branch code of a numeric test. None stands for a missing value.
_OPERATORS = {AT_MOST: "<=", ABOVE: ">", MISSING: None}
_NAMES_USED_IN_CLASSIFY = ("row", "read", "float")  # A column's variable must not hide these.
# A category of these forms could also be given as a Python object that is not a string.
_DATE_OR_TIME = re.compile(
    r":"  # a time of day or a duration,
    r"|^\d{4}-\d\d"  # a date,
    r"|^-?\d+ [a-z]+s$"  # or a NumPy duration, which prints as "3 days"
)
_WORDS_WITH_OTHER_TYPES = ("true", "false", "inf", "-inf", "infinity", "-infinity")

_FUNCTIONS_TEMPLATE = '''CLASSES = {classes}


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


# The tree ends here. The rest of this file reads values as id3 does, ignoring extra spaces.


def read(row: dict, name: str):
    """Return an example's value for one column, in the form that the tree compares."""
    return READERS[name](find_cell(row, name))
'''

# A large tree is a list and a loop, because Python cannot nest a hundred if statements.
_LOOP_TEMPLATE = """    node = NODES[0]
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

_MODULE_TEMPLATE = '''\
"""A decision tree exported by id3. Call predict(row) or predict_proba(row)."""

{imports}

{tree}

{definitions}


{readers}
'''


@progress.shown("Writing Python")
def export_python(model: Fitted) -> str:
    """Return the source code of a Python module that classifies examples as the tree does.

    The module needs only the standard library. Its functions ``predict(row)`` and
    ``predict_proba(row)`` take one example as a dict. A tree of up to 32 leaves is written as if
    statements, and a larger tree as a list of nodes.

    Parameters
    ----------
    model : ID3Classifier
        The fitted tree.

    Returns
    -------
    str
        The source code, which can be saved in a .py file and imported.

    See Also
    --------
    export_sql : Return the tree as an SQL expression.
    save : Save the model in a file that id3 can load.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> model = id3.ID3Classifier().fit(X, y)
    >>> module = {}
    >>> exec(id3.export_python(model), module)
    >>> module["predict"]({"Outlook": "Rain", "Wind": "Strong"})
    'No'
    """
    model = without_unused_values(model_of(model))
    tree = model.tree
    if tree.n_leaves <= SMALL_TREE:
        body = "\n".join(_if_statements(model, 0, _INDENT))
        body_without_data = body
    else:
        entries = (_node_entry(model, node) for node in range(tree.node_count))
        lines = (f"{_INDENT}{_literal(entry)},  # {node}" for node, entry in enumerate(entries))
        body = _LOOP_TEMPLATE.format(nodes="\n".join(lines))
        body_without_data = _LOOP_TEMPLATE.format(nodes="")

    columns = [model.schema.columns[index] for index in tree.tested_columns]
    reader_lines = [f"{_INDENT}{column.name!r}: {_reader_source(column)}," for column in columns]
    reader_table = "\n".join(["READERS = {", *reader_lines, "}"])

    # The list of nodes can be very long and calls nothing, so it is not searched for names.
    calling_code = _FUNCTIONS_TEMPLATE.format(classes=(), tree=body_without_data) + reader_table
    imports, definitions = copy_definitions(readers.__name__, calling_code)
    return _MODULE_TEMPLATE.format(
        imports=imports,
        tree=_FUNCTIONS_TEMPLATE.format(classes=_literal(model.schema.classes), tree=body),
        definitions=definitions,
        readers=reader_table,
    )


def _if_statements(model: Model, node: int, indent: str) -> Iterator[str]:
    """Yield lines of Python with nested if statements for the subtree that starts at a node."""
    tree = model.tree
    if tree.feature[node] != LEAF:
        column = model.column_at(node)
        variable = _variable_name(column)
        yield f"{indent}{variable} = read(row, {column.name!r})"
        for child in tree.children(node):
            if column.kind is ColumnKind.NUMERIC:
                yield indent + _numeric_if_line(model, child, variable)
            else:
                yield indent + _categorical_if_line(model, child, variable)
            yield from _if_statements(model, child, indent + _INDENT)
    yield f"{indent}return {_literal(model.class_at(node))}, {_probabilities_source(model, node)}"


def _probabilities_source(model: Model, node: int) -> str:
    """Return Python source for a dict of a node's non-zero class probabilities.

    A probability that is a ratio of row counts is written as that ratio, such as 9 / 14.
    """
    total = model.class_scores.rows.item(node)
    entries = []
    for label, odds in model.class_scores.of(node).items():
        is_ratio_of_counts = odds < total and odds % 1 == 0 and total % 1 == 0
        probability = f"{odds:.0f} / {total:.0f}" if is_ratio_of_counts else repr(odds / total)
        entries.append(f"{_literal(model.schema.classes[label])}: {probability}")
    return "{" + ", ".join(entries) + "}"


def _numeric_if_line(model: Model, child: int, variable: str) -> str:
    """Return a Python line such as "if age <= 30:" for the branch that leads to a child node."""
    tree = model.tree
    parent = tree.parent.item(child)
    threshold = tree.threshold.item(parent)
    codes = tree.codes_into(child)
    tests = []
    for code in codes:
        if code == MISSING:
            tests.append(f"{variable} is MISSING")
        else:
            tests.append(f"{variable} {_OPERATORS[code]} {_literal(threshold)}")
    line = f"if {' or '.join(tests)}:"

    time_kind = model.column_at(parent).notation.time
    if time_kind and math.isfinite(threshold) and codes != [MISSING]:
        line += f"  # {show_time(threshold, time_kind)}"  # The threshold itself is in seconds.
    return line


def _categorical_if_line(model: Model, child: int, variable: str) -> str:
    """Return a Python line such as "if wind == 'Weak':" for the branch to a child node."""
    column = model.column_at(model.tree.parent.item(child))
    no_threshold = Threshold(math.nan, 0)
    condition = branch_condition(column, model.tree.codes_into(child), no_threshold)
    assert not isinstance(condition, Interval)
    is_negated = isinstance(condition, NoneOf)
    values = condition.values
    if len(values) != 1:
        return f"if {variable} {'not in' if is_negated else 'in'} {_literal(values)}:"
    if values[0] is None:
        return f"if {variable} {'is not' if is_negated else 'is'} None:"
    return f"if {variable} {'!=' if is_negated else '=='} {_literal(values[0])}:"


def _variable_name(column: Column) -> str:
    """Return a Python variable name for a column, such as "wind_speed" for "Wind Speed". The result
    is "value" if the column's name is not ASCII, or would give an invalid or reserved name.
    """
    name = "_".join(re.findall("[a-z0-9]+", column.name.lower()))
    is_reserved = keyword.iskeyword(name) or name in _NAMES_USED_IN_CLASSIFY
    if column.name.isascii() and name.isidentifier() and not is_reserved:
        return name
    return "value"


def _reader_source(column: Column) -> str:
    """Return Python source for the function with which the exported module converts a column's
    cells to numbers or categories. Examples are "read_plain_number" and "word_reader(('Strong',
    'Weak'))".
    """
    unusual_notation = sorted(asdict(column.notation).items() - asdict(Notation()).items())
    keywords = "".join(f", {name}={value!r}" for name, value in unusual_notation)
    if column.kind is ColumnKind.NUMERIC:
        if not unusual_notation:
            return "read_plain_number"
        return f"number_reader({column.name!r}{keywords})"

    values = _literal(column.values)
    is_case_insensitive_text = column.kind is ColumnKind.TEXT and not column.keeps_case
    if is_case_insensitive_text and all(map(_is_only_text, column.values)):
        return f"word_reader({values})"
    arguments = f"{column.name!r}, {column.kind.value!r}, {values}, {column.keeps_case}"
    return f"category_reader({arguments}{keywords})"


def _is_only_text(value: Value) -> bool:
    """Return whether a category is ordinary text, such as "red". It is False for one such as "12",
    "true" or "2020-01-31", which a caller might pass as a number, boolean, date or time instead of
    a string.
    """
    text = fold_case(str(value))
    return not (is_number(text) or _DATE_OR_TIME.search(text) or text in _WORDS_WITH_OTHER_TYPES)


def _class_and_probabilities(model: Model, node: int) -> tuple[Value, dict[Value, float]]:
    """Return the class that a node predicts, and a dict of its non-zero class probabilities."""
    classes = model.schema.classes
    total = model.class_scores.rows.item(node)
    probabilities = {
        classes[label]: odds / total for label, odds in model.class_scores.of(node).items()
    }
    return model.class_at(node), probabilities


def _node_entry(model: Model, node: int) -> tuple[object, ...]:
    """Return the tuple that stands for one tree node in the exported Python module. A leaf is
    (class, probabilities). A decision node is (class, probabilities, column name, threshold or
    None, branches), where branches is a dict from each outcome of the test to a child's index.
    """
    tree = model.tree
    prediction = _class_and_probabilities(model, node)
    if tree.feature[node] == LEAF:
        return prediction
    column = model.column_at(node)
    threshold = tree.threshold.item(node) if column.kind is ColumnKind.NUMERIC else None
    branches = {
        _branch_key(column, code): child
        for child in tree.children(node)
        for code in tree.codes_into(child)
    }
    return *prediction, column.name, threshold, branches


def _branch_key(column: Column, code: int) -> object:
    """Convert `code`, the integer for one outcome of a test on `column`, to its dict key in the
    exported Python module. The key is "<=" or ">" for a numeric column, and the category for any
    other column. It is None for a missing value, and Ellipsis for any category that the column does
    not list.
    """
    if column.kind is ColumnKind.NUMERIC:
        return _OPERATORS[code]
    return column.values[code] if code < len(column.values) else ...


def _literal(value: object) -> str:
    """Return a value as Python source code. Unlike repr(), this also works for infinity."""
    if isinstance(value, tuple):
        items = ", ".join(map(_literal, value))
        return f"({items},)" if len(value) == 1 else f"({items})"
    if isinstance(value, dict):
        entries = (f"{_literal(key)}: {_literal(item)}" for key, item in value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, float) and math.isinf(value):
        return f'float("{value}")'
    return "..." if value is ... else repr(value)
