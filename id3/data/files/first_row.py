"""Deciding whether the first row of a file holds column names or an example."""

import math
import re
from itertools import pairwise

from id3.data.cells.text import fold_case
from id3.data.cells.values import is_missing_mark, is_number
from id3.data.files.cell_patterns import compare_with_column
from id3.data.files.table import FirstCells, TableFile
from id3.support.errors import InputError, build_message, quote_list

# The values below were chosen by judgement.
# In a wide table only the last columns are compared, because the class is usually among them.
_MAX_COLUMNS_COMPARED = 50
# The probability that a real column name looks like a value of its own column.
_PROBABILITY_NAME_LOOKS_LIKE_VALUE = 0.02
_PROBABILITY_LETTER_LOOKS_LIKE_VALUE = 0.2
# This many consecutive numbers in a row, such as 2019, 2020, 2021, are probably column names.
_MIN_CONSECUTIVE_NAMES = 3
_CELLS_SHOWN = 5


def first_row_looks_like_data(columns: FirstCells) -> bool:
    """Return whether a table's first row resembles the rows below it so much that it is probably
    data and not a header. `columns` has one sequence for each column, with the text of its top
    cells, starting at the first row.

    Each cell adds to a log likelihood ratio for "example" against "header". A small table needs
    less evidence, because losing one of its rows matters more.
    """
    numbers_are_names = _has_consecutive_numbers([cells[0] for cells in columns])
    log_ratio = 0.0
    for cell, *below in columns[-_MAX_COLUMNS_COMPARED:]:
        if is_missing_mark(cell) or (numbers_are_names and is_number(cell)):
            continue
        is_new, probability_of_new = compare_with_column(cell, below)
        if is_new:
            log_ratio += math.log(probability_of_new)
        elif re.fullmatch("[A-Za-z]", cell):
            log_ratio += math.log((1 - probability_of_new) / _PROBABILITY_LETTER_LOOKS_LIKE_VALUE)
        else:
            log_ratio += math.log((1 - probability_of_new) / _PROBABILITY_NAME_LOOKS_LIKE_VALUE)
    n_rows = len(columns[0])
    return log_ratio > math.log(n_rows)


def _has_consecutive_numbers(texts: list[str]) -> bool:
    """Return whether the whole numbers among `texts` count up by 1, as in "2019", "2020", "2021".
    There must be at least three. Texts that are not numbers of up to four digits are ignored.
    """
    numbers = [int(text) for text in texts if re.fullmatch(r"\d{1,4}", text)]
    if len(numbers) < _MIN_CONSECUTIVE_NAMES:
        return False
    return all(following == number + 1 for number, following in pairwise(numbers))


def check_header_is_not_data(table: TableFile, target: str | None) -> None:
    """Raise InputError if the row that was taken as a table's header looks like a row of data.
    `target` is the class column's name as the user typed it, or None. A header that contains this
    name is accepted, unless the name looks like the class labels below it.
    """
    for name, *below in table.first_cells:
        is_target = target and fold_case(name) == fold_case(target)
        if is_target and compare_with_column(name, below).is_new:
            return
    if table.first_cells and first_row_looks_like_data(table.first_cells):
        advice = build_message(" If it holds the column names, use {header}.", header=True)
        raise missing_header_error(table.name, table.first_cells, advice)


def missing_header_error(file_name: str, columns: FirstCells, more_advice: str) -> InputError:
    """Return an InputError that says that a file's first row looks like data and not a header. The
    message quotes that row from `columns`, which holds the top cells of each column, and ends with
    the text `more_advice`.
    """
    first_row = quote_list([cells[0] for cells in columns], _CELLS_SHOWN)
    template = (
        "{}: the first row ({}) looks like data, not a header. If it is an example, use {header}."
    )
    return InputError(build_message(template, file_name, first_row, header=False), more_advice)
