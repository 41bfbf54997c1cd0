"""A spreadsheet, seen as rows like those of a text file, but with its numbers already numbers."""

import re
import zipfile
from collections.abc import Generator
from typing import IO

from python_calamine import CalamineError, CalamineWorkbook

from id3.reading.header import Record, find_layout
from id3.reading.source import ReadOptions, Source
from id3.reading.table import TableFile
from id3.support import limits
from id3.support.errors import InputError, quote, suggest
from id3.support.values import Value, plain


def open_workbook(source: Source, options: ReadOptions) -> TableFile:
    try:
        with source.open_raw() as raw:
            _check_size(source.name, raw)
            raw.seek(0)
            workbook = CalamineWorkbook.from_filelike(raw)
        sheet = _sheet_name(source.name, workbook.sheet_names, options.sheet)
        cells = workbook.get_sheet_by_name(sheet, load_merged_cells=True)
        rows = cells.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{source.name} is not a workbook that can be read ({error}). Save it as xlsx or CSV."
        ) from None

    for (top, left), (bottom, _) in cells.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1] if top < len(rows) and left < len(rows[0]) else ():
            row[left] = rows[top][left]  # a cell merged down a column belongs to each of its rows

    def records() -> Generator[Record, None, None]:
        for number, row in enumerate(rows, 1):
            yield number, [_value(cell) for cell in row]

    several = len(workbook.sheet_names) > 1
    name = f"{source.name}, sheet {quote(sheet)} (see --sheet)" if several else source.name
    table = find_layout(name, "row", records, options).table()
    if several and options.sheet is None:
        table.notes.append(f"Read the first sheet, {quote(sheet)}. Choose another with --sheet.")
    return table


def _sheet_name(file: str, sheets: list[str], wanted: str | None) -> str:
    if wanted is None or wanted in sheets:
        return wanted or sheets[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(sheets):
        return sheets[int(wanted) - 1]
    raise InputError(f"{file} has no sheet {quote(wanted)}. {suggest(wanted, sheets, 'sheets')}")


def _value(cell: object) -> Value:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        cell = float(f"{cell:.15g}")  # what the sheet shows, without a formula's rounding noise
    value = plain(cell)
    return "" if value is None else value


def _check_size(name: str, raw: IO[bytes]) -> None:
    """A small workbook can unzip to gigabytes, or span a billion empty cells."""
    if not zipfile.is_zipfile(raw):
        return
    with zipfile.ZipFile(raw) as archive:
        if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
            limit = f"{limits.WORKBOOK_BYTES // 2**20:,} MB"
            raise InputError(f"{name} unzips to more than the limit of {limit}. Save it as CSV.")
        for member in archive.namelist():
            with archive.open(member) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if corner:
                columns = sum((c - 64) * 26**i for i, c in enumerate(reversed(corner[1])))
                if columns * int(corner[2]) > limits.SHEET_CELLS:
                    raise InputError(
                        f"{name} has a sheet that reaches {(corner[1] + corner[2]).decode()}; the "
                        f"limit is {limits.SHEET_CELLS:,} cells. Clear stray cells, or save as CSV."
                    )
