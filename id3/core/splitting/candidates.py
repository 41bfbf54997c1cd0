"""Every attribute's best test at every node of a batch: counted, and scored by its kind."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from id3.core.counting.branches import Tests
from id3.core.counting.counts import Attributes, DenseCounts, SparseCounts
from id3.core.counting.nodes import Nodes
from id3.core.gain import TIE_TOLERANCE
from id3.core.plan import Plan
from id3.core.splitting import groups, multiway, screening, significance, thresholds
from id3.core.splitting.multiway import BranchOf, Scores
from id3.core.tree import MISSING, ClassCounts
from id3.support.arrays import Array, first_largest, run_starts
from id3.support.threads import thread_map
from id3.support.tuning import tuning

# How many cells are scored in the time of one sorted cell. This decides whether threads pay.
_GRID_CELLS_PER_SORTED_CELL = 20
_SEARCHED_CELLS_PER_SORTED_CELL = 4


class Candidates:
    """The Scores of every job, put back in the table's order: [attribute, node]."""

    def __init__(self, parts: list[Scores], nodes: Nodes, plan: Plan) -> None:
        self._parts = parts
        self._nodes = nodes
        self._plan = plan
        self.gain = self._whole(lambda part: part.gain, float)
        self.divides = self._whole(lambda part: part.divides, bool)

    @cached_property
    def split_info(self) -> Array:
        return self._whole(lambda part: part.split_info, float)

    @cached_property
    def too_small(self) -> Array:
        return self._whole(lambda part: part.too_small, bool)

    @cached_property
    def n_cuts(self) -> Array:
        return self._whole(lambda part: part.n_cuts, np.intp)

    @cached_property
    def p_value(self) -> Array:
        return self._whole(lambda part: part.p_value, float)

    def tests(self, node: Array, attribute: Array) -> Tests:
        """The tests that these attributes offer at these nodes."""
        threshold, joins = None, []
        for part, test, pair in self._scores_of(node, attribute):
            if part.threshold is not None:
                threshold = np.full((2, len(node)), -1) if threshold is None else threshold
                threshold[:, test] = part.threshold[:, pair]
            for joins_of in part.joins:
                entry, answer, branch = joins_of(pair)
                if len(entry):
                    joins.append((test[entry], answer, branch))
        n_cuts = self.n_cuts[attribute, node] if self._plan.charges else np.zeros_like(node)
        joined = np.hstack(joins) if joins else None
        return Tests(self._plan.attributes, node, attribute, n_cuts, threshold, joined)

    def _scores_of(self, node: Array, attribute: Array) -> Iterator[tuple[Scores, Array, Array]]:
        """Where the tests are described, with their positions and their pairs there."""
        if self._plan.most_bins:
            lacks_splits = self._lacks_splits(self._plan.most_bins)
            for kind in self._plan.attributes.by_kind(lacks_splits):
                if len(test := np.isin(attribute, kind).nonzero()[0]):
                    yield self._score_again(node[test], attribute[test]), test, np.arange(len(test))
            attribute = np.where(lacks_splits[attribute], -1, attribute)
        for part in self._parts:
            if part.threshold is not None or part.joins:
                test, position = (attribute[:, None] == part.attributes).nonzero()
                if len(test):
                    yield part, test, position * len(self._nodes) + node[test]

    def _lacks_splits(self, most_bins: int) -> Array:
        """Return which attributes were only screened, or were scored in bins of several values."""
        attributes = self._plan.attributes
        lacks_splits = attributes.is_numeric & (attributes.width > most_bins + 1)
        for part in self._parts:
            lacks_splits[part.attributes] |= not part.describes_splits
        return lacks_splits

    def _score_again(self, node: Array, attribute: Array) -> Scores:
        """Return the exact best split of each attribute at its node. All must be of one kind."""
        cells = self._nodes.rows.sparse_counts_of(node, attribute)
        if self._plan.attributes.is_ordered[attribute[0]]:
            # Each pair has an attribute of its own, as if all were at one node.
            return score_cells(cells, self._nodes.counts.run(0, 1), self._plan)
        scores, _ = groups.score(cells, self._nodes.counts.take(node), self._plan)
        return scores

    def _whole(self, figure: Callable[[Scores], Array | None], dtype: type) -> Array:
        whole: Array = np.zeros((len(self._plan.attributes), len(self._nodes)), dtype)
        for part in self._parts:
            if (some := figure(part)) is not None:
                whole[part.attributes] = some.reshape(-1, len(self._nodes))
        return whole


