"""The groups of options that commands share. Each group reaches its command as one object."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any

import click

from id3.files.source import ReadOptions
from id3.files.training_table import ColumnChoices
from id3.options import ACCURATE, Options

Command = Callable[..., None]


def _group(
    name: str, build: Callable[..., Any], *options: click.Option
) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(**given: Any) -> None:
            values = {str(option.name): given.pop(str(option.name)) for option in options}
            command(**given, **{name: build(**values)})

        gathered.__click_params__ = [*getattr(command, "__click_params__", []), *options[::-1]]  # type: ignore[attr-defined]
        return gathered

    return decorate


def _option(*names: str, **settings: Any) -> click.Option:
    return click.Option(names, **settings)


def _growth(accurate: bool, criterion: str | None, **given: Any) -> Options:
    given["criterion"] = criterion and criterion.replace("-", "_")
    chosen = {name: value for name, value in given.items() if value is not None}
    return replace(ACCURATE if accurate else Options(), **chosen)


def _reading(header: bool, no_header: bool, **given: Any) -> ReadOptions:
    return ReadOptions(header=False if no_header else header or None, **given)


class _Criterion(click.Choice):
    def convert(self, value: Any, *where: Any) -> Any:
        return super().convert(value.replace("_", "-"), *where)  # Python's spelling works too


_COLUMNS = {"metavar": "COLUMN", "multiple": True}

column_options = _group(
    "choices",
    ColumnChoices,
    _option("--target", "-t", metavar="COLUMN", help="The class column.  [default: the last]"),
    _option("--ignore", **_COLUMNS, help="Leave out a column. Repeat it, or join names by commas."),
    _option("--categorical", **_COLUMNS, help="Keep a column, with each value as a category."),
    _option("--numeric", **_COLUMNS, help="Keep a column, split at thresholds; words are missing."),
)

reading_options = _group(
    "reading",
    _reading,
    _option("--delimiter", metavar="CHARACTER", help="Or tab, or space.  [default: detected]"),
    _option("--encoding", metavar="NAME", help="Such as utf-8 or cp1252.  [default: detected]"),
    _option(
        "--decimal", type=click.Choice([".", ","]), help="The decimal mark.  [default: detected]"
    ),
    _option("--no-header", is_flag=True, help="The first row is an example, not names."),
    _option(
        "--header",
        is_flag=True,
        help="The first row is names and the rest are examples, however they look.",
    ),
    _option(
        "--skip-lines",
        type=click.IntRange(0),
        default=0,
        metavar="N",
        help="Lines above the table.",
    ),
    _option("--sheet", metavar="NAME", help="The sheet of a workbook.  [default: the first]"),
    _option(
        "--case",
        type=click.Choice(["fold", "keep"]),
        help="Whether Yes and yes are one value or two.",
    ),
)

growth_options = _group(
    "options",
    _growth,
    _option(
        "--accurate", is_flag=True, help="Short for --criterion gain-ratio --split auto --prune."
    ),
    _option("--criterion", type=_Criterion(["gain", "gain-ratio"]), help="[default: gain]"),
    _option(
        "--split",
        type=click.Choice(["multiway", "binary", "auto"]),
        help="A branch for each value (the default), two groups of values, or the better.",
    ),
    _option("--prune", is_flag=True, default=None, help="Cut back what will not pay on new rows."),
    _option("--confidence", type=float, help="Up to 0.5; less prunes more.  [default: 0.25]"),
    _option("--max-depth", type=click.IntRange(0), metavar="N", help="The most tests on a path."),
    _option(
        "--min-samples-split", type=click.IntRange(2), metavar="N", help="The fewest rows to split."
    ),
    _option(
        "--min-samples-leaf",
        type=click.IntRange(1),
        metavar="N",
        help="The fewest rows in a branch.",
    ),
    _option("--min-gain", type=float, metavar="BITS", help="The least gain of a test."),
    _option(
        "--max-bins",
        type=click.IntRange(2),
        metavar="N",
        help="Try thresholds only between N bins.",
    ),
)


def training_options(command: Command) -> Command:
    return column_options(growth_options(reading_options(command)))


def format_of(output: str | None, given: str | None, by_ending: dict[str, str]) -> str:
    """The format asked for, or else the one that the output file's ending suggests."""
    return given or by_ending.get(Path(output or "").suffix.lower(), "text")


def format_option(*formats: str) -> Callable[[Command], Command]:
    return click.option("--format", "form", type=click.Choice(formats), help="[default: text]")


digits_option = click.option(
    "--digits",
    type=click.IntRange(0, 15),
    default=3,
    metavar="N",
    help="Decimals shown.  [default: 3]",
)
where_option = click.option(
    "--where", multiple=True, metavar="COL=VALUE", help="Only these rows. Also COL<=X and COL>X."
)
font_option = click.option("--font", metavar="NAME", help="An installed font for the picture.")
