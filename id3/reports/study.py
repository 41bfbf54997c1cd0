"""A table and its options, as every front end holds them: to train on, and to measure by."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from id3.columns.raw import LabelledRows
from id3.model import Model
from id3.options import Options
from id3.reading.examples import labelled_batches
from id3.reading.source import ReadOptions, Source
from id3.reports.evaluation import Evaluation, measure
from id3.schema import Schema
from id3.support import progress
from id3.support.arrays import Array
from id3.support.display import show_count
from id3.support.errors import SafeNote, quote
from id3.support.histograms import tally
from id3.tables.dataset import Dataset, TrainingTable
from id3.tables.weights import LINES_IN_AN_EXERCISE, NOT_COUNTS, fingerprints
from id3.training.fitting import Fit, fit, learner
from id3.training.validation import (
    ALONE,
    Classifier,
    Folds,
    Trial,
    cross_validate_each,
    deal,
    deal_by_date,
    models_of,
)

_MANY_VALUES = 25, 100  # between these, values are many if they outnumber the rows of each
_SHARE_OF_A_COMMON_VALUE = 0.1
_LEAST_BOND = 0.1
_LEAST_LEANING = 0.02  # a date's share of the gain
_BITS_BEYOND_CHANCE = 10  # that a test saves over all its rows
_CLEAR_FALL = 0.02
_SCALED = "The counts that are shown are scaled to what the table is worth: about {} rows."


@dataclass(frozen=True, eq=False)
class Study:
    table: TrainingTable
    options: Options
    dataset: Dataset  # the table, encoded for these options
    validation: LabelledRows | None  # rows to prune by
    notes: Sequence[str]  # on all that was read; only a SafeNote is sure to quote no cell

    @staticmethod
    def of(
        table: TrainingTable, options: Options, validation: LabelledRows | None = None
    ) -> "Study":
        dataset = table.encode(options)
        notes = [*table.notes, *dataset.notes]
        if table.weight is not None and table.weight.max() > 1 and not dataset.is_counted:
            notes.append(NOT_COUNTS)
            if not np.isclose(rows := dataset.class_counts().rows.item(), table.weight.sum()):
                notes.append(SafeNote(_SCALED.format(show_count(round(rows)))))
        return Study(table, options, dataset, validation, notes)

    def pruned_on(self, source: Source, reading: ReadOptions, weight: str | None) -> "Study":
        """With a file's rows to prune by. `weight` names its column of weights."""
        rows, notes = read_held_out(source, self.dataset.schema, reading, weight)
        return replace(self, validation=rows, notes=[*self.notes, *notes])

    @cached_property
    def _fit(self) -> Fit:
        return fit(self.dataset, self.options, self.validation)

    def train(self) -> Model:
        return self._fit.model

    def notes_on_outline(self) -> list[str]:
        """On the parts of it that these rows cannot follow. They may quote cells."""
        return self._fit.notes if self.options.outline else []

    @property
    def is_an_exercise(self) -> bool:
        return len(self.dataset.label) <= LINES_IN_AN_EXERCISE

    @cached_property
    def plain(self) -> Dataset:
        """The table with no values binned or pooled, so that all options get the same folds."""
        if self.options.searches or self.options.max_bins:
            return self.table.encode(Options())
        return self.dataset


def read_held_out(
    source: Source, schema: Schema, reading: ReadOptions, weight: str | None
) -> tuple[LabelledRows, list[str]]:
    """A file's rows that have a class, read as training's were; and notes on them."""
    notes: list[str] = []
    (rows,) = labelled_batches(source, schema, reading, notes, weight=weight, as_one=True)
    return rows, notes


class Figure(NamedTuple):
    """One cross-validation, and what it means."""

    evaluation: Evaluation
    folds: Folds
    meaning: str  # as "on new rows"
    method: str = "by cross-validation"
    column: str | None = None  # whose later dates or whole values were held out


class Figures(NamedTuple):
    lead: Figure
    other: Figure | None = None  # the usual one, if that is clearly too hopeful

    @property
    def usual(self) -> Figure:
        return self.other or self.lead


def measure_study(study: Study, n_folds: int | None = None) -> Figures:
    learn = learner(study.options, study.validation)
    (figures,), _ = measure_each(study, lambda rows: [learn(rows)], n_folds)
    return figures


def measure_each(
    study: Study, learn: Callable[[Dataset], list[Classifier]], n_folds: int | None = None
) -> tuple[list[Figures], list[Figure]]:
    """Cross-validate the trees of one fit, and again without the dates or values they lean on.

    So that they can be compared, it also gives them all on the folds that lead for the best one.
    """
    plain = study.plain
    seed = study.options.random_state

    def measured(folds: Folds, *words: str) -> list[Figure]:
        with progress.stage("Cross-validating"):
            trials = cross_validate_each(study.dataset, learn, folds) if folds.held else []
        return [Figure(measure(each, plain.schema.classes), folds, *words) for each in trials]

    @cache
    def apart(attribute: int) -> list[Figure]:
        name = plain.schema.columns[plain.attributes.column[attribute]].name
        if _is_a_date(plain, attribute):
            words = f"on later dates of {quote(name)}", "by learning from the earlier ones"
            return measured(deal_by_date(plain, attribute), *words, name)
        words = f"on new values of {quote(name)}", "by holding whole values out"
        by_value = replace(plain, groups=_uncommon_values(plain, attribute))
        return measured(deal(by_value, n_folds, seed), *words, name)

    folds = deal(plain, n_folds, seed)
    usual = measured(folds, "on new rows" if plain.groups is None else "on new groups")
    if study.is_an_exercise:
        return list(map(Figures, usual)), usual
    bond = cache(partial(_bond, _without_copies(plain) if folds.copies else plain))

    def leading(place: int) -> list[Figure]:
        """Every tree's figure, on the folds that lead for this one."""
        own = usual[place].evaluation
        again = filter(None, map(apart, _leaned_on(plain, own.trials, bond)))
        lower = [each for each in again if _is_clearly_lower(each[place].evaluation, own)]
        return min(lower, key=lambda each: each[place].evaluation.accuracy, default=usual)

    leads = [leading(place)[place] for place in range(len(usual))]
    found = [Figures(lead, each if lead.column else None) for lead, each in zip(leads, usual)]
    best = np.argmax([each.evaluation.auc or 0 for each in usual])
    return found, leading(int(best))


