"""Measuring whether a cell looks like the other cells of its column.

Cells are compared by their pattern, which is their text with every number replaced by 9.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from id3.data.cells.values import Value, is_missing_mark

NUMBER_PATTERN = "9"
_NUMBER = re.compile(r"(^[-+])?\d[\d.,]*([eE][-+]?\d+)?")
_YES_OR_NO = {"yes", "no", "true", "false"}
# Text is rare in a column of numbers, however few rows show this. Chosen by judgement.
_MAX_PROBABILITY_OF_TEXT_AMONG_NUMBERS = 0.01


class PatternComparison(NamedTuple):
    """The result of comparing one cell with the other cells of its column."""

    # True if no other cell has the same pattern.
    is_new: bool
    # The estimated probability that an ordinary example has a new pattern in this column.
    probability_of_new: float


def pattern_of(cell: Value) -> str:
    """Return a cell's text with every number replaced by "9", so that D1 and D12 both give "D9".
    The words yes, no, true and false all give "yes".
    """
    text = str(cell)
    if text.lower() in _YES_OR_NO:
        return "yes"
    return _NUMBER.sub(NUMBER_PATTERN, text)


def compare_with_column(cell: Value, column: Sequence[Value]) -> PatternComparison:
    """Test whether `cell` has a format that no cell in the list `column` has. A format is the text
    with its numbers masked, so D1 and D12 have the same one. Return a record of the answer
    (`is_new`) and the estimated probability that an ordinary data cell has a new format
    (`probability_of_new`).

    The estimate is the share of the column's cells whose pattern occurs only once (the Good-Turing
    estimate), with Laplace's correction for small samples.
    """
    patterns = {value: pattern_of(value) for value in set(column) if not is_missing_mark(value)}
    pattern_counts = Counter(patterns[value] for value in column if value in patterns)
    is_new = pattern_of(cell) not in pattern_counts
    n_unique = list(pattern_counts.values()).count(1)
    probability = (n_unique + 1) / (pattern_counts.total() + 2)
    if is_new and list(pattern_counts) == [NUMBER_PATTERN]:
        probability = min(probability, _MAX_PROBABILITY_OF_TEXT_AMONG_NUMBERS)
    return PatternComparison(is_new, probability)
