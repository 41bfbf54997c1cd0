"""Estimate a tree's accuracy on new rows, with cross-validation folds that suit the table."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from id3.data.tables.dataset import Dataset
from id3.evaluation import related_rows
from id3.evaluation.metrics import Evaluation, Score, compute_metrics
from id3.evaluation.training_job import TrainingJob
from id3.model.cross_validation import Classifier, cross_validate_several, models_of
from id3.model.duplicate_rows import without_duplicates
from id3.model.fitting import learner
from id3.model.folds import Folds, make_folds, make_time_folds
from id3.support import progress
from id3.support.errors import ShareableNote, build_message, plural, quote

ON_NEW_ROWS = "on new rows"

# The result on later dates or new values replaces the usual result only if its accuracy or AUC is
# lower by both of these margins. They were chosen by judgement.
_SMALLEST_IMPORTANT_FALL = 0.02
_STANDARD_ERRORS_OF_A_CLEAR_FALL = 3
_STANDARD_ERRORS_FOR_AN_ID = 1  # A name such as patient_id is already evidence of related rows.


class CrossValidation(NamedTuple):
    """The result of one cross-validation, with a description of the rows that were held out."""

    evaluation: Evaluation
    folds: Folds
    meaning: str  # What the result applies to, such as "on new rows" or "on later dates of 'day'".
    column: str | None = None  # The attribute whose later dates or whole values were held out.

    @property
    def title(self) -> str:
        """Return the text that is printed before this result's accuracy, such as "Cross-validated
        accuracy" or "Cross-validated accuracy on later dates of 'day'".
        """
        if self.meaning == ON_NEW_ROWS:
            return "Cross-validated accuracy"
        return f"Cross-validated accuracy {self.meaning}"


class AccuracyEstimate(NamedTuple):
    """The one or two cross-validation results that are reported for a tree."""

    primary: CrossValidation  # The result to report first.
    # The result on random folds, if the tree does clearly worse on later dates or new values.
    shuffled: CrossValidation | None = None

    @property
    def on_random_folds(self) -> CrossValidation:
        """Return the result of the ordinary cross-validation, whose folds were chosen at random."""
        return self.shuffled or self.primary


def cross_validate_job(job: TrainingJob, n_folds: int | None = None) -> AccuracyEstimate:
    """Cross-validate a decision tree with the training table and the learning options in `job`, and
    return an AccuracyEstimate record. It holds the result on random folds. If the tree does clearly
    worse on later dates, or on unseen values of a column such as a customer ID, it holds that
    result too.
    """
    learn = learner(job.options, job.validation)
    (estimate,), _ = cross_validate_trees(job, lambda rows: [learn(rows)], n_folds)
    return estimate


def cross_validate_trees(
    job: TrainingJob, learn: Callable[[Dataset], list[Classifier]], n_folds: int | None = None
) -> tuple[list[AccuracyEstimate], list[CrossValidation]]:
    """Cross-validate the several trees that `learn` trains on a table, such as one of each size.

    Two lists are returned, each with one item for each tree. The first has the estimate to report
    for each tree. If a date or a column such as a customer ID links the rows, that estimate
    may be from later dates or new values. The second has all the trees' results on one common set
    of folds, so that the trees can be compared.
    """
    dataset = job.unbinned_dataset
    seed = job.options.random_state

    def test_trees(folds: Folds, meaning: str, column: str | None = None) -> list[CrossValidation]:
        """Cross-validate the trees that the enclosing function's `learn` trains, and return a list
        with one result for each tree, or [] if there are no `folds`. Two arguments are only stored
        in the results: `meaning`, a phrase such as "on new rows", and `column`, the name of the
        column by which the rows were divided into folds.
        """
        if not folds.held_out_counts:
            return []
        with progress.stage("Cross-validating"):
            results_by_tree = cross_validate_several(job.dataset, learn, folds)
        return [
            CrossValidation(
                compute_metrics(results, dataset.schema.classes), folds, meaning, column
            )
            for results in results_by_tree
        ]

    @cache
    def test_trees_holding_out(attribute: int) -> list[CrossValidation]:
        """Cross-validate the enclosing function's trees on folds that are divided by one feature,
        and return a list with one result for each tree. `attribute` is the feature's index. If it
        is a date, the trees are tested on later dates than they were trained on. Otherwise, rows
        that share an uncommon value of it are held out together.
        """
        name = dataset.schema.columns[dataset.attributes.column[attribute]].name
        if related_rows.is_date(dataset, attribute):
            folds = make_time_folds(dataset, attribute)
            return test_trees(folds, f"on later dates of {quote(name)}", name)
        groups = related_rows.group_by_uncommon_values(dataset.codes[attribute])
        folds = make_folds(replace(dataset, groups=groups), n_folds, seed)
        return test_trees(folds, f"on new values of {quote(name)}", name)

    random_folds, meaning = _make_random_folds(job, n_folds)
    random_results = test_trees(random_folds, meaning)
    identifier = related_rows.find_identifier_attribute(dataset)
    distinct_rows = without_duplicates(dataset) if random_folds.n_duplicates else dataset

    @cache
    def correlation_of(attribute: int) -> float:
        """Return a number from 0 to 1 that says how strongly rows with the same value of a feature
        tend to have the same class. `attribute` is the feature's index. The rows are the enclosing
        function's training rows, without duplicates.
        """
        codes = distinct_rows.codes[attribute]
        return related_rows.intraclass_correlation(codes, distinct_rows.label)

    def results_on_hardest_folds(tree_index: int) -> list[CrossValidation]:
        """Return a list with one cross-validation result for each of the enclosing function's
        trees, all on the same folds. These are normally random folds. If tree number `tree_index`
        does clearly worse on folds that hold out later dates or unseen values of a column, the
        folds on which it is least accurate are used instead.
        """
        usual = random_results[tree_index].evaluation
        models = models_of(usual.fold_results)
        attributes = [] if identifier is None else [identifier]
        if not job.is_an_exercise:
            attributes += related_rows.attributes_to_hold_out(dataset, models, correlation_of)
        clearly_worse = []
        for attribute in attributes:
            results = test_trees_holding_out(attribute)
            is_id = attribute == identifier
            if results and _is_clearly_worse(results[tree_index].evaluation, usual, is_id):
                clearly_worse.append(results)
        if not clearly_worse:
            return random_results
        return min(clearly_worse, key=lambda results: results[tree_index].evaluation.accuracy)

    estimates = []
    for tree_index, random_result in enumerate(random_results):
        hardest = results_on_hardest_folds(tree_index)[tree_index]
        estimates.append(AccuracyEstimate(hardest, random_result if hardest.column else None))
    best_tree = int(np.argmax([result.evaluation.auc or 0 for result in random_results]))
    return estimates, results_on_hardest_folds(best_tree)


def _make_random_folds(job: TrainingJob, n_folds: int | None) -> tuple[Folds, str]:
    """Divide the rows of the training table in `job` into random cross-validation folds. Return the
    folds, and a phrase for the user on what they test, such as "on new rows" or "on new groups".
    Rows that the user put in the same group stay in the same fold.

    If the user gave no groups, a left-out identifier column whose values repeat supplies them.
    """
    dataset = job.unbinned_dataset
    seed = job.options.random_state
    if dataset.groups is not None:
        return make_folds(dataset, n_folds, seed), "on new groups"
    identifier = related_rows.find_identifier(job.table, dataset)
    if identifier is None:
        return make_folds(dataset, n_folds, seed), ON_NEW_ROWS
    folds = make_folds(replace(dataset, groups=identifier.groups), n_folds, seed)
    return folds._replace(identifier=identifier.name), f"on new values of {quote(identifier.name)}"


def _is_clearly_worse(stricter: Evaluation, usual: Evaluation, is_identifier: bool) -> bool:
    """Return whether the accuracy or AUC in `stricter` is clearly lower than in `usual`.

    `stricter` is from folds of later dates or new values, and `usual` is from random folds. The
    AUC is checked too because it falls sooner than the accuracy when a class is rare.
    `is_identifier` says that the held-out column has an ID's name, so a smaller fall is enough.
    """
    if stricter.accuracy > usual.accuracy:
        return False
    # If the held-out column were harmless, the rows would be as independent as in the random
    # folds. So the standard errors are scaled back to that assumption.
    error_scale = (stricter.effective_rows(1) / usual.effective_rows(1)) ** 0.5

    n_errors = _STANDARD_ERRORS_FOR_AN_ID if is_identifier else _STANDARD_ERRORS_OF_A_CLEAR_FALL
    falls = [Score(usual.accuracy - stricter.accuracy, stricter.error)]
    if stricter.auc is not None:
        auc_fall = usual.score(by_ranking=True).value - stricter.auc
        falls.append(Score(auc_fall, stricter.auc_error))
    for fall in falls:
        fall_by_chance = n_errors * fall.error * error_scale
        if fall.value > max(_SMALLEST_IMPORTANT_FALL, fall_by_chance):
            return True
    return False


def notes_on_folds(job: TrainingJob, folds: Folds) -> Iterator[str]:
    """Yield sentences that help the user to interpret a cross-validation on `folds`. They say which
    rows were held out together, such as duplicates. If the options in `job` include a top of the
    tree that the user wrote by hand, they also warn that the accuracy may be too optimistic.
    """
    if folds.identifier:
        yield ShareableNote(
            f"Some values of {quote(folds.identifier)} repeat, so it was used as the group in "
            "cross-validation: rows with the same value were held out together. ",
            build_message("To group the rows by another column, use {group}."),
        )
    if folds.n_duplicates:
        yield ShareableNote(
            f"The table has {plural(folds.n_duplicates, 'duplicate row')}. In cross-validation, "
            "duplicates were held out together, so no tree was tested on a row that it had seen."
        )
    if job.options.outline:
        yield ShareableNote(
            "If you wrote the outline after looking at these same rows, the cross-validated "
            "accuracy is too optimistic."
        )
