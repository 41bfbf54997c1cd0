"""Collects the step-by-step calculation of a gain table or a tree, as unformatted records."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

import numpy as np

from id3.calculations.candidates import Branch, Candidate, CandidateDetail, CandidateReader
from id3.calculations.where import Selection
from id3.core.builder import is_leaf
from id3.core.counting.memory import MemoryRows
from id3.core.counting.nodes import Nodes
from id3.core.gain import TIE_TOLERANCE
from id3.core.options import Options
from id3.core.plan import Plan
from id3.core.search.knapsack import NodeDecision
from id3.core.tree import ClassCounts, Tree
from id3.data.cells.spelling import fold_case
from id3.data.cells.values import Value
from id3.data.columns.raw import LabelledRows
from id3.data.schema import Column, Schema
from id3.data.tables.dataset import Dataset
from id3.model.conditions import condition_into, conditions_to
from id3.model.fitting import FitResult, fit_nodes, prepare, train
from id3.model.model import Model
from id3.support.arrays import Array
from id3.support.display import show
from id3.support.errors import InputError, Suggestion

MOST_NODES = 60
MOST_CANDIDATES = 60
MOST_ROWS_LISTED = 30


class StopReason(Enum):
    PURE = "pure"
    MAX_DEPTH = "max_depth"
    MIN_SAMPLES_SPLIT = "min_samples_split"
    NO_TEST = "no attribute was eligible"


@dataclass(frozen=True)
class Pruned:
    as_leaf: float
    as_subtree: float
    cut: bool
    leaves: int  # below the node before pruning


@dataclass(frozen=True)
class ManualChoice:
    """A test or a leaf that an outline wrote, beside what the learner would have made."""

    rival: Candidate | None  # the learner's choice, unless that is a leaf
    agrees: bool
    column: Column | None = None  # that is tested
    gain: float = 0.0
    branches: Sequence[Branch] = ()
    wrong_class: bool = False  # a leaf was written with another class than its rows give


@dataclass
class NodeCalculation:
    node: int
    path: list[str]
    counts: dict[Value, float]
    impurity: float
    label: Value  # the class that it predicts
    row_numbers: list[int] = field(default_factory=list)  # from 1; empty if there are many
    candidates: list[Candidate] = field(default_factory=list)
    details: dict[int, CandidateDetail] = field(
        default_factory=dict
    )  # by attribute, for the best ones
    average_gain: float = 0.0
    winner: Candidate | None = None  # whose test was made, even if pruning then cut it
    stop: StopReason | None = None
    pruning: Pruned | None = None
    decision: NodeDecision | None = None  # of a search
    by_hand: ManualChoice | None = None

    @property
    def rows(self) -> float:
        return sum(self.counts.values())

    def impurity_after(self, gain: float) -> float:
        """Return the impurity, such as the entropy, that remains after a split with this gain."""
        return max(self.impurity - gain, 0.0)

    def ranked(self) -> list[Candidate]:
        """Return the candidates, best first. Tied candidates keep the table's order."""
        return sorted(
            self.candidates,
            key=lambda c: (
                (0, 0, 0) if c.is_best or c.is_tied else (1, -round(c.score, 9), -round(c.gain, 9))
            ),
        )

    def read(
        self,
        rematch: CandidateReader,
        position: int,
        most_details: int,
        tested: Column | None = None,
    ) -> None:
        """Fill in this node's candidates, its winner and the details of the best candidates.

        `tested` is the column that the tree tests here, which may not have the highest score.
        """
        self.candidates = rematch.candidates(position)
        self.average_gain = rematch.average_gain(position)
        self.winner = self.candidate_for(tested) if tested else self.best
        dividing = [each for each in self.ranked() if each.split_info or each.is_best]
        dividing.sort(key=lambda each: each is not self.winner)
        self.details = {c.attribute: rematch.detail(c, position) for c in dividing[:most_details]}

    @property
    def best(self) -> Candidate | None:
        return next((each for each in self.candidates if each.is_best), None)

    @property
    def is_written_as_the_winner(self) -> bool:
        """Whether a test written by hand divides the rows as the best test of its column does."""
        detail = self.details.get(self.winner.attribute) if self.winner else None
        if detail is None or self.by_hand is None:
            return False
        written = [branch.counts for branch in self.by_hand.branches]
        return written == [branch.counts for branch in detail.branches]

    def candidate_for(self, column: Column) -> Candidate | None:
        return next((each for each in self.candidates if each.column is column), None)


@dataclass(frozen=True)
class Calculation:
    fit: FitResult
    dataset: Dataset  # the whole table
    nodes: list[NodeCalculation]  # in reading order
    depth_shown: int | None = None  # set if the tree goes deeper

    @property
    def model(self) -> Model:
        return self.fit.model

    @property
    def plan(self) -> Plan:
        return self.fit.plan


