"""Find how many leaves a tree needs, by cross-validating the best tree of each size."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from id3.data.tables.dataset import Dataset
from id3.evaluation.accuracy_estimate import (
    ON_NEW_ROWS,
    AccuracyEstimate,
    CrossValidation,
    cross_validate_trees,
    notes_on_folds,
)
from id3.evaluation.assessment import Assessment, assess, is_judged_by_ranking
from id3.evaluation.training_job import TrainingJob
from id3.export.charts import Size, size_curve
from id3.export.document import Block, Line, Printable, Table
from id3.export.render import Picture
from id3.model.cross_validation import Classifier, as_classifier
from id3.model.fitting import models_by_size
from id3.model.model import Model
from id3.support.display import show, show_percent
from id3.support.errors import InputError, build_message, plural

# One more leaf matters less in a large tree, so the steps between the sizes grow.
_SIZES_TO_TRY = (*range(1, 17), 20, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512)
_DEFAULT_MOST_LEAVES = 32  # A larger tree is hard to read.
_FACTOR_OF_THE_NEXT_LIMIT = 4  # If the largest size wins, the user is told to try this much more.


@dataclass(frozen=True, repr=False)
class Sizes(Printable):
    """The cross-validated accuracy of the best tree of each size. `id3.sizes` returns this.

    Print the object to see its table. Use `chart` to draw it, and its attributes or `to_dict` to
    get the numbers.

    Attributes
    ----------
    target : str
        The name of the class column.
    sizes : list of Size
        One result for each limit on the number of leaves, in increasing order. Each has the
        attributes ``leaves``, ``accuracy``, ``auc``, ``error`` and ``meaning``.
    suggested : int
        The smallest number of leaves whose score is within one standard error of the best score.
    by_ranking : bool
        Whether that score is the AUC, which suits a rare class or class weights. Otherwise it is
        the accuracy.
    basis : str
        The kind of held-out rows on which the scores were compared, such as "on new rows".
    guessing : float
        The accuracy of always guessing the most common class, for comparison.
    grown : int
        The largest number of leaves that a tree reached in any fold.
    notes : list of str
        Notes on the outline and on how the rows were assigned to folds.
    folds_tested : str or None
        A phrase such as "2 of 5 folds" if a large table did not need every fold, or else None.
    """

    target: str
    sizes: list[Size]
    suggested: int
    basis: str
    by_ranking: bool
    guessing: float
    grown: int
    notes: list[str]
    folds_tested: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """Return each tree size's result as the dictionary that `id3 sizes` prints as JSON."""
        return {"sizes": [size._asdict() for size in self.sizes], "suggested": self.suggested}

    def chart(self, in_use: int | None = None, font: str | None = None) -> Picture:
        """Draw the cross-validated accuracy and AUC against the number of leaves.

        Parameters
        ----------
        in_use : int, optional
            A number of leaves to mark as that of the tree in use.
        font : str, optional
            The name of the font for the text.

        Returns
        -------
        Picture
            A Graphviz graph, which a notebook displays. Its ``write`` method saves it to a file.
        """
        shown = self._sizes_up_to(max(self.grown, in_use or 2))
        title = f"{show(self.target)}: how many leaves are enough"
        return size_curve(shown, self.guessing, self.suggested, in_use, title, font)

    def blocks(self) -> Iterator[Block]:
        """Yield the table of tree sizes that `id3 sizes` prints, and the suggested size."""
        meaning = self.sizes[0].meaning
        method = "cross-validated" if meaning == ON_NEW_ROWS else f"cross-validated {meaning}"
        yield Line([f"{show(self.target)}: the best tree of each size, {method}"])
        shown = self._sizes_up_to(self.grown)
        rows = [self._format_size(size) for size in shown]
        yield Table([["leaves", "accuracy", "AUC", ""], *rows], text_columns=(3,))
        if self.folds_tested:
            yield Line([f"The table is large, so the trees were tested on {self.folds_tested}."])
        yield Line(["The number after ± is the standard error of the accuracy."])
        yield Line(
            ["The AUC says how well the tree ranks the rows: 0.5 is random, and 1 is perfect."]
        )
        if len(shown) < len(self.sizes):
            grown = plural(self.grown, "leaf", "leaves")
            yield Line(
                [f"Larger sizes are not listed: the trees of the folds have at most {grown}."]
            )
            yield Line(
                ["Each fold uses only part of the rows, so a tree of all rows can be larger."]
            )
        yield Line([self._explain_suggestion()])
        if self.suggested == self.sizes[-1].leaves == self.grown:
            advice = build_message(
                "A larger tree may do better. To find out, use {max_leaf_nodes}.",
                max_leaf_nodes=_FACTOR_OF_THE_NEXT_LIMIT * self.suggested,
            )
            yield Line([advice])

    def _explain_suggestion(self) -> str:
        """Return sentences that give the suggested number of leaves and the reason for it."""
        if self.suggested == 1:
            reason = "No tree does clearly better than always guessing the most common class"
        else:
            metric = "AUC" if self.by_ranking else "accuracy"
            reason = f"This is the smallest size within one standard error of the best {metric}"
        if any(size.meaning != self.basis for size in self.sizes):
            reason += f", when all are measured {self.basis}"
        text = f"Suggested: {plural(self.suggested, 'leaf', 'leaves')}. {reason}."
        if self.by_ranking:
            text += " The AUC is used because a class is rare or the classes have weights."
        return text

    def _sizes_up_to(self, n_leaves: int) -> list[Size]:
        """Return the start of the list `self.sizes`, which has one result for each number of leaves
        that was tried, in increasing order. It ends with the first result that has at least
        `n_leaves` leaves, or with the result for the suggested number of leaves if that comes
        later.

        The list always reaches the suggested size.
        """
        n_leaves = max(n_leaves, self.suggested)
        n_smaller = sum(size.leaves < n_leaves for size in self.sizes)
        return self.sizes[: n_smaller + 1]

    def _format_size(self, size: Size) -> list[str]:
        """Return one row of the printed table of tree sizes, as four strings: the number of leaves,
        the accuracy with its standard error, the AUC, and remarks such as "suggested". `size` is
        the cross-validation result for that number of leaves.
        """
        remarks = []
        if size.meaning != self.sizes[0].meaning:
            remarks.append(size.meaning)
        if size.leaves == self.suggested:
            remarks.append("suggested")
        accuracy = f"{show_percent(size.accuracy, 1)} ± {size.error * 100:.1f}"
        auc = "" if size.auc is None else f"{size.auc:.3f}"
        return [f"{size.leaves:,}", accuracy, auc, "; ".join(remarks)]


