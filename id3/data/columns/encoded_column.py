"""The settings for encoding a column as integer codes, and the result of doing so."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from id3.core.counting.counts import Scale
from id3.core.options import Options
from id3.data.cells.values import Notation, Value
from id3.data.columns.raw import RawColumn
from id3.data.schema import Column, ColumnKind
from id3.support.arrays import Array


class Distinctions(NamedTuple):
    """What the user's own conditions test in one column, which its codes must keep apart."""

    values: frozenset[str] = frozenset()  # The values that the conditions name, in lower case.
    is_compared: bool = False  # Whether the column is compared with a threshold.
    # The numbers at which a bin must end. They are read only once the column's notation is known.
    cut_points: Callable[[Notation], list[float]] = lambda notation: []


DistinctionsOf = Callable[[str], Distinctions]  # Takes a column's name.


class EncodingSettings(NamedTuple):
    """Everything apart from a column's own values that decides how it is encoded."""

    options: Options
    distinctions_of: DistinctionsOf
    weight: Array | None = None  # The weight of each row that is encoded.
    # The rows to encode, if not all. The column's type is still inferred from all rows.
    rows: Array | None = None
    is_alone: bool = False  # Whether the column is the table's only attribute.

    @property
    def has_branch_for_each_value(self) -> bool:
        """Return whether a split may give each category its own branch, as textbook ID3 does.

        The search for a small tree makes two-way splits instead. For it, ratings are split at
        thresholds and rare categories are merged.
        """
        return not self.options.searches

    def row_weights(self, raw: RawColumn) -> Array | None:
        """Return an array with the weight of each row, or None if every row counts once. It is
        `self.weight` if that is set, and otherwise the number of identical rows that each row of
        the column `raw` stands for.
        """
        return raw.repeats if self.weight is None else self.weight


def number_ranges(values: list[Value] | Array, highest: Array | None = None) -> tuple[Array, Array]:
    """Return two sorted arrays: the lowest and the highest number in each bin of a numeric column.
    By default each distinct number in `values`, except NaN, is its own bin, so the arrays are
    equal. For wider bins, give their lowest numbers in `values` and their highest in `highest`.

    Sorting on demand takes much less memory than keeping a sorted copy of every column.
    """
    distinct = np.unique(np.asarray(values, float)) + 0.0  # Adding zero turns -0.0 into 0.0.
    lowest = distinct[~np.isnan(distinct)]
    return lowest, lowest if highest is None else highest


class EncodedColumn(NamedTuple):
    """A training column's description, together with an integer code for each row."""

    column: Column
    codes: Array  # The code of each row.
    n_codes: int
    # Returns the lowest and the highest number of each code, if the column is numeric.
    scale: Scale = partial(number_ranges, np.zeros(0))
    notes: tuple[str, ...] = ()  # What the user should know about how the column was read.

    @property
    def missing_code(self) -> int:
        """Return the integer that stands for a missing value in this encoded column, or -1 if no
        integer is reserved for that.
        """
        if self.column.kind is ColumnKind.NUMERIC:
            return self.n_codes - 1
        categories = self.column.values
        return len(categories) - 1 if categories and categories[-1] is None else -1

    @property
    def rare_values_code(self) -> int:
        """Return the integer that stands for all of this column's rare categories, or -1 if they
        were not merged into one.
        """
        return self.n_codes - 1 if self.column.pooled else -1
