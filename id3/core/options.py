"""The options for growing a tree, with the help text that every interface shows for them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Literal, get_args

from id3.support.errors import InputError, Suggestion, build_message
from id3.support.settings import (
    YES_OR_NO,
    AllowedValues,
    Settings,
    number,
    one_of,
    setting,
    text,
    whole_number,
)

Criterion = Literal["gain", "gain_ratio", "gini", "error", "entropy"]
SplitKind = Literal["multiway", "binary", "auto"]
MissingRule = Literal["branch", "common"]


def _row_count_or_fraction(smallest_count: int) -> AllowedValues:
    """Return a validator (AllowedValues) for an option that is a number of rows. It accepts an
    integer of at least `smallest_count`, or a fraction of all rows that is above 0 and at most 1.
    """

    def is_allowed(size: Any) -> bool:
        """Return whether `size` is a valid number or fraction of rows. An integer must be at least
        the enclosing function's `smallest_count`. A float must be above 0 and at most 1.
        """
        if isinstance(size, Integral):
            return int(size) >= smallest_count
        return isinstance(size, Real) and 0 < float(size) <= 1

    def parse(text: str) -> float:
        """Return the text as a float if it has a decimal point, and otherwise as an integer."""
        return float(text) if "." in text else int(text)

    expected = f"a whole number, {smallest_count} or more, or a share of the rows such as 0.05"
    return AllowedValues(expected, is_allowed, parse, "N")


def _are_class_weights(weights: Any) -> bool:
    """Return whether `weights` is "balanced" or a mapping to finite numbers of 0 or more."""
    if isinstance(weights, Mapping):
        return all(
            isinstance(weight, Real) and 0 <= float(weight) < math.inf
            for weight in weights.values()
        )
    return isinstance(weights, str) and weights == "balanced"


def _parse_class_weights(text: str) -> str | dict[str, float]:
    """Convert text such as "yes=5,no=1" to a dictionary of weights. "balanced" is kept as it is."""
    if text == "balanced":
        return text
    pairs = (pair.rsplit("=", 1) for pair in text.split(","))
    return {label.strip(): float(weight) for label, weight in pairs}


_CLASS_WEIGHTS = AllowedValues(
    "'balanced', or a weight of 0 or more for each class named",
    _are_class_weights,
    _parse_class_weights,
    "balanced|yes=5,no=1",
)
_COLUMN = AllowedValues("a column", lambda name: isinstance(name, str | Integral), metavar="COLUMN")


@dataclass(frozen=True)
class Options(Settings):
    """The options for growing a tree. The defaults give the textbook's ID3."""

    criterion: str = setting(
        "gain",
        one_of(*get_args(Criterion)),
        "The score used to choose each split: information gain (also called entropy), gain ratio, "
        "the Gini index or the error rate.",
    )
    split: str = setting(
        "multiway",
        one_of(*get_args(SplitKind)),
        "How to split a categorical column: into one branch for each value (multiway), into two "
        "groups of values (binary), or in the way that does better in cross-validation (auto).",
    )
    prune: bool = setting(
        False, YES_OR_NO, "Remove branches that are unlikely to help on new rows, as C4.5 does."
    )
    accurate: bool = setting(
        False,
        YES_OR_NO,
        "Search for a small tree that is accurate on new rows. Use this on real data.",
    )
    max_leaf_nodes: int | None = setting(
        None,
        whole_number(2),
        "Search for the best tree that has at most this many leaves.",
        "max-leaves",
    )
    confidence: float = setting(
        0.25,
        number("above 0 and at most 0.5", lambda p: 0 < p <= 0.5, "P"),
        "The confidence level for pruning. A lower value removes more branches.",
    )
    max_depth: int | None = setting(
        None, whole_number(0), "The largest number of tests between the root and a leaf."
    )
    min_samples_split: float = setting(
        2,
        _row_count_or_fraction(2),
        "Split a node only if it has at least this many rows, or this share of all rows.",
    )
    min_samples_leaf: float = setting(
        1,
        _row_count_or_fraction(1),
        "Every branch must have at least this many rows, or this share of all rows.",
    )
    min_weight_fraction_leaf: float = setting(
        0.0,
        number("from 0 to 0.5", lambda share: 0 <= share <= 0.5, "SHARE"),
        "Every branch must have at least this share of the total weight, including class weights.",
    )
    min_gain: float = setting(
        0.0,
        number("0 or more", lambda gain: 0 <= gain < math.inf, "GAIN"),
        "Make a split only if its gain is at least this large.",
    )
    max_bins: int | None = setting(
        None,
        whole_number(2),
        "Divide each numeric column into at most this many bins of similar size, and try "
        "thresholds only between the bins.",
    )
    root: str | int | None = setting(
        None, _COLUMN, "Test this column at the root. The rest of the tree is learned."
    )
    outline: str | None = setting(
        None,
        text("FILE"),
        "The first splits of the tree, written in the same form as a printed tree. The rest of "
        "the tree is learned.",
    )
    significance: float | None = setting(
        None,
        number("between 0 and 1", lambda p: 0 < p < 1, "P"),
        "Make a split only if a chi-square test finds it significant at this level, such as 0.05.",
    )
    missing: str = setting(
        "branch",
        one_of(*get_args(MissingRule)),
        "How to treat a missing value: as a separate value (branch), or as the most common value "
        "at its node (common).",
    )
    class_weight: Any = setting(
        None,
        _CLASS_WEIGHTS,
        "How much a mistake on a row of each class costs. With 'balanced', rare classes get "
        "higher weights, so that all classes are equally important.",
    )
    random_state: int | None = setting(
        None, whole_number(0), "The random seed for the cross-validation folds.", "seed"
    )

    def __post_init__(self) -> None:
        """Raise an InputError if an option has an invalid value, or two options conflict."""
        super().__post_init__()
        if self.outline and self.root is not None:
            message = (
                "{root} cannot be combined with {outline}, because both choose the first split. "
                "Use only one of them."
            )
            raise InputError(build_message(message))
        self.refuse_with_search(
            prune=self.prune,
            split=self.split == "auto",
            criterion=self.criterion not in ("gain", "entropy"),
        )

    @property
    def searches(self) -> bool:
        """Return whether these options ask for a search for the best small tree, instead of greedy
        ID3. They do if the option `accurate` or `max_leaf_nodes` is set.

        The search compares whole subtrees, where the textbook's ID3 takes each best split in turn.
        """
        return bool(self.accurate) or self.max_leaf_nodes is not None

    @property
    def without_outline(self) -> "Options":
        """Return a copy of these options without the two that specify the top of the tree in
        advance, `root` and `outline`.
        """
        return replace(self, root=None, outline=None)

    def refuse_with_search(self, **is_used: bool) -> None:
        """Raise an InputError if `accurate` or `max_leaf_nodes` is set together with an
        incompatible option. Each keyword argument names an incompatible option, and its value says
        whether the user set it. For example, `refuse_with_search(prune=True)` raises if
        `self.accurate` is true.
        """
        conflicts = [name for name, used in is_used.items() if used]
        if self.searches and conflicts:
            raise InputError(
                Suggestion(conflicts[0]),
                " cannot be combined with ",
                Suggestion("accurate" if self.accurate else "max_leaf_nodes"),
                ", which searches for a tree that has two-way splits by information gain and "
                "needs no pruning. Use only one of them.",
            )
