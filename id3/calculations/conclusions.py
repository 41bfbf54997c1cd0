"""Writes the sentences that say which test was chosen at a node, or why the node is a leaf."""

import math
from collections.abc import Iterator

from id3.calculations.candidates import Candidate
from id3.calculations.results import ManualChoice, NodeCalculation, PruningResult, StopReason
from id3.calculations.step_format import StepFormat, format_list
from id3.core.eligibility import Rejection
from id3.core.gain import TIE_TOLERANCE
from id3.core.search.knapsack import NodeDecision
from id3.data.cells.values import Value
from id3.support.display import show, show_count
from id3.support.errors import plural


def describe_outcome(step: NodeCalculation, style: StepFormat) -> Iterator[str]:
    """Yield paragraphs of text that say which split was chosen at a tree node, or why the node is a
    leaf. `step` is the record of that node's numbers and decision, and `style` holds the formatting
    and learning settings.
    """
    leaf = f"Leaf: {show(step.label)}."
    if step.by_hand:
        comparison = describe_manual_choice(step.by_hand, style)
        yield comparison if step.by_hand.column else f"{leaf} {comparison}"
        return
    if step.winner and not step.stop:
        yield " ".join(_describe_chosen_test(step, step.winner, style))
    if step.pruning:
        yield _describe_pruning(step.pruning, style)
    if step.stop or (step.pruning and step.pruning.is_pruned):
        yield " ".join([leaf, *_explain_stop(step, style), *_explain_class(step, style)])


def describe_manual_choice(choice: ManualChoice, style: StepFormat) -> str:
    """Return text that compares a split or leaf that the user chose by hand with what the algorithm
    would have done at that node. `choice` holds both, and `style` formats the numbers. An example
    is "Wind was chosen by hand, and gains 0.048. ID3 would have chosen Outlook, which gains 0.247."
    """
    if choice.column:
        gain = style.format_number(choice.gain)
        manual = f"{show(choice.column.name)} was chosen by hand, and gains {gain}."
    elif choice.has_wrong_class:
        manual = "This node was made a leaf by hand, but its rows do not give the class written."
    else:
        manual = "This node was made a leaf by hand."

    learner = "The search" if style.options.searches else "ID3"
    alternative = choice.learner_choice
    if alternative is None:
        action = "stopped too" if choice.agrees else "made a leaf here"
        return f"{manual} {learner} would have {action}."
    if choice.agrees:
        return f"{manual} {learner} would have chosen the same."

    test = show(alternative.column.name)
    if alternative.threshold and alternative.threshold.value < math.inf:
        test += " at its best threshold" if style.privacy else f" <= {alternative.threshold}"
    elif alternative.column is choice.column:
        test = f"other branches of {test}"
    if choice.column and abs(alternative.gain - choice.gain) < TIE_TOLERANCE:
        return f"{manual} {learner} would have chosen {test}, which has the same gain."
    alternative_gain = style.format_number(alternative.gain)
    return f"{manual} {learner} would have chosen {test}, which gains {alternative_gain}."


def _describe_chosen_test(
    step: NodeCalculation, winner: Candidate, style: StepFormat
) -> Iterator[str]:
    """Yield sentences that say why the split `winner` was chosen at the tree node whose record is
    `step`. If some categories of its column have no rows at this node, a last sentence says which
    class such a row would get. `style` holds the formatting settings.
    """
    if step.decision:
        yield _describe_lowest_cost(winner, step.decision)
    else:
        yield from _describe_highest_score(step, winner, style)
    if not winner.gain:
        yield "Its gain is zero, but the rows have different classes, so a later split may help."
    if absent_values := _showable_absent_values(step, winner, style):
        yield (
            f"No rows here have {show(winner.column.name)} = {format_list(absent_values, ' or ')}, "
            f"so such an example stops here and gets this node's class, {show(step.label)}."
        )


def _describe_highest_score(
    step: NodeCalculation, winner: Candidate, style: StepFormat
) -> Iterator[str]:
    """Yield a sentence such as "Outlook wins with the highest gain, 0.247." for the split `winner`.
    If other splits at the same tree node (`step`) tie with it, a second text names them. `style`
    formats the numbers, and says whether the score is the gain or the gain ratio.
    """
    restriction = ""
    if style.uses_gain_ratio:
        average = style.format_number(step.average_gain)
        restriction = f", among the attributes with at least the average gain of {average}"
    elif style.options.significance:
        restriction = f", among the attributes with p at most {style.options.significance:g}"
    name = show(winner.column.name)
    score = style.format_number(winner.score)
    yield f"{name} wins with the highest {style.score_name}, {score}{restriction}."
    if tied_names := [each.column.name for each in step.candidates if each.is_tied]:
        yield (
            f"It ties with {format_list(tied_names)}. In a tie, the column that comes first in "
            "the table is chosen."
        )


