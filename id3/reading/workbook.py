"""A spreadsheet, seen as rows like those of a text file, but with its numbers already numbers."""

from collections.abc import Collection, Generator, Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from id3.reading.header import Record, find_layout
from id3.reading.sheet_xml import check_xlsx_reach, survey_ods
from id3.reading.source import DAMAGE, ZIP, ReadOptions, Source
from id3.reading.table import Batch, TableFile, address
from id3.support import limits
from id3.support.errors import Cure, InputError, Message, quote, suggest
from id3.support.values import Value, plain
from id3.tables.raw import RawColumn

Rows = dict[int, list[Value]]  # those that hold something, by their position in the sheet


def open_workbook(source: Source, options: ReadOptions, known_names: Collection[str]) -> TableFile:
    try:
        sheet, sheets, rows = _read_sheet(source, options.sheet)
    except (CalamineError, ParseError, KeyError, *DAMAGE) as error:
        raise InputError(
            f"{source.name} is not a workbook that can be read ({error}). Save it again as xlsx."
        ) from None
    name = f"{source.name}, sheet {quote(sheet)}" if len(sheets) > 1 else source.name
    rows = {number: row for number, row in rows.items() if number >= options.skip_lines}
    strays = _clear_strays(name, rows, doubt_names=not (known_names or options.header))

    def records() -> Generator[Record, None, None]:
        for number in range(max(rows, default=-1) + 1):
            yield number + 1, rows.get(number, [])

    try:
        table = find_layout(name, "row", records, options).table()
        if len(table.names) == 1 and not known_names:
            raise InputError(f"{name} has one column, but a table needs an attribute and a class.")
    except InputError as error:
        if len(sheets) == 1 or options.sheet:
            raise
        other = Cure("sheet", next(each for each in sheets if each != sheet))
        raise InputError(error.message, " To read another sheet, name it: ", other, ".") from None
    if strays:
        table.notes.append(f"Skipped what stands apart from the table, in {_listed(strays)}.")
    if len(sheets) > 1 and options.sheet is None:
        first = f"Read the first sheet, {quote(sheet)}. Choose another with "
        table.notes.append(Message(first, Cure("sheet"), "."))

    def batches() -> Iterator[Batch]:
        for batch in table.batches():
            yield batch._replace(columns=list(map(_as_shown, batch.columns)))

    return replace(table, batches=batches)


def _read_sheet(source: Source, wanted: str | None) -> tuple[str, list[str], Rows]:
    """The sheet's name, the names of those that a person can see, and the sheet's rows."""
    with source.open_raw() as raw, source.open_raw() as again:
        archive = ZipFile(again) if source.signature() == ZIP else None
        parts = {part.filename: part.file_size for part in archive.infolist()} if archive else {}
        if sum(parts.values()) > limits.UNPACKED_BYTES:
            limit = f"{limits.UNPACKED_BYTES // 2**20:,} MB"
            raise InputError(f"{source.name} unzips to more than the limit of {limit}. Split it.")
        in_ods = survey_ods(source.name, archive) if archive and "content.xml" in parts else None
        workbook = CalamineWorkbook.from_filelike(raw)
        visible = [
            each.name
            for each in workbook.sheets_metadata
            if (each.visible, each.typ) == (SheetVisibleEnum.Visible, SheetTypeEnum.WorkSheet)
        ] or workbook.sheet_names
        sheet = _sheet_name(source.name, workbook.sheet_names, visible, wanted)
        if archive and "xl/workbook.xml" in parts:
            check_xlsx_reach(source.name, archive, sheet)
        cells = workbook.get_sheet_by_name(sheet, load_merged_cells=in_ods is None)
    grid = cells.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in cells.merged_cell_ranges if in_ods is None else in_ods[sheet]:
        for row in grid[top + 1 : bottom + 1] if top < len(grid) and left < len(grid[0]) else ():
            row[left] = grid[top][left]  # a cell merged down a column belongs to each of its rows
    rows = {n: list(map(_value, row)) for n, row in enumerate(grid) if row.count("") < len(row)}
    return sheet, visible, {n: row for n, row in rows.items() if any(map(_is_filled, row))}


def _sheet_name(file: str, sheets: list[str], visible: list[str], wanted: str | None) -> str:
    if not sheets:
        raise BadZipFile("it has no sheets")
    if wanted is None or wanted in sheets:
        return wanted or visible[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(visible):
        return visible[int(wanted) - 1]
    raise InputError(f"{file} has no sheet {quote(wanted)}. {suggest(wanted, sheets, 'sheets')}")


def _clear_strays(name: str, rows: Rows, doubt_names: bool) -> list[str]:
    """Empty the few cells that an empty column parts from the table, and give their addresses."""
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
            raise InputError(
                f"{name}: what is in {_listed([address(*place) for place in places])} stands apart "
                "from the table. Clear it or, if it belongs to the table, use ",
                Cure("header", True),
                ".",
            )
    for row, column in strays:
        rows[row][column] = ""
    for row in {row for row, _ in strays if not any(map(_is_filled, rows[row]))}:
        del rows[row]
    return [address(*place) for place in sorted(strays)]


def _listed(addresses: list[str]) -> str:
    return ", ".join(addresses[:5]) + f" and {len(addresses) - 5:,} more" * (len(addresses) > 5)


def _is_filled(cell: Value) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def _value(cell: Any) -> Value:
    value = str(cell).upper() if isinstance(cell, bool) else plain(cell)
    return "" if value is None else value


def _as_shown(column: RawColumn) -> RawColumn:
    """Fractions to the 15 digits that a sheet shows, without a formula's rounding noise."""
    return column.rewritten(
        [plain(float(f"{v:.15g}")) if isinstance(v, float) else v for v in column.values]
    )
