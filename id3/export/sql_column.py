"""What the SQL for every kind of column has in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from id3.data.cells.spelling import MISSING_MARKS
from id3.data.cells.values import Value
from id3.data.schema import Column, ColumnKind
from id3.export.dialects import Dialect
from id3.model.conditions import Condition, Interval, NoneOf

_LONGEST_CHAIN = 50


class ColumnSql(ABC):
    """Writes the SQL conditions on one column.

    Plain SQL assumes that the column has its proper type. Other SQL accepts any type.
    """

    def __init__(self, column: Column, name: str, sql: Dialect, plain: bool) -> None:
        self.column = column
        self.name = name  # As it is written in SQL.
        self.sql = sql
        self.plain = plain
        self.text = sql.text.format(name)

    def meets(self, condition: Condition) -> str:
        """Return the SQL that is true where a cell meets the condition."""
        assert not isinstance(condition, Interval)
        present = [value for value in condition.values if value is not None]
        lists_missing = None in condition.values
        if isinstance(condition, NoneOf) and self.plain:
            others = self.is_in(present, negated=True) if present else f"{self.name} IS NOT NULL"
            return others if lists_missing else any_of([others, self.is_missing()])
        tests = [self.is_in(present)] if present else []
        if lists_missing:
            tests.append(self.is_missing())
        is_listed = any_of(tests or ["1 = 0"])
        return self.sql.unless.format(is_listed) if isinstance(condition, NoneOf) else is_listed

    def is_missing(self) -> str:
        """Return the SQL that is true where a cell is missing."""
        if self.plain:
            return f"{self.name} IS NULL"
        marks = [""] if self.column.kind is ColumnKind.TEXT else sorted(MISSING_MARKS)
        cell = self.sql.exact.format(self.text) or self.text
        return f"({self.name} IS NULL OR {self.is_among(f'LOWER(TRIM({cell}))', marks)})"

    @abstractmethod
    def is_in(self, values: Sequence[Value], negated: bool = False) -> str:
        """Return the SQL that is true where a cell is one of the values.

        Only plain SQL asks for the `negated` form.
        """

    @abstractmethod
    def doubts(self) -> list[str]:
        """Return conditions that hold for the cells that SQL may not read as `predict` does."""

    @abstractmethod
    def requirement(self) -> str:
        """Return what a doubtful cell must be instead, for the error message."""

    def guard(self) -> str:
        """Return the WHEN clause that raises an error for a doubtful cell, if one is needed."""
        if not (doubts := self.doubts()):
            return ""
        message = self.sql.literal(f"id3: {self.column.name} must be {self.requirement()}, not ")
        return self.sql.fail.format(self.name, message, " OR ".join(doubts))

    def is_among(self, cell: str, values: Sequence[Value], negated: bool = False) -> str:
        return among(cell, list(map(self.sql.literal, values)), negated)

    def if_stored_as_text(self, condition: str) -> str:
        """Limit a condition to cells of a text type, if the dialect can tell them apart."""
        if not self.sql.is_text:
            return condition
        return f"{self.sql.is_text.format(self.name)} AND {condition}"


def among(cell: str, literals: list[str], negated: bool = False) -> str:
    if len(literals) == 1:
        return f"{cell} {'<>' if negated else '='} {literals[0]}"
    return f"{cell} {'NOT IN' if negated else 'IN'} ({', '.join(literals)})"


def any_of(terms: list[str]) -> str:
    return f"({_joined(terms, ' OR ')})" if len(terms) > 1 else terms[0]


def all_of(terms: list[str]) -> str:
    return _joined(terms, " AND ")


def _joined(terms: list[str], operator: str) -> str:
    """Join the terms. A long chain is bracketed, as a parser counts each operator as a level."""
    if len(terms) <= _LONGEST_CHAIN:
        return operator.join(terms)
    starts = range(0, len(terms), _LONGEST_CHAIN)
    groups = [operator.join(terms[start : start + _LONGEST_CHAIN]) for start in starts]
    return _joined([f"({group})" for group in groups], operator)
