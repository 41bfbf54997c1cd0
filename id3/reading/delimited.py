"""Delimited text: its delimiter, and its records with their line numbers."""

import csv
import re
from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain, dropwhile, islice
from typing import cast

from id3.reading.declared import as_declared, orange_names
from id3.reading.header import COMMENT, Record, find_layout
from id3.reading.source import ReadOptions
from id3.reading.table import TableFile
from id3.reading.text import Text
from id3.support import limits
from id3.support.errors import Cure, InputError, quote
from id3.support.spelling import Matcher
from id3.support.tuning import tuning
from id3.support.values import Value

DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|"}
_SPELT_OUT = DELIMITERS | {"\\t": "\t", "pipe": "|", "space": " "}
_SAMPLE_LINES, _SAMPLE_WIDTH = 40, 2000


def open_delimited(text: Text, options: ReadOptions, known_names: Collection[str]) -> TableFile:
    def sample(skip_comments: bool) -> list[str]:
        with closing(text.lines()) as every:
            lines = islice(every, options.skip_lines, None)
            kept = dropwhile(lambda line: skip_comments and COMMENT.match(line), lines)
            return [line[:_SAMPLE_WIDTH] for line in islice(kept, _SAMPLE_LINES)]

    head = sample(True) or sample(False)
    delimiter = _SPELT_OUT.get(options.delimiter or "", options.delimiter)
    if head and (hint := re.fullmatch(r'"?sep=(.)"?[,;\t|]*\s*', head[0], re.IGNORECASE)):
        delimiter, options = (
            delimiter or hint[1],
            replace(options, skip_lines=options.skip_lines + 1),
        )
    delimiter = delimiter or _detect_delimiter(head, known_names)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"A delimiter is one character, or tab or space; not {quote(delimiter)}.")

    layout = find_layout(text.name, "line", partial(_records, text, delimiter, options), options)
    one_column = len(layout.names) == 1  # then the delimiter was a guess, and tells nothing
    table = replace(layout.table(), delimiter=None if one_column else delimiter)
    if layout.declarations:
        return as_declared(table, layout.declarations, known_names, missing_marks=("?", "~"))
    if marked := orange_names(table):
        return as_declared(*marked, known_names, missing_marks=("?", "~"))
    with text.source.open() as stream:
        is_large = len(stream.read(tuning.small_file_bytes + 1)) > tuning.small_file_bytes
    if is_large and delimiter.isascii() and delimiter != " " and not one_column:
        from id3.reading.arrow_csv import RegularText

        regular = RegularText(text.source, text.codec, delimiter, layout, options.decimal)
        return replace(table, batches=regular.batches, read_quickly=regular.read)
    return table


def _detect_delimiter(head: list[str], known_names: Collection[str]) -> str:
    lines = [line.strip("\r\n") for line in head if line.strip()]
    if lines and Matcher(known_names).find(lines[0].strip('"')):
        return ";"  # one column, whose cells may have decimal commas
    sample = "\n".join(lines)
    present = [each for each in DELIMITERS.values() if each in sample]
    if len(present) < 2:
        return (present or [","])[0]
    import clevercsv

    dialect = clevercsv.Detector().detect(sample, delimiters=present)
    return dialect.delimiter if dialect and dialect.delimiter else present[0]


def _records(text: Text, delimiter: str, options: ReadOptions) -> Generator[Record, None, None]:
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
                    raise InputError(
                        f'{text.name}, line {line}: a quote (") joins the rows down to line '
                        f"{line + len(spanned) - 1} into one. Write out any ditto marks, and "
                        "remove stray quotes; or, if this is one cell, use ",
                        Cure("header", True),
                        ".",
                    )
            elif _is_padded(spanned[0], delimiter):
                cells = next(csv.reader(spanned, delimiter=delimiter))  # with their padding
            # pandas writes "" for a missing value in a lone column: a row, not a blank line.
            if spanned[0]:
                yield line, [None] if spanned[0].strip() == '""' else cast(list[Value], cells)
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
