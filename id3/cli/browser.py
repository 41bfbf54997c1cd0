"""The commands for the browser: report and serve."""

import sys

import click

from id3.cli.learning import read, read_held_out
from id3.cli.options import (
    command,
    digits_option,
    positive_option,
    training_options,
    validation_option,
)
from id3.cli.terminal import note
from id3.options import Options
from id3.reading.source import ReadOptions
from id3.reading.training_table import ColumnChoices
from id3.support.safe_write import check_outputs, refuse_document_ending


@command(short_help="Write one offline page about a table and its tree.")
@click.argument("table")
@click.option("-o", "--output", required=True, metavar="FILE.html", help="The page to write.")
@positive_option
@digits_option
@validation_option
@training_options
def report(
    table: str,
    output: str,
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
    from id3.web.pages import write_report

    check_outputs([output], [table, validation or table])
    refuse_document_ending(output, "A report is .html, which a browser can print.")
    training, held_out = read(table, choices, reading), None
    if validation:
        schema = training.encode(options).schema
        held_out = read_held_out(validation, schema, reading, choices.weight)
    note(*write_report(output, training, options, digits, held_out, positive))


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


COMMANDS = [report, serve]
