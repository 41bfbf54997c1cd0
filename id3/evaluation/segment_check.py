"""Check whether the segments of a tree keep their sizes and their rates on new rows."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from id3.data.columns.raw import LabelledRows
from id3.evaluation import drift
from id3.evaluation.segments import Segments
from id3.export.document import Block, Line, Printable, Table
from id3.model.model import Model
from id3.support.arrays import safe_divide
from id3.support.display import escape_unprintable, show, show_count, show_percent
from id3.support.errors import plural
from id3.support.statistics import wilson_limit

_WIDTH_OF_CONDITIONS = 90  # With the segment's number, a line then fits 100 columns.
# With fewer rows in the average segment, chance alone makes the stability index high. The limit
# was chosen by judgement.
_ROWS_PER_SEGMENT_FOR_A_RELIABLE_INDEX = 20
_ALMOST_NO_ROWS = 1e-9  # This replaces a count of zero, to avoid dividing by it.


class SegmentOnNewRows(NamedTuple):
    """The size and the rate of the positive class of one segment on new rows.

    The four rates are None if no new row in the segment has a known class. The field names are
    also the JSON keys and the CSV columns of `id3 segments`.
    """

    share: float  # The segment's share of the training rows.
    new_rows: float  # The number of new rows in the segment, or their total weight.
    new_share: float  # The segment's share of the new rows.
    new_rate: float | None
    new_low: float | None  # The lower end of the 95% confidence interval of the new rate.
    new_high: float | None  # The upper end of that interval.
    share_moved: bool  # Whether the share changed by more than chance would explain.
    rate_moved: bool  # Whether the rate changed by more than chance would explain.
    tested_rate: float | None  # The rate that the new rate was compared with.


@dataclass(frozen=True, repr=False)
class CheckedSegments(Printable):
    """The segments of a tree, compared with what a table of new rows shows about them."""

    training: Segments
    outcomes: list[SegmentOnNewRows]  # These are in the same order as the segments.
    new_rows: float
    new_rate: float | None  # The rate of the positive class in all the new rows that have a class.
    drift: float  # The population stability index.
    labelled_rows_in_segments: float  # The new rows that have a class and reached a leaf.
    # Whether the share or rate of any node changed. Internal nodes count too, because many small
    # segments may show a change together that none of them shows alone.
    any_node_changed: bool
    notes: Sequence[str] = ()  # Warnings that name the values for which the tree had no branch.

    @property
    def rows_in_segments(self) -> float:
        """Return the number of new rows that reached a leaf of the tree."""
        return sum(outcome.new_rows for outcome in self.outcomes)

    @property
    def stopped_early(self) -> float:
        """Return the number of new rows that reached no leaf of the tree, because a split had no
        branch for the row's value.
        """
        return round(self.new_rows - self.rows_in_segments, 6)

    @property
    def verdict(self) -> str:
        """Return a short text that says whether the tree's leaves behave on new rows as they did in
        training. It reports significant changes in a leaf's share of the rows or in its proportion
        of the positive class, or says that there were too few rows to tell.
        """
        if not self.rows_in_segments:
            return "The segments could not be checked, because no new row reached any of them."
        changes = []
        if n_shares := sum(outcome.share_moved for outcome in self.outcomes):
            changes.append(plural(n_shares, "share"))
        if n_rates := sum(outcome.rate_moved for outcome in self.outcomes):
            changes.append(plural(n_rates, "rate"))
        if changes:
            return f"Not all segments are stable: {' and '.join(changes)} changed significantly."
        if self.any_node_changed:
            return "No single segment changed significantly, but a group of segments together did."
        if self.rows_in_segments < drift.FEWEST_ROWS_TO_CHECK:
            return "No segment changed significantly, but too few rows reached them to be sure."
        if not self.labelled_rows_in_segments:
            return "The shares are stable. The rates were not checked, because no row has a class."
        if self.labelled_rows_in_segments < drift.FEWEST_ROWS_TO_CHECK:
            return "The shares are stable. Too few rows have a class to check the rates."
        return "The segments are stable: no share or rate changed significantly."

    def overall(self) -> dict[str, Any]:
        """Return a dictionary that summarises the check of a tree on new rows, without the results
        for single leaves. It has the number of new rows, their proportion of the positive class,
        the number that reached no leaf, the population stability index, and a concluding sentence.
        """
        return {
            "new_rows": self.new_rows,
            "new_rate": self.new_rate,
            "stopped_early": self.stopped_early,
            "drift": self.drift,
            "verdict": self.verdict,
        }

    def to_dict(self) -> dict[str, Any]:
        """Return a dictionary for JSON output. Its "segments" list has one item for each leaf of
        the tree, with the leaf's statistics on the training rows and on the new rows. The other
        keys give the positive class and the results for the new rows as a whole.
        """
        data = self.training.to_dict()
        for segment, outcome in zip(data["segments"], self.outcomes):
            segment.update(outcome._asdict())
        return data | self.overall()

    def blocks(self) -> Iterator[Block]:
        """Yield the sentences and tables that `id3 segments` prints for a table of new rows."""
        target = show(self.training.target)
        new_rows = plural(self.new_rows, "new row")
        base_rate = show_percent(self.training.base_rate, 1)
        opening = f"{target} is {show(self.training.positive)} in {base_rate} of the training rows"
        if self.new_rate is None:
            yield Line([f"{opening}. {target} is missing in the {new_rows}."])
        else:
            yield Line([f"{opening}, and in {show_percent(self.new_rate, 1)} of {new_rows}."])
        yield self._table_of_conditions()
        yield self._table_of_shares_and_rates()
        for sentence in self._explain_table():
            yield Line([sentence])
        yield Line([self.verdict])

    def _table_of_conditions(self) -> Table:
        """Return a printable table that gives each leaf's number and the conditions that a row must
        meet to reach that leaf. Long conditions continue on further lines.
        """
        rows = [["segment", "conditions"]]
        for segment in self.training.segments:
            text = escape_unprintable(segment.description)
            first, *rest = textwrap.wrap(text, _WIDTH_OF_CONDITIONS, break_on_hyphens=False)
            rows.append([str(segment.segment), first])
            rows.extend(["", line] for line in rest)
        return Table(rows, text_columns=(1,))

    def _table_of_shares_and_rates(self) -> Table:
        """Return a printable table with one row for each leaf of the tree. It compares the leaf's
        share of the training rows with its share of the new rows. If the new rows have classes, it
        also compares the leaf's expected and new proportions of the positive class. A star marks a
        significant change.
        """
        segments = self.training.segments
        outcomes = self.outcomes
        # A space at the end of a heading lines it up with numbers that may be followed by a star.
        columns = {
            "segment": [str(each.segment) for each in segments],
            "new rows": [show_count(each.new_rows) for each in outcomes],
            "old share": [show_percent(each.share, 1) for each in outcomes],
            "new share ": [_show_starred(each.new_share, each.share_moved) for each in outcomes],
            "expected rate": [show_percent(each.expected, 1) for each in segments],
        }
        if self.labelled_rows_in_segments:
            columns["tested against "] = [_show_starred(each.tested_rate) for each in outcomes]
            columns["new rate "] = [
                _show_starred(each.new_rate, each.rate_moved) for each in outcomes
            ]
            columns["95% interval"] = [_show_interval(each) for each in outcomes]
        return Table([list(columns), *zip(*columns.values())], text_columns=())

    def _explain_table(self) -> Iterator[str]:
        """Yield the sentences that are printed below the table that compares the tree's leaves on
        training rows and new rows. They define the table's columns, and report the population
        stability index, which measures how much the distribution of rows over the leaves has
        changed.
        """
        if any(outcome.share_moved or outcome.rate_moved for outcome in self.outcomes):
            yield "* This change is significant: it is larger than chance would explain."
        yield "A share is the percentage of the training (old) or new rows that is in the segment."
        positive = show(self.training.positive)
        yield f"A rate is the percentage of a segment's rows that is {positive}."
        if self.labelled_rows_in_segments:
            yield (
                "Each new rate is tested against the nearest value between the expected and "
                "training rates."
            )
        if self.stopped_early:
            rows = plural(self.stopped_early, "row")
            yield f"{rows} reached no segment, because a test has no branch for the row's value."
        if not self.rows_in_segments:
            return

        yield f"The population stability index, which compares all the shares, is {self.drift:.3f}."
        training_rows = sum(segment.rows for segment in self.training.segments)
        rows_per_segment = min(self.new_rows, training_rows) / len(self.outcomes)
        if rows_per_segment < _ROWS_PER_SEGMENT_FOR_A_RELIABLE_INDEX:
            yield "With so few rows, chance alone can make this index high."
        else:
            yield f"Under {drift.SMALL_DRIFT} is small, and over {drift.LARGE_DRIFT} is large."


def check_segments(
    model: Model, segments: Segments, batches: Iterable[LabelledRows]
) -> CheckedSegments:
    """Test whether the leaves of the model's tree behave on new rows as they did in training, and
    return a CheckedSegments record. Two things are tested for each leaf: its share of all rows, and
    its proportion of the positive class. `segments` describes the leaves on the training rows, and
    `batches` yields the new rows in chunks.

    The classes of the new rows may be missing, and then only the shares are tested.
    """
    label = model.positive_label(segments.positive)
    counts = drift.count_new_rows(model, batches, label)
    training_share = model.tree.counts.rows / model.tree.counts.rows[0]
    new_share = counts.rows / counts.rows[0]
    share_changed = drift.find_changed_shares(model, counts)

    new_rate = safe_divide(counts.positive_rows, counts.labelled_rows)
    effective_rows = np.maximum(counts.labelled_rows / counts.weight_of_a_row, _ALMOST_NO_ROWS)
    low = wilson_limit(new_rate, effective_rows, 0.025).clip(0, 1)
    high = wilson_limit(new_rate, effective_rows, 0.975).clip(0, 1)
    tested_rate = drift.rates_to_test_against(model, label, new_rate)
    rate_changed = drift.find_changed_rates(model, tested_rate, counts)

    leaves = [segment.node for segment in segments.segments]
    outcomes = []
    for leaf in leaves:
        has_rate = counts.labelled_rows[leaf] > 0
        outcome = SegmentOnNewRows(
            share=training_share.item(leaf),
            new_rows=counts.rows.item(leaf),
            new_share=new_share.item(leaf),
            new_rate=new_rate.item(leaf) if has_rate else None,
            new_low=low.item(leaf) if has_rate else None,
            new_high=high.item(leaf) if has_rate else None,
            share_moved=share_changed.item(leaf),
            rate_moved=rate_changed.item(leaf),
            tested_rate=tested_rate.item(leaf) if has_rate else None,
        )
        outcomes.append(outcome)
    return CheckedSegments(
        training=segments,
        outcomes=outcomes,
        new_rows=counts.rows.item(0),
        new_rate=new_rate.item(0) if counts.labelled_rows[0] > 0 else None,
        drift=drift.stability_index(model.tree, counts),
        labelled_rows_in_segments=counts.labelled_rows[leaves].sum().item(),
        any_node_changed=bool(share_changed.any() or rate_changed.any()),
        notes=counts.unseen_value_notes,
    )


def _show_starred(share: float | None, has_star: bool = False) -> str:
    """Format a fraction as a percentage, followed by "*" if `has_star` is true and otherwise by a
    space. For example, 0.25 with a star gives "25.0%*". A `share` of None gives "".
    """
    if share is None:
        return ""
    return show_percent(share, 1) + ("*" if has_star else " ")


def _show_interval(outcome: SegmentOnNewRows) -> str:
    """Return text such as "10% to 25%": the confidence interval of the proportion of the positive
    class among the new rows in one leaf. `outcome` is the record of that leaf's results. The text
    is "" if none of those rows has a known class.
    """
    if outcome.new_low is None or outcome.new_high is None:
        return ""
    return f"{show_percent(outcome.new_low, 0)} to {show_percent(outcome.new_high, 0)}"
