"""TODO: say what this module does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Roles:
    """The columns, by name, whose treatment the user chose. The rest are recognised."""

    categorical: frozenset[str] = frozenset()
    numeric: frozenset[str] = frozenset()
    ignored: frozenset[str] = frozenset()
    ratings_are_categories: bool = True
