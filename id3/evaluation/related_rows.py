"""Find columns that link rows to each other, such as a customer ID or a date.

Cross-validation is too optimistic when related rows fall in different folds, because the tree is
then tested on customers or days that it has already seen.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from id3.data.cells.numbers import parse_number
from id3.data.columns.name_hints import may_name_an_identifier, names_an_identifier
from id3.data.columns.raw import RawColumn
from id3.data.columns.readings import is_time
from id3.data.schema import ColumnKind
from id3.data.tables.dataset import Dataset, TrainingTable
from id3.model.duplicate_rows import NO_GROUP, count_matching_rows
from id3.model.model import Model
from id3.support.arrays import Array
from id3.support.histograms import count_keys

# All the limits in this module were chosen by judgement.

# A value that more than this share of the rows has will occur in new rows too, so it is no ID.
_SHARE_OF_A_COMMON_VALUE = 0.1
# One of a dozen patients can have that share, so the value also needs this many times the mean.
_MEAN_SIZES_OF_A_COMMON_VALUE = 3
# A column with fewer repeated values than this is treated as an ordinary category.
_FEWEST_GROUPS = 10
_VALUES_CHECKED_FOR_DATES = 20

# A column has many values if it has at least sqrt(n_rows) of them, but within these limits.
_LOWEST_LIMIT_OF_MANY_VALUES = 25
_HIGHEST_LIMIT_OF_MANY_VALUES = 100
# If a smaller share of the rows is in groups, the groups hardly change the accuracy.
_LEAST_SHARE_OF_ROWS_IN_GROUPS = 0.25
_STANDARD_ERRORS_OF_A_CLEAR_CORRELATION = 2.5
# A weaker intra-class correlation hardly changes the accuracy.
_LEAST_CORRELATION = 0.1

# A date that is missing more often, such as a cancellation date, does not put the rows in order.
_LARGEST_SHARE_OF_MISSING_DATES = 0.2
# A tree relies on a date if the date gives more than this share of its information gain.
_LEAST_SHARE_OF_GAIN = 0.02
# A split that gains fewer bits than this, summed over its rows, may be due to chance.
_BITS_OF_A_CLEAR_SPLIT = 10


class Identifier(NamedTuple):
    """A column that is not used for splits, but whose values say which rows belong together."""

    name: str
    groups: Array  # For each row, the number of its group, or NO_GROUP.


def find_identifier(table: TrainingTable, dataset: Dataset) -> Identifier | None:
    """Find an ID column, such as a customer ID, whose rows should stay together in
    cross-validation. Return a record with its name and each row's group number, or None if there is
    no such column. The column must be excluded from training, and its values must repeat. `dataset`
    is `table` encoded as integers.

    If several columns qualify, such as a customer ID and a surname, the one whose groups agree most
    in class is returned.
    """

    def preference(identifier: Identifier) -> tuple[float, int, str]:
        """Return a sort key for an ID column. The key is highest for the column in which rows with
        the same ID most often have the same class, using the classes in the enclosing function's
        `dataset`. Ties go to the column with fewer groups of rows.
        """
        agreement = _class_agreement_within_groups(identifier.groups, dataset.label)
        n_groups = len(np.unique(identifier.groups))
        # If two columns agree equally, apart from rounding, the one with larger groups is safer.
        return round(agreement, 6), -n_groups, identifier.name

    return max(_find_repeated_identifiers(table, dataset), key=preference, default=None)


def _find_repeated_identifiers(table: TrainingTable, dataset: Dataset) -> Iterator[Identifier]:
    """Yield a record for each column of `table` that is excluded from training and holds IDs that
    repeat, such as a customer ID. The record has the column's name and a group number for each row,
    which is the same for rows with the same ID. `dataset` is `table` encoded as integers.

    Users also ignore ordinary columns. An ignored column counts as an identifier only if its name
    says that it is one, or if rows with the same value tend to have the same class.
    """
    for index, column in enumerate(dataset.schema.columns):
        if not column.left_out:
            continue
        raw = table.frame.column(index).take(dataset.table_rows)
        groups = _group_by_repeated_values(raw.distinct_codes())
        groups[raw.is_missing()] = NO_GROUP
        if _count_groups(groups) < _FEWEST_GROUPS or _looks_like_dates(raw):
            continue
        ranks = _rank_values(raw)
        if (
            column.kind is ColumnKind.IDENTIFIER
            or may_name_an_identifier(column.name)
            or intraclass_correlation(ranks, dataset.label) > _LEAST_CORRELATION
        ):
            yield Identifier(column.name, np.where(groups == NO_GROUP, NO_GROUP, ranks))


def _looks_like_dates(raw: RawColumn) -> bool:
    """Return whether a column holds dates or times, judging by its first few distinct values."""
    if raw.notation and raw.notation.time:
        return True
    values = raw.values[:_VALUES_CHECKED_FOR_DATES]
    n_dates = sum(isinstance(value, str) and is_time(value) for value in values)
    return n_dates > len(values) / 2


def _rank_values(raw: RawColumn) -> Array:
    """Return an integer array with, for each row of the column `raw`, the position of the row's
    value among the column's sorted distinct values. For example, ["b", "a", "b"] gives [1, 0, 1].

    Text that holds a number is sorted as a number.
    """
    raw = raw.compact().listed()
    ordered = sorted(set(raw.values), key=lambda value: (parse_number(str(value)) or 0, str(value)))
    return raw.codes_among(ordered).astype(np.intp)


def _class_agreement_within_groups(groups: Array, label: Array) -> float:
    """Return a score that is high if rows in the same group usually have the same class. `label`
    has each row's class index, and `groups` has each row's group number, or -1 for a row in no
    group.

    Each grouped row adds the share of the other rows in its group that have its class, minus the
    share of that class in the whole table. So random groups score about 0.
    """
    is_grouped = groups != NO_GROUP
    ones = np.ones(len(label))
    _, n_others_of_same_class = count_matching_rows([groups, label], ones)
    _, n_others = count_matching_rows([groups], ones)
    agreement = n_others_of_same_class[is_grouped] / n_others[is_grouped]
    agreement_by_chance = np.bincount(label)[label[is_grouped]] / len(label)
    return float(np.sum(agreement - agreement_by_chance))


def group_by_uncommon_values(codes: Array) -> Array:
    """Return an array with a group number for each row, so that rows with the same value in a
    column form a group. `codes` has the integer that stands for each row's value, and this becomes
    its group number. Rows whose value occurs in over 10% of the rows get NO_GROUP (-1) instead.
    """
    codes = codes.astype(np.intp)
    rows_with_value = np.bincount(codes)
    mean_rows = len(codes) / np.count_nonzero(rows_with_value)
    limit = max(_SHARE_OF_A_COMMON_VALUE * len(codes), _MEAN_SIZES_OF_A_COMMON_VALUE * mean_rows)
    return np.where(rows_with_value[codes] > limit, NO_GROUP, codes)


def _group_by_repeated_values(codes: Array) -> Array:
    """Return each row's value code as its group, or NO_GROUP if it is unique or very common."""
    codes = codes.astype(np.intp)
    is_repeated = np.bincount(codes)[codes] > 1
    return np.where(is_repeated, group_by_uncommon_values(codes), NO_GROUP)


