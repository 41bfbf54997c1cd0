"""What a branch asks of a row, as data, and in words."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from id3.core.tree import ABOVE, AT_MOST, LEAF, MISSING
from id3.data.cells.values import Value
from id3.data.schema import Column, ColumnKind
from id3.model.model import Model
from id3.model.outline.parsing import quote_name, quote_value
from id3.support.arrays import Array, run_offsets
from id3.support.display import MISSING as MISSING_LABEL
from id3.support.display import show, show_threshold


class Threshold(NamedTuple):
    value: float
    digits: int
    time: str = ""  # the column's Notation.time

    def __str__(self) -> str:
        return show_threshold(self.value, self.digits, self.time)


class OneOf(NamedTuple):
    """The column has one of these values, where None is missing."""

    column: Column
    values: tuple[Value, ...]

    def label(self, most: int | None = None) -> str:
        """The words for an edge, where the column's name is already known."""
        return show(self.values[0]) if len(self.values) == 1 else _listed(self.values, most)

    def describe(self, most: int | None = None) -> str:
        name = quote_name(self.column.name)
        if len(self.values) != 1:
            return f"{name} in {{{self.label(most)}}}"
        (value,) = self.values
        return f"{name} is missing" if value is None else f"{name} = {quote_value(str(value))}"


class NoneOf(NamedTuple):
    """The column has any value but these, even one that training never had."""

    column: Column
    values: tuple[Value, ...]

    def label(self, most: int | None = None) -> str:
        holds_blanks = None in self.column.values[-1:] and None not in self.values
        return f"all others or {MISSING_LABEL}" if holds_blanks else "all others"

    def describe(self, most: int | None = None) -> str:
        name = quote_name(self.column.name)
        if len(self.values) != 1:
            return f"{name} not in {{{_listed(self.values, most)}}}"
        (value,) = self.values
        return f"{name} is filled" if value is None else f"{name} != {quote_value(str(value))}"


class Interval(NamedTuple):
    """The column is above one threshold and at most another. Either may be absent."""

    column: Column
    above: Threshold | None = None
    at_most: Threshold | None = None
    or_missing: bool = False

    def label(self, most: int | None = None) -> str:
        bounds = [f"{sign} {t}" for sign, t in ((">", self.above), ("<=", self.at_most)) if t]
        within = " and ".join(bounds) or "(any number)"
        return f"{within} or {MISSING_LABEL}" if self.or_missing else within

    def describe(self, most: int | None = None) -> str:
        name = quote_name(self.column.name)
        if self.or_missing:
            return f"({self._replace(or_missing=False).describe()} or missing)"
        if self.above and self.at_most:
            return f"{self.above} < {name} <= {self.at_most}"
        return f"{name} {self.label()}" if self.above or self.at_most else f"{name} is filled"


Condition = OneOf | NoneOf | Interval


def branch_condition(column: Column, codes: Sequence[int], threshold: Threshold) -> Condition:
    """The condition of the branch that these codes, in rising order, lead to."""
    if column.kind is ColumnKind.NUMERIC:
        if codes[0] == MISSING:
            return OneOf(column, (None,))
        above = threshold if codes[0] == ABOVE else None
        at_most = threshold if codes[0] == AT_MOST and threshold.value < math.inf else None
        return Interval(column, above, at_most, MISSING in codes)
    if codes[-1] < len(column.values):
        return OneOf(column, tuple(column.values[code] for code in codes))
    taken = set(codes)
    return NoneOf(column, tuple(v for code, v in enumerate(column.values) if code not in taken))


def condition_into(model: Model, child: int) -> Condition:
    tree = model.tree
    parent = tree.parent.item(child)
    column = model.column_at(parent)
    threshold = Threshold(
        tree.threshold.item(parent), tree.threshold_digits.item(parent), column.notation.time
    )
    codes = tree.codes_into(child)
    if model.options.missing == "common" and len(codes) > 1 and not _blanks_reach(model, parent):
        blank = _code_of_a_blank(column)
        if column.kind is ColumnKind.NUMERIC or codes[-1] < len(column.values):  # not "all others"
            codes = [code for code in codes if code != blank]
    return branch_condition(column, codes, threshold)


def _blanks_reach(model: Model, node: int) -> bool:
    """Whether the tests above a node let through a blank in the column that it tests."""
    tree = model.tree
    blank = _code_of_a_blank(model.column_at(node))
    return all(
        blank in tree.codes_into(child)
        for parent, child in pairwise(tree.path(node))
        if tree.feature[parent] == tree.feature[node]
    )


def _code_of_a_blank(column: Column) -> int:
    return MISSING if column.kind is ColumnKind.NUMERIC else column.code_of(None)


