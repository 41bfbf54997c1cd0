"""Reading examples to classify, and spelling their names and values as the model does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from id3.data.cells.spelling import TextMatcher, split_unit, tidy_text
from id3.data.cells.times import ISO
from id3.data.cells.values import UNKNOWN, Value
from id3.data.columns.conventions import non_missing_texts
from id3.data.columns.raw import CellError, Frame, LabelledRows, RawColumn
from id3.data.files.counts import count_columns, read_counts, with_a_row_for_each_class
from id3.data.files.opening import open_table
from id3.data.files.source import ReadOptions, Source
from id3.data.files.table import Batch, TableFile, end_of_name, errors_located_in, find_name
from id3.data.files.training_table import describe_skipped, without_unknown
from id3.data.files.weights import WeightJudge, read_weights
from id3.data.schema import Column, ColumnKind, Schema
from id3.model.model import Model
from id3.model.predictor import predict, read_values
from id3.support.errors import InputError, build_message, did_you_mean, quote, quote_list


def open_examples(
    source: Source, schema: Schema, options: ReadOptions, weight: str | None = None
) -> TableFile:
    table = open_table(source, options, schema.names)
    if not table.has_header_row or options.header:
        return table
    if options.header is False:
        return _named_in_order(table, schema, weight)
    matcher = TextMatcher([*schema.names, schema.target])
    if schema.has_names and len(table.names) > 1 and not any(map(matcher.find, table.names)):
        no_names = (
            "{}: its first row ({}) names none of the tree's columns. Add a row of names or, if no "
            "table here has one, use {header}."
        )
        raise InputError(
            build_message(no_names, table.name, quote_list(table.names, 3), header=False)
        )
    return table


def _named_in_order(table: TableFile, schema: Schema, weight: str | None) -> TableFile:
    """A table with no header has training's columns, perhaps the class, and perhaps the weights."""
    given = [name for name in table.names if name != weight]
    known = [*schema.names, schema.target]
    if set(given) == set(known):  # column1, column2 and so on, wherever the class is
        return table
    if len(given) not in (len(known) - 1, len(known)):
        raise InputError(
            f"{table.name} has {len(table.names)} columns. With no header, it must have training's "
            f"{quote_list(schema.names)} in order, and may have the class last. For any others, "
            "such as weights, add a row of names."
        )
    name_of = dict(zip(given, known))
    names = [name_of.get(name, name) for name in table.names]
    return replace(table, names=names)


def typed_example(assignments: Sequence[str], schema: Schema) -> TableFile:
    """One row from COLUMN=VALUE arguments."""
    cells: dict[str, Value] = {}
    known = [*schema.names, schema.target]
    matcher = TextMatcher(known)
    of_text = {column.name for column in schema.columns if column.kind is ColumnKind.TEXT}
    for text in assignments:
        end = end_of_name(text, matcher, "<=>")
        # Textbooks have categories such as <=30, and write age<=30 for them.
        if text[end : end + 1] in ("<", ">") and matcher.find(text[:end]) in of_text:
            text = f"{text[:end]}={text[end:]}"
        if "=" not in text:
            raise InputError(f"Expected COLUMN=VALUE, not {quote(text)}.")
        end = end_of_name(text, matcher)
        name = find_name(text[:end], known, text)
        for later in re.findall(r"[,;]([^,;=]+)=", text[end:]):
            if matcher.find(later):
                raise InputError(f"Separate the pairs of {quote(text)} with spaces.")
        if name in cells:
            raise InputError(f"{quote(name)} is given twice. Give each column one value.")
        cells[name] = tidy_text(text[end + 1 :]) or None
    return _one_row(cells)


def typed_example_frame(table: TableFile, model: Model, options: ReadOptions) -> Frame:
    """A typed example needs only the columns that its own path tests."""
    tested = [model.schema.columns[index].name for index in model.tree.tested_columns]
    typed = dict(zip(table.names, (column.cell(0) for column in table.read())))
    padded = replace(_one_row(dict.fromkeys(tested) | typed), notes=table.notes)
    ((_, frame),) = Examples(padded, model.schema, model.tree.tested_columns, options)
    for node in model.tree.path(int(predict(model, frame).node[0])):
        if model.tree.children(node) and (name := model.column_at(node).name) not in typed:
            raise InputError(
                f"The tree needs the example's {quote(name)}. Add {name}=VALUE, or just {name}= "
                "if it is missing."
            )
    return frame


