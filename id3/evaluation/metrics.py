"""Compute accuracy, precision, recall and other figures from predictions for labelled rows."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from id3.data.cells.values import Value
from id3.evaluation.auc import area_under_curve, delong_error
from id3.evaluation.metrics_text import describe_evaluation
from id3.export.document import Block, Printable
from id3.model.cross_validation import FoldResult, concatenate_folds
from id3.support.arrays import Array, safe_divide
from id3.support.histograms import count_keys
from id3.support.statistics import wilson_limit

CHANCE_AUC = 0.5  # The AUC of a classifier that ranks the rows at random.
_TOP_SHARE_OF_ROWS = 0.1  # Analysts usually quote the recall in the top decile.

# DeLong's standard error assumes that the folds are independent, but each fold trains the trees
# of the others. A chance pattern that two folds share is therefore counted twice, which doubles
# its part of the variance. On pure noise, simulations find a spread of 1.1 to 1.5 standard errors.
_CROSS_VALIDATION_ERROR_FACTOR = 2**0.5


class Score(NamedTuple):
    """An accuracy or an AUC, with its standard error."""

    value: float
    error: float


@dataclass(frozen=True)
class ClassMetrics:
    """The precision, recall and F1 score of one class. These are the items of `Evaluation.classes`.

    Attributes
    ----------
    name : str, number or bool
        The class.
    precision : float
        Of the rows that were predicted to have this class, the share that really have it. It is 0
        if the class was never predicted.
    recall : float
        Of the rows that really have this class, the share that were predicted to have it.
    f1 : float
        The harmonic mean of the precision and the recall.
    rows : float
        The number of rows that really have this class, or their total weight.
    """

    name: Value
    precision: float
    recall: float
    f1: float
    rows: float


@dataclass(frozen=True, repr=False)
class Evaluation(Printable):
    """How well a tree classifies rows whose classes are known. `id3.evaluate` returns this.

    Print the object to see its tables. Use its attributes or `to_dict` to get the numbers.

    Attributes
    ----------
    rows : float
        The number of rows that were classified, or their total weight.
    accuracy : float
        The share of the rows that were classified correctly.
    interval : tuple of (float, float)
        The 95% Wilson confidence interval of the accuracy.
    error : float
        The standard error of the accuracy.
    commonest : str, number or bool
        The most common class in the training data.
    majority_accuracy : float
        The accuracy of always guessing that class. A useful tree does better.
    balanced_accuracy : float
        The mean of the recalls of the classes.
    auc : float or None
        The area under the ROC curve. With more than two classes, each class is ranked against the
        others and weighted by its rows. It is None if all the rows have the same class.
    auc_error : float
        The standard error of the AUC, by DeLong's method.
    log_loss : float
        The mean of -ln(p), where p is the predicted probability of the true class.
    classes : list of ClassMetrics
        The precision, recall, F1 score and size of each class.
    confusion : list of list of float
        The confusion matrix. ``confusion[i][j]`` counts the rows whose true class is
        ``classes[i]`` and whose predicted class is ``classes[j]``.
    pairs : dict
        The entries of the confusion matrix that are not zero, by ``(i, j)``.
    stopped_early : dict
        For each column name, the number of rows that stopped at a test of that column because the
        test had no branch for their value.
    new_classes : sequence
        The classes of these rows that did not occur in the training data.
    looks_like_training : bool
        Whether the rows seem to be the training rows, which would make the results too optimistic.
    notes : sequence of str
        Warnings that name the values for which the tree had no branch.
    """

    rows: float
    accuracy: float
    commonest: Value
    majority_accuracy: float
    balanced_accuracy: float
    auc: float | None
    classes: list[ClassMetrics]
    pairs: dict[tuple[int, int], float]
    fold_results: Sequence[FoldResult]  # The predictions of each fold, or of the one test table.
    stopped_early: dict[str, int] = field(default_factory=dict)
    new_classes: Sequence[Value] = ()
    looks_like_training: bool = False
    notes: Sequence[str] = ()

    @property
    def interval(self) -> tuple[float, float]:
        """Return the lower and upper ends of the 95% Wilson confidence interval of the accuracy."""
        accuracy = np.array(self.accuracy)
        n_rows = np.array(self.effective_rows(self.rows))
        low = wilson_limit(accuracy, n_rows, 0.025).clip(0, 1).item()
        high = wilson_limit(accuracy, n_rows, 0.975).clip(0, 1).item()
        return low, high

    @property
    def error(self) -> float:
        """Return the standard error of the accuracy."""
        return (self.accuracy * (1 - self.accuracy) / self.effective_rows(self.rows)) ** 0.5

    @property
    def auc_error(self) -> float:
        """Return the standard error of the AUC, by DeLong's method."""
        return delong_error([_merge_equivalent_rows(result) for result in self.fold_results])

    def score(self, by_ranking: bool) -> Score:
        """Return a named tuple (value, error) with a metric and its standard error. The metric is
        the AUC if `by_ranking` is true, and otherwise the accuracy. An undefined AUC counts as 0.5.

        In a cross-validation, the error of the AUC is larger than `auc_error`, because it also
        allows for chance in the rows that the trees were trained on.
        """
        if not by_ranking:
            return Score(self.accuracy, self.error)
        auc = CHANCE_AUC if self.auc is None else self.auc
        if len(self.fold_results) == 1:
            return Score(auc, self.auc_error)
        return Score(auc, _CROSS_VALIDATION_ERROR_FACTOR * self.auc_error)

    def effective_rows(self, weight: float) -> float:
        """Return the effective sample size of test rows whose weights add up to `weight`. This is
        `weight` divided by the weight that counts as one independent row in this evaluation, which
        is 1 for unweighted rows.
        """
        return weight / self.fold_results[0].weight_of_a_row

    @property
    def log_loss(self) -> float:
        """Return the mean of -ln(p) over the rows, where p is the true class's probability."""
        smallest = np.finfo(float).eps  # scikit-learn clips the probabilities in the same way.
        total_loss = 0.0
        for result in map(_merge_equivalent_rows, self.fold_results):
            for label in np.unique(result.true_label).tolist():
                has_class = result.true_label == label
                probability = result.probabilities_of_class(label)[has_class]
                probability = probability.clip(smallest, 1 - smallest)
                total_loss -= result.weight[has_class] @ np.log(probability)
        return float(total_loss / self.rows)

    @property
    def confusion(self) -> list[list[float]]:
        """Return the confusion matrix, with true classes as rows and predicted ones as columns."""
        labels = range(len(self.classes))
        return [[self.pairs.get((true, predicted), 0) for predicted in labels] for true in labels]

    def gains_curve(self, label: int) -> tuple[Array, Array]:
        """Return the arrays x and y of the cumulative gains curve of the class with index `label`.
        The rows are taken in decreasing order of their predicted probability of that class. Then x
        is the fraction of all rows taken so far, and y is the fraction of that class's rows taken
        so far.
        """
        positives, negatives = _count_by_probability(self.fold_results, label)
        rows_taken = np.append(0, (positives + negatives)[::-1]).cumsum()
        positives_taken = np.append(0, positives[::-1]).cumsum()
        share_of_rows = safe_divide(rows_taken, rows_taken[-1])
        share_of_positives = safe_divide(positives_taken, positives_taken[-1])
        return share_of_rows, share_of_positives

    def caught(self, label: int) -> float:
        """Return the recall of the class with index `label` in the top 10% of the rows, when the
        rows are sorted by their predicted probability of that class. For example, 0.4 means that
        those rows include 40% of all the rows of the class.
        """
        share_of_rows, share_of_positives = self.gains_curve(label)
        return float(np.interp(_TOP_SHARE_OF_ROWS, share_of_rows, share_of_positives))

    def to_dict(self) -> dict[str, Any]:
        """Return the evaluation's numbers as the dictionary that `id3 evaluate` prints as JSON."""
        return {
            "rows": self.rows,
            "accuracy": self.accuracy,
            "interval": self.interval,
            "majority_accuracy": self.majority_accuracy,
            "balanced_accuracy": self.balanced_accuracy,
            "auc": self.auc,
            "log_loss": self.log_loss,
            "confusion": self.confusion,
            "classes": [asdict(class_metrics) for class_metrics in self.classes],
            "stopped_early": self.stopped_early,
            "looks_like_training": self.looks_like_training,
        }

    def blocks(self) -> Iterator[Block]:
        """Return the sentences and tables that are shown when the evaluation is printed."""
        return describe_evaluation(self)


