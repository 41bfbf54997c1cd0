"""The `id3 report` and `id3 serve` commands, which show a tree on a web page.

Each imports the web code when it runs, so that the other commands start quickly.
"""

import sys

import click

from id3.cli.command import command
from id3.cli.declared_options import training_options
from id3.cli.options import (
    digits_option,
    picture_options,
    table_argument,
    validation_option,
    whole_number_option,
)
from id3.cli.tables import read_training_job
from id3.cli.terminal import describe_saved_file, print_notes
from id3.core.options import Options
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.read_options import ReadOptions
from id3.support.safe_write import check_outputs, refuse_document_ending

_HIGHEST_PORT = 65535


@command(
    short_help="Write a web page about a table and its tree.",
    common_options=[
        "--output",
        "--target",
        "--ignore",
        "--max-leaves",
        "--accurate",
        "--positive",
        "--class-names",
    ],
)
@table_argument
@click.option("-o", "--output", required=True, metavar="FILE.html", help="The web page to write.")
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
    """Learn a tree from TABLE, and write a web page with its picture, results and calculation.

    The page is one file that works offline. It does not contain the rows of the table.

    \b
    Examples:
      id3 report weather.csv -o weather.html
      id3 report loans.csv -o loans.html --max-leaves 8 --positive defaulted
    """
    from id3.web.pages import save_report

    check_outputs([output], [table, validation or table])
    refuse_document_ending(
        output, "A report is an .html file. To get a PDF, print the report from your browser."
    )
    job = read_training_job(table, choices, options, reading, validation)
    notes = save_report(
        output, job, positive=positive, digits=digits, plain=plain, class_names=class_names
    )
    print_notes(describe_saved_file("report", output), *notes)


@command(short_help="Open a calculator in your browser, where you can paste a table.")
@whole_number_option(
    "--port",
    minimum=0,
    maximum=_HIGHEST_PORT,
    help="The network port to use.  [default: 8313, or a free port if 8313 is in use]",
)
@click.option("--no-browser", is_flag=True, help="Print the address, but do not open a browser.")
def serve(port: int | None, no_browser: bool) -> None:
    """Start the decision-tree calculator on this computer, and open it in your browser.

    The calculator runs at 127.0.0.1. A table that you paste stays on this computer, and is not
    stored.

    \b
    Examples:
      id3 serve
      id3 serve --port 8080 --no-browser
    """
    from id3.web.server import listen

    server = listen(port)
    address = f"http://127.0.0.1:{server.port}/"
    click.echo(f"The calculator is at {address}")
    print_notes("Press Ctrl-C to stop.")
    if not no_browser and sys.stdout.isatty():
        click.launch(address)
    server.serve_forever()
