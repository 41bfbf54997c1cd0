"""The best place to cut a line of values in two, for many tables in one sweep.

Thresholds and value groups differ only in the order in which they line the values up.
"""

from typing import NamedTuple

import numpy as np

from id3.counting.counts import Cells
from id3.gain import TIE, c_log_c
from id3.support.arrays import Array, run_lengths, run_starts, running_sum

_FEW_CLASSES = 4


class Cuts(NamedTuple):
    """A cut is tried after each value. The one after the last value leaves one side empty."""

    cell: Array  # for each cut: the last cell before it,
    bits: Array  # and the sides' entropy times their rows, summed; inf if a side is too small
    first: Array  # for each table: its first cut,
    n_cuts: Array
    best: Array  # its best, the earliest of equals,
    barred: Array  # whether it has values to part, but every real cut leaves too few rows,
    by_branch: Array  # and the sums for that one
    by_cell: Array


def best_cuts(cells: Cells, n_classes: int, min_leaf: float) -> Cuts:
    starts = run_starts(cells.table)
    lengths = run_lengths(starts, len(cells.table))
    rows = np.add.reduceat(cells.weight, starts)
    if cells.weight.dtype.kind == "f":
        # As shares of their own table, light nodes are not drowned in the running sums.
        unit, largest = rows, 1.0
        cells = cells._replace(weight=cells.weight / rows.repeat(lengths))
    else:
        unit, largest = np.ones(len(rows)), rows.max()

    value_start = value_starts(cells)
    cell = np.append(value_start[1:], len(cells.table))
    cell -= 1
    first = value_start.searchsorted(starts)
    n_cuts = run_lengths(first, len(cell))
    last = first + n_cuts - 1

    def sides(weight: Array) -> tuple[Array, Array]:
        running = weight.cumsum()
        left = running.take(cell)
        left -= (running[starts] - weight[starts]).repeat(n_cuts)
        return left, left[last].repeat(n_cuts) - left

    def add_sides(left: Array, right: Array) -> Array:
        return c_log_c(left, largest) + c_log_c(right, largest)

    left, right = sides(cells.weight)
    by_branch = add_sides(left, right)
    if n_classes <= _FEW_CLASSES:
        by_cell, other_left, other_right = np.zeros(len(cell)), left, right
        for label in range(1, n_classes):
            class_left, class_right = sides(cells.weight * (cells.label == label))
            by_cell += add_sides(class_left, class_right)
            other_left, other_right = other_left - class_left, other_right - class_right
        by_cell += add_sides(other_left, other_right)
    else:
        by_cell = _sweep_many_classes(cells, starts, lengths, largest).take(cell)

    bits = by_branch - by_cell
    if cells.weight.dtype.kind == "f":
        by_branch[last] = 0.0  # 1 log 1, exactly, or rounding could pass for a split
        bits *= unit.repeat(n_cuts)
    if min_leaf:
        scale = unit.repeat(n_cuts)
        bits[below_limit(left * scale, min_leaf) | below_limit(right * scale, min_leaf)] = np.inf
    good_enough = np.minimum.reduceat(bits, first) + TIE * rows
    tied = (bits <= good_enough.repeat(n_cuts)).nonzero()[0]
    best = tied[tied.searchsorted(first)]

    def in_rows(sums: Array) -> Array:
        return sums[best] * unit + c_log_c(unit)

    return Cuts(
        cell,
        bits,
        first,
        n_cuts,
        best,
        (best == last) & (n_cuts > 1),
        in_rows(by_branch),
        in_rows(by_cell),
    )


def value_starts(cells: Cells) -> Array:
    """The first cell of each value of each table."""
    is_start = np.ones(len(cells.table), bool)
    np.not_equal(cells.value[1:], cells.value[:-1], out=is_start[1:])
    is_start[1:] |= cells.table[1:] != cells.table[:-1]
    return is_start.nonzero()[0]


def below_limit(branch_rows: Array, min_leaf: float) -> Array:
    """Whether a branch has rows, but too few. Weights get the benefit of their rounding."""
    return (branch_rows > 0) & (branch_rows < min_leaf * (1 - TIE))


def _sweep_many_classes(cells: Cells, starts: Array, lengths: Array, largest: float) -> Array:
    """Σ c log c over both sides' classes, after each cell has crossed to the left.

    A cell changes only its own class's two terms, so the cost does not grow with the classes.
    """
    order = cells.label.astype(np.uint16).argsort(kind="stable")
    weight = cells.weight.take(order)
    table = cells.table.take(order)
    first = value_starts(Cells(cells.attributes, table, cells.label.take(order), order, weight))
    size = run_lengths(first, len(order))
    left = running_sum(weight, first, size)
    total = left[first + size - 1]
    terms = c_log_c(left, largest) + c_log_c(total.repeat(size) - left, largest)
    at_outset = c_log_c(total, largest)
    before = np.roll(terms, 1)
    before[first] = at_outset
    change = np.empty(len(order))
    change[order] = terms - before
    outset = np.bincount(table[first], at_outset)[cells.table[starts]]
    return running_sum(change, starts, lengths) + outset.repeat(lengths)
