"""The limits on the size of id3's inputs. The manual lists them for users."""

from id3.support.errors import InputError

COLUMNS = 20_000
CLASSES = 10_000
CELL_CHARACTERS = 100_000
LINE_CHARACTERS = 16_000_000
MODEL_BYTES = 256 * 2**20
UNPACKED_BYTES = 1024 * 2**20  # For a file that is read whole: JSON, or an unzipped workbook.
SHEET_CELLS = 50_000_000
EMPTY_SHEET_CELLS = 10_000_000  # For a sheet that is nearly all empty.
ENGINE_DISTINCT_VALUES = 100_000  # In one column of a streamed table.
UPLOAD_BYTES = 10 * 2**20  # For one request to the calculator.

# A table with no more rows than this is treated as a textbook exercise. It has too few rows for
# statistical checks, such as an estimate of the accuracy. The limit was chosen by judgement.
ROWS_IN_AN_EXERCISE = 40


def check(what: str, count: int, nouns: str, limit: int) -> None:
    """Raise an InputError if `count` exceeds `limit`. `what` names the input and `nouns` names the
    things counted, as in "The table has 30,000 columns; the limit is 20,000."
    """
    if count > limit:
        raise InputError(f"{what} has {count:,} {nouns}; the limit is {limit:,}.")