def score_attributes(nodes: Nodes, plan: Plan) -> Candidates:
    """Count every attribute, and find its best test and that test's gain."""
    options, work = plan.options, nodes.rows.cells_held
    dense = not (plan.two_way or options.significance or options.missing == "common")
    dense |= screening.is_possible(plan) and work >= tuning.cells_worth_screening
    score_grid = screening.score_dense if plan.two_way else multiway.score_dense
    if plan.most_bins:
        work //= _SEARCHED_CELLS_PER_SORTED_CELL
    elif dense and not np.count_nonzero(plan.attributes.is_numeric):
        work //= _GRID_CELLS_PER_SORTED_CELL

    def count_and_score(count: Callable[[], SparseCounts | DenseCounts]) -> Scores:
        counts = count()
        if isinstance(counts, DenseCounts):
            return score_grid(counts, plan)
        return score_cells(counts, nodes.counts, plan)

    parts = thread_map(count_and_score, nodes.rows.counters(dense, plan.most_bins), work)
    return Candidates(parts, nodes, plan)


def score_cells(cells: SparseCounts, nodes: ClassCounts, plan: Plan) -> Scores:
    attributes = plan.attributes
    first = cells.attributes[0]
    commonest = None
    if plan.options.missing == "common":
        cells, commonest = fill_missing_with_most_common(cells, len(nodes.present), attributes)

    if attributes.is_numeric[first] or (plan.two_way and attributes.is_ordered[first]):
        scores, branch_of = thresholds.score(cells, nodes, plan)
    elif plan.two_way:
        scores, branch_of = groups.score(cells, nodes, plan)
    else:
        scores = multiway.score_sparse(cells, nodes, plan)
        branch_of = multiway.branch_of

    if commonest is not None:
        scores = _follow_commonest(scores, commonest, branch_of, attributes)
    if plan.options.significance:
        branches = cells.regrouped(branch_of(cells.pair, cells.value))
        scores = scores._replace(p_value=significance.chi_square(branches).p_value)
    return scores


def fill_missing_with_most_common(
    cells: SparseCounts, n_nodes: int, attributes: Attributes
) -> tuple[SparseCounts, Array]:
    """missing="common": a blank takes the commonest value at its node (Mitchell, 3.7.4).

    Gives the counts with the blanks moved, and the value that each pair's blanks were given.
    """
    is_blank = cells.value == attributes.blank[cells.attributes][cells.pair // n_nodes]
    starts = cells.value_starts()
    rows = np.add.reduceat(cells.weight * ~is_blank, starts)
    commonest = cells.value[
        starts[first_largest(rows, run_starts(cells.pair[starts]), TIE_TOLERANCE)]
    ]
    if is_blank.any():
        cells = cells.regrouped(np.where(is_blank, commonest[cells.pair], cells.value))
    return cells, commonest


def _follow_commonest(
    scores: Scores, commonest: Array, branch_of: BranchOf, attributes: Attributes
) -> Scores:
    """Give each test a way for blanks, whether or not its node has any."""
    answer = np.where(attributes.is_numeric, MISSING, attributes.blank)[scores.attributes]
    n_nodes = len(commonest) // len(answer)

    def joins(pair: Array) -> Array:
        branch = branch_of(pair, commonest[pair])
        return np.stack([np.arange(len(pair)), answer[pair // n_nodes], branch])

    return scores._replace(joins=(*scores.joins, joins))
