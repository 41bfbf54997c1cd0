"""The parts of a document. A document is a sequence of blocks: headings, lines and tables.

Text from users appears only in plain strings and never in a formula, so each output format needs
to escape it in only one place.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from id3.support.errors import Message, SuggestionFormatter, format_message


class Fraction(NamedTuple):
    """A fraction in a formula."""

    numerator: "Term"
    denominator: "Term"


class Squared(NamedTuple):
    """An expression in a formula that is raised to the power of two."""

    terms: Sequence["Term"]


# One item of a formula. A string is a number, an operator, a word, or "log2".
Term = str | Fraction | Squared


class Formula(NamedTuple):
    """A mathematical expression, as its terms from left to right."""

    terms: Sequence[Term]


class Heading(NamedTuple):
    """The heading of a section."""

    text: str
    level: int  # The highest level is 1.


class Line(NamedTuple):
    """A paragraph or a list item, made of text and formulas."""

    parts: Sequence[str | Formula]
    is_item: bool = False  # Whether the line is an item in a list.

    def join_parts(
        self, format_text: Callable[[str], str], format_formula: Callable[[Formula], str]
    ) -> str:
        """Return the line as one string, converting text and formulas with the two functions."""
        return "".join(
            format_text(part) if isinstance(part, str) else format_formula(part)
            for part in self.parts
        )


class Table(NamedTuple):
    """A table of text, whose first row is the header."""

    rows: Sequence[Sequence[str]]
    # The indices of the left-aligned columns. The others hold numbers, and are right-aligned.
    text_columns: Sequence[int] = (0,)

    def is_right_aligned(self) -> list[bool]:
        """Return a list with one boolean for each column of the table, which is True if the column
        is right-aligned. Columns of numbers are right-aligned, and columns of text are not.
        """
        n_columns = len(self.rows[0])
        return [column not in self.text_columns for column in range(n_columns)]


Block = Heading | Line | Table


def with_suggestions_formatted(
    blocks: Iterable[Block], formatter: SuggestionFormatter
) -> Iterator[Block]:
    """Yield a document's headings, lines and tables, with the options that their messages suggest
    rewritten. `formatter` converts each suggested option, such as max_depth=3, to text. For
    example, it may write the option as a command-line flag.
    """
    for block in blocks:
        if isinstance(block, Line):
            parts = [
                format_message(part, formatter) if isinstance(part, Message) else part
                for part in block.parts
            ]
            yield block._replace(parts=parts)
        elif isinstance(block, Table):
            rows = [[format_message(cell, formatter) for cell in row] for row in block.rows]
            yield block._replace(rows=rows)
        else:
            yield block
