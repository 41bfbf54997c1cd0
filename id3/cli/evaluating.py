"""The commands that judge a saved tree: evaluate and segments."""

import csv
import io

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
from id3.export.json import load_model
from id3.export.predictions import as_spreadsheet_text
from id3.reading.labelled import labelled_batches
from id3.reading.source import ReadOptions, Source
from id3.support.display import show, visible
from id3.support.errors import plural
from id3.support.safe_write import check_outputs

_MOST_CURVES = 6  # the rarest classes', if none is named


@command(short_help="Measure a saved tree on rows whose classes are known.")
@click.argument("model_path", metavar="MODEL")
@click.argument("table")
@positive_option
@threshold_option
@click.option("--weight", metavar="COLUMN", help="Each row stands for that many.")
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
    from id3.reports import evaluation

    check_outputs([image], [model_path, table])
    model = load_model(model_path)
    classes = model.schema.classes
    labels = np.argsort(model.class_rank)[::-1][:_MOST_CURVES].tolist()
    if positive is not None or len(classes) <= 2:
        labels = [model.positive_label(positive)]
    notes: list[str] = []
    wanted = model.tree.tested_columns
    result = evaluation.evaluate(
        model,
        labelled_batches(
            Source.of_path(table), model.schema, reading, notes, weight=weight, wanted=wanted
        ),
        positive,
        threshold,
    )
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


@command(short_help="List the leaves as groups of rows, the riskiest first.")
@click.argument("model_path", metavar="MODEL")
@positive_option
@format_option("text", "csv", "json")
def segments(model_path: str, positive: str | None, form: str | None) -> None:
    """List MODEL's leaves as plain conditions, the likeliest to be of one class first.

    \b
    Examples:
      id3 segments tree.json
      id3 segments tree.json --positive Yes --format csv > segments.csv
    """
    from id3.reports.segments import Segment, find_segments

    found = find_segments(load_model(model_path), positive, 10 if form in (None, "text") else None)
    if form == "json":
        emit_json(found.to_dict())
    elif form == "csv":
        lines = (
            [as_spreadsheet_text(visible(each.who)), each.rows, *(f"{f:.6g}" for f in each[2:-1])]
            for each in found.segments
        )
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(
            [Segment._fields[:-1], *lines]
        )
        emit(text.getvalue())
    else:
        emit(str(found))


COMMANDS = [evaluate, segments]
