"""The attributes that may be tested, and the dense and sparse layouts of their class counts.

The docstring of this package explains both layouts with an example.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from id3.support.arrays import Array, narrowest_dtype, pack_int64, run_starts
from id3.support.histograms import count_keys

# A function that returns the lowest and the highest number for each code of a numeric attribute.
Scale = Callable[[], tuple[Array, Array]]


@dataclass(frozen=True, eq=False)
class Attributes:
    """A description of the columns that may be tested. Each array has an entry per attribute.

    The codes of a numeric attribute are the ranks of its values or bins, and its last code stands
    for a missing value.
    """

    column: Array  # The attribute's position among all the columns.
    width: Array  # Its number of codes, which run from 0 to width - 1.
    is_numeric: Array
    is_ordered: Array  # True for numbers, and for categories whose order has a meaning.
    missing_code: Array  # The code of a missing value, or -1 if there is none.
    rare_code: Array  # The code that all rare values share, or -1 if there is none.
    scale: Sequence[Scale]
    n_classes: int

    def __len__(self) -> int:
        """Return the number of attributes."""
        return len(self.column)

    @property
    def label_bits(self) -> int:
        """Return the number of bits needed to store a class label, which is an integer from 0 to
        `self.n_classes` - 1.
        """
        return (self.n_classes - 1).bit_length()

    def with_cached_numbers(self) -> "Attributes":
        """Return a copy of this description that sorts each numeric attribute's values only once,
        and then keeps them. This uses more memory, but saves time when many thresholds are needed.
        """
        return replace(self, scale=[cache(scale) for scale in self.scale])

    def width_in_bins(self, most_bins: int | None) -> Array:
        """Return an array with each attribute's number of possible values after binning. A numeric
        attribute is reduced to at most `most_bins` bins, plus one for missing values. Categorical
        attributes are not binned, and nothing is if `most_bins` is None.
        """
        if not most_bins:
            return self.width
        bins = Bins.of(self.width, most_bins)
        last_bin = bins.of_codes(bins.missing_code, np.arange(len(self)))
        return np.where(self.is_numeric, last_bin + 1, self.width)

    def by_kind(self, chosen: Array) -> list[Array]:
        """Group the attributes that the Boolean mask `chosen` selects by kind, and return a list of
        arrays of attribute indices. The kinds are numeric, ordered categorical and unordered
        categorical, in that order. A kind with no attributes is left out.
        """
        kinds = self.is_numeric, self.is_ordered & ~self.is_numeric, ~self.is_ordered
        groups = [(chosen & is_of_kind).nonzero()[0] for is_of_kind in kinds]
        return [group for group in groups if len(group)]


class Bins(NamedTuple):
    """A grouping of the neighbouring codes of numeric attributes into bins of 1, 2, 4, 8... codes.

    The bins are counted back from the code for a missing value, which has a bin to itself. If that
    code is 7 and a bin holds 4 codes, the bins are 0 to 2, 3 to 6, and 7.
    """

    # One entry for each attribute:
    shift: Array  # A bin holds 2**shift codes.
    padding: Array  # How many codes the first bin lacks.
    missing_code: Array

    @staticmethod
    def of(width: Array, most: int) -> "Bins":
        """Return a Bins record that groups each numeric attribute's consecutive values into at most
        `most` bins, plus one bin for missing values. `width` is an array with each attribute's
        number of distinct values, including one for "missing".
        """
        missing_code = width - 1
        highest_code = np.maximum(missing_code - 1, 0)
        _, shift = np.frexp(highest_code // most)  # The exponent is the length in bits.
        padding = (-missing_code % (1 << shift)).astype(shift.dtype)
        return Bins(shift, padding, missing_code)

    def of_codes(self, code: Array, attribute: Array) -> Array:
        """Return an array with the bin number of each value in `code`. A numeric value is given by
        its code, which is its rank among its attribute's values. `attribute` has the index of each
        value's attribute.
        """
        return (code + self.padding[attribute]) >> self.shift[attribute]

    def of_column(self, code: Array, attribute: int) -> Array:
        """Return an array with the bin number of each value in `code`, in a small integer dtype.
        All the values belong to the numeric attribute with the index `attribute`, and each is given
        as its rank among that attribute's values.
        """
        padding = self.padding.item(attribute)
        dtype = narrowest_dtype(self.missing_code.item(attribute) + padding)
        return (code.astype(dtype, copy=False) + padding) >> self.shift.item(attribute)

    def last_code(self, bins: Array, attribute: Array) -> Array:
        """Return an array with the largest value that falls in each of the given `bins`, as its
        rank among its numeric attribute's values. `bins` has bin numbers, and `attribute` has the
        index of each bin's attribute.
        """
        first_of_next_bin = ((bins + 1) << self.shift[attribute]) - self.padding[attribute]
        return np.minimum(first_of_next_bin - 1, self.missing_code[attribute])


class DenseCounts(NamedTuple):
    """The class counts for each value of some attributes at some nodes, including the zeros."""

    attributes: Array  # The indices of the attributes that were counted.
    weight: Array  # [value, class, attribute, node]: the number of rows, or their total weight.

    def weighted(self, class_weight: Array | None) -> Array:
        """Return the array of counts, with each count multiplied by the weight of its class. Its
        shape is [attribute value, class, attribute, node]. If `class_weight` is None, the counts
        are returned unchanged.
        """
        return self.weight if class_weight is None else self.weight * class_weight[:, None, None]


class SparseCounts(NamedTuple):
    """The class counts for each value of some attributes at some nodes, without the zeros.

    The entries are sorted by attribute, node, value and class.
    """

    attributes: Array  # The indices of the attributes that were counted.
    # One item for each entry:
    pair: Array  # (The attribute's position in `attributes`) * (the number of nodes) + node.
    value: Array
    label: Array
    weight: Array  # The number of rows, or their total weight.

    def take(self, index: Array | slice) -> "SparseCounts":
        """Return a SparseCounts with only the counts that `index` selects, in that order. The
        counts are stored in parallel flat arrays, and `index` is any NumPy index into them.
        """
        return SparseCounts(
            self.attributes,
            self.pair[index],
            self.value[index],
            self.label[index],
            self.weight[index],
        )

    def of_pair(self, pair: int) -> "SparseCounts":
        """Return a SparseCounts with only the class counts of one attribute at one node. `pair` is
        the integer that identifies that (attribute, node) combination in the array `self.pair`.

        `attributes` must have an item for each pair, as it does after Rows.sparse_counts_of.
        """
        start, stop = self.pair.searchsorted(np.array([pair, pair + 1], self.pair.dtype))
        counts = self.take(slice(start, stop))
        return counts._replace(attributes=self.attributes[[pair]], pair=np.zeros_like(counts.pair))

    def weighted(self, class_weight: Array | None) -> "SparseCounts":
        """Return a SparseCounts in which each count is multiplied by the weight of its class. If
        `class_weight` is None, return this object unchanged.
        """
        if class_weight is None:
            return self
        return self._replace(weight=self.weight * class_weight[self.label])

    def value_starts(self) -> Array:
        """Return the indices at which the counts of each attribute value begin. The counts are
        stored in a flat array, sorted by attribute, node, value and class. So these are the indices
        at which the attribute, the node or the value changes, starting with 0.
        """
        return run_starts(self.value, self.pair)

    def value_ends(self) -> Array:
        """Return the index of the last count of each attribute value. The counts are stored in a
        flat array, sorted by attribute, node, value and class. So these are the last indices of the
        runs that have the same attribute, node and value.
        """
        is_end = np.ones(len(self.pair), bool)
        np.not_equal(self.value[1:], self.value[:-1], out=is_end[:-1])
        is_end[:-1] |= self.pair[1:] != self.pair[:-1]
        return is_end.nonzero()[0]

    def regrouped(self, value: Array) -> "SparseCounts":
        """Return a SparseCounts in which attribute values are relabelled, for example by the branch
        that they take. `value` has the new integer value for each stored count. Counts that then
        have the same attribute, node, value and class are added together.
        """
        n_values = int(value.max(initial=0)) + 1
        n_labels = int(self.label.max(initial=0)) + 1
        keys = pack_int64(pack_int64(self.pair, value, n_values), self.label, n_labels)
        keys, weight = count_keys(keys, self.weight, int(keys.max(initial=0)) + 1)
        keys, label = np.divmod(keys, n_labels)
        pair, value = np.divmod(keys, n_values)
        return SparseCounts(self.attributes, pair, value, label, weight)
