"""Reading examples to classify, and spelling their names and values as the model does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from id3.model import Model
from id3.predictor import predict
from id3.reading.column_types import located
from id3.reading.names import end_of_name, find_name
from id3.reading.opening import open_table
from id3.reading.source import ReadOptions, Source
from id3.reading.table import Batch, TableFile
from id3.schema import Column, Kind, Schema
from id3.support.errors import InputError, quote
from id3.support.spelling import Matcher, parse_number, split_unit, tidy_text
from id3.support.values import Value
from id3.tables import conventions
from id3.tables.conventions import MARKS, Hints, Readings, filled_texts
from id3.tables.notes import CellError
from id3.tables.raw import Frame, RawColumn


def open_examples(source: Source, schema: Schema, options: ReadOptions) -> TableFile:
    table = open_table(source, options, schema.names)
    if options.header is not False or not table.has_header_row:
        return table
    names = schema.names
    if len(table.names) == len(names) + 1:
        # A model from a file with no header has column1, column2 and so on, less its class.
        numbered = {*names, schema.target} == set(table.names)
        names = table.names if numbered else [*names, schema.target]
    if len(table.names) != len(names):
        raise InputError(
            f"{table.name} has {len(table.names)} columns. With no header, it must have the "
            f"{len(names)} that the model was trained on, in order."
        )
    return replace(table, names=names)


def typed_example(assignments: Sequence[str], schema: Schema) -> TableFile:
    """One row from COLUMN=VALUE arguments."""
    cells: dict[str, Value] = {}
    known = [*schema.names, schema.target]
    matcher = Matcher(known)
    # Textbooks have categories such as <=30, and write age<=30 for them.
    signed = {
        f"{column.name}{value}": f"{column.name}={value}"
        for column in schema.columns
        for value in column.values
        if isinstance(value, str) and value.startswith(("<", ">"))
    }
    for text in map(signed.get, assignments, assignments):
        if "=" not in text:
            raise InputError(f"Expected COLUMN=VALUE, not {quote(text)}.")
        end = end_of_name(text, matcher)
        name = find_name(text[:end], known, text, matcher)
        for later in re.findall(r"[,;]([^,;=]+)=", text[end:]):
            if matcher.find(later):
                raise InputError(f"Separate the pairs of {quote(text)} with spaces.")
        if name in cells:
            raise InputError(f"{quote(name)} is given twice. Give each column one value.")
        cells[name] = tidy_text(text[end + 1 :]) or None
    return _one_row(cells)


def frame_of_typed(table: TableFile, model: Model, options: ReadOptions) -> Frame:
    """A typed example needs only the columns that its own path tests."""
    tested = [model.schema.columns[index].name for index in model.tree.tested_columns]
    typed = dict(zip(table.names, (column.cell(0) for column in table.read())))
    padded = replace(_one_row(dict.fromkeys(tested) | typed), notes=table.notes)
    frame = Examples(padded, model.schema, model.tree.tested_columns, options).frame(
        Batch(padded.read())
    )
    for node in model.tree.path(int(predict(model, frame).node[0])):
        if model.tree.children(node) and (name := model.column_at(node).name) not in typed:
            raise InputError(
                f"The tree needs the example's {quote(name)}. Add {name}=VALUE, or just {name}= "
                "if it is missing."
            )
    return frame


def _one_row(cells: dict[str, Value]) -> TableFile:
    batch = Batch([RawColumn.of([value]) for value in cells.values()])
    return TableFile("the example", list(cells), lambda: iter([batch]), lambda row: "as typed")


class Respeller:
    """Gives a file's cell the spelling of the category that it means, if there is one."""

    def __init__(self, column: Column, options: ReadOptions) -> None:
        self._column, self._keeps_case = column, options.case == "keep"
        self._matcher = Matcher(value for value in column.values if isinstance(value, str))

    def __call__(self, value: Value) -> Value:
        if not isinstance(value, str):
            return value
        if known := self._matcher.find(value):
            return value if self._keeps_case and tidy_text(known) != value else known
        number, column = parse_number(value), self._column  # 1.0 finds "1", but 007 stays a code
        return value if number is None or column.code_of(number) == len(column.values) else number


