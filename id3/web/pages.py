"""Renders the HTML templates, and saves a report.

Every value is escaped unless a template marks it as safe markup.
"""

import base64
import hashlib
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from id3.evaluation.column_descriptions import describe_column
from id3.evaluation.summary import describe_size
from id3.evaluation.training_job import TrainingJob
from id3.evaluation.tree_warnings import training_accuracy
from id3.export.document import Block, to_html, with_suggestions_formatted
from id3.support.display import (
    escape_unprintable,
    show,
    show_count,
    show_counts,
    show_decimal,
    show_percent,
)
from id3.support.errors import Message, plural
from id3.support.safe_write import PathLike, write_bytes
from id3.web.controls import DisplayOptions
from id3.web.pictures import draw_size_curve
from id3.web.suggestions import (
    control_for_suggestion,
    message_for_report,
    suggestion_in_words,
    suggestion_label,
    suggests_value,
)
from id3.web.view import View

# This matches a JavaScript or CSS comment that starts at the beginning of a line.
_COMMENT_LINES = re.compile(r"^ *(//[^\n]*|/\*.*?\*/)", re.MULTILINE | re.DOTALL)


def save_report(
    path: PathLike, job: TrainingJob, *, positive: Any = None, **display_options: Any
) -> list[str]:
    """Fit a tree, save a report on it as one HTML file, and return a list of warnings for the
    report's author. `job` holds the training table and options. `positive` is the class whose rates
    the report gives, by default the rarest.

    The file works offline and holds none of the rows. `display_options` may be `digits`, `plain`
    and `class_names`.
    """
    positive_name = None if positive is None else str(positive)
    view = View(job, DisplayOptions(positive=positive_name, **display_options), is_report=True)
    write_bytes(path, render_report(view))
    return list(view.notes_for_author())


def render_report(view: View) -> bytes:
    """Return the complete HTML report of a tree as UTF-8 bytes. `view` holds the fitted tree and
    everything that the report shows.
    """
    return render_template("report.html", view=view).encode(errors="backslashreplace")


def render_template(name: str, **variables: Any) -> str:
    """Return the HTML that a file in templates/ produces from the given variables."""
    return templates.get_template(name).render(**variables)


@cache
def read_static_file(name: str) -> str:
    """Return the text of a script, style sheet or example table in static/."""
    return files("id3.web").joinpath("static", name).read_text(encoding="utf-8")


@cache
def code_to_inline(name: str) -> str:
    """Return a script or style sheet from static/ without its comment lines and indentation.

    Those are for maintainers, and would make every report larger.
    """
    code = _COMMENT_LINES.sub("", read_static_file(name))
    return "\n".join(line.strip() for line in code.splitlines() if line.strip())


def script_hash(script: str) -> str:
    """Return the base64 SHA-256 hash by which a content security policy allows an inline script."""
    digest = hashlib.sha256(script.encode()).digest()
    return base64.b64encode(digest).decode()


def _content_security_policy(script_names: list[str]) -> str:
    """Return a content security policy that allows only the named scripts and no other host."""
    hashes = " ".join(f"'sha256-{script_hash(code_to_inline(name))}'" for name in script_names)
    return (
        f"default-src 'none'; script-src {hashes}; style-src 'unsafe-inline'; img-src data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'self'"
    )


def _blocks_as_html(blocks: Iterable[Block]) -> str:
    """Return a document's headings, lines and tables as HTML. An option that a message suggests is
    written as a phrase, such as "a limit of 8 leaves".
    """
    return to_html(with_suggestions_formatted(blocks, suggestion_in_words))


templates = jinja2.Environment(
    loader=jinja2.PackageLoader("id3.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    optimized=False,  # Optimising the templates takes longer than it saves.
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
templates.globals |= {
    "code_to_inline": code_to_inline,
    "content_security_policy": _content_security_policy,
    "control_for_suggestion": control_for_suggestion,
}
templates.filters |= {
    "blocks_as_html": _blocks_as_html,
    "describe_column": describe_column,
    "describe_size": describe_size,
    "draw_size_curve": draw_size_curve,
    "escape_unprintable": escape_unprintable,
    "message_for_report": message_for_report,
    "message_parts": lambda message: Message(message).parts,
    "percent": lambda share, decimals=1: show_percent(share, decimals),
    "plural": plural,
    "show": show,
    "show_count": show_count,
    "show_counts": show_counts,
    "show_decimal": show_decimal,
    "suggestion_label": suggestion_label,
    "suggests_value": suggests_value,
    "training_accuracy": training_accuracy,
}
