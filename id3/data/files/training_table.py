"""Reading a table to learn from: the class column, the attributes, and notes for the user."""

import csv
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from id3.data.cells.spelling import TextMatcher, fold_case, tidy_text
from id3.data.cells.values import Value, is_missing_mark, is_number
from id3.data.columns.conventions import ReadingHints
from id3.data.columns.encoding import UNKNOWN_CLASS
from id3.data.columns.identifiers import other_than_classes
from id3.data.columns.kinds import apply_order, infer_class_type, infer_column_type
from id3.data.columns.numeric import conventions_shown_by
from id3.data.columns.raw import Columns, Frame, RawColumn
from id3.data.files import counts, odd_rows
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.notes import RoutineNote
from id3.data.files.opening import open_table
from id3.data.files.source import ReadOptions, Source
from id3.data.files.table import (
    Batch,
    TableFile,
    end_of_name,
    errors_located_in,
    find_name,
    find_names,
)
from id3.data.files.weights import WeightJudge, read_weights
from id3.data.roles import Roles
from id3.data.schema import LeftOutReason
from id3.data.tables.dataset import TrainingTable, group_numbers
from id3.data.tables.weights import repeats_of
from id3.support.arrays import Array
from id3.support.errors import (
    InputError,
    Message,
    ShareableNote,
    Suggestion,
    build_message,
    plural,
    quote,
    quote_list,
)

_CLASS_NAMES = ("class", "label", "target")
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")

Weighted = tuple[Columns, Array | None]


def read_training_table(
    source: Source, choices: ColumnChoices, options: ReadOptions
) -> TrainingTable:
    """A file's attributes, classes and weights. Rows with no class are skipped."""
    files = TrainingFiles([open_table(source, options)], choices, options)
    (table,) = files.tables
    as_text = files.roles.categorical | {files.target, files.group, *files.orders}
    whole = Batch(table.read([i for i, name in enumerate(table.names) if name in as_text]))
    columns, weight = files.labelled(table, whole, is_end=True)
    if weight is not None:
        weight = weight / files.settle_weights()
    if files.is_counted:  # each column is typed as if its rows were written out
        typed = files.typed(_with_repeats(columns, repeats_of(weight)))
        columns = _with_repeats(typed, None)
    else:
        columns = files.typed(columns)
    labels = columns.pop(files.target)
    frame = Frame.of(list(columns), list(columns.values()), len(labels.codes))
    groups = None if files.group is None else group_numbers(columns[files.group])
    return TrainingTable(
        frame,
        labels,
        files.target,
        files.roles,
        files.notes,
        weight,
        files.reasons,
        groups,
        is_merged=files.is_counted,
    )


def _with_repeats(columns: Columns, repeats: Array | None) -> Columns:
    return {name: replace(column, repeats=repeats) for name, column in columns.items()}


