"""Finding the header among the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from statistics import multimode

from id3.data.files.file_rows import FileRow, RowReader, skip_empty_rows, texts_by_column
from id3.data.files.first_row import first_row_looks_like_data, missing_header_error
from id3.data.files.layout import Layout
from id3.data.files.read_options import ReadOptions
from id3.support import limits
from id3.support.errors import InputError, build_message, plural, quote

# A # directly before a delimiter is the name of a column, not a comment.
COMMENT = re.compile(r"(#|//)[^,;\t|]|#\s*$")
_LINE_BREAK = re.compile("\r\n?|\n")

# These limits were chosen by judgement.
_ROWS_EXAMINED = 50
_MAX_COMMENT_LINES = 1000
# With fewer rows, a header cannot be told from data by comparing it with the rows below.
_MIN_ROWS_TO_COMPARE = 3


def find_layout(
    file_name: str, row_word: str, read_rows: RowReader, options: ReadOptions
) -> Layout:
    """Find the header of a text file or sheet, below any comments and titles. Return a Layout
    record with the column names and the line at which the data starts. `read_rows()` yields the
    file's rows from the top. `row_word` is what messages call a row: "line" in a text file, and
    "row" in a sheet.
    """
    notes: list[str] = []
    with closing(read_rows()) as all_rows:
        rows = skip_empty_rows(_check_column_limit(file_name, row_word, all_rows), notes=[])
        first_rows = _first_rows_below_comments(rows, options, notes)
    if not first_rows:
        raise InputError(
            f"{file_name} is empty. A table needs a row of column names, followed by one row for "
            "each example."
        )

    usual_n_cells = max(multimode(row.n_non_empty for row in first_rows))
    while len(first_rows) > 1 and _is_title(first_rows[0], first_rows[1], usual_n_cells, options):
        title = first_rows.pop(0)
        text = quote("".join(title.texts))
        notes.append(f"Skipped {row_word} {title.number}, because it looks like a title: {text}.")

    if options.header is False:
        width = min(max(row.width for row in first_rows), len(first_rows[0].cells))
        names = {position: _default_name(position) for position in range(width)}
        first_data_line = first_rows[0].number
    else:
        names = _names_from_header(file_name, row_word, first_rows)
        first_data_line = _first_line_below_header(first_rows, len(names), row_word)
    return Layout(
        file_name=file_name,
        row_word=row_word,
        read_rows=read_rows,
        first_rows=first_rows,
        names=names,
        first_data_line=first_data_line,
        notes=notes,
    )


def _check_column_limit(
    file_name: str, row_word: str, rows: Iterable[FileRow]
) -> Iterator[FileRow]:
    """Yield `rows` unchanged, but raise InputError at a row that has more cells than id3's limit on
    columns. The message gives `file_name` and `row_word`, which is "line" or "row".
    """
    for row in rows:
        location = f"{file_name}, {row_word} {row.number}"
        limits.check(location, len(row.cells), "columns", limits.COLUMNS)
        yield row


def _first_rows_below_comments(
    rows: Iterator[FileRow], options: ReadOptions, notes: list[str]
) -> list[FileRow]:
    """Return the first few dozen rows of a file, without the comment lines at its top. If any
    comments are skipped, add a note to `notes`.

    A line that starts with # is kept if it seems to be the header, as NumPy writes it, or an
    example.
    """
    comments, first_rows = _split_off_comments(rows)
    if not first_rows:  # Every row starts with #, as in a column of colours.
        return comments[:_ROWS_EXAMINED]

    if comments and comments[-1].width == first_rows[0].width:
        if options.header is False:
            if not comments[-1].text_at(0).startswith(("# ", "// ")):
                return comments + first_rows
        elif options.header or _may_lack_header(first_rows):
            first_rows.insert(0, comments.pop())
    if comments:
        notes.append(f"Skipped {plural(len(comments), 'comment line')} above the table.")
    return first_rows


def _split_off_comments(rows: Iterator[FileRow]) -> tuple[list[FileRow], list[FileRow]]:
    """Return two lists: the leading rows that start with # or //, and the next few dozen rows."""
    comments: list[FileRow] = []
    for row in islice(rows, _MAX_COMMENT_LINES):
        first_text = row.text_at(0)
        continues_comment = bool(comments) and first_text == "#"
        if not (COMMENT.match(first_text) or continues_comment):
            return comments, list(islice(chain([row], rows), _ROWS_EXAMINED))
        comments.append(row)
    return comments, []


def _may_lack_header(rows: list[FileRow]) -> bool:
    """Return whether the first of a file's `rows` might be data and not a header. That is so if it
    resembles the rows below it, or if there are too few rows or columns to compare.
    """
    if len(rows) < _MIN_ROWS_TO_COMPARE or rows[0].width == 1:
        return True
    return first_row_looks_like_data(texts_by_column(rows))


def _is_title(row: FileRow, next_row: FileRow, usual_n_cells: int, options: ReadOptions) -> bool:
    """Return whether `row` is a title above a table: a row with only one non-empty cell, in a file
    whose rows usually have more (`usual_n_cells`). In a doubtful case, an empty line before
    `next_row`, the next non-empty row, marks it as a title.
    """
    if row.n_non_empty != 1 or usual_n_cells <= 1:
        return False
    if len(row.cells) == 1:
        return True
    # A spreadsheet pads a title with empty cells. The row could then also be an example with
    # missing values, or the header of two columns of which one has no name.
    if options.header is False:
        return False
    is_followed_by_empty_line = next_row.number > row.number + 1
    return usual_n_cells > 2 or is_followed_by_empty_line


def _names_from_header(file_name: str, row_word: str, rows: list[FileRow]) -> dict[int, str]:
    """Return a dict from each column's position to its name in the header, which is the first of
    `rows`. Raise InputError if a name is repeated. `file_name` and `row_word` ("line" or "row") are
    for that message.

    A column that has values but no name gets a name such as column3. An empty column is left out.
    """
    header = rows[0]
    columns = texts_by_column(rows)[: len(header.cells)]
    names = {
        position: texts[0] or _default_name(position)
        for position, texts in enumerate(columns)
        if any(texts)
    }
    if names and len(set(names.values())) == len(names):
        return names
    if not names or first_row_looks_like_data(columns):
        raise missing_header_error(file_name, columns, " Otherwise, give each column its own name.")
    name, n_columns = Counter(names.values()).most_common(1)[0]
    template = (
        "{}: {} columns have the duplicate name {}. Give each column its own name. If this row is "
        "an example and not a header, use {header}."
    )
    location = f"{file_name}, {row_word} {header.number}"
    raise InputError(build_message(template, location, str(n_columns), quote(name), header=False))


def _default_name(position: int) -> str:
    """Return the name for an unnamed column at a zero-based position, such as "column1" for 0."""
    return f"column{position + 1}"


def _first_line_below_header(rows: list[FileRow], n_columns: int, row_word: str) -> int:
    """Return the line number at which a table's data starts. `rows` holds the file's first
    non-empty rows, starting with the header. `row_word` is "line" for a text file, whose header may
    span several lines, and "row" for a sheet.

    Empty lines below the header are passed over, except in a table with one column, where they
    are missing values.
    """
    if len(rows) > 1 and n_columns > 1:
        return rows[1].number
    header = rows[0]
    n_lines = 1
    if row_word == "line":  # In a text file, a quoted name can take up several lines.
        n_lines += sum(len(_LINE_BREAK.findall(str(cell))) for cell in header.cells)
    return header.number + n_lines