def measure_sizes(job: TrainingJob) -> Sizes:
    """Cross-validate trees with different numbers of leaves, and return a Sizes record with the
    accuracy of each size and a suggested size. `job` holds the training table and the learning
    options. The sizes go up to its `max_leaf_nodes` option, or by default to 32 leaves.

    Options that the search for a small tree does not support, such as pruning, are ignored.
    """
    job = _with_search_options(job)
    outline_notes = job.notes_on_outline()
    _, sizes = _cross_validate_sizes(job, job.options.max_leaf_nodes or _DEFAULT_MOST_LEAVES)
    return replace(sizes, notes=outline_notes + sizes.notes)


def assess_with_sizes(
    job: TrainingJob, model: Model, positive: int | None, most_leaves: int
) -> tuple[Assessment, Sizes | None]:
    """Return two records: the cross-validated accuracy of `model` with any warnings, and the
    accuracies of trees of different sizes up to `most_leaves` leaves. The second is None if the
    table is unsuitable, such as a table of one row. `job` holds the model's training table and
    options, and `positive` is the index of the class of interest.

    If the model has a limit on its leaves, one cross-validation gives both results.
    """
    try:
        search_job = _with_search_options(job)
    except InputError:  # The table has only one row, or its only column is an identifier.
        return assess(job, model, positive), None
    estimate_by_size, sizes = _cross_validate_sizes(search_job, most_leaves)
    own_size = job.options.max_leaf_nodes
    estimate = estimate_by_size.get(own_size) if own_size else None
    return assess(job, model, positive, estimate), sizes


