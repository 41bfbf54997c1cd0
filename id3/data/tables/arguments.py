"""Reading the Python API's arguments about columns."""

import inspect
import re
import warnings
from traceback import walk_stack
from typing import Any

import numpy as np

from id3.data.columns.encoding import ClassColumn
from id3.data.columns.raw import Frame, LabelledRows, RawColumn
from id3.data.roles import Roles
from id3.data.tables.dataset import TrainingTable, group_numbers
from id3.data.tables.frames import to_column, to_frame
from id3.data.tables.weights import Weights
from id3.support.arrays import Array
from id3.support.errors import (
    InputError,
    Suggestion,
    as_keyword,
    did_you_mean,
    format_message,
    quote,
)

ARE_COUNTS = "id3_counts"  # in the attrs of a Series of weights from read_table(count=)

_SAID_IN_A_SEARCH: set[tuple[str, str, int]] = set()


def target_name(y: Any) -> str:
    name = getattr(y, "name", None)
    return name if isinstance(name, str) and name else "class"


def training_table(
    X: Any,
    y: Any,
    weights: Any = None,
    categorical: Any = "auto",
    numeric: Any = None,
    groups: Any = None,
) -> TrainingTable:
    """The one way in for a table in memory, from the estimator and from every function."""
    frame = to_frame(X)
    roles = resolve_roles(frame.names_or_positions(), categorical, numeric)
    if frame.roles:  # what the user told read_table holds, unless it is overruled here
        categories = roles.categorical | (frame.roles.categorical - roles.numeric)
        numbers = roles.numeric | (frame.roles.numeric - roles.categorical)
        roles = Roles(categories, numbers, ratings_are_categories=roles.ratings_are_categories)
    weight = sample_weights(weights, frame.n_rows)
    groups = None if groups is None else _checked_groups(frame, groups)
    labels = _beside(frame, y, "classes")
    is_merged = _are_declared_counts(weights)
    return TrainingTable(
        frame, labels, target_name(y), roles, weight=weight, groups=groups, is_merged=is_merged
    )


def _checked_groups(frame: Frame, groups: Any) -> Array:
    if isinstance(groups, str) or not np.iterable(groups):
        raise InputError(f"groups holds a label for each row, as a column does, not {groups!r}.")
    return group_numbers(_beside(frame, groups, "groups"))


def labelled_rows(X_and_y: tuple[Any, Any] | None) -> LabelledRows | None:
    if X_and_y is None:
        return None
    if not isinstance(X_and_y, tuple | list) or len(X_and_y) != 2:
        raise InputError("Held-out rows are given as a pair, (X, y).")
    frame = to_frame(X_and_y[0])
    return LabelledRows(frame, _beside(frame, X_and_y[1], "classes"))


def _beside(frame: Frame, cells: Any, what: str) -> RawColumn:
    column = to_column(cells)
    if column.n_rows != frame.n_rows:
        sizes = f"{frame.n_rows:,} rows, but {column.n_rows:,} {what}"
        raise InputError(f"Found inconsistent numbers of samples: {sizes}. Give one for each row.")
    if not frame.n_rows:
        raise InputError("The table has no rows.")
    return column


def as_parameter(suggestion: Suggestion) -> str:
    """A cure for someone who passed X and y, rather than a file."""
    if isinstance(suggestion.value, ClassColumn):
        return "pandas.Series(y, dtype='category')"
    if suggestion.option in ("categorical", "numeric"):
        name = f"{suggestion.option}_features"
        return name if suggestion.value is ... else f"{name}={[suggestion.value]!r}"
    if suggestion.option == "ignore":
        return "X.drop" if suggestion.value is ... else f"X.drop(columns={suggestion.value!r})"
    if suggestion.option == "dates":
        return f"pandas.to_datetime(..., dayfirst={suggestion.value == 'dmy'})"
    if suggestion.option == "count":
        return "sample_weight"
    if suggestion.option == "decimal":
        return f"id3.read_table(..., {as_keyword(suggestion)})"
    return {"target": "y", "weight": "sample_weight"}.get(suggestion.option) or as_keyword(
        suggestion
    )


