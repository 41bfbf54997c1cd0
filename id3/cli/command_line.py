"""Builds command lines that the user can paste, from the arguments that the user typed."""

import shlex
from collections.abc import Collection, Sequence

import click

from id3.support.display import escape_unprintable

_TYPED_ARGUMENTS = "id3.typed_arguments"  # a key in click's Context.meta
_END_OF_OPTIONS = "--"
_COMPARISON_SIGNS = frozenset("<=>")


def remember_arguments(context: click.Context, arguments: Sequence[str]) -> None:
    """Store the command's name and its unparsed command-line `arguments` in the click context, so
    that the function `typed_arguments` can return them later.
    """
    context.meta[_TYPED_ARGUMENTS] = [context.info_name, *arguments]


def typed_arguments(context: click.Context) -> list[str]:
    """Return the arguments that the user typed after `id3`, starting with the command's name."""
    return list(context.meta[_TYPED_ARGUMENTS])


def format_command(*arguments: str) -> str:
    """Return the shell command that runs id3 with these arguments, quoted where necessary."""
    return escape_unprintable(shlex.join(["id3", *arguments]))


def with_options(arguments: list[str], *added: str) -> list[str]:
    """Return a copy of the list of command-line `arguments`, with the strings in `added` at the
    end. If the list has the "--" that ends the options, they are inserted before it instead.
    """
    end = arguments.index(_END_OF_OPTIONS) if _END_OF_OPTIONS in arguments else len(arguments)
    return [*arguments[:end], *added, *arguments[end:]]


def without_options(context: click.Context, flags: Collection[str]) -> list[str]:
    """Return the list of arguments that the user typed for the command in the click `context`,
    without the options in `flags` and their values. For example, with the flag "--split", `fit
    a.csv --split binary` gives ["fit", "a.csv"].
    """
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
    """Return a list of the command-line `arguments` in which a name, an equals sign and a value
    that were typed with spaces between them are one argument. For example, ["Outlook", "=",
    "Sunny"] gives ["Outlook=Sunny"].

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
    """Return whether a command-line argument has =, < or > after its first character. For example,
    "age>40" does, and ">40" does not.
    """
    return has_comparison_sign(argument[1:])
