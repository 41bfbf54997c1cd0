"""Deciding what a column is, and giving its values codes. See docs/columns.md.

No rule looks at the order of the rows, so a column may come as its values and their counts.
"""

from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from id3.counting.counts import Scale
from id3.options import Options, Roles
from id3.schema import Column, Kind, Notation, Reason
from id3.support.arrays import Array, run_starts
from id3.support.errors import Cure, InputError, quote
from id3.support.values import (
    LARGEST_EXACT,
    Value,
    is_missing_mark,
    natural_order,
    plain,
)
from id3.tables import identifiers
from id3.tables.measurements import is_rating, read_measurements
from id3.tables.notes import SafeNote
from id3.tables.raw import RawColumn
from id3.tables.variants import variant_notes

_RARE_ROWS, _MANY_RARE_VALUES = 5, 10
_NO_NUMBERS = np.zeros(0)
_PLAIN = Notation()


class Coding(NamedTuple):
    """What decides how a column is coded, besides its own values."""

    options: Options
    weight: Array | None = None  # of each row that is coded
    rows: Array | None = None  # the rows to code, if not all. All say what the column is.
    from_file: bool = False  # whose reader has settled spellings, and whose user can be asked
    is_alone: bool = False  # it is the only attribute


def _scale_of(values: list[Value] | Array) -> tuple[Array, Array]:
    """Sorting a column again when it is needed takes far less memory than keeping every one."""
    distinct = np.unique(np.asarray(values, float)) + 0.0  # which makes -0.0 0.0
    filled = distinct[~np.isnan(distinct)]
    return filled, filled


def _scale_of_bins(lowest: Array, highest: Array) -> tuple[Array, Array]:
    return lowest, highest


class Coded(NamedTuple):
    column: Column
    codes: Array  # for each row
    width: int
    scale: Scale = partial(_scale_of, _NO_NUMBERS)
    notes: tuple[str, ...] = ()

    @property
    def blank(self) -> int:
        if self.column.kind is Kind.NUMERIC:
            return self.width - 1
        return len(self.column.values) - 1 if self.column.values[-1:] == (None,) else -1

    @property
    def others(self) -> int:
        is_pooled = self.column.kind is not Kind.NUMERIC and self.width > len(self.column.values)
        return self.width - 1 if is_pooled else -1


def left_out(name: str, reason: Reason) -> Coded:
    if reason in (Reason.ASKED, Reason.ROW_LABELS):
        return Coded(Column(name, Kind.IGNORED, reason=reason), _NO_NUMBERS, 0)
    cures: list[str | Cure] = [Cure("categorical", name)]
    cures += [" or ", Cure("numeric", name)] * (reason is not Reason.UNIQUE)
    advice = ["To keep it, use ", *cures, "."]
    if reason is Reason.UNIQUE and identifiers.names_a_measure(name):
        advice = ["To learn from it, write it as plain numbers, or as dates such as 2024-12-31."]
    note = SafeNote(f"Left out {quote(name)} as an identifier: {reason}. ", *advice)
    return Coded(Column(name, Kind.IDENTIFIER, reason=reason), _NO_NUMBERS, 0, notes=(note,))


def encode_column(name: str, raw: RawColumn, roles: Roles, coding: Coding) -> Coded:
    """A training column's raw values as its Column, and a code for each row."""
    raw = raw.compact()
    notes: list[str] = []
    is_insisted = name in roles.numeric
    is_declared = not is_insisted and (name in roles.categorical or bool(raw.order))
    if not is_declared:
        raw, notes = read_measurements(name, raw, is_insisted)
    holds_numbers = not is_declared and (is_insisted or _are_numbers(raw.values))
    is_free = not (is_declared or is_insisted or _has_unit(raw))

    verdict = identifiers.judge(name, raw, holds_numbers) if is_free else None
    has_letters = not is_insisted and raw.notation and raw.notation.unit.isalpha()
    if has_letters and identifiers.judge(name, raw, holds_numbers) is Reason.NAME:
        verdict = Reason.NAME  # as with a ticket 12A, whose letter is no unit
    if isinstance(verdict, Reason):
        if not _is_meant(coding, holds_numbers):
            return left_out(name, verdict)
        alone = (
            f"{quote(name)} looks like an identifier, and was kept only as it is the only column."
        )
        notes.append(
            SafeNote(alone, " If it is one, the tree recalls these rows and learns nothing.")
        )
    elif verdict and coding.from_file:
        raise InputError(verdict)
    elif verdict:  # a fit in memory may be one fold of many, so it goes on
        notes.append(SafeNote(verdict, " It was kept as a measurement."))

    if coding.rows is not None:
        raw = raw.take(coding.rows).compact()
    if holds_numbers and not (is_free and not verdict and _are_categories(raw, roles, coding)):
        coded = _numeric(name, raw, coding, is_insisted)
    else:
        coded = _categorical(name, raw)
        notes += variant_notes(name, raw) if is_free and not coding.from_file else ()
    if notes:
        coded = coded._replace(notes=(*notes, *coded.notes))
    if coded.column.kind is Kind.NUMERIC:
        return coded
    if coding.options.missing == "common" and coded.blank < 0:  # a new row may yet be blank
        column = replace(coded.column, values=(*coded.column.values, None))
        coded = coded._replace(column=column, width=coded.width + 1)
    if coding.options.searches and not coded.column.ordered:
        coded = _pooled(coded, _weight(raw, coding))
    return coded


