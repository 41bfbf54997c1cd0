"""What the user asked for: how to grow the tree, and how to treat the columns."""

import math
from dataclasses import dataclass
from numbers import Integral, Real

from id3.errors import InputError


@dataclass(frozen=True)
class Options:
    """How to grow a tree. The defaults give the textbook's ID3."""

    criterion: str = "gain"
    split: str = "multiway"
    prune: bool = False
    confidence: float = 0.25
    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    min_weight_fraction_leaf: float = 0.0
    min_gain: float = 0.0
    max_bins: int | None = None

    def __post_init__(self) -> None:
        self._require(
            "criterion",
            self.criterion in ("gain", "gain_ratio"),
            "gain (scikit-learn's entropy) or gain_ratio",
        )
        self._require(
            "split", self.split in ("multiway", "binary", "auto"), "multiway, binary or auto"
        )
        self._require("prune", self.prune in (True, False), "True or False")
        self._require(
            "confidence",
            isinstance(self.confidence, Real) and 0 < self.confidence <= 0.5,
            "above 0 and at most 0.5",
        )
        self._require(
            "min_gain",
            isinstance(self.min_gain, Real) and 0 <= self.min_gain < math.inf,
            "0 or more",
        )
        self._require(
            "min_weight_fraction_leaf",
            isinstance(self.min_weight_fraction_leaf, Real)
            and 0 <= self.min_weight_fraction_leaf <= 0.5,
            "from 0 to 0.5",
        )
        smallest = {"max_depth": 0, "min_samples_split": 2, "min_samples_leaf": 1, "max_bins": 2}
        for name, least in smallest.items():
            value = getattr(self, name)
            unset = value is None and name.startswith("max_")
            valid = unset or (isinstance(value, Integral) and int(value) >= least)
            self._require(name, valid, f"a whole number, {least} or more")

    def least_branch(self, total_weight: float) -> float:
        """The weight that a branch must have. One row is no limit, however light it is."""
        rows = self.min_samples_leaf if self.min_samples_leaf > 1 else 0
        return max(rows, self.min_weight_fraction_leaf * total_weight)

    def _require(self, name: str, valid: bool, expected: str) -> None:
        if not valid:
            raise InputError(f"{name} must be {expected}, not {getattr(self, name)!r}.")


ACCURATE = Options(criterion="gain_ratio", split="auto", prune=True)


@dataclass(frozen=True)
class Roles:
    """The columns, by name, whose treatment the user chose. The rest are recognised."""

    categorical: frozenset[str] = frozenset()
    numeric: frozenset[str] = frozenset()
    ignored: frozenset[str] = frozenset()
    ratings_are_categories: bool = True
