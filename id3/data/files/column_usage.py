"""Deciding what each column of a training file is used for.

The user's options come first. Then come the roles that the file's header declares, and then the
defaults.
"""

import csv
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from id3.data.cells.text import TextMatcher, tidy_text
from id3.data.files.class_choice import default_class_column
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.name_matching import end_of_name, find_name, find_names
from id3.data.files.table import TableFile
from id3.data.roles import Roles
from id3.data.schema import LeftOutReason
from id3.support.errors import (
    InputError,
    ShareableNote,
    Suggestion,
    build_message,
    quote,
    quote_list,
)


@dataclass(frozen=True)
class ColumnUsage:
    """What each column of a training file is used for, by the column's exact name."""

    # The class column.
    target: str
    # The column of weights or counts, if there is one.
    weight: str | None
    # The column whose values keep rows together in cross-validation, if there is one.
    group: str | None
    # The columns that must be categorical, numeric or ignored.
    roles: Roles
    # For each column whose order the user gave, its values from lowest to highest.
    orders: dict[str, list[str]]
    # Why a column is ignored, if the reason is not simply that the user or the file asked.
    left_out_reasons: dict[str, LeftOutReason]


def decide_column_usage(
    table: TableFile, choices: ColumnChoices, count_column: str | None
) -> ColumnUsage:
    """Return a ColumnUsage record that says which columns of `table` hold the class, the row
    weights and the cross-validation groups, and which are categorical, numeric or ignored.
    `choices` has the user's options, and a conflict among them raises InputError. `count_column`
    names the column of row counts, or is None.

    Notes for the user are added to the table.
    """
    orders = dict(_parse_order(typed, table.names) for typed in choices.order)
    chosen = _roles_chosen_by_user(choices, orders, table.names)
    named_by_user = {*chosen.categorical, *chosen.numeric, *chosen.ignored, *orders}

    group = _find_optional_column(choices.group, table, "group")
    weight = count_column or _find_optional_column(choices.weight, table, "weight")
    if weight is None:
        weight = next(iter(_declared_as("weight", table, named_by_user)), None)

    target = _find_optional_column(choices.target, table, "target")
    if target is None and table.declared["class"]:
        target = table.declared["class"][-1]
    _check_columns_have_names(table, exempt={target, weight, group, *named_by_user})
    if target is None:
        ignored_unnamed = chosen.ignored.intersection(table.unnamed_columns)
        unavailable = {weight, group, *ignored_unnamed, *table.declared["ignored"]}
        target = default_class_column(table, unavailable, named_by_user)
    _check_no_conflicting_roles(target, weight, group, chosen)

    ignored = chosen.ignored.union(_columns_ignored_by_header(table, {target, *named_by_user}))
    attributes = set(table.names) - {target, weight, group, *ignored}
    if not attributes:
        raise InputError(
            "No column is left to learn from. Keep at least one column besides the class."
        )
    reasons = {} if group is None else {group: LeftOutReason.GROUP}
    if row_labels := _column_of_row_labels(table, attributes, named_by_user):
        reasons[row_labels] = LeftOutReason.ROW_LABELS

    roles = Roles(
        categorical=chosen.categorical.union(_declared_as("nominal", table, named_by_user)),
        numeric=chosen.numeric.union(_declared_as("numeric", table, {target, *named_by_user})),
        ignored=ignored.union(reasons),
    )
    return ColumnUsage(target, weight, group, roles, orders, reasons)


def _find_optional_column(typed: str | None, table: TableFile, option: str) -> str | None:
    """Return the exact name of the column of `table` that matches `typed`, or None if `typed` is
    None. If no column matches, raise an InputError that mentions `option`, such as "target", in
    which the user typed the name.
    """
    return None if typed is None else find_name(typed, table.names, Suggestion(option))


def _declared_as(type_or_role: str, table: TableFile, exempt: Collection[str]) -> list[str]:
    """Return a list of the names of the columns that an ARFF or Orange file's header declares to be
    `type_or_role`, such as "numeric" or "weight". Names in `exempt` are left out.
    """
    return [name for name in table.declared[type_or_role] if name not in exempt]


