"""Reads the tables that commands learn from or test on, and prints the notes about them."""

from collections.abc import Callable
from dataclasses import replace

from id3.cli.terminal import print_notes
from id3.core.options import Options
from id3.data.columns.raw import LabelledRows
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.notes import RoutineNote
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.data.files.training_table import read_training_table
from id3.data.schema import Schema
from id3.evaluation.column_descriptions import column_warnings
from id3.evaluation.training_job import TrainingJob, read_held_out
from id3.support import progress


def print_unusual_notes(*notes: str) -> None:
    """Print the `notes` about a table, except those that report an ordinary default, such as using
    the last column as the class.
    """
    print_notes(*(note for note in notes if not isinstance(note, RoutineNote)))


def read_training_job(
    path: str,
    choices: ColumnChoices,
    options: Options,
    reading: ReadOptions,
    validation_path: str | None = None,
    show_notes: Callable[..., None] = print_notes,
) -> TrainingJob:
    """Read the training table at `path`, and return a TrainingJob, which holds the table and the
    learning `options`. `choices` says how the columns are used, and `reading` how the file is read.
    `validation_path` names a table for pruning, or is None. Notes and warnings about the tables are
    passed to the function `show_notes`.
    """
    progress.report(f"Reading {path}")
    table = read_training_table(Source.of_path(path), choices, reading)
    show_notes(*table.notes)  # now, because they may explain an error in the next steps
    job = TrainingJob.of(replace(table, notes=()), options)
    if validation_path is not None:
        validation_source = Source.of_path(validation_path)
        job = job.pruned_on(validation_source, reading, choices.weight, choices.count)
    show_notes(*job.notes, *column_warnings(job.dataset.schema, options))
    progress.report("Learning")
    return replace(job, table=table, notes=[*table.notes, *job.notes])


def read_held_out_table(
    path: str | None, schema: Schema, choices: ColumnChoices, reading: ReadOptions
) -> LabelledRows | None:
    """Read the test or validation table at `path`, print notes on how it was read, and return its
    labelled rows. Return None if `path` is None. `schema` describes the training table's columns,
    `choices` names any column of row weights or counts, and `reading` holds options such as the
    delimiter.
    """
    if path is None:
        return None
    source = Source.of_path(path)
    rows, notes = read_held_out(source, schema, reading, choices.weight, choices.count)
    print_notes(*notes)
    return rows
