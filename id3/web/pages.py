"""Fills the templates. Everything is escaped unless a template marks it as already markup."""

import base64
import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from id3.evaluation.assessment import training_accuracy
from id3.evaluation.summary import describe_column, describe_size
from id3.evaluation.training_job import TrainingJob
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
from id3.web.controls import Display, control_for, for_a_reader, in_words, label_of
from id3.web.shown_tree import draw_curve
from id3.web.view import View


def save_report(
    path: PathLike, job: TrainingJob, *, positive: Any = None, **looks: Any
) -> list[str]:
    """Write one offline page, which holds none of the rows. Returns notes for its sender.

    `looks` are digits, plain and class_names.
    """
    display = Display(positive=None if positive is None else str(positive), **looks)
    view = View(job, display, is_report=True)
    write_bytes(path, report_of(view))
    return list(view.notes_for_sender())


def report_of(view: View) -> bytes:
    return fill("report.html", view=view).encode(errors="backslashreplace")


def fill(template: str, **values: Any) -> str:
    return templates.get_template(template).render(**values)


@cache
def static(name: str) -> str:
    return files("id3.web").joinpath("static", name).read_text(encoding="utf-8")


def _blocks_as_html(blocks: Iterable[Block]) -> str:
    """Return a document as HTML, with options named in words and not as Python spells them."""
    return to_html(with_suggestions_formatted(blocks, in_words))


def _policy(scripts: list[str]) -> str:
    """Return a content security policy that allows only these scripts and no other host."""
    digests = (hashlib.sha256(static(name).encode()).digest() for name in scripts)
    allowed = " ".join(f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests)
    return (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'self'"
    )


templates = jinja2.Environment(
    loader=jinja2.PackageLoader("id3.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    optimized=False,  # that takes longer than it saves
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
templates.globals |= {"static": static, "policy": _policy, "control_for": control_for}
templates.filters |= {
    each.__name__: each
    for each in (
        *(show_decimal, plural, show, show_count, show_counts, escape_unprintable),
        *(describe_column, describe_size, draw_curve, for_a_reader, label_of),
    )
} | {
    "percent": lambda share, decimals=1: show_percent(share, decimals),
    "to_html": _blocks_as_html,
    "own_accuracy": training_accuracy,
    "parts": lambda text: Message(text).parts,
}
templates.tests["valued"] = lambda suggestion: suggestion.value is not ...
