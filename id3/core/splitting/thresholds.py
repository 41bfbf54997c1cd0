"""The test of an ordered attribute: at most a threshold, above it, or missing."""

from functools import partial
from typing import NamedTuple

import numpy as np

from id3.core.counting.counts import SparseCounts
from id3.core.gain import TIE_TOLERANCE
from id3.core.plan import Plan
from id3.core.splitting import multiway
from id3.core.splitting.cuts import best_cuts
from id3.core.splitting.multiway import BranchOf, Scores
from id3.core.tree import ABOVE, AT_MOST, MISSING, ClassCounts, side_of
from id3.support.arrays import Array, concatenated_ranges


class _Best(NamedTuple):
    """The best cut of each pair."""

    gain: Array
    divides: Array
    split_info: Array
    too_small: Array
    n_cuts: Array
    below: Array  # the code just below it,
    above: Array  # and that just above, or -1 if the test is only for being filled
    blanks_go: Array  # to one side, or to MISSING


def score(cells: SparseCounts, nodes: ClassCounts, plan: Plan) -> tuple[Scores, BranchOf]:
    """The best threshold of each attribute at each node."""
    attributes = plan.attributes
    n_nodes = len(nodes.present)
    blank = attributes.blank[cells.attributes].repeat(n_nodes)
    is_blank = cells.value == blank.take(cells.pair)
    has_blanks = is_blank.any()
    if has_blanks and plan.missing_joins_a_side:
        best = _cut_with_blanks(cells, is_blank, len(blank), plan)
    else:
        best = _cut(cells.take(~is_blank) if has_blanks else cells, len(blank), plan)
    scores = Scores(cells.attributes, *best[:3], best.too_small, best.n_cuts)

    def branch_of(pair: Array, value: Array) -> Array:
        side = side_of(value, best.below[pair], value == blank[pair])
        return np.where(side == MISSING, best.blanks_go[pair], side)

    if has_blanks and not plan.missing_joins_a_side:  # they are a third branch, which gains too
        branches = cells.regrouped(branch_of(cells.pair, cells.value))
        whole = multiway.score_sparse(branches, nodes, plan)
        too_small = best.too_small & ~whole.divides | np.asarray(whole.too_small)
        scores = whole._replace(too_small=too_small, n_cuts=best.n_cuts)

    def blanks_join(pair: Array) -> Array:
        entry = (best.blanks_go[pair] != MISSING).nonzero()[0]
        return np.stack([entry, np.full(len(entry), MISSING), best.blanks_go[pair[entry]]])

    if attributes.is_numeric[cells.attributes[0]]:
        threshold = np.stack([best.below, best.above])
        joins = (blanks_join,) if has_blanks and plan.missing_joins_a_side else ()
        return scores._replace(threshold=threshold, joins=joins), branch_of

    # Every category has its side, even one that the node lacks: the cut is midway.
    n_not_missing = attributes.width[cells.attributes].repeat(n_nodes) - (blank >= 0)
    best.below[:] = np.where(best.above < 0, n_not_missing - 1, (best.below + best.above - 1) // 2)
    n_codes = n_not_missing + (np.bincount(cells.pair[is_blank], minlength=len(blank)) > 0)
    return scores._replace(joins=(partial(_sides_of_categories, n_codes, branch_of),)), branch_of


def _cut(cells: SparseCounts, n_pairs: int, plan: Plan) -> _Best:
    """The best cut in the cells as they are lined up. A pair may have no cells."""
    kinds = 0.0, False, 0.0, False, 0, -1, -1, MISSING
    best = _Best(*(np.full(n_pairs, each) for each in kinds))
    if len(cells.pair):
        cuts = best_cuts(cells, plan)
        cell = cuts.cell[cuts.best]
        divides = cuts.divides
        n_cuts = cuts.n_cuts
        above = np.where(divides, cells.value.take(cell + 1, mode="clip"), np.intp(-1))
        found = cuts.gain, divides, cuts.split_info, ~divides & (n_cuts > 0), n_cuts
        for whole, part in zip(best, (*found, cells.value[cell], above)):
            whole[cells.pair[cell]] = part
    return best


def _cut_with_blanks(cells: SparseCounts, is_blank: Array, n_pairs: int, plan: Plan) -> _Best:
    """A two-way test, for which the blanks are tried at each end of the line."""
    pair = cells.pair[is_blank]
    high = _cut(cells, n_pairs, plan)
    has_blanks = np.bincount(pair, minlength=n_pairs) > 0
    cell = has_blanks[cells.pair].nonzero()[0]
    blanks_first = cell[np.lexsort((~is_blank[cell], cells.pair[cell]))]
    low = _cut(cells.take(blanks_first), n_pairs, plan)
    high.blanks_go[pair], low.blanks_go[pair] = ABOVE, AT_MOST
    alone = pair[high.above[pair] == cells.value[is_blank]]
    high.above[alone], high.blanks_go[alone] = -1, MISSING
    return _Best(*(np.where(low.gain > high.gain + TIE_TOLERANCE, a, b) for a, b in zip(low, high)))


def _sides_of_categories(n_codes: Array, branch_of: BranchOf, pair: Array) -> Array:
    entry = np.arange(len(pair)).repeat(n_codes[pair])
    code = concatenated_ranges(0 * pair, n_codes[pair])
    return np.stack([entry, code, branch_of(pair[entry], code)])


def thresholds_between(
    plan: Plan, attribute: Array, low: Array, high: Array
) -> tuple[Array, Array]:
    """The thresholds between pairs of codes, and the significant digits each needs in print."""
    below, above = np.empty((2, len(attribute)))
    for each in np.unique(attribute).tolist():
        lowest, highest = plan.attributes.scale[each]()
        here = attribute == each
        below[here] = highest[low[here]]
        above[here] = lowest[high[here]]
    with np.errstate(all="ignore"):  # infinities and zeros take the other side of a where()
        middle = below / 2 + above / 2
        # Halfway from 4.7 to 4.9 is 4.800000000000001 in floats, but 4.8 must fall as printed.
        scale = 10 ** (13 - np.floor(np.log10(np.maximum(np.abs(below), np.abs(above)))))
        tidy = np.rint(middle * scale) / scale
        middle = np.where((below < tidy) & (tidy < above) & (scale >= 1), tidy, middle)
        under_above = np.where(above > 0, 0.0, np.minimum(above - 1, np.nextafter(above, below)))
        edge = np.where(below == -np.inf, under_above, below)
        threshold = np.where((below < middle) & (middle < above), middle, edge)
        threshold = plan.threshold(attribute, below, threshold, above)
        gap = np.minimum(threshold - below, above - threshold)
        digits = np.floor(np.log10(np.abs(threshold))) + 1 - np.floor(np.log10(gap))
    threshold = np.where(high < 0, np.inf, threshold) + 0.0  # which makes -0.0 0.0
    return threshold, np.fmax(np.fmin(digits, 17), 1).astype(np.int8)
