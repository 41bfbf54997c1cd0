"""The top of a tree as the user fixed it, as plain data that the core can follow."""

import math
from dataclasses import dataclass, field


@dataclass(eq=False, repr=False)
class FixedNode:
    """What the user has fixed about one node, in integer codes. By default, nothing is fixed.

    With an attribute but no branches, the node must test that attribute, and the learner finds
    the best split of it.
    """

    attribute: int | None = None  # The attribute that the node must test.
    stops: bool = False  # The node is a leaf or, if it has an attribute, its children are leaves.
    branches: list["FixedNode"] = field(default_factory=list)
    # The position in `branches` for each value's code, or for each side of the threshold.
    branch_of: dict[int, int] = field(default_factory=dict)
    threshold: float = math.nan  # NaN unless the attribute is numeric.

    @property
    def is_leaf(self) -> bool:
        """Return whether the user specified in advance that this node must be a leaf."""
        return self.stops and self.attribute is None

    def release(self) -> None:
        """Remove the split that the user specified for this node, so that its split is learned from
        the data instead.
        """
        self.attribute = None
        self.branches = []


# The extra branch of a fixed split, which takes the values that none of its own branches names.
REMAINDER = FixedNode()
