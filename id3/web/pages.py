"""Filling the templates. Everything is escaped unless a template marks it as already markup."""

import base64
import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from id3.options import Options
from id3.tables.dataset import TrainingTable
from id3.web.view import make_view

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("id3.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@cache
def static(name: str) -> str:
    return files("id3.web").joinpath("static", name).read_text(encoding="utf-8")


def fill(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(static=static, policy=_policy, **values)


def report_page(table: TrainingTable, options: Options, digits: int) -> str:
    return fill("report.html", view=make_view(table, options, digits))


def _policy(scripts: list[str]) -> str:
    """The browser may run these scripts, and fetch nothing from anywhere else."""
    digests = (hashlib.sha256(static(name).encode()).digest() for name in scripts)
    allowed = " ".join(f"'sha256-{base64.b64encode(digest).decode()}'" for digest in digests)
    return (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline'; img-src data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'self'"
    )
