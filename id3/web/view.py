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
from id3.evaluation.accuracy_estimate import CrossValidation, cross_validate_job
from id3.evaluation.training_job import TrainingJob
from id3.export.collapsing import SMALL_TREE
from id3.export.rules import list_rules
from id3.model.model import Model
from id3.model.unused_values import without_unused_values
from id3.support.display import show
from id3.support.errors import ShareableNote, build_message, plural
from id3.support.limits import ROWS_IN_AN_EXERCISE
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
        """Fit a tree to the table and options in `job`, and work out the gains at its nodes for a
        web page. `display` has the options on how to show it. With `is_report`, the page is a
        shareable HTML report, which hides rare values, rather than the interactive calculator.
        """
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
        """Return whether the page starts with the step-by-step gain calculation, as suits a
        student's exercise. It does if the table and the tree are both small, and the tree was grown
        by the greedy textbook method.
        """
        is_small_table = len(self.job.dataset.label) <= _MAX_ROWS_FOR_STUDENT_LAYOUT
        is_small_tree = self.model.tree.node_count <= MAX_NODES_SHOWN
        return is_small_table and is_small_tree and not self.job.options.searches

    @property
    def min_rows_to_name_value(self) -> int:
        """Return the number of training rows that a category or class must have before the page may
        name it. This protects privacy in a shared report. The result is 0, so nothing is hidden, in
        the interactive calculator and for a tiny textbook table.

        The values that the tree itself tests are always shown.
        """
        if not self.is_report:
            return 0
        min_leaf_rows = self.job.options.min_samples_leaf
        if not isinstance(min_leaf_rows, Integral):  # It was given as a share of all rows.
            min_leaf_rows = min_leaf_rows * self.model.tree.counts.rows.item(0)
        is_tiny_table = len(self.job.dataset.label) <= ROWS_IN_AN_EXERCISE
        if self.has_student_layout and is_tiny_table and min_leaf_rows < MIN_ROWS_FOR_PRIVACY:
            return 0
        return max(MIN_ROWS_FOR_PRIVACY, math.ceil(min_leaf_rows))

    @cached_property
    def findings(self) -> Findings:
        """Return a Findings object for the tree. It has the cross-validated accuracy, the leaves
        ranked by their rate of the positive class, and the nodes at which that class is unusually
        common.
        """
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
        """Return a PageSteps object, which writes the tree's step-by-step gain calculation as HTML
        or as files to download.
        """
        return PageSteps(
            self.calculation,
            digits=self.display.digits,
            min_rows=self.min_rows_to_name_value,
            lists_row_numbers=not self.is_report,
        )

    @cached_property
    def root_candidates(self) -> list[Candidate]:
        """Return a list of Candidate records, one for each column that was considered for the
        root's split, with the highest gain first.
        """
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
        """Return a TreeDrawing record with the picture of the tree and its SVG text. Subtrees are
        hidden if the whole tree is too wide for the page.
        """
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
        """Return the model whose data is written into the web page. If the page hides rare values
        for privacy, this is a copy that lists only the categories that the tree's tests need.
        """
        return without_unused_values(self.model) if self.min_rows_to_name_value else self.model

    @property
    def tree_for_scripts(self) -> dict[str, Any]:
        """Return a dict that describes the tree to the page's JavaScript, which uses it to list the
        branches and to classify an example. For a very large tree, it has only the top levels.
        """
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
        """Return a dict for the page's JavaScript with the splits that the user could choose by
        hand at each node, and their gains.
        """
        return split_choices_as_data(self.calculation, self.display.digits)

    @property
    def names_to_isolate(self) -> list[str]:
        """Return a list of the column names, classes and categories that have right-to-left
        letters, as in Arabic. The page's JavaScript wraps each in a <bdi> element, so that the
        browser does not reorder it with the text beside it.
        """
        min_rows = self.min_rows_to_name_value
        return right_to_left_names(self._embedded_model, self.job.dataset, min_rows)

    @property
    def comparison_with_unedited_tree(self) -> dict[str, tuple[Model, CrossValidation | None]]:
        """Return a dict that compares the tree that the user edited by hand with one fitted without
        those edits. It maps the captions "Your tree" and "Untouched" to (model, cross-validation
        result). The cross-validation results are None if the table is too small.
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
        """Return the largest number of leaves that the page may list in its table of leaves, which
        it calls segments. The limit is lower for a tree that is too large to list in full.
        """
        if self.can_list_every_leaf:
            return page_limits.MAX_LISTED_LEAVES
        return page_limits.SEGMENTS_LISTED_FOR_LARGE_TREE

    @property
    def rules(self) -> tuple[list[str], list[str]]:
        """Return two lists of strings: an IF-THEN rule for each leaf, and fallback rules for
        examples that reach no leaf. Both lists are empty if the tree is too large to list.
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
        """Return a list of the Column records (name, type and categories) that the tree tests, in
        the table's order.
        """
        columns = self.model.schema.columns
        return [column for column in columns if column.name in self.findings.importances]

    @property
    def columns_not_in_tree(self) -> list[Column]:
        """Return a list of the Column records (name, type and categories) that were considered at
        the root but that the tree never tests. The one with the highest gain at the root comes
        first.
        """
        columns = (candidate.column for candidate in self.root_candidates)
        return [column for column in columns if column.name not in self.findings.importances]

    @property
    def notes_for_reader(self) -> list[str]:
        """Return a list of the messages about how the training table was read that a shared report
        may show. These are the messages that quote no cell of the table and suggest no option.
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
