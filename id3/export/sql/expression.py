"""Write a whole tree as one SQL CASE expression."""

from typing import Any

from id3.data.classes import find_class
from id3.data.schema import Column, ColumnKind
from id3.export.sql.categorical import BooleanSql, TextSql, holds_booleans
from id3.export.sql.column import ColumnSql, all_of
from id3.export.sql.dialects import find_dialect
from id3.export.sql.numeric import NumberSql
from id3.export.sql.syntax import POSTGRES_MAX_NAME_BYTES, Dialect
from id3.model.condition import Condition
from id3.model.model import Fitted, Model, model_of
from id3.model.paths import paths_in_postorder
from id3.model.unused_values import without_unused_values
from id3.support import progress
from id3.support.errors import InputError, Suggestion, build_message, quote

_PLAIN_SIGNIFICANT_DIGITS = 4  # This is short to read, and more precise than a tree's estimates.
# These are block comments, so they stay valid if a program joins the expression into one line.
_PLAIN_COMMENT = "/* Assumes typed, clean columns: this SQL does not check the cells. */"
_GUARD_COMMENT = "/* Checks: stop with an error if SQL might read a cell differently from id3. */"
_TREE_COMMENT = "/* The tree: the first line that matches gives the answer. */"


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
    """Return the tree as one SQL expression for a SELECT list.

    The expression gives the class that `predict` gives. If a cell is written in a way that SQL
    cannot read as `predict` does, the query stops with an error.

    Parameters
    ----------
    model : ID3Classifier
        The fitted tree.
    dialect : str, default "sqlite"
        One of sqlite, duckdb, postgres, mysql, tsql, bigquery, snowflake and spark.
    proba : class label, optional
        Give the probability of this class, and not the predicted class.
    segment : bool, default False
        Give the number of the row's segment, and not the predicted class.
    threshold : float, optional
        Give the positive class wherever it has at least this probability.
    positive : class label, optional
        The class that `threshold` applies to. With two classes, the default is the rarer one.
    plain : bool, default False
        Write short SQL that does not check the cells, and round probabilities to four significant
        digits. The columns must have their proper types, and text must be spelled as in the tree.
    unquoted : bool, default False
        Leave simple column names unquoted. Use it for a PostgreSQL or Snowflake table that was
        created without quotes.

    Returns
    -------
    str
        The expression.

    See Also
    --------
    export_python : Return the tree as a Python module.
    export_rules : Return the tree as IF-THEN rules.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> model = id3.ID3Classifier().fit(X, y)
    >>> print(id3.export_sql(model, plain=True))
    /* Assumes typed, clean columns: this SQL does not check the cells. */
    CASE
      WHEN Outlook = 'Rain' AND Wind = 'Strong' THEN 'No'
      WHEN Outlook = 'Sunny' AND Humidity = 'Normal' THEN 'Yes'
      WHEN Outlook = 'Sunny' THEN 'No'
      ELSE 'Yes'
    END
    """
    if [proba is not None, bool(segment), threshold is not None].count(True) > 1:
        raise InputError(build_message("Give only one of {proba}, {segment} and {threshold}."))
    model = model_of(model)
    syntax = find_dialect(dialect)
    if threshold is not None:
        model = model.at_threshold(threshold, positive)

    if segment:
        results = [str(number or "NULL") for number in model.tree.segment]
    elif proba is not None:
        results = _probability_literals(model, proba, syntax, plain)
    else:
        results = _class_literals(model, syntax)

    # The checks list a column's values, and must not reveal values that no test needs.
    expression = _case_expression(without_unused_values(model), results, syntax, plain, unquoted)
    if proba is not None and not plain:
        return syntax.cast_to_double.format(expression)
    return expression


def _class_literals(model: Model, dialect: Dialect) -> list[str]:
    """Return a list with one SQL literal for each tree node: the class that the node predicts."""
    classes = model.schema.classes
    # All results of a CASE must have one type, so a mixture of text and numbers becomes text.
    is_mixed = len({isinstance(label, str) for label in classes}) > 1
    literals = [dialect.literal(str(label) if is_mixed else label) for label in classes]
    return [literals[label] for label in model.label.tolist()]


