"""The choice of each node's test: score every attribute, and take the one with the highest score.

With default options the score is the information gain. The gain table and the step-by-step
calculations call these same functions, so they always agree with the fitted tree.
"""

from typing import NamedTuple

import numpy as np

from id3.core.counting.branches import Tests
from id3.core.counting.nodes import Nodes
from id3.core.eligibility import (
    Rejections,
    find_rejections,
    is_eligible,
)
from id3.core.gain import TIE_TOLERANCE
from id3.core.plan import Plan
from id3.core.splitting.candidates import Candidates, score_attributes
from id3.support.arrays import Array, safe_divide

NOT_ELIGIBLE = -np.inf  # The score of an attribute that may not be tested.


class SplitEvaluation(NamedTuple):
    """The score of every attribute at every node of a batch, and the figures behind the scores."""

    candidates: Candidates  # Each attribute's best split, with its gain.
    score: Array  # [attribute, node]: the number that is compared, or NOT_ELIGIBLE.
    rejections: Rejections  # Why each attribute that is not eligible was rejected.
    penalty: Array | float  # [attribute, node]: the penalty that was subtracted from the gain.
    average_gain: Array | None  # [node]: the gain that the gain ratio criterion requires.


def choose(nodes: Nodes, plan: Plan) -> Tests:
    """Return the best test for each node. A node with no eligible attribute gets no test."""
    evaluation = evaluate_splits(nodes, plan)
    node, attribute = best_attributes(evaluation.score)

    # ID3 makes one test at a node. Only the tree search also tries the next best attributes.
    n_tests = plan.tests_to_try_at(nodes.depth)
    if n_tests > 1:
        node, attribute = _several_best_attributes(evaluation.score, n_tests)

    return evaluation.candidates.tests(node, attribute)


def evaluate_splits(nodes: Nodes, plan: Plan) -> SplitEvaluation:
    """Return the score of every attribute at every node, which by default is its gain."""
    # Count the classes for each value of each attribute, and compute the information gain from
    # those counts. For the textbook's kind of split, splitting/multiway.py does this.
    candidates = score_attributes(nodes, plan)

    # Optional: pruning and the tree search subtract the gain that is expected by chance.
    penalty = plan.split_penalty(candidates.n_cuts, nodes) if plan.penalises_splits else 0.0
    score = candidates.gain - penalty

    # An attribute is eligible if it divides the rows, within any limits that the user has set.
    rejections, average_gain = find_rejections(candidates, score, nodes, plan)

    # Optional: the gain ratio lowers the score of an attribute that makes many small branches.
    if plan.ranks_by_ratio:
        score = safe_divide(score, candidates.split_info)

    score = np.where(is_eligible(rejections), score, NOT_ELIGIBLE)
    return SplitEvaluation(candidates, score, rejections, penalty, average_gain)


def best_attributes(score: Array) -> tuple[Array, Array]:
    """Return the nodes that have an eligible attribute, and the best attribute at each of them.

    `score` is [attribute, node]. If attributes are tied, the leftmost one in the table wins.
    """
    best_score = score.max(axis=0)
    is_best = score >= best_score - TIE_TOLERANCE
    first_best = is_best.argmax(axis=0)  # argmax finds the first True.
    (node,) = (best_score > NOT_ELIGIBLE).nonzero()
    return node, first_best[node]


def _several_best_attributes(score: Array, how_many: int) -> tuple[Array, Array]:
    """Return the `how_many` best attributes at each node, as parallel arrays (node, attribute).

    `score` is [attribute, node]. The result is sorted by node, and then from best to worst.
    """
    remaining_score = score.copy()
    nodes, attributes = [], []
    for _ in range(how_many):
        node, attribute = best_attributes(remaining_score)
        remaining_score[attribute, node] = NOT_ELIGIBLE
        nodes.append(node)
        attributes.append(attribute)
    node = np.concatenate(nodes)
    by_node = node.argsort(kind="stable")
    return node[by_node], np.concatenate(attributes)[by_node]
