"""From rows to a model: settle the kind of split, grow, and then search or prune."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from id3.counting.memory import MemoryRows
from id3.counting.nodes import Nodes
from id3.gain import TIE
from id3.model import Model
from id3.options import Options
from id3.schema import Schema
from id3.splitting.plan import Plan, plan_for
from id3.support import progress
from id3.support.errors import Cure, InputError, quote
from id3.tables.dataset import Dataset
from id3.tables.raw import LabelledRows
from id3.training.growth import grow
from id3.training.pruning import Verdicts, judge_on_rows, judge_pessimistically, prune
from id3.training.search import SMOOTHING, Decision, search
from id3.training.validation import Classifier, Learner, as_classifier, cross_validate, deal
from id3.tree import Tree


class _RootUntestable(InputError):
    pass


class Fit(NamedTuple):
    """A model, and the reasons for its size that the worked steps give."""

    model: Model
    plan: Plan
    grown: Tree  # before pruning
    verdicts: Verdicts | None = None
    decisions: list[Decision] | None = None


def train(dataset: Dataset, options: Options, validation: LabelledRows | None = None) -> Model:
    """The model that these rows and options give. `validation` rows are used to prune it."""
    return fit(dataset, options, validation).model


def fit(dataset: Dataset, options: Options, validation: LabelledRows | None = None) -> Fit:
    root, plan = prepare(dataset, options, validation)
    return fit_nodes(root, dataset.schema, plan, validation)


def prepare(
    dataset: Dataset, options: Options, validation: LabelledRows | None = None
) -> tuple[Nodes, Plan]:
    """The root with its rows, and the plan for growing from it."""
    dataset = dataset.to_learn_from(options)
    counts = dataset.class_counts()
    plan = plan_for(options, dataset.schema, dataset.attributes, counts)
    if options.split == "auto":
        plan = replace(plan, two_way=_groups_do_better(dataset, options, validation))
    node, tag = np.zeros(len(dataset.label), np.int8), None
    if plan.width_at(0) > 1:
        tag = np.random.default_rng(0).integers(0, 2**64, len(node), np.uint64)
    rows = MemoryRows(
        dataset.attributes, dataset.codes, dataset.label, dataset.weight, node, 1, tag
    )
    return Nodes.of(rows, counts), plan


def fit_nodes(root: Nodes, schema: Schema, plan: Plan, validation: LabelledRows | None) -> Fit:
    """The same, for rows that may be held anywhere."""
    options, split = plan.options, "binary" if plan.two_way else "multiway"
    options.refuse_with_search(validation=validation is not None)
    if options.prune and validation is not None:
        raise InputError(Cure("prune"), " and ", Cure("validation"), " both prune. Choose one.")

    growth = grow(root, plan)
    if plan.root is not None and not len(growth.node):
        name = quote(schema.names[plan.attributes.column[plan.root]])
        raise _RootUntestable(
            Cure("root"),
            f": {name} cannot be tested first. The rows are of one class, or it does "
            "not divide them within the limits that you set.",
        )
    if options.searches:
        growth, decisions = search(growth, plan)
        tree = growth.tree(plan.attributes)
        return Fit(Model(schema, tree, options, split, SMOOTHING), plan, tree, None, decisions)

    model = Model(schema, growth.tree(plan.attributes), options, split)
    if validation is not None:
        verdicts = judge_on_rows(model, validation)
    elif options.prune:
        verdicts = judge_pessimistically(model, plan.class_weight)
    else:
        return Fit(model, plan, model.tree)
    return Fit(replace(model, tree=prune(model.tree, verdicts)), plan, model.tree, verdicts)


def learner(options: Options, validation: LabelledRows | None = None) -> Learner:
    """ID3 with these options, as cross-validation takes it."""

    def learn(dataset: Dataset) -> Classifier:
        try:
            return as_classifier(train(dataset, options, validation))
        except _RootUntestable:  # a fold may lack the rare value that the root divides by
            return as_classifier(train(dataset, replace(options, root=None), validation))

    return learn


def _groups_do_better(dataset: Dataset, options: Options, validation: LabelledRows | None) -> bool:
    """What split="auto" comes to, by cross-validation."""
    attributes = dataset.attributes
    if not (attributes.width[~attributes.is_numeric] > 2).any() or len(dataset.label) < 2:
        return False
    folds, trials = deal(dataset, as_repeats=True), []
    for split in "multiway", "binary":
        with progress.stage(f"Trying {split} splits"):
            learn = learner(replace(options, split=split), validation)
            trials.append(cross_validate(dataset, learn, folds))
    lead = np.array([a.accuracy - b.accuracy for a, b in zip(*trials)])
    if not lead.any():
        return sum(a.leaves - b.leaves for a, b in zip(*trials)) > 0
    # Groups are the safer bet, as they spread the rows less thinly, so a narrow lead is not enough.
    return lead.mean() <= lead.std(ddof=1) / len(lead) ** 0.5 + TIE
