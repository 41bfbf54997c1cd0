"""Runs in the browser's worker, and puts the page's requests to the app that `id3 serve` runs."""

from pathlib import Path
from typing import Any

import flask
from jinja2 import ModuleLoader
from wasm_graphviz import graphviz
from werkzeug.test import Client

from id3.export import render
from id3.web.calculator import refusal
from id3.web.pages import templates
from id3.web.server import create_app


def draw(dot: str, image_format: str, layout: str = "dot") -> bytes:
    """Always SVG, as this Graphviz has no fonts. For a PNG, the page paints the SVG."""
    # It estimates how wide text is from a font's name, and takes a list of fonts for Times.
    fonts = render.font_list(None)
    first = fonts.split(",")[0]
    svg = graphviz.layout(dot.replace(f'fontname="{fonts}"', f'fontname="{first}"'), "svg", layout)
    return svg.replace(f'font-family="{first}"', f'font-family="{fonts}"').encode()


render.render = draw
if (compiled := Path(__file__).with_name("compiled_templates")).exists():  # not during the build
    templates.loader = ModuleLoader(compiled)
app = create_app()
client = Client(app)


@app.errorhandler(MemoryError)
def refuse_for_memory(error: MemoryError) -> flask.Response:
    return refusal("This needs more memory than a browser has. Install id3, and use id3 serve.")


def answer(address: str, content_type: str, body: Any) -> tuple[int, list[tuple[str, str]], bytes]:
    """The status, the headers and the content, for a body that is a JavaScript buffer."""
    with client.post(f"/{address}", content_type=content_type, data=body.to_bytes()) as response:
        return response.status_code, list(response.headers), response.data
