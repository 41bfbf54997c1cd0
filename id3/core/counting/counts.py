"""The attributes that may be tested, and the two forms that their counts take."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from id3.support.arrays import Array, narrowest_dtype, pack_int64, run_starts
from id3.support.histograms import count_keys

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

    def width_in_bins(self, most_bins: int | None) -> Array:
        """Return each attribute's number of codes if numeric attributes are counted in bins."""
        if not most_bins:
            return self.width
        bins = Bins.of(self.width, most_bins)
        last_bin = bins.of_codes(bins.blank, np.arange(len(self)))
        return np.where(self.is_numeric, last_bin + 1, self.width)

    def by_kind(self, chosen: Array) -> list[Array]:
        """The `chosen` numbers, ordered categories and other categories, of which there are any."""
        kinds = self.is_numeric, self.is_ordered & ~self.is_numeric, ~self.is_ordered
        return [some for kind in kinds if len(some := (chosen & kind).nonzero()[0])]


class Bins(NamedTuple):
    """Runs of 2, 4, 8 or more neighbouring codes, for each of some numeric attributes.

    They are counted back from the blank's code, which has a bin to itself. So with 7 as the blank
    and a shift of 2, the bins are 0 to 2, 3 to 6, and 7, and are known as 2, 6 and 7.
    """

    shift: Array
    padding: Array
    blank: Array

    @staticmethod
    def of(width: Array, most: int) -> "Bins":
        blank = width - 1
        _, shift = np.frexp(np.maximum(blank - 1, 0) // most)  # its length in bits
        return Bins(shift, (-blank % (1 << shift)).astype(shift.dtype), blank)

    def of_codes(self, code: Array, attribute: Array) -> Array:
        return (code + self.padding[attribute]) >> self.shift[attribute]

    def of_column(self, code: Array, attribute: int) -> Array:
        """Return the bins of one attribute's codes, computed in the narrowest type that fits."""
        padding = self.padding.item(attribute)
        dtype = narrowest_dtype(self.blank.item(attribute) + padding)
        return (code.astype(dtype, copy=False) + padding) >> self.shift.item(attribute)

    def last_code(self, bins: Array, attribute: Array) -> Array:
        last = ((bins + 1) << self.shift[attribute]) - 1 - self.padding[attribute]
        return np.minimum(last, self.blank[attribute])


class DenseCounts(NamedTuple):
    """Some attributes' counts at a batch of nodes, zeros and all: for few values and classes."""

    attributes: Array
    weight: Array  # [value, class, attribute, node]

    def weighted(self, class_weight: Array | None) -> Array:
        return self.weight if class_weight is None else self.weight * class_weight[:, None, None]


class SparseCounts(NamedTuple):
    """The same counts without their zeros, sorted by attribute, node, value and class."""

    attributes: Array
    pair: Array  # of an attribute and a node: position in `attributes` * number of nodes + node
    value: Array
    label: Array
    weight: Array

    def take(self, index: Array | slice) -> "SparseCounts":
        return SparseCounts(self.attributes, *(field[index] for field in self[1:]))

    def of_pair(self, pair: int) -> "SparseCounts":
        """One pair's cells alone, out of counts that list an attribute for each pair."""
        bounds = self.pair.searchsorted(np.array([pair, pair + 1], self.pair.dtype))
        cells = self.take(slice(*bounds))
        return cells._replace(attributes=self.attributes[[pair]], pair=np.zeros_like(cells.pair))

    def weighted(self, class_weight: Array | None) -> "SparseCounts":
        if class_weight is None:
            return self
        return self._replace(weight=self.weight * class_weight[self.label])

    def value_starts(self) -> Array:
        """The first cell of each value of each pair."""
        return run_starts(self.value, self.pair)

    def value_ends(self) -> Array:
        """Return the last cell of each value of each pair."""
        is_end = np.ones(len(self.pair), bool)
        np.not_equal(self.value[1:], self.value[:-1], out=is_end[:-1])
        is_end[:-1] |= self.pair[1:] != self.pair[:-1]
        return is_end.nonzero()[0]

    def regrouped(self, value: Array) -> "SparseCounts":
        """With each cell moved to another value, and those that meet there added up."""
        n_values = int(value.max(initial=0)) + 1
        n_labels = int(self.label.max(initial=0)) + 1
        keys = pack_int64(pack_int64(self.pair, value, n_values), self.label, n_labels)
        keys, weight = count_keys(keys, self.weight, int(keys.max(initial=0)) + 1)
        keys, label = np.divmod(keys, n_labels)
        pair, value = np.divmod(keys, n_values)
        return SparseCounts(self.attributes, pair, value, label, weight)
