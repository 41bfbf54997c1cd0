"""When weights are counts of rows, and how much evidence they are when they are not."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from id3.columns.raw import RawColumn
from id3.options import Options
from id3.support.arrays import Array
from id3.support.errors import SafeNote

LINES_IN_AN_EXERCISE = 40
_ROWS_IN_AN_EXERCISE = 200
_MOST_LINES_OF_COUNTS = 200_000  # all must be held, to see whether one comes twice
_REPEATS_TO_MISS = 5  # where chance gives this many, it gives none in under 1% of tables

NOT_COUNTS = SafeNote(
    "The weights do not look like counts of like rows, so they were taken as a survey's are: a "
    "heavy row matters more, but is no more evidence than a light one."
)


@dataclass(frozen=True)
class Weights:
    """What the rule needs to know of a table's weights. Those of its parts add up."""

    lines: int = 0  # that weigh something
    total: float = 0.0
    squares: float = 0.0
    are_whole: bool = True
    parts: tuple[Sequence[RawColumn], ...] = ()  # the lines, while they may be a table of counts

    @staticmethod
    def of(weight: Array, columns: Iterable[RawColumn]) -> "Weights":
        """`columns` are the class and the attributes."""
        rows = weight.nonzero()[0]
        squares = float(np.square(weight, dtype=float).sum())
        are_whole = not (weight % 1).any()
        parts: tuple[Sequence[RawColumn], ...] = ()
        if are_whole and len(rows) <= _MOST_LINES_OF_COUNTS:
            parts = ([column.take(rows) for column in columns],)
        return Weights(len(rows), float(weight.sum()), squares, are_whole, parts)

    def __add__(self, other: "Weights") -> "Weights":
        lines = self.lines + other.lines
        return Weights(
            lines,
            self.total + other.total,
            self.squares + other.squares,
            self.are_whole and other.are_whole,
            self.parts + other.parts if lines <= _MOST_LINES_OF_COUNTS else (),
        )

    def are_counts(self) -> bool:
        """Whole weights are counts in an exercise, and in a table whose like rows were merged."""
        if not self.are_whole or self.lines > _MOST_LINES_OF_COUNTS:
            return False
        if self.lines <= LINES_IN_AN_EXERCISE or self.total <= _ROWS_IN_AN_EXERCISE:
            return True
        codes = [RawColumn.join(column).distinct_codes() for column in zip(*self.parts)]
        repeats_by_chance = twins_by_chance(codes, np.ones(self.lines)).sum() / 2
        if repeats_by_chance < _REPEATS_TO_MISS:
            return False
        return len(np.unique(fingerprints(codes))) == self.lines

    def of_a_row(self) -> float:
        """The weight that is as much evidence as one row. Unless they are counts, it is Kish's."""
        return 1.0 if self.are_counts() else self.squares / self.total

    def scale(self, options: Options) -> tuple[float, float]:
        """What to divide the weights by to learn, and what one row's evidence then weighs.

        The textbook's tree weighs no evidence, so it shows the weights as they were given, unless
        they are too small to count rows by, as boosting's are.
        """
        of_a_row = self.of_a_row()
        if options.searches or options.prune or options.significance:
            return of_a_row, 1.0
        divisor = min(self.total / self.lines, 1.0)
        return divisor, float(f"{of_a_row / divisor:.9g}")  # the same in any order of the rows


def fingerprints(codes: Sequence[Array] | Array) -> Array:
    """A scrambled 64-bit number for each row, which depends only on its codes, [column, row]."""
    multipliers = np.random.default_rng(1).integers(0, 2**63, len(codes), np.uint64)
    fingerprint = np.zeros(len(codes[0]), np.uint64)
    for column, multiplier in zip(codes, multipliers * 2 + 1):
        fingerprint = (fingerprint + column.astype(np.uint64) + 1) * multiplier
        fingerprint ^= fingerprint >> 29
    return fingerprint


def twins_by_chance(codes: Sequence[Array] | Array, repeats: Array) -> Array:
    """How many other rows would be just like each row, if the columns were shuffled apart."""
    others = float(repeats.sum()) - 1
    twins = np.full(len(repeats), others)
    for column in codes:
        column = column.astype(np.intp)
        twins *= ((np.bincount(column, repeats) - 1) / others)[column]
    return twins
