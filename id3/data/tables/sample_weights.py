"""Check the sample_weight argument of the Python API."""

from typing import Any

import numpy as np

from id3.data.tables.python_messages import warn
from id3.data.tables.weights import Weights
from id3.support.arrays import Array
from id3.support.errors import InputError

# read_table(count=) sets this key in the attrs of the Series of weights that it returns.
ARE_COUNTS = "id3_counts"


def sample_weights(weights: Any, n_rows: int) -> Array | None:
    """Validate the estimator's sample_weight argument, and return it as an array of `n_rows`
    floats. If `weights` is None, return None.

    Warn if the weights are whole numbers that are probably not counts.
    """
    weight: Array | None = checked_weights(weights, n_rows)
    if weight is not None and not are_declared_counts(weights):
        warn(*Weights.of(weight).warnings())
    return weight


def are_declared_counts(weights: Any) -> bool:
    """Return whether `weights` is a pandas Series that id3.read_table has marked, in its `attrs`,
    as counts of identical rows. It does so when it is given its `count` argument.
    """
    return bool(getattr(weights, "attrs", {}).get(ARE_COUNTS))


def checked_weights(weights: Any, n_rows: int, may_all_be_zero: bool = False) -> Any:
    """Return row weights as an array of `n_rows` floats. Raise InputError if the length is wrong,
    or if a weight is negative or not a finite number. Weights that are all zero are an error too,
    unless `may_all_be_zero` is true.

    A single number is used for every row, and None is returned as None.
    """
    if weights is None:
        return None
    try:
        weight = np.asarray(weights, float)
    except (TypeError, ValueError):
        raise InputError("Some weights are not numbers. Each weight must be a number.") from None
    if weight.ndim == 0:
        weight = np.full(n_rows, weight)
    if weight.shape != (n_rows,):
        raise InputError(
            f"The table has {n_rows:,} rows, but the weights have the shape {weight.shape}. "
            "Give one weight for each row."
        )
    are_valid = (np.isfinite(weight) & (weight >= 0)).all()
    if not are_valid or not (may_all_be_zero or weight.any()):
        raise InputError(
            "Each weight must be finite and not negative, and at least one must be above zero."
        )
    return weight
