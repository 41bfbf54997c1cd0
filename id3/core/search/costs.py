"""The cost that the tree search minimises.

    cost of a leaf = its errors + the description length of its rows' class labels
    cost of a test = its penalty, which is the description length of its split
    cost of a tree = the sum over its leaves and tests

Description lengths are in bits. A search always finds some subtrees that fit noise, so there are
also two conditions, which knapsack.py checks:

1. Each subtree must save enough label bits to cover half the penalties of its tests.
2. The best whole tree must save enough to cover all its penalties, and a margin as well.

The constants here were chosen by experiment.
"""

import math
from typing import NamedTuple

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.description_length import split_bits
from id3.core.grown import GrownNodes
from id3.core.plan import Plan
from id3.support.arrays import Array

SHARE_OF_PENALTY_TO_SAVE = 0.5  # For condition 1.
_MARGIN_BITS = 2  # For condition 2.
# Penalties shrink in proportion below this many rows, or a textbook table would give only a leaf.
_ROWS_FOR_FULL_PENALTY = 50
# Reduced penalties are restored in full if a tree still makes this share of the root's errors.
_NOISE_FOR_FULL_PENALTY = 0.5
# With less noise, the restored share falls with this power, so nearly clean tables are unaffected.
_NOISE_EXPONENT = 3


class Costs(NamedTuple):
    """The terms of the search's cost, for all the nodes and tests that were grown."""

    # One item for each node, if it were a leaf:
    errors: Array
    label_bits: Array  # The description length of its rows' class labels.
    # One item for each test:
    split_penalty: Array  # Its term in the cost. It is reduced if the classes have few rows.
    full_penalty: Array  # Its penalty without that reduction, for condition 2.
    # The bits that the whole tree must save beyond its full penalties, for condition 2.
    margin_bits: float

    def raised_for_noise(self, noise: float) -> "Costs":
        """Return a copy of this record with higher complexity penalties for splits if the data is
        noisy. The penalties were lowered because the table is small, and more `noise` undoes more
        of that. `noise` is a fraction: the training errors of a cautiously grown tree, divided by
        those of a single leaf.

        Without this step, the reduced penalties would let the tree memorise noise.
        """
        share = min(noise / _NOISE_FOR_FULL_PENALTY, 1) ** _NOISE_EXPONENT
        minimum = share * (self.full_penalty + 1)  # One bit says which code a leaf's labels use.
        return self._replace(split_penalty=np.maximum(self.split_penalty, minimum))


def tree_costs(grown: GrownNodes, plan: Plan) -> Costs:
    """Return a Costs record with the terms that are added up to compare candidate trees. For each
    node in `grown`, it has the training errors that the node would make as a leaf, and the bits
    needed to encode its rows' classes. For each split, it has a complexity penalty in bits.
    """
    weighted = grown.counts.weighted(plan.class_weight)
    rows_per_unit_weight = grown.counts.rows[0] / weighted.rows[0]
    is_ordered = plan.attributes.is_ordered[grown.attribute]
    bits = split_bits(len(plan.attributes), grown.n_cuts, is_ordered)
    small_table_scale = min(plan.rows / _ROWS_FOR_FULL_PENALTY, 1)
    # Each separate subtree is another chance to fit noise, so the margin grows with their number.
    margin_bits = _MARGIN_BITS + math.log2(len(grown.subtree_roots))
    return Costs(
        errors=(weighted.rows - weighted.largest) * rows_per_unit_weight,
        label_bits=_label_bits(grown.counts),
        split_penalty=penalty_scale(plan.rows, plan.attributes.n_classes) * bits,
        full_penalty=small_table_scale * bits,
        margin_bits=small_table_scale * margin_bits,
    )


def penalty_scale(rows: float, n_classes: int) -> float:
    """Return the factor, from 0 to 1, that multiplies the complexity penalty of each split, so that
    small tables are penalised less. It is min(`rows` / 50, 1). With more than two classes, `rows`
    is first divided by `n_classes`.
    """
    size = rows / n_classes if n_classes > 2 else rows
    return min(size / _ROWS_FOR_FULL_PENALTY, 1)


def _label_bits(counts: ClassCounts) -> Array:
    """Return an array with the number of bits needed to encode the class labels of each node's
    rows, given the nodes' class counts.

    This is minus the logarithm of the labels' probability under a Dirichlet prior. Two priors are
    tried, and the shorter length is used. One expects few classes at a node, and one an even mix.
    """
    n_classes = counts.present.item(0)
    few_classes_prior = 1 / n_classes
    even_mix_prior = max(n_classes - 1, 1) / 2
    nats = []
    for prior in {few_classes_prior, even_mix_prior}:
        of_class = _log_gamma(counts.count + prior) - math.lgamma(prior)
        of_node = _log_gamma(counts.rows + prior * n_classes) - math.lgamma(prior * n_classes)
        nats.append(of_node - np.add.reduceat(of_class, counts.bounds[:-1]))
    return np.asarray(np.min(nats, axis=0) / math.log(2))


def _log_gamma(numbers: Array) -> Array:
    """Return the natural logarithm of the gamma function for each number in an array."""
    distinct, position = np.unique(numbers, return_inverse=True)
    return np.array([math.lgamma(number) for number in distinct.tolist()])[position]
