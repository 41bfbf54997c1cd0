"""The public function read_table, which reads a file into pandas as the command line reads it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import datetime, time, timedelta, timezone
from typing import TYPE_CHECKING, Any

from id3.data.cells.time_zones import seconds_ahead
from id3.data.cells.values import LARGEST_EXACT, Notation
from id3.data.columns.raw import Columns, RawColumn
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.data.files.training_table import read_training_table
from id3.data.roles import Roles
from id3.data.tables.dataset import TrainingTable
from id3.data.tables.frames import READ_AS
from id3.data.tables.sample_weights import ARE_COUNTS
from id3.support import progress
from id3.support.display import as_time_object
from id3.support.safe_write import PathLike

if TYPE_CHECKING:
    import pandas as pd

_WEIGHTS_NOT_RETURNED = (
    "The file marks one column as weights. To get the weights, pass the name of that column as "
    "the weight argument."
)


@progress.shown("Reading")
def read_table(
    path: PathLike,
    target: str | None = None,
    *,
    ignore: Sequence[str] = (),
    categorical: Sequence[str] = (),
    numeric: Sequence[str] = (),
    order: Mapping[str, Sequence[Any]] | None = None,
    weight: str | None = None,
    count: str | Sequence[str] | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    header: bool | None = None,
    skip_lines: int = 0,
    sheet: str | None = None,
    case: str | None = None,
) -> tuple[Any, ...]:
    """
    Read a table file, and return its attributes X and its classes y as pandas objects.

    The file is read in the same way as by the command ``id3 fit``. Its format, delimiter, text
    encoding and column types are detected. Rows that have no class are skipped.

    Parameters
    ----------
    path : str or path-like
        The file to read, or "-" for standard input. It may be CSV or other delimited text, an
        Excel or OpenDocument workbook, Parquet, JSON, ARFF or an Orange table. It may be
        compressed with gzip or zip.
    target : str, optional
        The column that holds the class. By default it is the last column, unless the file's
        header marks another one.
    ignore : str or list of str, optional
        The columns to leave out of X.
    categorical : str or list of str, optional
        The columns whose values are categories, even if they are numbers or look like IDs.
    numeric : str or list of str, optional
        The columns to read as numbers. A value that is not a number counts as missing.
    order : dict, optional
        The values of some columns from lowest to highest, as in ``{"size": ["S", "M", "L"]}``.
    weight : str, optional
        The column that holds the weight of each row. Whole weights that do not look like counts
        are scaled to an average of 1, so that ``fit`` treats them as relative.
    count : str or list of str, optional
        The column that says how many identical rows each row stands for. If each class has its
        own column of counts, list them all, as in ``["Yes", "No"]``. This cannot be combined with
        `weight`.
    delimiter : str, optional
        The character that separates the columns, or "tab" or "space". By default it is detected.
    encoding : str, optional
        The text encoding, such as "utf-8" or "cp1252". By default it is detected.
    decimal : {".", ","}, optional
        The decimal mark in numbers. By default it is detected.
    dates : {"dmy", "mdy"}, optional
        Whether a date such as 03/04/2024 has the day or the month first. By default this is
        detected.
    header : bool, optional
        If True, the first row holds the column names and every other row is an example, even one
        that looks like units or totals. If False, there is no header, and the columns are called
        column1, column2 and so on. By default the first row holds the names, and an error is
        raised if it looks like data.
    skip_lines : int, default 0
        The number of lines to skip above the table.
    sheet : str, optional
        The name of the sheet to read from a workbook, or its number as text, such as "2". By
        default it is the first visible sheet.
    case : {"fold", "keep"}, optional
        Whether values such as Yes and yes are the same value ("fold") or different values
        ("keep"). By default this is decided for each column.

    Returns
    -------
    X : pandas.DataFrame
        The attributes, with one row for each example. Notes on how the file was read are in
        ``X.attrs["notes"]``.
    y : pandas.Series
        The class of each example.
    weights : pandas.Series
        The weight or count of each example. It is returned only if `weight` or `count` is given.

    Raises
    ------
    InputError
        If the file cannot be read, or could be read in more than one way. The message says what
        to change.

    See Also
    --------
    read_examples : Read new rows for a fitted model to classify.
    ID3Classifier.fit : Learn a tree from X, y and the weights.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> list(X.columns)
    ['Outlook', 'Temperature', 'Humidity', 'Wind']
    >>> y.name, len(y)
    ('Play', 14)

    Choose the class column, leave out a column of IDs, and fit a tree:

    >>> X, y = id3.read_table("datasets/churn.csv", target="left", ignore="customer")
    >>> list(X.columns)
    ['contract', 'plan', 'region', 'support_calls', 'monthly_fee']
    >>> id3.ID3Classifier(max_depth=2).fit(X, y).get_depth()
    2
    """
    import pandas as pd

    choices = ColumnChoices(
        target=target,
        ignore=_as_list_of_names(ignore),
        categorical=_as_list_of_names(categorical),
        numeric=_as_list_of_names(numeric),
        order=[_format_order(name, values) for name, values in (order or {}).items()],
        weight=weight,
        count=None if count is None else ",".join(_as_list_of_names(count)),
    )
    options = ReadOptions(
        delimiter=delimiter,
        encoding=encoding,
        decimal=decimal,
        dates=dates,
        header=header,
        skip_lines=skip_lines,
        sheet=sheet,
        case=case,
    )
    table = read_training_table(Source.of_path(path), choices, options)

    returns_weights = weight is not None or count is not None
    notes = list(table.notes)
    if table.weight is not None and not returns_weights:
        notes.append(_WEIGHTS_NOT_RETURNED)
    X = _attributes_to_frame(table, notes)
    y = to_series(table.labels, table.target in table.roles.categorical).rename(table.target)
    if not returns_weights:
        return X, y
    weights = pd.Series(table.weight, name=weight or "count")
    if count is not None:
        weights.attrs[ARE_COUNTS] = True
    return X, y, weights


def _as_list_of_names(names: str | Sequence[str]) -> Sequence[str]:
    """Return `names` as a sequence of column names. A single string is wrapped in a list, and
    anything else is returned unchanged.
    """
    return [names] if isinstance(names, str) else names


def _format_order(name: str, values: Sequence[Any]) -> str:
    """Format a column's `name` and its categories, from lowest to highest, as the text of the order
    option. For example, "size" and ["S", "M"] give size="S","M".

    The values are quoted because they may contain commas. A single string is used as it is.
    """
    if isinstance(values, str):
        return f"{name}={values}"
    escaped = (str(value).replace('"', '""') for value in values)
    return f"{name}=" + ",".join(f'"{value}"' for value in escaped)


def _attributes_to_frame(table: TrainingTable, notes: Sequence[str]) -> "pd.DataFrame":
    """Return a training table's attribute columns, except the ignored ones, as a DataFrame whose
    `attrs` hold `notes` and a record of how the columns were read.
    """
    import pandas as pd

    roles = table.roles
    columns = {
        name: table.frame.column(index)
        for index, name in enumerate(table.frame.names_or_positions())
        if name not in roles.ignored
    }
    X = pd.DataFrame(
        {name: to_series(column, name in roles.categorical) for name, column in columns.items()}
    )
    with_notation = {
        name: column for name, column in columns.items() if column.notation != Notation()
    }
    attach_reading_details(X, with_notation, roles, notes)
    return X


def attach_reading_details(
    X: "pd.DataFrame", columns: Columns, roles: Roles, notes: Sequence[str]
) -> None:
    """Record in the DataFrame's `X.attrs` how its file was read, for the estimator to use. This
    stores the `notes` for the user, the number format (such as unit and decimal mark) of each of
    `columns`, and the column names that `roles` marks as categorical or numeric.
    """
    X.attrs["notes"] = list(dict.fromkeys(map(str, notes)))
    # Whether a column holds dates is not stored. Its dtype shows that, even if it is changed later.
    notations = {
        name: asdict(replace(column.notation, time=""))
        for name, column in columns.items()
        if column.notation
    }
    details = {
        "notations": notations,
        "categorical": sorted(roles.categorical),
        "numeric": sorted(roles.numeric),
    }
    if any(details.values()):
        X.attrs[READ_AS] = json.dumps(details)  # pandas can copy and save text easily.


def to_series(column: RawColumn, as_categories: bool = False) -> "pd.Series":
    """Convert a RawColumn to a pandas Series with one value for each row. The Series has the
    category dtype if the column has a declared order or `as_categories` is true.
    """
    import pandas as pd

    if column.notation and column.notation.time:
        values = pd.Series(_as_dates_or_times(column, column.notation))
    elif column.order:
        return pd.Series(pd.Categorical(column.cells(), column.order, ordered=True))
    else:
        values = pd.Series(column.values)
        if values.dtype.kind == "f" and _has_integer_too_large_for_float(column):
            values = pd.Series(column.values, dtype=object)
        if as_categories:
            values = values.astype("category")
    return values.take(column.codes).reset_index(drop=True)


def _as_dates_or_times(column: RawColumn, notation: Notation) -> list[Any]:
    """Return a list with a Python date, time or duration object for each distinct value of
    `column`, which stores them as seconds. `notation` is the column's format record. It says which
    kind to create, and may give a UTC offset to attach.
    """
    values = [
        as_time_object(value, notation.time) if isinstance(value, int | float) else value
        for value in column.values
    ]
    if not notation.zone.startswith("UTC"):
        return values
    # Without their offset, a model would read these times in its own time zone.
    zone = timezone(timedelta(seconds=seconds_ahead(notation.zone)))
    return [
        value.replace(tzinfo=zone) if isinstance(value, datetime | time) else value
        for value in values
    ]


def _has_integer_too_large_for_float(column: RawColumn) -> bool:
    """Return whether a column holds a Python integer that a float cannot represent exactly."""
    if not isinstance(column.values, list):
        return False
    return any(isinstance(value, int) and abs(value) > LARGEST_EXACT for value in column.values)
