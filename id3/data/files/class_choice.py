"""Choosing the class column when the user names none, and reading its labels."""

import re
from collections.abc import Collection

import numpy as np

from id3.data.cells.text import fold_case
from id3.data.cells.values import Value, is_missing_mark, is_number
from id3.data.columns.class_column import UNKNOWN_CLASS, why_not_classes
from id3.data.columns.raw import RawColumn
from id3.data.files.counts import suggest_count_option
from id3.data.files.notes import RoutineNote
from id3.data.files.table import TableFile
from id3.support.errors import InputError, Message, Suggestion, build_message, quote

_USUAL_CLASS_COLUMN_NAMES = ("class", "label", "target")
# An integer that prints exactly as it was written. A float holds up to 15 digits exactly.
_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")


def default_class_column(
    table: TableFile, unavailable: Collection[str | None], named_by_user: Collection[str]
) -> str:
    """Return the name of the default class column: the last one in `table` that is not in
    `unavailable`. Raise InputError if it is not called class, label or target but an earlier column
    is. That check skips the columns in `named_by_user`, to which the user gave another role.

    Notes about the choice are added to the table.
    """
    candidates = [name for name in table.names if name not in unavailable] or table.names
    *others, last = candidates
    if fold_case(last) in _USUAL_CLASS_COLUMN_NAMES:
        return last
    count_notes = suggest_count_option(table, candidates)
    for name in others:
        if fold_case(name) in _USUAL_CLASS_COLUMN_NAMES and name not in named_by_user:
            problem = _describe_ambiguous_class(table, name, last)
            raise InputError(problem, *(Message(" ", note) for note in count_notes))
    template = "Took the last column, {}, as the class. To predict another column, use {target}."
    table.notes.append(RoutineNote(build_message(template, quote(last))))
    table.notes += count_notes
    return last


def _describe_ambiguous_class(table: TableFile, called_class: str, last: str) -> Message:
    """Return a message that asks the user whether the class is the column `called_class` (named
    like a class column) or the `last` column. It suggests only columns that could be a class.
    """
    columns = table.columns_of_first_batch()
    suggestions = [
        Suggestion("target", name)
        for name in (called_class, last)
        if name in columns and not why_not_classes(name, columns[name])
    ]
    choices: list[str | Suggestion] = [*(suggestions or [Suggestion("target")]), "another name"]
    return Message(
        f"The class is usually the last column, here {quote(last)}, but {table.name} also has a "
        f"column called {quote(called_class)}. ",
        build_message("Choose the class column with {} or {}.", choices[0], choices[1]),
    )


def unknown_labels_as_missing(
    labels: RawColumn, known_classes: Collection[Value] = ()
) -> RawColumn:
    """Return a class column with "?" changed to a missing value. If the classes are numbers, marks
    such as "NA" become missing too. A label that is in `known_classes` is always kept.
    """
    if isinstance(labels.values, np.ndarray):
        return labels
    classes = [label for label in (*labels.values, *known_classes) if not is_missing_mark(label)]
    are_numbers = bool(classes) and all(map(is_number, classes))
    values = []
    for label in labels.values:
        is_unknown = is_missing_mark(label) if are_numbers else label == UNKNOWN_CLASS
        values.append(None if is_unknown and label not in known_classes else label)
    return labels.rewritten(values)


def labels_as_integers_if_possible(labels: RawColumn) -> RawColumn:
    """Return the class column `labels` with its text converted to ints, if every label is an
    integer written as text, such as "3". Otherwise return it unchanged.

    Integer labels print as they were written, but sort as numbers and match a frame's integers.
    """
    if all(isinstance(label, str) and _PLAIN_INTEGER.fullmatch(label) for label in labels.values):
        return labels.with_values(np.array(labels.values, np.int64).tolist())
    return labels
