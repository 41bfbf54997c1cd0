"""Fit a model to an encoded table: plan the growth, and then either grow and prune, or search."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from id3.core.class_counts import ClassCounts
from id3.core.counting.counts import Attributes
from id3.core.counting.memory import MemoryRows
from id3.core.counting.nodes import Nodes
from id3.core.fixed_splits import release_useless_splits
from id3.core.gain import TIE_TOLERANCE
from id3.core.options import Options
from id3.core.plan import Plan, make_plan
from id3.data.classes import weigh_classes
from id3.data.columns.raw import LabelledRows
from id3.data.schema import Schema
from id3.data.tables.dataset import Dataset
from id3.model.cross_validation import (
    Classifier,
    Learner,
    as_classifier,
    cross_validate,
)
from id3.model.fit_result import FitResult, UntestableRootError
from id3.model.folds import DEFAULT_N_FOLDS, make_folds
from id3.model.greedy import grow_and_prune
from id3.model.model import Model
from id3.model.outline.binding import bind_outline
from id3.model.searching import search_best_tree, search_each_size
from id3.support import progress
from id3.support.errors import InputError, build_message


def fit(dataset: Dataset, options: Options, validation: LabelledRows | None = None) -> FitResult:
    """Fit a tree to `dataset`, and return a FitResult, which holds the model and a record of how it
    was grown. If `validation` rows are given, they are used to prune the tree.
    """
    root, plan = prepare(dataset, options, validation)
    return fit_nodes(root, plan, dataset.schema, validation)


def train(dataset: Dataset, options: Options, validation: LabelledRows | None = None) -> Model:
    """Fit a tree to a dataset, prune it with any `validation` rows, and return only the model."""
    return fit(dataset, options, validation).model


def prepare(
    dataset: Dataset, options: Options, validation: LabelledRows | None = None
) -> tuple[Nodes, Plan]:
    """Return (the root node with all the training rows, the Plan of settings for growing the tree).
    If `options.split` is "auto", cross-validation chooses between binary and multiway splits.
    `validation` rows are used only to prune the trees of that cross-validation.
    """
    dataset = dataset.to_learn_from(options)
    counts = dataset.class_counts()
    plan = plan_for(options, dataset.schema, dataset.attributes, counts)
    if options.split == "auto":
        plan = replace(plan, two_way=_prefers_binary_splits(dataset, options, validation))
    node_of_row = np.zeros(len(dataset.label), np.int8)
    rows = MemoryRows(dataset.attributes, dataset.codes, dataset.label, dataset.weight, node_of_row)
    return Nodes.of(rows, counts), plan


def plan_for(options: Options, schema: Schema, attributes: Attributes, root: ClassCounts) -> Plan:
    """Return a Plan, the record of settings for growing one tree. It is worked out from the user's
    `options`, the table's description in `schema` and `attributes`, and `root`, the class counts of
    all the training rows.
    """
    class_weight = None
    if options.class_weight is not None:
        class_rows = root.at_root(attributes.n_classes)
        class_weight = weigh_classes(options.class_weight, schema.classes, class_rows)
    is_time = np.array([bool(schema.columns[index].notation.time) for index in schema.used], bool)
    return make_plan(options, attributes, root, class_weight, is_time)


def fit_nodes(
    root: Nodes, plan: Plan, schema: Schema, validation: LabelledRows | None
) -> FitResult:
    """Fit a tree to the training rows at `root`, using the settings in `plan`. Return a FitResult,
    which holds the model and a record of how it was grown. The rows may be in memory, on disk or in
    Spark. If `validation` rows are given, they are used to prune the tree.
    """
    options = plan.options
    options.refuse_with_search(validation=validation is not None)
    if options.prune and validation is not None:
        message = "{prune} and {validation} are two ways to prune the tree. Use only one of them."
        raise InputError(build_message(message))

    learn = search_best_tree if options.searches else partial(grow_and_prune, validation=validation)
    outline = bind_outline(options, schema)
    result = learn(root, plan, schema, outline)
    if release_useless_splits(result.model.tree, result.fixed):
        # Only the first result knows which lines of the outline were released.
        return learn(root, plan, schema, outline)._replace(notes=result.notes)
    return result


def models_by_size(dataset: Dataset, options: Options, sizes: Sequence[int]) -> list[Model]:
    """Return a list with one fitted Model for each number in `sizes`: the best tree found with at
    most that many leaves. One search over candidate trees serves all the sizes.

    Limits that give the same tree share one Model. A limit below the number of leaves in the
    outline is raised to that number.
    """
    options = replace(options, accurate=True, max_leaf_nodes=max(*sizes, 2))
    root, plan = prepare(dataset, options)
    outline = bind_outline(options, dataset.schema)
    return search_each_size(root, plan, dataset.schema, outline, sizes)


def learner(options: Options, validation: LabelledRows | None = None) -> Learner:
    """Return a function that takes a dataset, fits a tree with `options`, and returns it as a
    Classifier for cross-validation. If `validation` rows are given, they prune each tree.
    """

    def learn(dataset: Dataset) -> Classifier:
        """Fit a tree to one fold's training `dataset` with the enclosing function's `options` and
        `validation` rows, and return it as a Classifier. If the column that the user chose for the
        root cannot split this fold, the tree is fitted without the user's own splits.
        """
        try:
            model = train(dataset, options, validation)
        except UntestableRootError:
            # The fold may lack the rare value that the user's root column separates.
            model = train(dataset, options.without_outline, validation)
        return as_classifier(model)

    return learn


def _prefers_binary_splits(
    dataset: Dataset, options: Options, validation: LabelledRows | None
) -> bool:
    """Return whether to use binary splits instead of multiway splits (one branch for each
    category), judging by a cross-validation of both on `dataset`. If `validation` rows are given,
    they prune each trial tree.

    Binary splits leave more rows in each branch, so they are preferred unless multiway splits are
    more accurate by over one standard error. If every fold is tied, the smaller trees win.
    """
    attributes = dataset.attributes
    categories_per_column = attributes.width[~attributes.is_numeric]
    if not (categories_per_column > 2).any() or len(dataset.label) < 2:
        return False

    # The standard error comes from the spread over the folds, so a large table needs them all too.
    folds = make_folds(dataset, DEFAULT_N_FOLDS, options.random_state)
    results = {}
    for split in "multiway", "binary":
        with progress.stage(f"Trying {split} splits"):
            learn = learner(replace(options, split=split), validation)
            results[split] = cross_validate(dataset, learn, folds)

    by_fold = list(zip(results["multiway"], results["binary"]))
    advantage = np.array([multiway.accuracy - binary.accuracy for multiway, binary in by_fold])
    if not advantage.any():
        return sum(multiway.leaves - binary.leaves for multiway, binary in by_fold) > 0
    standard_error = advantage.std(ddof=1) / len(advantage) ** 0.5
    return advantage.mean() <= standard_error + TIE_TOLERANCE
