"""Training rows that are held in memory as arrays of integer codes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.counting.branches import Children, Tests, make_children
from id3.core.counting.counts import Attributes, Bins, DenseCounts, SparseCounts
from id3.core.counting.grids import MOST_DENSE_VALUES, DenseCounter
from id3.core.counting.nodes import Partition
from id3.support.arrays import (
    Array,
    Lookup,
    concatenated_ranges,
    equal_cost_runs,
    gather,
    narrowest_dtype,
    pack_narrow,
)
from id3.support.histograms import count_keys
from id3.support.tuning import tuning

# Binned codes give few distinct counts, so one call can count this many times more of them.
_BINNED_CODES_PER_EXACT_CODE = 4
# Each batch scans all its parent's rows. So a huge batch is divided into at most this many, and
# reaches the right size over several levels.
_MOST_BATCHES = 8
# However few the rows are, dense counts of this size cost no more than a NumPy call does.
_DENSE_SIZE_ALWAYS_ALLOWED = 1000


@dataclass(frozen=True, eq=False)
class MemoryRows:
    """The training rows that reach a batch of nodes, with the node that each row is at.

    Codes of one byte are copied to each batch, where they are quickest to count. Wider codes come
    mostly from continuous columns, and copies of them would take most of a fit's memory. So all
    batches share those codes, and `source` says where a batch's rows are among them.
    """

    attributes: Attributes
    codes: Array  # [attribute, row]
    label: Array  # Each row's class.
    weight: Array | None  # Each row's weight, or None if every row counts once.
    node: Array  # Each row's node, as a position in the batch.
    n_nodes: int = 1
    row_hash: Array | None = None  # A random number for each row, to find nodes with the same rows.
    source: Array | None = None  # Each row's position in `codes`, if the codes are shared.

    @property
    def n_local_codes(self) -> int:
        """Return the number of rows times the number of attributes, as a measure of work."""
        return len(self.attributes) * len(self.node)

    def with_row_hashes(self) -> "MemoryRows":
        """Return a copy of this object in which each training row has a random 64-bit number. Sums
        of these numbers later show which child nodes have exactly the same rows.
        """
        row_hash = np.random.default_rng(0).integers(0, 2**64, len(self.node), np.uint64)
        return replace(self, row_hash=row_hash)

    # Counting.

    def counters(
        self, dense: bool, most_bins: int | None = None
    ) -> list[Callable[[], SparseCounts | DenseCounts]]:
        """Return a list of functions without arguments, each of which handles some attributes and
        counts the rows by attribute value, class and node. If `dense` is true, attributes with few
        values get a full array of counts (DenseCounts). The others get only their nonzero counts
        (SparseCounts). `most_bins`, if given, limits numeric attributes to that many bins.

        See Rows.counters for the details.
        """
        most_values = 0
        if dense:
            largest_size = tuning.slots_per_sorted_cell * len(self.node)
            largest_size += _DENSE_SIZE_ALWAYS_ALLOWED
            counts_per_value = self.attributes.n_classes * self.n_nodes
            most_values = min(largest_size // counts_per_value, MOST_DENSE_VALUES)
        is_dense = self.attributes.width_in_bins(most_bins) <= most_values
        if not most_bins:
            is_dense &= ~self.attributes.is_numeric
        return [
            *self._sparse_counters(~is_dense, most_bins),
            *self._dense_counters(is_dense, most_bins),
        ]

    def sparse_counts_of(self, node: Array, attribute: Array) -> SparseCounts:
        """For each i, count the rows at `node[i]` by their class and their value of `attribute[i]`.
        Return one SparseCounts record that lists all the nonzero counts.
        """
        row, pair, code = self._read_codes(node, attribute)
        n_values = self.attributes.width[attribute].max()
        return self._count_sparse(attribute, pair, len(node), code, n_values, row)

    def _dense_counters(
        self, chosen: Array, most_bins: int | None
    ) -> list[Callable[[], DenseCounts]]:
        """Return a list of functions without arguments, which share the work of counting rows for
        the attributes in the Boolean mask `chosen`. Each returns a DenseCounts: an array of counts
        [attribute value, class, attribute, node]. `most_bins`, if given, limits numeric attributes
        to that many bins.
        """
        (attributes,) = chosen.nonzero()
        if not len(attributes):
            return []
        codes = self._codes_for_dense_counts(attributes, most_bins)
        dense = DenseCounter(codes, self.label, self.weight, self.node)
        width = self.attributes.width_in_bins(most_bins)
        groups = self.attributes.by_kind(chosen) if most_bins else [attributes]
        counters = []
        for group in groups:
            counters += dense.counters(group, width, self.attributes.n_classes, self.n_nodes)
        return counters

    def _codes_for_dense_counts(self, attributes: Array, most_bins: int | None) -> Array:
        """Return the integer-encoded values of this object's rows, as an array of shape [attribute,
        row]. It has room for every attribute, but only the given `attributes` are sure to be filled
        in. If `most_bins` is given, numeric values are replaced by their bin numbers.
        """
        if self.source is None and not most_bins:
            return self.codes
        codes = np.empty((len(self.attributes), len(self.node)), np.uint8)
        bins = Bins.of(self.attributes.width, most_bins) if most_bins else None
        for attribute in attributes.tolist():
            column = _select_rows(self.codes[attribute], self.source)
            if bins is not None and self.attributes.is_numeric[attribute]:
                column = bins.of_column(column, attribute)
            codes[attribute] = column
        return codes

    def _sparse_counters(
        self, chosen: Array, most_bins: int | None
    ) -> list[Callable[[], SparseCounts]]:
        """Return a list of functions without arguments, which share the work of counting rows for
        the attributes in the Boolean mask `chosen`. Each returns a SparseCounts: the nonzero counts
        by attribute, node, value and class. `most_bins`, if given, limits numeric attributes to
        that many bins.
        """
        if not np.count_nonzero(chosen):
            return []
        codes_per_call = tuning.cells_in_a_sort * (_BINNED_CODES_PER_EXACT_CODE if most_bins else 1)
        attributes_per_call = max(codes_per_call // len(self.node), 1)
        counters: list[Callable[[], SparseCounts]] = []
        for group in self.attributes.by_kind(chosen):
            count = self._count_values
            if most_bins and self.attributes.is_numeric[group[0]]:
                count = partial(self._count_bins, most_bins=most_bins)
            for start in range(0, len(group), attributes_per_call):
                counters.append(partial(count, group[start : start + attributes_per_call]))
        return counters

    def _count_values(self, attributes: Array) -> SparseCounts:
        """For each of the given attributes, count this object's rows by node, attribute value and
        class. Return a SparseCounts record that lists the nonzero counts.
        """
        n_values = self.attributes.width[attributes].max()
        return self._count_at_every_node(attributes, self._codes_of(attributes), n_values)

    def _count_bins(self, attributes: Array, most_bins: int) -> SparseCounts:
        """Group each given numeric attribute's values into at most `most_bins` bins, and count this
        object's rows by node, bin and class. Return a SparseCounts record that lists the nonzero
        counts.

        In the result, a bin's value is its last code. Missing values have one more bin.
        """
        bins = Bins.of(self.attributes.width[attributes], most_bins)
        n_bins = most_bins + 1  # Missing values have a bin of their own.
        position = np.arange(len(attributes))[:, None]
        binned_codes = bins.of_codes(self._codes_of(attributes), position)
        counts = self._count_at_every_node(attributes, binned_codes, n_bins)

        last_code = bins.last_code(np.arange(n_bins), position)  # [attribute, bin]
        index = pack_narrow(counts.pair // self.n_nodes, counts.value, n_bins, last_code.size)
        return counts._replace(value=gather(last_code, index))

    def _count_at_every_node(self, attributes: Array, codes: Array, n_values: int) -> SparseCounts:
        """For each of the given attributes, count this object's rows by node, attribute value and
        class. Return a SparseCounts record that lists the nonzero counts. `codes` has the values as
        integers below `n_values`, in an array of shape [attribute, row].
        """
        n_pairs = len(attributes) * self.n_nodes
        dtype = narrowest_dtype(n_pairs)
        first_pair = np.arange(0, n_pairs, self.n_nodes, dtype=dtype)
        pair = first_pair[:, None] + self.node.astype(dtype)
        return self._count_sparse(attributes, pair, n_pairs, codes, n_values, row=None)

    def _count_sparse(
        self,
        attributes: Array,
        pair: Array,
        n_pairs: int,
        code: Array,
        n_values: int,
        row: Array | None,
    ) -> SparseCounts:
        """Count how often each combination of `pair`, `code` and class occurs, and return the
        nonzero counts as a SparseCounts. `pair` holds integers below `n_pairs` that each identify
        an attribute and a node. `code` holds attribute values, as integers below `n_values`. `row`
        has the indices of the rows that they describe, or is None for all rows.

        `pair` and `code` have the same shape, and their last axis runs over those rows.
        """
        label_bits = self.attributes.label_bits
        value_bits = int(n_values - 1).bit_length()
        n_keys = n_pairs << (value_bits + label_bits)

        # Pack the three numbers into the bits of one key, so that one pass counts them.
        keys = pack_narrow(pair, code, 1 << value_bits, n_keys)
        keys <<= label_bits
        keys += _select_rows(self.label, row).astype(keys.dtype, copy=False)
        weight = None
        if self.weight is not None:
            weight = np.broadcast_to(_select_rows(self.weight, row), keys.shape).ravel()
        keys, weight = count_keys(keys.ravel(), weight, n_keys)
        if self.weight is None:
            weight = weight.astype(np.int32, copy=False)  # A batch has far fewer than 2**31 codes.

        # Unpack the distinct keys.
        pair = keys >> (value_bits + label_bits)
        value = (keys >> label_bits) & ((1 << value_bits) - 1)
        label = (keys & ((1 << label_bits) - 1)).astype(narrowest_dtype(1 << label_bits))
        return SparseCounts(attributes, pair, value, label, weight)

    # Splitting.

    def divide(self, tests: Tests) -> Partition:
        """Divide the training rows among child nodes by the split `tests`, and return a Partition
        record. It has the children's class counts, and a function that returns the rows of any
        chosen children.
        """
        row, answer_key = self.apply_tests(tests)
        weight = None if self.weight is None else _select_rows(self.weight, row)
        children = make_children(tests, answer_key, _select_rows(self.label, row), weight)

        def rows_at(chosen: Array) -> MemoryRows:
            """Return a MemoryRows with the training rows that go to some of the child nodes that
            the enclosing method made. `chosen` is an array of the indices of those children.
            """
            return self.move_to_children(
                row, answer_key, children.child_lookup(tests, chosen), len(chosen)
            )

        if self.row_hash is None:
            return Partition(children, rows_at)
        row_hash = _select_rows(self.row_hash, row)
        same_rows_as = _first_child_with_same_rows(tests, children, answer_key, row_hash)
        return Partition(children, rows_at, same_rows_as)

    def batches(self, children: ClassCounts) -> list[int]:
        """Divide child nodes into consecutive batches that take about equal work to count, and
        return the list of boundaries. `children` has their class counts. For example, [0, 3, 5]
        means nodes 0 to 2, and then nodes 3 and 4.
        """
        # In the tree search, a row goes to one child for each test that is tried at its node.
        most_copies = 1 if self.row_hash is None else _MOST_BATCHES
        if self.n_local_codes * most_copies <= tuning.cells_in_a_batch:
            return [0, len(children.present)]
        mean_weight = 1 if self.weight is None else self.weight.mean()
        is_impure = children.present > 1
        work = children.rows * is_impure * (len(self.attributes) / mean_weight)
        return equal_cost_runs(work, max(tuning.cells_in_a_batch, work.sum() / _MOST_BATCHES))

    def apply_tests(self, tests: Tests) -> tuple[Array | None, Array]:
        """Apply each split test to the training rows at its node, and return two parallel arrays.
        The first has row indices, and is None instead if every row is tested exactly once. The
        second has an integer for each tested row, which encodes both the test and its outcome.
        """
        row, test, code = self._read_codes(tests.node, tests.attribute)
        return row, tests.answer_keys(test, code)

    def move_to_children(
        self, row: Array | None, answer_key: Array, child_of: Lookup, n_nodes: int
    ) -> "MemoryRows":
        """Return a MemoryRows with the rows that go to `n_nodes` chosen child nodes. `row` has row
        indices, or is None for all rows. `answer_key` has an integer for each of them, which
        encodes its split test and the outcome. `child_of` maps that integer to the child's index,
        or to -1 to leave the row out.
        """
        node = child_of(answer_key)
        (in_batch,) = (node >= 0).nonzero()
        if len(in_batch) < len(node):
            node = gather(node, in_batch)
            row = in_batch if row is None else gather(row, in_batch)
        if self.codes.itemsize == 1:
            codes, source = _select_rows(self.codes, row), None
        else:
            codes, source = self.codes, self._positions_in_codes(row)
        return MemoryRows(
            attributes=self.attributes,
            codes=codes,
            label=_select_rows(self.label, row),
            weight=None if self.weight is None else _select_rows(self.weight, row),
            node=node,
            n_nodes=n_nodes,
            row_hash=None if self.row_hash is None else _select_rows(self.row_hash, row),
            source=source,
        )

    # Reading codes.

    def _codes_of(self, attributes: Array) -> Array:
        """Return the integer-encoded values of the given attributes in this object's rows, as an
        array of shape [attribute, row].
        """
        if self.source is None:
            return self.codes[attributes]
        codes = np.empty((len(attributes), len(self.node)), self.codes.dtype)
        for column, attribute in zip(codes, attributes.tolist()):
            self.codes[attribute].take(self.source, out=column, mode="wrap")
        return codes

    def _read_codes(self, node: Array, attribute: Array) -> tuple[Array | None, Array, Array]:
        """For each i, read the integer-encoded value of `attribute[i]` in every training row at
        `node[i]`. Return three parallel arrays: the row's index, i, and the value. The first is
        None instead if every row is read exactly once.
        """
        row, pair = None, self.node
        pairs_at_node = np.bincount(node, minlength=self.n_nodes)
        if pairs_at_node.max() > 1:
            # Some rows are read more than once.
            times_read = pairs_at_node.take(self.node)
            first_pair_at_node = pairs_at_node.cumsum() - pairs_at_node
            row = np.arange(len(self.node)).repeat(times_read)
            pair = concatenated_ranges(first_pair_at_node.take(self.node), times_read)
        elif len(node) < self.n_nodes:
            # Some rows are not read at all.
            pair_at_node = np.full(self.n_nodes, -1, np.min_scalar_type(-self.n_nodes))
            pair_at_node[node] = np.arange(len(node))
            pair = gather(pair_at_node, self.node)
            (row,) = (pair >= 0).nonzero()
            pair = gather(pair, row)
        elif not np.count_nonzero(attribute != attribute[0]):
            # The same attribute is read in every row.
            return None, pair, _select_rows(self.codes[attribute[0]], self.source)
        flat_index = gather(attribute * self.codes.shape[1], pair)
        flat_index += self._positions_in_codes(row)
        return row, pair, gather(self.codes, flat_index)

    def _positions_in_codes(self, row: Array | None) -> Array:
        """Convert indices of this object's rows to indices into the last axis of `self.codes`, the
        array of attribute values. They can differ because that array may be shared, and so hold
        other rows too. If `row` is None, all of this object's rows are converted.
        """
        if self.source is not None:
            return _select_rows(self.source, row)
        return np.arange(len(self.node)) if row is None else row


def _select_rows(array: Array, row: Array | None) -> Array:
    """Return `array[..., row]`, or the whole array if `row` is None."""
    return array if row is None else gather(array, row, axis=-1)


def _first_child_with_same_rows(
    tests: Tests, children: Children, answer_key: Array, row_hash: Array
) -> Array:
    """Return an array with, for each child node, the index of the first child that has exactly the
    same rows. `answer_key` has an integer for each row that determines which child it goes to, and
    `row_hash` has a random number for each row. Children count as the same if those numbers have
    the same sum.
    """
    n_children = len(children.test)
    child = children.child_lookup(tests, np.arange(n_children))(answer_key)
    hash_sum = np.zeros(n_children, np.uint64)
    np.add.at(hash_sum, child, row_hash)
    _, first_with_sum, sum_index = np.unique(hash_sum, return_index=True, return_inverse=True)
    return first_with_sum[sum_index]
