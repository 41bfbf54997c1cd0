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
    """Yield generators that grow the subtrees under `nodes` when they are run. `fixed` has a record
    for each node, with what the user specified for it in advance. A node with a specified split is
    split that way, a specified leaf is skipped, and any other node is passed to ID3.

    Neighbouring nodes that are grown in the same way share one generator.
    """

    def batch_key(node: int) -> tuple[bool, int | None, bool]:
        """Return a tuple that is equal for nodes that can be grown together. It describes what the
        user specified for the node, from the enclosing function's `fixed[node]`. Its items are:
        whether the whole split is given, otherwise the attribute that must be used or None, and
        whether the children must be leaves.
        """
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
    """Split each of `nodes` as the user specified in the matching item of `fixed`, whatever the
    gain. This generator yields further generators that grow the children, and returns a record of
    the splits.
    """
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
    """Return the ranks of the attribute's values just below and just above the threshold of a
    user-specified split, `fixed`. For example, with the values 10, 20 and 30, the threshold 25
    gives (1, 2). Return (-1, -1) if the split has no threshold.
    """
    if math.isnan(fixed.threshold):
        return -1, -1
    _, highest = attributes.scale[fixed.attribute or 0]()
    above = int(highest.searchsorted(fixed.threshold, "right"))
    return above - 1, above


def _branches_with_rows(
    fixed: FixedNode, counts: SparseCounts, code_below: int, plan: Plan
) -> tuple[dict[int, int], list[FixedNode]]:
    """Adapt a user-specified split, `fixed`, to the training rows that `counts` summarises.
    Branches without rows are dropped, and one is added for any rows that fit no branch. Return a
    dictionary from each outcome (a category or a side of the threshold) to its branch number, and a
    list with the user's specification of each branch.

    For a numeric attribute, `code_below` is the code just below the threshold. The added branch is
    specified by REMAINDER.
    """
    attributes = plan.attributes
    attribute = counts.attributes.item()
    missing_code = attributes.missing_code.item(attribute)
    is_numeric = attributes.is_numeric[attribute]

    def answers_of(codes: Array) -> list[int]:
        """Return a list of the distinct outcomes of the enclosing function's split for `codes`, an
        array of integer-encoded attribute values. For a categorical attribute, the outcome is the
        value itself. For a numeric one, it says whether the value is at most the threshold, above
        it, or missing.
        """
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
    """Cancel each user-specified split whose rows all went to its catch-all branch, and return
    whether any was cancelled. `fixed` maps node numbers in `tree` to the user's specifications,
    which are changed in place.

    The catch-all branch is REMAINDER. The tree must be grown again without the cancelled splits.
    """
    parents = (
        tree.parent.item(node) for node, fixed_node in fixed.items() if fixed_node is REMAINDER
    )
    useless = [node for node in parents if len(tree.children(node)) == 1]
    for node in useless:
        fixed[node].release()
    return bool(useless)
