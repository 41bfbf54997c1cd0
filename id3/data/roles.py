"""The user's choices of which columns are categorical, numeric or ignored."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Roles:
    """The names of the columns whose type the user chose. Other columns' types are inferred."""

    categorical: frozenset[str] = frozenset()
    numeric: frozenset[str] = frozenset()
    ignored: frozenset[str] = frozenset()
    # Whether other columns of numbers, such as ratings from 1 to 5, may be taken as categorical.
    ratings_are_categories: bool = True
