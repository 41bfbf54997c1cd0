"""Why each row got its class."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from id3.conditions import Condition, condition_into, merged
from id3.model import Model
from id3.predictor import Predictions, find_columns
from id3.support.display import show, show_counts
from id3.support.values import Value
from id3.tables.raw import Frame
from id3.tree import LEAF


@dataclass(frozen=True, repr=False)
class Explanation:
    """One row's way down the tree. Print it for a sentence."""

    prediction: Value
    node: int
    conditions: tuple[Condition, ...]
    counts: dict[Value, float]  # of the training rows at that node
    unseen: tuple[str, Value] | None = None  # the column and value that had no branch

    @cached_property
    def reason(self) -> str:
        parts = [" and ".join(condition.describe(10) for condition in self.conditions)]
        if self.unseen:
            column, value = map(show, self.unseen)
            parts.append(f"stopped at {column}, where {value} is unseen")
        way = "; ".join(filter(None, parts)) or "the tree has no tests"
        return f"{way} (training rows: {show_counts(self.counts)})"

    def __repr__(self) -> str:
        return f"{show(self.prediction)}: {self.reason}"


class Explainer:
    """Remembers the nodes that it has worded, as a streamed file meets them again and again."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._at: dict[int, Explanation] = {}

    def explain(self, predictions: Predictions, frame: Frame) -> list[Explanation]:
        ends = predictions.node
        explanations = list(map(self._ending_at, ends.tolist()))
        tested = self._model.tree.feature.take(ends)
        stopping = np.unique(tested[tested != LEAF]).tolist()
        for column, position in zip(stopping, find_columns(self._model.schema, frame, stopping)):
            rows, name = (tested == column).nonzero()[0], self._model.schema.columns[column].name
            for row, value in zip(rows.tolist(), frame.column(position).take(rows).cells()):
                explanations[row] = replace(explanations[row], unseen=(name, value))
        return explanations

    def _ending_at(self, end: int) -> Explanation:
        model, known = self._model, self._at
        for node in () if end in known else model.tree.path(end):
            if node not in known:
                above = known[model.tree.parent.item(node)].conditions if node else ()
                conditions = tuple(merged([*above, condition_into(model, node)])) if node else ()
                known[node] = Explanation(
                    model.class_at(node), node, conditions, model.counts_at(node)
                )
        return known[end]
