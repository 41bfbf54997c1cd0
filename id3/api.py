"""The Python forms of the commands: thin wrappers that take users' tables."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import numpy as np

from id3 import gain
from id3.export.json import load_model, save_model
from id3.model import Fitted, model_of
from id3.options import Options, Roles
from id3.reading.source import PathLike
from id3.reports.comparison import Comparison
from id3.reports.document import RENDERERS, to_markdown
from id3.reports.steps import write_up
from id3.reports.summary import gains_as_data
from id3.reports.working import work_out_gains, work_out_tree
from id3.support import progress
from id3.support.errors import InputError, needing_extra, suggest
from id3.tables.arguments import resolve_roles, training_table
from id3.tables.dataset import TrainingTable
from id3.tables.frames import to_column, to_frame

if TYPE_CHECKING:
    import pandas as pd

    from id3.estimator import ID3Classifier

Where = Mapping[str, Any] | Sequence[str]


def entropy(labels: Any) -> float:
    """The entropy of a sequence of labels, in bits."""
    return gain.entropy(np.bincount(_codes(labels)))


def conditional_entropy(values: Any, labels: Any) -> float:
    """The entropy of the labels that is left once an attribute's value is known."""
    return gain.conditional_entropy(_crosstab(values, labels))


def information_gain(values: Any, labels: Any) -> float:
    """How many bits an attribute tells about the labels. Each value is a category."""
    return gain.information_gain(_crosstab(values, labels))


def split_information(values: Any) -> float:
    """The entropy of an attribute's own values."""
    return entropy(values)


def gain_ratio(values: Any, labels: Any) -> float:
    """Information gain over split information."""
    return gain.gain_ratio(_crosstab(values, labels))


@progress.shown("Working out the gains")
def gain_table(X: Any, y: Any, *, where: Where = (), **options: Any) -> "pd.DataFrame":
    """Every attribute's gain, best first. `options` are ID3Classifier's."""
    import pandas as pd

    table, growth = _training_table(X, y, options)
    data = gains_as_data(work_out_gains(table.encode(growth), growth, _clauses(where)))
    gains = pd.DataFrame(data.pop("attributes"))
    gains.attrs = data
    return gains


class Steps(str):
    """The working as a string, which a notebook shows typeset."""

    markdown: str

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str:
        return self.markdown


@progress.shown("Working out the steps")
def steps(
    X: Any,
    y: Any,
    *,
    digits: int = 3,
    format: str = "text",
    depth: int | None = None,
    where: Where = (),
    **options: Any,
) -> Steps:
    """The tree worked out node by node, as "text", "markdown" or "latex".

    A large tree is cut to a `depth`. `where`, such as {"Outlook": "Sunny"} or ["age<=30"], picks
    one node. `options` are ID3Classifier's.
    """
    if format not in RENDERERS:
        raise InputError(f"format must be text, markdown or latex, not {format!r}.")
    table, growth = _training_table(X, y, options)
    working = work_out_tree(table.encode(growth), growth, _clauses(where), depth)
    blocks = write_up(working, digits)
    written = Steps(RENDERERS[format](blocks))
    written.markdown = to_markdown(blocks)
    return written


@progress.shown("Comparing")
def compare(
    X: Any, y: Any, *, folds: int = 5, test: tuple[Any, Any] | None = None, **options: Any
) -> Comparison:
    """ID3 beside scikit-learn and the majority class, on `folds` folds or on test=(X, y)."""
    from id3.reports.contenders import compare_models

    table, growth = _training_table(X, y, options)
    held_out = None if test is None else (to_frame(test[0]), to_column(test[1]))
    return compare_models(table, folds, held_out, growth)


@progress.shown("Writing the report")
def report(X: Any, y: Any, path: PathLike, *, digits: int = 3, **options: Any) -> None:
    """Write one offline HTML page about the table and its tree."""
    from id3.support.safe_write import write_bytes
    from id3.web.pages import report_page

    write_bytes(path, report_page(*_training_table(X, y, options), digits).encode())


@progress.shown("Saving")
def save(model: Fitted, path: PathLike) -> None:
    """Write a fitted model as JSON. The command line reads the same format."""
    save_model(model_of(model), path)


@progress.shown("Loading")
def load(path: PathLike) -> "ID3Classifier":
    """A fitted estimator from a model file. The file holds no code, and is checked."""
    from id3.estimator import ID3Classifier

    return ID3Classifier.from_model(load_model(path))


@progress.shown("Learning")
def fit_lazy(frame: Any, target: str | None = None, **options: Any) -> "ID3Classifier":
    """Fit a DuckDB relation or a Spark DataFrame where it lies; only counts come back.

    The class is the last column unless `target` names another. `options` are ID3Classifier's.
    """
    from id3.estimator import ID3Classifier

    with needing_extra("spark" if "pyspark" in type(frame).__module__ else "duckdb"):
        from id3.engines.fitting import adapter_for, fit_in_engine

    for name in ("class_weight", "sample_weight"):
        if options.pop(name, None) is not None:
            raise InputError(f"{name} cannot be used on a query engine, which counts whole rows.")
    with adapter_for(frame) as engine:
        target = engine.names[-1] if target is None else target
        if target not in engine.names:
            raise InputError(f"There is no column {target!r}. {suggest(target, engine.names)}")
        roles, growth = _settings([name for name in engine.names if name != target], options)
        model, _ = fit_in_engine(engine, target, roles, growth)
    return ID3Classifier.from_model(model).set_params(**options)


def _settings(names: list[str], options: dict[str, Any]) -> tuple[Roles, Options]:
    if not names:
        raise InputError("The table has no columns to learn from.")
    growth = dict(options)
    chosen = growth.pop("categorical_features", "auto"), growth.pop("numeric_features", None)
    known = [field.name for field in fields(Options)]
    for name in growth.keys() - known:
        raise InputError(f"There is no option {name!r} here. {suggest(name, known, 'options')}")
    return resolve_roles(names, *chosen), Options(**growth)


def _training_table(X: Any, y: Any, options: dict[str, Any]) -> tuple[TrainingTable, Options]:
    growth = dict(options)
    features = growth.pop("categorical_features", "auto"), growth.pop("numeric_features", None)
    table = training_table(X, y, growth.pop("sample_weight", None), *features)
    return table, _settings(["x"], growth)[1]


def _clauses(where: Where) -> Sequence[str]:
    if isinstance(where, Mapping):
        return [f"{name}={'' if value is None else value}" for name, value in where.items()]
    return [where] if isinstance(where, str) else where


def _codes(cells: Any) -> Any:
    column = to_column(cells).listed()
    return column.rewritten(list(column.values)).codes


def _crosstab(values: Any, labels: Any) -> Any:
    value, label = _codes(values), _codes(labels)
    if len(value) != len(label) or not len(label):
        raise InputError(f"Expected a label for each value, not {len(label)} for {len(value)}.")
    table = np.zeros((int(value.max()) + 1, int(label.max()) + 1))
    np.add.at(table, (value, label), 1)
    return table
