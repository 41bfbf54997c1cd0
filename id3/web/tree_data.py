"""Converts a tree to the JSON data that the page's scripts read."""

import math
from typing import Any

from id3.calculations.candidates import Candidate
from id3.calculations.results import Calculation
from id3.core.eligibility import Rejection
from id3.core.tree import ABOVE, AT_MOST, LEAF, MISSING
from id3.data.schema import Column, ColumnKind
from id3.export.drawing.colours import class_colour
from id3.model.condition import Interval, condition_into
from id3.model.model import Model
from id3.support import display
from id3.support.display import show, show_counts, show_decimal, show_percent
from id3.web.findings import Findings

# Both limits were chosen by judgement.
_MAX_VALUES_IN_BRANCH_TEXT = 60  # A branch with more values names only the first ones.
_MAX_VALUES_TO_REGROUP = 200  # Nobody would assign more values to branches by hand.


def tree_as_data(model: Model, n_nodes: int) -> dict[str, Any]:
    """Return a dict that describes the tree to the web page's JavaScript, ready to be written as
    JSON. It has the classes, the tested columns, and the first `n_nodes` nodes in breadth-first
    order.

    The branches keep the predictor's own codes, so that the page classifies as `predict` does.
    """
    schema = model.schema
    majority_probability = model.class_scores.largest / model.class_scores.rows
    return {
        "classes": [
            {"name": show(label), "colour": class_colour(rank)}
            for label, rank in zip(schema.classes, model.class_rank)
        ],
        "columns": {
            index: _question_for_column(schema.columns[index])
            for index in model.tree.tested_columns
        },
        "numericCodes": {"atMost": AT_MOST, "above": ABOVE, "missing": MISSING},
        "nodes": [
            _node_as_list(model, node, majority_probability.item(node)) for node in range(n_nodes)
        ],
    }


def _node_as_list(model: Model, node: int, probability: float) -> list[Any]:
    """Return one tree node as a list for the page's JavaScript. Its items are the parent's index,
    the condition of the branch from the parent as text and as a list of integers, the predicted
    class's index, `probability` as text, and the class counts as text. A decision node adds its
    column's index, and a numeric one adds its threshold.

    The result is a list because the keys of a dictionary would be most of a large page. `readTree`
    in view.js names the items.
    """
    tree = model.tree
    is_root = node == 0
    items = [
        tree.parent.item(node),
        "All rows" if is_root else condition_into(model, node).describe(_MAX_VALUES_IN_BRANCH_TEXT),
        tree.codes_into(node),
        model.label.item(node),
        show_percent(probability),
        show_counts(model.counts_at(node)),
    ]
    column = tree.feature.item(node)
    if column != LEAF:
        items.append(column)
        threshold = tree.threshold.item(node)
        if math.isfinite(threshold):
            items.append(threshold)
    return items


def _question_for_column(column: Column) -> dict[str, Any]:
    """Return a dict that describes a column's input field in the web form that classifies one
    example. For a numeric column, it has the name, unit, decimal mark and kind of date or time. For
    any other column, it has the name and the menu's items, as (category index, caption) pairs.
    """
    name = show(column.name)
    if column.kind is ColumnKind.NUMERIC:
        notation = column.notation
        unit = notation.unit or (notation.zone and f"time zone {notation.zone}")
        return {"name": name, "time": notation.time, "unit": unit, "decimal": notation.decimal}
    answers = [(code, show(value)) for code, value in enumerate(column.values) if value is not None]
    answers.append((column.code_of(None), display.MISSING))
    answers.append((len(column.values), "(any other value)"))
    return {"name": name, "answers": answers}


def risks_as_data(findings: Findings, n_nodes: int) -> dict[str, Any] | None:
    """Return a dict for the page's JavaScript with the positive class's name, its overall rate, and
    its estimated rate at each of the first `n_nodes` tree nodes. The rates are text, such as "12%".
    The result is None unless `findings` says that the tree is better used to rank rows than to
    classify them.
    """
    if not findings.is_for_ranking:
        return None
    rates = findings.model.expected(findings.positive)[:n_nodes]
    return {
        "className": show(findings.segments.positive),
        "overallRate": show_percent(findings.segments.base_rate),
        "nodeRates": [show_percent(rate) for rate in rates.tolist()],
    }


def split_choices_as_data(calculation: Calculation, digits: int) -> dict[str, Any]:
    """Return a dict that tells the page's JavaScript which splits the user can choose. Its
    "columns" describes each usable column. Its "choicesByNode" maps a node's index to a list of
    (column index, gain, threshold), best first. Gains are text with `digits` decimal places.
    """
    model = calculation.model
    schema = model.schema
    index_by_name = {name: index for index, name in enumerate(schema.names)}
    choices_by_node = {}
    for node in calculation.nodes:
        choices_by_node[node.node] = [
            _split_choice(model, node.node, index_by_name[candidate.column.name], candidate, digits)
            for candidate in node.ranked()
            if candidate.obstacle is not Rejection.ONE_VALUE
        ]
    return {
        "columns": {index: _column_as_data(schema.columns[index]) for index in schema.used},
        "choicesByNode": choices_by_node,
    }


def _column_as_data(column: Column) -> dict[str, Any]:
    """Return a dict for the page's JavaScript with a column's "name", "isNumeric" and "values". The
    values are its categories as text, or an empty list if there are more than 200.
    """
    values = column.values if len(column.values) <= _MAX_VALUES_TO_REGROUP else ()
    return {
        "name": show(column.name),
        "isNumeric": column.kind is ColumnKind.NUMERIC,
        "values": [show(value) for value in values],
    }


def _split_choice(
    model: Model, node: int, column_index: int, candidate: Candidate, digits: int
) -> tuple[int, str, str]:
    """Return (column index, gain, threshold) for a candidate split of a tree node, for the web
    page. The gain is text with `digits` decimal places, and the threshold is text, or "" if there
    is none. If the node already tests that column, both come from its actual split.
    """
    gain = candidate.gain
    threshold = candidate.threshold
    if column_index == model.tree.feature[node]:
        gain = model.gain.item(node)
        first_branch = condition_into(model, model.tree.children(node)[0])
        threshold = first_branch.at_most if isinstance(first_branch, Interval) else None
    threshold_text = str(threshold) if threshold and math.isfinite(threshold.value) else ""
    return column_index, show_decimal(gain, digits), threshold_text
