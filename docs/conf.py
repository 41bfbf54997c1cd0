"""Sphinx settings for the manual. Build it with: sphinx-build -W docs build/manual"""

import click
from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

import id3

project = "id3"
release = id3.__version__
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx_click"]

myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
autodoc_typehints = "none"  # The docstrings describe the types in words.
numpydoc_show_class_members = False
default_role = "code"
smartquotes = False  # They would print the two hyphens of an option as one dash.

html_theme = "furo"
html_title = f"id3 {release}"
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_show_copyright = False
html_math_renderer = "mathml"


def write_mathml(translator: HTML5Translator, node: nodes.Element) -> None:
    """Write a formula as MathML, which browsers typeset without loading a script."""
    if isinstance(node, nodes.math_block):
        # Without the padding, browsers put a vertical scrollbar beside a tall formula.
        formula = convert(node.astext(), display="block")
        translator.body.append(f'<div style="padding: 0.5em 0">{formula}</div>')
    else:
        translator.body.append(convert(node.astext(), display="inline"))
    raise nodes.SkipNode


def format_command_help(app: Sphinx, context: click.Context, lines: list[str]) -> None:
    """Change the lines of a command's help, which is plain text, into reStructuredText.

    sphinx-click starts each line of the examples with "| ". Those lines become a code block.
    """
    formatted = []
    for line in lines:
        if line == "| Examples:":
            formatted += ["Examples:", "", ".. code-block:: text", ""]
        elif line.startswith("| "):
            formatted.append(line.removeprefix("| "))
        else:
            formatted.append(line.replace("*", r"\*"))
    lines[:] = formatted


def setup(app: Sphinx) -> None:
    """Register the functions above with Sphinx."""
    app.connect("sphinx-click-process-description", format_command_help)
    app.add_html_math_renderer("mathml", (write_mathml, None), (write_mathml, None))
