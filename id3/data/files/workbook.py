"""Reading one sheet of an Excel or OpenDocument workbook as a table."""

from collections.abc import Collection, Generator
from typing import Any, NamedTuple
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from id3.data.cells.values import Value, to_plain_value
from id3.data.columns.raw import RawColumn
from id3.data.files.compression import DECOMPRESSION_ERRORS, ZIP_SIGNATURE, check_uncompressed_size
from id3.data.files.file_rows import FileRow
from id3.data.files.header import find_layout
from id3.data.files.outside_cells import (
    SheetRows,
    clear_cells_outside_table,
    has_content,
    list_addresses,
)
from id3.data.files.read_options import ReadOptions
from id3.data.files.sheet_positions import CellPosition
from id3.data.files.sheet_xml import SheetDetails, scan_ods_sheets, scan_xlsx_sheet
from id3.data.files.source import Source
from id3.data.files.table import TableFile
from id3.support.errors import InputError, Suggestion, build_message, did_you_mean, quote

# Spreadsheet programs show at most this many significant digits.
_DIGITS_SHOWN = 15


class _Sheet(NamedTuple):
    """One sheet of a workbook, read into memory."""

    name: str
    # The names of all the workbook's visible sheets.
    visible_names: list[str]
    rows: SheetRows
    # The cells that hold a formula with no stored result.
    uncalculated: list[CellPosition]


def open_workbook(source: Source, options: ReadOptions, known_names: Collection[str]) -> TableFile:
    """Open one sheet of an xlsx, xls or ods workbook, and return a TableFile that reads its rows.
    The sheet is `options.sheet`, or by default the first visible one. `known_names` holds a fitted
    model's column names if the rows are to be classified, and is empty for training.
    """
    try:
        sheet = _read_sheet(source, options.sheet)
    except (CalamineError, ElementTree.ParseError, KeyError, *DECOMPRESSION_ERRORS) as error:
        raise InputError(
            f"{source.name} is not a workbook that id3 can read ({error}). Open it in a "
            "spreadsheet program, and save it as xlsx or CSV."
        ) from None
    has_several_sheets = len(sheet.visible_names) > 1
    name = f"{source.name}, sheet {quote(sheet.name)}" if has_several_sheets else source.name
    rows = {index: row for index, row in sheet.rows.items() if index >= options.skip_lines}
    accepts_all_names = bool(known_names or options.header)
    outside_cells = clear_cells_outside_table(name, rows, accepts_all_names)

    def read_rows() -> Generator[FileRow, None, None]:
        """Yield a FileRow (row number from 1, list of cells) for each row of the sheet that the
        enclosing function loaded, including empty rows. The first `options.skip_lines` rows are
        left out.
        """
        for index in range(options.skip_lines, max(rows, default=-1) + 1):
            yield FileRow(index + 1, rows.get(index, []))

    try:
        layout = find_layout(name, "row", read_rows, options)
        table = layout.to_table()
        if len(table.names) == 1 and not known_names:
            raise InputError(
                f"{name} has only one column, but a table needs at least two: an attribute and a "
                "class."
            )
    except InputError as error:
        if not has_several_sheets or options.sheet:
            raise
        other_name = next(other for other in sheet.visible_names if other != sheet.name)
        suggestion = Suggestion("sheet", other_name)
        raise InputError(error.message, " To read another sheet, use ", suggestion, ".") from None

    for cell in sheet.uncalculated:
        if cell.row + 1 >= layout.first_data_line and cell.column in layout.names:
            table.uncalculated_cells.setdefault(layout.names[cell.column], cell.address)
    if outside_cells:
        addresses = list_addresses(outside_cells)
        table.notes.append(f"Skipped the cells that are outside the table: {addresses}.")
    if has_several_sheets and options.sheet is None:
        template = "The first sheet, {}, was read. To read another sheet, use {sheet}."
        table.notes.append(build_message(template, quote(sheet.name)))
    return table.with_columns_converted(lambda _name, column: _round_as_displayed(column))


