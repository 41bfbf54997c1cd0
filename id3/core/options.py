"""What the user asked for: how to grow the tree, and how to treat the columns."""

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


def _rows_or_share(least: int) -> AllowedValues:
    def allows(size: Any) -> bool:
        if isinstance(size, Integral):
            return int(size) >= least
        return isinstance(size, Real) and 0 < float(size) <= 1

    expected = f"a whole number, {least} or more, or a share of the rows such as 0.05"
    return AllowedValues(
        expected, allows, lambda text: float(text) if "." in text else int(text), "N"
    )


def _are_class_weights(weights: Any) -> bool:
    if isinstance(weights, Mapping):
        return all(isinstance(w, Real) and 0 <= float(w) < math.inf for w in weights.values())
    return isinstance(weights, str) and weights == "balanced"


def _parse_class_weights(text: str) -> str | dict[str, float]:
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
    """How to grow a tree. The defaults give the textbook's ID3."""

    criterion: str = setting(
        "gain",
        one_of(*get_args(Criterion)),
        "What a test must have most of: information gain (also called entropy), gain ratio, or "
        "the fall in the Gini index or in the error rate.",
    )
    split: str = setting(
        "multiway",
        one_of(*get_args(SplitKind)),
        "A branch for each value, two groups of values, or whichever cross-validates better.",
    )
    prune: bool = setting(False, YES_OR_NO, "Cut back what will not pay on new rows, as C4.5 does.")
    accurate: bool = setting(
        False, YES_OR_NO, "Look ahead for the best small tree. Use this on real data."
    )
    max_leaf_nodes: int | None = setting(
        None, whole_number(2), "The best tree of at most this many leaves.", "max-leaves"
    )
    confidence: float = setting(
        0.25,
        number("above 0 and at most 0.5", lambda p: 0 < p <= 0.5, "P"),
        "When pruning, less confidence cuts more.",
    )
    max_depth: int | None = setting(None, whole_number(0), "The most tests on a path.")
    min_samples_split: float = setting(2, _rows_or_share(2), "The fewest rows that are split.")
    min_samples_leaf: float = setting(1, _rows_or_share(1), "The fewest rows in a branch.")
    min_weight_fraction_leaf: float = setting(
        0.0,
        number("from 0 to 0.5", lambda share: 0 <= share <= 0.5, "SHARE"),
        "The least share of all the weight, class weights included, in a branch.",
    )
    min_gain: float = setting(
        0.0, number("0 or more", lambda gain: 0 <= gain < math.inf, "GAIN"), "A test's least gain."
    )
    max_bins: int | None = setting(
        None, whole_number(2), "Try thresholds only between this many bins of about equal rows."
    )
    root: str | int | None = setting(None, _COLUMN, "Make the first test on this column.")
    outline: str | None = setting(
        None, text("FILE"), "The top of the tree, as it is printed. The rest is learned."
    )
    significance: float | None = setting(
        None,
        number("between 0 and 1", lambda p: 0 < p < 1, "P"),
        "Make only tests whose chi-square statistic rejects independence at this level.",
    )
    missing: str = setting(
        "branch",
        one_of(*get_args(MissingRule)),
        "A blank is a value of its own, or goes with the commonest value at its node.",
    )
    class_weight: Any = setting(None, _CLASS_WEIGHTS, "What missing a row of each class costs.")
    random_state: int | None = setting(
        None, whole_number(0), "Deal other folds for cross-validation.", "seed"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.outline and self.root is not None:
            raise InputError(
                build_message("{root} is an outline of one line. Give it or {outline}.")
            )
        self.refuse_with_search(
            prune=self.prune,
            split=self.split == "auto",
            criterion=self.criterion not in ("gain", "entropy"),
        )

    @property
    def searches(self) -> bool:
        """Whether to look ahead for the best small tree, rather than take each best test."""
        return bool(self.accurate) or self.max_leaf_nodes is not None

    @property
    def without_outline(self) -> "Options":
        """These options, with nothing written by hand."""
        return replace(self, root=None, outline=None)

    def refuse_with_search(self, **is_asked: bool) -> None:
        for name in filter(is_asked.get, is_asked) if self.searches else ():
            raise InputError(
                Suggestion(name),
                " cannot be combined with ",
                Suggestion("accurate" if self.accurate else "max_leaf_nodes"),
                ", which makes two-way tests by information gain and settles its own size.",
            )
