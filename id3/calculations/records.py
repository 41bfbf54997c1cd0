"""Calculates the numbers in a gain table, or in the step-by-step calculation of a whole tree.

In this package, a `step` is the NodeCalculation of one node.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from id3.calculations.candidates import CandidateReader
from id3.calculations.manual_choices import add_manual_choices
from id3.calculations.results import Calculation, NodeCalculation, PruningResult, StopReason
from id3.calculations.where import Selection
from id3.core.builder import is_leaf
from id3.core.class_counts import ClassCounts
from id3.core.counting.memory import MemoryRows
from id3.core.counting.nodes import Nodes
from id3.core.options import Options
from id3.core.plan import Plan
from id3.data.columns.raw import LabelledRows
from id3.data.schema import Column, Schema
from id3.data.tables.dataset import Dataset
from id3.model.fit_result import FitResult
from id3.model.fitting import fit, fit_nodes, prepare
from id3.model.model import Model
from id3.model.paths import Paths
from id3.support.arrays import Array
from id3.support.errors import InputError, build_message

# These limits keep the calculation short enough to read. They were chosen by judgement.
MAX_NODES_SHOWN = 60
MAX_CANDIDATES_SHOWN = 60  # at one node
MAX_VALUES_IN_A_CONDITION = 10
_MIN_DETAILS_PER_NODE = 3  # the chosen test, and two others to compare it with
_MAX_ROW_NUMBERS_LISTED = 30


class _StartingPoint(NamedTuple):
    """The node at which a calculation starts: the root, or the node that `where` selects."""

    root: Nodes  # a batch that holds this one node
    plan: Plan  # the learning settings of the whole table
    dataset: Dataset  # only the rows at this node
    path: list[str]  # the conditions that lead to this node, as text


def calculate_gains(
    dataset: Dataset, options: Options, where: Selection | None = None, detailed: bool = False
) -> Calculation:
    """Calculate the information gain of every attribute of `dataset` for a single split, and return
    a Calculation record that has one node. `where` is a selection of the rows to use, or None for
    all rows. If `detailed` is true, the result also has the class counts of each split's branches.
    """
    start = _find_starting_point(dataset, options.without_outline, None, where)
    plan_without_splits = replace(start.plan, max_depth=start.root.depth)
    single_leaf = fit_nodes(start.root, plan_without_splits, dataset.schema, None)
    step = _new_step(single_leaf.model, Paths(single_leaf.model), 0, start.path)
    if len(start.dataset.label) <= _MAX_ROW_NUMBERS_LISTED:
        step.row_numbers = (start.dataset.table_rows + 1).tolist()

    reader = _make_candidate_reader(start.root, single_leaf.plan, dataset.schema)
    _add_candidates(step, reader, position=0, max_details=MAX_CANDIDATES_SHOWN if detailed else 0)
    if len(step.counts) == 1:
        step.stop = StopReason.PURE
    elif not step.winner:
        step.stop = StopReason.NO_TEST
    return Calculation(single_leaf, dataset, [step])


def calculate_tree(
    dataset: Dataset,
    options: Options,
    validation: LabelledRows | None = None,
    where: Selection | None = None,
    depth: int | None = None,
    most_nodes: int = MAX_NODES_SHOWN,
    most_details: int | None = None,
    fitted: FitResult | None = None,
) -> Calculation:
    """Learn a tree from `dataset`, and return a Calculation record with the entropy and the
    attributes' gains at each node. `where` selects the rows of the node to start from, by default
    the root. `depth` is the number of levels to include below that node. By default it is 0 with
    `where`, and otherwise as many as fit in `most_nodes` nodes.

    `validation` holds rows for pruning. `most_details` limits how many candidate tests are
    calculated in full, over all the nodes. `fitted` is the tree of the whole table, if the caller
    already has it.
    """
    if where and (options.searches or options.outline or validation is not None):
        return _calculate_subtree(dataset, options, validation, where, depth or 0)

    if fitted is None:
        start = _find_starting_point(dataset, options, validation, where)
        fitted = fit_nodes(start.root, start.plan, dataset.schema, validation)
        rows_at_start, path_to_start = start.dataset, start.path
    else:
        rows_at_start, path_to_start = dataset.to_learn_from(options), []
    tree = fitted.model.tree
    if depth is None:
        depth = 0 if where else tree.depth_within(most_nodes)
    shown_levels = tree.levels[: depth + 1]
    n_shown = shown_levels[-1].stop  # nodes are numbered level by level
    paths = Paths(fitted.model)
    steps = [_new_step(fitted.model, paths, node, path_to_start) for node in range(n_shown)]

    details_per_node = MAX_CANDIDATES_SHOWN
    if most_details:
        n_tests = sum(1 for step in steps if tree.children(step.node))
        equal_share = most_details // max(n_tests, 1)
        details_per_node = min(max(equal_share, _MIN_DETAILS_PER_NODE), MAX_CANDIDATES_SHOWN)

    _add_search_and_pruning_results(steps, fitted)
    _evaluate_shown_nodes(steps, fitted, rows_at_start, len(path_to_start), details_per_node)
    add_manual_choices(steps, fitted, dataset)
    in_printed_order = sorted(steps, key=lambda step: tree.leaves_before.item(step.node))
    is_whole_tree = len(shown_levels) == len(tree.levels)
    return Calculation(fitted, dataset, in_printed_order, None if is_whole_tree else depth)


def _calculate_subtree(
    dataset: Dataset,
    options: Options,
    validation: LabelledRows | None,
    where: Selection,
    depth: int,
) -> Calculation:
    """Learn a tree from all of `dataset`, and find the node that has exactly the rows in the
    selection `where`. Return a Calculation record with the entropies and gains at that node and
    `depth` levels below it. Raise InputError if there is no such node. `validation` holds rows for
    pruning, or is None.

    A search, an outline or a validation table applies to the whole tree, so a separate tree cannot
    be grown from the selected rows.
    """
    fitted = fit(dataset, options, validation)
    tree = fitted.model.tree
    selected = _selected_rows(dataset, options, where)
    end_nodes = np.unique(tree.descend(selected.cells(tree.tested_columns))).tolist()
    shared_path = set.intersection(*(set(tree.path(node)) for node in end_nodes))
    subtree_root = max(shared_path)  # the deepest node that all the selected rows reach
    if not np.isclose(tree.counts.rows[subtree_root], selected.class_counts().rows.item()):
        raise InputError(
            build_message(
                "No node of the tree has exactly the rows with {}. To see the nodes that the tree "
                "has, leave out {where}.",
                " and ".join(where.path),
            )
        )
    subtree_root_depth = len(shared_path) - 1
    whole = calculate_tree(
        dataset, options, validation, depth=subtree_root_depth + depth, fitted=fitted
    )
    steps = [step for step in whole.nodes if subtree_root in tree.path(step.node)]
    return replace(whole, nodes=steps, depth_shown=None)


def _find_starting_point(
    dataset: Dataset, options: Options, validation: LabelledRows | None, where: Selection | None
) -> _StartingPoint:
    """Return a record of the node at which a step-by-step calculation starts, with its rows, the
    conditions that lead to it, and the learning settings. If `where` is None, the node is the root
    and has all the rows of `dataset`. Otherwise, it has only the rows in the selection `where`.
    """
    if not where:
        root, plan = prepare(dataset, options, validation)
        return _StartingPoint(root, plan, dataset.to_learn_from(options), path=[])

    _, plan = prepare(dataset, options.without_outline, validation)
    if isinstance(options.class_weight, str) and plan.class_weight is not None:
        # "balanced" must balance the classes of the whole table, and not of the selected rows.
        weight_by_class = dict(zip(dataset.schema.classes, plan.class_weight.tolist()))
        plan = replace(plan, options=replace(plan.options, class_weight=weight_by_class))
    selected = _selected_rows(dataset, options, where)
    node_of_row = np.zeros(len(selected.label), np.intp)
    root = _make_node_batch(selected, node_of_row, selected.class_counts(), depth=len(where.path))
    return _StartingPoint(root, plan, selected, where.path)


def _selected_rows(dataset: Dataset, options: Options, where: Selection) -> Dataset:
    """Return a copy of `dataset` with only the rows that are listed in the selection `where`. Rows
    of classes to which `options` give a weight of zero are also left out.
    """
    rows = np.flatnonzero(np.isin(dataset.table_rows, where.table_rows))
    return dataset.take(rows).to_learn_from(options)


def _make_node_batch(
    dataset: Dataset, node_of_row: Array, counts: ClassCounts, depth: int
) -> Nodes:
    """Return a Nodes object, which is the form in which the learner takes several tree nodes of the
    same `depth` and their training rows. `node_of_row` gives the node of each row of `dataset`,
    numbered from 0. `counts` has each node's class counts.
    """

    def rows_of_nodes(nodes: Array) -> MemoryRows:
        """Return an object that holds the training rows that belong to `nodes`, a sorted array of
        node numbers. Each row is labelled with its node's position in that array. The rows come
        from the enclosing function's `dataset` and `node_of_row`.
        """
        rows = np.flatnonzero(np.isin(node_of_row, nodes))
        subset = dataset.take(rows)
        positions = nodes.searchsorted(node_of_row[rows])
        return MemoryRows(
            subset.attributes, subset.codes, subset.label, subset.weight, positions, len(nodes)
        )

    return Nodes(counts, depth, np.arange(len(counts.present)), rows_of_nodes)


def _new_step(model: Model, paths: Paths, node: int, starting_path: list[str]) -> NodeCalculation:
    """Return a new NodeCalculation record for the tree node with index `node`. It has the node's
    class counts, impurity and predicted class, but no candidate splits yet. It also lists the
    conditions that lead to the node: first the strings in `starting_path`, and then the conditions
    from the model's root, which `paths` looks up.
    """
    conditions = [each.describe(MAX_VALUES_IN_A_CONDITION) for each in paths.conditions(node)]
    return NodeCalculation(
        node=node,
        path=starting_path + conditions,
        counts=model.counts_at(node),
        impurity=model.impurity.item(node),
        label=model.class_at(node),
    )


def _add_search_and_pruning_results(steps: list[NodeCalculation], fitted: FitResult) -> None:
    """Copy the reasons for the learner's decisions from the training result `fitted` into `steps`,
    which has one record for each tree node. If the learner compared whole subtrees, their scores go
    in the `decision` field. If it pruned the tree, the errors with and without the node's split go
    in the `pruning` field.
    """
    for step, decision in zip(steps, fitted.decisions or ()):
        step.decision = decision
    if not fitted.verdicts:
        return
    errors_as_leaf, errors_as_subtree, is_pruned, is_kept = fitted.verdicts
    unpruned_tree = fitted.grown
    for step, unpruned_node in zip(steps, np.flatnonzero(is_kept).tolist()):
        if unpruned_tree.children(unpruned_node):
            step.pruning = PruningResult(
                errors_as_leaf=errors_as_leaf.item(unpruned_node),
                errors_as_subtree=errors_as_subtree.item(unpruned_node),
                is_pruned=is_pruned.item(unpruned_node),
                n_leaves=unpruned_tree.leaves_below.item(unpruned_node),
            )


def _evaluate_shown_nodes(
    steps: list[NodeCalculation],
    fitted: FitResult,
    dataset: Dataset,
    start_depth: int,
    max_details: int,
) -> None:
    """Fill in `steps`, the records of the nodes in the top levels of the tree in `fitted`, with
    each node's candidate splits and their gains. `dataset` holds the training rows at the tree's
    root, and `start_depth` is the number of conditions that selected them. At each node, at most
    `max_details` splits also get the class counts of their branches.

    The splits are evaluated a second time, because keeping every evaluation while the tree is
    learned would take as much memory as the rows, at each level.
    """
    tree = fitted.model.tree
    node_of_row = tree.descend(dataset.cells(tree.tested_columns))
    for depth in reversed(range(len(tree.levels))):
        level = tree.levels[depth]
        rows = np.flatnonzero(node_of_row >= level.start)
        if level.stop <= len(steps):
            positions = node_of_row[rows] - level.start
            counts = tree.counts.run(level.start, level.stop)
            nodes = _make_node_batch(dataset.take(rows), positions, counts, start_depth + depth)
            _evaluate_level(steps[level], nodes, fitted, max_details)
            _add_row_numbers(steps[level], positions, dataset.table_rows[rows])
        node_of_row[rows] = tree.parent[node_of_row[rows]]  # move these rows up one level


def _add_row_numbers(steps: list[NodeCalculation], step_of_row: Array, table_rows: Array) -> None:
    """Set `row_numbers` in each of the tree node records `steps` that has at most 30 training rows.
    It lists the node's rows by their numbers in the table, counted from 1. Both arrays have one
    element for each row: `step_of_row` is the index of its node in `steps`, and `table_rows` is its
    index in the table.
    """
    has_few_rows = np.bincount(step_of_row) <= _MAX_ROW_NUMBERS_LISTED
    for position in np.flatnonzero(has_few_rows).tolist():
        steps[position].row_numbers = (table_rows[step_of_row == position] + 1).tolist()


def _evaluate_level(
    steps: list[NodeCalculation], nodes: Nodes, fitted: FitResult, max_details: int
) -> None:
    """Fill in `steps`, the records of the nodes at one depth of the tree in `fitted`. Each record
    gets its node's candidate splits, the reason why the node is a leaf, or both. `nodes` holds the
    same nodes with their training rows. At each node, at most `max_details` splits also get the
    class counts of their branches.
    """
    model = fitted.model
    plan = fitted.plan
    is_stopped = is_leaf(nodes, plan)
    for position in np.flatnonzero(is_stopped).tolist():
        step = steps[position]
        if len(step.counts) == 1:
            step.stop = StopReason.PURE
        elif nodes.depth >= plan.max_depth:
            step.stop = StopReason.MAX_DEPTH
        else:
            step.stop = StopReason.MIN_SAMPLES_SPLIT

    splittable = nodes.without(is_stopped)
    if not splittable:
        return
    reader = _make_candidate_reader(splittable, plan, model.schema)
    for position, position_in_level in enumerate(splittable.child_index):
        step = steps[position_in_level]
        if model.tree.children(step.node):
            _add_candidates(step, reader, position, max_details, model.column_at(step.node))
        elif step.decision:  # the search chose a leaf by its cost, so the gains explain nothing
            _add_candidates(step, reader, position, max_details=0)
            step.winner = None
        else:
            _add_candidates(step, reader, position, max_details)
        step.stop = None if step.winner else StopReason.NO_TEST


def _make_candidate_reader(nodes: Nodes, plan: Plan, schema: Schema) -> CandidateReader:
    """Score the best split on every attribute at each of the tree nodes `nodes`, and return a
    CandidateReader, which gives the results one node at a time. `plan` holds the learning settings,
    and `schema` describes the table's columns.
    """
    attributes = plan.attributes.with_cached_numbers()
    return CandidateReader(nodes, replace(plan, keeps_details=True, attributes=attributes), schema)


def _add_candidates(
    step: NodeCalculation,
    reader: CandidateReader,
    position: int,
    max_details: int,
    tested_column: Column | None = None,
) -> None:
    """Store a tree node's candidate splits, and the chosen one, in the node's record `step`. They
    come from `reader`, in which the node has the index `position`. The chosen split is the one on
    `tested_column`, or the highest-scoring one if that is None. Up to `max_details` splits, the
    chosen one first, also get the class counts of their branches.
    """
    step.candidates = reader.candidates(position)
    step.average_gain = reader.average_gain(position)
    step.winner = step.candidate_for(tested_column) if tested_column else step.best
    dividing = [each for each in step.ranked() if each.split_info or each.is_best]
    winner_first = sorted(dividing, key=lambda each: each is not step.winner)
    for candidate in winner_first[:max_details]:
        step.details[candidate.attribute] = reader.detail(candidate, position)
