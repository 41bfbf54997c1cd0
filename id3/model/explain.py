"""Explain why each row was given its class."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from id3.data.cells.values import Value
from id3.data.columns.raw import Frame
from id3.model.condition import Condition
from id3.model.model import Model
from id3.model.paths import Paths, keys_by_node
from id3.model.predictor import Predictions
from id3.model.unseen import cells_without_a_branch
from id3.support.arrays import Array
from id3.support.display import show, show_counts

_MOST_VALUES_LISTED = 10  # A longer group of values is abbreviated, to keep a reason readable.

Result = TypeVar("Result")
Unseen = tuple[str, Value]  # The name of a column, and its value for which a test has no branch.


@dataclass(frozen=True, repr=False)
class Explanation:
    """The path of one row through the tree, and the training rows that decided its class.

    :meth:`ID3Classifier.explain` returns one Explanation for each row. Printing it gives the
    predicted class and the reason in one line.

    Attributes
    ----------
    prediction : str, int, float or bool
        The predicted class.
    node : int
        The number of the node where the row ended, as :meth:`ID3Classifier.apply` returns it.
    conditions : tuple
        The conditions that the row met, with one for each column that was tested. The
        ``describe()`` method of a condition returns its text.
    counts : dict
        The number of training rows of each class at that node, or their total sample weight.
    unseen : tuple of (str, value) or None
        The column and the value that stopped the row at a test with no branch for that value.
        It is None if the row reached a leaf.
    reason : str
        The conditions and the counts as text.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> model = id3.ID3Classifier().fit(X, y)
    >>> explanation = model.explain(X.head(1))[0]
    >>> explanation
    No: Outlook = Sunny and Humidity = High (training rows: 3 No)
    >>> [condition.describe() for condition in explanation.conditions]
    ['Outlook = Sunny', 'Humidity = High']
    >>> explanation.counts
    {'No': 3}
    """

    prediction: Value
    node: int
    conditions: tuple[Condition, ...]
    counts: dict[Value, float]
    unseen: Unseen | None
    reason: str

    def __repr__(self) -> str:
        """Return the predicted class and the reason for it, in one line."""
        return f"{show(self.prediction)}: {self.reason}"


class Explainer:
    """Explains the predictions of one model. Rows that end at the same leaf share one result."""

    def __init__(self, model: Model) -> None:
        """Prepare to explain the predictions of `model`, with empty caches."""
        counts = model.tree.counts
        self._model = model
        self._paths = Paths(model, lambda condition: condition.describe(_MOST_VALUES_LISTED))
        # Many nodes of a large tree have equal class counts, which are then formatted only once.
        self._count_keys = keys_by_node(counts.node, counts.label, counts.count)
        self._counts_by_key: dict[Hashable, tuple[dict[Value, float], str]] = {}
        self._reason_by_node = np.full(model.tree.node_count, None)

    def explain(self, predictions: Predictions, frame: Frame) -> list[Explanation]:
        """Return an Explanation for each row of `frame`, given the predictions for those rows."""
        cache = np.full(self._model.tree.node_count, None)
        return _compute_for_each_row(self._explanation, cache, predictions, frame)

    def reasons(self, predictions: Predictions, frame: Frame) -> list[str]:
        """Return the reason for each row's prediction as text, without building Explanations."""
        return _compute_for_each_row(self._reason, self._reason_by_node, predictions, frame)

    def _explanation(self, node: int, unseen: Unseen | None) -> Explanation:
        """Return an Explanation record of the predicted class, conditions and class counts for a
        row that ended at `node`. `unseen` is the (column name, value) for which the node had no
        branch, or None if the row reached a leaf.
        """
        counts, _ = self._counts_and_text(node)
        return Explanation(
            prediction=self._model.class_at(node),
            node=node,
            conditions=self._paths.conditions(node),
            counts=counts,
            unseen=unseen,
            reason=self._reason(node, unseen),
        )

    def _reason(self, node: int, unseen: Unseen | None) -> str:
        """Return text that explains the prediction for a row that ended at `node`, such as "Outlook
        = Sunny and Humidity = High (training rows: 3 No)". If the row stopped before a leaf,
        `unseen` is the (column name, value) that had no branch, and the text names it too.
        """
        path = " and ".join(self._paths.words(node))
        if unseen:
            column, value = unseen
            stop = f"stopped at {show(column)}, which has no branch for {show(value)}"
            path = f"{path}; {stop}" if path else stop
        _, counts = self._counts_and_text(node)
        return f"{path or 'the tree has no tests'} (training rows: {counts})"

    def _counts_and_text(self, node: int) -> tuple[dict[Value, float], str]:
        """Return the class counts of the training rows at `node` in two forms: a dict from class to
        count, and text such as "3 Yes, 2 No".
        """
        key = self._count_keys[node]
        if key not in self._counts_by_key:
            counts = self._model.counts_at(node)
            self._counts_by_key[key] = counts, show_counts(counts)
        return self._counts_by_key[key]


def _compute_for_each_row(
    compute: Callable[[int, Unseen | None], Result],
    cache: Array,
    predictions: Predictions,
    frame: Frame,
) -> list[Result]:
    """Return a list with ``compute(node, unseen)`` for each row of the table `frame`. `node` is
    where the row ended, according to `predictions`. `unseen` is the (column name, value) that had
    no branch there, or None at a leaf. The results for None are stored in `cache`, an array indexed
    by node, and reused.
    """
    nodes = predictions.node
    is_cached = cache[nodes].astype(bool)
    for node in np.unique(nodes[~is_cached]).tolist():
        cache[node] = compute(node, None)
    results = cache[nodes].tolist()
    for row, unseen in _rows_stopped_early(predictions, frame):
        results[row] = compute(nodes.item(row), unseen)
    return results


def _rows_stopped_early(predictions: Predictions, frame: Frame) -> Iterator[tuple[int, Unseen]]:
    """Yield (row index, (column name, value)) for each row of the table `frame` that stopped before
    a leaf, according to `predictions`. The value is the one for which the tree had no branch.
    """
    for index, rows, cells in cells_without_a_branch(predictions, frame):
        name = predictions.model.schema.columns[index].name
        for row, value in zip(rows.tolist(), cells.cells()):
            yield row, (name, value)