def _one_row(cells: dict[str, Value]) -> TableFile:
    batch = Batch([RawColumn.of([value]) for value in cells.values()])
    return TableFile("the example", list(cells), lambda: iter([batch]), lambda _: "the example")


def _as_told(column: Column, options: ReadOptions) -> Column:
    """The column, with what the user said of this file in place of what training showed."""
    notation = replace(
        column.notation,
        decimal=options.decimal or column.notation.decimal,
        dates=options.dates or column.notation.dates,
    )
    keeps_case = options.case == "keep" if options.case else column.keeps_case
    return replace(column, notation=notation, keeps_case=keeps_case)


def _as_read(column: Column, raw: RawColumn, delimiter: str | None) -> RawColumn:
    """Each value as the category or number that it means. Any other stays, to be quoted."""
    if column.kind is ColumnKind.NUMBERED:  # so that a number which training lacked is settled too
        column = replace(column, kind=ColumnKind.NUMERIC)
    raw, values = read_values(column, raw, delimiter)
    if isinstance(values, list):
        is_time = bool(column.notation.time)  # where a bare number is a word
        written = [str(value) if is_time else value for value in raw.values]
        values = [old if new is UNKNOWN else new for old, new in zip(written, values)]
    return replace(raw, values=values, notation=column.notation)


class Examples:
    """A table's batches, each with the frame that the predictor should see."""

    def __init__(
        self, table: TableFile, schema: Schema, wanted: Sequence[int], options: ReadOptions
    ) -> None:
        self.table = table
        self._delimiter = None if options.decimal else table.delimiter  # as a sign of the mark
        matcher = TextMatcher(schema.names)
        present = set(table.names)
        matches = [matcher.find(name) for name in table.names]
        self.names = [
            match if match and match not in present and matches.count(match) == 1 else name
            for name, match in zip(table.names, matches)
        ]
        as_written = dict(zip(self.names, table.names))
        columns = (schema.columns[i] for i in wanted if schema.columns[i].name in as_written)
        self._columns = {as_written[column.name]: _as_told(column, options) for column in columns}
        self._noted: set[str] = set()
        for name in self._columns:
            table.refuse_uncalculated(name)

    def __iter__(self) -> Iterator[tuple[Batch, Frame]]:
        batch = None
        for batch in self.table.batches():
            yield batch, self._frame(batch)
        if batch is None:
            raise self.table.no_rows()

    def _frame(self, batch: Batch) -> Frame:
        columns = dict(zip(self.table.names, batch.columns))
        for name, column in self._columns.items():
            if column.notation.unit and column.name not in self._noted:
                self._note_bare_numbers(column, columns[name])
            with errors_located_in(name, self.table):
                if self.table.has_header_row:  # text or a sheet, which declares nothing
                    _refuse_lookalikes_of_iso(column, columns[name])
                columns[name] = _as_read(column, columns[name], self._delimiter)
                if column.kind is ColumnKind.NUMERIC and not column.notation.time:
                    _refuse_another_unit(column, columns[name])
        return Frame.of(self.names, list(columns.values()), batch.n_rows)

    def _note_bare_numbers(self, column: Column, raw: RawColumn) -> None:
        """Numbers without the unit that training had may be on another scale."""
        for value in raw.values:
            digits, unit = split_unit(str(value), is_number=True)
            if not unit and re.fullmatch(r"[-+.,\d]*[1-9][.,\d]*", digits):
                took = f"took {value} to be in {quote(column.notation.unit)}, the unit in training."
                self.table.notes.append(f"Column {quote(column.name)}: {took}")
                self._noted.add(column.name)
                return


def _refuse_lookalikes_of_iso(column: Column, raw: RawColumn) -> None:
    """After training on yyyy-dd-MM, nothing in plain text says which day 2020-09-01 is."""
    if not column.notation.dates.startswith("%Y-%d"):
        return
    doubt = (
        "{} in column {} may have the day before the month, as in training. Give an ARFF file that "
        "declares so; or, if the month comes before the day, use {dates}."
    )
    for text in non_missing_texts(raw.values):
        if ISO.match(text):
            raise CellError(
                text, build_message(doubt, quote(text), quote(column.name), dates="dmy")
            )


