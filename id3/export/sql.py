"""The tree as one SQL expression."""

import math
import re
from typing import Any

from sqlglot import exp

from id3.conditions import Condition, Interval, paths_from_the_bottom
from id3.model import Fitted, model_of
from id3.schema import Column, Kind
from id3.support import progress
from id3.support.errors import InputError, quote, suggest
from id3.support.values import Value

DIALECTS = ("sqlite", "duckdb", "postgres", "mysql", "tsql", "bigquery", "snowflake", "spark")
_OTHER_NAMES = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql"}
_NAN_EQUALS_ITSELF = ("duckdb", "postgres", "snowflake", "spark")
_NO_BOOLEANS = ("sqlite", "mysql")  # they store a sheet's TRUE and FALSE as 1 and 0
_BITS = {"true": "1", "false": "0"}
_LONGEST_CHAIN = 50

Node = Any  # of sqlglot's syntax tree, whose base class has changed name between releases


@progress.shown("Writing SQL")
def export_sql(model: Fitted, dialect: str = "sqlite") -> str:
    """A CASE expression for a SELECT list, which gives what `predict` gives.

    The CASE is flat, as databases limit nesting. Each node comes after those below it, so a row
    with no branch to take falls through to the node where it stopped.
    """
    model, writer = model_of(model), _Writer(_dialect(dialect))
    classes = model.schema.classes
    if len({isinstance(label, str) for label in classes}) > 1:  # a CASE has one type
        classes = tuple(map(str, classes))
    labels = [writer.sql(writer.literal(label)) for label in classes]
    majority = model.tree.counts.majority.tolist()
    cases = [
        f"  WHEN {_all_of(conditions)} THEN {labels[majority[node]]}"
        for node, conditions in paths_from_the_bottom(model, writer.spell)
        if node and model.differs_from_parent(node)
    ]
    default = labels[majority[0]]
    return "\n".join(["CASE", *cases, f"  ELSE {default}", "END"]) if cases else default


def _dialect(name: str) -> str:
    name = re.sub("[ _-]", "", name.lower())
    name = _OTHER_NAMES.get(name, name)
    if name not in DIALECTS:
        raise InputError(f"{quote(name)} is no dialect. {suggest(name, DIALECTS, 'dialects')}")
    return name


def _spells_booleans(column: Column) -> bool:
    words = [str(value).lower() for value in column.values if value is not None]
    return column.kind is Kind.TEXT and sorted(words) == ["false", "true"]


def _all_of(terms: list[str]) -> str:
    """Long chains are bracketed, since a parser counts each AND as a level."""
    if len(terms) > _LONGEST_CHAIN:
        starts = range(0, len(terms), _LONGEST_CHAIN)
        return _all_of([f"({_all_of(terms[i : i + _LONGEST_CHAIN])})" for i in starts])
    return " AND ".join(terms)


class _Writer:
    def __init__(self, dialect: str) -> None:
        self.dialect = dialect
        self._spelt: dict[object, str] = {}

    def sql(self, expression: Node) -> str:
        return expression.sql(self.dialect, copy=False)

    def spell(self, condition: Condition) -> str:
        key = (condition.column.name, *condition[1:])
        if key not in self._spelt:
            self._spelt[key] = self.sql(self._test(condition))
        return self._spelt[key]

    def literal(self, value: Value) -> Node:
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, bool):
            return exp.convert(int(value) if self.dialect in ("tsql", "sqlite") else value)
        if isinstance(value, float) and math.isinf(value):
            if self.dialect == "sqlite":
                return exp.Literal.number("9e999" if value > 0 else "-9e999")
            return exp.cast(exp.Literal.string(str(value)), "double")
        # An exponent makes it a double. As a decimal, a long one would be rounded twice, and
        # DuckDB would round any to match a single-precision column.
        plain_will_do = isinstance(value, int) or "e" in repr(value)
        needs_exponent = not plain_will_do and (self.dialect == "duckdb" or len(repr(value)) > 15)
        return exp.Literal(this=repr(value) + "e0" * needs_exponent, is_string=False)

    def _text(self, text: str) -> Node:
        if "\0" in text:
            raise InputError(f"SQL cannot hold the NUL character in {quote(text)}. Remove it.")
        # Control codes are spelt by number. Spark would expand ${...} even inside a string.
        parts = re.split(
            r"([\x01-\x1f\x7f]|(?<=\$)\{)" if self.dialect == "spark" else r"([\x01-\x1f\x7f])",
            text,
        )
        string = exp.National if self.dialect == "tsql" else lambda this: exp.Literal.string(this)
        char = "CHAR" if self.dialect in ("sqlite", "mysql", "tsql") else "CHR"
        pieces = [
            exp.Anonymous(this=char, expressions=[exp.convert(ord(part))])
            if i % 2
            else string(this=part)
            for i, part in enumerate(parts)
            if part
        ]
        return pieces[0] if len(pieces) == 1 else exp.paren(exp.Concat(expressions=pieces))

    def _test(self, condition: Condition) -> Node:
        name, kind = condition.column.name, condition.column.kind
        if self.dialect == "spark" and "${" in name:
            raise InputError(
                f"Spark would expand the ${{...}} in {quote(name)}. Rename the column."
            )
        column = exp.column(name, quoted=True)
        nan = exp.cast(exp.Literal.string("NaN"), "double")
        if isinstance(condition, Interval):
            tests: list[Node] = []
            if condition.above:
                tests.append(column > self.literal(condition.above.value))
            if condition.at_most:
                tests.append(column <= self.literal(condition.at_most.value))
            elif self.dialect in _NAN_EQUALS_ITSELF:  # and is above every number
                tests.append(column.neq(nan))
            return exp.and_(*tests) if tests else column.eq(column.copy())

        filled = [self.literal(value) for value in condition.values if value is not None]
        tests = [column.isin(*filled) if filled[1:] else column.eq(filled[0])] if filled else []
        if filled and self.dialect in _NO_BOOLEANS and _spells_booleans(condition.column):
            words = [str(value) for value in condition.values if value is not None]
            digits = [self.literal(_BITS[word.lower()]) for word in words]
            tests = [exp.cast(column, "text").isin(*filled, *digits)]
        if None in condition.values:
            tests.append(column.is_(exp.null()))
            if kind is Kind.TEXT:
                tests.append(exp.cast(column, "text").eq(exp.Literal.string("")))
            elif kind is not Kind.BOOLEAN and self.dialect in _NAN_EQUALS_ITSELF:
                tests.append(column.eq(nan))
            elif kind is not Kind.BOOLEAN and self.dialect == "bigquery":
                tests.append(exp.IsNan(this=column.copy()))
        return exp.paren(exp.or_(*tests)) if tests[1:] else tests[0]
