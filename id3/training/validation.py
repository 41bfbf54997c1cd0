"""Trying a learner on rows that it has not seen: the folds, and the one cross-validation."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from id3.columns.raw import RawColumn
from id3.model import Model
from id3.support import progress
from id3.support.arrays import Array, run_lengths, run_starts, running_sum, share
from id3.support.errors import InputError, advice, quote
from id3.support.values import Value
from id3.tables.dataset import Dataset
from id3.tables.weights import LINES_IN_AN_EXERCISE, fingerprints, twins_by_chance

FOLDS = 5
ROWS_FOR_ONE_FOLD = 100_000  # past this, one fold alone measures accuracy to 0.4 points
_SEED = 1
_MOST_CARDS = 10**9  # that NumPy draws from
_TWINS_OF_A_COMMON_ROW = 10  # new rows will be just like it too, so it is no copy
_COLUMNS_LEFT_ASIDE = 5  # one at a time, to find rows that are nearly alike
_PERIODS = 40  # of about equal rows, into which dates are cut
ALONE = -1  # the bundle of a row that belongs with no other

# Gives some columns of the rows to classify, as Tree.descend takes them.
CellSource = Callable[[Sequence[int]], tuple[Array, Array | None]]


class Answers(NamedTuple):
    """What a classifier says of some rows. Those that end at one node get the same answer."""

    node: Array  # of each row
    label: Array  # of each node
    probability_of: Callable[[int], Array]  # a class's, at each node


class Classifier(NamedTuple):
    """Something fitted, whoever made it."""

    classify: Callable[[CellSource], Answers]
    leaves: int
    depth: int
    model: Model | None = None  # if it is ours


Learner = Callable[[Dataset], Classifier]


class Trial(NamedTuple):
    """A classifier, and what became of the rows that it was tried on."""

    classifier: Classifier
    answers: Answers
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
    """A row is one card, or as many as it counts in a table of counts."""

    learned: list[Array]  # for each fold, the cards of each row that it learns from
    held: list[Array]  # and those that it is tried on
    bundle: Array  # for each row, a number that those which belong together share
    copies: int = 0  # rows that were found to repeat another


def as_classifier(model: Model) -> Classifier:
    tree = model.tree

    def classify(cells: CellSource) -> Answers:
        return Answers(tree.descend(*cells(tree.tested_columns)), model.label, model.probability_of)

    return Classifier(classify, tree.n_leaves, tree.max_depth, model)


def cross_validate(dataset: Dataset, learn: Learner, folds: Folds) -> list[Trial]:
    """For each fold, learn from the other rows, and classify the fold's."""
    return cross_validate_each(dataset, lambda rows: [learn(rows)], folds)[0]


def cross_validate_each(
    dataset: Dataset, learn: Callable[[Dataset], list[Classifier]], folds: Folds
) -> list[list[Trial]]:
    """The trials of each of several classifiers that one fit gives."""
    weight_of_a_card = 1 if dataset.weight is None or dataset.is_counted else dataset.weight
    commonest = dataset.class_counts().majority
    by_fold = []
    for number, (learned, held) in enumerate(zip(folds.learned, folds.held), 1):
        with progress.stage(f"Fold {number} of {len(folds.held)}"):
            start = time.perf_counter()
            classifiers = learn(dataset.weighted(learned * weight_of_a_card))
            seconds = time.perf_counter() - start
        rows = held.nonzero()[0]
        test = dataset.take(rows)
        weight = (held * weight_of_a_card)[rows]
        answers = [(each, _answers(each, test, commonest)) for each in classifiers]
        by_fold.append([Trial(*each, test.label, weight, seconds) for each in answers])
    bundle = np.concatenate([folds.bundle[held > 0] for held in folds.held])
    return [_weighed(trials, bundle, dataset.is_counted) for trials in zip(*by_fold)]


def _answers(classifier: Classifier, test: Dataset, commonest: Array) -> Answers:
    """A lone leaf is always guessing. Holding out a row would tip a close vote against that row."""
    answers = classifier.classify(lambda columns: (test.cells(columns), None))
    model = classifier.model
    if model and model.tree.node_count == 1 and model.class_weight is None:
        return answers._replace(label=commonest)
    return answers


def models_of(trials: Sequence[Trial]) -> list[Model]:
    return [model for trial in trials if (model := trial.classifier.model)]


def outcomes(trials: Sequence[Trial]) -> list[Array]:
    """The true class, the predicted class and the weight of each row of several trials."""
    parts = [(each.truth, each.predicted, each.weight) for each in trials]
    return list(map(np.concatenate, zip(*parts)))


