"""The class of every id3 command. It has a short help and a full help, and explains mistakes."""

import inspect
from collections.abc import Collection
from functools import partial
from typing import Any

import click

from id3.cli.command_line import remember_arguments
from id3.cli.mistakes import (
    extra_arguments_mistake,
    missing_parameter_mistake,
    unknown_option_mistake,
)

# The headings of --help-all, in order.
GENERAL_SECTION = "Options"
PICTURE_SECTION = "Options for the picture"
COLUMNS_SECTION = "Options for the columns"
LEARNING_SECTION = "Options for learning the tree"
READING_SECTION = "Options for reading the file"
_SECTIONS = GENERAL_SECTION, PICTURE_SECTION, COLUMNS_SECTION, LEARNING_SECTION, READING_SECTION

_SHOWS_ALL_OPTIONS = "id3.shows_all_options"  # a key in click's Context.meta


class SectionOption(click.Option):
    """A click option that --help-all lists under a heading, such as "Options for the picture"."""

    def __init__(self, *arguments: Any, section: str = GENERAL_SECTION, **settings: Any) -> None:
        """Create a click option, and store the heading (`section`) that it is listed under."""
        super().__init__(*arguments, **settings)
        self.section = section

    def get_help_extra(self, ctx: click.Context) -> click.types.OptionHelpExtra:
        """Return the notes that click adds to an option's help, without a range such as "x>=0"."""
        notes = super().get_help_extra(ctx)
        notes.pop("range", None)
        return notes


class Command(click.Command):
    """A click command whose --help lists the common options, and whose --help-all lists all."""

    allow_extra_args = True  # so that parse_args can explain them, in place of click

    def __init__(
        self, *arguments: Any, common_options: Collection[str] | None = None, **settings: Any
    ) -> None:
        """Create a click command, and add a --help-all option that lists all its options. The
        ordinary --help lists only the flags in `common_options`, or all options if that is None.
        """
        super().__init__(*arguments, **settings)
        self.common_options = common_options
        self.no_args_is_help = any(parameter.required for parameter in self.params)
        self.params.append(help_all_option("Show every option of this command."))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Parse the command-line arguments `args` into the click context `ctx`, and return an empty
        list. If an argument is missing, unknown or extra, raise a CommandLineMistake that says how
        to correct the command.
        """
        remember_arguments(ctx, args)
        try:
            extra_arguments = super().parse_args(ctx, args)
        except click.MissingParameter as error:
            raise missing_parameter_mistake(ctx, error.param, self._first_example()) from None
        except click.NoSuchOption as error:
            raise unknown_option_mistake(ctx, error.option_name) from None
        if extra_arguments:
            raise extra_arguments_mistake(ctx, extra_arguments)
        return extra_arguments

    def get_full_help(self, ctx: click.Context) -> str:
        """Return the text of --help-all, which lists every option of the command."""
        ctx.meta[_SHOWS_ALL_OPTIONS] = True
        return self.get_help(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Write the options to the help text: the common ones, or all of them for --help-all."""
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        if self.common_options is None or ctx.meta.get(_SHOWS_ALL_OPTIONS):
            for section in _SECTIONS:
                in_section = [each for each in options if _section_of(each) == section]
                _write_section(ctx, formatter, section, in_section)
            return
        option_by_flag = {flag: option for option in options for flag in option.opts}
        common = [option_by_flag[flag] for flag in self.common_options]
        _write_section(ctx, formatter, "Common options", common)
        formatter.write_paragraph()
        formatter.write_text(f"To see every option, run: {ctx.command_path} --help-all")

    def _first_example(self) -> str:
        """Return the first example command line in this command's help text."""
        _, _, examples = inspect.cleandoc(self.help or "").partition("Examples:\n")
        return examples.splitlines()[0].strip()


command = partial(click.command, cls=Command)


def help_all_option(help_text: str) -> click.Option:
    """Return a new --help-all option, which prints the full help of its command and exits."""
    return click.Option(
        ["--help-all"],
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_print_full_help,
        help=help_text,
    )


def _print_full_help(context: click.Context, _option: click.Parameter, is_given: bool) -> None:
    """Print the full help of the current command and exit, if --help-all was given."""
    if is_given:
        click.echo(context.command.get_full_help(context))  # type: ignore[attr-defined]
        context.exit()


def _section_of(option: click.Option) -> str:
    """Return the heading under which --help-all lists an option."""
    return option.section if isinstance(option, SectionOption) else GENERAL_SECTION


def _write_section(
    context: click.Context,
    formatter: click.HelpFormatter,
    heading: str,
    options: list[click.Option],
) -> None:
    """Write a heading and its options to the help text. Write nothing if there are no options."""
    rows = [row for option in options if (row := option.get_help_record(context))]
    if rows:
        with formatter.section(heading):
            formatter.write_dl(rows)
