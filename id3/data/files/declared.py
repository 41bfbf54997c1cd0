"""Applying the column types and roles that an ARFF or Orange file declares in its header."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from id3.data.cells.spelling import parse_number
from id3.data.cells.times import normalize_with_pattern
from id3.data.cells.values import Notation, Value, is_number, to_plain_value
from id3.data.columns import identifiers
from id3.data.columns.raw import CellError, RawColumn
from id3.data.files.table import TableFile, errors_located_in
from id3.data.schema import LeftOutReason
from id3.support.errors import did_you_mean, quote

_MANY_ROWS = 30


class Declaration(NamedTuple):
    """What a file's header says about one column."""

    kind: str = ""  # "nominal", "numeric", "string", or nothing
    role: str = ""  # "class", "weight", "aside", or nothing
    values: tuple[str, ...] = ()  # all that it may hold, if they are "listed"
    dates: str = ""  # how they are written, for strptime

    @property
    def zero(self) -> Value:
        """The value that a sparse row leaves out."""
        return next(iter(self.values), 0 if self.kind == "numeric" else None)


def as_declared(
    table: TableFile, declarations: list[Declaration], missing_values: Collection[str] = ()
) -> TableFile:
    """Return the table with its cells read as declared, and with its columns' kinds and roles.

    Cells among `missing_values` are missing, unless the header lists them as a column's values.
    """
    declaration_of = dict(zip(table.names, declarations))

    def read(name: str, column: RawColumn) -> RawColumn:
        declared = declaration_of[name]
        missing = set(missing_values) - set(declared.values)
        with errors_located_in(name, table):
            cells = [None if v in missing else _cell(v, name, declared) for v in column.values]
        is_its_own = declared.dates and not declared.dates.startswith("%Y-%m")
        notation = Notation(dates=declared.dates, minutes=declared.dates.startswith("%M"))
        return replace(column.rewritten(cells), notation=notation if is_its_own else None)

    result = replace(table.rewritten(read), has_header_row=False, head=())
    for (name, column), declared in zip(result.first_columns().items(), declarations):
        listing = "listed" if declared.values else ""
        for word in _kind(name, declared, column), declared.role, listing:
            result.declared[word].append(name)
    return result


def _cell(value: Value, name: str, declared: Declaration) -> Value:
    """Return a cell as its declared type, or raise CellError if it contradicts the header."""
    if not isinstance(value, str):
        return value
    if declared.values and value not in declared.values:
        unlisted = (
            f"{quote(value)} in column {quote(name)} is a value that the header does not list. "
        )
        raise CellError(value, unlisted, did_you_mean(value, declared.values, "values"))
    if declared.kind == "numeric" and is_number(unpadded := re.sub(r"^0+(?=\d)", "", value)):
        return to_plain_value(parse_number(unpadded))
    spelt = normalize_with_pattern(value, declared.dates) if declared.dates else value
    if spelt is None:
        unfit = f"{quote(value)} in column {quote(name)} does not fit the header's date pattern."
        raise CellError(value, unfit, (" Correct the date or the pattern."))
    return spelt


def _kind(name: str, declared: Declaration, column: RawColumn) -> str:
    """Return the declared type, or "" for an identifier or a numeric column that holds words."""
    is_numeric = declared.kind == "numeric"
    if is_numeric and any(isinstance(value, str) for value in column.values):
        return ""
    verdict = identifiers.judge(name, column, is_numeric)
    is_doubted = declared.kind == "string" or _MANY_ROWS <= column.n_rows < 2 * len(column.values)
    is_named = verdict is LeftOutReason.NAME or identifiers.names_a_row(name)
    is_a_key = isinstance(verdict, LeftOutReason) and (is_named or (is_doubted and not is_numeric))
    return "" if is_a_key else declared.kind.replace("string", "nominal")
