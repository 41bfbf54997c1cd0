"""The `id3 evaluate` command, which measures a saved tree on rows whose classes are known."""

import click
import numpy as np

from id3.cli.command import command
from id3.cli.declared_options import reading_options
from id3.cli.options import (
    count_option,
    font_option,
    format_option,
    model_argument,
    positive_option,
    table_argument,
    threshold_option,
    weight_option,
)
from id3.cli.terminal import print_json, print_notes, print_result
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.evaluation.metrics import Evaluation
from id3.evaluation.saved_model import evaluate_model
from id3.model.model import Model
from id3.model.new_rows.labelled import read_labelled_batches
from id3.model.storage.files import load_model
from id3.support.display import show
from id3.support.errors import plural
from id3.support.safe_write import check_outputs

_MAX_GAINS_CURVES = 6  # more curves are hard to tell apart; chosen by judgement


@command(
    short_help="Measure a saved tree on rows whose classes are known.",
    common_options=["--image", "--positive", "--threshold", "--format"],
)
@model_argument
@table_argument
@positive_option
@threshold_option
@weight_option
@count_option
@click.option(
    "--image",
    metavar="FILE",
    help="Draw the confusion matrix and the cumulative gains curve in this picture file.",
)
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
    output_format: str | None,
    reading: ReadOptions,
) -> None:
    """Classify the rows of TABLE with the tree in the file MODEL, and report how often it is right.

    TABLE must have the class column. For a fair test, use rows that the tree did not learn from.

    \b
    Examples:
      id3 evaluate tree.json test.csv
      id3 evaluate tree.json test.csv --positive Yes --image results.png
    """
    check_outputs([image], [model_path, table])
    model = load_model(model_path)
    curve_labels = _labels_for_gains_curves(model, positive)
    notes: list[str] = []
    batches = read_labelled_batches(
        Source.of_path(table),
        model.schema,
        reading,
        notes,
        weight=weight,
        count=count,
        wanted=model.tree.tested_columns,
    )
    evaluation = evaluate_model(model, batches, positive, threshold)
    print_notes(*notes, *evaluation.notes)
    if image:
        _draw_charts(image, model, evaluation, curve_labels, font)
    if output_format == "json":
        print_json(evaluation.to_dict())
    else:
        print_result(str(evaluation))


def _labels_for_gains_curves(model: Model, positive_class: str | None) -> list[int]:
    """Return a list of the indices of the classes for which to draw a cumulative gains curve. If
    `positive_class` names a class, it is the only one. Otherwise, the list has the rarer of two
    classes, or up to six of the rarest if the model has more than two.
    """
    if positive_class is not None or len(model.schema.classes) <= 2:
        return [model.positive_label(positive_class)]
    rarest_first = np.argsort(model.class_rank)[::-1]
    return rarest_first[:_MAX_GAINS_CURVES].tolist()


def _draw_charts(
    path: str,
    model: Model,
    evaluation: Evaluation,
    curve_labels: list[int],
    font: str | None,
) -> None:
    """Save a picture of the results in `evaluation` to the file `path`. It shows the confusion
    matrix, and a cumulative gains curve for each class whose index is in `curve_labels`.
    """
    from id3.export.charts import draw_evaluation

    curves = {
        show(model.schema.classes[label]): evaluation.gains_curve(label)
        for label in curve_labels
        if evaluation.classes[label].rows
    }
    class_names = [show(each.name) for each in evaluation.classes]
    rows = plural(evaluation.rows, "row")
    title = f"{model.schema.target}: {evaluation.accuracy:.1%} right on {rows}"
    draw_evaluation(path, class_names, evaluation.pairs, curves, title, font)
