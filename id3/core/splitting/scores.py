"""The description of each attribute's best split, which every kind of split returns."""

from collections.abc import Callable
from typing import NamedTuple

from id3.support.arrays import Array

# A function from arrays (pair, value code) to the branch that each value takes in its pair's split.
BranchOf = Callable[[Array, Array], Array]
# A function from an array of pairs to the joins of their splits. The result is [3, join], and has
# the pair's position in that array, an answer, and the answer's branch.
Joins = Callable[[Array], Array]


class Scores(NamedTuple):
    """The best split of some attributes at every node of a batch, with its gain."""

    attributes: Array  # The indices of the attributes that were scored.
    # One item for each (attribute, node) pair. A field is None if nothing needs it.
    gain: Array
    divides: Array  # Whether the split has more than one branch.
    split_info: Array | None = None
    too_small: Array | None = None  # Whether every possible split would leave a branch too small.
    n_cuts: Array | None = None  # The number of cuts among which the split was chosen.
    p_value: Array | None = None
    # The splits themselves, unless each value has its own branch. See the class Tests.
    threshold: Array | None = None
    joins: tuple[Joins, ...] = ()
    describes_splits: bool = True  # If False, an attribute that is chosen must be scored again.
