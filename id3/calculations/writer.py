"""Writes the step-by-step calculation of a tree as sentences, formulas and tables."""

from collections.abc import Iterator

from id3.calculations.arithmetic import write_candidates, write_manual_test
from id3.calculations.conclusions import describe_manual_choice, describe_outcome
from id3.calculations.ranking import ranking_notes, ranking_table
from id3.calculations.results import Calculation, ManualChoice, NodeCalculation
from id3.calculations.step_format import StepFormat
from id3.export.document import Block, Heading, Line
from id3.support.display import show
from id3.support.errors import build_message, plural


def write_steps(calculation: Calculation, digits: int = 3) -> list[Block]:
    """Return a list of printable headings, lines and tables that work out the entropy and the
    information gains at each tree node in `calculation`. Numbers have `digits` decimal places. The
    nodes are in the order in which the tree is printed.
    """
    blocks: list[Block] = []
    if calculation.depth_shown is not None:
        blocks.append(Line([_describe_omitted_nodes(calculation)]))
    writer = StepWriter(calculation, digits)
    for step in calculation.nodes:
        blocks += writer.node(step)
    return blocks


class StepWriter:
    """Writes the calculation of each node as headings, sentences, formulas and tables."""

    def __init__(self, calculation: Calculation, digits: int, least_rows: float = 0) -> None:
        """Create a writer that explains the entropy and the gains at each tree node in
        `calculation`, with `digits` decimal places. For privacy, it leaves out details that
        describe fewer than `least_rows` rows.
        """
        self._style = StepFormat(calculation, digits, least_rows)
        self._target = show(calculation.model.schema.target)

    def node(self, step: NodeCalculation, list_rows: bool = True) -> Iterator[Block]:
        """Yield the printable headings, lines and tables that explain one tree node: its entropy,
        the split that was chosen, and the gain of each candidate split. `step` is the record of the
        node's numbers. If `list_rows` is true, a node with at most 30 rows also lists their row
        numbers.
        """
        style = self._style
        yield Heading(" and ".join(step.path) or f"All rows (class column: {self._target})", 1)
        rows = plural(step.rows, "row")
        if list_rows and step.row_numbers:
            rows += f" ({', '.join(map(str, step.row_numbers))})"
        yield Line([f"{rows}: {style.format_counts(step.counts)}"])
        yield Line([style.format_impurity(step.counts)])
        for paragraph in describe_outcome(step, style):
            yield Line([paragraph])

        if step.details or (step.decision and step.decision.subtrees):
            yield ranking_table(step, style)
            for sentence in ranking_notes(step, style):
                yield Line([sentence])

        if step.by_hand and step.by_hand.branches and not step.is_written_as_the_winner:
            yield from write_manual_test(step, step.by_hand, style)
        yield from write_candidates(step, style)

    def verdict_by_hand(self, manual_choice: ManualChoice) -> str:
        """Return text that compares a split or leaf that the user chose by hand with what the
        algorithm would have done at that node. The record `manual_choice` holds both choices.
        """
        return describe_manual_choice(manual_choice, self._style)


def _describe_omitted_nodes(calculation: Calculation) -> str:
    """Return a note that says how many nodes of a deep tree are shown, and how to see more."""
    tree = calculation.model.tree
    return build_message(
        "Only the nodes down to depth {} are shown: {} of {} nodes. The tree has depth {}. To "
        "show more of it, use {depth}.",
        str(calculation.depth_shown),
        f"{len(calculation.nodes):,}",
        f"{tree.node_count:,}",
        str(tree.max_depth),
    )
