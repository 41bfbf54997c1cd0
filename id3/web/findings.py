"""The findings that a page leads with, and conditions in everyday words."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from id3.data.cells.values import Value
from id3.data.tables.dataset import Dataset
from id3.evaluation.assessment import assess, ranked_importances
from id3.evaluation.groups import Group, find_groups
from id3.evaluation.metrics import Evaluation
from id3.evaluation.segments import calibrated, find_segments
from id3.evaluation.sizes import assess_with_sizes
from id3.evaluation.training_job import TrainingJob
from id3.model.conditions import Condition, Interval, NoneOf, conditions_to
from id3.model.model import Model
from id3.support.arrays import Array
from id3.support.display import show

FEWEST_ROWS = 5  # A report describes no fewer rows than this, unless the tree itself does.
_LEAVES_ON_THE_CURVE = 32  # the same as in `id3 sizes`, so that both suggest the same size
_VALUES_NAMED = 8
_VALUES_IN_A_CONDITION = 12


class Findings:
    """What a tree shows about one class, and how well it did in cross-validation.

    `named` is the class that the user chose, if any. The size curve takes a search of its own, so
    it is measured only `with_curve`.
    """

    def __init__(
        self, job: TrainingJob, model: Model, named: int | None, least_rows: int, with_curve: bool
    ) -> None:
        self._training_job = job
        self._least_rows = max(least_rows, FEWEST_ROWS)
        self.positive = self._rarest(model) if named is None else named
        if with_curve and not job.is_an_exercise:
            self.expectation, self.sizes = assess_with_sizes(
                job, model, self.positive, _LEAVES_ON_THE_CURVE
            )
        else:
            self.expectation = assess(job, model, self.positive)
            self.sizes = None
        self.model = calibrated(model, self.expectation)  # for all that gives an expected rate
        self.matter = ranked_importances(model)
        positive = model.schema.classes[self.positive]
        self.segments = find_segments(self.model, positive, _VALUES_IN_A_CONDITION)
        self.why_this_class = None
        if named is None and len(model.schema.classes) > 2:
            enough = "" if self.positive == model.rarest else " that has enough rows"
            self.why_this_class = (
                f"The table has {len(model.schema.classes):,} classes. The rates on this page are "
                f"for “{show(positive)}”, which is the rarest{enough}."
            )

    def _rarest(self, model: Model) -> int:
        """Return the rarest class. Among many classes, those with too few rows are skipped."""
        rank = model.class_rank
        rows = count_rows(self._training_job.dataset, self._training_job.dataset.label, len(rank))
        enough = (rows >= self._least_rows).nonzero()[0].tolist()
        if len(rank) <= 2 or not enough:
            return model.rarest
        return max(enough, key=rank.__getitem__)

    @property
    def held_out(self) -> Evaluation | None:
        """The cross-validated figures, with the page's class names. A small table has none."""
        if self.expectation.lead is None or not self.expectation.has_enough_rows:
            return None
        evaluation = self.expectation.lead.evaluation
        names = self.model.schema.classes
        classes = [replace(each, name=name) for each, name in zip(evaluation.classes, names)]
        commonest = [each.name for each in evaluation.classes].index(evaluation.commonest)
        return replace(evaluation, classes=classes, commonest=names[commonest])

    @property
    def ranks_columns(self) -> bool:
        """Whether the columns' shares of the gain mean anything, rather than being noise."""
        return bool(self.matter and self.held_out) and not self.expectation.is_overfitted

    @property
    def predicts_positive(self) -> bool:
        """Whether any leaf predicts the class of interest."""
        return any(self.model.label[each.node] == self.positive for each in self.segments.segments)

    @property
    def is_for_ranking(self) -> bool:
        """Whether the rates are more useful than the predicted classes, as for a rare class."""
        if not (self.matter and self.held_out and self.expectation.beats_chance):
            return False
        return self.expectation.by_ranking or not self.predicts_positive

    @cached_property
    def groups(self) -> list[Group]:
        """The groups to highlight. A tree that does no better than chance has none."""
        if not self.expectation.beats_chance:
            return []
        dataset = self._training_job.dataset
        tree = self.model.tree
        ends = tree.descend(dataset.cells(tree.tested_columns))
        rows = tree.sum_over_subtrees(count_rows(dataset, ends, tree.node_count))
        return find_groups(self.model, self.positive, rows, self._least_rows)

    def describe(self, group: Group) -> list[tuple[str, str]]:
        """Return each column that defines the group, with its condition in everyday words."""
        conditions = conditions_to(self.model, group.node)
        return [(show(each.column.name), plainly(each)) for each in conditions]


def count_rows(dataset: Dataset, places: Array, size: int) -> Array:
    """Count the rows at each place. Weights are used only if they are counts of rows."""
    return np.bincount(places, dataset.weight if dataset.is_counted else None, size)


def plainly(condition: Condition) -> str:
    """Return the words that follow a column's name, such as "is over 5 and at most 9"."""
    if isinstance(condition, NoneOf):
        return f"is not {_any_of(condition.values)}"
    if not isinstance(condition, Interval):
        return f"is {_any_of(condition.values)}"
    is_moment = condition.column.notation.time not in ("", "duration")
    words = ("after", "no later than") if is_moment else ("over", "at most")
    bounds = [f"{w} {at}" for w, at in zip(words, (condition.above, condition.at_most)) if at]
    within = f"is {' and '.join(bounds) or 'not missing'}"
    return f"{within}, or is missing" if condition.or_missing else within


def _any_of(values: Sequence[Value]) -> str:
    filled = [show(value) for value in values if value is not None]
    named = [f"“{text}”" if "," in text or " or " in text else text for text in filled]
    if named[_VALUES_NAMED + 1 :]:
        named[_VALUES_NAMED:] = [f"one of {len(named) - _VALUES_NAMED:,} others"]
    if None in values:
        named.append("missing")
    *others, last = named
    return f"{', '.join(others)} or {last}" if others else last
