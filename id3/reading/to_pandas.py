"""Files as pandas frames, read just as the command line reads them."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from id3.model import Fitted, model_of
from id3.reading.examples import Examples, open_examples
from id3.reading.source import ReadOptions, Source
from id3.reading.table import Batch
from id3.reading.training_table import ColumnChoices, read_training_table
from id3.support import progress
from id3.support.safe_write import PathLike
from id3.support.values import LARGEST_EXACT
from id3.tables.frames import READ_AS
from id3.tables.raw import RawColumn

if TYPE_CHECKING:
    import pandas as pd


@progress.shown("Reading")
def read_table(
    path: PathLike,
    target: str | None = None,
    *,
    ignore: Sequence[str] = (),
    categorical: Sequence[str] = (),
    numeric: Sequence[str] = (),
    order: Mapping[str, Sequence[Any]] | None = None,
    dates: str | None = None,
    weight: str | None = None,
    **reading: Any,
) -> tuple[Any, ...]:
    """X and y from a file, as the command line reads it. Rows with no class are skipped.

    If `weight` names a column, the result is X, y and the weights, in the order that `fit` takes.
    `order` gives columns' values in order, as in {"size": ["S", "M", "L"]}.
    `reading` may hold delimiter, encoding, header, skip_lines, sheet, decimal and case.
    What the reader has to say is in X.attrs["notes"].
    """
    import pandas as pd

    ignore, categorical, numeric = (
        [each] if isinstance(each, str) else each for each in (ignore, categorical, numeric)
    )
    orders = [f"{name}={_joined(values)}" for name, values in (order or {}).items()]
    choices = ColumnChoices(target, ignore, categorical, numeric, orders, dates, weight)
    table = read_training_table(Source.of_path(path), choices, ReadOptions(**reading))
    names, roles = table.frame.names_or_positions(), table.roles
    columns = {n: table.frame.column(i) for i, n in enumerate(names) if n not in roles.ignored}
    X = pd.DataFrame({n: _series(raw, n in roles.categorical) for n, raw in columns.items()})
    X.attrs["notes"] = list(map(str, table.notes))
    # Dates say by their type what they are, and would be lost if the column were changed.
    notations = {n: replace(raw.notation, time="") for n, raw in columns.items() if raw.notation}
    found = {
        "notations": {n: asdict(each) for n, each in notations.items() if any(astuple(each))},
        "categorical": sorted(roles.categorical),
        "numeric": sorted(roles.numeric),
    }
    if any(found.values()):
        X.attrs[READ_AS] = json.dumps(found)  # as text, which pandas copies and saves with ease
    y = _series(table.labels, table.target in roles.categorical).rename(table.target)
    return (X, y) if table.weight is None else (X, y, pd.Series(table.weight, name=weight))


def _joined(values: Sequence[Any]) -> str:
    """Values as they would be typed, with quotes round any that holds a comma."""
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(values)
    return values if isinstance(values, str) else line.getvalue()


@progress.shown("Reading")
def read_examples(path: PathLike, model: Fitted, **reading: Any) -> "pd.DataFrame":
    """The rows of a file with the model's columns and spellings, as `id3 predict` reads them."""
    import pandas as pd

    from id3.predictor import find_columns

    schema, tested, options = (
        model_of(model).schema,
        model_of(model).tree.tested_columns,
        ReadOptions(**reading),
    )
    table = open_examples(Source.of_path(path), schema, options)
    frame = Examples(table, schema, tested, options).frame(
        Batch(table.read(range(len(table.names))))
    )
    find_columns(schema, frame, tested)
    columns = {name: _series(frame.column(i)) for i, name in enumerate(frame.names_or_positions())}
    X = pd.DataFrame(columns).reindex(columns=schema.names if schema.has_names else list(columns))
    X.attrs["notes"] = list(dict.fromkeys(map(str, table.notes)))
    return X


def _moment(seconds: Any, is_clock: bool) -> Any:
    if not isinstance(seconds, int | float):
        return seconds
    moment = datetime(1970, 1, 1) + timedelta(seconds=seconds)
    return moment.time() if is_clock else moment


def _series(column: RawColumn, as_categories: bool = False) -> "pd.Series":
    import pandas as pd

    if column.notation and column.notation.time:
        is_clock = column.notation.time == "time"
        moments = [_moment(value, is_clock) for value in column.values]
        return pd.Series(moments).take(column.codes).reset_index(drop=True)
    if column.order:
        return pd.Series(pd.Categorical(column.cells(), column.order, ordered=True))
    values = pd.Series(column.values)
    too_large_for_floats = (
        values.dtype.kind == "f"
        and isinstance(column.values, list)
        and any(isinstance(value, int) and abs(value) > LARGEST_EXACT for value in column.values)
    )
    values = pd.Series(column.values, dtype=object) if too_large_for_floats else values
    return (
        values.astype("category" if as_categories else values.dtype)
        .take(column.codes)
        .reset_index(drop=True)
    )
