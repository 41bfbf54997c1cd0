"""Finding the cells of a sheet that are beside the table, such as remarks."""

from itertools import groupby

from id3.data.cells.values import Value
from id3.data.files.sheet_positions import CellPosition
from id3.support.errors import InputError, build_message

# The non-empty rows of a sheet, by their row index counted from 0.
SheetRows = dict[int, list[Value]]

_ADDRESSES_SHOWN = 5


def clear_cells_outside_table(
    sheet_name: str, rows: SheetRows, accepts_all_names: bool
) -> list[CellPosition]:
    """Erase stray cells, such as remarks, that an empty column separates from a sheet's main table,
    and return their positions. `rows` maps row indices to lists of cells, and is changed in place.
    A group with a cell in the header row may be a real column, so it is kept if `accepts_all_names`
    is true, and otherwise raises InputError.

    A group of adjacent columns is stray if each of them has at most half as many cells as the table
    is high.
    """
    used_rows_by_column = [
        [index for index, cell in zip(rows, cells) if has_content(cell)]
        for cells in zip(*rows.values())
    ]
    n_cells = [len(used_rows) for used_rows in used_rows_by_column]
    groups = _groups_of_adjacent_columns(n_cells)
    if len(groups) < 2:
        return []
    table_columns = max(groups, key=lambda group: sum(n_cells[column] for column in group))
    table_height = max(n_cells[column] for column in table_columns)
    top_rows = sorted(used_rows_by_column[column][0] for column in table_columns)
    header_row = top_rows[len(top_rows) // 2]  # The median is not affected by a title.

    outside_cells = []
    for group in groups:
        if any(n_cells[column] > table_height / 2 for column in group):
            continue
        cells = sorted(
            CellPosition(row, column) for column in group for row in used_rows_by_column[column]
        )
        if all(cell.row != header_row for cell in cells):
            outside_cells += cells
        elif not accepts_all_names:
            template = (
                "{}: an empty column separates the table from the cells {}. Clear those cells. If "
                "they are part of the table, use {header}."
            )
            addresses = list_addresses(cells)
            raise InputError(build_message(template, sheet_name, addresses, header=True))
    _erase_cells(rows, outside_cells)
    return sorted(outside_cells)


def _groups_of_adjacent_columns(n_cells: list[int]) -> list[list[int]]:
    """Return the indices of a sheet's non-empty columns, split into groups at each empty column.
    `n_cells` gives the number of non-empty cells in each column.
    """
    groups = groupby(range(len(n_cells)), key=lambda column: n_cells[column] > 0)
    return [list(columns) for is_used, columns in groups if is_used]


def _erase_cells(rows: SheetRows, cells: list[CellPosition]) -> None:
    """Set the cells at the (row, column) positions `cells` to "", and delete each row that becomes
    empty. `rows` maps a sheet's row indices to lists of cells, and is changed in place.
    """
    for cell in cells:
        rows[cell.row][cell.column] = ""
    for index in {cell.row for cell in cells}:
        if not any(map(has_content, rows[index])):
            del rows[index]


def list_addresses(cells: list[CellPosition]) -> str:
    """Format spreadsheet cell positions as text for a message. At most five are listed, as in "A1,
    A2, A3, A4, A5 and 3 more".
    """
    addresses = ", ".join(cell.address for cell in cells[:_ADDRESSES_SHOWN])
    n_others = len(cells) - _ADDRESSES_SHOWN
    return f"{addresses} and {n_others:,} more" if n_others > 0 else addresses


def has_content(cell: Value) -> bool:
    """Return whether a spreadsheet cell holds anything other than empty text or white space."""
    return not isinstance(cell, str) or bool(cell.strip())
