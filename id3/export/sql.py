"""The tree as one SQL expression."""

import math
import re
from collections.abc import Sequence
from typing import Any

from id3.conditions import Condition, Interval, NoneOf, Threshold, paths_from_the_bottom
from id3.export.dialects import Dialect, Reading, find_dialect
from id3.model import Fitted, find_class, model_of
from id3.schema import Column, Kind
from id3.support import progress
from id3.support.display import show_time
from id3.support.errors import Cure
from id3.support.spelling import MISSING_MARKS, folded
from id3.support.times import DAY
from id3.support.values import Value

_LONGEST_CHAIN = 50
_BITS = {"true": "1", "false": "0"}


@progress.shown("Writing SQL")
def export_sql(model: Fitted, dialect: str = "sqlite", proba: Any = None) -> str:
    """A CASE for a SELECT list: what `predict` gives, or the probability of the class `proba`.

    The CASE is flat, as databases limit nesting. Each node comes after those below it, so a row
    with no branch to take falls through to the node where it stopped.
    """
    model, sql = model_of(model), find_dialect(dialect)
    classes, tree = model.schema.classes, model.tree
    if proba is not None:
        scores = model.probability_of(find_class(proba, classes, Cure("proba")))
        answers = list(map(sql.literal, scores.tolist()))
    else:
        is_mixed = len({isinstance(label, str) for label in classes}) > 1  # a CASE has one type
        labels = [sql.literal(str(label) if is_mixed else label) for label in classes]
        answers = [labels[label] for label in model.label.tolist()]

    columns = [model.schema.columns[index] for index in tree.tested_columns]
    cells = {column.name: _cell(column, sql) for column in columns}
    parent = tree.parent.tolist()
    cases = [
        f"  WHEN {_all_of(terms)} THEN {answers[node]}"
        for node, terms in paths_from_the_bottom(model, lambda c: cells[c.column.name].meets(c))
        if node and answers[node] != answers[parent[node]]
    ]
    whole = answers[0]
    if cases:
        refusals = [f"  WHEN {case}" for cell in cells.values() if (case := cell.refusal())]
        whole = "\n".join(["CASE", *refusals, *cases, f"  ELSE {answers[0]}", "END"])
    return whole if proba is None else sql.double.format(whole)


class _Cell:
    """The tests of one column. This one holds text or booleans."""

    def __init__(self, column: Column, sql: Dialect) -> None:
        self.column, self.sql, self.name = column, sql, sql.column(column.name)
        self.text = sql.text.format(self.name)
        words = [str(value) for value in column.values if value is not None]
        lowered = {word.lower() for word in words}
        self._is_boolean = len(lowered) == len(words) and lowered <= set(_BITS)
        # A collation may take two of these for one.
        self._is_fine = len(set(map(folded, words))) < len(words) or not "".join(words).isascii()

    def meets(self, condition: Condition) -> str:
        assert not isinstance(condition, Interval)
        filled = [value for value in condition.values if value is not None]
        tests = [self.is_in(filled)] if filled else []
        is_listed = _any_of(tests + [self.is_missing()] * (None in condition.values) or ["1 = 0"])
        return self.sql.unless.format(is_listed) if isinstance(condition, NoneOf) else is_listed

    def is_missing(self) -> str:
        if self.column.kind is Kind.TEXT:
            return f"({self.name} IS NULL OR {self.text} = '')"
        is_marked = self._among(f"LOWER(TRIM({self.text}))", sorted(MISSING_MARKS))
        return f"({self.name} IS NULL OR {is_marked})"

    def is_in(self, values: Sequence[Value]) -> str:
        words = list(map(str, values))
        if self._is_boolean:  # the column's type may be boolean, integer or text
            words = [each for word in words for each in (word.lower(), _BITS[word.lower()])]
            return self._among(f"LOWER({self.text})", words)
        if self.sql.name == "sqlite":
            longer = (each for word in words for each in _as_timestamps(word))
            words += [each for each in longer if each not in self.column.values]
        return self._among(self.sql.exact.format(self.name) if self._is_fine else self.name, words)

    def refusal(self) -> str:
        """The case that raises an error for a cell that `predict` might read and SQL cannot."""
        return ""

    def _among(self, cell: str, values: Sequence[Value]) -> str:
        listed = ", ".join(map(self.sql.literal, values))
        return f"{cell} IN ({listed})" if values[1:] else f"{cell} = {listed}"


