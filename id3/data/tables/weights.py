"""The rule for row weights: whole weights are counts, and other weights are relative.

A row with a count of 3 is the same as three identical rows. Relative weights say only how much
each row matters compared with the others, so multiplying them all by a number changes no split.
"""

from dataclasses import dataclass

import numpy as np

from id3.core.options import Options
from id3.data.columns.raw import LabelledRows
from id3.support.arrays import Array

# Counts are limited to this, so that their sum cannot overflow.
_MOST_REPEATS = 10**9
# Whole weights with this mean are probably a survey's, and not counts. It was chosen by judgement.
_MEAN_OF_SURVEY_WEIGHTS = 50


@dataclass(frozen=True)
class Weights:
    """A summary of a table's row weights. The summaries of a table's parts can be added."""

    n_rows: int = 0  # The number of rows whose weight is above zero.
    total: float = 0.0
    sum_of_squares: float = 0.0
    are_whole: bool = True  # Whether every weight is a whole number, and so a count.

    @staticmethod
    def of(weight: Array) -> "Weights":
        """Return a Weights record that summarises an array of row weights. It holds the number of
        non-zero weights, their sum, their sum of squares, and whether all are whole numbers.
        """
        return Weights(
            n_rows=int(np.count_nonzero(weight)),
            total=float(weight.sum()),
            sum_of_squares=float(np.square(weight, dtype=float).sum()),
            are_whole=not (weight % 1).any(),
        )

    @staticmethod
    def of_rows(rows: LabelledRows) -> "Weights":
        """Return a Weights record (count, sum and sum of squares) for the array of row weights
        `rows.weight`. If that is None, the count and the sums are zero.
        """
        if rows.weight is None:
            return Weights()
        return Weights.of(rows.weight) + Weights(are_whole=not rows.weight_is_relative)

    def __add__(self, other: "Weights") -> "Weights":
        """Combine this summary of row weights with `other`, and return the summary of both sets of
        rows. The counts and the sums are added.
        """
        return Weights(
            n_rows=self.n_rows + other.n_rows,
            total=self.total + other.total,
            sum_of_squares=self.sum_of_squares + other.sum_of_squares,
            are_whole=self.are_whole and other.are_whole,
        )

    @property
    def mean(self) -> float:
        """Return the mean weight of the rows whose weight is above zero."""
        return self.total / self.n_rows

    def of_a_row(self) -> float:
        """Return the amount of row weight that counts as one observation in statistical tests. It
        is 1 if all weights are whole numbers, since they are then counts of rows. Otherwise it is
        Σw² / Σw, so that the table is worth Kish's effective sample size, (Σw)² / Σw².
        """
        return 1.0 if self.are_whole or not self.n_rows else self.sum_of_squares / self.total

    def scale(self, options: Options) -> tuple[float, float]:
        """Return two floats: the number by which to divide the row weights before training, and the
        amount of divided weight that counts as one observation. Both are 1 for whole-number
        weights. Other weights are rescaled if they are small, or if the tree's `options`, such as
        pruning, depend on their size.
        """
        if self.are_whole:
            return 1.0, 1.0
        if options.searches or options.prune or options.significance:
            return self.of_a_row(), 1.0
        # The textbook's splits do not depend on the scale, so the weights are shown as they were
        # given. The exceptions are a limit in rows, and tiny weights such as boosting's.
        limits_rows = options.min_samples_leaf > 1 or options.min_samples_split > 2
        divisor = self.mean if limits_rows else min(self.mean, 1.0)
        weight_of_a_row = self.of_a_row() / divisor
        # Rounding makes the result the same for any order of the rows.
        return divisor, float(f"{weight_of_a_row:.9g}")

    def warnings(self) -> list[str]:
        """Return a list with one warning if the row weights are whole numbers, and so are treated
        as counts of rows, but are large enough to be survey weights. Otherwise return [].
        """
        if not self.are_whole or not self.n_rows or self.mean < _MEAN_OF_SURVEY_WEIGHTS:
            return []
        return [
            f"The weights are whole numbers, so they were taken as counts: these {self.n_rows:,} "
            f"rows stand for {self.total:,.0f} observed rows. If they are survey weights, divide "
            "them by their mean, as in weights / weights.mean(). Otherwise chance patterns will "
            "look like strong evidence."
        ]


def repeats_of(weight: Array | None) -> Array | None:
    """Convert row weights to an integer array that says how many identical rows each row stands
    for, with 0 raised to 1. Return None if `weight` is None or has a fraction.

    The counts are for inferring the columns' types. A row with a count of zero still occurs once,
    because its values must be readable too.
    """
    if weight is None or (weight % 1).any():
        return None
    return weight.clip(1, _MOST_REPEATS).astype(np.int64)
