"""Every attribute's best test at every node of a batch: counted, and scored by its kind."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from id3.counting.branches import Tests
from id3.counting.counts import Cells, Grid
from id3.counting.nodes import Nodes
from id3.splitting import blanks, groups, multiway, significance, thresholds
from id3.splitting.plan import Plan
from id3.splitting.scores import Scores
from id3.support.arrays import Array
from id3.support.threads import thread_map

_GRID_CELLS_PER_SORTED_CELL = 20  # in the same time


class Candidates:
    """The Scores of every job, put back in the table's order: [attribute, node]."""

    def __init__(self, parts: list[Scores], n_nodes: int, plan: Plan) -> None:
        self._parts, self._n_nodes, self._attributes = parts, n_nodes, plan.attributes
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
        threshold, joins, n_cuts = None, [], np.zeros(len(node), np.intp)
        for part in self._parts:
            if part.threshold is None and not part.joins:
                continue
            test, position = (attribute[:, None] == part.attributes).nonzero()
            pair = position * self._n_nodes + node[test]
            if part.n_cuts is not None:
                n_cuts[test] = part.n_cuts[pair]
            if part.threshold is not None and len(test):
                threshold = np.full((2, len(node)), -1) if threshold is None else threshold
                threshold[:, test] = part.threshold[:, pair]
            for joins_of in part.joins if len(test) else ():
                entry, answer, branch = joins_of(pair)
                joins += [(test[entry], answer, branch)] * bool(len(entry))
        joined = np.hstack(joins) if joins else None
        return Tests(self._attributes, node, attribute, n_cuts, threshold, joined)

    def _whole(self, figure: Callable[[Scores], Array | None], dtype: type) -> Array:
        whole: Array = np.zeros((len(self._attributes), self._n_nodes), dtype)
        for part in self._parts:
            if (some := figure(part)) is not None:
                whole[part.attributes] = some.reshape(-1, self._n_nodes)
        return whole


def score_attributes(nodes: Nodes, plan: Plan) -> Candidates:
    """Count every attribute, and find its best test and that test's gain."""
    options, work = plan.options, nodes.rows.cells_held
    dense = not (plan.two_way or options.significance or options.missing == "common")
    if dense and not np.count_nonzero(plan.attributes.is_numeric):
        work //= _GRID_CELLS_PER_SORTED_CELL

    def count_and_score(count: Callable[[], Cells | Grid]) -> Scores:
        counts = count()
        if isinstance(counts, Grid):
            return multiway.score_grid(counts, plan)
        return score_cells(counts, nodes, plan)

    parts = thread_map(count_and_score, nodes.rows.counters(dense), work)
    return Candidates(parts, len(nodes), plan)


def score_cells(cells: Cells, nodes: Nodes, plan: Plan) -> Scores:
    attributes, first = plan.attributes, cells.attributes[0]
    commonest = None
    if plan.options.missing == "common":
        cells, commonest = blanks.join_commonest(cells, len(nodes), attributes)

    if attributes.is_numeric[first] or (plan.two_way and attributes.is_ordered[first]):
        scores, branch_of = thresholds.score(cells, nodes.counts, plan)
    elif plan.two_way:
        scores, branch_of = groups.score(cells, nodes.counts, plan)
    else:
        scores, branch_of = multiway.score_cells(cells, nodes.counts, plan), lambda _, value: value

    if commonest is not None:
        scores = blanks.follow_commonest(scores, commonest, branch_of, attributes)
    if plan.options.significance:
        branches = cells.regrouped(branch_of(cells.pair, cells.value))
        scores = scores._replace(p_value=significance.chi_square(branches).p_value)
    return scores
