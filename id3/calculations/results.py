"""The classes that hold the step-by-step calculation of a tree, as unformatted numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum

from id3.calculations.candidates import Branch, Candidate, CandidateDetail
from id3.core.plan import Plan
from id3.core.search.knapsack import NodeDecision
from id3.data.cells.values import Value
from id3.data.schema import Column
from id3.data.tables.dataset import Dataset
from id3.model.fit_result import FitResult
from id3.model.model import Model

_DECIMALS_COMPARED = 9  # scores that differ only by rounding error count as tied


class StopReason(Enum):
    """The reason why the learner made a node a leaf."""

    PURE = "pure"
    MAX_DEPTH = "max_depth"
    MIN_SAMPLES_SPLIT = "min_samples_split"
    NO_TEST = "no attribute was eligible"


@dataclass(frozen=True)
class PruningResult:
    """The comparison that decided whether the subtree below a node was pruned."""

    errors_as_leaf: float
    errors_as_subtree: float
    is_pruned: bool
    n_leaves: int  # below the node, before pruning


@dataclass(frozen=True)
class ManualChoice:
    """A test or leaf that the user wrote in an outline, and what the learner would have done."""

    learner_choice: Candidate | None  # None if the learner would have made a leaf
    agrees: bool  # whether the learner would have done the same
    column: Column | None = None  # the column that the user tested, or None for a leaf
    gain: float = 0.0  # of the user's test
    branches: Sequence[Branch] = ()  # of the user's test
    has_wrong_class: bool = False  # the user wrote a class that the leaf does not predict


@dataclass
class NodeCalculation:
    """The class counts and candidate tests at one node, and the decision that was made there."""

    node: int  # the node's number in the tree
    path: list[str]  # the conditions that lead to the node, as text
    counts: dict[Value, float]  # the number of rows of each class
    impurity: float  # the entropy, unless another criterion was chosen
    label: Value  # the class that the node predicts
    row_numbers: list[int] = field(default_factory=list)  # from 1; empty if there are many rows
    candidates: list[Candidate] = field(default_factory=list)  # one for each attribute
    # The details of the best candidates, by attribute number.
    details: dict[int, CandidateDetail] = field(default_factory=dict)
    average_gain: float = 0.0  # of the candidates, if the criterion is gain ratio
    winner: Candidate | None = None  # the test that was chosen, even if pruning later removed it
    stop: StopReason | None = None  # None if the node was split
    pruning: PruningResult | None = None
    decision: NodeDecision | None = None  # the costs that the look-ahead search compared
    by_hand: ManualChoice | None = None  # set if an outline decided this node

    @property
    def rows(self) -> float:
        """Return the number of training rows that reach this node."""
        return sum(self.counts.values())

    @property
    def best(self) -> Candidate | None:
        """Return the candidate split with the highest score (such as the gain) at this node, among
        those that meet the limits, such as the minimum branch size. Return None if no split meets
        them.
        """
        return next((candidate for candidate in self.candidates if candidate.is_best), None)

    @property
    def is_written_as_the_winner(self) -> bool:
        """Return whether the user chose this node's split by hand, and it matches the best split
        that the algorithm finds on the same column. Two splits match if their branches have the
        same class counts.
        """
        detail = self.details.get(self.winner.attribute) if self.winner else None
        if detail is None or self.by_hand is None:
            return False
        manual_counts = [branch.counts for branch in self.by_hand.branches]
        return manual_counts == [branch.counts for branch in detail.branches]

    def impurity_after(self, gain: float) -> float:
        """Return the impurity, such as the entropy, that remains after a split with this gain."""
        return max(self.impurity - gain, 0.0)

    def ranked(self) -> list[Candidate]:
        """Return a list of this node's candidate splits, one for each attribute, with the best
        first. Tied splits stay in the order of the table's columns.
        """
        return sorted(self.candidates, key=_ranking_key)

    def candidate_for(self, column: Column) -> Candidate | None:
        """Return the record of the best split on `column` at this node, or None if no split on that
        column was evaluated here.
        """
        return next((each for each in self.candidates if each.column is column), None)


@dataclass(frozen=True)
class Calculation:
    """A learned tree, together with the step-by-step calculation of the nodes that are shown."""

    fit: FitResult
    dataset: Dataset  # the whole training table
    nodes: list[NodeCalculation]  # in the order in which the tree is printed
    depth_shown: int | None = None  # the depth of the deepest node shown, if the tree is deeper

    @property
    def model(self) -> Model:
        """Return the learned model whose tree this calculation explains."""
        return self.fit.model

    @property
    def plan(self) -> Plan:
        """Return the learning settings, such as the criterion, with which the tree was grown."""
        return self.fit.plan


def _ranking_key(candidate: Candidate) -> tuple[int, float, float]:
    """Return a sort key for a candidate split. The best split and those tied with it come first.
    The others follow in decreasing order of their score under the split criterion, and then of
    their information gain.
    """
    if candidate.is_best or candidate.is_tied:
        return 0, 0.0, 0.0
    score = round(candidate.score, _DECIMALS_COMPARED)
    gain = round(candidate.gain, _DECIMALS_COMPARED)
    return 1, -score, -gain
