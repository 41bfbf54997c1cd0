"""What a page leads with, in plain words, for a reader who has not met `in {a, b}`."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from id3.conditions import Condition, Interval, NoneOf, conditions_to
from id3.model import Model
from id3.reports.evaluation import Evaluation
from id3.reports.expectation import columns_that_matter, expect
from id3.reports.segments import Segment, calibrated, find_segments
from id3.reports.sizes import expect_with_sizes
from id3.reports.study import Study
from id3.support.arrays import Array
from id3.support.display import show
from id3.support.values import Value
from id3.tables.dataset import Dataset

FEWEST_ROWS = 5  # that a report says anything of, unless the tree itself does
_GROUPS_LISTED = 3
_LEAST_SHARE_OF_CLASS = 0.01  # that a group worth acting on holds
_VALUES_NAMED = 8
_VALUES_IN_A_CONDITION = 12


class Findings:
    """`curve_to` is the leaves that the size curve reaches at least. With 0, there is none."""

    def __init__(
        self, study: Study, model: Model, named: int | None, least_rows: int, curve_to: int
    ) -> None:
        self._study = study
        self._least_rows = max(least_rows, FEWEST_ROWS)
        self.positive = self._rarest(model) if named is None else named
        if curve_to:
            self.expectation, self.sizes = expect_with_sizes(study, model, self.positive, curve_to)
        else:
            self.expectation = expect(study, model, self.positive)
            self.sizes = None
        self.model = calibrated(model, self.expectation)  # for all that gives an expected rate
        self.matter = columns_that_matter(model)
        positive = model.schema.classes[self.positive]
        self.segments = find_segments(self.model, positive, _VALUES_IN_A_CONDITION)
        self.why_this_class = None
        if named is None and len(model.schema.classes) > 2:
            enough = "" if self.positive == model.rarest else " that has enough rows"
            self.why_this_class = (
                f"Rates are of one class at a time. Of the {len(model.schema.classes):,}, these "
                f"are of “{show(positive)}”, the rarest{enough}, as that is often the one sought."
            )

    def _rarest(self, model: Model) -> int:
        """Of many classes, one that has too few rows to say anything of is passed over."""
        rank = model.class_rank
        rows = count_rows(self._study.dataset, self._study.dataset.label, len(rank))
        enough = (rows >= self._least_rows).nonzero()[0].tolist()
        if len(rank) <= 2 or not enough:
            return model.rarest
        return max(enough, key=rank.__getitem__)

    @property
    def held_out(self) -> Evaluation | None:
        """The figures to lead with, and the classes as the page calls them."""
        if self.expectation.lead is None:
            return None
        evaluation = self.expectation.lead.evaluation
        names = self.model.schema.classes
        classes = [replace(each, name=name) for each, name in zip(evaluation.classes, names)]
        commonest = [each.name for each in evaluation.classes].index(evaluation.commonest)
        return replace(evaluation, classes=classes, commonest=names[commonest])

    @cached_property
    def groups(self) -> list[Segment]:
        """Those that hold most of the class beyond their share, with the highest rate first."""
        if not self.expectation.beats_chance:
            return []
        tree = self.model.tree
        ends = tree.descend(self._study.dataset.cells(tree.tested_columns))
        rows = count_rows(self._study.dataset, ends, tree.node_count)
        base = self.segments.base_rate
        sound = [each for each in self.segments.segments if self._holds_up(each, rows[each.node])]
        sound.sort(key=lambda each: each.rows * (base - each.expected))
        return sorted(sound[:_GROUPS_LISTED], key=lambda each: -each.expected)

    def _holds_up(self, group: Segment, rows: float) -> bool:
        """Whether it is large enough to matter, and its rate is above the whole's beyond chance."""
        if rows < self._least_rows:
            return False
        base = self.segments.base_rate
        by_chance = 2 * math.sqrt(base * (1 - base) / rows)
        rate = min(group.expected, group.rate)  # its parent's rate alone makes no finding
        return rate > base + by_chance and self.share_of(group) >= _LEAST_SHARE_OF_CLASS

    def share_of(self, group: Segment) -> float:
        """How much of the class the group is expected to hold."""
        return group.rows * group.expected / self._expected_in_all

    @cached_property
    def _expected_in_all(self) -> float:
        return sum(each.rows * each.expected for each in self.segments.segments)

    def describe(self, group: Segment) -> list[tuple[str, str]]:
        """Each column that picks out the group, and what must be true of it."""
        conditions = conditions_to(self.model, group.node)
        return [(show(each.column.name), plainly(each)) for each in conditions]


def count_rows(dataset: Dataset, places: Array, size: int) -> Array:
    """The rows at each place. A weight that is no count must not make one row look like many."""
    return np.bincount(places, dataset.weight if dataset.is_counted else None, size)


def plainly(condition: Condition) -> str:
    """What follows the column's name, such as "is over 5 and at most 9, or is missing"."""
    if isinstance(condition, NoneOf):
        return f"is not {_any_of(condition.values)}"
    if not isinstance(condition, Interval):
        return f"is {_any_of(condition.values)}"
    is_moment = condition.column.notation.time not in ("", "duration")
    words = ("after", "no later than") if is_moment else ("over", "at most")
    bounds = [f"{w} {at}" for w, at in zip(words, (condition.above, condition.at_most)) if at]
    filled = f"is {' and '.join(bounds) or 'filled'}"
    return f"{filled}, or is missing" if condition.or_missing else filled


def _any_of(values: Sequence[Value]) -> str:
    filled = [show(value) for value in values if value is not None]
    named = [f"“{text}”" if "," in text or " or " in text else text for text in filled]
    if named[_VALUES_NAMED + 1 :]:
        named[_VALUES_NAMED:] = [f"one of {len(named) - _VALUES_NAMED:,} others"]
    if None in values:
        named.append("missing")
    *others, last = named
    return f"{', '.join(others)} or {last}" if others else last
