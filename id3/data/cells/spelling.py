"""The former place of these names."""

from id3.data.cells.numbers import MISSING_MARKS, parse_number  # noqa: F401
from id3.data.cells.text import TextMatcher, fold_case, tidy_text  # noqa: F401
from id3.data.cells.units import read_number, split_unit  # noqa: F401