def _pooled(coded: Coded, weight: Array | None) -> Coded:
    """Many rare values share the code of the unseen, as a tree could only memorise them."""
    is_kept = np.bincount(coded.codes, weight, coded.width) >= _RARE_ROWS
    is_kept[-1] |= coded.blank >= 0
    if np.count_nonzero(~is_kept) <= _MANY_RARE_VALUES:
        return coded
    values = tuple(compress(coded.column.values, is_kept))
    code = np.where(is_kept, is_kept.cumsum() - 1, len(values))
    return coded._replace(
        column=replace(coded.column, values=values),
        codes=code.astype(np.min_scalar_type(len(values))).take(coded.codes),
        width=len(values) + 1,
    )


def _is_meant(coding: Coding, holds_numbers: bool) -> bool:
    """A lone identifier may be a toy X of 0, 1, 2, or the key of a list to look things up in."""
    return coding.is_alone and not (coding.from_file if holds_numbers else coding.options.searches)


def _are_numbers(values: list[Value] | Array) -> bool:
    return isinstance(values, np.ndarray) or set(map(type, values)) <= {int, float, type(None)}


def _has_unit(raw: RawColumn) -> bool:
    return raw.notation is not None and bool(raw.notation.unit or raw.notation.time)


def _are_categories(raw: RawColumn, roles: Roles, coding: Coding) -> bool:
    """Whether a column's numbers are labels or ratings. A weight counts as repeats."""
    if raw.declared_categorical:
        return True
    if not roles.ratings_are_categories or coding.options.searches:
        return False
    numbers, weight = np.asarray(raw.values, float), _weight(raw, coding)
    if weight is None and isinstance(raw.values, list) and None not in raw.values:
        return is_rating(numbers, len(raw.codes))
    if not is_rating(numbers):
        return False
    rows = np.bincount(raw.codes, weight, len(numbers))
    return is_rating(numbers, round(rows[~np.isnan(numbers)].sum(), 6))


def _weight(raw: RawColumn, coding: Coding) -> Array | None:
    return raw.repeats if coding.weight is None else coding.weight


def bin_of(rows_before: Any, filled_rows: int, max_bins: int) -> Any:
    """Bins hold about equally many rows."""
    return rows_before * max_bins // filled_rows


def _categorical(name: str, raw: RawColumn) -> Coded:
    raw = raw.listed()
    values = [*raw.order, *raw.values]  # those that were declared count, though no row holds them
    types = set(map(type, values)) - {type(None)}
    if len(types) > 1:
        types = {type(value) for value in values if not is_missing_mark(value)}
    ordered: list[Value]
    if types and types <= {int, float}:
        kind, values = Kind.NUMBERED, [None if is_missing_mark(v) else plain(v) for v in values]
        ordered = [*sorted({value for value in values if value is not None})]
    elif types == {bool} and not any(isinstance(value, str) for value in values):
        kind, ordered = Kind.BOOLEAN, [value for value in (False, True) if value in values]
    else:
        kind, values = Kind.TEXT, [None if value is None else str(value) for value in values]
        ordered = [*sorted({v for v in values if isinstance(v, str)}, key=natural_order)]
    if raw.order:
        ordered = [value for value in dict.fromkeys(values) if value is not None]
        values = values[len(raw.order) :]
    if None in values:
        ordered.append(None)
    codes = raw.codes
    if ordered != values:
        code_of = {value: code for code, value in enumerate(ordered)}
        table = np.array([code_of[value] for value in values], np.min_scalar_type(len(ordered)))
        codes = table.take(codes)
    notation = raw.notation if raw.notation and kind is Kind.NUMBERED else _PLAIN
    return Coded(Column(name, kind, tuple(ordered), notation, bool(raw.order)), codes, len(ordered))


def _numeric(name: str, raw: RawColumn, coding: Coding, is_insisted: bool) -> Coded:
    distinct, rank = np.unique(np.ascontiguousarray(raw.values, float), return_inverse=True)
    lowest, scale = distinct[~np.isnan(distinct)], partial(_scale_of, raw.values)
    notes = _rounding_notes(name, raw, lowest, is_insisted)
    max_bins = coding.options.bins
    if max_bins is not None and len(lowest) > max_bins:
        rows = np.bincount(rank.take(raw.codes), _weight(raw, coding))[: len(lowest)]
        starts = run_starts(bin_of(rows.cumsum() - rows, rows.sum(), max_bins))
        rank = np.append(starts, len(lowest)).searchsorted(rank, side="right") - 1
        lowest, highest = lowest[starts], lowest[np.append(starts[1:], len(lowest)) - 1]
        scale = partial(_scale_of_bins, lowest + 0.0, highest + 0.0)
    width = len(lowest) + 1
    codes = rank.astype(np.min_scalar_type(width)).take(raw.codes)
    return Coded(Column(name, Kind.NUMERIC, (), raw.notation or _PLAIN), codes, width, scale, notes)


def _rounding_notes(name: str, raw: RawColumn, floats: Array, is_insisted: bool) -> tuple[str, ...]:
    """Thresholds are floats, which cannot part close whole numbers of 17 digits or so."""
    is_exact = not len(floats) or max(-floats[0], floats[-1]) < LARGEST_EXACT
    if is_exact or len(set(raw.listed().values) - {None}) == len(floats):
        return ()
    fault = f"Column {quote(name)} has whole numbers too long for a threshold to tell apart."
    if is_insisted:
        return (SafeNote(fault, " They were rounded to about 16 digits."),)
    cures = Cure("categorical", name), " or ", Cure("ignore", name), ", or ", Cure("numeric", name)
    raise InputError(fault, " Use ", *cures, " to round them.")
