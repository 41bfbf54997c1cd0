"""Why each row got its class."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from id3.conditions import Condition, conditions_to
from id3.display import show, show_counts
from id3.predictor import Predictions, find_columns
from id3.tables.raw import Frame
from id3.tree import LEAF
from id3.values import Value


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


def explain(predictions: Predictions, frame: Frame) -> list[Explanation]:
    """Rows that went the same way share one Explanation."""
    model, ends = predictions.model, predictions.node
    tested = model.tree.feature.take(ends)
    stopping = np.unique(tested[tested != LEAF]).tolist()
    positions = find_columns(model.schema, frame, stopping)
    raw = {column: frame.column(position).listed() for column, position in zip(stopping, positions)}
    value = np.zeros(len(ends), np.intp)
    for column, cells in raw.items():
        value = np.where(tested == column, cells.codes, value)

    def explanation(node: int, value: int) -> Explanation:
        column = model.tree.feature.item(node)
        unseen = None if column == LEAF else (model.column_at(node).name, raw[column].values[value])
        conditions = tuple(conditions_to(model, node))
        return Explanation(model.class_at(node), node, conditions, model.counts_at(node), unseen)

    ways, way_of_row = np.unique(value * model.tree.node_count + ends, return_inverse=True)
    shared = [explanation(*divmod(way, model.tree.node_count)[::-1]) for way in ways.tolist()]
    return [shared[way] for way in way_of_row.tolist()]
