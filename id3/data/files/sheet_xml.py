"""Scanning a workbook's XML for what the calamine library does not report.

That is how far a sheet extends before it is loaded, which formulas have no stored result, and
which cells of an ods sheet are merged.
"""

import re
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

from id3.data.files.sheet_positions import CellPosition
from id3.support import limits
from id3.support.errors import InputError

# The groups are the letters and the digits of the cell's address.
_XLSX_NON_EMPTY_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
# The groups are the cell's XML attributes, the letters and digits of its address, and its result.
_XLSX_FORMULA_CELL = re.compile(
    rb'<(?:\w+:)?c ([^>]*?\br="([A-Z]+)(\d+)"[^>]*)>\s*<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*</[^>]*>)'
    rb"\s*(?:<(?:\w+:)?v>([^<]*))?"
)
_XLSX_FORMULA_TAG = re.compile(rb"[<:]f[ >]")
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
# A huge sheet that is emptier than this probably has a stray cell far away. Chosen by judgement.
_MAX_CELLS_PER_NON_EMPTY_CELL = 20


@dataclass
class SheetDetails:
    """What the XML of one sheet shows."""

    # For each column index, the index of the last row that is not empty there.
    last_row_by_column: dict[int, int] = field(default_factory=dict)
    n_non_empty_cells: int = 0
    # The top and bottom cell of each range that is merged down a column. Only ods needs this.
    merged_ranges: list[tuple[CellPosition, CellPosition]] = field(default_factory=list)
    # The cells that hold a formula with no stored result.
    uncalculated: list[CellPosition] = field(default_factory=list)


def scan_xlsx_sheet(file_name: str, archive: ZipFile, sheet_name: str) -> SheetDetails:
    """Scan the XML of one sheet in the zip `archive` of an xlsx workbook. Return a SheetDetails
    record of how far its cells extend and which formulas have no stored result. Raise InputError if
    the sheet is too large to load.
    """
    xml = _read_xlsx_sheet_xml(archive, sheet_name)
    details = SheetDetails()
    last_digits_by_letters = {}
    for cell in _XLSX_NON_EMPTY_CELL.finditer(xml):
        last_digits_by_letters[cell[1]] = cell[2]
        details.n_non_empty_cells += 1
    for letters, digits in last_digits_by_letters.items():
        position = CellPosition.from_address(letters, digits)
        details.last_row_by_column[position.column] = position.row
    _check_sheet_size(file_name, details)
    details.uncalculated = _find_uncalculated_formulas(archive, xml)
    return details


def _read_xlsx_sheet_xml(archive: ZipFile, sheet_name: str) -> bytes:
    """Return the XML of the sheet called `sheet_name` from the zip archive of an xlsx workbook."""
    sheets = _attributes_of_elements(archive, "xl/workbook.xml", "sheet")
    link_id = next(sheet["id"] for sheet in sheets if sheet["name"] == sheet_name)
    links = _attributes_of_elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    target = next(link["Target"] for link in links if link["Id"] == link_id)
    return archive.read(target[1:] if target.startswith("/") else f"xl/{target}")


def _attributes_of_elements(archive: ZipFile, member: str, tag: str) -> list[dict[str, str]]:
    """Return the attributes of each `tag` element in the XML file `member` of a zip archive,
    with namespaces removed from the attribute names.
    """
    elements = ElementTree.fromstring(archive.read(member)).iterfind(f".//{{*}}{tag}")
    return [{key.split("}")[-1]: value for key, value in element.items()} for element in elements]


