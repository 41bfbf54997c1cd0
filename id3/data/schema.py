"""What the columns and classes of a training table are."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from id3.data.cells.values import CellReader, Notation, Value


class ColumnKind(StrEnum):
    TEXT = "text"
    BOOLEAN = "boolean"
    NUMBERED = "numbered"  # categories that are numbers, such as ratings
    NUMERIC = "numeric"  # split at thresholds
    IDENTIFIER = "identifier"
    IGNORED = "ignored"


class LeftOutReason(StrEnum):
    """Why a column was left out, in words that quote none of its cells."""

    ASKED = "it was ignored"
    ROW_LABELS = "it is an unnamed first column, which labels the rows"
    GROUP = "it says which rows belong together"
    NAME = "its name and its values say that it identifies the rows"
    SERIAL = "its values are serial numbers"
    UNIQUE = "its values hardly repeat"


@dataclass(frozen=True)
class Column:
    """One attribute. A category's code is its position in `values`, where None comes last.

    Any other value, whether never seen or too rare to be listed, has the code after that.
    """

    name: str
    kind: ColumnKind
    values: tuple[Value, ...] = ()
    notation: Notation = field(default_factory=Notation)
    ordered: bool = False  # the order of `values` has a meaning, so a two-way test is a cut in it
    reason: LeftOutReason | None = None  # why it is left out; older models do not say
    keeps_case: bool = False  # training had values that differ only in case
    was_folded: bool = False  # training had such values, and made them one
    pooled: int = 0  # how many of training's values are too rare to be listed
    has_blanks: bool = True  # if not, a None in `values` is there for new rows alone

    @property
    def left_out(self) -> bool:
        return self.kind in (ColumnKind.IDENTIFIER, ColumnKind.IGNORED)

    @cached_property
    def reader(self) -> CellReader:
        return CellReader(self.name, self.kind, self.values, self.notation, self.keeps_case)

    def code_of(self, value: Value) -> int:
        """The code of a category; for one never seen in training, one past the last."""
        return self.reader.codes.get(self.reader.read(value), len(self.values))


@dataclass(frozen=True)
class Schema:
    columns: tuple[Column, ...]
    target: str
    classes: tuple[Value, ...]
    has_names: bool = True  # False if the columns came by position, and were named x0, x1, ...
    # What the estimator must be told, to read the columns alike when it is fitted again.
    categorical_features: str | tuple[Value, ...] = "auto"
    numeric_features: tuple[Value, ...] | None = None
    weight_of_a_row: float = 1.0  # in the tree's counts, what is as much evidence as one row

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def used(self) -> list[int]:
        """The positions of the columns that may be tested."""
        return [index for index, column in enumerate(self.columns) if not column.left_out]

    def column_of(self, attribute: int) -> Column:
        """Return the column of an attribute. Attribute numbers skip left-out columns."""
        return self.columns[self.used[attribute]]

    @property
    def left_out(self) -> list[Column]:
        return [column for column in self.columns if column.left_out]
