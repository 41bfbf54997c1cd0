"""The rule for row weights: whole weights are counts, and other weights are relative.

A row with a count of 3 is the same as three identical rows. Relative weights say only how much
each row matters compared with the others, so multiplying them all by a number changes no split.
"""

from dataclasses import dataclass

import numpy as np

from id3.core.options import Options
from id3.data.columns.raw import LabelledRows
from id3.support.arrays import Array

LINES_IN_AN_EXERCISE = 40
_MOST_REPEATS = 10**9  # so that their sum cannot overflow
_MEAN_OF_SURVEY_WEIGHTS = 50  # whole weights that average this much are probably not counts


@dataclass(frozen=True)
class Weights:
    """A summary of a table's weights. The summaries of a table's parts can be added."""

    lines: int = 0  # the rows whose weight is above zero
    total: float = 0.0
    squares: float = 0.0
    are_whole: bool = True

    @staticmethod
    def of(weight: Array) -> "Weights":
        squares = float(np.square(weight, dtype=float).sum())
        are_whole = not (weight % 1).any()
        return Weights(int(np.count_nonzero(weight)), float(weight.sum()), squares, are_whole)

    @staticmethod
    def of_rows(rows: LabelledRows) -> "Weights":
        """Summarise the weights of held-out rows."""
        if rows.weight is None:
            return Weights()
        return Weights.of(rows.weight) + Weights(are_whole=not rows.weight_is_relative)

    def __add__(self, other: "Weights") -> "Weights":
        return Weights(
            self.lines + other.lines,
            self.total + other.total,
            self.squares + other.squares,
            self.are_whole and other.are_whole,
        )

    @property
    def mean(self) -> float:
        return self.total / self.lines

    def of_a_row(self) -> float:
        """Return the weight that is as much evidence as one row.

        A table with relative weights is worth Kish's effective sample size, (Σw)² / Σw².
        """
        return 1.0 if self.are_whole or not self.lines else self.squares / self.total

    def scale(self, options: Options) -> tuple[float, float]:
        """Return what to divide the weights by for learning, and what one row then weighs."""
        if self.are_whole:
            return 1.0, 1.0
        if options.searches or options.prune or options.significance:
            return self.of_a_row(), 1.0
        # The textbook's splits do not depend on the scale, so the weights are shown as they were
        # given. The exceptions are a limit in rows, and tiny weights such as boosting's.
        limits_rows = options.min_samples_leaf > 1 or options.min_samples_split > 2
        divisor = self.mean if limits_rows else min(self.mean, 1.0)
        of_a_row = self.of_a_row() / divisor
        return divisor, float(f"{of_a_row:.9g}")  # rounded, to be the same in any order of the rows

    def warnings(self) -> list[str]:
        """Return a warning if whole weights are so large that they are probably a survey's."""
        if not self.are_whole or self.lines <= LINES_IN_AN_EXERCISE:
            return []
        if self.mean < _MEAN_OF_SURVEY_WEIGHTS:
            return []
        return [
            f"The weights are whole numbers, so they were taken as counts: these {self.lines:,} "
            f"rows stand for {self.total:,.0f} observed rows. If they are survey weights, divide "
            "them by their mean, as in weights / weights.mean(). Otherwise chance patterns will "
            "look like strong evidence."
        ]


def repeats_of(weight: Array | None) -> Array | None:
    """Return how often each row of a table of counts occurs, for deciding its columns' types.

    A row with a count of zero still occurs once, because its values must be readable too.
    """
    if weight is None or (weight % 1).any():
        return None
    return weight.clip(1, _MOST_REPEATS).astype(np.int64)
