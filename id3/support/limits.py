"""The sizes past which input is refused. docs/rules.md lists them for users."""

from id3.support.errors import InputError

COLUMNS = 20_000
CLASSES = 10_000
CELL_CHARACTERS = 100_000
LINE_CHARACTERS = 16_000_000
MODEL_BYTES = 256 * 2**20
UNPACKED_BYTES = 1024 * 2**20  # of what is read whole: JSON, or a workbook once unzipped
SHEET_CELLS = 50_000_000
EMPTY_SHEET_CELLS = 10_000_000  # in a sheet that is nearly all empty
ENGINE_DISTINCT_VALUES = 100_000  # in one column
UPLOAD_BYTES = 10 * 2**20


def check(what: str, count: int, nouns: str, limit: int) -> None:
    if count > limit:
        raise InputError(f"{what} has {count:,} {nouns}; the limit is {limit:,}.")
