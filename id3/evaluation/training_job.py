"""A training table with its options, as every interface holds them, and its cross-validation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from id3.core.options import Options
from id3.data.columns.raw import LabelledRows
from id3.data.files.source import ReadOptions, Source
from id3.data.schema import Schema
from id3.data.tables.dataset import Dataset, TrainingTable
from id3.evaluation.metrics import Evaluation, compute_metrics
from id3.model import dependence
from id3.model.cross_validation import (
    Classifier,
    Folds,
    cross_validate_each,
    make_folds,
    make_time_folds,
    models_of,
)
from id3.model.examples import read_labelled_batches
from id3.model.fitting import FitResult, fit, learner
from id3.model.model import Model
from id3.model.outline.distinctions import encode_table
from id3.support import progress
from id3.support.display import show_count
from id3.support.errors import ShareableNote, quote

_CLEAR_FALL = 0.02  # a smaller fall in accuracy or AUC does not replace the usual figure
_ON_NEW_ROWS = "on new rows"
_SCALED = (
    "The weights are relative, so the counts that are shown are scaled to what the table is worth: "
    "about {} rows."
)


@dataclass(frozen=True, eq=False)
class TrainingJob:
    """A training table and options, with everything needed to train and cross-validate a tree."""

    table: TrainingTable
    options: Options
    dataset: Dataset  # the table, encoded for these options
    validation: LabelledRows | None  # rows to prune by
    notes: Sequence[str]  # on all that was read; only a SafeNote is sure to quote no cell

    @staticmethod
    def of(
        table: TrainingTable, options: Options, validation: LabelledRows | None = None
    ) -> "TrainingJob":
        """Encode the table for these options, and collect the notes on how it was read."""
        dataset = encode_table(table, options)
        notes = [*table.notes, *dataset.notes]
        if table.weight is not None and table.weight.max() > 1 and not dataset.is_counted:
            rows = dataset.class_counts().rows.item()
            if not np.isclose(rows, table.weight.sum()):
                notes.append(ShareableNote(_SCALED.format(show_count(round(rows)))))
        return TrainingJob(table, options, dataset, validation, notes)

    def pruned_on(
        self, source: Source, reading: ReadOptions, weight: str | None, count: str | None = None
    ) -> "TrainingJob":
        """Return the study with a file's rows to prune by. `weight` and `count` name columns."""
        rows, notes = read_held_out(source, self.dataset.schema, reading, weight, count)
        return replace(self, validation=rows, notes=[*self.notes, *notes])

    @cached_property
    def _fit(self) -> FitResult:
        return fit(self.dataset, self.options, self.validation)

    def train(self) -> Model:
        """Return the model of the whole table. It is fitted only once."""
        return self._fit.model

    def notes_on_outline(self) -> list[str]:
        """Return notes on parts of the outline that cannot be followed. They may quote cells."""
        return self._fit.notes if self.options.outline else []

    @property
    def is_an_exercise(self) -> bool:
        """Whether the table has so few rows that it is probably a textbook exercise."""
        return len(self.dataset.label) <= dependence.ROWS_IN_AN_EXERCISE

    @cached_property
    def plain(self) -> Dataset:
        """The table with no values binned or pooled, so that all options get the same folds."""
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
    """Read a file's labelled rows as the training rows were read, and return them with notes."""
    notes: list[str] = []
    (rows,) = read_labelled_batches(
        source, schema, reading, notes, weight=weight, count=count, as_one=True
    )
    return rows, notes


class CrossValidation(NamedTuple):
    """The result of one cross-validation, and words that say which rows were held out."""

    evaluation: Evaluation
    folds: Folds
    meaning: str  # such as "on new rows"
    method: str = "by cross-validation"
    column: str | None = None  # the attribute whose later dates or whole values were held out

    @property
    def title(self) -> str:
        """The name of what was measured, such as "Cross-validated accuracy on new groups"."""
        qualifier = "" if self.meaning == _ON_NEW_ROWS else f" {self.meaning}"
        return f"Cross-validated accuracy{qualifier}"


class AccuracyEstimate(NamedTuple):
    """The figure to report first, and the usual figure too if that is clearly too optimistic."""

    lead: CrossValidation
    other: CrossValidation | None = None

    @property
    def usual(self) -> CrossValidation:
        return self.other or self.lead


