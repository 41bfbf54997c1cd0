"""The arguments and options that several commands share."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import click

from id3.cli.argument_checks import check_model_argument, check_table_argument
from id3.cli.command import LEARNING_SECTION, PICTURE_SECTION, SectionOption
from id3.cli.declared_options import CommandFunction, Decorator
from id3.data.files.column_choices import ColumnChoices
from id3.support.display import DIGITS

_DEFAULT_DIGITS = 3  # as textbooks print entropies and gains
# A comma starts a new pair only if an equals sign follows, because a name may contain a comma.
_COMMA_BETWEEN_PAIRS = re.compile(",(?=[^,]*=)")


def parse_class_names(text: str) -> dict[str, str]:
    """Parse the text of --class-names into a dictionary from each class to its new name. For
    example, "0=died,1=survived" gives {"0": "died", "1": "survived"}.
    """
    name_by_class = {}
    for pair in _COMMA_BETWEEN_PAIRS.split(text):
        label, _, name = pair.rpartition("=")  # a class such as <=50K contains an equals sign
        if not label.strip():
            raise click.BadParameter(
                f"Write each class and its new name, as in 0=died,1=survived, not {text!r}."
            )
        name_by_class[label.strip()] = name.strip()
    return name_by_class


def choose_format(
    output_path: str | None, given_format: str | None, format_by_ending: dict[str, str]
) -> str:
    """Return the name of the output format. This is `given_format`, if the user gave one.
    Otherwise, the extension of `output_path` is looked up in the dictionary `format_by_ending`. If
    there is no path or no match, the format is "text".
    """
    ending = Path(output_path or "").suffix.lower()
    return given_format or format_by_ending.get(ending, "text")


def format_option(*formats: str) -> Decorator:
    """Return the decorator that adds a --format option with these choices to a command."""
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(formats),
        help="The format of the output.  [default: text]",
    )


def whole_number_option(
    flag: str, minimum: int, maximum: int | None = None, **settings: Any
) -> Decorator:
    """Return the decorator that adds an option whose value is a whole number within limits."""
    number_type = click.IntRange(minimum, maximum)
    return click.option(flag, cls=SectionOption, type=number_type, metavar="N", **settings)


table_argument = click.argument("table", callback=check_table_argument)
model_argument = click.argument("model_path", metavar="MODEL", callback=check_model_argument)

text_output_option = click.option(
    "-o", "--output", metavar="FILE", help="Write to this file instead of the screen."
)
digits_option = whole_number_option(
    "--digits",
    minimum=DIGITS[0],
    maximum=DIGITS[-1],
    default=_DEFAULT_DIGITS,
    help=f"Show this many decimal places.  [default: {_DEFAULT_DIGITS}]",
)
positive_option = click.option(
    "--positive",
    metavar="CLASS",
    help="The class that you want to find, such as the customers who leave.  "
    "[default: the rarer of two classes]",
)
threshold_option = click.option(
    "--threshold",
    type=float,
    metavar="P",
    help="Predict the positive class whenever its probability is at least P, such as 0.3.",
)
validation_option = click.option(
    "--validation",
    cls=SectionOption,
    section=LEARNING_SECTION,
    metavar="TABLE",
    help="Prune the tree with the rows of this table. A subtree becomes a leaf unless it "
    "classifies these rows better than the leaf does.",
)
weight_option = click.option(
    "--weight", metavar="COLUMN", help=ColumnChoices.declared()["weight"].help
)
count_option = click.option(
    "--count", metavar="COLUMN", help=ColumnChoices.declared()["count"].help
)
shown_depth_option = whole_number_option(
    "--max-depth",
    minimum=0,
    help="Show only the top N levels of tests, and collapse the rest of the tree.",
)
shown_leaves_option = whole_number_option(
    "--max-leaves",
    minimum=2,
    help="Collapse parts of the tree until at most N leaves are shown.",
)

_picture_option = partial(click.option, cls=SectionOption, section=PICTURE_SECTION)
font_option = _picture_option(
    "--font", metavar="NAME", help="Use this font in the picture. It must be installed."
)
_plain_option = _picture_option(
    "--plain/--no-plain",
    default=None,
    help="Draw a simpler picture for a slide, with percentages and row counts but no entropy.",
)
_class_names_option = _picture_option(
    "--class-names",
    type=parse_class_names,
    metavar="CLASS=NAME,...",
    help="Rename the classes in the picture, as in 0=died,1=survived.",
)


def picture_options(function: CommandFunction) -> CommandFunction:
    """Add the click options --plain, --class-names and --positive, which change how a tree is
    drawn, to a command's function. Return the decorated function.

    The value of each option is None unless the user gave it.
    """
    function = positive_option(function)
    function = _class_names_option(function)
    return _plain_option(function)
