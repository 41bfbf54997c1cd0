"""Choose the few nodes of a tree that a report highlights as groups with a high rate of a class."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from id3.model.model import Model
from id3.support.arrays import Array

# These limits were chosen by judgement.
_MOST_GROUPS = 3
_MOST_CANDIDATES = 30  # Every combination of the candidates is tried, so there must be few.
_LEAST_SHARE_OF_CLASS = 0.01  # A group that holds less of the class is not worth acting on.
_STANDARD_ERRORS_ABOVE_OVERALL_RATE = 2

_SMALLEST_LOGARITHM_ARGUMENT = 1e-12


class Group(NamedTuple):
    """The training rows that reach one node, and how many of them have the class of interest."""

    node: int
    rows: float
    rows_of_class: float
    expected: float  # The rate of the class that is estimated for new rows.
    segments: range  # The segment numbers of the leaves at or below the node.


def find_groups(model: Model, label: int, node_rows: Array, least_rows: float) -> list[Group]:
    """Find up to three tree nodes in which the class with index `label` is much more frequent than
    in the whole table. Return a list with one Group record for each node, highest estimated
    frequency first. No chosen node is below another. `node_rows` has each node's unweighted number
    of training rows, which must be at least `least_rows`.
    """
    tree = model.tree
    expected_rate = model.expected(label)
    rows_of_class = tree.counts.of_class(label)
    training_rate = rows_of_class / tree.counts.rows
    overall_rate = training_rate[0]
    # An expected rate that is high only because the parent's rate is high is not a finding.
    rate = np.minimum(expected_rate, training_rate)

    has_enough_rows = node_rows >= least_rows
    has_enough_of_class = rows_of_class >= _LEAST_SHARE_OF_CLASS * rows_of_class[0]
    standard_error = np.sqrt(overall_rate * (1 - overall_rate) / np.maximum(node_rows, 1))
    is_above_chance = rate > overall_rate + _STANDARD_ERRORS_ABOVE_OVERALL_RATE * standard_error
    # Readers assume that a group's last condition raises the rate, so it must really do so.
    is_above_parent = training_rate > training_rate[tree.parent]
    nodes = np.flatnonzero(
        has_enough_rows & has_enough_of_class & is_above_chance & is_above_parent
    )

    scores = tree.counts.rows[nodes] * _divergence(rate[nodes], overall_rate)
    best_first = (-scores).argsort(kind="stable")[:_MOST_CANDIDATES]
    score_of_node = dict(zip(nodes[best_first].tolist(), scores[best_first].tolist()))

    candidates = []
    for node in score_of_node:
        first_segment = tree.leaves_before.item(node) + 1
        group = Group(
            node=node,
            rows=tree.counts.rows.item(node),
            rows_of_class=rows_of_class.item(node),
            expected=expected_rate.item(node),
            segments=range(first_segment, first_segment + tree.leaves_below.item(node)),
        )
        candidates.append(group)
    chosen = _best_combination(candidates, score_of_node)
    return sorted(chosen, key=lambda group: -group.expected)


def _divergence(rate: Array, overall_rate: float) -> Array:
    """Return an array with the Kullback-Leibler divergence p ln(p / q) + (1 - p) ln((1 - p) / (1 -
    q)) for each probability p in `rate`, where q is `overall_rate`.
    """
    complement = np.maximum(1 - rate, _SMALLEST_LOGARITHM_ARGUMENT)
    return rate * np.log(rate / overall_rate) + complement * np.log(complement / (1 - overall_rate))


def _best_combination(groups: list[Group], score_of_node: dict[int, float]) -> tuple[Group, ...]:
    """Return a tuple of up to three of `groups` that have no rows in common and have the highest
    total score. Each group is the set of rows at one tree node, and `score_of_node` maps that
    node's index to its score.
    """
    allowed = []
    for size in range(_MOST_GROUPS + 1):
        for chosen in combinations(groups, size):
            if not any(_share_rows(first, second) for first, second in combinations(chosen, 2)):
                allowed.append(chosen)
    return max(allowed, key=lambda chosen: sum(score_of_node[group.node] for group in chosen))


def _share_rows(first: Group, second: Group) -> bool:
    """Return whether two groups have rows in common. Each group is the set of rows that reach one
    tree node, so they do if one node is the same as the other or is below it.
    """
    return first.segments.start in second.segments or second.segments.start in first.segments
