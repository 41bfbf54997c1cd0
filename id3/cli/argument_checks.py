"""Checks that each argument is of the right kind: a model, a table or a COLUMN=VALUE pair."""

import os
import re
import shlex
from collections.abc import Sequence

import click

from id3.cli.command_line import format_command, has_comparison_sign, typed_arguments
from id3.cli.file_kinds import (
    PICTURE_EXTENSIONS,
    TABLE_EXTENSIONS,
    file_extension,
    is_model_file,
    is_table_file,
)
from id3.cli.mistakes import REQUIRED_VALUES, SUGGESTED_PICTURE, CommandLineMistake
from id3.data.cells.text import TextMatcher
from id3.model.model import Model
from id3.support.display import escape_unprintable
from id3.support.errors import quote

_MAX_COLUMNS_IN_EXAMPLE = 6  # about one line; chosen by judgement
_SUGGESTED_MODEL = "tree.json"


def check_model_argument(context: click.Context, _argument: click.Parameter, path: str) -> str:
    """Check the MODEL argument of a command, as a click callback, and return `path` unchanged.
    Raise an error that explains the mistake if `path` is a table file, a picture file or text such
    as Outlook=Sunny, instead of a saved model.
    """
    is_pair = "=" in path and not file_extension(path) and not os.path.exists(path)  # noqa: PTH110
    if is_pair or (file_extension(path) in PICTURE_EXTENSIONS and not is_model_file(path)):
        raise CommandLineMistake(
            f"{quote(path)} is not a model file. The first argument of {context.command_path} must "
            f"be {REQUIRED_VALUES['model_path']}. To see examples, run:",
            f"{context.command_path} --help",
        )
    if not is_table_file(path):
        return path

    problem = f"{path} is a table, not a model file."
    arguments = typed_arguments(context)
    if model_path := next(filter(is_model_file, arguments), None):
        swap = {path: model_path, model_path: path}
        swapped = [swap.get(argument, argument) for argument in arguments]
        raise CommandLineMistake(
            f"{problem} Name the model first, and then the table:", format_command(*swapped)
        )
    if context.info_name == "draw":
        pictures = [each for each in arguments if file_extension(each) in PICTURE_EXTENSIONS]
        picture = pictures[0].removeprefix("--output=") if pictures else SUGGESTED_PICTURE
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


def check_table_argument(
    context: click.Context, _argument: click.Parameter | None, path: str | None
) -> str | None:
    """Check the TABLE argument of a command, as a click callback, and return `path` unchanged.
    Raise an error that explains the mistake if the file is a saved model instead of a table.
    """
    if path is None or not is_model_file(path):
        return path
    problem = f"{path} is a model file, but {context.command_path} needs a table here."
    if any(parameter.name == "model_path" for parameter in context.command.params):
        raise CommandLineMistake(f"{problem} Name the model first, and then a table of examples.")
    raise CommandLineMistake(
        f"{problem} Name the table to learn from. To print or draw the saved tree instead, run:",
        format_command("export", path),
        format_command("draw", path, "-o", SUGGESTED_PICTURE),
    )


def check_example_pairs(context: click.Context, pairs: Sequence[str], model: Model) -> None:
    """Check that each of the command-line arguments `pairs` gives a column and a value, as
    Outlook=Sunny does. Raise an error if one of them has no =, < or > sign. The error suggests what
    to type, such as the columns that `model` needs.
    """
    unpaired = [each for each in pairs if not has_comparison_sign(each)]
    if not unpaired:
        return
    arguments = typed_arguments(context)
    is_table_and_output = len(pairs) == 2 and file_extension(pairs[0]) in TABLE_EXTENSIONS
    if context.info_name == "predict" and is_table_and_output and arguments[-1] == pairs[1]:
        raise CommandLineMistake(
            f"{context.command_path} reads only one table. If {quote(pairs[1])} is the file to "
            "write, put -o before it:",
            format_command(*arguments[:-1], "-o", pairs[1]),
        )
    quoted = _join_words_of_pairs(pairs, model.schema.names)
    if all(_is_likely_pair(each, model) for each in quoted):
        raise CommandLineMistake(
            f"Expected COLUMN=VALUE, not {quote(unpaired[0])}. Put quotation marks around a pair "
            "that contains spaces:",
            escape_unprintable(shlex.join(quoted)),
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


def _join_words_of_pairs(arguments: Sequence[str], column_names: Sequence[str]) -> list[str]:
    """Return the command-line `arguments` with each COLUMN=VALUE pair that the shell split at its
    spaces joined again. For example, ["Has", "Exam=No"] gives ["Has Exam=No"] if "Has Exam" is one
    of the `column_names`. A word that starts no column's name continues the value before it.
    """
    matcher = TextMatcher(column_names)
    pairs: list[str] = []
    words: list[str] = []  # the arguments since the last one that had a sign such as =
    for argument in arguments:
        words.append(argument)
        if not has_comparison_sign(argument):
            continue
        endings = [" ".join(words[start:]) for start in range(len(words))]
        names = [re.split("[<=>]", ending)[0] for ending in endings]
        start = next((index for index, name in enumerate(names) if matcher.find(name)), 0)
        _continue_last_pair(pairs, words[:start])
        pairs.append(endings[start])
        words = []
    _continue_last_pair(pairs, words)
    return pairs


def _is_likely_pair(text: str, model: Model) -> bool:
    """Return whether `text` reads as one COLUMN=VALUE pair. It must name a column of `model`, and a
    value that contains spaces must be one of that column's categories.
    """
    typed_name, *value = re.split("[<=>]+", text, maxsplit=1)
    name = TextMatcher(model.schema.names).find(typed_name)
    if name is None or not value:
        return False
    column = model.schema.columns[model.schema.names.index(name)]
    categories = TextMatcher([each for each in column.values if isinstance(each, str)])
    return " " not in value[0] or categories.find(value[0]) is not None


def _continue_last_pair(pairs: list[str], words: Sequence[str]) -> None:
    """Append `words` to the last text in the list `pairs`, with spaces between them. If the list is
    empty, the words become its items.
    """
    if pairs:
        pairs[-1] = " ".join([pairs[-1], *words])
    else:
        pairs.extend(words)
