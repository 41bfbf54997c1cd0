"""The tree as one SQL expression."""

import math
import re
from collections.abc import Sequence
from typing import Any

from id3.conditions import Condition, Interval, NoneOf, paths_from_the_bottom
from id3.export.dialects import Dialect, Reading, find_dialect
from id3.model import Fitted, Model, find_class, model_of
from id3.schema import Column, Kind
from id3.support import progress
from id3.support.display import show_time
from id3.support.errors import Cure, InputError, advice, quote
from id3.support.spelling import MISSING_MARKS, folded
from id3.support.times import DAY
from id3.support.values import LARGEST_EXACT, Value

_LONGEST_CHAIN = 50
_FIGURES = re.compile(r"[-+.]?[0-9][-+.:0-9 eTZ]*")
_BITS = {"true": "1", "false": "0"}
_TRUTHS = {"yes": "true", "no": "false", "t": "true", "f": "false", "y": "true", "n": "false"}


@progress.shown("Writing SQL")
def export_sql(
    model: Fitted,
    dialect: str = "sqlite",
    proba: Any = None,
    *,
    segment: bool = False,
    threshold: float | None = None,
    positive: Any = None,
    plain: bool = False,
) -> str:
    """A CASE for a SELECT list, which gives what `predict` does.

    It may instead give the probability of the class `proba`, the number of the row's `segment`,
    or the class `positive` wherever its probability reaches a `threshold`. `plain` SQL has no
    casts and no guards, and is for a table whose columns have their proper types.
    """
    if [proba is not None, bool(segment), threshold is not None].count(True) > 1:
        raise InputError(advice("Give only one of {proba}, {segment} and {threshold}."))
    model = model_of(model)
    sql = find_dialect(dialect)
    if threshold is not None:
        model = model.at_threshold(threshold, positive)
    if segment:
        return _case(model, [str(each or "NULL") for each in model.tree.segment], sql, plain)
    if proba is None:
        return _case(model, _classes(model, sql), sql, plain)
    scores = model.probability_of(find_class(proba, model.schema.classes, Cure("proba")))
    case = _case(model, list(map(sql.literal, scores.tolist())), sql, plain)
    return case if plain else sql.double.format(case)


def _classes(model: Model, sql: Dialect) -> list[str]:
    classes = model.schema.classes
    is_mixed = len({isinstance(label, str) for label in classes}) > 1  # a CASE has one type
    literals = [sql.literal(str(label) if is_mixed else label) for label in classes]
    return [literals[label] for label in model.label.tolist()]


def _case(model: Model, answers: list[str], sql: Dialect, plain: bool) -> str:
    """The CASE is flat, as databases limit nesting.

    Each node comes after those below it, so a row with no branch to take falls through to the
    node where it stopped.
    """
    if len(set(answers)) == 1:
        return answers[0]
    columns = [model.schema.columns[index] for index in model.tree.tested_columns]
    _check_names(columns, [*model.schema.names, model.schema.target], sql)
    tests = {column.name: _tests_of(column, sql, plain) for column in columns}
    lines = [f"  WHEN {case}" for each in tests.values() if (case := each.refusal())]
    parent = model.tree.parent.tolist()
    for node, terms in paths_from_the_bottom(model, lambda c: tests[c.column.name].meets(c)):
        if node and answers[node] != answers[parent[node]]:
            lines.append(f"  WHEN {_all_of(terms)} THEN {answers[node]}")
    return "\n".join(["CASE", *lines, f"  ELSE {answers[0]}", "END"])


def _check_names(tested: list[Column], names: list[str], sql: Dialect) -> None:
    """A table cannot hold two names that look the same to it, so the wrong one might be read."""
    stored = {sql.name_as_stored(column.name): column.name for column in tested}
    for name in names:
        if (other := stored.get(sql.name_as_stored(name), name)) != name:
            why = "keeps only 63 bytes of a name" if sql.name == "postgres" else "ignores case"
            raise InputError(
                f"{sql.name} {why}, so it cannot tell the column {quote(other)} from "
                f"{quote(name)}. Rename one, and fit again."
            )


