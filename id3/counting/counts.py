"""The attributes that may be tested, and the two forms that their counts take."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from id3.support.arrays import Array
from id3.support.histograms import tally

# Gives the least and the greatest number that has each of a numeric attribute's codes.
Scale = Callable[[], tuple[Array, Array]]


@dataclass(frozen=True, eq=False)
class Attributes:
    """The columns that may be tested. Attribute i has the codes 0 to width[i] - 1.

    A numeric attribute's codes rank its values (or bins); its last code means missing.
    """

    column: Array  # each attribute's position in the schema
    width: Array
    is_numeric: Array
    is_ordered: Array  # numbers, and categories whose order has a meaning
    blank: Array  # the code for missing, or -1
    others: Array  # the code that rare values share, or -1
    scale: Sequence[Scale]
    n_classes: int

    def __len__(self) -> int:
        return len(self.column)

    def by_kind(self, chosen: Array) -> list[Array]:
        """The `chosen` numbers, ordered categories and other categories, of which there are any."""
        kinds = self.is_numeric, self.is_ordered & ~self.is_numeric, ~self.is_ordered
        return [some for kind in kinds if len(some := (chosen & kind).nonzero()[0])]


class Grid(NamedTuple):
    """Some attributes' counts at a batch of nodes, zeros and all: for few values and classes."""

    attributes: Array
    weight: Array  # [value, class, attribute, node]

    def weighted(self, class_weight: Array | None) -> Array:
        return self.weight if class_weight is None else self.weight * class_weight[:, None, None]


class Cells(NamedTuple):
    """The same counts without their zeros, sorted by attribute, node, value and class."""

    attributes: Array
    pair: Array  # of an attribute and a node: position in `attributes` * number of nodes + node
    value: Array
    label: Array
    weight: Array

    def take(self, index: Array | slice) -> "Cells":
        return Cells(self.attributes, *(field[index] for field in self[1:]))

    def weighted(self, class_weight: Array | None) -> "Cells":
        if class_weight is None:
            return self
        return self._replace(weight=self.weight * class_weight[self.label])

    def value_starts(self) -> Array:
        """The first cell of each value of each pair."""
        is_start = np.ones(len(self.pair), bool)
        np.not_equal(self.value[1:], self.value[:-1], out=is_start[1:])
        is_start[1:] |= self.pair[1:] != self.pair[:-1]
        return is_start.nonzero()[0]

    def regrouped(self, value: Array) -> "Cells":
        """With each cell moved to another value, and those that meet there added up."""
        shape = [int(each.max(initial=0)) + 1 for each in (self.pair, value, self.label)]
        keys = np.ravel_multi_index((self.pair, value, self.label), shape)
        keys, weight = tally(keys, self.weight, shape[0] * shape[1] * shape[2])
        pair, value, label = np.unravel_index(keys, shape)
        return Cells(self.attributes, pair, value, label, weight)
