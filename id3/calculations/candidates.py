"""Describes the candidate tests at one node: the counts, gain and rank of each attribute."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from id3.core.chooser import Rejection, best_attributes, evaluate_splits
from id3.core.counting.branches import Tests, make_children
from id3.core.counting.counts import SparseCounts
from id3.core.counting.nodes import Nodes
from id3.core.gain import TIE_TOLERANCE
from id3.core.plan import Plan
from id3.core.splitting.candidates import fill_missing_with_most_common
from id3.core.splitting.cuts import best_cuts
from id3.core.splitting.significance import ChiSquare, chi_square
from id3.core.splitting.thresholds import thresholds_between
from id3.data.cells.values import Value
from id3.data.schema import Column, Schema
from id3.model.conditions import Condition, Threshold, branch_condition
from id3.support.arrays import Array

MOST_BRANCHES = 40
MOST_THRESHOLDS = 20


class Branch(NamedTuple):
    condition: Condition
    counts: dict[int, float]  # by class


class CandidateDetail(NamedTuple):
    branches: list[Branch]  # the first MOST_BRANCHES
    n_branches: int
    absent: list[Value]  # the column's values that have no branch here
    thresholds: list[tuple[Threshold, float]]  # the best MOST_THRESHOLDS tried, with their gains
    n_thresholds: int
    chi_square: ChiSquare | None
    blanks: tuple[float, Value] | None  # how many were given the commonest value, and that value


@dataclass(frozen=True)
class Candidate:
    attribute: int
    column: Column
    gain: float
    split_info: float
    charge: float
    p_value: float
    score: float
    threshold: Threshold | None
    obstacle: Rejection | None  # the first reason that it is not eligible
    is_best: bool
    is_tied: bool  # with the best, but further right

    @property
    def gain_ratio(self) -> float:
        return self.gain / self.split_info if self.split_info else 0.0

    @property
    def net_ratio(self) -> float:
        return (self.gain - self.charge) / self.split_info if self.split_info else 0.0


class CandidateReader:
    """Evaluates the splits of a batch of nodes again, and gives the results one node at a time."""

    def __init__(self, nodes: Nodes, plan: Plan, schema: Schema) -> None:
        self._schema = schema
        self._nodes = nodes
        self._plan = plan
        self._counted = cache(self._count)
        self._contest = evaluate_splits(nodes, plan)
        self._winner = dict(zip(*(each.tolist() for each in best_attributes(self._contest.score))))

    def candidates(self, node: int) -> list[Candidate]:
        """Return a candidate for each attribute, in the table's order."""
        contest, attributes = self._contest, self._plan.attributes
        found = contest.candidates
        score = contest.score[:, node]
        every = np.arange(len(attributes))
        tests = found.tests(np.full(len(every), node), every)
        thresholds = dict.fromkeys(every.tolist()) | self._thresholds(tests)
        barred = {
            why: np.broadcast_to(who, found.gain.shape) for why, who in contest.obstacles.items()
        }
        charge = np.broadcast_to(contest.charge, found.gain.shape)
        is_top = score >= score.max() - TIE_TOLERANCE
        candidates = []
        for attribute in range(len(attributes)):
            at = (attribute, node)
            is_best = self._winner.get(node) == attribute
            obstacle = next((why for why in Rejection if why in barred and barred[why][at]), None)
            figures = found.gain, found.split_info, charge, found.p_value, contest.score
            gain, split_info, bits, p_value, its_score = (each.item(at) for each in figures)
            candidates.append(
                Candidate(
                    attribute,
                    self._schema.column_of(attribute),
                    gain,
                    split_info,
                    bits,
                    p_value,
                    its_score,
                    thresholds[attribute],
                    obstacle,
                    is_best,
                    is_top.item(attribute) and not is_best and obstacle is None,
                )
            )
        return candidates

    def average_gain(self, node: int) -> float:
        average = self._contest.average_gain
        return 0.0 if average is None else average.item(node)

    def detail(self, candidate: Candidate, node: int) -> CandidateDetail:
        """Return the branches of a candidate's test, and the thresholds that were tried."""
        plan, column = self._plan, candidate.column
        cells = self._counted(candidate.attribute).of_pair(node)
        tests = self._contest.candidates.tests(np.array([node]), np.array([candidate.attribute]))
        slot = tests.slots(cells.pair, cells.value)
        children = make_children(tests, slot, cells.label, cells.weight)
        threshold = candidate.threshold or Threshold(np.inf, 0)
        counts = children.counts
        branches = [
            Branch(
                branch_condition(
                    column, children.branch_slot[children.branch_child == child].tolist(), threshold
                ),
                counts.of(child),
            )
            for child in range(min(len(children.test), MOST_BRANCHES))
        ]
        has_branch = set(children.branch_slot.tolist())
        absent = [value for code, value in enumerate(column.values) if code not in has_branch]

        moved = None
        blank = plan.attributes.blank[candidate.attribute]
        if plan.options.missing == "common" and (n := cells.weight[cells.value == blank].sum()):
            cells, (code,) = fill_missing_with_most_common(cells, 1, plan.attributes)
            moved = n.item(), self._value(candidate.attribute, code)
        chi = None
        if plan.options.significance:
            by_branch = SparseCounts(
                cells.attributes, 0 * counts.node, counts.node, counts.label, counts.count
            )
            chi = chi_square(by_branch)
        tried = self._thresholds_tried(candidate, cells)
        return CandidateDetail(branches, len(children.test), absent, *tried, chi, moved)

    def _value(self, attribute: int, code: int) -> Value:
        attributes = self._plan.attributes
        column = self._schema.column_of(attribute)
        if attributes.is_numeric[attribute]:
            number = attributes.scale[attribute]()[0].item(code)
            return str(Threshold(number, 0, column.notation.time))
        return [*column.values, "a rare value"][code]

    def _count(self, attribute: int) -> SparseCounts:
        every = np.arange(len(self._nodes))
        return self._nodes.rows.sparse_counts_of(every, np.full_like(every, attribute))

    def _thresholds(self, tests: Tests) -> dict[int, Threshold]:
        if tests.threshold is None:
            return {}
        attribute = (tests.threshold[1] >= 0).nonzero()[0]
        found = self._between(attribute, *tests.threshold[:, attribute])
        return dict(zip(attribute.tolist(), found))

    def _between(self, attribute: Array, below: Array, above: Array) -> list[Threshold]:
        value, digits = thresholds_between(self._plan, attribute, below, above)
        times = (self._schema.column_of(each).notation.time for each in attribute)
        return list(map(Threshold, value.tolist(), digits.tolist(), times))

    def _thresholds_tried(
        self, candidate: Candidate, cells: SparseCounts
    ) -> tuple[list[tuple[Threshold, float]], int]:
        plan = self._plan
        is_filled = cells.value != plan.attributes.blank[candidate.attribute]
        if candidate.threshold is None or (plan.missing_joins_a_side and not is_filled.all()):
            return [], 0
        cuts = best_cuts(cells.take(is_filled), plan)
        # The blanks' branch is the same at every threshold, so only the filled rows' part differs.
        part = np.average(is_filled, weights=cells.weighted(plan.class_weight).weight)
        gains = candidate.gain - part * (cuts.remainder[:-1] - cuts.remainder[cuts.best])
        shown = np.sort((-gains).argsort(kind="stable")[:MOST_THRESHOLDS])
        shown = shown[np.isfinite(gains[shown])]
        codes = cells.value[cuts.cell].astype(np.intp)
        attribute = np.full(len(shown), candidate.attribute)
        found = self._between(attribute, codes[shown], codes[shown + 1])
        return list(zip(found, np.maximum(gains[shown], 0).tolist())), len(gains)
