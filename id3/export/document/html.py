"""Write a document as HTML, with formulas in MathML, which needs no scripts or downloaded fonts."""

import html
from collections.abc import Iterable, Sequence

from id3.export.document.blocks import Block, Formula, Fraction, Heading, Squared, Table, Term
from id3.export.document.plain_text import block_as_text
from id3.support.display import escape_unprintable

_INFIX_OPERATORS = ("=", "+", "-")
# Browsers never break a line inside <math>, so a new element starts after each infix operator.
_POSSIBLE_LINE_BREAK = "</math><wbr><math>"


def to_html(blocks: Iterable[Block]) -> str:
    """Return a document as a fragment of HTML, to be placed inside a page. `blocks` are the
    document's headings, lines and tables.
    """
    return "\n".join(map(_block_as_html, blocks))


def _block_as_html(block: Block) -> str:
    """Return one heading, line or table as an HTML element.

    The element's data-text attribute has the same block as plain text, for the page's Copy button.
    """
    plain_text = f'data-text="{html.escape(block_as_text(block))}"'
    if isinstance(block, Heading):
        tag = f"h{block.level + 2}"  # The page itself uses h1 and h2.
        return f"<{tag} {plain_text}>{_escape_html(block.text)}</{tag}>"
    if isinstance(block, Table):
        is_right_aligned = block.is_right_aligned()
        header = _table_row(block.rows[0], "th", is_right_aligned)
        body = "".join(_table_row(row, "td", is_right_aligned) for row in block.rows[1:])
        return f"<div class=scroll {plain_text}><table>{header}{body}</table></div>"
    css_class = " class=item" if block.is_item else ""
    return f"<p{css_class} {plain_text}>{block.join_parts(_escape_html, _formula_as_mathml)}</p>"


def _table_row(cells: Sequence[str], tag: str, is_right_aligned: Sequence[bool]) -> str:
    """Return one row of an HTML table, whose cells have the tag "th" or "td"."""
    row = "<tr>"
    for cell, is_right in zip(cells, is_right_aligned):
        css_class = " class=figure" if is_right else ""
        row += f"<{tag}{css_class}>{_escape_html(cell)}"
    return row


def _formula_as_mathml(formula: Formula) -> str:
    """Return a formula as MathML that a browser can break into lines after =, + or -."""
    parts = []
    for term in formula.terms:
        parts.append(_term_as_mathml(term))
        if term in _INFIX_OPERATORS:
            parts.append(_POSSIBLE_LINE_BREAK)
    return f"<math>{''.join(parts)}</math>"


def _term_as_mathml(term: Term) -> str:
    """Return one fraction, square, number, operator or word of a formula as a MathML element."""
    if isinstance(term, Fraction):
        numerator = _term_as_mathml(term.numerator)
        denominator = _term_as_mathml(term.denominator)
        return f"<mfrac>{numerator}{denominator}</mfrac>"
    if isinstance(term, Squared):
        base = "".join(map(_term_as_mathml, ["(", *term.terms, ")"]))
        return f"<msup><mrow>{base}</mrow><mn>2</mn></msup>"
    if term == "log2":
        return "<msub class=log><mi>log</mi><mn>2</mn></msub>"
    text = term.replace("-", "−")  # A minus sign is longer than a hyphen.
    if term in _INFIX_OPERATORS:
        return f"<mo form=infix>{text}</mo>"
    if term[0].isalpha():
        return f"<mi>{text}</mi>"
    if term[-1].isdigit():
        return f"<mn>{text}</mn>"
    return f"<mo>{text}</mo>"


def _escape_html(text: str) -> str:
    """Escape text for HTML, and replace its unprintable characters with visible codes."""
    return html.escape(escape_unprintable(text))
