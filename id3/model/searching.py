"""Fit a model by searching: grow several tests at each node, and then choose the best tree."""

from collections.abc import Mapping, Sequence
from functools import cache

from id3.core.counting.memory import MemoryRows
from id3.core.counting.nodes import Nodes
from id3.core.driver import grow
from id3.core.fixed_node import FixedNode
from id3.core.fixed_splits import release_useless_splits
from id3.core.grown import GrownNodes
from id3.core.plan import Plan
from id3.core.search.knapsack import Knapsack
from id3.core.search.plan import SearchPlan
from id3.data.schema import Schema
from id3.model.fit_result import FitResult, make_fit_result, make_model
from id3.model.model import Model
from id3.model.outline.nodes import as_outline_node
from id3.model.outline.review import describe_gaps
from id3.support.errors import InputError


def search_best_tree(root: Nodes, plan: Plan, schema: Schema, outline: FixedNode) -> FitResult:
    """Grow several candidate splits at each node from `root`, and choose the best tree among them.
    Return a FitResult that holds the model. The tree starts with the splits that the user wrote in
    `outline`, and obeys the `max_leaf_nodes` option in `plan`.
    """
    candidates, search_plan = _grow_candidates(root, plan, outline)
    knapsack = Knapsack(candidates, search_plan.costs(candidates))
    try:
        choice = knapsack.best(search_plan.options.max_leaf_nodes)
    except InputError as error:
        # The outline has too many leaves, and the extra branch for a gap may be the cause.
        gap_notes = describe_gaps(as_outline_node(outline))
        raise InputError(error.message, *(f" {note}" for note in gap_notes)) from None
    result = make_fit_result(candidates.part(choice.nodes, choice.tests), search_plan, schema)
    return result._replace(decisions=choice.decisions)


def search_each_size(
    root: Nodes, plan: Plan, schema: Schema, outline: FixedNode, sizes: Sequence[int]
) -> list[Model]:
    """Return a list with one Model for each number in `sizes`: the best tree found with at most
    that many leaves. `root` is the node that holds all the training rows, `plan` has the
    settings, and `schema` describes the columns. Every tree starts with the splits that the user
    wrote in `outline`, even if they need more leaves.

    The candidate splits are computed once, and serve all the sizes.
    """
    candidates, search_plan = _grow_candidates(root, plan, outline)
    costs = search_plan.costs(candidates)
    full_depth = int(candidates.depth.max(initial=0)) + 1

    @cache
    def knapsack_to_depth(depth: int) -> Knapsack:
        """Return a Knapsack, the solver that picks the best tree with a given number of leaves from
        the enclosing function's candidate splits. It considers only trees at most `depth` splits
        deep.
        """
        return Knapsack(candidates, costs, depth)

    @cache
    def build_model(
        nodes: tuple[int, ...], tests: tuple[int, ...]
    ) -> tuple[Model, Mapping[int, FixedNode]]:
        """Build a Model from the chosen `nodes` and `tests` (splits), which are indices into the
        enclosing function's `candidates`. Return (the model, a dict from its node numbers to the
        splits that the user prescribed for those nodes).
        """
        chosen = candidates.part(nodes, tests)
        return make_model(chosen, search_plan, schema), chosen.fixed

    leaves_of_the_outline = knapsack_to_depth(full_depth).least_leaves
    models = {}
    # The largest size comes first, because its solution also holds those of the smaller sizes.
    for size in sorted(sizes, reverse=True):
        max_leaves = max(size, leaves_of_the_outline)
        choice = knapsack_to_depth(min(max_leaves - 1, full_depth)).best(max_leaves)
        model, fixed = build_model(choice.nodes, choice.tests)
        if release_useless_splits(model.tree, fixed):
            return search_each_size(root, plan, schema, outline, sizes)
        models[size] = model
    return [models[size] for size in sizes]


def _grow_candidates(root: Nodes, plan: Plan, outline: FixedNode) -> tuple[GrownNodes, SearchPlan]:
    """Grow a tree from `root` that keeps several alternative splits at each node, for a later
    search to choose from. It starts with the splits that the user wrote in `outline`. Return (all
    the nodes and splits that were grown, the search settings derived from `plan`).
    """
    search_plan = SearchPlan.of(plan)
    if isinstance(root.rows, MemoryRows) and search_plan.tests_to_try_at(0) > 1:
        # Row hashes reveal children that hold the same rows, which then need to be grown only once.
        root = Nodes.of(root.rows.with_row_hashes(), root.counts, root.depth)
    return grow(root, search_plan, outline), search_plan
