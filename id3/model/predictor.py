"""The predictor: classify new rows with a fitted model.

Each row starts at the root and follows the branch that matches its value at every test. It stops
at a leaf, or earlier at a test that has no branch for its value. The row is then given the class
and the class probabilities of the node where it stopped.
"""

from dataclasses import dataclass, field

import numpy as np

from id3.core.tree import LEAF
from id3.data.columns.raw import Frame
from id3.model.model import Model
from id3.model.new_rows.encoding import EncodedRows, encode_columns
from id3.support.arrays import Array
from id3.support.threads import thread_map


@dataclass(frozen=True, eq=False)
class Predictions:
    """The node where each row stopped, from which its class and probabilities follow."""

    model: Model
    node: Array  # One node number for each row.
    # The number of rows with a value that the training data did not have, by column index.
    unseen: dict[int, int] = field(default_factory=dict)

    @property
    def label(self) -> Array:
        """Return an array with each row's predicted class, as an index into the model's classes."""
        return self.model.label.take(self.node)

    def probabilities(self) -> Array:
        """Return the class probabilities of the rows, with shape (n_rows, n_classes)."""
        return self.model.probabilities(self.node)

    def stopped_early(self) -> dict[str, int]:
        """Return a dict from column name to the number of rows that stopped before a leaf because a
        split on that column had no branch for their value.
        """
        tested_column = self.model.tree.feature.take(self.node)
        n_rows = np.bincount(tested_column[tested_column != LEAF])
        columns = self.model.schema.columns
        return {columns[index].name: int(n_rows[index]) for index in np.flatnonzero(n_rows)}


def predict(model: Model, frame: Frame) -> Predictions:
    """Send each row of the table `frame` down the model's tree. Return a Predictions object, which
    holds the node where each row stopped, and gives its class and class probabilities.
    """
    # Encode: turn the values in the tested columns into the codes and numbers that the tree uses.
    rows = encode_columns(model.schema, frame, model.tree.tested_columns)

    def descend(batch: EncodedRows) -> Array:
        """Send a `batch` of rows, already encoded as numbers, down the tree of the enclosing
        function's `model`. Return an array with the node where each row stops.
        """
        return model.tree.descend(*batch.contiguous())

    # Descend: follow the branches. The batches of a large table are run on several threads.
    nodes = thread_map(descend, rows.batches(), rows.values.size)
    return Predictions(model, np.concatenate(nodes), rows.unseen_rows)
