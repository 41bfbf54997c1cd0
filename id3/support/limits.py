"""The sizes past which input is refused. docs/rules.md lists them for users."""

COLUMNS = 20_000
CLASSES = 10_000
CELL_CHARACTERS = 100_000
LINE_CHARACTERS = 16_000_000
MODEL_BYTES = 256 * 2**20
WORKBOOK_BYTES = 1024 * 2**20  # once unzipped
SHEET_CELLS = 50_000_000
ENGINE_DISTINCT_VALUES = 100_000  # in one column
UPLOAD_BYTES = 10 * 2**20