def _read_sheet(source: Source, requested: str | None) -> _Sheet:
    """Load one sheet of the workbook `source`, and return a record of its name, its non-empty rows,
    its formulas with no stored result, and the names of all visible sheets. `requested` is the
    sheet's name or number, or None for the first visible sheet.
    """
    with source.open_raw() as stream, source.open_raw() as archive_stream:
        # The old xls format is not a zip file, and has no XML to scan.
        archive = ZipFile(archive_stream) if source.signature() == ZIP_SIGNATURE else None
        ods_details = None
        if archive:
            n_bytes = sum(member.file_size for member in archive.infolist())
            check_uncompressed_size(source.name, n_bytes)
            if "content.xml" in archive.namelist():
                # Calamine loads every ods sheet at once, so their sizes must be checked first.
                ods_details = scan_ods_sheets(source.name, archive)

        workbook = CalamineWorkbook.from_filelike(stream)
        visible_names = _visible_sheet_names(workbook)
        name = _choose_sheet(source.name, workbook.sheet_names, visible_names, requested)
        details = ods_details[name] if ods_details else SheetDetails()
        if archive and "xl/workbook.xml" in archive.namelist():
            details = scan_xlsx_sheet(source.name, archive, name)
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=ods_details is None)

    grid = sheet.to_python(skip_empty_area=False)
    merged_ranges = details.merged_ranges if ods_details else sheet.merged_cell_ranges
    for (top, left), (bottom, _) in merged_ranges:
        # A cell that is merged down a column belongs to each of its rows.
        for row in grid[top + 1 : bottom + 1]:
            row[left : left + 1] = grid[top][left : left + 1]
    return _Sheet(name, visible_names, _non_empty_rows(grid), details.uncalculated)


def _visible_sheet_names(workbook: CalamineWorkbook) -> list[str]:
    """Return the names of a workbook's visible worksheets, or of all sheets if none is visible."""
    names = [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]
    return names or workbook.sheet_names


def _choose_sheet(
    file_name: str, all_names: list[str], visible_names: list[str], requested: str | None
) -> str:
    """Return the name of the sheet to read. `requested` is a sheet's name, its number among the
    visible sheets, or None for the first visible sheet. An unknown sheet raises InputError.
    """
    if not all_names:
        raise BadZipFile("it has no sheets")
    if requested is None:
        return visible_names[0]
    if requested in all_names:
        return requested
    if requested.isdecimal() and 1 <= int(requested) <= len(visible_names):
        return visible_names[int(requested) - 1]
    hint = did_you_mean(requested, all_names, "sheets")
    raise InputError(f"{file_name} has no sheet {quote(requested)}. {hint}")


def _non_empty_rows(grid: list[list[Any]]) -> SheetRows:
    """Return a dict from row index to list of cells, for the rows of a sheet that are not empty.
    `grid` is the sheet as a list of rows. Each cell is converted to text or a number.
    """
    rows = {}
    for index, cells in enumerate(grid):
        if cells.count("") == len(cells):  # This avoids converting the cells of an empty row.
            continue
        values = list(map(_cell_value, cells))
        if any(map(has_content, values)):
            rows[index] = values
    return rows


def _cell_value(cell: Any) -> Value:
    """Convert a spreadsheet cell to text or a number. A boolean becomes "TRUE" or "FALSE", and an
    empty cell becomes "".
    """
    value = str(cell).upper() if isinstance(cell, bool) else to_plain_value(cell)
    return "" if value is None else value


def _round_as_displayed(column: RawColumn) -> RawColumn:
    """Return a column with its floats rounded to the 15 significant digits that spreadsheets show.

    This removes the rounding errors that formulas leave in the last digits.
    """
    values = [
        to_plain_value(float(f"{value:.{_DIGITS_SHOWN}g}")) if isinstance(value, float) else value
        for value in column.values
    ]
    return column.rewritten(values)
