"""A tree together with all that is needed to use it: what gets saved, drawn and exported."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, Protocol

import numpy as np

from id3.core.counting import sparse
from id3.core.gain import IMPURITIES, without_rounding
from id3.core.options import Options
from id3.core.smoothed_votes import likeliest_classes, limit_smoothing
from id3.core.smoothing import estimate_smoothing, smoothed, times_repeated
from id3.core.tree import LEAF, ClassCounts, Tree
from id3.data.cells.values import Value
from id3.data.classes import find_class, weigh_classes
from id3.data.schema import Column, ColumnKind, Schema
from id3.support.arrays import Array, run_offsets
from id3.support.errors import InputError, Suggestion, build_message
from id3.support.statistics import wilson_limit

_PROBABILITIES_KEPT = 100_000
# A tree can pick out a smaller group of rows whose rate is extreme by chance alone.
_ROWS_FOR_A_RELIABLE_INTERVAL = 50


@dataclass(frozen=True, eq=False)
class Model:
    """The tree's counts are what training held. Class weights and smoothing are applied here."""

    schema: Schema
    tree: Tree
    options: Options
    split: str  # "multiway" or "binary": what options.split came to
    saved_smoothing: Array | float | None = None  # a loaded model's, whatever today's rule says
    trust: float = 1.0  # the calibration slope of the expected rates; see Model.expected
    chosen_label: Array | None = None  # each node's class, if a threshold chose it; never saved

    @cached_property
    def class_rows(self) -> Array:
        """The training rows of each class."""
        return self.tree.counts.at_root(len(self.schema.classes))

    @cached_property
    def class_weight(self) -> Array | None:
        asked = self.options.class_weight
        return None if asked is None else weigh_classes(asked, self.schema.classes, self.class_rows)

    @cached_property
    def weighted_counts(self) -> ClassCounts:
        return self.tree.counts.weighted(self.class_weight)

    def expected(self, label: int) -> Array:
        """Return, for every node, the rate of one class to expect in new rows.

        Class weights are not applied. If the training rows were not independent, `trust` is below
        1, and only that share of each rate's distance from the overall rate is kept. A node that
        still has enough evidence stays inside the 95% Wilson interval of its own rows.
        """
        rates = self._smoothed(self.tree.counts.of_class(label), self._estimated_smoothing)
        if self.trust == 1:
            return rates
        calibrated = self.trust * rates + (1 - self.trust) * rates[0]
        rows = self.tree.counts.rows / self._weight_of_a_distinct_row
        is_reliable = self.trust * rows >= _ROWS_FOR_A_RELIABLE_INTERVAL
        return np.where(is_reliable, calibrated.clip(*self.training_interval(label)), calibrated)

    def training_interval(self, label: int) -> tuple[Array, Array]:
        """Return the ends of the 95% Wilson interval of one class's training rate at every node."""
        counts = self.tree.counts
        rate = counts.of_class(label) / counts.rows
        rows = counts.rows / self._weight_of_a_distinct_row
        return wilson_limit(rate, rows, 0.025), wilson_limit(rate, rows, 0.975)

    def _smoothed(self, counts: Array, smoothing: Array) -> Array:
        return smoothed(self.tree, np.arange(len(counts)), counts[:, None], smoothing)[:, 0]

    @cached_property
    def _weight_of_a_distinct_row(self) -> float:
        return max(self.schema.weight_of_a_row, times_repeated(self.tree))

    @cached_property
    def _estimated_smoothing(self) -> Array:
        """Each node's smoothing by the rule in smoothing.py, within the limits of its own rows."""
        tree, schema = self.tree, self.schema
        named = tree.branch_child[~self.leads_to_others]
        n_values = np.bincount(tree.parent[named], minlength=tree.node_count)
        weight_of_a_row = self._weight_of_a_distinct_row
        smoothing = estimate_smoothing(tree, len(schema.used), n_values, weight_of_a_row)

        # The search keeps only splits that chance cannot explain, so even its small leaves are
        # reliable. Repeated rows mislead it, because it counts each repeat as new evidence.
        is_searched = self.options.searches
        all_are_reliable = is_searched and weight_of_a_row == schema.weight_of_a_row
        is_large = tree.counts.rows >= _ROWS_FOR_A_RELIABLE_INTERVAL * weight_of_a_row
        return limit_smoothing(
            tree,
            self.weighted_counts,
            smoothing,
            weight_of_a_row,
            keeps_interval=is_large | all_are_reliable,
            keeps_majority=is_searched,
        )

    @cached_property
    def smoothing(self) -> Array | None:
        """How many rows a parent's probabilities count for at each node. The textbook has none."""
        if self.saved_smoothing is None:
            return self._estimated_smoothing if self.options.searches else None
        if not np.any(self.saved_smoothing):
            return None
        return np.full(self.tree.node_count, self.saved_smoothing, float)

    @cached_property
    def odds(self) -> ClassCounts:
        """At each node, numbers that are in proportion to the classes' probabilities."""
        if self.smoothing is None:
            return self.weighted_counts
        return ClassCounts.of_dense(self._all_probabilities)

    @cached_property
    def label(self) -> Array:
        """Each node's class, as a position in schema.classes: by default its likeliest."""
        if self.chosen_label is not None:
            return self.chosen_label
        return self._likeliest(self.weighted_counts)

    def _likeliest(self, votes: ClassCounts) -> Array:
        if self.smoothing is None:
            return votes.majority
        return likeliest_classes(self.tree, votes, self.smoothing)

    @cached_property
    def _total_votes(self) -> Array:
        rows = self.weighted_counts.rows
        return rows if self.smoothing is None else self._smoothed(rows, self.smoothing)

    def probabilities(self, nodes: Array) -> Array:
        """[node, class], for some nodes."""
        if self.tree.node_count * len(self.schema.classes) <= _PROBABILITIES_KEPT:
            return self._all_probabilities.take(nodes, axis=0)
        return self._work_out_probabilities(nodes)

    @cached_property
    def _all_probabilities(self) -> Array:
        return self._work_out_probabilities(np.arange(self.tree.node_count))

    def _work_out_probabilities(self, nodes: Array) -> Array:
        tree = self.tree
        n_classes = len(self.schema.classes)
        if self.smoothing is None:
            return self.weighted_counts.dense(nodes, n_classes) / self._total_votes[nodes, None]
        is_passed = np.zeros(tree.node_count, bool)
        is_passed[nodes] = is_passed[0] = True
        for level in tree.levels[:0:-1]:
            is_passed[tree.parent[level][is_passed[level]]] = True
        passed = is_passed.nonzero()[0]
        rates = smoothed(
            tree, passed, self.weighted_counts.dense(passed, n_classes), self.smoothing
        )
        rates /= self._total_votes[passed, None]
        return rates.take(run_offsets(is_passed).take(nodes), axis=0)

    def probability_of(self, label: int) -> Array:
        """One class's probability at every node."""
        votes = self.weighted_counts.of_class(label)
        if self.smoothing is not None:
            votes = self._smoothed(votes, self.smoothing)
        return votes / self._total_votes

    def labels_at_threshold(self, positive: int, threshold: float) -> Array:
        """Each node's class: `positive` if it is that likely, or the likeliest of the others."""
        if not 0 <= threshold <= 1:
            message = "{threshold} is a probability from 0 to 1, such as 0.3, not {}."
            raise InputError(build_message(message, f"{threshold:g}"))
        votes = self.weighted_counts
        others = replace(votes, count=np.where(votes.label == positive, 0, votes.count))
        # Weights leave rounding in the last digits, which must not put 0.3 below 0.3.
        reaches = self.probability_of(positive) >= threshold * (1 - 1e-9)
        return np.where(reaches, positive, self._likeliest(others))

    def at_threshold(self, threshold: float, positive: Any = None) -> "Model":
        """The same tree, whose class is `positive` wherever that is this likely."""
        labels = self.labels_at_threshold(self.positive_label(positive), threshold)
        return replace(self, chosen_label=labels)

    def positive_label(self, named: Any = None) -> int:
        """The class that a rate or a score is about: the one named, or the rarer of two."""
        classes = self.schema.classes
        if named is not None:
            return find_class(named, classes, Suggestion("positive"))
        if len(classes) > 2:
            message = "There are {} classes. Name one with {positive}."
            raise InputError(build_message(message, f"{len(classes):,}"))
        return self.rarest

    @cached_property
    def class_rank(self) -> list[int]:
        """Each class's place when the commonest in training comes first: the order for display."""
        return (-self.class_rows).argsort(kind="stable").argsort().tolist()

    @property
    def commonest(self) -> int:
        return self.class_rank.index(0)

    @property
    def rarest(self) -> int:
        return self.class_rank.index(len(self.class_rank) - 1)

    def named_counts(self, counts: dict[int, float]) -> dict[Value, float]:
        ranked = sorted(counts, key=self.class_rank.__getitem__)
        return {self.schema.classes[label]: counts[label] for label in ranked}

    def counts_at(self, node: int) -> dict[Value, float]:
        return self.named_counts(self.tree.counts.of(node))

    @cached_property
    def leads_to_others(self) -> Array:
        """For each way down, whether its child takes all the values that its test does not name."""
        tree, columns = self.tree, self.schema.columns
        other = np.array([-1 if c.kind is ColumnKind.NUMERIC else len(c.values) for c in columns])
        is_other = tree.branch_code == other[tree.feature[tree.parent[tree.branch_child]]]
        return np.isin(tree.branch_child, tree.branch_child[is_other])

    def differs_from_parent(self, node: int) -> bool:
        return self.label.item(node) != self.label.item(self.tree.parent.item(node))

    def column_at(self, node: int) -> Column:
        return self.schema.columns[self.tree.feature[node]]

    def class_at(self, node: int) -> Value:
        return self.schema.classes[self.label[node]]

    # What pictures and summaries say of each node, in the criterion's own measure:

    @property
    def impurity_name(self) -> str:
        return {"gini": "Gini", "error": "error"}.get(self.options.criterion, "entropy")

    @cached_property
    def impurity(self) -> Array:
        counts = self.weighted_counts
        measure = IMPURITIES[self.options.criterion]
        return without_rounding(sparse.impurities(counts.count, counts.bounds[:-1], measure))

    @cached_property
    def gain(self) -> Array:
        """The gain of each node's test; 0 at a leaf."""
        tree, rows = self.tree, self.weighted_counts.rows
        after = np.bincount(tree.parent[1:], (rows * self.impurity)[1:], tree.node_count) / rows
        return np.where(tree.feature == LEAF, 0.0, without_rounding(self.impurity - after))

    @cached_property
    def importances(self) -> Array:
        """Each column's share of all that the tests gain, weighted by their rows."""
        gained = self.gain * self.weighted_counts.rows
        by_column = np.bincount(self.tree.feature + 1, gained, len(self.schema.columns) + 1)[1:]
        return by_column / (by_column.sum() or 1)


