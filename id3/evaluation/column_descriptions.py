"""Describes how the columns of a training table were read, and warns about doubtful columns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from id3.core.options import Options
from id3.data.columns.name_hints import names_an_identifier
from id3.data.schema import Column, ColumnKind, LeftOutReason, Schema
from id3.export.document import Block, Line, Table
from id3.export.drawing.labels import quote_in_list
from id3.support.display import abbreviate, shorten, show
from id3.support.errors import build_message, plural, quote

# The usual names of a column that says how many identical rows each row stands for.
_COUNT_COLUMN_NAMES = ("count", "counts", "freq", "instances")
_TIME_KIND_NAMES = {
    "date": "dates",
    "datetime": "dates and times",
    "time": "times of day",
    "duration": "durations",
}

# These limits were chosen by judgement.
_MAX_EXPECTED_CATEGORIES = 20  # a column with more is listed even in the short output
_MAX_CATEGORIES_WITHOUT_WARNING = 50  # with more, the gain is often high by chance
_MAX_COLUMNS_IN_TABLE = 30  # more columns are grouped by type, so that they fit on a screen
_MAX_NAMES_PER_TYPE = 10
_MAX_CATEGORIES_LISTED = 5
_MAX_CATEGORY_LENGTH = 20  # in characters


def describe_columns(columns: Sequence[Column]) -> Iterator[Block]:
    """Yield printable output that says how each of `columns` was interpreted, such as numeric,
    categorical or left out. For up to 30 columns, this is one table with a row for each column. For
    more, it is one line of text for each type of column.
    """
    if not columns:
        return
    if len(columns) <= _MAX_COLUMNS_IN_TABLE:
        rows = [[abbreviate(column.name), describe_column(column)] for column in columns]
        yield Table([["column", "read as"], *rows], text_columns=(0, 1))
        return

    names_by_type = defaultdict(list)
    for column in columns:
        column_type = "read as categories" if column.values else describe_column(column)
        names_by_type[column_type].append(column.name)
    for column_type, names in names_by_type.items():
        listed = ", ".join(names[:_MAX_NAMES_PER_TYPE])
        if len(names) > _MAX_NAMES_PER_TYPE:
            listed += f" and {len(names) - _MAX_NAMES_PER_TYPE:,} more"
        yield Line([f"{plural(len(names), 'column')} {column_type}: {listed}"])


def is_read_unexpectedly(column: Column) -> bool:
    """Return whether the type that was inferred for a column might surprise the user, as dates or
    numbers treated as categories might. Plain numbers treated as numeric, and a few different words
    treated as categories, are no surprise. A column that was left out gives False.
    """
    if column.left_out:
        return False  # either the user asked for this, or a note has already reported it
    if column.kind is ColumnKind.NUMERIC:
        return bool(column.notation.time or column.notation.unit)
    n_categories = sum(value is not None for value in column.values)
    if column.kind is ColumnKind.NUMBERED and n_categories > 2:
        return True  # with only two numbers, a threshold would give the same branches
    return bool(column.pooled) or not 0 < n_categories <= _MAX_EXPECTED_CATEGORIES


def describe_column(column: Column) -> str:
    """Return a phrase that says how a column of the training table is treated, such as "numeric,
    split at thresholds", "3 categories: Cool, Hot, Mild" or "left out: an identifier".
    """
    if column.reason is LeftOutReason.GROUP:
        return "left out: groups the rows"
    if column.kind is ColumnKind.IDENTIFIER:
        return "left out: an identifier"
    if column.left_out:
        return "left out: ignored"

    unit = column.notation.unit or column.notation.zone
    in_unit = f", in {unit}" if unit else ""
    if column.kind is ColumnKind.NUMERIC:
        contents = _TIME_KIND_NAMES.get(column.notation.time, "numeric")
        return f"{contents}{in_unit}, split at thresholds"
    return _describe_categories(column, in_unit)


def _describe_categories(column: Column, unit_phrase: str) -> str:
    """Return a phrase such as "3 categories: Cool, Hot, Mild" for a categorical column.
    `unit_phrase` is text such as ", in kg", or "", and is inserted before the colon.
    """
    values = [value for value in column.values if value is not None or column.has_blanks]
    count = plural(len(values) + column.pooled, "category", "categories")
    if values in ([], [None]):
        return f"{count}, too rare to tell apart" if column.pooled else "all values are missing"

    pooled = f" ({column.pooled:,} rare ones pooled)" if column.pooled else ""
    names = [
        shorten(show(value), _MAX_CATEGORY_LENGTH) for value in values[:_MAX_CATEGORIES_LISTED]
    ]
    separator = " < " if column.ordered else ", "
    listed = separator.join(map(quote_in_list, names))
    if len(values) > _MAX_CATEGORIES_LISTED:
        listed += ", …"
    return f"{count}{unit_phrase}{pooled}: {listed}"


def column_warnings(schema: Schema, options: Options) -> Iterator[str]:
    """Yield warning messages about the columns that `schema` describes. A column of numbers with a
    name such as "count" gets one, because it may say how often each row occurs. A column with over
    50 categories gets one, because its gain can be high by chance, unless `options` turn on the
    tree search, which corrects for this.
    """
    for column in schema.columns:
        holds_numbers = column.kind in (ColumnKind.NUMERIC, ColumnKind.NUMBERED)
        if holds_numbers and column.name.lower() in _COUNT_COLUMN_NAMES:
            yield build_message(
                "The column {} was used as an attribute. If it says how many identical rows each "
                "row stands for, use {count}.",
                quote(column.name),
                count=column.name,
            )
        if len(column.values) > _MAX_CATEGORIES_WITHOUT_WARNING and not options.searches:
            yield _warn_of_many_categories(column)


def _warn_of_many_categories(column: Column) -> str:
    """Return a warning that a column has so many categories that its gain can be high by chance."""
    finding = (
        f"The column {quote(column.name)} has {len(column.values):,} categories, so its gain can "
        "be high by chance."
    )
    if names_an_identifier(column.name):
        advice = "{} If it identifies something that has several rows, use {group}."
        return build_message(advice, finding, group=column.name)
    return build_message(
        "{} To correct for this, use {accurate}. If the column identifies something that has "
        "several rows, such as a customer, use {group}.",
        finding,
        accurate=True,
        group=column.name,
    )
