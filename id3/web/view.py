"""Everything that a page shows about a table and its tree. The figures all come from reports/."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from id3.conditions import conditions_to
from id3.export.folding import SMALL_TREE
from id3.export.rules import list_rules
from id3.gain import entropy
from id3.options import Options
from id3.reports import expectation
from id3.reports.candidates import Candidate
from id3.reports.document import Block, Heading, to_html, with_cures_spelt
from id3.reports.segments import Segment, find_segments
from id3.reports.steps import Writer
from id3.reports.summary import column_notes
from id3.reports.working import MOST_NODES, Working, work_out_gains, work_out_tree
from id3.schema import Column
from id3.support import progress
from id3.support.display import show
from id3.support.errors import Cure, Message, plural
from id3.tables.dataset import Dataset, TrainingTable
from id3.tables.notes import SafeNote
from id3.tables.raw import LabelledRows
from id3.web.controls import CONTROLS, Display, in_words
from id3.web.outline import Drawing, draw_top, tree_as_data
from id3.web.wording import plainly

NODES_WORKED, RULES_LISTED, NODES_HELD = 1500, 2000, 100_000  # the most on a page
_CANDIDATES_WORKED = 2500
_ROWS_IN_AN_EXERCISE = 200
_GROUPS_IN_THE_FINDINGS = 3
_SEGMENTS_OF_A_CUT_LIST = 100
_VALUES_IN_A_CONDITION = 12


class Worked(NamedTuple):
    """One node's working, as HTML."""

    node: int
    title: str
    verdict: str
    candidates: list[str]


