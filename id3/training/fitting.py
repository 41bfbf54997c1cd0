"""From encoded rows to a model: settle the kind of split, grow the tree, prune it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from id3.builder import Observer, grow
from id3.counting.memory import MemoryRows
from id3.gain import TIE
from id3.model import Model
from id3.options import Options
from id3.support import progress
from id3.support.arrays import Array
from id3.tables.dataset import Dataset
from id3.training.pruning import judge, prune
from id3.training.raising import raise_subtrees
from id3.training.validation import held_out
from id3.tree import Tree

FOLDS = 5


class Validation(NamedTuple):
    accuracy: Array  # on each fold
    majority_accuracy: Array
    rows: Array
    leaves: float


def train(dataset: Dataset, options: Options, validation: object = None) -> Model:
    split = settle_split(dataset, options)
    tree, _ = simplify(grow_unpruned(dataset, replace(options, split=split)), dataset, options)
    return Model(dataset.schema, tree, options, split)


def simplify(grown: Tree, dataset: Dataset, options: Options) -> tuple[Tree, Array]:
    """The final tree, and the node of the grown one that each of its nodes was."""
    if not options.prune:
        return grown, np.arange(grown.node_count)
    verdicts = judge(grown, options.confidence)
    tree, origin = prune(grown, verdicts), verdicts.kept.nonzero()[0]
    if options.split == "auto":
        progress.report("Raising subtrees")
        tree, kept = raise_subtrees(tree, dataset, options.confidence)
        origin = origin[kept]
    return tree, origin


def grow_unpruned(dataset: Dataset, options: Options, observer: Observer | None = None) -> Tree:
    return grow(rows_at_root(dataset), dataset.class_counts(), options, observer)


def rows_at_root(dataset: Dataset) -> MemoryRows:
    node = np.zeros(len(dataset.label), np.int8)
    return MemoryRows(dataset.attributes, dataset.codes, dataset.label, dataset.weight, node)


def settle_split(dataset: Dataset, options: Options) -> str:
    """What split="auto" comes to: the kind that does better in cross-validation."""
    if options.split != "auto":
        return options.split
    attributes = dataset.attributes
    could_differ = (attributes.width[~attributes.is_numeric] > 2).any()
    if not could_differ or len(dataset.label) < 2:
        return "multiway"
    multiway = cross_validate(dataset, replace(options, split="multiway"))
    binary = cross_validate(dataset, replace(options, split="binary"))
    lead = multiway.accuracy - binary.accuracy
    if not lead.any():
        return "multiway" if multiway.leaves <= binary.leaves else "binary"
    # Groups are the safer bet, as they spread the rows less thinly, so a narrow lead is not enough.
    return "multiway" if lead.mean() > lead.std(ddof=1) / len(lead) ** 0.5 + TIE else "binary"


def cross_validate(dataset: Dataset, options: Options) -> Validation:
    weight = 1 if dataset.weight is None else dataset.weight
    results = []
    for fold, test_weight in enumerate(held_out(dataset, FOLDS), 1):
        with progress.stage(f"Trying {options.split} splits on fold {fold} of {FOLDS}"):
            tree = train(dataset.weighted(weight - test_weight), options).tree
        rows = test_weight.nonzero()[0]
        test, majority = dataset.take(rows), tree.counts.majority
        predicted = majority[tree.descend(test.cells(tree.tested_columns))]
        right = [predicted == test.label, majority[0] == test.label]
        shares = np.average(right, axis=1, weights=test_weight[rows])
        results.append((*shares, test_weight.sum(), tree.n_leaves))
    accuracy, majority_accuracy, tested, leaves = np.transpose(results)
    return Validation(accuracy, majority_accuracy, tested, leaves.mean())
