"""The commands that read a training table: gain, fit, steps, compare and sizes."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from glob import glob

import click

from id3.calculations.records import calculate_gains, calculate_tree
from id3.calculations.where import select_rows
from id3.calculations.writer import write_steps
from id3.cli.options import (
    as_flag,
    command,
    digits_option,
    font_option,
    format_of,
    format_option,
    picture_options,
    positive_option,
    training_options,
    validation_option,
    where_option,
)
from id3.cli.terminal import emit, emit_json, note
from id3.core.options import Options
from id3.data.columns.raw import LabelledRows
from id3.data.files.source import ReadOptions, Source
from id3.data.files.training_table import ColumnChoices, read_training_table
from id3.data.schema import Schema
from id3.evaluation import summary
from id3.evaluation.assessment import assess, assess_without_cross_validation
from id3.evaluation.segments import calibrated
from id3.evaluation.training_job import TrainingJob, read_held_out
from id3.export.document import RENDERERS, Block, with_suggestions_formatted
from id3.export.text import text_for_a_screen
from id3.model.cross_validation import ROWS_FOR_ONE_FOLD
from id3.model.model_file import save_model
from id3.support import progress
from id3.support.errors import InputError
from id3.support.safe_write import check_outputs, refuse_document_ending


def read_training_job(
    path: str,
    choices: ColumnChoices,
    options: Options,
    reading: ReadOptions,
    validation: str | None = None,
) -> TrainingJob:
    """Read a table to learn from, and any to prune by, and print the notes on them."""
    progress.report(f"Reading {path}")
    table = read_training_table(Source.of_path(path), choices, reading)
    note(*table.notes)  # at once, as they may explain a mistake that is yet to be found
    job = TrainingJob.of(replace(table, notes=()), options)
    if validation is not None:
        job = job.pruned_on(Source.of_path(validation), reading, choices.weight, choices.count)
    note(*job.notes, *summary.column_notes(job.dataset.schema, options))
    progress.report("Learning")
    return replace(job, table=table, notes=[*table.notes, *job.notes])


def _held_out(
    path: str | None, schema: Schema, choices: ColumnChoices, reading: ReadOptions
) -> LabelledRows | None:
    if path is None:
        return None
    rows, notes = read_held_out(
        Source.of_path(path), schema, reading, choices.weight, choices.count
    )
    note(*notes)
    return rows


def _written(blocks: Iterable[Block], form: str = "text") -> str:
    return RENDERERS[form](with_suggestions_formatted(blocks, as_flag))


@command(short_help="Show the entropy, and every attribute's gain.")
@click.argument("table")
@where_option
@click.option("--steps", "show_steps", is_flag=True, help="Add the arithmetic.")
@digits_option
@format_option("text", "json", "markdown", "latex")
@training_options
def gain(
    table: str,
    where: tuple[str, ...],
    show_steps: bool,
    digits: int,
    form: str | None,
    choices: ColumnChoices,
    options: Options,
    reading: ReadOptions,
) -> None:
    """Show the entropy of TABLE's class, and every attribute's gain, best first.

    \b
    Examples:
      id3 gain weather.csv
      id3 gain weather.csv --where Outlook=Sunny --steps
      cat weather.csv | id3 gain - --digits 5
    """
    job = read_training_job(table, choices, options, reading)
    calculation = calculate_gains(
        job.dataset, options, select_rows(job.table, where, options), show_steps
    )
    if form == "json":
        emit_json(summary.gains_as_data(calculation))
    else:
        blocks = summary.describe_gains(calculation, digits)
        emit(
            _written(
                blocks + (write_steps(calculation, digits) if show_steps else []), form or "text"
            )
        )


@command(short_help="Learn a tree, print it, and save or draw it.")
@click.argument("table")
@click.option("-o", "--output", metavar="MODEL", help="Save the model, as JSON.")
@click.option("--image", metavar="FILE", help="Draw the tree: .svg, .png, .pdf or .dot.")
@picture_options
@font_option
@format_option("text", "json")
@click.option(
    "--memory-limit",
    metavar="SIZE",
    help="Stream the table from disk, in about this much memory, such as 1GB.",
)
@validation_option
@training_options
def fit(
    table: str,
    output: str | None,
    image: str | None,
    plain: bool | None,
    class_names: dict[str, str] | None,
    positive: str | None,
    font: str | None,
    form: str | None,
    memory_limit: str | None,
    validation: str | None,
    choices: ColumnChoices,
    options: Options,
    reading: ReadOptions,
) -> None:
    """Learn a tree from TABLE: a file, a pattern of files, or - for standard input.

    \b
    Examples:
      id3 fit weather.csv -o tree.json --image tree.png
      id3 fit loans.xlsx --target repaid --ignore name --accurate
      id3 fit 'logs/*.parquet' --memory-limit 1GB --max-depth 6
    """
    from id3.engines.files import fit_files, is_streamed

    check_outputs([output, image], [table, validation or table, *glob(table, recursive=True)])  # noqa: PTH207
    refuse_document_ending(output, "A model is .json; for a picture, use --image.")
    if image:
        from id3.export.graphviz import draw
        from id3.export.render import image_format

        image_format(image)
    elif plain is not None or class_names:
        raise InputError("--plain and --class-names are for a picture. Name one with --image.")

    job = None
    if is_streamed(table, memory_limit):
        held_out = partial(_held_out, validation, choices=choices, reading=reading)
        model, notes = fit_files(table, choices, reading, options, memory_limit, held_out)
        note(*notes, *summary.column_notes(model.schema, options))
    else:
        job = read_training_job(table, choices, options, reading, validation)
        model = job.train()
        note(*job.notes_on_outline())
    label = None if positive is None else model.positive_label(positive)
    is_measured = job is not None and len(job.dataset.label) <= ROWS_FOR_ONE_FOLD
    expected = (
        assess(job, model, label) if job and is_measured else assess_without_cross_validation(model)
    )
    note(*expected.notes)
    model = calibrated(model, expected)

    progress.report("Writing")
    if image:  # first, as it is the likelier to fail, and then nothing has been replaced
        draw(model, image, font=font, plain=plain, class_names=class_names, positive=positive)
    if output:
        save_model(model, output)
    if form == "json":
        note(*expected.warnings)
        emit_json(summary.fit_as_data(model, expected))
        return
    text, is_folded = text_for_a_screen(model)
    emit(text)
    emit("\n" + _written(summary.describe_fit(model, expected)))
    if not is_measured:
        judge = "id3 compare" if job else "id3 evaluate on rows that it has not seen"
        emit(f"To measure the accuracy, run {judge}.")
    if is_folded:
        emit("For the whole tree, save it with -o MODEL and run id3 export MODEL.")


@command(short_help="Work the whole tree out, node by node.")
@click.argument("table")
@click.option("--depth", type=click.IntRange(0), metavar="N", help="Show the nodes down to here.")
@where_option
@digits_option
@format_option(*RENDERERS)
@click.option("-o", "--output", metavar="FILE", help="Write to a file.")
@validation_option
@training_options
def steps(
    table: str,
    depth: int | None,
    where: tuple[str, ...],
    digits: int,
    form: str | None,
    output: str | None,
    validation: str | None,
    choices: ColumnChoices,
    options: Options,
    reading: ReadOptions,
) -> None:
    """Work out TABLE's tree, with the arithmetic behind each split.

    \b
    Examples:
      id3 steps weather.csv
      id3 steps weather.csv --where Outlook=Rain --digits 4
      id3 steps weather.csv --format latex -o working.tex
    """
    check_outputs([output], [table, validation or table])
    refuse_document_ending(output, "Write .txt, .md or .tex, or print the page of id3 report.")
    job = read_training_job(table, choices, options, reading, validation)
    chosen = select_rows(job.table, where, options)
    calculation = calculate_tree(job.dataset, options, job.validation, chosen, depth)
    note(*calculation.fit.notes)
    form = format_of(output, form, {".md": "markdown", ".tex": "latex"})
    emit(_written(write_steps(calculation, digits), form), output)


@command(short_help="Measure ID3 beside scikit-learn and the majority class.")
@click.argument("table")
@click.option(
    "--folds",
    type=click.IntRange(2),
    metavar="N",
    help="[default: 5; fewer of them are tested for a large table]",
)
@click.option("--test", metavar="TABLE", help="Test on these rows instead of cross-validating.")
@click.option("--agreement", is_flag=True, help="Add how often each two models agree.")
@positive_option
@validation_option
@format_option("text", "json")
@training_options
def compare(
    table: str,
    folds: int | None,
    test: str | None,
    agreement: bool,
    positive: str | None,
    validation: str | None,
    form: str | None,
    choices: ColumnChoices,
    options: Options,
    reading: ReadOptions,
) -> None:
    """Compare textbook and accurate ID3 with scikit-learn's trees and the majority class.

    Options that shape a tree enter one more ID3, grown your way.

    \b
    Examples:
      id3 compare loans.csv
      id3 compare train.csv --test test.csv --max-depth 3
    """
    job = read_training_job(table, choices, options, reading, validation)
    from id3.evaluation.comparison import compare_models

    test_rows = _held_out(test, job.plain.schema, choices, reading)
    comparison = compare_models(job, folds, test_rows, positive)
    note(*comparison.notes)
    if form == "json":
        emit_json(comparison.to_dict())
    else:
        emit(str(replace(comparison, shows_agreement=agreement)))


@command(short_help="Find how many leaves are enough.")
@click.argument("table")
@click.option("--image", metavar="FILE", help="Draw the curve: .svg, .png, .pdf or .dot.")
@font_option
@format_option("text", "json")
@training_options
def sizes(
    table: str,
    image: str | None,
    font: str | None,
    form: str | None,
    choices: ColumnChoices,
    options: Options,
    reading: ReadOptions,
) -> None:
    """Cross-validate TABLE's best tree of each size, up to 32 leaves or --max-leaves.

    \b
    Examples:
      id3 sizes loans.csv
      id3 sizes loans.csv --max-leaves 64 --image sizes.png
    """
    from id3.evaluation.sizes import measure_sizes
    from id3.export.render import image_format

    check_outputs([image], [table])
    if image:
        image_format(image)
    found = measure_sizes(
        read_training_job(table, choices, replace(options, accurate=True), reading)
    )
    note(*found.notes)
    if image:
        found.chart(font=font).write(image)
    if form == "json":
        emit_json(found.to_dict())
    else:
        emit(_written(found.blocks()))


COMMANDS = [gain, fit, steps, compare, sizes]
