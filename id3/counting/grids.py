"""Counting attributes of few values into dense grids."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from math import log2, prod
from typing import NamedTuple

import numpy as np

from id3.counting.counts import Attributes, Grid
from id3.support.arrays import Array, greedy_runs, thin_product, two_digits
from id3.support.histograms import histograms
from id3.support.tuning import tuning

WIDEST = 255  # of an attribute or a bundle, so that its code is a byte
_SLOTS_WORTH_A_GRID = 6_000  # a narrow attribute is padded to its grid's width, up to this waste


class Counter(NamedTuple):
    codes: Array
    label: Array
    weight: Array | None
    node: Array

    def jobs(self, some: Array, attributes: Attributes, n_nodes: int) -> list[Callable[[], Grid]]:
        """Jobs that between them count `some` of the attributes."""
        some = some[attributes.width[some].argsort(kind="stable")]
        widths, n_bins = attributes.width[some].tolist(), attributes.n_classes * n_nodes
        # While nodes are few, it is faster to count a bundle of attributes as one, by their joint
        # value, and then to sum them apart.
        widest = 0
        if len(self.node) >= tuning.rows_worth_bundling:
            widest = min(int(len(self.node) / n_bins / tuning.rows_per_joint_slot), WIDEST)
        bin_of_row = two_digits(self.label, self.node, n_nodes, max(widest, widths[-1]) * n_bins)

        def grid(run: slice) -> Grid:
            if widest >= prod(widths[run][:2]) and widths[run][1:]:
                counts = self._count_in_bundles(some[run], widths[run], widest, bin_of_row, n_bins)
            else:
                counts = self._count(self.codes[some[run]], widths[run][-1], bin_of_row, n_bins)
            by_attribute = counts.reshape(*counts.shape[:2], -1, n_nodes)
            return Grid(some[run], by_attribute.transpose(1, 2, 0, 3))

        return [partial(grid, run) for run in _alike(widths, n_bins, len(self.node))]

    def _count(self, codes: Array, width: int, bin_of_row: Array, n_bins: int) -> Array:
        """[line of codes, value, class and node]."""
        keys = np.multiply(codes, n_bins, dtype=bin_of_row.dtype, casting="unsafe")
        keys += bin_of_row
        return histograms(keys, self.weight, width * n_bins).reshape(len(codes), width, n_bins)

    def _count_in_bundles(
        self, some: Array, widths: list[int], widest: int, bin_of_row: Array, n_bins: int
    ) -> Array:
        runs = list(greedy_runs(list(map(log2, widths)), log2(widest)))
        joint = np.empty((len(runs), len(bin_of_row)), np.uint8)
        for line, run in zip(joint, runs):
            first, *others = some[run].tolist()
            line[:] = self.codes[first]
            for attribute, width in zip(others, widths[run][1:]):
                line *= width
                line += self.codes[attribute]
        bundles = [tuple(widths[run]) for run in runs]
        together = self._count(joint, max(map(prod, bundles)), bin_of_row, n_bins)
        apart = [
            thin_product(_margins(bundle, widths[-1]), counts[: prod(bundle)].astype(float))
            for bundle, counts in zip(bundles, together)
        ]
        return np.concatenate(apart).astype(together.dtype).reshape(len(some), -1, n_bins)


def _alike(widths: Sequence[int], n_bins: int, n_rows: int) -> Iterator[slice]:
    """Runs of rising widths, each small enough for the cache, and with little to pad."""
    start, sums = 0, list(accumulate(widths, initial=0))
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
