"""Fit a tree on a table that stays in DuckDB or Spark."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from id3.api.arguments import read_tree_parameters
from id3.data.tables.arguments import labelled_rows
from id3.data.tables.dataset import check_names
from id3.data.tables.feature_choices import resolve_roles
from id3.data.tables.parameter_docs import with_parameter_docs
from id3.data.tables.python_messages import as_parameter, warn
from id3.support import progress
from id3.support.errors import InputError, did_you_mean, quote, suggestions_formatted_by

if TYPE_CHECKING:
    from id3.estimator import ID3Classifier


@progress.shown("Learning")
@suggestions_formatted_by(as_parameter)
@with_parameter_docs
def fit_lazy(
    frame: Any,
    target: str | None = None,
    *,
    weight: str | None = None,
    validation: tuple[Any, Any] | None = None,
    **options: Any,
) -> "ID3Classifier":
    """Fit a tree on a DuckDB relation or a Spark DataFrame, without holding its rows in memory.

    Two options do not apply here: use `weight` in place of ``sample_weight``, and choose
    ``split="multiway"`` or ``split="binary"`` in place of ``split="auto"``.

    Parameters
    ----------
    frame : duckdb.DuckDBPyRelation or pyspark.sql.DataFrame
        The table, including its class column.
    target : str, default=None
        The name of the class column. By default it is the last column.
    weight : str, default=None
        The name of a column of weights. Whole weights are counts, and other weights are relative.
    {validation}
    {options}

    Returns
    -------
    ID3Classifier
        The fitted estimator.

    See Also
    --------
    ID3Classifier : Fit a tree on a table that is in memory.

    Examples
    --------
    >>> import duckdb
    >>> import id3
    >>> table = duckdb.read_csv("datasets/play-tennis.csv", all_varchar=True)
    >>> id3.fit_lazy(table).get_n_leaves()
    5
    """
    from id3.engines.fitting import fit_in_engine
    from id3.engines.frames import parts_of
    from id3.engines.job import EngineJob
    from id3.estimator import ID3Classifier

    if not hasattr(frame, "mapInArrow") and not hasattr(frame, "to_arrow_reader"):
        raise InputError(
            f"fit_lazy takes a DuckDB relation or a Spark DataFrame, not {type(frame).__name__}. "
            "For a table in memory, use ID3Classifier().fit."
        )
    if "sample_weight" in options:
        raise InputError(
            "fit_lazy does not take sample_weight. Put the weights in a column, and name it with "
            "weight."
        )
    names, target = _attributes_and_target(frame.columns, target, weight)
    growth_options, categorical, numeric = read_tree_parameters(options)
    held_out = labelled_rows(validation)
    roles = resolve_roles(names, categorical, numeric)
    job = EngineJob(
        names, target, roles, growth_options, None, lambda _: held_out, is_weighted=bool(weight)
    )
    with parts_of(frame, target, weight) as parts:
        model, notes = fit_in_engine(parts, job)
    warn(*notes)
    return ID3Classifier.from_model(model).set_params(**options)


def _attributes_and_target(
    columns: Sequence[str], target: str | None, weight: str | None
) -> tuple[list[str], str]:
    """Return (a list of the attribute names, the name of the class column), given the names of all
    a table's `columns`. `target` names the class column and `weight` the column of row weights, and
    all the others are attributes. If `target` is None, the class is the last column other than
    `weight`.

    Raise an InputError if `target` or `weight` names a column that the table does not have.
    """
    check_names(columns)
    for name in target, weight:
        if name is not None and name not in columns:
            raise InputError(f"There is no column {quote(name)}. {did_you_mean(name, columns)}")
    if target is not None and target == weight:
        raise InputError(f"{quote(target)} cannot be both the class and the weight.")
    names = [name for name in columns if name != weight]
    if len(names) < 2:
        raise InputError("The table has no columns to learn from. Add one besides the class.")
    target = names[-1] if target is None else target
    names.remove(target)
    return names, target
