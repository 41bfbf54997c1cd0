"""The plan for growing a tree: the user's options, resolved into settings for one table.

For example, the option min_samples_leaf=0.05 becomes a limit of 30 rows in a table of 600.
"""

import math
from dataclasses import dataclass, replace
from numbers import Integral
from typing import ClassVar, NamedTuple, Self

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.counting.counts import Attributes
from id3.core.counting.nodes import Nodes
from id3.core.description_length import penalised_values
from id3.core.gain import IMPURITIES, TIE_TOLERANCE, Impurity, entropy
from id3.core.options import Options
from id3.support.arrays import Array

# A limit on size is multiplied by this, so that a sum of weights never misses it by rounding.
_ROUNDING_ALLOWANCE = 1 - TIE_TOLERANCE


class BranchSizeLimit(NamedTuple):
    """The smallest size that is allowed for a branch that has any rows."""

    minimum: float
    class_weight: Array | None  # The weights that the size includes. With None, rows are counted.

    def is_broken_by(self, size: Array) -> Array:
        """Return a Boolean array that is True for each branch size in `size` that is below
        `self.minimum`. Empty branches are allowed, so a size of 0 gives False.
        """
        return (size > 0) & (size < self.minimum * _ROUNDING_ALLOWANCE)


@dataclass(frozen=True, eq=False)
class Plan:
    """The settings with which the builder grows a tree on one table.

    The tree search changes some of them, in the subclass in search/plan.py.
    """

    options: Options
    attributes: Attributes
    is_time: Array  # For each attribute, whether its numbers are times in seconds.
    impurity: Impurity
    class_weight: Array | None  # The weight of each class, or None if all are equal.
    two_way: bool  # Whether categories are split into two groups instead of one branch each.
    uses_principal_component: bool  # Whether splitting/principal.py orders the values to group.
    rows: float  # The number of rows in the whole table.
    max_depth: float  # Infinite if there is no limit.
    min_rows_to_split: float  # A node with fewer rows than this is a leaf. 0 means no limit.
    limits: list[BranchSizeLimit]
    start_depth: int = 0  # The depth at which the fixed splits end and learning starts.
    forced_attribute: int | None = None  # The attribute that must be tested at that depth.
    keeps_details: bool = False  # Whether to compute the figures for a step-by-step calculation.

    # Whether missing values join one side of a threshold, instead of having their own branch.
    missing_joins_a_side: ClassVar[bool] = False

    def starting_at(self, depth: int, forced_attribute: int | None, is_last_split: bool) -> Self:
        """Return a copy of these settings for growing a subtree whose root is at `depth`. If
        `forced_attribute` is not None, the subtree's root must split on that attribute, even beyond
        the maximum depth. If `is_last_split` is also true, the children of that split are leaves.
        """
        max_depth = self.max_depth
        if forced_attribute is not None:
            max_depth = depth + 1 if is_last_split else max(max_depth, depth + 1)
        return replace(
            self, start_depth=depth, forced_attribute=forced_attribute, max_depth=max_depth
        )

    def tests_to_try_at(self, depth: int) -> int:
        """Return how many alternative splits to try at a node of this depth. This is always 1 for
        plain ID3, and a subclass may try more.
        """
        return 1

    @property
    def most_bins(self) -> int | None:
        """Return the largest number of bins to group a numeric attribute's values into when scoring
        it, or None to use exact values. This is always None for plain ID3, and a subclass may use
        bins.

        Bins only decide which attribute wins. The winner's threshold is then found exactly.
        """
        return None

    def place_thresholds(
        self, attribute: Array, below: Array, middle: Array, above: Array
    ) -> Array:
        """Return an array with the threshold to use for each numeric split. `below` and `above`
        have the training values on either side of each split, and `middle` has their midpoints.
        Plain ID3 returns `middle`, and a subclass may choose other numbers.
        """
        return middle

    @property
    def ranks_by_ratio(self) -> bool:
        """Return whether attributes are compared by their gain ratio instead of their gain."""
        return self.options.criterion == "gain_ratio"

    @property
    def needs_split_info(self) -> bool:
        """Return whether the entropy of the branch sizes must be computed for each candidate split.
        It is needed for the gain ratio, and for showing the calculations step by step.
        """
        return self.ranks_by_ratio or self.keeps_details

    @property
    def penalises_splits(self) -> bool:
        """Return whether a complexity penalty is subtracted from each split's gain. This is so if
        the option `prune` is set and the impurity is the entropy.

        The penalty is measured in bits, so it does not suit the other impurities.
        """
        return self.options.prune and self.impurity is entropy

    def split_penalty(self, n_cuts: Array, nodes: Nodes) -> Array:
        """Return the complexity penalty to subtract from each split's gain, in bits per row of its
        node. `n_cuts` is each attribute's number of distinct values at each node, minus 1. It and
        the result are arrays [attribute, node].

        The best of many cuts gains something by chance. A threshold costs log2(n_cuts) bits
        (Quinlan 1996). Two groups of values cost one bit for each value beyond the first few.
        """
        threshold_bits = np.log2(np.maximum(n_cuts, 1))
        is_ordered = self.attributes.is_ordered[:, None]
        bits = np.where(is_ordered, threshold_bits, penalised_values(n_cuts))
        return bits / nodes.counts.weighted(self.class_weight).rows

    def gains_too_little(self, gain: Array, net_gain: Array, nodes: Nodes) -> Array | None:
        """Return a Boolean array [attribute, node] that is True where `net_gain` is below the
        option `min_gain`. `net_gain` is each split's `gain` minus any complexity penalty. Return
        None if neither `min_gain` nor `prune` is set.
        """
        if self.options.prune or self.options.min_gain:
            return net_gain < self.options.min_gain - TIE_TOLERANCE
        return None


