"""Classifies the calculator's table of new rows, as `id3 predict` does."""

import io

from id3.data.columns.raw import RawColumn
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.evaluation.batch_prediction import BatchPrediction, ExtraColumns, batches_to_classify
from id3.export.predictions import PassedColumns, write_csv
from id3.model.model import Model
from id3.model.new_rows.tables import open_examples
from id3.support.display import show_percent
from id3.web.submitted_form import submitted_table, submitted_training_job

# Both limits were chosen by judgement, to keep the table on the page readable.
_MAX_PREVIEW_ROWS = 100
_MAX_CLASSES_WITH_PROBABILITIES = 20


class ClassifiedRows:
    """A table of new rows with their predictions, to preview on the page or to download."""

    def __init__(self, model: Model, source: Source, read_options: ReadOptions) -> None:
        """Read a table of new rows, and classify every row with the model."""
        table = open_examples(source, model.schema, read_options)
        self._batches = list(batches_to_classify(table, model, read_options))
        self.n_rows = sum(frame.n_rows for _, frame in self._batches)
        if not self.n_rows:
            raise table.no_rows()
        has_few_classes = len(model.schema.classes) <= _MAX_CLASSES_WITH_PROBABILITIES
        extra_columns = ExtraColumns(proba=has_few_classes, reason=True)
        input_columns = PassedColumns(table, (), False)
        self._prediction = BatchPrediction(model, table, input_columns, extra_columns)
        # Every batch is classified, so that the counts and notes cover all the rows.
        self._preview, *_ = self._prediction.classify_batches(self._batches, _MAX_PREVIEW_ROWS)
        self.input_names = self._prediction.kept_names
        self.result_names = self._prediction.added_names
        self.predicted_counts = self._prediction.counts
        self.notes = list(self._prediction.notes())

    def preview_rows(self) -> list[tuple[object, ...]]:
        """Return a list with a tuple of cells for each of the first 100 classified rows, to show on
        the web page. Each tuple has the prediction columns first, and then the row's own cells.

        The prediction comes first because a wide table would push it out of sight.
        """
        columns = []
        for column in (*self._preview.added, *self._preview.kept):
            if isinstance(column, RawColumn):
                columns.append(column.listed().cells())
            else:
                columns.append([show_percent(probability, 1) for probability in column])
        return list(zip(*columns))

    def as_csv(self) -> bytes:
        """Return all the new rows and their predictions as the contents of a CSV file."""
        file = io.BytesIO()
        batches = self._prediction.classify_batches(self._batches)
        write_csv(file, self._prediction.names, batches, False, False)
        return file.getvalue()


def classify_submitted_rows() -> ClassifiedRows:
    """Fit a tree to the training table in the current web request, and classify the request's table
    of new rows. Return a ClassifiedRows object with those rows and their predictions.
    """
    model = submitted_training_job().train()
    with submitted_table("rows") as (source, read_options):
        return ClassifiedRows(model, source, read_options)
