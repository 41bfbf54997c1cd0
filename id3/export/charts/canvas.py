"""Draw text, shapes and lines at fixed positions with Graphviz.

Positions and lengths are in points, and y increases upwards. Every size in this package was
chosen by eye.
"""

from collections.abc import Sequence
from typing import Self

from id3.export.drawing.colours import MUTED_COLOUR, TEXT_COLOUR
from id3.export.drawing.labels import html_table, text_label, wrap_text
from id3.export.render import POINTS_PER_INCH, Picture
from id3.support.arrays import Array
from id3.support.display import show

GRID_COLOUR = "#E3E6EA"
SMALL_FONT_SIZE = 11
FONT_SIZE = 12
CHARACTER_WIDTH = 0.64  # The width to allow for one character, as a share of the font size.

_TITLE_FONT_SIZE = 17
_TITLE_HEIGHT = 48
_MAX_POINTS_PER_EDGE = 300  # DOT limits the length of a string, so a long line has several edges.

Numbers = Sequence[float] | Array


class Canvas(Picture):
    """A Graphviz picture in which every item is drawn at a given position."""

    @classmethod
    def with_title(cls, title: str, font: str | None, title_line_length: int) -> Self:
        """Return a new canvas that has only a title at the top, wrapped to lines of about
        `title_line_length` characters. If `title` is "", the canvas is blank.
        """
        canvas = cls.empty("chart", font, layout="nop2", outputorder="edgesfirst")
        canvas.edge_attr["dir"] = "none"
        if title:
            lines = wrap_text(show(title), title_line_length)
            heading = text_label(lines, _TITLE_FONT_SIZE, bold=True)
            table = html_table([f'<TD HEIGHT="{_TITLE_HEIGHT}">{heading}</TD>'])
            canvas.attr(label=f"<{table}>")
        return canvas

    def add_html(self, html: str, x: float, y: float, **attributes: str) -> str:
        """Add a Graphviz node that shows HTML centred at (x, y), and return the node's name."""
        name = str(len(self.body))
        label = f"<{html}>" if html else ""
        self.node(name, label, pos=f"{x:.1f},{y:.1f}", **attributes)
        return name

    def add_text(
        self,
        text: str,
        x: float,
        y: float,
        size: int = SMALL_FONT_SIZE,
        colour: str = MUTED_COLOUR,
        bold: bool = False,
    ) -> None:
        """Draw one line of text centred at (x, y)."""
        self.add_html(text_label([text], size, colour, bold), x, y)

    def add_heading(self, text: str, x: float, y: float, size: int) -> None:
        """Draw one line of dark, bold text centred at (x, y)."""
        self.add_text(text, x, y, size, TEXT_COLOUR, bold=True)

    def add_shape(
        self, shape: str, width: float, x: float, y: float, html: str = "", **attributes: str
    ) -> None:
        """Draw a filled square or circle, `width` points wide and centred at (x, y). `shape` is
        "box" or "circle". Any `html` is shown inside it.
        """
        inches = f"{width / POINTS_PER_INCH:.4f}"
        attributes |= {"fixedsize": "true", "width": inches, "height": inches, "margin": "0"}
        self.add_html(html, x, y, shape=shape, style="filled", **attributes)

    def add_line(self, xs: Numbers, ys: Numbers, colour: str, **attributes: str) -> None:
        """Draw straight line segments through the points whose coordinates are `xs` and `ys`."""
        points = [f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys)]
        for start in range(0, len(points) - 1, _MAX_POINTS_PER_EDGE):
            section = points[start : start + _MAX_POINTS_PER_EDGE + 1]
            # An edge is a chain of Bezier curves. They are straight if each point is also used as
            # the control point on each side of itself.
            control_points = [point for point in section for _ in range(3)][1:-1]
            # An edge needs two nodes, but its `pos` alone decides where it is drawn.
            tail = self.add_html("", xs[start], ys[start])
            head = self.add_html("", xs[start], ys[start])
            self.edge(tail, head, pos=" ".join(control_points), color=colour, **attributes)


def small_text_width(lines: Sequence[str]) -> float:
    """Return the estimated width, in points, of the longest of some lines in the small font."""
    return SMALL_FONT_SIZE * CHARACTER_WIDTH * max(map(len, lines))
