"""The only place where a test is chosen: for the fit, the gain table and the worked steps."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from id3 import gain
from id3.counting.counts import Attributes, Cells, Grid, Rows
from id3.gain import TIE
from id3.options import Options
from id3.splitting import groups, multiway, thresholds
from id3.splitting.scores import Scores
from id3.support.arrays import Array
from id3.support.threads import thread_map
from id3.tree import LEAF, ClassCounts

# One row split from a hundred billion still has more split information than this.
_NO_SPLIT = 1e-10
# Grouping this many values is free, or XOR of small columns, which gains nothing, would be lost.
_FREE_VALUES = 4
_GRID_CELLS_PER_SORTED_CELL = 20  # in the same time


class Contest(NamedTuple):
    """How the attributes stood at each node: [attribute, node]."""

    gain: Array
    by_branch: Array  # see Scores
    charge: Array | None  # taken from the gain, when pruning, for having many tests to pick from
    divides: Array
    too_small: Array | None
    eligible: Array  # it divides the rows, within the user's limits
    score: Array  # what was compared; -inf for an attribute out of the running
    tied: Array  # within TIE of the best score
    average_gain: Array | None  # [node]: of the eligible attributes, when gain ratio needs it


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
    options: Options,
    min_leaf: float,
    keep_counts: bool,
) -> Choice:
    def count_and_score(counter: Callable[[], Cells | Grid]) -> tuple[Scores, Cells | Grid | None]:
        counts = counter()
        scores = _score(counts, nodes, rows.attributes, options.split, min_leaf)
        return (scores, counts) if keep_counts else (scores.without_trials(), None)

    grids_allowed, work = options.split == "multiway", rows.cells_held
    if grids_allowed and not np.count_nonzero(rows.attributes.is_numeric):
        work //= _GRID_CELLS_PER_SORTED_CELL
    results = thread_map(count_and_score, rows.counters(grids_allowed), work)
    scores = [each for each, _ in results]
    contest = _hold_contest(scores, nodes, options)
    # argmax gives the first True, so the leftmost of the tied columns wins.
    winner = contest.tied.argmax(axis=0)
    winner[~contest.tied.any(axis=0)] = LEAF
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


def _hold_contest(scores: list[Scores], nodes: ClassCounts, options: Options) -> Contest:
    by_branch = _in_table_order(scores, lambda some: some.by_branch)
    by_cell = _in_table_order(scores, lambda some: some.by_cell)
    rows = nodes.rows.astype(float)
    score = gains = gain.gain_from_sums(nodes.entropy, rows, by_branch, by_cell)
    eligible = divides = by_branch < rows * (np.log2(rows) - _NO_SPLIT)
    charge = too_small = average = None
    if options.prune:
        charge = _in_table_order(scores, _bits_to_name_the_test) / rows
        score = gains - charge
    if options.prune or options.min_gain:
        eligible = eligible & (score >= options.min_gain - TIE)
    if any(some.too_small is not None for some in scores):
        too_small = _in_table_order(scores, Scores.barred)
        eligible = eligible & ~too_small
    running = eligible
    if options.criterion == "gain_ratio":
        # A lopsided split can have a high ratio for almost no gain, so gain must be average.
        average = (score * eligible).sum(axis=0) / np.maximum(eligible.sum(axis=0), 1)
        running = eligible & (score >= average - TIE)
        score = gain.ratio(score, gain.entropy_from_sums(rows, by_branch))
    score = np.where(running, score, -np.inf)
    tied = running & (score >= score.max(axis=0) - TIE)
    return Contest(gains, by_branch, charge, divides, too_small, eligible, score, tied, average)


def _in_table_order(scores: list[Scores], figure: Callable[[Scores], Array]) -> Array:
    """One figure of every job's attributes: [attribute, node]."""
    parts = list(map(figure, scores))
    if len(parts) == 1:
        return parts[0]
    whole = np.empty((sum(map(len, parts)), parts[0].shape[1]), parts[0].dtype)
    for some, part in zip(scores, parts):
        whole[some.attributes] = part
    return whole


def _bits_to_name_the_test(scores: Scores) -> Array:
    """The best of many tests gains something by chance alone (Quinlan 1996, for thresholds)."""
    if scores.thresholds is not None:
        return np.log2(np.maximum(scores.thresholds.n_tried, 1))
    if scores.groups is not None:
        n_values = np.bincount(scores.groups.table).reshape(scores.by_cell.shape)
        return np.maximum(n_values - _FREE_VALUES, 0.0)  # one bit says which group a value is in
    return np.zeros(scores.by_cell.shape)
