"""Encode a numeric column: a row's code is the rank of its number, or of the number's bin."""

from functools import partial
from typing import Any

import numpy as np

from id3.data.cells.values import LARGEST_EXACT, Notation
from id3.data.columns.encoded_column import EncodedColumn, EncodingSettings, number_ranges
from id3.data.columns.raw import RawColumn
from id3.data.schema import Column, ColumnKind
from id3.support.arrays import Array, distinct_and_ranks, run_starts
from id3.support.errors import InputError, ShareableNote, build_message, quote


def encode_numbers(
    name: str, raw: RawColumn, settings: EncodingSettings, is_forced: bool
) -> EncodedColumn:
    """Return an EncodedColumn in which each row of the numeric column `raw` is the rank of its
    number among the distinct numbers. If the user declared the column numeric (`is_forced`),
    integers too long to tell apart as floats give a note and not an InputError.

    The last code means missing. With the option max_bins, neighbouring numbers share a code.
    """
    column = Column(name, ColumnKind.NUMERIC, notation=raw.notation or Notation())
    distinct, rank = distinct_and_ranks(np.ascontiguousarray(raw.values, float))
    numbers = distinct[~np.isnan(distinct)]
    notes = _check_rounding(name, raw, numbers, is_forced)
    max_bins = settings.options.max_bins
    if max_bins is None or len(numbers) <= max_bins:
        code_of_value = rank
        n_codes = len(numbers) + 1
        scale = partial(number_ranges, raw.values)
    else:
        rows_by_rank = np.bincount(rank.take(raw.codes), settings.row_weights(raw))
        cut_points = settings.distinctions_of(name).cut_points(column.notation)
        starts = _bin_starts(numbers, rows_by_rank[: len(numbers)], max_bins, cut_points)
        edges = np.append(starts, len(numbers))
        code_of_value = edges.searchsorted(rank, side="right") - 1
        n_codes = len(starts) + 1
        highest = numbers[edges[1:] - 1] + 0.0  # Adding zero turns -0.0 into 0.0.
        scale = partial(number_ranges, numbers[starts], highest)
    codes = code_of_value.astype(np.min_scalar_type(n_codes), copy=False).take(raw.codes)
    return EncodedColumn(column, codes, n_codes, scale, notes)


def _bin_starts(numbers: Array, n_rows: Array, max_bins: int, cut_points: list[float]) -> Array:
    """Divide sorted, distinct `numbers` into at most `max_bins` bins with about equally many rows.
    Return an array of the index in `numbers` at which each bin starts. `n_rows` has the number of
    rows for each number. An extra bin starts just above each threshold in `cut_points`.
    """
    rows_before = n_rows.cumsum() - n_rows
    starts = run_starts(bin_of(rows_before, n_rows.sum(), max_bins))
    after_cut_points = numbers.searchsorted(cut_points, side="right")
    return np.union1d(starts, after_cut_points[after_cut_points < len(numbers)])


def bin_of(rows_before: Any, total_rows: int, max_bins: int) -> Any:
    """Return the index of a number's equal-frequency bin, given how many rows have lower numbers.

    `rows_before` may be an array, or an expression of a query engine.
    """
    return rows_before * max_bins // total_rows


def _check_rounding(name: str, raw: RawColumn, floats: Array, is_forced: bool) -> tuple[str, ...]:
    """Raise InputError if different long integers in the column `raw` became equal as floats.
    `floats` holds its sorted distinct numbers after that conversion. If the user declared the
    column numeric (`is_forced`), return a tuple with one warning instead. Return () if nothing was
    lost.
    """
    are_exact = not len(floats) or max(-floats[0], floats[-1]) < LARGEST_EXACT
    if are_exact or len(set(raw.listed().values) - {None}) == len(floats):
        return ()
    problem = f"Column {quote(name)} has whole numbers too long for a threshold to tell apart."
    if is_forced:
        return (ShareableNote(problem, " They were rounded to about 16 digits."),)
    template = (
        "{} Use {categorical} to treat each value as a category, {ignore} to leave the column "
        "out, or {numeric} to round the numbers."
    )
    raise InputError(build_message(template, problem, categorical=name, ignore=name, numeric=name))
