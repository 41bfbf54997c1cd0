"""Read a file of new rows whose classes are known, to evaluate or prune a model with."""

from collections.abc import Iterator, Sequence

from id3.data.cells.text import TextMatcher
from id3.data.cells.values import Value
from id3.data.columns.raw import LabelledRows, RawColumn
from id3.data.files.class_choice import unknown_labels_as_missing
from id3.data.files.counts import find_count_columns, read_counts, with_a_row_for_each_class
from id3.data.files.notes import describe_rows_without_class
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.data.files.table import Batch, TableFile
from id3.data.files.weight_column import WeightInterpreter, read_weights
from id3.data.schema import Column, ColumnKind, Schema
from id3.model.new_rows.tables import Examples, open_examples, with_read_options
from id3.support.errors import InputError, did_you_mean, quote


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
    """Read the file `source` in the same way as the training table that `schema` describes. Yield
    its rows in batches, as LabelledRows records of attributes, true classes and weights. `weight`
    or `count` names the column of weights. Rows without a class are skipped unless
    `keep_unlabelled` is set, and `as_one` gives a single batch. Warnings are appended to `notes`.

    The warnings are added only after the last batch. `wanted` holds the indices of the training
    columns to convert, which by default are all that could be tested.
    """
    table = open_examples(source, schema, options, weight or count)
    count_names = find_count_columns(table, count, weight)
    if len(count_names) > 1:
        table = with_a_row_for_each_class(table, count_names, schema.target, options)
        weight = table.names[-1]
    elif count_names:
        weight = count_names[0]
    target_name = _find_class_column(table, schema.target, is_required=not keep_unlabelled)
    weight_name = _find_weight_column(table, weight)
    table.refuse_uncalculated(target_name)
    table.refuse_uncalculated(weight_name)
    if as_one:
        table = table.in_one_batch()
    examples = Examples(table, schema, schema.used if wanted is None else wanted, options)
    read_weight_column = read_counts if count_names else read_weights

    def read_batches() -> Iterator[tuple[Batch, LabelledRows]]:
        """Read the enclosing function's file from the start. For each batch of rows, yield (the
        batch as it was read, a LabelledRows record of its converted attributes, classes and
        weights). The record omits rows without a class, unless the enclosing `keep_unlabelled` is
        set.
        """
        for batch, frame in examples:
            columns = dict(zip(table.names, batch.columns))
            labels = columns[target_name] if target_name else RawColumn.of([None] * batch.n_rows)
            labels = _convert_classes(labels, schema, options)
            rows = (~labels.is_missing() | keep_unlabelled).nonzero()[0]
            weights = None
            if weight_name and len(rows):
                cells = columns[weight_name].take(rows)
                weights = read_weight_column(weight_name, cells, table, options, rows + batch.start)
            yield batch, LabelledRows(frame.take(rows), labels.take(rows).compact(), weights)

    are_relative = False
    if weight_name and not count_names:
        # The answer depends on every row, so it needs an extra pass over the file.
        are_relative = not _weights_are_counts((rows for _, rows in read_batches()), schema)

    n_read = n_kept = 0
    for batch, rows in read_batches():
        n_read += batch.n_rows
        n_kept += rows.frame.n_rows
        if rows.frame.n_rows:
            yield rows._replace(weight_is_relative=are_relative)
    if n_kept == 0:
        raise InputError(
            f"{table.name} has no labels: the class column {quote(target_name)} is empty. Enter "
            "the true class of each row."
        )
    notes += dict.fromkeys(table.notes)
    if n_read > n_kept:
        notes.append(describe_rows_without_class(n_read - n_kept))


def _find_class_column(table: TableFile, target: str, is_required: bool) -> str | None:
    """Return the name of the column in `table` that matches the class column's name `target`,
    allowing for differences in case or spacing. If there is none, raise an InputError when
    `is_required` is true, and otherwise return None.
    """
    name = TextMatcher(table.names).find(target)
    if name is None and is_required:
        raise InputError(
            f"{table.name} has no labels: it needs the class column, {quote(target)}. "
            + did_you_mean(target, table.names)
        )
    return name


def _find_weight_column(table: TableFile, weight: str | None) -> str | None:
    """Return the name of the column of row weights in `table`. It is the column that matches the
    name `weight`, and an InputError is raised if none does. If `weight` is None, it is the column
    that the file itself marks as weights, or None if the file marks none.
    """
    if not weight:
        return next(iter(table.declared["weight"]), None)
    name = TextMatcher(table.names).find(weight)
    if not name:
        raise InputError(
            f"{table.name} has no column {quote(weight)}, which holds the weights. Add it, with 1 "
            f"for a row that counts once. {did_you_mean(weight, table.names)}"
        )
    return name


def _weights_are_counts(batches: Iterator[LabelledRows], schema: Schema) -> bool:
    """Return whether the row weights in `batches` look like counts of identical rows, as in a
    frequency table, and not like relative importances.

    Only the columns that training did not ignore are used to tell whether rows are identical.
    """
    used = {column.name for column in schema.columns if column.kind is not ColumnKind.IGNORED}
    judge = WeightInterpreter()
    for rows in batches:
        if rows.weight is not None:
            names = enumerate(rows.frame.names_or_positions())
            columns = {name: rows.frame.column(index) for index, name in names if name in used}
            judge.add(columns | {schema.target: rows.labels}, rows.weight)
    return judge.are_counts()


def _convert_classes(labels: RawColumn, schema: Schema, options: ReadOptions) -> RawColumn:
    """Return a file's class column with each class spelled as it was in training.

    A class that training did not have is kept as it was written.
    """
    class_of_text: dict[Value, Value] = {str(label): label for label in schema.classes}
    class_column = Column(schema.target, ColumnKind.TEXT, tuple(class_of_text))
    read = with_read_options(class_column, options).reader.read
    labels = labels.listed()
    labels = labels.rewritten([class_of_text.get(read(value), value) for value in labels.values])
    return unknown_labels_as_missing(labels, schema.classes)