def _with_search_options(job: TrainingJob) -> TrainingJob:
    """Return a version of `job` (a training table with its learning options) that learns by
    searching for the best tree of a given size, instead of splitting greedily. If `job` already
    does, it is returned unchanged. Otherwise, the copy also drops settings that the search does not
    support, such as pruning.

    An InputError is raised if the table has too few rows to cross-validate.
    """
    if len(job.dataset.label) < 2:
        raise InputError("Cross-validation needs at least 2 rows. Add rows to the table.")
    if job.options.searches:
        return job
    options = replace(job.options, accurate=True, prune=False, split="multiway", criterion="gain")
    return TrainingJob.of(job.table, options)


def _cross_validate_sizes(
    job: TrainingJob, most_leaves: int
) -> tuple[dict[int, AccuracyEstimate], Sizes]:
    """Cross-validate trees with different numbers of leaves, up to `most_leaves`, on the training
    table in `job`. Return a dictionary from each number of leaves to its accuracy estimate, and a
    printable Sizes summary that suggests one number. The limit on the leaves in the job's own
    options is always tried too.
    """
    requested_leaves = job.options.max_leaf_nodes or most_leaves
    if job.options.outline and not job.options.max_leaf_nodes:
        # The largest size must have room for all the leaves that the outline needs.
        requested_leaves = max(most_leaves, job.train().tree.n_leaves)
    most_leaves = max(most_leaves, requested_leaves)
    sizes = sorted({size for size in _SIZES_TO_TRY if size <= most_leaves} | {requested_leaves})

    def learn_each_size(dataset: Dataset) -> list[Classifier]:
        """Return a list of trees trained on `dataset`, smallest first. It has the best tree found
        for each limit on the number of leaves in the enclosing function's `sizes`.
        """
        return [as_classifier(model) for model in models_by_size(dataset, job.options, sizes)]

    estimates, on_common_folds = cross_validate_trees(job, learn_each_size)
    estimate_by_size = dict(zip(sizes, estimates))
    # An outline's leaves are always kept, so even the smallest tree may have several leaves.
    fewest_leaves = max(result.leaves for result in on_common_folds[0].evaluation.fold_results)
    comparable_by_size = {
        size: result for size, result in zip(sizes, on_common_folds) if size >= fewest_leaves
    }
    return estimate_by_size, _summarise_sizes(job, estimate_by_size, comparable_by_size)


def _summarise_sizes(
    job: TrainingJob,
    estimate_by_size: dict[int, AccuracyEstimate],
    comparable_by_size: dict[int, CrossValidation],
) -> Sizes:
    """Return a Sizes record with the accuracy of each tree size, and a suggested size: the smallest
    whose score is within one standard error of the best. Both dictionaries map a number of leaves
    to cross-validation results. `estimate_by_size` gives the accuracies to show.
    `comparable_by_size`, whose results share one set of folds, decides the suggestion.
    """
    smallest = min(comparable_by_size)
    by_ranking = is_judged_by_ranking(job, comparable_by_size[smallest].evaluation)
    scores = {
        size: result.evaluation.score(by_ranking) for size, result in comparable_by_size.items()
    }
    best = max(scores.values())
    suggested = min(size for size in scores if scores[size].value >= best.value - best.error)

    sizes = []
    most_leaves_grown = 0
    for n_leaves in comparable_by_size:
        reported = estimate_by_size[n_leaves].primary
        held_out = reported.evaluation
        sizes.append(
            Size(
                leaves=n_leaves,
                accuracy=held_out.accuracy,
                auc=held_out.auc,
                error=held_out.error,
                meaning=reported.meaning,
            )
        )
        for result in held_out.fold_results:
            most_leaves_grown = max(most_leaves_grown, result.leaves)
    return Sizes(
        target=job.dataset.schema.target,
        sizes=sizes,
        suggested=suggested,
        basis=comparable_by_size[suggested].meaning,
        by_ranking=by_ranking,
        guessing=estimate_by_size[suggested].primary.evaluation.majority_accuracy,
        grown=most_leaves_grown,
        notes=list(notes_on_folds(job, estimate_by_size[smallest].on_random_folds.folds)),
        folds_tested=estimate_by_size[smallest].primary.folds.share_tested,
    )