class TrainingFiles:
    """What each column of some like files is for. Their rows come all at once, or in batches."""

    def __init__(self, tables: list[TableFile], choices: ColumnChoices, told: ReadOptions) -> None:
        self.tables = tables
        self._choices = choices
        self._options = told
        self._skipped = 0
        self._judge = WeightJudge()
        table = tables[0]
        _refuse_one_column(table)
        for each in tables:
            if told.header is None:
                odd_rows.refuse_data_as_header(each, choices.target)
            if set(each.names) != set(table.names):
                raise InputError(
                    f"{each.name} and {table.name} have different columns. Give every file "
                    "the same column names."
                )

        counted = counts.count_columns(table, choices.count, choices.weight)
        self.is_counted = bool(counted)
        if len(counted) > 1:
            counted = [self._convert_class_counts(counted)]
            table = self.tables[0]

        self.orders = dict(_order(typed, table.names) for typed in choices.order)
        self.roles = _roles(choices, self.orders, table.names)
        # The user overrules the file.
        named = {*self.roles.categorical, *self.roles.numeric, *self.roles.ignored, *self.orders}
        self.group = self._column("group")
        weights = (name for name in table.declared["weight"] if name not in named)
        self.weight = counted[0] if counted else self._column("weight") or next(weights, None)
        self.target = self._settle_class(table, named)
        self.reasons = {} if self.group is None else {self.group: LeftOutReason.GROUP}
        self._follow_the_file(table, named)

    def _convert_class_counts(self, classes: list[str]) -> str:
        """Give the tables a class column and one column of counts, and return that one's name."""
        if self._choices.target is not None:
            fault = "The columns in {count} are the classes, so there is no class column. Remove "
            raise InputError(build_message(fault + "{target}."))
        target = counts.unused_name("class", self.tables[0].names)
        self._choices = replace(self._choices, target=target)
        self.tables = [
            counts.with_a_row_for_each_class(table, classes, target, self._options)
            for table in self.tables
        ]
        return self.tables[0].names[-1]

    def _column(self, option: str) -> str | None:
        typed = getattr(self._choices, option)
        return None if typed is None else find_name(typed, self.tables[0].names, Suggestion(option))

    def _settle_class(self, table: TableFile, named: set[str]) -> str:
        target = self._column("target") or next(reversed(table.declared["class"]), None)
        taken = {self.weight, self.group}
        # A column with no name may be the class, or a stray note, so the user has to say.
        if doubtful := [name for name in table.unnamed if name not in {target, *taken, *named}]:
            suggestions = (
                "{} Give the column a name, or leave it out with {ignore}. If the column "
                "names are on a later line, use {skip_lines}."
            )
            raise InputError(
                build_message(suggestions, table.unnamed[doubtful[0]], ignore=",".join(doubtful))
            )
        if target is None:
            aside = self.roles.ignored.intersection(table.unnamed)
            target = _assumed_class(table, {*taken, *aside, *table.declared["aside"]}, named)
        if self.group is not None and self.group in (target, self.weight):
            same = (
                "Column {} is the class or the weight, so it cannot also be the {group} "
                "column. Choose another column."
            )
            raise InputError(build_message(same, quote(self.group)))
        if target in {self.weight, *self.roles.ignored, *self.roles.numeric}:
            fault = (
                "{} is the class column, so it cannot be ignored, treated as numeric or "
                "used as a weight. To predict another column, use {target}."
            )
            raise InputError(build_message(fault, quote(target)))
        return target

    def _follow_the_file(self, table: TableFile, named: set[str]) -> None:
        """The roles gain what the file says of the columns of which the user said nothing."""
        marked = table.declared["aside"] + table.declared["class"][:-1]
        if aside := [name for name in marked if name not in {*named, self.target}]:
            left_out = f"Left out {quote_list(aside)}, as the file's header asks."
            table.notes.append(ShareableNote(left_out))
        attributes = set(table.names) - {self.target, self.weight, self.group, *aside}
        attributes -= self.roles.ignored
        if not attributes:
            raise InputError(
                "No column is left to learn from. Keep at least one column besides the class."
            )
        first = table.names[0]
        is_unnamed = table.head and not table.head[0][0]
        if is_unnamed and first in attributes - named and len(attributes) > 1:
            aside.append(first)
            self.reasons[first] = LeftOutReason.ROW_LABELS
            left_out = (
                "Left out the unnamed first column, because it probably holds row "
                "labels. To keep it, give it a name or"
            )
            table.notes.append(
                ShareableNote(left_out, build_message(" use {categorical}.", categorical=first))
            )
        self.roles = Roles(
            self.roles.categorical | ({*table.declared["nominal"]} - named),
            self.roles.numeric | ({*table.declared["numeric"]} - named - {self.target}),
            self.roles.ignored.union(aside, self.reasons),
        )
        for each in self.tables:
            for name in sorted(each.uncalculated.keys() - self.roles.ignored):
                each.refuse_uncalculated(name, can_be_ignored=name in attributes)

    @property
    def notes(self) -> list[str]:
        notes = list(dict.fromkeys(note for table in self.tables for note in table.notes))
        return [*notes, describe_skipped(self._skipped)] if self._skipped else notes

    def labelled(self, table: TableFile, batch: Batch, is_end: bool) -> Weighted:
        """The columns and the weights of the rows that have a class."""
        columns = dict(zip(table.names, batch.columns))
        if self.target in self.roles.categorical:
            columns[self.target] = replace(columns[self.target], declared_categorical=True)
        else:
            columns[self.target] = without_unknown(columns[self.target])
        rows = np.flatnonzero(~columns[self.target].blanks())
        if len(rows) < batch.n_rows:
            self._skipped += batch.n_rows - len(rows)
            columns = {name: column.take(rows).compact() for name, column in columns.items()}
        rows += batch.start

        if len(rows) and table.has_header_row and not self._options.header:
            is_start = not batch.start and self._options.header is None
            if odd := odd_rows.find_odd_row(table.names, list(columns.values()), is_start, is_end):
                row, fault = odd
                raise InputError(f"{table.locate(rows[row])}: ", fault)
        if self.weight is None:
            return columns, None
        read = counts.read_counts if self.is_counted else read_weights
        weight = read(self.weight, columns.pop(self.weight), table, self._options, rows)
        if not self.is_counted:
            used = {name: each for name, each in columns.items() if name not in self.roles.ignored}
            self._judge.add(used, weight)
        return columns, weight

    def settle_weights(self) -> float:
        """Return what to divide the weights by, once every row has been read."""
        if self.weight is None or self.is_counted:
            return 1.0
        divisor, notes = self._judge.scaling(self.weight)
        self.tables[0].notes += notes
        return divisor

    def typed(self, columns: Columns) -> Columns:
        """The columns, or their values and counts, typed with what only a file can add.

        That is the user's answers, the evidence of its other columns, and the line of a doubt.
        """
        self._refuse_blank_class(columns[self.target].n_rows)
        table = self.tables[0]
        options = self._options
        evidence = cache(partial(self._ways_shown, columns))
        hints = ReadingHints(
            options.decimal, options.dates, options.case, table.delimiter, evidence, True
        )
        typed = dict(columns)
        for name, column in columns.items():
            if name in self.roles.ignored:
                continue
            is_listed = name in table.declared["listed"]  # perhaps as aa and Aa
            told = hints._replace(case=hints.case or "keep") if is_listed else hints
            with errors_located_in(name, *self.tables):
                if name in self.orders:
                    column = apply_order(name, column, self.orders[name])
                if name == self.target:
                    typed[name], notes = infer_class_type(name, column, told)
                else:
                    typed[name], notes = infer_column_type(name, column, self.roles, told)
            table.notes += notes
        labels = typed[self.target]
        if all(isinstance(label, str) and _WHOLE.fullmatch(label) for label in labels.values):
            # They print as they were typed, but sort as numbers and match a frame's integers.
            typed[self.target] = labels.with_values(np.array(labels.values, np.int64).tolist())
        return typed

    def _refuse_blank_class(self, labelled: int) -> None:
        if not labelled:
            empty = "The class column {} is empty. Choose another column with {target}."
            raise InputError(build_message(empty, quote(self.target)))
        if self._choices.target is None and self._skipped > 4 * labelled:
            blank = (
                "Most values are missing in the last column, {}, so it is probably not "
                "the class. Choose the class column with {target}."
            )
            raise InputError(build_message(blank, quote(self.target)))

    def _ways_shown(self, columns: Columns) -> set[str]:
        as_typed = {self.target, *self.roles.ignored, *self.roles.categorical, *self.orders}
        free = [column for name, column in columns.items() if name not in as_typed]
        if not self.tables[0].delimiter:  # typed numbers were never written with a mark
            free = [column for column in free if isinstance(column.values, list)]
        return set().union(*map(conventions_shown_by, free))


