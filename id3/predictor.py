"""Classifying rows: each takes one path, and gets the class counts of the node where it ends."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from id3.model import Model
from id3.schema import Kind, Schema
from id3.support.arrays import Array
from id3.support.errors import InputError, nearest, quote, quote_some
from id3.support.threads import thread_map
from id3.support.tuning import tuning
from id3.tables.dataset import check_names
from id3.tables.new_cells import read_column
from id3.tables.raw import Frame
from id3.tree import LEAF


@dataclass(frozen=True, eq=False)
class Predictions:
    model: Model
    node: Array  # where each row ended
    unseen: dict[int, int] = field(default_factory=dict)  # rows whose value is new, by column

    @property
    def label(self) -> Array:
        return self.model.label.take(self.node)

    def probabilities(self) -> Array:
        return self.model.probabilities(self.node)

    def stopped_early(self) -> dict[str, int]:
        """How many rows met a value with no branch, by the column that held it."""
        tested = self.model.tree.feature.take(self.node)
        rows = np.bincount(tested[tested != LEAF])
        return {self.model.schema.columns[i].name: int(rows[i]) for i in rows.nonzero()[0]}


def predict(model: Model, frame: Frame) -> Predictions:
    """Send each row of the frame down the tree."""
    tree = model.tree
    unseen: dict[int, int] = {}
    cells, unreadable = read_cells(model.schema, frame, tree.tested_columns, unseen)
    step = tuning.cells_to_predict_at_once // min(max(len(cells), 16), 1000) + 1
    if frame.n_rows <= step:
        return Predictions(model, tree.descend(cells, unreadable), unseen)

    def descend(start: int) -> Array:
        rows = np.s_[:, start : start + step]
        marks = None if unreadable is None else unreadable[rows].copy()
        return tree.descend(cells[rows].copy(), marks)

    ends = thread_map(descend, range(0, frame.n_rows, step), cells.size)
    return Predictions(model, np.concatenate(ends), unseen)


def read_cells(
    schema: Schema, frame: Frame, wanted: Sequence[int], unseen: dict[int, int] | None = None
) -> tuple[Array, Array | None]:
    """The `wanted` columns of the schema, taken from the frame, as Tree.descend needs them.

    `unseen` is filled with how many rows hold a value that training lacked, by column.
    """
    columns = [schema.columns[index] for index in wanted]
    positions = find_columns(schema, frame, wanted)
    if any(column.kind is Kind.NUMERIC for column in columns):
        dtype = np.dtype(float)
    else:
        dtype = np.min_scalar_type(max((len(column.values) for column in columns), default=0))
    cells = np.empty((len(columns), frame.n_rows), dtype)
    words: dict[int, Array] = {}

    def fill(line: int) -> None:
        new = read_column(columns[line], frame.column(positions[line]))
        new.cells.astype(dtype, copy=False).take(new.codes, out=cells[line], mode="clip")
        if new.is_unseen is not None:
            is_unseen = new.is_unseen.take(new.codes)
            if unseen is not None:
                unseen[wanted[line]] = int(np.count_nonzero(is_unseen))
            if columns[line].kind is Kind.NUMERIC:
                words[line] = is_unseen

    thread_map(fill, range(len(columns)), cells.size)
    unreadable = np.zeros(cells.shape, bool) if words else None
    if unreadable is not None:
        unreadable[list(words)] = list(words.values())
    return cells, unreadable


def find_columns(schema: Schema, frame: Frame, wanted: Sequence[int]) -> Sequence[int]:
    """Where the frame has these columns: by name if both sides have names, else by position."""
    if frame.names is None or not schema.has_names:
        if frame.n_columns != len(schema.columns):
            raise InputError(
                f"X has {frame.n_columns} features, but ID3Classifier is expecting "
                f"{len(schema.columns)} features as input."
            )
        return wanted
    check_names(frame.names)
    position = {name: index for index, name in enumerate(frame.names)}
    needed = [schema.columns[index].name for index in wanted]
    if absent := [name for name in needed if name not in position]:
        near = nearest(absent[0], set(frame.names) - set(schema.names))
        cure = f"Should {quote(near)} be {quote(absent[0])}?" if near else "Add it, even if blank."
        raise InputError(f"The examples lack {quote_some(absent)}, which the tree tests. {cure}")
    return [position[name] for name in needed]