def make_plan(
    options: Options,
    attributes: Attributes,
    root: ClassCounts,
    class_weight: Array | None,
    is_time: Array,
) -> Plan:
    """Return a Plan: the user's `options` for growing a tree, resolved for one training table. For
    example, a minimum leaf size given as a fraction becomes a number of rows. `root` has the class
    counts of the whole table, and `is_time` marks the attributes that hold dates or times.

    With split="auto" the plan makes multiway splits, and the caller may then change `two_way`.
    """
    rows = root.rows.item(0)
    total_weight = rows
    if class_weight is not None:
        class_rows = root.at_root(attributes.n_classes)
        # Class weights are scaled up until the average row weighs at least 1, as row weights are.
        class_weight = class_weight / min(class_weight @ class_rows / rows, 1)
        total_weight = class_weight @ class_rows

    min_rows_in_branch = _limit_in_rows(options.min_samples_leaf, rows, default=1)
    min_rows_at_split = _limit_in_rows(options.min_samples_split, rows, default=2)
    limits = [
        BranchSizeLimit(min_rows_in_branch, None),
        BranchSizeLimit(options.min_weight_fraction_leaf * total_weight, class_weight),
    ]
    max_depth = math.inf if options.max_depth is None else options.max_depth
    return Plan(
        options=options,
        attributes=attributes,
        is_time=is_time,
        impurity=IMPURITIES[options.criterion],
        class_weight=class_weight,
        two_way=options.split == "binary",
        uses_principal_component=options.searches and attributes.n_classes > 2,
        rows=rows,
        max_depth=max_depth if attributes else 0,
        min_rows_to_split=min_rows_at_split * _ROUNDING_ALLOWANCE,
        limits=[limit for limit in limits if limit.minimum],
    )


def _limit_in_rows(size: float, table_rows: float, default: int) -> float:
    """Convert the value of a minimum-size option to a number of rows. An integer `size` is already
    one, and a float is a fraction of `table_rows`, rounded up. Return 0, which means no limit, if
    the number does not exceed the option's `default`.

    Otherwise the default would stop rows with small weights from being separated.
    """
    if not isinstance(size, Integral):
        size = math.ceil(size * table_rows - TIE_TOLERANCE)
    return size if size > default else 0
