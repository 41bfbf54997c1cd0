"""A tree together with all that is needed to use it: what gets saved, drawn and exported."""

from dataclasses import dataclass
from typing import Protocol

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