def _count_groups(groups: Array) -> int:
    """Return the number of different groups, given each row's group or NO_GROUP."""
    return len(np.unique(groups[groups != NO_GROUP]))


def intraclass_correlation(codes: Array, label: Array) -> float:
    """Return a number from 0 to 1 that says how strongly rows with the same value in a column tend
    to have the same class. `codes` has the position of each row's value among the column's sorted
    distinct values, and `label` has each row's class index. The result is 0 if the column has few
    distinct values, or if the effect could be due to chance.

    Rows with the same value are compared with rows that have the next value, so a numeric column
    that is smoothly related to the class also scores 0.
    """
    n_rows = len(label)
    many_values = np.clip(n_rows**0.5, _LOWEST_LIMIT_OF_MANY_VALUES, _HIGHEST_LIMIT_OF_MANY_VALUES)
    if int(codes.max()) + 1 < many_values:
        return 0.0
    _, value_of_row, value_rows = np.unique(codes, return_inverse=True, return_counts=True)
    is_group = (value_rows > 1) & (value_rows <= _SHARE_OF_A_COMMON_VALUE * n_rows)
    if is_group.sum() < many_values / 2:
        return 0.0
    if value_rows[is_group].sum() < _LEAST_SHARE_OF_ROWS_IN_GROUPS * n_rows:
        return 0.0

    # Count the rows for each combination of a value and a class that occurs.
    class_shares = np.bincount(label) / n_rows
    n_classes = len(class_shares)
    n_values = len(value_rows)
    keys, count = count_keys(value_of_row * np.int64(n_classes) + label, None, n_values * n_classes)
    value = keys // n_classes
    share = count / value_rows[value]

    # For each value, find the chance that two of its rows have the same class.
    mean_others_of_same_class = np.bincount(value, share * (count - 1))[is_group]
    same_value_agreement = mean_others_of_same_class / (value_rows[is_group] - 1)
    # Then find the chance that one of its rows has the same class as a row of the next value.
    _, current, following = np.intersect1d(keys + n_classes, keys, return_indices=True)
    both_in_class = share[current] * share[following]
    next_value_agreement = np.bincount(value[current], both_in_class, n_values)[is_group]

    excess = same_value_agreement - next_value_agreement
    standard_error = excess.std() / len(excess) ** 0.5
    gini_index = 1 - np.sum(class_shares**2)
    if gini_index == 0 or excess.mean() <= _STANDARD_ERRORS_OF_A_CLEAR_CORRELATION * standard_error:
        return 0.0
    return float(excess.mean() / gini_index)