def calculate_gains(
    dataset: Dataset, options: Options, where: Selection | None = None, detailed: bool = False
) -> Calculation:
    """Return the gain of every attribute at one node, even if the node is pure."""
    root, plan, part, path = _start(dataset, options.without_outline, None, where)
    stump = fit_nodes(root, replace(plan, max_depth=root.depth), dataset.schema, None)
    work = _begin(stump.model, 0, path)
    if len(part.label) <= MOST_ROWS_LISTED:
        work.row_numbers = (part.table_rows + 1).tolist()
    work.read(_rematch(root, stump.plan, dataset.schema), 0, MOST_CANDIDATES if detailed else 0)
    if len(work.counts) == 1:
        work.stop = StopReason.PURE
    elif not work.winner:
        work.stop = StopReason.NO_TEST
    return Calculation(stump, dataset, [work])


def calculate_tree(
    dataset: Dataset,
    options: Options,
    validation: LabelledRows | None = None,
    where: Selection | None = None,
    depth: int | None = None,
    most_nodes: int = MOST_NODES,
    most_details: int | None = None,
    fitted: FitResult | None = None,
) -> Calculation:
    """Return the calculation of each node down to `depth`.

    By default, the depth is the greatest that has at most `most_nodes` nodes. `most_details` limits
    how many candidates are given in full, over all the nodes. `fitted` is the fit of the whole
    table, if the caller already has it.
    """
    if where and (options.searches or options.outline or validation is not None):
        return _part_of_the_whole(dataset, options, validation, where, depth or 0)
    root, plan, part, path = _start(dataset, options, validation, where)
    fitted = fitted or fit_nodes(root, plan, dataset.schema, validation)
    tree = fitted.model.tree
    if depth is None:
        depth = 0 if where else tree.depth_within(most_nodes)
    levels = tree.levels[: depth + 1]
    works = [_begin(fitted.model, node, path) for node in range(levels[-1].stop)]
    _add_verdicts(works, fitted)

    n_tests = max(sum(bool(tree.children(work.node)) for work in works), 1)
    details_each = int(np.clip((most_details or np.inf) / n_tests, 3, MOST_CANDIDATES))
    _hold_contests(works, fitted, part, root.depth, details_each)
    _add_choices_by_hand(works, fitted, dataset)
    in_order = sorted(works, key=lambda work: tree.leaves_before.item(work.node))
    cut_at = len(levels) - 1 if len(levels) < len(tree.levels) else None
    return Calculation(fitted, dataset, in_order, cut_at)


def _hold_contests(
    works: list[NodeCalculation],
    fitted: FitResult,
    dataset: Dataset,
    root_depth: int,
    most_details: int,
) -> None:
    """Send the rows down the finished tree, and evaluate the splits of the shown nodes again.

    Keeping every evaluation from the fit would take as much memory as the rows, at each level.
    """
    tree = fitted.model.tree
    reached = tree.descend(dataset.cells(tree.tested_columns))
    for depth, level in reversed(list(enumerate(tree.levels))):
        here = (reached >= level.start).nonzero()[0]
        if level.stop <= len(works):
            node = reached[here] - level.start
            counts = tree.counts.run(level.start, level.stop)
            nodes = _nodes(dataset.take(here), node, counts, root_depth + depth)
            _read_level(works[level], nodes, fitted, most_details)
            for position in (np.bincount(node) <= MOST_ROWS_LISTED).nonzero()[0].tolist():
                rows = dataset.table_rows[here[node == position]]
                works[level.start + position].row_numbers = (rows + 1).tolist()
        reached[here] = tree.parent[reached[here]]


def _part_of_the_whole(
    dataset: Dataset,
    options: Options,
    validation: LabelledRows | None,
    where: Selection,
    depth: int,
) -> Calculation:
    """Return the calculation below the node of the whole tree that `where` selects.

    A search, an outline or a validation table applies to the whole tree, so a separate tree cannot
    be grown from the selected rows.
    """
    tree = train(dataset, options, validation).tree
    part = _part(dataset, options, where)
    ends = tree.descend(part.cells(tree.tested_columns))
    size = part.class_counts().rows.item()
    common = set.intersection(*(set(tree.path(end)) for end in np.unique(ends).tolist()))
    if not np.isclose(tree.counts.rows[top := max(common)], size):
        raise InputError(
            f"No node of the tree holds just the rows with {' and '.join(where.path)}. Leave out ",
            Suggestion("where"),
            " to see its nodes.",
        )
    whole = calculate_tree(dataset, options, validation, depth=len(common) - 1 + depth)
    nodes = [work for work in whole.nodes if top in tree.path(work.node)]
    return replace(whole, nodes=nodes, depth_shown=None)


def _start(
    dataset: Dataset, options: Options, validation: LabelledRows | None, where: Selection | None
) -> tuple[Nodes, Plan, Dataset, list[str]]:
    """Return the node that `where` selects, the whole table's plan, the rows and the path."""
    root, plan = prepare(dataset, options.without_outline if where else options, validation)
    if not where:
        return root, plan, dataset.to_learn_from(options), []
    if isinstance(options.class_weight, str) and plan.class_weight is not None:
        # It is the whole table that is balanced, and not this part of it.
        weights = dict(zip(dataset.schema.classes, plan.class_weight.tolist()))
        plan = replace(plan, options=replace(plan.options, class_weight=weights))
    part = _part(dataset, options, where)
    depth = len(where.path)
    node = _nodes(part, np.zeros(len(part.label), np.intp), part.class_counts(), depth)
    return node, plan, part, where.path