def compute_metrics(
    fold_results: Sequence[FoldResult], classes: Sequence[Value], majority_label: int | None = None
) -> Evaluation:
    """Return an Evaluation record with the accuracy, the AUC and other metrics of the held-out
    predictions in `fold_results`, which has one item for each fold. `majority_label` is the index
    in `classes` of the class that the baseline always guesses. By default, it is the most common
    class among the held-out rows.
    """
    n_classes = len(classes)
    merged_results = [_merge_equivalent_rows(result) for result in fold_results]
    true_label, predicted_label, weight = concatenate_folds(merged_results)

    true_rows = np.bincount(true_label, weight, n_classes).astype(weight.dtype)
    predicted_rows = np.bincount(predicted_label, weight, n_classes)
    correct_rows = np.bincount(true_label, weight * (true_label == predicted_label), n_classes)
    total_rows = true_rows.sum().item()
    precision = safe_divide(correct_rows, predicted_rows)
    recall = safe_divide(correct_rows, true_rows)
    f1 = safe_divide(2 * correct_rows, true_rows + predicted_rows)
    class_metrics = [
        ClassMetrics(
            name=name,
            precision=precision.item(label),
            recall=recall.item(label),
            f1=f1.item(label),
            rows=true_rows.item(label),
        )
        for label, name in enumerate(classes)
    ]

    keys, counts = count_keys(true_label * n_classes + predicted_label, weight, n_classes**2)
    confusion = {divmod(key, n_classes): n for key, n in zip(keys.tolist(), counts.tolist())}

    # The probabilities of different trees are not comparable, so each fold gets its own AUC.
    fold_aucs = [auc for auc in map(area_under_curve, merged_results) if auc is not None]
    if majority_label is None:
        majority_label = int(true_rows.argmax())
    return Evaluation(
        rows=total_rows,
        accuracy=min(float(correct_rows.sum() / total_rows), 1.0),
        commonest=classes[majority_label],
        majority_accuracy=float(true_rows[majority_label] / total_rows),
        balanced_accuracy=float(recall[true_rows > 0].mean()),
        auc=float(np.mean(fold_aucs)) if fold_aucs else None,
        classes=class_metrics,
        pairs=confusion,
        fold_results=fold_results,
    )


