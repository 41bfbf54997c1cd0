"""Counting rows that are held in memory as small integer codes."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from id3.counting import grids
from id3.counting.counts import Cells, CodedRows, Grid, Routes, TestedRows, consecutive_batches
from id3.support.arrays import Array, gather
from id3.support.histograms import tally
from id3.support.threads import thread_map

# Sizes in cells (rows x attributes): small enough to bound memory, large enough that threads
# spend their time inside NumPy rather than queueing for the GIL.
_BATCH_CELLS = 5_000_000
_SORT_JOB_CELLS = 100_000
# Each new batch scans all the rows, so a huge one is cut down over several levels.
_MOST_BATCHES = 8
# A slot of a grid costs about this much less than a cell that has to be sorted.
_SLOTS_PER_CELL = 8
_SHARE_WORTH_FILLING = 0.8


class MemoryRows(CodedRows):
    @property
    def cells_held(self) -> int:
        return self.codes.size

    def counters(self, grids_allowed: bool) -> list[Callable[[], Cells | Grid]]:
        attributes, n_rows = self.attributes, len(self.node)
        widest = (_SLOTS_PER_CELL * n_rows + 1000) // (attributes.n_classes * self.n_nodes)
        is_narrow = attributes.width <= (min(widest, grids.WIDEST) if grids_allowed else 0)
        narrow = (is_narrow & ~attributes.is_numeric).nonzero()[0]
        jobs: list[Callable[[], Cells | Grid]] = []
        if len(narrow) < len(attributes):
            size = max(_SORT_JOB_CELLS // n_rows, 1)
            for is_kind in (attributes.is_numeric, ~(is_narrow | attributes.is_numeric)):
                some = is_kind.nonzero()[0]
                jobs += [
                    partial(self._cells, some[i : i + size]) for i in range(0, len(some), size)
                ]
        return [*jobs, *grids.grid_counters(self, narrow)] if len(narrow) else jobs

    def tested(self, attribute: Array) -> TestedRows:
        if not np.count_nonzero(attribute != attribute[0]):
            return TestedRows(self.node, self.codes[attribute[0]], self.label, self.weight)
        n_rows = len(self.node)
        position = gather(attribute * n_rows, self.node)  # a leaf reads the last attribute
        position += np.arange(n_rows)
        return TestedRows(self.node, gather(self.codes, position), self.label, self.weight)

    def follow(self, routes: Routes) -> list["MemoryRows"]:
        onward = routes.onward_at(routes.row_slot)
        sizes = routes.onward_rows
        if self.cells_held <= _BATCH_CELLS:
            return [self._moved(onward, routes.spent, range(len(sizes)))]
        if self.weight is not None:
            sizes = np.bincount(onward + 1)[1:]
        budget = max(_BATCH_CELLS, self.cells_held / _MOST_BATCHES)
        bounds = consecutive_batches(sizes * len(self.attributes), budget).tolist()
        batches = [range(first, stop) for first, stop in pairwise(bounds)]
        return thread_map(partial(self._moved, onward, routes.spent), batches, self.cells_held)

    def _moved(self, onward: Array, spent: int | None, nodes: range) -> "MemoryRows":
        """The rows that go on to these `nodes` of the next level."""
        attributes, codes, label, weight = self.attributes, self.codes, self.label, self.weight
        moving = (onward >= nodes.start) & (onward < nodes.stop)
        keep = _keeper(moving)
        codes, label, onward = keep(codes), keep(label), keep(onward) - nodes.start
        weight = None if weight is None else keep(weight)
        if spent is not None:
            attributes = attributes.without(spent)
            codes = np.concatenate([codes[:spent], codes[spent + 1 :]])
        return MemoryRows(attributes, codes, label, weight, onward, len(nodes))

    def _cells(self, some: Array) -> Cells:
        label_bits = (self.attributes.n_classes - 1).bit_length()
        value_bits = int(self.attributes.width[some].max() - 1).bit_length()
        table_shift = label_bits + value_bits
        span = len(some) * self.n_nodes << table_shift
        keys = np.left_shift(self.codes[some], label_bits, dtype=np.int64)
        keys += np.left_shift(self.node, table_shift, dtype=np.int64) + self.label
        keys += np.arange(0, span, self.n_nodes << table_shift)[:, None]
        weights = None if self.weight is None else np.tile(self.weight, len(some))
        keys, weight = tally(keys.ravel(), weights, span)
        value = (keys >> label_bits) & ((1 << value_bits) - 1)
        return Cells(some, keys >> table_shift, value, keys & ((1 << label_bits) - 1), weight)


def _keeper(chosen: Array) -> Callable[[Array], Array]:
    """A function that keeps the `chosen` entries of a last axis.

    Their order may change, alike in every array: a few holes are filled from the end, which is
    faster than closing them up.
    """
    n_kept = np.count_nonzero(chosen)
    if n_kept == len(chosen):
        return lambda lines: lines
    if n_kept < _SHARE_WORTH_FILLING * len(chosen):
        return partial(gather, index=chosen.nonzero()[0], axis=-1)
    holes, last = (~chosen[:n_kept]).nonzero()[0], chosen[n_kept:].nonzero()[0] + n_kept

    def fill_holes(lines: Array) -> Array:
        kept = lines[..., :n_kept].copy()
        kept[..., holes] = gather(lines, last, axis=-1)
        return kept

    return fill_holes
