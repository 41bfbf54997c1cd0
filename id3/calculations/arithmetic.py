"""Writes the calculation of each candidate test's gain at one node, line by line."""

from collections.abc import Iterator, Sequence

import numpy as np

from id3.calculations.candidates import (
    MAX_BRANCHES_SHOWN,
    Branch,
    Candidate,
    CandidateDetail,
    ReplacedMissingValues,
)
from id3.calculations.formulas import chi_square_terms, entropy_terms
from id3.calculations.records import MAX_VALUES_IN_A_CONDITION
from id3.calculations.results import ManualChoice, NodeCalculation
from id3.calculations.step_format import StepFormat, format_list
from id3.core.splitting.significance import ChiSquare
from id3.export.document import Block, Formula, Fraction, Heading, Line, Term
from id3.support.arrays import Array
from id3.support.display import shorten, show, show_count
from id3.support.errors import plural

_MAX_BRANCH_LABEL_LENGTH = 200  # in characters; chosen by judgement
_ROUNDING_NOTE = (
    "The last digit differs from the subtraction shown, because the numbers are calculated "
    "exactly and rounded only for display."
)


def write_candidates(step: NodeCalculation, style: StepFormat) -> Iterator[Block]:
    """Yield headings and lines of text that work out the information gain of the candidate splits
    at one tree node. `step` is the record of that node's numbers, and `style` holds the formatting
    and privacy settings.

    In a report, the tests that cannot be shown for privacy are only named.
    """
    privacy = style.privacy
    hidden_columns = []
    for attribute, detail in step.details.items():
        candidate = step.candidates[attribute]
        branches = privacy.showable_branches(step, candidate) if privacy else detail.branches
        if branches is None:
            hidden_columns.append(candidate.column.name)
        else:
            yield from _write_candidate(step, candidate, branches, style)
    if privacy and hidden_columns:
        yield Heading("Not shown, for privacy", 2)
        yield _indented(
            "The calculation is left out where a branch may hold fewer than "
            f"{plural(privacy.min_rows, 'row')}: {format_list(hidden_columns)}."
        )


def write_manual_test(
    step: NodeCalculation, manual_choice: ManualChoice, style: StepFormat
) -> Iterator[Block]:
    """Yield a heading and lines of text that work out the information gain of a split that the user
    chose by hand. `manual_choice` holds that split, `step` is the record of its tree node, and
    `style` holds the formatting settings.
    """
    yield Heading("The test as it was written", 2)
    branches = manual_choice.branches[:MAX_BRANCHES_SHOWN]
    n_hidden = len(manual_choice.branches) - len(branches)
    yield from _write_gain(step, branches, n_hidden, manual_choice.gain, style)


def _write_candidate(
    step: NodeCalculation, candidate: Candidate, branches: Sequence[Branch], style: StepFormat
) -> Iterator[Block]:
    """Yield a heading and lines of text that work out the information gain of one candidate split,
    and its gain ratio or chi-square test if the learner uses them. `step` is the record of the tree
    node, `branches` has the class counts of the branches to show, and `style` holds the formatting
    settings.
    """
    detail = step.details[candidate.attribute]
    yield Heading(f"Split on {show(candidate.column.name)}?", 2)
    if detail.replaced_missing:
        yield _indented(_describe_replaced_missing(detail.replaced_missing, style))
    if detail.thresholds and not style.privacy:
        thresholds = _describe_thresholds(detail, style)
        yield _indented(f"{thresholds} The best threshold is {candidate.threshold}:")
    n_hidden = detail.n_branches - len(branches)
    yield from _write_gain(step, branches, n_hidden, candidate.gain, style)
    yield from _write_penalty_and_ratio(step, candidate, branches, style)
    if detail.chi_square:
        yield _write_chi_square(detail.chi_square, [] if n_hidden else branches, style)


def _describe_replaced_missing(replaced_missing: ReplacedMissingValues, style: StepFormat) -> str:
    """Return a sentence such as "The most common value here, Sunny, is used for 2 rows with a
    missing value." `replaced_missing` holds that value and the number of rows. The value is not
    named if the settings in `style` hide private details.
    """
    value = "" if style.privacy else f", {show(replaced_missing.value)},"
    rows = plural(replaced_missing.rows, "row")
    return f"The most common value here{value} is used for {rows} with a missing value."


def _describe_thresholds(detail: CandidateDetail, style: StepFormat) -> str:
    """Return a sentence that lists the best thresholds that were tried for splitting a numeric
    column, each with its information gain. `detail` holds the thresholds and gains, and `style`
    formats the numbers.
    """
    listed = ", ".join(
        f"{threshold} ({style.format_number(gain)})" for threshold, gain in detail.thresholds
    )
    which = "the thresholds"
    if len(detail.thresholds) < detail.n_thresholds:
        which = f"the best {len(detail.thresholds)} of the {detail.n_thresholds:,} thresholds"
    return f"These are {which} that were tried, with their gains: {listed}."


