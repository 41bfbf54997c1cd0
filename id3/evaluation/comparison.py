"""Test ID3, scikit-learn's trees and the majority class on the same rows."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from id3.core.options import Options
from id3.data.columns.raw import Frame, LabelledRows
from id3.data.schema import Schema
from id3.data.tables.dataset import Dataset
from id3.data.tables.weights import Weights
from id3.evaluation import baselines
from id3.evaluation.accuracy_estimate import AccuracyEstimate, cross_validate_job, notes_on_folds
from id3.evaluation.assessment import is_judged_by_ranking
from id3.evaluation.comparison_result import (
    ACCURATE_ID3,
    CUSTOM_ID3,
    FOREST,
    MAJORITY_CLASS,
    SAME_SIZE_TREE,
    TEXTBOOK_ID3,
    UNPRUNED_TREE,
    Comparison,
    ModelResult,
    readable_model,
)
from id3.evaluation.metrics import Evaluation, compute_metrics
from id3.evaluation.significance import p_value_of_accuracy_difference, p_value_of_auc_difference
from id3.evaluation.training_job import TrainingJob
from id3.model.class_codes import check_known_classes, class_codes
from id3.model.cross_validation import FoldResult, Learner, cross_validate
from id3.model.fitting import learner, train
from id3.model.new_rows.encoding import encode_columns, encode_rows
from id3.model.outline.distinctions import encode_table
from id3.support import progress
from id3.support.arrays import Array
from id3.support.display import show_percent
from id3.support.errors import InputError, build_message
from id3.support.threads import thread_map

_SIGNIFICANCE_LEVEL = 0.05

# A function that trains a learner on a dataset and tests it, on folds or on a test table.
TestProcedure = Callable[[Dataset, Learner], list[FoldResult]]


def compare_models(
    job: TrainingJob,
    n_folds: int | None = None,
    test: LabelledRows | None = None,
    positive: Any = None,
) -> Comparison:
    """Train and test ID3 trees, scikit-learn's models and a majority-class baseline, and return
    their metrics as a Comparison record. `job` holds the training table and the learning options.
    All models are tested on the labelled rows `test`, or by cross-validation if `test` is None.
    `positive` is the class of interest, by default the rarest class.

    The textbook tree and the accurate tree are always included. If the job has other options, its
    tree is a third ID3 model.
    """
    if n_folds is not None and (not isinstance(n_folds, Integral) or n_folds < 2):
        raise InputError(
            build_message("{folds} must be a whole number of at least 2, not {}.", str(n_folds))
        )
    # A tree of depth 0 is a quick way to get the classes and their numbers of rows.
    single_leaf = train(job.unbinned_dataset, Options(max_depth=0))
    schema = single_leaf.schema
    label = single_leaf.rarest_label if positive is None else single_leaf.positive_label(positive)

    classes = list(schema.classes)
    notes = job.notes_on_outline()
    train_and_test: TestProcedure
    n_folds_skipped = 0
    if test is not None:
        true_label, classes = class_codes(test.labels, classes)
        check_known_classes(true_label, classes, schema.classes)
        train_and_test = partial(_train_and_test_once, test=test, true_label=true_label)
        results = train_and_test(job.dataset, learner(job.options, job.validation))
        requested = compute_metrics(results, classes, single_leaf.most_common_label)
    elif len(job.unbinned_dataset.label) < 2:
        raise InputError(
            build_message(
                "Cross-validation needs at least 2 rows. Add rows to the table, or give a separate "
                "test table with {test}."
            )
        )
    else:
        estimate = cross_validate_job(job, n_folds)
        folds = estimate.primary.folds
        requested = estimate.primary.evaluation
        n_folds_skipped = folds.n_skipped
        train_and_test = partial(cross_validate, folds=folds)
        notes = [*notes, *_notes_on_cross_validation(job, estimate)]

    requested_name, evaluations = _evaluate_all_models(job, requested, train_and_test)
    by_ranking = is_judged_by_ranking(job, requested)
    return Comparison(
        schema=schema,
        rows=single_leaf.tree.counts.rows.item(),
        folds=None if test else len(requested.fold_results),
        folds_skipped=n_folds_skipped,
        classes=tuple(classes),
        models=list(_summarise_models(evaluations, label, by_ranking)),
        unseen={} if test is None else _count_unseen_values(schema, test.frame),
        evaluations=evaluations,
        asked=requested_name,
        positive=label,
        by_ranking=by_ranking,
        notes=notes,
        same_size_criterion=baselines.nearest_criterion(job.options),
    )


def _notes_on_cross_validation(job: TrainingJob, estimate: AccuracyEstimate) -> Iterator[str]:
    """Yield notes that tell the user which rows were held out in a comparison of models."""
    yield from notes_on_folds(job, estimate.on_random_folds.folds)
    if estimate.shuffled:
        random_accuracy = show_percent(estimate.shuffled.evaluation.accuracy, 1)
        yield (
            f"All the models are tested {estimate.primary.meaning}, because the ID3 tree does "
            "clearly "
            f"worse there. On rows that are held out at random, its accuracy is {random_accuracy}."
        )


def _evaluate_all_models(
    job: TrainingJob, requested: Evaluation, train_and_test: TestProcedure
) -> tuple[str, dict[str, Evaluation]]:
    """Evaluate every model of a comparison on the training table in `job`. Return the display name
    of the ID3 model with the user's options, and a dictionary from each model's name to its
    metrics. `requested` holds the metrics of the user's model, which are already known.
    `train_and_test(dataset, learn)` tests another model on the same rows.
    """
    classes = [class_metrics.name for class_metrics in requested.classes]
    options = replace(job.options, random_state=None)
    evaluations = {}

    def evaluate(name: str, dataset: Dataset, learn: Learner) -> Evaluation:
        """Train and test one model, and return its metrics. `learn` is the function that trains the
        model on rows of `dataset`, and `name` is shown on the progress line.
        """
        with progress.stage(name):
            return compute_metrics(train_and_test(dataset, learn), classes)

    requested_name = CUSTOM_ID3
    for name, preset in {TEXTBOOK_ID3: Options(), ACCURATE_ID3: Options(accurate=True)}.items():
        if options == preset and job.validation is None:
            requested_name = name
            evaluations[name] = requested
        else:
            evaluations[name] = evaluate(name, encode_table(job.table, preset), learner(preset))
    evaluations[requested_name] = requested

    readable = evaluations[readable_model(requested_name)]
    leaves_by_fold = (result.leaves for result in readable.fold_results)
    train_same_size = partial(baselines.train_tree_of_same_size, options, leaves_by_fold)
    trees: dict[str, Learner] = {
        UNPRUNED_TREE: baselines.train_scikit_learn_tree,
        SAME_SIZE_TREE: train_same_size,
    }
    dataset = job.unbinned_dataset
    # A scikit-learn tree uses only one core, so the two are trained at the same time.
    tree_evaluations = thread_map(
        lambda name: evaluate(name, dataset, trees[name]), list(trees), dataset.codes.size
    )
    evaluations.update(zip(trees, tree_evaluations))

    evaluations[FOREST] = evaluate(FOREST, dataset, partial(baselines.train_forest, options))
    majority = baselines.majority_classifier(classes.index(requested.commonest))
    evaluations[MAJORITY_CLASS] = evaluate(MAJORITY_CLASS, dataset, lambda _: majority)
    return requested_name, evaluations


def _train_and_test_once(
    dataset: Dataset, learn: Learner, test: LabelledRows, true_label: Array
) -> list[FoldResult]:
    """Train a classifier by calling `learn(dataset)`, and classify the rows of `test`. Return a
    list with one record of the predictions, as a cross-validation with one fold would. `true_label`
    holds the index of each test row's true class.
    """
    start = time.perf_counter()
    classifier = learn(dataset)
    fit_seconds = time.perf_counter() - start
    result = FoldResult(
        classifier=classifier,
        predictions=classifier.classify(partial(encode_rows, dataset.schema, test.frame)),
        true_label=true_label,
        weight=np.ones(len(true_label), int) if test.weight is None else test.weight,
        fit_seconds=fit_seconds,
        weight_of_a_row=Weights.of_rows(test).of_a_row(),
    )
    return [result]


def _summarise_models(
    evaluations: dict[str, Evaluation], positive: int, by_ranking: bool
) -> Iterator[ModelResult]:
    """Yield a ModelResult record for each model in `evaluations`, a dictionary by model name. It
    has the model's metrics, and says whether its difference from the best model may be due to
    chance. The models are compared by AUC if `by_ranking` is true, and otherwise by accuracy.
    `positive` is the index of the class of interest.
    """
    best = max(evaluations.values(), key=lambda evaluation: evaluation.score(by_ranking).value)
    p_value = p_value_of_auc_difference if by_ranking else p_value_of_accuracy_difference
    # The best of several models looks better than it is, so all pairs share the level (Bonferroni).
    level = _SIGNIFICANCE_LEVEL / math.comb(len(evaluations), 2)
    for name, evaluation in evaluations.items():
        results = evaluation.fold_results
        accuracies = [result.accuracy for result in results]
        yield ModelResult(
            name=name,
            accuracy=evaluation.accuracy,
            std=float(np.std(accuracies)) if len(results) > 1 else evaluation.error,
            balanced_accuracy=evaluation.balanced_accuracy,
            auc=evaluation.auc,
            caught=evaluation.caught(positive),
            leaves=float(np.mean([result.leaves for result in results])),
            depth=float(np.mean([result.classifier.depth for result in results])),
            fit_seconds=float(np.mean([result.fit_seconds for result in results])),
            confusion=evaluation.pairs,
            within_noise=p_value(evaluation, best) > level,
            remark="unpruned" if name == UNPRUNED_TREE else "",
        )


def _count_unseen_values(schema: Schema, examples: Frame) -> dict[str, int]:
    """Return a dictionary from column name to the number of rows of `examples` whose value in that
    column did not occur in training. `schema` describes the training table. Columns with no such
    rows are left out.
    """
    rows_by_column = encode_columns(schema, examples, schema.used).unseen_rows
    return {
        schema.columns[index].name: n_rows
        for index, n_rows in sorted(rows_by_column.items())
        if n_rows
    }
