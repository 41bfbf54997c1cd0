"""Rows that are not examples: a header that is really data, units, totals, a second header."""

import re
from collections.abc import Sequence

import numpy as np

from id3.reading.header import data_as_header
from id3.reading.table import TableFile
from id3.support.errors import Cure, Message, quote, quote_some
from id3.support.spelling import parse_number
from id3.support.values import is_number
from id3.tables.conventions import MARKS, filled_texts
from id3.tables.measurements import is_rating
from id3.tables.raw import RawColumn

_TOTAL = re.compile(
    r"((grand|sub) ?)?(totals?|sum|summe|gesamt|totale?|totaal|suma|soma|average|mean|итого|всего"
    r"|合计|总计|合計):?",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"\(.*\)|\[[^,;]*\]")
_OVERRULE = Message("Delete it or, if it is an example, use ", Cure("header", True), ".")


def refuse_data_as_header(
    table: TableFile, columns: Sequence[RawColumn], target: str | None
) -> None:
    names = table.names
    repeated = _repeated_header(names, columns)
    if (
        repeated is not None
        and len(columns[0].codes) > 3
        and all(_is_alone(c, repeated) for c in columns)
    ):
        return  # two files joined, each with its header
    numbered = [name for name in names if name.isdecimal()]
    if len(numbered) > 2 and (np.diff(list(map(float, numbered))) == 1).all():
        return  # 0, 1, 2 or 2019, 2020, 2021
    fits = [_could_be_a_value(name, column) for name, column in zip(names, columns)]
    if target and not fits[names.index(target)]:
        return  # the user knew this name, and it is no class
    # Columns a, b, c may hold the letters a, b, c, but a class is rarely its own column's name.
    telling = fits[-1] or any(fit and is_number(name) for name, fit in zip(names, fits))
    if (telling and sum(fits) >= max(len(fits) / 2, 2)) or sum(fits) >= max(len(fits) - 1, 4):
        overrule = Cure("header", True)
        raise data_as_header(table.name, names, "; if these are the names, ", overrule, ".")


def find_odd_row(
    names: Sequence[str], columns: Sequence[RawColumn], is_start: bool = True, is_end: bool = True
) -> tuple[int, str] | None:
    """A row that would spoil the tree, and what to say about it."""
    last = len(columns[0].codes) - 1
    if (row := _repeated_header(names, columns)) is not None:
        return row, Message("this row repeats the header. ", _OVERRULE)
    if is_start and last >= 3 and _is_units(columns):
        cells = [cell for column in columns if (cell := column.cell(0)) is not None]
        return 0, Message(
            f"this row ({quote_some(cells, 4)}) looks like units or a second header. ",
            _OVERRULE,
            " If it is the true header, skip what is above it with ",
            Cure("skip_lines"),
            ".",
        )
    for column in columns if is_end and last >= 2 else ():
        cell = column.cell(last)
        if isinstance(cell, str) and _TOTAL.fullmatch(cell) and _is_alone(column, last):
            others = [each.cell(last) for each in columns if each is not column]
            only_figures = _marks(filled_texts(others))
            if only_figures or (column is columns[0] and cell.lower() not in ("average", "mean")):
                return last, Message(f"this row ({quote(cell)}) looks like totals. ", _OVERRULE)
    if is_end and is_start and _is_remark(columns, last):
        cells = [cell for column in columns if (cell := column.cell(last)) is not None]
        fault = f"this row ({quote_some(cells, 4)}) looks like a note below the table. "
        return last, Message(fault, _OVERRULE)
    return None


def _could_be_a_value(name: str, column: RawColumn) -> bool:
    if isinstance(column.values, np.ndarray):
        return is_number(name)
    return name in column.values or bool(_marks([name, *filled_texts(column.values[:100])]))


def _repeated_header(names: Sequence[str], columns: Sequence[RawColumn]) -> int | None:
    repeats = np.ones(len(columns[0].codes), bool)
    for name, column in zip(names, columns):
        if not isinstance(column.values, list) or name not in column.values:
            return None
        repeats &= column.codes == column.values.index(name)
    return int(repeats.argmax()) if repeats.any() else None


def _is_units(columns: Sequence[RawColumn]) -> bool:
    filled = [column for column in columns if column.cell(0) is not None]
    if not all(isinstance(c.cell(0), str) and _is_alone(c, 0) for c in filled):
        return False
    words = [column for column in filled if filled_texts([column.cell(0)])]
    if any(_marks([str(column.cell(0))]) for column in words):
        return False
    if all(_BRACKETED.fullmatch(str(column.cell(0))) for column in filled):
        return True
    # Otherwise every cell must be out of place: a word above numbers, or unique among repeats.
    repetitive = sum(len(column.values) <= len(column.codes) / 2 for column in filled)
    if repetitive >= 3 and len(columns[0].codes) > 12:
        return True
    # Above two columns, a title with a comma in it passes for the header.
    if len(filled) == len(columns) == 2 and all(map(_all_others_repeat, columns)):
        return True
    return any(map(_is_word_above_measurements, words))


def _is_remark(columns: Sequence[RawColumn], row: int) -> bool:
    """Every cell is new to its column, even in two columns where all the other values repeat."""
    filled = [column for column in columns if column.cell(row) is not None]
    if row < 8 or len(filled) < 3 or not all(_is_alone(column, row) for column in filled):
        return False
    return sum(map(_all_others_repeat, filled)) >= 2


def _all_others_repeat(column: RawColumn) -> bool:
    return np.count_nonzero(column.frequencies() == 1) == 1


def _is_word_above_measurements(column: RawColumn) -> bool:
    rest = [
        text
        for text in filled_texts([str(value) for value in column.values[:100] if value is not None])
        if text != column.cell(0)
    ]
    marks = _marks(rest)
    return bool(rest and marks) and not is_rating(
        np.array([parse_number(text, max(marks)) for text in rest], float)
    )


def _is_alone(column: RawColumn, row: int) -> bool:
    return np.count_nonzero(column.codes == column.codes[row]) == 1


def _marks(texts: Sequence[str]) -> set[str]:
    """The decimal marks under which every text is a number."""
    return {mark for mark in MARKS if all(parse_number(text, mark) is not None for text in texts)}
