"""Turn DOT source into an SVG, PNG or PDF image, with the Graphviz that pygraphviz includes."""

import math
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import graphviz

from id3.export.drawing.colours import TEXT_COLOUR
from id3.export.drawing.fonts import check_fonts_cover, font_list
from id3.support.errors import InputError, quote
from id3.support.safe_write import PathLike, write_bytes

FORMATS = ("svg", "png", "pdf", "dot")
DEBIAN_PACKAGES = "libx11-6 libxext6 libxrender1 libglib2.0-0 libexpat1 fonts-dejavu-core"
POINTS_PER_INCH = 72

_MAX_PNG_SIDE = 32_767  # In pixels. Graphviz shrinks any image that is larger.
_MAX_PNG_PIXELS = 60_000_000  # Drawing this many pixels takes about 240 MB of memory.
_PREFERRED_DPI = 144  # Two pixels for each point look sharp on a high-resolution screen.
_MIN_DPI = 72  # With less than one pixel for each point, small text cannot be read.

_graphviz_lock = threading.Lock()  # Graphviz keeps global state, so it draws one graph at a time.


class TooLargeForBitmap(InputError):
    """The error for a picture that cannot fit in a PNG unless its text becomes unreadable."""


class Picture(graphviz.Digraph):
    """A Graphviz graph that can draw itself even if the `dot` program is not installed."""

    @classmethod
    def empty(cls, name: str, font: str | None, **graph_attributes: str) -> Self:
        """Return a new graph with no nodes, which has id3's font, text colour and margin.

        Its nodes will be drawn as their labels alone, and its own label will be at the top.
        """
        text_attributes = {"fontname": font_list(font), "fontcolor": TEXT_COLOUR}
        return cls(
            name,
            graph_attr=text_attributes | graph_attributes | {"pad": "0.2", "labelloc": "t"},
            node_attr=text_attributes | {"shape": "plain"},
        )

    def pipe(
        self, format: str | None = None, *_: Any, encoding: str | None = None, **__: Any
    ) -> Any:
        """Return the image in a format such as "svg", as bytes, or as text if given an encoding."""
        layout = self.graph_attr.get("layout", "dot")
        image = render(self.source, format or self.format, layout)
        return image.decode(encoding) if encoding else image

    def render(
        self,
        filename: Any = None,
        directory: Any = None,
        view: bool = False,
        *,
        format: str | None = None,
        outfile: Any = None,
        quiet_view: bool = False,
        **_: Any,
    ) -> str:
        """Save the image in a file, and return the file's path. The path is `outfile` if that is
        given, and otherwise `directory/filename.format`. With `view` or `quiet_view`, also open the
        file in a viewer.
        """
        stem = Path(directory or self.directory, filename or self.filename)
        path = Path(outfile or f"{stem}.{format or self.format}")
        write_bytes(path, self.pipe(path.suffix.removeprefix(".")))
        if view or quiet_view:
            graphviz.view(path, quiet=quiet_view)
        return str(path)

    def write(self, path: PathLike) -> None:
        """Save the picture as SVG, PNG, PDF or DOT, according to the file name's extension."""
        file_format = image_format(path)
        content = self.source.encode() if file_format == "dot" else self.pipe(file_format)
        write_bytes(path, content)


def image_format(path: PathLike) -> str:
    """Return "svg", "png", "pdf" or "dot" from a file name's extension, or raise InputError."""
    extension = Path(path).suffix.lower().removeprefix(".")
    if extension == "gv":
        return "dot"
    if extension not in FORMATS:
        raise InputError(
            f"A picture cannot be saved as {quote(path)}. "
            "Use a file name that ends in .svg, .png, .pdf or .dot."
        )
    return extension


def render(dot: str, image_format: str, layout: str = "dot") -> bytes:
    """Run Graphviz on DOT source, and return the bytes of the SVG, PNG or PDF image.

    `layout` is Graphviz's layout engine. With "nop2", each node stays where the source puts it.
    """
    try:
        from pygraphviz import AGraph
    except ImportError as error:
        raise InputError(
            f"Drawing needs system libraries that are not installed ({error}). On Debian or "
            f"Ubuntu, install them with: apt-get install {DEBIAN_PACKAGES}. You can also save "
            "the picture as a .dot file, which does not need them."
        ) from None
    with _graphviz_lock, _silenced_stderr():
        graph = AGraph(string=dot)
        if image_format in ("png", "pdf") and sys.platform == "linux":
            check_fonts_cover(dot, AGraph())
        if image_format == "png":
            laid_out = AGraph(string=graph.draw(format="dot", prog=layout).decode())
            _, _, width, height = map(float, laid_out.graph_attr["bb"].split(","))
            graph = AGraph(string=dot)
            graph.graph_attr["dpi"] = _choose_dpi(width, height)
        return graph.draw(format=image_format, prog=layout)


def _choose_dpi(width: float, height: float) -> int:
    """Return the dots per inch for a PNG of a picture whose width and height are given in points.

    A large picture gets a lower resolution. If that would be unreadable, this raises an error.
    """
    inches_wide = width / POINTS_PER_INCH + 1  # The extra inch allows for the margins.
    inches_high = height / POINTS_PER_INCH + 1
    limit_from_sides = _MAX_PNG_SIDE / max(inches_wide, inches_high)
    limit_from_area = math.sqrt(_MAX_PNG_PIXELS / inches_wide / inches_high)
    dpi = int(min(_PREFERRED_DPI, limit_from_sides, limit_from_area))
    if dpi < _MIN_DPI:
        raise TooLargeForBitmap("The picture is too large for a PNG. Save it as SVG or PDF.")
    return dpi


@contextmanager
def _silenced_stderr() -> Iterator[None]:
    """Discard everything that is written to standard error inside the `with` block, even by C code.

    Fontconfig writes harmless warnings about newer configuration files to file descriptor 2.
    """
    sys.stderr.flush()
    original = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as null_device:
            os.dup2(null_device.fileno(), 2)
            yield
    finally:
        os.dup2(original, 2)
        os.close(original)
