"""An open table file, whatever its format: names, and batches of tidied cells."""

import unicodedata
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from id3.support import limits
from id3.support.errors import InputError, quote
from id3.support.values import Value
from id3.tables.raw import RawColumn

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b")) | dict.fromkeys(map(ord, "\xa0\u202f"), " ")


class Batch(NamedTuple):
    columns: list[RawColumn]
    typed: Any = None  # the Arrow batch of a Parquet file, so that output can keep its types

    @property
    def n_rows(self) -> int:
        return len(self.columns[0].codes)


@dataclass
class TableFile:
    name: str
    names: list[str]
    batches: Callable[[], Iterator[Batch]]
    locate: Callable[[int], str]  # a row's place, as the user would look it up: "line 12"
    has_header_row: bool = False  # its names are just its first row, so they could be wrong
    has_row_labels: bool = False  # in its first column, which had no name
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)
    # Reads everything at once, keeping the given columns as text; None if it cannot.
    read_quickly: Callable[[Collection[int]], list[RawColumn] | None] = lambda as_text: None

    def read(self, as_text: Collection[int] = ()) -> list[RawColumn]:
        columns = self.read_quickly(as_text)
        if columns is None:
            parts = zip(*(batch.columns for batch in self.batches()))
            columns = [RawColumn.join(part) for part in parts]
        if not columns or not len(columns[0].codes):
            raise self.no_rows()
        return columns

    def no_rows(self) -> InputError:
        return InputError(f"{self.name} has a header but no rows. Add examples below the names.")


def tidy_text(text: str) -> str:
    """Without padding, and with one spelling of accents, spaces and line breaks."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.strip()


def tidy(column: RawColumn, name: str) -> RawColumn:
    if isinstance(column.values, np.ndarray):
        return column
    values: list[Value] = []
    for value in column.values:
        if isinstance(value, str):
            if len(value) > limits.CELL_CHARACTERS:
                raise InputError(
                    f"Column {quote(name)} has a cell of {len(value):,} characters; the limit is "
                    f"{limits.CELL_CHARACTERS:,}. It begins {quote(value)}."
                )
            value = tidy_text(value) or None
        values.append(value)
    return RawColumn(column.values, column.codes, repeats=column.repeats).rewritten(values)
