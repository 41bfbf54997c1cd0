"""Splitting delimited text into rows with Python's csv module, and catching stray quote marks."""

import csv
import re
from collections.abc import Generator, Iterator
from itertools import chain, islice
from typing import cast

from id3.data.cells.values import Value
from id3.data.files.file_rows import FileRow
from id3.data.files.read_options import ReadOptions
from id3.data.files.text import TextFile
from id3.support import limits
from id3.support.errors import InputError, build_message

_JOINED_ROWS = (
    '{}: a quote mark (") joins all the rows down to line {} into one row. Replace any ditto marks '
    "with the values that they stand for, and remove any stray quote marks. If these lines really "
    "are one cell, use {header}."
)


def read_csv_rows(
    text: TextFile, delimiter: str, options: ReadOptions
) -> Generator[FileRow, None, None]:
    """Yield each row of a delimited text file, with its cells and the number of its first line.

    A quote mark that is not closed, or that joins several rows into one, raises InputError.
    """
    lines_of_row: list[str] = []

    def record_lines(lines: Iterator[str]) -> Iterator[str]:
        """Yield each of `lines` unchanged, and also append it to the enclosing function's list
        `lines_of_row`, which collects the original text of the CSV row being parsed.
        """
        for line in lines:
            lines_of_row.append(line)
            yield line

    # A quote that is left open on the last line takes in the extra empty line, and so is noticed.
    lines = chain(islice(text.lines(), options.skip_lines, None), [""])
    number = options.skip_lines + 1
    try:
        for cells in csv.reader(record_lines(lines), delimiter=delimiter, skipinitialspace=True):
            first_line = lines_of_row[0]
            if len(lines_of_row) > 1:
                _check_quotes_are_closed(lines_of_row, delimiter)
                if not options.header and _are_joined_rows(cells, lines_of_row, delimiter):
                    location = f"{text.name}, line {number}"
                    last_number = str(number + len(lines_of_row) - 1)
                    message = build_message(_JOINED_ROWS, location, last_number, header=True)
                    raise InputError(message)
            elif _has_leading_spaces_to_keep(first_line, delimiter):
                cells = next(csv.reader(lines_of_row, delimiter=delimiter))

            if first_line.strip() == '""':
                # This is how pandas writes a missing value in a table with one column.
                yield FileRow(number, [None])
            elif first_line:
                yield FileRow(number, cast(list[Value], cells))
            number += len(lines_of_row)
            lines_of_row.clear()
    except csv.Error:
        raise InputError(
            f'{text.name}, line {number}: a quote (") is not closed, or a cell is longer than the '
            f"limit of {limits.CELL_CHARACTERS:,} characters. Close or remove the quote, or "
            "shorten the cell."
        ) from None


def _has_leading_spaces_to_keep(line: str, delimiter: str) -> bool:
    """Return whether a CSV line has a cell that starts with a space, as in "a, b", and that space
    can be preserved. It cannot if the delimiter is a space, or if the line has a space before a
    quote mark.

    The spaces are kept so that the cells can be copied unchanged to the output.
    """
    return f"{delimiter} " in delimiter + line and delimiter != " " and ' "' not in line


def _check_quotes_are_closed(lines: list[str], delimiter: str) -> None:
    """Raise csv.Error if the `lines` of one multi-line CSV row have an unclosed or stray quote."""
    without_padding = (re.sub('" +', '"', line) for line in lines)
    next(csv.reader(without_padding, delimiter=delimiter, skipinitialspace=True, strict=True))


def _are_joined_rows(cells: list[str], lines: list[str], delimiter: str) -> bool:
    """Return whether `lines`, which were parsed as one CSV row of `cells`, are really separate
    rows that two stray quote marks have joined.

    They are if each line has the delimiters of a whole row, and the quoted text is not prose.
    """
    delimiters_per_row = len(cells) - 1
    if delimiters_per_row < 1 or any(line.count(delimiter) != delimiters_per_row for line in lines):
        return False
    quoted = next((cell for cell in cells if "\n" in cell or "\r" in cell), None)
    if quoted is None:
        return False
    are_ditto_marks = {quoted[0], quoted[-1]} <= {delimiter, "\r", "\n"}
    could_be_prose = " " in quoted or not quoted.isascii()
    return are_ditto_marks or not could_be_prose
