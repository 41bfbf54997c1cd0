"""The option missing="common": a missing value is treated as the most common value at its node.

This is the first rule in Mitchell (1997), section 3.7.4.
"""

import numpy as np

from id3.core.counting.counts import Attributes, SparseCounts
from id3.core.gain import TIE_TOLERANCE
from id3.core.splitting.scores import BranchOf, Scores
from id3.core.tree import MISSING
from id3.support.arrays import Array, first_largest, run_starts


def fill_missing_with_most_common(
    counts: SparseCounts, n_nodes: int, attributes: Attributes
) -> tuple[SparseCounts, Array]:
    """Treat each missing value as its attribute's most common value at the same node. `counts`
    lists row counts by attribute, node, value and class. Return the counts after that replacement,
    and an array with the most common value, as an integer, of each attribute at each node.
    """
    is_missing = counts.value == attributes.missing_code[counts.attributes][counts.pair // n_nodes]
    first_entry = counts.value_starts()
    rows_of_value = np.add.reduceat(counts.weight * ~is_missing, first_entry)
    first_value = run_starts(counts.pair[first_entry])
    largest_value = first_largest(rows_of_value, first_value, TIE_TOLERANCE)
    most_common = counts.value[first_entry[largest_value]]
    if is_missing.any():
        counts = counts.regrouped(np.where(is_missing, most_common[counts.pair], counts.value))
    return counts, most_common


def send_missing_with_most_common(
    scores: Scores, most_common: Array, branch_of: BranchOf, attributes: Attributes
) -> Scores:
    """Return a copy of the splits in `scores` in which missing values take the same branch as the
    most common value. `most_common` has that value for each attribute at each node, and the
    function `branch_of` gives the branch that a value takes.

    The rule is added even at a node that has no missing values, since new rows may have some.
    """
    missing_answer = np.where(attributes.is_numeric, MISSING, attributes.missing_code)[
        scores.attributes
    ]
    n_nodes = len(most_common) // len(missing_answer)

    def joins(pair: Array) -> Array:
        """Return the rules that send missing values down the most common value's branch, in some of
        the enclosing function's splits. `pair` selects the splits, by integers that each identify
        an attribute and a node. The result is an array with three rows: an index into `pair`, the
        integer that stands for "missing", and the branch.
        """
        branch = branch_of(pair, most_common[pair])
        return np.stack([np.arange(len(pair)), missing_answer[pair // n_nodes], branch])

    return scores._replace(joins=(*scores.joins, joins))
