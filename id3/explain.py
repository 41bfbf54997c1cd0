"""Why each row got its class."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from id3.conditions import Condition, condition_into, merged, narrowed
from id3.model import Model
from id3.predictor import Predictions, find_columns
from id3.support.arrays import Array, offsets
from id3.support.display import show, show_counts
from id3.support.values import Value
from id3.tables.raw import Frame
from id3.tree import LEAF

_MOST_VALUES = 10  # that a reason lists from a group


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
        way = " and ".join(condition.describe(_MOST_VALUES) for condition in self.conditions)
        return _sentence(way, self.unseen, show_counts(self.counts))

    def __repr__(self) -> str:
        return f"{show(self.prediction)}: {self.reason}"


class Explainer:
    """Gives each row an Explanation. Rows that end at one node share theirs."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._at: dict[int, Explanation] = {}

    def explain(self, predictions: Predictions, frame: Frame) -> list[Explanation]:
        explanations = list(map(self._ending_at, predictions.node.tolist()))
        for row, unseen in _unseen_values(predictions, frame):
            explanations[row] = replace(explanations[row], unseen=unseen)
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


class Reasons:
    """Only the sentences, for a long file.

    A large tree repeats its conditions and its counts, so each of them is worded once.
    """

    def __init__(self, model: Model) -> None:
        tree = model.tree
        by_child = tree.branch_child.argsort(kind="stable")
        self._model = model
        self._parent = tree.parent.tolist()
        self._feature = tree.feature.tolist()
        # Nodes with equal keys have the same test, the same codes leading in, or the same counts.
        nodes = np.arange(tree.node_count)
        self._test = _keys(nodes, tree.feature, tree.threshold, tree.threshold_digits)
        self._codes = _keys(tree.branch_child[by_child], tree.branch_code[by_child])
        self._counts = _keys(tree.counts.node, tree.counts.label, tree.counts.count)
        # Conditions are known by number. A way is the number of each column's condition.
        self._conditions: list[Condition] = []
        self._words: list[str] = []
        self._numbers: dict[tuple[int | None, bytes, bytes], int] = {}
        self._ways: dict[int, dict[int, int]] = {0: {}}
        self._count_words: dict[bytes, str] = {}
        self._sentences = np.full(tree.node_count, None)

    def of(self, predictions: Predictions, frame: Frame) -> list[str]:
        ends, known = predictions.node, self._sentences
        for node in np.unique(ends[~known[ends].astype(bool)]).tolist():
            known[node] = self._sentence_at(node)
        reasons = known[ends].tolist()
        for row, unseen in _unseen_values(predictions, frame):
            reasons[row] = self._sentence_at(ends.item(row), unseen)
        return reasons

    def _sentence_at(self, node: int, unseen: tuple[str, Value] | None = None) -> str:
        if (counts := self._counts[node]) not in self._count_words:
            self._count_words[counts] = show_counts(self._model.counts_at(node))
        way = " and ".join(map(self._words.__getitem__, self._way_to(node).values()))
        return _sentence(way, unseen, self._count_words[counts])

    def _way_to(self, end: int) -> dict[int, int]:
        unknown = []
        while (way := self._ways.get(end)) is None:
            unknown.append(end)
            end = self._parent[end]
        for node in reversed(unknown):
            parent = self._parent[node]
            column = self._feature[parent]
            step = way.get(column), self._test[parent], self._codes[node]
            if (number := self._numbers.get(step)) is None:
                number = self._numbers[step] = self._add_condition(step[0], node)
            way = {**way, column: number}
            if self._feature[node] != LEAF:
                self._ways[node] = way
        return way

    def _add_condition(self, earlier: int | None, node: int) -> int:
        before = None if earlier is None else self._conditions[earlier]
        condition = narrowed(before, condition_into(self._model, node))
        self._conditions.append(condition)
        self._words.append(condition.describe(_MOST_VALUES))
        return len(self._words) - 1


def _keys(node: Array, *fields: Array) -> list[bytes]:
    """For each node, the bytes of its entries. `node` says whose each entry is, and rises."""
    entries = np.column_stack(fields).astype(float)
    data, bounds = entries.tobytes(), offsets(np.bincount(node)) * entries.itemsize * len(fields)
    return [data[start:stop] for start, stop in pairwise(bounds.tolist())]


def _sentence(way: str, unseen: tuple[str, Value] | None, counts: str) -> str:
    if unseen:
        column, value = map(show, unseen)
        way += "; " * bool(way) + f"stopped at {column}, where {value} is unseen"
    return f"{way or 'the tree has no tests'} (training rows: {counts})"


def _unseen_values(
    predictions: Predictions, frame: Frame
) -> Iterator[tuple[int, tuple[str, Value]]]:
    """Each row that stopped early, with the column and the value that had no branch."""
    schema = predictions.model.schema
    tested = predictions.model.tree.feature.take(predictions.node)
    stopping = np.unique(tested[tested != LEAF]).tolist()
    for column, position in zip(stopping, find_columns(schema, frame, stopping)):
        rows, name = (tested == column).nonzero()[0], schema.columns[column].name
        for row, value in zip(rows.tolist(), frame.column(position).take(rows).cells()):
            yield row, (name, value)
