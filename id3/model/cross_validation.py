"""Run a cross-validation: train a classifier for each fold, and test it on the held-out rows."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from id3.data.tables.dataset import Dataset
from id3.model.duplicate_rows import NO_GROUP
from id3.model.folds import Folds
from id3.model.model import Model
from id3.support import progress
from id3.support.arrays import Array

# A function that takes column indices and returns those columns of the rows to classify. Its
# result is the pair of arguments of Tree.descend: the values, of shape (n_columns, n_rows), and
# an optional mask of the values that could not be read.
ColumnReader = Callable[[Sequence[int]], tuple[Array, Array | None]]


class NodePredictions(NamedTuple):
    """A classifier's predictions for some rows, stored once for each node of the tree."""

    node: Array  # For each row, the node where the row ends.
    label: Array  # For each node, the code of the predicted class.
    probability_of: Callable[[int], Array]  # Returns one class's probability at each node.


class Classifier(NamedTuple):
    """A common interface for a fitted classifier from this library or from scikit-learn."""

    classify: Callable[[ColumnReader], NodePredictions]
    leaves: int  # The number of leaves.
    depth: int
    model: Model | None = None  # The model, if the classifier is from this library.


# A function that trains a classifier on a dataset.
Learner = Callable[[Dataset], Classifier]


class FoldResult(NamedTuple):
    """A classifier and its predictions for the held-out rows of one fold, or for a test table."""

    classifier: Classifier
    predictions: NodePredictions
    true_label: Array  # For each held-out row, the code of its true class.
    weight: Array  # For each held-out row, its weight.
    fit_seconds: float = 0.0
    weight_of_a_row: float = 1.0  # The weight that gives as much evidence as one independent row.

    @property
    def predicted_label(self) -> Array:
        """Return an array with the index of the predicted class for each held-out row of this
        fold.
        """
        return self.predictions.label[self.predictions.node]

    @property
    def accuracy(self) -> float:
        """Return the weighted share of the held-out rows that were classified correctly."""
        return float(np.average(self.predicted_label == self.true_label, weights=self.weight))

    @property
    def leaves(self) -> int:
        """Return the number of leaves of the tree that was trained for this fold."""
        return self.classifier.leaves

    def probabilities_of_class(self, label: int) -> Array:
        """Return an array with each held-out row's predicted probability of the class at index
        `label`.
        """
        return self.predictions.probability_of(label)[self.predictions.node]


def as_classifier(model: Model) -> Classifier:
    """Wrap a fitted model in the Classifier interface that cross-validation uses."""
    tree = model.tree

    def classify(read_columns: ColumnReader) -> NodePredictions:
        """Classify some rows with the enclosing function's `model`. `read_columns` is a function
        that takes column indices and returns the rows' encoded values in those columns. Return a
        NodePredictions record: the node where each row ends, and what each node predicts.
        """
        values, is_unreadable = read_columns(tree.tested_columns)
        node = tree.descend(values, is_unreadable)
        return NodePredictions(node, model.label, model.probability_of)

    return Classifier(classify, tree.n_leaves, tree.max_depth, model)


def cross_validate(dataset: Dataset, learn: Learner, folds: Folds) -> list[FoldResult]:
    """Cross-validate a classifier on `dataset`, and return a list with a FoldResult for each of the
    `folds`. `learn` is a function that takes a fold's training data and returns a fitted
    classifier. A FoldResult holds that classifier and its predictions for the held-out rows.
    """
    (fold_results,) = cross_validate_several(dataset, lambda rows: [learn(rows)], folds)
    return fold_results


