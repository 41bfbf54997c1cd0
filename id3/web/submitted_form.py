"""Reads the tables and options in the form that the current request submitted.

Two facts are kept in `flask.g`, so that an error message can point to the right controls.
`column_names` maps each column's shown name to its real name, once the header has been read.
`table_being_read` names the table that is being read, if any.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import flask
from werkzeug.exceptions import RequestEntityTooLarge

from id3.core.options import Options
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.opening import open_table
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.data.files.training_table import read_training_table
from id3.evaluation.training_job import TrainingJob
from id3.support import limits
from id3.support.display import show
from id3.support.errors import quote
from id3.web.controls import DisplayOptions, SettingsType, read_settings
from id3.web.view import View

# The name of each table's form field, and what messages call a table that was pasted there.
TABLE_TITLES = {
    "table": "The table",
    "validation": "The validation table",
    "rows": "The table of new rows",
}
# A compressed file may grow to this many times the upload limit. Tables seldom compress further.
_MAX_COMPRESSION_RATIO = 10


def has_table(field_name: str) -> bool:
    """Return whether the current web request has pasted text or an uploaded file for one table.
    `field_name` is "table", "validation" or "rows".
    """
    has_file = bool(flask.request.files.get(f"{field_name}-file"))
    has_text = bool(flask.request.form.get(field_name, "").strip())
    return has_file or has_text


@contextmanager
def submitted_table(field_name: str) -> Iterator[tuple[Source, ReadOptions]]:
    """Provide (source, read_options) to a `with` block, for one table in the current web request.
    `field_name` is "table", "validation" or "rows". The source holds the uploaded or pasted bytes,
    and the options say how to parse them.

    An error inside the `with` block leaves `flask.g.table_being_read` set to this table.
    """
    flask.g.table_being_read = field_name
    read_options = read_settings(ReadOptions, flask.request.form, field_name)
    if upload := flask.request.files.get(f"{field_name}-file"):
        upload.stream.seek(0)  # This request may have read the file already.
        source = Source.of_bytes(quote(upload.filename), upload.stream.read())
    else:
        pasted = flask.request.form.get(field_name, "")
        source = Source.of_bytes(TABLE_TITLES[field_name], pasted.encode())
        read_options = replace(read_options, encoding="utf-8")
    _check_decompressed_size(source)
    yield source, read_options
    del flask.g.table_being_read


def _check_decompressed_size(source: Source) -> None:
    """Raise RequestEntityTooLarge if an uploaded file is too large once it is decompressed."""
    max_bytes = _MAX_COMPRESSION_RATIO * limits.UPLOAD_BYTES
    with source.open() as stream:
        if len(stream.read(max_bytes + 1)) > max_bytes:
            raise RequestEntityTooLarge


def submitted_settings(settings_type: type[SettingsType]) -> SettingsType:
    """Return an instance of the settings class `settings_type`, with the values in the current web
    request's form.

    The training table's header must have been read first.
    """
    return read_settings(settings_type, flask.request.form, real_column_names=flask.g.column_names)


def submitted_training_job() -> TrainingJob:
    """Return a TrainingJob, the record of everything needed to fit a tree, from the current web
    request. It has the training table, the options, and a validation table if one was submitted.
    """
    with submitted_table("table") as (source, read_options):
        # A control holds a name as it is shown, because it could not hold a line break.
        names = open_table(source, read_options).names
        flask.g.column_names = {show(name): name for name in names}
        choices = submitted_settings(ColumnChoices)
        table = read_training_table(source, choices, read_options)
    job = TrainingJob.of(table, submitted_settings(Options))
    if not has_table("validation"):
        return job
    with submitted_table("validation") as (source, read_options):
        return job.pruned_on(source, read_options, choices.weight, choices.count)


def submitted_view(is_report: bool = False) -> View:
    """Fit a tree to the table in the current web request, and return a View, which holds everything
    that a page shows about it. With `is_report`, the View is for a shareable HTML report rather
    than for the interactive page.
    """
    job = submitted_training_job()
    return View(job, submitted_settings(DisplayOptions), is_report)
