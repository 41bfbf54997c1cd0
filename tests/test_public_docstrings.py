"""Every public name has a complete numpydoc docstring. Its examples run as doctests."""

import inspect

import pytest
from numpydoc.validate import validate

import id3
from id3.core.options import Options

# These checks ask for an extended summary, a "See Also" section, and for the summary to begin on
# the line after the quotes. None of those is needed everywhere.
OPTIONAL = {"ES01", "SA01", "GL01"}
INTERNAL_METHODS = {"fitted_model", "from_model"}
METHODS = [
    f"ID3Classifier.{name}"
    for name, member in vars(id3.ID3Classifier).items()
    if inspect.isfunction(member)
    and not name.startswith(("_", "set_"))
    and name not in INTERNAL_METHODS
]


@pytest.mark.parametrize("name", [*id3.__all__, *METHODS])
def test_the_docstring_gives_parameters_results_and_an_example(name):
    errors = validate(f"id3.{name}")["errors"]
    assert [error for error in errors if error[0] not in OPTIONAL] == []


@pytest.mark.parametrize("name", ["gain_table", "steps", "sizes", "compare", "report", "fit_lazy"])
def test_help_lists_the_options_behind_the_keyword_arguments(name):
    docstring = getattr(id3, name).__doc__
    assert [option for option in Options.declared() if f"``{option}``" not in docstring] == []
