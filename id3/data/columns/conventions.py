"""Choose a column's convention: its decimal mark, or the order of day and month in its dates.

One cell may not show the convention: 1,234 and 1/2/2024 each have two meanings. The choice comes
from the user, the column's other cells, the table's other columns or the file's delimiter, in that
order. If none of them settles it, the user is asked.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from id3.data.cells.values import DECIMAL_MARKS, Value
from id3.data.columns.raw import CellError
from id3.data.columns.readings import (
    AlternativeReadings,
    native_numbers,
    rows_needed_as_evidence,
)
from id3.support.errors import Suggestion, build_message, quote

# The decimal mark that files with each delimiter usually have.
DECIMAL_MARK_BY_DELIMITER = {",": ".", ";": ","}
# Beside 950, the text 1.200 may well mean 1200. A number without a mark raises this doubt if it
# is above these limits. The delimiter's usual mark is trusted more, so its limit is higher.
_LARGEST_HARMLESS_NUMBER = 9
_LARGEST_HARMLESS_NUMBER_WITH_USUAL_MARK = 99


class ReadingHints(NamedTuple):
    """What is known about a column apart from its own cells. A table in memory has no hints."""

    decimal: str | None = None  # The user's choice of decimal mark.
    dates: str | None = None  # The user's choice of date order.
    case: str | None = None  # The user's choice for values that differ only in case.
    delimiter: str | None = None  # The delimiter of the file.
    # Returns the conventions that the table's columns clearly show.
    evidence: Callable[[], set[str]] = set
    # Whether to stop and ask about letter case. A fit in memory may be one of many in a
    # cross-validation, so it continues if it can.
    can_ask: bool = False


def choose_convention(name: str, readings: AlternativeReadings, hints: ReadingHints) -> str:
    """Return the decimal mark ("." or ",") or date order ("dmy" or "mdy") for the column `name`, or
    "" if it makes no difference. `readings` holds the cells parsed both ways. `hints` holds the
    user's options and evidence from the rest of the file. Raise CellError if the choice is unclear,
    or if a cell contradicts it.
    """
    if readings.mixes_conventions:
        raise _mixed_conventions_error(name, readings)
    convention = hints.decimal if readings.conventions == DECIMAL_MARKS else hints.dates
    if not convention:
        convention = _convention_from_own_cells(readings)
    if not convention and readings.ambiguous:
        convention = _convention_from_table(readings, hints)
        if not convention:
            raise ambiguity_error(name, readings.ambiguous[0], readings.conventions)
    if convention in readings.counterexamples:
        others = [other for other in readings.conventions if other != convention]
        raise ambiguity_error(name, readings.counterexamples[convention][0], others)
    return convention


def _convention_from_own_cells(readings: AlternativeReadings) -> str:
    """Return the decimal mark or date order that a column's own cells prove, or "" if too few cells
    show it. For example, 31/1/2024 can only be "dmy". `readings` holds the column's cells parsed
    both ways.
    """
    n_ambiguous = readings.raw.count_rows_with(readings.ambiguous) if readings.ambiguous else 0
    proven = readings.proven_conventions(rows_needed_as_evidence(n_ambiguous))
    return proven.pop() if proven else ""


def _convention_from_table(readings: AlternativeReadings, hints: ReadingHints) -> str:
    """Guess the decimal mark or date order of an ambiguous column from the file's other columns and
    its delimiter, which `hints` describes. Return a string such as "," or "dmy", or "" if they do
    not settle it. `readings` holds the column's cells parsed both ways.
    """
    shown = hints.evidence() & set(readings.conventions)
    of_other_columns = shown.pop() if len(shown) == 1 else ""
    if readings.conventions == DECIMAL_MARKS:
        return _likely_decimal_mark(readings, of_other_columns, hints.delimiter)
    return of_other_columns


def _likely_decimal_mark(
    readings: AlternativeReadings, mark_of_other_columns: str, delimiter: str | None
) -> str:
    """Guess the decimal mark, "." or ",", of a column with ambiguous numbers such as 1,234. Return
    "" if it stays unclear. The evidence is the decimal mark of the table's other columns, and then
    the file's delimiter. `readings` holds the column's cells parsed with both marks.
    """
    usual_mark = DECIMAL_MARK_BY_DELIMITER.get(delimiter or "", "")
    written_mark = "." if "." in readings.ambiguous[0] else ","
    if mark_of_other_columns:
        is_contradicted = mark_of_other_columns == "," and written_mark == usual_mark == "."
        return "" if is_contradicted else mark_of_other_columns
    if written_mark == "," and usual_mark != ",":
        return usual_mark
    if usual_mark and usual_mark != written_mark:
        return ""
    limit = _LARGEST_HARMLESS_NUMBER_WITH_USUAL_MARK if usual_mark else _LARGEST_HARMLESS_NUMBER
    return "" if _largest_number_lacks_mark(readings, written_mark, limit) else written_mark


def _largest_number_lacks_mark(readings: AlternativeReadings, mark: str, limit: int) -> bool:
    """Return whether a column's largest number is above `limit` and is written without `mark`, when
    `mark` is read as the decimal mark. That suggests that it really separates thousands, as in a
    column with 950 and 1.200. `readings` holds the cells parsed with both marks.
    """
    sizes = {text: abs(number or 0) for text, number in readings.numbers[mark].items()}
    sizes_with_mark = [size for text, size in sizes.items() if mark in text]
    # A spreadsheet stores such numbers as numbers, even where it leaves 1.200 as text.
    hundreds = [number for number in native_numbers(readings.raw.values) if 100 <= number < 1000]
    return max([*sizes.values(), *hundreds]) > max([limit, *sizes_with_mark])


def _mixed_conventions_error(name: str, readings: AlternativeReadings) -> CellError:
    """Return the error for a column whose cells use both decimal marks, or both date orders."""
    rarer, usual = sorted(readings.counterexamples.values(), key=len)
    both = f"{quote(rarer[0])} and {quote(usual[0])} in column {quote(name)}"
    what = "decimal marks" if readings.conventions == DECIMAL_MARKS else "orders of day and month"
    return CellError(rarer[0], f"{both} have different {what}. Write them in the same way.")


def ambiguity_error(name: str, text: Value, conventions: Sequence[str]) -> CellError:
    """Return a CellError that asks the user for the decimal mark or date order of the cell `text`
    in the column `name`. `conventions` lists the marks or orders (such as "," or "dmy") that can
    read the cell. Two mean that it is ambiguous, and one means that it differs from the rest of its
    column.
    """
    is_number = conventions[0] in DECIMAL_MARKS
    option = "decimal" if is_number else "dates"
    suggestions = [Suggestion(option, convention) for convention in conventions]
    cell = f"{quote(text)} in column {quote(name)}"
    if len(conventions) == 2:
        meanings = "a fraction or thousands" if is_number else "day first or month first"
        message = build_message("{} could be {}. Use {} or {}.", cell, meanings, *suggestions)
        return CellError(text, message)
    problem = {
        ",": "is not a number if '.' is the decimal mark",
        ".": "is not a number if ',' is the decimal mark",
        "mdy": "is not a date if the day comes first",
        "dmy": "is not a date if the month comes first",
    }[conventions[0]]
    template = "{} {}. Correct the value. If the whole column is written like it, use {}."
    return CellError(text, build_message(template, cell, problem, *suggestions))
