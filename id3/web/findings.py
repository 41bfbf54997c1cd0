"""The findings that a report starts with: the tree's accuracy, and groups with a high rate."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from id3.data.tables.dataset import Dataset
from id3.evaluation.assessment import assess, ranked_importances
from id3.evaluation.calibration import calibrated
from id3.evaluation.groups import Group, find_groups
from id3.evaluation.metrics import Evaluation
from id3.evaluation.segments import find_segments
from id3.evaluation.sizes import assess_with_sizes
from id3.evaluation.training_job import TrainingJob
from id3.model.model import Model
from id3.model.paths import Paths
from id3.support.arrays import Array
from id3.support.display import show
from id3.web.plain_words import condition_in_plain_words

# A report describes no group of fewer rows, unless the tree itself does. Five is a common minimum
# for a cell in published statistics.
MIN_ROWS_FOR_PRIVACY = 5
_MAX_LEAVES_ON_CURVE = 32  # This is the limit of `id3 sizes`, so both suggest the same size.
_MAX_VALUES_IN_CONDITION = 12  # More values would not fit in a row of the table of segments.


class Findings:
    """What a tree shows about one class, and how well the tree did in cross-validation."""

    def __init__(
        self,
        job: TrainingJob,
        model: Model,
        chosen_class: int | None,
        min_group_rows: int,
        with_size_curve: bool,
    ) -> None:
        """Cross-validate the tree, and rank its leaves by their share of one class. `job` holds the
        training table and options. `chosen_class` is that class's index, or None for the rarest
        class. Groups with fewer than `min_group_rows` rows are not highlighted. With
        `with_size_curve`, other tree sizes are scored too.

        Scoring other sizes needs a search of its own, and is skipped for a textbook exercise.
        """
        self._dataset = job.dataset
        self._min_group_rows = max(min_group_rows, MIN_ROWS_FOR_PRIVACY)
        self._is_class_chosen = chosen_class is not None
        # The index of the class of interest.
        self.positive = self._rarest_class(model) if chosen_class is None else chosen_class
        if with_size_curve and not job.is_an_exercise:
            self.assessment, self.sizes = assess_with_sizes(
                job, model, self.positive, _MAX_LEAVES_ON_CURVE
            )
        else:
            self.assessment = assess(job, model, self.positive)
            self.sizes = None
        # Every expected rate on the page comes from this model.
        self.model = calibrated(model, self.assessment)
        # The share of the total gain of each tested column, with the largest share first.
        self.importances = ranked_importances(model)
        positive_name = model.schema.classes[self.positive]
        self.segments = find_segments(self.model, positive_name, _MAX_VALUES_IN_CONDITION)

    def _rarest_class(self, model: Model) -> int:
        """Return the index of the rarest class, skipping classes that have too few rows to show.

        No class is skipped if there are only two classes, or if every class is too small.
        """
        n_classes = len(model.schema.classes)
        class_rows = count_rows_by_key(self._dataset, self._dataset.label, n_classes)
        large_enough = np.flatnonzero(class_rows >= self._min_group_rows).tolist()
        if n_classes <= 2 or not large_enough:
            return model.rarest_label
        return max(large_enough, key=lambda label: model.class_rank[label])

    @property
    def class_choice_note(self) -> str | None:
        """Return text that tells the reader that the page's rates are for the rarest class, and
        names that class. The result is None if the user chose the class, or if there are only two
        classes.
        """
        classes = self.model.schema.classes
        if self._is_class_chosen or len(classes) <= 2:
            return None
        qualifier = "" if self.positive == self.model.rarest_label else " that has enough rows"
        return (
            f"The table has {len(classes):,} classes. The rates on this page are "
            f"for “{show(classes[self.positive])}”, which is the rarest{qualifier}."
        )

    @property
    def cross_validated(self) -> Evaluation | None:
        """Return an Evaluation record with the tree's cross-validated accuracy and other metrics,
        or None if the table has too few rows.

        The classes have the names under which the page shows them.
        """
        if self.assessment.primary is None or not self.assessment.has_enough_rows:
            return None
        evaluation = self.assessment.primary.evaluation
        shown_names = self.model.schema.classes
        original_names = [metrics.name for metrics in evaluation.classes]
        renamed_classes = [
            replace(metrics, name=name) for metrics, name in zip(evaluation.classes, shown_names)
        ]
        majority_class = shown_names[original_names.index(evaluation.commonest)]
        return replace(evaluation, classes=renamed_classes, commonest=majority_class)

    @property
    def has_reliable_importances(self) -> bool:
        """Return whether the page should rank the columns by importance.

        The ranking would be noise for a very small table or an overfitted tree.
        """
        return bool(self.importances and self.cross_validated) and self.assessment.ranks_columns

    @property
    def predicts_positive(self) -> bool:
        """Return whether any leaf of the tree predicts the positive class, which is the class whose
        rates the page reports.
        """
        leaves = (segment.node for segment in self.segments.segments)
        return any(self.model.label[leaf] == self.positive for leaf in leaves)

    @property
    def is_for_ranking(self) -> bool:
        """Return whether the page should present the tree as a way to rank rows by their chance of
        the positive class, rather than as a classifier. It should if the tree does better than
        chance, but the positive class is rare or is never predicted.
        """
        if not (self.importances and self.cross_validated and self.assessment.beats_chance):
            return False
        return self.assessment.by_ranking or not self.predicts_positive

    @cached_property
    def highlighted_groups(self) -> list[Group]:
        """Return a short list of Group records, each for a tree node at which the positive class is
        unusually common. The list is empty if the tree does no better than chance.
        """
        if not self.assessment.beats_chance:
            return []
        tree = self.model.tree
        final_nodes = tree.descend(self._dataset.cells(tree.tested_columns))
        rows_ending_at_node = count_rows_by_key(self._dataset, final_nodes, tree.node_count)
        rows_reaching_node = tree.sum_over_subtrees(rows_ending_at_node)
        return find_groups(self.model, self.positive, rows_reaching_node, self._min_group_rows)

    def describe_group(self, group: Group) -> list[tuple[str, str]]:
        """Return the conditions on the path from the root to the tree node `group.node`. They are a
        list of (column name, phrase) pairs, such as ("age", "is over 5").
        """
        return [
            (show(condition.column.name), condition_in_plain_words(condition))
            for condition in Paths(self.model).conditions(group.node)
        ]


def count_rows_by_key(dataset: Dataset, keys: Array, n_keys: int) -> Array:
    """Return an array, of length at least `n_keys`, whose item k is the number of rows for which
    `keys` is k. `keys` has one integer for each row of the dataset, such as its class index. If the
    dataset's weights are counts of identical rows, each row counts that many times.
    """
    weights = dataset.weight if dataset.is_counted else None
    return np.bincount(keys, weights, minlength=n_keys)
