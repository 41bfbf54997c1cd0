"""Tests, and the children that they make."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from id3.core.counting.counts import Attributes
from id3.core.tree import MISSING, ClassCounts, side_of
from id3.support.arrays import (
    Array,
    Lookup,
    gather,
    pack_int64,
    pack_narrow,
    run_lengths,
    run_starts,
)
from id3.support.histograms import count_keys


@dataclass(frozen=True, eq=False)
class Tests:
    """Tests of one attribute each, in the order of their nodes. A search tries several at a node.

    A row's answer is its value's code or, at a threshold, its side. Each answer is a branch of
    its own, unless `joins` gives it another.
    """

    attributes: Attributes
    node: Array
    attribute: Array
    n_cuts: Array  # that it was picked from
    threshold: Array | None = None  # [2, test]: the codes just below and above it, or -1
    joins: Array | None = None  # [3, entry]: a test, an answer, and its branch

    @cached_property
    def answer_bits(self) -> int:
        width = self.attributes.width[self.attribute]
        if self.threshold is not None:
            width[self.attributes.is_numeric[self.attribute]] = MISSING + 1
        last = width.max(initial=1) - 1
        if self.joins is not None:  # an outline may give a way to values that training lacks
            last = max(last, self.joins[1].max())
        return int(last).bit_length()

    @property
    def n_slots(self) -> int:
        return len(self.node) << self.answer_bits

    def slots(self, test: Array, code: Array) -> Array:
        """For rows that meet these tests with these codes: a number for the test and answer."""
        if self.threshold is not None:
            index = test.astype(np.intp, copy=False)  # once, rather than in each look-up
            is_blank = code == gather(self.attributes.blank[self.attribute], index)
            side = side_of(code, gather(self.threshold[0], index), is_blank)
            is_numeric = gather(self.attributes.is_numeric[self.attribute], index)
            code = side * is_numeric + code * ~is_numeric
        return pack_narrow(test, code, 1 << self.answer_bits, self.n_slots)


class Children(NamedTuple):
    # For each child:
    test: Array
    counts: ClassCounts
    # For each way down, in order:
    branch_slot: Array
    branch_child: Array

    def onward(self, tests: Tests, chosen: Array) -> Lookup:
        """From a slot to its child's position among those `chosen`, or -1."""
        position = np.full(len(self.test), -1, np.min_scalar_type(-len(chosen) - 1))
        position[chosen] = np.arange(len(chosen))
        return Lookup(self.branch_slot, position[self.branch_child], tests.n_slots)


def make_children(tests: Tests, slot: Array, label: Array, weight: Array | None) -> Children:
    """A child for each branch that some row takes, given each row's slot and class."""
    label_bits = (tests.attributes.n_classes - 1).bit_length()
    span = tests.n_slots << label_bits
    keys, count = count_keys(pack_narrow(slot, label, 1 << label_bits, span), weight, span)
    slot = keys >> label_bits
    label = keys & ((1 << label_bits) - 1)
    starts = run_starts(slot)
    taken = slot.take(starts).astype(np.int64, copy=False)
    present = run_lengths(starts, len(slot))
    if tests.joins is None:
        counts = ClassCounts(present, label, count)
        return Children(taken >> tests.answer_bits, counts, taken, np.arange(len(taken)))

    test, answer, branch = tests.joins
    joined = pack_int64(test, answer, 1 << tests.answer_bits)
    branch_bits = max(tests.answer_bits, 2)
    branch_slot = np.union1d(taken, joined)
    test, way_branch = np.divmod(branch_slot, 1 << tests.answer_bits)
    way_branch[branch_slot.searchsorted(joined)] = branch
    places, branch_child = np.unique((test << branch_bits) + way_branch, return_inverse=True)
    child = branch_child[branch_slot.searchsorted(taken)].repeat(present)
    counts = ClassCounts.tallied(child, label, count, tests.attributes.n_classes)
    return Children(places >> branch_bits, counts, branch_slot, branch_child)
