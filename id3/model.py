"""A tree together with all that is needed to use it: what gets saved, drawn and exported."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from id3.options import Options
from id3.schema import Column, Schema
from id3.tree import Tree
from id3.values import Value


@dataclass(frozen=True, eq=False)
class Model:
    schema: Schema
    tree: Tree
    options: Options
    split: str  # "multiway" or "binary": what options.split came to

    @cached_property
    def class_rank(self) -> list[int]:
        """Each class's place when the commonest in training comes first: the order for display."""
        rows = self.tree.counts.dense(np.zeros(1, np.intp), len(self.schema.classes))[0]
        return (-rows).argsort(kind="stable").argsort().tolist()

    def named_counts(self, counts: dict[int, float]) -> dict[Value, float]:
        ranked = sorted(counts, key=self.class_rank.__getitem__)
        return {self.schema.classes[label]: counts[label] for label in ranked}

    def counts_at(self, node: int) -> dict[Value, float]:
        return self.named_counts(self.tree.counts.of(node))

    def differs_from_parent(self, node: int) -> bool:
        majority = self.tree.counts.majority
        return majority.item(node) != majority.item(self.tree.parent.item(node))

    def column_at(self, node: int) -> Column:
        return self.schema.columns[self.tree.feature[node]]

    def class_at(self, node: int) -> Value:
        return self.schema.classes[self.tree.counts.majority[node]]


class HoldsModel(Protocol):
    """The estimator, as seen by modules that must not import scikit-learn."""

    def fitted_model(self) -> Model: ...


Fitted = Model | HoldsModel


def model_of(fitted: Fitted) -> Model:
    if isinstance(fitted, Model):
        return fitted
    if not hasattr(fitted, "fitted_model"):
        raise TypeError(f"Expected a fitted ID3Classifier, not {type(fitted).__name__}.")
    return fitted.fitted_model()