def _parse_order(typed: str, names: Sequence[str]) -> tuple[str, list[str]]:
    """Parse an order option such as "size=S,M,L", and return the column's name among `names` and
    the list of values. Raise InputError unless there are two or more values, each given once.
    """
    end = end_of_name(typed, TextMatcher(names))
    name = find_name(typed[:end], names, Suggestion("order"))
    try:
        cells = next(csv.reader([typed[end + 1 :]], skipinitialspace=True), [])
    except csv.Error:
        template = "{order} cannot read {}. Write the values on one line, separated by commas."
        raise InputError(build_message(template, quote(typed))) from None
    values = [tidy_text(cell) for cell in cells]
    if len(values) < 2 or "" in values or len(set(values)) < len(values):
        template = (
            "{order} needs a column and at least two different values, as in {}, but it was "
            "given {}."
        )
        raise InputError(build_message(template, "size=S,M,L", quote(typed)))
    return name, values


def _roles_chosen_by_user(
    choices: ColumnChoices, ordered: Collection[str], names: Sequence[str]
) -> Roles:
    """Return a Roles record of the column `names` that the user's `choices` make categorical,
    numeric or ignored. Raise InputError if a numeric column is also categorical, or is in
    `ordered`, the columns whose categories the user put in order.
    """
    categorical = frozenset(find_names(choices.categorical, names, Suggestion("categorical")))
    numeric = frozenset(find_names(choices.numeric, names, Suggestion("numeric")))
    if conflicts := categorical.union(ordered) & numeric:
        name = min(conflicts)
        other_option = Suggestion("order" if name in ordered else "categorical")
        template = "Column {} cannot be given to both {} and {numeric}. Choose one."
        raise InputError(build_message(template, quote(name), other_option))
    ignored = frozenset(find_names(choices.ignore, names, Suggestion("ignore")))
    return Roles(categorical=categorical, numeric=numeric, ignored=ignored)


def _check_columns_have_names(table: TableFile, exempt: Collection[str | None]) -> None:
    """Raise InputError if a column has values but no name in the header, unless it is in `exempt`.

    Such a column could be the class or a stray remark, so the user has to decide.
    """
    unnamed = [name for name in table.unnamed_columns if name not in exempt]
    if unnamed:
        template = (
            "{} Give the column a name, or leave it out with {ignore}. If the column names are on "
            "a later line, use {skip_lines}."
        )
        problem = table.unnamed_columns[unnamed[0]]
        raise InputError(build_message(template, problem, ignore=",".join(unnamed)))


def _check_no_conflicting_roles(
    target: str, weight: str | None, group: str | None, chosen: Roles
) -> None:
    """Raise InputError if one column was given two incompatible uses. `target`, `weight` and
    `group` name the columns of class labels, row weights and cross-validation groups, and must all
    differ. The class column must also not be in `chosen.ignored` or `chosen.numeric`.
    """
    if group is not None and group in (target, weight):
        template = (
            "Column {} is the class or the weight, so it cannot also be the {group} column. Choose "
            "another column."
        )
        raise InputError(build_message(template, quote(group)))
    if target in {weight, *chosen.ignored, *chosen.numeric}:
        template = (
            "{} is the class column, so it cannot be ignored, treated as numeric or used as a "
            "weight. To predict another column, use {target}."
        )
        raise InputError(build_message(template, quote(target)))


def _columns_ignored_by_header(table: TableFile, exempt: Collection[str]) -> list[str]:
    """Return the names of the columns that an Orange file's header says to leave out: those marked
    as ignored, and all class columns but the last. Names in `exempt` are not returned. If the list
    is not empty, add a note for the user to `table.notes`.
    """
    marked = table.declared["ignored"] + table.declared["class"][:-1]
    names = [name for name in marked if name not in exempt]
    if names:
        note = f"Left out {quote_list(names)}, as the file's header asks."
        table.notes.append(ShareableNote(note))
    return names


def _column_of_row_labels(
    table: TableFile, attributes: Collection[str], named_by_user: Collection[str]
) -> str | None:
    """Return the name of the table's first column if it should be left out as row labels, and add a
    note for the user. Otherwise return None. It is left out if its header cell is empty, it is one
    of several `attributes` (feature columns), and it is not in `named_by_user`, the columns named
    in the user's options.

    pandas and R write such a column.
    """
    first = table.names[0]
    is_unnamed = bool(table.first_cells) and not table.first_cells[0][0]
    if not is_unnamed or first in named_by_user:
        return None
    if first not in attributes or len(attributes) == 1:
        return None
    template = (
        "Left out the unnamed first column, because it probably holds row labels. To keep it, give "
        "it a name or use {categorical}."
    )
    table.notes.append(ShareableNote(build_message(template, categorical=first)))
    return first
