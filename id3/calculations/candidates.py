"""Describes the candidate tests at one node: the counts, gain and rank of each attribute."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from id3.core.chooser import best_attributes, evaluate_splits
from id3.core.counting.branches import Tests, make_children
from id3.core.counting.counts import SparseCounts
from id3.core.counting.nodes import Nodes
from id3.core.eligibility import Rejection
from id3.core.gain import TIE_TOLERANCE
from id3.core.plan import Plan
from id3.core.splitting.cuts import best_cuts
from id3.core.splitting.missing_values import fill_missing_with_most_common
from id3.core.splitting.significance import ChiSquare, chi_square
from id3.core.splitting.threshold_values import thresholds_between
from id3.data.cells.values import Value
from id3.data.schema import Column, Schema
from id3.model.condition import Condition, Threshold, branch_condition
from id3.support.arrays import Array

# Longer lists are too long to read. Both limits were chosen by judgement.
MAX_BRANCHES_SHOWN = 40
MAX_THRESHOLDS_SHOWN = 20


class Branch(NamedTuple):
    """One branch of a test: its condition, and the class counts of the rows that follow it."""

    condition: Condition
    counts: dict[int, float]  # the number of rows for each class number


class ReplacedMissingValues(NamedTuple):
    """The missing values at a node that were replaced by the attribute's most common value."""

    rows: float  # how many rows had a missing value
    value: Value  # the value that they were given


class CandidateDetail(NamedTuple):
    """The numbers that are needed to show how one candidate test's gain is calculated."""

    branches: list[Branch]  # at most MAX_BRANCHES_SHOWN of them
    n_branches: int  # including those that are not shown
    absent_values: list[Value]  # the column's values that no row at this node has
    thresholds: list[tuple[Threshold, float]]  # the best thresholds that were tried, with gains
    n_thresholds: int  # how many thresholds were tried
    chi_square: ChiSquare | None  # only with the significance option
    replaced_missing: ReplacedMissingValues | None  # only with missing="common"


@dataclass(frozen=True)
class Candidate:
    """The best test on one attribute at one node, and how it compares with the other tests."""

    attribute: int  # the attribute's number
    column: Column
    gain: float
    split_info: float  # the entropy of the sizes of the branches
    penalty: float  # subtracted from the gain, because the best of many splits gains by chance
    p_value: float  # from the chi-square test
    score: float  # the number by which candidates are compared, such as the gain or gain ratio
    threshold: Threshold | None  # only for a numeric column
    obstacle: Rejection | None  # the first reason why this test may not be chosen
    is_best: bool
    is_tied: bool  # it has the best score too, but its column is further right in the table

    @property
    def gain_ratio(self) -> float:
        """Return the gain divided by the split information, or 0 if the test has one branch."""
        return self.gain / self.split_info if self.split_info else 0.0

    @property
    def penalised_gain_ratio(self) -> float:
        """Return the gain ratio that remains after the penalty is subtracted from the gain."""
        return (self.gain - self.penalty) / self.split_info if self.split_info else 0.0


