"""The description length of a split: how many bits it takes to say which split was chosen.

A split that is chosen from many candidates gains some information by chance. By the minimum
description length principle, only what it saves beyond its own description counts as evidence.
"""

import math

import numpy as np

from id3.support.arrays import Array

# A grouping of this many values has no extra penalty. The number was chosen by experiment.
_VALUES_WITHOUT_PENALTY = 4
# The tree search counts a numeric attribute in this many bins. With one more bin for missing
# values, a bin's number fits in six bits.
MOST_BINS = 63


def split_bits(n_attributes: int, n_cuts: Array, is_ordered: Array) -> Array:
    """Return an array with the number of bits needed to describe each of several splits. One bit
    says that the node is split, and log2(`n_attributes`) bits name the attribute. The rest specify
    a threshold where `is_ordered` is true, and otherwise two groups of values. `n_cuts` is the
    attribute's number of values minus 1.
    """
    attribute_bits = math.log2(max(n_attributes, 1))
    split_or_leaf_bit = 1
    return cut_bits(n_cuts, is_ordered) + (attribute_bits + split_or_leaf_bit)


def cut_bits(n_cuts: Array, is_ordered: Array) -> Array:
    """Return an array with the number of bits needed to say how each two-way split divides its
    attribute's `n_cuts` + 1 values. Where `is_ordered` is true the split is a threshold, which
    takes log2(`n_cuts`) bits, up to about 6. Otherwise it is one of 2**n_cuts - 1 groupings, which
    takes log2 of that, plus a bit for each value beyond the fourth.

    Those extra bits are charged because each grouped value gains about half a bit by chance.
    """
    n_cuts = np.maximum(n_cuts, 1)
    threshold_bits = np.log2(np.minimum(n_cuts, MOST_BINS))
    grouping_bits = n_cuts + np.log2(1 - 0.5**n_cuts)  # There are 2**n_cuts - 1 groupings.
    return np.where(is_ordered, threshold_bits, grouping_bits + penalised_values(n_cuts))


def penalised_values(n_cuts: Array) -> Array:
    """Return how many values beyond the first four each attribute has: max(`n_cuts` + 1 - 4, 0),
    for an attribute with `n_cuts` + 1 values. A split into two groups of values is penalised by one
    bit for each of them.
    """
    return np.maximum(n_cuts + 1 - _VALUES_WITHOUT_PENALTY, 0)
