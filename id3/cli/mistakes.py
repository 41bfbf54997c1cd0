"""Recognises common mistakes on the command line, and suggests the command that was meant."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from id3.cli.command_line import (
    format_command,
    has_comparison_sign,
    join_around_equals,
    typed_arguments,
    with_options,
)
from id3.model.model import Model
from id3.model.model_file import FORMAT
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
_REQUIRED_VALUES = {
    "table": "the name of a table file",
    "model_path": "the name of a model file, which id3 fit saves with -o",
    "examples": "something to classify: a table file, or COLUMN=VALUE for each column",
    "output": "-o and the name of the file to write",
}

_TABLE_ENDINGS = (
    *(".csv", ".tsv", ".txt", ".data", ".tab", ".arff", ".jsonl"),
    *(".xlsx", ".xls", ".ods", ".parquet", ".pq", ".gz", ".zip"),
)
_PICTURE_ENDINGS = (".png", ".svg", ".pdf", ".dot")
_OUTPUT_ENDINGS = (*_PICTURE_ENDINGS, ".json", ".html", ".md", ".tex", ".sql", ".py", ".mmd")
_MODEL_FILE_START = re.compile(rf'\s*\{{\s*"format"\s*:\s*"{FORMAT}"'.encode())
_BYTES_TO_RECOGNISE_A_MODEL = 100  # enough for the first key, with any usual indentation
_MIN_SIMILARITY = 0.65  # by experiment: "fti" matches "fit", but "steps" does not match "dates"
_MAX_COLUMNS_IN_EXAMPLE = 6  # about one line; chosen by judgement
_SUGGESTED_MODEL = "tree.json"
_SUGGESTED_PICTURE = "tree.png"


class CommandLineMistake(InputError):
    """An error in a command line, together with corrected commands that the user can paste."""

    def __init__(self, message: str, *corrected_commands: str) -> None:
        """Create the error from a message and the command lines to print below the message."""
        super().__init__(message)
        self.corrected_commands = corrected_commands


def unknown_command_mistake(arguments: list[str], commands: list[str]) -> CommandLineMistake:
    """Return the error for a command line whose first argument is not one of the `commands`."""
    typed, *rest = arguments
    if _is_model_file(typed):
        return CommandLineMistake(
            "Put a command before the name of the model file. For example, to draw the tree, run:",
            format_command("draw", typed, "-o", _SUGGESTED_PICTURE),
        )
    if _ending(typed) in _TABLE_ENDINGS:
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
    """Return the error for a command line that lacks a required argument or option."""
    assert parameter is not None and parameter.name is not None
    problem = f"{context.command_path} needs {_REQUIRED_VALUES[parameter.name]}."
    if parameter.name != "output":
        return CommandLineMistake(f"{problem} For example:", example_command)

    arguments = typed_arguments(context)
    if len(arguments) > 2 and _ending(arguments[-1]) in _OUTPUT_ENDINGS:
        corrected = [*arguments[:-1], "-o", arguments[-1]]
    else:
        file_name = _SUGGESTED_PICTURE if context.info_name == "draw" else "report.html"
        corrected = with_options(arguments, "-o", file_name)
    return CommandLineMistake(f"{problem} For example:", format_command(*corrected))


def extra_arguments_mistake(context: click.Context, extra: list[str]) -> CommandLineMistake:
    """Return the error for the `extra` arguments, which the current command has no use for."""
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
    return CommandLineMistake(
        f"{problem} If a name contains spaces, put quotation marks around it. Otherwise, did you "
        f"leave out {flag}?",
        format_command(*arguments[:-1], flag, extra[0]),
    )


def check_model_argument(context: click.Context, _argument: click.Parameter, path: str) -> str:
    """Return the path given for a MODEL argument, or raise an error if it is something else.

    The usual mistakes are to give a table, a picture or a COLUMN=VALUE pair in place of the model.
    """
    is_pair = "=" in path and not _ending(path) and not os.path.exists(path)  # noqa: PTH110
    if is_pair or (_ending(path) in _PICTURE_ENDINGS and not _is_model_file(path)):
        raise CommandLineMistake(
            f"{quote(path)} is not a model file. The first argument of {context.command_path} must "
            f"be {_REQUIRED_VALUES['model_path']}. To see examples, run:",
            f"{context.command_path} --help",
        )
    if _ending(path) not in _TABLE_ENDINGS or not _first_bytes(path) or _is_model_file(path):
        return path

    problem = f"{path} is a table, not a model file."
    arguments = typed_arguments(context)
    if model_path := next(filter(_is_model_file, arguments), None):
        swap = {path: model_path, model_path: path}
        swapped = [swap.get(argument, argument) for argument in arguments]
        raise CommandLineMistake(
            f"{problem} Name the model first, and then the table:", format_command(*swapped)
        )
    if context.info_name == "draw":
        pictures = [each for each in arguments if _ending(each) in _PICTURE_ENDINGS]
        picture = pictures[0].removeprefix("--output=") if pictures else _SUGGESTED_PICTURE
        raise CommandLineMistake(
            f"{problem} To learn a tree from the table and draw it, run:",
            format_command("fit", path, "--image", picture),
        )
    arguments[arguments.index(path)] = _SUGGESTED_MODEL
    raise CommandLineMistake(
        f"{problem} First learn a tree and save it, and then use the saved model:",
        format_command("fit", path, "-o", _SUGGESTED_MODEL),
        format_command(*arguments),
    )


def check_is_not_a_model(
    context: click.Context, _argument: click.Parameter | None, path: str | None
) -> str | None:
    """Return the path given for a TABLE argument, or raise an error if the file is a model."""
    if path is None or not _is_model_file(path):
        return path
    problem = f"{path} is a model file, but {context.command_path} needs a table here."
    if any(parameter.name == "model_path" for parameter in context.command.params):
        raise CommandLineMistake(f"{problem} Name the model first, and then a table of examples.")
    raise CommandLineMistake(
        f"{problem} Name the table to learn from. To print or draw the saved tree instead, run:",
        format_command("export", path),
        format_command("draw", path, "-o", _SUGGESTED_PICTURE),
    )


def check_example_pairs(context: click.Context, pairs: Sequence[str], model: Model) -> None:
    """Raise an error if an argument that should be a COLUMN=VALUE pair has no column name.

    The error shows an example with the columns that the model's tree tests.
    """
    unpaired = [each for each in pairs if not has_comparison_sign(each)]
    if not unpaired:
        return
    arguments = typed_arguments(context)
    is_table_and_output = len(pairs) == 2 and _ending(pairs[0]) in _TABLE_ENDINGS
    if context.info_name == "predict" and is_table_and_output and arguments[-1] == pairs[1]:
        raise CommandLineMistake(
            f"{context.command_path} reads only one table. If {quote(pairs[1])} is the file to "
            "write, put -o before it:",
            format_command(*arguments[:-1], "-o", pairs[1]),
        )
    columns = [model.schema.columns[index] for index in model.tree.tested_columns]
    shown_columns = columns[:_MAX_COLUMNS_IN_EXAMPLE]
    example = shlex.join(f"{column.name}=VALUE" for column in shown_columns)
    if len(columns) > len(shown_columns):
        example += " ..."
    raise CommandLineMistake(
        f"Expected COLUMN=VALUE, not {quote(unpaired[0])}. Write each value after the name of its "
        "column, and put quotation marks around a pair that contains spaces:",
        example or "COLUMN=VALUE",
    )


def _meant_word(
    typed: str, known: Sequence[str], synonyms: dict[str, tuple[str, ...]]
) -> str | None:
    """Return the `known` command or flag that `typed` is a synonym or misspelling of, or None."""
    for word, other_words in synonyms.items():
        if word in known and typed.casefold() in other_words:
            return word
    by_bare_word = {word.lstrip("-"): word for word in known}
    match = closest_match(typed.lstrip("-"), by_bare_word, _MIN_SIMILARITY)
    return by_bare_word[match] if match else None


def _flag_for_extra_argument(context: click.Context, argument: str) -> str | None:
    """Return the flag that was probably left out before an unexpected argument, or None.

    A picture's name needs --image or -o, another output file needs -o, a condition needs --where,
    and a plain word directly after the table needs --target.
    """
    ending = _ending(argument)
    if ending in _PICTURE_ENDINGS:
        likely_flags = ["--image", "-o"]
    elif ending in _OUTPUT_ENDINGS:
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


def _ending(path: str) -> str:
    """Return the extension of a file name in lower case, such as ".csv"."""
    return Path(path).suffix.lower()


def _is_model_file(path: str) -> bool:
    """Return whether a path names a file that starts as a saved id3 model does."""
    return _MODEL_FILE_START.match(_first_bytes(path)) is not None


def _first_bytes(path: str) -> bytes:
    """Return the first bytes of a regular file, or no bytes if the path names anything else.

    A pipe is not read, because its bytes could not be read a second time.
    """
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file fails on a very long argument)
        return b""
    with Path(path).open("rb") as file:
        return file.read(_BYTES_TO_RECOGNISE_A_MODEL)