def _weighed(trials: Sequence[Trial], bundle: Array, is_counted: bool) -> list[Trial]:
    """A heavy row is one row's evidence, and so are rows that are right or wrong together."""
    truth, predicted, weight = outcomes(trials)
    weight = weight.astype(float)
    of_a_row = 1.0 if is_counted else float(np.average(weight, weights=weight))
    is_right = predicted == truth
    is_bound = bundle != ALONE
    if is_bound.any() and is_right.any() and not is_right.all():
        surprise = is_right - np.average(is_right, weights=weight)
        one_by_one = weight * surprise**2
        by_bundle = np.bincount(bundle[is_bound], (weight * surprise)[is_bound]) ** 2
        variance = by_bundle.sum() + of_a_row * one_by_one[~is_bound].sum()
        of_a_row = max(of_a_row, float(variance / one_by_one.sum()))
    return [trial._replace(weight_of_a_row=of_a_row) for trial in trials]


def deal(dataset: Dataset, n_folds: int | None = None, seed: int | None = None) -> Folds:
    """Folds that each hold their share of every class, the same in any order of the rows.

    A group stays in one fold, and so do the copies of a row, or they would meet in training.
    Unless `n_folds` is given, a large table gets only the first of five.
    """
    cards = _cards(dataset)
    bundle, copies = (dataset.groups, 0) if dataset.groups is not None else _copies(dataset, cards)
    is_bound = bundle != ALONE
    loose = cards * ~is_bound
    n_parts = min(n_folds or FOLDS, max(int(loose.sum()), len(np.unique(bundle[is_bound]))))
    if n_parts < 2 and dataset.groups is not None:
        raise InputError(advice("{group} puts every row in one group, so none can be held out."))
    n_dealt = 1 if n_folds is None and len(cards) > ROWS_FOR_ONE_FOLD else n_parts

    chance = np.random.default_rng(_SEED if seed is None else seed)
    fingerprint = fingerprints([dataset.label, *dataset.codes])
    held = list(islice(_draw_cards(dataset, loose, fingerprint, n_parts, chance), n_dealt))
    if is_bound.any():
        rows = (each[is_bound] for each in (bundle, dataset.label, cards, fingerprint))
        fold_of_row = np.full(len(cards), -1)
        fold_of_row[is_bound] = _turns_of_bundles(chance, *rows) % n_parts
        held = [each + cards * (fold_of_row == fold) for fold, each in enumerate(held)]
    return Folds([cards - each for each in held], held, bundle, copies)


