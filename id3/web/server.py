"""The calculator. Each request brings its own table, and nothing is kept between requests."""

import io
import socket
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any

import flask
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from id3.export.graphviz import export_graphviz
from id3.export.json import to_json
from id3.options import Options
from id3.reading.opening import open_table
from id3.reading.source import ReadOptions, Source
from id3.reading.training_table import ColumnChoices, read_training_table
from id3.support import limits
from id3.support.errors import InputError, quote
from id3.tables.dataset import TrainingTable
from id3.training.fitting import train
from id3.web.pages import fill, report_page, static
from id3.web.view import make_view

HOST, USUAL_PORT = "127.0.0.1", 8313


class _Request(flask.Request):
    def _get_file_stream(self, *_: Any, **__: Any) -> IO[bytes]:
        return io.BytesIO()  # Werkzeug would put a large upload on disk


class _QuietHandler(WSGIRequestHandler):
    def log_request(self, *_: Any) -> None:
        pass


def listen(port: int | None) -> BaseWSGIServer:
    try:
        listener = socket.create_server((HOST, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        raise InputError(
            f"Cannot listen on port {port}: {error.strerror}. Choose another --port."
        ) from None
    with listener:
        port = listener.getsockname()[1]
        return make_server(
            HOST, port, create_app(), True, request_handler=_QuietHandler, fd=listener.fileno()
        )


def create_app() -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    app.request_class = _Request
    app.config.update(
        MAX_CONTENT_LENGTH=limits.UPLOAD_BYTES,
        MAX_FORM_MEMORY_SIZE=limits.UPLOAD_BYTES,
        TRUSTED_HOSTS=[HOST, "localhost"],
    )
    app.before_request(_refuse_other_sites)
    app.after_request(_add_headers)
    app.register_error_handler(InputError, lambda error: _refusal(str(error), 422))
    app.register_error_handler(HTTPException, _http_refusal)
    app.add_url_rule("/", view_func=_calculator)
    app.add_url_rule("/", view_func=_results, methods=["POST"])
    app.add_url_rule(
        "/download/<any(svg, png, json, html):ending>", view_func=_download, methods=["POST"]
    )
    return app


def _calculator() -> str:
    example = static("play-tennis.csv")
    table = read_training_table(
        Source.of_bytes("the table", example.encode()), ColumnChoices(), ReadOptions()
    )
    names = [*table.frame.names_or_positions(), table.target]
    view = make_view(table, Options(), 3)
    return fill(
        "calculator.html", example=example, names=names, view=view, limit=limits.UPLOAD_BYTES
    )


def _results() -> flask.Response:
    table = _table()
    view = make_view(table, _options(), _digits())
    return flask.jsonify(names=flask.g.names, notes=table.notes, html=fill("view.html", view=view))


def _download(ending: str) -> flask.Response:
    table, options = _table(), _options()
    if ending == "html":
        data = report_page(table, options, _digits()).encode()
    else:
        model = train(table.encode(options), options)
        data = (
            to_json(model)
            if ending == "json"
            else export_graphviz(model, digits=_digits()).pipe(ending)
        )
    return flask.send_file(io.BytesIO(data), as_attachment=True, download_name=f"tree.{ending}")


def _table() -> TrainingTable:
    form, upload = flask.request.form, flask.request.files.get("file")
    reading = ReadOptions(
        delimiter=form.get("delimiter") or None,
        encoding=form.get("encoding") or None,
        header={"yes": True, "no": False}.get(form.get("header", "")),
        skip_lines=_whole("skip_lines", 10**6) or 0,
        sheet=form.get("sheet") or None,
        decimal=form.get("decimal") or None,
        case=form.get("case") or None,
    )
    if upload and upload.filename:
        source = Source.of_bytes(quote(upload.filename), upload.read())
    else:
        source = Source.of_bytes("The table", form.get("table", "").encode())
        reading = replace(reading, encoding="utf-8")
    with source.open() as stream:
        if len(stream.read(10 * limits.UPLOAD_BYTES + 1)) > 10 * limits.UPLOAD_BYTES:
            raise RequestEntityTooLarge
    flask.g.names = names = open_table(source, reading).names
    # The class chosen for the last table means nothing for a new one.
    target = form.get("target") if form.get("target") in names else None
    named = (
        [form[role]] if form.get(role) else [] for role in ("ignore", "categorical", "numeric")
    )
    return read_training_table(source, ColumnChoices(target, *named), reading)


def _options() -> Options:
    form = flask.request.form
    chosen = Options(form.get("criterion", "gain"), form.get("split", "multiway"), "prune" in form)
    return replace(chosen, max_depth=_whole("max_depth", 10**6))


def _digits() -> int:
    digits = _whole("digits", 15)
    return 3 if digits is None else digits


def _whole(field: str, most: int) -> int | None:
    text = flask.request.form.get(field, "").strip()
    with suppress(ValueError):
        if not text or 0 <= int(text) <= most:
            return int(text) if text else None
    raise InputError(f"{field.replace('_', ' ')} must be a whole number from 0 to {most:,}.")


def _refuse_other_sites() -> None:
    """Any page in the user's browser can post to 127.0.0.1, but must say where it is from."""
    origin = flask.request.headers.get("Origin")
    if origin is not None and origin != flask.request.host_url.rstrip("/"):
        flask.abort(403, "Requests from other sites are refused.")


def _add_headers(response: flask.Response) -> flask.Response:
    response.headers["Cache-Control"] = "no-store"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["X-Frame-Options"] = "DENY"
    return response


def _http_refusal(error: HTTPException) -> tuple[flask.Response, int]:
    if isinstance(error, RequestEntityTooLarge):
        limit = limits.UPLOAD_BYTES // 2**20
        return _refusal(f"The calculator takes up to {limit} MB. For more, use id3 report.", 413)
    return _refusal(error.description or error.name, error.code or 500)


def _refusal(message: str, status: int) -> tuple[flask.Response, int]:
    # A mistake in the table is an ordinary answer to the page; an error status would be logged.
    status = 200 if status == 422 and flask.request.path == "/" else status
    return flask.jsonify(error=message, names=flask.g.get("names")), status