class View:
    """A tree learned from a table, and each part of its page."""

    def __init__(
        self,
        table: TrainingTable,
        options: Options,
        display: Display,
        validation: LabelledRows | None = None,
    ) -> None:
        self.table, self.dataset = table, table.encode(options)
        self.options, self.digits, self.validation = options, display.digits, validation
        self._working = _working_for_a_page(self.dataset, options, validation)
        self.model = model = self._working.model
        rarest = model.schema.classes[model.rarest]
        self._positive = display.positive
        positive = rarest if display.positive is None else display.positive
        self.segments = find_segments(model, positive, _VALUES_IN_A_CONDITION)
        self.positive = model.positive_label(positive)
        self.majority = model.schema.classes[model.commonest]
        self.matter = expectation.columns_that_matter(model)
        self.expected = expectation.expect(table, self.dataset, options, validation)
        progress.report("Writing the page")

    @property
    def is_exercise(self) -> bool:
        """Whether the reader is likelier a student, who came for the arithmetic."""
        is_small = len(self.dataset.label) <= _ROWS_IN_AN_EXERCISE
        return is_small and not self.options.searches and self.model.tree.node_count <= MOST_NODES

    @property
    def warning(self) -> str | None:
        """Why the tree is of little use, if it is."""
        expected = self.expected
        if not self.matter:
            return expectation.why_one_leaf(self.model)
        if expected and expected.accuracy < expected.majority_accuracy:
            return expectation.why_worse_than_guessing(self.model, expected)
        return None

    @property
    def top_groups(self) -> list[Segment]:
        """The segments with the highest rates, largest first."""
        above = (each for each in self.segments.segments if each.lift > 1)
        highest = sorted(above, key=lambda each: -each.rate)[:_GROUPS_IN_THE_FINDINGS]
        return sorted(highest, key=lambda each: -each.rows)

    def describe(self, group: Segment) -> list[tuple[str, str]]:
        """Each column that picks out the group, and what must be true of it."""
        conditions = conditions_to(self.model, group.node)
        return [(show(each.column.name), plainly(each)) for each in conditions]

    @property
    def listed_segments(self) -> list[Segment]:
        every = self.segments.segments
        return every if len(every) <= RULES_LISTED else every[:_SEGMENTS_OF_A_CUT_LIST]

    @cached_property
    def gains(self) -> list[Candidate]:
        """Each attribute's contest for the root, by gain."""
        root = self._working.nodes[0]
        if not root.candidates:  # it stopped before any contest
            root = work_out_gains(self.dataset, self.options).nodes[0]
        return sorted(root.ranked(), key=lambda each: -round(each.gain, 9))

    @property
    def in_bits(self) -> bool:
        return self._working.plan.impurity is entropy

    @cached_property
    def drawing(self) -> Drawing:
        asked = None if self._positive is None else self.positive
        return draw_top(self.model, self.digits, not self.is_exercise, asked)

    @property
    def data(self) -> dict[str, Any]:
        tree = self.model.tree
        return tree_as_data(self.model, tree.levels[tree.depth_within(NODES_HELD)].stop)

    @property
    def opens_whole(self) -> bool:
        """Whether the outline is short enough to open all at once."""
        return self.model.tree.n_leaves <= RULES_LISTED

    @cached_property
    def rules(self) -> tuple[list[str], list[str]]:
        return list_rules(self.model) if self.model.tree.n_leaves <= RULES_LISTED else ([], [])

    def workings(self, list_rows: bool) -> Iterator[Worked]:
        writer = Writer(self._working, self.digits)
        for work in self._working.nodes:
            parts: list[list[Block]] = []
            for block in with_cures_spelt(writer.node(work, list_rows=list_rows), in_words):
                if isinstance(block, Heading):
                    parts.append([])
                parts[-1].append(block)
            (title, *verdict), *candidates = parts
            yield Worked(work.node, to_html([title]), to_html(verdict), [*map(to_html, candidates)])

    @property
    def settings(self) -> list[str]:
        """How the tree was grown, where that is not the textbook's way."""
        chosen = (
            (CONTROLS[option], getattr(self.options, option)) for option in Options.declared()
        )
        return [each.describe(value) for each, value in chosen if value != each.declared.default]

    @property
    def untested(self) -> list[Column]:
        columns = self.model.schema.columns
        return [each for each in columns if not each.left_out and each.name not in self.matter]

    @property
    def notes_for_reader(self) -> list[str]:
        """Other notes may quote cells, or tell the sender what to change."""
        notes = *self.table.notes, *self.dataset.notes
        return [note for note in notes if isinstance(note, SafeNote) and not note.cures]

    @property
    def cut(self) -> str | None:
        """What the page leaves out of a tree that is too large for it."""
        tree, worked = self.model.tree, self._working.depth_shown
        if worked is None:
            return None
        losses = [f"the working stops at depth {worked}"]
        if tree.n_leaves > RULES_LISTED:
            losses.append(f"it lists {_SEGMENTS_OF_A_CUT_LIST} of the segments, and no rules")
        if tree.node_count > NODES_HELD:
            held = tree.depth_within(NODES_HELD)
            losses.append(f"the outline and classifying by hand stop at depth {held}")
        size = f"{plural(tree.node_count, 'node')} and goes to depth {tree.max_depth}"
        return f"The tree has {size}, so the page is cut: {'; '.join(losses)}."

    def notes_for_sender(self) -> Iterator[str]:
        yield from self.dataset.notes
        yield from column_notes(self.model.schema, self.options)
        if self.warning and not self.is_exercise:
            yield self.warning
        if (leaves := self.model.tree.n_leaves) > SMALL_TREE:
            size = self.cut or f"The tree has {leaves:,} leaves, so the picture shows only its top."
            yield Message(
                size, " For one that is easy to read, use ", Cure("max_leaf_nodes", 8), "."
            )
        if self._positive is None and len(self.model.schema.classes) > 2 and not self.is_exercise:
            rarest = f"The groups are ranked by their rate of {show(self.segments.positive)}"
            yield Message(rarest, ", the rarest class. Name another with ", Cure("positive"), ".")


def _working_for_a_page(
    dataset: Dataset, options: Options, validation: LabelledRows | None
) -> Working:
    working = work_out_tree(
        dataset, options, validation, most_nodes=NODES_WORKED, most_details=_CANDIDATES_WORKED
    )
    if working.depth_shown is None:
        return working
    # Since it cannot be whole, it may as well be light enough to send by mail.
    tree = working.model.tree
    depth = tree.depth_within(NODES_WORKED // 3)
    nodes = [work for work in working.nodes if work.node < tree.levels[depth].stop]
    return replace(working, nodes=nodes, depth_shown=depth)
