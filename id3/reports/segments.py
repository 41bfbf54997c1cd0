"""The leaves as groups of rows, the likeliest to be of one class first."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from id3.conditions import paths_from_the_bottom
from id3.model import Model
from id3.reports.document import Block, Line, Printable, Table
from id3.support.arrays import share
from id3.support.display import show, show_count
from id3.support.values import Value
from id3.tree import LEAF


class Segment(NamedTuple):
    """All but `probability` is what training held, whatever the class weights."""

    conditions: list[str]
    rows: float
    rate: float
    lift: float  # the rate, over that of all rows
    probability: float  # what the model predicts
    rows_so_far: float  # the share of all rows that is in this segment and those above it
    caught: float  # the same share of the class
    node: int

    @property
    def who(self) -> str:
        return " and ".join(self.conditions) or "all rows"


@dataclass(frozen=True, repr=False)
class Segments(Printable):
    target: str
    positive: Value
    base_rate: float
    segments: list[Segment]

    def to_dict(self) -> dict[str, Any]:
        return {"positive": self.positive, "segments": [each._asdict() for each in self.segments]}

    def blocks(self) -> Iterator[Block]:
        name = show(self.positive)
        yield Line([f"{self.target} is {name} in {self.base_rate:.1%} of the training rows."])
        every = self.segments
        columns = {
            "rows": [show_count(each.rows) for each in every],
            "rate": [f"{each.rate:.1%}" for each in every],
            "probability": [f"{each.probability:.1%}" for each in every],
            "lift": [f"{each.lift:.2f}" for each in every],
            "rows so far": [f"{each.rows_so_far:.0%}" for each in every],
            "caught so far": [f"{each.caught:.0%}" for each in every],
            "segment": [each.who for each in every],
        }
        if columns["probability"] == columns["rate"]:
            del columns["probability"]
        yield Table([list(columns), *zip(*columns.values())], text_columns=(len(columns) - 1,))


def find_segments(model: Model, positive: Any = None, most_values: int | None = None) -> Segments:
    """A segment for each leaf. A condition lists at most `most_values` of its values."""
    tree, label = model.tree, model.positive_label(positive)
    leaves = (tree.feature == LEAF).nonzero()[0]
    rows, hits, probability = (
        tree.counts.rows,
        tree.counts.of_class(label),
        model.probability_of(label),
    )
    rate = hits / rows
    leaves = leaves[np.lexsort((-rows[leaves], -probability[leaves].round(12)))]
    conditions = dict(paths_from_the_bottom(model, lambda each: each.describe(most_values)))
    figures = (
        rows[leaves],
        rate[leaves],
        share(rate[leaves], rate[0]),
        probability[leaves],
        rows[leaves].cumsum() / rows[0],
        share(hits[leaves].cumsum(), hits[0]),
        leaves,
    )
    segments = map(Segment, map(conditions.get, leaves.tolist()), *(f.tolist() for f in figures))
    return Segments(model.schema.target, model.schema.classes[label], rate.item(0), list(segments))
