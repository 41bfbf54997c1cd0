"""The commands that use a saved tree: predict, evaluate and segments."""

import csv
import io
import os
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click
import numpy as np

from id3.cli.options import (
    command,
    font_option,
    format_option,
    positive_option,
    reading_options,
    threshold_option,
)
from id3.cli.terminal import emit, emit_json, note
from id3.data.columns.raw import Frame
from id3.data.files.source import ReadOptions, Source
from id3.data.files.table import Batch, find_names
from id3.data.files.training_table import ColumnChoices
from id3.evaluation.batch_prediction import BatchPrediction, ExtraColumns, batches_to_classify
from id3.export.predictions import (
    ClassifiedBatch,
    PassedColumns,
    as_spreadsheet_text,
    write_csv,
    write_parquet,
)
from id3.model.examples import (
    open_examples,
    read_labelled_batches,
    typed_example,
    typed_example_frame,
)
from id3.model.model_file import load_model
from id3.support import progress
from id3.support.display import escape_unprintable, show
from id3.support.errors import InputError, plural
from id3.support.safe_write import atomic_write, check_outputs, refuse_document_ending

_ONLY_READ = (".gz", ".zip", ".json", ".jsonl", ".arff", ".ods", ".tab")
_MOST_CURVES = 6  # the rarest classes', if none is named
_weight_option = click.option(
    "--weight", metavar="COLUMN", help=ColumnChoices.declared()["weight"].help
)
_count_option = click.option(
    "--count", metavar="COLUMN", help=ColumnChoices.declared()["count"].help
)


@command(short_help="Classify a table, or one typed example.")
@click.argument("model_path", metavar="MODEL")
@click.argument("examples", nargs=-1, required=True, metavar="(TABLE | COL=VALUE...)")
@click.option("-o", "--output", metavar="FILE", help="Write CSV, or Parquet if it ends .parquet.")
@click.option("--proba", is_flag=True, help="Add each class's probability.")
@click.option("--segment", is_flag=True, help="Add the number of each row's segment.")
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
    segment: bool,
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
    is_typed = not set("=<>").isdisjoint(examples[0]) and not os.path.exists(examples[0])  # noqa: PTH110
    if len(examples) == 1 and not is_typed:
        table = open_examples(Source.of_path(examples[0]), model.schema, reading)
        parts: Iterable[tuple[Batch, Frame]] = batches_to_classify(table, model, reading)
    else:
        table = typed_example(examples, model.schema)
        parts = [(Batch(table.read()), typed_example_frame(table, model, reading))]
    as_parquet = ending in (".parquet", ".pq")
    kept = find_names(keep, table.names_as_read or table.names, "--keep")
    passed = PassedColumns(table, kept, as_parquet)
    wanted = ExtraColumns(proba, segment, with_reasons, positive, threshold)
    rows = BatchPrediction(model, table, passed, wanted)
    batches = rows.classified(parts)
    if not output and sys.stdout.isatty():
        batches = map(_clear_of_progress, batches)

    with atomic_write(output) if output else nullcontext(sys.stdout.buffer) as file:
        if as_parquet:
            write_parquet(file, rows.names, batches, passed.arrow_schema)
        else:
            to_screen = not output and (not verbatim or sys.stdout.isatty())
            write_csv(file, rows.names, batches, verbatim, to_screen)
        file.flush()
    note(*rows.notes())


def _clear_of_progress(batch: ClassifiedBatch) -> ClassifiedBatch:
    progress.hide()
    return batch


@command(short_help="Measure a saved tree on rows whose classes are known.")
@click.argument("model_path", metavar="MODEL")
@click.argument("table")
@positive_option
@threshold_option
@_weight_option
@_count_option
@click.option("--image", metavar="FILE", help="Draw the confusion matrix and the gains curve.")
@font_option
@format_option("text", "json")
@reading_options
def evaluate(
    model_path: str,
    table: str,
    positive: str | None,
    threshold: float | None,
    weight: str | None,
    count: str | None,
    image: str | None,
    font: str | None,
    form: str | None,
    reading: ReadOptions,
) -> None:
    """Classify TABLE, and say how well MODEL did. Use rows that it has not learned from.

    \b
    Examples:
      id3 evaluate tree.json test.csv
      id3 evaluate tree.json test.csv --positive Yes --image judged.png
    """
    from id3.evaluation import metrics

    check_outputs([image], [model_path, table])
    model = load_model(model_path)
    classes = model.schema.classes
    labels = np.argsort(model.class_rank)[::-1][:_MOST_CURVES].tolist()
    if positive is not None or len(classes) <= 2:
        labels = [model.positive_label(positive)]
    notes: list[str] = []
    wanted = model.tree.tested_columns
    source = Source.of_path(table)
    batches = read_labelled_batches(
        source, model.schema, reading, notes, weight=weight, count=count, wanted=wanted
    )
    result = metrics.evaluate(model, batches, positive, threshold)
    note(*notes)
    if image:
        from id3.export.charts import draw_evaluation

        curves = {show(classes[i]): result.gains_curve(i) for i in labels if result.classes[i].rows}
        names = [show(each.name) for each in result.classes]
        title = (
            f"{model.schema.target}: {result.accuracy:.1%} right on {plural(result.rows, 'row')}"
        )
        draw_evaluation(image, names, result.pairs, curves, title, font)
    if form == "json":
        emit_json(result.to_dict())
    else:
        emit(str(result))


@command(short_help="List the leaves as groups of rows, or check them on new rows.")
@click.argument("model_path", metavar="MODEL")
@click.argument("table", required=False)
@positive_option
@_weight_option
@_count_option
@format_option("text", "csv", "json")
@reading_options
def segments(
    model_path: str,
    table: str | None,
    positive: str | None,
    weight: str | None,
    count: str | None,
    form: str | None,
    reading: ReadOptions,
) -> None:
    """List MODEL's leaves as plain conditions, the likeliest to be of one class first.

    Given a TABLE of new rows, say whether each segment still has its share and its rate.

    \b
    Examples:
      id3 segments tree.json
      id3 segments tree.json next-month.csv
      id3 segments tree.json --positive Yes --format csv > segments.csv
    """
    from id3.evaluation.segments import CheckedSegments, Segments, check_segments, find_segments

    model = load_model(model_path)
    found = find_segments(model, positive, 10 if form in (None, "text") else None)
    result: Segments | CheckedSegments = found
    if table is not None:
        notes: list[str] = []
        source = Source.of_path(table)
        wanted = model.tree.tested_columns
        batches = read_labelled_batches(
            source,
            model.schema,
            reading,
            notes,
            weight=weight,
            count=count,
            wanted=wanted,
            keep_unlabelled=True,
        )
        result = check_segments(model, found, batches)
        note(*notes)
    if form == "json":
        emit_json(result.to_dict())
    elif form == "csv":
        data = result.to_dict()
        for entry, segment in zip(data["segments"], found.segments):
            entry["conditions"] = as_spreadsheet_text(escape_unprintable(segment.who))
            del entry["node"]
        emit(_as_csv(data["segments"]))
        if table is not None:
            note(data["verdict"])
    else:
        emit(str(result))


def _as_csv(entries: list[dict[str, Any]]) -> str:
    """Shares are given to six significant digits, and weights in full."""
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(entries[0])
    for entry in entries:
        writer.writerow(
            f"{value:.6g}" if isinstance(value, float) and name != "rows" else value
            for name, value in entry.items()
        )
    return text.getvalue()


COMMANDS = [predict, evaluate, segments]
