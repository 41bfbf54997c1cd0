"""Turning chunks of rows into blocks of integer codes. This code runs in the engine's workers."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from id3.data.cells.values import Value
from id3.data.columns.raw import RawColumn
from id3.engines.parts import Chunk
from id3.support.arrays import Array, whole_if_possible

# Takes one column of a chunk, and returns the code of each of its rows.
Coder = Callable[[RawColumn], Array]


class Block(NamedTuple):
    """Encoded training rows."""

    # The code of each attribute's value in each row. The shape is (n_attributes, n_rows).
    codes: Array
    # The code of each row's class.
    labels: Array
    # The weight of each row, or None if the table has no weights.
    weights: Array | None


def codes_by_value(values: list[Value] | Array, codes: Array, column: RawColumn) -> Array:
    """Encode the cells of `column` as integers, and return an array with one for each row. A cell
    that equals `values[i]` becomes `codes[i]`.

    Every value that a row holds must be in `values`. If `values` is an array, it must be sorted.
    """
    if isinstance(values, np.ndarray):
        positions = values.searchsorted(np.asarray(column.values))
        lookup = codes.take(positions, mode="clip")
    else:
        code_of = dict(zip(values, codes.tolist()))
        column = column.listed()
        lookup = np.array([code_of.get(value, 0) for value in column.values], codes.dtype)
    is_identity = np.array_equal(lookup, np.arange(len(lookup)))
    return column.codes if is_identity else lookup.take(column.codes)


def codes_by_bin(bin_minimums: Array, column: RawColumn) -> Array:
    """Return the bin number of each row of a numeric `column`, given each bin's lowest value. A
    missing value gets the number after the last bin.
    """
    edges = np.append(bin_minimums[1:], np.nan)  # NaN sorts last.
    return edges.searchsorted(np.asarray(column.values), "right").take(column.codes)


def encode_chunks(
    chunks: Iterator[Chunk],
    coders: dict[str, Coder],
    dtype: np.dtype[np.generic],
    weight_divisor: float,
    class_has_weight: Array,
    rows_per_block: int,
) -> Iterator[Block]:
    """Encode `chunks` of table rows as integers of `dtype`, and yield them as Block records of
    about `rows_per_block` rows. `coders` maps each column's name to its encoding function, with the
    class column first. Row weights are divided by `weight_divisor`. A row is dropped if its weight
    is zero, or if the mask `class_has_weight` is false for its class.
    """
    pending_codes: list[Array] = []
    pending_weights: list[Array] = []
    for columns, weights in chunks:
        codes = np.array([coder(columns[name]) for name, coder in coders.items()], dtype)
        if weights is not None:
            is_kept = class_has_weight[codes[0]] & (weights > 0)
            codes = codes.compress(is_kept, axis=1)
            pending_weights.append(weights[is_kept])
        elif not class_has_weight.all():
            codes = codes.compress(class_has_weight[codes[0]], axis=1)
        pending_codes.append(codes)
        if sum(piece.shape[1] for piece in pending_codes) >= rows_per_block:
            yield _take_block(pending_codes, pending_weights, weight_divisor)
    if pending_codes:
        yield _take_block(pending_codes, pending_weights, weight_divisor)


def _take_block(codes: list[Array], weights: list[Array], weight_divisor: float) -> Block:
    """Concatenate the integer-encoded rows in the list `codes` and their row `weights`, and return
    them as one Block record. The weights are divided by `weight_divisor`. Both lists are emptied.

    Each array in `codes` has the shape (1 + n_attributes, n_rows), with the classes first.
    """
    all_codes = np.concatenate(codes, axis=1)
    all_weights = whole_if_possible(np.concatenate(weights) / weight_divisor) if weights else None
    codes.clear()
    weights.clear()
    return Block(codes=all_codes[1:], labels=all_codes[0], weights=all_weights)
