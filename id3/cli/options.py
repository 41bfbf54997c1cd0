"""Options as the command line spells them. Each declared group reaches a command as one object."""

import re
import shlex
from collections.abc import Callable
from functools import partial, wraps
from itertools import islice
from pathlib import Path
from typing import Any

import click

from id3.core.options import Options
from id3.data.files.source import ReadOptions, Source
from id3.data.files.text import Text
from id3.data.files.training_table import ColumnChoices
from id3.model.outline.parsing import MOST_LINES
from id3.support.display import DIGITS
from id3.support.errors import Suggestion
from id3.support.safe_write import check_outputs
from id3.support.settings import YES_OR_NO, Setting, Settings

Callback = Callable[..., None]

_GROUPS: dict[type[Settings], tuple[str, str]] = {
    ColumnChoices: ("choices", "The columns"),
    Options: ("options", "Other ways to grow the tree"),
    ReadOptions: ("reading", "If the file is misread"),
}
_FIRST = "Options"
_PICTURE = "The picture"
_FOR_BEGINNERS = ("target", "accurate", "max_leaf_nodes", "outline")
_DECLARED = {name: each for group in _GROUPS for name, each in group.declared().items()}


def as_flag(suggestion: Suggestion) -> str:
    flag = _flags(suggestion.option, _DECLARED.get(suggestion.option))[0]
    if isinstance(suggestion.value, bool):
        return flag if suggestion.value else flag.replace("--", "--no-")
    return flag if suggestion.value is ... else f"{flag} {shlex.quote(str(suggestion.value))}"


def _flags(name: str, declared: Setting | None) -> list[str]:
    names = declared.flags if declared and declared.flags else [name.replace("_", "-")]
    return [f"--{each}" if each[1:] else f"-{each}" for each in names]


class _Option(click.Option):
    def __init__(self, *arguments: Any, section: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self.section = section


class Command(click.Command):
    """Its help lists the options under headings, with the few that a beginner needs first."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        headings = [_FIRST, _PICTURE, *(section for _, section in _GROUPS.values())]
        sections: dict[str, list[tuple[str, str]]] = {heading: [] for heading in headings}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                sections[getattr(option, "section", _FIRST)].append(record)
        for heading, records in sections.items():
            if not records:
                continue
            with formatter.section(heading):
                formatter.write_dl(records)


command = partial(click.command, cls=Command)


def _option(name: str, declared: Setting, section: str) -> Callable[[Callback], Callback]:
    flags = _flags(name, declared)
    values = declared.values
    default = declared.default
    option = partial(click.option, name, cls=_Option, section=section)
    if values is YES_OR_NO:
        flags[0] += f"/{as_flag(Suggestion(name, False))}" if default is None else ""
        return option(*flags, is_flag=True, default=None, help=declared.help)

    def parse(text: str) -> Any:
        try:
            return values.parse(text)
        except ValueError:
            raise click.BadParameter(f"it must be {values.expected}, not {text!r}.") from None

    return option(
        *flags,
        type=parse,
        multiple=isinstance(default, tuple),
        metavar=values.metavar,
        help=declared.help + (f"  [default: {default}]" if default else ""),
    )


def settings_of(group: type[Settings]) -> Callable[[Callback], Callback]:
    parameter, section = _GROUPS[group]

    def decorate(callback: Callback) -> Callback:
        @wraps(callback)
        def gathered(**given: Any) -> None:
            values = {name: given.pop(name) for name in group.declared()}
            asked = {name: value for name, value in values.items() if value is not None}
            if "outline" in asked:
                check_outputs([given.get("output"), given.get("image")], [asked["outline"]])
                asked["outline"] = _read_outline(asked["outline"])
            settings = group(**asked)
            if isinstance(settings, Options):  # only here is a typed default known to be meant
                settings.refuse_with_search(split=asked.get("split") == "multiway")
            callback(**given, **{parameter: settings})

        decorated: Callback = gathered
        for name, declared in reversed(group.declared().items()):
            add = _option(name, declared, _FIRST if name in _FOR_BEGINNERS else section)
            decorated = add(decorated)
        return decorated

    return decorate


def _read_outline(path: str) -> str:
    lines = Text.of(Source.of_path(path), None).lines()
    return "".join(islice(lines, MOST_LINES + 1))  # enough for the parser to refuse it


reading_options = settings_of(ReadOptions)


def training_options(callback: Callback) -> Callback:
    return settings_of(ColumnChoices)(settings_of(Options)(reading_options(callback)))


def format_of(output: str | None, given: str | None, by_ending: dict[str, str]) -> str:
    """The format asked for, or else the one that the output file's ending suggests."""
    return given or by_ending.get(Path(output or "").suffix.lower(), "text")


def format_option(*formats: str) -> Callable[[Callback], Callback]:
    return click.option("--format", "form", type=click.Choice(formats), help="[default: text]")


digits_option = click.option(
    "--digits",
    type=click.IntRange(DIGITS[0], DIGITS[-1]),
    default=3,
    metavar="N",
    help="Decimals shown.  [default: 3]",
)
where_option = click.option(
    "--where", multiple=True, metavar="COL=VALUE", help="Only these rows. Also COL<=X and COL>X."
)
_picture_option = partial(click.option, cls=_Option, section=_PICTURE)
font_option = _picture_option("--font", metavar="NAME", help="An installed font for the picture.")
positive_option = click.option(
    "--positive", metavar="CLASS", help="The class of interest.  [default: the rarer of two]"
)
threshold_option = click.option(
    "--threshold",
    type=float,
    metavar="P",
    help="Predict the positive class wherever its probability reaches P.",
)
validation_option = click.option(
    "--validation",
    cls=_Option,
    section=_GROUPS[Options][1],
    metavar="TABLE",
    help="Cut back every subtree that does no better than a leaf on these rows.",
)


def parse_class_names(text: str) -> dict[str, str]:
    # A class may hold an equals sign, as <=50K does, and a name may hold a comma.
    pairs = [pair.rpartition("=") for pair in re.split(",(?=[^,]*=)", text)]
    if not all(label.strip() for label, _, _ in pairs):
        raise click.BadParameter(f"it must be like 0=died,1=survived, not {text!r}.")
    return {label.strip(): name.strip() for label, _, name in pairs}


def picture_options(callback: Callback) -> Callback:
    """The options of every command that draws a tree: plain, class_names and positive.

    Each is None unless it was given.
    """
    plain = _picture_option(
        "--plain/--no-plain", default=None, help="Draw for a slide: rates and rows, and no entropy."
    )
    class_names = _picture_option(
        "--class-names",
        type=parse_class_names,
        metavar="CLASS=NAME,...",
        help="What the picture calls the classes, as in 0=died,1=survived.",
    )
    return plain(class_names(positive_option(callback)))
