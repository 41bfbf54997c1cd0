"""The `id3 compare` and `id3 sizes` commands, which cross-validate several models of one table.

Each imports its calculation when it runs, so that the other commands start quickly.
"""

from dataclasses import replace

import click

from id3.cli.command import command
from id3.cli.declared_options import training_options
from id3.cli.options import (
    font_option,
    format_option,
    positive_option,
    table_argument,
    validation_option,
    whole_number_option,
)
from id3.cli.tables import read_held_out_table, read_training_job
from id3.cli.terminal import print_document, print_json, print_notes, print_result
from id3.core.options import Options
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.read_options import ReadOptions
from id3.support.safe_write import check_outputs


@command(
    short_help="Compare the accuracy of ID3 with that of other models.",
    common_options=["--target", "--ignore", "--test", "--folds", "--max-leaves", "--format"],
)
@table_argument
@whole_number_option(
    "--folds",
    minimum=2,
    help="The number of cross-validation folds. By default there are 5, and for a large table "
    "only some of them are tested.",
)
@click.option(
    "--test", metavar="TABLE", help="Test on the rows of this table instead of cross-validating."
)
@click.option(
    "--agreement",
    is_flag=True,
    help="Also show how often each pair of models makes the same prediction.",
)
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
    output_format: str | None,
    choices: ColumnChoices,
    options: Options,
    reading: ReadOptions,
) -> None:
    """Compare the accuracy of ID3 on TABLE with that of scikit-learn's trees and of guessing.

    The comparison includes the textbook tree and the --accurate tree. If you give options that
    change the tree, such as --max-depth, it also includes a tree with your options.

    \b
    Examples:
      id3 compare loans.csv
      id3 compare train.csv --test test.csv --max-depth 3
    """
    job = read_training_job(table, choices, options, reading, validation)
    # Importing scikit-learn is slow, so any mistake in the table is reported first.
    from id3.evaluation.comparison import compare_models

    test_rows = read_held_out_table(test, job.unbinned_dataset.schema, choices, reading)
    comparison = compare_models(job, folds, test_rows, positive)
    print_notes(*comparison.notes)
    if output_format == "json":
        print_json(comparison.to_dict())
    else:
        print_result(str(replace(comparison, shows_agreement=agreement)))


@command(
    short_help="Find how many leaves the tree needs.",
    common_options=["--target", "--ignore", "--max-leaves", "--image", "--format"],
)
@table_argument
@click.option(
    "--image",
    metavar="FILE",
    help="Draw a chart of the results in a .png, .svg, .pdf or .dot picture file.",
)
@font_option
@format_option("text", "json")
@training_options
def sizes(
    table: str,
    image: str | None,
    font: str | None,
    output_format: str | None,
    choices: ColumnChoices,
    options: Options,
    reading: ReadOptions,
) -> None:
    """Learn the best tree of each size from TABLE, and show its cross-validated accuracy.

    The largest tree has 32 leaves, unless you choose another limit with --max-leaves.

    \b
    Examples:
      id3 sizes loans.csv
      id3 sizes loans.csv --max-leaves 64 --image sizes.png
    """
    from id3.evaluation.sizes import measure_sizes
    from id3.export.render import image_format

    check_outputs([image], [table])
    if image:
        image_format(image)  # reports a wrong file extension before the trees are learned
    job = read_training_job(table, choices, replace(options, accurate=True), reading)
    results = measure_sizes(job)
    print_notes(*results.notes)
    if image:
        results.chart(font=font).write(image)
    if output_format == "json":
        print_json(results.to_dict())
    else:
        print_document(results.blocks())
