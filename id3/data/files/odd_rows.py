"""Telling examples from rows of another kind: names, units, totals and notes.

One measure serves for all: the chance that an example would have a cell so unlike its column.
"""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from id3.data.cells.spelling import fold_case
from id3.data.cells.values import Value, is_missing_mark, is_number
from id3.data.columns.raw import RawColumn
from id3.data.files.table import TableFile
from id3.support.arrays import Array
from id3.support.errors import InputError, Message, build_message, quote_list

_ROWS_COMPARED = 100
_COLUMNS_COMPARED = 50  # the last, among which the class usually is
_RARELY = 0.01
# The chances that a true name looks like a cell of its own column.
_NAME_BLENDS_IN, _LETTER_BLENDS_IN = 0.02, 0.2
_FIGURE = "9"
_ANSWERS = {"yes", "no", "true", "false"}
_TOTAL = re.compile(
    r"((grand|sub) ?)?(totals?|sum|summe|gesamt|totale?|totaal|suma|soma|итого|всего"
    r"|合计|总计|合計|(?P<grade>average|mean)):?",
    re.IGNORECASE,
)

Head = Sequence[Sequence[str]]  # the first cells of each column


def is_example(head: Head) -> bool:
    """Whether a first row is so like the columns below it that it may be no header.

    The fewer the rows, the more it matters to lose one, and the less evidence is needed.
    """
    numbered = [int(cells[0]) for cells in head if re.fullmatch(r"\d{1,4}", cells[0])]
    count_up = len(numbered) > 2 and all(b == a + 1 for a, b in pairwise(numbered))
    log_odds = 0.0
    for cell, *column in head[-_COLUMNS_COMPARED:]:
        if is_missing_mark(cell) or (count_up and is_number(cell)):  # as in 2019, 2020, 2021
            continue
        is_new, chance_of_new = _novelty(cell, column)
        if is_new:
            log_odds += math.log(chance_of_new)
        else:
            blends_in = _LETTER_BLENDS_IN if re.fullmatch("[A-Za-z]", cell) else _NAME_BLENDS_IN
            log_odds += math.log((1 - chance_of_new) / blends_in)
    return log_odds > math.log(len(head[0]))


def _novelty(cell: Value, column: Sequence[Value]) -> tuple[bool, float]:
    """Whether a cell's shape is new to a column, and the chance of that for an example.

    The chance is about the share of the column's own cells that are alone in their shape.
    """
    shape_of = {each: _shape(each) for each in set(column) if not is_missing_mark(each)}
    shapes = Counter(shape_of[each] for each in column if each in shape_of)
    is_new = _shape(cell) not in shapes
    chance = (list(shapes.values()).count(1) + 1) / (shapes.total() + 2)
    if is_new and list(shapes) == [_FIGURE]:
        chance = min(chance, _RARELY)
    return is_new, chance


def _shape(cell: Value) -> str:
    """The same for any two numbers, for D1 and D12, and for yes and no."""
    text = str(cell)
    if text.lower() in _ANSWERS:
        return "yes"
    return re.sub(r"(^[-+])?\d[\d.,]*([eE][-+]?\d+)?", _FIGURE, text)


def refuse_data_as_header(table: TableFile, target: str | None) -> None:
    for name, *below in table.head:
        if target and fold_case(name) == fold_case(target) and _novelty(name, below)[0]:
            return  # the user knew this name, and it is no class
    if table.head and is_example(table.head):
        otherwise = build_message((" If it holds the column names, use {header}."), header=True)
        raise looks_like_data(table.name, table.head, otherwise)


def looks_like_data(name: str, head: Head, otherwise: str) -> InputError:
    first_row = quote_list([cells[0] for cells in head], 5)
    doubt = (
        "{}: the first row ({}) looks like data, not a header. If it is an example, use {header}."
    )
    return InputError(build_message(doubt, name, first_row, header=False), otherwise)


def find_odd_row(
    names: Sequence[str], columns: Sequence[RawColumn], is_start: bool, is_end: bool
) -> tuple[int, Message] | None:
    """A row that would spoil the tree, and what to say about it."""
    if (repeats := _repeats_header(names, columns)).any():
        fault = (
            "this row repeats the header. Delete the row. If the file has no header "
            "and both rows are examples, use {header}."
        )
        return int(repeats.argmax()), build_message(fault, header=False)
    last = len(repeats) - 1
    fault = "this row ({}) looks like {}. Delete the row. If it is an example, use {header}.{}"
    if is_start and last >= 3 and _is_stranger(columns, 0):
        cells = quote_list(_filled(columns, 0), 4)
        skip = build_message(
            " If it is the real header, skip the lines above it with {skip_lines}."
        )
        return 0, build_message(fault, cells, "units or a second header", skip, header=True)
    filled = _filled(columns, last)
    if is_end and last >= 2 and _is_total(columns, last):
        return last, build_message(fault, quote_list(filled, 4), "totals", "", header=True)
    if is_end and last >= 8 and len(filled) > 2 and _is_stranger(columns, last):
        return last, build_message(
            fault, quote_list(filled, 4), "a note below the table", "", header=True
        )
    return None


def _repeats_header(names: Sequence[str], columns: Sequence[RawColumn]) -> Array:
    repeats = np.ones(len(columns[0].codes), bool)
    for name, column in zip(names, columns):
        if not isinstance(column.values, list) or name not in column.values:
            return np.zeros_like(repeats)
        repeats &= column.codes == column.values.index(name)
    return repeats


def _is_stranger(columns: Sequence[RawColumn], row: int) -> bool:
    """Whether no cell of a row recurs, in columns where that would hardly happen by chance."""
    filled = [column for column in columns if not is_missing_mark(column.cell(row))]
    if not all(_is_alone(column, row) for column in filled):
        return False
    others = [other for other in range(len(columns[0].codes))[:_ROWS_COMPARED] if other != row]
    novelties = (_novelty(column.cell(row), list(map(column.cell, others))) for column in filled)
    chance = math.prod(chance for is_new, chance in novelties if is_new)
    # Above two columns, a title with a comma in it passes for the header.
    return chance < _RARELY * (3 if len(columns) == 2 else 1)


def _is_total(columns: Sequence[RawColumn], row: int) -> bool:
    words = [column for column in columns if _shape(column.cell(row) or 0) != _FIGURE]
    total = _TOTAL.fullmatch(str(words[0].cell(row))) if words else None
    if not total or not _is_alone(words[0], row):
        return False
    return len(words) == 1 or (words[0] is columns[0] and not total["grade"])


def _is_alone(column: RawColumn, row: int) -> bool:
    return np.count_nonzero(column.codes == column.codes[row]) == 1


def _filled(columns: Sequence[RawColumn], row: int) -> list[Value]:
    return [cell for column in columns if (cell := column.cell(row)) is not None]
