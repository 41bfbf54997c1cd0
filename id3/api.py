"""The Python forms of the commands: thin wrappers that take users' tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from id3.calculations.records import calculate_gains, calculate_tree
from id3.calculations.where import Selection, select_rows
from id3.calculations.writer import write_steps
from id3.core import gain
from id3.core.options import Options
from id3.data.tables.arguments import (
    as_parameter,
    as_seed,
    labelled_rows,
    resolve_roles,
    sample_weights,
    training_table,
    warn,
)
from id3.data.tables.dataset import check_names
from id3.data.tables.frames import to_column, to_frame
from id3.evaluation import metrics
from id3.evaluation.segments import check_segments, find_segments
from id3.evaluation.summary import gains_as_data
from id3.evaluation.training_job import TrainingJob
from id3.export.document import RENDERERS, to_markdown
from id3.model.model import Fitted, model_of
from id3.model.model_file import load_model, save_model
from id3.support import progress
from id3.support.errors import InputError, did_you_mean, quote, suggestions_formatted_by
from id3.support.safe_write import PathLike

if TYPE_CHECKING:
    import pandas as pd

    from id3.estimator import ID3Classifier
    from id3.evaluation.comparison import Comparison
    from id3.evaluation.sizes import Sizes

Where = Mapping[str, Any] | Sequence[str]


def entropy(labels: Any = None, *, counts: Any = None) -> float:
    """The entropy in bits, of class counts or of a sequence of labels.

    >>> round(entropy(counts=[9, 5]), 3)
    0.94
    >>> entropy(["yes", "no", "yes", "no"])
    1.0
    """
    if (labels is None) == (counts is None):
        raise InputError(
            "Give either counts, as in entropy(counts=[9, 5]), or a label for each row."
        )
    if counts is None:
        return float(gain.entropy(np.bincount(_codes(labels))))
    try:
        sizes = np.array(list(counts.values() if isinstance(counts, Mapping) else counts), float)
    except (TypeError, ValueError):
        sizes = np.zeros(0)
    if sizes.ndim != 1 or not (np.isfinite(sizes) & (sizes >= 0)).all() or not sizes.any():
        raise InputError(
            f"counts must be numbers, none negative and not all 0; not {quote(counts)}."
        )
    return float(gain.entropy(sizes))


def conditional_entropy(values: Any, labels: Any) -> float:
    """The entropy of the labels that is left once an attribute's value is known."""
    return float(gain.remainder(_crosstab(values, labels)))


def information_gain(values: Any, labels: Any) -> float:
    """How many bits an attribute tells about the labels. Each value is a category."""
    return float(gain.information_gain(_crosstab(values, labels)))


def split_information(values: Any) -> float:
    """The entropy of an attribute's own values."""
    return entropy(values)


def gain_ratio(values: Any, labels: Any) -> float:
    """Information gain over split information."""
    return float(gain.gain_ratio(_crosstab(values, labels)))


@progress.shown("Working out the gains")
@suggestions_formatted_by(as_parameter)
def gain_table(X: Any, y: Any, *, where: Where = (), **options: Any) -> "pd.DataFrame":
    """Every attribute's gain, best first. `options` are ID3Classifier's."""
    import pandas as pd

    job = _training_job(X, y, options)
    data = gains_as_data(calculate_gains(job.dataset, job.options, _select(job, where)))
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
@suggestions_formatted_by(as_parameter)
def steps(
    X: Any,
    y: Any,
    *,
    digits: int = 3,
    format: str = "text",
    depth: int | None = None,
    where: Where = (),
    validation: tuple[Any, Any] | None = None,
    **options: Any,
) -> Steps:
    """The tree worked out node by node, as "text", "markdown" or "latex".

    A large tree is cut to a `depth`. `where`, such as {"Outlook": "Sunny"} or ["age<=30"], picks
    one node. `options` are ID3Classifier's.
    """
    if format not in RENDERERS:
        raise InputError(f"format must be text, markdown or latex, not {format!r}.")
    job = _training_job(X, y, options, validation)
    chosen = _select(job, where)
    calculation = calculate_tree(job.dataset, job.options, job.validation, chosen, depth)
    warn(*calculation.fit.notes)
    blocks = write_steps(calculation, digits)
    written = Steps(RENDERERS[format](blocks))
    written.markdown = to_markdown(blocks)
    return written


@progress.shown("Comparing")
@suggestions_formatted_by(as_parameter)
def compare(
    X: Any,
    y: Any,
    *,
    folds: int | None = None,
    test: tuple[Any, Any] | None = None,
    validation: tuple[Any, Any] | None = None,
    agreement: bool = False,
    positive: Any = None,
    groups: Any = None,
    **options: Any,
) -> "Comparison":
    """ID3 beside scikit-learn and the majority class, cross-validated or on test=(X, y).

    Rows that share a value of `groups` stay in one fold.
    """
    from id3.evaluation.comparison import compare_models

    job = _training_job(X, y, options, validation, groups)
    comparison = compare_models(job, folds, labelled_rows(test), positive)
    warn(*comparison.notes)
    return replace(comparison, shows_agreement=agreement)


@progress.shown("Trying each size")
@suggestions_formatted_by(as_parameter)
def sizes(X: Any, y: Any, *, groups: Any = None, **options: Any) -> "Sizes":
    """The cross-validated accuracy and AUC of the best tree of each number of leaves.

    It goes up to `max_leaf_nodes`, or 32. Rows that share a value of `groups` stay in one fold.
    """
    from id3.evaluation.sizes import measure_sizes

    found = measure_sizes(_training_job(X, y, options | {"accurate": True}, groups=groups))
    warn(*found.notes)
    return found


