"""The rules that decide which attributes may be tested at a node.

With default options there is one rule: the attribute must divide the node's rows.
"""

from enum import Enum
from functools import reduce
from operator import or_

import numpy as np

from id3.core.counting.nodes import Nodes
from id3.core.gain import TIE_TOLERANCE
from id3.core.plan import Plan
from id3.core.splitting.candidates import Candidates
from id3.support.arrays import Array, safe_divide

# As in C4.5, a categorical attribute with this many values for each row, or more, is left out of
# the average gain, because most of its gain is chance.
_VALUES_PER_ROW_TO_LEAVE_OUT = 0.3


class Rejection(Enum):
    """A reason why an attribute may not be tested at a node."""

    SMALL_BRANCH = "would leave a branch too small"
    ONE_VALUE = "does not divide the rows"
    NOT_ASKED_FOR = "not the column that was asked for"
    LOW_GAIN = "gains too little"
    CHANCE = "could be chance"
    BELOW_AVERAGE = "gain below average"


# For each reason, a Boolean array [attribute, node] that is True wherever the reason applies.
Rejections = dict[Rejection, Array]


def find_rejections(
    candidates: Candidates, net_gain: Array, nodes: Nodes, plan: Plan
) -> tuple[Rejections, Array | None]:
    """Find which attributes may not be used to split each node, and return (rejections, average
    gain). `rejections` maps each reason, such as too low a gain, to a Boolean array [attribute,
    node]. The average gain is an array by node for the gain ratio criterion, and otherwise None.
    `net_gain` is each split's gain minus any complexity penalty.

    The gain ratio criterion rejects the attributes whose gain is below the average.
    """
    options = plan.options
    rejections = {Rejection.ONE_VALUE: ~candidates.divides}
    if plan.limits:
        rejections[Rejection.SMALL_BRANCH] = candidates.too_small

    if plan.forced_attribute is not None and nodes.depth == plan.start_depth:
        is_another = np.arange(len(net_gain)) != plan.forced_attribute
        rejections[Rejection.NOT_ASKED_FOR] = is_another[:, None]
    else:
        has_low_gain = plan.gains_too_little(candidates.gain, net_gain, nodes)
        if has_low_gain is not None:
            rejections[Rejection.LOW_GAIN] = has_low_gain
        if options.significance:
            rejections[Rejection.CHANCE] = candidates.p_value > options.significance

    average_gain = None
    if options.criterion == "gain_ratio":
        # A very uneven split can have a high ratio although it gains almost nothing.
        average_gain = _average_gain(net_gain, is_eligible(rejections), plan)
        rejections[Rejection.BELOW_AVERAGE] = net_gain < average_gain - TIE_TOLERANCE
    return rejections, average_gain


def is_eligible(rejections: Rejections) -> Array:
    """Return a Boolean array [attribute, node] that is True where the attribute may be used to
    split the node. `rejections` maps each reason for ruling out a split to such an array, and the
    result is True where none of them is.
    """
    return ~reduce(or_, rejections.values())


def _average_gain(gain: Array, eligible: Array, plan: Plan) -> Array:
    """Return an array with the average `gain` at each node, over the attributes that the Boolean
    mask `eligible` selects. Both arguments have the shape [attribute, node]. Categorical attributes
    with very many values are left out, unless no other attribute is eligible.
    """
    attributes = plan.attributes
    has_few_values = attributes.width < _VALUES_PER_ROW_TO_LEAVE_OUT * plan.rows
    included = eligible & (attributes.is_numeric | has_few_values)[:, None]
    included = np.where(included.any(axis=0), included, eligible)
    return safe_divide((gain * included).sum(axis=0), included.sum(axis=0))
