"""Writes the summary of a newly learned tree, for people and as JSON data."""

from collections.abc import Iterator
from typing import Any

from id3.core.tree import LEAF
from id3.evaluation.assessment import Assessment, ranked_importances
from id3.evaluation.column_descriptions import (
    describe_columns,
    is_read_unexpectedly,
)
from id3.export.document import Block, Line
from id3.model.model import Model
from id3.support.display import show, show_percent
from id3.support.errors import plural, quote

_MAX_RANKED_COLUMNS = 5  # so that the ranking fits on a line or two; chosen by judgement


def fit_as_data(model: Model, assessment: Assessment) -> dict[str, Any]:
    """Return the dictionary that `id3 fit` prints as JSON. It has the size of the model's tree, the
    types and importances of the columns, and the cross-validation results from `assessment`.
    """
    tree = model.tree
    schema = model.schema
    reported = assessment.primary
    shuffled = assessment.shuffled
    usual = shuffled or reported
    return {
        "target": schema.target,
        "rows": tree.counts.rows.item(0),
        "root": None if tree.feature[0] == LEAF else model.column_at(0).name,
        "nodes": tree.node_count,
        "leaves": tree.n_leaves,
        "depth": tree.max_depth,
        "left_out": [column.name for column in schema.left_out],
        "split": model.split,
        "classes": schema.classes,
        "columns": {column.name: column.kind for column in schema.columns},
        "expected_accuracy": reported.evaluation.accuracy if reported else None,
        "expected_auc": reported.evaluation.auc if reported else None,
        "majority_accuracy": reported.evaluation.majority_accuracy if reported else None,
        "held_out": reported.column if reported else None,
        "grouped_by": usual.folds.identifier if usual else None,
        "shuffled_accuracy": shuffled.evaluation.accuracy if shuffled else None,
        "rivals": list(assessment.alternative_roots),
        "importances": ranked_importances(model),
    }


def describe_fit(
    model: Model,
    assessment: Assessment,
    *,
    is_class_assumed: bool,
    lists_every_column: bool,
    ranks_columns: bool,
) -> Iterator[Block]:
    """Yield the lines and tables that `id3 fit` prints below the tree, on its size, columns and
    accuracy. `is_class_assumed` adds a remark that the last column was taken as the class.
    `lists_every_column` shows the type of every column, not only the surprising ones.
    `ranks_columns` adds the most important columns, unless the tree has memorised its training
    rows, in which case much of its gain is noise.
    """
    target = quote(model.schema.target)
    if is_class_assumed:
        target += " (the last column)"
    rows = plural(model.tree.counts.rows[0], "row")
    yield Line([f"Learned to predict {target} from {rows}: {describe_size(model)}."])

    if model.options.split == "auto":
        rejected = "binary" if model.split == "multiway" else "multiway"
        yield Line([f"Chose {model.split} splits instead of {rejected} ones by cross-validation."])

    columns = model.schema.columns
    if not lists_every_column:
        columns = tuple(filter(is_read_unexpectedly, columns))
    yield from describe_columns(columns)

    if ranks_columns and model.tree.tested_columns and not assessment.has_memorised_rows:
        yield Line([_describe_important_columns(model)])
    for sentence in _describe_cross_validation(assessment):
        yield Line([sentence])


def describe_size(model: Model) -> str:
    """Return the size of a model's tree as a phrase such as "8 nodes, 5 leaves, depth 2"."""
    tree = model.tree
    nodes = plural(tree.node_count, "node")
    leaves = plural(tree.n_leaves, "leaf", "leaves")
    return f"{nodes}, {leaves}, depth {tree.max_depth}"


def _describe_important_columns(model: Model) -> str:
    """Return a sentence that names the columns with the largest shares of the tree's total gain."""
    most_important = list(ranked_importances(model).items())[:_MAX_RANKED_COLUMNS]
    listed = ", ".join(f"{show(name)} ({show_percent(share, 0)})" for name, share in most_important)
    return f"The columns that matter most, by share of the gain: {listed}."


def _describe_cross_validation(assessment: Assessment) -> Iterator[str]:
    """Yield sentences on a tree's cross-validated accuracy, or none if it was not measured."""
    reported = assessment.primary
    if reported is None:
        return
    if assessment.root_stability:
        yield assessment.root_stability
    if assessment.by_ranking and assessment.ranking:
        yield assessment.ranking

    evaluation = reported.evaluation
    accuracy = show_percent(evaluation.accuracy, 1)
    majority_accuracy = show_percent(evaluation.majority_accuracy, 1)
    yield (
        f"{reported.title}: {accuracy}. "
        f"Always guessing {show(evaluation.commonest)} gets {majority_accuracy}."
    )
    if assessment.shuffled:
        low, high = (show_percent(bound, 0) for bound in evaluation.interval)
        yield f"For the tree's accuracy, the 95% confidence interval is {low} to {high}."
        shuffled_accuracy = show_percent(assessment.shuffled.evaluation.accuracy, 1)
        yield (
            f"Rows held out at random give {shuffled_accuracy}, but that applies only to more rows "
            f"with the same values of {quote(reported.column)}."
        )
