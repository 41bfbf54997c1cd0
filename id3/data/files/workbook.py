"""A spreadsheet, seen as rows like those of a text file, but with its numbers already numbers."""

import re
from collections.abc import Collection, Generator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from id3.data.cells.values import Value, to_plain_value
from id3.data.columns.raw import RawColumn
from id3.data.files.header import FileLine, find_layout
from id3.data.files.source import DAMAGE, ZIP, ReadOptions, Source, check_unpacked
from id3.data.files.table import TableFile, cell_address
from id3.support import limits
from id3.support.errors import InputError, Suggestion, build_message, did_you_mean, quote

FilledRows = dict[int, list[Value]]  # by their position in the sheet
Place = tuple[int, int]  # a row and a column, from 0
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>(?!</)')
_FORMULA = re.compile(
    rb'<(?:\w+:)?c ([^>]*?\br="([A-Z]+)(\d+)"[^>]*)>\s*<(?:\w+:)?f\b[^>]*?(?:/>|>[^<]*</[^>]*>)'
    rb"\s*(?:<(?:\w+:)?v>([^<]*))?"
)
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class Survey:
    """What calamine cannot tell about a sheet, found in its XML."""

    last_row: dict[int, int] = field(default_factory=dict)  # that is filled, in each column
    filled: int = 0
    merged: list[tuple[Place, Place]] = field(default_factory=list)  # downwards
    uncalculated: list[Place] = field(default_factory=list)


def open_workbook(source: Source, options: ReadOptions, known_names: Collection[str]) -> TableFile:
    try:
        sheet, sheets, rows, uncalculated = _read_sheet(source, options.sheet)
    except (CalamineError, ElementTree.ParseError, KeyError, *DAMAGE) as error:
        fault = f"{source.name} is not a workbook that id3 can read ({error})."
        raise InputError(
            fault, (" Open it in a spreadsheet program, and save it as xlsx or CSV.")
        ) from None
    name = f"{source.name}, sheet {quote(sheet)}" if len(sheets) > 1 else source.name
    rows = {number: row for number, row in rows.items() if number >= options.skip_lines}
    strays = _clear_strays(name, rows, doubt_names=not (known_names or options.header))

    def lines() -> Generator[FileLine, None, None]:
        for number in range(options.skip_lines, max(rows, default=-1) + 1):
            yield FileLine(number + 1, rows.get(number, []))

    try:
        layout = find_layout(name, "row", lines, options)
        table = layout.table()
        if len(table.names) == 1 and not known_names:
            raise InputError(
                f"{name} has only one column, but a table needs at least two: an "
                "attribute and a class."
            )
    except InputError as error:
        if len(sheets) == 1 or options.sheet:
            raise
        other = Suggestion("sheet", next(each for each in sheets if each != sheet))
        raise InputError(error.message, (" To read another sheet, use "), other, ".") from None
    for row, column in reversed(uncalculated):
        if row + 1 >= layout.first_line and column in layout.names:
            table.uncalculated[layout.names[column]] = cell_address(row, column)
    if strays:
        table.notes.append(f"Skipped the cells that are outside the table: {_listed(strays)}.")
    if len(sheets) > 1 and options.sheet is None:
        first = "The first sheet, {}, was read. To read another sheet, use {sheet}."
        table.notes.append(build_message(first, quote(sheet)))
    return table.rewritten(_as_shown)


def _read_sheet(
    source: Source, wanted: str | None
) -> tuple[str, list[str], FilledRows, list[Place]]:
    """The sheet's name, all that a person can see, its rows, and its uncalculated formulas."""
    with source.open_raw() as raw, source.open_raw() as again:
        archive = ZipFile(again) if source.signature() == ZIP else None
        parts = {part.filename: part.file_size for part in archive.infolist()} if archive else {}
        check_unpacked(source.name, sum(parts.values()))
        in_ods = _survey_ods(source.name, archive) if archive and "content.xml" in parts else None
        workbook = CalamineWorkbook.from_filelike(raw)
        visible = [
            each.name
            for each in workbook.sheets_metadata
            if (each.visible, each.typ) == (SheetVisibleEnum.Visible, SheetTypeEnum.WorkSheet)
        ] or workbook.sheet_names
        sheet = _sheet_name(source.name, workbook.sheet_names, visible, wanted)
        survey = in_ods[sheet] if in_ods else Survey()
        if archive and "xl/workbook.xml" in parts:
            survey = _survey_xlsx(source.name, archive, sheet)
        cells = workbook.get_sheet_by_name(sheet, load_merged_cells=in_ods is None)
    grid = cells.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in survey.merged if in_ods else cells.merged_cell_ranges:
        for row in grid[top + 1 : bottom + 1]:
            # A cell merged down a column belongs to each of its rows.
            row[left : left + 1] = grid[top][left : left + 1]
    rows = {n: list(map(_value, row)) for n, row in enumerate(grid) if row.count("") < len(row)}
    rows = {n: row for n, row in rows.items() if any(map(_is_filled, row))}
    return sheet, visible, rows, survey.uncalculated


