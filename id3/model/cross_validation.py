"""Cross-validation: assigning rows to folds, and testing a learner on each fold."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from id3.data.cells.values import Value
from id3.data.columns.raw import RawColumn
from id3.data.tables.dataset import Dataset
from id3.data.tables.duplicates import fingerprints
from id3.model.dependence import NO_GROUP, find_duplicates, in_standard_order, row_counts
from id3.model.model import Model
from id3.support import progress
from id3.support.arrays import Array, run_lengths, run_starts, running_sum
from id3.support.errors import InputError, build_message, quote

FOLDS = 5
ROWS_FOR_ONE_FOLD = 100_000  # past this, one fold alone measures accuracy to 0.4 points
_SEED = 1
_LARGEST_POPULATION = 10**9  # that NumPy's hypergeometric sampler accepts
_PERIODS = 40  # dates are cut into this many periods, with about equally many rows in each

# Gives some columns of the rows to classify, as Tree.descend takes them.
CellSource = Callable[[Sequence[int]], tuple[Array, Array | None]]


class NodePredictions(NamedTuple):
    """A classifier's predictions. Rows that end at the same node get the same prediction."""

    node: Array  # of each row
    label: Array  # of each node
    probability_of: Callable[[int], Array]  # a class's, at each node


class Classifier(NamedTuple):
    """A fitted classifier from this library or another, behind one interface."""

    classify: Callable[[CellSource], NodePredictions]
    leaves: int
    depth: int
    model: Model | None = None  # if it is ours


Learner = Callable[[Dataset], Classifier]


class FoldResult(NamedTuple):
    """A classifier, and its predictions for the rows that it was tested on."""

    classifier: Classifier
    answers: NodePredictions
    truth: Array
    weight: Array
    fit_seconds: float = 0.0
    weight_of_a_row: float = 1.0  # that is as much evidence as one row

    @property
    def predicted(self) -> Array:
        return self.answers.label[self.answers.node]

    @property
    def accuracy(self) -> float:
        return float(np.average(self.predicted == self.truth, weights=self.weight))

    @property
    def leaves(self) -> int:
        return self.classifier.leaves


class Folds(NamedTuple):
    """Which rows each fold trains on and is tested on.

    Each array holds a count for every row. It is 0 or 1, except in a table of counts, where a
    row's count may be divided among the folds.
    """

    learned: list[Array]  # for each fold, the training rows
    held: list[Array]  # for each fold, the held-out rows
    bundle: Array  # for each row, the number of its group, or ALONE
    copies: int = 0  # how many rows were found to be copies of other rows
    identifier: str | None = None  # the left-out column that was found to group the rows


def as_classifier(model: Model) -> Classifier:
    """Return one of our models as a Classifier."""
    tree = model.tree

    def classify(cells: CellSource) -> NodePredictions:
        return NodePredictions(
            tree.descend(*cells(tree.tested_columns)), model.label, model.probability_of
        )

    return Classifier(classify, tree.n_leaves, tree.max_depth, model)


def cross_validate(dataset: Dataset, learn: Learner, folds: Folds) -> list[FoldResult]:
    """Return a trial for each fold: train on the other rows, and classify the fold's rows."""
    return cross_validate_each(dataset, lambda rows: [learn(rows)], folds)[0]


def cross_validate_each(
    dataset: Dataset, learn: Callable[[Dataset], list[Classifier]], folds: Folds
) -> list[list[FoldResult]]:
    """Cross-validate a learner that returns several classifiers, and return the trials of each."""
    unit_weight = 1 if dataset.weight is None or dataset.is_counted else dataset.weight
    commonest = dataset.class_counts().majority
    by_fold = []
    for number, (learned, held) in enumerate(zip(folds.learned, folds.held), 1):
        with progress.stage(f"Fold {number} of {len(folds.held)}"):
            start = time.perf_counter()
            classifiers = learn(dataset.weighted(learned * unit_weight))
            seconds = time.perf_counter() - start
        rows = held.nonzero()[0]
        test = dataset.take(rows)
        weight = (held * unit_weight)[rows]
        answers = [(each, _answers(each, test, commonest)) for each in classifiers]
        by_fold.append([FoldResult(*each, test.label, weight, seconds) for each in answers])
    group = np.concatenate([folds.bundle[held > 0] for held in folds.held])
    return [_with_design_effect(trials, group, dataset.is_counted) for trials in zip(*by_fold)]


