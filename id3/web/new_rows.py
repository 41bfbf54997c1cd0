"""Classifying a table of new rows for the calculator, as `id3 predict` does."""

import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from id3.export.answers import Answers, note_on_stopping
from id3.export.predictions import Classified, Passed, write_csv
from id3.model import Model
from id3.predictor import predict
from id3.reading.examples import Examples, open_examples
from id3.reading.source import ReadOptions, Source
from id3.tables.raw import RawColumn

_ROWS_SHOWN = 100
_CLASSES_WITH_PROBABILITIES = 20


class NewRows:
    def __init__(self, model: Model, source: Source, reading: ReadOptions) -> None:
        schema, table = model.schema, open_examples(source, model.schema, reading)
        examples = Examples(table, schema, model.tree.tested_columns, reading)
        self._parts = [(batch, frame, predict(model, frame)) for batch, frame in examples]
        self._passed = Passed(table, (), False)
        proba = len(schema.classes) <= _CLASSES_WITH_PROBABILITIES
        self._answers = Answers(model, proba, True, None, None)
        self.kept_names = self._passed.names
        self.added_names = self._answers.names_beside(self.kept_names)

        labels: Counter[int] = Counter()
        stopped: Counter[str] = Counter()
        for *_, predictions in self._parts:
            labels.update(predictions.label.tolist())
            stopped.update(predictions.stopped_early())
        self.n_rows, self.counts = labels.total(), model.named_counts(dict(labels))
        self.notes = list(dict.fromkeys(table.notes))
        if stopped:
            self.notes.append(note_on_stopping(stopped))

    def first_rows(self) -> list[tuple[object, ...]]:
        """The answers and then the cells, as a wide table would push the answers out of sight."""
        kept, added = next(self._classified(_ROWS_SHOWN))
        columns = (
            each.listed().cells() if isinstance(each, RawColumn) else [f"{p:.1%}" for p in each]
            for each in (*added, *kept)
        )
        return list(zip(*columns))

    def as_csv(self) -> bytes:
        names = [*self.kept_names, *self.added_names]
        write_csv(file := io.BytesIO(), names, self._classified(self.n_rows), False, False)
        return file.getvalue()

    def _classified(self, most: int) -> Iterator[Classified]:
        for batch, frame, predictions in self._parts:
            rows = np.arange(min(frame.n_rows, most))
            some = replace(predictions, node=predictions.node[rows])
            added = self._answers.to(some, frame.take(rows))
            yield Classified(self._passed.cells(batch, rows), added)