class _Tests:
    """How to test one column, whichever type the table gives it. Plain SQL knows the type."""

    def __init__(self, column: Column, sql: Dialect, plain: bool) -> None:
        self.column, self.sql, self.plain = column, sql, plain
        self.name = sql.column(column.name, plain)
        self.text = sql.text.format(self.name)

    def meets(self, condition: Condition) -> str:
        assert not isinstance(condition, Interval)
        filled = [value for value in condition.values if value is not None]
        lists_blanks = None in condition.values
        if isinstance(condition, NoneOf) and self.plain:
            others = self.is_in(filled, negated=True) if filled else f"{self.name} IS NOT NULL"
            return others if lists_blanks else _any_of([others, self.is_missing()])
        tests = [self.is_in(filled)] if filled else []
        if lists_blanks:
            tests.append(self.is_missing())
        is_listed = _any_of(tests or ["1 = 0"])
        return self.sql.unless.format(is_listed) if isinstance(condition, NoneOf) else is_listed

    def is_missing(self) -> str:
        if self.plain:
            return f"{self.name} IS NULL"
        marks = [""] if self.column.kind is Kind.TEXT else sorted(MISSING_MARKS)
        is_marked = self.is_among(f"LOWER(TRIM({self.text}))", marks)
        return f"({self.name} IS NULL OR {is_marked})"

    def is_in(self, values: Sequence[Value], negated: bool = False) -> str:
        """Only plain SQL asks for it `negated`."""
        raise NotImplementedError

    def refusal(self) -> str:
        """The case that raises an error for a cell that `predict` might read and SQL cannot."""
        return ""

    def is_among(self, cell: str, values: Sequence[Value], negated: bool = False) -> str:
        return _among(cell, list(map(self.sql.literal, values)), negated)


class _Booleans(_Tests):
    """The column's type may be boolean, integer or text."""

    def is_in(self, values: Sequence[Value], negated: bool = False) -> str:
        words = [str(value).lower() for value in values]
        if self.plain:
            return self.is_among(self.name, [word == "true" for word in words], negated)
        spellings = [each for word in words for each in (word, _BITS[word])]
        return self.is_among(f"LOWER(TRIM({self.text}))", spellings)


class _Text(_Tests):
    """As in `predict`, case and padding count only if they tell the column's own values apart."""

    def __init__(self, column: Column, sql: Dialect, plain: bool) -> None:
        super().__init__(column, sql, plain)
        words = _words(column)
        self._exact = sql.exact.format(self.name) or self.text
        self._keeps_case = column.keeps_case or len(set(map(folded, words))) < len(words)
        is_confusable = sql.exact and not "".join(words).isascii()  # by the table's collation
        self._is_bare = plain and not (column.was_folded or is_confusable)
        if not plain and all(map(_FIGURES.fullmatch, words)):  # its type may be a number or a date
            self._is_bare = not any(re.search(r"\d{16}", word) for word in words)
        # DuckDB reads a file's yes and no as booleans.
        self._may_be_boolean = sql.name == "duckdb" and {*map(str.lower, words)} <= {*_TRUTHS}

    def is_in(self, values: Sequence[Value], negated: bool = False) -> str:
        words = list(map(str, values))
        if self._keeps_case and self.sql.ended:
            marked = [f"{word}|" for word in words]
            return self.is_among(self.sql.ended.format(self._exact), marked, negated)
        if self._keeps_case or self._is_bare:
            if self.sql.name == "sqlite":
                longer = (each for word in words for each in _as_timestamps(word))
                words += [each for each in longer if each not in self.column.values]
            return self.is_among(self.name, words, negated)
        spellings = dict.fromkeys(each for word in words for each in self._spellings(word))
        lowered = [
            self.sql.literal(each) if each == each.lower() else f"LOWER({self.sql.literal(each)})"
            for each in spellings
        ]
        return _among(f"LOWER(TRIM({self._exact}))", lowered, negated)

    def _spellings(self, word: str) -> list[str]:
        spellings = [word.strip(" ")]
        if self.sql.name == "sqlite" and not word.isascii():  # its LOWER knows only A to Z
            spellings += word.lower(), word.upper(), word.capitalize()
        if self.column.was_folded:
            spellings += [each.removesuffix(".") + end for each in spellings for end in ("", ".")]
        if self._may_be_boolean:
            spellings.append(_TRUTHS[word.lower()])
        return spellings


