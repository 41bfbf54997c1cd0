"""Reading a file's column of weights, and judging whether they are counts or a survey's weights.

Everywhere else, whole weights are counts. A survey's weights are often whole numbers too, so the
reader scales those to an average of 1, which makes them relative.
"""

from collections.abc import Sequence

import numpy as np

from id3.data.cells.values import DECIMAL_MARKS
from id3.data.columns.conventions import ReadingHints, choose_convention, read_both_ways
from id3.data.columns.raw import Columns, RawColumn
from id3.data.files.source import ReadOptions
from id3.data.files.table import TableFile, errors_located_in
from id3.data.schema import Notation
from id3.data.tables.duplicates import fingerprints, matches_by_chance
from id3.data.tables.weights import LINES_IN_AN_EXERCISE, Weights
from id3.support.arrays import Array
from id3.support.errors import InputError, ShareableNote, build_message, quote

_TOTAL_OF_AN_EXERCISE = 200
_MOST_LINES_OF_COUNTS = 200_000  # all must be held in memory, to see whether one occurs twice
_EXPECTED_DUPLICATES = 5  # where chance gives this many, it gives none in under 1% of tables

_NOT_COUNTS = (
    "The weights do not look like counts of identical rows, so they were "
    "read as relative weights, as in a survey. A row with a larger weight "
    "matters more, but it is still only one observation."
)


def read_numbers(name: str, column: RawColumn, table: TableFile, options: ReadOptions) -> Array:
    """Return each cell of a column as a number, with NaN for a cell that is not one."""
    column = column.compact().listed()
    readings = read_both_ways(column, DECIMAL_MARKS, Notation().read_as)
    with errors_located_in(name, table):
        mark = choose_convention(
            name, readings, ReadingHints(options.decimal, delimiter=table.delimiter)
        )
    return np.array(readings.as_numbers(mark), float).take(column.codes)


def read_weights(
    name: str, column: RawColumn, table: TableFile, options: ReadOptions, rows: Array
) -> Array:
    """Return each row's weight. `rows` gives the rows' positions in the table."""
    weights = read_numbers(name, column, table, options)
    for row in np.flatnonzero(~np.isfinite(weights) | (weights < 0))[:1]:
        fault = "is missing" if column.cell(row) is None else f"is {quote(column.cell(row))}"
        if weights[row] < 0:
            fault += ", which is negative"
        raise InputError(
            f"{table.locate(rows[row])}: the weight in column {quote(name)} {fault}. Each weight "
            "must be a number, 0 or more."
        )
    return weights


class WeightJudge:
    """Sees a table's weighted rows, a batch at a time, and then says what the weights are."""

    def __init__(self) -> None:
        self._weights = Weights()
        self._batches: list[Sequence[RawColumn]] = []

    def add(self, columns: Columns, weight: Array) -> None:
        """Take in some rows. `columns` are the class and the attributes."""
        self._weights += Weights.of(weight)
        if self._may_be_counts():
            rows = weight.nonzero()[0]
            self._batches.append([columns[name].take(rows) for name in sorted(columns)])
        else:
            self._batches.clear()

    def are_counts(self) -> bool:
        """Return whether the table is a small exercise, or one whose duplicate rows were merged.

        A table was merged if it has no duplicate rows although chance would have given several.
        """
        lines, total = self._weights.lines, self._weights.total
        if self._weights.are_whole and total == lines:  # every weight is 1
            return True
        if not self._may_be_counts():
            return False
        if lines <= LINES_IN_AN_EXERCISE or total <= _TOTAL_OF_AN_EXERCISE:
            return True
        codes = [RawColumn.join(column).distinct_codes() for column in zip(*self._batches)]
        expected_duplicates = matches_by_chance(codes, np.ones(lines)).sum() / 2
        if expected_duplicates < _EXPECTED_DUPLICATES:
            return False
        return len(np.unique(fingerprints(codes))) == lines

    def scaling(self, name: str) -> tuple[float, list[str]]:
        """Return what to divide the weights in column `name` by, and notes for the user."""
        if self.are_counts():
            return 1.0, []
        if not self._weights.are_whole:  # these are relative as they stand
            return 1.0, [ShareableNote(_NOT_COUNTS)] if self._weights.mean > 1 else []
        scaled = " They were scaled to an average of 1. If they are counts, use {count} instead."
        return self._weights.mean, [ShareableNote(_NOT_COUNTS, build_message(scaled, count=name))]

    def _may_be_counts(self) -> bool:
        return self._weights.are_whole and self._weights.lines <= _MOST_LINES_OF_COUNTS
