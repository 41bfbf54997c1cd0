"""Infer whether a column holds numbers, categories or identifiers.

No rule depends on the order of the rows, so a column may be given as its values and their counts.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from id3.data.cells.text import TextMatcher
from id3.data.cells.values import is_missing_mark
from id3.data.columns.conventions import ReadingHints
from id3.data.columns.identifiers import find_identifier_reason
from id3.data.columns.raw import CellError, ColumnAndNotes, InferredType, RawColumn
from id3.data.columns.spellings import merge_spellings, notes_on_accents
from id3.data.columns.text_conversion import read_numeric_column
from id3.data.roles import Roles
from id3.data.schema import LeftOutReason
from id3.support.errors import Message, build_message, quote


def infer_column_type(
    name: str, raw: RawColumn, roles: Roles, hints: ReadingHints
) -> ColumnAndNotes:
    """Infer whether the column `raw` holds numbers, categories or identifiers. Return a copy with
    its `inferred_type` set and its numbers and dates parsed, and a list of notes for the user.
    `roles` has the column types that the user chose, and `hints` has reading options such as the
    decimal mark.

    Spellings such as Yes and yes may be merged in the returned column.
    """
    raw = raw.compact()
    is_forced = name in roles.numeric
    if not is_forced and (name in roles.categorical or raw.order):
        return merge_spellings(name, raw, hints)
    raw, notes = read_numeric_column(name, raw, is_forced, hints)
    if is_forced:
        return raw.typed(InferredType(holds_numbers=True, is_always_numeric=True)), notes

    is_array = isinstance(raw.values, np.ndarray)
    holds_numbers = is_array or {str, bool}.isdisjoint(map(type, raw.values))
    reason = _identifier_reason_allowing_for_units(name, raw, holds_numbers)
    if not reason and not holds_numbers:
        return merge_spellings(name, raw, hints)
    inferred_type = InferredType(holds_numbers, is_always_numeric=bool(reason), identifier=reason)
    return raw.typed(inferred_type), notes


def _identifier_reason_allowing_for_units(
    name: str, raw: RawColumn, holds_numbers: bool
) -> LeftOutReason | Message | None:
    """Decide whether the column `raw` only identifies its rows, as find_identifier_reason does, but
    never take dates or amounts such as 12 kg for identifiers. Return a LeftOutReason (an enum
    member that says why) if it does, None if it does not, and a message that asks the user if
    that is unclear. `holds_numbers` says whether the column is numeric.

    The exception is a column with an identifier's name, whose "unit" is a letter, as in the ticket
    12A.
    """
    notation = raw.notation
    if not notation or not (notation.unit or notation.time):
        return find_identifier_reason(name, raw, holds_numbers)
    if not notation.unit.isalpha():
        return None
    reason = find_identifier_reason(name, raw, holds_numbers=True)
    return reason if reason is LeftOutReason.NAME else None


def infer_class_type(name: str, raw: RawColumn, hints: ReadingHints) -> ColumnAndNotes:
    """Check the class column `raw` for labels that differ only in spelling, such as Yes and yes,
    and return (column, list of notes for the user). Such labels are merged if the column comes from
    a file, unless the reading options in `hints` say to keep them apart.
    """
    if raw.inferred_type:
        return raw, []
    raw, notes = merge_spellings(name, raw, hints, is_class=True)
    if hints.case != "keep":
        notes += notes_on_accents(name, raw)
    return raw, notes


def apply_order(name: str, raw: RawColumn, order: Sequence[str]) -> RawColumn:
    """Return a column as ordered categories, given the user's list of its values in order.

    Case and spacing need not match. A value that is not in `order` raises CellError.
    """
    raw = raw.compact().listed()
    matcher = TextMatcher(order)
    matches = [None if value is None else matcher.find(str(value)) for value in raw.values]
    for value, match in zip(raw.values, matches):
        if match is None and not is_missing_mark(value):
            template = "{} in column {} is not listed in {order}. Add it to the list."
            raise CellError(value, build_message(template, quote(value), quote(name)))
    # If the table has only one spelling of a category, that is shown instead of the user's.
    n_spellings = Counter(matches)
    shown_as = {
        match: str(value)
        for value, match in zip(raw.values, matches)
        if match and n_spellings[match] == 1
    }
    raw = raw.rewritten([match and shown_as.get(match, match) for match in matches])
    return replace(raw, order=tuple(shown_as.get(category, category) for category in order))