class CandidateReader:
    """Evaluates the splits of a batch of nodes again, and gives the results one node at a time.

    In every method, `node` is the position of a node in the batch.
    """

    def __init__(self, nodes: Nodes, plan: Plan, schema: Schema) -> None:
        """Evaluate the best test on every attribute at each of `nodes`, as the learner does."""
        self._schema = schema
        self._nodes = nodes
        self._plan = plan
        self._cached_class_counts = cache(self._count_classes_by_value)
        self._evaluation = evaluate_splits(nodes, plan)
        split_nodes, attributes = best_attributes(self._evaluation.score)
        self._best_attribute_by_node = dict(zip(split_nodes.tolist(), attributes.tolist()))

    def candidates(self, node: int) -> list[Candidate]:
        """Return the best test on each attribute at one node, in the order of the columns."""
        evaluation = self._evaluation
        splits = evaluation.candidates
        shape = splits.gain.shape  # (attributes, nodes)
        attributes = np.arange(len(self._plan.attributes))
        tests = splits.tests(np.full(len(attributes), node), attributes)
        threshold_by_attribute = self._thresholds_of_tests(tests)
        penalties = np.broadcast_to(evaluation.penalty, shape)
        is_rejected_by_reason = {
            reason: np.broadcast_to(evaluation.rejections[reason], shape)[:, node]
            for reason in Rejection
            if reason in evaluation.rejections
        }
        scores = evaluation.score[:, node]
        has_top_score = scores >= scores.max() - TIE_TOLERANCE

        candidates = []
        for attribute in attributes.tolist():
            reasons = (reason for reason, mask in is_rejected_by_reason.items() if mask[attribute])
            obstacle = next(reasons, None)
            is_best = self._best_attribute_by_node.get(node) == attribute
            candidate = Candidate(
                attribute=attribute,
                column=self._schema.column_of(attribute),
                gain=splits.gain.item(attribute, node),
                split_info=splits.split_info.item(attribute, node),
                penalty=penalties.item(attribute, node),
                p_value=splits.p_value.item(attribute, node),
                score=scores.item(attribute),
                threshold=threshold_by_attribute.get(attribute),
                obstacle=obstacle,
                is_best=is_best,
                is_tied=has_top_score.item(attribute) and not is_best and obstacle is None,
            )
            candidates.append(candidate)
        return candidates

    def average_gain(self, node: int) -> float:
        """Return the average gain of the tests at a node, or 0 unless gain ratio is the criterion.

        C4.5 compares the gain ratios of only those tests that have at least the average gain.
        """
        average = self._evaluation.average_gain
        return 0.0 if average is None else average.item(node)

    def detail(self, candidate: Candidate, node: int) -> CandidateDetail:
        """Return the branches of a candidate test at a node, and the thresholds that were tried."""
        column = candidate.column
        value_counts = self._cached_class_counts(candidate.attribute).of_pair(node)
        tests = self._evaluation.candidates.tests(np.array([node]), np.array([candidate.attribute]))
        outcomes = tests.answer_keys(value_counts.pair, value_counts.value)
        children = make_children(tests, outcomes, value_counts.label, value_counts.weight)
        child_counts = children.counts
        n_branches = len(children.test)

        threshold = candidate.threshold or Threshold(np.inf, 0)
        branches = []
        for child in range(min(n_branches, MAX_BRANCHES_SHOWN)):
            child_outcomes = children.branch_answer_key[children.branch_child == child].tolist()
            condition = branch_condition(column, child_outcomes, threshold)
            branches.append(Branch(condition, child_counts.of(child)))

        codes_with_branch = set(children.branch_answer_key.tolist())
        absent_values = [
            value for code, value in enumerate(column.values) if code not in codes_with_branch
        ]

        significance_test = None
        if self._plan.options.significance:
            branch_counts = SparseCounts(
                value_counts.attributes,
                np.zeros_like(child_counts.node),  # all the branches belong to one test
                child_counts.node,
                child_counts.label,
                child_counts.count,
            )
            significance_test = chi_square(branch_counts)

        value_counts, replaced_missing = self._replace_missing(value_counts, candidate.attribute)
        thresholds, n_thresholds = self._thresholds_tried(candidate, value_counts)
        return CandidateDetail(
            branches=branches,
            n_branches=n_branches,
            absent_values=absent_values,
            thresholds=thresholds,
            n_thresholds=n_thresholds,
            chi_square=significance_test,
            replaced_missing=replaced_missing,
        )

    def _replace_missing(
        self, value_counts: SparseCounts, attribute: int
    ) -> tuple[SparseCounts, ReplacedMissingValues | None]:
        """Return one node's counts with missing values counted as the most common value.

        The second result says how many rows were changed. It is None, and the counts stay as they
        are, if no value is missing or the `missing` option is not "common".
        """
        attributes = self._plan.attributes
        is_missing = value_counts.value == attributes.missing_code[attribute]
        missing_rows = value_counts.weight[is_missing].sum().item()
        if self._plan.options.missing != "common" or not missing_rows:
            return value_counts, None
        value_counts, (code,) = fill_missing_with_most_common(value_counts, 1, attributes)
        return value_counts, ReplacedMissingValues(
            missing_rows, self._value_of_code(attribute, code)
        )

    def _value_of_code(self, attribute: int, code: int) -> Value:
        """Return the category, or the number as text, that an attribute's integer code means."""
        attributes = self._plan.attributes
        column = self._schema.column_of(attribute)
        if attributes.is_numeric[attribute]:
            number = attributes.scale[attribute]()[0].item(code)
            return str(Threshold(number, 0, column.notation.time))
        return [*column.values, "a rare value"][code]

    def _count_classes_by_value(self, attribute: int) -> SparseCounts:
        """Return the class counts for each value of one attribute, at every node of the batch."""
        nodes = np.arange(len(self._nodes))
        return self._nodes.rows.sparse_counts_of(nodes, np.full_like(nodes, attribute))

    def _thresholds_of_tests(self, tests: Tests) -> dict[int, Threshold]:
        """Return the threshold of each numeric attribute, given one test for every attribute."""
        if tests.threshold is None:
            return {}
        codes_below, codes_above = tests.threshold
        attributes = np.flatnonzero(codes_above >= 0)
        thresholds = self._thresholds_between(
            attributes, codes_below[attributes], codes_above[attributes]
        )
        return dict(zip(attributes.tolist(), thresholds))

    def _thresholds_between(
        self, attributes: Array, codes_below: Array, codes_above: Array
    ) -> list[Threshold]:
        """Return the numeric threshold that lies between each pair of neighbouring value codes.

        The three arrays have one entry for each threshold.
        """
        values, digits = thresholds_between(self._plan, attributes, codes_below, codes_above)
        time_kinds = [self._schema.column_of(each).notation.time for each in attributes]
        return list(map(Threshold, values.tolist(), digits.tolist(), time_kinds))

    def _thresholds_tried(
        self, candidate: Candidate, value_counts: SparseCounts
    ) -> tuple[list[tuple[Threshold, float]], int]:
        """Return a numeric test's best thresholds with their gains, and how many were tried in all.

        `value_counts` holds the class counts for each value of the attribute at one node.
        """
        plan = self._plan
        has_value = value_counts.value != plan.attributes.missing_code[candidate.attribute]
        if candidate.threshold is None or (plan.missing_joins_a_side and not has_value.all()):
            return [], 0

        # The branch for missing values is the same at every threshold. The gains therefore differ
        # from the best gain only through the share of the rows that have a value.
        cuts = best_cuts(value_counts.take(has_value), plan)
        weights = value_counts.weighted(plan.class_weight).weight
        share_with_value = np.average(has_value, weights=weights)
        extra_impurity = cuts.remainder[:-1] - cuts.remainder[cuts.best]
        gains = candidate.gain - share_with_value * extra_impurity

        best_first = (-gains).argsort(kind="stable")
        shown = np.sort(best_first[:MAX_THRESHOLDS_SHOWN])
        shown = shown[np.isfinite(gains[shown])]
        codes = value_counts.value[cuts.entry].astype(np.intp)
        attributes = np.full(len(shown), candidate.attribute)
        thresholds = self._thresholds_between(attributes, codes[shown], codes[shown + 1])
        shown_gains = np.maximum(gains[shown], 0).tolist()
        return list(zip(thresholds, shown_gains)), len(gains)
