"""The `id3 export` command, which writes a saved tree as text, rules, SQL, Python or Mermaid."""

from collections.abc import Collection
from typing import Any

import click

import id3
from id3.cli.command import command
from id3.cli.options import (
    choose_format,
    format_option,
    model_argument,
    parse_class_names,
    positive_option,
    shown_depth_option,
    shown_leaves_option,
    text_output_option,
    threshold_option,
)
from id3.cli.terminal import print_notes, print_result
from id3.model.model import Model
from id3.model.storage.files import load_model
from id3.support.errors import InputError, Suggestion, quote
from id3.support.safe_write import check_outputs, refuse_document_ending

_FORMAT_BY_ENDING = {".sql": "sql", ".py": "python", ".mmd": "mermaid"}
# The formats that accept each option. An option that is not listed works with every format.
_FORMATS_BY_OPTION = {
    "dialect": ["sql"],
    "plain": ["sql"],
    "unquoted": ["sql"],
    "segment": ["sql"],
    "proba": ["sql"],
    "max_depth": ["text", "mermaid"],
    "max_leaves": ["text", "mermaid"],
    "class_names": ["text", "rules", "mermaid"],
}


@command(
    short_help="Write a saved tree as text, rules, SQL, Python or Mermaid.",
    common_options=["--format", "--output", "--dialect", "--plain", "--class-names", "--max-depth"],
)
@model_argument
@format_option("text", "rules", "sql", "python", "mermaid")
@click.option(
    "--dialect",
    metavar="NAME",
    help="The database that will run the SQL: sqlite, duckdb, postgres, mysql, tsql, bigquery, "
    "snowflake or spark.  [default: sqlite]",
)
@click.option(
    "--plain",
    is_flag=True,
    default=None,
    help="Write short SQL that does not check the cells. The columns must have their proper "
    "types, and text must be spelled exactly as in the tree.",
)
@click.option(
    "--unquoted",
    is_flag=True,
    default=None,
    help="In SQL, leave simple column names unquoted, for a table that was created without quotes.",
)
@click.option(
    "--segment",
    is_flag=True,
    default=None,
    help="Make the SQL return each row's segment number instead of its class.",
)
@click.option(
    "--proba",
    metavar="CLASS",
    help="Make the SQL return the probability of this class instead of the predicted class.",
)
@threshold_option
@positive_option
@click.option(
    "--class-names",
    type=parse_class_names,
    metavar="CLASS=NAME,...",
    help="Rename the classes in text, rules or Mermaid, as in 0=died,1=survived.",
)
@text_output_option
@shown_depth_option
@shown_leaves_option
def export(model_path: str, output_format: str | None, output: str | None, **options: Any) -> None:
    """Write the tree in the file MODEL as text, rules, SQL, Python or a Mermaid diagram.

    The SQL is one expression, which you can put in a SELECT statement.

    \b
    Examples:
      id3 export tree.json --format rules
      id3 export tree.json --format python -o classify.py
      id3 export tree.json --format sql --dialect postgres --plain
    """
    check_outputs([output], [model_path])
    refuse_document_ending(output, "id3 export writes text. To save a picture, use id3 draw.")
    output_format = choose_format(output, output_format, _FORMAT_BY_ENDING)
    given = {name: value for name, value in options.items() if value is not None}
    _check_options_apply(given, output_format)

    model = load_model(model_path)
    if output_format != "sql" and "threshold" in given:  # only export_sql takes a threshold itself
        model = model.at_threshold(given.pop("threshold"), given.pop("positive", None))
    export_function = getattr(id3, f"export_{output_format}")
    text = export_function(model, **given)
    print_result(text, output)

    is_constant_sql = output_format == "sql" and "\n" not in text
    if is_constant_sql:
        print_notes(_explain_constant_sql(model, text, given.get("positive")))


def _check_options_apply(option_names: Collection[str], output_format: str) -> None:
    """Raise InputError if one of the options that the user gave to `id3 export` would have no
    effect. For example, "dialect" in `option_names` needs the `output_format` "sql", and "positive"
    needs "threshold".
    """
    for name in option_names:
        formats = _FORMATS_BY_OPTION.get(name)
        if formats is not None and output_format not in formats:
            flags = " or ".join(f"--format {each}" for each in formats)
            raise InputError(Suggestion(name), f" needs {flags}.")
    if "positive" in option_names and "threshold" not in option_names:
        raise InputError(
            "--positive needs --threshold. To get the probability of a class, use --proba instead."
        )


def _explain_constant_sql(model: Model, sql: str, positive_class: str | None) -> str:
    """Return a message that explains why `sql`, the SQL expression exported from `model`, is a
    constant. If the tree has one leaf, it says so. Otherwise, it gives the range of the predicted
    probabilities of `positive_class` (by default the rarest class), and suggests a threshold in
    that range.
    """
    problem = f"The whole expression is one constant, {sql}"
    if model.tree.n_leaves == 1:
        return f"{problem}, because the tree has only one leaf."
    label = model.rarest_label if positive_class is None else model.positive_label(positive_class)
    probabilities = model.probability_of(label)
    return (
        f"{problem}. The probability of {quote(model.schema.classes[label])} runs from "
        f"{probabilities.min():.3g} to {probabilities.max():.3g}. Give a --threshold between "
        "these values, or use --proba or --segment."
    )
