"""From rows to a model: settle the kind of split, grow, and then search or prune."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from id3.core.counting.counts import Attributes
from id3.core.counting.memory import MemoryRows
from id3.core.counting.nodes import Nodes
from id3.core.driver import GrownNodes, grow
from id3.core.fixed_node import FixedNode
from id3.core.fixed_splits import release_useless_splits
from id3.core.gain import TIE_TOLERANCE
from id3.core.options import Options
from id3.core.plan import Plan, make_plan
from id3.core.pruning import (
    HeldOutRows,
    PruningDecisions,
    pessimistic_decisions,
    prune,
    reduced_error_decisions,
)
from id3.core.search.knapsack import Knapsack, NodeDecision
from id3.core.search.objective import SearchPlan
from id3.core.tree import ClassCounts, Tree
from id3.data.classes import weigh_classes
from id3.data.columns.raw import LabelledRows
from id3.data.schema import Schema
from id3.data.tables.dataset import Dataset
from id3.model.cross_validation import (
    Classifier,
    Learner,
    as_classifier,
    check_known_classes,
    class_codes,
    cross_validate,
    make_folds,
)
from id3.model.model import Model
from id3.model.outline.binding import OutlineNode, bind_outline, with_line
from id3.model.outline.review import review_outline
from id3.model.predictor import predict
from id3.support import progress
from id3.support.errors import InputError, Suggestion, build_message, quote


class _RootUntestable(InputError):
    pass


class FitResult(NamedTuple):
    """A model, and the reasons for its size that the worked steps give."""

    model: Model
    plan: Plan
    grown: Tree  # before pruning
    fixed: dict[int, FixedNode]  # what the outline fixes about the model's nodes
    notes: list[str]  # on the parts of the outline that these rows cannot follow
    verdicts: PruningDecisions | None = None
    decisions: list[NodeDecision] | None = None

    @property
    def written(self) -> dict[int, OutlineNode]:
        """The outline's node, with its line, for each of the model's nodes that has one."""
        return {node: with_line(each) for node, each in self.fixed.items()}

    def is_written(self, node: int) -> bool:
        """Whether the outline, and not the learner, chose this node's test or made it a leaf."""
        tree = self.model.tree
        if (written := self.fixed.get(node)) is None:
            above = self.fixed.get(tree.parent.item(node))
            return above is not None and above.stops
        return written.is_leaf or (written.attribute is not None and bool(tree.children(node)))


def train(dataset: Dataset, options: Options, validation: LabelledRows | None = None) -> Model:
    """The model that these rows and options give. `validation` rows are used to prune it."""
    return fit(dataset, options, validation).model


def fit(dataset: Dataset, options: Options, validation: LabelledRows | None = None) -> FitResult:
    root, plan = prepare(dataset, options, validation)
    return fit_nodes(root, plan, dataset.schema, validation)


def prepare(
    dataset: Dataset, options: Options, validation: LabelledRows | None = None
) -> tuple[Nodes, Plan]:
    """The root with its rows, and the plan for growing from it."""
    dataset = dataset.to_learn_from(options)
    counts = dataset.class_counts()
    plan = plan_for(options, dataset.schema, dataset.attributes, counts)
    if options.split == "auto":
        plan = replace(plan, two_way=_groups_do_better(dataset, options, validation))
    node = np.zeros(len(dataset.label), np.int8)
    rows = MemoryRows(dataset.attributes, dataset.codes, dataset.label, dataset.weight, node)
    return Nodes.of(rows, counts), plan


def plan_for(options: Options, schema: Schema, attributes: Attributes, root: ClassCounts) -> Plan:
    """Return the plan for growing a tree on a table whose class counts are `root`."""
    class_weight = None
    if options.class_weight is not None:
        class_rows = root.at_root(attributes.n_classes)
        class_weight = weigh_classes(options.class_weight, schema.classes, class_rows)
    is_time = np.array([bool(schema.columns[index].notation.time) for index in schema.used], bool)
    return make_plan(options, attributes, root, class_weight, is_time)


def fit_nodes(
    root: Nodes, plan: Plan, schema: Schema, validation: LabelledRows | None
) -> FitResult:
    """The same, for rows that may be held anywhere."""
    options = plan.options
    options.refuse_with_search(validation=validation is not None)
    if options.prune and validation is not None:
        raise InputError(build_message("{prune} and {validation} both prune. Choose one."))
    learn = _search if options.searches else partial(_grow_and_prune, validation=validation)
    outline = bind_outline(options, schema)
    fitted = learn(root, plan, schema, outline)
    if release_useless_splits(fitted.model.tree, fitted.fixed):
        return learn(root, plan, schema, outline)._replace(notes=fitted.notes)
    return fitted


def _grow_and_prune(
    root: Nodes, plan: Plan, schema: Schema, outline: OutlineNode, validation: LabelledRows | None
) -> FitResult:
    grown = _as_fit(grow(root, plan, outline), plan, schema)
    tests_written = [node for node, each in grown.fixed.items() if each.attribute is not None]
    if validation is not None:
        verdicts = reduced_error_decisions(
            grown.grown, grown.model.label, _held_out(grown.model, validation), tests_written
        )
    elif plan.options.prune:
        verdicts = pessimistic_decisions(
            grown.grown, plan.class_weight, plan.options.confidence, tests_written
        )
    else:
        return grown
    number = verdicts.kept.cumsum() - 1
    return grown._replace(
        model=replace(grown.model, tree=prune(grown.grown, verdicts)),
        fixed={number.item(node): each for node, each in grown.fixed.items()},
        verdicts=verdicts,
    )