def without_unused_values(model: Model) -> Model:
    """The same predictions from a model that names only the values which its tests need.

    A value is needless if every test sends it where it sends one that it has never seen.
    """
    tree, schema = model.tree, model.schema
    # A place is among all the columns' codes end to end, each column's last for any other value.
    first = run_offsets(np.array([len(column.values) + 1 for column in schema.columns]))
    other = first[1:] - 1
    ways = np.isnan(tree.threshold[tree.parent[tree.branch_child]]).nonzero()[0]
    start = first[tree.feature[tree.parent[tree.branch_child[ways]]]]
    place = start + tree.branch_code[ways]

    with_others = model.leads_to_others[ways]
    times_with_others = np.bincount(place[with_others], minlength=first[-1])
    is_needed = times_with_others < times_with_others[other].repeat(np.diff(first))
    is_needed[place[~with_others]] = True
    is_needed[other] = True
    columns = []
    for column, codes in zip(schema.columns, map(slice, first, other)):
        is_needed[codes] = _with_lookalikes(column, is_needed[codes])
        columns.append(_listing(column, is_needed[codes]))

    new_place = run_offsets(is_needed)
    code = tree.branch_code.copy()
    code[ways] = new_place[place] - new_place[start]
    gone = ways[~is_needed[place]]
    child = np.delete(tree.branch_child, gone)
    code = np.delete(code, gone)
    tree = replace(tree, branch_child=child, branch_code=code)
    return replace(model, schema=replace(schema, columns=tuple(columns)), tree=tree)


def _with_lookalikes(column: Column, is_needed: Array) -> Array:
    """The blank stays, and so does any text that would otherwise be read as one that is needed."""
    is_kept = is_needed | np.array([value is None for value in column.values], bool)
    if column.kind is ColumnKind.TEXT and is_needed.any():
        shorter = _listing(column, is_kept)
        for code in np.flatnonzero(~is_kept):
            is_kept[code] = shorter.code_of(column.values[code]) < len(shorter.values)
    return is_kept


def _listing(column: Column, is_kept: Array) -> Column:
    values = tuple(compress(column.values, is_kept))
    return replace(column, values=values, pooled=column.pooled + len(column.values) - len(values))


class HoldsModel(Protocol):
    """The estimator, as seen by modules that must not import scikit-learn."""

    def fitted_model(self) -> Model: ...


Fitted = Model | HoldsModel


def model_of(fitted: Fitted) -> Model:
    if isinstance(fitted, Model):
        return fitted
    if not hasattr(fitted, "fitted_model"):
        raise TypeError(
            f"Expected a fitted ID3Classifier, not {type(fitted).__name__}. In a Pipeline it is "
            "[-1], and in a search .best_estimator_."
        )
    return fitted.fitted_model()
