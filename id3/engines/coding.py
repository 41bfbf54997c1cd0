"""Turning an engine's chunks into blocks of codes, once the columns are settled."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from id3.engines.parts import Chunk, Parts
from id3.engines.survey import Tally, combined, merged
from id3.schema import Column
from id3.support.arrays import Array
from id3.support.values import Value
from id3.tables.conventions import read_in_bulk
from id3.tables.kinds import bin_of
from id3.tables.new_cells import read_column
from id3.tables.raw import RawColumn

Coder = Callable[[RawColumn], Array]  # from a chunk's column to each row's code


def by_value(tally: Tally, codes: Array) -> Coder:
    """For a column whose every value is in the tally, and has its entry of `codes`."""
    return partial(_look_up, tally.raw.values, codes)


def _look_up(values: list[Value] | Array, codes: Array, column: RawColumn) -> Array:
    if isinstance(values, np.ndarray):  # which a tally sorts
        table = codes.take(values.searchsorted(np.asarray(column.values)), mode="clip")
    else:
        code_of, column = dict(zip(values, codes.tolist())), column.listed()
        table = np.array([code_of.get(value, 0) for value in column.values], codes.dtype)
    return (
        column.codes if np.array_equal(table, np.arange(len(table))) else table.take(column.codes)
    )


def by_bin(lowest: Array) -> Coder:
    """For a column of numbers, given the least in each bin."""
    return partial(_bin, lowest)


def _bin(lowest: Array, column: RawColumn) -> Array:
    edges = np.append(lowest[1:], np.nan)  # NaN sorts last, and so gets the last code
    return edges.searchsorted(np.asarray(column.values), "right").take(column.codes)


def with_numbers(columns: list[Column], chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """The chunks with these columns parsed, so that it is done only once."""
    for chunk in chunks:
        numbers = {}
        for column in columns:
            raw, notation = chunk.columns[column.name], column.notation
            is_plain = not (notation.unit or notation.time)
            if is_plain and (bulk := read_in_bulk(raw, notation.decimal or ".")):
                raw = bulk[0]
            cells, _, codes = read_column(column, raw)
            numbers[column.name] = RawColumn(cells + 0.0, codes)
        yield chunk._replace(columns=chunk.columns | numbers)


def summaries(chunks: Parts, marks: dict[str, Array], n_bins: int) -> dict[str, Tally]:
    """Small tallies that fall into the very bins that these columns' whole ones would.

    The `marks`, a sorted sample, cut a column into stretches. One pass finds the few stretches in
    which a bin ends. A second brings back their numbers; those of any other count as its mark.
    """
    exact = {name: np.zeros(len(each), bool) for name, each in marks.items()}
    for name, tally in combined(chunks.collect(partial(_coarsely, marks, exact)), False).items():
        numbers = np.asarray(tally.raw.values)
        weight = tally.weight * ~np.isnan(numbers)
        ends_a_bin = np.diff(bin_of(weight.cumsum(), weight.sum(), n_bins), prepend=0) > 0
        exact[name][marks[name].searchsorted(numbers[ends_a_bin], "right") - 1] = True
    return combined(chunks.collect(partial(_coarsely, marks, exact)), False)


def _coarsely(
    marks: dict[str, Array], exact: dict[str, Array], chunks: Iterator[Chunk]
) -> dict[str, Tally]:
    def tally(name: str, chunk: Chunk) -> Tally:
        column = chunk.columns[name]
        numbers, position = np.unique(
            np.asarray(column.values), return_inverse=True
        )  # sorted, they search fast
        stretch = marks[name].searchsorted(numbers, "right") - 1
        as_it_is = exact[name][stretch] | (stretch < 0) | np.isnan(numbers)
        weight = np.bincount(position.take(column.codes), chunk.weight, len(numbers))
        raw = RawColumn(np.where(as_it_is, numbers, marks[name][stretch]), position[:0])
        return merged([Tally(replace(raw, repeats=np.ceil(weight)), weight)], thin=False)

    return combined(({name: tally(name, chunk) for name in marks} for chunk in chunks), False)
