"""The old home of these names."""

from id3.model.condition import (
    Condition,  # noqa: F401
    Interval,  # noqa: F401
    NoneOf,  # noqa: F401
    OneOf,  # noqa: F401
    Threshold,  # noqa: F401
    branch_condition,  # noqa: F401
    condition_into,  # noqa: F401
    intersect_conditions,  # noqa: F401
)
from id3.model.paths import (
    Paths,  # noqa: F401
    branch_keys,  # noqa: F401
    paths_from_the_bottom,  # noqa: F401
)
