"""Seeded, stratified folds for cross-validation, which do not depend on the order of the rows."""

from collections.abc import Iterator

import numpy as np

from id3.support.arrays import Array
from id3.tables.dataset import Dataset

_SEED = 0


def held_out(dataset: Dataset, n_folds: int) -> Iterator[Array]:
    """For each fold, how much of each row's weight is held out.

    Rows are dealt round like cards, class by class. A whole weight is dealt as that many rows.
    """
    order = np.lexsort((_fingerprints(dataset), dataset.label))
    weight = np.ones(len(order), np.int64) if dataset.weight is None else dataset.weight
    cards = weight if weight.dtype.kind == "i" else np.ones(len(order), np.int64)
    stop = np.empty_like(cards)
    stop[order] = cards[order].cumsum()
    n_folds = min(n_folds, int(cards.sum()))
    for fold in range(n_folds):
        dealt = (stop + fold) // n_folds - (stop - cards + fold) // n_folds
        yield dealt if cards is weight else dealt * weight


def _fingerprints(dataset: Dataset) -> Array:
    """A scrambled number for each row that depends only on what the row holds."""
    multipliers = np.random.default_rng(_SEED).integers(0, 2**63, len(dataset.codes), np.uint64)
    fingerprint = np.zeros(len(dataset.label), np.uint64)
    for codes, multiplier in zip(dataset.codes, multipliers * 2 + 1):
        fingerprint = (fingerprint + codes + 1) * multiplier
        fingerprint ^= fingerprint >> 29
    return fingerprint
