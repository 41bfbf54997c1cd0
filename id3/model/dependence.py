"""Detecting rows that are not independent: duplicates, and rows of one customer or patient.

Cross-validation is too optimistic when such rows fall in different folds, because a tree is then
tested on rows that it has in effect already seen.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from id3.data.cells.spelling import parse_number
from id3.data.columns.conventions import is_time
from id3.data.columns.identifiers import names_a_row
from id3.data.columns.raw import RawColumn
from id3.data.schema import ColumnKind
from id3.data.tables.dataset import Dataset, TrainingTable
from id3.data.tables.duplicates import fingerprints, matches_by_chance
from id3.model.model import Model
from id3.support.arrays import Array, safe_divide
from id3.support.histograms import count_keys

NO_GROUP = -1  # the group of a row that belongs with no other row
ROWS_IN_AN_EXERCISE = 40  # a table this small is a textbook's, and is too small for these checks

# New rows will also have a value that this share of the rows has, so it identifies nothing.
_SHARE_OF_A_COMMON_VALUE = 0.1
_FEWEST_GROUPS = 10  # with fewer repeated values, a column is taken for an ordinary category
_VALUES_CHECKED_FOR_DATES = 20

# A column has many values if they outnumber the rows of each, within these limits.
_LIMITS_OF_MANY_VALUES = 25, 100
_LEAST_SHARE_OF_ROWS_IN_GROUPS = 0.25
_STANDARD_ERRORS_OF_A_CLEAR_CORRELATION = 2.5
_LEAST_CORRELATION = 0.1  # a weaker intra-class correlation hardly changes an accuracy

_MOST_MISSING_DATES = 0.2  # a date that more rows lack, as a cancellation's, does not date the rows
_LEAST_SHARE_OF_GAIN = 0.02  # that a date must have for the tree to rely on it
_BITS_OF_A_CLEAR_SPLIT = 10  # a split that gains fewer bits over all its rows may be chance

_CHANCE_MATCHES_OF_A_COMMON_ROW = 10  # new rows will match such a row too, so it is no duplicate
_COLUMNS_CHECKED_FOR_NEAR_MATCHES = 5  # each one costs a sort of the table
_HIGHEST_AGREEMENT = 0.9  # a nearly constant column would otherwise explain any number of matches
# Rows that agree in all other columns agree in the last one more often than other rows do.
_ALLOWANCE_FOR_CORRELATED_COLUMNS = 3


class Identifier(NamedTuple):
    """A left-out column that says which rows belong together."""

    name: str
    groups: Array  # for each row, the number of its group, or ALONE


def row_counts(dataset: Dataset) -> Array:
    """Return how many rows each row stands for: its count in a table of counts, and otherwise 1."""
    if dataset.weight is not None and dataset.is_counted:
        return dataset.weight
    return np.ones(len(dataset.label), np.int64)


def in_standard_order(dataset: Dataset) -> list[Array]:
    """Return the attributes' codes in an order that does not depend on the table's column order.

    The columns are sorted by a hash of their contents, and then by name.
    """
    counts = row_counts(dataset).astype(np.uint64)
    names = [dataset.schema.columns[column].name for column in dataset.attributes.column]
    contents = [int(fingerprints([codes, dataset.label]) @ counts) for codes in dataset.codes]
    order = sorted(range(len(names)), key=lambda index: (contents[index], names[index]))
    return [dataset.codes[index] for index in order]


def find_identifier(table: TrainingTable, dataset: Dataset) -> Identifier | None:
    """Return the left-out identifier column whose values repeat, if there is one.

    `dataset` is the encoded `table`. Of several such columns, such as a customer ID and a surname,
    the one whose groups say most about the class is returned.
    """

    def rank(identifier: Identifier) -> tuple[float, int, str]:
        agreement = _agreement_within_groups(identifier.groups, dataset.label)
        # If two columns are equally good, the one with the larger groups is safer.
        return round(agreement, 6), -len(np.unique(identifier.groups)), identifier.name

    return max(_repeated_identifiers(table, dataset), key=rank, default=None)


def _repeated_identifiers(table: TrainingTable, dataset: Dataset) -> Iterator[Identifier]:
    """Yield each left-out column that has many repeated values and is an identifier.

    Users also ignore ordinary columns. An ignored column counts as an identifier only if its name
    says that it is one, or if rows with the same value tend to have the same class.
    """
    for index, column in enumerate(dataset.schema.columns):
        if not column.left_out:
            continue
        raw = table.frame.column(index).take(dataset.table_rows)
        codes = raw.distinct_codes().astype(np.intp)
        is_repeated = np.bincount(codes)[codes] > 1
        is_grouped = is_repeated & ~raw.blanks() & (uncommon_values(codes) != NO_GROUP)
        if len(np.unique(codes[is_grouped])) < _FEWEST_GROUPS or _holds_dates(raw):
            continue
        codes = _sorted_codes(raw)
        if (
            column.kind is ColumnKind.IDENTIFIER
            or names_a_row(column.name)
            or intraclass_correlation(codes, dataset.label) > _LEAST_CORRELATION
        ):
            yield Identifier(column.name, np.where(is_grouped, codes, NO_GROUP))


def _holds_dates(raw: RawColumn) -> bool:
    """Return whether most of the first values of an untyped column are dates or times."""
    if raw.notation and raw.notation.time:
        return True
    values = raw.values[:_VALUES_CHECKED_FOR_DATES]
    return sum(isinstance(value, str) and is_time(value) for value in values) > len(values) / 2


def _sorted_codes(raw: RawColumn) -> Array:
    """Return the rank of each row's value among the column's values. Numbers sort as numbers."""
    raw = raw.compact().listed()
    ordered = sorted(set(raw.values), key=lambda value: (parse_number(str(value)) or 0, str(value)))
    return raw.codes_among(ordered).astype(np.intp)


def _agreement_within_groups(groups: Array, label: Array) -> float:
    """Return how many more rows share their class with a row of their group than chance gives."""
    is_grouped = groups != NO_GROUP
    _, classmates = _matches([groups, label], np.ones(len(label)))
    _, others = _matches([groups], np.ones(len(label)))
    by_chance = np.bincount(label)[label] / len(label)
    return float(np.sum(classmates[is_grouped] / others[is_grouped] - by_chance[is_grouped]))


def uncommon_values(codes: Array) -> Array:
    """Return each row's code as its group, or ALONE if its value is a common one."""
    codes = codes.astype(np.intp)
    is_common = np.bincount(codes) > _SHARE_OF_A_COMMON_VALUE * len(codes)
    return np.where(is_common[codes], NO_GROUP, codes)