def cross_validate_several(
    dataset: Dataset, learn: Callable[[Dataset], list[Classifier]], folds: Folds
) -> list[list[FoldResult]]:
    """Cross-validate several classifiers on the same `folds` of `dataset`. `learn` is a function
    that takes a fold's training data and returns a list of fitted classifiers. Return nested lists
    in which ``result[classifier][fold]`` is a FoldResult with the held-out predictions.
    """
    dataset = replace(dataset, attributes=dataset.attributes.with_cached_numbers())
    # In a table of counts, the folds' counts are already the weights.
    weight_per_count = 1 if dataset.weight is None or dataset.is_counted else dataset.weight
    overall_majority = dataset.class_counts().majority
    n_folds = len(folds.held_out_counts)

    results_by_fold = []
    for fold, held_out_counts in enumerate(folds.held_out_counts):
        with progress.stage(f"Fold {fold + 1} of {n_folds}"):
            start = time.perf_counter()
            classifiers = learn(dataset.weighted(folds.training_counts[fold] * weight_per_count))
            fit_seconds = time.perf_counter() - start

        rows = held_out_counts.nonzero()[0]
        held_out = dataset.take(rows)
        weight = (held_out_counts * weight_per_count)[rows]
        results = []
        for classifier in classifiers:
            predictions = _predict_held_out_rows(classifier, held_out, overall_majority)
            results.append(FoldResult(classifier, predictions, held_out.label, weight, fit_seconds))
        results_by_fold.append(results)

    group = np.concatenate([folds.group[counts > 0] for counts in folds.held_out_counts])
    results_by_classifier = []
    for fold_results in zip(*results_by_fold):
        weight_of_a_row = _weight_of_an_independent_row(fold_results, group, dataset.is_counted)
        results_by_classifier.append(
            [result._replace(weight_of_a_row=weight_of_a_row) for result in fold_results]
        )
    return results_by_classifier


def _predict_held_out_rows(
    classifier: Classifier, held_out: Dataset, overall_majority: Array
) -> NodePredictions:
    """Classify the `held_out` rows of one fold. Return a NodePredictions record: the node where
    each row ends, and what each node predicts. An id3 tree that is a single leaf and has no class
    weights is made to predict `overall_majority`, the most common class of the whole table.

    Otherwise, when the classes are about equally common, holding out a row would turn the majority
    against that row's class. `overall_majority` is an array with one element.
    """
    predictions = classifier.classify(lambda columns: (held_out.cells(columns), None))
    model = classifier.model
    if model and model.tree.node_count == 1 and model.class_weight is None:
        return predictions._replace(label=overall_majority)
    return predictions


def models_of(fold_results: Sequence[FoldResult]) -> list[Model]:
    """Return a list of the id3 Model that was trained in each cross-validation fold. A fold whose
    classifier is not an id3 tree, such as one from scikit-learn, is left out.
    """
    models = (result.classifier.model for result in fold_results)
    return [model for model in models if model is not None]


def concatenate_folds(fold_results: Sequence[FoldResult]) -> tuple[Array, Array, Array]:
    """Return the true classes, predicted classes and weights of the held-out rows of all folds."""
    true_label = np.concatenate([result.true_label for result in fold_results])
    predicted_label = np.concatenate([result.predicted_label for result in fold_results])
    weight = np.concatenate([result.weight for result in fold_results])
    return true_label, predicted_label, weight


def _weight_of_an_independent_row(
    fold_results: Sequence[FoldResult], group: Array, weights_are_counts: bool
) -> float:
    """Return the number by which to divide the total weight of the held-out rows to get the
    effective sample size of the cross-validated accuracy. It is 1 for independent, unweighted rows.
    Unequal weights raise it, unless `weights_are_counts` of identical rows. So do groups of rows
    that tend to be right or wrong together. `group` holds each row's group number.

    A row that is in no group has NO_GROUP. The increase from groups is the design effect. A higher
    result widens the confidence interval of the accuracy.
    """
    true_label, predicted_label, weight = concatenate_folds(fold_results)
    weight = weight.astype(float)
    if_independent = 1.0 if weights_are_counts else float(np.average(weight, weights=weight))
    is_correct = predicted_label == true_label
    is_grouped = group != NO_GROUP
    if not is_grouped.any() or is_correct.all() or not is_correct.any():
        return if_independent

    # This is the cluster-robust variance: residuals are summed within a group before squaring.
    residual = is_correct - np.average(is_correct, weights=weight)
    row_variance = weight * residual**2
    group_variance = np.bincount(group[is_grouped], (weight * residual)[is_grouped]) ** 2
    variance = group_variance.sum() + if_independent * row_variance[~is_grouped].sum()
    return max(if_independent, float(variance / row_variance.sum()))