def find_identifier_attribute(dataset: Dataset) -> int | None:
    """Return the index of an attribute that has an ID's name and repeated values, or None.

    Such a column was kept for training, because it may describe the rows, as a shop's ID does. If
    there are several, the one whose groups agree most in class is returned.
    """
    agreement = {}
    for attribute, column in enumerate(dataset.attributes.column):
        name = dataset.schema.columns[column].name
        if not names_an_identifier(name) or is_date(dataset, attribute):
            continue
        groups = _group_by_repeated_values(dataset.codes[attribute])
        if _count_groups(groups) >= _FEWEST_GROUPS:
            agreement[attribute] = _class_agreement_within_groups(groups, dataset.label)
    return max(agreement, key=agreement.__getitem__, default=None)


def attributes_to_hold_out(
    dataset: Dataset, models: Sequence[Model], correlation_of: Callable[[int], float]
) -> list[int]:
    """Return the indices of up to two attributes whose values suggest that rows are related.

    One is the date that the models rely on most. The other is the attribute with the highest
    intra-class correlation, which `correlation_of` returns for an attribute's index. The models
    need not test it, because a tree can also recognise a patient by the patient's measurements.
    """
    column_of = dataset.attributes.column
    importance = np.mean([model.importances for model in models], axis=0)[column_of]
    if not importance.any():
        return []
    most_important_first = (-importance).argsort(kind="stable").tolist()

    dates = []
    correlated = []
    for attribute in most_important_first:
        if is_date(dataset, attribute):
            if _share_of_clear_gain(models, column_of[attribute]) > _LEAST_SHARE_OF_GAIN:
                dates.append(attribute)
        elif correlation_of(attribute) > _LEAST_CORRELATION:
            correlated.append(attribute)
    # Rounding keeps attributes with nearly equal correlations in order of importance.
    correlated.sort(key=lambda attribute: -round(correlation_of(attribute), 1))
    return dates[:1] + correlated[:1]


def _share_of_clear_gain(models: Sequence[Model], column: int) -> float:
    """Return the fraction of the total information gain of the trees in `models` that comes from
    splits on the column with index `column`. A split that gains at most 10 bits, summed over its
    rows, could be due to chance. It counts in the total, but not for the column.
    """
    bits = np.concatenate([model.gain * model.weighted_counts.rows for model in models])
    tests_column = np.concatenate([model.tree.feature == column for model in models])
    is_clear = bits > _BITS_OF_A_CLEAR_SPLIT * models[0].schema.weight_of_a_row
    return float(bits[tests_column & is_clear].sum() / bits.sum())


def is_date(dataset: Dataset, attribute: int) -> bool:
    """Return whether the feature with index `attribute` holds dates, and is missing in less than
    20% of the rows of `dataset`.
    """
    column = dataset.schema.columns[dataset.attributes.column[attribute]]
    if column.notation.time not in ("date", "datetime"):
        return False
    is_missing = dataset.codes[attribute] == dataset.attributes.missing_code[attribute]
    return bool(is_missing.mean() < _LARGEST_SHARE_OF_MISSING_DATES)
