"""Finding the header among the first rows of a text file or a sheet, and the cells below it."""

import re
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice

from id3.reading.declared import Declaration, orange_declarations
from id3.reading.source import ReadOptions
from id3.reading.table import Batch, TableFile, address
from id3.support import limits, progress
from id3.support.errors import Cure, InputError, Message, plural, quote, quote_some
from id3.support.spelling import tidy_text
from id3.support.tuning import tuning
from id3.support.values import Value, is_number

Record = tuple[int, list[Value]]  # a line number, and the cells that begin on that line
Records = Callable[[], Generator[Record, None, None]]
_HEAD_ROWS = 50
COMMENT = re.compile(r"(#|//)[^,;\t|]|#\s*$")
_MARKDOWN_RULE = re.compile(r":?-{3,}:?|```\w*")
EMPTY_ROWS_NOTE = "Skipped the rows whose cells are all empty."
_BLANK_END_NOTE = "Skipped the blank lines at the end."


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
    declarations: list[Declaration] | None  # in a file of Orange's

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
            yield Batch.of_rows(batch, self.positions, self.names)

    def locate(self, row: int) -> str:
        line, _ = next(islice(self._rows(), row, None))
        return f"{self.unit} {line}"

    def _rows(self) -> Iterator[Record]:
        width = self.positions[-1] + 1
        unnamed = sorted(set(range(width)) - set(self.positions))
        if len(self.names) == 1:
            records = _with_blank_rows(self.records(), self.first_line, width, self.notes)
        else:
            records = _filled(self.records(), self.first_line, self.notes)
        for line, cells in records:
            if len(cells) != width and (len(cells) < width or _width(cells) > width):
                raise self._uneven((line, cells), width)
            for position in unnamed:
                if _text(cells[position]):
                    raise _nameless(self.name, self.unit, self.header_line, (line, cells), position)
            yield line, cells

    def _uneven(self, record: Record, width: int) -> InputError:
        line, cells = record
        found = max(_width(cells), min(len(cells), width))
        if self.unit == "row":  # a sheet's rows cannot be short, or split at the wrong place
            return InputError(
                f"{self.name}: {quote(_text(cells[found - 1]))} in {address(line - 1, found - 1)} "
                "stands beside the table, under no name. Clear the cells outside the table."
            )
        cure = "Give each row one cell for each column, and quote a cell that holds the delimiter."
        if line == self.first_line and found > width:
            if not any(map(_is_figure, cells)):
                skip = Cure("skip_lines", self.header_line)
                cure = Message(cure, f" If line {line} is the header, use ", skip, ".")
            if found == width + 1:
                labels = " If rows begin with a label, as R writes them, name that column too."
                cure = Message(cure, labels)
        return InputError(
            f"{self.name}, line {line}: this row has {plural(found, 'cell')}, but "
            f"line {self.header_line} has {width}. ",
            cure,
        )


def find_layout(name: str, unit: str, records: Records, options: ReadOptions) -> Layout:
    """Pass over comments and titles, and take the names from the row that follows."""
    notes: list[str] = []
    with closing(records()) as every:
        filled = _filled(_within_limit(name, unit, every), options.skip_lines + 1, [])
        comments, head = _comments_and_head(filled, options)
    if not head:
        raise InputError(f"{name} is empty. A table needs a row of names, then the examples.")
    if comments:
        notes.append(f"Skipped {plural(comments, 'comment line')} above the table.")
    widths = Counter(_width(cells) for _, cells in head)
    sizes = Counter(_size(cells) for _, cells in head)
    usual_size = max(sizes, key=lambda size: (sizes[size], size))
    while head[1:] and _is_title(head[0], head[1], usual_size, options):
        line, cells = head.pop(0)
        notes.append(f"Skipped {unit} {line}, a title: {quote(''.join(map(_text, cells)))}.")

    header_line, header = head[0]
    declarations = None
    if options.header is False:
        width = min(max(widths), len(header))
        names = {position: f"column{position + 1}" for position in range(width)}
        first_line = header_line
    else:
        names = _names(name, unit, head)
        first_line = header_line + 1
        if unit == "line":
            first_line += sum(len(re.findall("\r\n?|\n", str(cell))) for cell in header)
        if unit == "line" and not options.header and (orange := _orange(head, names)):
            first_line, declarations = orange
        elif head[1:] and len(names) > 1:
            first_line = head[1][0]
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
        declarations,
    )


def _orange(head: list[Record], names: dict[int, str]) -> tuple[int, list[Declaration]] | None:
    """The line where the data begins, and what is declared above it, in a file of Orange's."""
    padded: list[Record] = [*head, (0, []), (0, [])]
    (header_line, _), (line, first), (next_line, second) = padded[:3]
    ways = [(next_line, first, second)] * bool(second)
    # Either of the two rows may be blank, and so not be in `head`.
    ways += [(line, first, [])] * (next_line != line + 1)
    ways += [(line, [], first)] * (line > header_line + 1)
    for last, kinds, flags in ways:
        if found := orange_declarations(_texts_at(kinds, names), _texts_at(flags, names)):
            return last + 1, found
    return None


