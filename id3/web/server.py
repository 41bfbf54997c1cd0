"""The calculator's web server, which answers only its own page on this machine."""

import io
import socket
from http import HTTPStatus
from typing import Any

import flask
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.formparser import FormDataParser
from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from id3.support import limits
from id3.support.errors import InputError, Suggestion
from id3.web.calculator import TOO_LARGE_MESSAGE, calculator, error_response

HOST = "127.0.0.1"
DEFAULT_PORT = 8313
_ANY_FREE_PORT = 0


class _InMemoryRequest(flask.Request):
    """An HTTP request whose uploaded files are never written to disk."""

    def make_form_data_parser(self) -> FormDataParser:
        """Return a form parser that keeps uploaded files in memory, however large they are."""
        parser = super().make_form_data_parser()
        parser.stream_factory = lambda *_, **__: io.BytesIO()
        return parser


class _QuietHandler(WSGIRequestHandler):
    """A request handler that prints no log."""

    def log_request(self, *_: Any) -> None:
        """Do nothing, so that the terminal does not show a line for each HTTP request."""


def listen(port: int | None) -> BaseWSGIServer:
    """Open a port on this machine, and return the calculator's server, ready to be started.

    With no port given, use the default port, or any free port if the default is busy.
    """
    try:
        listener = socket.create_server((HOST, DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(_ANY_FREE_PORT)
        raise InputError(
            f"The calculator cannot use port {port}: {error.strerror}. Choose another port with ",
            Suggestion("port"),
            ".",
        ) from None
    with listener:
        _, opened_port = listener.getsockname()
        return make_server(
            HOST,
            opened_port,
            create_app(),
            threaded=True,
            request_handler=_QuietHandler,
            fd=listener.fileno(),
        )


def create_app() -> flask.Flask:
    """Return the calculator's Flask application, with its size limits and security checks."""
    app = flask.Flask(__name__, static_folder=None)
    app.request_class = _InMemoryRequest
    app.config.update(
        MAX_CONTENT_LENGTH=limits.UPLOAD_BYTES,
        MAX_FORM_MEMORY_SIZE=limits.UPLOAD_BYTES,
        TRUSTED_HOSTS=[HOST, "localhost"],
    )
    app.before_request(_refuse_other_sites)
    app.after_request(_add_security_headers)
    app.register_error_handler(HTTPException, _respond_to_http_error)
    app.register_blueprint(calculator)
    return app


def _refuse_other_sites() -> None:
    """Abort the request with status 403 if it was sent by a page from another website.

    Any page in the user's browser can post to 127.0.0.1, but the browser names the page's origin.
    """
    origin = flask.request.headers.get("Origin")
    if origin is not None and origin != flask.request.host_url.rstrip("/"):
        flask.abort(HTTPStatus.FORBIDDEN, "The calculator refuses requests from other sites.")


def _add_security_headers(response: flask.Response) -> flask.Response:
    """Add headers that stop a browser from caching or framing a response, or guessing its type."""
    response.headers["Cache-Control"] = "no-store"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["X-Frame-Options"] = "DENY"
    return response


def _respond_to_http_error(error: HTTPException) -> tuple[flask.Response, int]:
    """Return an HTTP error as a JSON message that the page can show, with the error's status."""
    if isinstance(error, RequestEntityTooLarge):
        message = TOO_LARGE_MESSAGE
    else:
        message = error.description or error.name
    return error_response(message), error.code or HTTPStatus.INTERNAL_SERVER_ERROR
