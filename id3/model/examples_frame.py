"""TODO: say what this module does."""

from typing import TYPE_CHECKING, Any

from id3.data.files.source import ReadOptions, Source
from id3.data.roles import Roles
from id3.model.examples import Examples, open_examples
from id3.model.model import Fitted, model_of
from id3.model.predictor import find_columns
from id3.support import progress
from id3.support.safe_write import PathLike

if TYPE_CHECKING:
    import pandas as pd
from id3.data.files.to_pandas import attach_findings, to_series


@progress.shown("Reading")
def read_examples(path: PathLike, model: Fitted, **reading: Any) -> "pd.DataFrame":
    """The rows of a file with the model's columns and spellings, as `id3 predict` reads them."""
    import pandas as pd

    schema = model_of(model).schema
    tested = model_of(model).tree.tested_columns
    options = ReadOptions(**reading)
    table = open_examples(Source.of_path(path), schema, options)
    ((_, frame),) = Examples(table.in_one_batch(), schema, tested, options)
    find_columns(schema, frame, tested)
    columns = {name: frame.column(i) for i, name in enumerate(frame.names_or_positions())}
    X = pd.DataFrame({name: to_series(raw) for name, raw in columns.items()})
    X = X.reindex(columns=schema.names if schema.has_names else list(columns))
    attach_findings(X, columns, Roles(), table.notes)
    return X
