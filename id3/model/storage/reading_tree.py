"""Read the tree in a model file, and check that its arrays really describe a tree."""

import math
from typing import Any

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.tree import AT_MOST, LEAF, MISSING, Tree
from id3.data.cells.times import SECONDS_PER_DAY
from id3.data.cells.values import LARGEST_EXACT
from id3.data.schema import ColumnKind, Schema
from id3.model.storage.format import decode_infinity, read_array, require
from id3.support.arrays import Array

# The thresholds, in seconds, that Python can print for each kind of time.
_YEAR_1_TO_YEAR_10000 = (-62_135_596_800, 253_402_300_800)
_LONGEST_DURATIONS = (-SECONDS_PER_DAY * 999_999_999, SECONDS_PER_DAY * 999_999_999)
SECONDS_ALLOWED = {
    "date": _YEAR_1_TO_YEAR_10000,
    "datetime": _YEAR_1_TO_YEAR_10000,
    "time": _LONGEST_DURATIONS,
    "duration": _LONGEST_DURATIONS,
}
_MOST_DIGITS = 17  # Every float can be written exactly with this many significant digits.
_SMALLEST_COUNT = math.ulp(0.0)  # Counts must be positive, as zeros are not stored.
_COUNT_LIMIT = 2.0 * LARGEST_EXACT
_TOLERANCE_OF_SUMS = 1e-8  # Weighted counts are rounded, so their sums differ slightly.


def read_tree(entry: dict[str, Any], schema: Schema) -> Tree:
    """Return the Tree for the "tree" object of a model file, or raise a ValueError if invalid."""
    n_nodes = len(entry["parent"])
    parent = read_array(entry["parent"], "parent", max(n_nodes, 1), -1, n_nodes)
    # These three rules leave no room for cycles, or for nodes that the root does not reach.
    require((parent < np.arange(n_nodes)).all(), "the order of the nodes")
    require((np.diff(parent) >= 0).all(), "the order of the nodes")
    require((parent[1:] >= 0).all(), "the order of the nodes")

    feature = read_array(entry["feature"], "feature", n_nodes, LEAF, len(schema.columns))
    is_test = feature != LEAF
    has_children = np.bincount(parent[1:], minlength=n_nodes) > 0
    require(np.array_equal(is_test, has_children), "the leaves")

    threshold, digits = _read_thresholds(entry, schema, feature)
    counts = _read_counts(entry, parent, is_test, len(schema.classes))
    # A categorical column has one extra code, for the values that it does not list.
    codes_per_column = np.array([len(column.values) + 1 for column in schema.columns])
    n_codes = np.where(np.isnan(threshold), codes_per_column[feature], MISSING + 1)
    child, code = _read_branches(entry, parent, threshold, n_codes)
    return Tree(
        parent=parent,
        feature=feature,
        threshold=threshold,
        threshold_digits=digits,
        counts=counts,
        branch_child=child,
        branch_code=code,
    )


def _read_thresholds(entry: dict[str, Any], schema: Schema, feature: Array) -> tuple[Array, Array]:
    """Read the split thresholds from `entry`, the "tree" object of a model file. Return two arrays
    indexed by node: the threshold, and the number of digits to print it with. `feature` holds the
    index of the column in `schema` that each node splits on.

    The file lists these only for the nodes that test a numeric column. The others get NaN and 0.
    """
    is_numeric_column = np.array([column.kind is ColumnKind.NUMERIC for column in schema.columns])
    is_numeric = is_numeric_column[feature] & (feature != LEAF)
    size = is_numeric.sum()

    threshold = np.full(len(feature), np.nan)
    numbers = list(map(decode_infinity, entry["threshold"]))
    threshold[is_numeric] = read_array(numbers, "threshold", size, -math.inf, math.inf, float)
    digits = np.zeros(len(feature), np.int8)
    key = "threshold_digits"
    digits[is_numeric] = read_array(entry[key], key, size, 0, _MOST_DIGITS + 1)

    unlimited = (-math.inf, math.inf)
    allowed = [SECONDS_ALLOWED.get(column.notation.time, unlimited) for column in schema.columns]
    least, below = np.array(allowed)[feature].T
    is_too_large = (threshold >= below) & (threshold < math.inf)
    require(not ((threshold < least) | is_too_large).any(), "the threshold of a date or time")
    return threshold, digits


def _read_branches(
    entry: dict[str, Any], parent: Array, threshold: Array, n_codes: Array
) -> tuple[Array, Array]:
    """Read and check the branches in `entry`, the "tree" object of a model file. Return the arrays
    (child, code): the node child[i] gets the rows whose category, or side of the threshold, is
    numbered code[i]. For each node, the other arguments give its parent, its threshold, and how
    many such numbers its split has.
    """
    size = len(entry["branch_child"])
    child = read_array(entry["branch_child"], "branch_child", size, 1, len(parent))
    code = read_array(entry["branch_code"], "branch_code", size, 0, n_codes.max())
    test = parent[child]
    require((code < n_codes[test]).all(), "the branches")
    sort_key = test * np.int64(n_codes.max()) + code
    require((np.diff(sort_key) > 0).all(), "the branches")
    branches_into_node = np.bincount(child, minlength=len(parent))
    require(branches_into_node[1:].all(), "the branches")

    # The two sides of a threshold must lead to different children.
    child_of_side = child[~np.isnan(threshold[test]) & (code != MISSING)]
    require(len(np.unique(child_of_side)) == len(child_of_side), "the branches of a threshold")
    is_infinite = np.isinf(threshold[test])
    require(np.isin(code[is_infinite], (AT_MOST, MISSING)).all(), "an infinite threshold")
    return child, code


def _read_counts(
    entry: dict[str, Any], parent: Array, is_test: Array, n_classes: int
) -> ClassCounts:
    """Return every node's class counts, as a ClassCounts object, from `entry`, the "tree" object of
    a model file. Raise a ValueError unless each internal node's counts are the sum of its
    children's. `parent` holds each node's parent, and the mask `is_test` marks the internal nodes.
    """
    present = read_array(entry["classes_present"], "classes_present", len(parent), 1, n_classes + 1)
    label = read_array(entry["class"], "class", present.sum(), 0, n_classes)
    dtype = float if float in map(type, entry["count"]) else np.int64
    count = read_array(entry["count"], "count", len(label), _SMALLEST_COUNT, _COUNT_LIMIT, dtype)
    counts = ClassCounts(present, label, count)

    node = counts.node
    key = node * np.int64(n_classes) + label
    require((np.diff(key) > 0).all(), "the order of the classes")

    # At every test, the count of each class must be the sum of its counts in the children.
    is_child = node > 0
    key_in_parent = parent[node[is_child]] * np.int64(n_classes) + label[is_child]
    summed_keys, position = np.unique(key_in_parent, return_inverse=True)
    sums = np.bincount(position, count[is_child])
    is_at_test = is_test[node]
    require(np.array_equal(summed_keys, key[is_at_test]), "the class counts")
    sums_match = np.allclose(sums, count[is_at_test], rtol=_TOLERANCE_OF_SUMS, atol=0)
    require(sums_match, "the class counts")
    return counts
