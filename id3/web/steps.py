"""Prepares the step-by-step calculation of a tree for a page."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from id3.calculations.records import MAX_NODES_SHOWN, calculate_tree
from id3.calculations.results import Calculation
from id3.calculations.writer import StepWriter
from id3.evaluation.training_job import TrainingJob
from id3.export.document import RENDERERS, Block, Heading, to_html, with_suggestions_formatted
from id3.web import page_limits
from id3.web.suggestions import suggestion_in_words

# The text format of each file in which the calculation can be downloaded.
CALCULATION_FILE_FORMATS = {
    "working.txt": "text",
    "working.md": "markdown",
    "working.tex": "latex",
}


class NodeHtml(NamedTuple):
    """The step-by-step calculation of one node, as pieces of HTML."""

    node: int
    title: str
    summary: str  # The node's class counts, and which split was chosen and why.
    candidates: list[str]  # The arithmetic for each attribute that could be tested.


class ManualDecision(NamedTuple):
    """A node whose test was set by the user, compared with the learner's own choice."""

    node: int
    path: str  # The conditions that lead to the node.
    agrees: bool  # Whether the learner would have done the same.
    verdict: str  # The comparison in words.


def calculate_within_page_limits(job: TrainingJob) -> Calculation:
    """Fit a tree to the table and options in `job`, and return a Calculation: the model, with the
    gains worked out at each node. For a large tree, only the top levels are worked out, to keep the
    web page small.
    """
    fitted = job.fit_result
    is_complete = fitted.model.tree.node_count <= page_limits.MAX_CALCULATED_NODES
    divisor = 1 if is_complete else page_limits.INCOMPLETE_CALCULATION_DIVISOR
    return calculate_tree(
        job.dataset,
        job.options,
        job.validation,
        most_nodes=page_limits.MAX_CALCULATED_NODES // divisor,
        most_details=page_limits.MAX_CALCULATED_CANDIDATES // divisor,
        fitted=fitted,
    )


class PageSteps:
    """The step-by-step calculation of a tree, in the forms that a page shows or offers."""

    def __init__(
        self, calculation: Calculation, digits: int, min_rows: int, lists_row_numbers: bool
    ) -> None:
        """Prepare to show a tree's step-by-step gain calculation on a web page, with `digits`
        decimal places. For privacy, categories with fewer than `min_rows` rows are not named.
        `lists_row_numbers` says whether each node lists the numbers of its training rows.
        """
        self._calculation = calculation
        self._writer = StepWriter(calculation, digits, min_rows)
        self._lists_row_numbers = lists_row_numbers

    @cached_property
    def _blocks_by_node(self) -> list[list[Block]]:
        """Return one list for each tree node whose gains were worked out. It has the headings,
        lines and tables that explain that node's calculation.
        """
        blocks_by_node = []
        for node in self._calculation.nodes:
            blocks = self._writer.node(node, list_rows=self._lists_row_numbers)
            blocks_by_node.append(list(with_suggestions_formatted(blocks, suggestion_in_words)))
        return blocks_by_node

    def nodes_as_html(self) -> Iterator[NodeHtml]:
        """Yield a NodeHtml record for each tree node whose gains were worked out. It has the node's
        index, and HTML for its title, its summary and the arithmetic of each candidate split.
        """
        for node, blocks in zip(self._calculation.nodes, self._blocks_by_node):
            first_section, *candidate_sections = _split_at_headings(blocks)
            yield NodeHtml(
                node=node.node,
                title=to_html(first_section[:1]),
                summary=to_html(first_section[1:]),
                candidates=[to_html(section) for section in candidate_sections],
            )

    @property
    def embedded_files(self) -> dict[str, str]:
        """Return a dict from file name to contents, with the step-by-step gain calculation as text,
        Markdown and LaTeX. An HTML report embeds these files as downloads. The dict is empty for a
        large tree, to keep the report small.
        """
        if self._calculation.model.tree.node_count > MAX_NODES_SHOWN:
            return {}
        blocks = [block for node_blocks in self._blocks_by_node for block in node_blocks]
        return {
            name: RENDERERS[text_format](blocks)
            for name, text_format in CALCULATION_FILE_FORMATS.items()
        }

    @cached_property
    def manual_decisions(self) -> list[ManualDecision]:
        """Return a list with a ManualDecision record for each tree node whose split the user set by
        hand. The record says whether the learning algorithm would have made the same choice.
        """
        return [
            ManualDecision(
                node=node.node,
                path=" and ".join(node.path),
                agrees=node.by_hand.agrees,
                verdict=self._writer.verdict_by_hand(node.by_hand),
            )
            for node in self._calculation.nodes
            if node.by_hand
        ]


def _split_at_headings(blocks: list[Block]) -> list[list[Block]]:
    """Split the blocks of a document into sections, each of which starts with a heading."""
    sections: list[list[Block]] = []
    for block in blocks:
        if isinstance(block, Heading):
            sections.append([])
        sections[-1].append(block)
    return sections
