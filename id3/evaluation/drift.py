"""Test whether new rows are distributed over a tree's nodes as the training rows were."""

import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from id3.core.gain import information_gain
from id3.core.tree import LEAF, Tree
from id3.data.columns.raw import LabelledRows
from id3.data.tables.weights import Weights
from id3.model.class_codes import check_known_classes, class_codes
from id3.model.condition import condition_into
from id3.model.model import Model
from id3.model.predictor import predict
from id3.model.unseen import UnseenValues
from id3.support import progress
from id3.support.arrays import Array, safe_divide, whole_if_possible
from id3.support.display import show_percent
from id3.support.errors import InputError, quote

# Fewer new rows than this can show almost no change. The limit was chosen by judgement.
FEWEST_ROWS_TO_CHECK = 50
# These are the customary limits for the population stability index.
SMALL_DRIFT = 0.1
LARGE_DRIFT = 0.25
# The chance of any false alarm among the shares of a whole tree, and again among its rates.
_SIGNIFICANCE_LEVEL = 0.01
_MOST_VALUES_IN_A_WARNING = 5


class NewRowCounts(NamedTuple):
    """The number, or total weight, of new rows that reach each node, in arrays of n_nodes."""

    rows: Array
    labelled_rows: Array  # The rows whose class is known.
    positive_rows: Array  # The rows that have the positive class.
    weight_of_a_row: float  # The weight that gives as much evidence as one independent row.
    unseen_value_notes: list[str]  # Warnings that name the values for which there is no branch.


def count_new_rows(model: Model, batches: Iterable[LabelledRows], positive: int) -> NewRowCounts:
    """Send new rows down the model's tree, and return a record of three arrays with one count for
    each node. They count all the rows that reach the node, those whose class is known, and those of
    the class with index `positive`. `batches` yields the rows in chunks. Rows with weights count by
    their weights.
    """
    classes = list(model.schema.classes)
    n_nodes = model.tree.node_count
    # The three rows of this array count all, labelled and positive rows by the node where they end.
    ending_at_node = np.zeros((3, n_nodes))
    labels_seen = np.zeros(0, np.intp)
    weight_summary = Weights()
    unseen_values = UnseenValues(model)
    for rows in batches:
        predictions = predict(model, rows.frame)
        unseen_values.add(predictions, rows.frame)
        node = predictions.node
        weight_summary += Weights.of_rows(rows)

        is_labelled = ~rows.labels.is_missing()
        is_positive = np.zeros(len(node), bool)
        if is_labelled.any():
            labels = rows.labels.take(np.flatnonzero(is_labelled))
            true_label, classes = class_codes(labels, classes)
            is_positive[is_labelled] = true_label == positive
            labels_seen = np.union1d(labels_seen, true_label)

        weight = np.ones(len(node)) if rows.weight is None else rows.weight
        ending_at_node[0] += np.bincount(node, weight, n_nodes)
        ending_at_node[1] += np.bincount(node, weight * is_labelled, n_nodes)
        ending_at_node[2] += np.bincount(node, weight * is_positive, n_nodes)
        progress.report(f"Classified {ending_at_node[0].sum():,.0f} rows")
    if not ending_at_node.any():
        raise InputError(
            "The table has no rows, so the segments cannot be checked. Use a table of new rows."
        )
    if len(labels_seen):
        check_known_classes(labels_seen, classes, model.schema.classes)

    all_rows, labelled_rows, positive_rows = whole_if_possible(ending_at_node)
    return NewRowCounts(
        rows=model.tree.sum_over_subtrees(all_rows),
        labelled_rows=model.tree.sum_over_subtrees(labelled_rows),
        positive_rows=model.tree.sum_over_subtrees(positive_rows),
        weight_of_a_row=weight_summary.of_a_row(),
        unseen_value_notes=unseen_values.notes(),
    )


def find_changed_shares(model: Model, counts: NewRowCounts) -> Array:
    """Return a boolean array with one element for each tree node. It is true where the fraction of
    the new rows that reach the node differs significantly from the fraction of the training rows
    that did. `counts` holds the number of new rows at each node.
    """
    training_rows = _effective_training_rows(model)
    new_rows = counts.rows / counts.weight_of_a_row
    return _proportions_differ(training_rows, training_rows[0], new_rows, new_rows[0])


def rates_to_test_against(model: Model, positive: int, new_rate: Array) -> Array:
    """Return an array with, for each node, the proportion of the class with index `positive` that
    `new_rate` should be compared with. `new_rate` is that proportion among new rows. The result is
    `new_rate` clipped to the range between two values: the node's proportion in training, and the
    model's smoothed estimate of it.

    The true rate may be anywhere in that range, so only a new rate outside the range can be
    evidence of a change.
    """
    counts = model.tree.counts
    training_rate = counts.of_class(positive) / counts.rows
    low, high = np.sort([model.expected(positive), training_rate], axis=0)
    return np.asarray(np.clip(new_rate, low, high))


