"""Files as pandas frames, read just as the command line reads them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from datetime import datetime, time, timedelta, timezone
from typing import TYPE_CHECKING, Any

from id3.data.cells.times import seconds_ahead
from id3.data.cells.values import LARGEST_EXACT
from id3.data.columns.raw import Columns, RawColumn
from id3.data.files.source import ReadOptions, Source
from id3.data.files.training_table import ColumnChoices, read_training_table
from id3.data.roles import Roles
from id3.data.schema import Notation
from id3.data.tables.arguments import ARE_COUNTS
from id3.data.tables.frames import READ_AS
from id3.support import progress
from id3.support.display import as_time_object
from id3.support.safe_write import PathLike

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
    weight: str | None = None,
    count: str | Sequence[str] | None = None,
    **reading: Any,
) -> tuple[Any, ...]:
    """X and y from a file, as the command line reads it. Rows with no class are skipped.

    With `weight` or `count`, the result is X, y and the weights, in the order that `fit` takes.
    `count` names the column that says how many identical rows each row stands for. It may instead
    be a list with one column of counts for each class, as in ["Yes", "No"].
    `weight` names a column of weights. Whole weights that do not look like counts are scaled to an
    average of 1, so that `fit` takes them as relative.
    `order` gives columns' values in order, as in {"size": ["S", "M", "L"]}.
    `reading` may hold delimiter, encoding, header, skip_lines, sheet, decimal, dates and case.
    What the reader has to say is in X.attrs["notes"].
    """
    import pandas as pd

    ignore, categorical, numeric = (
        [each] if isinstance(each, str) else each for each in (ignore, categorical, numeric)
    )
    orders = [f"{name}={_joined(values)}" for name, values in (order or {}).items()]
    counted = count if count is None or isinstance(count, str) else ",".join(count)
    choices = ColumnChoices(target, ignore, categorical, numeric, orders, weight, count=counted)
    table = read_training_table(Source.of_path(path), choices, ReadOptions(**reading))
    names, roles = table.frame.names_or_positions(), table.roles
    columns = {n: table.frame.column(i) for i, n in enumerate(names) if n not in roles.ignored}
    X = pd.DataFrame({n: to_series(raw, n in roles.categorical) for n, raw in columns.items()})
    notable = {n: raw for n, raw in columns.items() if raw.notation != Notation()}
    wants_weights = weight is not None or count is not None
    notes = list(table.notes)
    if table.weight is not None and not wants_weights:
        notes.append(
            "The file marks one column as weights. To get the weights, pass the name "
            "of that column as the weight argument."
        )
    attach_findings(X, notable, roles, notes)
    y = to_series(table.labels, table.target in roles.categorical).rename(table.target)
    if not wants_weights:
        return X, y
    weights = pd.Series(table.weight, name=weight or "count")
    if count is not None:
        weights.attrs[ARE_COUNTS] = True
    return X, y, weights


def attach_findings(
    X: "pd.DataFrame", columns: Columns, roles: Roles, notes: Sequence[str]
) -> None:
    """What the reader found or was told goes with the frame, to the estimator."""
    X.attrs["notes"] = list(dict.fromkeys(map(str, notes)))
    # Dates say by their type what they are, and would be lost if the column were changed.
    notations = {n: replace(raw.notation, time="") for n, raw in columns.items() if raw.notation}
    found = {
        "notations": {name: asdict(each) for name, each in notations.items()},
        "categorical": sorted(roles.categorical),
        "numeric": sorted(roles.numeric),
    }
    if any(found.values()):
        X.attrs[READ_AS] = json.dumps(found)  # as text, which pandas copies and saves with ease


def _joined(values: Sequence[Any]) -> str:
    """Values as they would be typed, in quotes, since any may hold a comma."""
    quoted = ('"' + str(value).replace('"', '""') + '"' for value in values)
    return values if isinstance(values, str) else ",".join(quoted)


def to_series(column: RawColumn, as_categories: bool = False) -> "pd.Series":
    import pandas as pd

    if column.notation and (kind := column.notation.time):
        moments = [
            as_time_object(v, kind) if isinstance(v, int | float) else v for v in column.values
        ]
        if column.notation.zone.startswith("UTC"):
            # Without their offset, a model would read these times in its own zone.
            zone = timezone(timedelta(seconds=seconds_ahead(column.notation.zone)))
            moments = [
                moment.replace(tzinfo=zone) if isinstance(moment, datetime | time) else moment
                for moment in moments
            ]
        return pd.Series(moments).take(column.codes).reset_index(drop=True)
    if column.order:
        return pd.Series(pd.Categorical(column.cells(), column.order, ordered=True))
    values = pd.Series(column.values)
    if values.dtype.kind == "f" and isinstance(column.values, list):
        wholes = (abs(value) for value in column.values if isinstance(value, int))
        if max(wholes, default=0) > LARGEST_EXACT:
            values = pd.Series(column.values, dtype=object)
    if as_categories:
        values = values.astype("category")
    return values.take(column.codes).reset_index(drop=True)
