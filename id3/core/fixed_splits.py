"""Grow the part of a tree whose splits were fixed in advance, and pass the rest to ID3.

This is the builder's recursion with nothing to choose: split as told, and recur.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np

from id3.core.builder import Call, id3
from id3.core.counting.branches import Tests
from id3.core.counting.counts import Attributes, SparseCounts
from id3.core.counting.nodes import Nodes
from id3.core.fixed_node import REMAINDER, FixedNode
from id3.core.plan import Plan
from id3.core.splitting.missing_values import fill_missing_with_most_common
from id3.core.tree import MISSING, Tree, side_of
from id3.support.arrays import Array


def calls_for(nodes: Nodes, fixed: Sequence[FixedNode], plan: Plan) -> Iterator[Call]:
    """Yield the builder calls that grow `nodes`, given what the user fixed about each node.

    A node with a fixed split is split as told, and any other node is passed to ID3. Neighbouring
    nodes that are grown in the same way share one call.
    """

    def batch_key(node: int) -> tuple[bool, int | None, bool]:
        """Return (has a fixed split, forced attribute, stops), by which nodes are batched."""
        if fixed[node].branches:
            return True, None, False
        return False, fixed[node].attribute, fixed[node].stops

    growing = (node for node, fixed_node in enumerate(fixed) if not fixed_node.is_leaf)
    for (has_fixed_split, attribute, stops), group in groupby(growing, batch_key):
        positions = list(group)
        batch = nodes if len(positions) == len(nodes) else nodes.take(np.array(positions))
        if has_fixed_split:
            yield _make_fixed_splits(batch, [fixed[node] for node in positions], plan)
        else:
            yield id3(batch, plan.starting_at(nodes.depth, attribute, stops))


def _make_fixed_splits(nodes: Nodes, fixed: Sequence[FixedNode], plan: Plan) -> Call:
    """Split each node as the user fixed it, whatever the gain, and yield the children's calls."""
    every_node = np.arange(len(nodes))
    attribute = np.array([fixed_node.attribute for fixed_node in fixed])
    threshold = np.array(
        [_codes_around_threshold(fixed_node, plan.attributes) for fixed_node in fixed]
    ).T
    counts = nodes.rows.sparse_counts_of(every_node, attribute)

    joins = []
    fixed_children: list[FixedNode] = []
    for node, fixed_node in enumerate(fixed):
        code_below = threshold.item(0, node)
        branch_of, children = _branches_with_rows(
            fixed_node, counts.of_pair(node), code_below, plan
        )
        joins += [(node, answer, branch) for answer, branch in branch_of.items()]
        fixed_children += children

    n_cuts = np.zeros_like(every_node)
    tests = Tests(plan.attributes, every_node, attribute, n_cuts, threshold, np.array(joins).T)
    split, batches = nodes.split(tests)
    for batch in batches:
        fixed_in_batch = [fixed_children[child] for child in batch.child_index.tolist()]
        yield from calls_for(batch, fixed_in_batch, plan)
    return None if split is None else split._replace(fixed=fixed_children)


def _codes_around_threshold(fixed: FixedNode, attributes: Attributes) -> tuple[int, int]:
    """Return the codes just below and just above a fixed threshold, or (-1, -1) if it has none."""
    if math.isnan(fixed.threshold):
        return -1, -1
    _, highest = attributes.scale[fixed.attribute or 0]()
    above = int(highest.searchsorted(fixed.threshold, "right"))
    return above - 1, above


def _branches_with_rows(
    fixed: FixedNode, counts: SparseCounts, code_below: int, plan: Plan
) -> tuple[dict[int, int], list[FixedNode]]:
    """Return the branches of a user's fixed split that the rows at its node really take.

    The first result maps each answer, which is a value's code or a side of the threshold, to a
    branch number. The second has the FixedNode of each branch. A branch that no row takes is
    dropped, and REMAINDER is added for the rows that fit no branch.
    """
    attributes = plan.attributes
    attribute = counts.attributes.item()
    missing_code = attributes.missing_code.item(attribute)
    is_numeric = attributes.is_numeric[attribute]

    def answers_of(codes: Array) -> list[int]:
        """Return the distinct codes or, for a numeric attribute, their sides of the threshold."""
        if is_numeric:
            codes = side_of(codes.astype(np.intp), np.array(code_below), codes == missing_code)
        return list(dict.fromkeys(codes.tolist()))

    branch_of = dict(fixed.branch_of)
    remainder = len(fixed.branches)
    answers = answers_of(counts.value)
    if plan.options.missing == "common":
        _, most_common_code = fill_missing_with_most_common(counts, 1, attributes)
        (most_common,) = answers_of(most_common_code)
        missing_answer = MISSING if is_numeric else missing_code
        branch_of.setdefault(missing_answer, branch_of.get(most_common, remainder))

    unnamed = [answer for answer in answers if answer not in branch_of]
    if len(unnamed) > 1 and not is_numeric:
        # The branch takes every other code, and is printed as "all others". A list of its values
        # could reveal a rare one.
        has_code_for_unseen = attributes.rare_code[attribute] >= 0
        unnamed = list(range(attributes.width[attribute] + (not has_code_for_unseen)))
    branch_of = dict.fromkeys(unnamed, remainder) | branch_of

    # The branches are put in the order of their first values, like those of a learned split.
    kept = list(dict.fromkeys(branch_of[answer] for answer in answers))
    position = {branch: position for position, branch in enumerate(kept)}
    renumbered = {answer: position[old] for answer, old in branch_of.items() if old in position}
    children = [REMAINDER if branch == remainder else fixed.branches[branch] for branch in kept]
    return renumbered, children


def release_useless_splits(tree: Tree, fixed: Mapping[int, FixedNode]) -> bool:
    """Remove each fixed split whose own branches got no rows, and return whether there was one.

    All the rows of such a split went to REMAINDER, so the tree must be grown again without it.
    """
    parents = (
        tree.parent.item(node) for node, fixed_node in fixed.items() if fixed_node is REMAINDER
    )
    useless = [node for node in parents if len(tree.children(node)) == 1]
    for node in useless:
        fixed[node].release()
    return bool(useless)
