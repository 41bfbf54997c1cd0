"""The leaves as groups of rows, the likeliest to be of one class first, and how they fare later."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from id3.core.gain import TIE_TOLERANCE
from id3.core.tree import LEAF
from id3.data.cells.values import Value
from id3.data.columns.raw import LabelledRows
from id3.evaluation import drift
from id3.evaluation.assessment import Assessment
from id3.export.document import Block, Line, Printable, Table
from id3.model.conditions import Paths
from id3.model.cross_validation import NO_GROUP
from id3.model.model import Model
from id3.support.arrays import safe_divide
from id3.support.display import escape_unprintable, show, show_count, show_percent
from id3.support.errors import plural
from id3.support.statistics import wilson_limit

_CLASSES_CALIBRATED = 10  # the commonest
_TRUST_THAT_IS_FULL = 0.8  # the folds cannot measure it more closely
_WIDTH_OF_CONDITIONS = 90  # with the segment's number, a line fits a terminal of 100 columns
_ROWS_FOR_A_STABLE_INDEX = 20  # in the average segment
_WHY_RATES_DIFFER = (
    "Some segments have few independent rows, so their training rates may be due to chance. "
    "Their expected rates rely more on the rest of the table."
)
_HOW_RATES_ARE_TESTED = (
    "Each new rate is tested against the nearest value between the expected and training rates."
)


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
    tested_rate: float | None  # the rate that `new_rate` was tested against


@dataclass(frozen=True, repr=False)
class Segments(Printable):
    target: str
    positive: Value
    base_rate: float
    segments: list[Segment]
    has_unreliable_rates: bool  # some expected rate is outside the interval of its training rows

    def to_dict(self) -> dict[str, Any]:
        return {"positive": self.positive, "segments": [each._asdict() for each in self.segments]}

    def blocks(self) -> Iterator[Block]:
        name = show(self.positive)
        rate = show_percent(self.base_rate, 1)
        yield Line([f"{self.target} is {name} in {rate} of the training rows."])
        every = self.segments
        columns = {
            "segment": [str(each.segment) for each in every],
            "rows": [show_count(each.rows) for each in every],
            "expected": [show_percent(each.expected, 1) for each in every],
            "in training": [show_percent(each.rate, 1) for each in every],
            "probability": [show_percent(each.probability, 1) for each in every],
            "lift": [f"{each.lift:.2f}" for each in every],
            "rows so far": [show_percent(each.rows_so_far, 0) for each in every],
            "caught so far": [show_percent(each.caught, 0) for each in every],
        }
        if columns["probability"] in (columns["expected"], columns["in training"]):
            del columns["probability"]
        columns["who"] = [each.who for each in every]
        yield Table([list(columns), *zip(*columns.values())], text_columns=(len(columns) - 1,))
        if self.has_unreliable_rates:
            yield Line([_WHY_RATES_DIFFER])


@dataclass(frozen=True, repr=False)
class CheckedSegments(Printable):
    found: Segments
    outcomes: list[Outcome]  # in the segments' order
    new_rows: float
    new_rate: float | None
    drift: float
    labelled_in_segments: float  # the new rows that have a class and reached a segment
    any_moved: bool  # inner nodes too, where many small segments add up to evidence

    @property
    def rows_in_segments(self) -> float:
        return sum(each.new_rows for each in self.outcomes)

    @property
    def stopped_early(self) -> float:
        return round(self.new_rows - self.rows_in_segments, 6)

    @property
    def verdict(self) -> str:
        if not self.rows_in_segments:
            return "The segments could not be checked, because no new row reached any of them."
        in_share = sum(each.share_moved for each in self.outcomes)
        in_rate = sum(each.rate_moved for each in self.outcomes)
        moves = [plural(n, what) for n, what in ((in_share, "share"), (in_rate, "rate")) if n]
        if moves:
            return f"Not all segments hold: {' and '.join(moves)} moved by more than chance."
        if self.any_moved:
            return "The segments do not hold together, though none alone moved by more than chance."
        if self.rows_in_segments < drift.FEW_ROWS:
            return "No segment moved by more than chance, but too few rows reached them to be sure."
        if not self.labelled_in_segments:
            return "The segments keep their shares. With no classes, their rates were not checked."
        if self.labelled_in_segments < drift.FEW_ROWS:
            return "The segments keep their shares. Too few rows have a class to check their rates."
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
        target = show(found.target)
        rows = plural(self.new_rows, "new row")
        then = f"{target} is {show(found.positive)} in {show_percent(found.base_rate, 1)}"
        if self.new_rate is None:
            yield Line([f"{then} of the training rows. The {rows} have no {target}."])
        else:
            now = show_percent(self.new_rate, 1)
            yield Line([f"{then} of the training rows, and {now} of {rows}."])
        yield self._table_of_conditions()
        yield self._table_of_figures()
        for note in self._notes():
            yield Line([note])
        yield Line([self.verdict])

    def _table_of_conditions(self) -> Table:
        """Return the segments' conditions, with long ones wrapped onto further lines."""
        lines = [["segment", "who"]]
        for each in self.found.segments:
            first, *rest = textwrap.wrap(
                escape_unprintable(each.who), _WIDTH_OF_CONDITIONS, break_on_hyphens=False
            )
            lines.append([str(each.segment), first])
            lines.extend(["", line] for line in rest)
        return Table(lines, text_columns=(1,))

    def _table_of_figures(self) -> Table:
        segments = self.found.segments
        outcomes = self.outcomes
        columns = {
            "segment": [str(each.segment) for each in segments],
            "new rows": [show_count(each.new_rows) for each in outcomes],
            "share then": [show_percent(each.share, 1) for each in outcomes],
            "now ": [_marked(each.new_share, each.share_moved) for each in outcomes],
            "expected": [show_percent(each.expected, 1) for each in segments],
        }
        if self.labelled_in_segments:
            columns["tested against "] = [_marked(each.tested_rate, False) for each in outcomes]
            columns["rate now "] = [_marked(each.new_rate, each.rate_moved) for each in outcomes]
            columns["95% interval"] = list(map(_interval, outcomes))
        return Table([list(columns), *zip(*columns.values())], text_columns=())

    def _notes(self) -> Iterator[str]:
        if any(each.share_moved or each.rate_moved for each in self.outcomes):
            yield "* moved by more than chance"
        if self.labelled_in_segments:
            yield _HOW_RATES_ARE_TESTED
        if self.stopped_early:
            stopped = plural(self.stopped_early, "row")
            yield f"{stopped} stopped early on an unseen value, and reached no segment."
        if not self.rows_in_segments:
            return
        fewest_rows = min(self.new_rows, sum(each.rows for each in self.found.segments))
        scale = f"Under {drift.SMALL_DRIFT} is small, and over {drift.LARGE_DRIFT} is large."
        if fewest_rows < _ROWS_FOR_A_STABLE_INDEX * len(self.outcomes):
            scale = "With so few rows, chance alone can make it high."
        yield f"The population stability index is {self.drift:.3f}. {scale}"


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
        safe_divide(expected[leaves], rate[0]),
        model.probability_of(label)[leaves],
        rows[leaves].cumsum() / rows[0],
        safe_divide(caught, caught[-1]),
        leaves,
        tree.segment[leaves],
        expected[leaves],
    )
    segments = map(Segment, map(paths.words, leaves.tolist()), *(f.tolist() for f in figures))
    low, high = model.training_interval(label)
    is_outside = (expected < low - 1e-8) | (expected > high + 1e-8)
    return Segments(
        target=model.schema.target,
        positive=model.schema.classes[label],
        base_rate=rate.item(0),
        segments=list(segments),
        has_unreliable_rates=bool(is_outside[leaves].any()),
    )