def _order(typed: str, names: Sequence[str]) -> tuple[str, list[str]]:
    """The column and the values of COLUMN=a,b,c."""
    end = end_of_name(typed, TextMatcher(names))
    name = find_name(typed[:end], names, Suggestion("order"))
    try:
        cells = next(csv.reader([typed[end + 1 :]], skipinitialspace=True), [])
    except csv.Error:
        fault = "{order} cannot read {}. Write the values on one line, separated by commas."
        raise InputError(build_message(fault, quote(typed))) from None
    values = list(map(tidy_text, cells))
    if len(set(values) - {""}) < max(len(values), 2):
        usage = (
            "{order} needs a column and at least two different values, as in {}, but "
            "it was given {}."
        )
        raise InputError(build_message(usage, "size=S,M,L", quote(typed)))
    return name, values


def _roles(choices: ColumnChoices, ordered: Collection[str], names: Sequence[str]) -> Roles:
    categorical = frozenset(find_names(choices.categorical, names, Suggestion("categorical")))
    numeric = frozenset(find_names(choices.numeric, names, Suggestion("numeric")))
    for name in sorted(categorical.union(ordered) & numeric):
        other = Suggestion("order" if name in ordered else "categorical")
        raise InputError(
            build_message(
                ("Column {} cannot be given to both {} and {numeric}. Choose one."),
                quote(name),
                other,
            )
        )
    return Roles(
        categorical, numeric, frozenset(find_names(choices.ignore, names, Suggestion("ignore")))
    )


