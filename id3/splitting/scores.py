"""What scoring some attributes at a batch of nodes gives."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from id3.support.arrays import Array


class Thresholds(NamedTuple):
    """The best threshold of each table, [attribute, node]."""

    low: Array  # the code just below it
    high: Array  # the code just above it, or -1 if the test is only for being filled
    n_tried: Array


class Groups(NamedTuple):
    """The best two groups of each table, with an entry for each of its values."""

    table: Array
    value: Array
    in_second: Array  # the first group is the one with the first value


@dataclass(frozen=True, eq=False)
class Scores:
    """Each attribute's best test, as the sums that gain.py works from: [attribute, node]."""

    attributes: Array
    by_branch: Array
    by_cell: Array
    too_small: Array | None  # where a branch would break min_samples_leaf
    thresholds: Thresholds | None = None
    groups: Groups | None = None
    trials: Array | None = None  # Cuts.bits, for each filled value of each table

    def barred(self) -> Array:
        return np.zeros(self.by_cell.shape, bool) if self.too_small is None else self.too_small

    def without_trials(self) -> "Scores":
        """Trials take as much memory as the rows, and only the worked steps want them."""
        return self if self.trials is None else replace(self, trials=None)
