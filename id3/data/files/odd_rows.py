"""Finding rows below the header that are not examples: repeated headers, units, totals, notes."""

import math
import re
from collections.abc import Sequence

import numpy as np

from id3.data.cells.values import Value, is_missing_mark
from id3.data.columns.raw import RawColumn
from id3.data.files.cell_patterns import NUMBER_PATTERN, compare_with_column, pattern_of
from id3.data.files.read_options import ReadOptions
from id3.data.files.table import Batch, TableFile
from id3.support.arrays import Array
from id3.support.errors import InputError, Message, build_message, quote_list

# The values below were chosen by judgement.
_MAX_ROWS_COMPARED = 100
# A row is reported if an example would be so unlike the other rows with less than this probability.
_SIGNIFICANCE = 0.01
# With two columns the test is less strict, because a title with a comma looks like a header there.
_SIGNIFICANCE_FOR_TWO_COLUMNS = 0.03
# A smaller table has too few rows to show that one of them is unusual.
_MIN_ROWS_TO_FIND_TOTALS = 3
_MIN_ROWS_TO_FIND_UNITS = 4
_MIN_ROWS_TO_FIND_FOOTNOTE = 9
_MIN_CELLS_IN_FOOTNOTE = 3
_CELLS_SHOWN = 4

_LABEL_OF_TOTALS = re.compile(
    r"((grand|sub) ?)?(totals?|sum|summe|gesamt|totale?|totaal|suma|soma|итого|всего"
    r"|合计|总计|合計|(?P<average>average|mean)):?",
    re.IGNORECASE,
)


def check_rows_are_examples(
    table: TableFile, batch: Batch, row_indices: Array, options: ReadOptions, is_last_batch: bool
) -> None:
    """Raise InputError if a row in `batch`, a chunk of the file `table`, is not data: a repeated
    header, units, totals or a footnote. Totals and footnotes are looked for only if `is_last_batch`
    is true. `row_indices` gives each row's index in `table`, for the line number in the message.

    Nothing is checked if the user has said that every row below the header is an example.
    """
    if not table.has_header_row or options.header or batch.n_rows == 0:
        return
    check_first_row = batch.start == 0 and options.header is None
    found = _find_non_example(table.names, batch.columns, check_first_row, is_last_batch)
    if found:
        row, problem = found
        raise InputError(f"{table.locate(row_indices[row])}: ", problem)


def _find_non_example(
    names: Sequence[str], columns: Sequence[RawColumn], check_first_row: bool, check_last_row: bool
) -> tuple[int, Message] | None:
    """Find a row of `columns` that is not data, and return (row index, message for the user), or
    None if there is none. Any row may repeat the header `names`. With `check_first_row`, the first
    row is also tested for units. With `check_last_row`, the last is tested for totals or a
    footnote.
    """
    repeats_header = _rows_equal_to_header(names, columns)
    if repeats_header.any():
        template = (
            "this row repeats the header. Delete the row. If the file has no header and both rows "
            "are examples, use {header}."
        )
        return int(repeats_header.argmax()), build_message(template, header=False)

    n_rows = len(repeats_header)
    if check_first_row and n_rows >= _MIN_ROWS_TO_FIND_UNITS and _is_unlike_other_rows(columns, 0):
        problem = _describe_non_example(columns, 0, "units or a second header")
        advice = " If it is the real header, skip the lines above it with {skip_lines}."
        return 0, Message(problem, build_message(advice))
    if not check_last_row:
        return None

    last = n_rows - 1
    if n_rows >= _MIN_ROWS_TO_FIND_TOTALS and _is_row_of_totals(columns, last):
        return last, _describe_non_example(columns, last, "totals")
    if (
        n_rows >= _MIN_ROWS_TO_FIND_FOOTNOTE
        and len(_non_missing_cells(columns, last)) >= _MIN_CELLS_IN_FOOTNOTE
        and _is_unlike_other_rows(columns, last)
    ):
        return last, _describe_non_example(columns, last, "a note below the table")
    return None


def _describe_non_example(columns: Sequence[RawColumn], row: int, looks_like: str) -> Message:
    """Return a message that quotes a row's first cells, says that the row looks like `looks_like`
    (such as "totals"), and tells the user to delete the row or confirm that it is an example.
    """
    cells = quote_list(_non_missing_cells(columns, row), _CELLS_SHOWN)
    template = "this row ({}) looks like {}. Delete the row. If it is an example, use {header}."
    return build_message(template, cells, looks_like, header=True)


def _rows_equal_to_header(names: Sequence[str], columns: Sequence[RawColumn]) -> Array:
    """Return a boolean array that marks the rows in which every cell equals its column's name."""
    is_equal = np.ones(len(columns[0].codes), bool)
    for name, column in zip(names, columns):
        if not isinstance(column.values, list) or name not in column.values:
            return np.zeros_like(is_equal)
        is_equal &= column.codes == column.values.index(name)
    return is_equal


def _is_unlike_other_rows(columns: Sequence[RawColumn], row: int) -> bool:
    """Return whether the row with index `row` looks too different from the others to be data, as a
    row of units does. Each of its non-missing values must be unique in its column. Their formats,
    such as text among numbers, must also be very unlikely for an ordinary row.
    """
    present = [column for column in columns if not is_missing_mark(column.cell(row))]
    if not all(_value_occurs_once(column, row) for column in present):
        return False
    n_compared = min(len(columns[0].codes), _MAX_ROWS_COMPARED)
    other_rows = [other for other in range(n_compared) if other != row]
    comparisons = [
        compare_with_column(column.cell(row), [column.cell(other) for other in other_rows])
        for column in present
    ]
    probability = math.prod(each.probability_of_new for each in comparisons if each.is_new)
    significance = _SIGNIFICANCE_FOR_TWO_COLUMNS if len(columns) == 2 else _SIGNIFICANCE
    return probability < significance


def _is_row_of_totals(columns: Sequence[RawColumn], row: int) -> bool:
    """Return whether the row with index `row` is a summary row with a label such as "Total"."""
    text_columns = [
        column for column in columns if pattern_of(column.cell(row) or 0) != NUMBER_PATTERN
    ]
    if not text_columns:
        return False
    label_column = text_columns[0]
    label = _LABEL_OF_TOTALS.fullmatch(str(label_column.cell(row)))
    if not label or not _value_occurs_once(label_column, row):
        return False
    if len(text_columns) == 1:
        return True
    # Beside other text, "average" is more likely to be an ordinary value, such as a grade.
    return label_column is columns[0] and not label["average"]


def _value_occurs_once(column: RawColumn, row: int) -> bool:
    """Return whether the value at index `row` of a column occurs in no other row of the column."""
    return np.count_nonzero(column.codes == column.codes[row]) == 1


def _non_missing_cells(columns: Sequence[RawColumn], row: int) -> list[Value]:
    """Return the values of the row with index `row`, leaving out the missing values."""
    return [cell for column in columns if (cell := column.cell(row)) is not None]