def _held_out(model: Model, rows: LabelledRows) -> HeldOutRows:
    """Send validation rows down the tree, and return them in the form that pruning takes."""
    label, classes = class_codes(rows.labels, model.schema.classes)
    check_known_classes(label, classes, model.schema.classes)
    node = predict(model, rows.frame).node
    cost = np.ones(len(node)) if rows.weight is None else rows.weight
    if model.class_weight is not None:
        cost = cost * np.append(model.class_weight, np.ones(len(classes)))[label]
    return HeldOutRows(node, label, cost)


def _search(root: Nodes, plan: Plan, schema: Schema, outline: OutlineNode) -> FitResult:
    growth, plan = _look_ahead(root, plan, outline)
    choice = Knapsack(growth, plan.costs(growth)).best(plan.options.max_leaf_nodes)
    fitted = _as_fit(growth.part(choice.nodes, choice.tests), plan, schema)
    return fitted._replace(decisions=choice.decisions)


def models_by_size(dataset: Dataset, options: Options, sizes: Sequence[int]) -> list[Model]:
    """The tree that each of these caps on the leaves gives, all from one search.

    Sizes that give one tree share its Model. One that the outline exceeds gets the outline's own.
    """
    options = replace(options, accurate=True, max_leaf_nodes=max(*sizes, 2))
    root, plan = prepare(dataset, options)
    return _search_each_size(
        root, plan, dataset.schema, bind_outline(options, dataset.schema), sizes
    )


def _search_each_size(
    root: Nodes, greedy: Plan, schema: Schema, outline: OutlineNode, sizes: Sequence[int]
) -> list[Model]:
    growth, plan = _look_ahead(root, greedy, outline)
    knapsack_to = cache(partial(Knapsack, growth, plan.costs(growth)))
    depth = int(growth.depth.max(initial=0)) + 1
    least = knapsack_to(depth).least_leaves

    @cache
    def model_and_written(
        nodes: tuple[int, ...], tests: tuple[int, ...]
    ) -> tuple[Model, Mapping[int, FixedNode]]:
        part = growth.part(nodes, tests)
        return _model_of(part, plan, schema), part.fixed

    models = {}
    for size in sorted(sizes, reverse=True):  # as a knapsack that is filled serves smaller sizes
        cap = max(size, least)
        choice = knapsack_to(min(cap - 1, depth)).best(cap)
        model, written = model_and_written(choice.nodes, choice.tests)
        if release_useless_splits(model.tree, written):
            return _search_each_size(root, greedy, schema, outline, sizes)
        models[size] = model
    return [models[size] for size in sizes]


def _look_ahead(root: Nodes, greedy: Plan, outline: OutlineNode) -> tuple[GrownNodes, SearchPlan]:
    """Grow several tests at each node. Children that hold the same rows need be grown once."""
    plan = SearchPlan.of(greedy)
    if isinstance(root.rows, MemoryRows) and plan.width_at(0) > 1:
        root = Nodes.of(root.rows.tagged(), root.counts, root.depth)
    return grow(root, plan, outline), plan


def _as_fit(growth: GrownNodes, plan: Plan, schema: Schema) -> FitResult:
    model = _model_of(growth, plan, schema)
    asked = growth.fixed[0].attribute
    if asked is not None and model.tree.node_count == 1:
        raise _RootUntestable(
            Suggestion("outline" if plan.options.outline else "root"),
            f": {quote(schema.column_of(asked).name)} cannot be tested first. The rows are of one "
            "class, or it does not divide them within the limits that you set.",
        )
    fitted = FitResult(model, plan, model.tree, growth.fixed, [])
    return fitted._replace(notes=review_outline(model, fitted.written))


def _model_of(growth: GrownNodes, plan: Plan, schema: Schema) -> Model:
    split = "binary" if plan.two_way else "multiway"
    return Model(schema, growth.tree(plan), plan.options, split)


def learner(options: Options, validation: LabelledRows | None = None) -> Learner:
    """ID3 with these options, as cross-validation takes it."""

    def learn(dataset: Dataset) -> Classifier:
        try:
            return as_classifier(train(dataset, options, validation))
        except _RootUntestable:  # a fold may lack the rare value that the root divides by
            return as_classifier(train(dataset, options.without_outline, validation))

    return learn


def _groups_do_better(dataset: Dataset, options: Options, validation: LabelledRows | None) -> bool:
    """What split="auto" comes to, by cross-validation."""
    attributes = dataset.attributes
    if not (attributes.width[~attributes.is_numeric] > 2).any() or len(dataset.label) < 2:
        return False
    folds = make_folds(dataset, seed=options.random_state)
    trials = []
    for split in "multiway", "binary":
        with progress.stage(f"Trying {split} splits"):
            learn = learner(replace(options, split=split), validation)
            trials.append(cross_validate(dataset, learn, folds))
    lead = np.array([a.accuracy - b.accuracy for a, b in zip(*trials)])
    if not lead.any():
        return sum(a.leaves - b.leaves for a, b in zip(*trials)) > 0
    # Groups are the safer bet, as they spread the rows less thinly, so a narrow lead is not enough.
    return lead.mean() <= lead.std(ddof=1) / len(lead) ** 0.5 + TIE_TOLERANCE
