"""Classifying rows: each takes one path, and gets the class counts of the node where it ends."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from id3.core.tree import LEAF
from id3.data.cells.values import DECIMAL_MARKS, UNKNOWN, NotationConflict, Value
from id3.data.columns.conventions import (
    DECIMAL_MARK_BY_DELIMITER,
    ambiguity_error,
    read_both_ways,
    read_in_bulk,
)
from id3.data.columns.raw import CellError, Frame, RawColumn
from id3.data.schema import Column, ColumnKind, Schema
from id3.data.tables.dataset import check_names
from id3.model.model import Model
from id3.support.arrays import Array
from id3.support.errors import (
    InputError,
    Suggestion,
    build_message,
    closest_match,
    quote,
    quote_list,
)
from id3.support.threads import thread_map
from id3.support.tuning import tuning

_MANY_ROWS = 50


@dataclass(frozen=True, eq=False)
class Predictions:
    model: Model
    node: Array  # where each row ended
    unseen: dict[int, int] = field(default_factory=dict)  # rows whose value is new, by column

    @property
    def label(self) -> Array:
        return self.model.label.take(self.node)

    def probabilities(self) -> Array:
        return self.model.probabilities(self.node)

    def stopped_early(self) -> dict[str, int]:
        """How many rows met a value with no branch, by the column that held it."""
        tested = self.model.tree.feature.take(self.node)
        rows = np.bincount(tested[tested != LEAF])
        return {self.model.schema.columns[i].name: int(rows[i]) for i in rows.nonzero()[0]}


def predict(model: Model, frame: Frame) -> Predictions:
    """Send each row of the frame down the tree."""
    tree = model.tree
    unseen: dict[int, int] = {}
    cells, unreadable = read_cells(model.schema, frame, tree.tested_columns, unseen)
    step = tuning.cells_to_predict_at_once // min(max(len(cells), 16), 1000) + 1
    if frame.n_rows <= step:
        return Predictions(model, tree.descend(cells, unreadable), unseen)

    def descend(start: int) -> Array:
        rows = np.s_[:, start : start + step]
        marks = None if unreadable is None else unreadable[rows].copy()
        return tree.descend(cells[rows].copy(), marks)

    ends = thread_map(descend, range(0, frame.n_rows, step), cells.size)
    return Predictions(model, np.concatenate(ends), unseen)


def read_cells(
    schema: Schema, frame: Frame, wanted: Sequence[int], unseen: dict[int, int] | None = None
) -> tuple[Array, Array | None]:
    """The `wanted` columns of the schema, taken from the frame, as Tree.descend needs them.

    `unseen` is filled with how many rows hold a value that training lacked, by column.
    """
    columns = [schema.columns[index] for index in wanted]
    positions = find_columns(schema, frame, wanted)
    if any(column.kind is ColumnKind.NUMERIC for column in columns):
        dtype = np.dtype(float)
    else:
        dtype = np.min_scalar_type(max((len(column.values) for column in columns), default=0))
    cells = np.empty((len(columns), frame.n_rows), dtype)
    words: dict[int, Array] = {}

    def fill(line: int) -> None:
        column = columns[line]
        values, is_unseen, codes = read_column(column, frame.column(positions[line]))
        values.astype(dtype, copy=False).take(codes, out=cells[line], mode="clip")
        if is_unseen is None:
            return
        is_unseen = is_unseen.take(codes)
        if column.kind is ColumnKind.NUMERIC:
            words[line] = is_unseen
        # Where training's values are not all listed, one that is not may be no news.
        is_news = not column.pooled or (frame.n_rows >= _MANY_ROWS and is_unseen.all())
        if unseen is not None and is_news:
            unseen[wanted[line]] = int(np.count_nonzero(is_unseen))

    thread_map(fill, range(len(columns)), cells.size)
    unreadable = np.zeros(cells.shape, bool) if words else None
    if unreadable is not None:
        unreadable[list(words)] = list(words.values())
    return cells, unreadable


def read_column(column: Column, raw: RawColumn) -> tuple[Array, Array | None, Array]:
    """Each value's code or number, which values are unseen if any is, and each row's value."""
    raw, values = read_values(column, raw)
    if isinstance(values, np.ndarray):
        return values, None, raw.codes
    is_unseen = np.array([value is UNKNOWN for value in values]) if UNKNOWN in values else None
    if column.kind is ColumnKind.NUMERIC:
        cells = np.array([None if value is UNKNOWN else value for value in values], float)
    else:
        code_of = column.reader.codes
        unseen = len(column.values)
        cells = np.array([code_of.get(v, unseen) for v in values], np.min_scalar_type(unseen))
    return cells, is_unseen, raw.codes


def read_values(
    column: Column, raw: RawColumn, delimiter: str | None = None
) -> tuple[RawColumn, list[Value] | Array]:
    """The raw column, listed if need be, and what its column's reader makes of each value."""
    notation = column.notation
    found = raw.notation
    # What a file's reader has read, such as 0.5 for 0.5%, is not put in doubt again.
    is_read = found is not None and (found.unit, found.time) == (notation.unit, notation.time)
    if column.kind is ColumnKind.NUMERIC and (
        is_read or not (notation.time or notation.unit == "%")
    ):
        numbers = read_in_bulk(raw, notation.decimal or ".") or raw
        if isinstance(numbers.values, np.ndarray):
            return raw, numbers.values
    raw = raw.listed()
    if column.kind is ColumnKind.TEXT:
        read = (replace(column, keeps_case=True) if is_read else column).reader.read
        return raw, list(map(read, raw.values))
    read = _with_mark(column, raw, delimiter).reader.read
    try:
        keeps_numbers = is_read and bool(notation.unit or notation.time)
        return raw, [v if keeps_numbers and not isinstance(v, str) else read(v) for v in raw.values]
    except NotationConflict as error:
        if "%" in notation.way:
            fault = "{} in column {} does not fit training's date pattern. Correct it, or use {}."
            suggestion = Suggestion("dates", error.ways[0] if len(error.ways) == 1 else ...)
            said = build_message(fault, quote(error.cell), quote(column.name), suggestion)
            raise CellError(error.cell, said) from None
        if error.ways:
            raise ambiguity_error(column.name, error.cell, error.ways) from None
        raise CellError(
            error.cell,
            f"column {quote(column.name)} held percentages in training, and {error.cell} could be "
            f"{error.cell}% or a share of 1. Write the % sign; a sheet keeps it if saved as CSV.",
        ) from None


