"""Explains a command line that cannot be parsed, and suggests the command that was meant."""

from collections.abc import Sequence

import click

from id3.cli.command_line import (
    format_command,
    join_around_equals,
    typed_arguments,
    with_options,
)
from id3.cli.file_kinds import (
    OUTPUT_EXTENSIONS,
    PICTURE_EXTENSIONS,
    TABLE_EXTENSIONS,
    file_extension,
    is_model_file,
)
from id3.support.errors import InputError, closest_match, quote, quote_list

# For each command or option, the words that other programs use for it.
_COMMAND_SYNONYMS = {
    "fit": ("train", "learn", "build", "grow", "create", "make", "run", "tree"),
    "draw": ("plot", "graph", "image", "picture", "render", "show", "view", "visualize"),
    "predict": ("classify", "apply", "infer"),
    "gain": ("entropy", "information-gain"),
    "steps": ("explain", "calculate", "solve"),
    "serve": ("calculator", "web", "gui"),
    "evaluate": ("test", "score", "accuracy", "validate"),
    "export": ("print", "rules", "convert"),
    "--help": ("help",),
    "--version": ("version",),
}
_OPTION_SYNONYMS = {
    "--target": ("--class", "--label"),
    "--image": ("--plot", "--draw", "--picture", "--graph", "--png"),
    "--output": ("--out", "--save", "--image"),
    "--ignore": ("--drop", "--exclude"),
    "--max-depth": ("--depth",),
}
# What to give for each required argument or option, by its parameter's name.
REQUIRED_VALUES = {
    "table": "the name of a table file",
    "model_path": "the name of a model file, which id3 fit saves with -o",
    "examples": "something to classify: a table file, or COLUMN=VALUE for each column",
    "output": "-o and the name of the file to write",
}

_MIN_SIMILARITY = 0.65  # by experiment: "fti" matches "fit", but "steps" does not match "dates"
SUGGESTED_PICTURE = "tree.png"


class CommandLineMistake(InputError):
    """An error in a command line, together with corrected commands that the user can paste."""

    def __init__(self, message: str, *corrected_commands: str) -> None:
        """Create the error from a message and the command lines to print below the message."""
        super().__init__(message)
        self.corrected_commands = corrected_commands


def unknown_command_mistake(arguments: list[str], commands: list[str]) -> CommandLineMistake:
    """Return the error for a command line whose first argument is not one of the `commands`."""
    typed, *rest = arguments
    if is_model_file(typed):
        return CommandLineMistake(
            "Put a command before the name of the model file. For example, to draw the tree, run:",
            format_command("draw", typed, "-o", SUGGESTED_PICTURE),
        )
    if file_extension(typed) in TABLE_EXTENSIONS:
        return CommandLineMistake(
            "Put a command before the name of the table. To learn a tree, run:",
            format_command("fit", *arguments),
        )
    problem = f"There is no command {quote(typed)}."
    meant = _meant_word(typed, [*commands, "--help", "--version"], _COMMAND_SYNONYMS)
    if meant is None:
        return CommandLineMistake(f"{problem} To list the commands, run:", format_command("--help"))
    corrected = [meant, *rest] if meant in commands else [*rest[:1], meant]
    return CommandLineMistake(f"{problem} Did you mean {quote(meant)}?", format_command(*corrected))


def unknown_option_mistake(context: click.Context, typed_flag: str) -> CommandLineMistake:
    """Return the error for an option, such as --tagret, that the current command does not have."""
    flags = _flags_of_command(context)
    problem = f"{context.command_path} has no option {quote(typed_flag)}."
    if meant := _meant_word(typed_flag, flags, _OPTION_SYNONYMS):
        return CommandLineMistake(f"{problem} Did you mean {meant}?")
    group = context.find_root().command
    word = typed_flag.lstrip("-")
    if isinstance(group, click.Group) and word in group.commands:
        return CommandLineMistake(
            f"{problem} There is a separate command for this. To read about it, run:",
            format_command(word, "--help"),
        )
    return CommandLineMistake(
        f"{problem} To list the options, run:", f"{context.command_path} --help-all"
    )


