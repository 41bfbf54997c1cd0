"""Build Graphviz's HTML-like labels, and break text into lines for them."""

import html
import textwrap
from collections.abc import Iterable
from unicodedata import bidirectional, east_asian_width

from id3.export.drawing.colours import TEXT_COLOUR
from id3.support.display import abbreviate

LINE_LENGTH = 22  # The usual number of characters on a line in a box.
NO_PADDING = 'BORDER="0" CELLPADDING="0"'  # Attributes for a table that adds no space.

_LONGEST_UNBROKEN_WORD = 28  # A line is made longer for a word of up to this many characters.
_BOX_PADDING = 4  # In points.
# A viewer's font may be wider than the font that Graphviz measured, so text gets a side margin.
_BOX_MARGIN = '<TD WIDTH="7"></TD>'


def text_label(
    lines: Iterable[str], size: float, colour: str = TEXT_COLOUR, bold: bool = False
) -> str:
    """Return Graphviz HTML that shows lines of text in a font size and colour, safely escaped.

    All text from users must enter a picture through this function.
    """
    text = "<BR/>".join(map(_escape_for_graphviz, lines))
    if bold:
        text = f"<B>{text}</B>"
    return f'<FONT POINT-SIZE="{size}" COLOR="{colour}">{text}</FONT>'


def _escape_for_graphviz(text: str) -> str:
    r"""Escape text so that an HTML-like Graphviz label shows it unchanged.

    Graphviz expands sequences such as \N even in these labels, so backslashes are doubled.
    """
    return html.escape(text).replace("\\", "\\\\").replace("]", "&#93;")


def html_table(rows: Iterable[str], attributes: str = 'BORDER="0" CELLPADDING="1"') -> str:
    """Return a Graphviz HTML table. Each item of `rows` is the <TD> elements of one row.

    The table becomes a label when it is put inside one more pair of angle brackets.
    """
    body = "".join(f"<TR>{row}</TR>" for row in rows)
    return f'<TABLE CELLSPACING="0" {attributes}>{body}</TABLE>'


def stack_vertically(items: Iterable[str]) -> str:
    """Return a Graphviz HTML table that shows the HTML items one below another."""
    return html_table(f"<TD>{item}</TD>" for item in items)


def bordered_box(
    items: Iterable[str],
    fill_colour: str,
    border_colour: str,
    border_width: int = 1,
    is_dashed: bool = False,
) -> str:
    """Return Graphviz HTML for a rounded box that shows the HTML items one below another.

    A solid border is drawn as a larger filled shape behind the box, so that in an SVG every shape
    comes before the text.
    """
    content = html_table(f"{_BOX_MARGIN}<TD>{item}</TD>{_BOX_MARGIN}" for item in items)
    if is_dashed:
        attributes = (
            f'STYLE="DASHED" COLOR="{border_colour}" CELLBORDER="0" CELLPADDING="{_BOX_PADDING}"'
        )
        outlined = html_table([f"<TD>{content}</TD>"], attributes)
        return _on_rounded_background(outlined, fill_colour, _BOX_PADDING)
    inside = _on_rounded_background(content, fill_colour, _BOX_PADDING)
    return _on_rounded_background(inside, border_colour, border_width)


def _on_rounded_background(content: str, colour: str, padding: int) -> str:
    """Return Graphviz HTML that shows the HTML content on a rounded rectangle of one colour."""
    attributes = f'STYLE="ROUNDED" BGCOLOR="{colour}" BORDER="0" CELLPADDING="{padding}"'
    return html_table([f"<TD>{content}</TD>"], attributes)


def colour_swatch(colour: str, width: int, height: int) -> str:
    """Return Graphviz HTML for a small rectangle of one colour, as in a legend."""
    size = f'FIXEDSIZE="TRUE" WIDTH="{width}" HEIGHT="{height}"'
    return html_table([f'<TD BGCOLOR="{colour}" {size}></TD>'], NO_PADDING)


def wrap_text(text: str, line_length: int = LINE_LENGTH) -> list[str]:
    """Break text into lines of about `line_length` characters, and return the lines.

    Text is wrapped rather than cut short, because two different names could otherwise look the
    same. Text that is empty or has only spaces is shown in quotes.
    """
    text = abbreviate(text)
    has_wide_characters = any(east_asian_width(character) == "W" for character in text)
    if has_wide_characters:  # Two Chinese characters are about as wide as three Latin letters.
        line_length = line_length * 2 // 3
    else:
        longest_word = max(map(len, text.split()), default=0)
        line_length = max(line_length, min(longest_word, _LONGEST_UNBROKEN_WORD))
    return textwrap.wrap(text, line_length, break_on_hyphens=False) or [f"'{text}'"]


def join_into_lines(items: Iterable[str], separator: str, line_length: int) -> list[str]:
    """Join short items with a separator into lines of limited length, and return the lines.

    An item gets its own lines if it is long, contains the separator, or is read right to left.

    >>> join_into_lines(["red", "green", "blue"], ", ", 12)
    ['red, green,', 'blue']
    """
    lines: list[str] = []
    space_left = 0
    for item in items:
        needs_own_line = separator in item or is_right_to_left(item)
        addition = separator + item
        if len(addition) <= space_left and not needs_own_line:
            lines[-1] += addition
            space_left -= len(addition)
            continue
        if lines and separator == ", ":  # Without a comma, two items would look like one.
            lines[-1] += ","
        lines += wrap_text(item, line_length)
        space_left = 0 if needs_own_line else line_length - len(item)
    return lines


def quote_in_list(value: str) -> str:
    """Put a value in quotes if it has a comma and a space, so that a list shows it as one item."""
    return f'"{value}"' if ", " in value else value


def is_right_to_left(text: str) -> bool:
    """Return whether the text has a letter of a right-to-left script, such as Arabic or Hebrew.

    Such names change places with the numbers between them, so they must not share a line.
    """
    return any(bidirectional(character) in ("R", "AL") for character in text)