def warn(*notes: str) -> None:
    """Each warning points at the caller's own line, however many of a library's lie between."""
    if not notes:
        return
    packages = []
    for frame, _ in walk_stack(inspect.currentframe()):
        packages.append(frame.f_globals.get("__name__", "").partition(".")[0])
        if packages[-1] not in ("id3", "contextlib", "sklearn", "joblib"):
            break
    for note in notes:
        # scikit-learn resets the warning filters for each fit of a search, which would repeat it.
        said = re.sub(r"[\d,.]+", "", note), frame.f_code.co_filename, frame.f_lineno
        if "sklearn" in packages:
            if said in _SAID_IN_A_SEARCH:
                continue
            _SAID_IN_A_SEARCH.add(said)
        warnings.warn(format_message(note, as_parameter), UserWarning, stacklevel=len(packages))


def sample_weights(weights: Any, n_rows: int) -> Array | None:
    """Check a sample_weight argument, and warn if its whole numbers are probably not counts."""
    weight: Array | None = checked_weights(weights, n_rows)
    if weight is not None and not _are_declared_counts(weights):
        warn(*Weights.of(weight).warnings())
    return weight


def _are_declared_counts(weights: Any) -> bool:
    return bool(getattr(weights, "attrs", {}).get(ARE_COUNTS))


def as_seed(random_state: Any) -> Any:
    """Draw an integer seed from a RandomState, as Options and the model file hold only integers."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(np.iinfo(np.int32).max))
    return random_state


def checked_weights(weights: Any, n_rows: int, may_all_be_zero: bool = False) -> Any:
    if weights is None:
        return None
    try:
        weight = np.asarray(weights, float)
    except (TypeError, ValueError):
        raise InputError("Each weight must be a number.") from None
    weight = np.full(n_rows, weight) if not weight.ndim else weight
    if weight.shape != (n_rows,):
        raise InputError(f"Expected {n_rows:,} weights, one for each row, not {weight.shape}.")
    if not (np.isfinite(weight) & (weight >= 0)).all() or not (may_all_be_zero or weight.any()):
        raise InputError("Each weight must be finite and not negative, and not all may be zero.")
    return weight


def resolve_roles(names: list[str], categorical: Any = "auto", numeric: Any = None) -> Roles:
    numbers = _chosen("numeric_features", numeric, names)
    if categorical is None or (isinstance(categorical, str) and categorical == "auto"):
        return Roles(numeric=numbers)
    if isinstance(categorical, str) and categorical == "all":
        return Roles(frozenset(names) - numbers, numbers)
    categories = _chosen("categorical_features", categorical, names)
    for name in categories & numbers:
        raise InputError(f"{quote(name)} cannot be both categorical and numeric.")
    return Roles(categories, numbers, ratings_are_categories=False)


def _chosen(parameter: str, choice: Any, names: list[str]) -> frozenset[str]:
    """The columns picked by names, positions or a mask."""
    if choice is None:
        return frozenset()
    if isinstance(choice, str) or not np.iterable(choice):
        raise InputError(f"{parameter} must be a list of names, positions or booleans.")
    items = list(choice)
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        if len(items) != len(names):
            raise InputError(f"{parameter} has {len(items)} booleans for {len(names)} columns.")
        return frozenset(name for name, marked in zip(names, items) if marked)
    known = set(names)
    for item in items:
        is_position = isinstance(item, int | np.integer) and -len(names) <= item < len(names)
        if not is_position and item not in known:
            hint = did_you_mean(str(item), names)
            raise InputError(f"{parameter}: there is no column {item!r}. {hint}")
    return frozenset(item if item in known else names[item] for item in items)
