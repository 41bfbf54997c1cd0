"""The tree as one SQL expression."""

from typing import Any

from id3.data.classes import find_class
from id3.data.schema import Column, ColumnKind
from id3.export.dialects import Dialect, find_dialect
from id3.export.sql_categories import BooleanSql, TextSql, holds_booleans
from id3.export.sql_column import ColumnSql, all_of
from id3.export.sql_numbers import NumberSql
from id3.model.conditions import paths_from_the_bottom
from id3.model.model import Fitted, Model, model_of, without_unused_values
from id3.support import progress
from id3.support.errors import InputError, Suggestion, build_message, quote

_SIGNIFICANT_DIGITS = 4  # of a probability in plain SQL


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
    unquoted: bool = False,
) -> str:
    """Return the tree as one SQL CASE expression for a SELECT list.

    The expression gives the class that `predict` gives. If a cell is written in a way that SQL
    cannot read as `predict` does, the query stops with an error.

    Parameters
    ----------
    model : ID3Classifier
        The fitted tree.
    dialect : str, default "sqlite"
        One of sqlite, duckdb, postgres, mysql, tsql, bigquery, snowflake and spark.
    proba : class, optional
        Give the probability of this class instead.
    segment : bool, default False
        Give the number of the row's segment instead.
    threshold : float, optional
        Give the positive class wherever it has at least this probability.
    positive : class, optional
        The class that `threshold` applies to. With two classes, the default is the rarer one.
    plain : bool, default False
        Write short SQL that does not check the cells, and round probabilities to four significant
        digits. The columns must have their proper types, and text must be spelt as in the tree.
    unquoted : bool, default False
        Leave simple column names unquoted. Use it for a PostgreSQL or Snowflake table that was
        created without quotes.

    Returns
    -------
    str
        The expression.
    """
    if [proba is not None, bool(segment), threshold is not None].count(True) > 1:
        raise InputError(build_message("Give only one of {proba}, {segment} and {threshold}."))
    model = model_of(model)
    sql = find_dialect(dialect)
    if threshold is not None:
        model = model.at_threshold(threshold, positive)
    if segment:
        answers = [str(number or "NULL") for number in model.tree.segment]
    elif proba is None:
        answers = _classes(model, sql)
    else:
        label = find_class(proba, model.schema.classes, Suggestion("proba"))
        probabilities = model.probability_of(label).tolist()
        answers = [sql.literal(_shortened(each) if plain else each) for each in probabilities]
    # The guards list a column's values, and must not reveal those that no test needs.
    case = _case(without_unused_values(model), answers, sql, plain, unquoted)
    return case if plain or proba is None else sql.double.format(case)


def _shortened(probability: float) -> float:
    """Round a probability to a few digits, but never up to a false certainty."""
    rounded = float(f"{probability:.{_SIGNIFICANT_DIGITS}g}")
    return 1 - 10**-_SIGNIFICANT_DIGITS if probability < rounded == 1 else rounded


def _classes(model: Model, sql: Dialect) -> list[str]:
    classes = model.schema.classes
    is_mixed = len({isinstance(label, str) for label in classes}) > 1  # a CASE has one type
    literals = [sql.literal(str(label) if is_mixed else label) for label in classes]
    return [literals[label] for label in model.label.tolist()]


def _case(model: Model, answers: list[str], sql: Dialect, plain: bool, unquoted: bool) -> str:
    """Return the CASE that gives each node's answer. It is flat, as databases limit nesting.

    Each node comes after those below it, so a row with no branch to take falls through to the
    node where it stopped.
    """
    if len(set(answers)) == 1:
        return answers[0]
    columns = [model.schema.columns[index] for index in model.tree.tested_columns]
    _check_names(columns, [*model.schema.names, model.schema.target], sql, unquoted)
    tests = {column.name: _column_sql(column, sql, plain, unquoted) for column in columns}
    lines = [f"  WHEN {case}" for each in tests.values() if (case := each.guard())]
    parent = model.tree.parent.tolist()
    for node, terms in paths_from_the_bottom(model, lambda c: tests[c.column.name].meets(c)):
        if node and answers[node] != answers[parent[node]]:
            lines.append(f"  WHEN {all_of(terms)} THEN {answers[node]}")
    return "\n".join(["CASE", *lines, f"  ELSE {answers[0]}", "END"])


def _check_names(tested: list[Column], names: list[str], sql: Dialect, unquoted: bool) -> None:
    """Refuse two names that look the same to the database, as it might read the wrong column."""
    stored = {sql.name_as_stored(column.name, unquoted): column.name for column in tested}
    for name in names:
        if (other := stored.get(sql.name_as_stored(name, unquoted), name)) != name:
            differs_in_case = other.lower() == name.lower()
            why = "ignores case" if differs_in_case else "keeps only 63 bytes of a name"
            raise InputError(
                f"{sql.name} {why}, so it cannot tell the column {quote(other)} from "
                f"{quote(name)}. Rename one, and fit again."
            )


def _column_sql(column: Column, sql: Dialect, plain: bool, unquoted: bool) -> ColumnSql:
    name = sql.column(column.name, plain, unquoted)
    if column.kind in (ColumnKind.NUMBERED, ColumnKind.NUMERIC):
        return NumberSql(column, name, sql, plain)
    if holds_booleans(column):
        return BooleanSql(column, name, sql, plain)
    return TextSql(column, name, sql, plain)
