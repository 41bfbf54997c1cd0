"""The commands for the browser: report and serve."""

import sys

import click

from id3.cli.learning import read
from id3.cli.options import command, digits_option, training_options
from id3.cli.terminal import note
from id3.options import Options
from id3.reading.source import ReadOptions
from id3.reading.training_table import ColumnChoices
from id3.support.safe_write import check_outputs, refuse_document_ending, write_bytes


@command(short_help="Write one offline page about a table and its tree.")
@click.argument("table")
@click.option("-o", "--output", required=True, metavar="FILE.html", help="The page to write.")
@digits_option
@training_options
def report(
    table: str,
    output: str,
    digits: int,
    choices: ColumnChoices,
    options: Options,
    reading: ReadOptions,
) -> None:
    """Write a page with TABLE's gains, tree, working, rules and accuracy. It holds no rows.

    \b
    Examples:
      id3 report weather.csv -o weather.html
      id3 report loans.csv -o loans.html --accurate
    """
    from id3.web.pages import report_page

    check_outputs([output], [table])
    refuse_document_ending(output, "A report is .html, which a browser can print.")
    write_bytes(output, report_page(read(table, choices, reading), options, digits).encode())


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