def _probability_literals(
    model: Model, class_name: Any, dialect: Dialect, plain: bool
) -> list[str]:
    """Return a list with one SQL literal for each tree node: its probability of the class
    `class_name`. With `plain`, the probabilities are rounded to four significant digits.
    """
    label = find_class(class_name, model.schema.classes, Suggestion("proba"))
    probabilities = model.probability_of(label).tolist()
    if plain:
        probabilities = list(map(_round_probability, probabilities))
    return list(map(dialect.literal, probabilities))


def _round_probability(probability: float) -> float:
    """Round a probability to four significant digits, but never round it up to 1."""
    rounded = float(f"{probability:.{_PLAIN_SIGNIFICANT_DIGITS}g}")
    if rounded == 1 and probability < 1:
        return 1 - 10**-_PLAIN_SIGNIFICANT_DIGITS
    return rounded


def _case_expression(
    model: Model, results: list[str], dialect: Dialect, plain: bool, unquoted: bool
) -> str:
    """Return an SQL CASE expression that gives `results[node]` for a row whose path ends at that
    tree node. `results` has an SQL literal for each node. If they are all equal, that literal alone
    is returned. `plain` asks for short SQL that assumes clean data, and `unquoted` leaves simple
    column names without quotes.

    The CASE is flat, because databases limit nesting. Each node's WHEN comes after those of the
    nodes below it, so a row with no matching branch gets the result of the node where it stopped.
    """
    if len(set(results)) == 1:
        return results[0]
    columns = [model.schema.columns[index] for index in model.tree.tested_columns]
    _check_names_are_distinct(
        columns, [*model.schema.names, model.schema.target], dialect, unquoted
    )
    writers = {column.name: _writer_for(column, dialect, plain, unquoted) for column in columns}

    def condition_as_sql(condition: Condition) -> str:
        """Return the SQL for one branch's condition, such as "age <= 30". The enclosing function's
        `writers` has the object that writes the SQL for each column.
        """
        return writers[condition.column.name].meets(condition)

    guards = [guard for writer in writers.values() if (guard := writer.guard())]
    lines = [f"WHEN {guard}" for guard in guards]
    if guards:
        lines = [_GUARD_COMMENT, *lines, _TREE_COMMENT]
    parents = model.tree.parent.tolist()
    for node, conditions in paths_in_postorder(model, condition_as_sql):
        # A node with the same result as its parent is covered by the parent's line.
        if node != 0 and results[node] != results[parents[node]]:
            lines.append(f"WHEN {all_of(conditions)} THEN {results[node]}")
    lines.append(f"ELSE {results[0]}")
    expression = "CASE\n  " + "\n  ".join(lines) + "\nEND"
    return f"{_PLAIN_COMMENT}\n{expression}" if plain else expression


def _check_names_are_distinct(
    tested_columns: list[Column], all_names: list[str], dialect: Dialect, unquoted: bool
) -> None:
    """Raise InputError if the database would treat a tested column's name as equal to another of
    `all_names`. For example, many databases confuse "Age" with "age". `unquoted` says whether the
    SQL leaves simple names without quotes.
    """
    tested_names = {
        dialect.name_key(column.name, unquoted): column.name for column in tested_columns
    }
    for name in all_names:
        tested_name = tested_names.get(dialect.name_key(name, unquoted))
        if tested_name is None or tested_name == name:
            continue
        if tested_name.lower() == name.lower():
            reason = "ignores case"
        else:
            reason = f"keeps only {POSTGRES_MAX_NAME_BYTES} bytes of a name"
        raise InputError(
            f"{dialect.name} {reason}, so it cannot tell the column {quote(tested_name)} from "
            f"{quote(name)}. Rename one of them and fit the tree again."
        )


def _writer_for(column: Column, dialect: Dialect, plain: bool, unquoted: bool) -> ColumnSql:
    """Return the NumberSql, BooleanSql or TextSql object that writes SQL conditions on a column,
    according to its type. `plain` asks for short SQL that assumes clean data, and `unquoted` leaves
    a simple column name without quotes.
    """
    sql_name = dialect.column_name(column.name, plain, unquoted)
    if column.kind in (ColumnKind.NUMBERED, ColumnKind.NUMERIC):
        return NumberSql(column, sql_name, dialect, plain)
    if holds_booleans(column):
        return BooleanSql(column, sql_name, dialect, plain)
    return TextSql(column, sql_name, dialect, plain)