def _describe_lowest_cost(winner: Candidate, decision: NodeDecision) -> str:
    """Return text that says the split `winner` was chosen because the best subtree below it has the
    lowest cost. A subtree's cost is its errors plus its description length in bits. `decision`
    holds the costs that were compared at this node, including that of making it a leaf.
    """
    cost = next(each.cost for each in decision.subtrees if each.attribute == winner.attribute)
    limit = f" of at most {decision.most_leaves} leaves" if decision.most_leaves else ""
    return (
        f"{show(winner.column.name)} wins: the best tree{limit} under it has the least cost, "
        f"{cost:,.1f}. A leaf would cost {decision.as_leaf:,.1f}."
    )


def _showable_absent_values(
    step: NodeCalculation, winner: Candidate, style: StepFormat
) -> list[Value]:
    """Return a list of the categories of the column split by `winner` that no training row has at
    the tree node `step`. If the settings in `style` hide private details, rare categories are left
    out, and the list is empty unless the final tree really makes this split.
    """
    absent_values = step.details[winner.attribute].absent_values
    privacy = style.privacy
    if privacy is None:
        return absent_values
    if not privacy.is_in_the_tree(step, winner):
        return []  # the list would reveal which values the node's rows do have
    rare_values = privacy.rare_values(winner.attribute)
    return [value for value in absent_values if value not in rare_values]


def _describe_pruning(pruning: PruningResult, style: StepFormat) -> str:
    """Return a sentence that gives a node's errors with and without its split, and says whether
    pruning kept the split. `pruning` holds those numbers and the decision. The options in `style`
    say whether the errors are estimates or were counted on validation rows.
    """
    action = "keeps the split"
    if pruning.is_pruned:
        action = f"replaces the {pruning.n_leaves:,} leaves below this node with one leaf"
    if style.options.prune:
        with_split = style.format_number(pruning.errors_as_subtree)
        without_split = style.format_number(pruning.errors_as_leaf)
        return (
            f"Pruning expects {with_split} errors with this split and {without_split} without it, "
            f"so pruning {action}."
        )
    return (
        f"The validation rows give {plural(pruning.errors_as_subtree, 'error')} with this split "
        f"and {show_count(pruning.errors_as_leaf)} without it, so pruning {action}."
    )


def _explain_stop(step: NodeCalculation, style: StepFormat) -> Iterator[str]:
    """Yield sentences that say why a tree node was not split, such as "The node is pure: all its
    rows have the same class." `step` is the record of the node, and `style` holds the learning
    settings, such as the depth limit.
    """
    plan = style.plan
    obstacles = {candidate.obstacle for candidate in step.candidates}
    if step.stop is StopReason.PURE:
        yield "The node is pure: all its rows have the same class."
    elif step.decision and step.decision.most_leaves == 1:
        yield (
            f"The tree may have only {style.options.max_leaf_nodes} leaves, and splits at other "
            "nodes help more."
        )
    elif step.stop is StopReason.MAX_DEPTH:
        yield f"The node is at the depth limit, {plan.max_depth}."
    elif step.stop is StopReason.MIN_SAMPLES_SPLIT:
        yield f"The node has fewer than the {plan.min_rows_to_split:,.0f} rows that a split needs."
    elif obstacles == {Rejection.ONE_VALUE}:
        yield "No attribute divides the rows, because each attribute has only one value here."
    elif step.decision:
        yield "No further test here helps more than it could by chance."
    elif step.stop:
        yield from _explain_rejections(obstacles, style)


def _explain_rejections(reasons: set[Rejection | None], style: StepFormat) -> Iterator[str]:
    """Yield one sentence for each limit that ruled out splits at a node: the minimum branch size,
    the minimum gain or the significance level. `reasons` is the set of reasons why the splits were
    rejected, and `style` holds the values of the limits.
    """
    options = style.options
    if Rejection.SMALL_BRANCH in reasons:
        min_rows = show_count(max(limit.minimum for limit in style.plan.limits))
        yield f"A split must leave at least {min_rows} rows in each branch."
    if Rejection.LOW_GAIN in reasons:
        after_penalty = " after its penalty" if options.prune else ""
        yield f"No allowed split gains {options.min_gain:g} or more{after_penalty}."
    if Rejection.CHANCE in reasons:
        yield f"No allowed split has p at most {options.significance:g}."


def _explain_class(step: NodeCalculation, style: StepFormat) -> Iterator[str]:
    """Yield one sentence that says why a leaf predicts its class, such as "This is the most common
    class here." Yield nothing if all the leaf's rows have the same class. `step` is the record of
    the leaf, and `style` holds the learning settings, such as the class weights.
    """
    weighted_counts = list(style.apply_class_weights(step.counts).values())
    is_tied = weighted_counts.count(max(weighted_counts)) > 1
    if is_tied and style.options.searches:
        yield "The most common classes are tied, and this class is more likely in the parent node."
    elif is_tied:
        yield "The most common classes are tied, and this class comes first in sorted order."
    elif step.stop is StopReason.PURE:
        return
    elif style.plan.class_weight is not None:
        yield "This class has the largest total weight."
    else:
        yield "This is the most common class here."
