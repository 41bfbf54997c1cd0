"""ID3 beside scikit-learn's tree and the majority class, on the same rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from scipy.stats import binomtest

from id3.options import Options
from id3.predictor import read_cells
from id3.reports import peers
from id3.reports.document import Block, Heading, Line, Printable, Table
from id3.reports.evaluation import Evaluation, measure
from id3.schema import Schema
from id3.support import progress
from id3.support.arrays import Array
from id3.support.display import show_by_column
from id3.support.errors import Cure, InputError, plural
from id3.support.values import Value
from id3.tables.dataset import Dataset, TrainingTable
from id3.tables.raw import Frame, LabelledRows
from id3.training.fitting import learner
from id3.training.validation import (
    Learner,
    Trial,
    class_codes,
    cross_validate,
    deal,
    refuse_strangers,
    timed,
)

_LEVEL = 0.05


@dataclass(frozen=True)
class Contender:
    name: str
    accuracy: float
    std: float
    balanced_accuracy: float
    auc: float | None
    leaves: float
    depth: float
    fit_seconds: float
    confusion: dict[Any, float]  # rows by (true, predicted) position in Comparison.classes
    within_noise: bool = False  # of the most accurate
    remark: str = ""

    @property
    def title(self) -> str:
        return f"{self.name} ({self.remark})" if self.remark else self.name


@dataclass(frozen=True, repr=False)
class Comparison(Printable):
    """Print it for the tables, or take `models` and `to_dict()` for the figures."""

    schema: Schema
    rows: float
    folds: int | None  # None if a test table was given
    classes: tuple[Value, ...]
    models: list[Contender]
    agreement: list[list[float]]
    unseen: dict[str, int]  # rows of a test table with a value that training lacks, by column
    ours: tuple[str, Evaluation]  # the most accurate ID3
    notes: Sequence[str]  # on how the columns were read
    shows_agreement: bool = False

    def to_dict(self) -> dict[str, Any]:
        names = [model.name for model in self.models]
        models = [
            vars(model)
            | {
                "confusion": [
                    [*map(self.classes.__getitem__, pair), n] for pair, n in model.confusion.items()
                ],
                "agreement": dict(zip(names, shares)),
            }
            for model, shares in zip(self.models, self.agreement)
        ]
        return {
            "target": self.schema.target,
            "rows": self.rows,
            "folds": self.folds,
            "models": models,
            "unseen": self.unseen,
        }

    def blocks(self) -> Iterator[Block]:
        name, evaluation = self.ours
        method = f"{self.folds}-fold cross-validation (± is the spread over folds)"
        if self.folds in (None, 1):
            which = "of them, held out" if self.folds else "others"
            method = f"tested on {evaluation.rows:,.0f} {which} (± is the standard error)"
        yield Line([f"{self.schema.target}: {plural(self.rows, 'row')}, {method}"])
        lines = (
            [
                m.title,
                f"{m.accuracy:.1%} ± {m.std * 100:4.1f}",
                f"{m.balanced_accuracy:.1%}",
                "" if m.auc is None else f"{m.auc:.3f}",
                f"{m.leaves:,.1f}",
                f"{m.depth:.1f}",
                f"{m.fit_seconds * 1000:,.1f} ms",
            ]
            for m in self.models
        )
        yield Table(
            [["model", "accuracy", "balanced", "AUC", "leaves", "depth", "fit time"], *lines]
        )
        yield from self._verdict()
        if self.unseen:
            columns = show_by_column(self.unseen)
            yield Line([f"Some test rows have values unseen in training. {columns}"])
        if self.shows_agreement:
            yield Heading("How often they agree", 2)
            names = [model.name for model in self.models]
            lines = ([n, *(f"{s:.1%}" for s in line)] for n, line in zip(names, self.agreement))
            yield Table([["", *names], *lines])
        yield from evaluation.confusion_blocks(f"Confusion matrix of {name}")

    def _verdict(self) -> Iterator[Block]:
        best = max(self.models, key=lambda model: model.accuracy)
        others = [model for model in self.models if model is not best]
        if close := [model.title for model in others if model.within_noise]:
            yield Line([f"{best.title} leads, but is within the noise of {_all_of(close)}."])
        if beaten := [model.title for model in others if not model.within_noise]:
            yield Line([f"{best.title} is clearly more accurate than {_all_of(beaten)}."])


def _all_of(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def compare_models(
    table: TrainingTable,
    options: Options,
    n_folds: int | None = None,
    test: LabelledRows | None = None,
    validation: LabelledRows | None = None,
) -> Comparison:
    """`options`, if they differ from both the textbook's and the accurate tree's, add an ID3."""
    if n_folds is not None and (not isinstance(n_folds, Integral) or n_folds < 2):
        raise InputError(Cure("folds"), f" must be a whole number, 2 or more, not {n_folds}.")
    plain = table.encode(Options())
    classes, rows = list(plain.schema.classes), plain.class_counts().rows.item()
    if test is not None:
        truth, classes = class_codes(test.labels, classes)
        refuse_strangers(truth, classes, plain.schema.classes)
        attempt = partial(_on_test_rows, test=test, truth=truth)
    elif len(plain.label) < 2:
        raise InputError(
            "Cross-validation needs 2 rows or more. Add rows, or give ", Cure("test"), "."
        )
    else:
        attempt = partial(cross_validate, folds=deal(plain, n_folds))

    trials: dict[tuple[str, str], list[Trial]] = {}

    def enter(name: str, remark: str, dataset: Dataset, learn: Learner) -> list[Trial]:
        with progress.stage(name):
            return trials.setdefault((name, remark), attempt(dataset, learn))

    accurate = Options(accurate=True)
    enter("ID3 textbook", "", plain, learner(Options()))
    ours = enter("ID3 accurate", "", table.encode(accurate), learner(accurate))
    if validation is not None or options not in (Options(), accurate):
        ours = enter("ID3 your options", "", table.encode(options), learner(options, validation))
    n_ours, sizes = len(trials), (trial.leaves for trial in ours)
    enter("scikit-learn", "unpruned", plain, peers.scikit_learn())
    enter("scikit-learn at our size", "", plain, peers.scikit_learn_like(options, sizes))
    enter("majority class", "", plain, peers.majority_class)

    evaluations = [measure(each, classes) for each in trials.values()]
    guesses = [np.concatenate([t.predicted for t in each]) for each in trials.values()]
    truth, weight = (np.concatenate(each) for each in zip(*((t.truth, t.weight) for t in ours)))
    accuracies = [each.accuracy for each in evaluations]
    is_best_right = guesses[int(np.argmax(accuracies))] == truth
    witnesses = weight / ours[0].weight_of_a_witness
    # The best of several looks better than it is, so the level is shared among all the pairs.
    level = _LEVEL / math.comb(len(trials), 2)
    models = [
        replace(
            _contender(name, evaluation),
            remark=remark,
            within_noise=_p_value(guess == truth, is_best_right, witnesses) > level,
        )
        for (name, remark), evaluation, guess in zip(trials, evaluations, guesses)
    ]
    best_id3 = int(np.argmax(accuracies[:n_ours]))
    return Comparison(
        plain.schema,
        rows,
        None if test else len(ours),
        tuple(classes),
        models,
        [[float(np.average(a == b, weights=weight)) for b in guesses] for a in guesses],
        {} if test is None else _unseen(plain.schema, test.frame),
        (models[best_id3].name, evaluations[best_id3]),
        plain.notes,
    )


def _on_test_rows(
    dataset: Dataset, learn: Learner, test: LabelledRows, truth: Array
) -> list[Trial]:
    classifier, seconds = timed(learn, dataset)
    ends = classifier.descend(partial(read_cells, dataset.schema, test.frame))
    weight = np.ones(len(truth), int) if test.weight is None else test.weight
    return [Trial(classifier, ends, truth, weight, seconds)]


def _contender(name: str, evaluation: Evaluation) -> Contender:
    by_fold = [(t.accuracy, t.leaves, t.classifier.depth, t.fit_seconds) for t in evaluation.trials]
    accuracy, (_, leaves, depth, seconds) = evaluation.accuracy, np.mean(by_fold, axis=0).tolist()
    # One test set has no folds to vary over, so its spread is the standard error.
    one_set = (accuracy * (1 - accuracy) / evaluation.rows) ** 0.5
    spread = np.std(by_fold, axis=0).item(0) if by_fold[1:] else one_set
    figures = accuracy, spread, evaluation.balanced_accuracy, evaluation.auc
    return Contender(name, *figures, leaves, depth, seconds, evaluation.pairs)


def _p_value(is_right: Array, is_best_right: Array, weight: Array) -> float:
    """McNemar's exact test, on the rows that only one of the two gets right."""
    wins, losses = (
        round(weight[a & ~b].sum())
        for a, b in ((is_right, is_best_right), (is_best_right, is_right))
    )
    return float(binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0


def _unseen(schema: Schema, examples: Frame) -> dict[str, int]:
    rows: dict[int, int] = {}
    read_cells(schema, examples, schema.used, rows)
    return {schema.columns[index].name: rows[index] for index in sorted(rows) if rows[index]}
