"""Packed keys that pass 2**31, which must hold where NumPy's own integers have 32 bits."""

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.counting.branches import Tests as NodeTests
from id3.core.counting.branches import make_children
from id3.core.counting.counts import Attributes, SparseCounts
from id3.core.splitting.significance import chi_square
from id3.core.tree import LEAF, Tree

MANY = 70_000  # Its square exceeds 2**32.
EACH = np.arange(MANY)
ONES = np.ones(MANY, np.intp)


def test_counts_of_many_nodes_and_classes():
    counts = ClassCounts.of_rows(EACH, EACH[::-1], None, MANY)
    assert counts.label.tolist() == EACH[::-1].tolist()


def test_regrouping_many_values_at_many_nodes():
    cells = SparseCounts(np.array([0]), EACH, 0 * EACH, EACH % 2, ONES).regrouped(EACH[::-1])
    assert cells.pair.tolist() == EACH.tolist()
    assert cells.value.tolist() == EACH[::-1].tolist()


def test_chi_square_of_many_values_at_many_nodes():
    value = np.tile([0, MANY], MANY)
    found = chi_square(
        SparseCounts(np.array([0]), EACH.repeat(2), value, value // MANY, ONES.repeat(2))
    )
    assert set(found.statistic.round(9)) == {2}
    assert set(found.freedom) == {1}


def test_branches_of_many_values_at_many_nodes():
    no, none = np.array([False]), np.array([-1])
    attributes = Attributes(np.array([0]), np.array([MANY]), no, no, none, none, [], 2)
    for joins in None, np.stack([EACH, EACH, ONES]):
        tests = NodeTests(attributes, EACH, 0 * EACH, ONES, joins=joins)
        keys = tests.answer_keys(EACH, EACH)
        children = make_children(tests, keys, EACH % 2, None)
        assert children.test.tolist() == EACH.tolist()
        assert children.child_lookup(tests, EACH)(keys).tolist() == EACH.tolist()


def test_descending_by_a_high_code_at_many_nodes():
    parent = np.concatenate([[-1], 0 * EACH, EACH + 1])
    feature = np.concatenate([[0], ONES, LEAF * ONES])
    nodes = np.arange(len(parent))
    counts = ClassCounts(np.ones_like(nodes), 0 * nodes, np.ones_like(nodes))
    code = np.concatenate([EACH, MANY * ONES])
    tree = Tree(parent, feature, np.nan * nodes, 0 * nodes, counts, nodes[1:], code)
    assert tree.descend(np.stack([EACH, MANY * ONES])).tolist() == nodes[-MANY:].tolist()
