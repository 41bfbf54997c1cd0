"""The area under the ROC curve (AUC), and its standard error.

With more than two classes, each class is ranked against the rest, and weighted by its rows.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from id3.model.cross_validation import FoldResult
from id3.support.arrays import Array


class _Ranking(NamedTuple):
    """How well one class's probability ranks that class's rows above the other rows."""

    label: int
    area: float
    share: float  # of all rows, in this class
    placement: Array  # for each row, the share of the opposite side that it is correctly ranked by
    side_weight: Array  # for each row, the total weight of its own side


def area_under_curve(trial: FoldResult) -> float | None:
    """Return the chance that a row of a class outranks a row of another. A tie counts a half.

    The result is None if the rows are all of one class.
    """
    parts = [ranking.share * ranking.area for ranking in _rankings(trial)]
    return min(sum(parts), 1.0) if parts else None


def delong_error(trials: Sequence[FoldResult]) -> float:
    """Return the standard error of the mean AUC of some folds, or of one test set.

    The method is that of DeLong, DeLong and Clarke-Pearson (1988): the AUC is the mean placement
    on either side, so its variance follows from the variance of the placements. One fold may hold
    only one row of a rare class, so that variance is taken around the mean of all the folds.

    The trees are taken as fixed. So the error allows for chance in the rows that were classified,
    but not for chance in the rows that were learned from.
    """
    areas = defaultdict(list)
    ranked = [trial for trial in trials if len(np.unique(trial.truth)) > 1]
    if not ranked:
        return 0.0
    for trial in ranked:
        for ranking in _rankings(trial):
            areas[ranking.label].append(ranking.area)

    # The sample variance divides by n - 1, where n is the number of rows in the class.
    truth = np.concatenate([trial.truth for trial in ranked])
    rows = np.concatenate([trial.weight / trial.weight_of_a_row for trial in ranked])
    class_rows = np.bincount(truth, rows).clip(2)
    correction = class_rows / (class_rows - 1)

    variance = 0.0
    for trial in ranked:
        influence = np.zeros(len(trial.truth))
        for ranking in _rankings(trial):
            deviation = ranking.placement - np.mean(areas[ranking.label])
            influence += ranking.share * deviation / ranking.side_weight
        squares = influence**2 * correction[trial.truth]
        variance += trial.weight_of_a_row * float(trial.weight @ squares)
    return float(np.sqrt(variance)) / len(ranked)


def _rankings(trial: FoldResult) -> Iterator[_Ranking]:
    """Yield the ranking of each class that has rows, provided that some other class has too."""
    labels = np.unique(trial.truth).tolist()
    if len(labels) < 2:
        return
    for label in labels:
        is_hit = trial.truth == label
        scores = trial.answers.probability_of(label)[trial.answers.node]
        _, rank = np.unique(scores, return_inverse=True)
        hits = np.bincount(rank, trial.weight * is_hit)
        misses = np.bincount(rank, trial.weight * ~is_hit)
        misses_below = (misses.cumsum() - misses / 2) / misses.sum()
        hits_above = 1 - (hits.cumsum() - hits / 2) / hits.sum()
        yield _Ranking(
            label,
            area=float(hits @ misses_below / hits.sum()),
            share=float(hits.sum() / trial.weight.sum()),
            placement=np.where(is_hit, misses_below[rank], hits_above[rank]),
            side_weight=np.where(is_hit, hits.sum(), misses.sum()),
        )
