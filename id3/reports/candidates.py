"""Reading the chooser's record of one node: each attribute's counts, figures and standing."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from id3 import gain
from id3.conditions import Condition, Threshold, branch_condition
from id3.counting.counts import Attributes, Cells, Grid
from id3.schema import Column, Schema
from id3.splitting.chooser import Choice
from id3.splitting.cuts import value_starts
from id3.splitting.scores import Scores
from id3.splitting.thresholds import between
from id3.support.arrays import Array
from id3.support.histograms import tally
from id3.support.values import Value
from id3.tree import MISSING

MOST_BRANCHES = 40
MOST_THRESHOLDS = 20


class Standing(Enum):
    WON = "won"
    TIED = "tied, but further right"
    LOST = "lost"
    ONE_VALUE = "does not divide the rows"
    SMALL_BRANCH = "would leave a branch too small"
    LOW_GAIN = "gains too little"
    BELOW_AVERAGE = "gain below average"


class Branch(NamedTuple):
    condition: Condition
    counts: dict[int, float]
    entropy: float


class Detail(NamedTuple):
    branches: list[Branch]  # the first MOST_BRANCHES
    n_branches: int
    absent: list[Value]  # the column's values that no row here has
    thresholds: list[tuple[Threshold, float]]  # the best MOST_THRESHOLDS tried, with their gains
    n_thresholds: int


@dataclass(frozen=True)
class Candidate:
    attribute: int
    column: Column
    gain: float
    conditional_entropy: float
    split_info: float
    gain_ratio: float
    charge: float
    score: float
    standing: Standing
    threshold: Threshold | None

    @property
    def net_ratio(self) -> float:
        return float(gain.ratio(self.gain - self.charge, self.split_info))


class Record:
    """A Choice that kept its counts, opened for reading one node at a time."""

    def __init__(self, choice: Choice, attributes: Attributes, schema: Schema) -> None:
        self._choice, self._attributes, self._schema = choice, attributes, schema
        self._place = {
            attribute: (job, position)
            for job, scores in enumerate(choice.scores)
            for position, attribute in enumerate(scores.attributes.tolist())
        }
        self._split_info = gain.entropy_from_sums(choice.nodes.rows, choice.contest.by_branch)
        self._trial_tables: dict[int, tuple[Array, Array]] = {}

    def candidates(self, node: int) -> list[Candidate]:
        """In the table's order."""
        return [self._candidate(attribute, node) for attribute in range(len(self._attributes))]

    def average_gain(self, node: int) -> float:
        average = self._choice.contest.average_gain
        return 0.0 if average is None else average.item(node)

    def detail(self, candidate: Candidate, node: int) -> Detail:
        job, position = self._place[candidate.attribute]
        scores, table = self._choice.scores[job], position * len(self._choice.attribute) + node
        value, label, weight = _table(self._choice.counts[job], position, node, table)
        held = np.unique(value)
        code, codes_of = value, {each: [each] for each in held[:MOST_BRANCHES].tolist()}
        tried: tuple[list[tuple[Threshold, float]], int] = ([], 0)
        if scores.thresholds is not None:
            is_missing = value == self._attributes.width[candidate.attribute] - 1
            code = np.where(is_missing, MISSING, value > scores.thresholds.low[position, node])
            codes_of = {each: [each] for each in np.unique(code).tolist()}
            tried = self._thresholds_tried(candidate, job, table, node)
        elif scores.groups is not None:
            side = scores.groups.in_second[_run(scores.groups.table, table)].astype(np.intp)
            code = side[held.searchsorted(value)]
            codes_of = {each: held[side == each].tolist() for each in np.unique(side).tolist()}
        branches = []
        for each, codes in codes_of.items():
            labels, counts = tally(
                label[code == each], weight[code == each], self._attributes.n_classes
            )
            condition = branch_condition(
                candidate.column, codes, candidate.threshold or Threshold(np.inf, 0)
            )
            branches.append(
                Branch(condition, dict(zip(labels.tolist(), counts.tolist())), gain.entropy(counts))
            )
        seen = set(held.tolist())
        absent = [v for each, v in enumerate(candidate.column.values) if each not in seen]
        return Detail(branches, len(np.unique(code)), absent, *tried)

    def _candidate(self, attribute: int, node: int) -> Candidate:
        contest, at = self._choice.contest, (attribute, node)
        job, position = self._place[attribute]
        threshold, best = None, self._choice.scores[job].thresholds
        if best is not None and best.high[position, node] >= 0:
            codes = best.low[position, node], best.high[position, node]
            threshold = self._threshold(attribute, *codes)
        standings = (
            (self._choice.attribute[node] == attribute, Standing.WON),
            (contest.tied[at], Standing.TIED),
            (contest.too_small is not None and contest.too_small[at], Standing.SMALL_BRANCH),
            (not contest.divides[at], Standing.ONE_VALUE),
            (not contest.eligible[at], Standing.LOW_GAIN),
            (contest.score[at] == -np.inf, Standing.BELOW_AVERAGE),
            (True, Standing.LOST),
        )
        return Candidate(
            attribute,
            self._schema.columns[self._attributes.column[attribute]],
            contest.gain.item(at),
            max(self._choice.nodes.entropy.item(node) - contest.gain.item(at), 0.0),
            self._split_info.item(at),
            float(gain.ratio(contest.gain[at], self._split_info[at])),
            0.0 if contest.charge is None else contest.charge.item(at),
            contest.score.item(at),
            next(standing for applies, standing in standings if applies),
            threshold,
        )

    def _threshold(self, attribute: int, low: int, high: int) -> Threshold:
        value, digits = between(self._attributes, *np.array([[attribute], [low], [high]]))
        return Threshold(value.item(), digits.item())

    def _thresholds_tried(
        self, candidate: Candidate, job: int, table: int, node: int
    ) -> tuple[list[tuple[Threshold, float]], int]:
        scores: Scores = self._choice.scores[job]
        cells = self._choice.counts[job]
        assert isinstance(cells, Cells) and scores.trials is not None and scores.thresholds
        if job not in self._trial_tables:
            width = self._attributes.width[cells.attributes][
                cells.table // len(self._choice.attribute)
            ]
            starts = value_starts(cells)
            starts = starts[cells.value[starts] < width[starts] - 1]
            self._trial_tables[job] = cells.table[starts], cells.value[starts]
        tables, values = self._trial_tables[job]
        run = _run(tables, table)
        codes, bits = values[run], scores.trials[run]
        if candidate.threshold is None or np.isinf(bits).all():
            return [], 0
        best_bits = bits[codes.searchsorted(scores.thresholds.low.flat[table])]
        gains = candidate.gain - (bits[:-1] - best_bits) / self._choice.nodes.rows[node]
        shown = np.sort((-gains).argsort(kind="stable")[:MOST_THRESHOLDS])
        return [
            (
                self._threshold(candidate.attribute, *codes[i : i + 2]),
                max(gains.item(i), 0.0),
            )
            for i in shown
            if np.isfinite(gains[i])
        ], len(gains)


def _run(ordered: Array, key: int) -> slice:
    return slice(*ordered.searchsorted(np.array([key, key + 1], ordered.dtype)))


def _table(
    counts: Cells | Grid, position: int, node: int, table: int
) -> tuple[Array, Array, Array]:
    """One attribute at one node: value, class and weight, ordered by value."""
    if isinstance(counts, Cells):
        run = _run(counts.table, table)
        return counts.value[run], counts.label[run], counts.weight[run]
    first = sum(counts.widths[:position])
    by_value = counts.weight[first : first + counts.widths[position], :, node]
    value, label = by_value.nonzero()
    return value, label, by_value[value, label]
