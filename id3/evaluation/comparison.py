"""ID3 beside scikit-learn's trees and the majority class, on the same rows."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from statistics import NormalDist
from typing import Any

import numpy as np
from scipy.stats import binomtest
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from id3.core.counting.counts import Attributes
from id3.core.options import Options
from id3.data.cells.values import Value
from id3.data.classes import weigh_classes
from id3.data.columns.raw import Frame, LabelledRows
from id3.data.schema import Schema
from id3.data.tables.dataset import Dataset
from id3.data.tables.weights import Weights
from id3.evaluation.assessment import is_judged_by_ranking, notes_on_folds
from id3.evaluation.metrics import Evaluation, compute_metrics
from id3.evaluation.training_job import AccuracyEstimate, TrainingJob, cross_validate_job
from id3.export.document import Block, Heading, Line, Printable, Table
from id3.model.cross_validation import (
    CellSource,
    Classifier,
    FoldResult,
    Folds,
    Learner,
    NodePredictions,
    check_known_classes,
    class_codes,
    cross_validate,
    outcomes,
)
from id3.model.fitting import learner, train
from id3.model.outline.distinctions import encode_table
from id3.model.predictor import read_cells
from id3.support import progress
from id3.support.arrays import Array
from id3.support.display import show_by_column, show_percent
from id3.support.errors import InputError, build_message, plural

_LEVEL = 0.05
_FOREST = "scikit-learn forest"
_TREES_IN_A_FOREST = 50
_ROWS_FOR_A_FORESTS_TREE = 20_000
_COUNTS_IN_A_FORESTS_TREE = 100_000  # its leaves times the classes
# One-hot columns of very many values make scikit-learn's tree a chain, which takes quadratic time.
_MOST_ONE_HOT = 64
# This many held-out rows measure an accuracy to 0.4 points, so further folds only take time.
_ENOUGH_TEST_ROWS = 20_000
_WHY_BY_RANKING = (
    "With a rare class or class weights, accuracy says little, so they are judged by how they rank "
    "the rows."
)

Attempt = Callable[[Dataset, Learner], list[FoldResult]]


@dataclass(frozen=True)
class Contender:
    name: str
    accuracy: float
    std: float
    balanced_accuracy: float
    auc: float | None
    caught: float  # the share of the positive class in the riskiest tenth of the rows
    leaves: float
    depth: float
    fit_seconds: float
    confusion: dict[Any, float]  # rows by (true, predicted) position in Comparison.classes
    within_noise: bool = False  # of the best
    remark: str = ""

    @property
    def title(self) -> str:
        return f"{self.name} ({self.remark})" if self.remark else self.name


@dataclass(frozen=True, repr=False)
class Comparison(Printable):
    """Print it for the tables, or take `models` and `to_dict()` for the figures."""

    schema: Schema
    rows: float
    folds: int | None  # how many were tested; None if a test table was given
    folds_skipped: int  # the folds of a large table that were not needed
    classes: tuple[Value, ...]
    models: list[Contender]
    unseen: dict[str, int]  # rows of a test table with a value that training lacks, by column
    evaluations: dict[str, Evaluation]  # by the model's name
    asked: str  # the name of the ID3 that was asked for
    positive: int  # its position in `classes`
    by_ranking: bool  # the best is that of the highest AUC, and not the most accurate
    notes: Sequence[str]  # on how the rows were held out
    sized_criterion: str  # the criterion of scikit-learn's tree at our size
    shows_agreement: bool = False

    @property
    def agreement(self) -> list[list[float]]:
        """For each two models, the share of the rows to which they give the same class."""
        _, guesses, weights = zip(*(outcomes(each.trials) for each in self.evaluations.values()))
        return [[float(np.average(a == b, weights=weights[0])) for b in guesses] for a in guesses]

    def to_dict(self) -> dict[str, Any]:
        models = []
        for model, shares in zip(self.models, self.agreement):
            pairs = model.confusion.items()
            confusion = [[self.classes[true], self.classes[guess], n] for (true, guess), n in pairs]
            agreement = dict(zip(self.evaluations, shares))
            models.append(vars(model) | {"confusion": confusion, "agreement": agreement})
        return {
            "target": self.schema.target,
            "rows": self.rows,
            "folds": self.folds,
            "positive": self.classes[self.positive],
            "judged_by": "auc" if self.by_ranking else "accuracy",
            "models": models,
            "unseen": self.unseen,
        }

    def blocks(self) -> Iterator[Block]:
        evaluation = self.evaluations[self.asked]
        method = f"{self.folds}-fold cross-validation (± is the spread over folds)"
        if self.folds and self.folds_skipped:
            n_folds = self.folds + self.folds_skipped
            method = f"tested on {self.folds} of {n_folds} folds (± is the spread over folds)"
        if self.folds in (None, 1):
            which = "of them, held out" if self.folds else "others"
            method = f"tested on {evaluation.rows:,.0f} {which} (± is the standard error)"
        yield Line([f"{self.schema.target}: {plural(self.rows, 'row')}, {method}"])
        yield self._table()
        yield from self._verdict()
        yield Line([self._note_on_criteria()])
        if self.unseen:
            columns = show_by_column(self.unseen)
            yield Line([f"Some test rows have values unseen in training. {columns}"])
        if self.shows_agreement:
            yield Heading("How often they agree", 2)
            names = list(self.evaluations)
            lines = ([n, *(f"{s:.1%}" for s in line)] for n, line in zip(names, self.agreement))
            yield Table([["", *names], *lines])
        yield from evaluation.confusion_blocks(f"Confusion matrix of {self.asked}")

    def _note_on_criteria(self) -> str:
        if self.sized_criterion == "entropy":
            return 'The scikit-learn trees use criterion="entropy", and the forest uses "gini".'
        return 'The unpruned scikit-learn tree uses criterion="entropy", and the others use "gini".'

    def _table(self) -> Table:
        models = self.models
        columns = {
            "model": [m.title for m in models],
            "accuracy": [f"{show_percent(m.accuracy, 1)} ± {m.std * 100:4.1f}" for m in models],
            "balanced": [show_percent(m.balanced_accuracy, 1) for m in models],
            "AUC": ["" if m.auc is None else f"{m.auc:.3f}" for m in models],
            "top tenth": [show_percent(m.caught) for m in models],
            "leaves": [f"{m.leaves:,.1f}" for m in models],
            "depth": [f"{m.depth:.1f}" for m in models],
            "fit time": [f"{m.fit_seconds * 1000:,.1f} ms" for m in models],
        }
        if not self.by_ranking:
            del columns["top tenth"]
        return Table([list(columns), *zip(*columns.values())])

    def _verdict(self) -> Iterator[Block]:
        merit = {name: each.merit(self.by_ranking).value for name, each in self.evaluations.items()}
        best = max(self.models, key=lambda model: merit[model.name])
        is_better, figure = "is clearly more accurate", "accuracy"
        if self.by_ranking:
            is_better, figure = "ranks clearly better", "AUC"
            found = self.evaluations[self.asked].on_the_riskiest(self.schema.target, self.positive)
            yield Line([f"{_WHY_BY_RANKING} {found} ({self.asked})."])
        others = [model for model in self.models if model is not best]
        if close := [model.title for model in others if model.within_noise]:
            yield Line([f"{best.title} leads, but is within the noise of {_all_of(close)}."])
        if beaten := [model.title for model in others if not model.within_noise]:
            yield Line([f"{best.title} {is_better} than {_all_of(beaten)}."])

        readable = _readable(self.asked)
        gap = 100 * (merit[_FOREST] - merit[readable])
        price = f"{gap:.1f} points of {figure}" if gap >= 0.05 else "nothing"
        yield Line([f"Beside the forest, being readable costs {readable} {price}."])


def _readable(asked: str) -> str:
    """The ID3 that stands for a readable tree: the accurate one, unless options shaped another."""
    return "ID3 accurate" if asked == "ID3 textbook" else asked


def _all_of(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def compare_models(
    job: TrainingJob,
    n_folds: int | None = None,
    test: LabelledRows | None = None,
    positive: Any = None,
) -> Comparison:
    """The study's tree is a third ID3, unless it is the textbook's or the accurate one."""
    if n_folds is not None and (not isinstance(n_folds, Integral) or n_folds < 2):
        raise InputError(
            build_message("{folds} must be a whole number, 2 or more, not {}.", str(n_folds))
        )
    leaf = train(job.plain, Options(max_depth=0))  # it knows the classes and their rows
    schema = leaf.schema
    label = leaf.rarest if positive is None else leaf.positive_label(positive)

    classes = list(schema.classes)
    notes = job.notes_on_outline()
    attempt: Attempt
    folds_skipped = 0
    if test is not None:
        truth, classes = class_codes(test.labels, classes)
        check_known_classes(truth, classes, schema.classes)
        attempt = partial(_on_test_rows, test=test, truth=truth)
        trials = attempt(job.dataset, learner(job.options, job.validation))
        ours = compute_metrics(trials, classes, leaf.commonest)
    elif len(job.plain.label) < 2:
        raise InputError(
            build_message("Cross-validation needs 2 rows or more. Add rows, or give {test}.")
        )
    else:
        figures = cross_validate_job(job, n_folds)
        folds = figures.lead.folds
        ours = figures.lead.evaluation
        # The folds of later dates are all needed, because each covers a different period.
        if n_folds is None and figures.lead.column is None:
            folds = _enough_of(folds)
            folds_skipped = len(ours.trials) - len(folds.held)
        if folds_skipped:
            ours = compute_metrics(ours.trials[: len(folds.held)], classes)
        attempt = partial(cross_validate, folds=folds)
        notes = [*notes, *_notes(job, figures)]

    asked, evaluations = _enter_all(job, ours, attempt)
    by_ranking = is_judged_by_ranking(job, ours)
    return Comparison(
        schema=schema,
        rows=leaf.tree.counts.rows.item(),
        folds=None if test else len(ours.trials),
        folds_skipped=folds_skipped,
        classes=tuple(classes),
        models=list(_contenders(evaluations, label, by_ranking)),
        unseen={} if test is None else _unseen(schema, test.frame),
        evaluations=evaluations,
        asked=asked,
        positive=label,
        by_ranking=by_ranking,
        notes=notes,
        sized_criterion=_nearest_criterion(job.options),
    )


def _enough_of(folds: Folds) -> Folds:
    """Return as many of the first folds as it takes to hold out enough rows."""
    rows_so_far = np.cumsum([np.count_nonzero(held) for held in folds.held])
    n_folds = np.count_nonzero(rows_so_far < _ENOUGH_TEST_ROWS) + 1
    return folds._replace(learned=folds.learned[:n_folds], held=folds.held[:n_folds])


def _nearest_criterion(options: Options) -> str:
    """Return the criterion of scikit-learn that is most like the one in our options."""
    return "gini" if options.criterion == "gini" else "entropy"


def _notes(job: TrainingJob, figures: AccuracyEstimate) -> Iterator[str]:
    yield from notes_on_folds(job, figures.usual.folds)
    lead, other = figures
    if other:
        yield (
            f"All are measured {lead.meaning}, {lead.method}, as the tree does clearly worse "
            "there. On rows held out at random it gets "
            f"{show_percent(other.evaluation.accuracy, 1)}."
        )


def _enter_all(
    job: TrainingJob, ours: Evaluation, attempt: Attempt
) -> tuple[str, dict[str, Evaluation]]:
    """The name of the study's tree, and every contender's figures on the rows that `ours` had."""
    classes = [each.name for each in ours.classes]
    options = replace(job.options, random_state=None)
    asked, evaluations = "ID3 your options", {}

    def enter(name: str, dataset: Dataset, learn: Learner) -> None:
        with progress.stage(name):
            evaluations[name] = compute_metrics(attempt(dataset, learn), classes)

    for name, usual in ("ID3 textbook", Options()), ("ID3 accurate", Options(accurate=True)):
        if options == usual and job.validation is None:
            asked, evaluations[name] = name, ours
        else:
            enter(name, encode_table(job.table, usual), learner(usual))
    evaluations[asked] = ours
    sizes = (trial.leaves for trial in evaluations[_readable(asked)].trials)
    enter("scikit-learn", job.plain, _scikit_learns_tree)
    enter("scikit-learn at our size", job.plain, partial(_tree_like_ours, options, sizes))
    enter(_FOREST, job.plain, partial(_forest, options))
    enter("majority class", job.plain, lambda _: _always(classes.index(ours.commonest)))
    return asked, evaluations


def _on_test_rows(
    dataset: Dataset, learn: Learner, test: LabelledRows, truth: Array
) -> list[FoldResult]:
    start = time.perf_counter()
    classifier = learn(dataset)
    seconds = time.perf_counter() - start
    answers = classifier.classify(partial(read_cells, dataset.schema, test.frame))
    weight = np.ones(len(truth), int) if test.weight is None else test.weight
    of_a_row = Weights.of_rows(test).of_a_row()
    return [FoldResult(classifier, answers, truth, weight, seconds, of_a_row)]


def _contenders(
    evaluations: dict[str, Evaluation], positive: int, by_ranking: bool
) -> Iterator[Contender]:
    best = max(evaluations.values(), key=lambda each: each.merit(by_ranking).value)
    p_value = _p_value_of_ranking if by_ranking else _p_value_of_accuracy
    # The best of several looks better than it is, so the level is shared among all the pairs.
    level = _LEVEL / math.comb(len(evaluations), 2)
    for name, each in evaluations.items():
        trials = each.trials
        yield Contender(
            name=name,
            accuracy=each.accuracy,
            # One test set has no folds to vary over, so its spread is the standard error.
            std=float(np.std([t.accuracy for t in trials])) if trials[1:] else each.error,
            balanced_accuracy=each.balanced_accuracy,
            auc=each.auc,
            caught=each.caught(positive),
            leaves=float(np.mean([t.leaves for t in trials])),
            depth=float(np.mean([t.classifier.depth for t in trials])),
            fit_seconds=float(np.mean([t.fit_seconds for t in trials])),
            confusion=each.pairs,
            within_noise=p_value(each, best) > level,
            remark="unpruned" if name == "scikit-learn" else "",
        )


def _p_value_of_accuracy(other: Evaluation, best: Evaluation) -> float:
    """McNemar's exact test, on the rows that only one of the two gets right."""
    truth, guess, weight = outcomes(other.trials)
    _, best_guess, _ = outcomes(best.trials)
    is_right = guess == truth
    is_best_right = best_guess == truth
    evidence = min(other, best, key=lambda each: each.evidence(1)).evidence
    wins = round(evidence(weight[is_right & ~is_best_right].sum()))
    losses = round(evidence(weight[is_best_right & ~is_right].sum()))
    return float(binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0


def _p_value_of_ranking(other: Evaluation, best: Evaluation) -> float:
    lead = (best.auc or 0.5) - (other.auc or 0.5)
    error = max(best.auc_error, other.auc_error)
    return 2 * NormalDist().cdf(-lead / error) if error else 1.0


def _unseen(schema: Schema, examples: Frame) -> dict[str, int]:
    rows: dict[int, int] = {}
    read_cells(schema, examples, schema.used, rows)
    return {schema.columns[index].name: rows[index] for index in sorted(rows) if rows[index]}


def _always(label: int) -> Classifier:
    def classify(cells: CellSource) -> NodePredictions:
        node = np.zeros(cells([])[0].shape[1], np.intp)
        return NodePredictions(
            node, np.array([label]), lambda each: np.array([float(each == label)])
        )

    return Classifier(classify, leaves=1, depth=0)


def _scikit_learns_tree(dataset: Dataset, **parameters: Any) -> Classifier:
    tree = DecisionTreeClassifier(**{"criterion": "entropy", "random_state": 0} | parameters)
    return Classifier(_fitted(tree, dataset), tree.get_n_leaves(), tree.get_depth())


def _tree_like_ours(options: Options, sizes: Iterator[int], dataset: Dataset) -> Classifier:
    """Its tree under the same limits, with as many leaves as ours has in each fold in turn."""
    leaves = next(sizes)
    if leaves == 1:
        return learner(Options(max_depth=0, class_weight=options.class_weight))(dataset)
    limits = "max_depth", "min_samples_split", "min_samples_leaf", "min_weight_fraction_leaf"
    return _scikit_learns_tree(
        dataset,
        criterion=_nearest_criterion(options),
        max_leaf_nodes=leaves,
        class_weight=_class_weights(options, dataset),
        **{name: getattr(options, name) for name in limits},
    )


def _forest(options: Options, dataset: Dataset) -> Classifier:
    """Its trees are bounded in time and memory, and take larger leaves from more rows."""
    rows = len(dataset.label)
    forest = RandomForestClassifier(
        n_estimators=_TREES_IN_A_FOREST,
        max_features=0.3,
        min_samples_leaf=min(1 + rows // 1500, 5),
        max_samples=min(rows, _ROWS_FOR_A_FORESTS_TREE),
        max_leaf_nodes=max(_COUNTS_IN_A_FORESTS_TREE // dataset.attributes.n_classes, 2),
        class_weight=_class_weights(options, dataset),
        random_state=0,
        n_jobs=-1 if rows > 1500 else 1,
    )
    classify = _fitted(forest, dataset)
    leaves = sum(tree.get_n_leaves() for tree in forest)
    return Classifier(classify, leaves, max(tree.get_depth() for tree in forest))


def _class_weights(options: Options, dataset: Dataset) -> dict[int, float] | None:
    if options.class_weight is None:
        return None
    counts = dataset.class_counts()
    class_rows = counts.at_root(dataset.attributes.n_classes)
    weight = weigh_classes(options.class_weight, dataset.schema.classes, class_rows)
    return {label: weight[label] for label in counts.label.tolist()}


def _fitted(estimator: Any, dataset: Dataset) -> Callable[[CellSource], NodePredictions]:
    """Fit one of scikit-learn's. Each row that it then classifies is a node of its own."""
    attributes = dataset.attributes
    used = attributes.column.tolist()
    estimator.fit(_matrix(dataset.cells(used), attributes), dataset.label, dataset.weight)
    classes = estimator.classes_

    def classify(cells: CellSource) -> NodePredictions:
        shares = estimator.predict_proba(_matrix(cells(used)[0], attributes)).round(12)

        def probability_of(label: int) -> Array:
            return shares[:, classes == label].sum(axis=1)

        return NodePredictions(
            np.arange(len(shares)), classes[shares.argmax(axis=1)], probability_of
        )

    return classify


def _matrix(cells: Array, attributes: Attributes) -> Array:
    """[row, feature] in finite float32, stored column by column, which a tree reads fastest.

    Categories are one-hot, blank among them. scikit-learn handles missing numbers itself.
    """
    lines = []
    for line, width, is_ordered in zip(cells, attributes.width, attributes.is_ordered):
        if is_ordered or not 2 < width <= _MOST_ONE_HOT:
            lines.append(np.clip(line[None].astype(float), -1e30, 1e30))
        else:
            lines.append(line == np.arange(width)[:, None])
    return np.concatenate(lines or [np.zeros((1, cells.shape[1]))], dtype=np.float32).T
