"""Finding the header among the first rows of a text file or a sheet, and the cells below it."""

import re
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice, takewhile, zip_longest
from statistics import multimode
from typing import NamedTuple

from id3.data.cells.spelling import tidy_text
from id3.data.cells.values import Value
from id3.data.files.odd_rows import is_example, looks_like_data
from id3.data.files.source import ReadOptions
from id3.data.files.table import Batch, TableFile, batches_of, cell_address
from id3.support import limits
from id3.support.errors import InputError, build_message, plural, quote

_HEAD_ROWS = 50
COMMENT = re.compile(r"(#|//)[^,;\t|]|#\s*$")
_MARKDOWN_RULE = re.compile(r":?-{3,}:?|```\w*")
EMPTY_ROWS_NOTE = "Skipped the rows whose cells are all empty."


class FileLine(NamedTuple):
    """The cells that begin on one line of text, or in one row of a sheet."""

    number: int
    cells: list[Value]

    def text_at(self, position: int) -> str:
        return _text(self.cells[position]) if position < len(self.cells) else ""

    @property
    def texts(self) -> list[str]:
        return list(map(_text, self.cells))

    @property
    def size(self) -> int:
        return sum(map(bool, self.texts))

    @property
    def width(self) -> int:
        """The number of cells, less the empty ones at the end."""
        return max((place for place, text in enumerate(self.texts, 1) if text), default=0)


Lines = Callable[[], Generator[FileLine, None, None]]


@dataclass(frozen=True)
class Layout:
    name: str
    unit: str  # "line" or "row"
    lines: Lines
    head: list[FileLine]  # the header, and the first rows below it
    names: dict[int, str]  # by their positions among a line's cells
    first_line: int  # of the data
    notes: list[str]

    def table(self) -> TableFile:
        names = list(self.names.values())
        table = TableFile(self.name, names, self.batches, self.locate, True, notes=self.notes)
        if self.first_line > self.head[0].number:
            header, *below = self.head
            columns = _columns([header, *(line for line in below if line.cells != header.cells)])
            table.head = [columns[at] for at in self.names]
            unnamed = (at for at in list(self.names)[1:] if not columns[at][0])
            table.unnamed = {self.names[at]: self._unnamed(at) for at in unnamed}
        return table

    def batches(self, skip_rows: int = 0) -> Iterator[Batch]:
        return batches_of(self.name, self._rows(), self.names, skip_rows)

    def locate(self, row: int) -> str:
        return f"{self.name}, {self.unit} {next(islice(self._rows(), row, None)).number}"

    def _rows(self) -> Iterator[FileLine]:
        width = max(self.names) + 1
        full_width = len(self.head[0].cells)
        strays = [at for at in range(full_width) if at not in self.names]
        lines: Iterator[FileLine] = (
            line for line in self.lines() if line.number >= self.first_line
        )
        if len(self.names) == 1:
            lines = _with_blank_rows(lines, width, self.notes)
        for line in _filled(lines, self.notes):
            length = len(line.cells)
            if length not in (width, full_width) and (length < width or line.width > width):
                raise self._uneven(line, width)
            for at in strays:
                if line.text_at(at):
                    strays = []
                    cell = self._cell(line, at)
                    self.notes.append(
                        f"Skipped the cells that have no column name above them, such as {cell}."
                    )
            yield line

    def _cell(self, line: FileLine, position: int) -> str:
        place = (
            cell_address(line.number - 1, position) if self.unit == "row" else f"line {line.number}"
        )
        return f"{quote(line.text_at(position))} in {place}"

    def _unnamed(self, position: int) -> str:
        line = next(line for line in self.head if line.text_at(position))
        fault = f"has values but no name, such as {self._cell(line, position)}."
        return f"{self.name}, {self.unit} {self.head[0].number}: column {position + 1} {fault}"

    def _uneven(self, line: FileLine, width: int) -> InputError:
        found = max(line.width, min(len(line.cells), width))
        fault = (
            f"{self.name}, line {line.number}: this row has {plural(found, 'cell')}, "
            f"but line {self.head[0].number} has {width}. Give each row one cell for "
            "each column. If a value contains the delimiter, such as a comma, put "
            "the value in double quotes."
        )
        if line.number == self.first_line and found == width + 1:
            fault += " If each row begins with a row label, add a name for that column too."
        usual = max(multimode(len(each.cells) for each in self.head[1:]), default=0)
        regular = list(takewhile(lambda each: len(each.cells) == usual, reversed(self.head)))
        if not regular or len(self.head[0].cells) == usual:
            return InputError(fault)
        regular.reverse()
        first = regular[0].number
        also = build_message(" and {header}", header=False) if is_example(_columns(regular)) else ""
        suggestion = " If the table begins at line {}, use {skip_lines}{}."
        return InputError(fault, build_message(suggestion, str(first), also, skip_lines=first - 1))


