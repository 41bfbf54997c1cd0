"""The calculator's answers. Each request brings its own tables, and nothing is kept."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import flask
from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import RequestEntityTooLarge

from id3.calculations.records import calculate_tree
from id3.calculations.writer import write_steps
from id3.core.options import Options
from id3.data.columns.raw import RawColumn
from id3.data.files.opening import open_table
from id3.data.files.source import ReadOptions, Source
from id3.data.files.training_table import ColumnChoices, read_training_table
from id3.evaluation.batch_prediction import BatchPrediction, ExtraColumns, batches_to_classify
from id3.evaluation.sizes import measure_sizes
from id3.evaluation.summary import column_notes
from id3.evaluation.training_job import TrainingJob
from id3.export.dialects import DIALECTS
from id3.export.document import RENDERERS, with_suggestions_formatted
from id3.export.predictions import PassedColumns, write_csv
from id3.export.python import export_python
from id3.export.sql import export_sql
from id3.export.text import export_rules, export_text, outline_with
from id3.model.examples import open_examples
from id3.model.fitting import fit
from id3.model.model import Model
from id3.model.model_file import to_json
from id3.support import limits
from id3.support.display import show, show_percent
from id3.support.errors import InputError, Message, quote
from id3.web.changes import explain_stops, lines_of_change
from id3.web.controls import CONTROLS, Display, controls_of, in_words, read_form
from id3.web.pages import fill, report_of, static
from id3.web.view import WORKING_FILES, View

calculator = flask.Blueprint("calculator", __name__)

_ROWS_SHOWN = 100
_CLASSES_WITH_PROBABILITIES = 20
_TABLES = {
    "table": "The table",
    "validation": "The validation table",
    "rows": "The table of new rows",
}
# What a column's card can make of it. A column has one of these at most.
_ROLES = {
    "categorical": "categories",
    "numeric": "numbers",
    "ignore": "leave out",
    "weight": "the rows' weights",
    "count": "counts of rows",
    "group": "keeps rows together",
    "target": "the class",
}
_DOWNLOADS: dict[str, Callable[[], str | bytes]] = {
    "report.html": lambda: report_of(_view(is_report=True)),
    "tree.svg": lambda: _view().drawing.picture.pipe("svg"),
    "tree.png": lambda: _view().drawing.picture.pipe("png"),
    "tree.json": lambda: to_json(_view().findings.model),
    "rules.txt": lambda: export_rules(_model()),
    "outline.txt": lambda: _outline(_training_job()),
    "tree.py": lambda: export_python(_model()),
    "tree.sql": lambda: export_sql(_model(), flask.request.form.get("dialect", "sqlite")),
    "predictions.csv": lambda: _new_rows(_model()).as_csv(),
}


@calculator.get("/")
def page() -> str:
    return fill(
        "calculator.html",
        example=static("play-tennis.csv"),
        controls=CONTROLS,
        groups={"The tree": Options.declared(), "The columns": ColumnChoices.declared()},
        reading={table: controls_of(ReadOptions, table).values() for table in _TABLES},
        dialects=DIALECTS,
        roles=_ROLES,
        limit=limits.UPLOAD_BYTES,
    )


@calculator.post("/results")
def results() -> flask.Response:
    if not _is_given("table"):
        return flask.jsonify(ok=False, html={})
    view = _view()
    schema = view.model.schema
    notes = [*view.job.notes, *view.calculation.fit.notes, *column_notes(schema, view.job.options)]
    html = {
        "results": fill("view.html", view=view),
        "results-messages": fill("messages.html", error=None, notes=notes, table="table"),
        "columns": _columns(view, notes),
    }
    offers = {"columns": list(flask.g.names), "classes": list(map(show, schema.classes))}
    return flask.jsonify(ok=True, html=html, offers=offers, stops=explain_stops(view.calculation))


@calculator.post("/sizes")
def sizes() -> flask.Response:
    job = _training_job()
    in_use = job.options.max_leaf_nodes
    curve = fill("curve.html", sizes=measure_sizes(job), in_use=in_use, has_controls=True)
    return flask.jsonify(ok=True, html={"sizes": curve})


@calculator.post("/change")
def change() -> flask.Response:
    """The outline that results from one change at one node."""
    job = _training_job()
    fitted = fit(job.dataset, job.options, job.validation)
    schema = fitted.model.schema
    try:
        node = range(fitted.model.tree.node_count)[int(flask.request.form["node"])]
        outline = outline_with(fitted, node, lines_of_change(flask.request.form, schema))
    except (ValueError, IndexError, TypeError):
        flask.abort(400, "That is no change to this tree.")
    # A change that cannot be made is refused here, where the tree is still on the page.
    options = replace(job.options, outline=outline or None, root=None)
    TrainingJob.of(job.table, options, job.validation).train()
    return flask.jsonify(ok=True, outline=outline)


class NewRows:
    """A second table, classified as `id3 predict` does."""

    def __init__(self, model: Model, source: Source, reading: ReadOptions) -> None:
        table = open_examples(source, model.schema, reading)
        self._parts = list(batches_to_classify(table, model, reading))
        self.n_rows = sum(frame.n_rows for _, frame in self._parts)
        if not self.n_rows:
            raise table.no_rows()
        wanted = ExtraColumns(len(model.schema.classes) <= _CLASSES_WITH_PROBABILITIES, reason=True)
        answers = self._answers = BatchPrediction(
            model, table, PassedColumns(table, (), False), wanted
        )
        self._first, *_ = answers.classified(self._parts, _ROWS_SHOWN)
        self.kept_names = answers.kept_names
        self.added_names = answers.added_names
        self.counts = answers.counts
        self.notes = list(answers.notes())

    def first_rows(self) -> list[tuple[object, ...]]:
        """The answers and then the cells, as a wide table would push the answers out of sight."""
        columns = (
            each.listed().cells()
            if isinstance(each, RawColumn)
            else [show_percent(p, 1) for p in each]
            for each in (*self._first.added, *self._first.kept)
        )
        return list(zip(*columns))

    def as_csv(self) -> bytes:
        batches = self._answers.classified(self._parts)
        write_csv(file := io.BytesIO(), self._answers.names, batches, False, False)
        return file.getvalue()


@calculator.post("/predictions")
def predictions() -> flask.Response:
    if not (_is_given("table") and _is_given("rows")):
        return flask.jsonify(ok=False, html={})
    rows = _new_rows(_model())
    html = {
        "predictions": fill("predictions.html", rows=rows),
        "predictions-messages": fill("messages.html", error=None, notes=rows.notes, table="rows"),
    }
    return flask.jsonify(ok=True, html=html)


@calculator.post("/download/<name>")
def download(name: str) -> flask.Response:
    if name in WORKING_FILES:
        data: str | bytes = _steps(WORKING_FILES[name])
    else:
        data = (_DOWNLOADS.get(name) or flask.abort(404))()
    if isinstance(data, str):  # as the commands write text
        data = (data.removesuffix("\n") + "\n").encode(errors="backslashreplace")
    return flask.send_file(io.BytesIO(data), as_attachment=True, download_name=name)


def refusal(message: str) -> flask.Response:
    """A message in place of an answer, with the columns if the table was read that far."""
    error = fill("messages.html", error=message, notes=[], table=flask.g.get("reading", "table"))
    answer: dict[str, Any] = {"ok": False, "error": error, "html": {}}
    if "names" in flask.g and flask.request.endpoint == "calculator.results":
        answer["html"] = {"columns": _columns(None, [message])}
        answer["offers"] = {"columns": list(flask.g.names)}
    return flask.jsonify(answer)


def _columns(view: View | None, messages: list[str]) -> str:
    """Return the HTML of the cards that show how each column was read."""
    form = flask.request.form
    asked = {name: role for role in _ROLES for name in form.get(role, "").splitlines()}
    read_as = {show(each.name): each for each in view.model.schema.columns} if view else {}
    return fill(
        "columns.html",
        names=list(flask.g.names),
        roles=_ROLES,
        asked=asked,
        read_as=read_as,
        view=view,
        need_attention=_columns_in_doubt(messages),
    )


def _columns_in_doubt(messages: list[str]) -> set[str]:
    """Return the columns for which a note or an error suggests another role."""
    suggestions = (
        suggestion for message in messages for suggestion in Message(message).suggestions
    )
    roles = (suggestion for suggestion in suggestions if suggestion.option in _ROLES)
    return {show(suggestion.value) for suggestion in roles if isinstance(suggestion.value, str)}


def _asked(group: type[Any]) -> Any:
    return read_form(group, flask.request.form, names=flask.g.names)


def _training_job() -> TrainingJob:
    with _reading("table") as (source, reading):
        # A control holds a name as it is shown, since it could not hold a line break.
        flask.g.names = {show(name): name for name in open_table(source, reading).names}
        choices = _asked(ColumnChoices)
        table = read_training_table(source, choices, reading)
    job = TrainingJob.of(table, _asked(Options))
    if not _is_given("validation"):
        return job
    with _reading("validation") as (source, reading):
        return job.pruned_on(source, reading, choices.weight, choices.count)


def _view(is_report: bool = False) -> View:
    return View(_training_job(), _asked(Display), is_report)


def _steps(form: str) -> str:
    """What `id3 steps` prints."""
    job = _training_job()
    calculation = calculate_tree(job.dataset, job.options, job.validation)
    return RENDERERS[form](
        with_suggestions_formatted(write_steps(calculation, _asked(Display).digits), in_words)
    )


def _model() -> Model:
    return _training_job().train()


def _outline(job: TrainingJob) -> str:
    """Return the user's outline or, if the tree is unchanged, the whole tree as an outline."""
    return job.options.outline or export_text(job.train())


