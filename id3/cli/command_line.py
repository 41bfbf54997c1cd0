"""Builds command lines that the user can paste, from the arguments that the user typed."""

import shlex
from collections.abc import Collection, Sequence

import click

from id3.support.display import escape_unprintable

_TYPED_ARGUMENTS = "id3.typed_arguments"  # a key in click's Context.meta
_END_OF_OPTIONS = "--"
_COMPARISON_SIGNS = frozenset("<=>")


def remember_arguments(context: click.Context, arguments: Sequence[str]) -> None:
    """Store a command's unparsed arguments in the click context, for `typed_arguments`."""
    context.meta[_TYPED_ARGUMENTS] = [context.info_name, *arguments]


def typed_arguments(context: click.Context) -> list[str]:
    """Return the arguments that the user typed after `id3`, starting with the command's name."""
    return list(context.meta[_TYPED_ARGUMENTS])


def format_command(*arguments: str) -> str:
    """Return the shell command that runs id3 with these arguments, quoted where necessary."""
    return escape_unprintable(shlex.join(["id3", *arguments]))


def with_options(arguments: list[str], *added: str) -> list[str]:
    """Return the command-line arguments with the `added` options after the existing options."""
    end = arguments.index(_END_OF_OPTIONS) if _END_OF_OPTIONS in arguments else len(arguments)
    return [*arguments[:end], *added, *arguments[end:]]


def without_options(context: click.Context, flags: Collection[str]) -> list[str]:
    """Return the arguments that the user typed, without the options in `flags` or their values."""
    options = [each for each in context.command.params if isinstance(each, click.Option)]
    flags_with_value = {flag for each in options if not each.is_flag for flag in each.opts}
    kept = []
    remaining = iter(typed_arguments(context))
    for argument in remaining:
        words = [argument]
        if argument in flags_with_value:
            words.append(next(remaining))
        flag, _, _ = argument.partition("=")
        if flag not in flags:
            kept += words
    return kept


def join_around_equals(arguments: Sequence[str]) -> list[str]:
    """Return the arguments with each `NAME = VALUE` that was typed with spaces joined into one.

    `Wind=` alone means that the value is missing, so it is not joined to another pair.

    >>> join_around_equals(["Outlook", "=", "Sunny", "Wind=", "Humidity", "=High"])
    ['Outlook=Sunny', 'Wind=', 'Humidity=High']
    """
    with_names: list[str] = []
    for argument in arguments:
        if with_names and argument.startswith("="):
            with_names[-1] += argument
        else:
            with_names.append(argument)

    joined: list[str] = []
    for argument in with_names:
        is_only_a_value = "=" not in argument and not _has_name_before_sign(argument)
        if joined and joined[-1].endswith("=") and is_only_a_value:
            joined[-1] += argument
        else:
            joined.append(argument)
    return joined


def has_comparison_sign(argument: str) -> bool:
    """Return whether a command-line argument contains one of the signs =, < and >."""
    return not _COMPARISON_SIGNS.isdisjoint(argument)


def _has_name_before_sign(argument: str) -> bool:
    """Return whether an argument is a name and a comparison, like age>40, and not just >40."""
    return has_comparison_sign(argument[1:])
