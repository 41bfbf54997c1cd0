"""Handle the words that turn up in a column of numbers or dates."""

from dataclasses import replace

from id3.data.cells.values import Notation
from id3.data.columns.raw import CellError, ColumnAndNotes, RawColumn
from id3.data.columns.readings import AlternativeReadings
from id3.support.errors import build_message, plural, quote

# A column that has words and no more distinct values than this is taken to be categorical.
MOST_VALUES_OF_MIXED_CATEGORIES = 4
# These limits on how many values can be mistakes were chosen by judgement.
_SHARE_OF_MISTAKES = 1 / 5
_SHARE_OF_MISTAKES_IN_SHORT_COLUMN = 1 / 2
_MOST_MISTAKES_IN_SHORT_COLUMN = 10
_DASHES = ("-", "--", "–", "—")


def could_be_mistakes(n_unreadable: int, n_readable: int) -> bool:
    """Return whether a column's unreadable values are few enough to be mistakes among its numbers.

    If there are more, they are a sign that the whole column is categorical.
    """
    in_short_column = min(
        n_readable * _SHARE_OF_MISTAKES_IN_SHORT_COLUMN, _MOST_MISTAKES_IN_SHORT_COLUMN
    )
    return n_unreadable <= max(n_readable * _SHARE_OF_MISTAKES, in_short_column)


def convert_to_numbers(
    name: str, readings: AlternativeReadings, convention: str, notation: Notation
) -> ColumnAndNotes:
    """Return the column `name` with its texts replaced by numbers, and a list of notes about
    unreadable cells, which become missing. `readings` holds the column parsed with both decimal
    marks or date orders, and `convention`, such as "," or "dmy", picks one. The format record
    `notation` is stored in the new column.
    """
    expected = "date" if notation.time == "datetime" else notation.time or "number"
    notes = notes_on_unreadable(name, readings.raw, readings.words, expected)
    converted = readings.raw.rewritten(readings.as_numbers(convention))
    return replace(converted, notation=notation), notes


def notes_on_unreadable(name: str, raw: RawColumn, words: list[str], expected: str) -> list[str]:
    """Return a list with one note that tells the user how many cells of the column `raw` were read
    as missing, or [] if none were. It counts the unreadable texts `words`, and cells that hold only
    a dash. `expected` says what the cells should hold, such as "number".

    Dashes are mentioned because in accounts they may mean zero.
    """
    dashes = [value for value in raw.values if isinstance(value, str) and value.strip() in _DASHES]
    texts = words + dashes
    if not texts:
        return []
    cells = f"{plural(raw.count_rows_with(texts), 'cell')} with no {expected}"
    return [
        f"Column {quote(name)} has {cells}, such as {quote(texts[0])}. "
        "Such cells were read as missing values."
    ]


def unreadable_error(name: str, word: str, contents: str, problem: str) -> CellError:
    """Return a CellError for the unreadable text `word` in a column of numbers or dates. Its
    message starts "column `name` holds `contents`, but `word` `problem`", as in "column 'age' holds
    numbers, but 'old' is not a plain number".
    """
    found = f"Column {quote(name)} holds {contents}, but {quote(word)} {problem}"
    template = (
        "{}. Correct the value, or use {numeric} to read such values as missing. To treat each "
        "value as a category, use {categorical}. To leave the column out, use {ignore}."
    )
    return CellError(word, build_message(template, found, numeric=name, categorical=name))
