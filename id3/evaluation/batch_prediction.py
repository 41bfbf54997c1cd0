"""Classifying a table of new rows: the columns that `predict` adds to it, and its notes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from operator import add
from typing import NamedTuple

import numpy as np

from id3.core.tree import LEAF
from id3.data.cells.values import Value
from id3.data.columns.raw import Frame, RawColumn
from id3.data.files.source import ReadOptions
from id3.data.files.table import Batch, NoRows, TableFile
from id3.evaluation.drift import note_on_a_shift
from id3.export.predictions import ClassifiedBatch, PassedColumns
from id3.model.examples import Examples
from id3.model.explain import Explainer
from id3.model.model import Model
from id3.model.predictor import Predictions, predict
from id3.support import progress
from id3.support.arrays import Array
from id3.support.display import show, show_by_column
from id3.support.errors import plural, quote

_CELLS_AT_ONCE = 2_000_000


class ExtraColumns(NamedTuple):
    """What to add beside the class. At a `threshold`, that is `positive` wherever so likely."""

    proba: bool = False
    segment: bool = False
    reason: bool = False
    positive: str | None = None
    threshold: float | None = None


class BatchPrediction:
    """Its counts and notes are those of the rows that have been classified so far."""

    def __init__(
        self, model: Model, table: TableFile, passed: PassedColumns, wanted: ExtraColumns
    ) -> None:
        self._verdicts = [""] * len(model.schema.classes)
        if wanted.threshold is not None:
            model = model.at_threshold(wanted.threshold, wanted.positive)
            self._verdicts = _verdicts(model, wanted)
        self._model = model
        self._table = table
        self._passed = passed
        self._wanted = wanted
        self._explainer = Explainer(model) if wanted.reason else None
        self._ended = np.zeros(model.tree.node_count, np.int64)
        self._fresh = {name: _unused(name, passed.names) for name in _names(model, wanted)}
        self.kept_names = passed.names
        self.added_names = list(self._fresh.values())
        self.names = [*self.kept_names, *self.added_names]

    def classified(
        self, parts: Iterable[tuple[Batch, Frame]], most: int | None = None
    ) -> Iterator[ClassifiedBatch]:
        """Every row is counted, but only the first `most` of each part are given."""
        done = 0
        step = _CELLS_AT_ONCE // len(self.names) + 1
        for batch, frame in parts:
            ends = predict(self._model, frame).node
            self._ended += np.bincount(ends, minlength=len(self._ended))
            given = np.arange(frame.n_rows)[:most]
            # A few rows at a time, as the probabilities of many classes would fill the memory.
            for rows in np.array_split(given, len(given) // step + 1):
                done += len(rows)
                progress.report(f"Classified {done:,} rows")
                added = self._answers(Predictions(self._model, ends[rows]), frame.take(rows))
                yield ClassifiedBatch(self._passed.cells(batch, rows), added)

    @property
    def counts(self) -> dict[Value, float]:
        rows = np.bincount(self._model.label, self._ended)
        return self._model.named_counts({label: n for label, n in enumerate(rows.tolist()) if n})

    def notes(self) -> Iterator[str]:
        model = self._model
        for name, fresh in self._fresh.items():
            if fresh != name:
                yield f"The table has its own {quote(name)}, so the new column is {quote(fresh)}."
        yield from dict.fromkeys(self._table.notes)
        stopped: Counter[str] = Counter()
        for node in np.flatnonzero(self._ended * (model.tree.feature != LEAF)).tolist():
            stopped[model.column_at(node).name] += self._ended.item(node)
        if stopped:
            yield (
                f"{plural(stopped.total(), 'row')} stopped early on an unseen value and took the "
                f"class of the node there. {show_by_column(dict(stopped.most_common()))}"
            )
        if shift := note_on_a_shift(model, self._ended):
            yield shift

    def _answers(self, predictions: Predictions, frame: Frame) -> list[RawColumn | Array]:
        model, labels = self._model, predictions.label
        columns: list[RawColumn | Array] = [RawColumn(list(model.schema.classes), labels)]
        if self._wanted.proba:
            columns.extend(np.ascontiguousarray(predictions.probabilities().T))
        if self._wanted.segment:
            columns.append(model.tree.segment[predictions.node])
        if self._explainer:
            reasons = self._explainer.reasons(predictions, frame)
            verdicts = map(self._verdicts.__getitem__, labels.tolist())
            columns.append(RawColumn(list(map(add, reasons, verdicts)), np.arange(len(labels))))
        return columns


def batches_to_classify(
    table: TableFile, model: Model, reading: ReadOptions
) -> Iterator[tuple[Batch, Frame]]:
    """Each batch with its frame. A table of no rows has one, so that the output has a header."""
    try:
        yield from Examples(table, model.schema, model.tree.tested_columns, reading)
    except NoRows:
        blank = Batch([RawColumn.of([None])] * len(table.names))
        padded = replace(table, batches=lambda: iter([blank]))
        _, frame = next(batches_to_classify(padded, model, reading))
        yield blank, frame.take(np.arange(0))


def _names(model: Model, wanted: ExtraColumns) -> Iterator[str]:
    yield "prediction"
    if wanted.proba:
        yield from (f"p({label})" for label in model.schema.classes)
    if wanted.segment:
        yield "segment"
    if wanted.reason:
        yield "reason"


def _unused(name: str, taken: Sequence[str]) -> str:
    """The name, numbered if the table has a column of its own by that name."""
    numbered = (f"{name}_{i}" if i > 1 else name for i in count(1))
    return next(each for each in numbered if each not in taken)


def _verdicts(model: Model, wanted: ExtraColumns) -> list[str]:
    """For each class, what a reason adds about the threshold."""
    classes = model.schema.classes
    positive = model.positive_label(wanted.positive)
    name = show(classes[positive])
    threshold = wanted.threshold
    verdicts = [f"; p({name}) is below the threshold of {threshold}"] * len(classes)
    verdicts[positive] = f"; p({name}) reaches the threshold of {threshold}"
    return verdicts