def _leaned_on(
    dataset: Dataset, trials: Sequence[Trial], bond: Callable[[int], float]
) -> list[int]:
    """The attributes to hold out: the date, and the column of many values, that matter most."""
    models = models_of(trials)
    column = dataset.attributes.column
    gained = np.mean([model.importances for model in models], axis=0)[column]
    tested = (-gained).argsort(kind="stable")[: np.count_nonzero(gained)].tolist()
    dates = [each for each in tested if _is_a_date(dataset, each)]
    bonded = [each for each in tested if each not in dates and bond(each) > _LEAST_BOND]
    bonded.sort(key=lambda each: -round(bond(each), 1))
    dates = [each for each in dates if _leaning(models, column[each]) > _LEAST_LEANING]
    return dates[:1] + bonded[:1]


def _leaning(models: Sequence[Model], column: int) -> float:
    """A column's share of the gain, less the small gains that a full tree finds in any column."""
    saved = np.concatenate([model.gain * model.weighted_counts.rows for model in models])
    is_its = np.concatenate([model.tree.feature == column for model in models])
    is_clear = saved > _BITS_BEYOND_CHANCE * models[0].schema.weight_of_a_row
    return float(saved[is_its & is_clear].sum() / saved.sum())


def _is_a_date(dataset: Dataset, attribute: int) -> bool:
    """A date that many rows lack, such as that of a cancellation, does not say when a row is."""
    column = dataset.schema.columns[dataset.attributes.column[attribute]]
    is_blank = dataset.codes[attribute] == dataset.attributes.blank[attribute]
    return column.notation.time in ("date", "datetime") and is_blank.mean() < 0.2


def _uncommon_values(dataset: Dataset, attribute: int) -> Array:
    """Each row's code, unless its value is so common that new rows will have it too."""
    codes = dataset.codes[attribute].astype(np.intp)
    is_common = np.bincount(codes) > _SHARE_OF_A_COMMON_VALUE * len(codes)
    return np.where(is_common[codes], ALONE, codes)


def _without_copies(dataset: Dataset) -> Dataset:
    _, first = np.unique(fingerprints([dataset.label, *dataset.codes]), return_index=True)
    return dataset.take(first)


def _bond(dataset: Dataset, attribute: int) -> float:
    """How far the rows of one of very many values share a class: from 0 to 1, as a customer's may.

    It is how much likelier two are to agree than a row and one of the next value are, so a
    measurement that is smoothly related to the class has none. Nor does what chance could give.
    """
    many = np.clip(len(dataset.label) ** 0.5, *_MANY_VALUES)
    if dataset.attributes.width[attribute] < many:
        return 0.0
    n_classes = dataset.attributes.n_classes
    _, value, rows = np.unique(dataset.codes[attribute], return_inverse=True, return_counts=True)
    repeats = (rows > 1) & (rows <= _SHARE_OF_A_COMMON_VALUE * len(value))
    if repeats.sum() < many / 2 or rows[repeats].sum() < len(value) / 4:
        return 0.0
    keys, count = tally(value * np.int64(n_classes) + dataset.label, None, len(rows) * n_classes)
    value = keys // n_classes
    shares = count / rows[value]
    within = np.bincount(value, shares * (count - 1))[repeats] / (rows[repeats] - 1)
    _, here, there = np.intersect1d(keys + n_classes, keys, return_indices=True)
    with_next = np.bincount(value[here], shares[here] * shares[there], len(rows))[repeats]
    impurity = 1 - np.sum((np.bincount(dataset.label) / len(dataset.label)) ** 2)
    surplus = within - with_next
    is_clear = surplus.mean() > 2.5 * surplus.std() / len(surplus) ** 0.5
    return float(surplus.mean() / impurity) if is_clear else 0.0


def _is_clearly_lower(apart: Evaluation, usual: Evaluation) -> bool:
    """In accuracy or, which shows sooner with a rare class, in ranking.

    Were the column harmless, its rows would be as independent as the usual figure takes them to be.
    """
    if apart.accuracy > usual.accuracy:
        return False
    narrowing = (apart.evidence(1) / usual.evidence(1)) ** 0.5
    for by_ranking in (False, True) if apart.auc is not None else (False,):
        merit, error = apart.merit(by_ranking)
        if usual.merit(by_ranking).value - merit > max(_CLEAR_FALL, 3 * error * narrowing):
            return True
    return False
