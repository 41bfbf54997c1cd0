"""Applying the column types and roles that an ARFF or Orange file declares in its header."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from id3.data.cells.date_patterns import normalize_with_pattern
from id3.data.cells.numbers import parse_number
from id3.data.cells.values import Notation, Value, is_number, to_plain_value
from id3.data.columns import identifiers
from id3.data.columns.raw import CellError, RawColumn
from id3.data.files.table import TableFile, errors_located_in
from id3.data.schema import LeftOutReason
from id3.support.errors import did_you_mean, quote

# In a smaller table, a real category can have mostly different values. Chosen by judgement.
_MIN_ROWS_TO_DOUBT_DECLARED_TYPE = 30
_LEADING_ZEROS = re.compile(r"^0+(?=\d)")


class Declaration(NamedTuple):
    """What a file's header says about one column.

    TableFile.declared lists the columns of each kind and each role. It also lists, under the key
    "listed", the columns whose values are given in the header.
    """

    # "nominal", "numeric" or "string", or "" if the type has to be inferred.
    kind: str = ""
    # "class", "weight" or "ignored", or "" for an attribute.
    role: str = ""
    # All the values that the column may hold, if the header lists them.
    values: tuple[str, ...] = ()
    # The strptime pattern of the column's dates, if the header gives one.
    date_pattern: str = ""

    @property
    def sparse_default(self) -> Value:
        """The value of this column in a sparse ARFF row that omits it: the first listed value, 0
        for a numeric column, and otherwise missing.
        """
        if self.values:
            return self.values[0]
        return 0 if self.kind == "numeric" else None


def apply_declarations(
    table: TableFile, declarations: list[Declaration], missing_values: Collection[str] = ()
) -> TableFile:
    """Return a copy of `table` whose columns are converted, as they are read, to the types that an
    ARFF or Orange header declares. `declarations` has one record for each column, with its type and
    its role (such as class or weight). The copy lists both in its `declared` field.

    Cells among `missing_values` are missing, unless the header lists them as a column's values.
    """
    declaration_of = dict(zip(table.names, declarations))

    def convert_column(name: str, column: RawColumn) -> RawColumn:
        """Return `column` with its cells converted to the type that the file's header declares for
        the column `name`. Cells among the enclosing function's `missing_values` become None, unless
        the header lists them as categories.
        """
        declaration = declaration_of[name]
        missing = set(missing_values) - set(declaration.values)
        with errors_located_in(name, table):
            values = [
                None if value in missing else _convert_cell(value, name, declaration)
                for value in column.values
            ]
        return replace(column.rewritten(values), notation=_date_notation(declaration.date_pattern))

    converted = table.with_columns_converted(convert_column)
    converted = replace(converted, has_header_row=False, first_cells=())
    columns = converted.columns_of_first_batch()
    for (name, column), declaration in zip(columns.items(), declarations):
        converted.declared[_type_to_enforce(name, declaration, column)].append(name)
        converted.declared[declaration.role].append(name)
        if declaration.values:
            converted.declared["listed"].append(name)
    return converted


def _date_notation(pattern: str) -> Notation | None:
    """Return a Notation (a record of how a column is written) that stores the strptime `pattern`,
    so that a model can read new dates in that format. Return None for an empty or ISO-style
    pattern, because such dates are always understood.
    """
    if not pattern or pattern.startswith("%Y-%m"):
        return None
    return Notation(dates=pattern, minutes=pattern.startswith("%M"))


def _convert_cell(value: Value, name: str, declaration: Declaration) -> Value:
    """Return a cell of the column `name` converted to its declared type. Raise CellError if the
    value is not among the declared values or does not fit the declared date pattern.
    """
    if not isinstance(value, str):
        return value
    if declaration.values and value not in declaration.values:
        raise CellError(
            value,
            f"{quote(value)} in column {quote(name)} is a value that the header does not list. ",
            did_you_mean(value, declaration.values, "values"),
        )
    if declaration.kind == "numeric":
        unpadded = _LEADING_ZEROS.sub("", value)
        if is_number(unpadded):
            return to_plain_value(parse_number(unpadded))
    if not declaration.date_pattern:
        return value
    date = normalize_with_pattern(value, declaration.date_pattern)
    if date is None:
        raise CellError(
            value,
            f"{quote(value)} in column {quote(name)} does not fit the header's date pattern. "
            "Correct the date or the pattern.",
        )
    return date


def _type_to_enforce(name: str, declaration: Declaration, column: RawColumn) -> str:
    """Return the type to impose on a column of an ARFF or Orange file: "nominal" (categorical),
    "numeric", or "" to infer it from the cells. It is normally the type in the header's
    `declaration`. It is "" if the column looks like an identifier, or is declared numeric but holds
    words.
    """
    if declaration.kind == "numeric" and any(isinstance(value, str) for value in column.values):
        return ""
    if _is_identifier(name, declaration.kind, column):
        return ""
    return "nominal" if declaration.kind == "string" else declaration.kind


def _is_identifier(name: str, declared_kind: str, column: RawColumn) -> bool:
    """Return whether a column is so clearly a row identifier, such as an ID or a person's name,
    that the type declared in the file's header should be overruled.
    """
    is_numeric = declared_kind == "numeric"
    reason = identifiers.find_identifier_reason(name, column, is_numeric)
    if not isinstance(reason, LeftOutReason):
        return False
    if reason is LeftOutReason.NAME or identifiers.may_name_an_identifier(name):
        return True
    if is_numeric:
        return False
    is_large = column.n_rows >= _MIN_ROWS_TO_DOUBT_DECLARED_TYPE
    is_mostly_distinct = len(column.values) > column.n_rows / 2
    return declared_kind == "string" or (is_large and is_mostly_distinct)
