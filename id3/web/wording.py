"""A group of rows in plain words, for a reader who has not met `in {a, b}`."""

from collections.abc import Sequence

from id3.conditions import Condition, Interval, NoneOf
from id3.support.display import show
from id3.support.values import Value

_VALUES_NAMED = 8


def plainly(condition: Condition) -> str:
    """What follows the column's name, such as "is over 5 and at most 9, or is missing"."""
    if isinstance(condition, NoneOf):
        return f"is not {_any_of(condition.values)}"
    if not isinstance(condition, Interval):
        return f"is {_any_of(condition.values)}"
    words = ("after", "no later than") if condition.column.notation.time else ("over", "at most")
    bounds = [f"{w} {at}" for w, at in zip(words, (condition.above, condition.at_most)) if at]
    return f"is {' and '.join(bounds) or 'filled'}" + ", or is missing" * condition.or_missing


def _any_of(values: Sequence[Value]) -> str:
    filled = [show(value) for value in values if value is not None]
    named = [f"“{text}”" if "," in text or " or " in text else text for text in filled]
    if named[_VALUES_NAMED + 1 :]:
        named[_VALUES_NAMED:] = [f"one of {len(named) - _VALUES_NAMED:,} others"]
    *others, last = named + ["missing"] * (None in values)
    return f"{', '.join(others)} or {last}" if others else last
