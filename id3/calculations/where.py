"""Narrowing a table to the rows of one node, given as COLUMN=VALUE, COLUMN<=X or COLUMN>X."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from id3.core.options import Options
from id3.data.cells.spelling import TextMatcher
from id3.data.cells.values import UNKNOWN, NotationConflict, Value, is_number
from id3.data.files.table import end_of_name, find_name
from id3.data.schema import Column, ColumnKind
from id3.data.tables.dataset import Dataset, TrainingTable
from id3.model.outline.distinctions import encode_table
from id3.support.arrays import Array
from id3.support.display import show
from id3.support.errors import InputError, Suggestion, build_message, did_you_mean, quote

_WHERE = Suggestion("where")
_COMPARISONS = {
    "<=": np.less_equal,
    ">=": np.greater_equal,
    "<": np.less,
    ">": np.greater,
    "=": np.equal,
}
_EXAMPLES = {"": "numbers", "time": "times such as 14:30", "duration": "durations such as 1:30:00"}
_SAY_WHICH = "Leave out a thousands separator, or add a zero to a fraction."
_SIGN = re.compile("|".join(_COMPARISONS))


class Selection(NamedTuple):
    table_rows: Array
    path: list[str]  # the clauses in words


def select_rows(table: TrainingTable, clauses: Sequence[str], options: Options) -> Selection | None:
    """The rows that pass the clauses, if there are any. Values of one column are alternatives."""
    if not clauses:
        return None
    dataset = encode_table(table, Options())  # with no bins, so that each row has its own value
    as_fitted = dataset
    if options.max_bins and options.missing == "common":
        as_fitted = encode_table(table, options)
    schema = dataset.schema
    passes = np.ones(len(dataset.label), bool)
    wanted: dict[int, list[Array]] = defaultdict(list)
    words: dict[object, str] = {}
    for clause in clauses:
        name, sign, typed = _split(clause, schema.names)
        index = schema.names.index(name)
        column = schema.columns[index]
        if column.left_out:
            fault = build_message("is left out. Keep it with {categorical}.", categorical=name)
            raise _about(column, fault)
        if sign != "=" and sign + typed.strip() in column.values:  # a category such as <=30
            sign, typed = "=", sign + typed.strip()
        cells = dataset.cells([index])[0]
        if options.missing == "common":
            counted = as_fitted.cells([index])[0] if column.kind is ColumnKind.NUMERIC else cells
            earlier = [np.logical_or.reduce(each) for i, each in wanted.items() if i != index]
            is_here = np.all([passes, *earlier], axis=0)
            cells = _with_commonest(dataset, column, cells, counted, is_here)
        matches, value = _matches(column, cells, sign, typed)
        if sign == "=":
            wanted[index].append(matches)
            before = f"{words[index]} or" if index in words else f"{show(name)} ="
            words[index] = f"{before} {value}"
        else:
            passes &= matches
            words[clause] = f"{show(name)} {sign} {value}"
    for alternatives in wanted.values():
        passes &= np.logical_or.reduce(alternatives)
    if not passes.any():
        raise InputError(f"No rows have {' and '.join(words.values())}. Loosen ", _WHERE, ".")
    return Selection(dataset.table_rows[passes], list(words.values()))


def _with_commonest(
    dataset: Dataset, column: Column, cells: Array, counted: Array, is_here: Array
) -> Array:
    """The cells, with each blank given the commonest of `counted` among the rows that are here."""
    is_blank = (
        np.isnan(cells) if column.kind is ColumnKind.NUMERIC else cells == column.code_of(None)
    )
    if not (known := is_here & ~is_blank).any():
        return cells
    values, position = np.unique(counted[known], return_inverse=True)
    rows = np.bincount(position, None if dataset.weight is None else dataset.weight[known])
    return np.where(is_blank, values[rows.argmax()], cells)


def _split(clause: str, names: Sequence[str]) -> tuple[str, str, str]:
    sign = _SIGN.match(clause, end_of_name(clause, TextMatcher(names), "<=>"))
    if not sign:
        usage = "{where} takes COLUMN=VALUE, COLUMN<=X or COLUMN>X, not {}."
        raise InputError(build_message(usage, quote(clause)))
    name = find_name(clause[: sign.start()], names, _WHERE)
    return name, sign[0], clause[sign.end() :]


def _about(column: Column, *fault: str) -> InputError:
    return InputError(_WHERE, f": {quote(column.name)} ", *fault)


def _read(column: Column, typed: str) -> Value:
    """As a new cell is read, or else in the only way that can be, as a printed threshold is."""
    try:
        return column.reader.read(typed)
    except NotationConflict as error:
        if len(error.ways) == 1:
            return column.notation.read(typed)
        suggestion = "Write the year first." if column.notation.time else _SAY_WHICH
        if not error.ways:
            suggestion = "Add a % sign."
        raise _about(column, f"leaves {quote(typed)} in doubt. {suggestion}") from None


def _number(column: Column, typed: str) -> float:
    notation = column.notation
    # In a table of decimal commas, a tree's 1.200 is not the table's.
    if notation.decimal == "," and is_number(typed) and notation.read(typed) != float(typed):
        doubt = f"has decimal commas, so {quote(typed)} could be a fraction or thousands. "
        raise _about(column, doubt, _SAY_WHICH)
    number = _read(replace(column, kind=ColumnKind.NUMERIC), typed)
    if number is None or number is UNKNOWN:
        what = _EXAMPLES.get(notation.time, "dates such as 2024-12-31")
        raise _about(column, f"holds {what}, not {quote(typed)}.")
    return float(number)


def _matches(column: Column, cells: Array, sign: str, typed: str) -> tuple[Array, str]:
    """Which cells pass, and the value as the table spells it."""
    if column.kind is ColumnKind.NUMERIC and not typed.strip() and sign == "=":
        return np.isnan(cells), show(None)
    compares_ratings = sign != "=" and column.kind is ColumnKind.NUMBERED and not column.ordered
    if column.kind is ColumnKind.NUMERIC or compares_ratings:
        number = _number(column, typed.strip())
        if column.kind is ColumnKind.NUMBERED:
            cells = np.array(column.values, float)[cells]
        return _COMPARISONS[sign](cells, number), typed.strip()
    if sign != "=" and not column.ordered:
        raise _about(column, "holds categories, so compare it with =.")
    known = [str(value) for value in column.values if value is not None]
    code = column.reader.codes.get(_read(column, typed), len(column.values))
    if code == len(column.values):
        hint = did_you_mean(typed, known, "values")
        raise _about(column, f"is never {quote(typed)}. {hint}")
    in_order = sign == "=" or cells < len(known)  # a blank has no place in the order
    return _COMPARISONS[sign](cells, code) & in_order, show(column.values[code])
