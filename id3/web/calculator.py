"""The calculator's answers. Each request brings its own tables, and nothing is kept."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import flask
from werkzeug.exceptions import RequestEntityTooLarge

from id3.export.dialects import DIALECTS
from id3.export.graphviz import export_graphviz
from id3.export.json import to_json
from id3.export.python import export_python
from id3.export.rules import export_rules
from id3.export.sql import export_sql
from id3.model import Model
from id3.options import Options
from id3.reading.labelled import labelled_batches
from id3.reading.opening import open_table
from id3.reading.source import ReadOptions, Source
from id3.reading.training_table import ColumnChoices, read_training_table
from id3.reports.summary import column_notes
from id3.support import limits
from id3.support.errors import InputError, quote
from id3.tables.dataset import TrainingTable
from id3.tables.raw import LabelledRows
from id3.training.fitting import train
from id3.web.controls import CONTROLS, Display, controls_of, read_form
from id3.web.new_rows import NewRows
from id3.web.pages import fill, report_of, static
from id3.web.view import View

calculator = flask.Blueprint("calculator", __name__)

_TABLES = {
    "table": "The table",
    "validation": "The validation table",
    "rows": "The table of new rows",
}
_EXPORTS: dict[str, Callable[[Model], Any]] = {
    "tree.svg": lambda model: export_graphviz(model, digits=_asked(Display).digits).pipe("svg"),
    "tree.png": lambda model: export_graphviz(model, digits=_asked(Display).digits).pipe("png"),
    "tree.json": to_json,
    "rules.txt": export_rules,
    "tree.py": export_python,
    "tree.sql": lambda model: export_sql(model, flask.request.form.get("dialect", "sqlite")),
    "predictions.csv": lambda model: _new_rows(model).as_csv(),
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
        limit=limits.UPLOAD_BYTES,
    )


@calculator.post("/results")
def results() -> flask.Response:
    if not _is_given("table"):
        return flask.jsonify(ok=False, html={})
    table, options, validation = _training()
    view = View(table, options, _asked(Display), validation)
    schema = view.model.schema
    notes = [*table.notes, *view.dataset.notes, *column_notes(schema, options)]
    html = {
        "results": fill("view.html", view=view, has_controls=True),
        "results-messages": fill("messages.html", error=None, notes=notes, table="table"),
        "columns": _columns(view),
    }
    offers = {"columns": flask.g.names, "classes": list(map(str, schema.classes))}
    return flask.jsonify(ok=True, html=html, offers=offers)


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
    if name == "report.html":
        table, options, validation = _training()
        data = report_of(View(table, options, _asked(Display), validation))
    else:
        data = (_EXPORTS.get(name) or flask.abort(404))(_model())
    data = data.encode(errors="backslashreplace") if isinstance(data, str) else data
    return flask.send_file(io.BytesIO(data), as_attachment=True, download_name=name)


def refusal(message: str) -> flask.Response:
    """A message in place of an answer, with the columns if the table was read that far."""
    error = fill("messages.html", error=message, notes=[], table=flask.g.get("reading", "table"))
    answer: dict[str, Any] = {"ok": False, "error": error, "html": {}}
    if "names" in flask.g and flask.request.endpoint == "calculator.results":
        answer |= {"html": {"columns": _columns(None)}, "offers": {"columns": flask.g.names}}
    return flask.jsonify(answer)


def _columns(view: View | None) -> str:
    form = flask.request.form
    roles = ("target", "weight", "categorical", "numeric", "ignore")
    asked = {name: role for role in roles for name in form.get(role, "").splitlines()}
    read_as = {column.name: column for column in view.model.schema.columns} if view else {}
    return fill("columns.html", names=flask.g.names, asked=asked, read_as=read_as, view=view)


def _asked(group: type[Any]) -> Any:
    return read_form(group, flask.request.form)


def _training() -> tuple[TrainingTable, Options, LabelledRows | None]:
    with _reading("table") as (source, reading):
        flask.g.names = open_table(source, reading).names
        choices = _asked(ColumnChoices)
        table = read_training_table(source, choices, reading)
    options = _asked(Options)
    if not _is_given("validation"):
        return table, options, None
    schema, notes = table.encode(options).schema, list(table.notes)
    with _reading("validation") as (source, reading):
        (rows,) = labelled_batches(
            source, schema, reading, notes, weight=choices.weight, as_one=True
        )
    return replace(table, notes=notes), options, rows


def _model() -> Model:
    table, options, validation = _training()
    return train(table.encode(options), options, validation)


def _new_rows(model: Model) -> NewRows:
    with _reading("rows") as (source, reading):
        return NewRows(model, source, reading)


def _is_given(table: str) -> bool:
    request = flask.request
    return bool(request.files.get(f"{table}-file") or request.form.get(table, "").strip())


@contextmanager
def _reading(table: str) -> Iterator[tuple[Source, ReadOptions]]:
    """One of the form's tables. After a mistake, `g.reading` says whose controls can cure it."""
    flask.g.reading = table
    reading = read_form(ReadOptions, flask.request.form, table)
    if upload := flask.request.files.get(f"{table}-file"):
        source = Source.of_bytes(quote(upload.filename), upload.read())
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
