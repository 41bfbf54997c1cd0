"""Classify a table of new rows in batches, and make the columns that `id3 predict` adds to it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from id3.data.cells.values import Value
from id3.data.columns.raw import Frame, RawColumn
from id3.data.files.read_options import ReadOptions
from id3.data.files.table import Batch, NoRows, TableFile
from id3.evaluation.drift import warn_of_shifted_column
from id3.export.predictions import ClassifiedBatch, PassedColumns
from id3.model.explain import Explainer
from id3.model.model import Model
from id3.model.new_rows.tables import Examples
from id3.model.predictor import Predictions, predict
from id3.model.unseen import UnseenValues
from id3.support import progress
from id3.support.arrays import Array
from id3.support.display import show
from id3.support.errors import quote

# The output is made in pieces of about this many values, because the probabilities of many classes
# for a whole batch could fill the memory.
_OUTPUT_VALUES_AT_ONCE = 2_000_000


class ExtraColumns(NamedTuple):
    """The user's choice of the columns to add beside the predicted class, and of a threshold."""

    proba: bool = False  # Whether to add the probability of each class.
    segment: bool = False  # Whether to add the number of the leaf that the row reaches.
    reason: bool = False  # Whether to add the conditions that led to the prediction.
    positive: str | None = None  # The class that the threshold applies to.
    threshold: float | None = None  # The probability from which the positive class is predicted.


class BatchPrediction:
    """Classifies the rows of one table batch by batch, and collects totals and warnings."""

    def __init__(
        self, model: Model, table: TableFile, passed: PassedColumns, extra_columns: ExtraColumns
    ) -> None:
        """Prepare to classify the rows of `table` with `model`, and choose the names of the output
        columns. `passed` holds the table's own columns that are copied to the output.
        `extra_columns` says what to add beside the predicted class, such as probabilities, and may
        set a decision threshold.
        """
        self._reason_endings = [""] * len(model.schema.classes)
        if extra_columns.threshold is not None:
            model = model.at_threshold(extra_columns.threshold, extra_columns.positive)
            self._reason_endings = _describe_threshold_by_class(model, extra_columns)
        self._model = model
        self._table = table
        self._passed = passed
        self._extra_columns = extra_columns
        self._explainer = Explainer(model) if extra_columns.reason else None
        self._rows_ending_at_node = np.zeros(model.tree.node_count, np.int64)
        self._unseen_values = UnseenValues(model)
        # This maps the usual name of each added column to a name that the table does not use.
        self._output_name = {
            name: _make_unique(name, passed.names)
            for name in _added_column_names(model, extra_columns)
        }
        self.kept_names = passed.names
        self.added_names = list(self._output_name.values())
        self.names = [*self.kept_names, *self.added_names]

    def classify_batches(
        self, batches: Iterable[tuple[Batch, Frame]], most_rows: int | None = None
    ) -> Iterator[ClassifiedBatch]:
        """Classify a table one chunk of rows at a time, and yield records that hold the copied
        input columns and the added prediction columns of consecutive rows. Each item of `batches`
        has one chunk in two forms: as it was read, and converted for the model. With `most_rows`,
        only that many rows of each chunk are output, but all rows count in this object's totals.
        """
        n_rows_done = 0
        rows_at_once = _OUTPUT_VALUES_AT_ONCE // len(self.names) + 1
        for batch, frame in batches:
            predictions = predict(self._model, frame)
            self._unseen_values.add(predictions, frame)
            n_nodes = self._model.tree.node_count
            self._rows_ending_at_node += np.bincount(predictions.node, minlength=n_nodes)

            output_rows = np.arange(frame.n_rows)[:most_rows]
            n_pieces = len(output_rows) // rows_at_once + 1
            for rows in np.array_split(output_rows, n_pieces):
                n_rows_done += len(rows)
                progress.report(f"Classified {n_rows_done:,} rows")
                piece = Predictions(self._model, predictions.node[rows])
                added_columns = self._make_added_columns(piece, frame.take(rows))
                yield ClassifiedBatch(self._passed.cells(batch, rows), added_columns)

    @property
    def counts(self) -> dict[Value, float]:
        """Return a dictionary from each predicted class to the number of rows that this object has
        given that class so far.
        """
        rows_by_label = np.bincount(self._model.label, self._rows_ending_at_node).tolist()
        predicted = {label: n_rows for label, n_rows in enumerate(rows_by_label) if n_rows}
        return self._model.named_counts(predicted)

    def notes(self) -> Iterator[str]:
        """Yield messages for the user about the table that this object has classified so far. For
        example, they report values for which the tree has no branch, or a column that is
        distributed very differently than in training.
        """
        for name, output_name in self._output_name.items():
            if output_name != name:
                yield (
                    f"The table already has a column named {quote(name)}, so the new column is "
                    f"named {quote(output_name)}."
                )
        yield from dict.fromkeys(self._table.notes)  # Several batches may give the same note.
        yield from self._unseen_values.notes()
        if warning := warn_of_shifted_column(self._model, self._rows_ending_at_node):
            yield warning

    def _make_added_columns(
        self, predictions: Predictions, frame: Frame
    ) -> list[RawColumn | Array]:
        """Return a list of the columns to add to the output for some classified rows, whose input
        data is in `frame`. The first is the predicted class. If this object was asked for them, it
        is followed by the probability of each class, the number of the row's leaf, and a text that
        explains the prediction.
        """
        model = self._model
        labels = predictions.label
        columns: list[RawColumn | Array] = [RawColumn(list(model.schema.classes), labels)]
        if self._extra_columns.proba:
            columns.extend(np.ascontiguousarray(predictions.probabilities().T))
        if self._extra_columns.segment:
            columns.append(model.tree.segment[predictions.node])
        if self._explainer:
            reasons = self._explainer.reasons(predictions, frame)
            endings = self._reason_endings
            texts: list[Value] = [
                reason + endings[label] for reason, label in zip(reasons, labels.tolist())
            ]
            columns.append(RawColumn(texts, np.arange(len(labels))))
        return columns