@progress.shown("Evaluating")
def evaluate(
    model: Fitted,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    positive: Any = None,
    threshold: float | None = None,
) -> metrics.Evaluation:
    """How good a fitted tree is on rows whose classes are known.

    With a `threshold`, a row is taken to be `positive` wherever its probability reaches that.
    """
    rows = labelled_rows((X, y))
    assert rows is not None
    weight = sample_weights(sample_weight, rows.frame.n_rows)
    return metrics.evaluate(model_of(model), [rows._replace(weight=weight)], positive, threshold)


@progress.shown("Listing the segments")
def segments(
    model: Fitted, positive: Any = None, *, X: Any = None, y: Any = None
) -> "pd.DataFrame":
    """The leaves, the likeliest to be `positive` first. By default that is the rarer class.

    Given new rows X, and perhaps their classes y, it adds how each segment fares on them. The
    frame's `attrs` then hold the drift and the verdict.
    """
    import pandas as pd

    fitted = model_of(model)
    found = find_segments(fitted, positive)
    frame = pd.DataFrame(found.segments).assign(conditions=[each.who for each in found.segments])
    overall: dict[Any, Any] = {"positive": found.positive}
    if X is not None:
        rows = labelled_rows((X, [None] * to_frame(X).n_rows if y is None else y))
        assert rows is not None
        checked = check_segments(fitted, found, [rows])
        frame = frame.join(pd.DataFrame(checked.outcomes))
        overall |= checked.overall()
    elif y is not None:
        raise InputError("y needs its rows: give X too.")
    frame.attrs = overall
    return frame


@progress.shown("Writing the report")
@suggestions_formatted_by(as_parameter)
def report(
    X: Any,
    y: Any,
    path: PathLike,
    *,
    digits: int = 3,
    positive: Any = None,
    plain: bool | None = None,
    class_names: Mapping[Any, str] | None = None,
    validation: tuple[Any, Any] | None = None,
    groups: Any = None,
    **options: Any,
) -> None:
    """Write one offline HTML page about the table and its tree. `options` are ID3Classifier's."""
    from id3.web.pages import save_report

    job = _training_job(X, y, options, validation, groups)
    notes = save_report(
        path, job, positive=positive, digits=digits, plain=plain, class_names=class_names
    )
    warn(*notes)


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
@suggestions_formatted_by(as_parameter)
def fit_lazy(
    frame: Any,
    target: str | None = None,
    *,
    weight: str | None = None,
    validation: tuple[Any, Any] | None = None,
    **options: Any,
) -> "ID3Classifier":
    """Fit a DuckDB relation or a Spark DataFrame, without holding its rows in memory.

    The class is the last column unless `target` names another, and `weight` may name a column of
    weights. Whole weights are counts, and other weights are relative. `options` are
    ID3Classifier's.
    """
    from id3.engines.fitting import EngineJob, fit_in_engine
    from id3.engines.frames import parts_of
    from id3.estimator import ID3Classifier

    if not hasattr(frame, "mapInArrow") and not hasattr(frame, "to_arrow_reader"):
        raise InputError(
            f"fit_lazy takes a DuckDB relation or a Spark DataFrame, not {type(frame).__name__}. "
            "For a table in memory, use ID3Classifier().fit."
        )
    if "sample_weight" in options:
        raise InputError("On an engine the weights are a column: name it with weight.")
    check_names(frame.columns)
    names = [name for name in frame.columns if name != weight]
    target = names[-1] if target is None else target
    for name in {target, weight or target} - set(frame.columns):
        raise InputError(f"There is no column {quote(name)}. {did_you_mean(name, frame.columns)}")
    names.remove(target)
    if not names:
        raise InputError("The table has no columns to learn from.")
    features, growth = _settings(options)
    held_out = labelled_rows(validation)
    roles = resolve_roles(names, *features)
    job = EngineJob(
        names, target, roles, growth, None, lambda _: held_out, is_weighted=bool(weight)
    )
    with parts_of(frame, target, weight) as parts:
        model, notes = fit_in_engine(parts, job)
    warn(*notes)
    return ID3Classifier.from_model(model).set_params(**options)


def _settings(options: dict[str, Any]) -> tuple[tuple[Any, Any], Options]:
    """The estimator's parameters: the two that choose columns, and the rest."""
    growth, known = dict(options), list(Options.declared())
    features = growth.pop("categorical_features", "auto"), growth.pop("numeric_features", None)
    for name in growth.keys() - known:
        raise InputError(
            f"There is no option {name!r} here. {did_you_mean(name, known, 'options')}"
        )
    growth["random_state"] = as_seed(growth.get("random_state"))
    return features, Options(**growth)


def _training_job(
    X: Any,
    y: Any,
    options: dict[str, Any],
    validation: tuple[Any, Any] | None = None,
    groups: Any = None,
) -> TrainingJob:
    weights = options.pop("sample_weight", None)
    features, growth = _settings(options)
    table = training_table(X, y, weights, *features, groups=groups)
    job = TrainingJob.of(table, growth, labelled_rows(validation))
    warn(*job.notes)
    return job


def _select(job: TrainingJob, where: Where) -> Selection | None:
    if isinstance(where, Mapping):
        where = [f"{name}={'' if value is None else value}" for name, value in where.items()]
    return select_rows(job.table, [where] if isinstance(where, str) else where, job.options)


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
