"""The base class of results that display themselves as a document."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from id3.export.document.blocks import Block
from id3.export.document.markdown import to_markdown
from id3.export.document.plain_text import to_text


class Printable(ABC):
    """A result that prints as text, and that a notebook displays with formatted tables."""

    @abstractmethod
    def blocks(self) -> Iterable[Block]:
        """Return the headings, lines and tables to show when this object is printed. Each subclass
        must implement this.
        """

    def __repr__(self) -> str:
        """Return this object's headings, lines and tables, from `self.blocks()`, as plain text."""
        return to_text(self.blocks())

    def _repr_markdown_(self) -> str:
        """Return this object's headings, lines and tables, from `self.blocks()`, as Markdown for a
        notebook to display.
        """
        return to_markdown(self.blocks())
