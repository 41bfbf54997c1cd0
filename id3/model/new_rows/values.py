"""Read the values of one column of new rows, using what training learned about that column."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from id3.data.cells.values import DECIMAL_MARKS, UNKNOWN, NotationConflict, Value
from id3.data.columns.bulk_parsing import read_in_bulk
from id3.data.columns.conventions import DECIMAL_MARK_BY_DELIMITER, ambiguity_error
from id3.data.columns.raw import CellError, RawColumn
from id3.data.columns.readings import read_with_both_conventions
from id3.data.schema import Column, ColumnKind
from id3.support.arrays import Array
from id3.support.errors import InputError, Suggestion, build_message, quote


class EncodedValues(NamedTuple):
    """One column of new rows in the tree's terms. Row i has the value `values[codes[i]]`."""

    values: Array  # The category code, or the number, of each distinct value.
    is_unknown: Array | None  # Which distinct values are no listed category or no number, if any.
    codes: Array  # The position of each row's value among the distinct values.


def encode_values(column: Column, raw: RawColumn) -> EncodedValues:
    """Encode `raw`, a column of new cells, as numbers: each category becomes its index in the
    training `column`, and numeric cells are parsed. Return a record of three arrays: the number for
    each distinct cell, a mask of the distinct cells that were not recognized (or None), and each
    row's index into those two.
    """
    raw, values = read_values(column, raw)
    if isinstance(values, np.ndarray):
        return EncodedValues(values, None, raw.codes)

    is_unknown = None
    if UNKNOWN in values:
        is_unknown = np.array([value is UNKNOWN for value in values])
    if column.kind is ColumnKind.NUMERIC:
        encoded = np.array([None if value is UNKNOWN else value for value in values], float)
    else:
        code_of = column.reader.codes
        unknown_code = len(column.values)
        dtype = np.min_scalar_type(unknown_code)
        encoded = np.array([code_of.get(value, unknown_code) for value in values], dtype)
    return EncodedValues(encoded, is_unknown, raw.codes)


def read_values(
    column: Column, raw: RawColumn, delimiter: str | None = None
) -> tuple[RawColumn, list[Value] | Array]:
    """Interpret `raw`, a column of new cells, in the same way as the training `column` was read.
    Return (`raw`, the meaning of each of its distinct cells). A meaning is a category, a number,
    None for a missing value, or the constant UNKNOWN if the cell is not recognized. The file's
    `delimiter` is a hint about the decimal mark.

    The returned `raw` may have its distinct cells regrouped, and the meanings follow that order.
    """
    notation = column.notation
    # A file reader may already have converted the values, such as 0.5% to 0.5. They must not be
    # checked a second time for a unit that they no longer show.
    is_converted = (
        raw.notation is not None
        and raw.notation.unit == notation.unit
        and raw.notation.time == notation.time
    )
    needs_checks = not is_converted and (notation.time or notation.unit == "%")
    if column.kind is ColumnKind.NUMERIC and not needs_checks:
        numbers = read_in_bulk(raw, notation.decimal or ".") or raw
        if isinstance(numbers.values, np.ndarray):
            return raw, numbers.values

    raw = raw.listed()
    if column.kind is ColumnKind.TEXT:
        if is_converted:
            column = replace(column, keeps_case=True)
        return raw, list(map(column.reader.read, raw.values))

    read = _with_decimal_mark(column, raw, delimiter).reader.read
    try:
        if is_converted and (notation.unit or notation.time):
            return raw, [read(value) if isinstance(value, str) else value for value in raw.values]
        return raw, list(map(read, raw.values))
    except NotationConflict as conflict:
        raise _notation_error(column, conflict) from None


def _notation_error(column: Column, conflict: NotationConflict) -> InputError:
    """Return an InputError for a new cell whose format conflicts with the training `column`, such
    as a date in another order or a percentage without its % sign. `conflict` is the exception that
    was raised when the cell was read.
    """
    cell = conflict.cell
    has_a_date_pattern = "%" in column.notation.convention
    if has_a_date_pattern:
        message = "{} in column {} does not fit training's date pattern. Correct it, or use {}."
        suggestion = Suggestion(
            "dates", conflict.conventions[0] if len(conflict.conventions) == 1 else ...
        )
        return CellError(cell, build_message(message, quote(cell), quote(column.name), suggestion))
    if conflict.conventions:
        return ambiguity_error(column.name, cell, conflict.conventions)
    return CellError(
        cell,
        f"Column {quote(column.name)} held percentages in training, so {cell} could mean {cell}% "
        "or a fraction of 1. Write the % sign. A spreadsheet keeps it if you save it as CSV.",
    )


def _with_decimal_mark(column: Column, raw: RawColumn, delimiter: str | None) -> Column:
    """Return `column`, the description of a training column, with the decimal mark ("." or ",") to
    use for reading the new cells in `raw`. The mark comes from training or, if training had none,
    from the new file's `delimiter`.

    The other values never change the mark, so each row is read the same way in any file. But if
    they contradict it, an ambiguous value such as 1,200 raises an InputError.
    """
    notation = column.notation
    file_mark = DECIMAL_MARK_BY_DELIMITER.get(delimiter or "", "")
    has_commas = any("," in value for value in raw.values if isinstance(value, str))
    if notation.time or not (has_commas or file_mark == ","):
        return column
    if notation.decimal and file_mark in ("", notation.decimal):
        return column

    readings = read_with_both_conventions(raw, DECIMAL_MARKS, notation.read_as)
    ambiguous_commas = [text for text in readings.ambiguous if "," in text]
    ambiguous_points = [text for text in readings.ambiguous if "." in text]
    if notation.decimal:
        # The delimiter suggests the other mark, so some value must settle which one is right.
        unresolved = [] if readings.counterexamples else ambiguous_commas
    else:
        suggests_commas = "." in readings.counterexamples or (
            file_mark == "," and not readings.counterexamples
        )
        unresolved = ambiguous_points if suggests_commas else []
    if unresolved:
        raise ambiguity_error(column.name, unresolved[0], DECIMAL_MARKS)
    if not ambiguous_commas or (ambiguous_points and file_mark == ","):
        return column
    return replace(column, notation=replace(notation, decimal=notation.decimal or file_mark))
