"""Tables of counts, in which each row stands for several identical rows.

Such a table has either a class column and one column of counts, or one column of counts for each
class. The second form is converted to the first, so the other modules see only one form.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count

import numpy as np

from id3.data.cells.numbers import parse_number
from id3.data.cells.text import TextMatcher, fold_case
from id3.data.columns.raw import RawColumn
from id3.data.files.name_matching import find_names
from id3.data.files.odd_rows import check_rows_are_examples
from id3.data.files.read_options import ReadOptions
from id3.data.files.table import Batch, TableFile
from id3.data.files.weight_column import read_numbers
from id3.support.arrays import Array
from id3.support.errors import InputError, ShareableNote, Suggestion, build_message, quote

_NAMES_OF_COUNTS = {"count", "counts", "freq", "frequency", "n", "number", "cases", "instances"}
_NAMES_OF_CLASSES = ({"yes", "no"}, {"true", "false"}, {"positive", "negative"})


def find_count_columns(table: TableFile, typed: str | None, weight: str | None) -> list[str]:
    """Return the names of the columns of `table` that say how many identical rows each row stands
    for. `typed` is the user's count option, with names separated by commas, and None gives [].
    Raise InputError if the user also gave the option `weight`.
    """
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
    """Parse `column`, which says how many identical rows each row stands for, and return a float
    array. Raise InputError if a cell is not a whole number, 0 or more. The message gives the
    column's `name` and the line, found from `rows`, the index of each row in `table`.
    """
    counts = read_numbers(name, column, table, options)
    is_valid = np.isfinite(counts) & (counts >= 0) & (counts == counts.round())
    if is_valid.all():
        return counts
    row = int(is_valid.argmin())
    found = "missing" if column.cell(row) is None else quote(column.cell(row))
    problem = (
        f"{table.locate(rows[row])}: the count in column {quote(name)} is {found}. Each count "
        "must be a whole number, 0 or more."
    )
    is_fraction = 0 < counts[row] < np.inf
    advice = build_message(" For other weights, use {weight}.") if is_fraction else ""
    raise InputError(problem, advice)


def unused_name(wanted: str, names: Sequence[str]) -> str:
    """Return `wanted` as a new column name, adding _2, _3 and so on if `names` already has it."""
    numbered = (f"{wanted}_{number}" for number in count(2))
    matcher = TextMatcher(names)
    return next(name for name in chain([wanted], numbered) if not matcher.find(name))


def with_a_row_for_each_class(
    table: TableFile, classes: Sequence[str], target: str, options: ReadOptions
) -> TableFile:
    """Reshape a table of class counts from wide to long form. `classes` names its count columns,
    one for each class. In the returned table, a class column called `target` and one count column
    replace them. For example, a row with Yes=3 and No=2 becomes two rows that end in (Yes, 3) and
    (No, 2).
    """
    attributes = [name for name in table.names if name not in classes]
    if target in attributes:
        template = "{} has a class column, {}, so {count} must name only one column."
        raise InputError(build_message(template, table.name, quote(target)))
    n_classes = len(classes)

    def reshaped_batches() -> Iterator[Batch]:
        """Yield the enclosing function's table in chunks of rows, reshaped to have one row for each
        original row and class. For example, a row with the counts Yes=3 and No=2 becomes two rows
        that end in (Yes, 3) and (No, 2).
        """
        for batch, is_last in table.batches_with_last_flag():
            rows = np.arange(batch.n_rows)
            rows_in_table = rows + batch.start
            check_rows_are_examples(table, batch, rows_in_table, options, is_last)
            columns = dict(zip(table.names, batch.columns))
            counts = [
                read_counts(name, columns[name], table, options, rows_in_table) for name in classes
            ]
            repeated = [columns[name].take(rows.repeat(n_classes)) for name in attributes]
            labels = RawColumn(list(classes), np.tile(np.arange(n_classes), batch.n_rows))
            count_column = RawColumn.of_numbers(np.column_stack(counts).ravel())
            yield Batch([*repeated, labels, count_column], start=batch.start * n_classes)

    first_cells = [
        cells for name, cells in zip(table.names, table.first_cells) if name in attributes
    ]
    return replace(
        table,
        names=[*attributes, target, unused_name("count", [*attributes, target])],
        batches=reshaped_batches,
        locate=lambda row: table.locate(row // n_classes),
        has_header_row=False,  # The rows are checked above, before they are reshaped.
        first_cells=first_cells,
        read_quickly=lambda as_text: None,
    )


def suggest_count_option(table: TableFile, names: Sequence[str]) -> list[str]:
    """Return a list with one note that suggests the count option, if the last of the columns
    `names` seem to count rows. Otherwise return []. They must hold whole numbers, and be one column
    with a name like "freq" or two with names like "yes" and "no".

    This is called when the last column is about to be taken as the class.
    """
    if fold_case(names[-1]) in _NAMES_OF_COUNTS:
        candidates = names[-1:]
        note = "Column {} looks like a count. If it says how many rows each row stands for, use {}."
    elif set(map(fold_case, names[-2:])) in _NAMES_OF_CLASSES:
        candidates = names[-2:]
        note = "Columns {} look like counts. If they count the rows of each class, use {}."
    else:
        return []
    columns = table.columns_of_first_batch()
    if not all(name in columns and _holds_counts(columns[name]) for name in candidates):
        return []
    quoted_names = " and ".join(map(quote, candidates))
    suggestion = Suggestion("count", ",".join(candidates))
    return [ShareableNote(build_message(note, quoted_names, suggestion))]


def _holds_counts(column: RawColumn) -> bool:
    """Return whether every value of a column that is not missing is a whole number, 0 or more."""
    texts = (str(value) for value in column.listed().values if value is not None)
    numbers = np.array([parse_number(text) for text in texts], float)
    return bool(np.all((numbers >= 0) & (numbers == numbers.round())))
