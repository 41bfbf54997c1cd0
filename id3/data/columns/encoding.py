"""Giving a typed column's values their codes, as finely as the learner needs."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from id3.core.counting.counts import Scale
from id3.core.options import Options
from id3.data.cells.spelling import fold_case
from id3.data.cells.values import (
    LARGEST_EXACT,
    Notation,
    Value,
    is_missing_mark,
    is_number,
    to_plain_value,
)
from id3.data.columns import identifiers
from id3.data.columns.conventions import ReadingHints
from id3.data.columns.kinds import infer_column_type
from id3.data.columns.numeric import is_rating
from id3.data.columns.raw import InferredType, RawColumn
from id3.data.roles import Roles
from id3.data.schema import Column, ColumnKind, LeftOutReason
from id3.support import limits
from id3.support.arrays import Array, run_starts
from id3.support.errors import InputError, ShareableNote, build_message, quote

UNKNOWN_CLASS = "?"
_RARE_ROWS = 5
_MANY_RARE_VALUES = 10
_GLANCE = 20
_NO_NUMBERS = np.zeros(0)
_PLAIN = Notation()
_KEPT_ALONE = (
    " looks like an identifier, and was kept only as it is the only column. If it is one, the "
    "tree recalls these rows and learns nothing."
)


class Distinctions(NamedTuple):
    """What the user will test about one column, which its codes must therefore keep apart."""

    values: frozenset[str] = frozenset()  # The values that are named, case-folded.
    is_compared: bool = False  # Whether it is compared with a threshold.
    # The numbers at which a bin must end. They are read only once the column's notation is known.
    cut_points: Callable[[Notation], list[float]] = lambda notation: []


DistinctionsOf = Callable[[str], Distinctions]  # Takes a column's name.


class EncodingSettings(NamedTuple):
    """What decides how a column is coded, besides its own values."""

    options: Options
    distinctions_of: DistinctionsOf
    weight: Array | None = None  # of each row that is coded
    rows: Array | None = None  # the rows to code, if not all. All say what the column is.
    is_alone: bool = False  # it is the only attribute

    @property
    def has_branch_for_each_value(self) -> bool:
        """A search has not, so it cuts ratings, pools rare values and keeps no list to look up."""
        return not self.options.searches

    def weight_of(self, raw: RawColumn) -> Array | None:
        return raw.repeats if self.weight is None else self.weight


def _scale_of(values: list[Value] | Array, highest: Array | None = None) -> tuple[Array, Array]:
    """Sorting a column again when it is needed takes far less memory than keeping every one."""
    distinct = np.unique(np.asarray(values, float)) + 0.0  # which makes -0.0 0.0
    lowest = distinct[~np.isnan(distinct)]
    return lowest, lowest if highest is None else highest


class EncodedColumn(NamedTuple):
    column: Column
    codes: Array  # for each row
    width: int
    scale: Scale = partial(_scale_of, _NO_NUMBERS)
    notes: tuple[str, ...] = ()

    @property
    def blank(self) -> int:
        if self.column.kind is ColumnKind.NUMERIC:
            return self.width - 1
        return len(self.column.values) - 1 if self.column.values[-1:] == (None,) else -1

    @property
    def others(self) -> int:
        return self.width - 1 if self.column.pooled else -1


def ignored_column(name: str, reason: LeftOutReason) -> EncodedColumn:
    return EncodedColumn(Column(name, ColumnKind.IGNORED, reason=reason), _NO_NUMBERS, 0)


def _identifier(name: str, reason: LeftOutReason, holds_numbers: bool) -> EncodedColumn:
    suggestion = build_message("To keep it, use {categorical}.", categorical=name)
    if holds_numbers:
        suggestion = build_message(
            "To keep it, use {categorical} or {numeric}.", categorical=name, numeric=name
        )
    elif identifiers.names_a_measure(name):
        suggestion = build_message(
            "To learn from it, write plain numbers, or dates such as 2024-12-31."
        )
    note = ShareableNote(f"Left out {quote(name)} as an identifier: {reason}. ", suggestion)
    return EncodedColumn(
        Column(name, ColumnKind.IDENTIFIER, reason=reason), _NO_NUMBERS, 0, notes=(note,)
    )


def encode_column(
    name: str, raw: RawColumn, roles: Roles, coding: EncodingSettings
) -> EncodedColumn:
    """A training column as its Column, and a code for each row. It is typed first, if need be."""
    notes: list[str] = []
    is_in_memory = raw.verdict is None  # and so perhaps one fold of many, which should go on
    if is_in_memory:
        raw, notes = infer_column_type(name, raw, roles, ReadingHints())
    verdict = raw.verdict or InferredType()
    if isinstance(verdict.identifier, LeftOutReason):
        # Alone, numbers may be a toy X of 0, 1, 2, and text may be a list to look up.
        has_a_use = is_in_memory if verdict.holds_numbers else coding.has_branch_for_each_value
        if not (coding.is_alone and has_a_use):
            return _identifier(name, verdict.identifier, verdict.holds_numbers)
        notes.append(ShareableNote(quote(name), _KEPT_ALONE))
    elif question := verdict.identifier:
        if not is_in_memory:
            raise InputError(question)
        notes.append(ShareableNote(question, " It was kept as a measurement."))

    if coding.rows is not None:
        raw = raw.take(coding.rows).compact()
    if verdict.holds_numbers and (verdict.is_settled or not _are_labels(name, raw, roles, coding)):
        coded = _numeric(name, raw, coding, name in roles.numeric)
    else:
        coded = _categorical(name, raw, verdict.case, coding.options.missing == "common")
        if not coding.has_branch_for_each_value and not coded.column.ordered:
            coded = _pooled(coded, coding.weight_of(raw), coding.distinctions_of(name).values)
    return coded._replace(notes=(*notes, *coded.notes)) if notes else coded


def _are_labels(name: str, raw: RawColumn, roles: Roles, coding: EncodingSettings) -> bool:
    """Whether a column's numbers are categories: codes, ratings, or a search's two values."""
    notation = raw.notation or _PLAIN
    distinctions = coding.distinctions_of(name)
    if notation.time or distinctions.is_compared:
        return False
    if raw.declared_categorical and not notation.unit:
        return True
    if not roles.ratings_are_categories:
        return False
    numbers = np.asarray(raw.values, float)
    if not coding.has_branch_for_each_value and _has_two_values(numbers):
        return True
    if notation.unit:
        return False
    is_named = bool(distinctions.values)
    if (coding.has_branch_for_each_value or is_named) and _are_ratings(numbers, raw, coding):
        return True
    return identifiers.names_a_code(name) and not np.any(np.modf(numbers)[0] > 0)


def _are_ratings(numbers: Array, raw: RawColumn, coding: EncodingSettings) -> bool:
    weight = coding.weight_of(raw)
    if weight is None and isinstance(raw.values, list) and None not in raw.values:
        return is_rating(numbers, len(raw.codes))
    if not is_rating(numbers):
        return False
    rows = np.bincount(raw.codes, weight, len(numbers))  # a weight counts as repeats
    return is_rating(numbers, round(rows[~np.isnan(numbers)].sum(), 6))


def _has_two_values(numbers: Array) -> bool:
    if len({number for number in numbers[:_GLANCE].tolist() if not math.isnan(number)}) > 2:
        return False
    return len(np.unique(numbers[~np.isnan(numbers)])) == 2


def _categorical(name: str, raw: RawColumn, case: str, expects_blanks: bool) -> EncodedColumn:
    raw = raw.listed()
    kind, values = _of_one_type([*raw.order, *raw.values])  # declared ones count, held or not
    listed = [value for value in dict.fromkeys(values) if value is not None]
    if not raw.order:
        listed.sort(key=_natural_order if kind is ColumnKind.TEXT else None)
    values = values[len(raw.order) :]
    has_blanks = None in values
    ordered = [*listed, None] if has_blanks or expects_blanks else listed
    column = Column(
        name,
        kind,
        tuple(ordered),
        raw.notation if raw.notation and kind is ColumnKind.NUMBERED else _PLAIN,
        ordered=bool(raw.order),
        keeps_case=case == "keep",
        was_folded=case == "fold",
        has_blanks=has_blanks or not expects_blanks,
    )
    return EncodedColumn(column, raw.with_values(values).codes_among(ordered), len(ordered))


def _of_one_type(values: list[Value]) -> tuple[ColumnKind, list[Any]]:
    types = set(map(type, values)) - {type(None)}
    if types == {bool}:
        return ColumnKind.BOOLEAN, values
    if len(types) > 1:
        types = {type(value) for value in values if not is_missing_mark(value)}
    if types and types <= {int, float}:
        return ColumnKind.NUMBERED, [
            None if is_missing_mark(v) else to_plain_value(v) for v in values
        ]
    return ColumnKind.TEXT, [None if value is None else str(value) for value in values]


def _natural_order(text: str) -> tuple[float, str]:
    """A sort key that puts 2 before 10, and numbers before words."""
    return (float(text) if is_number(text) else math.inf, text)


def _pooled(coded: EncodedColumn, weight: Array | None, named: frozenset[str]) -> EncodedColumn:
    """Many rare values share the code of the unseen, as a tree could only memorise them."""
    column = coded.column
    is_kept = np.bincount(coded.codes, weight, coded.width) >= _RARE_ROWS
    is_kept[-1] |= coded.blank >= 0
    if named:
        is_kept |= [fold_case(str(value)) in named for value in column.values]
    n_rare = int(np.count_nonzero(~is_kept))
    if n_rare <= _MANY_RARE_VALUES:
        return coded
    values = tuple(compress(column.values, is_kept))
    code = np.where(is_kept, is_kept.cumsum() - 1, len(values))
    codes = code.astype(np.min_scalar_type(len(values))).take(coded.codes)
    return EncodedColumn(replace(column, values=values, pooled=n_rare), codes, len(values) + 1)


def _numeric(name: str, raw: RawColumn, coding: EncodingSettings, is_forced: bool) -> EncodedColumn:
    column = Column(name, ColumnKind.NUMERIC, (), raw.notation or _PLAIN)
    distinct, rank = np.unique(np.ascontiguousarray(raw.values, float), return_inverse=True)
    lowest = distinct[~np.isnan(distinct)]
    scale = partial(_scale_of, raw.values)
    notes = _rounding_notes(name, raw, lowest, is_forced)
    max_bins = coding.options.max_bins
    if max_bins is not None and len(lowest) > max_bins:
        rows = np.bincount(rank.take(raw.codes), coding.weight_of(raw))[: len(lowest)]
        starts = run_starts(bin_of(rows.cumsum() - rows, rows.sum(), max_bins))
        cut_points = coding.distinctions_of(name).cut_points(column.notation)
        written = lowest.searchsorted(cut_points, "right")
        starts = np.union1d(starts, written[written < len(lowest)])
        ends = np.append(starts, len(lowest))
        rank = ends.searchsorted(rank, side="right") - 1
        scale = partial(_scale_of, lowest[starts], lowest[ends[1:] - 1] + 0.0)
        lowest = lowest[starts]
    width = len(lowest) + 1
    codes = rank.astype(np.min_scalar_type(width)).take(raw.codes)
    return EncodedColumn(column, codes, width, scale, notes)


def bin_of(rows_before: Any, filled_rows: int, max_bins: int) -> Any:
    """Bins hold about equally many rows."""
    return rows_before * max_bins // filled_rows


def _rounding_notes(name: str, raw: RawColumn, floats: Array, is_forced: bool) -> tuple[str, ...]:
    """Thresholds are floats, which cannot part close whole numbers of 17 digits or so."""
    is_exact = not len(floats) or max(-floats[0], floats[-1]) < LARGEST_EXACT
    if is_exact or len(set(raw.listed().values) - {None}) == len(floats):
        return ()
    fault = f"Column {quote(name)} has whole numbers too long for a threshold to tell apart."
    if is_forced:
        return (ShareableNote(fault, " They were rounded to about 16 digits."),)
    suggestions = "{} Use {categorical} or {ignore}, or {numeric} to round them."
    raise InputError(build_message(suggestions, fault, categorical=name, ignore=name, numeric=name))


class ClassColumn(str):
    """The class column's name in a cure, which Python spells otherwise than an attribute's."""


def encode_classes(name: str, raw: RawColumn) -> tuple[tuple[Value, ...], Array]:
    """The classes in sorted order, and each row's position among them."""
    raw = raw.compact().listed()
    blanks = {None, math.inf, -math.inf, None if raw.declared_categorical else UNKNOWN_CLASS}
    for blank in blanks.intersection(raw.values):
        raise InputError(
            f"Input y contains NaN, infinity, ? or a blank: the row at position "
            f"{raw.cells().index(blank)} has no class. Drop such rows, or give them a class."
        )
    classes = sorted(set(raw.values), key=lambda label: (isinstance(label, str), label))
    found = f"{len(classes):,} different values in {raw.n_rows:,} rows"
    if len(classes) > limits.CLASSES:
        fault = "The class column {} has {}; the limit is {} classes. Name another with {target}."
        raise InputError(build_message(fault, quote(name), found, f"{limits.CLASSES:,}"))
    if not raw.declared_categorical and (contents := identifiers.other_than_classes(name, raw)):
        fault = (
            "The class column {} {} ({}), and ID3 predicts classes. If these are the classes, use "
            "{categorical}; or else name the class column with {target}."
        )
        raise InputError(
            build_message(fault, quote(name), contents, found, categorical=ClassColumn(name))
        )
    return tuple(classes), raw.codes_among(classes).astype(np.min_scalar_type(len(classes)))
