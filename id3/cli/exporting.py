"""The commands that hand a tree over: as a picture, in another language, or on a page."""

import sys
from typing import Any

import click

import id3
from id3.cli.learning import read_training_job
from id3.cli.options import (
    command,
    digits_option,
    font_option,
    format_of,
    format_option,
    parse_class_names,
    picture_options,
    positive_option,
    threshold_option,
    training_options,
    validation_option,
)
from id3.cli.terminal import emit, note
from id3.core.options import Options
from id3.data.files.source import ReadOptions
from id3.data.files.training_table import ColumnChoices
from id3.model.examples import typed_example, typed_example_frame
from id3.model.model import Model
from id3.model.model_file import load_model
from id3.support.errors import InputError, Suggestion, quote
from id3.support.safe_write import check_outputs, refuse_document_ending

_FORMATS_OF = {
    **dict.fromkeys(["dialect", "plain", "unquoted", "segment", "proba"], ("sql",)),
    **dict.fromkeys(["max_depth", "max_leaves"], ("text", "mermaid")),
    "class_names": ("text", "rules", "mermaid"),
}
_max_depth = click.option(
    "--max-depth", type=click.IntRange(0), metavar="N", help="Fold what is deeper."
)
_max_leaves = click.option(
    "--max-leaves",
    type=click.IntRange(2),
    metavar="N",
    help="Fold the tree to N boxes at the bottom.",
)


@command(short_help="Draw a saved tree.")
@click.argument("model_path", metavar="MODEL")
@click.argument("example", nargs=-1, metavar="[COL=VALUE]...")
@click.option("-o", "--output", required=True, metavar="FILE", help=".svg, .png, .pdf or .dot")
@picture_options
@threshold_option
@click.option(
    "--segments/--no-segments",
    default=None,
    help="Show each leaf's segment number. By default, only a --plain picture shows it.",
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
      id3 draw tree.json -o slide.png --plain --threshold 0.3
      id3 draw tree.json -o path.png Outlook=Sunny Humidity=High
    """
    check_outputs([output], [model_path])
    model, frame = load_model(model_path), None
    if example:
        frame = typed_example_frame(typed_example(example, model.schema), model, ReadOptions())
    id3.draw(model, output, frame, **options)


@command(short_help="Write a saved tree as text, rules, SQL, Python or Mermaid.")
@click.argument("model_path", metavar="MODEL")
@format_option("text", "rules", "sql", "python", "mermaid")
@click.option(
    "--dialect",
    metavar="NAME",
    help="The database that will run the SQL: sqlite (the default), duckdb, postgres, mysql, "
    "tsql, bigquery, snowflake or spark.",
)
@click.option(
    "--plain",
    is_flag=True,
    default=None,
    help="Write short SQL that does not check the cells. The columns must have their proper "
    "types, and text must be spelt exactly as in the tree.",
)
@click.option(
    "--unquoted",
    is_flag=True,
    default=None,
    help="In SQL, leave simple column names unquoted, for a table created without quotes.",
)
@click.option("--segment", is_flag=True, default=None, help="In SQL, give the segment's number.")
@click.option("--proba", metavar="CLASS", help="In SQL, give this class's probability.")
@threshold_option
@positive_option
@click.option(
    "--class-names",
    type=parse_class_names,
    metavar="CLASS=NAME,...",
    help="Rename the classes in text, rules or Mermaid, as in 0=died,1=survived.",
)
@click.option("-o", "--output", metavar="FILE", help="Write to a file.")
@_max_depth
@_max_leaves
def export(model_path: str, form: str | None, output: str | None, **options: Any) -> None:
    """Write MODEL's tree in another language. SQL is one expression for a SELECT list.

    \b
    Examples:
      id3 export tree.json --format rules
      id3 export tree.json --format sql --dialect postgres --plain --segment
      id3 export tree.json --format python --threshold 0.3 -o churn.py
    """
    check_outputs([output], [model_path])
    refuse_document_ending(output, "An export is text; for a picture, use id3 draw.")
    form = format_of(output, form, {".sql": "sql", ".py": "python", ".mmd": "mermaid"})
    given = {name: value for name, value in options.items() if value is not None}
    for name in given:
        if form not in (formats := _FORMATS_OF.get(name, [form])):
            raise InputError(Suggestion(name), f" needs --format {' or '.join(formats)}.")
    if "positive" in given and "threshold" not in given:
        raise InputError("--positive needs --threshold. For a class's probability, use --proba.")
    model = load_model(model_path)
    if form != "sql" and "threshold" in given:
        model = model.at_threshold(given.pop("threshold"), given.pop("positive", None))
    text = getattr(id3, f"export_{form}")(model, **given)
    emit(text, output)
    if form == "sql" and "\n" not in text:
        note(_on_a_constant(model, text, given.get("positive")))


def _on_a_constant(model: Model, constant: str, positive: str | None) -> str:
    said = f"The whole expression is one constant, {constant}"
    if model.tree.n_leaves == 1:
        return f"{said}, as the tree has one leaf."
    label = model.rarest if positive is None else model.positive_label(positive)
    scores = model.probability_of(label)
    return (
        f"{said}. The probability of {quote(model.schema.classes[label])} runs from "
        f"{scores.min():.3g} to {scores.max():.3g}: give a --threshold in between, or use "
        "--proba or --segment."
    )


@command(short_help="Write one offline page about a table and its tree.")
@click.argument("table")
@click.option("-o", "--output", required=True, metavar="FILE.html", help="The page to write.")
@picture_options
@digits_option
@validation_option
@training_options
def report(
    table: str,
    output: str,
    plain: bool | None,
    class_names: dict[str, str] | None,
    positive: str | None,
    digits: int,
    validation: str | None,
    choices: ColumnChoices,
    options: Options,
    reading: ReadOptions,
) -> None:
    """Write a page with the findings, tree, segments and working of TABLE. It holds no rows.

    \b
    Examples:
      id3 report weather.csv -o weather.html
      id3 report loans.csv -o loans.html --max-leaves 8 --positive defaulted
    """
    from id3.web.pages import save_report

    check_outputs([output], [table, validation or table])
    refuse_document_ending(output, "A report is .html, which a browser can print.")
    job = read_training_job(table, choices, options, reading, validation)
    note(
        *save_report(
            output, job, positive=positive, digits=digits, plain=plain, class_names=class_names
        )
    )


@command(short_help="Open the paste-a-table calculator.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="[default: 8313, or any if that is taken]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def serve(port: int | None, no_browser: bool) -> None:
    """Serve the calculator on 127.0.0.1. What you paste stays on this machine, and is not stored.

    \b
    Examples:
      id3 serve
      id3 serve --port 8080 --no-browser
    """
    from id3.web.server import listen

    server = listen(port)
    address = f"http://127.0.0.1:{server.port}/"
    click.echo(f"The calculator is at {address}")
    note("Press Ctrl-C to stop.")
    if not no_browser and sys.stdout.isatty():
        click.launch(address)
    server.serve_forever()


COMMANDS = [draw, export, report, serve]
