"""Trying a learner on rows that it has not seen: the folds, and the one cross-validation."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from id3.model import Model
from id3.support import progress
from id3.support.arrays import Array, run_lengths, run_starts, running_sum
from id3.support.errors import InputError, quote
from id3.support.histograms import tally
from id3.support.values import Value
from id3.tables.dataset import Dataset
from id3.tables.raw import RawColumn

FOLDS = 5
ROWS_FOR_ONE_FOLD = 100_000  # past this, one fold alone measures accuracy to 0.4 points
_SEED = 1
_MOST_CARDS = 10**9  # that NumPy draws from

# Some columns of the rows to classify, as Tree.descend takes them.
Cells = Callable[[Sequence[int]], tuple[Array, Array | None]]


class Classifier(NamedTuple):
    """A fitted tree, whoever made it."""

    descend: Callable[[Cells], Array]  # the node where each row ends
    label: Array  # of each node
    probability_of: Callable[[int], Array]  # a class's, at each node
    majority: int  # training's commonest class
    leaves: int
    depth: int


Learner = Callable[[Dataset], Classifier]


class Trial(NamedTuple):
    """A classifier, and what became of the rows that it was tried on."""

    classifier: Classifier
    node: Array
    truth: Array
    weight: Array
    fit_seconds: float = 0.0
    weight_of_a_witness: float = 1.0  # a heavy row is no more evidence than a light one

    @property
    def predicted(self) -> Array:
        return self.classifier.label[self.node]

    @property
    def accuracy(self) -> float:
        return float(np.average(self.predicted == self.truth, weights=self.weight))

    @property
    def leaves(self) -> int:
        return self.classifier.leaves

    def tallied(self) -> "Trial":
        """With the rows of one class at one node taken together."""
        n_nodes = len(self.classifier.label)
        keys = self.truth.astype(np.intp) * n_nodes + self.node
        keys, weight = tally(keys, self.weight, int(keys.max()) + 1)
        return self._replace(node=keys % n_nodes, truth=keys // n_nodes, weight=weight)


def as_classifier(model: Model) -> Classifier:
    tree = model.tree

    def descend(cells: Cells) -> Array:
        return tree.descend(*cells(tree.tested_columns))

    return Classifier(
        descend,
        model.label,
        model.probability_of,
        model.commonest,
        tree.n_leaves,
        tree.max_depth,
    )


def cross_validate(dataset: Dataset, learn: Learner, folds: Sequence[Array]) -> list[Trial]:
    """For each fold, learn from the other rows, and classify the fold's."""
    weight, trials = 1 if dataset.weight is None else dataset.weight, []
    witness = 1.0 if dataset.is_counted else float(np.average(weight, weights=weight * 1.0))
    for number, held in enumerate(folds, 1):
        with progress.stage(f"Fold {number} of {len(folds)}"):
            classifier, seconds = timed(learn, dataset.weighted(weight - held))
        rows = held.nonzero()[0]
        test = dataset.take(rows)
        ends = classifier.descend(partial(_cells_of, test))
        trials.append(Trial(classifier, ends, test.label, held[rows], seconds, witness))
    return trials


def timed(learn: Learner, dataset: Dataset) -> tuple[Classifier, float]:
    start = time.perf_counter()
    return learn(dataset), time.perf_counter() - start


def _cells_of(dataset: Dataset, columns: Sequence[int]) -> tuple[Array, None]:
    return dataset.cells(columns), None


def deal(dataset: Dataset, n_folds: int | None = None, as_repeats: bool = False) -> list[Array]:
    """For each fold, how much of each row's weight it holds out.

    Each fold draws its share of each class at random, as from a pack of cards. A row is one card,
    or it would meet itself in training; but a whole weight is that many cards in a table of
    counts, or if `as_repeats`. The pack is sorted first, so the order of the rows does not matter.
    Unless `n_folds` is given, a large table gets only the first of five.
    """
    weight = np.ones(len(dataset.label), np.int64) if dataset.weight is None else dataset.weight
    is_whole = weight.dtype.kind == "i" and weight.sum() < _MOST_CARDS
    is_whole &= dataset.weight is None or as_repeats or dataset.is_counted
    fingerprint = _fingerprints(dataset)
    order = np.lexsort(
        (fingerprint, dataset.label) if is_whole else (weight, fingerprint, dataset.label)
    )
    cards = weight[order] if is_whole else np.ones(len(order), np.int64)

    # Rows that are alike are drawn as one kind of card, so that repeats are dealt as weights are.
    kinds = run_starts(fingerprint[order]) if is_whole else np.arange(len(order))
    n_alike, left = run_lengths(kinds, len(order)), np.add.reduceat(cards, kinds)
    classes = np.split(np.arange(len(kinds)), run_starts(dataset.label[order[kinds]])[1:])
    dealt_before = np.cumsum([0] + [left[each].sum() for each in classes])
    n_parts = min(n_folds or FOLDS, dealt_before[-1])
    one_will_do = n_folds is None and len(order) > ROWS_FOR_ONE_FOLD

    chance, folds = np.random.default_rng(_SEED), []
    for fold in range(1 if one_will_do else n_parts):
        shares = np.diff((dealt_before + fold) // n_parts)
        drawn = np.concatenate(
            [chance.multivariate_hypergeometric(left[each], n) for each, n in zip(classes, shares)]
        )
        before = running_sum(cards, kinds, n_alike) - cards
        taken = np.clip(drawn.repeat(n_alike) - before, 0, cards)
        left, cards = left - drawn, cards - taken
        folds.append(np.empty_like(weight))
        folds[-1][order] = taken if is_whole else taken * weight[order]
    return folds


def _fingerprints(dataset: Dataset) -> Array:
    """A scrambled number for each row that depends only on what the row holds."""
    lines = [dataset.label, *dataset.codes]
    multipliers = np.random.default_rng(_SEED).integers(0, 2**63, len(lines), np.uint64)
    fingerprint = np.zeros(len(dataset.label), np.uint64)
    for codes, multiplier in zip(lines, multipliers * 2 + 1):
        fingerprint = (fingerprint + codes + 1) * multiplier
        fingerprint ^= fingerprint >> 29
    return fingerprint


def class_codes(labels: RawColumn, known: Sequence[Value]) -> tuple[Array, list[Value]]:
    """Held-out rows' classes as positions in `known`, to which any others are added."""
    labels = labels.compact().listed()
    if None in labels.values:
        raise InputError("Some held-out rows have no class. Drop them, or give them one.")
    code_of = {label: code for code, label in enumerate(dict.fromkeys([*known, *labels.values]))}
    return np.array([code_of[label] for label in labels.values]).take(labels.codes), list(code_of)


def refuse_strangers(truth: Array, classes: Sequence[Value], known: Sequence[Value]) -> None:
    """One new class can happen. Nothing but new classes is another spelling, or another column."""
    if truth.min() >= len(known):
        new, old = (
            f"the {'text' if isinstance(label, str) else 'value'} {quote(label)}"
            for label in (classes[truth[0]], known[0])
        )
        raise InputError(
            f"The held-out rows' classes, such as {new}, are none of those in training, such as "
            f"{old}. Spell them alike, and give them the same type."
        )
