"""Finding identical rows, and estimating how many of them chance alone would give."""

from collections.abc import Sequence

import numpy as np

from id3.support.arrays import Array


def fingerprints(codes: Sequence[Array] | Array) -> Array:
    """Return a 64-bit hash of each row of `codes`, whose shape is [column, row]."""
    multipliers = np.random.default_rng(1).integers(0, 2**63, len(codes), np.uint64)
    fingerprint = np.zeros(len(codes[0]), np.uint64)
    for column, multiplier in zip(codes, multipliers * 2 + 1):
        fingerprint = (fingerprint + column.astype(np.uint64) + 1) * multiplier
        fingerprint ^= fingerprint >> 29
    return fingerprint


def matches_by_chance(codes: Sequence[Array] | Array, repeats: Array) -> Array:
    """Return how many other rows would match each row if the columns were independent."""
    others = float(repeats.sum()) - 1
    matches = np.full(len(repeats), others)
    for column in codes:
        column = column.astype(np.intp)
        matches *= ((np.bincount(column, repeats) - 1) / others)[column]
    return matches
