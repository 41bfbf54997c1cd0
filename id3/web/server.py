"""The calculator's server, which answers only this machine's own page."""

import io
import socket
from typing import Any

import flask
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.formparser import FormDataParser
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from id3.support import limits
from id3.support.errors import InputError, Suggestion
from id3.web.calculator import calculator, refusal

HOST, USUAL_PORT = "127.0.0.1", 8313


class _Request(flask.Request):
    def make_form_data_parser(self) -> FormDataParser:
        parser = super().make_form_data_parser()
        parser.stream_factory = lambda *_, **__: io.BytesIO()  # or a large upload goes to disk
        return parser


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
            f"Cannot listen on port {port}: {error.strerror}. Choose another with ",
            Suggestion("port"),
            ".",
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
    app.register_error_handler(HTTPException, _http_refusal)
    app.register_blueprint(calculator)
    return app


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
        return refusal(f"The calculator takes up to {limit} MB. For more, use id3 report."), 413
    return refusal(error.description or error.name), error.code or 500
