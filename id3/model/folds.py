"""Assign the rows of a table to cross-validation folds."""

from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from id3.data.tables.dataset import Dataset
from id3.data.tables.row_hashes import fingerprints
from id3.model.duplicate_rows import NO_GROUP, codes_in_standard_order, find_duplicates, row_counts
from id3.support.arrays import Array, run_lengths, run_starts, running_sum
from id3.support.errors import InputError, build_message

DEFAULT_N_FOLDS = 5
# With this many independent held-out rows, the standard error of an accuracy is below 0.4
# percentage points, so further folds only take time.
ENOUGH_HELD_OUT_ROWS = 20_000
# In a table with more rows than this, one fold is that large, and it is the only one tested.
ROWS_FOR_ONE_FOLD = DEFAULT_N_FOLDS * ENOUGH_HELD_OUT_ROWS
# The AUC is only as precise as the rare classes allow. So rows of the most common class count as
# at most this many times the other rows. Then the standard error of the AUC is below about 0.007.
_MOST_COMMON_ROWS_PER_OTHER_ROW = 9

_DEFAULT_SEED = 1  # Any fixed seed would do. It makes the results repeatable.
_LARGEST_POPULATION = 10**9  # NumPy's hypergeometric sampler accepts only smaller totals.

# Dates are divided into periods with about equally many rows, and each period counts as one group
# in the confidence interval. The number was chosen by judgement.
_N_PERIODS = 40
# The periods at which the held-out parts begin and end: five tenths, or else the last fifth.
_TIME_FOLD_BOUNDARIES = (20, 24, 28, 32, 36, 40)
_TIME_FOLD_BOUNDARIES_OF_A_LARGE_TABLE = (32, 40)


class Folds(NamedTuple):
    """The training rows and the held-out rows of each cross-validation fold.

    The rows of a fold are given as an array of shape (n_rows,) that holds a count for every row.
    The count is 0 or 1, except in a table of counts, where one row's count may be divided among
    the folds.
    """

    training_counts: list[Array]  # For each fold, the rows that the classifier is trained on.
    held_out_counts: list[Array]  # For each fold, the rows that the classifier is tested on.
    group: Array  # For each row, the number of the group that it stays with, or NO_GROUP.
    n_duplicates: int = 0  # The number of rows that were found to be copies of other rows.
    identifier: str | None = None  # The name of the left-out column that supplied the groups.
    n_skipped: int = 0  # The number of further folds that a large table did not need.

    @property
    def share_tested(self) -> str | None:
        """Return a phrase such as "2 of 5 folds" if some folds were skipped, or else None."""
        n_tested = len(self.held_out_counts)
        return f"{n_tested} of {n_tested + self.n_skipped} folds" if self.n_skipped else None


def make_folds(dataset: Dataset, n_folds: int | None = None, seed: int | None = None) -> Folds:
    """Randomly assign the dataset's rows to stratified cross-validation folds.

    The rows of a group stay in one fold, and so do duplicate rows. The order of the rows and
    columns does not affect the result. If `n_folds` is None, there are five folds, and a large
    table gets only as many of them as a precise estimate needs.
    """
    counts = row_counts(dataset)
    group, n_duplicates = _find_groups_and_duplicates(dataset)
    is_grouped = group != NO_GROUP
    ungrouped_counts = counts * ~is_grouped

    n_groups = len(np.unique(group[is_grouped]))
    most_folds_possible = max(int(ungrouped_counts.sum()), n_groups)
    n_parts = min(n_folds or DEFAULT_N_FOLDS, most_folds_possible)
    if n_parts < 2 and dataset.groups is not None:
        raise InputError(
            build_message(
                "{group} puts every row in one group, so no rows can be held out for "
                "cross-validation. Choose a column that has at least two different values."
            )
        )
    n_tested = n_parts if n_folds else _n_folds_needed(dataset.label, group, n_parts)

    rng = np.random.default_rng(_DEFAULT_SEED if seed is None else seed)
    row_hash = fingerprints([dataset.label, *codes_in_standard_order(dataset)])
    samples = _draw_stratified_folds(dataset, ungrouped_counts, row_hash, n_parts, rng)
    held_out_counts = list(islice(samples, n_tested))
    if n_groups:
        position = _shuffle_groups(
            rng,
            group=group[is_grouped],
            label=dataset.label[is_grouped],
            counts=counts[is_grouped],
            row_hash=row_hash[is_grouped],
        )
        fold_of_row = np.full(len(counts), -1)
        fold_of_row[is_grouped] = position % n_parts
        for fold in range(n_tested):
            held_out_counts[fold] = held_out_counts[fold] + counts * (fold_of_row == fold)
    training_counts = [counts - held_out for held_out in held_out_counts]
    return Folds(
        training_counts, held_out_counts, group, n_duplicates, n_skipped=n_parts - n_tested
    )


