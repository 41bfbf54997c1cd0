"""Filling the templates. Everything is escaped unless a template marks it as already markup."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from id3.options import Options
from id3.reports.document import to_html
from id3.reports.summary import describe_column, describe_size
from id3.support.display import fixed, show, show_count, show_counts, visible
from id3.support.errors import Message, plural
from id3.support.safe_write import PathLike, write_bytes
from id3.tables.dataset import TrainingTable
from id3.tables.raw import LabelledRows
from id3.web.controls import Display, control_for, in_words, label_of
from id3.web.view import View


def write_report(
    path: PathLike,
    table: TrainingTable,
    options: Options,
    digits: int = 3,
    validation: LabelledRows | None = None,
    positive: Any = None,
) -> list[str]:
    """Write one offline page, which holds none of the rows. Returns notes for its sender."""
    display = Display(digits, None if positive is None else str(positive))
    view = View(table, options, display, validation)
    write_bytes(path, report_of(view))
    return list(view.notes_for_sender())


def report_of(view: View) -> bytes:
    return fill("report.html", view=view, has_controls=False).encode(errors="backslashreplace")


def fill(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(**values)


@cache
def static(name: str) -> str:
    return files("id3.web").joinpath("static", name).read_text(encoding="utf-8")


def _policy(scripts: list[str]) -> str:
    """The browser may run these scripts, and fetch nothing from anywhere else."""
    digests = (hashlib.sha256(static(name).encode()).digest() for name in scripts)
    allowed = " ".join(f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests)
    return (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'self'"
    )


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("id3.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
_templates.globals |= {"static": static, "policy": _policy, "control_for": control_for}
_templates.filters |= {
    each.__name__: each
    for each in (
        *(fixed, plural, show, show_count, show_counts, visible),
        *(describe_column, describe_size, in_words, label_of, to_html),
    )
} | {
    "percent": lambda share, digits=1: f"{share:.{digits}%}",
    "parts": lambda text: Message(text).parts,
}
_templates.tests["valued"] = lambda cure: cure.value is not ...