def _with_mark(column: Column, raw: RawColumn, delimiter: str | None) -> Column:
    """What a file's delimiter says of 1,200 and 1.200. Other cells may stop it, but not sway it."""
    notation = column.notation
    usual = DECIMAL_MARK_BY_DELIMITER.get(delimiter or "", "")
    has_commas = any("," in value for value in raw.values if isinstance(value, str))
    if notation.time or not (has_commas or usual == ","):
        return column
    if notation.decimal and usual in ("", notation.decimal):
        return column
    readings = read_both_ways(raw, DECIMAL_MARKS, notation.read_as)
    with_commas = [text for text in readings.doubtful if "," in text]
    with_points = [text for text in readings.doubtful if "." in text]
    if notation.decimal:  # which is not the usual one in such a file
        doubtful = [] if readings.against else with_commas
    else:
        suggests_commas = "." in readings.against or (usual == "," and not readings.against)
        doubtful = with_points if suggests_commas else []
    if doubtful:
        raise ambiguity_error(column.name, doubtful[0], DECIMAL_MARKS)
    if not with_commas or (with_points and usual == ","):
        return column
    return replace(column, notation=replace(notation, decimal=notation.decimal or usual))


def find_columns(schema: Schema, frame: Frame, wanted: Sequence[int]) -> Sequence[int]:
    """Where the frame has these columns: by name if both sides have names, else by position."""
    if frame.names is None or not schema.has_names:
        if frame.n_columns != len(schema.columns):
            raise InputError(
                f"X has {frame.n_columns} features, but ID3Classifier is expecting "
                f"{len(schema.columns)} features as input."
            )
        return wanted
    if frame.names:
        check_names(frame.names)
    position = {name: index for index, name in enumerate(frame.names)}
    needed = [schema.columns[index].name for index in wanted]
    if absent := [name for name in needed if name not in position]:
        near = closest_match(absent[0], set(frame.names) - set(schema.names))
        suggestion = (
            f"Should {quote(near)} be {quote(absent[0])}?" if near else "Add it, even if blank."
        )
        raise InputError(
            f"The examples lack {quote_list(absent)}, which the tree tests. {suggestion}"
        )
    return [position[name] for name in needed]
