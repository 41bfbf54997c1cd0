"""Counting attributes of few values into dense grids, and finding the grids' gains."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import accumulate
from math import log2, prod
from typing import NamedTuple

import numpy as np

from id3.core.counting.counts import DenseCounts
from id3.core.gain import Impurity, information_gain, without_rounding
from id3.support.arrays import Array, runs_within_budget, single_threaded_matmul
from id3.support.histograms import cross_tabulate
from id3.support.tuning import tuning

WIDEST = 255  # of an attribute or a bundle, so that its code is a byte
_KEY_BITS = 16
_SLOTS_WORTH_A_GRID = 50_000  # a narrow attribute is padded to its grid's width, up to this waste


class Counter(NamedTuple):
    codes: Array
    label: Array
    weight: Array | None
    node: Array

    def jobs(
        self, some: Array, width: Array, n_classes: int, n_nodes: int
    ) -> list[Callable[[], DenseCounts]]:
        """Return jobs that together count `some` attributes, given every attribute's width."""
        some = some[width[some].argsort(kind="stable")]
        widths = width[some].tolist()
        n_bins = n_classes * n_nodes
        # While nodes are few, it is faster to count a bundle of attributes as one, by their joint
        # value, and then to sum them apart.
        widest = 0
        if len(self.node) >= tuning.rows_worth_bundling:
            widest = min(int(len(self.node) / n_bins / tuning.rows_per_joint_slot), WIDEST)
        bins = self.label.astype(np.int32)
        bins *= n_nodes
        bins += self.node

        def grid(run: slice) -> DenseCounts:
            lines, alike = some[run].tolist(), widths[run]
            if alike[1:] and widest >= alike[0] * alike[1]:
                counts = self._count_in_bundles(lines, alike, widest, bins, n_bins)
            else:
                counts = cross_tabulate(self.codes, lines, alike[-1], bins, n_bins, self.weight)
            by_attribute = counts.reshape(len(lines), alike[-1], -1, n_nodes)
            return DenseCounts(some[run], by_attribute.transpose(1, 2, 0, 3))

        return [partial(grid, run) for run in _alike(widths, n_bins, len(self.node))]

    def _count_in_bundles(
        self, lines: list[int], widths: list[int], widest: int, bins: Array, n_bins: int
    ) -> Array:
        runs = list(runs_within_budget(list(map(log2, widths)), log2(widest)))
        joint = np.empty((len(runs), len(bins)), np.uint8)
        for line, run in zip(joint, runs):
            line[:] = self.codes[lines[run.start]]
            for attribute, width in zip(lines[run][1:], widths[run][1:]):
                line *= width
                line += self.codes[attribute]
        bundles = [tuple(widths[run]) for run in runs]
        width = max(map(prod, bundles))
        together = cross_tabulate(joint, range(len(runs)), width, bins, n_bins, self.weight)
        apart = [
            single_threaded_matmul(
                _margins(bundle, widths[-1]), counts[: prod(bundle)].astype(float)
            )
            for bundle, counts in zip(bundles, together)
        ]
        return np.concatenate(apart).astype(together.dtype)


def _alike(widths: Sequence[int], n_bins: int, n_rows: int) -> Iterator[slice]:
    """Runs of rising widths, each small enough for the cache, and with little to pad."""
    start = 0
    sums = list(accumulate(widths, initial=0))
    for stop, width in enumerate(widths):
        slots = (stop - start + 1) * width * n_bins
        padding = slots - (sums[stop + 1] - sums[start]) * n_bins
        is_full = slots > tuning.slots_in_a_grid or (stop - start) * n_rows > tuning.cells_in_a_grid
        if stop > start and (is_full or padding > _SLOTS_WORTH_A_GRID):
            yield slice(start, stop)
            start = stop
    yield slice(start, len(widths))


@lru_cache(maxsize=256)
def _margins(bundle: tuple[int, ...], padded: int) -> Array:
    """[value of one attribute, joint value]: 1 where the second includes the first."""
    joint = np.arange(prod(bundle))
    values = (joint // prod(bundle[place:]) % width for place, width in enumerate(bundle, 1))
    return np.vstack([np.eye(padded)[:, each] for each in values])


def gains(branches: Array, impurity: Impurity) -> tuple[Array, Array]:
    """For a grid: `information_gain`, and whether more than one branch has rows.

    Most nodes of a large tree hold a few rows, and so the same counts turn up again and again.
    Their impurities are worked out once, by the formulas of gain.py, and then looked up.
    """
    n_classes = branches.shape[1]
    if branches.size < tuning.slots_worth_a_memo or branches.dtype.kind == "f":
        return _worked_out(branches, impurity)
    at_node = branches[:, :, 0].sum(axis=0, dtype=branches.dtype)
    bits = _KEY_BITS // n_classes
    large = (at_node.max(axis=0) >> bits).nonzero()[0]
    if len(large) > at_node.shape[1] / 2:
        return _worked_out(branches, impurity)

    memo = _memo(impurity, n_classes)
    key = _key(branches, bits)
    node_key = _key(at_node[None], bits)
    before = memo.take(node_key, mode="clip")
    gain = without_rounding(
        (before - memo.take(key, mode="clip").sum(axis=0)) / at_node.sum(axis=0, dtype=float)
    )
    divides = key.max(axis=0) < node_key
    if len(large):
        gain[:, large], divides[:, large] = _worked_out(branches.take(large, axis=-1), impurity)
    return gain, divides


def _worked_out(branches: Array, impurity: Impurity) -> tuple[Array, Array]:
    branches = np.ascontiguousarray(branches, np.result_type(branches, np.intp))  # sums are faster
    sizes = branches.sum(axis=1)
    return information_gain(branches, impurity), sizes.max(axis=0) < sizes.sum(axis=0)


def _key(branches: Array, bits: int) -> Array:
    """A branch's class counts as the digits of one number."""
    key = branches[:, 0]
    for label in range(1, branches.shape[1]):
        key = key << bits
        key += branches[:, label]
    return key


@cache
def _memo(impurity: Impurity, n_classes: int) -> Array:
    """For each key: the rows, times their impurity."""
    counts = np.indices([1 << _KEY_BITS // n_classes] * n_classes).reshape(n_classes, -1)
    return counts.sum(axis=0) * impurity(counts)
