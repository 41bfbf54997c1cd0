"""Whether new rows fall through a tree as training's did, allowing for the chance in both."""

import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from id3.core.gain import information_gain
from id3.core.tree import LEAF, Tree
from id3.data.columns.raw import LabelledRows
from id3.data.tables.weights import Weights
from id3.model.conditions import condition_into
from id3.model.cross_validation import check_known_classes, class_codes
from id3.model.model import Model
from id3.model.predictor import predict
from id3.support import progress
from id3.support.arrays import Array, safe_divide, whole_if_possible
from id3.support.display import show_percent
from id3.support.errors import InputError, quote

FEW_ROWS = 50
SMALL_DRIFT, LARGE_DRIFT = 0.1, 0.25  # the stability index's usual bounds
_FALSE_ALARMS = 0.01  # in a whole tree's shares, and again in its rates


class Arrivals(NamedTuple):
    """How many new rows reached each node, or their weight."""

    rows: Array
    labelled: Array  # those whose class is known
    hits: Array  # those of the positive class
    weight_of_a_row: float


def count_arrivals(model: Model, batches: Iterable[LabelledRows], positive: int) -> Arrivals:
    """Classify the rows a batch at a time. A row's class may be blank."""
    classes = list(model.schema.classes)
    n_nodes = model.tree.node_count
    ended = np.zeros((3, n_nodes))
    seen = np.zeros(0, np.intp)
    weights = Weights()
    for rows in batches:
        ends = predict(model, rows.frame).node
        weights += Weights.of_rows(rows)
        truth = np.full(len(ends), -1)
        is_labelled = ~rows.labels.blanks()
        if is_labelled.any():
            labels = rows.labels.take(is_labelled.nonzero()[0])
            truth[is_labelled], classes = class_codes(labels, classes)
            seen = np.union1d(seen, truth[is_labelled])
        weight = np.ones(len(ends)) if rows.weight is None else rows.weight
        parts = weight, weight * is_labelled, weight * (truth == positive)
        for counts, part in zip(ended, parts):
            counts += np.bincount(ends, part, n_nodes)
        progress.report(f"Classified {ended[0].sum():,.0f} rows")
    if not ended.any():
        raise InputError("There are no rows to check the segments on.")
    if len(seen):
        check_known_classes(seen, classes, model.schema.classes)
    now, labelled, hits = map(model.tree.sum_over_subtrees, whole_if_possible(ended))
    return Arrivals(now, labelled, hits, weights.of_a_row())


def shares_moved(model: Model, arrivals: Arrivals) -> Array:
    """Which nodes hold another share of the new rows than they did of training's."""
    then = _evidence(model)
    now = arrivals.rows / arrivals.weight_of_a_row
    return _differ(then, then[0], now, now[0])


def rates_to_test_against(model: Model, positive: int, new_rate: Array) -> Array:
    """Return, for each node, the value nearest its new rate between its expected and own rates.

    The true rate may be anywhere in that range, so only a new rate outside it can have moved.
    """
    counts = model.tree.counts
    training_rate = counts.of_class(positive) / counts.rows
    low, high = np.sort([model.expected(positive), training_rate], axis=0)
    return np.asarray(np.clip(new_rate, low, high))


def rates_moved(model: Model, tested_rate: Array, arrivals: Arrivals) -> Array:
    """Return which nodes have a new rate that differs from `tested_rate` by more than chance."""
    then = _evidence(model)
    now = arrivals.labelled / arrivals.weight_of_a_row
    rate = safe_divide(arrivals.hits, arrivals.labelled)
    return _differ(tested_rate * then, then, rate * now, now)


def stability_index(tree: Tree, arrivals: Arrivals) -> float:
    """Σ (now - then) ln(now / then), over the leaves' shares of the rows."""
    rows = arrivals.rows / arrivals.weight_of_a_row
    is_leaf = tree.feature == LEAF
    then = tree.counts.rows[is_leaf] / tree.counts.rows[0]
    return float(_instability(then, rows[is_leaf], rows[0]).sum())


def note_on_a_shift(model: Model, ended: Array) -> str | None:
    """Names a column whose tests part the rows very differently, given how many ended where."""
    tree = model.tree
    if ended.sum() < FEW_ROWS or tree.node_count == 1:
        return None
    then = _evidence(model)
    now = tree.sum_over_subtrees(ended)
    parent = tree.parent[1:]
    usual = then[1:] / then[parent]
    shift = _instability(usual, now[1:], now[parent]) * now[parent] / now[0]
    shift *= _differ(then[1:], then[parent], now[1:], now[parent])
    by_column = np.bincount(tree.feature[parent], shift)
    if by_column.max() < LARGE_DRIFT:
        return None
    worst = int(np.argmax(shift * (tree.feature[parent] == by_column.argmax())))
    branch = condition_into(model, worst + 1)
    return (
        f"These rows are very unlike training's in {quote(branch.column.name)}: at one test, "
        f"{branch.describe(5)} took {show_percent(usual[worst])} of the rows then, and "
        f"{show_percent(now[worst + 1] / now[parent[worst]])} now. Is it measured as it was?"
    )


def _evidence(model: Model) -> Array:
    return model.tree.counts.rows / model.schema.weight_of_a_row


def _instability(then: Array, part: Array, whole: Array) -> Array:
    """Each term of the index. A part with no row is given half of one, or its logarithm fails."""
    now = np.where(part > 0, safe_divide(part, whole), np.minimum(0.5 / np.maximum(whole, 1), then))
    return (now - then) * np.log(now / then)


def _differ(part: Array, whole: Array, new_part: Array, new_whole: Array) -> Array:
    """Which pairs of shares differ by more than chance: G-tests, with Bonferroni's correction.

    G is the information that being old or new gives about a row, in nats, times twice the rows.
    """
    samples = np.array([[part, whole - part], [new_part, new_whole - new_part]], float).clip(0)
    statistic = 2 * math.log(2) * (whole + new_whole) * information_gain(samples)
    return statistic > NormalDist().inv_cdf(_FALSE_ALARMS / len(part) / 2) ** 2
