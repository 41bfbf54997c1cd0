"""Creates the files that the calculator offers to download."""

from collections.abc import Callable
from functools import partial

import flask

from id3.calculations.records import calculate_tree
from id3.calculations.writer import write_steps
from id3.export.document import RENDERERS, with_suggestions_formatted
from id3.export.python import export_python
from id3.export.rules import export_rules
from id3.export.sql import export_sql
from id3.export.text import export_text
from id3.model.storage.writing import to_json
from id3.web.controls import DisplayOptions
from id3.web.new_rows import classify_submitted_rows
from id3.web.pages import render_report
from id3.web.steps import CALCULATION_FILE_FORMATS
from id3.web.submitted_form import submitted_settings, submitted_training_job, submitted_view
from id3.web.suggestions import suggestion_in_words


def _outline_text() -> str:
    """Return the contents of the download outline.txt, for the current web request. This is the
    user's outline, the text that sets the top splits of the tree by hand. If there is none, fit the
    tree and return all of it as indented text.
    """
    job = submitted_training_job()
    return job.options.outline or export_text(job.train())


def _sql_text() -> str:
    """Fit a tree to the table in the current web request, and return it as an SQL expression in the
    dialect that the request names.
    """
    dialect = flask.request.form.get("dialect", "sqlite")
    return export_sql(submitted_training_job().train(), dialect)


def _calculation_text(text_format: str) -> str:
    """Fit a tree to the table in the current web request, and return a document that works out the
    gains at its nodes step by step. `text_format` is "text", "markdown" or "latex".
    """
    job = submitted_training_job()
    calculation = calculate_tree(job.dataset, job.options, job.validation)
    blocks = write_steps(calculation, submitted_settings(DisplayOptions).digits)
    return RENDERERS[text_format](with_suggestions_formatted(blocks, suggestion_in_words))


# For each file name, the function that creates the file from the submitted form.
FILE_CREATORS: dict[str, Callable[[], str | bytes]] = {
    "report.html": lambda: render_report(submitted_view(is_report=True)),
    "tree.svg": lambda: submitted_view().drawing.picture.pipe("svg"),
    "tree.png": lambda: submitted_view().drawing.picture.pipe("png"),
    "tree.json": lambda: to_json(submitted_view().findings.model),
    "rules.txt": lambda: export_rules(submitted_training_job().train()),
    "outline.txt": _outline_text,
    "tree.py": lambda: export_python(submitted_training_job().train()),
    "tree.sql": _sql_text,
    "predictions.csv": lambda: classify_submitted_rows().as_csv(),
    **{
        name: partial(_calculation_text, text_format)
        for name, text_format in CALCULATION_FILE_FORMATS.items()
    },
}


def create_file(name: str) -> bytes:
    """Return the bytes of the downloadable file `name`, such as "tree.svg". The file is created
    from the tables and options in the current web request.

    A text file ends with a line break, as it does when a command writes it.
    """
    contents = FILE_CREATORS[name]()
    if isinstance(contents, bytes):
        return contents
    text = contents.removesuffix("\n") + "\n"
    return text.encode(errors="backslashreplace")