def _assumed_class(table: TableFile, taken: set[str | None], named: Collection[str]) -> str:
    *others, last = [name for name in table.names if name not in taken] or table.names
    if fold_case(last) in _CLASS_NAMES:
        return last
    called = [name for name in others if fold_case(name) in _CLASS_NAMES and name not in named]
    on_counts = counts.suggest_counts(table, [*others, last])
    if not called:
        took = f"Took the last column, {quote(last)}, as the class. To predict another column, use "
        table.notes.append(RoutineNote(took, Suggestion("target"), "."))
        table.notes += on_counts
        return last
    columns = table.first_columns()
    fit = [n for n in (called[0], last) if n in columns and not other_than_classes(n, columns[n])]
    suggestions = [Suggestion("target", name) for name in fit] or [Suggestion("target")]
    doubt = f"The class is usually the last column, here {quote(last)}, but {table.name} also has "
    suggestion = build_message(
        ("Choose the class column with {} or {}."), *suggestions, "another name"
    )
    hints = (Message(" ", note) for note in on_counts)
    raise InputError(doubt, f"a column called {quote(called[0])}. ", suggestion, *hints)


def without_unknown(labels: RawColumn, classes: Collection[Value] = ()) -> RawColumn:
    """A class of ? is missing, and so is NA among numbers, unless it is a known class."""
    if isinstance(labels.values, np.ndarray):
        return labels
    others = [each for each in (*labels.values, *classes) if not is_missing_mark(each)]
    are_numbers = bool(others) and all(map(is_number, others))

    def is_unknown(label: Value) -> bool:
        is_mark = is_missing_mark(label) if are_numbers else label == UNKNOWN_CLASS
        return is_mark and label not in classes

    return labels.rewritten([None if is_unknown(value) else value for value in labels.values])


def describe_skipped(rows: int) -> str:
    return ShareableNote(f"Skipped {plural(rows, 'row')} with no class.")


def _refuse_one_column(table: TableFile) -> None:
    if len(table.names) > 1:
        return
    if not table.first_columns():
        raise table.no_rows()
    fault = "{} has only one column, {}, but a table needs at least two: an attribute and a class."
    parts = [build_message(fault, table.name, quote(table.names[0]))]
    if table.has_header_row:  # delimited text, as a workbook of one column is refused sooner
        suggestions = Suggestion("delimiter", ";"), Suggestion("delimiter", "space")
        parts.append(
            build_message(
                (" If it should have more columns, say what separates them, as in {} or {}."),
                *suggestions,
            )
        )
    for name, *below in table.head:
        words = {len(cell.split()) for cell in below}
        if len(words) == 1 and words.isdisjoint([1, len(name.split())]):
            title = " Also, line 1 looks like a title above the header. Skip it with {skip_lines}."
            parts.append(build_message(title, skip_lines=1))
    raise InputError(*parts)
