"""How good a tree is on rows whose classes are known. Each figure is computed here, once."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from id3.model import Model
from id3.predictor import predict
from id3.reports.document import Block, Heading, Line, Printable, Table
from id3.support import progress
from id3.support.arrays import Array, share
from id3.support.display import abridged, show, show_by_column, show_count
from id3.support.errors import InputError, plural, quote_some
from id3.support.histograms import tally
from id3.support.values import Value
from id3.tables.raw import LabelledRows
from id3.training.pruning import wilson_limit
from id3.training.validation import Trial, as_classifier, class_codes, refuse_strangers

_LARGEST_MATRIX = 12
_LINES_LISTED = 30


@dataclass(frozen=True)
class ClassFigures:
    name: Value
    precision: float
    recall: float
    f1: float
    rows: float


@dataclass(frozen=True, repr=False)
class Evaluation(Printable):
    """Print it for the tables, or take its attributes or `to_dict()` for the figures."""

    rows: float
    accuracy: float
    interval: tuple[float, float]  # round the accuracy, at 95%
    majority_accuracy: float  # of always guessing training's commonest class
    balanced_accuracy: float
    auc: float | None  # each class against the rest, weighted by its rows
    log_loss: float
    classes: list[ClassFigures]
    pairs: dict[tuple[int, int], float]  # rows by true and predicted position in `classes`
    trials: Sequence[Trial]
    stopped_early: dict[str, int] = field(default_factory=dict)  # by column
    new_classes: Sequence[Value] = ()  # that training never had

    @property
    def confusion(self) -> list[list[float]]:
        """A line for each true class, with a count for each predicted one."""
        places = range(len(self.classes))
        return [[self.pairs.get((true, guess), 0) for guess in places] for true in places]

    def gains_curve(self, label: int) -> tuple[Array, Array]:
        """Taking the likeliest rows first: the share of all rows, and of that class's, so far."""
        hits, misses = _by_score(self.trials, label)
        taken, caught = (np.append(0, each[::-1]).cumsum() for each in (hits + misses, hits))
        return share(taken, taken[-1]), share(caught, caught[-1])

    def to_dict(self) -> dict[str, Any]:
        names = "rows accuracy interval majority_accuracy balanced_accuracy auc log_loss confusion"
        return {name: getattr(self, name) for name in names.split()} | {
            "classes": list(map(asdict, self.classes)),
            "stopped_early": self.stopped_early,
        }

    def blocks(self) -> Iterator[Block]:
        low, high = self.interval
        auc = "" if self.auc is None else f"{self.auc:.3f}"
        yield Table(
            [
                [plural(self.rows, "row"), "", ""],
                ["accuracy", f"{self.accuracy:.1%}", f"95% interval {low:.1%} to {high:.1%}"],
                ["always guessing", f"{self.majority_accuracy:.1%}", "training's commonest class"],
                ["balanced accuracy", f"{self.balanced_accuracy:.1%}", "the classes' mean recall"],
                [
                    "AUC",
                    auc,
                    "0.5 is chance, and 1 a perfect ranking" if auc else "needs two classes",
                ],
                ["log-loss", f"{self.log_loss:.3f}", "lower is better"],
            ],
            text_columns=(0, 2),
        )
        listed = sorted(self.classes, key=lambda each: -each.rows)[:_LINES_LISTED]
        lines = (
            [_name(c), show_count(c.rows), *(f"{f:.1%}" for f in (c.precision, c.recall, c.f1))]
            for c in self.classes
            if c in listed
        )
        yield Table([["class", "rows", "precision", "recall", "F1"], *lines])
        if unlisted := len(self.classes) - len(listed):
            yield Line([f"and {plural(unlisted, 'smaller class', 'smaller classes')}"])
        if self.new_classes:
            yield Line(
                [f"Training never had {quote_some(self.new_classes)}, so those rows are wrong."]
            )
        if self.stopped_early:
            rows = plural(sum(self.stopped_early.values()), "row")
            yield Line(
                [f"{rows} stopped early on an unseen value. {show_by_column(self.stopped_early)}"]
            )
        yield from self.confusion_blocks("Confusion matrix")

    def confusion_blocks(self, title: str) -> Iterator[Block]:
        names = list(map(_name, self.classes))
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
    classifier = as_classifier(model)
    if threshold is not None:
        labels = model.labels_at_threshold(model.positive_label(positive), threshold)
        classifier = classifier._replace(label=labels)
    classes, n_nodes = list(model.schema.classes), model.tree.node_count
    keys, weight = np.zeros((2, 0), np.int64)
    squares, has_fractions = 0.0, False
    for rows in batches:
        if rows.weight is not None:
            squares += np.square(rows.weight, dtype=float).sum()
            has_fractions |= bool((rows.weight % 1).any())
        truth, classes = class_codes(rows.labels, classes)
        keys = np.append(keys, truth * n_nodes + predict(model, rows.frame).node)
        weight = np.append(weight, np.ones(len(truth), int) if rows.weight is None else rows.weight)
        keys, weight = tally(keys, weight, len(classes) * n_nodes)
        progress.report(f"Classified {weight.sum():,.0f} rows")
    if not weight.any():
        raise InputError("There are no rows with a class to judge the tree by.")
    truth, node = np.divmod(keys[weight > 0].astype(np.intp), n_nodes)
    refuse_strangers(truth, classes, model.schema.classes)
    witness = squares / weight.sum() if has_fractions else 1  # whole weights are counts
    trial = Trial(classifier, node, truth, weight[weight > 0], weight_of_a_witness=witness)
    return measure([trial], classes, model)


