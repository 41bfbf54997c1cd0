"""What calamine cannot tell about a sheet: how far it reaches, and an ODS file's merged cells.

It makes room for every cell up to the farthest, so one stray cell could take gigabytes.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

from id3.reading.table import address
from id3.support import limits
from id3.support.errors import InputError

Place = tuple[int, int]  # a row and a column, from 0
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class _Block(NamedTuple):
    """Equal cells of an ODS sheet, which are stored once."""

    sheet: str
    last: Place
    cells: int
    rows_spanned: int


def check_xlsx_reach(name: str, archive: ZipFile, sheet: str) -> None:
    def attributes(part: str, tag: str) -> list[dict[str, str]]:
        found = ElementTree.fromstring(archive.read(part)).iterfind(f".//{{*}}{tag}")
        return [{key.split("}")[-1]: value for key, value in each.items()} for each in found]

    link = next(s["id"] for s in attributes("xl/workbook.xml", "sheet") if s["name"] == sheet)
    links = attributes("xl/_rels/workbook.xml.rels", "Relationship")
    target = next(each["Target"] for each in links if each["Id"] == link)
    xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    last_row, cells = {}, 0
    for cell in _FILLED_CELL.finditer(xml):
        last_row[cell[1]] = cell[2]
        cells += 1
    ends = [
        (int(row) - 1, sum((c - 64) * 26**i for i, c in enumerate(reversed(letters))) - 1)
        for letters, row in last_row.items()
    ]
    _check_reach(name, ends, cells)


def survey_ods(name: str, archive: ZipFile) -> dict[str, list[tuple[Place, Place]]]:
    """Each sheet's cells that are merged downwards. All sheets are checked, as all are loaded."""
    merged, cells = defaultdict(list), defaultdict[str, int](int)
    last_row = defaultdict[str, dict[int, int]](dict)
    for sheet, (row, column), size, rows_spanned in _ods_blocks(archive):
        last_row[sheet][column] = row
        cells[sheet] += size
        if rows_spanned > 1:
            merged[sheet].append(((row, column), (row + rows_spanned - 1, column)))
    for sheet, ends in last_row.items():
        _check_reach(f"{name}, sheet {sheet!r}", [(r, c) for c, r in ends.items()], cells[sheet])
    return merged


def _ods_blocks(archive: ZipFile) -> Iterator[_Block]:
    def count(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{_ODS}number-{what}", 1))

    sheet, row = "", -1
    with archive.open("content.xml") as content:
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            if event == "start" and element.tag == f"{_ODS}table":
                sheet, row = element.get(f"{_ODS}name", ""), -1
            elif event == "end" and element.tag == f"{_ODS}table-row":
                height, column = count(element, "rows-repeated"), -1
                row += height
                for cell in element:
                    column += (width := count(cell, "columns-repeated"))
                    if len(cell) or any(key.endswith("}value-type") for key in cell.attrib):
                        spanned = count(cell, "rows-spanned")
                        yield _Block(sheet, (row, column), width * height, spanned)
                element.clear()


def _check_reach(name: str, ends: list[Place], filled: int) -> None:
    """`ends` has the last filled cell of each column."""
    if not ends:
        return
    lowest, rightmost = max(ends), max(ends, key=lambda place: place[1])
    area = (lowest[0] + 1) * (rightmost[1] + 1)
    if area > limits.EMPTY_SHEET_CELLS and area > 20 * filled:
        far = " and ".join(dict.fromkeys([address(*lowest), address(*rightmost)]))
        raise InputError(
            f"{name} has something in {far}, if only a space, with millions of empty cells before "
            "it. Clear the cells that are outside the table."
        )
    if area > limits.SHEET_CELLS:
        raise InputError(
            f"{name} has {area:,} cells; the limit for a sheet is {limits.SHEET_CELLS:,}."
        )
