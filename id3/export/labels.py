"""What pictures are made of: colours, and Graphviz's HTML-like labels."""

import html
from collections.abc import Iterable
from textwrap import wrap
from unicodedata import bidirectional, east_asian_width

from id3.support.display import abbreviate

INK, MUTED, LINE, WHITE = "#1B1F24", "#505A66", "#98A2AE", "#FFFFFF"
_LONGEST_WORD = 28  # that is never broken

# Okabe and Ito's palette for colour-blind readers, most distinct first, with grey for black.
_OKABE_ITO = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#F0E442",
    "#555555",
)


def class_colour(rank: int) -> str:
    """Past eight, the hues return darker or lighter: every kind of colour vision sees that."""
    round_, position = divmod(rank, len(_OKABE_ITO))
    if not round_:
        return _OKABE_ITO[position]
    strength = 0.2 + 0.45 * ((round_ + 1) // 2 * 0.618034 % 1)  # the golden ratio never repeats
    return blend(_OKABE_ITO[position], "#000000" if round_ % 2 else WHITE, strength)


def blend(colour: str, towards: str, strength: float) -> str:
    channels = zip(bytes.fromhex(colour[1:]), bytes.fromhex(towards[1:]))
    return "#" + bytes(round(a + (b - a) * strength) for a, b in channels).hex().upper()


def html_table(rows: Iterable[str], look: str = 'BORDER="0" CELLPADDING="1"') -> str:
    """Cells laid out in rows. Inside a further pair of angle brackets, it is a label."""
    return f'<TABLE CELLSPACING="0" {look}>{"".join(f"<TR>{row}</TR>" for row in rows)}</TABLE>'


def text_label(lines: Iterable[str], size: float, colour: str = INK, bold: bool = False) -> str:
    """The only way that users' text gets into DOT. Graphviz expands \\N even in HTML labels."""
    text = "<BR/>".join(
        html.escape(line).replace("\\", "\\\\").replace("]", "&#93;") for line in lines
    )
    text = f"<B>{text}</B>" if bold else text
    return f'<FONT POINT-SIZE="{size}" COLOR="{colour}">{text}</FONT>'


def wrapped(name: str, width: int = 22) -> list[str]:
    """A name as lines. Cutting it short instead could make two names read the same."""
    name = abbreviate(name)
    if any(east_asian_width(letter) == "W" for letter in name):
        width = width * 2 // 3
    else:
        longest_word = max(map(len, name.split()), default=0)
        width = max(width, min(longest_word, _LONGEST_WORD))
    return wrap(name, width, break_on_hyphens=False) or [f"'{name}'"]


def quote_in_list(value: str) -> str:
    """In quotes, if it would read as two values."""
    return f'"{value}"' if ", " in value else value


def is_right_to_left(text: str) -> bool:
    """Such names swap places with the figures between them, so they must not share a line."""
    return any(bidirectional(letter) in ("R", "AL") for letter in text)


def pack_lines(parts: Iterable[str], between: str, width: int) -> list[str]:
    """Short parts share a line. A long one has lines of its own."""
    lines: list[str] = []
    room = 0
    for part in parts:
        stands_alone = between in part or is_right_to_left(part)
        if len(between + part) <= room and not stands_alone:
            lines[-1] += between + part
            room -= len(between + part)
        else:
            if lines and between == ", ":  # or two values would read as one
                lines[-1] += ","
            lines += wrapped(part, width)
            room = 0 if stands_alone else width - len(part)
    return lines


def framed(
    cells: Iterable[str], fill: str, border: str, width: int = 1, is_dashed: bool = False
) -> str:
    """A rounded box, as one fill on another. In an SVG, its paths then lie under its text."""
    margin = '<TD WIDTH="7"></TD>'  # a viewer's font may be wider than the one that was measured
    lines = html_table(f"{margin}<TD>{cell}</TD>{margin}" for cell in cells)
    if is_dashed:
        look = f'STYLE="DASHED" COLOR="{border}" CELLBORDER="0" CELLPADDING="4"'
        return _filled(html_table([f"<TD>{lines}</TD>"], look), fill, 4)
    return _filled(_filled(lines, fill, 4), border, width)


def _filled(inside: str, colour: str, padding: int) -> str:
    look = f'STYLE="ROUNDED" BGCOLOR="{colour}" BORDER="0" CELLPADDING="{padding}"'
    return html_table([f"<TD>{inside}</TD>"], look)


def swatch(colour: str, width: int, height: int) -> str:
    size = f'FIXEDSIZE="TRUE" WIDTH="{width}" HEIGHT="{height}"'
    return html_table([f'<TD BGCOLOR="{colour}" {size}></TD>'], 'BORDER="0" CELLPADDING="0"')
