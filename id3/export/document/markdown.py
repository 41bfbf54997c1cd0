"""Write a document as Markdown, with formulas in TeX notation."""

import html
import re
from collections.abc import Iterable

from id3.export.document.blocks import Block, Heading, Line, Table
from id3.export.document.latex import formula_as_tex
from id3.support.display import escape_unprintable

# A line that starts like "1. ", "-", "+" or "=" would become a list or underline a heading. A
# backslash at the end of this match prevents that.
_BEFORE_LIST_MARKER = re.compile(r"^(\d+(?=[.)] )|(?=[-+=]))")
# These are Markdown's punctuation, a # that is not in an HTML entity, and the colon of a link.
_SPECIAL_CHARACTER = re.compile(r"[`*_\[\]|~!]|(?<!&)#|:(?=//)")
_ESCAPED_BACKSLASH = "&#92;"


def to_markdown(blocks: Iterable[Block]) -> str:
    """Return a document as Markdown text. `blocks` are the document's headings, lines and
    tables.
    """
    text = ""
    previous_is_item = False
    for block in blocks:
        is_item = isinstance(block, Line) and block.is_item
        text += "\n" if is_item and previous_is_item else "\n\n"
        text += _block_as_markdown(block)
        previous_is_item = is_item
    return text.lstrip() + "\n"


def _block_as_markdown(block: Block) -> str:
    """Return one heading, line or table as Markdown."""
    if isinstance(block, Heading):
        return f"{'#' * (block.level + 1)} {_escape_markdown(block.text)}"
    if isinstance(block, Table):
        header, *rows = [list(map(_escape_markdown, row)) for row in block.rows]
        alignments = ["---:" if is_right else ":---" for is_right in block.is_right_aligned()]
        return "\n".join(f"| {' | '.join(row)} |" for row in [header, alignments, *rows])
    text = block.join_parts(_escape_markdown, formula_as_tex)
    text = _BEFORE_LIST_MARKER.sub(r"\1\\", text)
    return f"- {text}" if block.is_item else text


def _escape_markdown(text: str) -> str:
    """Escape text so that Markdown shows it unchanged, with no formatting, links or formulas."""
    text = html.escape(escape_unprintable(text), quote=False)
    text = text.replace("\\", _ESCAPED_BACKSLASH)
    text = _SPECIAL_CHARACTER.sub(r"\\\g<0>", text)
    # A notebook looks for $ and \ in the finished page, but a formula cannot span HTML elements.
    return re.sub(rf"\$|{_ESCAPED_BACKSLASH}", r"<span>\g<0></span>", text)
