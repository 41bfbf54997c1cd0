"""Graphviz's HTML-like labels."""

import html
from collections.abc import Iterable
from textwrap import wrap

from id3.export.colours import INK
from id3.support.display import abridged


def grid(rows: Iterable[str], look: str = 'BORDER="0" CELLPADDING="1"') -> str:
    """Cells laid out in rows. Inside a further pair of angle brackets, it is a label."""
    return f'<TABLE CELLSPACING="0" {look}>{"".join(f"<TR>{row}</TR>" for row in rows)}</TABLE>'


def written(lines: Iterable[str], size: float, colour: str = INK, bold: bool = False) -> str:
    """The only way that users' text gets into DOT. Graphviz expands \\N even in HTML labels."""
    text = "<BR/>".join(
        html.escape(line).replace("\\", "\\\\").replace("]", "&#93;") for line in lines
    )
    text = f"<B>{text}</B>" if bold else text
    return f'<FONT POINT-SIZE="{size}" COLOR="{colour}">{text}</FONT>'


def wrapped(name: str, width: int = 28) -> list[str]:
    """A name as lines. Cutting it short instead could make two names read the same."""
    return wrap(abridged(name), width, break_on_hyphens=False) or [f"'{name}'"]


def packed(parts: Iterable[str], between: str, width: int) -> list[str]:
    """Short parts share a line. A long one has lines of its own."""
    lines: list[str] = []
    room = 0
    for part in parts:
        if len(between + part) <= room and between not in part:
            lines[-1] += between + part
            room -= len(between + part)
        else:
            if lines and between == ", ":  # or two values would read as one
                lines[-1] += ","
            lines += wrapped(part, width + 6)
            room = 0 if between in part else width - len(part)
    return lines


def framed(
    cells: Iterable[str], fill: str, border: str, width: int = 1, is_dashed: bool = False
) -> str:
    """A rounded box, as one fill on another. In an SVG, its paths then lie under its text."""
    lines = grid(f'<TD WIDTH="3"></TD><TD>{cell}</TD><TD WIDTH="3"></TD>' for cell in cells)
    if is_dashed:
        look = f'STYLE="DASHED" COLOR="{border}" CELLBORDER="0" CELLPADDING="1"'
        return _filled(grid([f"<TD>{lines}</TD>"], look), fill, 4)
    return _filled(_filled(lines, fill, 3), border, width)


def _filled(inside: str, colour: str, padding: int) -> str:
    look = f'STYLE="ROUNDED" BGCOLOR="{colour}" BORDER="0" CELLPADDING="{padding}"'
    return grid([f"<TD>{inside}</TD>"], look)


def swatch(colour: str, width: int, height: int) -> str:
    size = f'FIXEDSIZE="TRUE" WIDTH="{width}" HEIGHT="{height}"'
    return grid([f'<TD BGCOLOR="{colour}" {size}></TD>'], 'BORDER="0" CELLPADDING="0"')
