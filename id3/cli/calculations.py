"""The `id3 gain` and `id3 steps` commands, which show how a tree is calculated.

Each imports its calculation when it runs, so that the other commands start quickly.
"""

import click

from id3.cli.command import command
from id3.cli.declared_options import training_options
from id3.cli.options import (
    choose_format,
    digits_option,
    format_option,
    table_argument,
    text_output_option,
    validation_option,
    whole_number_option,
)
from id3.cli.tables import print_unusual_notes, read_training_job
from id3.cli.terminal import print_document, print_json, print_notes
from id3.core.options import Options
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.read_options import ReadOptions
from id3.export.document import RENDERERS
from id3.support.safe_write import check_outputs, refuse_document_ending

_FORMAT_BY_ENDING = {".md": "markdown", ".tex": "latex"}

_where_option = click.option(
    "--where",
    multiple=True,
    metavar="CONDITION",
    help='Use only the rows that meet a condition, such as Outlook=Sunny or "Age<=30". Repeat the '
    "option to add more conditions.",
)


@command(
    short_help="Show the entropy and the information gain of each attribute.",
    common_options=["--steps", "--where", "--target", "--ignore", "--digits", "--format"],
)
@table_argument
@_where_option
@click.option("--steps", "shows_steps", is_flag=True, help="Also show how each gain is calculated.")
@digits_option
@format_option("text", "json", "markdown", "latex")
@training_options
def gain(
    table: str,
    where: tuple[str, ...],
    shows_steps: bool,
    digits: int,
    output_format: str | None,
    choices: ColumnChoices,
    options: Options,
    reading: ReadOptions,
) -> None:
    """Show the entropy of the class in TABLE, and the information gain of each attribute.

    The attribute with the highest gain is listed first.

    \b
    Examples:
      id3 gain weather.csv
      id3 gain weather.csv --steps
      id3 gain weather.csv --where Outlook=Sunny --digits 5
    """
    from id3.calculations.gain_table import describe_gains, gains_as_data
    from id3.calculations.records import calculate_gains
    from id3.calculations.where import select_rows
    from id3.calculations.writer import write_steps

    job = read_training_job(table, choices, options, reading, show_notes=print_unusual_notes)
    selection = select_rows(job.table, where, options)
    calculation = calculate_gains(job.dataset, options, selection, detailed=shows_steps)
    if output_format == "json":
        print_json(gains_as_data(calculation))
        return
    blocks = describe_gains(calculation, digits)
    if shows_steps:
        blocks += write_steps(calculation, digits)
    print_document(blocks, output_format or "text")


@command(
    short_help="Show the step-by-step calculation of the whole tree.",
    common_options=[
        "--depth",
        "--where",
        "--target",
        "--ignore",
        "--digits",
        "--format",
        "--output",
    ],
)
@table_argument
@whole_number_option(
    "--depth",
    minimum=0,
    help="Show the nodes down to this depth. The root has depth 0.",
)
@_where_option
@digits_option
@format_option(*RENDERERS)
@text_output_option
@validation_option
@training_options
def steps(
    table: str,
    depth: int | None,
    where: tuple[str, ...],
    digits: int,
    output_format: str | None,
    output: str | None,
    validation: str | None,
    choices: ColumnChoices,
    options: Options,
    reading: ReadOptions,
) -> None:
    """Learn a tree from TABLE, and show the calculation of every entropy and gain, node by node.

    \b
    Examples:
      id3 steps weather.csv
      id3 steps weather.csv --where Outlook=Rain --digits 4
      id3 steps weather.csv -o steps.tex
    """
    from id3.calculations.records import calculate_tree
    from id3.calculations.where import select_rows
    from id3.calculations.writer import write_steps

    check_outputs([output], [table, validation or table])
    refuse_document_ending(
        output, "Write a .txt, .md or .tex file. For a page that you can print, use id3 report."
    )
    # Only the heading of the root names the class column, and --where leaves the root out.
    show_notes = print_notes if where else print_unusual_notes
    job = read_training_job(table, choices, options, reading, validation, show_notes)
    selection = select_rows(job.table, where, options)
    calculation = calculate_tree(job.dataset, options, job.validation, selection, depth)
    print_notes(*calculation.fit.notes)
    output_format = choose_format(output, output_format, _FORMAT_BY_ENDING)
    print_document(write_steps(calculation, digits), output_format, output)
