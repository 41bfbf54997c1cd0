"""List the leaves of a tree as segments: groups of rows, ranked by their rate of one class."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from id3.core.tree import LEAF
from id3.data.cells.values import Value
from id3.export.document import Block, Line, Printable, Table
from id3.model.model import Model
from id3.model.paths import Paths
from id3.support.arrays import safe_divide
from id3.support.display import show, show_count, show_percent

# These keep floating-point error from changing the order of segments or their interval check.
_DECIMALS_FOR_SORTING = 12
_ROUNDING_TOLERANCE = 1e-8


class Segment(NamedTuple):
    """One leaf of a tree, with the rate of the positive class among its rows.

    The field names are also the JSON keys and the CSV columns of `id3 segments`.
    """

    conditions: list[str]  # The conditions that a row must meet to reach the leaf.
    rows: float  # The number of training rows, or their total weight.
    rate: float  # The share of those rows that has the positive class.
    lift: float  # The expected rate divided by the rate of the whole table.
    probability: float  # The model's prediction. Only this field depends on the class weights.
    rows_so_far: float  # The share of all rows that is in this segment and those ranked above it.
    caught: float  # The expected share of all positive rows that is in those same segments.
    node: int  # The index of the leaf in the tree's arrays.
    segment: int  # The number of the leaf, counted from 1 at the top of the printed tree.
    expected: float  # The rate that is estimated for new rows.

    @property
    def description(self) -> str:
        """Return the conditions that lead to this leaf as one string, joined by "and". If there are
        none, because the leaf is the root, return "all rows".
        """
        return " and ".join(self.conditions) or "all rows"


@dataclass(frozen=True, repr=False)
class Segments(Printable):
    """All the segments of a tree, in decreasing order of their expected rate of one class."""

    target: str  # The name of the class column.
    positive: Value  # The class whose rates are given.
    base_rate: float  # The rate of that class in the whole training table.
    segments: list[Segment]
    # Whether any expected rate is outside the confidence interval of the segment's training rate.
    has_unreliable_rates: bool

    def to_dict(self) -> dict[str, Any]:
        """Return the dictionary that `id3 segments` prints as JSON. It has the positive class, and
        a list with the conditions and statistics of each segment (a leaf of the tree).
        """
        return {"positive": self.positive, "segments": [each._asdict() for each in self.segments]}

    def blocks(self) -> Iterator[Block]:
        """Yield what `id3 segments` prints: a table with one row for each segment (a leaf of the
        tree), and lines of text that explain the table.
        """
        name = show(self.positive)
        base_rate = show_percent(self.base_rate, 1)
        yield Line([f"{self.target} is {name} in {base_rate} of the training rows."])

        segments = self.segments
        columns = {
            "segment": [str(each.segment) for each in segments],
            "rows": [show_count(each.rows) for each in segments],
            "expected rate": [show_percent(each.expected, 1) for each in segments],
            "training rate": [show_percent(each.rate, 1) for each in segments],
            "probability": [show_percent(each.probability, 1) for each in segments],
            "lift": [f"{each.lift:.2f}" for each in segments],
            "cum. rows": [show_percent(each.rows_so_far, 0) for each in segments],
            "cum. recall": [show_percent(each.caught, 0) for each in segments],
            "conditions": [each.description for each in segments],
        }
        if columns["probability"] in (columns["expected rate"], columns["training rate"]):
            del columns["probability"]
        yield Table([list(columns), *zip(*columns.values())], text_columns=(len(columns) - 1,))

        yield Line(["Each segment is one leaf of the tree."])
        yield Line([f"The expected rate is the share of {name} that is estimated for new rows."])
        if "probability" in columns:
            yield Line(["The probability is what the model predicts, including class weights."])
        yield Line([f"The lift is the expected rate divided by the overall rate of {base_rate}."])
        yield Line(["The cumulative (cum.) columns add up a segment and the segments above it:"])
        yield Line([f"their share of all rows, and their expected share of all {name} rows."])
        if self.has_unreliable_rates:
            explanation = (
                "Some segments have few independent rows, so their training rates may be due to "
                "chance. Their expected rates rely more on the rest of the table."
            )
            yield Line([explanation])


def find_segments(model: Model, positive: Any = None, most_values: int | None = None) -> Segments:
    """Return a Segments record that lists each leaf of the model's tree, with its conditions and
    statistics. The leaves are sorted by their estimated proportion of the class `positive`, highest
    first. By default, that is the rarer of two classes. The text of a condition names at most
    `most_values` categories.
    """
    tree = model.tree
    label = model.positive_label(positive)
    rows = tree.counts.rows
    expected_rate = model.expected(label)
    training_rate = tree.counts.of_class(label) / rows

    # Ties in the expected rate go to the larger leaf, and then to the leaf that is printed first.
    leaves = np.flatnonzero(tree.feature == LEAF)
    rounded_rate = expected_rate[leaves].round(_DECIMALS_FOR_SORTING)
    leaves = leaves[np.lexsort((tree.segment[leaves], -rows[leaves], -rounded_rate))]

    lift = safe_divide(expected_rate, training_rate[0])
    probability = model.probability_of(label)
    cumulative_share = rows[leaves].cumsum() / rows[0]
    cumulative_positives = (rows * expected_rate)[leaves].cumsum()
    cumulative_recall = safe_divide(cumulative_positives, cumulative_positives[-1])
    paths = Paths(model, lambda condition: condition.describe(most_values))
    segments = [
        Segment(
            conditions=paths.words(leaf),
            rows=rows.item(leaf),
            rate=training_rate.item(leaf),
            lift=lift.item(leaf),
            probability=probability.item(leaf),
            rows_so_far=cumulative_share.item(rank),
            caught=cumulative_recall.item(rank),
            node=leaf,
            segment=tree.segment.item(leaf),
            expected=expected_rate.item(leaf),
        )
        for rank, leaf in enumerate(leaves.tolist())
    ]

    low, high = model.training_interval(label)
    is_too_low = expected_rate < low - _ROUNDING_TOLERANCE
    is_too_high = expected_rate > high + _ROUNDING_TOLERANCE
    return Segments(
        target=model.schema.target,
        positive=model.schema.classes[label],
        base_rate=training_rate.item(0),
        segments=segments,
        has_unreliable_rates=bool((is_too_low | is_too_high)[leaves].any()),
    )
