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
    """Erase from `rows` the small groups of cells that an empty column separates from the sheet's
    main table, and return the positions of the erased cells.

    A group is small if each of its columns has at most half as many cells as the table is high.
    If it has a cell in the header row, it could be a real column with many missing values. It is
    then kept if `accepts_all_names` is true, and otherwise InputError asks the user.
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
    """Set the given cells of `rows` to "", and delete each row that becomes empty."""
    for cell in cells:
        rows[cell.row][cell.column] = ""
    for index in {cell.row for cell in cells}:
        if not any(map(has_content, rows[index])):
            del rows[index]


def list_addresses(cells: list[CellPosition]) -> str:
    """Return the addresses of the first five cells as text, followed by a count of the others."""
    addresses = ", ".join(cell.address for cell in cells[:_ADDRESSES_SHOWN])
    n_others = len(cells) - _ADDRESSES_SHOWN
    return f"{addresses} and {n_others:,} more" if n_others > 0 else addresses


def has_content(cell: Value) -> bool:
    """Return whether a spreadsheet cell holds anything other than empty text or white space."""
    return not isinstance(cell, str) or bool(cell.strip())
