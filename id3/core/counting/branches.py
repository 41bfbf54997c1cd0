"""The tests that were chosen at a batch of nodes, and the children that they make."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.counting.counts import Attributes
from id3.core.tree import MISSING, side_of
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
    """The tests chosen at a batch of nodes, sorted by node. The tree search has several at a node.

    A row's answer to a test is its value's code, or its side of the threshold. Each answer has its
    own branch, unless `joins` assigns it to another.
    """

    attributes: Attributes
    node: Array  # For each test, the node's position in the batch.
    attribute: Array  # For each test, the attribute that it reads.
    n_cuts: Array  # For each test, the number of cuts among which it was chosen.
    threshold: Array | None = None  # [2, test]: the codes just below and above it, or -1.
    joins: Array | None = None  # [3, assignment]: a test, an answer, and that answer's branch.

    @cached_property
    def answer_bits(self) -> int:
        """Return the number of bits needed to store the outcome of any of these split tests. An
        outcome is a small integer that stands for a category or for a side of a threshold.
        """
        n_answers = self.attributes.width[self.attribute]
        if self.threshold is not None:
            n_answers[self.attributes.is_numeric[self.attribute]] = MISSING + 1
        largest_answer = n_answers.max(initial=1) - 1
        if self.joins is not None:
            # A fixed split may have a branch for values that the training rows do not have.
            _, joined_answers, _ = self.joins
            largest_answer = max(largest_answer, joined_answers.max())
        return int(largest_answer).bit_length()

    @property
    def n_answer_keys(self) -> int:
        """Return the size of the range of integer keys that identify a split test together with one
        of its outcomes. A key is `(test index << self.answer_bits) + outcome`, so every key is less
        than the result.
        """
        return len(self.node) << self.answer_bits

    def answer_keys(self, test: Array, code: Array) -> Array:
        """Apply a split test to each row, and return an array of the integer keys `(test <<
        self.answer_bits) + outcome`. `test` has the index of each row's test, and `code` has the
        row's integer-encoded value of the tested attribute. The outcome is that value itself or,
        for a numeric attribute, its side of the threshold.
        """
        answer = code
        if self.threshold is not None:
            index = test.astype(np.intp, copy=False)  # Convert once, and not in each lookup.
            is_missing = code == gather(self.attributes.missing_code[self.attribute], index)
            side = side_of(code, gather(self.threshold[0], index), is_missing)
            is_numeric = gather(self.attributes.is_numeric[self.attribute], index)
            answer = side * is_numeric + code * ~is_numeric  # This is faster than np.where.
        return pack_narrow(test, answer, 1 << self.answer_bits, self.n_answer_keys)


class Children(NamedTuple):
    """The child nodes that some tests make, and the answers that lead to each child."""

    # One entry for each child:
    test: Array  # The test that made it.
    counts: ClassCounts
    # One entry for each answer that has a branch, in order:
    branch_answer_key: Array  # The answer key.
    branch_child: Array  # The child that it leads to.

    def child_lookup(self, tests: Tests, chosen: Array) -> Lookup:
        """Return a Lookup (a vectorised dictionary) that tells which child node a row goes to. Each
        key is one integer that identifies one of the split `tests` and its outcome. `chosen` is an
        array of child indices, and the Lookup gives the child's index within `chosen`, or -1 if it
        is not there.
        """
        position = np.full(len(self.test), -1, np.min_scalar_type(-len(chosen) - 1))
        position[chosen] = np.arange(len(chosen))
        return Lookup(self.branch_answer_key, position[self.branch_child], tests.n_answer_keys)


def make_children(tests: Tests, answer_key: Array, label: Array, weight: Array | None) -> Children:
    """Group rows into the child nodes that the split `tests` create, and return a Children record
    with each child's class counts. The other arguments have an element for each row: an integer
    that identifies its test and that test's outcome, its class, and its weight (None if
    unweighted).
    """
    children = _child_for_each_answer(tests, answer_key, label, weight)
    if tests.joins is None:
        return children
    return _merge_joined_children(tests, children, tests.joins)


def _child_for_each_answer(
    tests: Tests, answer_key: Array, label: Array, weight: Array | None
) -> Children:
    """Group rows into one child node for each distinct `answer_key`, and return a Children record
    with each child's class counts. A row's `answer_key` is an integer that identifies one of the
    split `tests` and its outcome for that row. `label` and `weight` have each row's class and
    weight.
    """
    label_bits = tests.attributes.label_bits
    n_keys = tests.n_answer_keys << label_bits
    row_keys = pack_narrow(answer_key, label, 1 << label_bits, n_keys)
    keys, count = count_keys(row_keys, weight, n_keys)
    answer_key = keys >> label_bits
    label = keys & ((1 << label_bits) - 1)

    starts = run_starts(answer_key)
    distinct_keys = answer_key.take(starts).astype(np.int64, copy=False)
    counts = ClassCounts(run_lengths(starts, len(answer_key)), label, count)
    test = distinct_keys >> tests.answer_bits
    return Children(test, counts, distinct_keys, np.arange(len(distinct_keys)))


def _merge_joined_children(tests: Tests, children: Children, joins: Array) -> Children:
    """Merge the child nodes that belong on the same branch, and return a new Children record with
    their class counts added up. `children` has one child for each outcome of each split test. Each
    column of the array `joins` is (test, outcome, branch), and assigns that outcome to that branch.
    """
    joined_test, joined_answer, joined_branch = joins
    joined_keys = pack_int64(joined_test, joined_answer, 1 << tests.answer_bits)
    answer_keys = np.union1d(children.branch_answer_key, joined_keys)

    # An answer's branch has the answer's own number, unless `joins` gives it another.
    test, branch = np.divmod(answer_keys, 1 << tests.answer_bits)
    branch[answer_keys.searchsorted(joined_keys)] = joined_branch
    branch_bits = max(tests.answer_bits, MISSING.bit_length())
    branch_keys, child_of_answer = np.unique((test << branch_bits) + branch, return_inverse=True)

    counts = children.counts
    new_child = child_of_answer[answer_keys.searchsorted(children.branch_answer_key)]
    merged_counts = ClassCounts.of_rows(
        new_child.repeat(counts.present), counts.label, counts.count, tests.attributes.n_classes
    )
    return Children(branch_keys >> branch_bits, merged_counts, answer_keys, child_of_answer)
