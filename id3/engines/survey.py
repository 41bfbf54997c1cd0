"""Learning what the columns of an engine's table are, and how to turn their cells into codes.

Each column's distinct values come back with their counts, and go through the very code that
recognises a column in memory. Only columns with too many values for that are examined in place.
"""

from dataclasses import dataclass
from typing import Any

import narwhals as nw
import numpy as np

from id3.engines.adapter import Adapter, Lazy
from id3.options import Roles
from id3.schema import Column, Kind
from id3.support import limits
from id3.support.arrays import Array
from id3.support.errors import InputError, quote
from id3.support.values import MISSING_MARKS, NUMBER_PATTERN, plain
from id3.tables.kinds import Coded, bin_of, is_identifying
from id3.tables.raw import RawColumn

_LONGEST_CASE = 16


@dataclass(frozen=True)
class Tally:
    """A column's distinct values: as the engine has them, and as a RawColumn with their counts."""

    keys: list[Any]
    raw: RawColumn


def comparable(frame: Lazy) -> Lazy:
    """Every column in a type that can be grouped, with null for each kind of blank."""
    columns = []
    for name, dtype in frame.collect_schema().items():
        column = nw.col(name)
        if dtype in (nw.UInt64, nw.Int128, nw.Boolean, nw.Binary) or dtype.is_temporal():
            pass  # these are spelt in Python, just as they are in memory
        elif dtype.is_integer():
            column = column.cast(nw.Int64)
        elif dtype.is_numeric():
            column = column.cast(nw.Float64)
            column = nw.when(~column.is_nan()).then(column + 0.0)  # adding 0.0 makes -0.0 0.0
        else:
            column = column.cast(nw.String)
            column = nw.when(column != "").then(column)
        columns.append(column.alias(name))
    return frame.select(columns)


def tally_columns(
    engine: Adapter, frame: Lazy, columns: list[str], n_rows: int
) -> dict[str, Tally]:
    """One scan for each type of column."""
    types, given = frame.collect_schema(), engine.frame.collect_schema()
    found: dict[str, dict[Any, int]] = {column: {} for column in columns}
    for dtype in {types[column] for column in columns}:
        cells = frame.select(c for c in columns if types[c] == dtype).unpivot().drop_nulls()
        counts = engine.fetch(cells.group_by("variable", "value").agg(nw.len())).to_pydict()
        for column, key, rows in zip(counts["variable"], counts["value"], counts["len"]):
            found[column][key] = rows
    tallies = {}
    for column, rows_by_key in found.items():
        if blanks := n_rows - sum(rows_by_key.values()):
            rows_by_key[None] = blanks
        values = [plain(key) for key in rows_by_key]
        repeats = np.array(list(rows_by_key.values()))
        raw = RawColumn(values, np.arange(len(values)), given[column] == nw.Enum, repeats)
        tallies[column] = Tally(list(rows_by_key), raw)
    return tallies


def look_up(
    engine: Adapter, frame: Lazy, column: str, keys: list[Any], codes: Array
) -> tuple[Lazy, nw.Expr]:
    """The code of each cell of a tallied column, and the frame with whatever that needs."""
    code_of = dict(zip(keys, codes.tolist()))
    blank = code_of.pop(None, 0)
    if all(type(key) is int and abs(key) < 2**31 for key in code_of):
        shifts = {key - code for key, code in code_of.items()}
        if len(shifts) == 1:  # consecutive whole numbers need only a subtraction
            return frame, (nw.col(column) - shifts.pop()).fill_null(blank)
    if len(code_of) <= _LONGEST_CASE and all(isinstance(k, str | int | float) for k in code_of):
        code = nw.lit(blank)
        for key, each in code_of.items():
            literal = nw.lit(key, frame.collect_schema()[column])
            code = nw.when(nw.col(column) == literal).then(nw.lit(each)).otherwise(code)
        return frame, code
    table = engine.lookup_table({column: list(code_of), f"{column}_code": list(code_of.values())})
    return frame.join(table, on=column, how="left"), nw.col(f"{column}_code").fill_null(blank)


def examine_wide(
    engine: Adapter,
    frame: Lazy,
    column: str,
    name: str,
    n_rows: int,
    roles: Roles,
    max_bins: int | None,
) -> tuple[Coded, nw.Expr | None]:
    """A column with too many values to fetch: an identifier, or numbers to put into bins."""
    cell = nw.col(column)
    named = name in roles.numeric or name in roles.categorical
    by_value = frame.select(column).drop_nulls().group_by(column).agg(nw.len())
    number, is_text = cell.cast(nw.Float64), frame.collect_schema()[column] == nw.String
    is_word = ~cell.is_null() if not frame.collect_schema()[column].is_numeric() else cell.is_null()
    if is_text:
        is_number = cell.str.contains(f"(?i)^(?:{NUMBER_PATTERN})$")
        number = nw.when(is_number).then(cell).cast(nw.Float64)
        is_word = ~is_number & ~cell.str.to_lowercase().is_in(list(MISSING_MARKS))
    figures = by_value.select(
        distinct=nw.len(), filled=nw.col("len").sum(), words=is_word.cast(nw.Int64).sum()
    )
    distinct, filled, words = map(int, engine.fetch(figures).to_pylist()[0].values())
    if words:
        is_identifier = is_identifying(distinct, filled, n_rows)
    else:
        is_identifier = distinct == n_rows and engine.goes_up_by_one(column)
    if is_identifier and not named:
        return Coded(Column(name, Kind.IDENTIFIER), np.zeros(0), 0, is_identifier=True), None
    if words or name in roles.categorical or max_bins is None:
        raise too_many_values(name, distinct, not words and name not in roles.categorical)

    by_number = (
        by_value.select("len", number=number)
        .drop_nulls()
        .group_by("number")
        .agg(nw.col("len").sum())
    )
    rows = nw.col("len").cast(nw.Int64)
    before = (rows.cum_sum().over(order_by="number") - rows).cast(nw.Int64)
    total = int(engine.fetch(by_number.select(rows.sum()))[0][0].as_py()) if is_text else filled
    bins = engine.fetch(
        by_number.select("number", before=before)
        .select("number", bin=bin_of(nw.col("before"), total, max_bins))
        .group_by("bin")
        .agg(lowest=nw.col("number").min(), highest=nw.col("number").max())
    ).sort_by("bin")
    lowest, highest = bins["lowest"].to_numpy(), bins["highest"].to_numpy()
    code = (
        nw.when(number.is_null())
        .then(len(lowest))
        .otherwise(_bin_holding(number, highest.tolist(), 0))
    )
    return Coded(Column(name, Kind.NUMERIC), np.zeros(0), len(lowest) + 1, lowest, highest), code


def _bin_holding(number: nw.Expr, highest: list[float], first: int) -> nw.Expr:
    """A binary search, written out as an expression."""
    if len(highest) == 1:
        return nw.lit(first)
    half = len(highest) // 2
    return (
        nw.when(number <= nw.lit(highest[half - 1], nw.Float64))
        .then(_bin_holding(number, highest[:half], first))
        .otherwise(_bin_holding(number, highest[half:], first + half))
    )


def too_many_values(name: str, distinct: int, is_numeric: bool) -> InputError:
    cure = "Set max_bins (--max-bins), such as 255." if is_numeric else "Leave it out (--ignore)."
    return InputError(
        f"Column {quote(name)} has {distinct:,} different values, and an engine counts at most "
        f"{limits.ENGINE_DISTINCT_VALUES:,} exactly. {cure}"
    )
