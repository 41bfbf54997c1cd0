"""Writes the table that compares the candidate tests at one node, and the notes below it."""

from collections.abc import Iterator, Mapping

from id3.calculations.candidates import Candidate
from id3.calculations.records import MAX_CANDIDATES_SHOWN
from id3.calculations.results import NodeCalculation
from id3.calculations.step_format import StepFormat, format_list
from id3.core.eligibility import Rejection
from id3.core.search.knapsack import SubtreeOption
from id3.export.document import Table
from id3.support.display import abbreviate, show
from id3.support.errors import plural


def ranking_table(step: NodeCalculation, style: StepFormat) -> Table:
    """Return a printable table of the candidate splits at one tree node, best first. Each row has
    an attribute, its information gain and a remark such as "best". `step` is the record of the
    node, and the settings in `style` decide the number format and any further columns, such as the
    gain ratio.
    """
    dividing = [each for each in step.ranked() if each.obstacle is not Rejection.ONE_VALUE]
    shown = dividing[:MAX_CANDIDATES_SHOWN]
    number = style.format_number
    cells_by_heading = {
        "attribute": [abbreviate(show(each.column.name)) for each in shown],
        "gain": [number(each.gain) for each in shown],
    }
    if any(each.penalty for each in shown):
        cells_by_heading["penalty"] = [number(each.penalty) for each in shown]
    if style.uses_gain_ratio:
        cells_by_heading["gain ratio"] = [number(each.penalised_gain_ratio) for each in shown]
    if style.options.significance:
        cells_by_heading["p"] = [number(each.p_value) for each in shown]

    searched_subtrees = step.decision.subtrees if step.decision else []
    subtree_by_attribute = {subtree.attribute: subtree for subtree in searched_subtrees}
    if subtree_by_attribute:
        subtrees = [subtree_by_attribute.get(each.attribute) for each in shown]
        costs = [f"{subtree.cost:,.1f}" if subtree else "" for subtree in subtrees]
        leaves = [f"{subtree.leaves:,}" if subtree else "" for subtree in subtrees]
        cells_by_heading["cost of best tree"] = costs
        cells_by_heading["its leaves"] = leaves

    cells_by_heading[""] = [_remark(each, step, subtree_by_attribute) for each in shown]
    rows = [list(cells_by_heading), *zip(*cells_by_heading.values())]
    return Table(rows, text_columns=(0, len(cells_by_heading) - 1))


def ranking_notes(step: NodeCalculation, style: StepFormat) -> Iterator[str]:
    """Yield the sentences that are printed below the table of candidate splits at one tree node.
    They explain special columns of the table, and say which attributes are not shown. `step` is the
    record of the node, and `style` remembers which explanations were already given, so that they
    are not repeated.
    """
    single_valued = [
        each.column.name for each in step.candidates if each.obstacle is Rejection.ONE_VALUE
    ]
    if single_valued:
        names = format_list(single_valued)
        yield f"An attribute that has only one value here cannot be tested: {names}."
    if any(candidate.penalty for candidate in step.candidates):
        yield from style.only_once(
            "The penalty is subtracted from the gain, because the best of many possible splits "
            "has some gain by chance alone."
        )
    if step.decision:
        yield from style.only_once(
            f"The search tries the few tests with the highest {style.score_name} after the "
            "penalty, and grows the best tree under each test. The cost of a tree is the sum of "
            "its errors and its description length. The description length is the number of bits "
            "that are needed to write down the tests, and the classes of the rows in the leaves."
        )
    n_dividing = sum(candidate.split_info > 0 for candidate in step.candidates)
    n_not_shown = n_dividing - len(step.details)
    if step.details and n_not_shown > 0:
        yield f"The calculation for {plural(n_not_shown, 'weaker attribute')} is not shown."


def _remark(
    candidate: Candidate, step: NodeCalculation, subtree_by_attribute: Mapping[int, SubtreeOption]
) -> str:
    """Return the short remark that is printed beside the split `candidate` in the table for the
    tree node `step`. Examples are "best", "by hand", the reason why the split is not allowed, or
    "". `subtree_by_attribute` maps an attribute's index to the subtree tried below its split, and
    is empty if the learner did not look ahead.
    """
    if step.by_hand:
        remarks = []
        if candidate.column is step.by_hand.column:
            remarks.append("by hand")
        if candidate is step.by_hand.learner_choice:
            remarks.append("best")
        if remarks:
            return ", ".join(remarks)
    if candidate.obstacle:
        return candidate.obstacle.value
    if candidate is step.winner:
        return "best"
    if subtree := subtree_by_attribute.get(candidate.attribute):
        return "" if subtree.beats_chance else "could be chance"
    if candidate.is_tied and not subtree_by_attribute:
        return "tied, but its column comes later"
    return ""