def deal_by_date(dataset: Dataset, attribute: int) -> Folds:
    """Each tenth of the later half of the rows is held out, and the earlier rows are learned.

    A large table holds out its last fifth. Rows with no date are always learned.
    """
    cards, date = _cards(dataset), dataset.codes[attribute]
    dated = cards * (date != dataset.attributes.blank[attribute])
    rows_on = np.bincount(date, dated)
    period = ((rows_on.cumsum() - rows_on) * _PERIODS // rows_on.sum()).astype(np.intp)[date]
    tenths = (8, 10) if len(cards) > ROWS_FOR_ONE_FOLD else range(5, 11)
    learned, held = [], []
    for first, stop in pairwise(tenth * _PERIODS // 10 for tenth in tenths):
        if (within := dated * ((first <= period) & (period < stop))).any():
            learned.append(cards - dated * (period >= first))
            held.append(within)
    return Folds(learned, held, period)


def _cards(dataset: Dataset) -> Array:
    if dataset.weight is not None and dataset.is_counted:
        return dataset.weight
    return np.ones(len(dataset.label), np.int64)


def _copies(dataset: Dataset, cards: Array) -> tuple[Array, int]:
    """Each row's bundle of rows with the same attributes, if some rows look copied.

    Also how many of those rows repeat another, class and all.
    """
    none = np.full(len(cards), ALONE), 0
    if len(cards) <= LINES_IN_AN_EXERCISE or not len(dataset.codes):
        return none
    kind, twins = _twins(dataset.codes, cards)
    if not twins.any():
        return none
    line, full_twins = _twins([kind, dataset.label], cards)
    times = 1  # that the whole table is there. Few kinds of row may well be equally common.
    if kind.max() >= LINES_IN_AN_EXERCISE:
        times = np.gcd.reduce(full_twins.astype(np.int64) + 1)
    is_rare = twins_by_chance(dataset.codes, cards) < _TWINS_OF_A_COMMON_ROW * times
    if times == 1 and not _repeat_too_often(dataset, cards, full_twins, is_rare):
        return none
    is_copied = is_rare & (twins > 0)
    copies = cards[is_copied].sum() - len(np.unique(line[is_copied]))
    return np.where(is_copied, kind, ALONE), int(copies)


def _repeat_too_often(dataset: Dataset, cards: Array, twins: Array, is_rare: Array) -> bool:
    """Whether unusual rows have more twins than they would by nature.

    Nature repeats the typical rows of a class, and also makes rows that differ in just one column,
    or in their class. Copying does neither.
    """
    label = dataset.label
    columns = [label, *dataset.codes]
    typicality = twins_by_chance(dataset.codes, cards / (twins + 1))  # counting each line once
    mean = share(np.bincount(label, typicality * cards), np.bincount(label, cards))
    is_unusual = is_rare & (typicality <= mean[label] * (1 + 1e-9))

    def pairs(others: Array) -> Array:
        """Those of the unusual rows: of each class, as one alone may be copied, and in all."""
        by_class = np.bincount(label, others * cards * is_unusual / 2)
        return np.append(by_class, by_class.sum())

    by_chance = natural = pairs(twins_by_chance(columns, cards))
    narrowest = dataset.attributes.width.argsort(kind="stable")[:_COLUMNS_LEFT_ASIDE]
    for aside in 0, *(narrowest + 1):
        _, but_for_it = _twins(columns[:aside] + columns[aside + 1 :], cards)
        agree = min(np.sum((np.bincount(columns[aside], cards) / cards.sum()) ** 2), 0.9)
        implied = pairs(but_for_it - twins) * agree / (1 - agree)
        # Rows that are alike in all else agree here more often than others do, so allow thrice.
        natural = np.maximum(natural, by_chance + 3 * (implied - by_chance))
    # Three standard deviations, as that of a Poisson count's root is a half.
    return bool((np.sqrt(pairs(twins)) - np.sqrt(natural) > 3 / 2).any())


def _twins(codes: Sequence[Array] | Array, cards: Array) -> tuple[Array, Array]:
    """For each row, a number for what it holds, and how many other rows hold the same."""
    _, kind = np.unique(fingerprints(codes), return_inverse=True)
    return kind, np.bincount(kind, cards)[kind] - 1


def _draw_cards(
    dataset: Dataset, cards: Array, fingerprint: Array, n_parts: int, chance: np.random.Generator
) -> Iterator[Array]:
    """Each fold draws its share of each class at random, from a pack that is sorted first."""
    label = dataset.label
    if dataset.weight is None or dataset.is_counted:
        # Rows that are alike are one kind of card, so that repeats are dealt as counts are.
        order = np.lexsort((fingerprint, label))
        kinds = run_starts(fingerprint[order])
    else:
        order = np.lexsort((dataset.weight, fingerprint, label))
        kinds = np.arange(len(order))
    if cards.sum() >= _MOST_CARDS:  # among so many, chance would hardly change a fold's share
        yield from ((cards + fold) // n_parts for fold in range(n_parts))
        return
    cards = cards[order]
    n_alike = run_lengths(kinds, len(order))
    left = np.add.reduceat(cards, kinds)
    classes = np.split(np.arange(len(kinds)), run_starts(label[order[kinds]])[1:])
    dealt_before = np.cumsum([0] + [left[each].sum() for each in classes])

    for fold in range(n_parts):
        shares = np.diff((dealt_before + fold) // n_parts)
        drawn = np.concatenate(
            [chance.multivariate_hypergeometric(left[each], n) for each, n in zip(classes, shares)]
        )
        before = running_sum(cards, kinds, n_alike) - cards
        taken = np.clip(drawn.repeat(n_alike) - before, 0, cards)
        left = left - drawn
        cards = cards - taken
        held = np.empty_like(taken)
        held[order] = taken
        yield held


def _turns_of_bundles(
    chance: np.random.Generator, bundle: Array, label: Array, cards: Array, fingerprint: Array
) -> Array:
    """For each row, when its bundle is dealt: by class, then by size, and otherwise at random."""
    _, bundle = np.unique(bundle, return_inverse=True)
    rows = np.bincount(bundle, cards)
    mean_label = np.bincount(bundle, cards * label) / rows
    content = np.zeros(len(rows), np.uint64)
    np.add.at(content, bundle, fingerprint * cards.astype(np.uint64))
    luck = np.empty(len(rows))
    luck[content.argsort(kind="stable")] = chance.random(len(rows))
    # Sizes within a factor of two count as one, and so do near mixes, or luck would have no say.
    turns = np.lexsort((luck, np.frexp(rows)[1], (2 * mean_label).round())).argsort()
    return turns[bundle]


def class_codes(labels: RawColumn, known: Sequence[Value]) -> tuple[Array, list[Value]]:
    """Held-out rows' classes as positions in `known`, to which any others are added."""
    labels = labels.compact().listed()
    if None in labels.values:
        raise InputError("Some held-out rows have no class. Drop them, or give them one.")
    code_of = {label: code for code, label in enumerate(dict.fromkeys([*known, *labels.values]))}
    return np.array([code_of[label] for label in labels.values]).take(labels.codes), list(code_of)


def refuse_strangers(truth: Array, classes: Sequence[Value], known: Sequence[Value]) -> None:
    """One new class can happen. Nothing but new classes is another spelling, or another column."""
    if truth.min() >= len(known):
        new, old = (
            f"the {'text' if isinstance(label, str) else 'value'} {quote(label)}"
            for label in (classes[truth[0]], known[0])
        )
        raise InputError(
            f"The held-out rows' classes, such as {new}, are none of those in training, such as "
            f"{old}. Spell them alike, and give them the same type."
        )
