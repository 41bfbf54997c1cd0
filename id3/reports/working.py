"""The working of a gain table or a whole tree, node by node, taken from the builder's records."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

import numpy as np

from id3.builder import grow
from id3.conditions import conditions_to
from id3.model import Model
from id3.options import Options
from id3.reading.where import rows_where
from id3.reports.candidates import Candidate, Detail, Record, Standing
from id3.splitting.chooser import Choice, choose
from id3.support.arrays import Array
from id3.support.values import Value
from id3.tables.dataset import Dataset
from id3.training.fitting import grow_unpruned, rows_at_root, settle_split, simplify
from id3.training.pruning import judge
from id3.tree import LEAF, Tree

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


@dataclass(frozen=True)
class Raised:
    """What became of a node when pruning dropped a test above it."""

    path: list[str]
    counts: dict[Value, float]
    leaf_class: Value  # None unless it ends as a leaf


@dataclass
class NodeWork:
    """A node of the final tree, as it was when grown."""

    node: int
    path: list[str]
    counts: dict[Value, float]
    entropy: float
    majority: Value
    row_numbers: list[int] = field(default_factory=list)  # from 1; empty if there are many
    candidates: list[Candidate] = field(default_factory=list)
    details: dict[int, Detail] = field(default_factory=dict)  # by attribute, for the best ones
    average_gain: float = 0.0
    stop: Stop | None = None
    pruning: Pruned | None = None
    raised: Raised | None = None

    @property
    def rows(self) -> float:
        return sum(self.counts.values())

    @property
    def winner(self) -> Candidate | None:
        return next((each for each in self.candidates if each.standing is Standing.WON), None)

    def ranked(self) -> list[Candidate]:
        """Best first. Ties, and attributes out of the running, keep the table's order."""
        first = (Standing.WON, Standing.TIED)
        return sorted(
            self.candidates,
            key=lambda c: (
                (0, 0, 0) if c.standing in first else (1, -round(c.score, 9), -round(c.gain, 9))
            ),
        )

    def read(self, record: Record, position: int, most_details: int) -> None:
        self.candidates = record.candidates(position)
        self.average_gain = record.average_gain(position)
        dividing = [
            each for each in self.ranked() if each.split_info or each.standing is Standing.WON
        ]
        self.details = {c.attribute: record.detail(c, position) for c in dividing[:most_details]}


@dataclass(frozen=True)
class Working:
    model: Model
    nodes: list[NodeWork]  # in reading order
    depth_shown: int | None = None  # set if the tree goes deeper


def work_out_gains(
    dataset: Dataset, options: Options, where: Sequence[str] = (), detailed: bool = False
) -> Working:
    """One node's contest, held even if the node is pure."""
    rows, path = rows_where(dataset, where) if where else (np.arange(len(dataset.label)), [])
    dataset = dataset.take(rows) if where else dataset
    options = replace(options, split=settle_split(dataset, options))
    at_root, counts, attributes = rows_at_root(dataset), dataset.class_counts(), dataset.attributes
    stump = grow(at_root, counts, replace(options, max_depth=0))
    model = Model(dataset.schema, stump, options, options.split)
    work = _begin(model, 0, path)
    work.row_numbers = (rows + 1).tolist() if len(rows) <= MOST_ROWS_LISTED else []
    choice = choose(at_root, counts, options, options.least_branch(counts.rows[0]), detailed)
    work.read(Record(choice, attributes, dataset.schema), 0, MOST_CANDIDATES if detailed else 0)
    work.stop = Stop.PURE if len(work.counts) == 1 else None if work.winner else Stop.NO_TEST
    return Working(model, [work])


def work_out_tree(
    dataset: Dataset,
    options: Options,
    where: Sequence[str] = (),
    depth: int | None = None,
    most_nodes: int = MOST_NODES,
    most_details: int | None = None,
) -> Working:
    """The tree's working down to `depth`: by default, as deep as `most_nodes` nodes allow.

    `most_details` is shared among the tests; each shows its best candidates in full.
    """
    asked, options = options, replace(options, split=settle_split(dataset, options))
    rows, path = np.arange(len(dataset.label)), list[str]()
    if where:
        rows, path = rows_where(dataset, where)
        dataset, depth = dataset.take(rows), depth or 0
        if options.max_depth is not None:
            options = replace(options, max_depth=max(options.max_depth - len(path), 0))
    grown = grow_unpruned(dataset, options)
    as_grown = Model(dataset.schema, grown, asked, options.split)
    tree, origin = simplify(grown, dataset, asked)
    model = replace(as_grown, tree=tree)
    if depth is None:
        depth = max(sum(level.stop <= most_nodes for level in tree.levels) - 1, 0)
    depth = min(depth, tree.max_depth)

    works = []
    for node in range(tree.levels[depth].stop):
        work, final = _begin(as_grown, origin.item(node), path), _begin(model, node, path)
        if (work.path, work.counts) != (final.path, final.counts):
            work.raised = Raised(
                final.path, final.counts, None if tree.children(node) else final.majority
            )
        works.append(replace(work, node=node))
    by_origin = {origin.item(work.node): work for work in works}

    n_tests = max(int((grown.feature[list(by_origin)] != LEAF).sum()), 1)
    details_each = int(np.clip((most_details or np.inf) / n_tests, 3, MOST_CANDIDATES))

    def read_records(nodes: Array, choice: Choice) -> None:
        record = Record(choice, dataset.attributes, dataset.schema)
        for position in np.isin(nodes, list(by_origin)).nonzero()[0].tolist():
            by_origin[nodes[position]].read(record, position, details_each)

    # Which nodes are wanted is known only now, and keeping every record would take too much
    # memory. Growth is deterministic, so the top of the tree is grown again under observation.
    top = len(grown.path(max(by_origin)))
    top = top if options.max_depth is None else min(top, options.max_depth)
    grow_unpruned(dataset, replace(options, max_depth=top), read_records)

    verdicts = judge(grown, options.confidence) if options.prune else None
    for node, work in by_origin.items():
        if grown.feature[node] == LEAF:
            work.stop = _why_leaf(work, len(grown.path(node)) - 1, options)
        elif verdicts:
            as_leaf, as_subtree, cut, _ = (each.item(node) for each in verdicts)
            work.pruning = Pruned(as_leaf, as_subtree, cut, grown.leaves_below.item(node))
    if len(rows) <= 100 * MOST_ROWS_LISTED:
        _list_rows(by_origin, grown, dataset, rows)
    in_order = sorted(works, key=lambda work: tree.path(work.node))
    return Working(model, in_order, depth if depth < tree.max_depth else None)


def _begin(model: Model, node: int, path: list[str]) -> NodeWork:
    conditions = [condition.describe(10) for condition in conditions_to(model, node)]
    entropy = model.tree.counts.entropy.item(node)
    return NodeWork(node, path + conditions, model.counts_at(node), entropy, model.class_at(node))


def _why_leaf(work: NodeWork, depth: int, options: Options) -> Stop:
    if len(work.counts) == 1:
        return Stop.PURE
    if work.candidates:
        return Stop.NO_TEST
    return Stop.MAX_DEPTH if depth == options.max_depth else Stop.MIN_SAMPLES_SPLIT


def _list_rows(works: dict[int, NodeWork], tree: Tree, dataset: Dataset, rows: Array) -> None:
    for row, end in zip(rows.tolist(), tree.descend(dataset.cells(tree.tested_columns)).tolist()):
        for node in tree.path(end):
            if node in works and works[node].rows <= MOST_ROWS_LISTED:
                works[node].row_numbers.append(row + 1)
