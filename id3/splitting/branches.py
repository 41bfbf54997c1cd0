"""Carrying out the chosen tests: the branches that they make, and the classes down each."""

from typing import NamedTuple

import numpy as np

from id3.arrays import Array, Lookup, offsets, run_lengths, run_starts, tally
from id3.counting.counts import Attributes, Routes, TestedRows
from id3.splitting.chooser import Choice
from id3.splitting.thresholds import between
from id3.tree import LEAF, MISSING, ClassCounts


class Tests(NamedTuple):
    """The test at each node of a batch."""

    attribute: Array
    cut: Array  # the last code on the low side of the threshold, or -1
    threshold: Array
    threshold_digits: Array


class Children(NamedTuple):
    parent: Array
    counts: ClassCounts
    branch_child: Array
    branch_code: Array
    branch_slot: Array
    row_slot: Array
    n_slots: int

    def routes(self, tests: Tests, growing: Array) -> Routes:
        """The way to the children that are still `growing`, which are numbered afresh."""
        number = np.full(len(self.parent), -1)
        number[growing] = np.arange(len(growing))
        onward = number[self.branch_child]
        return Routes(
            tests.attribute,
            tests.cut,
            self.parent[self.branch_child],
            self.branch_code,
            onward,
            self.row_slot,
            Lookup(self.branch_slot, onward, self.n_slots),
            self.counts.rows[growing],
        )


def chosen_tests(choice: Choice, attributes: Attributes) -> Tests:
    attribute, n_nodes = choice.attribute, len(choice.attribute)
    cut, above = np.full((2, n_nodes), -1)
    threshold, digits = np.full(n_nodes, np.nan), np.zeros(n_nodes, np.int8)
    for scores in choice.scores:
        if scores.thresholds is not None:
            position, node = (scores.attributes[:, None] == attribute).nonzero()
            cut[node] = scores.thresholds.low[position, node]
            above[node] = scores.thresholds.high[position, node]
    if len(node := (cut >= 0).nonzero()[0]):
        threshold[node], digits[node] = between(attributes, attribute[node], cut[node], above[node])
    return Tests(attribute, cut, threshold, digits)


def divide(tested: TestedRows, tests: Tests, choice: Choice, attributes: Attributes) -> Children:
    """Make a child for each branch that some row takes."""
    width, code = attributes.width[tests.attribute], tested.value
    if (by_threshold := tests.cut >= 0).any():
        cut = tests.cut.take(tested.node)
        is_missing = code == (width - 1).take(tested.node)
        code = np.where(cut >= 0, (code > cut).view(np.uint8) + is_missing, code)
        width[by_threshold] = MISSING + 1
    if (stopped := tests.attribute == LEAF).any():
        code = np.where(stopped.take(tested.node), 0, code)
        width[stopped] = 1

    # Each code at each node has a slot, so that one tally counts every branch of the batch.
    first_slot = offsets(width)
    n_slots, label_bits = int(first_slot[-1]), (attributes.n_classes - 1).bit_length()
    row_slot = first_slot.take(tested.node)
    row_slot += code
    keys = row_slot << label_bits
    keys += tested.label
    keys, count = tally(keys, tested.weight, n_slots << label_bits)
    if stopped.any():
        kept = ~stopped[first_slot.searchsorted(keys >> label_bits, side="right") - 1]
        keys, count = keys[kept], count[kept]
    slot, label = keys >> label_bits, keys & ((1 << label_bits) - 1)

    starts = run_starts(slot)
    branch_slot, present = slot[starts], run_lengths(starts, len(slot))
    parent = np.arange(len(width)).repeat(np.diff(branch_slot.searchsorted(first_slot)))
    children = Children(
        parent,
        ClassCounts(present, label, count),
        np.arange(len(starts)),
        branch_slot - first_slot[parent],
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
