"""The conditions on the path from the root to each node, merged into one for each column."""

from collections.abc import Callable, Hashable, Iterator
from itertools import pairwise

import numpy as np

from id3.core.tree import LEAF
from id3.model.condition import Condition, condition_into, intersect_conditions
from id3.model.model import Model
from id3.support.arrays import Array, run_offsets

ConditionFormatter = Callable[[Condition], str]
# A path maps the index of each column that it tests to the ID of that column's merged condition.
_Path = dict[int, int]


class Paths:
    """Gives the merged conditions that lead to any node of a tree, as objects or as text.

    A large tree repeats a few conditions many times, so each distinct condition is built and
    formatted only once. Create one Paths and use it for all the nodes.
    """

    def __init__(self, model: Model, format_condition: ConditionFormatter | None = None) -> None:
        """Prepare to list the conditions that lead from the root to any node of `model`.
        `format_condition` is a function that turns a condition into text. By default, the text is
        like ``Wind = Weak``.
        """
        self._model = model
        self._format_condition = format_condition or (lambda condition: condition.describe())
        self._parent: list[int] = model.tree.parent.tolist()
        self._feature: list[int] = model.tree.feature.tolist()
        self._branch_keys = branch_keys(model)
        # A condition's ID is its position in these two lists.
        self._conditions: list[Condition] = []
        self._texts: list[str] = []
        # The ID of the result of merging an earlier condition, given by ID, with a branch.
        self._merged_ids: dict[tuple[int | None, Hashable], int] = {}
        self._known_paths: dict[int, _Path] = {0: {}}

    def conditions(self, node: int) -> tuple[Condition, ...]:
        """Return a tuple of the conditions that a row must meet to reach `node`. Conditions on the
        same column are merged into one, so ``x > 6`` and ``x <= 24`` become ``6 < x <= 24``.
        """
        return tuple([self._conditions[index] for index in self._path_to(node).values()])

    def words(self, node: int) -> list[str]:
        """Return the text of each condition that a row must meet to reach `node`."""
        return [self._texts[index] for index in self._path_to(node).values()]

    def _path_to(self, node: int) -> _Path:
        """Return the conditions on the path from the root to `node`, as a dict from column index to
        an index into `self._conditions`. Several conditions on one column are merged into one.

        The path is built from that of the nearest ancestor whose path is already known.
        """
        nodes_to_add = []
        while (path := self._known_paths.get(node)) is None:
            nodes_to_add.append(node)
            node = self._parent[node]

        for child in reversed(nodes_to_add):
            column = self._feature[self._parent[child]]
            earlier_id = path.get(column)
            merge = earlier_id, self._branch_keys[child]
            if merge not in self._merged_ids:
                self._merged_ids[merge] = self._add_merged_condition(earlier_id, child)
            path = {**path, column: self._merged_ids[merge]}
            if self._feature[child] != LEAF:
                self._known_paths[child] = path
        return path

    def _add_merged_condition(self, earlier_id: int | None, child: int) -> int:
        """Combine the condition on the branch into the node `child` with an earlier condition on
        the same column, `self._conditions[earlier_id]`. Append the result to `self._conditions`,
        and return its index there. `earlier_id` is None if there is no earlier condition.
        """
        earlier = None if earlier_id is None else self._conditions[earlier_id]
        condition = intersect_conditions(earlier, condition_into(self._model, child))
        self._conditions.append(condition)
        self._texts.append(self._format_condition(condition))
        return len(self._conditions) - 1


def paths_in_postorder(
    model: Model, format_condition: ConditionFormatter
) -> Iterator[tuple[int, list[str]]]:
    """Yield (node number, list of the conditions that lead to it) for every node of the model's
    tree, children before parents. The function `format_condition` turns each condition into text.
    """
    tree = model.tree
    last_leaf = tree.leaves_before + tree.leaves_below
    deepest_first = -np.arange(tree.node_count)
    paths = Paths(model, format_condition)
    for node in np.lexsort((deepest_first, last_leaf)).tolist():
        yield node, paths.words(node)


def branch_keys(model: Model) -> list[Hashable]:
    """Return a list with a hashable cache key for each node of the model's tree. If two nodes have
    equal keys, the branches that lead into them have the same condition, such as ``Wind = Weak``.
    """
    tree = model.tree
    if model.options.missing == "common":
        # A condition then also depends on the tests above it, so no two nodes share a key.
        return list(range(tree.node_count))
    order = tree.branch_child.argsort(kind="stable")
    child = tree.branch_child[order]
    parent = tree.parent[child]
    return keys_by_node(
        child,
        tree.feature[parent],
        tree.threshold[parent],
        tree.threshold_digits[parent],
        tree.branch_code[order],
    )


def keys_by_node(node: Array, *fields: Array) -> list[Hashable]:
    """Return a list with a hashable key for each tree node, so that nodes with equal data get equal
    keys. `node` is a sorted array of node numbers, and `*fields` are arrays of the same length. The
    key of node n is the bytes of the fields' elements where ``node == n``.
    """
    records = np.column_stack(fields).astype(float)
    bytes_per_record = records.itemsize * len(fields)
    offsets = run_offsets(np.bincount(node, minlength=1)) * bytes_per_record
    data = records.tobytes()
    return [data[start:stop] for start, stop in pairwise(offsets.tolist())]