def find_changed_rates(model: Model, tested_rate: Array, counts: NewRowCounts) -> Array:
    """Return a boolean array with one element for each tree node, which is true where the
    proportion of the positive class has changed significantly. `tested_rate` holds each node's
    earlier proportion, based on the training rows. `counts` holds each node's numbers of new rows,
    from which the new proportion is computed.
    """
    training_rows = _effective_training_rows(model)
    new_rows = counts.labelled_rows / counts.weight_of_a_row
    new_rate = safe_divide(counts.positive_rows, counts.labelled_rows)
    return _proportions_differ(
        tested_rate * training_rows, training_rows, new_rate * new_rows, new_rows
    )


def stability_index(tree: Tree, counts: NewRowCounts) -> float:
    """Return the population stability index between the training rows and new rows. It is the sum
    of (new - old) * ln(new / old) over the leaves of `tree`, where old and new are the fractions of
    the training rows and of the new rows that reach a leaf. `counts` holds the number of new rows
    at each node.
    """
    new_rows = counts.rows / counts.weight_of_a_row
    is_leaf = tree.feature == LEAF
    training_share = tree.counts.rows[is_leaf] / tree.counts.rows[0]
    return float(_stability_terms(training_share, new_rows[is_leaf], new_rows[0]).sum())


def warn_of_shifted_column(model: Model, rows_ending_at_node: Array) -> str | None:
    """Return a warning message if the tree's splits on some column divide new rows in very
    different proportions than they divided the training rows. Otherwise, or with fewer than 50 new
    rows, return None. `rows_ending_at_node` has, for each node, the number of new rows whose path
    ends there.
    """
    tree = model.tree
    if rows_ending_at_node.sum() < FEWEST_ROWS_TO_CHECK or tree.node_count == 1:
        return None
    training_rows = _effective_training_rows(model)
    new_rows = tree.sum_over_subtrees(rows_ending_at_node)

    # The following arrays have one item for each branch, which leads to one node below the root.
    child = np.arange(1, tree.node_count)
    parent = tree.parent[child]
    column = tree.feature[parent]
    training_share = training_rows[child] / training_rows[parent]
    shift = _stability_terms(training_share, new_rows[child], new_rows[parent])
    shift = shift * new_rows[parent] / new_rows[0]
    shift *= _proportions_differ(
        training_rows[child], training_rows[parent], new_rows[child], new_rows[parent]
    )

    shift_by_column = np.bincount(column, shift)
    if shift_by_column.max() < LARGE_DRIFT:
        return None
    worst = int(np.argmax(shift * (column == shift_by_column.argmax())))
    condition = condition_into(model, child.item(worst))
    new_share = new_rows[child[worst]] / new_rows[parent[worst]]
    return (
        f"The values of {quote(condition.column.name)} are very different from the training data. "
        f"At one test, {condition.describe(_MOST_VALUES_IN_A_WARNING)} was true for "
        f"{show_percent(training_share[worst])} of the training rows, but for "
        f"{show_percent(new_share)} of these rows. Check that the column is measured in the same "
        "way, such as in the same unit."
    )


def _effective_training_rows(model: Model) -> Array:
    """Return an array with the effective sample size of the training rows at each tree node. This
    is the node's total row weight divided by the weight that counts as one independent row. Without
    weights, it is just the number of rows.
    """
    return model.tree.counts.rows / model.schema.weight_of_a_row


def _stability_terms(old_share: Array, new_count: Array, new_total: Array) -> Array:
    """Return an array of the terms (new - old) * ln(new / old) of the population stability index,
    where old is `old_share` and new is `new_count / new_total`.

    A count of zero is treated as half a row, because the logarithm would otherwise be infinite.
    """
    share_of_half_a_row = np.minimum(0.5 / np.maximum(new_total, 1), old_share)
    new_share = np.where(new_count > 0, safe_divide(new_count, new_total), share_of_half_a_row)
    return (new_share - old_share) * np.log(new_share / old_share)


def _proportions_differ(
    old_count: Array, old_total: Array, new_count: Array, new_total: Array
) -> Array:
    """Return a mask of where old_count / old_total and new_count / new_total differ significantly.

    Each comparison is a G-test, with Bonferroni's correction for the number of comparisons. The
    statistic G is twice the number of rows times the information gain of the 2 x 2 table, in nats.
    """
    tables = [[old_count, old_total - old_count], [new_count, new_total - new_count]]
    gain_in_bits = information_gain(np.array(tables, float).clip(0))
    statistic = 2 * math.log(2) * (old_total + new_total) * gain_in_bits
    level_of_one_test = _SIGNIFICANCE_LEVEL / len(old_count)
    critical_value = NormalDist().inv_cdf(level_of_one_test / 2) ** 2
    return statistic > critical_value
