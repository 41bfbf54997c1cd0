"""TrainingReader, which turns the rows of training files into labelled, typed columns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from id3.data.columns.conventions import ReadingHints
from id3.data.columns.kinds import apply_order, infer_class_type, infer_column_type
from id3.data.columns.raw import Columns
from id3.data.columns.text_conversion import conventions_shown_by
from id3.data.files.class_choice import labels_as_integers_if_possible, unknown_labels_as_missing
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.column_usage import decide_column_usage
from id3.data.files.counts import (
    find_count_columns,
    read_counts,
    unused_name,
    with_a_row_for_each_class,
)
from id3.data.files.first_row import check_header_is_not_data
from id3.data.files.notes import describe_rows_without_class
from id3.data.files.odd_rows import check_rows_are_examples
from id3.data.files.read_options import ReadOptions
from id3.data.files.table import Batch, TableFile, errors_located_in
from id3.data.files.weight_column import WeightInterpreter, read_weights
from id3.support.arrays import Array
from id3.support.errors import InputError, Suggestion, build_message, quote

# A last column that is emptier than this probably holds remarks, not classes. Chosen by judgement.
_MAX_UNLABELLED_ROWS_PER_LABELLED_ROW = 4


class TrainingReader:
    """Reads training rows from one file, or from several files that have the same columns.

    Pass every batch of rows to `labelled_rows`. Then call `finish_weights` and `infer_types`. The
    same steps serve a table in memory and a table that is streamed.
    """

    def __init__(
        self, tables: list[TableFile], choices: ColumnChoices, options: ReadOptions
    ) -> None:
        """Prepare to read the open training files `tables`. Check their headers, and decide which
        columns are the class, the weights and the attributes. `choices` has the user's options for
        the columns, and `options` those for parsing the files.
        """
        _check_headers(tables, choices.target, options)
        self._options = options
        self._n_rows_without_class = 0
        self._weight_interpreter = WeightInterpreter()

        count_columns = find_count_columns(tables[0], choices.count, choices.weight)
        if len(count_columns) > 1:
            if choices.target is not None:
                template = (
                    "The columns in {count} are the classes, so there is no class column. Remove "
                    "{target}."
                )
                raise InputError(build_message(template))
            target = unused_name("class", tables[0].names)
            choices = replace(choices, target=target)
            tables = [
                with_a_row_for_each_class(table, count_columns, target, options) for table in tables
            ]
            count_columns = tables[0].names[-1:]

        self.tables = tables
        self.weights_are_counts = bool(count_columns)
        self.usage = decide_column_usage(tables[0], choices, next(iter(count_columns), None))
        self._user_chose_target = choices.target is not None
        self._check_formulas_are_calculated()

    def _check_formulas_are_calculated(self) -> None:
        """Raise InputError if a column that is used holds spreadsheet formulas with no result."""
        usage = self.usage
        for table in self.tables:
            for name in sorted(table.uncalculated_cells.keys() - usage.roles.ignored):
                is_attribute = name not in (usage.target, usage.weight)
                table.refuse_uncalculated(name, can_be_ignored=is_attribute)

    @property
    def notes(self) -> list[str]:
        """The notes for the user on how the training files were read so far, without duplicates."""
        notes = list(dict.fromkeys(note for table in self.tables for note in table.notes))
        if self._n_rows_without_class:
            notes.append(describe_rows_without_class(self._n_rows_without_class))
        return notes

    def labelled_rows(
        self, table: TableFile, batch: Batch, is_last_batch: bool
    ) -> tuple[Columns, Array | None]:
        """Drop the rows with no class from `batch`, a chunk of the file `table`. Return a dict of
        the remaining rows' columns by name, and an array of their weights (None without a weight
        column). If `is_last_batch` is true, the last row is also checked for totals or a footnote.

        A row that is not an example, such as a row of totals, raises InputError.
        """
        usage = self.usage
        columns = dict(zip(table.names, batch.columns))
        if usage.target in usage.roles.categorical:
            columns[usage.target] = replace(columns[usage.target], declared_categorical=True)
        else:
            columns[usage.target] = unknown_labels_as_missing(columns[usage.target])

        rows = np.flatnonzero(~columns[usage.target].is_missing())
        if len(rows) < batch.n_rows:
            self._n_rows_without_class += batch.n_rows - len(rows)
            columns = {name: column.take(rows).compact() for name, column in columns.items()}
        rows += batch.start
        labelled = Batch(list(columns.values()), start=batch.start)
        check_rows_are_examples(table, labelled, rows, self._options, is_last_batch)

        if usage.weight is None:
            return columns, None
        weight_column = columns.pop(usage.weight)
        if self.weights_are_counts:
            return columns, read_counts(usage.weight, weight_column, table, self._options, rows)
        weights = read_weights(usage.weight, weight_column, table, self._options, rows)
        self._weight_interpreter.add(self.without_ignored(columns), weights)
        return columns, weights

    def without_ignored(self, columns: Columns) -> Columns:
        """Return the dictionary `columns` without the columns that are left out of training."""
        ignored = self.usage.roles.ignored
        return {name: column for name, column in columns.items() if name not in ignored}

    def finish_weights(self) -> float:
        """Return the number by which to divide all row weights, once every row has been read. It is
        their mean if they are whole numbers that do not seem to count identical rows, as in a
        survey. Otherwise it is 1. Any note for the user is added to the first file's notes.
        """
        if self.usage.weight is None or self.weights_are_counts:
            return 1.0
        divisor, notes = self._weight_interpreter.divisor_and_notes(self.usage.weight)
        self.tables[0].notes += notes
        return divisor

    def infer_types(self, columns: Columns) -> Columns:
        """Decide whether each column holds categories, numbers or dates, and return the columns
        with their values converted. Ignored columns are returned unchanged.

        Unlike a table in memory, a file gives extra evidence: the user's options, its delimiter,
        and how its other columns write numbers and dates. An error also gets its line number.
        """
        usage = self.usage
        self._check_enough_rows_have_class(columns[usage.target].n_rows)
        table = self.tables[0]
        file_hints = ReadingHints(
            decimal=self._options.decimal,
            dates=self._options.dates,
            case=self._options.case,
            delimiter=table.delimiter,
            evidence=cache(partial(self._conventions_in_file, columns)),
            can_ask=True,
        )
        typed = dict(columns)
        for name, column in self.without_ignored(columns).items():
            hints = file_hints
            if name in table.declared["listed"]:  # The header may list both aa and Aa.
                hints = hints._replace(case=hints.case or "keep")
            with errors_located_in(name, *self.tables):
                if name in usage.orders:
                    column = apply_order(name, column, usage.orders[name])
                if name == usage.target:
                    typed[name], notes = infer_class_type(name, column, hints)
                else:
                    typed[name], notes = infer_column_type(name, column, usage.roles, hints)
            table.notes += notes
        typed[usage.target] = labels_as_integers_if_possible(typed[usage.target])
        return typed

    def _check_enough_rows_have_class(self, n_labelled_rows: int) -> None:
        """Raise InputError if no row has a class, or if the class column was chosen by default and
        most of its values are missing.
        """
        target = quote(self.usage.target)
        if n_labelled_rows == 0:
            template = "The class column {} is empty. Choose another column with {target}."
            raise InputError(build_message(template, target))
        max_unlabelled = _MAX_UNLABELLED_ROWS_PER_LABELLED_ROW * n_labelled_rows
        if not self._user_chose_target and self._n_rows_without_class > max_unlabelled:
            template = (
                "Most values are missing in the last column, {}, so it is probably not the class. "
                "Choose the class column with {target}."
            )
            raise InputError(build_message(template, target))

    def _conventions_in_file(self, columns: Columns) -> set[str]:
        """Return the set of decimal marks and date orders, such as {",", "dmy"}, that the attribute
        columns in the dict `columns` clearly use. It helps to read a column whose own cells are
        ambiguous.
        """
        usage = self.usage
        read_as_text = {usage.target, *usage.roles.ignored, *usage.roles.categorical, *usage.orders}
        evidence = [column for name, column in columns.items() if name not in read_as_text]
        if not self.tables[0].delimiter:
            # Numbers that are stored as numbers were never written with a decimal mark.
            evidence = [column for column in evidence if isinstance(column.values, list)]
        return set().union(*map(conventions_shown_by, evidence))


def _check_headers(tables: list[TableFile], target: str | None, options: ReadOptions) -> None:
    """Raise InputError if the training files have only one column, if a header looks like data, or
    if the files have different columns. `target` is the class column that the user typed, if any.
    """
    first = tables[0]
    if len(first.names) == 1:
        raise _one_column_error(first)
    for table in tables:
        if options.header is None:
            check_header_is_not_data(table, target)
        if set(table.names) != set(first.names):
            raise InputError(
                f"{table.name} and {first.name} have different columns. Give every file the same "
                "column names."
            )


def _one_column_error(table: TableFile) -> InputError:
    """Return the error for a training file with one column, with advice on the likely causes."""
    if not table.columns_of_first_batch():
        return table.no_rows()
    template = (
        "{} has only one column, {}, but a table needs at least two: an attribute and a class."
    )
    sentences = [build_message(template, table.name, quote(table.names[0]))]
    # Only delimited text passes this test, because a one-column sheet is refused earlier.
    if table.has_header_row:
        template = " If it should have more columns, say what separates them, as in {} or {}."
        semicolon = Suggestion("delimiter", ";")
        space = Suggestion("delimiter", "space")
        sentences.append(build_message(template, semicolon, space))
    if table.first_cells and _is_title_above_words(table.first_cells[0]):
        template = " Also, line 1 looks like a title above the header. Skip it with {skip_lines}."
        sentences.append(build_message(template, skip_lines=1))
    return InputError(*sentences)


def _is_title_above_words(lines: Sequence[str]) -> bool:
    """Return whether the first of `lines` looks like a title above a space-separated table. It
    does if all other lines have the same number of words, which is neither 1 nor the first line's.
    """
    first_line, *other_lines = lines
    word_counts = {len(line.split()) for line in other_lines}
    return len(word_counts) == 1 and word_counts.isdisjoint([1, len(first_line.split())])
