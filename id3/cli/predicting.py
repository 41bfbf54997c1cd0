"""The command that classifies: predict."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from id3.cli.options import command, positive_option, reading_options, threshold_option
from id3.cli.terminal import note
from id3.export.answers import Answers, note_on_stopping
from id3.export.json import load_model
from id3.export.predictions import Classified, Passed, write_csv, write_parquet
from id3.model import Model
from id3.predictor import predict as classify
from id3.reading.examples import Examples, frame_of_typed, open_examples, typed_example
from id3.reading.names import find_names
from id3.reading.source import ReadOptions, Source
from id3.reading.table import Batch, NoRows, TableFile
from id3.support import progress
from id3.support.errors import InputError, quote
from id3.support.safe_write import check_outputs, refuse_document_ending, replacing
from id3.tables.raw import Frame, RawColumn

_CELLS_AT_ONCE = 2_000_000
_ONLY_READ = (".gz", ".zip", ".json", ".jsonl", ".arff", ".ods", ".tab")


@command(short_help="Classify a table, or one typed example.")
@click.argument("model_path", metavar="MODEL")
@click.argument("examples", nargs=-1, required=True, metavar="(TABLE | COL=VALUE...)")
@click.option("-o", "--output", metavar="FILE", help="Write CSV, or Parquet if it ends .parquet.")
@click.option("--proba", is_flag=True, help="Add each class's probability.")
@click.option("--explain", "with_reasons", is_flag=True, help="Add each row's reason.")
@click.option(
    "--keep",
    multiple=True,
    metavar="COLUMN",
    help="Pass only this column through. Repeat it for more.",
)
@positive_option
@threshold_option
@click.option("--verbatim", is_flag=True, help="Do not guard cells that look like formulas.")
@reading_options
def predict(
    model_path: str,
    examples: tuple[str, ...],
    output: str | None,
    proba: bool,
    with_reasons: bool,
    keep: tuple[str, ...],
    positive: str | None,
    threshold: float | None,
    verbatim: bool,
    reading: ReadOptions,
) -> None:
    """Classify examples. Columns are matched by name, and all of them are passed through.

    \b
    Examples:
      id3 predict tree.json new.csv -o classified.csv --proba
      id3 predict tree.json new.csv --keep customer --positive yes --threshold 0.3
      id3 predict tree.json Outlook=Sunny Humidity=High Wind=Weak --explain
    """
    check_outputs([output], [model_path, *examples])
    ending = Path(output or "").suffix.lower()
    refuse_document_ending(output, "Predictions are written as .csv or .parquet.", *_ONLY_READ)
    if threshold is None and positive is not None:
        raise InputError("--positive needs a --threshold, such as 0.3.")
    model = load_model(model_path)
    answers = Answers(model, proba, with_reasons, positive, threshold)
    is_typed = not set("=<>").isdisjoint(examples[0]) and not os.path.exists(examples[0])  # noqa: PTH110
    if len(examples) == 1 and not is_typed:
        table = open_examples(Source.of_path(examples[0]), model.schema, reading)
        parts: Iterable[tuple[Batch, Frame]] = _parts(table, model, reading)
    else:
        table = typed_example(examples, model.schema)
        parts = [(Batch(table.read()), frame_of_typed(table, model, reading))]
    as_parquet = ending in (".parquet", ".pq")
    passed = Passed(
        table, find_names(keep, table.names_as_read or table.names, "--keep"), as_parquet
    )
    added = answers.names_beside(passed.names)
    for name, fresh in zip(answers.names, added):
        if fresh != name:
            note(f"The table has its own {quote(name)}, so the new column is {quote(fresh)}.")
    names = passed.names + added
    stopped: Counter[str] = Counter()

    def classified() -> Iterator[Classified]:
        done, step = 0, _CELLS_AT_ONCE // len(names) + 1
        for batch, frame in parts:
            predictions = classify(model, frame)
            stopped.update(predictions.stopped_early())
            # A few rows at a time, as the probabilities of many classes would fill the memory.
            for rows in np.array_split(np.arange(frame.n_rows), frame.n_rows // step + 1):
                some = replace(predictions, node=predictions.node[rows])
                done += len(rows)
                progress.report(f"Classified {done:,} rows")
                if not output and sys.stdout.isatty():
                    progress.hide()
                yield Classified(passed.cells(batch, rows), answers.to(some, frame.take(rows)))

    with replacing(output) if output else nullcontext(sys.stdout.buffer) as file:
        if as_parquet:
            write_parquet(file, names, classified(), passed.arrow_schema)
        else:
            to_screen = not output and (not verbatim or sys.stdout.isatty())
            write_csv(file, names, classified(), verbatim, to_screen)
        file.flush()
    note(*dict.fromkeys(table.notes))
    if stopped:
        note(note_on_stopping(stopped))


def _parts(table: TableFile, model: Model, reading: ReadOptions) -> Iterator[tuple[Batch, Frame]]:
    """Each batch with its frame. A table of no rows has one, so that the output has a header."""
    try:
        yield from Examples(table, model.schema, model.tree.tested_columns, reading)
    except NoRows:
        blank = Batch([RawColumn.of([None])] * len(table.names))
        padded = replace(table, batches=lambda: iter([blank]))
        _, frame = next(_parts(padded, model, reading))
        yield blank, frame.take(np.arange(0))


COMMANDS = [predict]
