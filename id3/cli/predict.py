"""The `id3 predict` command, which classifies a table or one typed example."""

import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path

import click

from id3.cli.argument_checks import check_example_pairs, check_table_argument
from id3.cli.command import command
from id3.cli.command_line import has_comparison_sign, join_around_equals
from id3.cli.declared_options import reading_options
from id3.cli.options import model_argument, positive_option, threshold_option
from id3.cli.terminal import print_notes
from id3.data.columns.raw import Frame
from id3.data.files.name_matching import find_names
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.data.files.table import Batch, TableFile
from id3.evaluation.batch_prediction import BatchPrediction, ExtraColumns, batches_to_classify
from id3.export.predictions import ClassifiedBatch, PassedColumns, write_csv, write_parquet
from id3.model.model import Model
from id3.model.new_rows.tables import open_examples
from id3.model.new_rows.typed import typed_example, typed_example_frame
from id3.model.storage.files import load_model
from id3.support import progress
from id3.support.errors import InputError
from id3.support.safe_write import atomic_write, check_outputs, refuse_document_ending

_READ_ONLY_ENDINGS = (".gz", ".zip", ".json", ".jsonl", ".arff", ".ods", ".tab")
_PARQUET_ENDINGS = (".parquet", ".pq")


@command(
    short_help="Classify new examples with a saved tree.",
    common_options=["--output", "--proba", "--explain", "--keep", "--threshold", "--positive"],
)
@model_argument
@click.argument("examples", nargs=-1, required=True, metavar="(TABLE | COLUMN=VALUE...)")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="Write the predictions to this .csv or .parquet file instead of the screen.",
)
@click.option("--proba", is_flag=True, help="Add a column with the probability of each class.")
@click.option(
    "--segment",
    is_flag=True,
    help="Add a column with each row's segment number, which identifies the leaf that it reaches.",
)
@click.option("--explain", is_flag=True, help="Add a column with the reason for each prediction.")
@click.option(
    "--keep",
    multiple=True,
    metavar="COLUMN",
    help="Copy only this input column to the output. Repeat the option to copy more columns.",
)
@positive_option
@threshold_option
@click.option(
    "--verbatim",
    is_flag=True,
    help="Copy every cell unchanged. By default, an apostrophe is put before text that a "
    "spreadsheet would run as a formula.",
)
@reading_options
def predict(
    model_path: str,
    examples: tuple[str, ...],
    output: str | None,
    proba: bool,
    segment: bool,
    explain: bool,
    keep: tuple[str, ...],
    positive: str | None,
    threshold: float | None,
    verbatim: bool,
    reading: ReadOptions,
) -> None:
    """Classify new examples with the tree in the file MODEL, which id3 fit saved.

    Type one example as COLUMN=VALUE for each column, or name a TABLE of examples. The output is a
    CSV table with the input columns and a new column, "prediction".

    \b
    Examples:
      id3 predict tree.json Outlook=Sunny Humidity=High Wind=Weak
      id3 predict tree.json Outlook=Rain Wind=Strong --explain
      id3 predict tree.json new.csv -o classified.csv --proba
    """
    check_outputs([output], [model_path, *examples])
    refuse_document_ending(
        output, "Write the predictions to a .csv or .parquet file.", *_READ_ONLY_ENDINGS
    )
    if threshold is None and positive is not None:
        raise InputError("--positive needs a --threshold here. Add one, as in --threshold 0.3.")

    model = load_model(model_path)
    table, input_batches = _read_examples(examples, model, reading)
    is_parquet = Path(output or "").suffix.lower() in _PARQUET_ENDINGS
    kept_names = find_names(keep, table.names_as_read or table.names, "--keep")
    copied_columns = PassedColumns(table, kept_names, is_parquet)
    extra_columns = ExtraColumns(proba, segment, explain, positive, threshold)
    prediction = BatchPrediction(model, table, copied_columns, extra_columns)

    output_batches = prediction.classify_batches(input_batches)
    is_for_terminal = not output and sys.stdout.isatty()
    if is_for_terminal:
        output_batches = map(_hide_progress_before, output_batches)
    with atomic_write(output) if output else nullcontext(sys.stdout.buffer) as file:
        if is_parquet:
            write_parquet(file, prediction.names, output_batches, copied_columns.arrow_schema)
        else:
            escapes_control_codes = is_for_terminal or (not output and not verbatim)
            write_csv(file, prediction.names, output_batches, verbatim, escapes_control_codes)
        file.flush()
    print_notes(*prediction.notes())


def _read_examples(
    arguments: Sequence[str], model: Model, reading: ReadOptions
) -> tuple[TableFile, Iterable[tuple[Batch, Frame]]]:
    """Open the rows that `id3 predict` should classify. `arguments` is either one file name, or
    COLUMN=VALUE strings that describe one row. Return the table, and an iterable over chunks of its
    rows. Each chunk comes in two forms: as it was written, and converted to the input that `model`
    takes.
    """
    first = arguments[0]
    # Unlike Path.exists, os.path.exists accepts text that is too long to be a file name.
    is_file_name = os.path.exists(first) or not has_comparison_sign(first)  # noqa: PTH110
    if len(arguments) == 1 and is_file_name:
        check_table_argument(click.get_current_context(), None, first)
        table = open_examples(Source.of_path(first), model.schema, reading)
        return table, batches_to_classify(table, model, reading)

    pairs = join_around_equals(arguments)
    check_example_pairs(click.get_current_context(), pairs, model)
    table = typed_example(pairs, model.schema)
    batch = Batch(table.read())
    return table, [(batch, typed_example_frame(table, model, reading))]


def _hide_progress_before(batch: ClassifiedBatch) -> ClassifiedBatch:
    """Erase the progress message from the terminal, and return `batch` unchanged. This is called on
    each chunk of output rows just before the chunk is printed.
    """
    progress.hide()
    return batch
