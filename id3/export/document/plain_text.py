"""Write a document as plain text for a terminal."""

import re
from collections.abc import Iterable

from id3.export.document.blocks import Block, Formula, Fraction, Heading, Squared, Table, Term
from id3.support.display import escape_unprintable

_MAX_UNDERLINE_LENGTH = 80  # This is the width of a narrow terminal.
_FIRST_COMBINING_ACCENT = "\u0300"  # Every printable character before it is one column wide.


def to_text(blocks: Iterable[Block]) -> str:
    """Return a document as plain text. `blocks` are the document's headings, lines and tables. The
    text never has two empty lines in a row.
    """
    text = "\n".join(map(block_as_text, blocks))
    return re.sub("\n{3,}", "\n\n", text).strip("\n") + "\n"


def block_as_text(block: Block) -> str:
    """Return one heading, line or table of a document as plain text. A heading starts with a line
    break, and a table starts and ends with one, to separate them from their neighbours.
    """
    if isinstance(block, Table):
        return "\n".join(["", *_table_lines(block), ""])
    if isinstance(block, Heading):
        text = escape_unprintable(block.text)
        underline = "=" * min(display_width(text), _MAX_UNDERLINE_LENGTH)
        return f"\n{text}\n{underline}" if block.level == 1 else f"\n{text}"
    text = block.join_parts(escape_unprintable, _formula_as_text)
    return f"  {text}" if block.is_item else text


def _table_lines(table: Table) -> list[str]:
    """Return a line of text for each row of a table, padded so that the columns line up."""
    rows = [list(map(escape_unprintable, row)) for row in table.rows]
    widths = [max(map(display_width, column)) for column in zip(*rows)]
    is_right_aligned = table.is_right_aligned()
    return ["  ".join(map(_pad, row, widths, is_right_aligned)).rstrip() for row in rows]


def _pad(text: str, width: int, is_right_aligned: bool) -> str:
    """Add spaces to one side of the text, so that it fills `width` columns of a terminal."""
    padding = " " * (width - display_width(text))
    return padding + text if is_right_aligned else text + padding


def display_width(text: str) -> int:
    """Return the number of terminal columns that text fills. A Chinese character fills two."""
    if text.isascii() or max(text) < _FIRST_COMBINING_ACCENT:
        return len(text)
    from wcwidth import wcswidth  # This import is slow, and most tables do not need it.

    return wcswidth(text)


def _formula_as_text(formula: Formula) -> str:
    """Return a formula as plain text, such as "H = -(9/14) log2(9/14)"."""
    text = " ".join(map(_term_as_text, formula.terms))
    return text.replace("log2 (", "log2(").replace("= - ", "= -")


def _term_as_text(term: Term) -> str:
    """Return one fraction, square, number, operator or word of a formula as plain text."""
    if isinstance(term, Fraction):
        return f"({_term_as_text(term.numerator)}/{_term_as_text(term.denominator)})"
    if isinstance(term, Squared):
        base = " ".join(map(_term_as_text, term.terms))
        return f"({base})²" if len(term.terms) > 1 else f"{base}²"
    return term
