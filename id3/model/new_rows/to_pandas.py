"""Read a file of rows to classify into a pandas data frame."""

from typing import TYPE_CHECKING, Any

from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.data.files.to_pandas import attach_reading_details, to_series
from id3.data.roles import Roles
from id3.model.model import Fitted, model_of
from id3.model.new_rows.encoding import find_columns
from id3.model.new_rows.tables import Examples, open_examples
from id3.support import progress
from id3.support.safe_write import PathLike

if TYPE_CHECKING:
    import pandas as pd


@progress.shown("Reading")
def read_examples(path: PathLike, model: Fitted, **reading: Any) -> "pd.DataFrame":
    """Read a file of new rows into a data frame that a fitted model can classify.

    The file is read as ``id3 predict`` reads it. Columns are matched to the training columns by
    name, and numbers, dates and categories are read in the same way as in training. The file
    needs only the columns that the tree tests.

    Parameters
    ----------
    path : str or path-like
        The file to read, in any format that :func:`read_table` accepts.
    model : ID3Classifier
        The fitted estimator that will classify the rows.
    **reading : keyword arguments
        Options for reading the file. By default they are detected or taken from training.

        - ``delimiter``: The character that separates the columns, or "tab" or "space".
        - ``encoding``: The text encoding of the file, such as "utf-8" or "cp1252".
        - ``header``: Whether the first row holds the column names. If it does not, the columns
          must be in the same order as in training.
        - ``skip_lines``: The number of lines to skip above the table.
        - ``sheet``: The name or number of the sheet to read from a workbook.
        - ``decimal``: The decimal mark in numbers, "." or ",".
        - ``dates``: Whether 03/04/2024 has the day first ("dmy") or the month first ("mdy").
        - ``case``: Whether Yes and yes are the same value ("fold") or different values ("keep").

    Returns
    -------
    pandas.DataFrame
        The rows, with the training columns in their training order. A column that the file does
        not have is filled with missing values. Any warnings are in ``attrs["notes"]``.

    Raises
    ------
    InputError
        If the file cannot be read, or lacks a column that the tree tests.

    See Also
    --------
    read_table : Read a training table, with its classes.
    ID3Classifier.predict : Classify the rows.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> model = id3.ID3Classifier().fit(X, y)
    >>> examples = id3.read_examples("datasets/play-tennis.csv", model)
    >>> list(examples.columns)
    ['Outlook', 'Temperature', 'Humidity', 'Wind']
    >>> model.predict(examples)[:3].tolist()
    ['No', 'No', 'Yes']
    """
    import pandas as pd

    fitted = model_of(model)
    schema, tested = fitted.schema, fitted.tree.tested_columns
    options = ReadOptions(**reading)
    table = open_examples(Source.of_path(path), schema, options)
    ((_, frame),) = Examples(table.in_one_batch(), schema, tested, options)
    find_columns(schema, frame, tested)  # This raises an error if a tested column is absent.

    columns = {name: frame.column(index) for index, name in enumerate(frame.names_or_positions())}
    X = pd.DataFrame({name: to_series(raw) for name, raw in columns.items()})
    X = X.reindex(columns=schema.names if schema.has_names else list(columns))
    attach_reading_details(X, columns, Roles(), table.notes)
    return X
