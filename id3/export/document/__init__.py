"""Short documents of headings, paragraphs, tables and formulas, and their output formats.

blocks.py defines the parts of a document. Each format has one module that writes those parts.
"""

from id3.export.document.blocks import (
    Block,
    Formula,
    Fraction,
    Heading,
    Line,
    Squared,
    Table,
    Term,
    with_suggestions_formatted,
)
from id3.export.document.html import to_html
from id3.export.document.latex import to_latex
from id3.export.document.markdown import to_markdown
from id3.export.document.plain_text import to_text
from id3.export.document.printable import Printable

__all__ = [
    "RENDERERS",
    "Block",
    "Formula",
    "Fraction",
    "Heading",
    "Line",
    "Printable",
    "Squared",
    "Table",
    "Term",
    "to_html",
    "to_latex",
    "to_markdown",
    "to_text",
    "with_suggestions_formatted",
]

# The function that writes each format that a user can ask for by name.
RENDERERS = {"text": to_text, "markdown": to_markdown, "latex": to_latex}
