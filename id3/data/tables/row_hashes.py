"""Hash whole rows, and estimate how many duplicate rows chance alone would give."""

from collections.abc import Sequence

import numpy as np

from id3.support.arrays import Array

# Multiplication moves information only to higher bits. A shift of about half a word mixes it back.
_MIXING_SHIFT = 29


def fingerprints(codes: Sequence[Array] | Array) -> Array:
    """Return an array with a 64-bit hash of each table row, so that equal rows have equal hashes.
    `codes` holds the table's cells as integers, with the shape [column, row].
    """
    random_numbers = np.random.default_rng(1).integers(0, 2**63, len(codes), np.uint64)
    odd_multipliers = random_numbers * 2 + 1  # An odd multiplier loses no bits.
    fingerprint = np.zeros(len(codes[0]), np.uint64)
    for column, multiplier in zip(codes, odd_multipliers):
        fingerprint = (fingerprint + column.astype(np.uint64) + 1) * multiplier
        fingerprint ^= fingerprint >> _MIXING_SHIFT
    return fingerprint


def matches_by_chance(codes: Sequence[Array] | Array, repeats: Array) -> Array:
    """Return an array with, for each row, the number of other rows that would be expected to equal
    it if the columns were independent. `codes` holds the table's cells as integers, with the shape
    [column, row]. `repeats` says how many times each row occurs.
    """
    n_other_rows = float(repeats.sum()) - 1
    matches = np.full(len(repeats), n_other_rows)
    for column in codes:
        column = column.astype(np.intp)
        share_with_same_value = (np.bincount(column, repeats) - 1) / n_other_rows
        matches *= share_with_same_value[column]
    return matches
