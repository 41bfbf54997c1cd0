"""What a test is charged for having been picked from many: the bits that it takes to name it."""

import numpy as np

from id3.counting.nodes import Nodes
from id3.gain import entropy
from id3.splitting.candidates import Candidates
from id3.splitting.plan import Plan
from id3.support.arrays import Array

# Grouping this many values is free, or XOR of small columns, which gains nothing, would be lost.
_FREE_VALUES = 4
_DEPTH_OF_FAITH, _BITS_OF_HOPE = 6, 2


def charges(candidates: Candidates, nodes: Nodes, plan: Plan) -> Array | float:
    """What is taken from each gain: [attribute, node]."""
    if plan.options.searches:
        is_ordered = plan.attributes.is_ordered[:, None]
        return bits_to_name(candidates.n_cuts, is_ordered, plan) / 2 / nodes.counts.rows
    if not plan.options.prune or plan.impurity is not entropy:  # bits come only off bits
        return 0.0
    # Quinlan's (1996) charge for a threshold. In a grouping, one bit places each value.
    n_cuts, rows = candidates.n_cuts, nodes.counts.weighted(plan.class_weight).rows
    for_cut, for_groups = np.log2(np.maximum(n_cuts, 1)), np.maximum(n_cuts + 1 - _FREE_VALUES, 0)
    return np.where(plan.attributes.is_ordered[:, None], for_cut, for_groups) / rows


def bits_to_name(n_cuts: Array, is_ordered: Array, plan: Plan) -> Array:
    """The bits that name one of an attribute's cuts or groupings.

    Half of these must be repaid. Chance alone repays half a bit for each value that is grouped, so
    many values count double.
    """
    n_cuts = np.maximum(n_cuts, 1)
    groupings = n_cuts + np.log2(1 - 0.5**n_cuts)
    many = np.maximum(n_cuts + 1 - _FREE_VALUES, 0)
    return plan.wariness * np.where(is_ordered, np.log2(n_cuts), groupings + many)


def is_hopeless(net_gain: Array, nodes: Nodes) -> Array:
    """Deep in a search, a test must gain something at once, or noise is split to the last row."""
    return (net_gain * nodes.counts.rows < _BITS_OF_HOPE) & (nodes.depth >= _DEPTH_OF_FAITH)