def _refuse_another_unit(column: Column, read: RawColumn) -> None:
    """A stray word is an unseen value, but a column in another unit would make every row one."""
    values = read.values if isinstance(read.values, list) else []
    with_unit = sorted(v for v in values if isinstance(v, str) and split_unit(v)[1])
    if len(with_unit) > max(len(values) / 2, 2):
        unit = column.notation.unit
        raise CellError(
            with_unit[0],
            f"column {quote(column.name)} holds {quote(with_unit[0])}, but training had "
            f"{f'numbers in {quote(unit)}' if unit else 'plain numbers'}. Write them alike. A "
            "workbook's numbers are read without their format, so its 45% is 0.45.",
        )


def read_labelled_batches(
    source: Source,
    schema: Schema,
    options: ReadOptions,
    notes: list[str],
    *,
    weight: str | None = None,
    count: str | None = None,
    wanted: Sequence[int] | None = None,
    as_one: bool = False,
    keep_unlabelled: bool = False,
) -> Iterator[LabelledRows]:
    """A file's rows that have a class, a batch at a time or `as_one`. Notes are added at the end.

    Classes are spelt as in training, and one that training never had is kept as it is. `wanted`
    is the schema's columns that must be read; by default, all that could be tested.
    """
    table = open_examples(source, schema, options, weight or count)
    counted = count_columns(table, count, weight)
    if len(counted) > 1:
        table = with_a_row_for_each_class(table, counted, schema.target, options)
        counted = table.names[-1:]
    if counted:
        (weight,) = counted
    matcher = TextMatcher(table.names)
    target = matcher.find(schema.target)
    if target is None and not keep_unlabelled:
        raise InputError(
            f"{table.name} has no labels: it needs the class column, {quote(schema.target)}. "
            + did_you_mean(schema.target, table.names)
        )
    weight_name = matcher.find(weight) if weight else next(iter(table.declared["weight"]), None)
    if weight and not weight_name:
        raise InputError(
            f"{table.name} has no column {quote(weight)}, which holds the weights. Add it, with 1 "
            f"for a row that counts once. {did_you_mean(weight, table.names)}"
        )
    table.refuse_uncalculated(target)
    table.refuse_uncalculated(weight_name)
    if as_one:
        table = table.in_one_batch()
    examples = Examples(table, schema, schema.used if wanted is None else wanted, options)
    read_weight = read_counts if counted else read_weights

    def labelled() -> Iterator[tuple[Batch, LabelledRows]]:
        for batch, frame in examples:
            columns = dict(zip(table.names, batch.columns))
            labels = columns[target] if target else RawColumn.of([None] * batch.n_rows)
            labels = _as_classes(labels, schema, options)
            rows = (~labels.blanks() | keep_unlabelled).nonzero()[0]
            weights = None
            if weight_name and len(rows):
                column = columns[weight_name].take(rows)
                weights = read_weight(weight_name, column, table, options, rows + batch.start)
            yield batch, LabelledRows(frame.take(rows), labels.take(rows).compact(), weights)

    is_relative = False
    if weight_name and not counted:  # this takes one more pass, as it depends on every row
        is_relative = not _are_counts((rows for _, rows in labelled()), schema)
    read = kept = 0
    for batch, rows in labelled():
        read += batch.n_rows
        kept += rows.frame.n_rows
        if rows.frame.n_rows:
            yield rows._replace(weight_is_relative=is_relative)
    if not kept:
        raise InputError(f"{table.name} has no labels: {quote(target)} is empty. Fill it in.")
    notes += dict.fromkeys(table.notes)
    if read > kept:
        notes.append(describe_skipped(read - kept))


def _are_counts(batches: Iterator[LabelledRows], schema: Schema) -> bool:
    """Return whether held-out rows' weights look like counts, judging by training's columns."""
    used = {column.name for column in schema.columns if column.kind is not ColumnKind.IGNORED}
    judge = WeightJudge()
    for rows in batches:
        if rows.weight is not None:
            names = enumerate(rows.frame.names_or_positions())
            columns = {name: rows.frame.column(index) for index, name in names if name in used}
            judge.add(columns | {schema.target: rows.labels}, rows.weight)
    return judge.are_counts()


def _as_classes(labels: RawColumn, schema: Schema, options: ReadOptions) -> RawColumn:
    class_of: dict[Value, Value] = {str(label): label for label in schema.classes}
    read = _as_told(Column(schema.target, ColumnKind.TEXT, tuple(class_of)), options).reader.read
    labels = labels.listed()
    labels = labels.rewritten([class_of.get(read(value), value) for value in labels.values])
    return without_unknown(labels, schema.classes)
