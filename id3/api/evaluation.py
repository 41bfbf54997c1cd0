"""The Python forms of the commands `evaluate`, `segments`, `sizes`, `compare` and `report`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from id3.api.arguments import make_training_job
from id3.data.tables.arguments import labelled_rows
from id3.data.tables.frames import to_frame
from id3.data.tables.parameter_docs import with_parameter_docs
from id3.data.tables.python_messages import as_parameter, warn
from id3.data.tables.sample_weights import sample_weights
from id3.evaluation.metrics import Evaluation
from id3.evaluation.saved_model import evaluate_model
from id3.evaluation.segment_check import check_segments
from id3.evaluation.segments import find_segments
from id3.model.model import Fitted, model_of
from id3.support import progress
from id3.support.errors import InputError, suggestions_formatted_by
from id3.support.safe_write import PathLike

if TYPE_CHECKING:
    import pandas as pd

    from id3.evaluation.comparison_result import Comparison
    from id3.evaluation.sizes import Sizes


@progress.shown("Evaluating")
@with_parameter_docs
def evaluate(
    model: Fitted,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    *,
    positive: Any = None,
    threshold: float | None = None,
) -> Evaluation:
    """Measure how well a fitted tree classifies rows whose classes are known.

    Use rows that the tree was not trained on, or the result will be too optimistic.

    Parameters
    ----------
    {model}
    {X}
    {y}
    {sample_weight}
    {positive}
    threshold : float, default=None
        Predict the `positive` class wherever its probability is at least this. By default, the
        most likely class is predicted.

    Returns
    -------
    Evaluation
        The accuracy, AUC, confusion matrix and other metrics. Print it to see them as tables.

    See Also
    --------
    compare : Cross-validate ID3 beside scikit-learn's trees.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/churn.csv", ignore="customer")
    >>> model = id3.ID3Classifier(max_leaf_nodes=8).fit(X[:400], y[:400])
    >>> result = id3.evaluate(model, X[400:], y[400:])
    >>> result.rows, round(result.accuracy, 2)
    (200, 0.9)
    """
    rows = labelled_rows((X, y))
    assert rows is not None
    weight = sample_weights(sample_weight, rows.frame.n_rows)
    result = evaluate_model(model_of(model), [rows._replace(weight=weight)], positive, threshold)
    warn(*result.notes)
    return result


@progress.shown("Listing the segments")
@with_parameter_docs
def segments(
    model: Fitted, positive: Any = None, *, X: Any = None, y: Any = None
) -> "pd.DataFrame":
    """Return a tree's leaves as a table, starting with the highest rate of one class.

    Each leaf is a segment: a group of rows that is described by a few conditions. If you give new
    rows, the table also shows whether each segment still has its share and its rate.

    Parameters
    ----------
    {model}
    {positive}
    X : data frame, array, dict of columns, or list of rows, default=None
        New rows on which to check the segments.
    y : array-like of shape (n_samples,), default=None
        The classes of the new rows. Without them, only the segments' shares are checked.

    Returns
    -------
    pandas.DataFrame
        One row for each segment. ``conditions`` describes it, ``rate`` is the rate of the class
        in its training rows, and ``expected`` is the rate to expect in new rows. With `X`, the
        frame's ``attrs`` also hold the ``drift`` and a ``verdict``.

    See Also
    --------
    export_rules : The leaves as IF-THEN rules.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> model = id3.ID3Classifier().fit(X, y)
    >>> id3.segments(model, positive="No").conditions[0]
    'Outlook = Sunny and Humidity = High'
    """
    import pandas as pd

    if X is None and y is not None:
        raise InputError("y was given without its rows. Give X too.")
    fitted = model_of(model)
    found = find_segments(fitted, positive)
    frame = pd.DataFrame(found.segments).assign(
        conditions=[each.description for each in found.segments]
    )
    overall: dict[Any, Any] = {"positive": found.positive}
    if X is not None:
        rows = labelled_rows((X, [None] * to_frame(X).n_rows if y is None else y))
        assert rows is not None
        checked = check_segments(fitted, found, [rows])
        warn(*checked.notes)
        frame = frame.join(pd.DataFrame(checked.outcomes))
        overall |= checked.overall()
    frame.attrs = overall
    return frame


@progress.shown("Trying each size")
@suggestions_formatted_by(as_parameter)
@with_parameter_docs
def sizes(X: Any, y: Any, *, groups: Any = None, **options: Any) -> "Sizes":
    """Cross-validate the best tree of each size, and suggest how many leaves are enough.

    The sizes go up to `max_leaf_nodes`, or to 32 leaves if that option is not given. The trees
    are searched for as with ``accurate=True``, so the options `prune`, ``split="auto"`` and
    `criterion` cannot be used.

    Parameters
    ----------
    {X}
    {y}
    {groups}
    {options}

    Returns
    -------
    Sizes
        The accuracy and AUC of each size, and the ``suggested`` size. Print it to see a table.

    See Also
    --------
    compare : Cross-validate ID3 beside scikit-learn's trees.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/churn.csv", ignore="customer")
    >>> id3.sizes(X, y, max_leaf_nodes=8).suggested
    5
    """
    from id3.evaluation.sizes import measure_sizes

    job = make_training_job(X, y, options | {"accurate": True}, groups=groups)
    result = measure_sizes(job)
    warn(*result.notes)
    return result


@progress.shown("Comparing")
@suggestions_formatted_by(as_parameter)
@with_parameter_docs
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
    """Measure ID3, scikit-learn's trees and the majority class on the same held-out rows.

    The textbook tree and the accurate tree are always included. Options for growing the tree add
    one more ID3 model, which is grown with them.

    Parameters
    ----------
    {X}
    {y}
    folds : int, default=None
        The number of cross-validation folds. By default there are five, and a large table uses
        only some of them.
    test : tuple of (X, y), default=None
        Rows to test on, in place of cross-validation.
    {validation}
    agreement : bool, default=False
        Whether printing the result also shows how often each pair of models agrees.
    {positive}
    {groups}
    {options}

    Returns
    -------
    Comparison
        The accuracy, AUC, size and fitting time of each model. Print it to see them as a table.

    See Also
    --------
    evaluate : Measure one fitted tree on a test set.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/churn.csv", ignore="customer")
    >>> comparison = id3.compare(X, y, folds=2)
    >>> [each.name for each in comparison.models[:3]]
    ['ID3 textbook', 'ID3 accurate', 'scikit-learn']
    """
    from id3.evaluation.comparison import compare_models

    job = make_training_job(X, y, options, validation, groups)
    comparison = compare_models(job, folds, labelled_rows(test), positive)
    warn(*comparison.notes)
    return replace(comparison, shows_agreement=agreement)


@progress.shown("Writing the report")
@suggestions_formatted_by(as_parameter)
@with_parameter_docs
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
    """Grow a tree, and write one HTML page with its findings, picture and calculation.

    The page works offline, and it does not contain the table's rows.

    Parameters
    ----------
    {X}
    {y}
    path : str or path-like
        The file to write.
    {digits}
    {positive}
    plain : bool, default=None
        Whether the picture shows rates and rows in place of entropy and gain. By default this
        depends on the table and the options.
    class_names : dict, default=None
        Names to show for the classes, such as ``{0: "died", 1: "survived"}``.
    {validation}
    {groups}
    {options}

    See Also
    --------
    draw : Write only the picture.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     id3.report(X, y, Path(folder, "tennis.html"))
    ...     print([file.name for file in Path(folder).iterdir()])
    ['tennis.html']
    """
    from id3.web.pages import save_report

    job = make_training_job(X, y, options, validation, groups)
    notes = save_report(
        path, job, positive=positive, digits=digits, plain=plain, class_names=class_names
    )
    warn(*notes)