class _Numbers(_Tests):
    """A column of numbers, dates or times, which the database may hold as text."""

    def __init__(self, column: Column, sql: Dialect, plain: bool) -> None:
        super().__init__(column, sql, plain)
        notation = column.notation
        readings = {"": sql.number, "time": sql.clock, "duration": sql.clock}
        self._reading = readings.get(notation.time, sql.moment)
        self._digits = self.name
        if plain:
            self._reading = sql.typed.get(notation.time, Reading())
        elif sql.has_digits:
            self._digits = self._without_notation()
        elif notation.decimal == ",":  # uncast, a column of text is refused, and 1.200 not misread
            self._reading = Reading("{0}", "{0}", self._reading.mistaken_for, self._reading.is_read)
        self._value = self._reading.cell.format(self._digits)

    def _without_notation(self) -> str:
        notation, digits = self.column.notation, self.text
        if notation.unit:
            digits = f"REPLACE({digits}, {self.sql.literal(notation.unit)}, '')"
        if notation.decimal == ",":
            digits = f"REPLACE({digits}, ',', '.')"
        return self.name if digits == self.text else digits

    def meets(self, condition: Condition) -> str:
        if not isinstance(condition, Interval):
            return super().meets(condition)
        low = condition.above.value if condition.above else -math.inf
        high = condition.at_most.value if condition.at_most else math.inf
        ends = {">": condition.above, "<=": condition.at_most}
        terms = [self._compared(sign, end.value) for sign, end in ends.items() if end]
        if not terms:
            is_number = f"{self._value} = {self._value}"  # false for NULL and, in some, NaN
            terms.append(f"{self.name} IS NOT NULL" if self.plain else is_number)
        mistaken_for = self._reading.mistaken_for
        if mistaken_for is not None and low < mistaken_for <= high:
            terms.append(self._reading.is_read.format(self._digits))
        within = _all_of(terms)
        return _any_of([within, self.is_missing()]) if condition.or_missing else within

    def _compared(self, sign: str, bound: float) -> str:
        time = self.column.notation.time
        if not time:
            number = self.sql.literal(bound).removesuffix(".0")
            # DuckDB would round a decimal, but not a double, to the 32 bits of a FLOAT column.
            if self.plain and self.sql.name == "duckdb" and re.search(r"\.(?!5$)\d+$", number):
                number += "e0"
            return f"{self._value} {sign} {number}"
        if time == "date" and not self.plain:  # a column of dates ignores the hour
            sign = {">": ">=", "<=": "<"}[sign]
            bound = (bound // DAY + 1) * DAY
        iso = _as_hours(bound) if time == "duration" else show_time(bound, time)
        threshold = self._reading.threshold.format(self.sql.literal(iso), iso=iso, seconds=bound)
        return f"{self._value} {sign} {threshold}"

    def is_in(self, values: Sequence[Value], negated: bool = False) -> str:
        if self.plain:
            return self.is_among(self.name, values, negated)
        tests = []
        if short := [value for value in values if not _is_long(value)]:
            tests.append(self.is_among(self._value, short))
        if self._reading.mistaken_for in short:
            tests[0] += f" AND {self._reading.is_read.format(self._digits)}"
        if long := [str(value) for value in values if _is_long(value)]:
            tests.append(self.is_among(f"TRIM({self.sql.text.format(self._digits)})", long))
        return _any_of(tests)

    def refusal(self) -> str:
        notation = self.column.notation
        if not self.sql.fail or not (doubts := self._doubts()):
            return ""
        wanted = {"": "a plain number", "duration": "a duration such as 30:00:00"}
        message = f"must be {wanted.get(notation.time, f'an ISO {notation.time}')}, not "
        literal = self.sql.literal(f"id3: {self.column.name} {message}")
        return self.sql.fail.format(self.name, literal, " OR ".join(doubts))

    def _doubts(self) -> list[str]:
        sql, text, notation = self.sql, self.text, self.column.notation
        doubts = []
        if is_unread := self._reading.is_unread.format(self._digits):
            has_digits = sql.has_digits.format(self.name)
            doubts.append(f"{is_unread} AND {has_digits}" if has_digits else is_unread)
        if notation.zone not in ("", "UTC"):  # the thresholds' zone, which no offset is turned to
            doubts += (f"{text} LIKE '%:%{mark}%'" for mark in "+-Z")
        if self.plain:
            return doubts
        if notation.zone:  # a database may drop a name such as PST
            doubts.append(f"{text} LIKE '%T'")
        if notation.decimal == "," and sql.is_text:  # a point may mark thousands
            doubts.append(f"{sql.is_text.format(self.name)} AND {text} LIKE '%.%'")
        if notation.unit and sql.has_digits:  # an accountant's $- is no blank
            doubts.append(f"TRIM({self._digits}) = '-' AND TRIM({text}) <> '-'")
        if len(notation.unit) == 1 and sql.has_digits:  # to take each m off would make mm metres
            doubts.append(f"{text} <> REPLACE({text}, {sql.literal(notation.unit * 2)}, '')")
        if notation.unit == "%":  # 0.9 may mean 90%
            is_bare = f"{text} = REPLACE({text}, '%', '')"
            doubts.append(f"ABS({self._value}) > 0 AND ABS({self._value}) < 1 AND {is_bare}")
        if notation.minutes:  # a database takes 5:30 for hours and minutes
            doubts.append(f"{text} LIKE '%:%' AND {text} NOT LIKE '%:%:%'")
        if any(map(_is_long, self.column.values)):  # a double has lost the code's last digits
            is_double = f"({text} LIKE '%.%' OR LOWER({text}) LIKE '%e%')"
            doubts.append(f"ABS({self._value}) >= {LARGEST_EXACT} AND {is_double}")
        return doubts


def _tests_of(column: Column, sql: Dialect, plain: bool) -> _Tests:
    if column.kind in (Kind.NUMBERED, Kind.NUMERIC):
        return _Numbers(column, sql, plain)
    lowered = [word.lower() for word in _words(column)]
    is_boolean = len(set(lowered) & set(_BITS)) == len(lowered) <= 2 - column.pooled
    return (_Booleans if is_boolean else _Text)(column, sql, plain)


def _words(column: Column) -> list[str]:
    return [str(value) for value in column.values if value is not None]


def _is_long(value: Value) -> bool:
    """Whether it is a whole number that a double would confuse with its neighbours."""
    return isinstance(value, int) and abs(value) >= LARGEST_EXACT


def _as_hours(seconds: float) -> str:
    """A duration as every database reads it, such as 30:00:00."""
    hours, rest = divmod(round(abs(seconds), 6), 3600)
    sign = "-" if seconds < 0 else ""
    return f"{sign}{hours:02.0f}{show_time(rest, 'time')[2:]}"


def _as_timestamps(word: str) -> list[str]:
    """SQLite has no type for a date, so pandas and SQLAlchemy store one as longer text."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", word):
        return [f"{word} 00:00:00", f"{word} 00:00:00.000000"]
    return [f"{word}.000000"] if re.fullmatch(r"(\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d", word) else []


def _among(cell: str, literals: list[str], negated: bool = False) -> str:
    if len(literals) == 1:
        return f"{cell} {'<>' if negated else '='} {literals[0]}"
    return f"{cell} {'NOT IN' if negated else 'IN'} ({', '.join(literals)})"


def _any_of(terms: list[str]) -> str:
    return f"({' OR '.join(terms)})" if terms[1:] else terms[0]


def _all_of(terms: list[str]) -> str:
    """Long chains are bracketed, since a parser counts each AND as a level."""
    if len(terms) > _LONGEST_CHAIN:
        starts = range(0, len(terms), _LONGEST_CHAIN)
        return _all_of([f"({_all_of(terms[i : i + _LONGEST_CHAIN])})" for i in starts])
    return " AND ".join(terms)
