"""Subtree raising (Quinlan 1993): drop a test, and send all its rows down its largest branch.

Where no attribute gains more than chance, the winner is often irrelevant, and the real pattern
is then learned again, from fewer rows, under each of its branches. Cutting cannot undo that.
Raising needs the rows themselves and not just counts, so only split="auto" does it.
"""

from dataclasses import replace

import numpy as np

from id3.gain import TIE
from id3.support.arrays import Array, run_starts
from id3.tables.dataset import Dataset
from id3.training.pruning import expected_errors, judge, prune
from id3.tree import LEAF, ClassCounts, Tree

_MOST_ROUNDS = 8


def raise_subtrees(tree: Tree, dataset: Dataset, confidence: float) -> tuple[Tree, Array]:
    """The pruned `tree` simplified further, and the node of `tree` that each node was."""
    origin = np.arange(tree.node_count)
    for _ in range(_MOST_ROUNDS):
        largest = _largest_child(tree)
        if not largest.any():
            break
        dropped = _tests_to_drop(tree, _savings(tree, largest, dataset, confidence))
        if not dropped.any():
            break
        tree, kept = _without(tree, dropped, largest)
        tree = replace(tree, counts=_recount(tree, dataset))
        verdicts = judge(tree, confidence)
        tree, origin = prune(tree, verdicts), origin[kept][verdicts.kept]
    return tree, origin


def _largest_child(tree: Tree) -> Array:
    """For each node, the child that may be raised over it, or 0 if there is none."""
    children = np.lexsort((-tree.counts.rows[1:], tree.parent[1:])) + 1
    first = children[run_starts(tree.parent[children])]
    # A threshold was placed between the values of its own rows, so it stays with them.
    has_threshold = ~np.isnan(tree.threshold)
    for level in tree.levels[:0:-1]:
        np.logical_or.at(has_threshold, tree.parent[level], has_threshold[level].copy())
    largest = np.zeros(tree.node_count, np.intp)
    largest[tree.parent[first]] = first * ((tree.feature[first] != LEAF) & ~has_threshold[first])
    return largest


def _savings(tree: Tree, largest: Array, dataset: Dataset, confidence: float) -> Array:
    """For each node, how many fewer errors to expect with its largest child in its place."""
    cells, n_nodes = dataset.cells(tree.tested_columns), tree.node_count
    verdicts, n_classes = judge(tree, confidence), dataset.attributes.n_classes
    saving = np.where(largest > 0, verdicts.as_subtree - verdicts.as_subtree[largest], -np.inf)

    # Each row climbs to the root, and tries the largest branch of every test where it took another.
    trials = []
    rows, node = np.arange(len(dataset.label)), tree.descend(cells)
    while len(rows := rows[node > 0]):
        node = node[node > 0]
        test = tree.parent[node]
        other = (largest[test] > 0) & (largest[test] != node)
        ends = tree.descend(cells.take(rows[other], axis=1), start=largest[test[other]])
        trials.append((rows[other], test[other] * n_nodes + ends))
        node = test
    rows, places = map(np.concatenate, zip(*trials))
    places, place_of_row = np.unique(places, return_inverse=True)
    test, end = np.divmod(places, n_nodes)

    held = tree.counts.take(end)
    weight = np.ones(len(rows)) if dataset.weight is None else dataset.weight[rows]
    counts = ClassCounts.tallied(
        np.concatenate([held.node, place_of_row]),
        np.concatenate([held.label, dataset.label[rows]]),
        np.concatenate([held.count, weight]),
        n_classes,
    )
    after = expected_errors(counts.rows, counts.rows - counts.largest, confidence)
    # A row that finds no branch would leave the tree with rows that no leaf holds.
    growth = np.where(tree.feature[end] == LEAF, after - verdicts.as_leaf[end], np.inf)
    return saving - np.bincount(test, growth, n_nodes)


def _tests_to_drop(tree: Tree, saving: Array) -> Array:
    """The tests that save the most between them, with none below another."""
    below = np.zeros(tree.node_count)
    for level in tree.levels[:0:-1]:
        np.add.at(below, tree.parent[level], np.maximum(saving[level], below[level]))
    dropped, covered = saving > below + TIE, np.zeros(tree.node_count, bool)
    for level in tree.levels[1:]:
        covered[level] = covered[tree.parent[level]] | dropped[tree.parent[level]]
    return dropped & ~covered


def _without(tree: Tree, dropped: Array, largest: Array) -> tuple[Tree, Array]:
    """The new tree, numbered level by level but not yet recounted, and its nodes' old numbers."""
    stand_in = np.where(dropped, largest, np.arange(tree.node_count))
    nodes, parents, number = [int(stand_in[0])], [-1], np.full(tree.node_count, -1)
    for position, node in enumerate(nodes):  # the list grows as it is read
        for child in tree.children(node):
            number[child] = len(nodes)
            nodes.append(int(stand_in[child]))
            parents.append(position)
    kept, parent, target = np.array(nodes), np.array(parents), number[tree.branch_child]
    branches = (target >= 0).nonzero()[0]
    branches = branches[parent[target[branches]].argsort(kind="stable")]
    tests = tree.feature[kept], tree.threshold[kept], tree.threshold_digits[kept]
    ways = target[branches], tree.branch_code[branches]
    return Tree(parent, *tests, tree.counts.take(kept), *ways), kept


def _recount(tree: Tree, dataset: Dataset) -> ClassCounts:
    n_classes = dataset.attributes.n_classes
    ends = tree.descend(dataset.cells(tree.tested_columns))
    at_ends = ClassCounts.tallied(ends, dataset.label, dataset.weight, n_classes)
    node, label, count = np.unique(ends).repeat(at_ends.present), at_ends.label, at_ends.count
    parts = []
    while len(node):  # a leaf's rows count at every node above it
        parts.append((node, label, count))
        node, label, count = tree.parent[node[node > 0]], label[node > 0], count[node > 0]
    node, label, count = map(np.concatenate, zip(*parts))
    return ClassCounts.tallied(node, label, count, n_classes).rounded()
