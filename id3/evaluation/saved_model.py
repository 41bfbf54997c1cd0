"""Test a fitted model on a table of rows whose classes are known."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from id3.core.tree import LEAF
from id3.data.columns.raw import LabelledRows
from id3.data.tables.weights import Weights
from id3.evaluation.metrics import Evaluation, compute_metrics
from id3.model.class_codes import check_known_classes, class_codes
from id3.model.cross_validation import FoldResult, NodePredictions, as_classifier
from id3.model.model import Model
from id3.model.predictor import predict
from id3.model.unseen import UnseenValues
from id3.support import progress
from id3.support.arrays import Array
from id3.support.errors import InputError
from id3.support.histograms import count_keys

# Test rows look like the training rows only if their chi-square statistic for each degree of
# freedom is below both of these limits, which were chosen by judgement. For new rows it is about 1.
_HIGHEST_CHI_SQUARE_OF_TRAINING_ROWS = 0.6
_STANDARD_DEVIATIONS_BELOW_CHANCE = 3.3


def evaluate_model(
    model: Model,
    batches: Iterable[LabelledRows],
    positive: Any = None,
    threshold: float | None = None,
) -> Evaluation:
    """Classify labelled rows with `model`, and return an Evaluation record with the accuracy and
    other metrics. `batches` yields the rows in chunks. With a `threshold`, the class `positive` is
    predicted wherever its probability is at least the threshold.

    Only counts by node and class are kept, so the table may be larger than the memory.
    """
    if threshold is not None:
        model = model.at_threshold(threshold, positive)
    classes = list(model.schema.classes)
    n_nodes = model.tree.node_count

    # Each key stands for one combination of a true class and a node, and has a total weight.
    keys = np.zeros(0, np.int64)
    weight = np.zeros(0, np.int64)
    weight_summary = Weights()
    unseen_values = UnseenValues(model)
    for rows in batches:
        weight_summary += Weights.of_rows(rows)
        true_label, classes = class_codes(rows.labels, classes)
        predictions = predict(model, rows.frame)
        unseen_values.add(predictions, rows.frame)
        row_weight = np.ones(len(true_label), int) if rows.weight is None else rows.weight
        keys = np.append(keys, true_label * np.int64(n_nodes) + predictions.node)
        weight = np.append(weight, row_weight)
        keys, weight = count_keys(keys, weight, len(classes) * n_nodes)
        progress.report(f"Classified {weight.sum():,.0f} rows")
    if not weight.any():
        raise InputError(
            "The table has no rows with a known class, so the tree cannot be tested. "
            "Use a table in which the class column is filled in."
        )

    has_weight = weight > 0
    true_label, node = np.divmod(keys[has_weight].astype(np.int64), n_nodes)
    check_known_classes(true_label, classes, model.schema.classes)
    result = FoldResult(
        classifier=as_classifier(model),
        predictions=NodePredictions(node, model.label, model.probability_of),
        true_label=true_label,
        weight=weight[has_weight],
        weight_of_a_row=weight_summary.of_a_row(),
    )
    return replace(
        compute_metrics([result], classes, model.most_common_label),
        stopped_early=_count_stopped_rows(model, result),
        new_classes=classes[len(model.schema.classes) :],
        looks_like_training=_looks_like_training_rows(model, result),
        notes=unseen_values.notes(),
    )


def _count_stopped_rows(model: Model, result: FoldResult) -> dict[str, int]:
    """Count the test rows in `result` that reached no leaf, because a split had no branch for the
    row's value. Return a dictionary from the name of the split's column to the number, or total
    weight, of those rows.
    """
    column = model.tree.feature[result.predictions.node]
    is_stopped = column != LEAF
    return {
        model.schema.names[index]: result.weight[column == index].sum().item()
        for index in np.unique(column[is_stopped]).tolist()
    }


def _looks_like_training_rows(model: Model, result: FoldResult) -> bool:
    """Return whether the test rows, whose predictions are in `result`, seem to be the rows that
    `model` was trained on.

    They do if their class counts at the leaves match the training counts more closely than new
    rows would. This is a two-sample chi-square test for too good a fit, so it also detects a large
    part of the training rows, and a table that consists largely of them.
    """
    tree = model.tree
    counts = tree.counts
    is_at_leaf = tree.feature[counts.node] == LEAF

    # Each key stands for one combination of a class and a node.
    training_keys = (counts.label * np.int64(tree.node_count) + counts.node)[is_at_leaf]
    test_keys = result.true_label * tree.node_count + result.predictions.node
    keys, key_index = np.unique(np.append(training_keys, test_keys), return_inverse=True)
    training_index, test_index = np.split(key_index, [len(training_keys)])
    training_rows: Array = np.bincount(training_index, counts.count[is_at_leaf], len(keys))
    test_rows: Array = np.bincount(test_index, result.weight, len(keys))
    if np.allclose(training_rows, test_rows):
        return tree.n_leaves > 1

    # A stratified split keeps the share of each class, which removes one degree for each class.
    degrees_of_freedom = len(keys) - len(model.schema.classes)
    if degrees_of_freedom < 1:
        return False
    training_rows = training_rows / model.schema.weight_of_a_row
    test_rows = test_rows / result.weight_of_a_row
    size_ratio = test_rows.sum() / training_rows.sum()
    term_variance = size_ratio * (test_rows + training_rows)
    chi_square = np.sum((test_rows - size_ratio * training_rows) ** 2 / term_variance)

    # Terms with few rows make the statistic vary more than the usual formula says (Haldane).
    variance = np.sum(2 + (1 - size_ratio) ** 2 / term_variance) / degrees_of_freedom**2
    # The cube root of the statistic is nearly normal (Wilson and Hilferty).
    cube_root_mean = 1 - variance / 9
    cube_root_deviation = variance**0.5 / 3
    lowest_cube_root = cube_root_mean - _STANDARD_DEVIATIONS_BELOW_CHANCE * cube_root_deviation
    limit = min(lowest_cube_root**3, _HIGHEST_CHI_SQUARE_OF_TRAINING_ROWS)
    return bool(chi_square / degrees_of_freedom < limit)
