"""Everything that a page shows about a table and its tree. The figures all come from reports/."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

from id3.calculations.candidates import Candidate
from id3.calculations.records import (
    MOST_NODES,
    Calculation,
    NodeCalculation,
    calculate_gains,
    calculate_tree,
)
from id3.calculations.writer import StepWriter
from id3.core.gain import entropy
from id3.core.options import Options
from id3.data.cells.values import Value
from id3.data.schema import Column
from id3.data.tables.weights import LINES_IN_AN_EXERCISE
from id3.evaluation.training_job import CrossValidation, TrainingJob, cross_validate_job
from id3.export.collapsing import SMALL_TREE
from id3.export.document import RENDERERS, Block, Heading, to_html, with_suggestions_formatted
from id3.export.graphviz import names_of_classes
from id3.export.text import list_rules
from id3.model.fitting import fit
from id3.model.model import Model, without_unused_values
from id3.support.display import show, show_percent
from id3.support.errors import ShareableNote, build_message, plural
from id3.web.controls import CONTROLS, Display, in_words
from id3.web.findings import FEWEST_ROWS, Findings, count_rows
from id3.web.shown_tree import Drawing, choices_as_data, draw_top, tree_as_data

# Limits on how much one page holds.
NODES_WORKED = 1500
RULES_LISTED = 2000
NODES_HELD = 100_000
_CANDIDATES_WORKED = 2500
_ROWS_OF_A_STUDENT = 200
_SEGMENTS_OF_A_CUT_LIST = 100

WORKING_FILES = {"working.txt": "text", "working.md": "markdown", "working.tex": "latex"}


class Worked(NamedTuple):
    """The step-by-step calculation of one node, as HTML."""

    node: int
    title: str
    verdict: str
    candidates: list[str]


class StepByHand(NamedTuple):
    node: int
    place: str
    agrees: bool  # with what the learner would have done
    verdict: str


class View:
    """A tree learned from a table, and each part of its page."""

    def __init__(self, job: TrainingJob, display: Display, is_report: bool = False) -> None:
        self.job = job
        self.display = display
        self.is_report = is_report
        self.calculation = _working_for_a_page(job)
        self.named_class = self._find_class(display.positive)
        names = self._names_of_classes()
        if names != list(map(show, self.model.schema.classes)):
            self.calculation = _with_classes_called(names, self.calculation)

    @property
    def model(self) -> Model:
        return self.calculation.model

    def _find_class(self, named: str | None) -> int | None:
        """Return the position of the named class, which may be spelt as the page shows it."""
        shown = {show(each): each for each in self.model.schema.classes}
        return None if named is None else self.model.positive_label(shown.get(named, named))

    def _names_of_classes(self) -> list[str]:
        """Return the classes' names for the page.

        Among more than two classes, a rare class is not named unless the tree predicts it.
        """
        names = list(names_of_classes(self.model, self.display.class_names).values())
        if len(names) <= 2:
            return names
        rows = count_rows(self.job.dataset, self.job.dataset.label, len(names))
        rare = set((rows < self.least_rows).nonzero()[0].tolist())
        unneeded = rare - {*self.model.label.tolist(), self.named_class}
        for number, label in enumerate(sorted(unneeded), 1):
            names[label] = f"rare class #{number}"
        return names

    @property
    def is_exercise(self) -> bool:
        """Whether this looks like a student's exercise, so that the arithmetic comes first."""
        is_small = len(self.job.dataset.label) <= _ROWS_OF_A_STUDENT
        is_short = self.model.tree.node_count <= MOST_NODES
        return is_small and is_short and not self.job.options.searches

    @property
    def least_rows(self) -> int:
        """How many rows must hold a value that the tree does not test, for the page to name it."""
        asked = self.job.options.min_samples_leaf
        if not isinstance(asked, Integral):
            asked = asked * self.model.tree.counts.rows.item(0)
        is_by_pencil = self.is_exercise and len(self.job.dataset.label) <= LINES_IN_AN_EXERCISE
        if not self.is_report or (is_by_pencil and asked < FEWEST_ROWS):
            return 0
        return max(FEWEST_ROWS, math.ceil(asked))

    @cached_property
    def findings(self) -> Findings:
        # Without a limit on the leaves, the calculator asks for the curve in a later request.
        has_limit = bool(self.job.options.max_leaf_nodes)
        with_curve = has_limit or (self.is_report and not self.is_exercise)
        return Findings(self.job, self.model, self.named_class, self.least_rows, with_curve)

    @property
    def segments_listed(self) -> int:
        return RULES_LISTED if self.opens_whole else _SEGMENTS_OF_A_CUT_LIST

    @cached_property
    def gains(self) -> list[Candidate]:
        """The candidates for the root, with the highest gain first."""
        root = self.calculation.nodes[0]
        if not root.candidates:  # the root became a leaf before any gain was computed
            root = calculate_gains(self.job.dataset, self.job.options).nodes[0]
        return sorted(root.ranked(), key=lambda each: -round(each.gain, 9))

    @property
    def in_bits(self) -> bool:
        return self.calculation.plan.impurity is entropy

    @cached_property
    def drawing(self) -> Drawing:
        plain = not self.is_exercise if self.display.plain is None else self.display.plain
        return draw_top(
            self.findings.model,
            digits=self.display.digits,
            plain=plain,
            segments=plain or bool(self.findings.held_out),  # the findings refer to them
            positive=self.named_class,
            by_hand=[step.node for step in self.steps_by_hand if not step.agrees],
        )

    @property
    def data(self) -> dict[str, Any]:
        model = without_unused_values(self.model) if self.least_rows else self.model
        data = tree_as_data(model, model.tree.levels[model.tree.depth_within(NODES_HELD)].stop)
        steps = {step.node: [step.agrees, step.verdict] for step in self.steps_by_hand}
        return data | {"byHand": steps, "risk": self._risk(len(data["nodes"]))}

    def _risk(self, n_nodes: int) -> dict[str, Any] | None:
        """Return each node's expected rate for the classify form, if the tree is for ranking."""
        found = self.findings
        if not found.is_for_ranking:
            return None
        rates = found.model.expected(found.positive)[:n_nodes]
        return {
            "name": show(found.segments.positive),
            "overall": show_percent(found.segments.base_rate),
            "rates": [show_percent(rate) for rate in rates.tolist()],
        }

    @property
    def choices(self) -> dict[str, Any]:
        return choices_as_data(self.calculation, self.display.digits)

    @cached_property
    def steps_by_hand(self) -> list[StepByHand]:
        writer = StepWriter(self.calculation, self.display.digits, self.least_rows)
        return [
            StepByHand(
                work.node, " and ".join(work.path), step.agrees, writer.verdict_by_hand(step)
            )
            for work in self.calculation.nodes
            if (step := work.by_hand)
        ]

    @property
    def beside_the_untouched(self) -> dict[str, tuple[Model, CrossValidation | None]]:
        """This tree and the learner's own, each with its figure on held-out rows."""
        job = self.job
        untouched = TrainingJob.of(job.table, replace(job.options, outline=None), job.validation)
        lead = self.findings.expectation.lead if self.findings.held_out else None
        return {
            "Your tree": (self.model, lead),
            "Untouched": (untouched.train(), lead and cross_validate_job(untouched).lead),
        }

    @property
    def opens_whole(self) -> bool:
        """Whether the branches are few enough to open all at once, and to list as rules."""
        return self.model.tree.n_leaves <= RULES_LISTED

    @property
    def rules(self) -> tuple[list[str], list[str]]:
        return list_rules(self.model) if self.opens_whole else ([], [])

    @cached_property
    def _blocks(self) -> list[list[Block]]:
        """The calculation of each node. Row numbers are listed only in the calculator."""
        writer = StepWriter(self.calculation, self.display.digits, self.least_rows)
        nodes = (writer.node(work, list_rows=not self.is_report) for work in self.calculation.nodes)
        return [list(with_suggestions_formatted(blocks, in_words)) for blocks in nodes]

    def workings(self) -> Iterator[Worked]:
        for work, blocks in zip(self.calculation.nodes, self._blocks):
            parts: list[list[Block]] = []
            for block in blocks:
                if isinstance(block, Heading):
                    parts.append([])
                parts[-1].append(block)
            (title, *verdict), *candidates = parts
            yield Worked(work.node, to_html([title]), to_html(verdict), [*map(to_html, candidates)])

    @property
    def working_files(self) -> dict[str, str]:
        """The downloads that a report embeds. A large tree has none, to keep the page small."""
        if self.model.tree.node_count > MOST_NODES:
            return {}
        blocks = [block for node in self._blocks for block in node]
        return {name: RENDERERS[form](blocks) for name, form in WORKING_FILES.items()}

    @property
    def settings(self) -> Iterator[str]:
        """How the tree was grown, where that is not the textbook's way."""
        for option, declared in Options.declared().items():
            value = getattr(self.job.options, option)
            if value != declared.default and option != "outline":
                yield CONTROLS[option].describe(value)

    @property
    def tested(self) -> list[Column]:
        """The columns that the tree tests, in the table's order."""
        columns = self.model.schema.columns
        return [column for column in columns if column.name in self.findings.matter]

    @property
    def untested(self) -> list[Column]:
        """The columns that the tree does not test, with the highest gain at the root first."""
        return [each.column for each in self.gains if each.column.name not in self.findings.matter]

    @property
    def notes_for_reader(self) -> list[str]:
        """The notes that quote no cell and suggest no option, so that a report can show them."""
        return [
            note
            for note in self.job.notes
            if isinstance(note, ShareableNote) and not note.suggestions
        ]

    @property
    def cut(self) -> str | None:
        """What the page leaves out of a tree that is too large for it."""
        tree = self.model.tree
        if self.calculation.depth_shown is None:
            return None
        losses = [f"the working stops at depth {self.calculation.depth_shown}"]
        if not self.opens_whole:
            losses.append(f"it lists {_SEGMENTS_OF_A_CUT_LIST} of the segments, and no rules")
        if tree.node_count > NODES_HELD:
            held = tree.depth_within(NODES_HELD)
            losses.append(f"the branches and classifying by hand stop at depth {held}")
        size = f"{plural(tree.node_count, 'node')} and goes to depth {tree.max_depth}"
        return f"The tree has {size}, so the page is cut: {'; '.join(losses)}."

    def notes_for_sender(self) -> Iterator[str]:
        yield from self.calculation.fit.notes
        if not self.is_exercise:
            yield from self.findings.expectation.warnings
        if (leaves := self.model.tree.n_leaves) > SMALL_TREE:
            size = self.cut or f"The tree has {leaves:,} leaves, so the picture shows only its top."
            yield build_message(
                "{} For a tree that is easier to read, use {max_leaf_nodes}.",
                size,
                max_leaf_nodes=8,
            )
        if self.findings.why_this_class and not self.is_exercise:
            yield build_message(
                "{} To choose another class, use {positive}.", self.findings.why_this_class
            )


def _with_classes_called(names: list[str], calculation: Calculation) -> Calculation:
    model = calculation.model
    called: dict[Value, Value] = dict(zip(model.schema.classes, names))
    options = model.options
    if model.class_weight is not None:
        options = replace(options, class_weight=dict(zip(names, model.class_weight.tolist())))
    model = replace(model, schema=replace(model.schema, classes=tuple(names)), options=options)

    def renamed(work: NodeCalculation) -> NodeCalculation:
        counts = {called[each]: rows for each, rows in work.counts.items()}
        return replace(work, counts=counts, label=called[work.label])

    fit = calculation.fit._replace(model=model)
    return replace(calculation, fit=fit, nodes=list(map(renamed, calculation.nodes)))


def _working_for_a_page(job: TrainingJob) -> Calculation:
    fitted = fit(job.dataset, job.options, job.validation)
    # A calculation that must be cut anyway is cut further, so that the file is easy to send.
    lighter = 1 if fitted.model.tree.node_count <= NODES_WORKED else 3
    return calculate_tree(
        job.dataset,
        job.options,
        job.validation,
        most_nodes=NODES_WORKED // lighter,
        most_details=_CANDIDATES_WORKED // lighter,
        fitted=fitted,
    )
