"""The command that classifies: predict."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

import click

from id3.cli.options import (
    command,
    reading_options,
)
from id3.cli.terminal import note
from id3.explain import Explainer
from id3.export.json import load_model
from id3.export.predictions import write_csv, write_parquet
from id3.predictor import predict as classify
from id3.reading.examples import Examples, frame_of_typed, open_examples, typed_example
from id3.reading.source import ReadOptions, Source
from id3.reading.table import Batch
from id3.support import progress
from id3.support.display import show_by_column
from id3.support.errors import plural, quote
from id3.support.safe_write import check_outputs, refuse_document_ending, replacing
from id3.tables.raw import Frame, RawColumn


@command(short_help="Classify a table, or one typed example.")
@click.argument("model_path", metavar="MODEL")
@click.argument("examples", nargs=-1, required=True, metavar="(TABLE | COL=VALUE...)")
@click.option("-o", "--output", metavar="FILE", help="Write CSV, or Parquet if it ends .parquet.")
@click.option("--proba", is_flag=True, help="Add each class's probability.")
@click.option("--explain", "with_reasons", is_flag=True, help="Add each row's reason.")
@click.option("--verbatim", is_flag=True, help="Do not guard cells that look like formulas.")
@reading_options
def predict(
    model_path: str,
    examples: tuple[str, ...],
    output: str | None,
    proba: bool,
    with_reasons: bool,
    verbatim: bool,
    reading: ReadOptions,
) -> None:
    """Classify examples. Columns are matched by name, and all of them are passed through.

    \b
    Examples:
      id3 predict tree.json new.csv -o classified.csv --proba
      id3 predict tree.json Outlook=Sunny Humidity=High Wind=Weak --explain
    """
    check_outputs([output], [model_path, *examples])
    ending = Path(output or "").suffix.lower()
    refuse_document_ending(output, "Predictions are written as .csv or .parquet.", ".gz", ".json")
    model = load_model(model_path)
    is_typed = not set("=<>").isdisjoint(examples[0]) and not os.path.exists(examples[0])  # noqa: PTH110
    if len(examples) == 1 and not is_typed:
        table = open_examples(Source.of_path(examples[0]), model.schema, reading)
        parts: Iterable[tuple[Batch, Frame]] = Examples(
            table, model.schema, model.tree.tested_columns, reading
        )
    else:
        table = typed_example(examples, model.schema)
        parts = [(Batch(table.read()), frame_of_typed(table, model, reading))]
    added = [
        "prediction",
        *(f"p({c})" for c in model.schema.classes if proba),
        *["reason"] * with_reasons,
    ]
    names = table.names + [_unused(name, table.names) for name in added]
    stopped: Counter[str] = Counter()

    def classified() -> Iterator[Batch]:
        done, explainer = 0, Explainer(model)
        for batch, frame in parts:
            predictions = classify(model, frame)
            stopped.update(predictions.stopped_early())
            columns = [*batch.columns, RawColumn(list(model.schema.classes), predictions.label)]
            if proba:
                columns += map(RawColumn.of_numbers, predictions.probabilities().T)
            if with_reasons:
                columns.append(
                    RawColumn.of([each.reason for each in explainer.explain(predictions, frame)])
                )
            done += batch.n_rows
            progress.report(f"Classified {done:,} rows")
            if not output and sys.stdout.isatty():
                progress.hide()
            yield Batch(columns, batch.typed)

    with replacing(output) if output else nullcontext(sys.stdout.buffer) as file:
        if ending in (".parquet", ".pq"):
            write_parquet(file, names, classified(), len(table.names))
        else:
            to_screen = not output and (not verbatim or sys.stdout.isatty())
            write_csv(file, names, classified(), verbatim, to_screen)
        file.flush()
    note(*dict.fromkeys(table.notes))
    if stopped:
        note(
            f"{plural(stopped.total(), 'row')} stopped early on an unseen value and took the "
            f"majority class there. {show_by_column(dict(stopped.most_common()))}"
        )


def _unused(name: str, taken: list[str]) -> str:
    fresh = next(
        n for n in (name, *(f"{name}_{i}" for i in range(2, len(taken) + 3))) if n not in taken
    )
    if fresh != name:
        note(f"The table has its own {quote(name)}, so the new column is {quote(fresh)}.")
    return fresh


COMMANDS = [predict]
