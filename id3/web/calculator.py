"""The calculator's routes. Each request brings its own tables, and nothing is kept afterwards.

A JSON response has `ok`. Its `html` maps the id of an element of the page to new contents.
"""

import io
from dataclasses import replace
from http import HTTPStatus
from typing import Any

import flask

from id3.core.options import Options
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.read_options import ReadOptions
from id3.evaluation.column_descriptions import column_warnings
from id3.evaluation.sizes import measure_sizes
from id3.evaluation.training_job import TrainingJob
from id3.export.sql.dialects import DIALECTS
from id3.model.outline.writing import outline_with
from id3.support import limits
from id3.support.display import show
from id3.support.errors import InputError
from id3.web.changes import explain_unsplit_leaves, outline_lines_for_change
from id3.web.column_roles import ROLE_CAPTIONS, render_column_roles
from id3.web.controls import CONTROLS, controls_for
from id3.web.downloads import FILE_CREATORS, create_file
from id3.web.new_rows import classify_submitted_rows
from id3.web.pages import read_static_file, render_template
from id3.web.submitted_form import TABLE_TITLES, has_table, submitted_training_job, submitted_view

calculator = flask.Blueprint("calculator", __name__)

TOO_LARGE_MESSAGE = (
    f"The table is too large. The calculator accepts up to {limits.UPLOAD_BYTES // 2**20} MB. "
    "For a larger table, install id3 and use the command id3 report."
)


@calculator.get("/")
def start_page() -> str:
    """Return the HTML of the web calculator's main page, which has the play-tennis table as its
    example.
    """
    return render_template(
        "calculator.html",
        example=read_static_file("play-tennis.csv"),
        controls=CONTROLS,
        option_groups={"The tree": Options.declared(), "The columns": ColumnChoices.declared()},
        reading_controls={name: controls_for(ReadOptions, name).values() for name in TABLE_TITLES},
        dialects=DIALECTS,
        roles=ROLE_CAPTIONS,
        max_upload_bytes=limits.UPLOAD_BYTES,
        too_large_message=TOO_LARGE_MESSAGE,
    )


@calculator.post("/results")
def results() -> flask.Response:
    """Fit a tree to the table in the current web request, and return a JSON response for the page
    to show. The response has HTML for the results, the warnings and the list of columns, and the
    items for the page's menus.
    """
    if not has_table("table"):
        return flask.jsonify(ok=False, html={})
    view = submitted_view()
    schema = view.model.schema
    notes = [
        *view.job.notes,
        *view.calculation.fit.notes,
        *column_warnings(schema, view.job.options),
    ]
    html = {
        "results": render_template("view.html", view=view),
        "results-messages": _render_notes(notes, "table"),
        "columns": render_column_roles(view, notes),
    }
    menus = {
        "columns": list(flask.g.column_names),
        "classes": [show(label) for label in schema.classes],
    }
    unsplit_leaves = explain_unsplit_leaves(view.calculation)
    return flask.jsonify(ok=True, html=html, menus=menus, unsplitLeaves=unsplit_leaves)


@calculator.post("/sizes")
def size_curve() -> flask.Response:
    """Cross-validate trees with different numbers of leaves on the table in the current web
    request. Return a JSON response with the HTML of a chart of accuracy against the number of
    leaves.
    """
    job = submitted_training_job()
    curve = render_template(
        "size_curve.html",
        sizes=measure_sizes(job),
        current_leaves=job.options.max_leaf_nodes,
        is_calculator=True,
    )
    return flask.jsonify(ok=True, html={"sizes": curve})


@calculator.post("/change")
def change_node() -> flask.Response:
    """Apply the user's edit of one tree node, which is described in the current web request. Return
    a JSON response with the new outline: indented text that lists the splits that the user has set
    by hand.
    """
    job = submitted_training_job()
    fitted = job.fit_result
    form = flask.request.form
    try:
        all_nodes = range(fitted.model.tree.node_count)
        node = all_nodes[int(form["node"])]
        outline = outline_with(fitted, node, outline_lines_for_change(form, fitted.model.schema))
    except (ValueError, IndexError, TypeError):
        message = "This change does not fit the tree. Press Calculate, and try again."
        flask.abort(HTTPStatus.BAD_REQUEST, message)
    # Fitting now refuses an impossible change while the old tree is still on the page.
    options = replace(job.options, outline=outline or None, root=None)
    TrainingJob.of(job.table, options, job.validation).train()
    return flask.jsonify(ok=True, outline=outline)


@calculator.post("/predictions")
def predictions() -> flask.Response:
    """Fit a tree to the training table in the current web request, and classify the request's table
    of new rows. Return a JSON response with the HTML of the predictions and of any warnings.
    """
    if not (has_table("table") and has_table("rows")):
        return flask.jsonify(ok=False, html={})
    rows = classify_submitted_rows()
    html = {
        "predictions": render_template("predictions.html", rows=rows),
        "predictions-messages": _render_notes(rows.notes, "rows"),
    }
    return flask.jsonify(ok=True, html=html)


@calculator.post("/download/<name>")
def download(name: str) -> flask.Response:
    """Return an HTTP response that downloads the file `name`, such as "tree.svg". The file is
    created from the tables and options in the current web request. An unknown name gives status
    404.
    """
    if name not in FILE_CREATORS:
        flask.abort(HTTPStatus.NOT_FOUND)
    return flask.send_file(io.BytesIO(create_file(name)), as_attachment=True, download_name=name)


def _render_notes(notes: list[str], table: str) -> str:
    """Return a list of messages as HTML, in which each option that they suggest is a button.
    `table` is the form field of the table that they are about, such as "table" or "rows".
    """
    return render_template("messages.html", error=None, notes=notes, table=table)


def error_response(message: str) -> flask.Response:
    """Return a JSON response that makes the page show an error message instead of results.

    If the table's header was read, the response also lists the columns, so that the user can
    correct their roles.
    """
    table = flask.g.get("table_being_read", "table")
    error = render_template("messages.html", error=message, notes=[], table=table)
    response: dict[str, Any] = {"ok": False, "error": error, "html": {}}
    if "column_names" in flask.g and flask.request.endpoint == "calculator.results":
        response["html"] = {"columns": render_column_roles(None, [message])}
        response["menus"] = {"columns": list(flask.g.column_names)}
    return flask.jsonify(response)


@calculator.errorhandler(InputError)
def _respond_to_input_error(error: InputError) -> flask.Response:
    """Return a mistake in the user's table or options as a JSON message, with status 200.

    Such a mistake is an ordinary event, and the browser would log an error status as a failure.
    """
    return error_response(error.message)
