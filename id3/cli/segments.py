"""The `id3 segments` command, which lists the leaves of a saved tree as groups of rows."""

import csv
import io
from typing import Any

import click

from id3.cli.argument_checks import check_table_argument
from id3.cli.command import command
from id3.cli.declared_options import reading_options
from id3.cli.options import (
    count_option,
    format_option,
    model_argument,
    positive_option,
    weight_option,
)
from id3.cli.terminal import print_json, print_notes, print_result
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.evaluation.segment_check import CheckedSegments, check_segments
from id3.evaluation.segments import Segments, find_segments
from id3.export.predictions import as_spreadsheet_text
from id3.model.new_rows.labelled import read_labelled_batches
from id3.model.storage.files import load_model
from id3.support.display import escape_unprintable

_MAX_VALUES_IN_A_TEXT_CONDITION = 10  # CSV and JSON list every value; chosen by judgement


@command(
    short_help="List the leaves as groups of rows, or check them on new rows.",
    common_options=["--positive", "--format"],
)
@model_argument
@click.argument("table", required=False, callback=check_table_argument)
@positive_option
@weight_option
@count_option
@format_option("text", "csv", "json")
@reading_options
def segments(
    model_path: str,
    table: str | None,
    positive: str | None,
    weight: str | None,
    count: str | None,
    output_format: str | None,
    reading: ReadOptions,
) -> None:
    """List the segments of the tree in the file MODEL. A segment is the group of rows in one leaf.

    The segment with the highest rate of the positive class is listed first. If you name a TABLE of
    new rows, the output shows whether the size and the rate of each segment have changed.

    \b
    Examples:
      id3 segments tree.json
      id3 segments tree.json next-month.csv
      id3 segments tree.json --positive Yes --format csv > segments.csv
    """
    model = load_model(model_path)
    is_text = output_format in (None, "text")
    max_values = _MAX_VALUES_IN_A_TEXT_CONDITION if is_text else None
    tree_segments = find_segments(model, positive, max_values)
    result: Segments | CheckedSegments = tree_segments
    if table is not None:
        notes: list[str] = []
        batches = read_labelled_batches(
            Source.of_path(table),
            model.schema,
            reading,
            notes,
            weight=weight,
            count=count,
            wanted=model.tree.tested_columns,
            keep_unlabelled=True,
        )
        result = check_segments(model, tree_segments, batches)
        print_notes(*notes, *result.notes)

    if is_text:
        print_result(str(result))
    elif output_format == "json":
        print_json(result.to_dict())
    else:
        data = result.to_dict()
        print_result(_format_as_csv(data["segments"], tree_segments))
        if table is not None:
            print_notes(data["verdict"])


def _format_as_csv(records: list[dict[str, Any]], tree_segments: Segments) -> str:
    """Return CSV text with a header and one row for each leaf of a tree. `records` has a dictionary
    of statistics for each leaf, whose keys become the columns. `tree_segments` describes the same
    leaves, and supplies the conditions that lead to each leaf as one piece of text.

    Node numbers are left out. Floats have six significant digits, but numbers of rows are written
    in full.
    """
    rows = []
    for record, segment in zip(records, tree_segments.segments):
        row = {name: value for name, value in record.items() if name != "node"}
        row["conditions"] = as_spreadsheet_text(escape_unprintable(segment.description))
        for name, value in row.items():
            if isinstance(value, float) and name not in ("rows", "new_rows"):
                row[name] = f"{value:.6g}"
        rows.append(row)

    text = io.StringIO()
    writer = csv.DictWriter(text, fieldnames=list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
