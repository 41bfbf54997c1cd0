"""The leaves as groups of rows, the likeliest to be of one class first, and how they fare later."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from id3.columns.raw import LabelledRows
from id3.conditions import Paths
from id3.gain import TIE
from id3.model import Model
from id3.reports import drift
from id3.reports.document import Block, Line, Printable, Table
from id3.reports.expectation import Expectation
from id3.support.arrays import share
from id3.support.display import show, show_count, show_share
from id3.support.errors import plural
from id3.support.values import Value
from id3.training.pruning import wilson_limit
from id3.training.validation import ALONE
from id3.tree import LEAF

_CLASSES_CALIBRATED = 10  # the commonest
_TRUST_THAT_IS_FULL = 0.8  # the folds cannot measure it more closely


class Segment(NamedTuple):
    """Only `probability` heeds the class weights."""

    conditions: list[str]
    rows: float
    rate: float  # in training
    lift: float  # the expected rate, over that of all rows
    probability: float  # what the model predicts
    rows_so_far: float  # the share of all rows that is in this segment and those above it
    caught: float  # the share of the class to expect in them
    node: int
    segment: int  # its leaf's place in the printed tree
    expected: float  # the rate on new rows

    @property
    def who(self) -> str:
        return " and ".join(self.conditions) or "all rows"


class Outcome(NamedTuple):
    """What new rows showed of a segment. It has no rate if none of them had a class."""

    share: float  # of the training rows
    new_rows: float
    new_share: float
    new_rate: float | None
    new_low: float | None  # the ends of that rate's 95% interval
    new_high: float | None
    share_moved: bool  # by more than chance
    rate_moved: bool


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
        rate = show_share(self.base_rate, 1)
        yield Line([f"{self.target} is {name} in {rate} of the training rows."])
        every = self.segments
        columns = {
            "rows": [show_count(each.rows) for each in every],
            "expected": [show_share(each.expected, 1) for each in every],
            "in training": [show_share(each.rate, 1) for each in every],
            "probability": [show_share(each.probability, 1) for each in every],
            "lift": [f"{each.lift:.2f}" for each in every],
            "rows so far": [show_share(each.rows_so_far, 0) for each in every],
            "caught so far": [show_share(each.caught, 0) for each in every],
        }
        if columns["probability"] in (columns["expected"], columns["in training"]):
            del columns["probability"]
        yield self.table(columns)

    def table(self, figures: dict[str, list[str]]) -> Table:
        """Columns of figures, between the segments' numbers and their conditions."""
        columns = {"segment": [str(each.segment) for each in self.segments], **figures}
        columns["who"] = [each.who for each in self.segments]
        return Table([list(columns), *zip(*columns.values())], text_columns=(len(columns) - 1,))


@dataclass(frozen=True, repr=False)
class CheckedSegments(Printable):
    found: Segments
    outcomes: list[Outcome]  # in the segments' order
    new_rows: float
    new_rate: float | None
    drift: float
    any_moved: bool  # inner nodes too, where many small segments add up to evidence

    @property
    def stopped_early(self) -> float:
        return round(self.new_rows - sum(each.new_rows for each in self.outcomes), 6)

    @property
    def verdict(self) -> str:
        in_share = sum(each.share_moved for each in self.outcomes)
        in_rate = sum(each.rate_moved for each in self.outcomes)
        moves = [plural(n, what) for n, what in ((in_share, "share"), (in_rate, "rate")) if n]
        if moves:
            return f"Not all segments hold: {' and '.join(moves)} moved by more than chance."
        if self.any_moved:
            return "The segments do not hold together, though none alone moved by more than chance."
        if self.new_rows < drift.FEW_ROWS:
            return "No segment moved by more than chance, but so few rows can show little."
        if self.new_rate is None:
            return "The segments keep their shares. With no classes, their rates were not checked."
        return "The segments hold: none moved by more than chance."

    def overall(self) -> dict[str, Any]:
        names = "new_rows", "new_rate", "stopped_early", "drift", "verdict"
        return {name: getattr(self, name) for name in names}

    def to_dict(self) -> dict[str, Any]:
        data = self.found.to_dict()
        for segment, outcome in zip(data["segments"], self.outcomes):
            segment.update(outcome._asdict())
        return data | self.overall()

    def blocks(self) -> Iterator[Block]:
        found = self.found
        every = self.outcomes
        rows = plural(self.new_rows, "new row")
        columns = {
            "new rows": [show_count(each.new_rows) for each in every],
            "share then": [show_share(each.share, 1) for each in every],
            "now ": [_marked(each.new_share, each.share_moved) for each in every],
            "expected": [show_share(each.expected, 1) for each in found.segments],
        }
        then = f"{found.target} is {show(found.positive)} in {show_share(found.base_rate, 1)}"
        if self.new_rate is None:
            yield Line([f"{then} of the training rows. The {rows} have no {found.target}."])
        else:
            yield Line(
                [f"{then} of the training rows, and {show_share(self.new_rate, 1)} of {rows}."]
            )
            columns["rate now "] = [_marked(each.new_rate, each.rate_moved) for each in every]
            columns["95% interval"] = list(map(_interval, every))
        yield found.table(columns)
        if any(each.share_moved or each.rate_moved for each in every):
            yield Line(["* moved by more than chance"])
        if self.stopped_early:
            stopped = plural(self.stopped_early, "row")
            yield Line([f"{stopped} stopped early on an unseen value, and reached no segment."])
        scale = f"under {drift.SMALL_DRIFT} is small, and over {drift.LARGE_DRIFT} large"
        if min(self.new_rows, sum(each.rows for each in found.segments)) < 20 * len(every):
            scale = "with so few rows to a segment, chance alone makes it high"
        yield Line([f"The population stability index is {self.drift:.3f}: {scale}."])
        yield Line([self.verdict])


