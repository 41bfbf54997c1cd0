"""Collects everything that a page shows about a table and its tree. The templates read a View."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import Any

from id3.calculations.candidates import Candidate
from id3.calculations.records import MAX_NODES_SHOWN, calculate_gains
from id3.core.gain import entropy
from id3.core.options import Options
from id3.data.schema import Column
from id3.data.tables.weights import MOST_ROWS_OF_AN_EXERCISE
from id3.evaluation.accuracy_estimate import CrossValidation, cross_validate_job
from id3.evaluation.training_job import TrainingJob
from id3.export.collapsing import SMALL_TREE
from id3.export.rules import list_rules
from id3.model.model import Model
from id3.model.unused_values import without_unused_values
from id3.support.display import show
from id3.support.errors import ShareableNote, build_message, plural
from id3.web import page_limits
from id3.web.class_names import shown_class_names, with_renamed_classes
from id3.web.controls import CONTROLS, DisplayOptions
from id3.web.findings import MIN_ROWS_FOR_PRIVACY, Findings
from id3.web.pictures import TreeDrawing, draw_tree_to_fit_page
from id3.web.right_to_left import right_to_left_names
from id3.web.steps import PageSteps, calculate_within_page_limits
from id3.web.tree_data import risks_as_data, split_choices_as_data, tree_as_data

_MAX_ROWS_FOR_STUDENT_LAYOUT = 200  # By judgement, a larger table is real data and not homework.
_GAIN_DECIMALS_FOR_TIES = 9  # Gains that agree to this many decimals differ only by rounding.
_SUGGESTED_LEAVES = 8  # A tree of this size usually fits across a page.


class View:
    """A tree learned from a table, with each piece of information that its page shows."""

    def __init__(self, job: TrainingJob, display: DisplayOptions, is_report: bool = False) -> None:
        """Fit the tree and record its calculation, for a report or else for the calculator."""
        self.job = job
        self.display = display
        self.is_report = is_report
        self.calculation = calculate_within_page_limits(job)
        self._chosen_class = self._find_class_index(display.positive)
        class_names = shown_class_names(
            self.model,
            job.dataset,
            given_names=display.class_names,
            chosen_class=self._chosen_class,
            min_rows=self.min_rows_to_name_value,
        )
        if class_names != [show(label) for label in self.model.schema.classes]:
            self.calculation = with_renamed_classes(self.calculation, class_names)

    @property
    def model(self) -> Model:
        """Return the fitted model that the page shows."""
        return self.calculation.model

    def _find_class_index(self, name: str | None) -> int | None:
        """Return the index of the class with this name, or None if no name was given.

        The name may be written as the page shows it, with its control characters escaped.
        """
        if name is None:
            return None
        class_by_shown_name = {show(label): label for label in self.model.schema.classes}
        return self.model.positive_label(class_by_shown_name.get(name, name))

    @property
    def has_student_layout(self) -> bool:
        """Return whether the page shows the arithmetic first, as suits a student's exercise.

        That is so for a small table and a small tree that was grown by the textbook method.
        """
        is_small_table = len(self.job.dataset.label) <= _MAX_ROWS_FOR_STUDENT_LAYOUT
        is_small_tree = self.model.tree.node_count <= MAX_NODES_SHOWN
        return is_small_table and is_small_tree and not self.job.options.searches

    @property
    def min_rows_to_name_value(self) -> int:
        """Return how many rows must share a value before the page may show it, for privacy.

        The result is 0 for the calculator and for a textbook exercise, which show every value.
        The values that the tree itself tests are always shown.
        """
        if not self.is_report:
            return 0
        min_leaf_rows = self.job.options.min_samples_leaf
        if not isinstance(min_leaf_rows, Integral):  # It was given as a share of all rows.
            min_leaf_rows = min_leaf_rows * self.model.tree.counts.rows.item(0)
        is_tiny_table = len(self.job.dataset.label) <= MOST_ROWS_OF_AN_EXERCISE
        if self.has_student_layout and is_tiny_table and min_leaf_rows < MIN_ROWS_FOR_PRIVACY:
            return 0
        return max(MIN_ROWS_FOR_PRIVACY, math.ceil(min_leaf_rows))

    @cached_property
    def findings(self) -> Findings:
        """Return the tree's cross-validated accuracy, segments and highlighted groups of rows."""
        # Without a limit on the leaves, the calculator asks for the curve in a later request.
        has_leaf_limit = bool(self.job.options.max_leaf_nodes)
        return Findings(
            self.job,
            self.model,
            chosen_class=self._chosen_class,
            min_group_rows=self.min_rows_to_name_value,
            with_size_curve=has_leaf_limit or (self.is_report and not self.has_student_layout),
        )

    @cached_property
    def steps(self) -> PageSteps:
        """Return the tree's step-by-step calculation, ready to be shown or downloaded."""
        return PageSteps(
            self.calculation,
            digits=self.display.digits,
            min_rows=self.min_rows_to_name_value,
            lists_row_numbers=not self.is_report,
        )

    @cached_property
    def root_candidates(self) -> list[Candidate]:
        """Return the splits that could be made at the root, with the highest gain first."""
        root = self.calculation.nodes[0]
        if not root.candidates:  # The root became a leaf before any gain was computed.
            root = calculate_gains(self.job.dataset, self.job.options).nodes[0]
        return sorted(root.ranked(), key=lambda each: -round(each.gain, _GAIN_DECIMALS_FOR_TIES))

    @property
    def uses_entropy(self) -> bool:
        """Return whether the gains are measured by entropy, rather than by Gini or error rate."""
        return self.calculation.plan.impurity is entropy

    @cached_property
    def drawing(self) -> TreeDrawing:
        """Return the picture of the tree, or of its top if the whole tree is too wide."""
        is_plain = self.display.plain
        if is_plain is None:
            is_plain = not self.has_student_layout
        decisions = self.steps.manual_decisions
        return draw_tree_to_fit_page(
            self.findings.model,
            digits=self.display.digits,
            plain=is_plain,
            # The findings refer to segments by number.
            segments=is_plain or bool(self.findings.cross_validated),
            positive=self._chosen_class,
            by_hand=[decision.node for decision in decisions if not decision.agrees],
        )

    @cached_property
    def _embedded_model(self) -> Model:
        """Return the model to embed in the page. In a report it lacks values that no test needs."""
        return without_unused_values(self.model) if self.min_rows_to_name_value else self.model

    @property
    def tree_for_scripts(self) -> dict[str, Any]:
        """Return the JSON data from which the scripts list the branches and classify an example."""
        tree = self.model.tree
        last_depth = tree.depth_within(page_limits.MAX_EMBEDDED_NODES)
        n_nodes = tree.levels[last_depth].stop
        data = tree_as_data(self._embedded_model, n_nodes)
        data["manualDecisions"] = {
            decision.node: {"agrees": decision.agrees, "verdict": decision.verdict}
            for decision in self.steps.manual_decisions
        }
        data["risk"] = risks_as_data(self.findings, n_nodes)
        return data

    @property
    def split_choices_for_scripts(self) -> dict[str, Any]:
        """Return JSON data on the splits that the user could choose by hand at each node."""
        return split_choices_as_data(self.calculation, self.display.digits)

    @property
    def names_to_isolate(self) -> list[str]:
        """Return the right-to-left names that the scripts must keep whole when they show them."""
        min_rows = self.min_rows_to_name_value
        return right_to_left_names(self._embedded_model, self.job.dataset, min_rows)

    @property
    def comparison_with_unedited_tree(self) -> dict[str, tuple[Model, CrossValidation | None]]:
        """Return the user's edited tree and the learner's own, each with its cross-validation.

        The keys are captions. The cross-validations are None if the table is too small.
        """
        options = replace(self.job.options, outline=None)
        unedited_job = TrainingJob.of(self.job.table, options, self.job.validation)
        edited_result = None
        unedited_result = None
        if self.findings.cross_validated:
            edited_result = self.findings.assessment.primary
            unedited_result = cross_validate_job(unedited_job).primary
        return {
            "Your tree": (self.model, edited_result),
            "Untouched": (unedited_job.train(), unedited_result),
        }

    @property
    def can_list_every_leaf(self) -> bool:
        """Return whether the tree is small enough for the page to list every rule and branch."""
        return self.model.tree.n_leaves <= page_limits.MAX_LISTED_LEAVES

    @property
    def max_segments_listed(self) -> int:
        """Return the largest number of rows that the page's table of segments may have."""
        if self.can_list_every_leaf:
            return page_limits.MAX_LISTED_LEAVES
        return page_limits.SEGMENTS_LISTED_FOR_LARGE_TREE

    @property
    def rules(self) -> tuple[list[str], list[str]]:
        """Return the tree's IF-THEN rules, and the fallback rules for examples that match none.

        Both lists are empty if the tree is too large to list.
        """
        return list_rules(self.model) if self.can_list_every_leaf else ([], [])

    @property
    def changed_options(self) -> Iterator[str]:
        """Yield a description, such as "Max depth: 3", of each option that is not the default."""
        for option, declared in Options.declared().items():
            value = getattr(self.job.options, option)
            if value != declared.default and option != "outline":
                yield CONTROLS[option].describe(value)

    @property
    def columns_in_tree(self) -> list[Column]:
        """Return the columns that the tree tests, in the table's order."""
        columns = self.model.schema.columns
        return [column for column in columns if column.name in self.findings.importances]

    @property
    def columns_not_in_tree(self) -> list[Column]:
        """Return the columns that the tree does not test, ordered by their gain at the root."""
        columns = (candidate.column for candidate in self.root_candidates)
        return [column for column in columns if column.name not in self.findings.importances]

    @property
    def notes_for_reader(self) -> list[str]:
        """Return the notes on reading the table that are safe and useful to show in a report.

        Such a note quotes no cell of the table and suggests no option.
        """
        return [
            note
            for note in self.job.notes
            if isinstance(note, ShareableNote) and not note.suggestions
        ]

    @property
    def truncation_warning(self) -> str | None:
        """Return a warning that says what the page omits of a very large tree, or else None."""
        last_calculated_depth = self.calculation.depth_shown
        if last_calculated_depth is None:
            return None
        tree = self.model.tree
        size = f"{plural(tree.node_count, 'node')} and a depth of {tree.max_depth}"
        sentences = [
            f"The tree has {size}, which is too large for one page.",
            f"The step-by-step calculation stops at depth {last_calculated_depth}.",
        ]
        if not self.can_list_every_leaf:
            sentences.append(f"The page lists {self.max_segments_listed} segments and no rules.")
        if tree.node_count > page_limits.MAX_EMBEDDED_NODES:
            depth = tree.depth_within(page_limits.MAX_EMBEDDED_NODES)
            sentences.append(f"The list of branches and the classify form stop at depth {depth}.")
        return " ".join(sentences)

    def notes_for_author(self) -> Iterator[str]:
        """Yield the warnings and suggestions to print for the person who creates the report."""
        yield from self.calculation.fit.notes
        if not self.has_student_layout:
            yield from self.findings.assessment.warnings
        n_leaves = self.model.tree.n_leaves
        if n_leaves > SMALL_TREE:
            only_top = f"The tree has {n_leaves:,} leaves, so the picture shows only its top."
            yield build_message(
                "{} For a tree that is easier to read, use {max_leaf_nodes}.",
                self.truncation_warning or only_top,
                max_leaf_nodes=_SUGGESTED_LEAVES,
            )
        if self.findings.class_choice_note and not self.has_student_layout:
            yield build_message(
                "{} To choose another class, use {positive}.", self.findings.class_choice_note
            )
