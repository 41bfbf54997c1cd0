"""The ID3 algorithm: stop, choose, split and recur (Mitchell 1997, table 3.1).

The code differs from the book in two ways. Neither of them changes the tree.

1. A call takes a batch of nodes at the same depth, where the book's takes one node. This lets
   NumPy count the rows of all those nodes at once.
2. The recursive call is written `yield id3(...)`. The loop in driver.py runs each call that is
   yielded, so even a very deep tree never reaches Python's recursion limit.
"""

from collections.abc import Generator

import numpy as np

from id3.core.chooser import choose
from id3.core.counting.nodes import Nodes, Split
from id3.core.plan import Plan
from id3.support.arrays import Array

# One call of `id3`. It yields its recursive calls, and returns the splits that it made itself.
Call = Generator["Call", None, Split | None]


def id3(nodes: Nodes, plan: Plan) -> Call:
    """Grow a subtree under each of `nodes` by the ID3 algorithm, with the settings in `plan`. This
    is a generator: it splits these nodes, and yields the recursive calls for their children. It
    returns a record of the splits, or None if all the nodes are leaves.

    The driver runs the yielded calls, and joins their records into one tree.
    """
    # Stop: a leaf needs no test. It predicts the most common class of its rows.
    nodes = nodes.without(is_leaf(nodes, plan))
    if not nodes:
        return None

    # Choose: at each node, test the attribute with the highest information gain. If no attribute
    # divides a node's rows, that node gets no test and stays a leaf.
    tests = choose(nodes, plan)

    # Split: make a child for each answer to the test, and send each row to its child.
    split, batches = nodes.split(tests)

    # Recur: do the same for the children, each with its own rows.
    for children in batches:
        yield id3(children, plan)
    return split


def is_leaf(nodes: Nodes, plan: Plan) -> Array:
    """Return a Boolean array that is True for each node that must be a leaf. A node must be a leaf
    if all its rows have the same class, if it is at the maximum depth, or if it has too few rows to
    split.

    By default, there is no limit on depth or rows.
    """
    is_pure = nodes.counts.present == 1

    # The options `max_depth` and `min_samples_split` can stop the tree earlier.
    if nodes.depth >= plan.max_depth:
        return np.full(len(nodes), True)
    if plan.min_rows_to_split:
        return is_pure | (nodes.counts.rows < plan.min_rows_to_split)
    return is_pure