def measure(
    trials: Sequence[Trial], classes: Sequence[Value], model: Model | None = None
) -> Evaluation:
    """The figures of one trial, or of several folds together."""
    n = len(classes)
    truth, predicted, majority, weight = (
        np.concatenate(each)
        for each in zip(
            *(
                (
                    t.truth.astype(np.intp),
                    t.predicted,
                    np.full(len(t.truth), t.classifier.majority),
                    t.weight,
                )
                for t in trials
            )
        )
    )
    pairs, count = tally(truth * n + predicted, weight, n * n)
    rows, guessed, right = (
        np.bincount(each, w, n).astype(weight.dtype)
        for each, w in (
            (truth, weight),
            (predicted, weight),
            (truth, weight * (truth == predicted)),
        )
    )
    total, accuracy = rows.sum().item(), float(right.sum() / rows.sum())
    by_class = share(right, guessed), share(right, rows), share(2 * right, rows + guessed), rows
    # Folds' trees score on scales of their own, so each fold is ranked alone.
    aucs = [auc for trial in trials if (auc := _auc(trial)) is not None]
    return Evaluation(
        total,
        accuracy,
        _wilson_interval(accuracy, total / trials[0].weight_of_a_witness),
        float(weight[truth == majority].sum() / total),
        float(by_class[1][rows > 0].mean()),
        float(np.mean(aucs)) if aucs else None,
        sum(map(_summed_log_loss, trials)) / total,
        list(map(ClassFigures, classes, *(each.tolist() for each in by_class))),
        {divmod(pair, n): each for pair, each in zip(pairs.tolist(), count.tolist())},
        trials,
        {} if model is None else _stopped_early(model, trials[0]),
        () if model is None else classes[len(model.schema.classes) :],
    )


def _name(figures: ClassFigures) -> str:
    return abridged(show(figures.name))


def _wilson_interval(rate: float, rows: float) -> tuple[float, float]:
    limits = (wilson_limit(np.array(rate), np.array(rows), each) for each in (0.025, 0.975))
    low, high = np.clip(list(limits), 0, 1).tolist()
    return low, high


def _by_score(trials: Sequence[Trial], label: int) -> tuple[Array, Array]:
    """At each probability of a class, lowest first: the rows of that class, and of others."""
    score, is_hit, weight = np.hstack(
        [(t.classifier.probability_of(label)[t.node], t.truth == label, t.weight) for t in trials]
    )
    _, rank = np.unique(score, return_inverse=True)
    return np.bincount(rank, weight * is_hit), np.bincount(rank, weight * (1 - is_hit))


def _auc(trial: Trial) -> float | None:
    """The chance that a row of a class outranks a row of another, with half a point for a tie."""
    trial, areas, rows = trial.tallied(), [], []
    for label in np.bincount(trial.truth).nonzero()[0].tolist():
        hits, misses = _by_score([trial], label)
        if misses.any():
            areas.append(hits @ (misses.cumsum() - misses / 2) / hits.sum() / misses.sum())
            rows.append(hits.sum())
    return float(np.average(areas, weights=rows)) if areas else None


def _summed_log_loss(trial: Trial) -> float:
    trial, least, loss = trial.tallied(), np.finfo(float).eps, 0.0  # scikit-learn's floor
    for label in np.bincount(trial.truth).nonzero()[0].tolist():
        rows = trial.truth == label
        probability = trial.classifier.probability_of(label)[trial.node[rows]]
        loss -= trial.weight[rows] @ np.log(probability.clip(least, 1 - least))
    return float(loss)


def _stopped_early(model: Model, trial: Trial) -> dict[str, int]:
    column, rows = tally(
        model.tree.feature[trial.node] + 1, trial.weight, len(model.schema.columns) + 1
    )
    names = model.schema.names
    return {names[index - 1]: n for index, n in zip(column.tolist(), rows.tolist()) if index}
