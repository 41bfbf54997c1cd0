"""The commands that use a saved model: predict, draw and export."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

import click

import id3
from id3 import progress
from id3.cli.options import digits_option, font_option, format_of, format_option, reading_options
from id3.cli.terminal import emit, note
from id3.display import show_by_column
from id3.errors import InputError, plural, quote
from id3.explain import Explainer
from id3.files.examples import Examples, frame_of_typed, open_examples, typed_example
from id3.files.output import check_outputs, refuse_document_ending, replacing
from id3.files.predictions import write_csv, write_parquet
from id3.files.source import ReadOptions, Source
from id3.files.table import Batch
from id3.model import Model
from id3.model_file import load_model
from id3.predictor import predict as classify
from id3.tables.raw import Frame, RawColumn


def _load(path: str) -> Model:
    progress.report(f"Loading {path}")
    return load_model(path)


@click.command(short_help="Classify a table, or one typed example.")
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
    model = _load(model_path)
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


_max_depth = click.option(
    "--max-depth", type=click.IntRange(0), metavar="N", help="Fold what is deeper."
)
_max_leaves = click.option(
    "--max-leaves",
    type=click.IntRange(2),
    metavar="N",
    help="Fold the tree to N boxes at the bottom.",
)


@click.command(short_help="Draw a saved tree.")
@click.argument("model_path", metavar="MODEL")
@click.argument("example", nargs=-1, metavar="[COL=VALUE]...")
@click.option("-o", "--output", required=True, metavar="FILE", help=".svg, .png, .pdf or .dot")
@_max_depth
@_max_leaves
@font_option
@digits_option
def draw(model_path: str, example: tuple[str, ...], output: str, **options: object) -> None:
    """Draw MODEL's tree. An example's path is highlighted, and a large tree is folded.

    \b
    Examples:
      id3 draw tree.json -o tree.svg
      id3 draw tree.json -o path.png Outlook=Sunny Humidity=High
    """
    check_outputs([output], [model_path])
    model, frame = _load(model_path), None
    if example:
        frame = frame_of_typed(typed_example(example, model.schema), model, ReadOptions())
    id3.draw(model, output, frame, **options)


@click.command(short_help="Write a saved tree as text, rules, SQL, Python or Mermaid.")
@click.argument("model_path", metavar="MODEL")
@format_option("text", "rules", "sql", "python", "mermaid")
@click.option(
    "--dialect",
    metavar="NAME",
    help="sqlite (the default), duckdb, postgres, mysql, tsql, bigquery, snowflake or spark.",
)
@click.option("-o", "--output", metavar="FILE", help="Write to a file.")
@_max_depth
@_max_leaves
def export(model_path: str, form: str | None, output: str | None, **options: object) -> None:
    """Write MODEL's tree in another language. SQL is one expression for a SELECT list.

    \b
    Examples:
      id3 export tree.json --format rules
      id3 export tree.json --format sql --dialect postgres
      id3 export tree.json --format python -o tennis.py
    """
    check_outputs([output], [model_path])
    refuse_document_ending(output, "An export is text; for a picture, use id3 draw.")
    form = format_of(output, form, {".sql": "sql", ".py": "python", ".mmd": "mermaid"})
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        formats = ("sql",) if name == "dialect" else ("text", "mermaid")
        if form not in formats:
            raise InputError(f"--{name.replace('_', '-')} needs --format {' or '.join(formats)}.")
    model = _load(model_path)
    emit(getattr(id3, f"export_{form}")(model, **given), output)


COMMANDS = [predict, draw, export]
