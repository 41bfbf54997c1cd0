"""Counting rows that are held in memory as small integer codes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import accumulate
from math import prod

import numpy as np

from id3.arrays import Array, offsets, tally, thin_product
from id3.counting.counts import Attributes, Cells, Grid, Routes, TestedRows, consecutive_batches
from id3.threads import thread_map

# Sizes in cells (rows x attributes): small enough to bound memory, large enough that threads
# spend their time inside NumPy rather than queueing for the GIL.
_BATCH_CELLS = 5_000_000
_GRID_JOB_CELLS = 1_500_000
_SORT_JOB_CELLS = 100_000
_MOST_ATTRIBUTES_IN_A_GRID = 64
# A slot of a grid costs about this much less than a cell that has to be sorted.
_SLOTS_PER_CELL = 8
_ROWS_PER_JOINT_SLOT = 4
_ROWS_WORTH_BUNDLING = 15_000


@dataclass(frozen=True, eq=False)
class MemoryRows:
    attributes: Attributes
    codes: Array  # [attribute, row]
    label: Array
    weight: Array | None
    node: Array
    n_nodes: int = 1

    @property
    def cells_held(self) -> int:
        return self.codes.size

    def counters(self, grids_allowed: bool) -> list[Callable[[], Cells | Grid]]:
        attributes, n_rows = self.attributes, len(self.node)
        widest = (_SLOTS_PER_CELL * n_rows + 1000) // (attributes.n_classes * self.n_nodes)
        categorical = ~attributes.is_numeric
        gridded = categorical & (attributes.width <= (min(widest, 255) if grids_allowed else 0))
        per_grid = min(max(_GRID_JOB_CELLS // n_rows, 10), _MOST_ATTRIBUTES_IN_A_GRID)
        per_sort = _SORT_JOB_CELLS // n_rows
        jobs: list[Callable[[], Cells | Grid]] = []
        for count, chosen, size in (
            (self._cells, attributes.is_numeric, max(per_sort, 1)),
            (self._cells, categorical ^ gridded, max(per_sort, 1)),
            (self._grid, gridded, per_grid),
        ):
            some = chosen.nonzero()[0]
            jobs += [partial(count, some[i : i + size]) for i in range(0, len(some), size)]
        return jobs

    def tested(self, attribute: Array) -> TestedRows:
        n_rows = len(self.node)
        position = (np.maximum(attribute, 0) * n_rows).take(self.node)
        position += np.arange(n_rows)
        return TestedRows(self.node, self.codes.take(position), self.label, self.weight)

    def follow(self, routes: Routes) -> list["MemoryRows"]:
        onward = routes.onward_at(routes.row_slot)
        sizes = routes.onward_rows
        if self.weight is not None:
            sizes = np.bincount(onward + 1)[1:]
        bounds = consecutive_batches(sizes * len(self.attributes), _BATCH_CELLS)
        if len(bounds) == 2:
            return [self._subset((onward >= 0).nonzero()[0], onward, 0, len(sizes))]
        # Finished rows, whose node is -1, take the last entry and so sort to the end.
        batch = np.repeat(np.arange(len(bounds)), [*np.diff(bounds), 1])
        order = batch.astype(np.min_scalar_type(len(bounds))).take(onward).argsort(kind="stable")
        rows = np.split(order, offsets(sizes)[bounds[1:]])
        return thread_map(
            lambda i: self._subset(rows[i], onward, bounds[i], bounds[i + 1]),
            range(len(bounds) - 1),
            self.cells_held,
        )

    def _subset(self, rows: Array, onward: Array, first: int, stop: int) -> "MemoryRows":
        if len(rows) == len(onward):
            codes, label, weight, node = self.codes, self.label, self.weight, onward
        else:
            codes, label = self.codes.take(rows, axis=1, mode="clip"), self.label.take(rows)
            weight = None if self.weight is None else self.weight.take(rows)
            node = onward.take(rows)
        return MemoryRows(self.attributes, codes, label, weight, node - first, int(stop - first))

    @cached_property
    def _class_and_node(self) -> Array:
        return self.label * np.intp(self.n_nodes) + self.node

    def _weights(self, copies: int) -> Array | None:
        return None if self.weight is None else np.tile(self.weight, copies)

    def _grid(self, some: Array) -> Grid:
        widths = tuple(self.attributes.width[some].tolist())
        n_pairs = self.attributes.n_classes * self.n_nodes
        # While nodes are few, several attributes are counted as one, then summed apart.
        largest_joint = min(len(self.node) // (n_pairs * _ROWS_PER_JOINT_SLOT), 256)
        if len(self.node) < _ROWS_WORTH_BUNDLING or largest_joint ** len(some) < prod(widths) ** 2:
            counts = self._count(self.codes[some], widths)
        else:
            parts = []
            for bundle in _bundles(widths, largest_joint):
                joint = self.codes[some[bundle.start]].astype(np.uint8)
                for attribute, width in zip(some[bundle][1:], widths[bundle][1:]):
                    joint *= width
                    joint += self.codes[attribute]
                table = self._count(joint[None], (prod(widths[bundle]),))
                parts.append(thin_product(table.astype(float), _margins(widths[bundle])))
            counts = np.concatenate(parts, axis=1, dtype=table.dtype, casting="unsafe")
        return Grid(some, widths, counts.reshape(self.attributes.n_classes, self.n_nodes, -1))

    def _count(self, codes: Array, widths: tuple[int, ...]) -> Array:
        """[class and node, value] for several lines of codes, in one pass."""
        *first_slots, n_slots = accumulate(widths, initial=0)
        slots = codes + np.array(first_slots, np.min_scalar_type(n_slots))[:, None]
        keys = self._class_and_node[None] * n_slots
        keys = np.add(keys, slots, out=keys if len(codes) == 1 else None)
        size = self.attributes.n_classes * self.n_nodes * n_slots
        return np.bincount(keys.ravel(), self._weights(len(codes)), size).reshape(-1, n_slots)

    def _cells(self, some: Array) -> Cells:
        label_bits = (self.attributes.n_classes - 1).bit_length()
        value_bits = int(self.attributes.width[some].max() - 1).bit_length()
        table_shift = label_bits + value_bits
        span = len(some) * self.n_nodes << table_shift
        keys = np.left_shift(self.codes[some], label_bits, dtype=np.int64)
        keys += (self.node << table_shift) + self.label
        keys += np.arange(0, span, self.n_nodes << table_shift)[:, None]
        keys, weight = tally(keys.ravel(), self._weights(len(some)), span)
        value = (keys >> label_bits) & ((1 << value_bits) - 1)
        return Cells(some, keys >> table_shift, value, keys & ((1 << label_bits) - 1), weight)


def _bundles(widths: tuple[int, ...], largest_joint: int) -> Iterator[slice]:
    start = 0
    for stop in range(1, len(widths) + 1):
        if stop == len(widths) or prod(widths[start : stop + 1]) > largest_joint:
            yield slice(start, stop)
            start = stop


@lru_cache(maxsize=256)
def _margins(widths: tuple[int, ...]) -> Array:
    """[joint value, value of one attribute]: 1 where the first includes the second."""
    codes = np.unravel_index(np.arange(prod(widths)), widths)
    return np.hstack([np.eye(width)[code] for width, code in zip(widths, codes)])