def _new_rows(model: Model) -> NewRows:
    with _reading("rows") as (source, reading):
        return NewRows(model, source, reading)


def _is_given(table: str) -> bool:
    request = flask.request
    return bool(request.files.get(f"{table}-file") or request.form.get(table, "").strip())


def _content_of(upload: FileStorage) -> bytes:
    """Return the whole of an uploaded file, even if this request has already read it."""
    upload.stream.seek(0)
    return upload.stream.read()


@contextmanager
def _reading(table: str) -> Iterator[tuple[Source, ReadOptions]]:
    """One of the form's tables. After a mistake, `g.reading` says whose controls can cure it."""
    flask.g.reading = table
    reading = read_form(ReadOptions, flask.request.form, table)
    if upload := flask.request.files.get(f"{table}-file"):
        source = Source.of_bytes(quote(upload.filename), _content_of(upload))
    else:
        source = Source.of_bytes(_TABLES[table], flask.request.form.get(table, "").encode())
        reading = replace(reading, encoding="utf-8")
    with source.open() as stream:
        if len(stream.read(10 * limits.UPLOAD_BYTES + 1)) > 10 * limits.UPLOAD_BYTES:
            raise RequestEntityTooLarge
    yield source, reading
    del flask.g.reading


@calculator.errorhandler(InputError)
def _mistake(error: InputError) -> flask.Response:
    # This is an ordinary answer to the page; with an error status, the browser would log it.
    return refusal(error.message)
