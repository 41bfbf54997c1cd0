"""Choosing each node's test. The fit, the gain table and the worked steps all come here."""

from enum import Enum
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from id3.core.counting.branches import Tests
from id3.core.counting.nodes import Nodes
from id3.core.gain import TIE_TOLERANCE
from id3.core.plan import Plan
from id3.core.splitting.candidates import Candidates, score_attributes
from id3.support.arrays import Array, safe_divide


class Rejection(Enum):
    """Why an attribute is not eligible at a node."""

    SMALL_BRANCH = "would leave a branch too small"
    ONE_VALUE = "does not divide the rows"
    NOT_ASKED_FOR = "not the column that was asked for"
    LOW_GAIN = "gains too little"
    CHANCE = "could be chance"
    BELOW_AVERAGE = "gain below average"


class SplitEvaluation(NamedTuple):
    """How the attributes stood at each node. Every array is [attribute, node]."""

    candidates: Candidates
    score: Array  # what was compared; -inf for an attribute that is not eligible
    obstacles: dict[Rejection, Array]
    charge: Array | float
    average_gain: Array | None  # [node], if gain ratio needed it


def choose(nodes: Nodes, plan: Plan) -> Tests:
    """The best test at each node, or a search's few best. It gets none if none is eligible."""
    contest = evaluate_splits(nodes, plan)
    node, attribute = best_attributes(contest.score, plan.width_at(nodes.depth))
    return contest.candidates.tests(node, attribute)


def evaluate_splits(nodes: Nodes, plan: Plan) -> SplitEvaluation:
    """Score every attribute at every node. With default options the score is simply the gain."""
    options = plan.options

    # Count each attribute's values against the classes, and give the counts to
    # gain.information_gain. splitting/multiway.py does that for the textbook's kind of test.
    candidates = score_attributes(nodes, plan)
    score = candidates.gain

    # The best of many thresholds or groupings gains something by chance. Pruning and the search
    # take that much off, as a charge.
    charge: Array | float = 0.0
    if plan.charges:
        charge = plan.charge(candidates.n_cuts, nodes)
        score = score - charge

    # Who is eligible? An attribute must divide the rows, within the user's limits.
    obstacles = _obstacles(candidates, score, nodes, plan)

    average = None
    if options.criterion == "gain_ratio":
        # A lopsided split can have a high ratio for almost no gain, so the gain must be average.
        average = _average_gain(score, _eligible(obstacles), plan)
        obstacles[Rejection.BELOW_AVERAGE] = score < average - TIE_TOLERANCE
    if plan.ranks_by_ratio:
        score = safe_divide(score, candidates.split_info)
    score = np.where(_eligible(obstacles), score, -np.inf)
    return SplitEvaluation(candidates, score, obstacles, charge, average)


def best_attributes(score: Array, how_many: int = 1) -> tuple[Array, Array]:
    """The nodes, and the attributes with the highest scores there. The leftmost wins a tie."""
    top = score.max(axis=0)
    node = (top > -np.inf).nonzero()[0]
    attribute = (score >= top - TIE_TOLERANCE).argmax(axis=0)[node]  # argmax gives the first True
    if how_many == 1:
        return node, attribute
    score = score.copy()
    score[attribute, node] = -np.inf
    both = np.hstack([(node, attribute), best_attributes(score, how_many - 1)])
    node, attribute = both[:, both[0].argsort(kind="stable")]
    return node, attribute


def _obstacles(
    candidates: Candidates, score: Array, nodes: Nodes, plan: Plan
) -> dict[Rejection, Array]:
    options = plan.options
    barred = {Rejection.ONE_VALUE: ~candidates.divides}
    if plan.limits:
        barred[Rejection.SMALL_BRANCH] = candidates.too_small
    if plan.asked is not None and nodes.depth == plan.top:
        return barred | {Rejection.NOT_ASKED_FOR: (np.arange(len(score)) != plan.asked)[:, None]}
    if (too_little := plan.gains_too_little(candidates.gain, score, nodes)) is not None:
        barred[Rejection.LOW_GAIN] = too_little
    if options.significance:
        barred[Rejection.CHANCE] = candidates.p_value > options.significance
    return barred


def _eligible(obstacles: dict[Rejection, Array]) -> Array:
    return ~reduce(or_, obstacles.values())


def _average_gain(gain: Array, eligible: Array, plan: Plan) -> Array:
    """As in C4.5, a column with 0.3 values a row or more gains by chance, and is not averaged."""
    attributes = plan.attributes
    is_modest = attributes.is_numeric | (attributes.width < 0.3 * plan.rows)
    counted = eligible & is_modest[:, None]
    counted = np.where(counted.any(axis=0), counted, eligible)
    return safe_divide((gain * counted).sum(axis=0), counted.sum(axis=0))
