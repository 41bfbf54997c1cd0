"""Runs in the browser's worker, and passes the page's requests to the app that `id3 serve` runs."""

from pathlib import Path
from typing import Any

import flask
from jinja2 import ModuleLoader
from wasm_graphviz import graphviz
from werkzeug.test import Client

from id3.export import render
from id3.web.calculator import error_response
from id3.web.pages import templates
from id3.web.server import create_app


def render_svg(dot: str, image_format: str, layout: str = "dot") -> bytes:
    """Render DOT source as SVG with the browser's Graphviz, whichever format is requested.

    This Graphviz has no fonts, so it cannot make a PNG. The page converts the SVG instead.
    """
    # Graphviz estimates the width of text from one font name, and treats a list of fonts as Times.
    fonts = render.font_list(None)
    first = fonts.split(",")[0]
    svg = graphviz.layout(dot.replace(f'fontname="{fonts}"', f'fontname="{first}"'), "svg", layout)
    return svg.replace(f'font-family="{first}"', f'font-family="{fonts}"').encode()


render.render = render_svg
compiled_templates = Path(__file__).with_name("compiled_templates")
if compiled_templates.exists():  # They do not exist yet while the site is being built.
    templates.loader = ModuleLoader(compiled_templates)
app = create_app()
client = Client(app)


@app.errorhandler(MemoryError)
def respond_to_memory_error(error: MemoryError) -> flask.Response:
    """Return a JSON error response that says that the browser has too little memory."""
    return error_response(
        "This table needs more memory than a browser has. Install id3, and use id3 serve."
    )


def answer_request(
    address: str, content_type: str, body: Any
) -> tuple[int, list[tuple[str, str]], bytes]:
    """Post a JavaScript buffer to the calculator, and return the status, headers and content."""
    with client.post(f"/{address}", content_type=content_type, data=body.to_bytes()) as response:
        return response.status_code, list(response.headers), response.data
