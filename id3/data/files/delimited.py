"""Delimited text: its delimiter, and its records with their line numbers."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import chain, dropwhile, islice
from typing import cast

from id3.data.cells.spelling import TextMatcher
from id3.data.cells.values import Value
from id3.data.files.header import COMMENT, FileLine, find_layout
from id3.data.files.orange import open_orange
from id3.data.files.source import ReadOptions
from id3.data.files.table import TableFile
from id3.data.files.text import Text
from id3.support import limits
from id3.support.errors import InputError, build_message, quote
from id3.support.tuning import tuning

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|"}
_SPELT_OUT = DELIMITERS | {"\\t": "\t", "pipe": "|", "space": " "}
_SAMPLE_LINES, _SAMPLE_WIDTH = 40, 2000
_JOINED_ROWS = (
    '{}: a quote mark (") joins all the rows down to line {} into one row. '
    "Replace any ditto marks with the values that they stand for, and remove "
    "any stray quote marks. If these lines really are one cell, use {header}."
)


def open_delimited(text: Text, options: ReadOptions, known_names: Collection[str]) -> TableFile:
    def sample(skip_comments: bool) -> list[str]:
        with closing(text.lines()) as every:
            lines = islice(every, options.skip_lines, None)
            kept = dropwhile(lambda line: skip_comments and COMMENT.match(line), lines)
            return [line[:_SAMPLE_WIDTH] for line in islice(kept, _SAMPLE_LINES)]

    head = sample(True) or sample(False)
    delimiter = _SPELT_OUT.get(options.delimiter or "", options.delimiter)
    if head and (hint := re.fullmatch(r'"?sep=(.)"?[,;\t|]*\s*', head[0], re.IGNORECASE)):
        delimiter = delimiter or hint[1]
        options = replace(options, skip_lines=options.skip_lines + 1)
    delimiter = delimiter or _likely_delimiter(head, known_names)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(
            f"The delimiter cannot be {quote(delimiter)}. Give one character, such as "
            "a semicolon, or the word tab or space."
        )

    layout = find_layout(text.name, "line", partial(_lines, text, delimiter, options), options)
    if options.header is None and (table := open_orange(layout)):
        return replace(table, delimiter=delimiter)
    if len(layout.names) == 1:  # then the delimiter was a guess, and tells nothing
        return layout.table()
    table = replace(layout.table(), delimiter=delimiter)
    with text.source.open() as stream:
        is_large = len(stream.read(tuning.small_file_bytes + 1)) > tuning.small_file_bytes
    if is_large and delimiter.isascii() and delimiter != " " and find_spec("pyarrow"):
        from id3.data.files.arrow_csv import RegularText

        regular = RegularText(text.source, text.codec, delimiter, layout, options.decimal)
        return replace(table, batches=regular.batches, read_quickly=regular.read)
    return table


def _likely_delimiter(head: list[str], known_names: Collection[str]) -> str:
    """The one that gives the most lines the same number of cells."""
    if head and TextMatcher(known_names).find(head[0].strip().strip('"')):
        return ";"  # one column, whose cells may have decimal commas

    def even_lines(delimiter: str) -> int:
        rows = csv.reader(head, delimiter=delimiter, skipinitialspace=True)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    # In a tie, commas are the likeliest to be inside the cells.
    best = max("\t;|,", key=even_lines)
    return best if even_lines(best) else ","


def _lines(text: Text, delimiter: str, options: ReadOptions) -> Generator[FileLine, None, None]:
    spanned: list[str] = []  # the lines of the record being read

    def remembered(lines: Iterator[str]) -> Iterator[str]:
        for line in lines:
            spanned.append(line)
            yield line

    # The extra line is swallowed by a quote left open on the last line, which then shows.
    lines = chain(islice(text.lines(), options.skip_lines, None), [""])
    line = options.skip_lines + 1
    try:
        for cells in csv.reader(remembered(lines), delimiter=delimiter, skipinitialspace=True):
            if len(spanned) > 1:
                _check_quotes(spanned, delimiter)
                if not options.header and _holds_rows(cells, spanned, delimiter):
                    place = f"{text.name}, line {line}"
                    last = str(line + len(spanned) - 1)
                    raise InputError(build_message(_JOINED_ROWS, place, last, header=True))
            elif _is_padded(spanned[0], delimiter):
                cells = next(csv.reader(spanned, delimiter=delimiter))  # with their padding
            # pandas writes "" for a missing value in a lone column: a row, not a blank line.
            if spanned[0].strip() == '""':
                yield FileLine(line, [None])
            elif spanned[0]:
                yield FileLine(line, cast(list[Value], cells))
            line += len(spanned)
            spanned.clear()
    except csv.Error:
        raise InputError(
            f'{text.name}, line {line}: a quote (") is not closed, or a cell is longer than the '
            f"limit of {limits.CELL_CHARACTERS:,} characters. Close or remove the quote, or "
            "shorten the cell."
        ) from None


def _is_padded(line: str, delimiter: str) -> bool:
    """Whether a cell begins with a space, and none needs it skipped for its quote to be seen."""
    return f"{delimiter} " in delimiter + line and delimiter != " " and ' "' not in line


def _check_quotes(lines: list[str], delimiter: str) -> None:
    """A stray quote would swallow the rows below it. Strict parsing tells it from a line break."""
    unpadded = (re.sub('" +', '"', line) for line in lines)
    next(csv.reader(unpadded, delimiter=delimiter, skipinitialspace=True, strict=True))


def _holds_rows(cells: list[str], lines: list[str], delimiter: str) -> bool:
    """Two stray quotes can pair up. Then each line is a whole row, and the cell is not prose."""
    if len(cells) < 2 or any(line.count(delimiter) != len(cells) - 1 for line in lines):
        return False
    cell = next((each for each in cells if "\n" in each or "\r" in each), " ")
    are_ditto_marks = {cell[0], cell[-1]} <= {delimiter, "\r", "\n"}
    return are_ditto_marks or (" " not in cell and cell.isascii())
