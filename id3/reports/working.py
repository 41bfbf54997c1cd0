"""The working of a gain table or a whole tree, node by node, as records with no formatting."""

from dataclasses import dataclass, field, replace
from enum import Enum

import numpy as np

from id3.builder import is_leaf
from id3.conditions import conditions_to
from id3.counting.memory import MemoryRows
from id3.counting.nodes import Nodes
from id3.model import Model
from id3.options import Options
from id3.reading.where import Selection
from id3.reports.candidates import Candidate, Detail, Record
from id3.splitting.plan import Plan
from id3.support.arrays import Array
from id3.support.errors import Cure, InputError
from id3.support.values import Value
from id3.tables.dataset import Dataset
from id3.tables.raw import LabelledRows
from id3.training.fitting import Fit, fit_nodes, prepare, train
from id3.training.search import Decision
from id3.tree import ClassCounts

MOST_NODES = 60
MOST_CANDIDATES = 60
MOST_ROWS_LISTED = 30


class Stop(Enum):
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


@dataclass
class NodeWork:
    node: int
    path: list[str]
    counts: dict[Value, float]
    impurity: float
    label: Value  # the class that it predicts
    row_numbers: list[int] = field(default_factory=list)  # from 1; empty if there are many
    candidates: list[Candidate] = field(default_factory=list)
    details: dict[int, Detail] = field(default_factory=dict)  # by attribute, for the best ones
    average_gain: float = 0.0
    winner: Candidate | None = None  # whose test was made, even if pruning then cut it
    stop: Stop | None = None
    pruning: Pruned | None = None
    decision: Decision | None = None  # of a search

    @property
    def rows(self) -> float:
        return sum(self.counts.values())

    def ranked(self) -> list[Candidate]:
        """Best first. Ties, and attributes out of the running, keep the table's order."""
        return sorted(
            self.candidates,
            key=lambda c: (
                (0, 0, 0) if c.is_best or c.is_tied else (1, -round(c.score, 9), -round(c.gain, 9))
            ),
        )

    def read(
        self, record: Record, position: int, most_details: int, tested: str | None = None
    ) -> None:
        """`tested` names the column that won, if that need not be the one of the highest score."""
        self.candidates = record.candidates(position)
        self.average_gain = record.average_gain(position)
        self.winner = next(
            (
                c
                for c in self.candidates
                if (c.column.name == tested if self.decision else c.is_best)
            ),
            None,
        )
        dividing = [each for each in self.ranked() if each.split_info or each.is_best]
        dividing.sort(key=lambda each: each is not self.winner)
        self.details = {c.attribute: record.detail(c, position) for c in dividing[:most_details]}


@dataclass(frozen=True)
class Working:
    model: Model
    plan: Plan
    nodes: list[NodeWork]  # in reading order
    depth_shown: int | None = None  # set if the tree goes deeper


def work_out_gains(
    dataset: Dataset, options: Options, where: Selection | None = None, detailed: bool = False
) -> Working:
    """One node's contest, held even if the node is pure."""
    root, plan, dataset, path = _start(dataset, options, None, where)
    stump = fit_nodes(root, dataset.schema, replace(plan, max_depth=root.depth, root=None), None)
    work = _begin(stump.model, 0, path)
    if len(dataset.label) <= MOST_ROWS_LISTED:
        work.row_numbers = (dataset.table_rows + 1).tolist()
    work.read(_record(root, plan, dataset), 0, MOST_CANDIDATES if detailed else 0)
    work.stop = Stop.PURE if len(work.counts) == 1 else None if work.winner else Stop.NO_TEST
    return Working(stump.model, plan, [work])


def work_out_tree(
    dataset: Dataset,
    options: Options,
    validation: LabelledRows | None = None,
    where: Selection | None = None,
    depth: int | None = None,
    most_nodes: int = MOST_NODES,
    most_details: int | None = None,
) -> Working:
    """The tree's working down to `depth`: by default, as deep as `most_nodes` nodes allow.

    `most_details` is shared among the tests; each shows its best candidates in full.
    """
    if where and (options.searches or validation is not None):
        return _part_of_the_whole(dataset, options, validation, where, depth or 0)
    root, plan, dataset, path = _start(dataset, options, validation, where)
    fitted = fit_nodes(root, dataset.schema, plan, validation)
    tree = fitted.model.tree
    if depth is None:
        depth = 0 if where else tree.depth_within(most_nodes)
    levels = tree.levels[: depth + 1]
    works = [_begin(fitted.model, node, path) for node in range(levels[-1].stop)]
    _add_verdicts(works, fitted)

    # Keeping every contest of the fit would take as much memory as the rows, at each level. So
    # the rows are sent down the finished tree, and the contests to be shown are held again.
    n_tests = max(sum(bool(tree.children(work.node)) for work in works), 1)
    details_each = int(np.clip((most_details or np.inf) / n_tests, 3, MOST_CANDIDATES))
    rows = dataset.table_rows
    reached = tree.descend(dataset.cells(tree.tested_columns))
    for depth, level in reversed(list(enumerate(tree.levels))):
        here = (reached >= level.start).nonzero()[0]
        if depth < len(levels):
            counts, node = tree.counts.run(level.start, level.stop), reached[here] - level.start
            nodes = _nodes(dataset.take(here), node, counts, root.depth + depth)
            _read_level(works[level], nodes, fitted, dataset, details_each)
            for position in (np.bincount(node) <= MOST_ROWS_LISTED).nonzero()[0].tolist():
                works[level][position].row_numbers = (rows[here[node == position]] + 1).tolist()
        reached[here] = tree.parent[reached[here]]
    in_order = sorted(works, key=lambda work: tree.path(work.node))
    cut_at = len(levels) - 1 if len(levels) < len(tree.levels) else None
    return Working(fitted.model, plan, in_order, cut_at)


