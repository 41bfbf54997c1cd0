"""The description length of a split: how many bits it takes to say which split was chosen.

A split that is chosen from many candidates gains some information by chance. By the minimum
description length principle, only what it saves beyond its own description counts as evidence.
"""

import math

import numpy as np

from id3.support.arrays import Array

FREE_VALUES = 4  # an attribute with more values than this is penalised for each further value
MOST_BINS = 63  # the search gives a numeric attribute this many bins, and one for missing values


def split_bits(n_attributes: int, n_cuts: Array, is_ordered: Array) -> Array:
    """Return the bits that say that a node is split, on which attribute, and by which cut."""
    return cut_bits(n_cuts, is_ordered) + (math.log2(max(n_attributes, 1)) + 1)


def cut_bits(n_cuts: Array, is_ordered: Array) -> Array:
    """Return the bits that describe one threshold, or one division of values into two groups.

    An attribute has one cut fewer than it has values. Each grouped value gains about half a bit
    by chance, so the values beyond FREE_VALUES are charged twice.
    """
    n_cuts = np.maximum(n_cuts, 1)
    threshold_bits = np.log2(np.minimum(n_cuts, MOST_BINS))
    grouping_bits = n_cuts + np.log2(1 - 0.5**n_cuts)
    extra_values = np.maximum(n_cuts + 1 - FREE_VALUES, 0)
    return np.where(is_ordered, threshold_bits, grouping_bits + extra_values)
