"""The Python forms of the commands `gain` and `steps`."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from id3.api.arguments import make_training_job
from id3.calculations.gain_table import gains_as_data
from id3.calculations.records import calculate_gains, calculate_tree
from id3.calculations.where import Selection, select_rows
from id3.calculations.writer import write_steps
from id3.data.tables.parameter_docs import with_parameter_docs
from id3.data.tables.python_messages import as_parameter, warn
from id3.evaluation.training_job import TrainingJob
from id3.export.document import RENDERERS, to_markdown
from id3.support import progress
from id3.support.errors import InputError, suggestions_formatted_by

if TYPE_CHECKING:
    import pandas as pd

Where = Mapping[str, Any] | Sequence[str]


class Steps(str):
    """A step-by-step calculation as a string, which a notebook shows with typeset formulas."""

    markdown: str

    def __repr__(self) -> str:
        """Return this string itself, with no quotes or escapes, so that it reads well at a Python
        prompt.
        """
        return str(self)

    def _repr_markdown_(self) -> str:
        """Return the calculation as Markdown, for a notebook to show."""
        return self.markdown


@progress.shown("Calculating the gains")
@suggestions_formatted_by(as_parameter)
@with_parameter_docs
def gain_table(X: Any, y: Any, *, where: Where = (), **options: Any) -> "pd.DataFrame":
    """Return the information gain of every attribute of a table, with the best one first.

    These are the figures that ID3 compares to choose the root of the tree.

    Parameters
    ----------
    {X}
    {y}
    {where}
    {options}

    Returns
    -------
    pandas.DataFrame
        One row for each attribute, with the columns ``name``, ``gain``, ``conditional_entropy``,
        ``split_info``, ``gain_ratio`` and ``threshold``. The entropy of the class is in
        ``attrs["entropy"]``. With the Gini index or the error rate as the criterion,
        ``conditional_entropy`` is called ``remainder``.

    See Also
    --------
    steps : The arithmetic behind each gain, for the whole tree.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> id3.gain_table(X, y)[["name", "gain"]].round(3)
              name   gain
    0      Outlook  0.247
    1     Humidity  0.152
    2         Wind  0.048
    3  Temperature  0.029
    """
    import pandas as pd

    job = make_training_job(X, y, options)
    calculation = calculate_gains(job.dataset, job.options, _select_rows(job, where))
    data = gains_as_data(calculation)
    gains = pd.DataFrame(data.pop("attributes"))
    gains.attrs = data
    return gains


@progress.shown("Calculating the steps")
@suggestions_formatted_by(as_parameter)
@with_parameter_docs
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
    """Grow a tree, and return the step-by-step calculation of each node as a string.

    Each node shows its entropy, the gain of every attribute, and the arithmetic behind them.

    Parameters
    ----------
    {X}
    {y}
    {digits}
    format : {"text", "markdown", "latex"}, default="text"
        The format of the string. LaTeX is a whole document.
    depth : int, default=None
        The depth of the deepest nodes to show. By default, a large tree is cut short.
    {where}
    {validation}
    {options}

    Returns
    -------
    str
        The calculation. A notebook shows it with typeset formulas.

    See Also
    --------
    gain_table : The gains at one node, as a data frame.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> calculation = id3.steps(X, y)
    >>> print(calculation.splitlines()[3])
    H = -(9/14) log2(9/14) - (5/14) log2(5/14) = 0.940
    """
    if format not in RENDERERS:
        raise InputError(f"format must be text, markdown or latex, not {format!r}.")
    job = make_training_job(X, y, options, validation)
    selection = _select_rows(job, where)
    calculation = calculate_tree(job.dataset, job.options, job.validation, selection, depth)
    warn(*calculation.fit.notes)
    blocks = write_steps(calculation, digits)
    text = Steps(RENDERERS[format](blocks))
    text.markdown = to_markdown(blocks)
    return text


def _select_rows(job: TrainingJob, where: Where) -> Selection | None:
    """Select the rows of the training table in `job` that meet the conditions in `where`, such as
    {"Outlook": "Sunny"} or ["Outlook=Sunny"]. Return a record of the rows' indices and the
    conditions as text, or None if `where` is empty.
    """
    if isinstance(where, Mapping):
        conditions = [f"{name}={'' if value is None else value}" for name, value in where.items()]
    else:
        conditions = [where] if isinstance(where, str) else list(where)
    return select_rows(job.table, conditions, job.options)
