"""Counting the rows that hold each value of each column.

These counts are all that is needed to decide a column's type and codes. If a column has too many
different values, a sample of them is kept. The sample is chosen by hashing the values, so it does
not depend on how the rows were divided into chunks.
"""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from id3.data.cells.values import Value
from id3.data.columns.raw import RawColumn
from id3.data.tables.weights import Weights, repeats_of
from id3.engines.parts import Chunk, Parts
from id3.support import limits
from id3.support.arrays import Array
from id3.support.histograms import histogram

_NONZERO_DIGITS_TO_NINE = str.maketrans("12345678", "9" * 8)
# Free text has a new format in nearly every row, so the number is limited. Chosen by judgement.
_MAX_FORMATS = 500

_HASH_BITS = 32
# The hash mixes a number's bits by shifting, and by multiplying by 2**64 / the golden ratio.
_HASH_MULTIPLIER = 0x9E3779B97F4A7C15
_HASH_SHIFT = 31
_HASH_ROUNDS = 2


class ValueCounts(NamedTuple):
    """The distinct values of one column, with the number and the weight of the rows of each."""

    # The distinct values, one in each row. Its `repeats` are the numbers of rows in the table.
    column: RawColumn
    # The total weight of the rows of each value.
    weight: Array
    # How often the values were halved to stay within the limit. A value is kept if its hash starts
    # with this many zero bits.
    n_halvings: int = 0
    # For a sample, one text of each format, because a single 007 changes how a column is read.
    format_examples: tuple[str, ...] = ()

    @staticmethod
    def of(column: RawColumn, weights: Array | None) -> "ValueCounts":
        """Count the cells of `column`, and return a ValueCounts record with the number of rows and
        the total row weight of each distinct value. If `weights` is None, each row weighs 1. If
        there are too many distinct values, only a sample of them is kept.
        """
        n_values = len(column.values)
        n_rows = histogram(column.codes, None, n_values).astype(np.int64)
        total_weights = histogram(column.codes, weights, n_values)
        values = replace(column, codes=np.arange(n_values), repeats=n_rows)
        return merge_counts([ValueCounts(values, total_weights)])

    @property
    def is_sample(self) -> bool:
        """Whether the column had too many different values, so that only a sample was counted."""
        return self.n_halvings > 0

    def with_weights_as_rows(self) -> "ValueCounts":
        """Return a copy of these value counts in which each value's number of rows is raised to its
        total row weight. This is for frequency tables, where a row with a weight of 3 stands for
        three identical rows.
        """
        repeats = repeats_of(np.maximum(self.weight, self.column.frequencies()))
        return self._replace(column=replace(self.column, repeats=repeats))

    def with_format_examples(self) -> "ValueCounts":
        """Return these value counts with the strings in `self.format_examples` added, each as one
        row, unless they are already present. When only a sample of a column's values was kept,
        these examples ensure that a rare format, such as "007" among plain numbers, still affects
        the column's inferred type.
        """
        extra = sorted(set(self.format_examples) - set(self.column.values))
        if not extra:
            return self
        values = [*self.column.values, *extra]
        ones = np.ones(len(extra), np.int64)
        repeats = np.append(self.column.frequencies(), ones)
        column = replace(self.column, values=values, codes=np.arange(len(values)), repeats=repeats)
        return self._replace(column=column, weight=np.append(self.weight, ones))


def count_values(chunks: Parts) -> dict[str, ValueCounts]:
    """Count the rows of each distinct value in every column of a table, in one pass over its
    `chunks`. Return the counts by column name.
    """
    counts_by_column = merge_counts_by_column(chunks.collect(_count_values_in_worker))
    return {name: counts.with_format_examples() for name, counts in counts_by_column.items()}


def _count_values_in_worker(chunks: Iterator[Chunk]) -> dict[str, ValueCounts]:
    """Return the value counts of every column, by column name, for one worker's chunks of rows."""
    return merge_counts_by_column(
        {name: ValueCounts.of(column, weights) for name, column in columns.items()}
        for columns, weights in chunks
    )


def summarize_weights(chunks: Parts) -> Weights:
    """Return a summary of all the row weights in a table's `chunks`, such as their total."""
    return sum(chunks.collect(_summarize_weights_in_worker), Weights())


def _summarize_weights_in_worker(chunks: Iterator[Chunk]) -> Weights:
    """Return a summary of the row weights, such as their total, for one worker's chunks of rows."""
    summary = Weights()
    for _, weights in chunks:
        if weights is not None:
            summary += Weights.of(weights)
    return summary