def branch_keys(model: Model) -> list[Hashable]:
    """For each node, a key that it shares only with nodes whose condition_into is the same."""
    tree = model.tree
    if model.options.missing == "common":  # a condition then depends on the tests above it
        return list(range(tree.node_count))
    by_child = tree.branch_child.argsort(kind="stable")
    child = tree.branch_child[by_child]
    test = tree.parent[child]
    fields = tree.feature[test], tree.threshold[test], tree.threshold_digits[test]
    return keys_by_node(child, *fields, tree.branch_code[by_child])


def keys_by_node(node: Array, *fields: Array) -> list[Hashable]:
    """For each node, the bytes of its entries. `node` says whose each entry is, and rises."""
    entries = np.column_stack(fields).astype(float)
    bounds = run_offsets(np.bincount(node, minlength=1)) * entries.itemsize * len(fields)
    data = entries.tobytes()
    return [data[start:stop] for start, stop in pairwise(bounds.tolist())]


def intersect_conditions(earlier: Condition | None, later: Condition) -> Condition:
    """The one condition that holds where two on the same column both do."""
    column = later.column
    if earlier is None:
        return later
    if isinstance(earlier, Interval) and isinstance(later, Interval):
        above = max(filter(None, [earlier.above, later.above]), default=None)
        at_most = min(filter(None, [earlier.at_most, later.at_most]), default=None)
        return Interval(column, above, at_most, earlier.or_missing and later.or_missing)
    if isinstance(earlier, Interval) or isinstance(later, Interval):
        return OneOf(column, (None,))  # all else that a branch can ask of a number
    if isinstance(earlier, NoneOf) and isinstance(later, NoneOf):
        return NoneOf(column, tuple(dict.fromkeys(earlier.values + later.values)))
    listed, other = (later, earlier) if isinstance(later, OneOf) else (earlier, later)
    named = set(other.values)
    must_be_named = isinstance(other, OneOf)
    return OneOf(column, tuple(v for v in listed.values if (v in named) == must_be_named))


class Paths:
    """The conditions that lead to any node, merged into one for each column, and their words.

    A large tree asks the same few things again and again, so each is worked out once. Conditions
    are known by number, and a way is the number of each column's condition.
    """

    def __init__(self, model: Model, spell: Callable[[Condition], str]) -> None:
        self._model, self._spell = model, spell
        self._parent: list[int] = model.tree.parent.tolist()
        self._feature: list[int] = model.tree.feature.tolist()
        self._keys = branch_keys(model)
        self._conditions: list[Condition] = []
        self._words: list[str] = []
        self._numbers: dict[tuple[int | None, Hashable], int] = {}
        self._ways: dict[int, dict[int, int]] = {0: {}}

    def conditions(self, node: int) -> tuple[Condition, ...]:
        return tuple(map(self._conditions.__getitem__, self._way_to(node).values()))

    def words(self, node: int) -> list[str]:
        return list(map(self._words.__getitem__, self._way_to(node).values()))

    def _way_to(self, node: int) -> dict[int, int]:
        unknown = []
        while (way := self._ways.get(node)) is None:
            unknown.append(node)
            node = self._parent[node]
        for child in reversed(unknown):
            column = self._feature[self._parent[child]]
            step = way.get(column), self._keys[child]
            if (number := self._numbers.get(step)) is None:
                number = self._numbers[step] = self._add(way.get(column), child)
            way = {**way, column: number}
            if self._feature[child] != LEAF:
                self._ways[child] = way
        return way

    def _add(self, earlier: int | None, child: int) -> int:
        before = None if earlier is None else self._conditions[earlier]
        condition = intersect_conditions(before, condition_into(self._model, child))
        self._conditions.append(condition)
        self._words.append(self._spell(condition))
        return len(self._words) - 1


def conditions_to(model: Model, node: int) -> list[Condition]:
    """What Paths gives, for a few nodes."""
    by_column: dict[str, Condition] = {}
    for child in model.tree.path(node)[1:]:
        condition = condition_into(model, child)
        by_column[condition.column.name] = intersect_conditions(
            by_column.get(condition.column.name), condition
        )
    return list(by_column.values())


def paths_from_the_bottom(
    model: Model, spell: Callable[[Condition], str]
) -> Iterator[tuple[int, list[str]]]:
    """Every node, after all those below it, with the words for the conditions that lead to it."""
    tree = model.tree
    last_leaf = tree.leaves_before + tree.leaves_below
    nodes = np.lexsort((-np.arange(tree.node_count), last_leaf)).tolist()
    return zip(nodes, map(Paths(model, spell).words, nodes))


def _listed(values: Sequence[Value], most: int | None) -> str:
    """A long list is cut short, but never so as to hide that it holds the blanks."""
    filled = [value for value in values if value is not None]
    shown = [quote_value(str(value), in_list=True) for value in filled[:most]]
    if len(shown) < len(filled):
        shown.append(f"… {len(filled) - len(shown):,} more")
    if len(filled) < len(values):
        shown.append(MISSING_LABEL)
    return ", ".join(shown)
