"""Give warnings, and word suggestions, for users who pass X and y in Python."""

import inspect
import re
import warnings
from traceback import walk_stack

from id3.data.columns.class_column import ClassColumn
from id3.support.errors import Suggestion, as_keyword, format_message

# A warning points at the first caller that is outside these packages.
_LIBRARY_PACKAGES = ("id3", "contextlib", "sklearn", "joblib")
_PARAMETER_BY_OPTION = {"target": "y", "weight": "sample_weight", "count": "sample_weight"}
# Digits, commas and points. The numbers in a warning differ from fold to fold.
_NUMBER_CHARACTERS = re.compile(r"[\d,.]+")

# The text, file and line of each warning that was given during a call from scikit-learn.
_warnings_under_sklearn: set[tuple[str, str, int]] = set()


def as_parameter(suggestion: Suggestion) -> str:
    """Format an option that a message suggests to the user as the Python code that applies it. For
    example, the Suggestion with the option "numeric" and the value "a" gives
    "numeric_features=['a']".
    """
    option, value = suggestion.option, suggestion.value
    has_value = value is not ...
    if isinstance(value, ClassColumn):
        return "pandas.Series(y, dtype='category')"
    if option in ("categorical", "numeric"):
        return f"{option}_features={[value]!r}" if has_value else f"{option}_features"
    if option == "ignore":
        return f"X.drop(columns={value!r})" if has_value else "X.drop"
    if option == "dates":
        return f"pandas.to_datetime(..., dayfirst={value == 'dmy'})"
    if option == "decimal":
        return f"id3.read_table(..., {as_keyword(suggestion)})"
    return _PARAMETER_BY_OPTION.get(option) or as_keyword(suggestion)


def warn(*notes: str) -> None:
    """Issue each string in `notes` as a UserWarning, attributed to the line of the user's code that
    called the library.

    scikit-learn resets the warning filters for each fit of a grid search, so a warning that was
    already given under scikit-learn is not repeated.
    """
    if not notes:
        return
    calling_packages = []
    for frame, _ in walk_stack(inspect.currentframe()):
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        calling_packages.append(package)
        if package not in _LIBRARY_PACKAGES:
            break
    for note in notes:
        if "sklearn" in calling_packages:
            key = _NUMBER_CHARACTERS.sub("", note), frame.f_code.co_filename, frame.f_lineno
            if key in _warnings_under_sklearn:
                continue
            _warnings_under_sklearn.add(key)
        message = format_message(note, as_parameter)
        warnings.warn(message, UserWarning, stacklevel=len(calling_packages))
