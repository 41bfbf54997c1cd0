"""Why each row got its class."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from id3.core.tree import LEAF
from id3.data.cells.values import Value
from id3.data.columns.raw import Frame
from id3.model.conditions import Condition, Paths, keys_by_node
from id3.model.model import Model
from id3.model.predictor import Predictions, find_columns
from id3.support.arrays import Array
from id3.support.display import show, show_counts

_MOST_VALUES = 10  # that a reason lists from a group

T = TypeVar("T")
Unseen = tuple[str, Value]  # the column and the value that had no branch


@dataclass(frozen=True, repr=False)
class Explanation:
    """One row's way down the tree. Print it for a sentence."""

    prediction: Value
    node: int
    conditions: tuple[Condition, ...]
    counts: dict[Value, float]  # of the training rows at that node
    unseen: Unseen | None
    reason: str

    def __repr__(self) -> str:
        return f"{show(self.prediction)}: {self.reason}"


class Explainer:
    """Gives each row an Explanation, or only its reason. Rows that end at one node share theirs."""

    def __init__(self, model: Model) -> None:
        counts = model.tree.counts
        self._model = model
        self._paths = Paths(model, lambda condition: condition.describe(_MOST_VALUES))
        self._count_keys = keys_by_node(counts.node, counts.label, counts.count)
        self._counts: dict[Hashable, tuple[dict[Value, float], str]] = {}
        self._reasons = np.full(model.tree.node_count, None)  # kept from batch to batch

    def explain(self, predictions: Predictions, frame: Frame) -> list[Explanation]:
        known = np.full(self._model.tree.node_count, None)
        return _for_each_row(self._explanation, known, predictions, frame)

    def reasons(self, predictions: Predictions, frame: Frame) -> list[str]:
        return _for_each_row(self._reason, self._reasons, predictions, frame)

    def _explanation(self, node: int, unseen: Unseen | None) -> Explanation:
        conditions = self._paths.conditions(node)
        counts, _ = self._counts_at(node)
        reason = self._reason(node, unseen)
        return Explanation(self._model.class_at(node), node, conditions, counts, unseen, reason)

    def _reason(self, node: int, unseen: Unseen | None) -> str:
        way = " and ".join(self._paths.words(node))
        if unseen:
            column, value = map(show, unseen)
            stop = f"stopped at {column}, where {value} is unseen"
            way = f"{way}; {stop}" if way else stop
        _, counts = self._counts_at(node)
        return f"{way or 'the tree has no tests'} (training rows: {counts})"

    def _counts_at(self, node: int) -> tuple[dict[Value, float], str]:
        """A node's counts and their words, which a large tree repeats."""
        if (key := self._count_keys[node]) not in self._counts:
            counts = self._model.counts_at(node)
            self._counts[key] = counts, show_counts(counts)
        return self._counts[key]


def _for_each_row(
    work_out: Callable[[int, Unseen | None], T],
    known: Array,
    predictions: Predictions,
    frame: Frame,
) -> list[T]:
    """`known` holds what has been worked out for each node, and is filled as needed."""
    ends = predictions.node
    for node in np.unique(ends[~known[ends].astype(bool)]).tolist():
        known[node] = work_out(node, None)
    results = known[ends].tolist()
    for row, unseen in _unseen_values(predictions, frame):
        results[row] = work_out(ends.item(row), unseen)
    return results


def _unseen_values(predictions: Predictions, frame: Frame) -> Iterator[tuple[int, Unseen]]:
    """Each row that stopped early, with what stopped it."""
    schema = predictions.model.schema
    tested = predictions.model.tree.feature.take(predictions.node)
    stopping = np.unique(tested[tested != LEAF]).tolist()
    for column, position in zip(stopping, find_columns(schema, frame, stopping)):
        rows = (tested == column).nonzero()[0]
        name = schema.columns[column].name
        for row, value in zip(rows.tolist(), frame.column(position).take(rows).cells()):
            yield row, (name, value)
