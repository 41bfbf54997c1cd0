"""ID3 beside scikit-learn's entropy tree and the majority class, on the same rows."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral

import numpy as np
from scipy.stats import binomtest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from id3.options import Options, Roles
from id3.predictor import predict, read_cells
from id3.reports.comparison import Comparison, Contender
from id3.schema import Kind, Schema
from id3.support import progress
from id3.support.arrays import Array
from id3.support.errors import InputError, quote
from id3.support.values import Value
from id3.tables.dataset import Dataset, TrainingTable, encode_attributes
from id3.tables.kinds import Coding
from id3.tables.raw import Frame, RawColumn
from id3.training.fitting import train
from id3.training.validation import held_out

ACCURATE = Options("gain_ratio", "auto", True)
_LARGEST_DENSE = 250_000_000  # cells of one-hot input, 1 GB; the sparse tree is far slower

# Fits on a table, and gives the leaves, the depth, and a function from rows to classes.
Learner = Callable[[TrainingTable], tuple[int, int, Callable[[Frame], Array]]]


def compare_models(
    table: TrainingTable,
    n_folds: int = 5,
    test: tuple[Frame, RawColumn] | None = None,
    options: Options | None = None,
) -> Comparison:
    """`options`, if they differ from both presets, enter a third ID3."""
    if test is not None and test[0].n_rows != len(test[1].codes):
        raise InputError("The test rows and their classes differ in number.")
    if not isinstance(n_folds, Integral) or n_folds < 2:
        raise InputError(
            f"Cross-validation needs a whole number of folds, 2 or more, not {n_folds}."
        )
    dataset = table.encode(Options())
    schema = dataset.schema
    if test is None and len(dataset.label) < 2:
        raise InputError("Cross-validation needs at least 2 rows. Add rows, or give --test.")
    # What each column is was settled without the classes, so every fold can share it.
    labels = RawColumn(list(range(len(schema.classes))), dataset.label)
    table = replace(table, labels=labels, roles=_settled_roles(schema), row_numbers=None)
    classes = list(schema.classes)
    trials: list[tuple[Array, Frame, Array]] = []
    if test is not None:
        trials.append((np.arange(len(dataset.label)), test[0], _class_codes(test[1], classes)))
    for held in held_out(dataset, n_folds) if test is None else ():
        rows = held.nonzero()[0]
        trials.append(((held == 0).nonzero()[0], table.frame.take(rows), dataset.label[rows]))

    learners: dict[str, Learner] = {
        "ID3 textbook": partial(_id3, Options()),
        "ID3 accurate": partial(_id3, ACCURATE),
    }
    if options not in (None, Options(), ACCURATE):
        learners["ID3 your options"] = partial(_id3, options)
    learners |= {"scikit-learn": _scikit_learn, "majority class": _majority}
    truth = np.concatenate([labels for _, _, labels in trials])
    contenders, predicted = [], []
    for name, learner in learners.items():
        guesses, figures = zip(*_run(name, learner, table, trials))
        predicted.append(np.concatenate(guesses))
        contenders.append(_score(name, np.array(figures), predicted[-1], truth))
    best = max(range(len(contenders)), key=lambda i: contenders[i].accuracy)
    return Comparison(
        schema,
        len(dataset.label),
        len(truth),
        None if test else len(trials),
        tuple(classes),
        [
            replace(each, within_noise=_is_within_noise(guess == truth, predicted[best] == truth))
            for each, guess in zip(contenders, predicted)
        ],
        [[float(np.mean(one == other)) for other in predicted] for one in predicted],
        {} if test is None else _unseen(schema, test[0]),
    )


def _unseen(schema: Schema, examples: Frame) -> dict[str, int]:
    cells, is_word = read_cells(schema, examples, schema.used)
    rows = {}
    for line, column in enumerate(schema.columns[index] for index in schema.used):
        if column.kind is not Kind.NUMERIC:
            rows[column.name] = int(np.sum(cells[line] == len(column.values)))
        elif is_word is not None:
            rows[column.name] = int(is_word[line].sum())
    return {name: count for name, count in rows.items() if count}


def _run(
    name: str, learner: Learner, table: TrainingTable, trials: Sequence[tuple[Array, Frame, Array]]
) -> Iterator[tuple[Array, tuple[float, ...]]]:
    for number, (rows, examples, truth) in enumerate(trials, 1):
        part = replace(table, frame=table.frame.take(rows), labels=table.labels.take(rows))
        with progress.stage(f"{name}, fold {number} of {len(trials)}"):
            start = time.perf_counter()
            leaves, depth, classify = learner(part)
            seconds = time.perf_counter() - start
        guess = classify(examples)
        yield guess, (float(np.mean(guess == truth)), leaves, depth, seconds)


def _id3(options: Options, table: TrainingTable) -> tuple[int, int, Callable[[Frame], Array]]:
    model = train(_encode_fold(table, options.max_bins), options)
    return model.tree.n_leaves, model.tree.max_depth, lambda X: predict(model, X).label


def _scikit_learn(table: TrainingTable) -> tuple[int, int, Callable[[Frame], Array]]:
    """Categories are one-hot, blank among them. The tree itself handles missing numbers."""
    dataset = _encode_fold(table, None)
    attributes, used = dataset.attributes, dataset.attributes.column.tolist()
    is_large = attributes.width[~attributes.is_numeric].sum() * len(dataset.label) > _LARGEST_DENSE
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=bool(is_large), dtype=np.float32)
    encoder = make_column_transformer(
        (one_hot, ~attributes.is_numeric),
        # A sparse matrix cannot carry NaN into the tree, so it is flagged instead.
        remainder=SimpleImputer(add_indicator=True) if is_large else "passthrough",
    )
    tree = DecisionTreeClassifier(criterion="entropy", random_state=0)

    def matrix(cells: Array) -> Array:
        return np.clip(cells.T.astype(float), -1e30, 1e30)  # the tree works in finite float32

    pipeline = make_pipeline(encoder, tree).fit(matrix(dataset.cells(used)), dataset.label)
    return (
        tree.get_n_leaves(),
        tree.get_depth(),
        lambda X: pipeline.predict(matrix(read_cells(dataset.schema, X, used)[0])),
    )


def _majority(table: TrainingTable) -> tuple[int, int, Callable[[Frame], Array]]:
    commonest = table.labels.frequencies().argmax()
    return 1, 0, lambda X: np.full(X.n_rows, commonest)


def _encode_fold(table: TrainingTable, max_bins: int | None) -> Dataset:
    classes = tuple(table.labels.values)
    return encode_attributes(
        table.frame,
        table.target,
        classes,
        table.labels.codes,
        table.roles,
        Coding(Options(max_bins=max_bins)),
    )


def _settled_roles(schema: Schema) -> Roles:
    return Roles(
        frozenset(column.name for column in schema.columns if column.values),
        frozenset(column.name for column in schema.columns if column.kind is Kind.NUMERIC),
        frozenset(column.name for column in schema.left_out),
    )


def _class_codes(labels: RawColumn, classes: list[Value]) -> Array:
    """The test rows' classes. One that training never had is added to `classes`."""
    labels = labels.compact().listed()
    if None in labels.values:
        raise InputError("Some test rows have no class. Drop them, or give them one.")
    if not set(labels.values) & set(classes):
        raise InputError(
            f"The test rows' classes, such as {quote(labels.values[0])}, are none of those in "
            f"training, such as {quote(classes[0])}. Spell them alike."
        )
    classes += [label for label in dict.fromkeys(labels.values) if label not in classes]
    return np.array([classes.index(label) for label in labels.values]).take(labels.codes)


def _score(name: str, figures: Array, guess: Array, truth: Array) -> Contender:
    right = guess == truth
    accuracy, (_, leaves, depth, seconds) = float(right.mean()), figures.mean(axis=0).tolist()
    # One test set has no folds to vary over, so its spread is the standard error.
    one_set = (accuracy * (1 - accuracy) / len(truth)) ** 0.5
    spread = float(figures[:, 0].std()) if len(figures) > 1 else one_set
    rows = np.bincount(truth)
    balanced = float(np.mean(np.bincount(truth, right)[rows > 0] / rows[rows > 0]))
    pairs, times = np.unique(np.stack([truth, guess]), axis=1, return_counts=True)
    confusion = dict(zip(map(tuple, pairs.T.tolist()), times.tolist()))
    return Contender(name, accuracy, spread, balanced, leaves, depth, seconds, confusion)


def _is_within_noise(right: Array, best_right: Array) -> bool:
    """McNemar's exact test at 5%, on the rows that only one of the two gets right."""
    wins, losses = int((right & ~best_right).sum()), int((~right & best_right).sum())
    return wins + losses == 0 or bool(binomtest(wins, wins + losses).pvalue > 0.05)