class _Number(_Cell):
    """A column of numbers, dates or times, which the database may hold as text."""

    def __init__(self, column: Column, sql: Dialect) -> None:
        super().__init__(column, sql)
        notation, self._digits = column.notation, self.name
        self.reading = {"": sql.number, "time": sql.clock}.get(notation.time, sql.moment)
        changes = [(notation.unit, "")] * bool(notation.unit)
        changes += [(",", ".")] * (notation.decimal == ",")
        if changes and sql.fail:
            self._digits = self.text
            for old, new in changes:
                self._digits = f"REPLACE({self._digits}, {sql.literal(old)}, '{new}')"
        elif notation.decimal == ",":  # uncast, a column of text is refused, and 1.200 not misread
            self.reading = Reading("{0}", "{0}", self.reading.mistaken_for, self.reading.is_read)
        self.value = self.reading.cell.format(self._digits)

    def meets(self, condition: Condition) -> str:
        if not isinstance(condition, Interval):
            return super().meets(condition)
        above, at_most, mistaken_for = condition.above, condition.at_most, self.reading.mistaken_for
        terms = [self._compared(t, is_low) for t, is_low in ((above, True), (at_most, False)) if t]
        terms = terms or [f"{self.value} = {self.value}"]  # false for NULL and, in some, NaN
        low, high = above.value if above else -math.inf, at_most.value if at_most else math.inf
        if mistaken_for is not None and low < mistaken_for <= high:
            terms.append(self.reading.is_read.format(self._digits))
        within = _all_of(terms)
        return _any_of([within, self.is_missing()]) if condition.or_missing else within

    def is_in(self, values: Sequence[Value]) -> str:
        terms = [self._among(self.value, values)]
        if self.reading.mistaken_for in values:
            terms.append(self.reading.is_read.format(self._digits))
        return _all_of(terms)

    def refusal(self) -> str:
        sql, name, notation = self.sql, self.name, self.column.notation
        if not sql.fail:
            return ""
        doubt = f"{self.reading.is_unread.format(self._digits)} AND {sql.has_digits.format(name)}"
        if notation.decimal == ",":  # a point may mark thousands
            doubt += f" OR {sql.is_text.format(name)} AND {self.text} LIKE '%.%'"
        if notation.unit:  # an accountant's $- is no blank
            doubt += f" OR TRIM({self._digits}) = '-' AND TRIM({self.text}) <> '-'"
        wanted = f"an ISO {notation.time}" if notation.time else "a plain number"
        message = sql.literal(f"id3: {self.column.name} must be {wanted}, not ")
        return sql.fail.format(name, message, doubt)

    def _compared(self, threshold: Threshold, is_low: bool) -> str:
        sign, bound = ">" if is_low else "<=", threshold.value
        if threshold.time == "date":  # a column of dates ignores the hour
            sign, bound = ">=" if is_low else "<", (bound // DAY + 1) * DAY
        literal = self.sql.literal(show_time(bound, threshold.time) if threshold.time else bound)
        return f"{self.value} {sign} {self.reading.threshold.format(literal)}"


def _cell(column: Column, sql: Dialect) -> _Cell:
    return (_Number if column.kind in (Kind.NUMBERED, Kind.NUMERIC) else _Cell)(column, sql)


def _as_timestamps(word: str) -> list[str]:
    """SQLite has no type for a date, so pandas and SQLAlchemy store one as longer text."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", word):
        return [f"{word} 00:00:00", f"{word} 00:00:00.000000"]
    return [f"{word}.000000"] if re.fullmatch(r"(\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d", word) else []


def _any_of(terms: list[str]) -> str:
    return f"({' OR '.join(terms)})" if terms[1:] else terms[0]


def _all_of(terms: list[str]) -> str:
    """Long chains are bracketed, since a parser counts each AND as a level."""
    if len(terms) > _LONGEST_CHAIN:
        starts = range(0, len(terms), _LONGEST_CHAIN)
        return _all_of([f"({_all_of(terms[i : i + _LONGEST_CHAIN])})" for i in starts])
    return " AND ".join(terms)
