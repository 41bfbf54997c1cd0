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
        """Return this split's information gain divided by its split information (the entropy of the
        branch sizes), or 0 if the split has only one branch.
        """
        return self.gain / self.split_info if self.split_info else 0.0

    @property
    def penalised_gain_ratio(self) -> float:
        """Return (gain - penalty) / split information for this split, or 0 if it has only one
        branch. The penalty corrects for gain that arises by chance, and the split information is
        the entropy of the branch sizes.
        """
        return (self.gain - self.penalty) / self.split_info if self.split_info else 0.0


class CandidateReader:
    """Evaluates the splits of a batch of nodes again, and gives the results one node at a time.

    In every method, `node` is the position of a node in the batch.
    """

    def __init__(self, nodes: Nodes, plan: Plan, schema: Schema) -> None:
        """Find and score the best split on every attribute at each of the tree nodes `nodes`, and
        store the results for the other methods. `plan` holds the learning settings, such as the
        criterion, and `schema` describes the table's columns.
        """
        self._schema = schema
        self._nodes = nodes
        self._plan = plan
        self._cached_class_counts = cache(self._count_classes_by_value)
        self._evaluation = evaluate_splits(nodes, plan)
        split_nodes, attributes = best_attributes(self._evaluation.score)
        self._best_attribute_by_node = dict(zip(split_nodes.tolist(), attributes.tolist()))

    def candidates(self, node: int) -> list[Candidate]:
        """Return a list with one Candidate record for each attribute, in column order. It describes
        that attribute's best split at one node, with its gain and whether it is the best of all.
        `node` is an index into the nodes that this object was created with.
        """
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
        """Return the average information gain of the candidate splits at one node if the criterion
        is gain ratio, and otherwise 0. `node` is an index into the nodes that this object was
        created with.

        C4.5 compares the gain ratios of only those tests that have at least the average gain.
        """
        average = self._evaluation.average_gain
        return 0.0 if average is None else average.item(node)

    def detail(self, candidate: Candidate, node: int) -> CandidateDetail:
        """Return a record of the numbers needed to show how the gain of the split `candidate` is
        calculated. It includes each branch's condition and class counts, and the best thresholds
        tried for a numeric attribute. `node` is an index into the nodes that this object was
        created with.
        """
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
        """Reassign the rows that lack a value of an attribute to its most common value.
        `value_counts` has the class counts for each value of the attribute at one node. Return the
        new counts, and a record of that value and the number of rows moved. If no value is missing,
        or the `missing` option is not "common", return (value_counts, None).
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
        """Return the original value that the integer `code` stands for in the attribute with index
        `attribute`. For a categorical attribute this is the category, or "a rare value" for the
        merged rare categories. For a numeric attribute it is the number, formatted as text.
        """
        attributes = self._plan.attributes
        column = self._schema.column_of(attribute)
        if attributes.is_numeric[attribute]:
            number = attributes.scale[attribute]()[0].item(code)
            return str(Threshold(number, 0, column.notation.time))
        return [*column.values, "a rare value"][code]

    def _count_classes_by_value(self, attribute: int) -> SparseCounts:
        """Count the rows for each combination of node, attribute value and class, over all the
        nodes that this object was created with. `attribute` is the attribute's index. The result is
        a SparseCounts record, which lists only the combinations that occur.
        """
        nodes = np.arange(len(self._nodes))
        return self._nodes.rows.sparse_counts_of(nodes, np.full_like(nodes, attribute))

    def _thresholds_of_tests(self, tests: Tests) -> dict[int, Threshold]:
        """Return a dictionary from attribute index to the threshold at which that attribute is
        split. `tests` holds one split for each attribute, in order. Attributes whose split has no
        threshold, such as unordered categories, are left out.
        """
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
        """Return a list of split thresholds in the attributes' original units. Threshold i is for
        the attribute with index `attributes[i]`, and separates two neighbouring values of it. Those
        values are given as `codes_below[i]` and `codes_above[i]`, the integers that stand for them
        in the encoded table.
        """
        values, digits = thresholds_between(self._plan, attributes, codes_below, codes_above)
        time_kinds = [self._schema.column_of(each).notation.time for each in attributes]
        return list(map(Threshold, values.tolist(), digits.tolist(), time_kinds))

    def _thresholds_tried(
        self, candidate: Candidate, value_counts: SparseCounts
    ) -> tuple[list[tuple[Threshold, float]], int]:
        """Return a list of up to 20 best (threshold, gain) pairs for the numeric split `candidate`,
        and the number of thresholds tried in all. `value_counts` has the class counts for each
        value of its attribute at one node. The result is ([], 0) if the split has no threshold, or
        if rows with missing values were added to one of its two sides.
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
