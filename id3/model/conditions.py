"""The old home of these names."""

from id3.model.condition import (
    Condition,
    Interval,  # noqa: F401
    NoneOf,  # noqa: F401
    OneOf,  # noqa: F401
    Threshold,  # noqa: F401
    branch_condition,  # noqa: F401
    condition_into,  # noqa: F401
    intersect_conditions,  # noqa: F401
)
from id3.model.model import Model
from id3.model.paths import (
    Paths,
    branch_keys,  # noqa: F401
    paths_from_the_bottom,  # noqa: F401
)


def conditions_to(model: Model, node: int) -> list[Condition]:
    """Return the conditions that lead to a node. Use Paths instead."""
    return list(Paths(model).conditions(node))
