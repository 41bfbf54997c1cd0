"""Opening delimited text, such as CSV: choosing the delimiter and the reader."""

import csv
import re
from collections import Counter
from collections.abc import Collection
from contextlib import closing
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import dropwhile, islice

from id3.data.cells.text import TextMatcher
from id3.data.files.csv_rows import read_csv_rows
from id3.data.files.header import COMMENT, find_layout
from id3.data.files.orange import open_orange
from id3.data.files.read_options import ReadOptions
from id3.data.files.table import TableFile
from id3.data.files.text import TextFile
from id3.support.errors import InputError, quote
from id3.support.tuning import tuning

_DELIMITER_BY_NAME = {
    "comma": ",",
    "semicolon": ";",
    "tab": "\t",
    "\\t": "\t",
    "bar": "|",
    "pipe": "|",
    "space": " ",
}
# In a tie the earlier one wins. The comma is last, because it is the most common inside cells.
_DETECTED_DELIMITERS = "\t;|,"
# Excel accepts a first line such as "sep=;" that states the delimiter.
_DELIMITER_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t|]*\s*', re.IGNORECASE)
# How much text is used to detect the delimiter, chosen by judgement.
_SAMPLE_LINES = 40
_SAMPLE_LINE_LENGTH = 2000


def open_delimited(text: TextFile, options: ReadOptions, known_names: Collection[str]) -> TableFile:
    """Open a CSV or similar text file, detecting its delimiter and header, and return a TableFile
    that reads its rows. `known_names` holds a fitted model's column names, which help to recognise
    a file with only one column. It is empty for a training file.
    """
    sample = _sample_lines(text, options.skip_lines, skip_comments=True)
    if not sample:
        sample = _sample_lines(text, options.skip_lines, skip_comments=False)

    delimiter = _DELIMITER_BY_NAME.get(options.delimiter or "", options.delimiter)
    if sample and (declaration := _DELIMITER_DECLARATION.fullmatch(sample[0])):
        delimiter = delimiter or declaration[1]
        options = replace(options, skip_lines=options.skip_lines + 1)
    delimiter = delimiter or _detect_delimiter(sample, known_names)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(
            f"The delimiter cannot be {quote(delimiter)}. Give one character, such as a semicolon, "
            "or the word tab or space."
        )

    read_rows = partial(read_csv_rows, text, delimiter, options)
    layout = find_layout(text.name, "line", read_rows, options)
    if options.header is None and (orange_table := open_orange(layout)):
        return replace(orange_table, delimiter=delimiter)
    if len(layout.names) == 1:
        # The delimiter does not occur, so it is no evidence about the decimal mark.
        return layout.to_table()

    table = replace(layout.to_table(), delimiter=delimiter)
    if not _should_use_arrow(text, delimiter):
        return table
    from id3.data.files.arrow_csv import ArrowCsvReader

    reader = ArrowCsvReader(text, delimiter, layout, options.decimal)
    return replace(table, batches=reader.batches, read_quickly=reader.read)


def _sample_lines(text: TextFile, skip_lines: int, skip_comments: bool) -> list[str]:
    """Return the first few dozen lines of a file, shortened, for detecting its delimiter. The
    first `skip_lines` lines are left out, and so are leading comments if `skip_comments` is true.
    """
    with closing(text.lines()) as all_lines:
        lines = islice(all_lines, skip_lines, None)
        kept = dropwhile(COMMENT.match, lines) if skip_comments else lines
        return [line[:_SAMPLE_LINE_LENGTH] for line in islice(kept, _SAMPLE_LINES)]


def _detect_delimiter(lines: list[str], known_names: Collection[str]) -> str:
    """Return the delimiter (tab, semicolon, bar or comma) that splits the most `lines` into the
    same number of cells. If the first line is one of `known_names`, a fitted model's column names,
    the file has only one column. A semicolon is then returned, so that decimal commas do not split
    its cells.
    """
    if lines and TextMatcher(known_names).find(lines[0].strip().strip('"')):
        return ";"
    best = max(_DETECTED_DELIMITERS, key=partial(_count_equally_long_rows, lines))
    return best if _count_equally_long_rows(lines, best) else ","


def _count_equally_long_rows(lines: list[str], delimiter: str) -> int:
    """Split `lines` at `delimiter`, and return how many rows have the most common number of
    cells. Rows with only one cell are not counted.
    """
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows_by_length = Counter(len(row) for row in rows if len(row) > 1)
    return max(rows_by_length.values(), default=0)


def _should_use_arrow(text: TextFile, delimiter: str) -> bool:
    """Return whether to read a CSV file with pyarrow's faster reader. The file must be large, the
    delimiter must be an ASCII character other than a space, and pyarrow must be installed.
    """
    with text.source.open() as stream:
        is_large = len(stream.read(tuning.small_file_bytes + 1)) > tuning.small_file_bytes
    is_supported = delimiter.isascii() and delimiter != " "
    return is_large and is_supported and find_spec("pyarrow") is not None
