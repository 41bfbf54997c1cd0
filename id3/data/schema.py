"""Describe the columns and the classes of a training table."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from id3.data.cells.values import CellReader, Notation, Value


class ColumnKind(StrEnum):
    """The type of a column, which decides how it is read and split."""

    TEXT = "text"  # Categories that are text.
    BOOLEAN = "boolean"  # The categories True and False.
    NUMBERED = "numbered"  # Categories that are numbers, such as ratings.
    NUMERIC = "numeric"  # Numbers, dates or times, which are split at thresholds.
    IDENTIFIER = "identifier"  # Left out, because it only names the rows.
    IGNORED = "ignored"  # Left out for another reason, usually at the user's request.


class LeftOutReason(StrEnum):
    """Why a column is not used for splits. Each value is a phrase that is shown to the user."""

    ASKED = "it was ignored"
    ROW_LABELS = "it is an unnamed first column, which labels the rows"
    GROUP = "it says which rows belong together"
    NAME = "its name and its values say that it identifies the rows"
    SERIAL = "its values are serial numbers"
    UNIQUE = "most of its values are different"


@dataclass(frozen=True)
class Column:
    """The name, type and categories of one column of the training table.

    A category's code is its index in `values`. Any other value, whether unseen in training or
    too rare to be listed, has the code len(values).
    """

    name: str
    kind: ColumnKind
    values: tuple[Value, ...] = ()  # The categories. None, the missing value, comes last.
    notation: Notation = field(default_factory=Notation)  # How its numbers or dates are written.
    ordered: bool = False  # Whether the order of `values` has a meaning, as in low, medium, high.
    reason: LeftOutReason | None = None  # Why it is left out. Older model files do not say.
    keeps_case: bool = False  # Whether values that differ only in case are separate categories.
    was_folded: bool = False  # Whether training merged values that differ only in case.
    pooled: int = 0  # The number of training values that were too rare to be listed.
    has_blanks: bool = True  # False if `values` lists None although no training value was missing.

    @property
    def left_out(self) -> bool:
        """Return whether this column is an identifier or ignored, and so is not used for splits."""
        return self.kind in (ColumnKind.IDENTIFIER, ColumnKind.IGNORED)

    @cached_property
    def reader(self) -> CellReader:
        """Return the CellReader that converts new values to this column's categories or numbers."""
        return CellReader(self.name, self.kind, self.values, self.notation, self.keeps_case)

    def code_of(self, value: Value) -> int:
        """Return the index of a cell's value in `self.values`, the column's training categories. A
        value that matches no category gives len(self.values).
        """
        category = self.reader.read(value)
        return self.reader.codes.get(category, len(self.values))


@dataclass(frozen=True)
class Schema:
    """The columns and the classes of a training table, without its rows."""

    columns: tuple[Column, ...]  # Every column except the class column.
    target: str  # The name of the class column.
    classes: tuple[Value, ...]  # The class labels, sorted.
    has_names: bool = True  # False if the columns had no names, and were called x0, x1 and so on.
    # The estimator's parameters that give the columns the same types when it is fitted again.
    categorical_features: str | tuple[Value, ...] = "auto"
    numeric_features: tuple[Value, ...] | None = None
    # The weight, in the tree's class counts, that is as much evidence as one unweighted row.
    weight_of_a_row: float = 1.0

    @property
    def names(self) -> list[str]:
        """Return a list of the names of all columns except the class column. It includes
        identifiers and ignored columns.
        """
        return [column.name for column in self.columns]

    @cached_property
    def used(self) -> list[int]:
        """Return the indices of the columns that the tree may split on."""
        return [index for index, column in enumerate(self.columns) if not column.left_out]

    def column_of(self, attribute: int) -> Column:
        """Return the description (a Column) of the attribute with the given index. Attributes are
        the columns that the tree may split on, so if column 0 is ignored, attribute 0 is column 1.
        """
        return self.columns[self.used[attribute]]

    @property
    def left_out(self) -> list[Column]:
        """Return the columns that are not used for splits: identifiers and ignored columns."""
        return [column for column in self.columns if column.left_out]
