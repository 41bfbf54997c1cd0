"""What a small tree costs, and how far the search looks for the cheapest. Its constants are here.

A tree costs its errors, plus the bits that it takes to name its tests and to send its leaves'
classes. The builder grows a few tests at each node, and knapsack.py then picks the tree.
(After Blanc and others, 2023, and Kohler and others, 2025.)
"""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from id3.core.counting.nodes import Nodes
from id3.core.description_length import MOST_BINS, cut_bits, split_bits
from id3.core.driver import GrownNodes
from id3.core.gain import TIE_TOLERANCE
from id3.core.plan import Plan
from id3.core.tree import ClassCounts
from id3.support.arrays import Array


class Reach(NamedTuple):
    """How far a search looks ahead."""

    widths: tuple[int, ...]  # how many tests it tries at each of the first depths
    faith: int  # down to this depth, a test need gain nothing at once


# Looking far pays only where the class is a formula of columns with few values, or costs nothing.
_VALUES_IN_LOGIC = 12
_CELLS_IN_A_TINY_TABLE = 2_000
# By the most cells that the table may have:
_REACH_FOR_LOGIC = {
    400_000: Reach((6, 4, 3, 2), 6),
    1_500_000: Reach((4, 3, 2), 6),
    6_000_000: Reach((3, 2), 6),
}
_REACH = {6_000_000: Reach((3, 2), 3)}
_NO_REACH = Reach((), 3)
# Each class adds to the work at every node, so a large table with several tries fewer splits.
_SEVERAL_CLASSES = 6
_REACH_FOR_SEVERAL_CLASSES = {400_000: Reach((3, 2), 3), 6_000_000: Reach((3,), 3)}
# So many classes take so deep a tree that the choice at its top matters little.
_MANY_CLASSES = 12
_REACH_FOR_MANY_CLASSES = {6_000_000: Reach((2,), 3)}

_ROWS_TO_JUDGE_CHANCE = 50
_BITS_OF_HOPE = 2  # that a deep test must gain at once, with two classes
_BITS_BY_CHANCE = 0.72  # 1 / (2 ln 2): what a test gains on noise, for each class past the first
_BITS_OF_DOUBT = 2  # that a whole tree must save, besides those that name it
_WHOLE_TIMES = (86_400, 3600, 900, 60, 1)  # in seconds


class Costs(NamedTuple):
    """The terms of the objective, for all that was grown."""

    errors: Array  # of each node, as a leaf
    sending: Array  # the bits that its classes take
    naming: Array  # the bits that each test is charged
    proof: Array  # what it is charged when the whole tree must show that it is more than chance
    doubt: float  # what that whole tree must save besides

    def with_noise(self, noise: float) -> "Costs":
        """Eased charges would let noise be memorised, so they rise with its share."""
        least = min(2 * noise, 1) ** 3 * (self.proof + 1)  # a bit names a leaf's code
        return self._replace(naming=np.maximum(self.naming, least))


