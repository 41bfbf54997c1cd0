"""What a branch asks of a row, as data, and in words."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from id3.display import show, show_threshold
from id3.model import Model
from id3.schema import Column, Kind
from id3.tree import ABOVE, AT_MOST, MISSING
from id3.values import Value


class Threshold(NamedTuple):
    value: float
    digits: int

    def __str__(self) -> str:
        return show_threshold(self.value, self.digits)


class OneOf(NamedTuple):
    """The column has one of these values, where None is missing."""

    column: Column
    values: tuple[Value, ...]

    def label(self, most: int | None = None) -> str:
        """The words for an edge, where the column's name is already known."""
        if len(self.values) == 1:
            return show(self.values[0])
        shown = [_in_list(value) for value in self.values[:most]]
        hidden = len(self.values) - len(shown)
        return ", ".join(shown) + (f", … {hidden:,} more" if hidden else "")

    def describe(self, most: int | None = None) -> str:
        name = show(self.column.name)
        if len(self.values) > 1:
            return f"{name} in {{{self.label(most)}}}"
        return f"{name} is missing" if self.values == (None,) else f"{name} = {self.label()}"


class Interval(NamedTuple):
    """The column is filled, above one threshold and at most another. Either may be absent."""

    column: Column
    above: Threshold | None = None
    at_most: Threshold | None = None

    def label(self, most: int | None = None) -> str:
        bounds = [f"{sign} {t}" for sign, t in ((">", self.above), ("<=", self.at_most)) if t]
        return " and ".join(bounds) or "(any number)"

    def describe(self, most: int | None = None) -> str:
        name = show(self.column.name)
        if self.above and self.at_most:
            return f"{self.above} < {name} <= {self.at_most}"
        return f"{name} {self.label()}" if self.above or self.at_most else f"{name} is filled"


Condition = OneOf | Interval


def branch_condition(column: Column, codes: Sequence[int], threshold: Threshold) -> Condition:
    if column.kind is not Kind.NUMERIC:
        return OneOf(column, tuple(column.values[code] for code in codes))
    if codes[0] == MISSING:
        return OneOf(column, (None,))
    if codes[0] == AT_MOST:
        return Interval(column, at_most=None if threshold.value == math.inf else threshold)
    assert codes[0] == ABOVE
    return Interval(column, above=threshold)


def condition_into(model: Model, child: int) -> Condition:
    tree = model.tree
    parent = tree.parent.item(child)
    threshold = Threshold(tree.threshold.item(parent), tree.threshold_digits.item(parent))
    return branch_condition(model.column_at(parent), tree.codes_into(child), threshold)


def conditions_to(model: Model, node: int) -> list[Condition]:
    return merged(condition_into(model, child) for child in model.tree.path(node)[1:])


def merged(path: Iterable[Condition]) -> list[Condition]:
    """One condition for each column, from those met on the way down."""
    by_column: dict[str, Condition] = {}
    for condition in path:
        by_column[condition.column.name] = narrowed(by_column.get(condition.column.name), condition)
    return list(by_column.values())


def narrowed(earlier: Condition | None, later: Condition) -> Condition:
    """A later test sees only rows that passed the earlier one, so it is always the tighter."""
    if isinstance(earlier, Interval) and isinstance(later, Interval):
        return Interval(
            later.column, later.above or earlier.above, later.at_most or earlier.at_most
        )
    return later


def paths_from_the_bottom(
    model: Model, spell: Callable[[Condition], str]
) -> Iterator[tuple[int, list[str]]]:
    """Every node, after all those below it, with the merged conditions that lead to it, spelt."""
    waiting: list[tuple[int, dict[str, Condition], dict[str, str], bool]] = [(0, {}, {}, False)]
    while waiting:
        node, conditions, spelt, opened = waiting.pop()
        children = () if opened else model.tree.children(node)
        if not children:
            yield node, list(spelt.values())
            continue
        waiting.append((node, conditions, spelt, True))
        name = model.column_at(node).name
        for child in reversed(children):
            both = narrowed(conditions.get(name), condition_into(model, child))
            waiting.append((child, conditions | {name: both}, spelt | {name: spell(both)}, False))


def _in_list(value: Value) -> str:
    text = show(value)
    return f'"{text}"' if "," in text else text