def _answers(classifier: Classifier, test: Dataset, commonest: Array) -> NodePredictions:
    """Return the classifier's predictions for the test rows.

    A tree of one leaf predicts the whole table's most common class. Otherwise, holding out a row
    would tip a close vote against that row's class.
    """
    answers = classifier.classify(lambda columns: (test.cells(columns), None))
    model = classifier.model
    if model and model.tree.node_count == 1 and model.class_weight is None:
        return answers._replace(label=commonest)
    return answers


def models_of(trials: Sequence[FoldResult]) -> list[Model]:
    """Return the models of the trials whose classifiers are ours."""
    return [model for trial in trials if (model := trial.classifier.model)]


def outcomes(trials: Sequence[FoldResult]) -> list[Array]:
    """Return the true class, the predicted class and the weight of each row of the trials."""
    parts = [(each.truth, each.predicted, each.weight) for each in trials]
    return list(map(np.concatenate, zip(*parts)))


def _with_design_effect(
    trials: Sequence[FoldResult], group: Array, is_counted: bool
) -> list[FoldResult]:
    """Return the trials with the weight that is as much evidence as one independent row.

    Unequal weights, and groups of rows that are right or wrong together, both raise it. This
    widens the confidence interval of the accuracy.
    """
    truth, predicted, weight = outcomes(trials)
    weight = weight.astype(float)
    of_a_row = 1.0 if is_counted else float(np.average(weight, weights=weight))
    is_right = predicted == truth
    is_grouped = group != NO_GROUP
    if is_grouped.any() and is_right.any() and not is_right.all():
        residual = is_right - np.average(is_right, weights=weight)
        by_row = weight * residual**2
        by_group = np.bincount(group[is_grouped], (weight * residual)[is_grouped]) ** 2
        variance = by_group.sum() + of_a_row * by_row[~is_grouped].sum()
        of_a_row = max(of_a_row, float(variance / by_row.sum()))
    return [trial._replace(weight_of_a_row=of_a_row) for trial in trials]


def make_folds(dataset: Dataset, n_folds: int | None = None, seed: int | None = None) -> Folds:
    """Assign the rows to stratified folds, in the same way for any order of rows and columns.

    The rows of a group stay in one fold, and so do duplicate rows. Unless `n_folds` is given, a
    large table gets only the first of five folds.
    """
    counts = row_counts(dataset)
    group, copies = _groups_and_duplicates(dataset)
    is_grouped = group != NO_GROUP
    ungrouped = counts * ~is_grouped
    n_parts = min(n_folds or FOLDS, max(int(ungrouped.sum()), len(np.unique(group[is_grouped]))))
    if n_parts < 2 and dataset.groups is not None:
        raise InputError(
            build_message("{group} puts every row in one group, so none can be held out.")
        )
    n_tested = 1 if n_folds is None and len(counts) > ROWS_FOR_ONE_FOLD else n_parts

    rng = np.random.default_rng(_SEED if seed is None else seed)
    fingerprint = fingerprints([dataset.label, *in_standard_order(dataset)])
    held = list(islice(_draw_folds(dataset, ungrouped, fingerprint, n_parts, rng), n_tested))
    if is_grouped.any():
        rows = (each[is_grouped] for each in (group, dataset.label, counts, fingerprint))
        fold_of_row = np.full(len(counts), -1)
        fold_of_row[is_grouped] = _order_of_groups(rng, *rows) % n_parts
        held = [each + counts * (fold_of_row == fold) for fold, each in enumerate(held)]
    return Folds([counts - each for each in held], held, group, copies)


