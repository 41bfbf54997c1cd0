"""Fast dense counting of the attributes that have few values.

Each row is given a *target*, which is one number for its class and its node. An attribute's dense
counts are then a cross-tabulation of its codes with the targets.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import accumulate
from math import log2, prod
from typing import NamedTuple

import numpy as np

from id3.core.counting.counts import DenseCounts
from id3.support.arrays import Array, runs_within_budget, single_threaded_matmul
from id3.support.histograms import cross_tabulate
from id3.support.tuning import tuning

# The most values that an attribute with dense counts may have, so that a code fits in one byte.
MOST_DENSE_VALUES = 255
# Attributes that share an array are padded with zeros to the same number of values. Beyond this
# many zeros, another array is faster. The number was chosen by experiment.
_MOST_PADDING = 50_000


class DenseCounter(NamedTuple):
    """The rows of a batch of nodes, in the form that dense counting needs."""

    codes: Array  # [attribute, row]
    label: Array
    weight: Array | None
    node: Array

    def counters(
        self, attributes: Array, width: Array, n_classes: int, n_nodes: int
    ) -> list[Callable[[], DenseCounts]]:
        """Return a list of functions without arguments, which share the work of counting this
        object's rows for the given `attributes`. Each handles some of them, and returns a
        DenseCounts: the row counts in an array [attribute value, class, attribute, node]. `width`
        has every attribute's number of possible values.
        """
        attributes = attributes[width[attributes].argsort(kind="stable")]
        widths = width[attributes].tolist()
        n_rows = len(self.node)
        n_targets = n_classes * n_nodes
        target = self.label.astype(np.int32)
        target *= n_nodes
        target += self.node

        # With many rows and few nodes, it is faster to count several attributes jointly.
        most_joint_values = 0
        if n_rows >= tuning.rows_worth_bundling:
            rows_per_target = n_rows / n_targets
            most_joint_values = int(rows_per_target / tuning.rows_per_joint_slot)
            most_joint_values = min(most_joint_values, MOST_DENSE_VALUES)

        def count(group: slice) -> DenseCounts:
            """Count the rows for some attributes, and return a DenseCounts with an array of shape
            [attribute value, class, attribute, node]. `group` is a slice of the enclosing method's
            `attributes`, which are sorted by their numbers of values.
            """
            indices = attributes[group].tolist()
            group_widths = widths[group]
            n_values = group_widths[-1]
            if len(indices) > 1 and group_widths[0] * group_widths[1] <= most_joint_values:
                counts = self._count_jointly(
                    indices, group_widths, most_joint_values, target, n_targets
                )
            else:
                counts = cross_tabulate(
                    self.codes, indices, n_values, target, n_targets, self.weight
                )
            by_attribute = counts.reshape(len(indices), n_values, n_classes, n_nodes)
            return DenseCounts(attributes[group], by_attribute.transpose(1, 2, 0, 3))

        groups = _groups_of_similar_width(widths, n_targets, n_rows)
        return [partial(count, group) for group in groups]

    def _count_jointly(
        self,
        attributes: list[int],
        widths: list[int],
        most_joint_values: int,
        target: Array,
        n_targets: int,
    ) -> Array:
        """Count the rows, and return an array of shape [attribute, attribute value, target]. A
        row's `target` is an integer below `n_targets` that encodes its class and its node. `widths`
        has each attribute's number of values. For speed, several attributes are counted in one
        pass, as a combined attribute with at most `most_joint_values` values.

        Each attribute's own counts are then marginal sums of the combined counts.
        """
        groups = list(runs_within_budget(list(map(log2, widths)), log2(most_joint_values)))
        joint_codes = np.empty((len(groups), len(target)), np.uint8)
        for joint_code, group in zip(joint_codes, groups):
            joint_code[:] = self.codes[attributes[group.start]]
            for attribute, width in zip(attributes[group][1:], widths[group][1:]):
                joint_code *= width
                joint_code += self.codes[attribute]

        shapes = [tuple(widths[group]) for group in groups]
        n_joint_values = max(map(prod, shapes))
        joint_counts = cross_tabulate(
            joint_codes, range(len(groups)), n_joint_values, target, n_targets, self.weight
        )
        marginal_counts = []
        for shape, counts in zip(shapes, joint_counts):
            matrix = _marginal_sum_matrix(shape, widths[-1])
            used_counts = counts[: prod(shape)].astype(float)
            marginal_counts.append(single_threaded_matmul(matrix, used_counts))
        return np.concatenate(marginal_counts).astype(joint_counts.dtype)


def _groups_of_similar_width(widths: Sequence[int], n_targets: int, n_rows: int) -> Iterator[slice]:
    """Yield slices that divide a list of attributes into groups, each to be counted in one array.
    `widths` has their numbers of values, in increasing order. Each value needs `n_targets` counts,
    one for each class at each node. A group ends before its array, its zero padding or its work on
    `n_rows` rows gets too large.
    """
    start = 0
    cumulative_width = list(accumulate(widths, initial=0))
    for position, width in enumerate(widths):
        size = (position - start + 1) * width * n_targets
        padding = size - (cumulative_width[position + 1] - cumulative_width[start]) * n_targets
        n_codes_to_read = (position - start) * n_rows
        is_full = size > tuning.slots_in_a_grid or n_codes_to_read > tuning.cells_in_a_grid
        if position > start and (is_full or padding > _MOST_PADDING):
            yield slice(start, position)
            start = position
    yield slice(start, len(widths))


@lru_cache(maxsize=256)
def _marginal_sum_matrix(widths: tuple[int, ...], padded_width: int) -> Array:
    """Return a 0/1 matrix that turns the joint counts of several attributes into each attribute's
    marginal counts, by matrix multiplication. `widths` has each attribute's number of values. The
    matrix has a column for each combination of values, and `padded_width` rows for each attribute:
    one for each of its values, and then rows of zeros.
    """
    joint_value = np.arange(prod(widths))
    blocks = []
    for position, width in enumerate(widths):
        value = joint_value // prod(widths[position + 1 :]) % width
        blocks.append(np.eye(padded_width)[:, value])
    return np.vstack(blocks)
