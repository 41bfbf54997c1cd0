"""Decide whether a difference in accuracy or AUC is larger than chance would explain."""

from statistics import NormalDist

from id3.evaluation.metrics import CHANCE_AUC, Evaluation
from id3.model.cross_validation import concatenate_folds

# Like the lower end of a 95% confidence interval, this is passed by chance in about 2.5% of tables.
_STANDARD_ERRORS_OF_A_CLEAR_AUC = 2


def is_more_accurate_than_guessing(evaluation: Evaluation) -> bool:
    """Return whether the accuracy is clearly above that of always guessing the majority class. It
    is if the lower end of its 95% confidence interval is above that baseline.
    """
    lowest_plausible_accuracy, _ = evaluation.interval
    return lowest_plausible_accuracy > evaluation.majority_accuracy


def ranks_better_than_chance(evaluation: Evaluation) -> bool:
    """Return whether the AUC is more than two standard errors above 0.5, the AUC of guessing."""
    auc = evaluation.score(by_ranking=True)
    return auc.value - CHANCE_AUC > _STANDARD_ERRORS_OF_A_CLEAR_AUC * auc.error


def p_value_of_accuracy_difference(first: Evaluation, second: Evaluation) -> float:
    """Return the two-sided p-value of the difference in accuracy of two models on the same rows.

    This is McNemar's exact test, which uses the rows that only one of the models gets right.
    """
    # SciPy is slow to import, and the calculator, which has no SciPy, uses this module too.
    from scipy.stats import binomtest

    true_label, first_prediction, weight = concatenate_folds(first.fold_results)
    _, second_prediction, _ = concatenate_folds(second.fold_results)
    is_first_correct = first_prediction == true_label
    is_second_correct = second_prediction == true_label

    rows_per_weight = min(first.effective_rows(1), second.effective_rows(1))
    first_wins = round(rows_per_weight * weight[is_first_correct & ~is_second_correct].sum())
    second_wins = round(rows_per_weight * weight[is_second_correct & ~is_first_correct].sum())
    if first_wins + second_wins == 0:
        return 1.0
    return float(binomtest(first_wins, first_wins + second_wins).pvalue)


def p_value_of_auc_difference(first: Evaluation, second: Evaluation) -> float:
    """Return the two-sided p-value of the difference in AUC of two models on the same rows.

    This is a z-test that divides the difference by the larger of the two standard errors.
    """
    first_auc = first.score(by_ranking=True)
    second_auc = second.score(by_ranking=True)
    error = max(first_auc.error, second_auc.error)
    if error == 0:
        return 1.0
    return 2 * NormalDist().cdf(-abs(first_auc.value - second_auc.value) / error)
