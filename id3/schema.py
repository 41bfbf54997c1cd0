"""What the columns and classes of a training table are."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

from id3.support.values import Value, is_number, to_number


class Kind(StrEnum):
    TEXT = "text"
    BOOLEAN = "boolean"
    NUMBERED = "numbered"  # categories that are numbers, such as ratings
    NUMERIC = "numeric"  # split at thresholds
    IDENTIFIER = "identifier"
    IGNORED = "ignored"


@dataclass(frozen=True)
class Notation:
    """How a training file wrote a column's numbers, so that new rows are read alike."""

    unit: str = ""
    decimal: str = ""  # the mark, if there were decimal commas or thousands separators
    # "date" or "datetime" if the numbers are seconds since 1970 began in UTC, and "time" if they
    # are seconds since midnight.
    time: str = ""


@dataclass(frozen=True)
class Column:
    """One attribute. A category's code is its position in `values`, where None comes last.

    Any other value, whether never seen or too rare to be listed, has the code after that.
    """

    name: str
    kind: Kind
    values: tuple[Value, ...] = ()
    notation: Notation = field(default_factory=Notation)
    ordered: bool = False  # the order of `values` has a meaning, so a two-way test is a cut in it

    @property
    def left_out(self) -> bool:
        return self.kind in (Kind.IDENTIFIER, Kind.IGNORED)

    def code_of(self, value: Value) -> int:
        """The code of a category; for one never seen in training, one past the last."""
        unseen = len(self.values)
        if self.kind is Kind.TEXT:
            if value is None or isinstance(value, str):
                return self._codes.get(value, unseen)
            return self.codes_of_non_text.get((isinstance(value, bool), value), unseen)
        if isinstance(value, str):
            value = self._parse(value)
        return self._codes.get(value, unseen)

    def _parse(self, text: str) -> Value:
        if self.kind is Kind.BOOLEAN and text.lower() in ("true", "false"):
            return text.lower() == "true"
        if text.isdecimal() and len(text) < 100:
            return int(text)  # exact, where a float would round a long code
        number = to_number(text)
        return text if number is None else None if math.isnan(number) else number

    @cached_property
    def _codes(self) -> dict[Value, int]:
        return {value: code for code, value in enumerate(self.values)}

    @cached_property
    def codes_of_non_text(self) -> dict[tuple[bool, Value], int]:
        """Lets the 1 and True of a frame find the "1" and "TRUE" of a file."""
        codes: dict[tuple[bool, Value], int] = {}
        for code, text in enumerate(map(str, self.values)):
            if text.lower() in ("true", "false"):
                codes.setdefault((True, text.lower() == "true"), code)
            elif is_number(text):
                codes.setdefault((False, self._parse(text)), code)
        return codes


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]
    target: str
    classes: tuple[Value, ...]
    has_names: bool = True  # False if the columns came by position, and were named x0, x1, ...

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def used(self) -> list[int]:
        """The positions of the columns that may be tested."""
        return [index for index, column in enumerate(self.columns) if not column.left_out]

    def with_notations(self, notations: Mapping[str, Notation]) -> "Schema":
        if not notations:
            return self
        columns = (replace(c, notation=notations.get(c.name, c.notation)) for c in self.columns)
        return replace(self, columns=tuple(columns))

    @property
    def left_out(self) -> list[Column]:
        return [column for column in self.columns if column.left_out]
