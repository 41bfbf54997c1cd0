"""A file's columns under the rules of id3.tables, with what only a file can add: the evidence of
its other columns, the user's answers, and the line where a doubt arose."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np

from id3.options import Roles
from id3.reading.source import ReadOptions
from id3.support.errors import Cure, InputError, quote
from id3.support.spelling import Matcher
from id3.support.values import Value, is_missing_mark
from id3.tables import identifiers
from id3.tables.conventions import Hints
from id3.tables.measurements import read_measurements, ways_shown
from id3.tables.notes import CellError
from id3.tables.raw import RawColumn
from id3.tables.variants import describe_variants, variants


@contextmanager
def located(column: RawColumn, locate: Callable[[int], str]) -> Iterator[None]:
    """An error about one of the column's values gains the place of its first row."""
    try:
        yield
    except CellError as error:
        row = column.first_row_of(error.value)
        raise InputError(f"{locate(row)}: ", error.message) from None


@dataclass
class Speller:
    delimiter: str | None
    options: ReadOptions
    locate: Callable[[str, RawColumn, int], str]  # the file and line of a column's row
    dates: str | None = None
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def spell(
        self, columns: Mapping[str, RawColumn], target: str, roles: Roles
    ) -> dict[str, RawColumn]:
        """Each column with its numbers as numbers and its spellings checked. Rows do not move."""
        as_typed = roles.ignored | roles.categorical | {target, *self.orders}

        @cache
        def evidence() -> set[str]:
            free = [column for name, column in columns.items() if name not in as_typed]
            ways = set().union(*map(ways_shown, free))
            # In text, only plain points can have become floats already.
            parsed = (c.values for c in free if self.delimiter and isinstance(c.values, np.ndarray))
            return ways | {"." for numbers in parsed if (numbers % 1 > 0).any()}

        hints = Hints(self.options.decimal, self.dates, self.delimiter, evidence)
        spelt = {}
        for name, column in columns.items():
            with located(column, partial(self.locate, name, column)):
                if name not in as_typed:
                    column, notes = read_measurements(name, column, name in roles.numeric, hints)
                    self.notes += notes
                if name in self.orders:
                    column = self._in_order(name, column)
                elif name not in roles.ignored and not column.notation:
                    column = self._one_spelling(name, column, name == target, name in as_typed)
            spelt[name] = column
        return spelt

    def _one_spelling(
        self, name: str, column: RawColumn, is_class: bool, is_kept: bool
    ) -> RawColumn:
        if self.options.case == "keep" or isinstance(column.values, np.ndarray):
            return column
        if not is_kept and identifiers.judge(name, column, holds_numbers=False):
            return column
        if not (groups := variants(column, is_class)):
            return column
        if self.options.case is None:
            raise CellError(
                groups[0][1],
                describe_variants(name, groups[0]) + " Use ",
                Cure("case", "fold"),
                " if they mean the same, or ",
                Cure("case", "keep"),
                " if they do not.",
            )
        usual: dict[Value, Value] = {text: group[0] for group in groups for text in group}
        return column.rewritten([usual.get(value, value) for value in column.values])

    def _in_order(self, name: str, column: RawColumn) -> RawColumn:
        column, order = column.compact().listed(), self.orders[name]
        matcher = Matcher(order)
        values = [None if v is None else matcher.find(str(v)) for v in column.values]
        for value, listed in zip(column.values, values):
            if listed is None and not is_missing_mark(value):
                fault = f"{quote(value)} in column {quote(name)} has no place in "
                raise CellError(value, fault, Cure("order"), ". List every value.")
        # Where the table spells a value one way, that spelling is the one to show.
        theirs = {
            listed: str(value)
            for value, listed in zip(column.values, values)
            if listed and values.count(listed) == 1
        }
        column = column.rewritten([listed and theirs.get(listed, listed) for listed in values])
        return replace(column, order=tuple(theirs.get(listed, listed) for listed in order))
