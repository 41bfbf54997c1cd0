"""Narrowing a table to the rows of one node, given as COLUMN=VALUE, COLUMN<=X or COLUMN>X."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from id3.options import Options
from id3.reading.names import end_of_name, find_name
from id3.schema import Column, Kind
from id3.support.arrays import Array
from id3.support.display import show
from id3.support.errors import Cure, InputError, Message, quote, suggest
from id3.support.spelling import Matcher
from id3.tables.conventions import read_as
from id3.tables.dataset import Dataset, TrainingTable

_WHERE = Cure("where")
_COMPARISONS = {
    "<=": np.less_equal,
    ">=": np.greater_equal,
    "<": np.less,
    ">": np.greater,
    "=": np.equal,
}
_SIGN = re.compile("|".join(_COMPARISONS))


class Selection(NamedTuple):
    table_rows: Array
    path: list[str]  # the clauses in words


def select(table: TrainingTable, clauses: Sequence[str], options: Options) -> Selection | None:
    """The rows that pass the clauses, if there are any. Values of one column are alternatives."""
    if not clauses:
        return None
    dataset = table.encode(Options())  # with no bins, so that each row has its own value
    as_fitted = table.encode(options) if options.bins and options.missing == "common" else dataset
    schema = dataset.schema
    passes = np.ones(len(dataset.label), bool)
    wanted: dict[int, list[Array]] = defaultdict(list)
    words: dict[object, str] = {}
    for clause in clauses:
        name, sign, typed = _split(clause, schema.names)
        index = schema.names.index(name)
        column = schema.columns[index]
        if column.left_out:
            raise InputError(
                _about(column, "is left out. Keep it with "), Cure("categorical", name), "."
            )
        if sign != "=" and sign + typed.strip() in column.values:  # a category such as <=30
            sign, typed = "=", sign + typed.strip()
        cells = dataset.cells([index])[0]
        if options.missing == "common":
            counted = as_fitted.cells([index])[0] if column.kind is Kind.NUMERIC else cells
            earlier = [np.logical_or.reduce(each) for i, each in wanted.items() if i != index]
            is_here = np.all([passes, *earlier], axis=0)
            cells = _with_commonest(dataset, column, cells, counted, is_here)
        matches, value = _matches(column, cells, sign, typed)
        if sign == "=":
            wanted[index].append(matches)
            words[index] = (
                f"{words[index]} or {value}" if index in words else f"{show(name)} = {value}"
            )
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
    is_blank = np.isnan(cells) if column.kind is Kind.NUMERIC else cells == column.code_of(None)
    if not (known := is_here & ~is_blank).any():
        return cells
    values, position = np.unique(counted[known], return_inverse=True)
    rows = np.bincount(position, None if dataset.weight is None else dataset.weight[known])
    return np.where(is_blank, values[rows.argmax()], cells)


def _split(clause: str, names: Sequence[str]) -> tuple[str, str, str]:
    matcher = Matcher(names)
    sign = _SIGN.match(clause, end_of_name(clause, matcher, "<=>"))
    if not sign:
        raise InputError(
            _WHERE, f" takes COLUMN=VALUE, COLUMN<=X or COLUMN>X, not {quote(clause)}."
        )
    name = find_name(clause[: sign.start()], names, _WHERE, matcher)
    return name, sign[0], clause[sign.end() :]


def _about(column: Column, fault: str) -> Message:
    return Message(_WHERE, f": {quote(column.name)} {fault}")


def _number(column: Column, typed: str) -> float:
    notation = column.notation
    if (number := notation.read(typed)) is not None and notation.time:
        return number
    if read_as(notation, [typed]).doubtful and ("," in typed or notation.decimal == ","):
        raise InputError(
            _WHERE,
            f": {quote(typed)} could be a fraction or thousands. Leave out the thousands "
            "separator, or add a zero to the fraction.",
        )
    if number is None:
        example = {"": "numbers", "time": "times such as 14:30"}
        what = example.get(notation.time, "dates such as 2024-12-31")
        raise InputError(_about(column, f"holds {what}, not {quote(typed)}."))
    return number


def _matches(column: Column, cells: Array, sign: str, typed: str) -> tuple[Array, str]:
    """Which cells pass, and the value as the table spells it."""
    if column.kind is Kind.NUMERIC and not typed.strip() and sign == "=":
        return np.isnan(cells), show(None)
    if column.kind is Kind.NUMERIC or (
        sign != "=" and column.kind is Kind.NUMBERED and not column.ordered
    ):
        number = _number(column, typed.strip())
        if column.kind is Kind.NUMBERED:
            cells = np.array(column.values, float)[cells]
        return _COMPARISONS[sign](cells, number), typed.strip()
    if sign != "=" and not column.ordered:
        raise InputError(_about(column, "holds categories, so compare it with =."))
    known = [str(value) for value in column.values if value is not None]
    code = column.code_of(Matcher(known).find(typed) or typed.strip() or None)
    if code == len(column.values):
        hint = suggest(typed, known, "values")
        raise InputError(_about(column, f"is never {quote(typed)}. {hint}"))
    in_order = sign == "=" or cells < len(known)  # a blank has no place in the order
    return _COMPARISONS[sign](cells, code) & in_order, show(column.values[code])
