"""Reading examples to classify, and spelling their names and values as the model does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from id3.model import Model
from id3.predictor import predict
from id3.reading import numbers
from id3.reading.column_types import Speller
from id3.reading.names import Matcher, find_name
from id3.reading.opening import open_table
from id3.reading.source import ReadOptions, Source
from id3.reading.table import Batch, TableFile, tidy_text
from id3.reading.training_table import labelled_rows
from id3.schema import Column, Kind, Schema
from id3.support.errors import InputError, quote
from id3.support.values import Value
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
        # A name may hold "=" itself, so take the first one that ends a known name.
        ends = [i for i, character in enumerate(text) if character == "="]
        end = next((i for i in ends if matcher.find(text[:i])), ends[0])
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


def read_labelled_examples(
    source: Source, schema: Schema, options: ReadOptions
) -> tuple[Frame, RawColumn, list[str]]:
    """Test rows, their classes spelt as in training, and notes for the user."""
    table = open_examples(source, schema, options)
    target = find_name(schema.target, table.names, f"{source.name} needs the class")
    columns = table.read(range(len(table.names)))
    frame = Examples(table, schema, schema.used, options).frame(Batch(columns))
    labels = columns[table.names.index(target)].listed()
    spelt = Column(target, Kind.TEXT, tuple(map(str, schema.classes)))
    matcher = Matcher(map(str, schema.classes))
    codes = (spelt.code_of(_respell(spelt, matcher, value, options)) for value in labels.values)
    labels = labels.with_values(
        [*schema.classes, value][code] for code, value in zip(codes, labels.values)
    )
    rows, skipped = labelled_rows(labels, target)
    if rows is not None:
        frame, labels = frame.take(rows), labels.take(rows)
    return frame, labels, table.notes + skipped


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
        self._matchers = {
            name: Matcher(value for value in column.values if isinstance(value, str))
            for name, column in self._columns.items()
            if column.kind is Kind.TEXT
        }

    def __iter__(self) -> Iterator[tuple[Batch, Frame]]:
        rows_before = 0
        for batch in self.table.batches():
            yield batch, self.frame(batch, rows_before)
            rows_before += batch.n_rows
        if not rows_before:
            raise self.table.no_rows()

    def frame(self, batch: Batch, rows_before: int = 0) -> Frame:
        def locate(name: str, column: RawColumn, value: Value) -> str:
            return (
                f"{self.table.name}, {self.table.locate(rows_before + column.first_row_of(value))}"
            )

        columns = dict(zip(self.names, batch.columns))
        of_numbers = {
            name: columns[name]
            for name, column in self._columns.items()
            if column.kind in (Kind.NUMERIC, Kind.NUMBERED)
        }
        notations = {name: column.notation for name, column in self._columns.items()}
        speller = Speller(self.table.delimiter, self._options, locate, notations=notations)
        for name, raw in of_numbers.items():
            if notations[name].unit:
                speller.check_bare_numbers(name, raw, notations[name].unit)
        columns |= speller.read_numbers(of_numbers, of_numbers)
        self.table.notes += [note for note in speller.notes if not rows_before]
        for name, matcher in self._matchers.items():
            raw, column = columns[name].listed(), self._columns[name]
            columns[name] = raw.with_values(
                _respell(column, matcher, v, self._options) for v in raw.values
            )
        return Frame.of(self.names, list(columns.values()), batch.n_rows)


def _respell(column: Column, matcher: Matcher, value: Value, options: ReadOptions) -> Value:
    if not isinstance(value, str):
        return value
    if known := matcher.find(value):
        # With --case keep, "aa" is not taken for "Aa".
        return value if options.case == "keep" and tidy_text(known) != value else known
    number = numbers.parse(value, ".")  # 1.0 finds "1", but 007 stays a code
    return value if number is None or column.code_of(number) == len(column.values) else number
