"""What a branch asks of a row, as data, and in words."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from id3.model import Model
from id3.schema import Column, Kind
from id3.support.display import MISSING as MISSING_LABEL
from id3.support.display import show, show_threshold
from id3.support.values import Value
from id3.tree import ABOVE, AT_MOST, LEAF, MISSING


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
        name = show(self.column.name)
        if len(self.values) > 1:
            return f"{name} in {{{self.label(most)}}}"
        return f"{name} is missing" if self.values == (None,) else f"{name} = {self.label()}"


class NoneOf(NamedTuple):
    """The column has any value but these, even one that training never had."""

    column: Column
    values: tuple[Value, ...]

    def label(self, most: int | None = None) -> str:
        holds_blanks = None in self.column.values[-1:] and None not in self.values
        return "all others" + f" or {MISSING_LABEL}" * holds_blanks

    def describe(self, most: int | None = None) -> str:
        name = show(self.column.name)
        if len(self.values) > 1:
            return f"{name} not in {{{_listed(self.values, most)}}}"
        return f"{name} is filled" if self.values == (None,) else f"{name} != {show(*self.values)}"


class Interval(NamedTuple):
    """The column is above one threshold and at most another. Either may be absent."""

    column: Column
    above: Threshold | None = None
    at_most: Threshold | None = None
    or_missing: bool = False

    def label(self, most: int | None = None) -> str:
        bounds = [f"{sign} {t}" for sign, t in ((">", self.above), ("<=", self.at_most)) if t]
        return (" and ".join(bounds) or "(any number)") + f" or {MISSING_LABEL}" * self.or_missing

    def describe(self, most: int | None = None) -> str:
        name = show(self.column.name)
        if self.or_missing:
            return f"({self._replace(or_missing=False).describe()} or missing)"
        if self.above and self.at_most:
            return f"{self.above} < {name} <= {self.at_most}"
        return f"{name} {self.label()}" if self.above or self.at_most else f"{name} is filled"


Condition = OneOf | NoneOf | Interval


def branch_condition(column: Column, codes: Sequence[int], threshold: Threshold) -> Condition:
    """The condition of the branch that these codes, in rising order, lead to."""
    if column.kind is Kind.NUMERIC:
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
    return branch_condition(column, tree.codes_into(child), threshold)


def branch_keys(model: Model) -> list[Hashable]:
    """For each node, a key that it shares only with nodes whose condition_into is the same."""
    tree, nodes = model.tree, np.arange(model.tree.node_count)
    code = np.zeros_like(nodes)
    code[tree.branch_child] = tree.branch_code
    is_lone = np.bincount(tree.branch_child, minlength=len(nodes)) == 1
    is_category = is_lone & np.isnan(tree.threshold[tree.parent])
    by_value = tree.feature[tree.parent].astype(np.intp) * (code.max() + 1) + code
    return np.where(is_category, by_value, ~nodes).tolist()


def conditions_to(model: Model, node: int) -> list[Condition]:
    return merged(condition_into(model, child) for child in model.tree.path(node)[1:])


def merged(path: Iterable[Condition]) -> list[Condition]:
    """One condition for each column, from those met on the way down."""
    by_column: dict[str, Condition] = {}
    for condition in path:
        by_column[condition.column.name] = narrowed(by_column.get(condition.column.name), condition)
    return list(by_column.values())


def narrowed(earlier: Condition | None, later: Condition) -> Condition:
    """The one condition that holds where two on the same column both do."""
    column = later.column
    if isinstance(earlier, Interval) and isinstance(later, Interval):
        # A later threshold lies among the rows that passed the earlier, so it is the tighter.
        above, at_most = later.above or earlier.above, later.at_most or earlier.at_most
        return Interval(column, above, at_most, earlier.or_missing and later.or_missing)
    if earlier is None or isinstance(earlier, Interval) or isinstance(later, Interval):
        return later
    if isinstance(earlier, NoneOf) and isinstance(later, NoneOf):
        return NoneOf(column, tuple(dict.fromkeys(earlier.values + later.values)))
    listed, other = (later, earlier) if isinstance(later, OneOf) else (earlier, later)
    named, must_be_named = set(other.values), isinstance(other, OneOf)
    return OneOf(column, tuple(v for v in listed.values if (v in named) == must_be_named))


def paths_from_the_bottom(
    model: Model, spell: Callable[[Condition], str]
) -> Iterator[tuple[int, list[str]]]:
    """Every node, after all those below it, with the merged conditions that lead to it, spelt."""
    tree, keys = model.tree, branch_keys(model)
    feature = tree.feature.tolist()
    # A large tree asks the same few things again and again, so each is worked out once.
    conditions: list[Condition | None] = [None]
    known: dict[tuple[int, Hashable], tuple[int, str]] = {}
    waiting: list[tuple[int, dict[int, int], dict[int, str], bool]] = [(0, {}, {}, False)]
    while waiting:
        node, met, spelt, opened = waiting.pop()
        if opened or (column := feature[node]) == LEAF:
            yield node, list(spelt.values())
            continue
        waiting.append((node, met, spelt, True))
        earlier = met.get(column, 0)
        for child in reversed(tree.children(node)):
            if (key := (earlier, keys[child])) not in known:
                both = narrowed(conditions[earlier], condition_into(model, child))
                known[key] = len(conditions), spell(both)
                conditions.append(both)
            position, words = known[key]
            waiting.append((child, met | {column: position}, spelt | {column: words}, False))


def _listed(values: Sequence[Value], most: int | None) -> str:
    """A long list is cut short, but never so as to hide that it holds the blanks."""
    filled = [value for value in values if value is not None]
    shown = [f'"{text}"' if "," in text else text for text in map(show, filled[:most])]
    hidden = [f"… {len(filled) - len(shown):,} more"] * (len(filled) > len(shown))
    return ", ".join(shown + hidden + [MISSING_LABEL] * (len(filled) < len(values)))
