"""The user's options, made definite for one table."""

import math
from dataclasses import dataclass, replace
from numbers import Integral
from typing import ClassVar, NamedTuple, Self

import numpy as np

from id3.core.counting.counts import Attributes
from id3.core.counting.nodes import Nodes
from id3.core.description_length import FREE_VALUES
from id3.core.gain import IMPURITIES, TIE_TOLERANCE, Impurity, entropy
from id3.core.options import Options
from id3.core.tree import ClassCounts
from id3.support.arrays import Array


class BranchSizeLimit(NamedTuple):
    """The least that a branch may hold, if it holds anything."""

    least: float
    class_weight: Array | None  # None counts rows

    def is_broken_by(self, size: Array) -> Array:
        return (size > 0) & (
            size < self.least * (1 - TIE_TOLERANCE)
        )  # weights get the benefit of rounding


@dataclass(frozen=True, eq=False)
class Plan:
    """How to grow a greedy tree. A search has a plan of its own, in search/objective.py."""

    options: Options
    attributes: Attributes
    is_time: Array  # Which attributes hold seconds, whose round thresholds are whole hours or days.
    impurity: Impurity
    class_weight: Array | None
    two_way: bool  # categories go into two groups, rather than a branch each
    rows: float
    max_depth: float
    least_to_split: float
    limits: list[BranchSizeLimit]
    top: int = 0  # the depth at which the learner took over from an outline
    asked: int | None = None  # the attribute that the user wants tested there
    keeps_details: bool = False  # the figures that only the worked steps want

    missing_joins_a_side: ClassVar[bool] = False  # at a threshold, rather than have a branch

    def starting_at(self, depth: int, asked: int | None, is_last: bool) -> Self:
        """For a node that an outline leaves to the learner, perhaps naming its attribute."""
        max_depth = self.max_depth
        if asked is not None:
            max_depth = depth + 1 if is_last else max(max_depth, depth + 1)
        return replace(self, top=depth, asked=asked, max_depth=max_depth)

    def width_at(self, depth: int) -> int:
        """How many tests to try at a node."""
        return 1

    @property
    def most_bins(self) -> int | None:
        """If numbers compete in bins, how many. A winner's cut is exact all the same."""
        return None

    def threshold(self, attribute: Array, below: Array, middle: Array, above: Array) -> Array:
        """The numbers to write for cuts between these neighbours."""
        return middle

    @property
    def ranks_by_ratio(self) -> bool:
        return self.options.criterion == "gain_ratio"

    @property
    def needs_split_info(self) -> bool:
        return self.ranks_by_ratio or self.keeps_details

    @property
    def charges(self) -> bool:
        """Whether a test pays for having been picked from many. Bits come only off bits."""
        return self.options.prune and self.impurity is entropy

    def charge(self, n_cuts: Array, nodes: Nodes) -> Array:
        """Quinlan's (1996) charge for a threshold. In a grouping, one bit places each value."""
        for_cut = np.log2(np.maximum(n_cuts, 1))
        for_groups = np.maximum(n_cuts + 1 - FREE_VALUES, 0)
        bits = np.where(self.attributes.is_ordered[:, None], for_cut, for_groups)
        return bits / nodes.counts.weighted(self.class_weight).rows

    def gains_too_little(self, gain: Array, net_gain: Array, nodes: Nodes) -> Array | None:
        """Which tests do, if any could. The net gain is what the charge leaves."""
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
    """`root` has the table's class counts. If split="auto", it must be settled afterwards."""
    rows = weight = root.rows.item(0)
    if class_weight is not None:
        class_rows = root.at_root(attributes.n_classes)
        # Small class weights are scaled up, as small row weights are.
        class_weight = class_weight / min(class_weight @ class_rows / rows, 1)
        weight = class_weight @ class_rows

    def in_rows(size: float, no_limit: int) -> float:
        """The defaults are no limit at all, so that rows of little weight may be parted."""
        size = size if isinstance(size, Integral) else math.ceil(size * rows - TIE_TOLERANCE)
        return size if size > no_limit else 0

    limits = [
        BranchSizeLimit(in_rows(options.min_samples_leaf, 1), None),
        BranchSizeLimit(options.min_weight_fraction_leaf * weight, class_weight),
    ]
    max_depth = math.inf if options.max_depth is None else options.max_depth
    return Plan(
        options,
        attributes,
        is_time,
        IMPURITIES[options.criterion],
        class_weight,
        options.split == "binary",
        rows,
        max_depth if attributes else 0,
        in_rows(options.min_samples_split, 2) * (1 - TIE_TOLERANCE),
        [limit for limit in limits if limit.least],
    )
