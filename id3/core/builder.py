"""The ID3 algorithm: stop, choose, split, recur (Mitchell 1997, table 3.1).

It differs from the book's figure in two ways, neither of which changes the tree.

A call takes a batch of nodes, not one, so that NumPy can count for all of them at once.

A call is yielded, not made. The driver in training/growth.py runs what is yielded, and numbers
the nodes, so Python's stack never deepens however deep the tree is.
"""

from collections.abc import Generator

import numpy as np

from id3.core.chooser import choose
from id3.core.counting.nodes import Nodes, Split
from id3.core.plan import Plan
from id3.support.arrays import Array

Call = Generator["Call", None, Split | None]


def id3(nodes: Nodes, plan: Plan) -> Call:
    """Grow a subtree under each of `nodes`, and return how they were split.

    The driver joins what all the calls return into one tree.
    """
    # Stop: a leaf needs no test. It predicts the commonest class of its rows.
    nodes = nodes.without(is_leaf(nodes, plan))
    if not nodes:
        return None

    # Choose: at each node, test the attribute with the highest information gain. A node whose
    # rows no attribute divides gets no test, and so stays a leaf.
    tests = choose(nodes, plan)

    # Split: make a child for each answer to the test, and send each row to its child.
    split, batches = nodes.split(tests)

    # Recur: do the same for the children, each with its own rows.
    for children in batches:
        yield id3(children, plan)
    return split


def is_leaf(nodes: Nodes, plan: Plan) -> Array:
    """Which nodes are leaves whatever the attributes say: the pure, and those at a limit."""
    is_pure = nodes.counts.present == 1
    if nodes.depth >= plan.max_depth:
        return np.ones_like(is_pure)
    if plan.least_to_split:
        return is_pure | (nodes.counts.rows < plan.least_to_split)
    return is_pure
