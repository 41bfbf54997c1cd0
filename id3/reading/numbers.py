"""Whether cells are numbers at all, for a reader that has yet to learn the decimal mark."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from id3.support.spelling import parse_number
from id3.support.values import Value
from id3.tables.conventions import MARKS, filled_texts, parse_in_bulk, plain_pattern

__all__ = ["examine", "filled_texts", "parse_in_bulk", "plain_pattern", "spelt_out", "to_numbers"]


class Reading(NamedTuple):
    marks: set[str]  # the decimal marks under which every text is a number


def examine(texts: Sequence[str]) -> Reading:
    return Reading({m for m in MARKS if all(parse_number(text, m) is not None for text in texts)})


def spelt_out(values: Iterable[Value]) -> list[Value]:
    """A sheet's true numbers as text, to be judged together with the words beside them."""
    return [None if value is None else str(value) for value in values]


def to_numbers(texts: Iterable[str], mark: str) -> list[float | None]:
    return [parse_number(text, mark) for text in texts]
