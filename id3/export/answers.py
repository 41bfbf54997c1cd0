"""The columns that `id3 predict` adds to a table: the class, the probabilities and the reason."""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from operator import add

import numpy as np

from id3.explain import Reasons
from id3.model import Model
from id3.predictor import Predictions
from id3.support.arrays import Array
from id3.support.display import show, show_by_column
from id3.support.errors import plural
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
            self._label = model.labels_at_threshold(chosen, threshold)
            self._verdicts = [
                f"; p({show(classes[chosen])}) {'reaches' if label == chosen else 'is below'} "
                f"the threshold of {threshold}"
                for label in range(len(classes))
            ]

    def names_beside(self, taken: Sequence[str]) -> list[str]:
        """The names, numbered where the table has a column of its own by that name."""

        def unused(name: str) -> str:
            numbered = (f"{name}_{i}" if i > 1 else name for i in count(1))
            return next(each for each in numbered if each not in taken)

        return list(map(unused, self.names))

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


def note_on_stopping(rows_by_column: Counter[str]) -> str:
    return (
        f"{plural(rows_by_column.total(), 'row')} stopped early on an unseen value and took the "
        f"class of the node there. {show_by_column(dict(rows_by_column.most_common()))}"
    )
