"""Reading rows whose classes are known, to judge or to prune a tree by."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from id3.reading.examples import Examples, Respeller, open_examples
from id3.reading.names import find_name
from id3.reading.source import ReadOptions, Source
from id3.reading.table import Batch
from id3.reading.training_table import describe_skipped, read_weights, without_unknown
from id3.schema import Column, Kind, Schema
from id3.support.errors import Cure, InputError, quote, suggest
from id3.support.spelling import Matcher
from id3.tables.raw import LabelledRows


def labelled_batches(
    source: Source,
    schema: Schema,
    options: ReadOptions,
    notes: list[str],
    *,
    weight: str | None = None,
    wanted: Sequence[int] | None = None,
    as_one: bool = False,
) -> Iterator[LabelledRows]:
    """A file's rows that have a class, a batch at a time or `as_one`. Notes are added at the end.

    Classes are spelt as in training, and one that training never had is kept as it is. `wanted`
    is the schema's columns that must be read; by default, all that could be tested.
    """
    table = open_examples(source, schema, options)
    target = Matcher(table.names).find(schema.target)
    if target is None:
        raise InputError(
            f"{table.name} has no labels: it needs the class column, {quote(schema.target)}. "
            + suggest(schema.target, table.names)
        )
    weight = weight and find_name(weight, table.names, Cure("weight"))
    if as_one:
        whole = Batch(table.read(range(len(table.names))))
        table = replace(table, batches=lambda: iter([whole]))
    classes = Column(target, Kind.TEXT, tuple(map(str, schema.classes)))
    respell, read, kept = Respeller(classes, options), 0, 0
    for batch, frame in Examples(table, schema, schema.used if wanted is None else wanted, options):
        labels = batch.columns[table.names.index(target)].listed()
        codes = [classes.code_of(respell(value)) for value in labels.values]
        labels = labels.rewritten(
            [
                v if c == len(schema.classes) else schema.classes[c]
                for c, v in zip(codes, labels.values)
            ]
        )
        labels = without_unknown(labels, schema.classes)
        rows = (~labels.blanks()).nonzero()[0]
        weights = None
        if weight and len(rows):
            places, column = rows + read, batch.columns[table.names.index(weight)].take(rows)
            weights = read_weights(weight, column, table, options, places)
        read, kept = read + batch.n_rows, kept + len(rows)
        if len(rows) == batch.n_rows:
            yield LabelledRows(frame, labels, weights)
        elif len(rows):
            yield LabelledRows(frame.take(rows), labels.take(rows).compact(), weights)
    if not kept:
        raise InputError(
            f"{table.name} has no labels: its class column, {quote(target)}, is empty. "
            "Give rows whose classes are known."
        )
    notes += dict.fromkeys(table.notes + [describe_skipped(read - kept)] * (read > kept))
