"""Detect rows that are copies of other rows, as after oversampling or a faulty join.

Cross-validation is too optimistic when a row and its copy fall in different folds, because the
tree is then tested on a row that it has already seen.
"""

from collections.abc import Sequence

import numpy as np

from id3.data.tables.dataset import Dataset
from id3.data.tables.row_hashes import fingerprints, matches_by_chance
from id3.support.arrays import Array, safe_divide
from id3.support.limits import ROWS_IN_AN_EXERCISE

NO_GROUP = -1  # The group number of a row that does not have to stay with any other row.

# The next four values were chosen by experiment.
# A row that chance alone would give this many matches is common. New rows will match it too.
_CHANCE_MATCHES_OF_A_COMMON_ROW = 10
# Near matches are counted for only this many columns, because each column costs a sort.
_COLUMNS_CHECKED_FOR_NEAR_MATCHES = 5
# Without this limit, a nearly constant column would explain any number of exact matches.
_HIGHEST_CHANCE_OF_AGREEMENT = 0.9
# Rows that agree in all other columns also agree in the last one more often than random rows do.
_ALLOWANCE_FOR_CORRELATED_COLUMNS = 3

# The square root of a Poisson count has a standard deviation of 1/2. This is three of them.
_CLEAR_EXCESS_OF_SQUARE_ROOTS = 3 / 2
_ROUNDING_TOLERANCE = 1e-9


def row_counts(dataset: Dataset) -> Array:
    """Return an array with the number of observations that each row of `dataset` stands for. These
    are the row weights if the weights count identical rows, and otherwise they are all 1.
    """
    if dataset.weight is not None and dataset.is_counted:
        return dataset.weight
    return np.ones(len(dataset.label), np.int64)


def codes_in_standard_order(dataset: Dataset) -> list[Array]:
    """Return a list of the dataset's attribute columns, each as an array of integer-encoded values.
    The list is sorted by a hash of each column's contents and then by name, so it is the same
    however the table's columns were ordered.
    """
    counts = row_counts(dataset).astype(np.uint64)
    names = [dataset.schema.columns[column].name for column in dataset.attributes.column]
    hashes = [int(fingerprints([codes, dataset.label]) @ counts) for codes in dataset.codes]
    order = sorted(range(len(names)), key=lambda index: (hashes[index], names[index]))
    return [dataset.codes[index] for index in order]


def without_duplicates(dataset: Dataset) -> Dataset:
    """Return the dataset with only the first row of each set of identical rows."""
    row_hash = fingerprints([dataset.label, *dataset.codes])
    _, first_rows = np.unique(row_hash, return_index=True)
    return dataset.take(first_rows)


def find_duplicates(dataset: Dataset) -> tuple[Array, int]:
    """Detect rows that are artificial copies of other rows, as after oversampling. Return (an array
    with each row's group number, the number of copies without their originals). A copied row shares
    a group with all rows that have the same attribute values. Any other row gets NO_GROUP (-1).

    Rows also repeat naturally. They are treated as copies only if the whole table is repeated, or
    if unusual rows repeat too often.
    """
    counts = row_counts(dataset)
    no_duplicates = np.full(len(counts), NO_GROUP), 0
    if len(counts) <= ROWS_IN_AN_EXERCISE or len(dataset.codes) == 0:
        return no_duplicates
    columns = codes_in_standard_order(dataset)
    combination, n_attribute_matches = count_matching_rows(columns, counts)
    n_combinations = combination.max() + 1
    if not n_attribute_matches.any() or _one_column_determines_the_rest(dataset, n_combinations):
        return no_duplicates

    distinct_row, n_exact_matches = count_matching_rows([combination, dataset.label], counts)
    table_repetitions = 1
    if n_combinations > ROWS_IN_AN_EXERCISE:  # A few counts may share a factor by chance.
        table_repetitions = np.gcd.reduce(n_exact_matches.astype(np.int64) + 1)
    matches_of_a_common_row = _CHANCE_MATCHES_OF_A_COMMON_ROW * table_repetitions
    is_rare = matches_by_chance(columns, counts) < matches_of_a_common_row
    if table_repetitions == 1 and not _rows_repeat_too_often(
        columns, dataset.label, counts, is_rare
    ):
        return no_duplicates

    is_duplicate = is_rare & (n_attribute_matches > 0)
    n_originals = len(np.unique(distinct_row[is_duplicate]))
    n_copies = counts[is_duplicate].sum() - n_originals
    return np.where(is_duplicate, combination, NO_GROUP), int(n_copies)