def check_segments(
    model: Model, found: Segments, batches: Iterable[LabelledRows]
) -> CheckedSegments:
    """How a model's segments fare on new rows, whose classes may be blank."""
    label = model.positive_label(found.positive)
    then = model.tree.counts.rows
    arrivals = drift.count_arrivals(model, batches, label)
    now = arrivals.rows
    rate = safe_divide(arrivals.hits, arrivals.labelled)
    evidence = np.maximum(arrivals.labelled / arrivals.weight_of_a_row, 1e-9)
    limits = [wilson_limit(rate, evidence, each).clip(0, 1) for each in (0.025, 0.975)]
    tested = drift.rates_to_test_against(model, label, rate)
    rate_figures = np.where(arrivals.labelled > 0, [rate, *limits, tested], np.array(None))
    new_rate, low, high, tested_rate = rate_figures
    moved = drift.shares_moved(model, arrivals), drift.rates_moved(model, tested, arrivals)
    leaves = [each.node for each in found.segments]
    figures = then / then[0], now, now / now[0], new_rate, low, high, *moved, tested_rate
    return CheckedSegments(
        found=found,
        outcomes=list(map(Outcome, *(each[leaves].tolist() for each in figures))),
        new_rows=now.item(0),
        new_rate=new_rate[0],
        drift=drift.stability_index(model.tree, arrivals),
        labelled_in_segments=arrivals.labelled[leaves].sum().item(),
        any_moved=bool(np.any(moved)),
    )


def _marked(figure: float | None, has_moved: bool) -> str:
    return "" if figure is None else show_percent(figure, 1) + ("*" if has_moved else " ")


def _interval(outcome: Outcome) -> str:
    if outcome.new_low is None or outcome.new_high is None:
        return ""
    return f"{show_percent(outcome.new_low, 0)} to {show_percent(outcome.new_high, 0)}"


def calibrated(model: Model, expectation: Assessment) -> Model:
    """Return the model with its expected rates calibrated, if its rows are not independent.

    Rows that belong together, such as one customer's, make a tree's rates too extreme. The counts
    cannot show this, but folds that keep such rows together can. The model's `trust` is set to
    the calibration slope: the covariance of the expected rates and the classes on held-out rows,
    divided by the variance of the expected rates.
    """
    figure = expectation.lead
    if figure is None or (figure.folds.bundle == NO_GROUP).all():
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
    if covariance >= _TRUST_THAT_IS_FULL * variance - TIE_TOLERANCE:
        return model
    return replace(model, trust=max(round(float(covariance / variance), 2), 0.0))