def merge_counts_by_column(
    partial_counts: Iterable[dict[str, ValueCounts]], may_sample: bool = True
) -> dict[str, ValueCounts]:
    """Add up the value counts from several parts of a table. Each of `partial_counts` is a dict
    from column name to value counts, and so is the result. If `may_sample` is true, a column with
    too many distinct values keeps only a sample of them.
    """
    merged: dict[str, ValueCounts] = {}
    for counts_by_column in partial_counts:
        for name, counts in counts_by_column.items():
            if name in merged:
                merged[name] = merge_counts([merged[name], counts], may_sample)
            else:
                merged[name] = counts
    return merged


def merge_counts(all_counts: list[ValueCounts], may_sample: bool = True) -> ValueCounts:
    """Add up several value counts of the same column, so that each value occurs once. If
    `may_sample` is true and there are too many different values, keep only a sample of them.
    """
    values, codes = _union_of_values([counts.column for counts in all_counts])
    repeats = [np.asarray(counts.column.repeats) for counts in all_counts]
    n_rows = np.bincount(codes, np.concatenate(repeats))
    weights = np.bincount(codes, np.concatenate([counts.weight for counts in all_counts]))
    n_halvings = max(counts.n_halvings for counts in all_counts)
    examples = tuple(text for counts in all_counts for text in counts.format_examples)

    is_kept = n_rows > 0
    if may_sample and (n_halvings or is_kept.sum() > limits.ENGINE_DISTINCT_VALUES):
        hashes = _hash_values(values)
        is_kept &= _starts_with_zero_bits(hashes, n_halvings)
        while is_kept.sum() > limits.ENGINE_DISTINCT_VALUES:
            n_halvings += 1
            is_kept &= _starts_with_zero_bits(hashes, n_halvings)
        if isinstance(values, list):
            examples = _one_text_of_each_format([*examples, *values])

    values = values[is_kept] if isinstance(values, np.ndarray) else list(compress(values, is_kept))
    column = replace(
        all_counts[0].column,
        values=values,
        codes=np.arange(len(values)),
        repeats=n_rows[is_kept].astype(np.int64),
    )
    return ValueCounts(column, weights[is_kept], n_halvings, examples)


def _union_of_values(columns: list[RawColumn]) -> tuple[list[Value] | Array, Array]:
    """Concatenate the value lists of `columns`, and return the distinct values together with the
    index of each concatenated value among them, as np.unique does with return_inverse.
    """
    if all(isinstance(column.values, np.ndarray) for column in columns):
        return np.unique(np.concatenate([column.values for column in columns]), return_inverse=True)
    all_values: list[Value] = []
    for column in columns:
        all_values += column.values if isinstance(column.values, list) else column.cells()
    union = RawColumn.of(all_values)
    return union.values, union.codes


def _hash_values(values: list[Value] | Array) -> Array:
    """Return a 32-bit hash of each value. The hash is the same in every process, and a number has
    the same hash in a list as in an array.
    """
    if isinstance(values, list):
        numbers = [
            zlib.crc32(value.encode(errors="replace")) if isinstance(value, str) else value
            for value in values
        ]
        values = np.array(numbers, float)
    bits = (values + 0.0).astype(float).view(np.uint64)  # Adding 0.0 turns -0.0 into 0.0.
    for _ in range(_HASH_ROUNDS):
        bits = (bits ^ (bits >> _HASH_SHIFT)) * _HASH_MULTIPLIER
    return bits >> (64 - _HASH_BITS)


def _starts_with_zero_bits(hashes: Array, n_bits: int) -> Array:
    """Return a boolean array that marks the 32-bit `hashes` whose highest `n_bits` are all zero."""
    return (hashes >> (_HASH_BITS - n_bits)) == 0


def _one_text_of_each_format(values: Iterable[Value]) -> tuple[str, ...]:
    """Return a tuple with one example of each format among the strings in `values`. A string's
    format is its text with all digits treated as equal, but a leading zero is distinct. For
    example, "12" and "34" have the same format, whereas "07" and "1.2" each have another. Only the
    500 shortest formats are kept.
    """
    # The smallest text of a format is stored last, so the order of the values does not matter.
    texts = sorted((value for value in values if isinstance(value, str)), reverse=True)
    text_by_format = {}
    for text in texts:
        pattern = text.translate(_NONZERO_DIGITS_TO_NINE)
        text_by_format[pattern[:1] + pattern[1:].replace("0", "9")] = text
    shortest_first = sorted(text_by_format, key=lambda pattern: (len(pattern), pattern))
    return tuple(text_by_format[pattern] for pattern in shortest_first[:_MAX_FORMATS])