def intraclass_correlation(codes: Array, label: Array) -> float:
    """Return how strongly rows with the same value share a class, from 0 to 1.

    Rows with the same value are compared with rows that have neighbouring values, so a numeric
    column that is smoothly related to the class scores 0. So does a column with few values, and
    one whose correlation could be due to chance.
    """
    many = np.clip(len(label) ** 0.5, *_LIMITS_OF_MANY_VALUES)
    if int(codes.max()) + 1 < many:
        return 0.0
    _, value, rows = np.unique(codes, return_inverse=True, return_counts=True)
    is_group = (rows > 1) & (rows <= _SHARE_OF_A_COMMON_VALUE * len(label))
    if is_group.sum() < many / 2:
        return 0.0
    if rows[is_group].sum() < _LEAST_SHARE_OF_ROWS_IN_GROUPS * len(label):
        return 0.0
    class_shares = np.bincount(label) / len(label)
    n_classes = len(class_shares)
    keys, count = count_keys(value * np.int64(n_classes) + label, None, len(rows) * n_classes)
    value = keys // n_classes
    shares = count / rows[value]

    # For each value: the chance that a row has the class of another row of this value, or the next.
    with_same = np.bincount(value, shares * (count - 1))[is_group] / (rows[is_group] - 1)
    _, here, there = np.intersect1d(keys + n_classes, keys, return_indices=True)
    with_next = np.bincount(value[here], shares[here] * shares[there], len(rows))[is_group]
    surplus = with_same - with_next
    standard_error = surplus.std() / len(surplus) ** 0.5
    impurity = 1 - np.sum(class_shares**2)
    if not impurity or surplus.mean() <= _STANDARD_ERRORS_OF_A_CLEAR_CORRELATION * standard_error:
        return 0.0
    return float(surplus.mean() / impurity)


def attributes_to_hold_out(
    dataset: Dataset, models: Sequence[Model], correlation: Callable[[int], float]
) -> list[int]:
    """Return the attributes through which the models may recognise related rows.

    These are the date that the models rely on most, and the tested attribute with the highest
    intra-class correlation. `correlation` returns that figure for an attribute.
    """
    column = dataset.attributes.column
    importance = np.mean([model.importances for model in models], axis=0)[column]
    tested = (-importance).argsort(kind="stable")[: np.count_nonzero(importance)].tolist()
    dates = [each for each in tested if is_date(dataset, each)]
    others = [each for each in tested if each not in dates]
    dates = [each for each in dates if _clear_gain(models, column[each]) > _LEAST_SHARE_OF_GAIN]
    correlated = [each for each in others if correlation(each) > _LEAST_CORRELATION]
    correlated.sort(key=lambda each: -round(correlation(each), 1))  # near ties go by importance
    return dates[:1] + correlated[:1]


def _clear_gain(models: Sequence[Model], column: int) -> float:
    """Return a column's share of the gain, without the small gains that any column can have."""
    bits = np.concatenate([model.gain * model.weighted_counts.rows for model in models])
    tests_column = np.concatenate([model.tree.feature == column for model in models])
    is_clear = bits > _BITS_OF_A_CLEAR_SPLIT * models[0].schema.weight_of_a_row
    return float(bits[tests_column & is_clear].sum() / bits.sum())


