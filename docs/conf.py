"""Sphinx settings for the manual. Build it with: sphinx-build -W docs build/manual"""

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

html_theme = "furo"
html_title = f"id3 {release}"
html_show_copyright = False
html_math_renderer = "mathml"


def write_mathml(translator: HTML5Translator, node: nodes.Element) -> None:
    """Write a formula as MathML, which browsers typeset without loading a script."""
    display = "block" if isinstance(node, nodes.math_block) else "inline"
    translator.body.append(convert(node.astext(), display=display))
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    """Register the MathML renderer with Sphinx."""
    app.add_html_math_renderer("mathml", (write_mathml, None), (write_mathml, None))
