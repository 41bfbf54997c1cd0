"""The columns that `id3 predict` adds to a table: the class, the probabilities and the reason."""

from dataclasses import replace
from operator import add

import numpy as np

from id3.explain import Reasons
from id3.model import Model
from id3.predictor import Predictions
from id3.support.arrays import Array
from id3.support.display import show
from id3.tables.raw import Frame, RawColumn


class Answers:
    """With a `threshold`, the class is `positive` wherever its probability reaches that."""

    def __init__(
        self,
        model: Model,
        proba: bool,
        explain: bool,
        positive: str | None,
        threshold: float | None,
    ) -> None:
        classes = model.schema.classes
        self.names = ["prediction", *(f"p({c})" for c in classes if proba), *["reason"] * explain]
        self._classes, self._proba = list(classes), proba
        self._reasons = Reasons(model) if explain else None
        self._label, self._verdicts = model.label, [""] * len(classes)
        if threshold is not None:
            chosen = model.positive_label(positive)
            self._label = _labels_at_threshold(model, chosen, threshold)
            self._verdicts = [
                f"; p({show(classes[chosen])}) {'reaches' if label == chosen else 'is below'} "
                f"the threshold of {threshold}"
                for label in range(len(classes))
            ]

    def to(self, predictions: Predictions, frame: Frame) -> list[RawColumn | Array]:
        labels = self._label.take(predictions.node)
        columns: list[RawColumn | Array] = [RawColumn(self._classes, labels)]
        if self._proba:
            columns.extend(np.ascontiguousarray(predictions.probabilities().T))
        if self._reasons:
            reasons = self._reasons.of(predictions, frame)
            verdicts = map(self._verdicts.__getitem__, labels.tolist())
            columns.append(RawColumn(list(map(add, reasons, verdicts)), np.arange(len(labels))))
        return columns


def _labels_at_threshold(model: Model, positive: int, threshold: float) -> Array:
    """Each node's class: the positive one, or else the likeliest of the others."""
    odds = model.odds
    others = replace(odds, count=np.where(odds.label == positive, 0, odds.count))
    # Weights leave rounding in the last digits, which must not put 0.3 below 0.3.
    reaches = model.probability_of(positive) >= threshold * (1 - 1e-9)
    return np.where(reaches, positive, others.majority)