def batches_to_classify(
    table: TableFile, model: Model, reading: ReadOptions
) -> Iterator[tuple[Batch, Frame]]:
    """Read a table file in chunks of rows, and yield each chunk in two forms: as it was read, for
    copying to the output, and converted to the input that `model` takes. `reading` holds the
    options for reading the file.

    A table with no rows gives one empty frame, so that the output still gets a header.
    """
    try:
        yield from Examples(table, model.schema, model.tree.tested_columns, reading)
    except NoRows:
        row_of_missing_values = Batch([RawColumn.of([None])] * len(table.names))
        padded_table = replace(table, batches=lambda: iter([row_of_missing_values]))
        _, frame = next(batches_to_classify(padded_table, model, reading))
        yield row_of_missing_values, frame.take(np.arange(0))


def _added_column_names(model: Model, extra_columns: ExtraColumns) -> Iterator[str]:
    """Yield the names of the columns that `id3 predict` adds to a table, such as "prediction"."""
    yield "prediction"
    if extra_columns.proba:
        yield from (f"p({label})" for label in model.schema.classes)
    if extra_columns.segment:
        yield "segment"
    if extra_columns.reason:
        yield "reason"


def _make_unique(name: str, used_names: Sequence[str]) -> str:
    """Return `name`, or if it is in `used_names`, the first unused of name_2, name_3 and so on."""
    candidate = name
    number = 1
    while candidate in used_names:
        number += 1
        candidate = f"{name}_{number}"
    return candidate


def _describe_threshold_by_class(model: Model, extra_columns: ExtraColumns) -> list[str]:
    """Return a list with one phrase for each class, for use when that class is predicted with the
    probability threshold in `extra_columns`. For example, the positive class Yes gets "; p(Yes)
    reaches the threshold of 0.3", and every other class gets "; p(Yes) is below the threshold of
    0.3".

    The phrase is added to the end of the explanation of a row's prediction.
    """
    classes = model.schema.classes
    positive = model.positive_label(extra_columns.positive)
    name = show(classes[positive])
    threshold = extra_columns.threshold
    phrases = [f"; p({name}) is below the threshold of {threshold}"] * len(classes)
    phrases[positive] = f"; p({name}) reaches the threshold of {threshold}"
    return phrases
