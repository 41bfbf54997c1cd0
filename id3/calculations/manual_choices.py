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
    """For each tree node that the user specified by hand, compare the user's split or leaf with
    what the algorithm would have chosen. `steps` has one record for each node, and the comparison
    is stored in the record's `by_hand` field. `fitted` is the result of training on `dataset`.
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
    """Find the column that the tree of `searched_model` splits on at node number `searched_node`,
    and return the candidate split on that column from `step`. `step` is the record of the matching
    node in another tree. The result is None if `searched_node` is a leaf.
    """
    if not searched_model.tree.children(searched_node):
        return None
    return step.candidate_for(searched_model.column_at(searched_node))


def _compare_manual_test(
    step: NodeCalculation, model: Model, learner_choice: Candidate | None
) -> ManualChoice:
    """Return a ManualChoice record for a tree node (`step`) whose split in `model` was chosen by
    the user. It has the split's column, gain and branches, and says whether the split has the same
    column and gain as `learner_choice`. That is the split that the algorithm would have chosen, or
    None for a leaf.
    """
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
    """Return a ManualChoice record for a tree node (`step`) that the user made a leaf. It says
    whether the algorithm agrees, which it does if its own split, `learner_choice`, is None. It also
    says whether the user wrote a class that the leaf does not predict. The training result `fitted`
    holds what the user wrote.
    """
    outline_node = fitted.written.get(step.node)
    has_wrong_class = outline_node is not None and outline_node.line.names_another_class(step.label)
    agrees = learner_choice is None
    return ManualChoice(learner_choice, agrees, has_wrong_class=has_wrong_class)


def _match_nodes(tree: Tree, other_tree: Tree) -> dict[int, int]:
    """Return a dictionary from node indices of `tree` to the matching node indices of `other_tree`.
    The two roots match. The children of two matching nodes match if both nodes split on the same
    column and their branches have the same class counts.
    """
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
