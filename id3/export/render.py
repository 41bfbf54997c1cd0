"""DOT to SVG, PNG or PDF, by the Graphviz that comes inside pygraphviz."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from id3.support.errors import InputError

_LARGEST_BITMAP = 32_767  # pixels a side; Graphviz shrinks anything larger
_MOST_PIXELS = 60_000_000
_SHARP_DPI, _LEGIBLE_DPI = 144, 72
_graphviz_lock = threading.Lock()  # Graphviz keeps global state


class TooLargeForBitmap(InputError):
    pass


def render(dot: str, image_format: str) -> bytes:
    try:
        import pygraphviz
    except ImportError as error:
        raise InputError(
            f"Drawing needs system libraries that this machine lacks ({error}). On Debian or "
            "Ubuntu: apt-get install libx11-6 libxext6 libxrender1 libglib2.0-0 fonts-dejavu-core. "
            "A .dot file needs none of them."
        ) from None
    with _graphviz_lock, _silenced_stderr():
        graph = pygraphviz.AGraph(string=dot)
        if image_format == "png":
            layout = pygraphviz.AGraph(string=graph.draw(format="dot", prog="dot").decode())
            _, _, width, height = map(float, layout.graph_attr["bb"].split(","))
            graph = pygraphviz.AGraph(string=dot)
            graph.graph_attr["dpi"] = _dpi(width / 72 + 1, height / 72 + 1)
        return graph.draw(format=image_format, prog="dot")


def _dpi(inches_wide: float, inches_high: float) -> int:
    fits = _LARGEST_BITMAP / max(inches_wide, inches_high)
    dpi = int(min(_SHARP_DPI, fits, (_MOST_PIXELS / inches_wide / inches_high) ** 0.5))
    if dpi < _LEGIBLE_DPI:
        raise TooLargeForBitmap("The picture is too large for a PNG. Draw it as SVG or PDF.")
    return dpi


@contextmanager
def _silenced_stderr() -> Iterator[None]:
    """Fontconfig complains about newer configuration files straight to the descriptor."""
    sys.stderr.flush()
    original = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        os.dup2(original, 2)
        os.close(original)