def _within_limit(name: str, unit: str, records: Iterable[Record]) -> Iterator[Record]:
    for line, cells in records:
        if len(cells) > limits.COLUMNS:
            raise InputError(
                f"{name}, {unit} {line} has {len(cells):,} columns; "
                f"the limit is {limits.COLUMNS:,}."
            )
        yield line, cells


def _comments_and_head(records: Iterator[Record], options: ReadOptions) -> tuple[int, list[Record]]:
    """How many comments come first, and the first rows after them.

    The last line with a # is the header, as NumPy writes it, if data comes straight after.
    """
    marked: list[Record] = []
    head: list[Record] = []
    for record in islice(records, 20 * _HEAD_ROWS):
        if not COMMENT.match(_text(record[1][0])) and (not marked or _text(record[1][0]) != "#"):
            head = list(islice(chain([record], records), _HEAD_ROWS))
            break
        marked.append(record)
    if not head:  # such as a column of colours
        return 0, marked[:_HEAD_ROWS]
    could_be_names = marked and _width(marked[-1][1]) == _width(head[0][1])
    if could_be_names and options.header is not False:
        below_are_names = len(head) > 2 and _width(head[0][1]) > 1 and not _cells_like_data(head)
        if options.header or not below_are_names:
            head.insert(0, marked.pop())
    elif could_be_names and not _text(marked[-1][1][0]).startswith(("# ", "// ")):
        return 0, marked + head  # examples that happen to begin with the sign
    return len(marked), head


def _cells_like_data(head: list[Record]) -> int:
    """How many cells of the first row are numbers, or recur further down their own column."""
    return sum(
        _is_figure(cell) or any(_texts_at(cells, [at]) == [_text(cell)] for _, cells in head[1:])
        for at, cell in enumerate(head[0][1])
        if _text(cell)
    )


def _names(name: str, unit: str, head: list[Record]) -> dict[int, str]:
    line, header = head[0]
    names = {position: text for position, text in enumerate(map(_text, header)) if text}
    if 0 not in names and any(_text(cells[0]) for _, cells in head[1:]):
        names = {0: "column1"} | names  # pandas and R write their row labels under no name
    repeated, times = Counter(names.values()).most_common(1)[0] if names else ("", 0)
    nameless = (
        (record, position)
        for position in range(len(header))
        if position not in names
        for record in head[1:]
        if any(_texts_at(record[1], [position]))
    )
    stray = next(nameless, None)
    if names and times == 1 and not stray:
        return names
    if 2 * _cells_like_data(head) > _size(header) or not names:
        raise data_as_header(name, list(map(_text, header)), ", or give each column its own name.")
    if stray:
        raise _nameless(name, unit, line, *stray)
    raise InputError(
        f"{name}, {unit} {line}: {times} columns have the duplicate name {quote(repeated)}. "
        "Give each its own name."
    )


def data_as_header(name: str, cells: list[str], *otherwise: str | Cure) -> InputError:
    return InputError(
        f"{name}: the first row ({quote_some(cells, 5)}) looks like data, not a header. "
        "If it is an example, use ",
        Cure("header", False),
        *otherwise,
    )


def _nameless(name: str, unit: str, header_line: int, record: Record, position: int) -> InputError:
    line, cells = record
    cell = address(line - 1, position) if unit == "row" else f"line {line}"
    # Names have no gaps and are not numbers.
    is_whole = all(map(_text, cells[: position + 1])) and not any(map(_is_figure, cells))
    skip = Message(f" If {unit} {line} is the header, use ", Cure("skip_lines", line - 1), ".")
    return InputError(
        f"{name}, {unit} {header_line}: column {position + 1} has values but no name, such as "
        f"{quote(_text(cells[position]))} in {cell}. Clear them or, if they belong to the table, "
        "name the column.",
        skip if is_whole and line <= header_line + 2 else "",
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


def _with_blank_rows(
    records: Iterable[Record], first_line: int, width: int, notes: list[str]
) -> Iterator[Record]:
    """In a table of one column, a blank line is a row whose value is missing, except at the end."""
    blank: list[int] = []
    missing: list[Value] = [None] * width
    for line, cells in records:
        if line < first_line:
            continue
        if not _size(cells) and cells != [None]:
            blank.append(line)
            continue
        yield from ((each, missing) for each in blank)
        blank.clear()
        yield from _filled([(line, cells)], first_line, notes)
    if blank and _BLANK_END_NOTE not in notes:
        notes.append(_BLANK_END_NOTE)


def _is_markdown(texts: list[str]) -> bool:
    """The rule under a pasted table's header, or a fence round it."""
    return all(map(_MARKDOWN_RULE.fullmatch, texts)) and (len(texts) > 1 or texts[0][0] == "`")


def _text(cell: Value) -> str:
    return "" if cell is None else tidy_text(str(cell))


def _texts_at(cells: list[Value], positions: Iterable[int]) -> list[str]:
    return [_text(cells[position]) if position < len(cells) else "" for position in positions]


def _is_figure(cell: Value) -> bool:
    return is_number(_text(cell).replace(",", "."))


def _size(cells: list[Value]) -> int:
    return sum(1 for cell in cells if _text(cell))


def _width(cells: list[Value]) -> int:
    """The number of cells, less the empty ones at the end."""
    return next((i for i in range(len(cells), 0, -1) if _text(cells[i - 1])), 0)
