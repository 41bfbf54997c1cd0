"""How good a tree is on rows whose classes are known. Each figure is computed here, once."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from id3.core.tree import LEAF
from id3.data.cells.values import Value
from id3.data.columns.raw import LabelledRows
from id3.data.tables.weights import Weights
from id3.evaluation.auc import area_under_curve, delong_error
from id3.export.document import Block, Heading, Line, Printable, Table
from id3.model.cross_validation import (
    FoldResult,
    NodePredictions,
    as_classifier,
    check_known_classes,
    class_codes,
    outcomes,
)
from id3.model.model import Model
from id3.model.predictor import predict
from id3.support import progress
from id3.support.arrays import Array, safe_divide
from id3.support.display import abbreviate, show, show_by_column, show_count, show_percent
from id3.support.errors import InputError, plural, quote_list
from id3.support.histograms import count_keys
from id3.support.statistics import wilson_limit

_LARGEST_MATRIX = 12
_LINES_LISTED = 30
_MOST_SCATTER = 0.6  # of what new rows' counts have round training's


class Score(NamedTuple):
    """The figure that a classifier is judged by, accuracy or AUC, and its standard error."""

    value: float
    error: float


@dataclass(frozen=True)
class ClassMetrics:
    name: Value
    precision: float
    recall: float
    f1: float
    rows: float

    def line(self) -> list[str]:
        shares = (show_percent(each, 1) for each in (self.precision, self.recall, self.f1))
        return [abbreviate(show(self.name)), show_count(self.rows), *shares]


@dataclass(frozen=True, repr=False)
class Evaluation(Printable):
    """Print it for the tables, or take its attributes or `to_dict()` for the figures."""

    rows: float
    accuracy: float
    commonest: Value  # the class that always guessing names
    majority_accuracy: float  # of always guessing
    balanced_accuracy: float
    auc: float | None  # each class against the rest, weighted by its rows
    classes: list[ClassMetrics]
    pairs: dict[tuple[int, int], float]  # rows by true and predicted position in `classes`
    trials: Sequence[FoldResult]
    stopped_early: dict[str, int] = field(default_factory=dict)  # by column
    new_classes: Sequence[Value] = ()  # that training never had
    looks_like_training: bool = False

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, round the accuracy, at 95%."""
        seen = np.array(self.accuracy), np.array(self.evidence(self.rows))
        low, high = (wilson_limit(*seen, each).clip(0, 1).item() for each in (0.025, 0.975))
        return low, high

    @property
    def error(self) -> float:
        """The accuracy's standard error."""
        return (self.accuracy * (1 - self.accuracy) / self.evidence(self.rows)) ** 0.5

    @property
    def auc_error(self) -> float:
        """The AUC's standard error, by DeLong's method."""
        return delong_error(list(map(_tallied, self.trials)))

    def merit(self, by_ranking: bool) -> Score:
        if by_ranking:
            return Score(self.auc or 0.5, self.auc_error)
        return Score(self.accuracy, self.error)

    def evidence(self, weight: float) -> float:
        """How many independent rows so much weight is worth."""
        return weight / self.trials[0].weight_of_a_row

    @property
    def log_loss(self) -> float:
        least = np.finfo(float).eps  # scikit-learn's floor
        loss = 0.0
        for trial in map(_tallied, self.trials):
            for label in np.unique(trial.truth).tolist():
                rows = trial.truth == label
                scores = _scores(trial, label)[rows].clip(least, 1 - least)
                loss -= trial.weight[rows] @ np.log(scores)
        return float(loss / self.rows)

    @property
    def confusion(self) -> list[list[float]]:
        """A line for each true class, with a count for each predicted one."""
        places = range(len(self.classes))
        return [[self.pairs.get((true, guess), 0) for guess in places] for true in places]

    def gains_curve(self, label: int) -> tuple[Array, Array]:
        """Taking the likeliest rows first: the share of all rows, and of that class's, so far."""
        hits, misses = _by_score(self.trials, label)
        taken, caught = (np.append(0, each[::-1]).cumsum() for each in (hits + misses, hits))
        return safe_divide(taken, taken[-1]), safe_divide(caught, caught[-1])

    def caught(self, label: int) -> float:
        """The share of a class that is in the tenth of the rows likeliest to be of it."""
        return float(np.interp(0.1, *self.gains_curve(label)))

    def on_the_riskiest(self, target: str, label: int) -> str:
        return (
            f"The riskiest tenth of the rows holds {show_percent(self.caught(label))} of those "
            "where "
            f"{show(target)} is {show(self.classes[label].name)}"
        )

    def to_dict(self) -> dict[str, Any]:
        names = "rows accuracy interval majority_accuracy balanced_accuracy auc log_loss confusion"
        return {name: getattr(self, name) for name in names.split()} | {
            "classes": list(map(asdict, self.classes)),
            "stopped_early": self.stopped_early,
            "looks_like_training": self.looks_like_training,
        }

    def blocks(self) -> Iterator[Block]:
        if self.looks_like_training:
            warning = "These look like rows that the tree learned from, so the figures flatter it."
            yield Line([warning, " Judge it on rows that it has not seen, or cross-validate."])
        yield self._overall()
        listed = sorted(self.classes, key=lambda each: -each.rows)[:_LINES_LISTED]
        lines = (each.line() for each in self.classes if each in listed)
        yield Table([["class", "rows", "precision", "recall", "F1"], *lines])
        if unlisted := len(self.classes) - len(listed):
            yield Line([f"and {plural(unlisted, 'smaller class', 'smaller classes')}"])
        if self.new_classes:
            names = quote_list(self.new_classes)
            yield Line([f"Training never had {names}, so those rows are wrong."])
        if stopped := self.stopped_early:
            rows = plural(sum(stopped.values()), "row")
            yield Line([f"{rows} stopped early on an unseen value. {show_by_column(stopped)}"])
        yield from self.confusion_blocks("Confusion matrix")

    def _overall(self) -> Table:
        percent = partial(show_percent, decimals=1)
        low, high = map(percent, self.interval)
        interval = "" if self.looks_like_training else f"95% interval {low} to {high}"
        ranking = ["", "needs two classes"]
        if self.auc is not None:
            ranking = [f"{self.auc:.3f}", "0.5 is chance, and 1 a perfect ranking"]
        lines = [
            [plural(self.rows, "row"), "", ""],
            ["accuracy", percent(self.accuracy), interval],
            ["always guessing", percent(self.majority_accuracy), "training's commonest class"],
            ["balanced accuracy", percent(self.balanced_accuracy), "the classes' mean recall"],
            ["AUC", *ranking],
            ["log-loss", f"{self.log_loss:.3f}", "lower is better"],
        ]
        return Table(lines, text_columns=(0, 2))

    def confusion_blocks(self, title: str) -> Iterator[Block]:
        names = [abbreviate(show(each.name)) for each in self.classes]
        if len(names) <= _LARGEST_MATRIX:
            yield Heading(f"{title}: true class down, predicted across", 2)
            lines = ([name, *map(show_count, line)] for name, line in zip(names, self.confusion))
            yield Table([["", *names], *lines])
        else:
            yield Heading(f"{title}: the commonest mistakes", 2)
            mistakes = Counter({(t, p): n for (t, p), n in self.pairs.items() if t != p})
            lines = ([names[t], names[p], show_count(n)] for (t, p), n in mistakes.most_common(12))
            yield Table([["true", "predicted", "rows"], *lines], text_columns=(0, 1))


