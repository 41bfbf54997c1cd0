"""Describes a condition on a column in everyday words, with no mathematical symbols."""

from collections.abc import Sequence

from id3.data.cells.values import Value
from id3.model.condition import Condition, Interval, NoneOf
from id3.support.display import show

_MAX_VALUES_NAMED = 8  # A longer list is hard to read, so the other values are only counted.


def condition_in_plain_words(condition: Condition) -> str:
    """Return a branch's condition as a phrase to put after the column's name, such as "is over 5
    and at most 9" or "is red or green".
    """
    if isinstance(condition, Interval):
        return _interval_in_plain_words(condition)
    if isinstance(condition, NoneOf):
        return f"is not {_join_with_or(condition.values)}"
    return f"is {_join_with_or(condition.values)}"


def _interval_in_plain_words(interval: Interval) -> str:
    """Return a range of numbers or dates in words, such as "is at most 5, or is missing"."""
    is_date_or_time = interval.column.notation.time not in ("", "duration")
    bounds = []
    if interval.above:
        comparison = "after" if is_date_or_time else "over"
        bounds.append(f"{comparison} {interval.above}")
    if interval.at_most:
        comparison = "no later than" if is_date_or_time else "at most"
        bounds.append(f"{comparison} {interval.at_most}")
    words = " and ".join(bounds) or "not missing"
    return f"is {words}, or is missing" if interval.or_missing else f"is {words}"


def _join_with_or(values: Sequence[Value]) -> str:
    """Return category values as a phrase such as "red, green or missing".

    A long list ends with the number of values that it leaves out.
    """
    texts = [show(value) for value in values if value is not None]
    texts = [f"“{text}”" if "," in text or " or " in text else text for text in texts]
    n_others = len(texts) - _MAX_VALUES_NAMED
    if n_others > 1:
        texts[_MAX_VALUES_NAMED:] = [f"one of {n_others:,} others"]
    if None in values:
        texts.append("missing")
    *earlier, last = texts
    return f"{', '.join(earlier)} or {last}" if earlier else last