def _part_of_the_whole(
    dataset: Dataset,
    options: Options,
    validation: LabelledRows | None,
    where: Selection,
    depth: int,
) -> Working:
    """These options weigh the whole tree, so `where` must pick one of its nodes."""
    tree, part = train(dataset, options, validation).tree, _part(dataset, options, where)
    ends, size = tree.descend(part.cells(tree.tested_columns)), part.class_counts().rows.item()
    common = set.intersection(*(set(tree.path(end)) for end in np.unique(ends).tolist()))
    if not np.isclose(tree.counts.rows[top := max(common)], size):
        raise InputError(
            f"No node of the tree holds just the rows with {' and '.join(where.path)}. Leave out ",
            Cure("where"),
            " to see its nodes.",
        )
    whole = work_out_tree(dataset, options, validation, depth=len(common) - 1 + depth)
    nodes = [work for work in whole.nodes if top in tree.path(work.node)]
    return replace(whole, nodes=nodes, depth_shown=None)


def _start(
    dataset: Dataset, options: Options, validation: LabelledRows | None, where: Selection | None
) -> tuple[Nodes, Plan, Dataset, list[str]]:
    """The node that `where` picks, under the whole table's plan; its rows, and its path."""
    root, plan = prepare(dataset, options, validation)
    if not where:
        return root, plan, dataset.to_learn_from(options), []
    if isinstance(options.class_weight, str) and plan.class_weight is not None:
        # It is the whole table that is balanced, and not this part of it.
        weights = dict(zip(dataset.schema.classes, plan.class_weight.tolist()))
        plan = replace(plan, options=replace(options, class_weight=weights))
    part, depth = _part(dataset, options, where), len(where.path)
    node = _nodes(part, np.zeros(len(part.label), np.intp), part.class_counts(), depth)
    deepest = None if plan.max_depth is None else max(plan.max_depth, depth)
    return node, replace(plan, root=None, max_depth=deepest), part, where.path


def _part(dataset: Dataset, options: Options, where: Selection) -> Dataset:
    rows = np.isin(dataset.table_rows, where.table_rows).nonzero()[0]
    return dataset.take(rows).to_learn_from(options)


def _nodes(dataset: Dataset, node: Array, counts: ClassCounts, depth: int) -> Nodes:
    """Nodes whose rows are the dataset's, each at the node given."""

    def rows_at(place: Array) -> MemoryRows:
        rows = np.isin(node, place).nonzero()[0]
        part, at = dataset.take(rows), place.searchsorted(node[rows])
        return MemoryRows(part.attributes, part.codes, part.label, part.weight, at, len(place))

    return Nodes(counts, depth, np.arange(len(counts.present)), rows_at)


def _record(nodes: Nodes, plan: Plan, dataset: Dataset) -> Record:
    return Record(nodes, replace(plan, keeps_working=True), dataset.schema)


def _begin(model: Model, node: int, path: list[str]) -> NodeWork:
    conditions = [condition.describe(10) for condition in conditions_to(model, node)]
    impurity = model.impurity.item(node)
    return NodeWork(node, path + conditions, model.counts_at(node), impurity, model.class_at(node))


def _read_level(
    works: list[NodeWork], nodes: Nodes, fitted: Fit, dataset: Dataset, most_details: int
) -> None:
    model, plan = fitted.model, fitted.plan
    stopped = is_leaf(nodes, plan)
    for position in stopped.nonzero()[0].tolist():
        at_limit = Stop.MAX_DEPTH if nodes.depth == plan.max_depth else Stop.MIN_SAMPLES_SPLIT
        works[position].stop = Stop.PURE if len(works[position].counts) == 1 else at_limit
    if nodes := nodes.without(stopped):
        record = _record(nodes, plan, dataset)
        for position, work in enumerate(works[place] for place in nodes.place):
            tested = model.column_at(work.node).name if model.tree.children(work.node) else None
            # A search's leaves have candidates too, but nobody needs their arithmetic.
            work.read(record, position, most_details if tested or not work.decision else 0, tested)
            work.stop = None if work.winner else Stop.NO_TEST


def _add_verdicts(works: list[NodeWork], fitted: Fit) -> None:
    for work, decision in zip(works, fitted.decisions or ()):
        work.decision = decision
    if verdicts := fitted.verdicts:
        for work, node in zip(works, verdicts.kept.nonzero()[0].tolist()):
            if fitted.grown.children(node):
                as_leaf, as_subtree, cut, _ = (each.item(node) for each in verdicts)
                work.pruning = Pruned(
                    as_leaf, as_subtree, cut, fitted.grown.leaves_below.item(node)
                )
