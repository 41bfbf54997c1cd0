"""Each column's different values with their rows, which are all that the rules for columns need."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from id3.engines.parts import Chunk
from id3.support import limits
from id3.support.arrays import Array
from id3.support.histograms import histogram
from id3.support.values import Value
from id3.tables.raw import RawColumn

_ONE_DIGIT = str.maketrans("12345678", "9" * 8)
_MOST_SHAPES = 500


class Tally(NamedTuple):
    """Past the limit it is a sample: the values whose hash begins with `thinning` zero bits."""

    raw: RawColumn  # with a row for each value, and its `repeats`
    weight: Array  # of each value
    thinning: int = 0
    oddities: tuple[str, ...] = ()  # a text of each shape, as one 007 changes how all are read

    @staticmethod
    def of(column: RawColumn, weight: Array | None) -> "Tally":
        rows, weights = (histogram(column.codes, w, len(column.values)) for w in (None, weight))
        each = np.arange(len(rows))
        return merged([Tally(replace(column, codes=each, repeats=rows.astype(np.int64)), weights)])

    def with_oddities(self) -> "Tally":
        """The sample, and a row for each oddity that it lacks."""
        if not (odd := sorted(set(self.oddities) - set(self.raw.values))):
            return self
        once = np.ones(len(odd), np.int64)
        raw = replace(
            self.raw,
            values=[*self.raw.values, *odd],
            repeats=np.append(self.raw.frequencies(), once),
        )
        return self._replace(
            raw=replace(raw, codes=np.arange(len(raw.values))), weight=np.append(self.weight, once)
        )


def survey(chunks: Iterator[Chunk]) -> dict[str, Tally]:
    return combined(
        {name: Tally.of(column, chunk.weight) for name, column in chunk.columns.items()}
        for chunk in chunks
    )


def combined(surveys: Iterable[dict[str, Tally]], thin: bool = True) -> dict[str, Tally]:
    whole: dict[str, Tally] = {}
    for some in surveys:
        whole |= {
            n: merged([whole[n], each], thin) if n in whole else each for n, each in some.items()
        }
    return whole


def merged(tallies: list[Tally], thin: bool = True) -> Tally:
    """One tally, with each value once. It does not depend on how the rows were parted."""
    first, thinning = tallies[0].raw, max(each.thinning for each in tallies)
    values: list[Value] | Array
    if all(isinstance(each.raw.values, np.ndarray) for each in tallies):
        values, codes = np.unique(
            np.concatenate([t.raw.values for t in tallies]), return_inverse=True
        )
    else:
        lists = (
            each.raw.values if isinstance(each.raw.values, list) else each.raw.cells()
            for each in tallies
        )
        joined = RawColumn.of([value for each in lists for value in each])
        values, codes = joined.values, joined.codes
    rows, weight = (
        np.bincount(codes, np.concatenate(parts))
        for parts in zip(*((each.raw.repeats, each.weight) for each in tallies))
    )
    kept, oddities = rows > 0, tuple(text for each in tallies for text in each.oddities)
    if thin and (thinning or np.count_nonzero(kept) > limits.ENGINE_DISTINCT_VALUES):
        hashes = _hashes(values)
        while (
            np.count_nonzero(kept := kept & (hashes >> (32 - thinning) == 0))
            > limits.ENGINE_DISTINCT_VALUES
        ):
            thinning += 1
        oddities = (
            _one_of_each_shape([*oddities, *values]) if isinstance(values, list) else oddities
        )
    index = kept.nonzero()[0]
    values = (
        values[index] if isinstance(values, np.ndarray) else [values[i] for i in index.tolist()]
    )
    raw = replace(
        first, values=values, codes=np.arange(len(index)), repeats=rows[index].astype(np.int64)
    )
    return Tally(raw, weight[index], thinning, oddities)


def _hashes(values: list[Value] | Array) -> Array:
    """32 bits for each value, the same in every process, and whether or not it is in an array."""
    if isinstance(values, list):
        numbers = (
            zlib.crc32(v.encode(errors="replace")) if isinstance(v, str) else v for v in values
        )
        values = np.array(list(numbers), float)
    bits = (values + 0.0).astype(float).view(np.uint64)
    for _ in range(2):
        bits = (bits ^ bits >> 31) * 0x9E3779B97F4A7C15
    return bits >> 32


def _one_of_each_shape(values: Iterable[Value]) -> tuple[str, ...]:
    """Shapes ignore which digits a text has, but for a leading zero."""
    texts = sorted((value for value in values if isinstance(value, str)), reverse=True)
    by_shape = {
        t[:1].translate(_ONE_DIGIT) + t[1:].translate(_ONE_DIGIT).replace("0", "9"): t
        for t in texts
    }
    return tuple(
        by_shape[shape] for shape in sorted(by_shape, key=lambda s: (len(s), s))[:_MOST_SHAPES]
    )
