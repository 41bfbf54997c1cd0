"""Each column's different values with their rows, which are all that the rules for columns need."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from id3.data.cells.values import Value
from id3.data.columns.encoding import bin_of
from id3.data.columns.raw import RawColumn
from id3.data.tables.weights import Weights, repeats_of
from id3.engines.parts import Chunk, Parts
from id3.support import limits
from id3.support.arrays import Array
from id3.support.histograms import histogram

_ONE_DIGIT = str.maketrans("12345678", "9" * 8)
_MOST_SHAPES = 500


class ValueCounts(NamedTuple):
    """Past the limit it is a sample: the values whose hash begins with `thinning` zero bits."""

    raw: RawColumn  # with a row for each value, and its `repeats`
    weight: Array  # of each value
    thinning: int = 0
    oddities: tuple[str, ...] = ()  # a text of each shape, as one 007 changes how all are read

    @staticmethod
    def of(column: RawColumn, weight: Array | None) -> "ValueCounts":
        rows, weights = (histogram(column.codes, w, len(column.values)) for w in (None, weight))
        each = np.arange(len(rows))
        return _merged(
            [ValueCounts(replace(column, codes=each, repeats=rows.astype(np.int64)), weights)]
        )

    def counted(self) -> "ValueCounts":
        """Return the tally with its weights, which are counts, as the rows of each value."""
        repeats = repeats_of(np.maximum(self.weight, self.raw.frequencies()))
        return self._replace(raw=replace(self.raw, repeats=repeats))

    def with_oddities(self) -> "ValueCounts":
        """The sample, and a row for each oddity that it lacks."""
        if not (odd := sorted(set(self.oddities) - set(self.raw.values))):
            return self
        values = [*self.raw.values, *odd]
        once = np.ones(len(odd), np.int64)
        repeats = np.append(self.raw.frequencies(), once)
        raw = replace(self.raw, values=values, codes=np.arange(len(values)), repeats=repeats)
        return self._replace(raw=raw, weight=np.append(self.weight, once))


def survey(chunks: Parts) -> dict[str, ValueCounts]:
    tallies = _combined(chunks.collect(_survey_share))
    return {name: tally.with_oddities() for name, tally in tallies.items()}


def _survey_share(chunks: Iterator[Chunk]) -> dict[str, ValueCounts]:
    return _combined(
        {name: ValueCounts.of(column, weight) for name, column in columns.items()}
        for columns, weight in chunks
    )


def total_weights(chunks: Parts) -> Weights:
    return sum(chunks.collect(_weigh_share), Weights())


def _weigh_share(chunks: Iterator[Chunk]) -> Weights:
    weights = Weights()
    for _, weight in chunks:
        if weight is not None:
            weights += Weights.of(weight)
    return weights


def summaries(
    chunks: Parts, marks: dict[str, Array], n_bins: int, cuts: dict[str, list[float]]
) -> dict[str, ValueCounts]:
    """Small tallies that fall into the very bins that these columns' whole ones would.

    The `marks`, a sorted sample, cut a column into stretches. One pass finds the few stretches in
    which a bin ends, as one does at each of the `cuts`. A second brings back their numbers; those
    of any other stretch count as its mark.
    """
    exact = {name: np.zeros(len(each), bool) for name, each in marks.items()}
    coarsely = partial(_coarsely, marks, exact)
    for name, tally in _combined(chunks.collect(coarsely), thin=False).items():
        numbers = np.asarray(tally.raw.values)
        weight = tally.weight * ~np.isnan(numbers)
        ends_a_bin = np.diff(bin_of(weight.cumsum(), weight.sum(), n_bins), prepend=0) > 0
        ends = np.append(numbers[ends_a_bin], cuts[name])
        exact[name][marks[name].searchsorted(ends, "right") - 1] = True
    return _combined(chunks.collect(coarsely), thin=False)


def _coarsely(
    marks: dict[str, Array], exact: dict[str, Array], chunks: Iterator[Chunk]
) -> dict[str, ValueCounts]:
    def tally(name: str, chunk: Chunk) -> ValueCounts:
        column = chunk.columns[name]
        numbers, position = np.unique(np.asarray(column.values), return_inverse=True)
        stretch = marks[name].searchsorted(numbers, "right") - 1
        as_it_is = exact[name][stretch] | (stretch < 0) | np.isnan(numbers)
        weight = np.bincount(position.take(column.codes), chunk.weight, len(numbers))
        raw = RawColumn(np.where(as_it_is, numbers, marks[name][stretch]), position[:0])
        return _merged([ValueCounts(replace(raw, repeats=np.ceil(weight)), weight)], thin=False)

    each = ({name: tally(name, chunk) for name in marks} for chunk in chunks)
    return _combined(each, thin=False)


def _combined(
    surveys: Iterable[dict[str, ValueCounts]], thin: bool = True
) -> dict[str, ValueCounts]:
    whole: dict[str, ValueCounts] = {}
    for some in surveys:
        for name, tally in some.items():
            whole[name] = _merged([whole[name], tally], thin) if name in whole else tally
    return whole


def _merged(tallies: list[ValueCounts], thin: bool = True) -> ValueCounts:
    """One tally, with each value once. It does not depend on how the rows were parted."""
    values, codes = _distinct([each.raw for each in tallies])
    rows = np.bincount(codes, np.concatenate([np.asarray(each.raw.repeats) for each in tallies]))
    weight = np.bincount(codes, np.concatenate([each.weight for each in tallies]))
    thinning = max(each.thinning for each in tallies)
    oddities = tuple(text for each in tallies for text in each.oddities)
    kept = rows > 0
    if thin and (thinning or kept.sum() > limits.ENGINE_DISTINCT_VALUES):
        hashes = _hashes(values)
        kept &= hashes >> (32 - thinning) == 0
        while kept.sum() > limits.ENGINE_DISTINCT_VALUES:
            thinning += 1
            kept &= hashes >> (32 - thinning) == 0
        if isinstance(values, list):
            oddities = _one_of_each_shape([*oddities, *values])
    values = values[kept] if isinstance(values, np.ndarray) else list(compress(values, kept))
    repeats = rows[kept].astype(np.int64)
    raw = replace(tallies[0].raw, values=values, codes=np.arange(len(values)), repeats=repeats)
    return ValueCounts(raw, weight[kept], thinning, oddities)


def _distinct(raws: list[RawColumn]) -> tuple[list[Value] | Array, Array]:
    """The different values, and which of them each of the columns' own is."""
    if all(isinstance(raw.values, np.ndarray) for raw in raws):
        return np.unique(np.concatenate([raw.values for raw in raws]), return_inverse=True)
    lists = (raw.values if isinstance(raw.values, list) else raw.cells() for raw in raws)
    joined = RawColumn.of([value for each in lists for value in each])
    return joined.values, joined.codes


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
    by_shape = {}
    for text in texts:
        shape = text.translate(_ONE_DIGIT)
        by_shape[shape[:1] + shape[1:].replace("0", "9")] = text
    shortest = sorted(by_shape, key=lambda shape: (len(shape), shape))[:_MOST_SHAPES]
    return tuple(by_shape[shape] for shape in shortest)
