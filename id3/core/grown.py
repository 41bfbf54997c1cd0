"""All the nodes and tests that the builder made, joined into flat arrays and turned into a tree."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.counting.nodes import Split
from id3.core.fixed_node import FixedNode
from id3.core.plan import Plan
from id3.core.splitting.threshold_values import FLOAT_DIGITS, thresholds_between
from id3.core.tree import LEAF, Tree
from id3.support.arrays import Array, concatenate_each, concatenated_ranges


@dataclass(frozen=True, eq=False)
class GrownNodes:
    """All the nodes and tests that the builder made, numbered level by level.

    After a tree search a node can have several alternative tests, so this is not yet a tree.
    """

    # One entry for each node, starting with the root:
    counts: ClassCounts
    parent_test: Array  # The test that leads to the node, or -1 for the root.
    same_rows_as: Array | None  # The node with the same rows that was grown instead, or itself.
    # One entry for each test:
    node: Array
    attribute: Array
    depth: Array
    n_cuts: Array  # The number of cuts among which the test was chosen.
    threshold: Array  # [2, test]: the codes just below and above. Empty if no test has a threshold.
    # One entry for each answer to each test:
    branch_child: Array
    branch_code: Array
    # What the user fixed in advance, by node:
    fixed: dict[int, FixedNode]

    @cached_property
    def first_child(self) -> Array:
        """Return an array of offsets that locate the child nodes of each split. The children of
        split i have the node numbers from `first_child[i]` up to, but not including, `first_child[i
        + 1]`.
        """
        return self.parent_test.searchsorted(np.arange(len(self.node) + 1))

    @cached_property
    def is_fixed(self) -> Array:
        """Return a Boolean array that is True for each split that the user specified in advance,
        and False for each that was learned.
        """
        return np.isin(self.node, [node for node, fixed in self.fixed.items() if fixed.branches])

    @cached_property
    def subtree_roots(self) -> list[int]:
        """Return a list of the numbers of the nodes at which learning starts. The user may specify
        the top of the tree in advance, and these nodes are the leaves of that top part. If the user
        specified no splits, the list has only the root.
        """
        return [node for node, fixed in self.fixed.items() if not fixed.branches]

    def part(self, nodes: Sequence[int], tests: Sequence[int]) -> "GrownNodes":
        """Extract one tree from these nodes, which may each have several alternative splits, and
        return it as a renumbered GrownNodes. `nodes` lists the nodes to keep, level by level.
        `tests` has the index of the split to keep at each of them, or -1 for a leaf.
        """
        (tested_node,) = (np.array(tests) >= 0).nonzero()
        test = np.array(tests)[tested_node]
        new_test = np.arange(len(test))
        n_children = np.diff(self.first_child)[test]
        parent_test = np.append(-1, new_test.repeat(n_children))
        child_number_change = parent_test.searchsorted(new_test) - self.first_child[test]

        test_of_answer = self.parent_test[self.branch_child]
        first_answer = test_of_answer.searchsorted(test)
        n_answers = test_of_answer.searchsorted(test, "right") - first_answer
        answer = concatenated_ranges(first_answer, n_answers)

        return GrownNodes(
            counts=self.counts.take(np.array(nodes)),
            parent_test=parent_test,
            same_rows_as=None,
            node=tested_node,
            attribute=self.attribute[test],
            depth=self.depth[test],
            n_cuts=self.n_cuts[test],
            threshold=self.threshold[:, test] if self.threshold.size else self.threshold,
            branch_child=self.branch_child[answer] + child_number_change.repeat(n_answers),
            branch_code=self.branch_code[answer],
            fixed={new: self.fixed[old] for new, old in enumerate(nodes) if old in self.fixed},
        )

    def tree(self, plan: Plan) -> Tree:
        """Convert these nodes and their splits to a fitted Tree. Each node must have at most one
        split, with no alternatives left. `plan` describes the columns, and decides where numeric
        thresholds are placed.
        """
        feature = np.full(len(self.parent_test), LEAF)
        feature[self.node] = plan.attributes.column[self.attribute]
        threshold, digits = self._node_thresholds(plan)
        return Tree(
            parent=np.append(self.node, -1)[self.parent_test],
            feature=feature,
            threshold=threshold,
            threshold_digits=digits,
            counts=self.counts,
            branch_child=self.branch_child,
            branch_code=self.branch_code,
        )

    def _node_thresholds(self, plan: Plan) -> tuple[Array, Array]:
        """Return two arrays with an element for each node: the threshold of its split, and the
        number of significant digits needed to print it. A node without a numeric split has NaN and
        0.
        """
        n_nodes = len(self.parent_test)
        threshold = np.full(n_nodes, np.nan)
        digits = np.zeros(n_nodes, np.int8)
        is_numeric = plan.attributes.is_numeric[self.attribute]
        if not is_numeric.any():
            return threshold, digits

        (learned,) = (is_numeric & ~self.is_fixed).nonzero()
        code_below, code_above = self.threshold[:, learned]
        node = self.node[learned]
        threshold[node], digits[node] = thresholds_between(
            plan, self.attribute[learned], code_below, code_above
        )
        for fixed_node in self.node[is_numeric & self.is_fixed].tolist():
            threshold[fixed_node] = self.fixed[fixed_node].threshold
            digits[fixed_node] = FLOAT_DIGITS
        return threshold, digits


class LocatedSplit(NamedTuple):
    """The result of one call of the builder, with the position of its nodes in the whole tree."""

    split: Split
    first_node: int  # The number in the whole tree of the parent call's first child.
    depth: int


def join_splits(root: ClassCounts, top: FixedNode, splits: list[LocatedSplit]) -> GrownNodes:
    """Combine the records from all the steps of growing a tree into one GrownNodes, with the nodes
    numbered across the whole tree. Each record in `splits` has the splits and child nodes that one
    step made. `root` has the root's class counts, and `top` has any splits that the user specified
    in advance.
    """
    # Each list starts with the entries for a tree that is only a root.
    empty = np.zeros(0, np.intp)
    counts = [root]
    parent_test = [np.array([-1])]
    same_rows_as = [np.array([0])]
    node, attribute, depth, n_cuts, branch_child, branch_code = ([empty] for _ in range(6))
    fixed = {0: top}
    thresholds_by_first_test = {}

    n_nodes, n_tests = 1, 0
    for split, first_node, split_depth in splits:
        tests, children = split.tests, split.children
        counts.append(children.counts)
        parent_test.append(children.test + n_tests)
        node.append(split.child_index[tests.node] + first_node)
        attribute.append(tests.attribute)
        depth.append(np.full(len(tests.node), split_depth))
        n_cuts.append(tests.n_cuts)
        branch_child.append(children.branch_child + n_nodes)
        branch_code.append(children.branch_answer_key & ((1 << tests.answer_bits) - 1))
        if split.same_rows_as is not None:
            same_rows_as.append(split.same_rows_as + n_nodes)
        if tests.threshold is not None:
            thresholds_by_first_test[n_tests] = tests.threshold
        fixed.update(enumerate(split.fixed, n_nodes))
        n_nodes += len(children.test)
        n_tests += len(tests.node)

    threshold = np.full((2, n_tests if thresholds_by_first_test else 0), -1)
    for first_test, codes in thresholds_by_first_test.items():
        threshold[:, first_test : first_test + codes.shape[1]] = codes

    parts = {
        "parent_test": parent_test,
        "node": node,
        "attribute": attribute,
        "depth": depth,
        "n_cuts": n_cuts,
        "branch_child": branch_child,
        "branch_code": branch_code,
    }
    return GrownNodes(
        counts=ClassCounts.join(counts).rounded(),
        same_rows_as=np.concatenate(same_rows_as) if len(same_rows_as) > 1 else None,
        threshold=threshold,
        fixed=fixed,
        **dict(zip(parts, concatenate_each(list(parts.values())))),
    )
