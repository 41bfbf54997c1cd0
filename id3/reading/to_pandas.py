"""Files as pandas frames, read just as the command line reads them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from id3.model import Fitted, model_of
from id3.reading.examples import Examples, open_examples
from id3.reading.source import PathLike, ReadOptions, Source
from id3.reading.table import Batch
from id3.reading.training_table import ColumnChoices, read_training_table
from id3.support import progress
from id3.support.values import LARGEST_EXACT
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
    **reading: Any,
) -> tuple["pd.DataFrame", "pd.Series"]:
    """X and y from a file, as the command line reads it. Rows with no class are skipped.

    `reading` may hold delimiter, encoding, header, skip_lines, sheet, decimal and case.
    What the reader has to say is in X.attrs["notes"].
    """
    import pandas as pd

    named = ([each] if isinstance(each, str) else each for each in (ignore, categorical, numeric))
    table = read_training_table(
        Source.of_path(path), ColumnChoices(target, *named), ReadOptions(**reading)
    )
    names, roles = table.frame.names_or_positions(), table.roles
    X = pd.DataFrame(
        {
            name: _series(table.frame.column(index), name in roles.categorical)
            for index, name in enumerate(names)
            if name not in roles.ignored
        }
    )
    X.attrs["notes"] = list(table.notes)
    return X, _series(table.labels).rename(table.target)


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
    X.attrs["notes"] = list(table.notes)
    return X


def _series(column: RawColumn, as_categories: bool = False) -> "pd.Series":
    import pandas as pd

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