def missing_parameter_mistake(
    context: click.Context, parameter: click.Parameter | None, example_command: str
) -> CommandLineMistake:
    """Return an exception that tells the user that the required argument or option `parameter` is
    missing. It shows `example_command` as an example. If the missing option is -o, it shows the
    user's own command with -o added instead.
    """
    assert parameter is not None and parameter.name is not None
    problem = f"{context.command_path} needs {REQUIRED_VALUES[parameter.name]}."
    if parameter.name != "output":
        return CommandLineMistake(f"{problem} For example:", example_command)

    arguments = typed_arguments(context)
    if len(arguments) > 2 and file_extension(arguments[-1]) in OUTPUT_EXTENSIONS:
        corrected = [*arguments[:-1], "-o", arguments[-1]]
    else:
        file_name = SUGGESTED_PICTURE if context.info_name == "draw" else "report.html"
        corrected = with_options(arguments, "-o", file_name)
    return CommandLineMistake(f"{problem} For example:", format_command(*corrected))


def extra_arguments_mistake(context: click.Context, extra: list[str]) -> CommandLineMistake:
    """Return an exception that tells the user that the command did not expect the command-line
    arguments `extra`. If the cause can be guessed, such as spaces around "=" or a forgotten flag,
    the exception includes a corrected command.
    """
    arguments = typed_arguments(context)
    joined = join_around_equals(arguments)
    if joined != arguments:
        return CommandLineMistake("Do not put spaces around the = sign:", format_command(*joined))

    flags = _flags_of_command(context)
    with_two_dashes = [f"-{each}" if f"-{each}" in flags else each for each in arguments]
    if with_two_dashes != arguments:
        return CommandLineMistake(
            "Write two dashes before the name of an option:", format_command(*with_two_dashes)
        )

    problem = f"{context.command_path} did not expect {quote_list(extra)}."
    flag = _flag_for_extra_argument(context, extra[0]) if len(extra) == 1 else None
    if flag is None or arguments[-1] != extra[0]:
        return CommandLineMistake(
            f"{problem} If a name or a value contains spaces, put quotation marks around it. "
            "Separate several column names with commas. To see examples, run:",
            f"{context.command_path} --help",
        )
    if flag == "--target" and context.info_name in ("gain", "steps"):
        return CommandLineMistake(
            f"{problem} To choose the class column, use --target. To see the gain of every "
            "attribute, name only the table:",
            format_command(*arguments[:-1]),
        )
    return CommandLineMistake(
        f"{problem} If a name contains spaces, put quotation marks around it. Otherwise, did you "
        f"leave out {flag}?",
        format_command(*arguments[:-1], flag, extra[0]),
    )


def _meant_word(
    typed: str, known: Sequence[str], synonyms: dict[str, tuple[str, ...]]
) -> str | None:
    """Return the command or flag in `known` that the user probably meant by `typed`, or None.
    `synonyms` maps a command or flag to other words for it, and is checked first. Otherwise, a
    similar spelling is looked for. For example, both "train" and "fti" give "fit".
    """
    for word, other_words in synonyms.items():
        if word in known and typed.casefold() in other_words:
            return word
    by_bare_word = {word.lstrip("-"): word for word in known}
    match = closest_match(typed.lstrip("-"), by_bare_word, _MIN_SIMILARITY)
    return by_bare_word[match] if match else None


def _flag_for_extra_argument(context: click.Context, argument: str) -> str | None:
    """Return the flag that the user probably forgot before an unexpected command-line `argument`,
    or None. For example, "tree.png" suggests --image or -o, "Wind=Weak" suggests --where, and a
    plain word directly after the table suggests --target. Only a flag that the command in `context`
    accepts is returned.
    """
    ending = file_extension(argument)
    if ending in PICTURE_EXTENSIONS:
        likely_flags = ["--image", "-o"]
    elif ending in OUTPUT_EXTENSIONS:
        likely_flags = ["-o"]
    elif "=" in argument:
        likely_flags = ["--where"]
    elif not ending and typed_arguments(context)[-2] == context.params.get("table"):
        likely_flags = ["--target"]
    else:
        return None
    flags = _flags_of_command(context)
    return next((flag for flag in likely_flags if flag in flags), None)


def _flags_of_command(context: click.Context) -> list[str]:
    """Return every flag that the current command accepts, such as "-o" and "--output"."""
    parameters = context.command.get_params(context)
    options = [each for each in parameters if isinstance(each, click.Option)]
    return [flag for option in options for flag in (*option.opts, *option.secondary_opts)]