def evaluate(
    model: Model,
    batches: Iterable[LabelledRows],
    positive: Any = None,
    threshold: float | None = None,
) -> Evaluation:
    """Classify the rows a batch at a time, keeping only counts by node and class."""
    label = model.label
    if threshold is not None:
        label = model.labels_at_threshold(model.positive_label(positive), threshold)
    classes = list(model.schema.classes)
    n_nodes = model.tree.node_count
    keys, weight = np.zeros((2, 0), np.int64)
    weights = Weights()
    for rows in batches:
        weights += Weights.of_rows(rows)
        truth, classes = class_codes(rows.labels, classes)
        keys = np.append(keys, truth * np.int64(n_nodes) + predict(model, rows.frame).node)
        weight = np.append(weight, np.ones(len(truth), int) if rows.weight is None else rows.weight)
        keys, weight = count_keys(keys, weight, len(classes) * n_nodes)
        progress.report(f"Classified {weight.sum():,.0f} rows")
    if not weight.any():
        raise InputError("There are no rows with a class to judge the tree by.")
    truth, node = np.divmod(keys[weight > 0].astype(np.int64), n_nodes)
    check_known_classes(truth, classes, model.schema.classes)
    answers = NodePredictions(node, label, model.probability_of)
    trial = FoldResult(
        as_classifier(model), answers, truth, weight[weight > 0], 0, weights.of_a_row()
    )
    return replace(
        compute_metrics([trial], classes, model.commonest),
        stopped_early=_stopped_early(model, trial),
        new_classes=classes[len(model.schema.classes) :],
        looks_like_training=_looks_like_training(model, trial),
    )