def _find_uncalculated_formulas(archive: ZipFile, sheet_xml: bytes) -> list[CellPosition]:
    """Return the positions of the formulas in an xlsx sheet that have no real stored result.

    A script that writes formulas either leaves each result empty, or writes 0 for all of them and
    asks the spreadsheet program to calculate them when the workbook is opened.
    """
    if not _XLSX_FORMULA_TAG.search(sheet_xml):
        return []
    formulas = _XLSX_FORMULA_CELL.findall(sheet_xml)
    settings = _attributes_of_elements(archive, "xl/workbook.xml", "calcPr")
    asks_to_calculate = any("fullCalcOnLoad" in attributes for attributes in settings)
    are_placeholders = asks_to_calculate and all(result == b"0" for *_, result in formulas)
    positions = []
    for attributes, letters, digits, result in formulas:
        has_result = result or b't="str"' in attributes  # A text result may be empty.
        if are_placeholders or not has_result:
            positions.append(CellPosition.from_address(letters, digits))
    return positions


def scan_ods_sheets(file_name: str, archive: ZipFile) -> dict[str, SheetDetails]:
    """Scan the XML in the zip `archive` of an OpenDocument (ods) workbook, and return a dict from
    sheet names to SheetDetails records. Each says how far the cells extend, which are merged, and
    which formulas have no stored result. Raise InputError if a sheet is too large to load.
    """
    details_by_sheet: dict[str, SheetDetails] = {}
    with archive.open("content.xml") as content:
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            if event == "start" and element.tag == f"{_ODS}table":
                details = SheetDetails()
                details_by_sheet[element.get(f"{_ODS}name", "")] = details
                row = -1
            elif event == "end" and element.tag == f"{_ODS}table-row":
                # Equal rows are stored once, with the number of times that they repeat.
                row += _ods_count(element, "rows-repeated")
                _scan_ods_row(element, row, details)
                element.clear()
    for sheet_name, details in details_by_sheet.items():
        _check_sheet_size(f"{file_name}, sheet {sheet_name!r}", details)
    return details_by_sheet


def _scan_ods_row(row_element: ElementTree.Element, row: int, details: SheetDetails) -> None:
    """Update `details`, the summary of an OpenDocument sheet, from the XML element of the row with
    index `row`. It records the row's non-empty cells, its cells that are merged downwards, and its
    formulas with no stored result.
    """
    column = -1
    for cell in row_element:
        n_columns = _ods_count(cell, "columns-repeated")
        column += n_columns
        has_value = len(cell) > 0 or any(key.endswith("}value-type") for key in cell.attrib)
        if has_value:
            details.last_row_by_column[column] = row
            details.n_non_empty_cells += n_columns * _ods_count(row_element, "rows-repeated")
            bottom = row + _ods_count(cell, "rows-spanned") - 1
            if bottom > row:
                merged_range = CellPosition(row, column), CellPosition(bottom, column)
                details.merged_ranges.append(merged_range)
        elif cell.get(f"{_ODS}formula"):
            details.uncalculated.append(CellPosition(row, column))


def _ods_count(element: ElementTree.Element, suffix: str) -> int:
    """Return a count from an attribute of an OpenDocument XML element, or 1 if the attribute is
    absent. For example, the `suffix` "rows-repeated" reads the attribute number-rows-repeated.
    """
    return int(element.get(f"{_ODS}number-{suffix}", 1))


def _check_sheet_size(sheet_name: str, details: SheetDetails) -> None:
    """Raise InputError if the rectangle from A1 to a sheet's farthest cells is too large to load.

    Calamine allocates memory for every cell of that rectangle, which could take gigabytes.
    """
    last_cells = [CellPosition(row, column) for column, row in details.last_row_by_column.items()]
    if not last_cells:
        return
    lowest = max(last_cells)
    rightmost = max(last_cells, key=lambda cell: cell.column)
    n_cells = (lowest.row + 1) * (rightmost.column + 1)
    is_nearly_empty = n_cells > _MAX_CELLS_PER_NON_EMPTY_CELL * details.n_non_empty_cells
    if n_cells > limits.EMPTY_SHEET_CELLS and is_nearly_empty:
        addresses = " and ".join(dict.fromkeys([lowest.address, rightmost.address]))
        raise InputError(
            f"{sheet_name} has a value or a space in {addresses}, with millions of empty cells "
            "before it. Clear the cells that are outside the table."
        )
    limits.check(sheet_name, n_cells, "cells", limits.SHEET_CELLS)