def _write_gain(
    step: NodeCalculation,
    branches: Sequence[Branch],
    n_hidden_branches: int,
    gain: float,
    style: StepFormat,
) -> Iterator[Block]:
    """Yield lines of text that work out a split's information gain: the entropy of each of
    `branches`, their weighted average, and the node's entropy minus that average. `step` is the
    record of the node, and `gain` is the known result. A further `n_hidden_branches` branches are
    mentioned but not shown.

    With another criterion, its impurity takes the place of the entropy.
    """
    node_size = _format_node_size(step, style)
    average_terms: list[Term] = []
    for branch in branches:
        label = shorten(branch.condition.label(MAX_VALUES_IN_A_CONDITION), _MAX_BRANCH_LABEL_LENGTH)
        counts = style.model.named_counts(branch.counts)
        yield _indented(f"{label}: {style.format_counts(counts)}; ", style.format_impurity(counts))

        weighted_counts = _weighted_counts(branch, style)
        share = Fraction(show_count(weighted_counts.sum()), node_size)
        impurity = style.format_number(style.plan.impurity(weighted_counts).item())
        average_terms += ["+", share, "×", impurity]
    if n_hidden_branches:
        yield _indented(f"and {plural(n_hidden_branches, 'more value')}, not shown but counted")
        average_terms += ["+", "…"]

    before = style.format_number(step.impurity)
    after = style.format_number(step.impurity_after(gain))
    shown_gain = style.format_number(gain)
    yield _formula_line("weighted average", "=", *average_terms[1:], "=", after)
    yield _formula_line("gain", "=", before, "-", after, "=", shown_gain)
    if style.format_number(float(before) - float(after)) != shown_gain:
        yield from map(_indented, style.only_once(_ROUNDING_NOTE))


def _write_penalty_and_ratio(
    step: NodeCalculation, candidate: Candidate, branches: Sequence[Branch], style: StepFormat
) -> Iterator[Block]:
    """Yield up to three formula lines for a candidate split at the node `step`. If the split has a
    penalty (a correction for gain that arises by chance), one line subtracts it from the gain. If
    `style` says that the criterion is gain ratio, two lines work out the split information of
    `branches` and the gain ratio.
    """
    penalised_gain = style.format_number(candidate.gain - candidate.penalty)
    if candidate.penalty:
        gain = style.format_number(candidate.gain)
        penalty = style.format_number(candidate.penalty)
        yield _formula_line("gain after the penalty", "=", gain, "-", penalty, "=", penalised_gain)
    if style.uses_gain_ratio:
        node_size = _format_node_size(step, style)
        branch_sizes = [_weighted_counts(branch, style).sum() for branch in branches]
        shares = [Fraction(show_count(size), node_size) for size in branch_sizes]
        split_info = style.format_number(candidate.split_info)
        yield _formula_line("split information", "=", *entropy_terms(shares), "=", split_info)
        ratio = style.format_number(candidate.penalised_gain_ratio)
        yield _formula_line("gain ratio", "=", Fraction(penalised_gain, split_info), "=", ratio)


def _write_chi_square(result: ChiSquare, branches: Sequence[Branch], style: StepFormat) -> Line:
    """Return a printable line with the formula of a split's chi-square statistic, its degrees of
    freedom and its p-value. `result` holds these numbers, and `style` formats them. The terms of
    the sum come from the class counts in `branches`, and are replaced by "…" if `branches` is
    empty.
    """
    terms: list[Term] = ["…"]
    if branches:
        terms = chi_square_terms([branch.counts for branch in branches], style.digits)
    statistic = style.format_number(result.statistic.item())
    degrees = plural(result.freedom.item(), "degree")
    p_value = style.format_number(result.p_value.item())
    smallest_shown = style.format_number(10**-style.digits)
    comparison = f"= {p_value}" if float(p_value) else f"< {smallest_shown}"
    formula = Formula(["chi-square", "=", *terms, "=", statistic])
    return _indented(formula, f", with {degrees} of freedom, so p {comparison}")


def _format_node_size(step: NodeCalculation, style: StepFormat) -> str:
    """Return the number of training rows at a tree node, as text. `step` is the record of the node.
    If the settings in `style` include class weights, each row counts by the weight of its class.
    """
    return show_count(sum(style.apply_class_weights(step.counts).values()))


def _weighted_counts(branch: Branch, style: StepFormat) -> Array:
    """Return an array with the number of rows of each class that occurs in one branch of a split.
    If the settings in `style` include class weights, each number is multiplied by the weight of its
    class.
    """
    counts = style.model.named_counts(branch.counts)
    return np.array(list(style.apply_class_weights(counts).values()))


def _indented(*parts: str | Formula) -> Line:
    """Return an indented line of a document, made of the given text and formulas."""
    return Line(parts, is_item=True)


def _formula_line(*terms: Term) -> Line:
    """Return an indented line of a document that holds one formula made of the given terms."""
    return _indented(Formula(terms))
