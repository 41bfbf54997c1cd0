"""Entropy and information gain of plain sequences, for checking a calculation by hand."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from id3.core import gain
from id3.data.tables.frames import to_column
from id3.support.arrays import Array
from id3.support.errors import InputError, quote


def entropy(labels: Any = None, *, counts: Any = None) -> float:
    """Return the entropy, in bits, of a sequence of class labels or of class counts.

    Give either `labels` or `counts`.

    Parameters
    ----------
    labels : array-like, default=None
        The class of each example.
    counts : array-like or dict, default=None
        The number of examples in each class.

    Returns
    -------
    float
        The entropy. It is 0 if there is only one class, and 1 for two classes of equal size.

    See Also
    --------
    information_gain : The fall in entropy when the examples are split by an attribute.

    Examples
    --------
    >>> import id3
    >>> round(id3.entropy(counts=[9, 5]), 3)
    0.94
    >>> id3.entropy(["yes", "no", "yes", "no"])
    1.0
    """
    if (labels is None) == (counts is None):
        raise InputError(
            "Give either a label for each row, or counts, as in entropy(counts=[9, 5])."
        )
    if counts is None:
        return float(gain.entropy(np.bincount(to_column(labels).distinct_codes())))
    return float(gain.entropy(_checked_counts(counts)))


def conditional_entropy(values: Any, labels: Any) -> float:
    """Return the entropy of the labels that remains once an attribute's value is known.

    This is the average entropy of the branches, each weighted by its share of the examples.

    Parameters
    ----------
    values : array-like
        The attribute's value for each example. Each different value is a category.
    labels : array-like
        The class of each example.

    Returns
    -------
    float
        The conditional entropy, in bits.

    See Also
    --------
    information_gain : The entropy minus the conditional entropy.

    Examples
    --------
    >>> import id3
    >>> id3.conditional_entropy(["sun", "sun", "rain", "rain"], ["yes", "yes", "yes", "no"])
    0.5
    """
    return float(gain.remainder(_count_by_value_and_class(values, labels)))


def information_gain(values: Any, labels: Any) -> float:
    """Return how much the entropy of the labels falls when they are split by an attribute.

    ID3 splits each node on the attribute with the highest information gain.

    Parameters
    ----------
    values : array-like
        The attribute's value for each example. Each different value is a category.
    labels : array-like
        The class of each example.

    Returns
    -------
    float
        The information gain, in bits.

    See Also
    --------
    gain_table : The gain of every column of a table, including numeric columns.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> round(id3.information_gain(X["Outlook"], y), 3)
    0.247
    """
    return float(gain.information_gain(_count_by_value_and_class(values, labels)))


def split_information(values: Any) -> float:
    """Return the entropy of an attribute's own values.

    It is high for an attribute that divides the examples into many small groups.

    Parameters
    ----------
    values : array-like
        The attribute's value for each example. Each different value is a category.

    Returns
    -------
    float
        The split information, in bits.

    See Also
    --------
    gain_ratio : The information gain divided by the split information.

    Examples
    --------
    >>> import id3
    >>> id3.split_information(["north", "south", "east", "west"])
    2.0
    """
    return entropy(values)


def gain_ratio(values: Any, labels: Any) -> float:
    """Return an attribute's information gain divided by its split information.

    Unlike information gain, it does not favour attributes with many values.

    Parameters
    ----------
    values : array-like
        The attribute's value for each example. Each different value is a category.
    labels : array-like
        The class of each example.

    Returns
    -------
    float
        The gain ratio. It is 0 if the attribute has only one value.

    See Also
    --------
    information_gain : The numerator of the ratio.
    split_information : The denominator of the ratio.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> round(id3.gain_ratio(X["Outlook"], y), 3)
    0.156
    """
    return float(gain.gain_ratio(_count_by_value_and_class(values, labels)))


def _checked_counts(counts: Any) -> Array:
    """Return the user's class counts as an array, or raise an InputError if they are invalid."""
    error = InputError(
        f"counts must be numbers, with none negative and not all 0, but it is {quote(counts)}."
    )
    numbers = counts.values() if isinstance(counts, Mapping) else counts
    try:
        array = np.array(list(numbers), float)
    except (TypeError, ValueError):
        raise error from None
    are_valid = np.isfinite(array) & (array >= 0)
    if array.ndim != 1 or not are_valid.all() or not array.any():
        raise error
    return array


def _count_by_value_and_class(values: Any, labels: Any) -> Array:
    """Return the contingency table of an attribute's `values` and the class `labels`. It is an
    array of shape (n_distinct_values, n_classes) that counts the examples with each combination.
    """
    value_codes = to_column(values).distinct_codes()
    class_codes = to_column(labels).distinct_codes()
    if len(value_codes) != len(class_codes) or not len(class_codes):
        raise InputError(
            f"Give a label for each value. There are {len(value_codes):,} values and "
            f"{len(class_codes):,} labels."
        )
    counts = np.zeros((int(value_codes.max()) + 1, int(class_codes.max()) + 1))
    np.add.at(counts, (value_codes, class_codes), 1)
    return counts
