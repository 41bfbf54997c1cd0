"""The best split of every attribute at every node of a batch: count the rows, then score them."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.counting.branches import Tests
from id3.core.counting.counts import DenseCounts, SparseCounts
from id3.core.counting.nodes import Nodes
from id3.core.plan import Plan
from id3.core.splitting import groups, missing_values, multiway, screening, significance, thresholds
from id3.core.splitting.scores import Scores
from id3.support.arrays import Array
from id3.support.threads import thread_map
from id3.support.tuning import tuning

# Roughly how many times faster these ways of counting are than sparse counting of exact values.
# They only decide whether there is enough work for threads.
_SPEED_OF_DENSE_COUNTING = 20
_SPEED_OF_BINNED_COUNTING = 4


def score_attributes(nodes: Nodes, plan: Plan) -> "Candidates":
    """Find the best split of every attribute at each of `nodes`, and return a Candidates object. It
    has the splits' gains and other figures, as arrays of shape [attribute, node].
    """
    allows_dense = _allows_dense_counts(nodes, plan)
    score_dense = screening.score_dense if plan.two_way else multiway.score_dense

    def count_and_score(count: Callable[[], SparseCounts | DenseCounts]) -> Scores:
        """Call the function `count` to get the class counts of some attributes, and return a Scores
        record with each one's best split and gain at each node. The nodes and the settings come
        from the enclosing function.
        """
        counts = count()
        if isinstance(counts, DenseCounts):
            return score_dense(counts, plan)
        return _score_sparse(counts, nodes.counts, plan)

    counters = nodes.rows.counters(allows_dense, plan.most_bins)
    parts = thread_map(count_and_score, counters, _estimate_work(nodes, plan, allows_dense))
    return Candidates(parts, nodes, plan)


def _allows_dense_counts(nodes: Nodes, plan: Plan) -> bool:
    """Return whether the splits of `nodes` may be scored from full arrays of class counts, which is
    faster than using lists of only the nonzero counts. Some settings in `plan`, such as a
    significance test, need the lists.
    """
    if screening.is_possible(plan) and nodes.rows.n_local_codes >= tuning.cells_worth_screening:
        return True
    options = plan.options
    return not (plan.two_way or options.significance or options.missing == "common")


def _estimate_work(nodes: Nodes, plan: Plan, allows_dense: bool) -> int:
    """Return a rough measure of the work of scoring all splits of `nodes`, for deciding whether to
    use threads. It is rows times attributes, scaled down if a faster way of counting applies.
    `allows_dense` says whether one of those ways, counting into full arrays, is allowed.
    """
    work = nodes.rows.n_local_codes
    if plan.most_bins:
        return work // _SPEED_OF_BINNED_COUNTING
    if allows_dense and not np.count_nonzero(plan.attributes.is_numeric):
        return work // _SPEED_OF_DENSE_COUNTING
    return work


def _score_sparse(counts: SparseCounts, nodes: ClassCounts, plan: Plan) -> Scores:
    """Return a Scores record with the best split and gain of each attribute at each node. `counts`
    lists the nonzero row counts by attribute, node, value and class, and `nodes` has the nodes'
    class totals. The kind of attribute and `plan` decide whether a split is a threshold, two groups
    of values, or one branch for each value.

    All the attributes in `counts` must be of one kind: numeric, ordered or unordered.
    """
    attributes = plan.attributes
    most_common = None
    if plan.options.missing == "common":
        counts, most_common = missing_values.fill_missing_with_most_common(
            counts, len(nodes.present), attributes
        )

    first = counts.attributes[0]
    if attributes.is_numeric[first] or (plan.two_way and attributes.is_ordered[first]):
        scores, branch_of = thresholds.score_thresholds(counts, nodes, plan)
    elif plan.two_way:
        scores, branch_of = groups.score_groups(counts, nodes, plan)
    else:
        scores = multiway.score_sparse(counts, nodes, plan)
        branch_of = multiway.branch_of

    if most_common is not None:
        scores = missing_values.send_missing_with_most_common(
            scores, most_common, branch_of, attributes
        )
    if plan.options.significance:
        branches = counts.regrouped(branch_of(counts.pair, counts.value))
        scores = scores._replace(p_value=significance.chi_square(branches).p_value)
    return scores


class Candidates:
    """The best split of every attribute at every node of a batch. Arrays are [attribute, node]."""

    def __init__(self, parts: list[Scores], nodes: Nodes, plan: Plan) -> None:
        """Combine the scores of the candidate splits of `nodes` into arrays of shape [attribute,
        node]. `parts` is a list of Scores records, each with the best splits of some of the
        attributes.
        """
        self._parts = parts
        self._nodes = nodes
        self._plan = plan
        self.gain = self._collect(lambda part: part.gain, float)
        self.divides = self._collect(lambda part: part.divides, bool)

    @cached_property
    def split_info(self) -> Array:
        """Return an array [attribute, node] with the entropy of the branch sizes of each
        attribute's best split. This is the denominator of the gain ratio.
        """
        return self._collect(lambda part: part.split_info, float)

    @cached_property
    def too_small(self) -> Array:
        """Return a Boolean array [attribute, node] that is True where every possible split on the
        attribute would make a branch smaller than the minimum size.
        """
        return self._collect(lambda part: part.too_small, bool)

    @cached_property
    def n_cuts(self) -> Array:
        """Return an array [attribute, node] with the number of places at which each attribute's
        sorted values could be cut in two. That is its number of distinct values at the node minus
        1. It is 0 for an attribute that gets one branch for each value.
        """
        return self._collect(lambda part: part.n_cuts, np.intp)

    @cached_property
    def p_value(self) -> Array:
        """Return an array [attribute, node] with the p-value of each attribute's best split, from a
        chi-square test of whether branch and class are independent.
        """
        return self._collect(lambda part: part.p_value, float)

    def tests(self, node: Array, attribute: Array) -> Tests:
        """Return a Tests record that describes the best split on `attribute[i]` at `node[i]`, for
        each i. It has the thresholds and the groups of values that are needed to send rows to their
        branches.
        """
        threshold = None
        joins = []
        for scores, test, pair in self._scores_that_describe(node, attribute):
            if scores.threshold is not None:
                if threshold is None:
                    threshold = np.full((2, len(node)), -1)
                threshold[:, test] = scores.threshold[:, pair]
            for joins_of in scores.joins:
                position, answer, branch = joins_of(pair)
                if len(position):
                    joins.append((test[position], answer, branch))

        plan = self._plan
        n_cuts = self.n_cuts[attribute, node] if plan.penalises_splits else np.zeros_like(node)
        all_joins = np.hstack(joins) if joins else None
        return Tests(plan.attributes, node, attribute, n_cuts, threshold, all_joins)

    def _scores_that_describe(
        self, node: Array, attribute: Array
    ) -> Iterator[tuple[Scores, Array, Array]]:
        """Find the thresholds and value groups of the chosen splits, which are on `attribute[i]` at
        `node[i]` for each i. Yield tuples of three items: a Scores record that holds some of those
        splits, an array of the i that it covers, and an array of their indices within the record.

        Multiway splits need no description.
        """
        if self._plan.most_bins:
            needs_rescoring = self._needs_exact_scoring(self._plan.most_bins)
            for of_one_kind in self._plan.attributes.by_kind(needs_rescoring):
                (test,) = np.isin(attribute, of_one_kind).nonzero()
                if len(test):
                    scores = self._score_exactly(node[test], attribute[test])
                    yield scores, test, np.arange(len(test))
            attribute = np.where(needs_rescoring[attribute], -1, attribute)
        for scores in self._parts:
            if scores.threshold is not None or scores.joins:
                test, position = (attribute[:, None] == scores.attributes).nonzero()
                if len(test):
                    yield scores, test, position * len(self._nodes) + node[test]

    def _needs_exact_scoring(self, most_bins: int) -> Array:
        """Return a Boolean array that is True for each attribute that must be scored again to find
        its exact split. That is so if the first scoring computed only its gain, or had to merge its
        numeric values to fit into `most_bins` bins.
        """
        attributes = self._plan.attributes
        needs_rescoring = attributes.is_numeric & (attributes.width > most_bins + 1)
        for part in self._parts:
            needs_rescoring[part.attributes] |= not part.describes_splits
        return needs_rescoring

    def _score_exactly(self, node: Array, attribute: Array) -> Scores:
        """Return a Scores record with the best two-way split on `attribute[i]` at `node[i]`, for
        each i. The rows are counted again by their exact values, without grouping numbers into
        bins.

        All the attributes must be of one kind: numeric, ordered or unordered.
        """
        counts = self._nodes.rows.sparse_counts_of(node, attribute)
        if self._plan.attributes.is_ordered[attribute[0]]:
            # These counts list an attribute for each pair, as if all the pairs were at one node.
            return _score_sparse(counts, self._nodes.counts.run(0, 1), self._plan)
        scores, _ = groups.score_groups(counts, self._nodes.counts.take(node), self._plan)
        return scores

    def _collect(self, get_field: Callable[[Scores], Array | None], dtype: type) -> Array:
        """Assemble one figure, such as the gain, for all attributes into an array of shape
        [attribute, node]. This object holds several Scores records that each cover some attributes,
        and `get_field` extracts the figure from one record. Where it gives None, the result is 0.
        """
        result: Array = np.zeros((len(self._plan.attributes), len(self._nodes)), dtype)
        for part in self._parts:
            values = get_field(part)
            if values is not None:
                result[part.attributes] = values.reshape(-1, len(self._nodes))
        return result
