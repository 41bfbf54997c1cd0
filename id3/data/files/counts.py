"""Tables of counts, in which each row stands for several identical rows.

Such a table has either a class column and one column of counts, or one column of counts for each
class. The second form is converted to the first, so the other modules see only one form.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count, pairwise

import numpy as np

from id3.data.cells.spelling import TextMatcher, fold_case, parse_number
from id3.data.columns.raw import RawColumn
from id3.data.files import odd_rows
from id3.data.files.source import ReadOptions
from id3.data.files.table import Batch, TableFile, find_names
from id3.data.files.weights import read_numbers
from id3.support.arrays import Array
from id3.support.errors import InputError, ShareableNote, Suggestion, build_message, quote

_NAMES_OF_COUNTS = {"count", "counts", "freq", "frequency", "n", "number", "cases", "instances"}
_NAMES_OF_CLASSES = ({"yes", "no"}, {"true", "false"}, {"positive", "negative"})


def count_columns(table: TableFile, typed: str | None, weight: str | None) -> list[str]:
    """Return the columns that the count option names. `weight` is the weight option."""
    if typed is None:
        return []
    if weight is not None:
        raise InputError(build_message("{count} and {weight} cannot be used together. Choose one."))
    names = find_names([typed], table.names, Suggestion("count"))
    if len(set(names)) < len(names):
        raise InputError(build_message("{count} names a column twice. Name each column once."))
    for name in names:
        table.refuse_uncalculated(name)
    return names


def read_counts(
    name: str, column: RawColumn, table: TableFile, options: ReadOptions, rows: Array
) -> Array:
    """Return each row's count. `rows` gives the rows' positions in the table."""
    counts = read_numbers(name, column, table, options)
    is_valid = np.isfinite(counts) & (counts >= 0) & (counts == counts.round())
    for row in np.flatnonzero(~is_valid)[:1]:
        found = "missing" if column.cell(row) is None else quote(column.cell(row))
        fault = (
            f"{table.locate(rows[row])}: the count in column {quote(name)} is {found}. Each count "
            "must be a whole number, 0 or more."
        )
        is_fraction = 0 < counts[row] < np.inf
        raise InputError(
            fault, build_message(" For other weights, use {weight}.") if is_fraction else ""
        )
    return counts


def unused_name(wanted: str, names: Sequence[str]) -> str:
    """Return `wanted`, with a number after it if a column already has that name."""
    numbered = (f"{wanted}_{number}" for number in count(2))
    matcher = TextMatcher(names)
    return next(name for name in chain([wanted], numbered) if not matcher.find(name))


def with_a_row_for_each_class(
    table: TableFile, classes: Sequence[str], target: str, options: ReadOptions
) -> TableFile:
    """Convert a table that has a column of counts for each of `classes`.

    Each row becomes one row for each class. The last two columns of the result are the class,
    which is named `target`, and the count.
    """
    kept = [name for name in table.names if name not in classes]
    if target in kept:
        fault = "{} has a class column, {}, so {count} must name only one column."
        raise InputError(build_message(fault, table.name, quote(target)))
    n_classes = len(classes)

    def converted(batch: Batch) -> Batch:
        columns = dict(zip(table.names, batch.columns))
        rows = np.arange(batch.n_rows)
        places = rows + batch.start
        counts = [read_counts(name, columns[name], table, options, places) for name in classes]
        attributes = [columns[name].take(rows.repeat(n_classes)) for name in kept]
        labels = RawColumn(list(classes), np.tile(np.arange(n_classes), batch.n_rows))
        count_column = RawColumn.of_numbers(np.column_stack(counts).ravel())
        return Batch([*attributes, labels, count_column], start=batch.start * n_classes)

    def batches() -> Iterator[Batch]:
        for batch, following in pairwise(chain(table.batches(), [None])):
            assert batch is not None
            _refuse_odd_row(table, batch, options, is_end=following is None)
            yield converted(batch)

    return replace(
        table,
        names=[*kept, target, unused_name("count", [*kept, target])],
        batches=batches,
        locate=lambda row: table.locate(row // n_classes),
        has_header_row=False,  # its rows are checked above, as they stand in the file
        head=[cells for name, cells in zip(table.names, table.head) if name in kept],
        read_quickly=lambda as_text: None,
    )


def _refuse_odd_row(table: TableFile, batch: Batch, options: ReadOptions, is_end: bool) -> None:
    """Stop at a row that is no example, such as the totals below a table of counts."""
    if not table.has_header_row or options.header:
        return
    is_start = not batch.start and options.header is None
    if odd := odd_rows.find_odd_row(table.names, batch.columns, is_start, is_end):
        row, fault = odd
        raise InputError(f"{table.locate(batch.start + row)}: ", fault)


def suggest_counts(table: TableFile, names: Sequence[str]) -> list[str]:
    """Return a note that suggests the count option, if the last of these columns look like counts.

    The last column is about to be taken as the class.
    """
    if fold_case(names[-1]) in _NAMES_OF_COUNTS:
        suspects = names[-1:]
        note = "Column {} looks like a count. If it says how many rows each row stands for, use {}."
    elif set(map(fold_case, names[-2:])) in _NAMES_OF_CLASSES:
        suspects = names[-2:]
        note = "Columns {} look like counts. If they count the rows of each class, use {}."
    else:
        return []
    columns = table.first_columns()
    if not all(name in columns and _holds_counts(columns[name]) for name in suspects):
        return []
    suggestion = Suggestion("count", ",".join(suspects))
    return [ShareableNote(build_message(note, " and ".join(map(quote, suspects)), suggestion))]


def _holds_counts(column: RawColumn) -> bool:
    texts = (str(value) for value in column.listed().values if value is not None)
    numbers = np.array([parse_number(text) for text in texts], float)
    return bool(np.all((numbers >= 0) & (numbers == numbers.round())))