def find_layout(name: str, unit: str, lines: Lines, options: ReadOptions) -> Layout:
    """Pass over comments and titles, and take the names from the row that follows."""
    notes: list[str] = []
    with closing(lines()) as every:
        head = _below_comments(_filled(_within_limit(name, unit, every), []), options, notes)
    if not head:
        raise InputError(
            f"{name} is empty. A table needs a row of column names, followed by one "
            "row for each example."
        )
    usual_size = max(multimode(line.size for line in head))
    while head[1:] and _is_title(head[0], head[1], usual_size, options):
        title = head.pop(0)
        notes.append(
            f"Skipped {unit} {title.number}, because it looks like a title: "
            f"{quote(''.join(title.texts))}."
        )

    header = head[0]
    if options.header is False:
        width = min(max(line.width for line in head), len(header.cells))
        names = {position: f"column{position + 1}" for position in range(width)}
        return Layout(name, unit, lines, head, names, header.number, notes)
    names = _names(name, unit, head)
    first_line = header.number + 1
    if head[1:] and len(names) > 1:
        first_line = head[1].number
    elif unit == "line":
        first_line += sum(len(re.findall("\r\n?|\n", str(cell))) for cell in header.cells)
    return Layout(name, unit, lines, head, names, first_line, notes)


def _within_limit(name: str, unit: str, lines: Iterable[FileLine]) -> Iterator[FileLine]:
    for line in lines:
        limits.check(f"{name}, {unit} {line.number}", len(line.cells), "columns", limits.COLUMNS)
        yield line


def _below_comments(
    lines: Iterator[FileLine], options: ReadOptions, notes: list[str]
) -> list[FileLine]:
    """The first rows after any comments.

    The last line with a # is the header, as NumPy writes it, if data comes straight after.
    """
    marked: list[FileLine] = []
    head: list[FileLine] = []
    for line in islice(lines, 20 * _HEAD_ROWS):
        first = line.text_at(0)
        if not COMMENT.match(first) and (not marked or first != "#"):
            head = list(islice(chain([line], lines), _HEAD_ROWS))
            break
        marked.append(line)
    if not head:  # such as a column of colours
        return marked[:_HEAD_ROWS]
    could_be_a_row = marked and marked[-1].width == head[0].width
    if could_be_a_row and options.header is not False:
        if options.header or len(head) < 3 or head[0].width == 1 or is_example(_columns(head)):
            head.insert(0, marked.pop())
    elif could_be_a_row and not marked[-1].text_at(0).startswith(("# ", "// ")):
        return marked + head  # examples that happen to begin with the sign
    if marked:
        notes.append(f"Skipped {plural(len(marked), 'comment line')} above the table.")
    return head


def _is_title(line: FileLine, following: FileLine, usual_size: int, options: ReadOptions) -> bool:
    """One cell above a wider table. A spreadsheet pads it, and then it could be a sparse row."""
    stands_apart = usual_size > 2 or following.number > line.number + 1
    could_be_padded = stands_apart and options.header is not False
    return line.size == 1 < usual_size and (len(line.cells) == 1 or could_be_padded)


def _names(name: str, unit: str, head: list[FileLine]) -> dict[int, str]:
    """A column that has values but no name is called after its position."""
    columns = _columns(head)[: len(head[0].cells)]
    names = {at: cells[0] or f"column{at + 1}" for at, cells in enumerate(columns) if any(cells)}
    if names and len(set(names.values())) == len(names):
        return names
    if not names or is_example(columns):
        raise looks_like_data(name, columns, (" Otherwise, give each column its own name."))
    repeated, times = Counter(names.values()).most_common(1)[0]
    fault = (
        "{}: {} columns have the duplicate name {}. Give each column its own "
        "name. If this row is an example and not a header, use {header}."
    )
    place = f"{name}, {unit} {head[0].number}"
    raise InputError(build_message(fault, place, str(times), quote(repeated), header=False))


def _columns(lines: list[FileLine]) -> list[tuple[str, ...]]:
    return list(zip_longest(*(line.texts for line in lines), fillvalue=""))


def _filled(lines: Iterable[FileLine], notes: list[str]) -> Iterator[FileLine]:
    """Without empty rows, the rule under a Markdown table's header, or a fence round it."""
    for line in lines:
        first = next(filter(None, map(_text, line.cells)), "")
        is_rule = _MARKDOWN_RULE.fullmatch(first) and (line.size > 1 or first[0] == "`")
        if is_rule and all(map(_MARKDOWN_RULE.fullmatch, filter(None, line.texts))):
            continue
        if first or line.cells[:1] == [None]:
            yield line
        elif len(line.cells) > 1 and EMPTY_ROWS_NOTE not in notes:
            notes.append(EMPTY_ROWS_NOTE)


def _with_blank_rows(lines: Iterable[FileLine], width: int, notes: list[str]) -> Iterator[FileLine]:
    """In a table of one column, a blank line is a row whose value is missing, except at the end."""
    blank: list[FileLine] = []
    for line in lines:
        if not line.size and line.cells != [None]:
            blank.append(FileLine(line.number, [None] * width))
            continue
        yield from blank
        blank.clear()
        yield line
    if blank:
        notes.append("Skipped the empty lines at the end of the file.")


def _text(cell: Value) -> str:
    return "" if cell is None else tidy_text(str(cell))