def _sheet_name(file: str, sheets: list[str], visible: list[str], wanted: str | None) -> str:
    if not sheets:
        raise BadZipFile("it has no sheets")
    if wanted is None or wanted in sheets:
        return wanted or visible[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(visible):
        return visible[int(wanted) - 1]
    raise InputError(
        f"{file} has no sheet {quote(wanted)}. {did_you_mean(wanted, sheets, 'sheets')}"
    )


def _clear_strays(name: str, rows: FilledRows, doubt_names: bool) -> list[Place]:
    """Empty the few cells that an empty column parts from the table, and give their places."""
    filled = [
        [number for number, cell in zip(rows, column) if _is_filled(cell)]
        for column in zip(*rows.values())
    ]
    runs = groupby(range(len(filled)), lambda column: bool(filled[column]))
    blocks = [list(columns) for is_filled, columns in runs if is_filled]
    if len(blocks) < 2:
        return []
    main = max(blocks, key=lambda block: sum(len(filled[column]) for column in block))
    height = max(len(filled[column]) for column in main)
    header = sorted(filled[column][0] for column in main)[len(main) // 2]
    strays = []
    for block in blocks:
        if any(2 * len(filled[column]) > height for column in block):
            continue
        places = sorted((row, column) for column in block for row in filled[column])
        if all(row != header for row, _ in places):
            strays += places
        elif doubt_names:  # a remark, a second table, or columns that are mostly blank
            fault = (
                "{}: an empty column separates the table from the cells {}. Clear those "
                "cells. If they are part of the table, use {header}."
            )
            raise InputError(build_message(fault, name, _listed(places), header=True))
    for row, column in strays:
        rows[row][column] = ""
    for row in {row for row, _ in strays if not any(map(_is_filled, rows[row]))}:
        del rows[row]
    return sorted(strays)


def _listed(places: list[Place]) -> str:
    more = f" and {len(places) - 5:,} more" if len(places) > 5 else ""
    return ", ".join(cell_address(*place) for place in places[:5]) + more


def _is_filled(cell: Value) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def _value(cell: Any) -> Value:
    value = str(cell).upper() if isinstance(cell, bool) else to_plain_value(cell)
    return "" if value is None else value


def _as_shown(name: str, column: RawColumn) -> RawColumn:
    """Fractions to the 15 digits that a sheet shows, without a formula's rounding noise."""
    shown = [
        to_plain_value(float(f"{v:.15g}")) if isinstance(v, float) else v for v in column.values
    ]
    return column.rewritten(shown)


def _survey_xlsx(name: str, archive: ZipFile, sheet: str) -> Survey:
    def attributes(part: str, tag: str) -> list[dict[str, str]]:
        found = ElementTree.fromstring(archive.read(part)).iterfind(f".//{{*}}{tag}")
        return [{key.split("}")[-1]: value for key, value in each.items()} for each in found]

    link = next(s["id"] for s in attributes("xl/workbook.xml", "sheet") if s["name"] == sheet)
    links = attributes("xl/_rels/workbook.xml.rels", "Relationship")
    target = next(each["Target"] for each in links if each["Id"] == link)
    xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    survey = Survey()
    last_row = {}
    for cell in _FILLED_CELL.finditer(xml):
        last_row[cell[1]] = cell[2]
        survey.filled += 1
    survey.last_row = {_column(letters): int(row) - 1 for letters, row in last_row.items()}
    _check_reach(name, survey)

    formulas = _FORMULA.findall(xml) if re.search(rb"[<:]f[ >]", xml) else []
    # A script leaves each result empty, or writes 0 for all and asks to have them calculated.
    is_asked = any("fullCalcOnLoad" in each for each in attributes("xl/workbook.xml", "calcPr"))
    are_zeros = is_asked and all(result == b"0" for *_, result in formulas)
    for tags, letters, row, result in formulas:
        if are_zeros or not (result or b't="str"' in tags):
            survey.uncalculated.append((int(row) - 1, _column(letters)))
    return survey


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _survey_ods(name: str, archive: ZipFile) -> dict[str, Survey]:
    """All sheets are checked, as all are loaded. Equal rows and cells are stored once."""
    surveys: dict[str, Survey] = {}
    with archive.open("content.xml") as content:
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            if event == "start" and element.tag == f"{_ODS}table":
                survey = surveys[element.get(f"{_ODS}name", "")] = Survey()
                row = -1
            elif event == "end" and element.tag == f"{_ODS}table-row":
                row += _number_of("rows-repeated", element)
                _survey_ods_row(element, row, survey)
                element.clear()
    for sheet, survey in surveys.items():
        _check_reach(f"{name}, sheet {sheet!r}", survey)
    return surveys


def _survey_ods_row(cells: ElementTree.Element, row: int, survey: Survey) -> None:
    column = -1
    for cell in cells:
        width = _number_of("columns-repeated", cell)
        column += width
        if len(cell) or any(key.endswith("}value-type") for key in cell.attrib):
            survey.last_row[column] = row
            survey.filled += width * _number_of("rows-repeated", cells)
            if (spanned := _number_of("rows-spanned", cell)) > 1:
                survey.merged.append(((row, column), (row + spanned - 1, column)))
        elif cell.get(f"{_ODS}formula"):
            survey.uncalculated.append((row, column))


def _number_of(what: str, element: ElementTree.Element) -> int:
    return int(element.get(f"{_ODS}number-{what}", 1))


def _check_reach(name: str, survey: Survey) -> None:
    """Calamine makes room for every cell up to the farthest, which could take gigabytes."""
    ends = [(row, column) for column, row in survey.last_row.items()]
    if not ends:
        return
    lowest = max(ends)
    rightmost = max(ends, key=lambda place: place[1])
    area = (lowest[0] + 1) * (rightmost[1] + 1)
    if area > limits.EMPTY_SHEET_CELLS and area > 20 * survey.filled:
        far = " and ".join(dict.fromkeys([cell_address(*lowest), cell_address(*rightmost)]))
        raise InputError(
            f"{name} has a value or a space in {far}, with millions of empty cells "
            "before it. Clear the cells that are outside the table."
        )
    limits.check(name, area, "cells", limits.SHEET_CELLS)
