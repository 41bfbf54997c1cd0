"""The Model: a fitted tree with its columns and options, which is what is saved, drawn and used."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.counting import sparse
from id3.core.gain import IMPURITIES, without_rounding
from id3.core.options import Options
from id3.core.smoothed_votes import most_probable_classes
from id3.core.tree import LEAF, Tree
from id3.data.cells.values import Value
from id3.data.classes import find_class, weigh_classes
from id3.data.schema import Column, ColumnKind, Schema
from id3.model.rates import RateEstimator, smooth_counts, smooth_counts_at
from id3.support.arrays import Array
from id3.support.errors import InputError, Suggestion, build_message

# A table of all nodes and classes up to this size, 800 kB, is computed once and kept.
_MOST_PROBABILITIES_CACHED = 100_000
# Sums of weights have rounding errors, which must not put a probability of 0.3 below 0.3.
_RELATIVE_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted tree, the columns and classes that its codes refer to, and its training options.

    The tree stores the class counts of the training rows. The model applies class weights and
    smoothing to those counts to get probabilities and predicted classes. A label is a class's
    position in `schema.classes`.
    """

    schema: Schema
    tree: Tree
    options: Options
    split: str  # "multiway" or "binary", also when the option was "auto".
    # A loaded model keeps its saved smoothing, so that a later release predicts the same.
    saved_smoothing: Array | float | None = None
    calibration_slope: float = 1.0  # Below 1, it pulls the expected rates towards the overall rate.
    chosen_label: Array | None = None  # Each node's label, if a threshold chose it. Never saved.

    # Nodes

    def column_at(self, node: int) -> Column:
        """Return the Column object (name, type and categories) of the column that `node` splits on.
        `node` must not be a leaf.
        """
        return self.schema.columns[self.tree.feature[node]]

    def class_at(self, node: int) -> Value:
        """Return the class that is predicted for a row that stops at `node`."""
        return self.schema.classes[self.label[node]]

    def counts_at(self, node: int) -> dict[Value, float]:
        """Return a dict from each class at `node` to its number of training rows there. The classes
        are ordered by their frequency in the whole training table, most common first.
        """
        return self.named_counts(self.tree.counts.of(node))

    def differs_from_parent(self, node: int) -> bool:
        """Return whether `node` predicts a different class than its parent does."""
        return self.label.item(node) != self.label.item(self.tree.parent.item(node))

    @cached_property
    def leads_to_others(self) -> Array:
        """Return a boolean mask over `tree.branch_child`, the array that gives the child node for
        each value at each split. It is True where that child is an "all others" branch, which takes
        every category that the split does not name, including unseen ones.
        """
        tree = self.tree
        unlisted_code = np.array(
            [
                -1 if column.kind is ColumnKind.NUMERIC else len(column.values)
                for column in self.schema.columns
            ]
        )
        tested_column = tree.feature[tree.parent[tree.branch_child]]
        takes_unlisted = tree.branch_code == unlisted_code[tested_column]
        return np.isin(tree.branch_child, tree.branch_child[takes_unlisted])

    # Classes

    @cached_property
    def class_rows(self) -> Array:
        """Return the number of training rows of each class, with shape (n_classes,)."""
        return self.tree.counts.at_root(len(self.schema.classes))

    @cached_property
    def class_weight(self) -> Array | None:
        """Return an array with the weight of each class, or None if the `class_weight` option was
        not set.
        """
        if self.options.class_weight is None:
            return None
        return weigh_classes(self.options.class_weight, self.schema.classes, self.class_rows)

    @cached_property
    def class_rank(self) -> list[int]:
        """Return a list with each class's rank by number of training rows. The most common has rank
        0.
        """
        most_common_first = np.argsort(-self.class_rows, kind="stable")
        return most_common_first.argsort().tolist()

    @property
    def most_common_label(self) -> int:
        """Return the index, in the model's list of classes, of the class with the most training
        rows.
        """
        return self.class_rank.index(0)

    @property
    def rarest_label(self) -> int:
        """Return the index, in the model's list of classes, of the class with the fewest training
        rows.
        """
        return self.class_rank.index(len(self.class_rank) - 1)

    def named_counts(self, counts: dict[int, float]) -> dict[Value, float]:
        """Convert a dict of counts by class index to a dict of counts by class, such as {0: 2, 1:
        3} to {"Yes": 3, "No": 2}. The classes are ordered by their frequency in the whole training
        table, most common first.
        """
        labels = sorted(counts, key=self.class_rank.__getitem__)
        return {self.schema.classes[label]: counts[label] for label in labels}

    def positive_label(self, named: Any = None) -> int:
        """Return the index of the positive class in the model's list of classes. `named` is the
        class that the user chose. If it is None, the rarer of two classes is used, and a model with
        more classes raises an InputError.
        """
        classes = self.schema.classes
        if named is not None:
            return find_class(named, classes, Suggestion("positive"))
        if len(classes) > 2:
            message = "There are {} classes. Name the class of interest with {positive}."
            raise InputError(build_message(message, f"{len(classes):,}"))
        return self.rarest_label

    # Predicted classes

    @cached_property
    def label(self) -> Array:
        """Return an array with each node's predicted class, as an index into the model's
        classes.
        """
        if self.chosen_label is not None:
            return self.chosen_label
        return self._most_probable_labels(self.weighted_counts)

    def at_threshold(self, threshold: float, positive: Any = None) -> "Model":
        """Return a copy of this model that predicts the class `positive` wherever its probability
        is at least `threshold`, and elsewhere the most probable other class. If `positive` is None,
        it is the rarer of two classes.
        """
        labels = self.labels_at_threshold(self.positive_label(positive), threshold)
        return replace(self, chosen_label=labels)

    def labels_at_threshold(self, positive: int, threshold: float) -> Array:
        """Return an array with the index of the class that each node predicts under a probability
        threshold. It is `positive` where that class's probability is at least `threshold`, and
        elsewhere it is the most probable of the other classes.
        """
        if not 0 <= threshold <= 1:
            message = "{threshold} must be a probability from 0 to 1, such as 0.3, not {}."
            raise InputError(build_message(message, f"{threshold:g}"))
        counts = self.weighted_counts
        other_counts = replace(counts, count=np.where(counts.label == positive, 0, counts.count))
        is_positive = self.probability_of(positive) >= threshold * (1 - _RELATIVE_TOLERANCE)
        return np.where(is_positive, positive, self._most_probable_labels(other_counts))

    def _most_probable_labels(self, counts: ClassCounts) -> Array:
        """Return an array with the index of each node's most probable class, given every node's
        class `counts`. If the model uses smoothing, each node's class shares are first shrunk
        towards its parent's.
        """
        if self.smoothing is None:
            return counts.majority
        return most_probable_classes(self.tree, counts, self.smoothing)

    # Probabilities

    def probabilities(self, nodes: Array) -> Array:
        """Return the class probabilities at the given nodes, with shape (len(nodes), n_classes)."""
        if self.tree.node_count * len(self.schema.classes) <= _MOST_PROBABILITIES_CACHED:
            return self._all_probabilities.take(nodes, axis=0)
        return self._compute_probabilities(nodes)

    def probability_of(self, label: int) -> Array:
        """Return an array with each node's predicted probability of the class at index `label`."""
        counts = self.weighted_counts.of_class(label)
        if self.smoothing is not None:
            counts = smooth_counts(self.tree, counts, self.smoothing)
        return counts / self._total_over_classes

    @cached_property
    def class_scores(self) -> ClassCounts:
        """Return a score for each class at each node, proportional to the class's probability
        there. The result is a ClassCounts object, which stores only the non-zero scores.
        """
        if self.smoothing is None:
            return self.weighted_counts
        return ClassCounts.of_dense(self._all_probabilities)

    @cached_property
    def weighted_counts(self) -> ClassCounts:
        """Return the class counts of every node, multiplied by the class weights."""
        return self.tree.counts.weighted(self.class_weight)

    @cached_property
    def smoothing(self) -> Array | None:
        """Return an array with each node's smoothing strength m, or None if the model is not
        smoothed. A class's smoothed share at a node is (its count + m * its smoothed share at the
        parent) / (the node's rows + m).

        A tree from the search is smoothed, but a textbook tree is not.
        """
        if self.saved_smoothing is None:
            return self._rates.smoothing if self.options.searches else None
        if not np.any(self.saved_smoothing):
            return None
        return np.full(self.tree.node_count, self.saved_smoothing, float)

    @cached_property
    def _all_probabilities(self) -> Array:
        """Return the class probabilities at every node, with shape (n_nodes, n_classes)."""
        return self._compute_probabilities(np.arange(self.tree.node_count))

    def _compute_probabilities(self, nodes: Array) -> Array:
        """Compute the class probabilities at the given nodes from their counts, without a cache."""
        counts = self.weighted_counts
        n_classes = len(self.schema.classes)
        total = self._total_over_classes[nodes, None]
        if self.smoothing is None:
            return counts.dense(nodes, n_classes) / total
        rates = smooth_counts_at(self.tree, nodes, counts, n_classes, self.smoothing)
        rates /= total
        return rates

    @cached_property
    def _total_over_classes(self) -> Array:
        """Return an array with the divisor that makes each node's class probabilities sum to 1. It
        is the sum of the node's class counts after class weights, and any smoothing towards the
        parent, have been applied.
        """
        total = self.weighted_counts.rows
        return total if self.smoothing is None else smooth_counts(self.tree, total, self.smoothing)

    # Rates to expect in new rows

    def expected(self, label: int) -> Array:
        """Return an array that estimates, for each node, what share of the new rows that reach it
        will have the class at index `label`.

        Unlike the probabilities, these rates ignore class weights and are always smoothed. They
        are also pulled towards the overall rate if the training rows were not independent.
        """
        return self._rates.expected_rates(label, self.calibration_slope)

    def training_interval(self, label: int) -> tuple[Array, Array]:
        """Return the 95% Wilson confidence interval for the share of each node's training rows that
        have the class at index `label`. The result is two arrays indexed by node: (lower, upper).
        """
        return self._rates.training_interval(label)

    @cached_property
    def _rates(self) -> RateEstimator:
        """Return this tree's RateEstimator, which estimates the share of each class among the new
        rows that will reach each node.
        """
        return RateEstimator(
            tree=self.tree,
            schema=self.schema,
            weighted_counts=self.weighted_counts,
            leads_to_others=self.leads_to_others,
            is_searched=self.options.searches,
        )

    # Impurity and gain, in the measure of the training criterion

    @property
    def impurity_name(self) -> str:
        """Return the display name of the impurity measure: "entropy", "Gini" or "error"."""
        return {"gini": "Gini", "error": "error"}.get(self.options.criterion, "entropy")

    @cached_property
    def impurity(self) -> Array:
        """Return the impurity, such as the entropy, of the weighted class counts at every node."""
        counts = self.weighted_counts
        measure = IMPURITIES[self.options.criterion]
        return without_rounding(sparse.impurities(counts.count, counts.bounds[:-1], measure))

    @cached_property
    def gain(self) -> Array:
        """Return an array with the decrease in impurity from each node's split. It is 0 at a
        leaf.
        """
        tree = self.tree
        rows = self.weighted_counts.rows
        total_impurity = rows * self.impurity
        total_in_children = np.bincount(tree.parent[1:], total_impurity[1:], tree.node_count)
        gain = without_rounding(self.impurity - total_in_children / rows)
        return np.where(tree.feature == LEAF, 0.0, gain)

    @cached_property
    def importances(self) -> Array:
        """Return the feature importances, as an array with one element for each column. Each is the
        column's share of the tree's total decrease in impurity, with every split weighted by the
        rows that reach it.
        """
        is_test = self.tree.feature != LEAF
        weighted_gain = self.gain * self.weighted_counts.rows
        n_columns = len(self.schema.columns)
        by_column = np.bincount(self.tree.feature[is_test], weighted_gain[is_test], n_columns)
        return by_column / (by_column.sum() or 1)


class HoldsModel(Protocol):
    """The interface of ID3Classifier, for modules that must not import scikit-learn."""

    def fitted_model(self) -> Model:
        """Return the estimator's Model, or raise an error if the estimator is not fitted."""
        ...


Fitted = Model | HoldsModel


def model_of(fitted: Fitted) -> Model:
    """Return the Model inside a fitted ID3Classifier, or the argument itself if it is a Model."""
    if isinstance(fitted, Model):
        return fitted
    if not hasattr(fitted, "fitted_model"):
        raise TypeError(
            f"Expected a fitted ID3Classifier, not {type(fitted).__name__}. For a Pipeline, pass "
            "pipeline[-1]. For a parameter search, pass search.best_estimator_."
        )
    return fitted.fitted_model()