def _n_folds_needed(label: Array, group: Array, n_folds: int) -> int:
    """Return how many of `n_folds` equal folds must be tested to hold out enough independent rows.

    `label` and `group` hold each row's class and group. The rows of a group count as one row.
    """
    if len(label) > ROWS_FOR_ONE_FOLD:
        return 1
    is_grouped = group != NO_GROUP
    n_independent = np.count_nonzero(~is_grouped) + len(np.unique(group[is_grouped]))
    share_of_other_classes = 1 - np.bincount(label).max() / len(label)
    useful_share = min(share_of_other_classes * (1 + _MOST_COMMON_ROWS_PER_OTHER_ROW), 1)
    useful_rows_per_fold = n_independent * useful_share / n_folds
    for n_tested in range(1, n_folds):
        if n_tested * useful_rows_per_fold >= ENOUGH_HELD_OUT_ROWS:
            return n_tested
    return n_folds


def make_time_folds(dataset: Dataset, date_attribute: int) -> Folds:
    """Return cross-validation folds that train on earlier dates and test on later dates, as a Folds
    record. `date_attribute` is the index of the attribute that holds the dates.

    Each tenth of the rows in the later half of the table is held out in turn. A large table holds
    out only its last fifth. Rows with a missing date are always used for training.
    """
    counts = row_counts(dataset)
    date = dataset.codes[date_attribute]
    dated_counts = counts * (date != dataset.attributes.missing_code[date_attribute])
    rows_on_date = np.bincount(date, dated_counts)
    rows_before_date = rows_on_date.cumsum() - rows_on_date
    period_of_date = (rows_before_date * _N_PERIODS // rows_on_date.sum()).astype(np.intp)
    period = period_of_date[date]

    is_large = len(counts) > ROWS_FOR_ONE_FOLD
    boundaries = _TIME_FOLD_BOUNDARIES_OF_A_LARGE_TABLE if is_large else _TIME_FOLD_BOUNDARIES
    training_counts = []
    held_out_counts = []
    for start, stop in pairwise(boundaries):
        held_out = dated_counts * ((start <= period) & (period < stop))
        if held_out.any():
            training_counts.append(counts - dated_counts * (period >= start))
            held_out_counts.append(held_out)
    return Folds(training_counts, held_out_counts, group=period)


def _find_groups_and_duplicates(dataset: Dataset) -> tuple[Array, int]:
    """Find the groups of rows that must stay in the same cross-validation fold. Return (an array
    with each row's group number, the number of rows that are copies of others). Rows keep their
    groups in `dataset.groups`. Among the rest, each set of duplicates is a new group, and any other
    row gets NO_GROUP (-1).
    """
    if dataset.groups is None:
        return find_duplicates(dataset)
    group = dataset.groups.copy()
    ungrouped_rows = np.flatnonzero(group == NO_GROUP)
    duplicate_group, n_duplicates = find_duplicates(dataset.take(ungrouped_rows))
    is_duplicate = duplicate_group != NO_GROUP
    first_unused_group = group.max() + 1
    group[ungrouped_rows[is_duplicate]] = first_unused_group + duplicate_group[is_duplicate]
    return group, n_duplicates


def _draw_stratified_folds(
    dataset: Dataset, counts: Array, row_hash: Array, n_folds: int, rng: np.random.Generator
) -> Iterator[Array]:
    """Randomly divide the rows among `n_folds` stratified folds. Row i stands for `counts[i]`
    observations, which may go to different folds. For each fold, yield an array that says how many
    of each row's observations are held out. `row_hash`, a hash of each row's contents, makes the
    draw independent of the order of the rows.
    """
    if counts.sum() >= _LARGEST_POPULATION:
        # With such large counts, a random draw would be almost the same as an equal division.
        for fold in range(n_folds):
            yield (counts + fold) // n_folds
        return

    label = dataset.label
    if dataset.weight is None or dataset.is_counted:
        # Identical rows form one block, so repeated rows get the same folds as one counted row.
        order = np.lexsort((row_hash, label))
        block_starts = run_starts(row_hash[order])
    else:
        order = np.lexsort((dataset.weight, row_hash, label))
        block_starts = np.arange(len(order))
    block_lengths = run_lengths(block_starts, len(order))
    remaining_in_row = counts[order]
    remaining_in_block = np.add.reduceat(remaining_in_row, block_starts)

    class_starts = run_starts(label[order[block_starts]])
    blocks_by_class = np.split(np.arange(len(block_starts)), class_starts[1:])
    class_sizes = [remaining_in_block[blocks].sum() for blocks in blocks_by_class]
    class_boundaries = np.cumsum([0, *class_sizes])

    for fold in range(n_folds):
        # Rounding the running totals spreads the remainders of the classes over different folds.
        sample_sizes = np.diff((class_boundaries + fold) // n_folds)
        samples = [
            rng.multivariate_hypergeometric(remaining_in_block[blocks], sample_size)
            for blocks, sample_size in zip(blocks_by_class, sample_sizes)
        ]
        drawn_from_block = np.concatenate(samples)

        # What is drawn from a block is taken from the first rows that have any count left.
        running_total = running_sum(remaining_in_row, block_starts, block_lengths)
        in_earlier_rows = running_total - remaining_in_row
        still_to_draw = drawn_from_block.repeat(block_lengths) - in_earlier_rows
        drawn_from_row = np.clip(still_to_draw, 0, remaining_in_row)
        remaining_in_block = remaining_in_block - drawn_from_block
        remaining_in_row = remaining_in_row - drawn_from_row

        held_out = np.empty_like(drawn_from_row)
        held_out[order] = drawn_from_row
        yield held_out


def _shuffle_groups(
    rng: np.random.Generator, group: Array, label: Array, counts: Array, row_hash: Array
) -> Array:
    """Put groups of rows in order, and return an array with the rank of each row's group. Groups
    are sorted roughly by class and then by size, and `rng` breaks ties. The other arguments give
    each row's group number, class index, number of observations and hash.

    Assigning the groups to the folds in turn therefore gives folds of similar size and class
    shares.
    """
    _, group = np.unique(group, return_inverse=True)
    group_size = np.bincount(group, counts)
    mean_label = np.bincount(group, counts * label) / group_size

    # The random numbers go to the groups in the order of their contents, not of their names.
    group_hash = np.zeros(len(group_size), np.uint64)
    np.add.at(group_hash, group, row_hash * counts.astype(np.uint64))
    tie_breaker = np.empty(len(group_size))
    tie_breaker[group_hash.argsort(kind="stable")] = rng.random(len(group_size))

    # Sizes and mean classes are rounded, or there would be no ties for the seed to break.
    _, size_as_power_of_two = np.frexp(group_size)
    mean_label_in_halves = (2 * mean_label).round()
    order = np.lexsort((tie_breaker, size_as_power_of_two, mean_label_in_halves))
    position_of_group = order.argsort()
    return position_of_group[group]