def is_date(dataset: Dataset, attribute: int) -> bool:
    """Return whether an attribute is a date that nearly every row has."""
    column = dataset.schema.columns[dataset.attributes.column[attribute]]
    is_missing = dataset.codes[attribute] == dataset.attributes.blank[attribute]
    return column.notation.time in ("date", "datetime") and is_missing.mean() < _MOST_MISSING_DATES


def without_duplicates(dataset: Dataset) -> Dataset:
    """Return the dataset with only the first of each set of identical rows."""
    _, first = np.unique(fingerprints([dataset.label, *dataset.codes]), return_index=True)
    return dataset.take(first)


def find_duplicates(dataset: Dataset) -> tuple[Array, int]:
    """Return each row's group of duplicates, or ALONE, and the number of rows that are copies.

    Rows also repeat naturally. They are taken for copies only if the whole table is repeated, or
    if unusual rows repeat too often. Rows with the same attributes then form a group.
    """
    counts = row_counts(dataset)
    no_duplicates = np.full(len(counts), NO_GROUP), 0
    if len(counts) <= ROWS_IN_AN_EXERCISE or not len(dataset.codes):
        return no_duplicates
    columns = in_standard_order(dataset)
    pattern, same_attributes = _matches(columns, counts)
    n_patterns = pattern.max() + 1
    if not same_attributes.any() or _has_category_for_each_pattern(dataset, n_patterns):
        return no_duplicates

    distinct_row, identical = _matches([pattern, dataset.label], counts)
    repetitions = 1  # of the whole table
    if n_patterns > ROWS_IN_AN_EXERCISE:  # a few counts may share a factor by chance
        repetitions = np.gcd.reduce(identical.astype(np.int64) + 1)
    is_rare = matches_by_chance(columns, counts) < _CHANCE_MATCHES_OF_A_COMMON_ROW * repetitions
    if repetitions == 1 and not _repeat_too_often(columns, dataset.label, counts, is_rare):
        return no_duplicates
    is_duplicate = is_rare & (same_attributes > 0)
    n_copies = counts[is_duplicate].sum() - len(np.unique(distinct_row[is_duplicate]))
    return np.where(is_duplicate, pattern, NO_GROUP), int(n_copies)


def _has_category_for_each_pattern(dataset: Dataset, n_patterns: int) -> bool:
    """Return whether one categorical attribute determines all the other attributes.

    The rows then repeat only because that attribute's values do, as a category's values should.
    """
    categorical = dataset.codes[~dataset.attributes.is_numeric]
    return any(np.count_nonzero(np.bincount(codes)) == n_patterns for codes in categorical)


def _repeat_too_often(columns: list[Array], label: Array, counts: Array, is_rare: Array) -> bool:
    """Return whether unusual rows have more exact matches than their near matches explain.

    A near match is a row that differs in just one column, or in its class. Natural repeats come
    with near matches, and copies do not.
    """
    everything = [label, *columns]
    _, exact = _matches(everything, counts)
    # A row is unusual if its values are less common than the average for its class.
    typicality = matches_by_chance(columns, counts / (exact + 1))  # each distinct row counts once
    average = safe_divide(np.bincount(label, typicality * counts), np.bincount(label, counts))
    is_unusual = is_rare & (typicality <= average[label] * (1 + 1e-9))

    def count_pairs(matches: Array) -> Array:
        """Count the pairs in each class, as oversampling copies only one class, and in total."""
        by_class = np.bincount(label, matches * counts * is_unusual / 2)
        return np.append(by_class, by_class.sum())

    # The columns with the fewest values give the most near matches.
    narrowest = np.argsort([codes.max() for codes in columns], kind="stable")
    by_chance = natural = count_pairs(matches_by_chance(everything, counts))
    for omitted in 0, *(narrowest[:_COLUMNS_CHECKED_FOR_NEAR_MATCHES] + 1):
        _, in_the_rest = _matches(everything[:omitted] + everything[omitted + 1 :], counts)
        value_shares = np.bincount(everything[omitted], counts) / counts.sum()
        agreement = min(np.sum(value_shares**2), _HIGHEST_AGREEMENT)
        implied = count_pairs(in_the_rest - exact) * agreement / (1 - agreement)
        allowed = by_chance + _ALLOWANCE_FOR_CORRELATED_COLUMNS * (implied - by_chance)
        natural = np.maximum(natural, allowed)
    # The square root of a Poisson count has a standard deviation of 1/2. Ask for three of them.
    return bool((np.sqrt(count_pairs(exact)) - np.sqrt(natural) > 3 / 2).any())


def _matches(codes: Sequence[Array], counts: Array) -> tuple[Array, Array]:
    """Return a number for each row's combination of codes, and how many other rows have it."""
    _, combination = np.unique(fingerprints(codes), return_inverse=True)
    return combination, np.bincount(combination, counts)[combination] - 1
