"""A training table together with the options for learning a tree from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from id3.core.options import Options
from id3.data.columns.raw import LabelledRows
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.data.schema import Schema
from id3.data.tables.dataset import Dataset, TrainingTable
from id3.model.fit_result import FitResult
from id3.model.fitting import fit
from id3.model.model import Model
from id3.model.new_rows.labelled import read_labelled_batches
from id3.model.outline.distinctions import encode_table
from id3.support.display import show_count
from id3.support.errors import ShareableNote
from id3.support.limits import ROWS_IN_AN_EXERCISE


@dataclass(frozen=True, eq=False)
class TrainingJob:
    """A training table and options: everything that is needed to train and test a tree."""

    table: TrainingTable
    options: Options
    dataset: Dataset  # The table, encoded as integers for these options.
    validation: LabelledRows | None  # The rows for reduced-error pruning, if any.
    # Notes on how the tables were read. Any note except a ShareableNote may quote the data.
    notes: Sequence[str]

    @staticmethod
    def of(
        table: TrainingTable, options: Options, validation: LabelledRows | None = None
    ) -> "TrainingJob":
        """Create a TrainingJob, which holds everything needed to train a tree: the training table,
        the learning options, and the table encoded as integers for those options. `validation`
        holds labelled rows for reduced-error pruning, or is None.
        """
        dataset = encode_table(table, options)
        notes = [*table.notes, *dataset.notes]
        if table.weight is not None and table.weight.max() > 1 and not dataset.is_counted:
            effective_rows = dataset.class_counts().rows.item()
            if not np.isclose(effective_rows, table.weight.sum()):
                notes.append(
                    ShareableNote(
                        "The weights are treated as relative, not as counts. The counts that are "
                        "shown are scaled to the effective sample size, which is about "
                        f"{show_count(round(effective_rows))} rows."
                    )
                )
        return TrainingJob(table, options, dataset, validation, notes)

    def pruned_on(
        self, source: Source, reading: ReadOptions, weight: str | None, count: str | None = None
    ) -> "TrainingJob":
        """Read the validation file `source`, and return a copy of this object that will use its
        rows to prune the tree. `reading` holds the options for reading the file. `weight` and
        `count` name the file's column of row weights or of row counts, or are None.
        """
        rows, notes = read_held_out(source, self.dataset.schema, reading, weight, count)
        return replace(self, validation=rows, notes=[*self.notes, *notes])

    @cached_property
    def fit_result(self) -> FitResult:
        """Fit a tree on this object's whole training table, and return a record with the model and
        details of the fit, such as what was pruned. The record is cached, so the tree is fitted
        only once.
        """
        return fit(self.dataset, self.options, self.validation)

    def train(self) -> Model:
        """Return the model that is trained on the whole table. It is fitted only once."""
        return self.fit_result.model

    def notes_on_outline(self) -> list[str]:
        """Return a list of warnings about the parts of the `outline` option that training did not
        follow. An outline is the top of a tree, written by the user. The list is empty if there is
        no outline.

        The warnings may quote the data.
        """
        return self.fit_result.notes if self.options.outline else []

    @property
    def is_an_exercise(self) -> bool:
        """Return whether the training table has at most 40 rows, like a textbook exercise."""
        return len(self.dataset.label) <= ROWS_IN_AN_EXERCISE

    @cached_property
    def unbinned_dataset(self) -> Dataset:
        """Return the training table encoded without binning numbers or merging rare categories.

        The folds are made from this encoding, so that they are the same for all options.
        """
        if self.options.searches or self.options.max_bins:
            return encode_table(self.table, Options())
        return self.dataset


def read_held_out(
    source: Source,
    schema: Schema,
    reading: ReadOptions,
    weight: str | None,
    count: str | None = None,
) -> tuple[LabelledRows, list[str]]:
    """Read the validation or test file `source`, and return its labelled rows and a list of
    messages on how it was read. `schema` describes the training table, whose column types are used,
    and `reading` holds options such as the delimiter. `weight` and `count` name the file's column
    of row weights or of row counts, or are None.
    """
    notes: list[str] = []
    (rows,) = read_labelled_batches(
        source, schema, reading, notes, weight=weight, count=count, as_one=True
    )
    return rows, notes
