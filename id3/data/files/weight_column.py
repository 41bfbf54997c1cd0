"""Reading a file's column of weights, and deciding whether they are counts or survey weights.

Everywhere else, whole weights are counts. Survey weights are often whole numbers too, so the
reader scales those to an average of 1, which makes them relative.
"""

from collections.abc import Sequence

import numpy as np

from id3.data.cells.values import DECIMAL_MARKS, Notation
from id3.data.columns.conventions import ReadingHints, choose_convention
from id3.data.columns.raw import Columns, RawColumn
from id3.data.columns.readings import read_with_both_conventions
from id3.data.files.read_options import ReadOptions
from id3.data.files.table import TableFile, errors_located_in
from id3.data.tables.row_hashes import fingerprints, matches_by_chance
from id3.data.tables.weights import Weights
from id3.support.arrays import Array
from id3.support.errors import InputError, ShareableNote, build_message, quote
from id3.support.limits import ROWS_IN_AN_EXERCISE

# Whole weights with so small a total are counts, as in a textbook exercise. Chosen by judgement.
_MAX_TOTAL_OF_EXERCISE = 200
# To look for duplicate rows, all rows are kept in memory. So a longer table is not examined.
_MAX_ROWS_TO_EXAMINE = 200_000
# Where chance gives this many duplicates on average, it gives none in under 1% of tables.
_MIN_EXPECTED_DUPLICATES = 5

_NOT_COUNTS = (
    "The weights do not look like counts of identical rows, so they were read as relative weights, "
    "as in a survey. A row with a larger weight matters more, but it is still only one observation."
)


def read_numbers(name: str, column: RawColumn, table: TableFile, options: ReadOptions) -> Array:
    """Parse `column`, the column called `name` in the file `table`, and return a float array with
    one number for each row. A cell that is not a number gives NaN.

    The decimal mark comes from `options`, or else from the cells and the table's delimiter.
    """
    column = column.compact().listed()
    readings = read_with_both_conventions(column, DECIMAL_MARKS, Notation().read_as)
    hints = ReadingHints(options.decimal, delimiter=table.delimiter)
    with errors_located_in(name, table):
        decimal_mark = choose_convention(name, readings, hints)
    return np.array(readings.as_numbers(decimal_mark), float).take(column.codes)


def read_weights(
    name: str, column: RawColumn, table: TableFile, options: ReadOptions, rows: Array
) -> Array:
    """Parse `column` as row weights, and return a float array. Raise InputError if a weight is
    missing, negative or not a finite number. The message gives the column's `name` and the line,
    found from `rows`, the index of each row in `table`.
    """
    weights = read_numbers(name, column, table, options)
    is_valid = np.isfinite(weights) & (weights >= 0)
    if is_valid.all():
        return weights
    row = int(is_valid.argmin())
    found = "missing" if column.cell(row) is None else quote(column.cell(row))
    if weights[row] < 0:
        found += ", which is negative"
    raise InputError(
        f"{table.locate(rows[row])}: the weight in column {quote(name)} is {found}. Each weight "
        "must be a number, 0 or more."
    )


class WeightInterpreter:
    """Collects a table's weighted rows in batches, and decides whether the weights are counts."""

    def __init__(self) -> None:
        """Create an empty collector of weighted rows, which later decides whether the weights are
        counts of identical rows or relative weights, as in a survey.
        """
        self._summary = Weights()
        self._batches: list[Sequence[RawColumn]] = []

    def add(self, columns: Columns, weight: Array) -> None:
        """Record a chunk of a table's rows and their weights, for deciding later whether the
        weights count identical rows. `columns` is a dict of the class and attribute columns by
        name, and `weight` has one number for each row.
        """
        self._summary += Weights.of(weight)
        if self._may_be_counts():
            rows = weight.nonzero()[0]
            self._batches.append([columns[name].take(rows) for name in sorted(columns)])
        else:
            self._batches.clear()

    def are_counts(self) -> bool:
        """Return whether the recorded weights count identical rows, rather than being relative
        weights such as a survey's.

        Whole weights are counts in a small exercise, and in a table whose duplicate rows were
        merged. Such a table has no duplicate rows although chance would have given several.
        """
        n_rows = self._summary.n_rows
        total = self._summary.total
        if self._summary.are_whole and total == n_rows:  # Every weight is 1.
            return True
        if not self._may_be_counts():
            return False
        if n_rows <= ROWS_IN_AN_EXERCISE or total <= _MAX_TOTAL_OF_EXERCISE:
            return True
        codes = [RawColumn.join(pieces).distinct_codes() for pieces in zip(*self._batches)]
        # Each pair of duplicates is counted once from each of its two rows.
        expected_duplicates = matches_by_chance(codes, np.ones(n_rows)).sum() / 2
        if expected_duplicates < _MIN_EXPECTED_DUPLICATES:
            return False
        return len(np.unique(fingerprints(codes))) == n_rows

    def divisor_and_notes(self, name: str) -> tuple[float, list[str]]:
        """Return the number by which to divide the recorded row weights, and a list of notes for
        the user. The divisor is their mean if they are whole numbers that do not seem to count
        identical rows, and otherwise 1. `name` is the weight column's name, for the notes.
        """
        if self.are_counts():
            return 1.0, []
        if not self._summary.are_whole:  # Fractional weights are relative already.
            notes: list[str] = [ShareableNote(_NOT_COUNTS)] if self._summary.mean > 1 else []
            return 1.0, notes
        advice = " They were scaled to an average of 1. If they are counts, use {count} instead."
        return self._summary.mean, [ShareableNote(_NOT_COUNTS, build_message(advice, count=name))]

    def _may_be_counts(self) -> bool:
        """Return whether the weights recorded so far could still be recognised as counts of
        identical rows. All must be whole numbers, and the rows must be few enough to keep in memory
        and search for duplicates.
        """
        return self._summary.are_whole and self._summary.n_rows <= _MAX_ROWS_TO_EXAMINE
