"""Encode one training column as integer codes, according to its type and the tree's options."""

import numpy as np

from id3.data.columns.category_codes import encode_categories, pool_rare_categories
from id3.data.columns.conventions import ReadingHints
from id3.data.columns.encoded_column import (
    EncodedColumn,
    EncodingSettings,
)
from id3.data.columns.kinds import infer_column_type
from id3.data.columns.name_hints import names_a_quantity
from id3.data.columns.number_codes import encode_numbers
from id3.data.columns.ratings import numbers_are_categories
from id3.data.columns.raw import InferredType, RawColumn
from id3.data.roles import Roles
from id3.data.schema import Column, ColumnKind, LeftOutReason
from id3.support.errors import InputError, ShareableNote, build_message, quote

_KEPT_AS_ONLY_COLUMN = (
    " looks like an identifier, and was kept because it is the only column. A tree can only "
    "memorise an identifier, so add columns that describe the rows."
)


def encode_column(
    name: str, raw: RawColumn, roles: Roles, settings: EncodingSettings
) -> EncodedColumn:
    """Encode the training column `raw` as one integer for each row: the index of its category, or
    the rank of its number. Return an EncodedColumn, which also records the column's name and type.
    `roles` says which columns the user declared categorical or numeric.

    The column's type is inferred first, unless its file's reader has already done that. An
    identifier is marked as left out, and gets no codes.
    """
    notes: list[str] = []
    is_in_memory = raw.inferred_type is None
    if is_in_memory:
        raw, notes = infer_column_type(name, raw, roles, ReadingHints())
    inferred = raw.inferred_type or InferredType()

    if isinstance(inferred.identifier, LeftOutReason):
        # As the only column, numbers may be a toy X of 0, 1, 2, and text may be a lookup table.
        is_useful = is_in_memory if inferred.holds_numbers else settings.has_branch_for_each_value
        if not (settings.is_alone and is_useful):
            return _identifier_column(name, inferred.identifier, inferred.holds_numbers)
        notes.append(ShareableNote(quote(name), _KEPT_AS_ONLY_COLUMN))
    elif question := inferred.identifier:
        # A fit in memory may be one of many in a cross-validation, so it warns and continues.
        if not is_in_memory:
            raise InputError(question)
        notes.append(ShareableNote(question, " It was kept as numeric."))

    if settings.rows is not None:
        raw = raw.take(settings.rows).compact()
    encoded = _encode_by_type(name, raw, inferred, roles, settings)
    return encoded._replace(notes=(*notes, *encoded.notes)) if notes else encoded


def _encode_by_type(
    name: str, raw: RawColumn, inferred: InferredType, roles: Roles, settings: EncodingSettings
) -> EncodedColumn:
    """Return an EncodedColumn with one integer for each row of the column `raw`: the rank of its
    number if the column is numeric, and otherwise the index of its category. `inferred` says
    whether the cells are numbers. Numbers such as ratings may still be encoded as categories.
    """
    is_numeric = inferred.holds_numbers and (
        inferred.is_always_numeric or not numbers_are_categories(name, raw, roles, settings)
    )
    if is_numeric:
        return encode_numbers(name, raw, settings, is_forced=name in roles.numeric)
    needs_missing_code = settings.options.missing == "common"
    encoded = encode_categories(name, raw, inferred.case, needs_missing_code)
    if settings.has_branch_for_each_value or encoded.column.ordered:
        return encoded
    named_values = settings.distinctions_of(name).values
    return pool_rare_categories(encoded, settings.row_weights(raw), always_kept=named_values)


def ignored_column(name: str, reason: LeftOutReason) -> EncodedColumn:
    """Return a placeholder EncodedColumn with no row data, which records that the column `name` is
    left out of training for the given `reason`.
    """
    column = Column(name, ColumnKind.IGNORED, reason=reason)
    return EncodedColumn(column, codes=np.zeros(0), n_codes=0)


def _identifier_column(name: str, reason: LeftOutReason, holds_numbers: bool) -> EncodedColumn:
    """Return a placeholder EncodedColumn with no row data for the column `name`, which is left out
    of training as an identifier. It holds a note that tells the user the `reason` and how to keep
    the column. That advice depends on `holds_numbers`.
    """
    if holds_numbers:
        template = "To keep it, use {categorical} or {numeric}."
    elif names_a_quantity(name):
        template = "To learn from it, write plain numbers, or dates such as 2024-12-31."
    else:
        template = "To keep it, use {categorical}."
    advice = build_message(template, categorical=name, numeric=name)
    note = ShareableNote(f"Left out {quote(name)} as an identifier: {reason}. ", advice)
    column = Column(name, ColumnKind.IDENTIFIER, reason=reason)
    return EncodedColumn(column, codes=np.zeros(0), n_codes=0, notes=(note,))
