"""Finding the header among the first rows of a text file or a sheet, and the cells below it."""

import re
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from id3.reading.source import ReadOptions
from id3.reading.table import Batch, TableFile, tidy, tidy_text
from id3.support import limits, progress
from id3.support.errors import InputError, plural, quote
from id3.support.tuning import tuning
from id3.support.values import Value
from id3.tables.raw import RawColumn

Record = tuple[int, list[Value]]  # a line number, and the cells that begin on that line
Records = Callable[[], Generator[Record, None, None]]
_HEAD_ROWS = 50
_MARKDOWN_RULE = re.compile(r":?-{3,}:?|```\w*")
EMPTY_ROWS_NOTE = "Skipped the rows whose cells are all empty."


@dataclass(frozen=True)
class Layout:
    name: str
    unit: str  # "line" or "row"
    records: Records
    names: list[str]
    positions: list[int]  # of the named columns, among a record's cells
    header_line: int
    first_line: int  # of the data
    notes: list[str]
    has_row_labels: bool

    def table(self) -> TableFile:
        return TableFile(
            self.name,
            self.names,
            self.batches,
            self.locate,
            True,
            self.has_row_labels,
            notes=self.notes,
        )

    def batches(self, skip_rows: int = 0) -> Iterator[Batch]:
        rows = (cells for _, cells in islice(self._rows(), skip_rows, None))
        while batch := list(islice(rows, tuning.cells_in_a_file_batch // len(self.names) + 1)):
            skip_rows += len(batch)
            progress.report(f"Reading {self.name}: {skip_rows:,} rows")
            cells = list(zip(*batch))
            columns = (RawColumn.of(cells[position]) for position in self.positions)
            yield Batch(list(map(tidy, columns, self.names)))

    def locate(self, row: int) -> str:
        line, _ = next(islice(self._rows(), row, None))
        return f"{self.unit} {line}"

    def _rows(self) -> Iterator[Record]:
        width = self.positions[-1] + 1
        unnamed = sorted(set(range(width)) - set(self.positions))
        for line, cells in _filled(self.records(), self.first_line, self.notes):
            if len(cells) != width and (len(cells) < width or _width(cells) > width):
                raise self._uneven(line, max(_width(cells), min(len(cells), width)), width)
            for position in unnamed:
                if _text(cells[position]):
                    raise _nameless(self.name, f"{self.unit} {self.header_line}", position)
            yield line, cells

    def _uneven(self, line: int, found: int, width: int) -> InputError:
        cure = "Give each row one cell for each column, and quote a cell that holds the delimiter."
        if line == self.first_line and found > width:
            cure += (
                f" If {self.unit} {self.header_line} is not the header, skip it with "
                f"--skip-lines {self.header_line}."
            )
            if found == width + 1:
                cure += " If rows begin with a label, as R writes them, name that column too."
        return InputError(
            f"{self.name}, {self.unit} {line}: this row has {plural(found, 'cell')}, but "
            f"{self.unit} {self.header_line} has {width}. {cure}"
        )


def find_layout(name: str, unit: str, records: Records, options: ReadOptions) -> Layout:
    with closing(records()) as every:
        head = []
        for line, cells in islice(_filled(every, options.skip_lines + 1, []), _HEAD_ROWS):
            if len(cells) > limits.COLUMNS:
                raise InputError(
                    f"{name}, {unit} {line} has {len(cells):,} columns; "
                    f"the limit is {limits.COLUMNS:,}."
                )
            head.append((line, cells))
    if not head:
        raise InputError(f"{name} is empty. A table needs a row of names, then the examples.")
    widths = Counter(_width(cells) for _, cells in head)
    sizes = Counter(_size(cells) for _, cells in head)
    usual_size = max(sizes, key=lambda size: (sizes[size], size))
    notes = []
    while head[1:] and _is_title(head[0], head[1], usual_size, options):
        line, cells = head.pop(0)
        notes.append(f"Skipped {unit} {line}, a title: {quote(''.join(map(_text, cells)))}.")

    header_line, header = head[0]
    if options.header is False:
        width = min(max(widths), len(header))
        names = {position: f"column{position + 1}" for position in range(width)}
        first_line = header_line
    else:
        names = _names(name, f"{unit} {header_line}", head)
        first_line = (
            head[1][0] if head[1:] else header_line + sum(str(c).count("\n") for c in header) + 1
        )
    has_row_labels = options.header is not False and 0 in names and not _text(header[0])
    return Layout(
        name,
        unit,
        records,
        list(names.values()),
        list(names),
        header_line,
        first_line,
        notes,
        has_row_labels,
    )


def _names(name: str, place: str, head: list[Record]) -> dict[int, str]:
    names = {position: text for position, text in enumerate(map(_text, head[0][1])) if text}
    if 0 not in names and any(_text(cells[0]) for _, cells in head[1:]):
        names = {0: "column1"} | names  # pandas and R write their row labels under no name
    repeated, times = Counter(names.values()).most_common(1)[0]
    if times > 1:
        raise InputError(
            f"{name}, {place}: {times} columns have the duplicate name {quote(repeated)}. Give "
            "each its own name or, if this first row looks like data, use --no-header."
        )
    for position in set(range(len(head[0][1]))) - set(names):
        if any(position < len(cells) and _text(cells[position]) for _, cells in head[1:]):
            raise _nameless(name, place, position)
    return names


def _nameless(name: str, place: str, position: int) -> InputError:
    return InputError(
        f"{name}, {place}: column {position + 1} has values but no name. Name it or, if the "
        "header is further down, skip to it with --skip-lines."
    )


def _is_title(record: Record, following: Record, usual_size: int, options: ReadOptions) -> bool:
    """One cell above a wider table. A spreadsheet pads it, and then it could be a sparse row."""
    line, cells = record
    stands_apart = usual_size > 2 or following[0] > line + 1
    could_be_padded = stands_apart and options.header is not False
    return _size(cells) == 1 < usual_size and (len(cells) == 1 or could_be_padded)


def _filled(records: Iterable[Record], first_line: int, notes: list[str]) -> Iterator[Record]:
    for line, cells in records:
        if line < first_line:
            continue
        first = next(filter(None, map(_text, cells)), "")
        if _MARKDOWN_RULE.fullmatch(first) and _is_markdown(list(filter(None, map(_text, cells)))):
            continue
        if first or cells == [None]:
            yield line, cells
        elif len(cells) > 1 and EMPTY_ROWS_NOTE not in notes:
            notes.append(EMPTY_ROWS_NOTE)


def _is_markdown(texts: list[str]) -> bool:
    """The rule under a pasted table's header, or a fence round it."""
    return all(map(_MARKDOWN_RULE.fullmatch, texts)) and (len(texts) > 1 or texts[0][0] == "`")


def _text(cell: Value) -> str:
    return "" if cell is None else tidy_text(str(cell))


def _size(cells: list[Value]) -> int:
    return sum(1 for cell in cells if _text(cell))


def _width(cells: list[Value]) -> int:
    """The number of cells, less the empty ones at the end."""
    return next((i for i in range(len(cells), 0, -1) if _text(cells[i - 1])), 0)
