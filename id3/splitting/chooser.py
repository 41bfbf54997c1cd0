"""The only place where a test is chosen: for the fit, the gain table and the worked steps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from id3 import gain
from id3.arrays import Array
from id3.counting.counts import Attributes, Cells, Grid, Rows
from id3.gain import TIE
from id3.options import Options
from id3.splitting import groups, multiway, thresholds
from id3.splitting.scores import Scores
from id3.threads import thread_map
from id3.tree import LEAF, ClassCounts

# One row split from a hundred billion still has more split information than this.
_NO_SPLIT = 1e-10
# Grouping this many values is free, or XOR of small columns, which gains nothing, would be lost.
_FREE_VALUES = 4


class Contest(NamedTuple):
    """How the attributes stood at each node: [attribute, node]."""

    gain: Array
    split_info: Array
    charge: Array  # taken from the gain, when pruning, for having many tests to pick from
    divides: Array
    too_small: Array
    eligible: Array  # it divides the rows, within the user's limits
    score: Array  # what was compared; -inf for an attribute out of the running
    tied: Array  # within TIE of the best score
    average_gain: Array  # [node]: of the eligible attributes, when gain ratio needs it


@dataclass(frozen=True, eq=False)
class Choice:
    nodes: ClassCounts
    attribute: Array  # for each node, the winner or LEAF
    contest: Contest
    scores: list[Scores]
    counts: list[Cells | Grid]  # what `scores` came from, if that was to be kept


def choose(
    rows: Rows,
    nodes: ClassCounts,
    attributes: Attributes,
    options: Options,
    min_leaf: float,
    keep_counts: bool,
) -> Choice:
    def count_and_score(counter: Callable[[], Cells | Grid]) -> tuple[Scores, Cells | Grid | None]:
        counts = counter()
        scores = _score(counts, nodes, attributes, options.split, min_leaf)
        return (scores, counts) if keep_counts else (scores.without_trials(), None)

    counters = rows.counters(grids_allowed=options.split == "multiway")
    results = thread_map(count_and_score, counters, rows.cells_held)
    scores = [each for each, _ in results]
    contest = _hold_contest(scores, nodes, len(attributes), options)
    # argmax gives the first True, so the leftmost of the tied columns wins.
    winner = np.where(contest.tied.any(axis=0), contest.tied.argmax(axis=0), LEAF)
    return Choice(
        nodes, winner, contest, scores, [counts for _, counts in results if counts is not None]
    )


def _score(
    counts: Cells | Grid, nodes: ClassCounts, attributes: Attributes, split: str, min_leaf: float
) -> Scores:
    if isinstance(counts, Grid):
        return multiway.score_grid(counts, nodes, min_leaf)
    if attributes.is_numeric[counts.attributes[0]]:
        return thresholds.score(counts, attributes, len(nodes.present), min_leaf)
    if split == "binary":
        return groups.score(counts, nodes, attributes.n_classes, min_leaf)
    return multiway.score_cells(counts, nodes, min_leaf)


def _hold_contest(
    scores: list[Scores], nodes: ClassCounts, n_attributes: int, options: Options
) -> Contest:
    shape = (n_attributes, len(nodes.present))
    by_branch, by_cell = np.empty((2, *shape))
    charge, too_small = np.zeros(shape), np.zeros(shape, bool)
    for some in scores:
        by_branch[some.attributes], by_cell[some.attributes] = some.by_branch, some.by_cell
        if some.too_small is not None:
            too_small[some.attributes] = some.too_small
        if options.prune:
            charge[some.attributes] = _bits_to_name_the_test(some) / nodes.rows

    gains = gain.gain_from_sums(nodes.entropy, nodes.rows, by_branch, by_cell)
    split_info = gain.entropy_from_sums(nodes.rows, by_branch)
    divides = split_info > _NO_SPLIT
    score = gains - charge if options.prune else gains
    eligible = running = divides & ~too_small & (score >= options.min_gain - TIE)
    average = np.zeros(shape[1])
    if options.criterion == "gain_ratio":
        # A lopsided split can have a high ratio for almost no gain, so gain must be average.
        average = (score * eligible).sum(axis=0) / np.maximum(eligible.sum(axis=0), 1)
        running = eligible & (score >= average - TIE)
        score = gain.ratio(score, split_info)
    score = np.where(running, score, -np.inf)
    tied = running & (score >= score.max(axis=0) - TIE)
    return Contest(gains, split_info, charge, divides, too_small, eligible, score, tied, average)


def _bits_to_name_the_test(scores: Scores) -> Array | float:
    """The best of many tests gains something by chance alone (Quinlan 1996, for thresholds)."""
    if scores.thresholds is not None:
        return np.log2(np.maximum(scores.thresholds.n_tried, 1))
    if scores.groups is not None:
        n_values = np.bincount(scores.groups.table).reshape(scores.by_cell.shape)
        return np.maximum(n_values - _FREE_VALUES, 0)  # one bit says which group a value is in
    return 0.0
