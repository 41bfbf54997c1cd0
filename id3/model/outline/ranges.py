"""Turn the sibling lines that test a numeric column into two-way splits.

Lines with one threshold between them are one split. With more thresholds they are a chain: each
split separates the lowest remaining range from all the ranges above it.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from id3.core.tree import ABOVE, AT_MOST, MISSING
from id3.data.cells.times import SECONDS_PER_DAY
from id3.data.cells.values import Notation
from id3.data.schema import Column
from id3.model.condition_text import Comparison, parse_limit, quote_name
from id3.model.outline.nodes import OutlineNode, overlap_error
from id3.model.outline.parsing import MOST_DEPTH, OutlineLine, without_counts
from id3.support.errors import build_message, quote

_MICROSECOND = 1e-6  # In seconds. Times are read and printed to this precision.


class _Range(NamedTuple):
    """The numbers that one line accepts: above one threshold and at most another."""

    line: OutlineLine
    above: float | None  # None leaves this end open.
    at_most: float | None


def bind_ranges(node: OutlineNode, column: Column, lines: Sequence[OutlineLine]) -> None:
    """Give `node` the threshold and branches for `lines`, which are conditions that the user wrote
    on the numeric `column`, such as ``x <= 5`` and ``x > 5``. If they use several thresholds,
    nested two-way splits are added below `node`, one for each further threshold.

    Numbers that no line accepts get no branch here. The core adds one if any row needs it.
    """
    missing_line = _find_line_for_missing_values(lines)
    ranges = [_read_range(line, column) for line in lines if not _accepts_only_missing(line)]
    limits = {limit for each in ranges for limit in (each.above, each.at_most) if limit is not None}
    # An infinite threshold separates all the numbers from the missing values.
    thresholds = sorted(limits) or [math.inf]
    if len(thresholds) > MOST_DEPTH:
        raise lines[-1].error(f"These ranges need more than {MOST_DEPTH:,} tests. Use fewer.")
    line_of_interval = _assign_intervals(ranges, thresholds)
    node.gaps = _find_gaps(line_of_interval)

    # Missing values either go with one of the ranges, or have a branch at the first split.
    missing_interval = -1
    if missing_line is not None and _accepts_only_missing(missing_line):
        _add_branch(node, OutlineNode(line=missing_line), MISSING, takes_missing=False)
    elif missing_line is not None:
        missing_interval = line_of_interval.index(missing_line)

    for interval, threshold in enumerate(thresholds):
        node.threshold = threshold
        if lower_line := line_of_interval[interval]:
            _add_branch(node, OutlineNode(line=lower_line), AT_MOST, missing_interval == interval)
        if threshold < thresholds[-1]:
            rest = OutlineNode(node.attribute, line=OutlineLine(0), continues_a_chain=True)
            _add_branch(node, rest, ABOVE, missing_interval > interval)
            node = rest
        elif upper_line := line_of_interval[-1]:
            _add_branch(node, OutlineNode(line=upper_line), ABOVE, missing_interval > interval)


def threshold_of(comparison: Comparison, notation: Notation) -> float | None:
    """Return the threshold t for which the split ``value <= t`` separates the same values as
    `comparison`. For ``<= 5`` or ``> 5`` it is 5, and for ``< 5`` or ``>= 5`` it is the value just
    below 5. Return None if the limit cannot be read in `notation`, the column's number or date
    format.
    """
    limit = parse_limit(without_counts(comparison.limit), notation)
    if limit is None or limit == math.inf:
        return None
    if comparison.sign in ("<=", ">"):
        return limit
    if notation.time == "date":
        return limit - SECONDS_PER_DAY
    previous_float = math.nextafter(limit, -math.inf)
    return min(limit - _MICROSECOND, previous_float) if notation.time else previous_float


def _add_branch(node: OutlineNode, child: OutlineNode, side: int, takes_missing: bool) -> None:
    """Append `child` to the branches of `node`, a split on a numeric column. `side` is the constant
    AT_MOST, ABOVE or MISSING, and says which values go to the child. If `takes_missing` is true,
    missing values go there too.
    """
    node.branch_of[side] = len(node.branches)
    if takes_missing:
        node.branch_of[MISSING] = len(node.branches)
    node.branches.append(child)


def _accepts_only_missing(line: OutlineLine) -> bool:
    """Return whether `line`, in a tree that the user wrote, has a condition like ``x is
    missing``.
    """
    return line.condition.values == (None,) and not line.condition.is_negated


def _find_line_for_missing_values(lines: Sequence[OutlineLine]) -> OutlineLine | None:
    """Return the one of `lines` whose condition accepts missing values, such as ``x is missing`` or
    ``x > 5 or missing``. The lines are the branches of one split that the user wrote. Return None
    if there is no such line, and raise an InputError if there are several.
    """
    found = [line for line in lines if line.condition.or_missing or _accepts_only_missing(line)]
    if len(found) > 1:
        raise overlap_error(found[1], found[0])
    return found[0] if found else None


def _read_range(line: OutlineLine, column: Column) -> _Range:
    """Convert the condition on `line`, such as ``6 < x <= 24``, to a record (line, lower limit,
    upper limit), with None for an unbounded end. Raise an InputError if the condition is not a
    valid range for the numeric `column`.
    """
    if line.condition.values not in ((), (None,)):
        line.refuse_joined_conditions()
        raise line.error(
            f"{quote(column.name)} is numeric, so compare it with a threshold, as in "
            f"{quote_name(column.name)} <= 10. ",
            build_message("To test each value, use {categorical}.", categorical=column.name),
        )
    above = at_most = None
    for comparison in line.condition.comparisons:
        threshold = threshold_of(comparison, column.notation)
        if threshold is None:
            line.refuse_joined_conditions()
            expected = "date or time" if column.notation.time else "number"
            raise line.error(
                f"{quote(comparison.limit)} is not a {expected}, so {quote(column.name)} cannot "
                "be compared with it."
            )
        if comparison.is_upper_limit:
            at_most = threshold
        else:
            above = threshold
    if above is not None and at_most is not None and above >= at_most:
        raise line.error(f"No value is in the range {quote(line.text)}. Check its two limits.")
    return _Range(line, above, at_most)


def _assign_intervals(
    ranges: Sequence[_Range], thresholds: list[float]
) -> list[OutlineLine | None]:
    """Match the `ranges` that the user wrote to the n + 1 intervals into which the n sorted
    `thresholds` cut the number line. Return a list that has, for each interval, the line of text
    whose range covers it, or None if no range does. Raise an InputError if two ranges overlap.
    """
    position = {threshold: index for index, threshold in enumerate(thresholds)}
    last_interval = len(thresholds) if thresholds[-1] < math.inf else 0
    line_of_interval: list[OutlineLine | None] = [None] * (len(thresholds) + 1)
    for line, above, at_most in ranges:
        first = 0 if above is None else position[above] + 1
        last = last_interval if at_most is None else position[at_most]
        for interval in range(first, last + 1):
            if earlier := line_of_interval[interval]:
                raise overlap_error(line, earlier)
            line_of_interval[interval] = line
    return line_of_interval


def _find_gaps(
    line_of_interval: Sequence[OutlineLine | None],
) -> list[tuple[OutlineLine, OutlineLine]]:
    """Return the pairs of lines, such as ``x <= 12`` and ``x > 13``, that have numbers between them
    which no line accepts. `line_of_interval` has the line that accepts each interval of the number
    line, from lowest to highest, or None if no line accepts it.
    """
    accepted = [(interval, line) for interval, line in enumerate(line_of_interval) if line]
    return [
        (lower_line, upper_line)
        for (lower, lower_line), (upper, upper_line) in pairwise(accepted)
        if upper > lower + 1
    ]
