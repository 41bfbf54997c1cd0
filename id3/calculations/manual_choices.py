"""Compares each node that the user wrote in an outline with what the learner would have done."""

from id3.calculations.candidates import Branch, Candidate
from id3.calculations.results import ManualChoice, NodeCalculation
from id3.core.gain import TIE_TOLERANCE
from id3.core.tree import Tree
from id3.data.tables.dataset import Dataset
from id3.model.condition import condition_into
from id3.model.fit_result import FitResult
from id3.model.fitting import train
from id3.model.model import Model


def add_manual_choices(steps: list[NodeCalculation], fitted: FitResult, dataset: Dataset) -> None:
    """Record, for each node that the user wrote in an outline, what the learner would have done.

    The result is stored in the `by_hand` field of those `steps`.
    """
    manual_steps = [step for step in steps if fitted.is_written(step.node)]
    if not manual_steps:
        return
    model = fitted.model

    # The look-ahead search may pass over the highest gain, so only its own tree shows its choices.
    searched_model = None
    matching_node = {}
    if fitted.decisions:
        searched_model = train(dataset, model.options.without_outline)
        matching_node = _match_nodes(model.tree, searched_model.tree)

    for step in manual_steps:
        learner_choice = step.best
        if searched_model and step.node in matching_node:
            learner_choice = _choice_of_search(step, searched_model, matching_node[step.node])
        if model.tree.children(step.node):
            step.by_hand = _compare_manual_test(step, model, learner_choice)
        else:
            step.by_hand = _compare_manual_leaf(step, fitted, learner_choice)
            step.winner = None


def _choice_of_search(
    step: NodeCalculation, searched_model: Model, searched_node: int
) -> Candidate | None:
    """Return the candidate test in `step` whose column another model tests at `searched_node`.

    The result is None if that node is a leaf.
    """
    if not searched_model.tree.children(searched_node):
        return None
    return step.candidate_for(searched_model.column_at(searched_node))


def _compare_manual_test(
    step: NodeCalculation, model: Model, learner_choice: Candidate | None
) -> ManualChoice:
    """Return the user's own test at a node, and whether the learner would have chosen it too."""
    column = model.column_at(step.node)
    gain = model.gain.item(step.node)
    agrees = (
        learner_choice is not None
        and learner_choice.column is column
        and abs(learner_choice.gain - gain) < TIE_TOLERANCE
    )
    branches = [
        Branch(condition_into(model, child), model.tree.counts.of(child))
        for child in model.tree.children(step.node)
    ]
    return ManualChoice(learner_choice, agrees, column=column, gain=gain, branches=branches)


def _compare_manual_leaf(
    step: NodeCalculation, fitted: FitResult, learner_choice: Candidate | None
) -> ManualChoice:
    """Return a record of whether the learner would also have made a leaf where the user did.

    The record also says whether the user wrote a class that the leaf does not predict.
    """
    outline_node = fitted.written.get(step.node)
    has_wrong_class = outline_node is not None and outline_node.line.names_another_class(step.label)
    agrees = learner_choice is None
    return ManualChoice(learner_choice, agrees, has_wrong_class=has_wrong_class)


def _match_nodes(tree: Tree, other_tree: Tree) -> dict[int, int]:
    """Return a map from nodes of `tree` to the nodes of `other_tree` that the same tests reach."""
    matching_node = {}
    waiting = [(0, 0)]
    while waiting:
        node, other_node = waiting.pop()
        matching_node[node] = other_node
        children = tree.children(node)
        other_children = other_tree.children(other_node)
        counts = [tree.counts.of(child) for child in children]
        other_counts = [other_tree.counts.of(child) for child in other_children]
        if tree.feature[node] == other_tree.feature[other_node] and counts == other_counts:
            waiting += zip(children, other_children)
    return matching_node
