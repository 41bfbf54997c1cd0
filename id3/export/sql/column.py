"""Write the SQL conditions that are the same for every kind of column."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from id3.data.cells.numbers import MISSING_MARKS
from id3.data.cells.values import Value
from id3.data.schema import Column, ColumnKind
from id3.export.sql.syntax import Dialect
from id3.model.condition import Condition, Interval, NoneOf

# A parser counts each AND or OR as one level of nesting, and SQLite allows only 1,000 levels.
_MAX_CONDITIONS_WITHOUT_BRACKETS = 50


class ColumnSql(ABC):
    """Writes the SQL conditions on one column.

    Plain SQL assumes that the column has its proper type. Other SQL accepts any type, and has a
    guard: a WHEN clause that raises an error for a cell that SQL might not read as `predict` does.
    """

    def __init__(self, column: Column, sql_name: str, dialect: Dialect, plain: bool) -> None:
        """Prepare to write SQL conditions on one column of the model, for the database `dialect`.
        `sql_name` is the column's SQL identifier. `plain` asks for short SQL that assumes clean
        data.
        """
        self.column = column
        self.sql_name = sql_name
        self.dialect = dialect
        self.plain = plain
        self.as_text = dialect.cast_to_text.format(sql_name)
        # This is the cell as text that is compared character by character.
        self.as_exact_text = dialect.binary_collation.format(self.as_text) or self.as_text

    def meets(self, condition: Condition) -> str:
        """Return the SQL that is true where the column's cell meets the condition of a branch."""
        assert not isinstance(condition, Interval)
        values = [value for value in condition.values if value is not None]
        lists_missing = None in condition.values
        is_negated = isinstance(condition, NoneOf)

        if is_negated and self.plain:
            if values:
                has_another_value = self.has_value_in(values, negated=True)
            else:
                has_another_value = f"{self.sql_name} IS NOT NULL"
            if lists_missing:
                return has_another_value
            return any_of([has_another_value, self.is_missing()])

        tests = [self.has_value_in(values)] if values else []
        if lists_missing:
            tests.append(self.is_missing())
        is_listed = any_of(tests or ["1 = 0"])
        return self.dialect.is_not_true.format(is_listed) if is_negated else is_listed

    def is_missing(self) -> str:
        """Return the SQL that is true where the column's cell is a missing value."""
        is_null = f"{self.sql_name} IS NULL"
        if self.plain:
            return is_null
        marks = [""] if self.column.kind is ColumnKind.TEXT else sorted(MISSING_MARKS)
        return any_of([is_null, self.equals_any(f"LOWER(TRIM({self.as_exact_text}))", marks)])

    @abstractmethod
    def has_value_in(self, values: Sequence[Value], negated: bool = False) -> str:
        """Return an SQL condition that is true where this column's cell matches one of the
        categories in `values`. With `negated`, it is true where the cell matches none of them.
        Subclasses need to support `negated` only when the option `plain` is set.
        """

    @abstractmethod
    def error_conditions(self) -> list[str]:
        """Return a list of SQL conditions that make the exported query raise an error. Each is true
        for cells of this column that the database might read differently from the model's
        `predict`.
        """

    @abstractmethod
    def required_format(self) -> str:
        """Return a phrase for the SQL error message that says how a cell must be written."""

    def guard(self) -> str:
        """Return an SQL CASE clause, without its leading WHEN, that stops the query with an error
        at a bad cell of this column. A cell is bad if the database might read it differently from
        the model's `predict`. Return "" if the column needs no check.
        """
        conditions = self.error_conditions()
        if not conditions:
            return ""
        message = f"id3: {self.column.name} must be {self.required_format()}, not "
        return self.dialect.raise_error.format(
            self.sql_name, self.dialect.literal(message), " OR ".join(conditions)
        )

    def equals_any(self, expression: str, values: Sequence[Value], negated: bool = False) -> str:
        """Return an SQL condition such as `x = 1` or `x IN (1, 2)`, where x is `expression` and the
        literals are `values`. With `negated`, it uses <> or NOT IN.
        """
        literals = list(map(self.dialect.literal, values))
        if len(literals) == 1:
            return f"{expression} {'<>' if negated else '='} {literals[0]}"
        return f"{expression} {'NOT IN' if negated else 'IN'} ({', '.join(literals)})"

    def only_for_text_type(self, condition: str) -> str:
        """Return the SQL `condition` with an added test that this column's cell is stored as text.
        If the database has no way to test a cell's type, return the condition unchanged.
        """
        if not self.dialect.has_text_type:
            return condition
        return f"{self.dialect.has_text_type.format(self.sql_name)} AND {condition}"


def any_of(conditions: list[str]) -> str:
    """Join SQL conditions with OR, in brackets if there is more than one."""
    if len(conditions) == 1:
        return conditions[0]
    return f"({_join_conditions(conditions, ' OR ')})"


def all_of(conditions: list[str]) -> str:
    """Join SQL conditions with AND."""
    return _join_conditions(conditions, " AND ")


def _join_conditions(conditions: list[str], operator: str) -> str:
    """Join SQL conditions with an operator. A very long list is divided into bracketed groups."""
    size = _MAX_CONDITIONS_WITHOUT_BRACKETS
    if len(conditions) <= size:
        return operator.join(conditions)
    groups = [conditions[start : start + size] for start in range(0, len(conditions), size)]
    return _join_conditions([f"({operator.join(group)})" for group in groups], operator)
