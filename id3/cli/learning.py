"""The commands that read a training table: gain, fit, steps and compare."""

import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from glob import glob

import click

from id3.cli.options import (
    as_flag,
    command,
    digits_option,
    font_option,
    format_of,
    format_option,
    training_options,
    validation_option,
    where_option,
)
from id3.cli.terminal import emit, emit_json, note
from id3.export.json import save_model
from id3.export.text import text_for_a_screen
from id3.options import Options
from id3.reading.labelled import labelled_batches
from id3.reading.source import ReadOptions, Source
from id3.reading.training_table import ColumnChoices, read_training_table
from id3.reading.where import select
from id3.reports import summary
from id3.reports.document import RENDERERS, Block, with_cures_spelt
from id3.reports.expectation import expect
from id3.reports.steps import write_up
from id3.reports.working import work_out_gains, work_out_tree
from id3.schema import Schema
from id3.support import progress
from id3.support.errors import InputError
from id3.support.safe_write import check_outputs, refuse_document_ending
from id3.support.tuning import tuning
from id3.tables.dataset import Dataset, TrainingTable
from id3.tables.raw import LabelledRows
from id3.training.fitting import train
from id3.training.validation import FOLDS


def read(path: str, choices: ColumnChoices, reading: ReadOptions) -> TrainingTable:
    progress.report(f"Reading {path}")
    table = read_training_table(Source.of_path(path), choices, reading)
    note(*table.notes)
    progress.report("Learning")
    return table


def read_held_out(
    path: str | None, schema: Schema, reading: ReadOptions, weight: str | None = None
) -> LabelledRows | None:
    if path is None:
        return None
    notes: list[str] = []
    (rows,) = labelled_batches(
        Source.of_path(path), schema, reading, notes, weight=weight, as_one=True
    )
    note(*notes)
    return rows


def _written(blocks: Iterable[Block], form: str = "text") -> str:
    return RENDERERS[form](with_cures_spelt(blocks, as_flag))


def _dataset(table: TrainingTable, options: Options) -> Dataset:
    dataset = table.encode(options)
    note(*dataset.notes, *summary.column_notes(dataset.schema, options))
    return dataset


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
    training = read(table, choices, reading)
    dataset = _dataset(training, options)
    working = work_out_gains(dataset, options, select(training, where, options), show_steps)
    if form == "json":
        emit_json(summary.gains_as_data(working))
    else:
        blocks = summary.describe_gains(working, digits)
        emit(_written(blocks + (write_up(working, digits) if show_steps else []), form or "text"))


@command(short_help="Learn a tree, print it, and save or draw it.")
@click.argument("table")
@click.option("-o", "--output", metavar="MODEL", help="Save the model, as JSON.")
@click.option("--image", metavar="FILE", help="Draw the tree: .svg, .png, .pdf or .dot.")
@font_option
@format_option("text", "json")
@click.option(
    "--engine",
    type=click.Choice(["memory", "duckdb"]),
    default="memory",
    help="duckdb takes tables larger than memory, and patterns such as 'parts/*.parquet'.",
)
@click.option("--memory-limit", metavar="SIZE", help="Work in smaller blocks, such as 200MB.")
@validation_option
@training_options
def fit(
    table: str,
    output: str | None,
    image: str | None,
    font: str | None,
    form: str | None,
    engine: str,
    memory_limit: str | None,
    validation: str | None,
    choices: ColumnChoices,
    options: Options,
    reading: ReadOptions,
) -> None:
    """Learn a tree from TABLE: delimited text, xlsx or Parquet, or - for standard input.

    \b
    Examples:
      id3 fit weather.csv -o tree.json --image tree.png
      id3 fit loans.xlsx --target repaid --ignore name --accurate
      id3 fit 'logs/*.parquet' --engine duckdb --memory-limit 1GB --max-depth 6
    """
    check_outputs([output, image], [table, validation or table, *glob(table, recursive=True)])  # noqa: PTH207
    refuse_document_ending(output, "A model is .json; for a picture, use --image.")
    if image:
        from id3.export.graphviz import draw
        from id3.export.render import image_format

        image_format(image)
    expected = None
    if engine == "duckdb":
        from id3.engines.files import fit_files

        held_out_for = partial(read_held_out, validation, reading=reading, weight=choices.weight)
        model, notes = fit_files(table, choices, reading, options, memory_limit, held_out_for)
    elif memory_limit:
        raise InputError("--memory-limit needs --engine duckdb.")
    else:
        training = read(table, choices, reading)
        dataset = training.encode(options)
        notes = list(dataset.notes)
        held_out = read_held_out(validation, dataset.schema, reading, choices.weight)
        start = time.perf_counter()
        model = train(dataset, options, held_out)
        if (time.perf_counter() - start) * (FOLDS - 1) < tuning.seconds_to_cross_validate:
            expected = expect(training, dataset, options, held_out)
    note(*notes, *summary.column_notes(model.schema, options))
    progress.report("Writing")
    if image:  # first, as it is the likelier to fail, and then nothing has been replaced
        draw(model, image, font=font)
    if output:
        save_model(model, output)
    if form == "json":
        emit_json(summary.fit_as_data(model, expected))
        return
    text, is_folded = text_for_a_screen(model)
    emit(text)
    emit("\n" + _written(summary.describe_fit(model, expected)))
    if expected is None:
        emit("For the accuracy to expect on new rows, run id3 compare.")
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
    training = read(table, choices, reading)
    dataset = _dataset(training, options)
    held_out = read_held_out(validation, dataset.schema, reading, choices.weight)
    working = work_out_tree(dataset, options, held_out, select(training, where, options), depth)
    form = format_of(output, form, {".md": "markdown", ".tex": "latex"})
    emit(_written(write_up(working, digits), form), output)


@command(short_help="Measure ID3 beside scikit-learn and the majority class.")
@click.argument("table")
@click.option(
    "--folds",
    type=click.IntRange(2),
    metavar="N",
    help="[default: 5; one of them for a large table]",
)
@click.option("--test", metavar="TABLE", help="Test on these rows instead of cross-validating.")
@click.option("--agreement", is_flag=True, help="Add how often each two models agree.")
@validation_option
@format_option("text", "json")
@training_options
def compare(
    table: str,
    folds: int | None,
    test: str | None,
    agreement: bool,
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
    training = read(table, choices, reading)
    from id3.reports.comparison import compare_models

    schema = training.encode(Options()).schema
    held_out = (read_held_out(path, schema, reading, choices.weight) for path in (test, validation))
    comparison = compare_models(training, options, folds, *held_out)
    note(*comparison.notes)
    if form == "json":
        emit_json(comparison.to_dict())
    else:
        emit(str(replace(comparison, shows_agreement=agreement)))


COMMANDS = [gain, fit, steps, compare]
