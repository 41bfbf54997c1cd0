"""Counting attributes of few values into dense grids."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from math import log2, prod
from typing import NamedTuple

import numpy as np

from id3.counting.counts import Attributes, Grid
from id3.support.arrays import Array, greedy_runs, thin_product
from id3.support.histograms import crosstabs
from id3.support.tuning import tuning

WIDEST = 255  # of an attribute or a bundle, so that its code is a byte
_SLOTS_WORTH_A_GRID = 50_000  # a narrow attribute is padded to its grid's width, up to this waste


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
        bins = self.label.astype(np.int32)
        bins *= n_nodes
        bins += self.node

        def grid(run: slice) -> Grid:
            lines, alike = some[run].tolist(), widths[run]
            if alike[1:] and widest >= alike[0] * alike[1]:
                counts = self._count_in_bundles(lines, alike, widest, bins, n_bins)
            else:
                counts = crosstabs(self.codes, lines, alike[-1], bins, n_bins, self.weight)
            by_attribute = counts.reshape(len(lines), alike[-1], -1, n_nodes)
            return Grid(some[run], by_attribute.transpose(1, 2, 0, 3))

        return [partial(grid, run) for run in _alike(widths, n_bins, len(self.node))]

    def _count_in_bundles(
        self, lines: list[int], widths: list[int], widest: int, bins: Array, n_bins: int
    ) -> Array:
        runs = list(greedy_runs(list(map(log2, widths)), log2(widest)))
        joint = np.empty((len(runs), len(bins)), np.uint8)
        for line, run in zip(joint, runs):
            line[:] = self.codes[lines[run.start]]
            for attribute, width in zip(lines[run][1:], widths[run][1:]):
                line *= width
                line += self.codes[attribute]
        bundles = [tuple(widths[run]) for run in runs]
        width = max(map(prod, bundles))
        together = crosstabs(joint, range(len(runs)), width, bins, n_bins, self.weight)
        apart = [
            thin_product(_margins(bundle, widths[-1]), counts[: prod(bundle)].astype(float))
            for bundle, counts in zip(bundles, together)
        ]
        return np.concatenate(apart).astype(together.dtype)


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
