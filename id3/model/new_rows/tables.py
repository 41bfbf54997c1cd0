"""Read a file of rows to classify, and convert its names and values to those of the model."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from id3.data.cells.text import TextMatcher
from id3.data.cells.times import ISO_DATE
from id3.data.cells.units import split_unit
from id3.data.cells.values import UNKNOWN
from id3.data.columns.raw import CellError, Frame, RawColumn
from id3.data.columns.readings import non_missing_texts
from id3.data.files.opening import open_table
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.data.files.table import Batch, TableFile, errors_located_in
from id3.data.schema import Column, ColumnKind, Schema
from id3.model.new_rows.values import read_values
from id3.support.errors import InputError, build_message, quote, quote_list

_NAMES_QUOTED = 3  # This many cells are enough for the user to recognize a row.
_NONZERO_NUMBER = re.compile(r"[-+.,\d]*[1-9][.,\d]*")  # Zero is the same in any unit.
# Up to this many distinct values in another unit are treated as stray text, by judgement.
_STRAY_VALUES_WITH_A_UNIT = 2


def open_examples(
    source: Source, schema: Schema, options: ReadOptions, weight: str | None = None
) -> TableFile:
    """Open the file `source` of rows to classify, and return it as a TableFile. Raise an InputError
    if its header names none of the training columns in `schema`.

    If the user says that the file has no header, its columns get the training names in order.
    `weight` names a column of weights, which keeps its name.
    """
    table = open_table(source, options, schema.names)
    if not table.has_header_row or options.header:
        return table
    if options.header is False:
        return _with_training_names(table, schema, weight)

    matcher = TextMatcher([*schema.names, schema.target])
    if schema.has_names and len(table.names) > 1 and not any(map(matcher.find, table.names)):
        message = (
            "{}: the first row ({}) names none of the tree's columns. Add a row of column names, "
            "or use {header}."
        )
        first_row = quote_list(table.names, _NAMES_QUOTED)
        raise InputError(build_message(message, table.name, first_row, header=False))
    return table


def _with_training_names(table: TableFile, schema: Schema, weight: str | None) -> TableFile:
    """Return `table`, which has no header row, with its columns given the names of the training
    columns in `schema`, in order. A column called `weight` is skipped and keeps its name.

    The class column may come last.
    """
    given = [name for name in table.names if name != weight]
    expected = [*schema.names, schema.target]
    if set(given) == set(expected):  # Training had no header either, so the names already match.
        return table
    if len(given) not in (len(schema.names), len(expected)):
        raise InputError(
            f"{table.name} has {len(table.names)} columns. Without a header, it must have the "
            f"training columns {quote_list(schema.names)} in order, and may have the class last. "
            "If it has other columns, such as weights, add a row of names."
        )
    new_name = dict(zip(given, expected))
    return replace(table, names=[new_name.get(name, name) for name in table.names])


class Examples:
    """Iterates over a table of new rows, giving each raw batch with a Frame for the predictor."""

    def __init__(
        self, table: TableFile, schema: Schema, wanted: Sequence[int], options: ReadOptions
    ) -> None:
        """Prepare to read rows to classify from the file `table`, by matching its column names to
        the training columns in `schema`. `wanted` holds the indices of the training columns whose
        cells will be converted, using the reading `options`.
        """
        self.table = table
        self.names = _match_names(table.names, schema.names)
        # The delimiter is only a hint about the decimal mark, so the user's option overrides it.
        self._delimiter = None if options.decimal else table.delimiter
        self._noted_columns: set[str] = set()

        name_in_the_file = dict(zip(self.names, table.names))
        self._columns: dict[str, Column] = {}  # The wanted columns, by their names in the file.
        for index in wanted:
            column = schema.columns[index]
            if (name := name_in_the_file.get(column.name)) is not None:
                table.refuse_uncalculated(name)
                self._columns[name] = with_read_options(column, options)

    def __iter__(self) -> Iterator[tuple[Batch, Frame]]:
        """For each batch of rows in the file, yield (the batch as it was read, a Frame of the same
        rows with the column names and values that the model uses). Raise an InputError if the file
        has no rows.
        """
        is_empty = True
        for batch in self.table.batches():
            is_empty = False
            yield batch, self._convert_batch(batch)
        if is_empty:
            raise self.table.no_rows()

    def _convert_batch(self, batch: Batch) -> Frame:
        """Convert a `batch` of rows from the file to a Frame (an in-memory table) that the model
        can classify. Columns get their training names, and the cells that the model needs become
        the training categories or numbers that they mean.
        """
        columns = dict(zip(self.table.names, batch.columns))
        for name, column in self._columns.items():
            if column.notation.unit and column.name not in self._noted_columns:
                self._note_numbers_without_a_unit(column, columns[name])
            with errors_located_in(name, self.table):
                if self.table.has_header_row:  # Such a file cannot declare a date pattern.
                    _refuse_ambiguous_iso_dates(column, columns[name])
                columns[name] = _convert_values(column, columns[name], self._delimiter)
                if column.kind is ColumnKind.NUMERIC and not column.notation.time:
                    _refuse_another_unit(column, columns[name])
        return Frame.of(self.names, list(columns.values()), batch.n_rows)

    def _note_numbers_without_a_unit(self, column: Column, raw: RawColumn) -> None:
        """Add a warning to `self.table.notes` if the new cells in `raw` include a non-zero number
        with no unit, such as "5" where training had "5 kg". `column` describes the training column,
        including its unit.
        """
        for value in raw.values:
            digits, unit = split_unit(str(value), is_number=True)
            if not unit and _NONZERO_NUMBER.fullmatch(digits):
                self.table.notes.append(
                    f"Column {quote(column.name)}: {value} has no unit, so it was taken to be in "
                    f"{quote(column.notation.unit)}, the unit in training."
                )
                self._noted_columns.add(column.name)
                return


def _match_names(names: Sequence[str], training_names: Sequence[str]) -> list[str]:
    """Return a table's column names, corrected for case and spacing to match the training names.

    A name is left as it is if correcting it would give two columns the same name.
    """
    matcher = TextMatcher(training_names)
    present = set(names)
    matches = [matcher.find(name) for name in names]
    corrected = []
    for name, match in zip(names, matches):
        if match and match not in present and matches.count(match) == 1:
            corrected.append(match)
        else:
            corrected.append(name)
    return corrected


def with_read_options(column: Column, options: ReadOptions) -> Column:
    """Return a copy of `column`, the description of a training column, adjusted for reading a new
    file. Where `options` sets the decimal mark, the order of day and month, or whether letter case
    matters, that replaces the setting from training.
    """
    notation = replace(
        column.notation,
        decimal=options.decimal or column.notation.decimal,
        dates=options.dates or column.notation.dates,
    )
    keeps_case = options.case == "keep" if options.case else column.keeps_case
    return replace(column, notation=notation, keeps_case=keeps_case)


def _convert_values(column: Column, raw: RawColumn, delimiter: str | None) -> RawColumn:
    """Return a copy of `raw`, a column of new cells, with each cell replaced by the category or
    number that it means in the training `column`. For example, "yes" may become "Yes". The file's
    `delimiter` is a hint about the decimal mark.

    A value that cannot be read is kept as it was written, so that messages can quote it.
    """
    if column.kind is ColumnKind.NUMBERED:
        # Numbers that training did not have must be converted too.
        column = replace(column, kind=ColumnKind.NUMERIC)
    raw, values = read_values(column, raw, delimiter)
    if isinstance(values, list):
        # In a column of times, a plain number is kept as text so that it is not taken for seconds.
        written = [str(value) if column.notation.time else value for value in raw.values]
        values = [old if new is UNKNOWN else new for old, new in zip(written, values)]
    return replace(raw, values=values, notation=column.notation)


def _refuse_ambiguous_iso_dates(column: Column, raw: RawColumn) -> None:
    """Raise a CellError if the training `column` had dates in year-day-month order and the new
    cells in `raw` include a date like 2020-09-01. Such a date could have either the day or the
    month first.
    """
    if not column.notation.dates.startswith("%Y-%d"):
        return
    text = next(filter(ISO_DATE.match, non_missing_texts(raw.values)), None)
    if text is not None:
        message = (
            "{} in column {} may have the day before the month, as in training. If it does, give "
            "an ARFF file that declares the pattern. If the month comes first, use {dates}."
        )
        raise CellError(text, build_message(message, quote(text), quote(column.name), dates="dmy"))


def _refuse_another_unit(column: Column, converted: RawColumn) -> None:
    """Raise a CellError if most distinct values in `converted`, a column of new cells, have a unit
    that the numeric training `column` did not have. An example is "5 lb" where training had "5 kg".
    One or two such values are allowed.

    A few such values are only unseen values, but a whole column of them would stop every row.
    """
    values = converted.values if isinstance(converted.values, list) else []
    with_a_unit = [value for value in values if isinstance(value, str) and split_unit(value)[1]]
    if len(with_a_unit) > max(len(values) / 2, _STRAY_VALUES_WITH_A_UNIT):
        example = min(with_a_unit)
        unit = column.notation.unit
        in_training = f"numbers in {quote(unit)}" if unit else "plain numbers"
        raise CellError(
            example,
            f"column {quote(column.name)} holds {quote(example)}, but training had {in_training}. "
            "Write both in the same way. Note that a workbook's numbers are read without their "
            "format, so 45% in a workbook is 0.45.",
        )
