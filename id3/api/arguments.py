"""Turn the arguments of a public function into the objects that the rest of the package takes."""

from typing import Any, NamedTuple

from id3.core.options import Options
from id3.data.tables.arguments import as_seed, labelled_rows, training_table
from id3.data.tables.python_messages import warn
from id3.evaluation.training_job import TrainingJob
from id3.support.errors import InputError, did_you_mean


class TreeParameters(NamedTuple):
    """The estimator's parameters: the options for growing, and the two that choose columns."""

    options: Options
    categorical_features: Any
    numeric_features: Any


def read_tree_parameters(keywords: dict[str, Any]) -> TreeParameters:
    """Convert `keywords`, a dict of ID3Classifier parameters, to a named tuple (options,
    categorical_features, numeric_features). `options` is an Options object with all the other
    parameters. An unknown parameter raises an InputError.
    """
    growth = dict(keywords)
    categorical = growth.pop("categorical_features", "auto")
    numeric = growth.pop("numeric_features", None)
    known = list(Options.declared())
    if unknown := [name for name in growth if name not in known]:
        hint = did_you_mean(unknown[0], known, "options")
        raise InputError(f"There is no option {unknown[0]!r}. {hint}")
    growth["random_state"] = as_seed(growth.get("random_state"))
    return TreeParameters(Options(**growth), categorical, numeric)


def make_training_job(
    X: Any,
    y: Any,
    keywords: dict[str, Any],
    validation: tuple[Any, Any] | None = None,
    groups: Any = None,
) -> TrainingJob:
    """Return a TrainingJob record with the user's data `X` and `y` and the options, ready for
    fitting. `keywords` holds ID3Classifier parameters and perhaps `sample_weight`. `validation` is
    an (X, y) pair for pruning, and `groups` says which rows must share a cross-validation fold.
    Problems found in the data are issued as warnings.
    """
    keywords = dict(keywords)
    weights = keywords.pop("sample_weight", None)
    options, categorical, numeric = read_tree_parameters(keywords)
    table = training_table(X, y, weights, categorical, numeric, groups=groups)
    job = TrainingJob.of(table, options, labelled_rows(validation))
    warn(*job.notes)
    return job
