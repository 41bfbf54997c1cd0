"""What scoring some attributes at a batch of nodes gives."""

from collections.abc import Callable
from typing import NamedTuple

from id3.support.arrays import Array

BranchOf = Callable[[Array, Array], Array]  # from pairs and values to their tests' branches


class Scores(NamedTuple):
    """Each attribute's best test at each node. The arrays have an entry for each such pair."""

    attributes: Array
    gain: Array
    divides: Array  # it has more than one branch
    split_info: Array | None = None  # unless nothing needs it
    too_small: Array | None = None  # every test of the attribute breaks a limit on a branch's size
    n_cuts: Array | None = None  # the places at which its values could be cut in two
    p_value: Array | None = None
    # What the tests are, unless each value is a branch. See Tests.
    threshold: Array | None = None
    joins: tuple[
        Callable[[Array], Array], ...
    ] = ()  # given pairs: [pair's position, answer, branch]