def find_segments(model: Model, positive: Any = None, most_values: int | None = None) -> Segments:
    """A segment for each leaf. A condition lists at most `most_values` of its values."""
    tree = model.tree
    label = model.positive_label(positive)
    rows = tree.counts.rows
    expected = model.expected(label)
    rate = tree.counts.of_class(label) / rows
    leaves = (tree.feature == LEAF).nonzero()[0]
    leaves = leaves[np.lexsort((tree.segment[leaves], -rows[leaves], -expected[leaves].round(12)))]
    paths = Paths(model, lambda condition: condition.describe(most_values))
    caught = (rows * expected)[leaves].cumsum()
    figures = (
        rows[leaves],
        rate[leaves],
        share(expected[leaves], rate[0]),
        model.probability_of(label)[leaves],
        rows[leaves].cumsum() / rows[0],
        share(caught, caught[-1]),
        leaves,
        tree.segment[leaves],
        expected[leaves],
    )
    segments = map(Segment, map(paths.words, leaves.tolist()), *(f.tolist() for f in figures))
    return Segments(model.schema.target, model.schema.classes[label], rate.item(0), list(segments))


def check_segments(
    model: Model, found: Segments, batches: Iterable[LabelledRows]
) -> CheckedSegments:
    """How a model's segments fare on new rows, whose classes may be blank."""
    label = model.positive_label(found.positive)
    then = model.tree.counts.rows
    arrivals = drift.count_arrivals(model, batches, label)
    now = arrivals.rows
    rate = share(arrivals.hits, arrivals.labelled)
    evidence = np.maximum(arrivals.labelled / arrivals.weight_of_a_row, 1e-9)
    limits = [wilson_limit(rate, evidence, each).clip(0, 1) for each in (0.025, 0.975)]
    rates = np.where(arrivals.labelled > 0, [rate, *limits], np.array(None))
    moved = drift.shares_moved(model, arrivals), drift.rates_moved(model, label, arrivals)
    leaves = [each.node for each in found.segments]
    figures = then / then[0], now, now / now[0], *rates, *moved
    outcomes = list(map(Outcome, *(each[leaves].tolist() for each in figures)))
    index = drift.stability_index(model.tree, arrivals)
    return CheckedSegments(found, outcomes, now.item(0), rates[0, 0], index, bool(np.any(moved)))


def _marked(figure: float | None, has_moved: bool) -> str:
    return "" if figure is None else show_share(figure, 1) + ("*" if has_moved else " ")


def _interval(outcome: Outcome) -> str:
    if outcome.new_low is None or outcome.new_high is None:
        return ""
    return f"{show_share(outcome.new_low, 0)} to {show_share(outcome.new_high, 0)}"


def calibrated(model: Model, expectation: Expectation) -> Model:
    """Return the model with its expected rates calibrated, if its rows are not independent.

    Rows that belong together, such as one customer's, make a tree's rates too extreme. The counts
    cannot show this, but folds that keep such rows together can. The model's `trust` is set to
    the calibration slope: the covariance of the expected rates and the classes on held-out rows,
    divided by the variance of the expected rates.
    """
    figure = expectation.lead
    if figure is None or (figure.folds.bundle == ALONE).all():
        return model
    labels = np.argsort(model.class_rank)[:_CLASSES_CALIBRATED].tolist()
    covariance = variance = 0.0
    for trial, label in product(figure.evaluation.trials, labels):
        if (of_fold := trial.classifier.model) is None:
            continue
        tree = of_fold.tree
        expected = of_fold.expected(label)
        leaf_rows = tree.counts.rows * (tree.feature == LEAF)
        variance += trial.weight.sum() * np.average(
            (expected - expected[0]) ** 2, weights=leaf_rows
        )
        is_hit = trial.truth == label
        residual = is_hit - np.average(is_hit, weights=trial.weight)
        covariance += trial.weight @ (expected[trial.answers.node] * residual)
    if covariance >= _TRUST_THAT_IS_FULL * variance - TIE:
        return model
    return replace(model, trust=max(round(float(covariance / variance), 2), 0.0))
