"""Decides which details of the step-by-step calculation a report may show.

A report is sent to people who may not see the table. It shows the tree's own tests. Of any other
test it shows no threshold, no rare value and no small branch, because each of these can describe
one person.
"""

from collections.abc import Collection
from functools import cache

import numpy as np

from id3.calculations.candidates import MOST_BRANCHES, Branch, Candidate
from id3.calculations.records import Calculation, NodeCalculation
from id3.data.cells.values import Value
from id3.model.conditions import Condition, Interval, OneOf, condition_into
from id3.support.display import MISSING
from id3.support.errors import plural


class Privacy:
    """Hides details about fewer than `least_rows` rows, except for those that the tree shows."""

    def __init__(self, calculation: Calculation, least_rows: float) -> None:
        self.least_rows = least_rows
        self.rare_values = cache(self._find_rare_values)
        self._model = calculation.model
        self._dataset = dataset = calculation.dataset
        # One row with a large weight must not pass for many rows.
        self._heaviest_row = 1.0
        if dataset.weight is not None and not dataset.is_counted:
            self._heaviest_row = float(dataset.weight.max())

    def branches(self, work: NodeCalculation, candidate: Candidate) -> list[Branch] | None:
        """Return a candidate's branches as they may be shown, or None if one is too small."""
        if self.is_in_the_tree(work, candidate):
            return self._branches_of_the_tree(work.node)
        branches = work.details[candidate.attribute].branches
        smallest = min(sum(branch.counts.values()) for branch in branches)
        if smallest < self.least_rows * self._heaviest_row:
            return None
        rare = self.rare_values(candidate.attribute)
        return [Branch(_anonymised(branch.condition, rare), branch.counts) for branch in branches]

    def is_in_the_tree(self, work: NodeCalculation, candidate: Candidate) -> bool:
        """Return whether the finished tree divides the node's rows as this candidate does."""
        if candidate is not work.winner or not self._model.tree.children(work.node):
            return False
        return work.by_hand is None or work.is_written_as_the_winner

    def _branches_of_the_tree(self, node: int) -> list[Branch]:
        """Return the tree's own branches, whose threshold may have been written by hand."""
        tree = self._model.tree
        children = tree.children(node)[:MOST_BRANCHES]
        return [
            Branch(condition_into(self._model, child), tree.counts.of(child)) for child in children
        ]

    def _find_rare_values(self, attribute: int) -> set[Value]:
        """Return the values of a column that few rows hold and that no branch of the tree names."""
        dataset = self._dataset
        tree = self._model.tree
        if dataset.attributes.is_numeric[attribute]:
            return set()
        index = dataset.attributes.column[attribute]
        values = dataset.schema.columns[index].values
        rows = np.bincount(dataset.codes[attribute], None, len(values))
        rare = {value for value, held in zip(values, rows.tolist()) if held < self.least_rows}
        for child in (tree.feature[tree.parent[1:]] == index).nonzero()[0].tolist():
            if isinstance(condition := condition_into(self._model, child + 1), OneOf):
                rare.difference_update(condition.values)
        return rare - {None}


def _anonymised(condition: Condition, rare: Collection[Value]) -> Condition:
    """Return the condition with words in place of its threshold or its rare values."""
    if isinstance(condition, Interval):
        if not condition.above and not condition.at_most:
            return condition
        side = "higher values" if condition.above else "lower values"
        return OneOf(condition.column, (f"{side} or {MISSING}" if condition.or_missing else side,))
    named = tuple(value for value in condition.values if value not in rare)
    if len(named) == len(condition.values):
        return condition
    others = plural(len(condition.values) - len(named), "rare value")
    return condition._replace(values=(*named, f"({others})"))
