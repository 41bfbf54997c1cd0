"""Decides which details of the step-by-step calculation a report may show.

A report is sent to people who may not see the table. It shows the tree's own tests. For any other
test, it shows no threshold, no rare value and no small branch, because each of these can describe
one person.
"""

from collections.abc import Collection
from functools import cache

import numpy as np

from id3.calculations.candidates import MAX_BRANCHES_SHOWN, Branch, Candidate
from id3.calculations.results import Calculation, NodeCalculation
from id3.data.cells.values import Value
from id3.model.condition import Condition, Interval, OneOf, condition_into
from id3.support.display import MISSING
from id3.support.errors import plural


class Privacy:
    """Hides details about fewer than `min_rows` rows, except for those that the tree shows."""

    def __init__(self, calculation: Calculation, min_rows: float) -> None:
        """Create a filter that keeps a report from revealing details about fewer than `min_rows`
        training rows, such as rare categories or small branches. `calculation` supplies the tree
        and its training table.
        """
        self.min_rows = min_rows
        self.rare_values = cache(self._find_rare_values)
        self._model = calculation.model
        self._dataset = calculation.dataset
        # One row with a large weight must not be mistaken for many rows.
        self._largest_row_weight = 1.0
        if self._dataset.weight is not None and not self._dataset.is_counted:
            self._largest_row_weight = float(self._dataset.weight.max())

    def showable_branches(self, step: NodeCalculation, candidate: Candidate) -> list[Branch] | None:
        """Return a list of the branches of the split `candidate` at the tree node `step`, in a form
        that a report may show. If the tree itself makes this split, nothing is hidden. Otherwise,
        thresholds and rare categories are replaced by general words, and the result is None if a
        branch may have fewer than `self.min_rows` rows.
        """
        if self.is_in_the_tree(step, candidate):
            return self._branches_of_the_tree(step.node)
        branches = step.details[candidate.attribute].branches
        smallest_size = min(sum(branch.counts.values()) for branch in branches)
        if smallest_size < self.min_rows * self._largest_row_weight:
            return None
        rare_values = self.rare_values(candidate.attribute)
        return [
            Branch(_anonymised(branch.condition, rare_values), branch.counts) for branch in branches
        ]

    def is_in_the_tree(self, step: NodeCalculation, candidate: Candidate) -> bool:
        """Return whether the final tree really makes the split `candidate` at the node whose record
        is `step`. It does not if another split was chosen, or if pruning made the node a leaf.
        """
        if candidate is not step.winner or not self._model.tree.children(step.node):
            return False
        return step.by_hand is None or step.is_written_as_the_winner

    def _branches_of_the_tree(self, node: int) -> list[Branch]:
        """Return a list of (condition, class counts) records, one for each branch that leaves the
        tree node with index `node`. Only the first 40 branches are included.

        The user may have written the threshold, so it can differ from the candidate's threshold.
        """
        tree = self._model.tree
        children = tree.children(node)[:MAX_BRANCHES_SHOWN]
        return [
            Branch(condition_into(self._model, child), tree.counts.of(child)) for child in children
        ]

    def _find_rare_values(self, attribute: int) -> set[Value]:
        """Return the set of categories of the attribute with index `attribute` that occur in fewer
        than `self.min_rows` training rows. Categories that a branch of the tree already names are
        left out. The set is empty for a numeric attribute.
        """
        dataset = self._dataset
        tree = self._model.tree
        if dataset.attributes.is_numeric[attribute]:
            return set()
        column_index = dataset.attributes.column[attribute]
        values = dataset.schema.columns[column_index].values
        row_counts = np.bincount(dataset.codes[attribute], minlength=len(values)).tolist()
        rare_values = {value for value, rows in zip(values, row_counts) if rows < self.min_rows}

        non_root_nodes = np.arange(1, tree.node_count)
        parent_tests_column = tree.feature[tree.parent[non_root_nodes]] == column_index
        for node in non_root_nodes[parent_tests_column].tolist():
            condition = condition_into(self._model, node)
            if isinstance(condition, OneOf):
                rare_values.difference_update(condition.values)
        return rare_values - {None}


def _anonymised(condition: Condition, rare_values: Collection[Value]) -> Condition:
    """Return a version of a branch's condition that reveals no threshold and no rare category. A
    comparison with a threshold becomes "lower values" or "higher values". Categories that are in
    `rare_values` are replaced by a count, such as "(2 rare values)".
    """
    if isinstance(condition, Interval):
        if not condition.above and not condition.at_most:
            return condition
        words = "higher values" if condition.above else "lower values"
        if condition.or_missing:
            words += f" or {MISSING}"
        return OneOf(condition.column, (words,))

    common_values = tuple(value for value in condition.values if value not in rare_values)
    n_hidden = len(condition.values) - len(common_values)
    if not n_hidden:
        return condition
    return condition._replace(values=(*common_values, f"({plural(n_hidden, 'rare value')})"))
