"""Carrying out the chosen tests: the branches that they make, and the classes down each."""

from typing import NamedTuple

import numpy as np

from id3.counting.counts import Attributes, Routes, TestedRows, Tests
from id3.splitting.chooser import Choice
from id3.support.arrays import Array, Lookup, run_lengths, run_starts, two_digits
from id3.support.histograms import tally
from id3.tree import LEAF, MISSING, ClassCounts

_NO_NODES = np.zeros(0, np.intp)


class Children(NamedTuple):
    """The children of a batch. A slot is a number for one code at one node."""

    # For each child:
    parent: Array
    counts: ClassCounts
    # For each branch:
    branch_child: Array
    branch_code: Array
    branch_slot: Array
    # For each row:
    row_slot: Array
    n_slots: int

    def routes(self, tests: Tests, growing: Array, rows: Array, spent: int | None) -> Routes:
        """The way to the children that are still `growing`, which are numbered afresh."""
        number = np.full(len(self.parent), -1, np.min_scalar_type(-len(growing) - 1))
        number[growing] = np.arange(len(growing))
        onward = number[self.branch_child]
        return Routes(
            tests,
            self.parent[self.branch_child],
            self.branch_code,
            onward,
            self.row_slot,
            Lookup(self.branch_slot, onward, self.n_slots),
            rows,
            spent,
        )


def chosen_tests(choice: Choice) -> Tests:
    parts = []
    for scores in choice.scores:
        if (best := scores.thresholds) is not None:
            position, node = (scores.attributes[:, None] == choice.attribute).nonzero()
            parts.append((node, best.low[position, node], best.high[position, node]))
    return Tests(choice.attribute, *(np.hstack(parts) if parts else [_NO_NODES] * 3))


def divide(tested: TestedRows, tests: Tests, choice: Choice, attributes: Attributes) -> Children:
    """Make a child for each branch that some row takes."""
    width, code = attributes.width[tests.attribute], tested.value
    if len(tests.at_threshold):
        cut = tests.cuts().take(tested.node)
        is_missing = code == (width - 1).take(tested.node)
        # AT_MOST is 0 and ABOVE 1. The missing code is above every cut, so it makes 2.
        code = np.where(cut >= 0, (code > cut).view(np.uint8) + is_missing, code)
        width[tests.at_threshold] = MISSING + 1
    stopped = tests.attribute == LEAF
    if some_stopped := np.count_nonzero(stopped):
        code = np.where(stopped.take(tested.node), 0, code)
        width[stopped] = 1

    # Each code at each node has a slot, so that one tally counts every branch of the batch.
    code_bits = int(width.max() - 1).bit_length()
    label_bits = (attributes.n_classes - 1).bit_length()
    n_slots = len(width) << code_bits
    row_slot = two_digits(tested.node, code, 1 << code_bits, n_slots)
    keys = two_digits(row_slot, tested.label, 1 << label_bits, n_slots << label_bits)
    keys, count = tally(keys, tested.weight, n_slots << label_bits)
    if some_stopped:
        kept = ~stopped.take(keys >> (code_bits + label_bits))
        keys, count = keys[kept], count[kept]
    slot, label = keys >> label_bits, keys & ((1 << label_bits) - 1)

    starts = run_starts(slot)
    branch_slot = slot.take(starts).astype(np.intp, copy=False)
    children = Children(
        branch_slot >> code_bits,
        ClassCounts(run_lengths(starts, len(slot)), label, count),
        np.arange(len(starts)),
        branch_slot & ((1 << code_bits) - 1),
        branch_slot,
        row_slot,
        n_slots,
    )
    grouped = any(scores.groups is not None for scores in choice.scores)
    return _merge_groups(children, tests, choice, attributes.n_classes) if grouped else children


def _merge_groups(children: Children, tests: Tests, choice: Choice, n_classes: int) -> Children:
    """Turn a child for each value into a child for each group."""
    side, n_nodes = children.branch_code.copy(), len(tests.attribute)
    for scores in choice.scores:
        if scores.groups is not None:
            won = (scores.attributes[:, None] == tests.attribute).ravel()
            entries = won[scores.groups.table].nonzero()[0]
            node = scores.groups.table[entries] % n_nodes
            in_second = scores.groups.in_second[entries[node.argsort(kind="stable")]]
            side[won.reshape(-1, n_nodes).any(axis=0)[children.parent]] = in_second
    sides = MISSING + 1
    places, child = np.unique(children.parent * sides + side, return_inverse=True)
    counts = children.counts
    merged = ClassCounts.tallied(child[counts.node], counts.label, counts.count, n_classes)
    return children._replace(parent=places // sides, counts=merged, branch_child=child)
