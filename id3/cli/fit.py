"""The `id3 fit` command, which learns a tree, prints it, and saves or draws it."""

import shlex
from collections.abc import Iterator, Sequence
from functools import partial
from glob import glob
from typing import NamedTuple

import click

from id3.cli.command import command
from id3.cli.command_line import format_command, with_options, without_options
from id3.cli.declared_options import format_as_flag, training_options
from id3.cli.options import (
    font_option,
    format_option,
    picture_options,
    table_argument,
    validation_option,
)
from id3.cli.tables import read_held_out_table, read_training_job
from id3.cli.terminal import (
    describe_saved_file,
    print_document,
    print_json,
    print_notes,
    print_result,
)
from id3.core.options import Options
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.notes import RoutineNote
from id3.data.files.read_options import ReadOptions
from id3.evaluation.assessment import Assessment, assess, assess_without_cross_validation
from id3.evaluation.calibration import calibrated
from id3.evaluation.column_descriptions import column_warnings
from id3.evaluation.summary import describe_fit, fit_as_data
from id3.evaluation.training_job import TrainingJob
from id3.export.document import Line
from id3.export.text import text_for_a_screen
from id3.model.folds import ROWS_FOR_ONE_FOLD
from id3.model.model import Model
from id3.model.storage.files import save_model
from id3.support import progress
from id3.support.errors import InputError, Message, quote
from id3.support.limits import ROWS_IN_AN_EXERCISE
from id3.support.safe_write import check_outputs, refuse_document_ending

# These cannot be combined with --max-leaves, so the command for a smaller tree leaves them out.
_FLAGS_THAT_CONFLICT_WITH_SEARCH = ("--criterion", "--split", "--prune", "--validation")


class _LearnedTree(NamedTuple):
    """A model that `id3 fit` has just learned, and facts about its training table."""

    model: Model
    job: TrainingJob | None  # None if the table was streamed from disk
    notes: Sequence[str]  # about how the table was read
    is_small_table: bool  # a few dozen rows, which are too few to estimate the accuracy

    @property
    def can_be_cross_validated(self) -> bool:
        """Return whether the training table is in memory and small enough to cross-validate."""
        return self.job is not None and len(self.job.dataset.label) <= ROWS_FOR_ONE_FOLD


@command(
    short_help="Learn a tree from a table, and print, save or draw it.",
    common_options=[
        "--output",
        "--image",
        "--target",
        "--ignore",
        "--max-depth",
        "--max-leaves",
        "--accurate",
        "--verbose",
    ],
)
@table_argument
@click.option(
    "-o",
    "--output",
    metavar="MODEL",
    help="Save the tree in a model file, such as tree.json, for id3 draw and id3 predict.",
)
@click.option(
    "--image", metavar="FILE", help="Draw the tree in a .png, .svg, .pdf or .dot picture file."
)
@click.option(
    "-v",
    "--verbose",
    is_flag=True,
    help="Also print how every column was read, and the figures that the short output leaves out.",
)
@picture_options
@font_option
@format_option("text", "json")
@click.option(
    "--memory-limit",
    metavar="SIZE",
    help="Read a very large table in parts, and use about this much memory, such as 1GB.",
)
@validation_option
@training_options
def fit(
    table: str,
    output: str | None,
    image: str | None,
    verbose: bool,
    plain: bool | None,
    class_names: dict[str, str] | None,
    positive: str | None,
    font: str | None,
    output_format: str | None,
    memory_limit: str | None,
    validation: str | None,
    choices: ColumnChoices,
    options: Options,
    reading: ReadOptions,
) -> None:
    """Learn a decision tree from the file TABLE, and print the tree.

    The tree predicts the last column, unless you choose another with --target. TABLE can be a CSV,
    Excel, ARFF, JSON or Parquet file, a pattern such as 'logs/*.csv', or - for standard input.

    \b
    Examples:
      id3 fit weather.csv
      id3 fit weather.csv -o tree.json --image tree.png
      id3 fit loans.xlsx --target repaid --ignore name --max-leaves 8
    """
    input_paths = [table, validation or table, *glob(table, recursive=True)]  # noqa: PTH207
    check_outputs([output, image], input_paths)
    refuse_document_ending(
        output, "-o saves the model, which is a .json file. To save a picture, use --image."
    )
    if image:
        # The drawing code is imported only when it is needed, so that other runs start quickly.
        from id3.export.graphviz import draw
        from id3.export.render import image_format

        image_format(image)  # reports a wrong file extension before the tree is learned
    elif plain is not None or class_names:
        raise InputError(
            "--plain and --class-names change the picture, but no picture was requested. "
            "Add --image tree.png."
        )

    shows_everything = verbose or output_format == "json"
    learned = _learn_tree(
        table, choices, options, reading, memory_limit, validation, shows_everything
    )
    assessment = _assess_tree(learned, positive, shows_everything)
    print_notes(*assessment.notes)
    if choices.group and not learned.can_be_cross_validated:
        print_notes(
            f"--group left {quote(choices.group)} out of the tree, but the accuracy was not "
            "cross-validated, because the table is large or was read in parts. To measure it, run "
            "id3 evaluate on a table that has other values in that column."
        )
    model = calibrated(learned.model, assessment)

    progress.report("Writing")
    if image:  # first, because drawing is more likely to fail, and then no file has been replaced
        is_plain = bool(plain)
        draw(model, image, font=font, plain=is_plain, class_names=class_names, positive=positive)
    if output:
        save_model(model, output)

    if output_format == "json":
        print_notes(*assessment.warnings)
        print_json(fit_as_data(model, assessment))
    else:
        _print_tree_and_summary(learned._replace(model=model), assessment, output, image, verbose)


