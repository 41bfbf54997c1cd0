"""Selects the rows that meet the `where` option's conditions, such as Outlook=Sunny."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from id3.core.options import Options
from id3.data.cells.text import TextMatcher
from id3.data.cells.values import UNKNOWN, NotationConflict, Value, is_number
from id3.data.files.name_matching import end_of_name, find_name
from id3.data.schema import Column, ColumnKind, Schema
from id3.data.tables.dataset import Dataset, TrainingTable
from id3.model.condition_text import (
    Comparison,
    ParsedCondition,
    format_comparisons,
    format_values,
    parse_condition,
)
from id3.model.outline.distinctions import encode_table
from id3.support.arrays import Array
from id3.support.display import show
from id3.support.errors import InputError, Suggestion, build_message, did_you_mean, quote

_WHERE = Suggestion("where")
_COMPARE_BY_SIGN = {
    "<=": np.less_equal,
    ">=": np.greater_equal,
    "<": np.less,
    ">": np.greater,
    "=": np.equal,
}
# What a numeric column holds, for each kind of time. The empty kind means ordinary numbers.
_CONTENTS_BY_TIME_KIND = {
    "": "numbers",
    "date": "dates such as 2024-12-31",
    "datetime": "dates such as 2024-12-31",
    "time": "times such as 14:30",
    "duration": "durations such as 1:30:00",
}
_AMBIGUOUS_NUMBER_ADVICE = "Leave out the thousands separator, or add a zero after the decimals."


class Selection(NamedTuple):
    """The rows that meet some conditions, and those conditions as text."""

    table_rows: Array  # the positions of the rows in the table, from 0
    path: list[str]  # one condition for each level of the tree, such as "Outlook = Sunny"


@dataclass
class _RowFilter:
    """One condition, and the rows that meet it."""

    mask: Array  # shape (rows,); true where the row meets the condition
    text: str


def select_rows(table: TrainingTable, clauses: Sequence[str], options: Options) -> Selection | None:
    """Find the rows of `table` that meet `clauses`, which are conditions such as "Outlook=Sunny"
    and "Age<=30". Return a record with the rows' indices and the conditions as text, or None if
    there are no clauses. A row must meet every clause, but several = clauses on one column are
    alternatives. `options` decide how missing values are treated.
    """
    if not clauses:
        return None
    dataset = encode_table(table, Options())  # without bins, so that each row keeps its own number
    binned_dataset = dataset
    if options.max_bins and options.missing == "common":
        binned_dataset = encode_table(table, options)

    # The = clauses of one column share a filter, whose key is the column's index.
    filters: dict[int | str, _RowFilter] = {}
    for clause in clauses:
        index, condition = _parse_clause(clause, dataset.schema)
        column = dataset.schema.columns[index]
        cells = dataset.cells([index])[0]
        if options.missing == "common":
            earlier_masks = [each.mask for key, each in filters.items() if key != index]
            is_at_node = _all_of(earlier_masks, len(cells))
            cells = _replace_missing(dataset, binned_dataset, index, is_at_node)

        if condition.comparisons:
            filters[clause] = _filter_by_comparisons(column, cells, condition)
            continue
        mask, values = _match_any_value(column, cells, condition.values)
        alternatives = " or ".join(map(show, values))
        if condition.is_negated:
            filters[clause] = _RowFilter(~mask, format_values(column.name, values, None, True))
        elif index in filters:
            filters[index].mask |= mask
            filters[index].text += f" or {alternatives}"
        else:
            filters[index] = _RowFilter(mask, f"{show(column.name)} = {alternatives}")

    path = [each.text for each in filters.values()]
    is_selected = _all_of([each.mask for each in filters.values()], len(dataset.label))
    if not is_selected.any():
        raise InputError(
            build_message(
                "No rows have {}. Change or remove a {where} condition.", " and ".join(path)
            )
        )
    return Selection(dataset.table_rows[is_selected], path)


def _parse_clause(clause: str, schema: Schema) -> tuple[int, ParsedCondition]:
    """Parse the text of a condition such as "Age<=30". Return the index of the column that it names
    among the columns of `schema`, and a record of the condition's values or comparisons.
    """
    # A column's name may itself contain a sign. A known name is therefore set aside, and the rest
    # is parsed after a placeholder name.
    matcher = TextMatcher(schema.names)
    name_end = end_of_name(clause, matcher, "<=>")
    if matcher.find(clause[:name_end]):
        condition = parse_condition(f'"name"{clause[name_end:]}')
        condition = condition._replace(column=clause[:name_end])
    else:
        condition = parse_condition(clause)
    if condition.is_name_only:
        raise InputError(
            build_message(
                "{where} needs a condition such as COLUMN=VALUE, COLUMN<=X or COLUMN>X, not {}. "
                "On the command line, put quotation marks around a condition that has < or >.",
                quote(clause),
            )
        )

    name = find_name(condition.column, schema.names, _WHERE)
    index = schema.names.index(name)
    column = schema.columns[index]
    if column.left_out:
        problem = build_message("was left out. To keep it, use {categorical}.", categorical=name)
        raise _column_error(column, problem)
    if len(condition.comparisons) == 1:
        # Textbooks have categories such as <=30, and write age<=30 for them.
        category = "".join(condition.comparisons[0])
        if category in column.values:
            return index, ParsedCondition(name, values=(category,))
    return index, condition


def _filter_by_comparisons(column: Column, cells: Array, condition: ParsedCondition) -> _RowFilter:
    """Apply a parsed condition such as "6 < tenure <= 24" to one column. Return a record with a
    boolean mask of the rows that meet it, and the condition as text. `column` describes the column,
    and `cells` has its number, or the integer that stands for its category, for each row.
    """
    mask = np.ones(len(cells), bool)
    comparisons = []
    for sign, typed_limit in condition.comparisons:
        matches, limit = _compare_cells(column, cells, sign, typed_limit)
        mask &= matches
        comparisons.append(Comparison(sign, show(limit)))
    if condition.or_missing:
        mask |= _is_missing(column, cells)
    return _RowFilter(mask, format_comparisons(column.name, comparisons, condition.or_missing))


def _match_any_value(
    column: Column, cells: Array, typed_values: Sequence[str | None]
) -> tuple[Array, list[Value]]:
    """Return a boolean mask of the `cells` that equal any of the strings in `typed_values`, and a
    list of those values for display, with categories spelled as in the table. A typed value of None
    matches missing cells. `column` describes the column, and `cells` has its number, or the integer
    that stands for its category, for each row.
    """
    mask = np.zeros(len(cells), bool)
    values: list[Value] = []
    for typed in typed_values:
        if typed is None:
            matches, value = _is_missing(column, cells), None
        else:
            matches, value = _compare_cells(column, cells, "=", typed)
        mask |= matches
        values.append(value)
    return mask, values


def _compare_cells(column: Column, cells: Array, sign: str, typed: str) -> tuple[Array, Value]:
    """Compare each cell of a column with the value that the user typed, using the operator `sign`,
    such as "<=". Return a boolean mask of the rows where the comparison is true, and the typed
    value for display. `column` describes the column, and `cells` has its number, or the integer
    that stands for its category, for each row.
    """
    compare = _COMPARE_BY_SIGN[sign]
    if column.kind is ColumnKind.NUMERIC:
        return compare(cells, _read_number(column, typed)), typed
    if sign != "=" and not column.ordered:
        if column.kind is not ColumnKind.NUMBERED:
            raise _column_error(column, "holds categories, so it can be compared only with =.")
        numbers = np.array(column.values, float)[cells]
        return compare(numbers, _read_number(column, typed)), typed

    code = column.reader.codes.get(_read_value(column, typed))
    if code is None:
        known_values = [str(value) for value in column.values if value is not None]
        hint = did_you_mean(typed, known_values, "values")
        raise _column_error(column, f"has no value {quote(typed)}. {hint}")
    mask = compare(cells, code)
    if sign != "=":
        mask &= ~_is_missing(column, cells)  # a missing value has no place in the order
    return mask, column.values[code]


def _replace_missing(
    dataset: Dataset, binned_dataset: Dataset, index: int, is_at_node: Array
) -> Array:
    """Return an array of the cells of column `index` of `dataset`, with missing cells replaced by
    the most common value. That value is found among the rows where the mask `is_at_node` is true.
    For a numeric column it is taken from `binned_dataset`, the same table with its numbers binned
    as the learner bins them.
    """
    column = dataset.schema.columns[index]
    cells = dataset.cells([index])[0]
    is_missing = _is_missing(column, cells)
    is_counted = is_at_node & ~is_missing
    if not is_counted.any():
        return cells
    binned_cells = binned_dataset.cells([index])[0] if column.kind is ColumnKind.NUMERIC else cells
    values, value_of_row = np.unique(binned_cells[is_counted], return_inverse=True)
    weights = None if dataset.weight is None else dataset.weight[is_counted]
    most_common = values[np.bincount(value_of_row, weights).argmax()]
    return np.where(is_missing, most_common, cells)


def _is_missing(column: Column, cells: Array) -> Array:
    """Return a boolean mask that is true for each of `cells` that is missing. If `column` is
    numeric, the cells are floats, and NaN is missing. Otherwise, they are integers that stand for
    categories, and one of these integers means missing.
    """
    if column.kind is ColumnKind.NUMERIC:
        return np.isnan(cells)
    return cells == column.code_of(None)


def _all_of(masks: Sequence[Array], n_rows: int) -> Array:
    """Return a mask that is true for the rows where every one of `masks` is true."""
    return np.all([np.ones(n_rows, bool), *masks], axis=0)


def _read_number(column: Column, typed: str) -> float:
    """Convert the text `typed` to a float, reading it in the way that numbers are written in
    `column`, such as with a decimal comma. A date or a time is converted to seconds. Raise
    InputError if the text is ambiguous or is not such a number.
    """
    notation = column.notation
    # The tree prints 1.200 for a fraction, but a table with decimal commas means 1200 by it.
    if notation.decimal == "," and is_number(typed) and notation.read(typed) != float(typed):
        problem = f"has decimal commas, so {quote(typed)} could be a fraction or thousands."
        raise _column_error(column, f"{problem} {_AMBIGUOUS_NUMBER_ADVICE}")
    number = _read_value(replace(column, kind=ColumnKind.NUMERIC), typed)
    if number is None or number is UNKNOWN:
        contents = _CONTENTS_BY_TIME_KIND[notation.time]
        raise _column_error(
            column, f"holds {contents}, so it cannot be compared with {quote(typed)}."
        )
    return float(number)


def _read_value(column: Column, typed: str) -> Value:
    """Convert the text `typed`, from a user's condition, to the number or category that it would
    mean as a cell of `column`. Raise InputError if it has two possible meanings, such as a date
    whose day and month could be swapped.

    Text in another notation than the table's, such as a threshold that the tree printed, is
    accepted if it has only one possible meaning.
    """
    try:
        return column.reader.read(typed)
    except NotationConflict as conflict:
        if len(conflict.conventions) == 1:
            return column.notation.read(typed)
        if not conflict.conventions:
            advice = "Add a % sign."
        elif column.notation.time:
            advice = "Write the year first, as in 2024-12-31."
        else:
            advice = _AMBIGUOUS_NUMBER_ADVICE
        problem = f"is compared with {quote(typed)}, which has two possible meanings."
        raise _column_error(column, f"{problem} {advice}") from None


def _column_error(column: Column, problem: str) -> InputError:
    """Return an InputError about a row filter that the user gave in the `where` option. Its message
    names the option and the column, and ends with the text `problem`, as in "The column 'Wind'
    holds categories, so it can be compared only with =."
    """
    return InputError(_WHERE, f": The column {quote(column.name)} ", problem)
