"""Find the path that a picture highlights for one example."""

from typing import Any

from id3.data.tables.frames import to_frame
from id3.data.tables.python_messages import warn
from id3.model.model import Model
from id3.model.predictor import predict
from id3.model.unseen import describe_unseen_values
from id3.support.errors import InputError


def path_of_example(model: Model, example: Any) -> list[int]:
    """Return a list with the indices of the tree nodes that one example passes through, starting at
    the root.

    The example may be a dict, a list of values, a pandas row, or a table with one row. If it has
    a value for which the tree has no branch, a warning names that value.
    """
    is_pandas_row = hasattr(example, "to_dict") and example.ndim == 1
    if is_pandas_row:
        example = example.to_dict()
    frame = to_frame([example] if _is_sequence_of_values(example) else example)
    if frame.n_rows != 1:
        raise InputError(
            f"A picture can highlight only one example, but {frame.n_rows:,} rows were given. "
            "Give exactly one row."
        )
    predictions = predict(model, frame)
    warn(*describe_unseen_values(predictions, frame))
    return model.tree.path(int(predictions.node[0]))


def _is_sequence_of_values(example: Any) -> bool:
    """Return whether an example is a flat list, tuple or array of values, and not a table."""
    if isinstance(example, list | tuple) and example:
        return not isinstance(example[0], list | tuple | dict)
    return getattr(example, "ndim", None) == 1
