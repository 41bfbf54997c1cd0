"""What the columns and classes of a training table are."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, partial

from id3.support.spelling import read_number
from id3.support.times import read_time
from id3.support.values import Value, is_missing_mark, is_number


class Kind(StrEnum):
    TEXT = "text"
    BOOLEAN = "boolean"
    NUMBERED = "numbered"  # categories that are numbers, such as ratings
    NUMERIC = "numeric"  # split at thresholds
    IDENTIFIER = "identifier"
    IGNORED = "ignored"


class Reason(StrEnum):
    """Why a column was left out, in words that quote none of its cells."""

    ASKED = "it was ignored"
    ROW_LABELS = "it is an unnamed first column, which labels the rows"
    NAME = "its name and its values say that it identifies the rows"
    SERIAL = "its values are serial numbers"
    UNIQUE = "its values hardly repeat"


@dataclass(frozen=True)
class Notation:
    """How a training file wrote a column's numbers, so that new rows are read alike."""

    unit: str = ""
    decimal: str = ""  # the mark, if there were decimal commas or thousands separators
    # "date" or "datetime" if the numbers are seconds since 1970 began in UTC, and "time" if they
    # are seconds since midnight.
    time: str = ""
    dates: str = ""  # "dmy" or "mdy", if the day and the month could have been mistaken

    def read(self, text: str) -> float | None:
        """The number in a new cell. None for a word, another unit, or a cell that is in doubt."""
        if self.time:
            known, ways, read = self.dates, ("dmy", "mdy"), partial(read_time, time=self.time)
        else:
            known, ways = self.decimal or "." * ("," not in text), (".", ",")
            read = partial(read_number, unit=self.unit)
        if known and (number := read(text, known)) is not None:
            return number
        numbers = {read(text, way) for way in ways} - {None}
        return numbers.pop() if len(numbers) == 1 else None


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
    reason: Reason | None = None  # why it is left out; older models do not say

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
        if is_missing_mark(text):
            return None
        number = self.notation.read(text)
        return text if number is None else number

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
    # What the estimator must be told, to read the columns alike when it is fitted again.
    categorical_features: str | tuple[Value, ...] = "auto"
    numeric_features: tuple[Value, ...] | None = None

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def used(self) -> list[int]:
        """The positions of the columns that may be tested."""
        return [index for index, column in enumerate(self.columns) if not column.left_out]

    @property
    def left_out(self) -> list[Column]:
        return [column for column in self.columns if column.left_out]