def make_time_folds(dataset: Dataset, attribute: int) -> Folds:
    """Return folds that train on earlier dates and test on later ones.

    Each tenth of the later half of the rows is held out in turn. A large table holds out only its
    last fifth. Rows with no date are always used for training.
    """
    counts, date = row_counts(dataset), dataset.codes[attribute]
    dated = counts * (date != dataset.attributes.blank[attribute])
    rows_on = np.bincount(date, dated)
    period = ((rows_on.cumsum() - rows_on) * _PERIODS // rows_on.sum()).astype(np.intp)[date]
    tenths = (8, 10) if len(counts) > ROWS_FOR_ONE_FOLD else range(5, 11)
    learned, held = [], []
    for first, stop in pairwise(tenth * _PERIODS // 10 for tenth in tenths):
        if (within := dated * ((first <= period) & (period < stop))).any():
            learned.append(counts - dated * (period >= first))
            held.append(within)
    return Folds(learned, held, period)


def _groups_and_duplicates(dataset: Dataset) -> tuple[Array, int]:
    """Return each row's group and the number of copies. Duplicates in no group form new groups."""
    if dataset.groups is None:
        return find_duplicates(dataset)
    group = dataset.groups.copy()
    ungrouped = np.flatnonzero(group == NO_GROUP)
    duplicate_group, copies = find_duplicates(dataset.take(ungrouped))
    is_duplicate = duplicate_group != NO_GROUP
    group[ungrouped[is_duplicate]] = group.max() + 1 + duplicate_group[is_duplicate]
    return group, copies


def _draw_folds(
    dataset: Dataset, counts: Array, fingerprint: Array, n_parts: int, rng: np.random.Generator
) -> Iterator[Array]:
    """Yield each fold's held-out counts, which are a random share of each class.

    The rows are sorted by their contents first, so that their order in the table does not matter.
    """
    label = dataset.label
    if dataset.weight is None or dataset.is_counted:
        # Identical rows are drawn as one run, so repeated rows get the same folds as counts do.
        order = np.lexsort((fingerprint, label))
        runs = run_starts(fingerprint[order])
    else:
        order = np.lexsort((dataset.weight, fingerprint, label))
        runs = np.arange(len(order))
    if counts.sum() >= _LARGEST_POPULATION:  # chance would hardly change a fold's share
        yield from ((counts + fold) // n_parts for fold in range(n_parts))
        return
    counts = counts[order]
    lengths = run_lengths(runs, len(order))
    left = np.add.reduceat(counts, runs)
    classes = np.split(np.arange(len(runs)), run_starts(label[order[runs]])[1:])
    rows_before_class = np.cumsum([0] + [left[each].sum() for each in classes])

    for fold in range(n_parts):
        shares = np.diff((rows_before_class + fold) // n_parts)
        drawn = np.concatenate(
            [rng.multivariate_hypergeometric(left[each], n) for each, n in zip(classes, shares)]
        )
        before = running_sum(counts, runs, lengths) - counts
        taken = np.clip(drawn.repeat(lengths) - before, 0, counts)
        left = left - drawn
        counts = counts - taken
        held = np.empty_like(taken)
        held[order] = taken
        yield held


def _order_of_groups(
    rng: np.random.Generator, group: Array, label: Array, counts: Array, fingerprint: Array
) -> Array:
    """Return each row's position in the order in which groups are assigned to folds.

    Groups are sorted by class and then by size, and ties are broken at random.
    """
    _, group = np.unique(group, return_inverse=True)
    rows = np.bincount(group, counts)
    mean_label = np.bincount(group, counts * label) / rows
    content = np.zeros(len(rows), np.uint64)
    np.add.at(content, group, fingerprint * counts.astype(np.uint64))
    tie_breaker = np.empty(len(rows))
    tie_breaker[content.argsort(kind="stable")] = rng.random(len(rows))
    # Sizes and mean classes are rounded, or there would be no ties for the seed to break.
    position = np.lexsort((tie_breaker, np.frexp(rows)[1], (2 * mean_label).round())).argsort()
    return position[group]


def class_codes(labels: RawColumn, known: Sequence[Value]) -> tuple[Array, list[Value]]:
    """Return the code of each held-out row's class, and `known` with any new classes added."""
    labels = labels.compact().listed()
    if None in labels.values:
        raise InputError("Some held-out rows have no class. Drop them, or give them one.")
    code_of = {label: code for code, label in enumerate(dict.fromkeys([*known, *labels.values]))}
    return np.array([code_of[label] for label in labels.values]).take(labels.codes), list(code_of)


def check_known_classes(truth: Array, classes: Sequence[Value], known: Sequence[Value]) -> None:
    """Raise an error if no held-out row has a known class, as happens with another spelling."""
    if truth.min() >= len(known):
        new, old = (
            f"the {'text' if isinstance(label, str) else 'value'} {quote(label)}"
            for label in (classes[truth[0]], known[0])
        )
        raise InputError(
            f"The held-out rows' classes, such as {new}, are none of those in training, such as "
            f"{old}. Spell them alike, and give them the same type."
        )
