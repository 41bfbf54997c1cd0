"""The `id3 draw` command, which draws a saved tree."""

import warnings
from typing import Any

import click

import id3
from id3.cli.argument_checks import check_example_pairs
from id3.cli.command import command
from id3.cli.command_line import join_around_equals
from id3.cli.options import (
    digits_option,
    font_option,
    model_argument,
    picture_options,
    shown_depth_option,
    shown_leaves_option,
    threshold_option,
)
from id3.cli.terminal import describe_saved_file, print_notes, print_result
from id3.data.files.read_options import ReadOptions
from id3.model.new_rows.typed import typed_example, typed_example_frame
from id3.model.storage.files import load_model
from id3.support.safe_write import check_outputs


@command(
    short_help="Draw a saved tree as a picture.",
    common_options=["--output", "--plain", "--class-names", "--max-depth", "--max-leaves"],
)
@model_argument
@click.argument("example", nargs=-1, metavar="[COLUMN=VALUE]...")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="FILE",
    help="The picture file to write. Its name must end with .png, .svg, .pdf or .dot.",
)
@picture_options
@threshold_option
@click.option(
    "--segments/--no-segments",
    default=None,
    help="Show each leaf's segment number. By default, only a --plain picture shows it.",
)
@shown_depth_option
@shown_leaves_option
@font_option
@digits_option
def draw(model_path: str, example: tuple[str, ...], output: str, **picture_settings: Any) -> None:
    """Draw the tree in the file MODEL, which id3 fit saved, as a picture.

    To highlight the path of one example, add COLUMN=VALUE for each of its columns. If the tree is
    too large to read, its lower parts are collapsed.

    \b
    Examples:
      id3 draw tree.json -o tree.png
      id3 draw tree.json -o path.png Outlook=Sunny Humidity=High
      id3 draw tree.json -o slide.png --plain --class-names 0=died,1=survived
    """
    check_outputs([output], [model_path])
    model = load_model(model_path)
    example_frame = None
    if example:
        pairs = join_around_equals(example)
        check_example_pairs(click.get_current_context(), pairs, model)
        example_table = typed_example(pairs, model.schema)
        example_frame = typed_example_frame(example_table, model, ReadOptions())

    # id3.draw warns about a value of the example that the training table did not have.
    with warnings.catch_warnings(record=True) as caught_warnings:
        warnings.simplefilter("always", UserWarning)
        id3.draw(model, output, example_frame, **picture_settings)
    print_notes(*(str(warning.message) for warning in caught_warnings))
    print_result(describe_saved_file("picture", output))
