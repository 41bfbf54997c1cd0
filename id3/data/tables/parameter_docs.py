"""The descriptions of parameters that several public functions and the estimator share."""

import re
import textwrap
from collections.abc import Callable
from typing import TypeVar

from id3.core.options import Options

Documented = TypeVar("Documented", bound=Callable[..., object])

_WIDTH = 88  # Of the descriptions, before they are indented.
_PLACEHOLDER = re.compile(r"^( *)\{(\w+)\}$", re.MULTILINE)

# The type and the description of each parameter.
_SHARED = {
    "X": (
        "data frame, array, dict of columns, or list of rows",
        "The attributes, with one row for each example. A data frame may come from pandas, Polars "
        "or Arrow. Cells may be strings, booleans, numbers, dates or missing values.",
    ),
    "y": ("array-like of shape (n_samples,)", "The class of each row."),
    "model": ("ID3Classifier", "A fitted estimator."),
    "sample_weight": (
        "array-like of shape (n_samples,), default=None",
        "The weight of each row. Whole weights are counts, and other weights are relative. So a "
        "weight of 3 is the same as three copies of the row, if every weight is a whole number. "
        "The one difference is that copies can hide an identifier column, and weights cannot.",
    ),
    "validation": (
        "tuple of (X, y), default=None",
        "Rows to prune the tree with. A subtree is replaced by a leaf unless it makes fewer "
        "errors on these rows.",
    ),
    "groups": (
        "array-like of shape (n_samples,), default=None",
        "A label for each row, such as a customer ID. Rows with the same label are kept in the "
        "same cross-validation fold.",
    ),
    "positive": (
        "class label, default=None",
        "The class of interest, which rates and rankings refer to. By default it is the rarer of "
        "two classes.",
    ),
    "where": (
        "dict or list of str, default=()",
        'Use only the rows that meet these conditions, such as ``{"Outlook": "Sunny"}`` or '
        '``["age<=30"]``.',
    ),
    "digits": ("int, default=3", "The number of decimal places to show."),
}
_ESTIMATOR_PARAMETERS = {
    name: (f"{each.values.expected}, default={each.default!r}", each.help)
    for name, each in Options.declared().items()
} | {
    "random_state": (
        "int or RandomState, default=None",
        "The random seed for the cross-validation folds. The default gives the same folds each "
        "time.",
    ),
    "categorical_features": (
        "'auto', 'all', or a list of names, positions or booleans, default='auto'",
        "The columns whose values are categories. With 'auto', these are the text columns and the "
        "columns of small whole numbers that repeat. If you give a list, every other column of "
        "numbers is split at thresholds.",
    ),
    "numeric_features": (
        "list of names, positions or booleans, default=None",
        "The columns to split at thresholds, even if they look like ratings or row numbers.",
    ),
}
_PARAMETERS = _SHARED | _ESTIMATOR_PARAMETERS


def with_parameter_docs(documented: Documented) -> Documented:
    """Fill in the placeholders in the docstring of a function or class, and return that object.
    This decorator replaces a line such as `{sample_weight}` by the numpydoc entry that this module
    holds for that parameter.

    The line `{options}` becomes an entry for `**options` that lists the estimator's parameters.
    """

    def expand(placeholder: re.Match[str]) -> str:
        """Return the numpydoc text that replaces a placeholder line such as `{sample_weight}` in a
        docstring. `placeholder` is the regular expression match for that line, whose indentation is
        kept.
        """
        indent, name = placeholder.groups()
        text = _describe_options() if name == "options" else _describe_parameter(name)
        return textwrap.indent(text, indent)

    documented.__doc__ = _PLACEHOLDER.sub(expand, documented.__doc__ or "")
    return documented


def _describe_parameter(name: str) -> str:
    """Return the numpydoc text for the parameter `name`, with the type and description that this
    module's table of parameters gives for it.
    """
    kind, description = _PARAMETERS[name]
    return f"{name} : {kind}\n" + textwrap.indent(textwrap.fill(description, _WIDTH), "    ")


def _describe_options() -> str:
    """Return the numpydoc entry for `**options`, which lists every option that it may hold."""
    lines = ["Options for growing the tree, as in :class:`ID3Classifier`.", ""]
    for name in *_ESTIMATOR_PARAMETERS, "sample_weight":
        _, description = _PARAMETERS[name]
        lines += textwrap.wrap(f"- ``{name}``: {description}", _WIDTH, subsequent_indent="  ")
    return "**options : keyword arguments\n" + textwrap.indent("\n".join(lines), "    ")