def _part(dataset: Dataset, options: Options, where: Selection) -> Dataset:
    rows = np.isin(dataset.table_rows, where.table_rows).nonzero()[0]
    return dataset.take(rows).to_learn_from(options)


def _nodes(dataset: Dataset, node: Array, counts: ClassCounts, depth: int) -> Nodes:
    """Return nodes that hold the dataset's rows. `node` gives the node of each row."""

    def rows_at(place: Array) -> MemoryRows:
        rows = np.isin(node, place).nonzero()[0]
        part = dataset.take(rows)
        at = place.searchsorted(node[rows])
        return MemoryRows(part.attributes, part.codes, part.label, part.weight, at, len(place))

    return Nodes(counts, depth, np.arange(len(counts.present)), rows_at)


def _rematch(nodes: Nodes, plan: Plan, schema: Schema) -> CandidateReader:
    return CandidateReader(nodes, replace(plan, keeps_details=True), schema)


def _begin(model: Model, node: int, path: list[str]) -> NodeCalculation:
    conditions = [condition.describe(10) for condition in conditions_to(model, node)]
    impurity = model.impurity.item(node)
    return NodeCalculation(
        node, path + conditions, model.counts_at(node), impurity, model.class_at(node)
    )


def _read_level(
    works: list[NodeCalculation], nodes: Nodes, fitted: FitResult, most_details: int
) -> None:
    model, plan = fitted.model, fitted.plan
    stopped = is_leaf(nodes, plan)
    for position in stopped.nonzero()[0].tolist():
        at_limit = (
            StopReason.MAX_DEPTH if nodes.depth >= plan.max_depth else StopReason.MIN_SAMPLES_SPLIT
        )
        works[position].stop = StopReason.PURE if len(works[position].counts) == 1 else at_limit
    if nodes := nodes.without(stopped):
        rematch = _rematch(nodes, plan, model.schema)
        for position, place in enumerate(nodes.place):
            work = works[place]
            if model.tree.children(work.node):
                work.read(rematch, position, most_details, model.column_at(work.node))
            elif work.decision:  # a search's leaf has candidates, but nobody needs the arithmetic
                work.read(rematch, position, 0)
                work.winner = None
            else:
                work.read(rematch, position, most_details)
            work.stop = None if work.winner else StopReason.NO_TEST


def _add_choices_by_hand(works: list[NodeCalculation], fitted: FitResult, dataset: Dataset) -> None:
    by_hand = [work for work in works if fitted.is_written(work.node)]
    if not by_hand:
        return
    model, tree = fitted.model, fitted.model.tree
    # A search may pass over the highest gain, so its own tree says what it would have chosen.
    without_outline = train(dataset, model.options.without_outline) if fitted.decisions else None
    counterpart = _counterparts(tree, without_outline.tree) if without_outline else {}
    for work in by_hand:
        rival = work.best
        if without_outline and (same := counterpart.get(work.node)) is not None:
            rival = None
            if without_outline.tree.children(same):
                rival = work.candidate_for(without_outline.column_at(same))
        children = tree.children(work.node)
        if not children:
            written = fitted.written.get(work.node)
            answer = fold_case(written.line.answer) if written else ""
            is_wrong = bool(answer) and not answer.startswith(fold_case(show(work.label)))
            work.by_hand = ManualChoice(rival, rival is None, wrong_class=is_wrong)
            work.winner = None
            continue
        column = model.column_at(work.node)
        gain = model.gain.item(work.node)
        agrees = (
            rival is not None and rival.column is column and abs(rival.gain - gain) < TIE_TOLERANCE
        )
        branches = [Branch(condition_into(model, each), tree.counts.of(each)) for each in children]
        work.by_hand = ManualChoice(rival, agrees, column, gain, branches)


def _counterparts(tree: Tree, other: Tree) -> dict[int, int]:
    """For each node that the same tests lead to in both trees, its number in the other."""
    pairs = [(0, 0)]
    for node, same in pairs:  # the list grows as it is read
        ours = tree.children(node)
        theirs = other.children(same)
        has_same_rows = list(map(tree.counts.of, ours)) == list(map(other.counts.of, theirs))
        if has_same_rows and tree.feature[node] == other.feature[same]:
            pairs += zip(ours, theirs)
    return dict(pairs)


def _add_verdicts(works: list[NodeCalculation], fitted: FitResult) -> None:
    for work, decision in zip(works, fitted.decisions or ()):
        work.decision = decision
    if verdicts := fitted.verdicts:
        for work, node in zip(works, verdicts.kept.nonzero()[0].tolist()):
            if fitted.grown.children(node):
                as_leaf, as_subtree, cut, _ = (each.item(node) for each in verdicts)
                work.pruning = Pruned(
                    as_leaf, as_subtree, cut, fitted.grown.leaves_below.item(node)
                )
