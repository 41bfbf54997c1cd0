"""How far the tree search looks ahead, which depends on the size of the table.

Looking far ahead helps only if the class is a logical formula of attributes with few values, or if
the table is so small that it costs nothing. The numbers here were chosen by experiment.
"""

from typing import NamedTuple

from id3.core.counting.counts import Attributes


class Lookahead(NamedTuple):
    """How widely the tree search explores near the root."""

    tests_by_depth: tuple[int, ...]  # How many tests are tried at depth 0, 1, ... Deeper, one is.
    min_gain_depth: int  # From this depth on, a test must have a gain of its own to be tried.


# Each dictionary maps the largest size of a table, as rows times attributes, to its lookahead.
_USUAL = {6_000_000: Lookahead((3, 2), 3)}
_FOR_LARGER_TABLES = Lookahead((), 3)

_FEW_VALUES_PER_ATTRIBUTE = 12
_SIZE_OF_A_TINY_TABLE = 2_000
_FOR_FEW_VALUES_OR_TINY_TABLES = {
    400_000: Lookahead((6, 4, 3, 2), 6),
    1_500_000: Lookahead((4, 3, 2), 6),
    6_000_000: Lookahead((3, 2), 6),
}

# Each class adds to the work at every node, so a large table with several classes tries less.
_SEVERAL_CLASSES = 6
_FOR_SEVERAL_CLASSES = {400_000: Lookahead((3, 2), 3), 6_000_000: Lookahead((3,), 3)}

# Many classes need such a deep tree that the choice of its first splits matters little.
_MANY_CLASSES = 12
_FOR_MANY_CLASSES = {6_000_000: Lookahead((2,), 3)}


def choose_lookahead(attributes: Attributes, rows: float) -> Lookahead:
    """Return a Lookahead record that says how many alternative splits to try at each depth when
    searching for the best tree. Larger tables try fewer. The record also has the depth from which a
    split must have a gain of its own to be tried.
    """
    table_size = rows * len(attributes)
    n_values = attributes.width - (attributes.missing_code >= 0)
    has_few_values = n_values.max(initial=0) <= _FEW_VALUES_PER_ATTRIBUTE
    if has_few_values or table_size <= _SIZE_OF_A_TINY_TABLE:
        by_size = _FOR_FEW_VALUES_OR_TINY_TABLES
    elif attributes.n_classes > _MANY_CLASSES:
        by_size = _FOR_MANY_CLASSES
    elif attributes.n_classes > _SEVERAL_CLASSES:
        by_size = _FOR_SEVERAL_CLASSES
    else:
        by_size = _USUAL
    for largest_size, lookahead in by_size.items():
        if table_size <= largest_size:
            return lookahead
    return _FOR_LARGER_TABLES