@dataclass(frozen=True, eq=False)
class SearchPlan(Plan):
    """The plan of a search: two-way tests, a few at a node, each charged for its name."""

    missing_joins_a_side = True

    @staticmethod
    def of(plan: Plan) -> "SearchPlan":
        deepest = min(plan.max_depth, (plan.options.max_leaf_nodes or math.inf) - 1)
        return SearchPlan(**vars(replace(plan, two_way=True, max_depth=deepest)))

    def width_at(self, depth: int) -> int:
        widths = self._reach.widths[depth - self.top :]
        return widths[0] if widths else 1

    @cached_property
    def _reach(self) -> Reach:
        attributes = self.attributes
        cells = self.rows * len(attributes)
        n_values = attributes.width - (attributes.blank >= 0)
        reaches = _REACH
        if n_values.max(initial=0) <= _VALUES_IN_LOGIC or cells <= _CELLS_IN_A_TINY_TABLE:
            reaches = _REACH_FOR_LOGIC
        elif attributes.n_classes > _MANY_CLASSES:
            reaches = _REACH_FOR_MANY_CLASSES
        elif attributes.n_classes > _SEVERAL_CLASSES:
            reaches = _REACH_FOR_SEVERAL_CLASSES
        return next((each for most, each in reaches.items() if cells <= most), _NO_REACH)

    @property
    def most_bins(self) -> int | None:
        """A blank that goes with the commonest value must meet the same value in both counts."""
        return None if self.keeps_details or self.options.missing == "common" else MOST_BINS

    def threshold(self, attribute: Array, below: Array, middle: Array, above: Array) -> Array:
        are_times = self.is_time[attribute].tolist()
        found = map(roundest_between, below.tolist(), middle.tolist(), above.tolist(), are_times)
        return np.fromiter(found, float)

    @property
    def ranks_by_ratio(self) -> bool:
        """Gain overlooks a test that marks off one class of a few rows, which takes a leaf."""
        has_small_classes = self.attributes.n_classes > 2 and self._strictness < 1
        return has_small_classes and self.options.max_leaf_nodes is None

    @property
    def charges(self) -> bool:
        return True

    def charge(self, n_cuts: Array, nodes: Nodes) -> Array:
        """Half the bits that name the cut, since that is what must be repaid."""
        bits = cut_bits(n_cuts, self.attributes.is_ordered[:, None])
        return self._strictness * bits / 2 / nodes.counts.rows

    def gains_too_little(self, gain: Array, net_gain: Array, nodes: Nodes) -> Array:
        """Deep in a search, a test must gain something at once, or noise is split to the end."""
        too_little = gain < self.options.min_gain - TIE_TOLERANCE
        if nodes.depth - self.top < self._reach.faith:
            return too_little
        # The best of many tests gains about two standard deviations more than one does by chance.
        more_classes = nodes.counts.present - 2
        hope = _BITS_OF_HOPE + _BITS_BY_CHANCE * more_classes + 2 * np.sqrt(more_classes)
        return too_little | (net_gain * nodes.counts.rows < self._strictness * hope)

    @property
    def _strictness(self) -> float:
        """How fully a test is charged. A small table of many classes has few rows of each."""
        n_classes = self.attributes.n_classes
        rows_of_each = self.rows / n_classes if n_classes > 2 else self.rows
        return min(rows_of_each / _ROWS_TO_JUDGE_CHANCE, 1)

    def costs(self, growth: GrownNodes) -> Costs:
        weighted = growth.counts.weighted(self.class_weight)
        errors = (weighted.rows - weighted.largest) * (growth.counts.rows[0] / weighted.rows[0])
        is_ordered = self.attributes.is_ordered[growth.attribute]
        bits = split_bits(len(self.attributes), growth.n_cuts, is_ordered)
        # A textbook's few rows could never prove a tree.
        wariness = min(self.rows / _ROWS_TO_JUDGE_CHANCE, 1)
        doubt = _BITS_OF_DOUBT + math.log2(len(growth.tips))
        sending = _bits_to_send(growth.counts)
        return Costs(errors, sending, self._strictness * bits, wariness * bits, wariness * doubt)


def _bits_to_send(counts: ClassCounts) -> Array:
    """What each node's classes take to send to someone who learns their rates on the way.

    The shorter of two codes is taken: one expects few classes at a node, and one an even mix.
    """
    n_classes = counts.present.item(0)
    nats = []
    for prior in {1 / n_classes, max(n_classes - 1, 1) / 2}:
        by_class = _log_gamma(counts.count + prior) - math.lgamma(prior)
        in_all = _log_gamma(counts.rows + prior * n_classes) - math.lgamma(prior * n_classes)
        nats.append(in_all - np.add.reduceat(by_class, counts.bounds[:-1]))
    return np.asarray(np.min(nats, axis=0) / math.log(2))


def _log_gamma(numbers: Array) -> Array:
    distinct, position = np.unique(numbers, return_inverse=True)
    return np.array(list(map(math.lgamma, distinct.tolist())))[position]


def roundest_between(below: float, middle: float, above: float, is_time: bool = False) -> float:
    """The roundest number that is at least `below` and less than `above`.

    Of equally round ones, it is the nearest to the middle. Times are in seconds.

    >>> roundest_between(5, 5.5, 6), roundest_between(20.575, 20.825, 21.075)
    (5.0, 21.0)
    """
    if math.isfinite(below) and above == math.inf:
        return float(math.ceil(below))
    gap = above - below
    if not 0 < gap < 1e300:
        return middle
    # A larger power of ten has no multiple here that the first of these lacks.
    power = Fraction(10) ** math.floor(math.log10(gap))
    steps = [10 * power, 5 * power, power, power / 2]
    if is_time:
        steps = [*map(Fraction, _WHOLE_TIMES), *steps]
    # In 32 bits 0.4 is a little over 0.4, which must not put it above a threshold of 0.4.
    limit = above - min(gap / 4, abs(above) * 2**-23)
    for step in steps:
        lower = Fraction(middle) // step * step
        fitting = [each for each in (float(lower), float(lower + step)) if below <= each < limit]
        if fitting:
            return min(fitting, key=lambda each: abs(each - middle))
    return below
