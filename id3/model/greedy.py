"""Fit a model in the textbook's way: grow the tree greedily, and then prune it if asked to."""

from dataclasses import replace

import numpy as np

from id3.core.counting.nodes import Nodes
from id3.core.driver import grow
from id3.core.fixed_node import FixedNode
from id3.core.plan import Plan
from id3.core.pruning import HeldOutRows, pessimistic_decisions, prune, reduced_error_decisions
from id3.data.columns.raw import LabelledRows
from id3.data.schema import Schema
from id3.model.class_codes import check_known_classes, class_codes
from id3.model.fit_result import FitResult, make_fit_result
from id3.model.model import Model
from id3.model.predictor import predict


def grow_and_prune(
    root: Nodes, plan: Plan, schema: Schema, outline: FixedNode, validation: LabelledRows | None
) -> FitResult:
    """Grow a tree from `root` with greedy ID3, and return a FitResult that holds the model. The
    tree starts with the splits that the user wrote in `outline`. It gets reduced-error pruning if
    `validation` rows are given, or pessimistic pruning if the `prune` option in `plan` is set.

    The outline's own splits are never pruned.
    """
    result = make_fit_result(grow(root, plan, outline), plan, schema)
    model, tree = result.model, result.grown
    protected = [node for node, fixed in result.fixed.items() if fixed.attribute is not None]
    if validation is not None:
        held_out = _classify_validation_rows(model, validation)
        decisions = reduced_error_decisions(tree, model.label, held_out, protected)
    elif plan.options.prune:
        confidence = plan.options.confidence
        decisions = pessimistic_decisions(tree, plan.class_weight, confidence, protected)
    else:
        return result

    number_after_pruning = decisions.kept.cumsum() - 1
    return result._replace(
        model=replace(model, tree=prune(tree, decisions)),
        fixed={number_after_pruning.item(node): fixed for node, fixed in result.fixed.items()},
        verdicts=decisions,
    )


def _classify_validation_rows(model: Model, rows: LabelledRows) -> HeldOutRows:
    """Send the validation `rows` down the model's tree, and return a record of three arrays: each
    row's final node, the index of its true class, and the cost of misclassifying it. That cost is
    the row's weight times its class's weight.
    """
    label, classes = class_codes(rows.labels, model.schema.classes)
    check_known_classes(label, classes, model.schema.classes)
    node = predict(model, rows.frame).node
    cost = np.ones(len(node)) if rows.weight is None else rows.weight
    if model.class_weight is not None:
        # A class that training did not have gets a weight of 1.
        class_weight = np.append(model.class_weight, np.ones(len(classes)))
        cost = cost * class_weight[label]
    return HeldOutRows(node, label, cost)
