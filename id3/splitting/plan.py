"""The user's options, made definite for one table."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

from id3.counting.counts import Attributes
from id3.gain import IMPURITIES, TIE, Impurity
from id3.model import weigh_classes
from id3.options import Options
from id3.schema import Schema
from id3.support.arrays import Array
from id3.support.errors import Cure, InputError, quote, suggest
from id3.tree import ClassCounts

# How many tests a search tries at the first few depths, by the most cells that the table may have.
_WIDTHS = {400_000: (6, 4, 3, 2), 1_500_000: (4, 3, 2), 6_000_000: (3, 2)}
_ROWS_TO_JUDGE_CHANCE = 50


class Limit(NamedTuple):
    """The least that a branch may hold, if it holds anything."""

    least: float
    class_weight: Array | None  # None counts rows

    def is_broken_by(self, size: Array) -> Array:
        return (size > 0) & (size < self.least * (1 - TIE))  # weights get the benefit of rounding


@dataclass(frozen=True, eq=False)
class Plan:
    options: Options
    attributes: Attributes
    impurity: Impurity
    class_weight: Array | None
    two_way: bool  # categories go into two groups, rather than a branch each
    rows: float
    max_depth: int | None
    least_to_split: float
    limits: list[Limit]
    root: int | None  # the attribute that the user wants first
    keeps_working: bool = False  # the figures that only the worked steps want

    def width_at(self, depth: int) -> int:
        """How many tests to try at a node: one, unless a search is looking ahead."""
        if not self.options.searches:
            return 1
        cells = self.rows * len(self.attributes)
        widths = next((each for most, each in _WIDTHS.items() if cells <= most), ())
        return widths[depth] if depth < len(widths) else 1

    @property
    def wariness(self) -> float:
        """How fully a search charges for tests. A textbook's few rows could never prove one."""
        return min(self.rows / _ROWS_TO_JUDGE_CHANCE, 1)


def plan_for(options: Options, schema: Schema, attributes: Attributes, root: ClassCounts) -> Plan:
    """`root` has the table's class counts. If split="auto", it must have been settled."""
    rows = weight = root.rows.item(0)
    class_weight = None
    if options.class_weight is not None:
        class_rows = root.at_root(attributes.n_classes)
        class_weight = weigh_classes(options.class_weight, schema.classes, class_rows)
        class_weight /= min(class_weight @ class_rows / rows, 1)  # as the rows' own weights are
        weight = class_weight @ class_rows

    def in_rows(size: float, no_limit: int) -> float:
        """The defaults are no limit at all, so that rows of little weight may still be parted."""
        size = size if isinstance(size, Integral) else math.ceil(size * rows - TIE)
        return size if size > no_limit else 0

    limits = [
        Limit(in_rows(options.min_samples_leaf, 1), None),
        Limit(options.min_weight_fraction_leaf * weight, class_weight),
    ]
    depths = [options.max_depth, options.max_leaf_nodes and options.max_leaf_nodes - 1]
    return Plan(
        options,
        attributes,
        IMPURITIES[options.criterion],
        class_weight,
        options.split == "binary" or options.searches,
        rows,
        min((each for each in depths if each is not None), default=None) if attributes else 0,
        in_rows(options.min_samples_split, 2) * (1 - TIE),
        [limit for limit in limits if limit.least],
        None if options.root is None else _attribute_named(options.root, schema),
    )


def _attribute_named(name: str | int, schema: Schema) -> int:
    if isinstance(name, Integral) and name in range(len(schema.names)):
        name = schema.names[name]
    names = [schema.names[index] for index in schema.used]
    alike = [each for each in names if each.casefold() == str(name).casefold()]
    if name not in names and len(alike) != 1:
        fault = "is left out" if name in schema.names else "is no attribute"
        raise InputError(Cure("root"), f": {quote(name)} {fault}. {suggest(str(name), names)}")
    return names.index(str(name) if name in names else alike[0])