def _merge_equivalent_rows(result: FoldResult) -> FoldResult:
    """Return a smaller copy of one fold's predictions, in which rows that have the same true class
    and end at the same tree node are merged into one row. The merged row has the sum of their
    weights, so every metric stays the same and is faster to compute.
    """
    n_nodes = len(result.predictions.label)
    keys = result.true_label.astype(np.int64) * n_nodes + result.predictions.node
    keys, weight = count_keys(keys, result.weight, int(keys.max()) + 1)
    true_label, node = np.divmod(keys.astype(np.int64), n_nodes)
    predictions = result.predictions._replace(node=node)
    return result._replace(predictions=predictions, true_label=true_label, weight=weight)


def _count_by_probability(fold_results: Sequence[FoldResult], label: int) -> tuple[Array, Array]:
    """Return two arrays with one element for each distinct predicted probability of the class with
    index `label`, in increasing order of probability. The first has the total weight of the
    held-out rows, over all folds, that got that probability and are in the class. The second has
    the same for rows of other classes.
    """
    probability = np.concatenate([result.probabilities_of_class(label) for result in fold_results])
    is_positive = np.concatenate([result.true_label == label for result in fold_results])
    weight = np.concatenate([result.weight for result in fold_results])
    _, rank = np.unique(probability, return_inverse=True)
    return np.bincount(rank, weight * is_positive), np.bincount(rank, weight * ~is_positive)