def count_matching_rows(columns: Sequence[Array], counts: Array) -> tuple[Array, Array]:
    """Find the rows that are equal in all of `columns`. Return two arrays with one element for each
    row: an ID that equal rows share, and the number of other rows that equal it. Row i is counted
    as `counts[i]` identical rows.
    """
    _, combination = np.unique(fingerprints(columns), return_inverse=True)
    rows_with_combination = np.bincount(combination, counts)
    return combination, rows_with_combination[combination] - 1


def _one_column_determines_the_rest(dataset: Dataset, n_combinations: int) -> bool:
    """Return whether the value of one categorical attribute determines all the other attributes.
    That is so if it has `n_combinations` distinct values, which is the number of distinct
    combinations of attribute values in `dataset`.

    In such a table, rows repeat only because the values of that one attribute do.
    """
    categorical = dataset.codes[~dataset.attributes.is_numeric]
    return any(np.count_nonzero(np.bincount(codes)) == n_combinations for codes in categorical)


def _rows_repeat_too_often(
    columns: list[Array], label: Array, counts: Array, is_rare: Array
) -> bool:
    """Return whether a table has clearly more identical rows than would occur naturally, which
    suggests that rows were copied. `columns` and `label` hold its attributes and classes as
    integers, and row i stands for `counts[i]` rows. Only rows in the mask `is_rare`, which chance
    would seldom repeat, are considered.

    Rows that repeat naturally also have near matches, which differ in just one column or in the
    class, whereas copies do not. So the number of near matches predicts the natural number of exact
    matches.
    """
    all_columns = [label, *columns]
    _, n_exact_matches = count_matching_rows(all_columns, counts)

    # A row is unusual if its values are less common than the average for its class.
    each_distinct_row_once = counts / (n_exact_matches + 1)
    typicality = matches_by_chance(columns, each_distinct_row_once)
    class_average = safe_divide(np.bincount(label, typicality * counts), np.bincount(label, counts))
    is_unusual = is_rare & (typicality <= class_average[label] * (1 + _ROUNDING_TOLERANCE))

    def count_matching_pairs(n_matches: Array) -> Array:
        """Return an array with the number of pairs of matching rows in each class, followed by
        their total. `n_matches[i]` is the number of other rows that match row i. Only the rows in
        the enclosing function's mask `is_unusual` are counted.

        The classes are counted separately because oversampling copies only one class.
        """
        by_class = np.bincount(label, n_matches * counts * is_unusual / 2)
        return np.append(by_class, by_class.sum())

    # The columns with the fewest values give the most near matches. Index 0 is the class.
    fewest_values_first = np.argsort([codes.max() for codes in columns], kind="stable") + 1
    omitted_columns = [0, *fewest_values_first[:_COLUMNS_CHECKED_FOR_NEAR_MATCHES]]

    pairs_by_chance = count_matching_pairs(matches_by_chance(all_columns, counts))
    natural_pairs = pairs_by_chance
    for omitted in omitted_columns:
        other_columns = all_columns[:omitted] + all_columns[omitted + 1 :]
        _, n_matches_in_others = count_matching_rows(other_columns, counts)
        near_pairs = count_matching_pairs(n_matches_in_others - n_exact_matches)

        value_shares = np.bincount(all_columns[omitted], counts) / counts.sum()
        chance_of_agreement = min(np.sum(value_shares**2), _HIGHEST_CHANCE_OF_AGREEMENT)
        implied_pairs = near_pairs * chance_of_agreement / (1 - chance_of_agreement)
        allowance = _ALLOWANCE_FOR_CORRELATED_COLUMNS * (implied_pairs - pairs_by_chance)
        natural_pairs = np.maximum(natural_pairs, pairs_by_chance + allowance)

    excess = np.sqrt(count_matching_pairs(n_exact_matches)) - np.sqrt(natural_pairs)
    return bool((excess > _CLEAR_EXCESS_OF_SQUARE_ROOTS).any())
