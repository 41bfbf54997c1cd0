"""Counting rows that stay inside a query engine. Written once, in narwhals.

The engine holds a row as its node, its class, and its codes packed into a few whole numbers.
Each level is stored before the next is derived from it, so no query grows with depth.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from itertools import accumulate, pairwise
from operator import add
from typing import Any, Protocol

import narwhals as nw
import numpy as np

from id3.counting.counts import Attributes, Cells, Routes, TestedRows, consecutive_batches
from id3.support.arrays import Array, greedy_runs, offsets
from id3.support.histograms import tally
from id3.tree import MISSING

_WORD_BITS = 50  # Spark divides in doubles, which are exact up to 2**53
_COUNTS_IN_A_BATCH = 3_000_000
_COUNTS_IN_A_JOINT_TABLE = 2**14


class Stored(Protocol):
    """A table that the engine has computed. Its space is freed when this object goes."""

    frame: nw.LazyFrame[Any]


class Engine(Protocol):
    def lookup_table(self, columns: Mapping[str, Any]) -> nw.LazyFrame[Any]:
        """A small table, sent to the engine to be joined."""

    def store(self, frame: nw.LazyFrame[Any]) -> Stored: ...

    def fetch(self, frame: nw.LazyFrame[Any]) -> Any:
        """Run a query, and give its result as an Arrow table."""


@dataclass(frozen=True)
class Packing:
    """For each attribute: the word that holds its code, the first bit, and how many bits."""

    word: Array
    shift: Array
    bits: Array

    @staticmethod
    def of(attributes: Attributes) -> "Packing":
        bits = [(width - 1).bit_length() for width in attributes.width.tolist()]
        places = [
            (word, shift, size)
            for word, run in enumerate(greedy_runs(bits, _WORD_BITS))
            for shift, size in zip(accumulate(bits[run], initial=0), bits[run])
        ]
        return Packing(*np.array(places, np.int64).reshape(-1, 3).T)

    @property
    def words(self) -> list[str]:
        return [f"word{word}" for word in range(self.word.max(initial=-1) + 1)]

    def pack(self, codes: Sequence[nw.Expr]) -> dict[str, nw.Expr]:
        shifted = [
            code.cast(nw.Int64) * _long(1 << s) for code, s in zip(codes, self.shift.tolist())
        ]
        return {
            name: reduce(add, (shifted[i] for i in (self.word == word).nonzero()[0]))
            for word, name in enumerate(self.words)
        }

    def bundles(self, most_bits: int) -> Iterator[range]:
        """Runs of neighbouring attributes that can be counted jointly, as one."""
        for word in range(len(self.words)):
            first, stop = self.word.searchsorted([word, word + 1]).tolist()
            for run in greedy_runs(self.bits[first:stop].tolist(), most_bits):
                yield range(first, stop)[run]


@dataclass(frozen=True, eq=False)
class EngineRows:
    engine: Engine
    attributes: Attributes
    packing: Packing
    level: Stored
    first_node: int = 0  # this batch's place among the stored nodes
    n_nodes: int = 1
    cells_held: int = 0  # the engine has threads of its own

    def counters(self, grids_allowed: bool) -> list[Callable[[], Cells]]:
        return [partial(self._cells.__getitem__, job) for job in range(len(self._cells))]

    def tested(self, attribute: Array) -> TestedRows:
        """Taken from the counts already fetched, so that splitting costs no scan."""
        parts = []
        for cells in self._cells:
            position, node = np.divmod(cells.table, self.n_nodes)
            chosen = cells.attributes[position] == attribute[node]
            parts.append([field[chosen] for field in (node, *cells[2:])])
        return TestedRows(*map(np.concatenate, zip(*parts)))

    def follow(self, routes: Routes) -> list["EngineRows"]:
        packing, attribute = self.packing, routes.tests.attribute
        span = max(int(self.attributes.width.max()), MISSING + 1)
        tests = self.engine.lookup_table(
            {
                "node": np.arange(self.n_nodes),
                "word": packing.word[attribute],
                "divisor": 1 << packing.shift[attribute],
                "modulus": 1 << packing.bits[attribute],
                "cut": routes.tests.cuts(),
                "missing": self.attributes.width[attribute] - 1,
            }
        )
        open_ = routes.onward >= 0
        branches = self.engine.lookup_table(
            {"slot": (routes.node * span + routes.code)[open_], "onward": routes.onward[open_]}
        )
        words = [
            nw.col(name) * (nw.col("word") == i).cast(nw.Int64)
            for i, name in enumerate(packing.words)
        ]
        value, cut = nw.col("value"), nw.col("cut")
        side = (value > cut).cast(nw.Int64) + (value == nw.col("missing")).cast(nw.Int64)
        code = nw.when(cut >= 0).then(side).otherwise(value)
        level = self.engine.store(
            self._frame.join(tests, on="node")
            .with_columns(
                value=_bit_field(reduce(add, words), nw.col("divisor"), nw.col("modulus"))
            )
            .select("label", *packing.words, slot=nw.col("node") * span + code)
            .join(branches, on="slot")
            .select("label", *packing.words, node=nw.col("onward"))
        )
        most_counts = self.attributes.width.sum() * self.attributes.n_classes
        cost = np.minimum(routes.onward_rows * len(self.attributes), most_counts)
        bounds = consecutive_batches(cost, _COUNTS_IN_A_BATCH).tolist()
        return [
            replace(self, level=level, first_node=first, n_nodes=stop - first)
            for first, stop in pairwise(bounds)
        ]

    @property
    def _frame(self) -> nw.LazyFrame[Any]:
        node = nw.col("node").cast(nw.Int64) - self.first_node
        return self.level.frame.with_columns(node=node).filter(
            nw.col("node").is_between(0, self.n_nodes - 1)
        )

    @cached_property
    def _cells(self) -> list[Cells]:
        """All the batch's counts, from one scan: the numeric attributes', then the others'."""
        packing, n_classes = self.packing, self.attributes.n_classes
        n_pairs = self.n_nodes * n_classes
        # While nodes are few, a joint table is small, and spares the engine most of its grouping.
        bundles = list(packing.bundles((_COUNTS_IN_A_JOINT_TABLE // n_pairs).bit_length() - 1))
        sizes = np.array([1 << packing.bits[bundle].sum() for bundle in bundles])
        starts = offsets(sizes) * n_pairs
        pair = nw.col("node") * n_classes + nw.col("label")
        keys = {}
        for i, bundle in enumerate(bundles):
            word = nw.col(packing.words[packing.word[bundle[0]]])
            joint = _bit_field(word, _long(1 << packing.shift[bundle[0]]), _long(sizes[i]))
            keys[f"key{i}"] = joint * n_pairs + pair + _long(starts[i])
        query = self._frame.select(**keys).unpivot(value_name="key").group_by("key").agg(nw.len())
        result = self.engine.fetch(query).sort_by("key")
        key, count = (result[name].to_numpy().astype(np.int64) for name in ("key", "len"))

        tables, bounds = [], key.searchsorted(starts)
        for i, bundle in enumerate(bundles):
            run = slice(bounds[i], bounds[i + 1])
            joint_code, pairs = np.divmod(key[run] - starts[i], n_pairs)
            node, label = np.divmod(pairs, n_classes)
            for attribute in bundle:
                size = 1 << packing.bits[attribute]
                value = (joint_code >> packing.shift[attribute] - packing.shift[bundle[0]]) % size
                cell, weight = tally(
                    (node * size + value) * n_classes + label, count[run], n_pairs * size
                )
                tables.append((*np.unravel_index(cell, (self.n_nodes, size, n_classes)), weight))
        kinds = (
            self.attributes.is_numeric.nonzero()[0],
            (~self.attributes.is_numeric).nonzero()[0],
        )
        return [self._joined(some, tables) for some in kinds if len(some)]

    def _joined(self, some: Array, tables: Sequence[tuple[Array, ...]]) -> Cells:
        parts = [(i * self.n_nodes + tables[a][0], *tables[a][1:]) for i, a in enumerate(some)]
        return Cells(some, *map(np.concatenate, zip(*parts)))


def _long(number: Any) -> nw.Expr:
    return nw.lit(int(number), nw.Int64)


def _bit_field(word: nw.Expr, divisor: nw.Expr, modulus: nw.Expr) -> nw.Expr:
    return (word // divisor % modulus).cast(nw.Int64)
