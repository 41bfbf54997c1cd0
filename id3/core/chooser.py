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
    """Choose the highest-scoring attribute to split each node on, and return these splits as a
    Tests record. A node that no attribute may split is left out. If `plan` asks for several
    alternatives at this depth, each node gets its best few splits.
    """
    evaluation = evaluate_splits(nodes, plan)
    node, attribute = best_attributes(evaluation.score)

    # ID3 makes one test at a node. Only the tree search also tries the next best attributes.
    n_tests = plan.tests_to_try_at(nodes.depth)
    if n_tests > 1:
        node, attribute = _several_best_attributes(evaluation.score, n_tests)

    return evaluation.candidates.tests(node, attribute)


def evaluate_splits(nodes: Nodes, plan: Plan) -> SplitEvaluation:
    """Score every attribute as a split of every node, and return a SplitEvaluation record. It has
    the scores as an array [attribute, node], and the figures that they were computed from. By
    default, the score is the information gain. An attribute that may not be used scores -inf.
    """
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
    """Return two parallel arrays: node indices, and the highest-scoring attribute at each of those
    nodes. `score` has the shape [attribute, node]. A node whose scores are all -inf has no usable
    attribute, and is left out.

    If attributes are tied, the leftmost one in the table wins.
    """
    best_score = score.max(axis=0)
    is_best = score >= best_score - TIE_TOLERANCE
    first_best = is_best.argmax(axis=0)  # argmax finds the first True.
    (node,) = (best_score > NOT_ELIGIBLE).nonzero()
    return node, first_best[node]


def _several_best_attributes(score: Array, how_many: int) -> tuple[Array, Array]:
    """Return up to `how_many` highest-scoring attributes for each node, as two parallel arrays of
    node indices and attribute indices. `score` has the shape [attribute, node], and scores of -inf
    are never chosen.

    The result is sorted by node, and then from best to worst.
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