def compute_metrics(
    trials: Sequence[FoldResult], classes: Sequence[Value], commonest: int | None = None
) -> Evaluation:
    """The figures of one trial, or of several folds together.

    Always guessing names the `commonest` class: by default, that of these rows.
    """
    n = len(classes)
    tallied = list(map(_tallied, trials))
    truth, predicted, weight = outcomes(tallied)
    pairs, count = count_keys(truth * n + predicted, weight, n * n)
    rows = np.bincount(truth, weight, n).astype(weight.dtype)
    guessed = np.bincount(predicted, weight, n)
    right = np.bincount(truth, weight * (truth == predicted), n)
    total = rows.sum().item()
    recall = safe_divide(right, rows)
    by_class = safe_divide(right, guessed), recall, safe_divide(2 * right, rows + guessed), rows
    commonest = int(rows.argmax()) if commonest is None else commonest
    # Folds' trees score on scales of their own, so each fold is ranked alone.
    aucs = [area for trial in tallied if (area := area_under_curve(trial)) is not None]
    return Evaluation(
        rows=total,
        accuracy=min(float(right.sum() / total), 1.0),
        commonest=classes[commonest],
        majority_accuracy=float(rows[commonest] / total),
        balanced_accuracy=float(recall[rows > 0].mean()),
        auc=float(np.mean(aucs)) if aucs else None,
        classes=list(map(ClassMetrics, classes, *(each.tolist() for each in by_class))),
        pairs={divmod(pair, n): each for pair, each in zip(pairs.tolist(), count.tolist())},
        trials=trials,
    )


def _tallied(trial: FoldResult) -> FoldResult:
    """With the rows of one class at one node taken together."""
    n_nodes = len(trial.answers.label)
    keys = trial.truth.astype(np.int64) * n_nodes + trial.answers.node
    keys, weight = count_keys(keys, trial.weight, int(keys.max()) + 1)
    truth, node = np.divmod(keys.astype(np.int64), n_nodes)
    return trial._replace(answers=trial.answers._replace(node=node), truth=truth, weight=weight)


def _scores(trial: FoldResult, label: int) -> Array:
    return trial.answers.probability_of(label)[trial.answers.node]


def _by_score(trials: Sequence[FoldResult], label: int) -> tuple[Array, Array]:
    """At each probability of a class, lowest first: the rows of that class, and of others."""
    parts = [(_scores(trial, label), trial.truth == label, trial.weight) for trial in trials]
    score, is_hit, weight = np.hstack(parts)
    _, rank = np.unique(score, return_inverse=True)
    return np.bincount(rank, weight * is_hit), np.bincount(rank, weight * (1 - is_hit))


def _stopped_early(model: Model, trial: FoldResult) -> dict[str, int]:
    tested = model.tree.feature[trial.answers.node]
    column, rows = count_keys(tested + 1, trial.weight, len(model.schema.columns) + 1)
    names = model.schema.names
    return {names[index - 1]: n for index, n in zip(column.tolist(), rows.tolist()) if index}


def _looks_like_training(model: Model, trial: FoldResult) -> bool:
    """Whether the rows fill the leaves more nearly as training's did than new rows could.

    It is the chi-square test of two samples, for too good a fit. So it also finds a large part of
    the training rows, and a table of which they are a large part.
    """
    tree, counts = model.tree, model.tree.counts
    at_leaf = tree.feature[counts.node] == LEAF
    learned = (counts.label * np.int64(tree.node_count) + counts.node)[at_leaf]
    judged = trial.truth * tree.node_count + trial.answers.node
    keys, place = np.unique(np.append(learned, judged), return_inverse=True)
    then: Array = np.bincount(place[: len(learned)], counts.count[at_leaf], len(keys))
    now: Array = np.bincount(place[len(learned) :], trial.weight, len(keys))
    if np.allclose(then, now):
        return tree.n_leaves > 1
    freedom = len(keys) - len(model.schema.classes)  # a split may have kept each class's share
    if freedom < 1:
        return False
    then = then / model.schema.weight_of_a_row
    now = now / trial.weight_of_a_row
    ratio = now.sum() / then.sum()
    scatter = np.sum((now - ratio * then) ** 2 / (ratio * (now + then))) / freedom
    # Terms with few rows vary more (Haldane). The cube root is near normal (Wilson and Hilferty).
    variance = np.sum(2 + (1 - ratio) ** 2 / (ratio * (now + then))) / freedom**2
    least_by_chance = (1 - variance / 9 - 1.1 * variance**0.5) ** 3
    return bool(scatter < min(least_by_chance, _MOST_SCATTER))