class Examples:
    """A table's batches, each with the frame that the predictor should see."""

    def __init__(
        self, table: TableFile, schema: Schema, wanted: Sequence[int], options: ReadOptions
    ) -> None:
        self.table, self._options = table, options
        matcher, present = Matcher(schema.names), set(table.names)
        matches = [matcher.find(name) for name in table.names]
        self.names = [
            match if match and match not in present and matches.count(match) == 1 else name
            for name, match in zip(table.names, matches)
        ]
        columns = (schema.columns[index] for index in wanted)
        present = set(self.names)
        self._columns = {column.name: column for column in columns if column.name in present}
        self._respellers = {
            name: Respeller(column, options)
            for name, column in self._columns.items()
            if column.kind is Kind.TEXT
        }
        kinds = Kind.NUMERIC, Kind.NUMBERED
        self._of_numbers = [name for name, each in self._columns.items() if each.kind in kinds]
        self._settled: dict[str, str] = {}  # each one's decimal mark or order of dates, once known
        self._noted: set[str] = set()

    def __iter__(self) -> Iterator[tuple[Batch, Frame]]:
        rows_before = 0
        for batch in self.table.batches():
            yield batch, self.frame(batch, rows_before)
            rows_before += batch.n_rows
        if not rows_before:
            raise self.table.no_rows()

    def frame(self, batch: Batch, rows_before: int = 0) -> Frame:
        def locate(row: int) -> str:
            return f"{self.table.name}, {self.table.locate(rows_before + row)}"

        columns = dict(zip(self.names, batch.columns))
        for name in self._of_numbers:
            with located(columns[name], locate):
                columns[name] = self._numbers(self._columns[name], columns[name])
        for name, respell in self._respellers.items():
            raw = columns[name].listed()
            columns[name] = raw.with_values(map(respell, raw.values))
        return Frame.of(self.names, list(columns.values()), batch.n_rows)

    def _numbers(self, column: Column, raw: RawColumn) -> RawColumn:
        name, notation = column.name, column.notation
        way = self._settled.get(name) or (None if notation.time else self._options.decimal)
        if notation.time:  # where a bare number is a word
            raw = raw.listed()
            raw = raw.with_values(None if value is None else str(value) for value in raw.values)
        elif not notation.unit and (bulk := conventions.read_in_bulk(raw, way or MARKS)):
            raw, self._settled[name] = bulk[0], way or bulk[1]
        if not isinstance(raw.values, list) and not notation.unit:
            return raw
        raw = raw.listed()
        readings = self._readings(name, raw)
        if column.kind is Kind.NUMERIC and not notation.time:
            _refuse_another_unit(column, readings.words, len(raw.values))
        is_settled = bool(way)
        known = notation.dates if notation.time else notation.decimal
        if not way and readings.doubtful and not readings.against:
            # These rows cannot tell, so the whole table is asked, or batches could disagree.
            way = min(self._shown[name]) if len(self._shown[name]) == 1 else None
        hints = Hints(way, way, self.table.delimiter, lambda: set().union(*self._shown.values()))
        try:
            way = conventions.settle(name, readings, hints, known)
        except CellError as error:
            if notation.time and not readings.against:  # no option settles new rows' dates
                doubt = f"{quote(error.value)} could be day first or month first."
                raise CellError(
                    error.value, doubt, " Write the year first, as in training."
                ) from None
            raise
        if way:
            self._settled[name] = way
        if notation.unit:
            self._check_bare_numbers(column, raw, readings.numbers[way or "."])
        if not is_settled:
            self.table.notes += conventions.thousands_notes(name, readings, way, None)
        return conventions.with_numbers(raw, readings, way, notation)

    def _readings(self, name: str, raw: RawColumn) -> Readings:
        texts = filled_texts(raw.values) if isinstance(raw.values, list) else []
        return conventions.read_as(self._columns[name].notation, texts)

    @cached_property
    def _shown(self) -> dict[str, set[str]]:
        """For each column of numbers, the ways of reading it that some batch leaves no doubt of."""
        shown: dict[str, set[str]] = {name: set() for name in self._of_numbers}
        for batch in self.table.batches():
            for name, raw in zip(self.names, batch.columns):
                if name in shown and not shown[name]:
                    shown[name] = self._readings(name, raw).shown
        return shown

    def _check_bare_numbers(
        self, column: Column, raw: RawColumn, numbers: dict[str, float | None]
    ) -> None:
        """Numbers without the unit that training had may be on another scale."""
        name, unit = column.name, column.notation.unit
        sizes = {v: numbers.get(v) if isinstance(v, str) else v for v in raw.values}
        bare = {
            v: abs(size) for v, size in sizes.items() if size and not split_unit(str(v), True)[1]
        }
        fractions = [value for value, size in bare.items() if size < 1]
        if unit == "%" and len(fractions) > len(bare) / 2:
            raise CellError(
                value := fractions[0],
                f"column {quote(name)} held percentages in training, and {value} could be {value}% "
                f"or {bare[value] * 100:g}%. Write the % sign; a sheet keeps it if saved as CSV.",
            )
        if bare and name not in self._noted:  # once, in whichever batch the occasion comes
            self._noted.add(name)
            took = f"took {next(iter(bare))} to be in {quote(unit)}, the unit in training."
            self.table.notes.append(f"Column {quote(name)}: {took}")


def _refuse_another_unit(column: Column, words: Sequence[str], n_values: int) -> None:
    """A stray word is an unseen value, but a column in another unit would make every row one."""
    with_unit = [word for word in words if split_unit(word)[1]]
    if len(with_unit) > max(n_values / 2, 2):
        unit = column.notation.unit
        raise CellError(
            with_unit[0],
            f"column {quote(column.name)} holds {quote(with_unit[0])}, but training had "
            f"{f'numbers in {quote(unit)}' if unit else 'plain numbers'}. Write them alike. A "
            "workbook's numbers are read without their format, so its 45% is 0.45.",
        )
