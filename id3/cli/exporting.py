"""The commands that hand a saved tree over: draw and export."""

import re

import click

import id3
from id3.cli.options import (
    command,
    digits_option,
    font_option,
    format_of,
    format_option,
)
from id3.cli.terminal import emit
from id3.export.json import load_model
from id3.reading.examples import frame_of_typed, typed_example
from id3.reading.source import ReadOptions
from id3.support.errors import InputError
from id3.support.safe_write import check_outputs, refuse_document_ending

_max_depth = click.option(
    "--max-depth", type=click.IntRange(0), metavar="N", help="Fold what is deeper."
)
_max_leaves = click.option(
    "--max-leaves",
    type=click.IntRange(2),
    metavar="N",
    help="Fold the tree to N boxes at the bottom.",
)


def _class_names(text: str) -> dict[str, str]:
    # A class may hold an equals sign, as <=50K does, and a name may hold a comma.
    pairs = [pair.rpartition("=") for pair in re.split(",(?=[^,]*=)", text)]
    if not all(label.strip() for label, _, _ in pairs):
        raise click.BadParameter(f"it must be like 0=died,1=survived, not {text!r}.")
    return {label.strip(): name.strip() for label, _, name in pairs}


@command(short_help="Draw a saved tree.")
@click.argument("model_path", metavar="MODEL")
@click.argument("example", nargs=-1, metavar="[COL=VALUE]...")
@click.option("-o", "--output", required=True, metavar="FILE", help=".svg, .png, .pdf or .dot")
@click.option("--plain", is_flag=True, help="For a slide: shares and rates, and no entropy.")
@click.option(
    "--class-names",
    type=_class_names,
    metavar="CLASS=NAME,...",
    help="What to call the classes, as in 0=died,1=survived.",
)
@_max_depth
@_max_leaves
@font_option
@digits_option
def draw(model_path: str, example: tuple[str, ...], output: str, **options: object) -> None:
    """Draw MODEL's tree. An example's path is highlighted, and a large tree is folded.

    \b
    Examples:
      id3 draw tree.json -o tree.svg
      id3 draw tree.json -o slide.png --plain --class-names 0=died,1=survived
      id3 draw tree.json -o path.png Outlook=Sunny Humidity=High
    """
    check_outputs([output], [model_path])
    model, frame = load_model(model_path), None
    if example:
        frame = frame_of_typed(typed_example(example, model.schema), model, ReadOptions())
    id3.draw(model, output, frame, **options)


@command(short_help="Write a saved tree as text, rules, SQL, Python or Mermaid.")
@click.argument("model_path", metavar="MODEL")
@format_option("text", "rules", "sql", "python", "mermaid")
@click.option(
    "--dialect",
    metavar="NAME",
    help="sqlite (the default), duckdb, postgres, mysql, tsql, bigquery, snowflake or spark.",
)
@click.option("--proba", metavar="CLASS", help="In SQL, give this class's probability.")
@click.option("-o", "--output", metavar="FILE", help="Write to a file.")
@_max_depth
@_max_leaves
def export(model_path: str, form: str | None, output: str | None, **options: object) -> None:
    """Write MODEL's tree in another language. SQL is one expression for a SELECT list.

    \b
    Examples:
      id3 export tree.json --format rules
      id3 export tree.json --format sql --dialect postgres
      id3 export tree.json --format sql --proba Yes
      id3 export tree.json --format python -o tennis.py
    """
    check_outputs([output], [model_path])
    refuse_document_ending(output, "An export is text; for a picture, use id3 draw.")
    form = format_of(output, form, {".sql": "sql", ".py": "python", ".mmd": "mermaid"})
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        formats = ("sql",) if name in ("dialect", "proba") else ("text", "mermaid")
        if form not in formats:
            raise InputError(f"--{name.replace('_', '-')} needs --format {' or '.join(formats)}.")
    model = load_model(model_path)
    emit(getattr(id3, f"export_{form}")(model, **given), output)


COMMANDS = [draw, export]