def _learn_tree(
    table_path: str,
    choices: ColumnChoices,
    options: Options,
    reading: ReadOptions,
    memory_limit: str | None,
    validation_path: str | None,
    shows_routine_notes: bool,
) -> _LearnedTree:
    """Learn a tree from the table at `table_path`, and return a record with the model and facts
    about the table. Notes on how the table was read are printed, but notes on ordinary defaults
    only if `shows_routine_notes` is true. A table too large for `memory_limit` is read in chunks.
    `validation_path` names a table for pruning, or is None.

    A pattern of files is also streamed from disk.
    """
    from id3.engines.files import fit_files, is_streamed

    def show_notes(*notes: str) -> None:
        """Print the given notes to standard error. Notes that only report an ordinary default, such
        as using the last column as the class, are skipped unless the enclosing function's
        `shows_routine_notes` is true.
        """
        for note in notes:
            if shows_routine_notes or not isinstance(note, RoutineNote):
                print_notes(note)

    if is_streamed(table_path, memory_limit):
        read_validation = partial(
            read_held_out_table, validation_path, choices=choices, reading=reading
        )
        model, notes = fit_files(
            table_path, choices, reading, options, memory_limit, read_validation
        )
        show_notes(*notes, *column_warnings(model.schema, options))
        is_small_table = model.tree.counts.rows.item(0) <= ROWS_IN_AN_EXERCISE
        return _LearnedTree(model, None, notes, is_small_table)

    job = read_training_job(table_path, choices, options, reading, validation_path, show_notes)
    model = job.train()
    print_notes(*job.notes_on_outline())
    return _LearnedTree(model, job, job.notes, job.is_an_exercise)


def _assess_tree(
    learned: _LearnedTree, positive_class: str | None, shows_everything: bool
) -> Assessment:
    """Return an Assessment record with the warnings about the tree in `learned`, and its
    cross-validated accuracy. The cross-validation is skipped if the table is very large or is not
    in memory. It is also skipped for a table of at most 40 rows, unless `shows_everything` is true.
    `positive_class` names the class of interest, or is None.
    """
    model = learned.model
    positive_label = None if positive_class is None else model.positive_label(positive_class)
    is_shown = shows_everything or not learned.is_small_table
    if learned.job is not None and learned.can_be_cross_validated and is_shown:
        return assess(learned.job, model, positive_label)
    return assess_without_cross_validation(model)


def _print_tree_and_summary(
    learned: _LearnedTree,
    assessment: Assessment,
    model_path: str | None,
    picture_path: str | None,
    verbose: bool,
) -> None:
    """Print the text output of `id3 fit`: the tree in `learned`, a summary, and the accuracy and
    warnings in `assessment`. `model_path` and `picture_path` name files that were already saved,
    for the output to mention, or are None. With `verbose`, the summary describes every column.
    """
    tree_text, is_collapsed = text_for_a_screen(learned.model)
    print_result(tree_text.rstrip("\n") + "\n\n")

    summary = describe_fit(
        learned.model,
        assessment,
        is_class_assumed=any(isinstance(note, RoutineNote) for note in learned.notes),
        lists_every_column=verbose,
        ranks_columns=verbose or not learned.is_small_table,
    )
    sentences = [assessment.note_on_skipped_folds] if assessment.note_on_skipped_folds else []
    sentences += _next_steps(learned, is_collapsed, model_path)
    if model_path:
        sentences.append(describe_saved_file("model", model_path))
    if picture_path:
        sentences.append(describe_saved_file("picture", picture_path))
    print_document([*summary, *(Line([sentence]) for sentence in sentences)])
    _print_warnings(assessment)


def _next_steps(learned: _LearnedTree, is_collapsed: bool, model_path: str | None) -> Iterator[str]:
    """Yield up to two sentences that tell the user which command to run after `id3 fit`. One says
    how to measure the accuracy, if the table in `learned` was too large to cross-validate. The
    other says how to print the whole tree, if only part was printed (`is_collapsed`). `model_path`
    is the saved model's file, or None.
    """
    if not learned.can_be_cross_validated and not learned.is_small_table:
        if learned.job is None:
            yield "To measure the accuracy, run id3 evaluate on rows that were not used to learn."
        else:
            yield "To measure the accuracy, run id3 compare."
    if is_collapsed and model_path:
        yield f"To print the whole tree, run: {format_command('export', model_path)}"
    elif is_collapsed:
        yield "To print the whole tree, save it with -o tree.json and run: id3 export tree.json"


def _print_warnings(assessment: Assessment) -> None:
    """Print the warnings about a tree, ending with a command to paste if the tree is overfitted.

    The warning about overfitting is printed last, where the user is sure to see it.
    """
    overfitting_warning = assessment.overfitting_warning
    other_warnings = [each for each in assessment.warnings if each != overfitting_warning]
    if other_warnings:
        print_result("")
        print_document(Line([warning]) for warning in other_warnings)
    if overfitting_warning:
        print_result("")
        print_document([Line([overfitting_warning])])
        if command_line := _command_for_smaller_tree(overfitting_warning):
            print_result("To learn a smaller tree, run:")
            print_result(f"  {command_line}")


def _command_for_smaller_tree(overfitting_warning: str) -> str | None:
    """Return the user's own `id3 fit` command, with the limit on leaves that a warning suggests.

    Return None if the warning suggests no particular number of leaves.
    """
    suggestion = Message(overfitting_warning).suggestions[0]
    if suggestion.value is ...:
        return None
    added_arguments = shlex.split(format_as_flag(suggestion))
    arguments = without_options(click.get_current_context(), _FLAGS_THAT_CONFLICT_WITH_SEARCH)
    return format_command(*with_options(arguments, *added_arguments))
