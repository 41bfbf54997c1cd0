"""Chooses the few groups of rows that a page highlights, from all the nodes of the tree."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from id3.model.model import Model
from id3.support.arrays import Array

_MOST_GROUPS = 3
_CANDIDATES_COMBINED = 30  # every combination of this many nodes is tried
_LEAST_SHARE_OF_CLASS = 0.01


class Group(NamedTuple):
    """The training rows of one node, and how many of them have the class of interest."""

    node: int
    rows: float
    rows_of_class: float
    expected: float  # the rate of the class that is estimated for new rows
    segments: range  # the numbers of the leaves at or below the node


def find_groups(model: Model, label: int, rows: Array, least_rows: float) -> list[Group]:
    """Return up to three separate groups in which a class is most concentrated.

    `rows` is the number of training rows at each node, whatever their weights. The group with the
    highest rate comes first.
    """
    tree = model.tree
    expected = model.expected(label)
    rows_of_class = tree.counts.of_class(label)
    own_rate = rows_of_class / tree.counts.rows
    overall = own_rate[0]
    rate = np.minimum(expected, own_rate)  # a rate that is inherited from the parent is no finding

    is_large = (rows >= least_rows) & (rows_of_class >= _LEAST_SHARE_OF_CLASS * rows_of_class[0])
    is_above_chance = rate > overall + 2 * np.sqrt(overall * (1 - overall) / np.maximum(rows, 1))
    # Readers take a group's last condition to raise the rate, so it must really do so.
    is_above_parent = own_rate > own_rate[tree.parent]
    eligible = (is_large & is_above_chance & is_above_parent).nonzero()[0]

    evidence = tree.counts.rows[eligible] * _divergence(rate[eligible], overall)
    strongest = (-evidence).argsort(kind="stable")[:_CANDIDATES_COMBINED]
    evidence_of = dict(zip(eligible[strongest].tolist(), evidence[strongest].tolist()))

    def group_at(node: int) -> Group:
        first = tree.leaves_before.item(node) + 1
        segments = range(first, first + tree.leaves_below.item(node))
        counts = tree.counts.rows.item(node), rows_of_class.item(node)
        return Group(node, *counts, expected.item(node), segments)

    chosen = _best_combination([group_at(node) for node in evidence_of], evidence_of)
    return sorted(chosen, key=lambda group: -group.expected)


def _divergence(rate: Array, overall: float) -> Array:
    """Return the Kullback-Leibler divergence of each rate from the overall rate."""
    rest = np.maximum(1 - rate, 1e-12)
    return rate * np.log(rate / overall) + rest * np.log(rest / (1 - overall))


def _best_combination(groups: list[Group], evidence_of: dict[int, float]) -> tuple[Group, ...]:
    """Return the groups that share no rows and have the most evidence together."""
    allowed = (
        chosen
        for size in range(_MOST_GROUPS + 1)
        for chosen in combinations(groups, size)
        if not any(_overlap(*pair) for pair in combinations(chosen, 2))
    )
    return max(allowed, key=lambda chosen: sum(evidence_of[group.node] for group in chosen))


def _overlap(one: Group, other: Group) -> bool:
    return one.segments.start in other.segments or other.segments.start in one.segments