def cross_validate_job(job: TrainingJob, n_folds: int | None = None) -> AccuracyEstimate:
    """Cross-validate the tree that the study's options give."""
    learn = learner(job.options, job.validation)
    (figures,), _ = cross_validate_trees(job, lambda rows: [learn(rows)], n_folds)
    return figures


def cross_validate_trees(
    job: TrainingJob, learn: Callable[[Dataset], list[Classifier]], n_folds: int | None = None
) -> tuple[list[AccuracyEstimate], list[CrossValidation]]:
    """Cross-validate the several trees that `learn` returns, such as one of each size.

    If a tree relies on a date, or on a column such as a customer ID, it is also tested on later
    dates or on new values. Returns each tree's own figures, and then a figure for each tree on
    one common set of folds, so that the trees can be compared.
    """
    plain = job.plain
    seed = job.options.random_state

    def measured(folds: Folds, *words: str) -> list[CrossValidation]:
        with progress.stage("Cross-validating"):
            trials = cross_validate_each(job.dataset, learn, folds) if folds.held else []
        return [
            CrossValidation(compute_metrics(each, plain.schema.classes), folds, *words)
            for each in trials
        ]

    @cache
    def holding_out(attribute: int) -> list[CrossValidation]:
        """Return every tree's figure on later dates, or on new values, of one attribute."""
        name = plain.schema.columns[plain.attributes.column[attribute]].name
        if dependence.is_date(plain, attribute):
            words = f"on later dates of {quote(name)}", "by learning from the earlier ones"
            return measured(make_time_folds(plain, attribute), *words, name)
        words = f"on new values of {quote(name)}", "by holding whole values out"
        by_value = replace(plain, groups=dependence.uncommon_values(plain.codes[attribute]))
        return measured(make_folds(by_value, n_folds, seed), *words, name)

    folds, meaning = _usual_folds(job, n_folds)
    usual = measured(folds, meaning)
    if job.is_an_exercise:
        return list(map(AccuracyEstimate, usual)), usual
    distinct = dependence.without_duplicates(plain) if folds.copies else plain

    @cache
    def correlation(attribute: int) -> float:
        return dependence.intraclass_correlation(distinct.codes[attribute], distinct.label)

    def leading(place: int) -> list[CrossValidation]:
        """Return every tree's figure on the folds that are reported first for one tree."""
        own = usual[place].evaluation
        suspects = dependence.attributes_to_hold_out(plain, models_of(own.trials), correlation)
        again = filter(None, map(holding_out, suspects))
        lower = [each for each in again if _is_clearly_lower(each[place].evaluation, own)]
        return min(lower, key=lambda each: each[place].evaluation.accuracy, default=usual)

    leads = [leading(place)[place] for place in range(len(usual))]
    found = [
        AccuracyEstimate(lead, each if lead.column else None) for lead, each in zip(leads, usual)
    ]
    best = np.argmax([each.evaluation.auc or 0 for each in usual])
    return found, leading(int(best))


def _usual_folds(job: TrainingJob, n_folds: int | None) -> tuple[Folds, str]:
    """Return the folds, and words for what they test.

    Unless the user gave groups, a left-out identifier column whose values repeat supplies them.
    """
    plain = job.plain
    seed = job.options.random_state
    if plain.groups is not None:
        return make_folds(plain, n_folds, seed), "on new groups"
    identifier = dependence.find_identifier(job.table, plain)
    if identifier is None:
        return make_folds(plain, n_folds, seed), _ON_NEW_ROWS
    folds = make_folds(replace(plain, groups=identifier.groups), n_folds, seed)
    return folds._replace(identifier=identifier.name), f"on new values of {quote(identifier.name)}"


def _is_clearly_lower(apart: Evaluation, usual: Evaluation) -> bool:
    """Return whether `apart` is clearly below `usual`, in accuracy or in AUC.

    With a rare class, the AUC falls sooner than the accuracy. The standard error treats the rows
    as independent, which they would be if the held-out column were harmless.
    """
    if apart.accuracy > usual.accuracy:
        return False
    narrowing = (apart.evidence(1) / usual.evidence(1)) ** 0.5
    for by_ranking in (False, True) if apart.auc is not None else (False,):
        merit, error = apart.merit(by_ranking)
        if usual.merit(by_ranking).value - merit > max(_CLEAR_FALL, 3 * error * narrowing):
            return True
    return False
