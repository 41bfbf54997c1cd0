"""Compute the area under the ROC curve (AUC) and its standard error.

With more than two classes, each class is ranked against all the others, and the areas are
averaged with weights that are proportional to the sizes of the classes.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from id3.model.cross_validation import FoldResult
from id3.support.arrays import Array


class _ClassRanking(NamedTuple):
    """How well one class's probability ranks its own (positive) rows above the other rows."""

    label: int  # The code of the class.
    auc: float
    class_share: float  # The share of all rows that is in this class.
    # For a positive row, the share of the negative rows that rank below it. For a negative row,
    # the share of the positive rows that rank above it. A tie counts as a half.
    placement: Array
    # For a positive row, the total weight of the positive rows, and likewise for a negative row.
    own_side_weight: Array


def area_under_curve(result: FoldResult) -> float | None:
    """Return the ROC AUC of one fold's predictions, or None if its rows all have the same class.

    The AUC is the chance that a row of a class gets a higher probability of that class than a row
    of another class does. A tie counts as a half.
    """
    weighted_areas = [ranking.class_share * ranking.auc for ranking in _rank_each_class(result)]
    if not weighted_areas:
        return None
    return min(sum(weighted_areas), 1.0)


def delong_error(fold_results: Sequence[FoldResult]) -> float:
    """Return DeLong's standard error of the mean AUC of several folds, or of one test set.

    The method is that of DeLong, DeLong and Clarke-Pearson (1988): the AUC is the mean placement
    of the positive rows and also of the negative rows, so its variance follows from the variance
    of the placements. One fold may hold only one row of a rare class, so that variance is taken
    around the mean of all the folds.

    The trees are treated as fixed. So the error allows for chance in the rows that were
    classified, but not for chance in the rows that the trees were trained on.
    """
    results = [result for result in fold_results if len(np.unique(result.true_label)) > 1]
    if not results:
        return 0.0
    aucs_by_class = defaultdict(list)
    for result in results:
        for ranking in _rank_each_class(result):
            aucs_by_class[ranking.label].append(ranking.auc)

    # The sample variance divides by n - 1, where n is the number of rows in the class.
    true_label = np.concatenate([result.true_label for result in results])
    effective_rows = np.concatenate([result.weight / result.weight_of_a_row for result in results])
    class_rows = np.bincount(true_label, effective_rows).clip(2)
    bessel_correction = class_rows / (class_rows - 1)

    variance = 0.0
    for result in results:
        influence = np.zeros(len(result.true_label))
        for ranking in _rank_each_class(result):
            deviation = ranking.placement - np.mean(aucs_by_class[ranking.label])
            influence += ranking.class_share * deviation / ranking.own_side_weight
        squares = influence**2 * bessel_correction[result.true_label]
        variance += result.weight_of_a_row * float(result.weight @ squares)
    return float(np.sqrt(variance)) / len(results)


def _rank_each_class(result: FoldResult) -> Iterator[_ClassRanking]:
    """Yield a record for each class in one fold's predictions, with the AUC of that class against
    the rest. The record also has each row's placement value, for DeLong's standard error. For a row
    of the class, this is the share of the other classes' rows that rank below it. For any other
    row, it is the share of the class's rows that rank above it.

    Nothing is yielded if the fold's rows all have the same class.
    """
    labels = np.unique(result.true_label).tolist()
    if len(labels) < 2:
        return
    for label in labels:
        is_positive = result.true_label == label
        _, rank = np.unique(result.probabilities_of_class(label), return_inverse=True)
        positives = np.bincount(rank, result.weight * is_positive)
        negatives = np.bincount(rank, result.weight * ~is_positive)
        negatives_below = (negatives.cumsum() - negatives / 2) / negatives.sum()
        positives_above = 1 - (positives.cumsum() - positives / 2) / positives.sum()
        yield _ClassRanking(
            label=label,
            auc=float(positives @ negatives_below / positives.sum()),
            class_share=float(positives.sum() / result.weight.sum()),
            placement=np.where(is_positive, negatives_below[rank], positives_above[rank]),
            own_side_weight=np.where(is_positive, positives.sum(), negatives.sum()),
        )
