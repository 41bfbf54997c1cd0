"""A tree together with all that is needed to use it: what gets saved, drawn and exported."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from id3.counting import sparse
from id3.gain import IMPURITIES, without_rounding
from id3.options import Options
from id3.schema import Column, Schema
from id3.support.arrays import Array
from id3.support.errors import Cure, InputError, quote, suggest
from id3.support.values import Value
from id3.tree import LEAF, ClassCounts, Tree


@dataclass(frozen=True, eq=False)
class Model:
    """The tree's counts are what training held. Class weights and smoothing are applied here."""

    schema: Schema
    tree: Tree
    options: Options
    split: str  # "multiway" or "binary": what options.split came to
    smoothing: float = 0.0  # how many rows its parent's probabilities count for at a node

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

    @cached_property
    def odds(self) -> ClassCounts:
        """At each node, numbers that are in proportion to the classes' probabilities."""
        if not self.smoothing:
            return self.weighted_counts
        tree = self.tree
        shares = tree.counts.dense(np.arange(tree.node_count), len(self.class_rows)).astype(float)
        for depth, level in enumerate(tree.levels):
            shares[level] += self.smoothing * shares[tree.parent[level]] if depth else 0
            shares[level] /= shares[level].sum(axis=1, keepdims=True)
        return ClassCounts.of_dense(shares).weighted(self.class_weight).rounded()

    @property
    def label(self) -> Array:
        """Each node's likeliest class, as a position in schema.classes."""
        return self.odds.majority

    def probabilities(self, nodes: Array) -> Array:
        """[node, class], for some nodes."""
        return self.odds.dense(nodes, len(self.schema.classes)) / self.odds.rows[nodes, None]

    def probability_of(self, label: int) -> Array:
        """One class's probability at every node."""
        return self.odds.of_class(label) / self.odds.rows

    def labels_at_threshold(self, positive: int, threshold: float) -> Array:
        """Each node's class: `positive` if it is that likely, or the likeliest of the others."""
        if not 0 <= threshold <= 1:
            raise InputError(
                Cure("threshold"), f" is a probability from 0 to 1, such as 0.3, not {threshold:g}."
            )
        others = replace(self.odds, count=np.where(self.odds.label == positive, 0, self.odds.count))
        # Weights leave rounding in the last digits, which must not put 0.3 below 0.3.
        reaches = self.probability_of(positive) >= threshold * (1 - 1e-9)
        return np.where(reaches, positive, others.majority)

    def positive_label(self, named: Any = None) -> int:
        """The class that a rate or a score is about: the one named, or the rarer of two."""
        classes = self.schema.classes
        if named is not None:
            return find_class(named, classes, Cure("positive"))
        if len(classes) > 2:
            raise InputError(
                f"There are {len(classes):,} classes. Name one with ", Cure("positive"), "."
            )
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
        counts, measure = self.weighted_counts, IMPURITIES[self.options.criterion]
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


def find_class(named: Any, classes: Sequence[Value], option: Cure) -> int:
    """The position of a class that was given as itself, or typed as text."""
    if named in classes:
        return classes.index(named)
    spelt = list(map(str, classes))
    if str(named) in spelt:
        return spelt.index(str(named))
    hint = suggest(str(named), spelt, "classes")
    raise InputError(option, f" names {quote(named)}, which is none of the classes. {hint}")


def weigh_classes(asked: Any, classes: Sequence[Value], class_rows: Array) -> Array:
    """What one row of each class counts for, given the option class_weight."""
    if asked == "balanced":
        is_held = class_rows > 0
        return class_rows.sum() / is_held.sum() / np.where(is_held, class_rows, np.inf)
    if all(label in asked for label in classes):  # a fold may lack a class that has a weight
        asked = {label: asked[label] for label in classes}
    weight = np.ones(len(classes))
    for named, each in asked.items():
        weight[find_class(named, classes, Cure("class_weight"))] = each
    if not weight @ class_rows:
        raise InputError(Cure("class_weight"), " gives every row a weight of zero.")
    return weight


def has_weight(asked: Any, classes: Sequence[Value]) -> Array:
    """Which classes count at all. The rows of the others are dropped, as weightless rows are."""
    ones = np.ones(len(classes))
    return ones > 0 if asked is None else weigh_classes(asked, classes, ones) > 0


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
