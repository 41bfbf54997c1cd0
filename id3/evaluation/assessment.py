"""The cross-validated accuracy of a fit, and warnings about the tree."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from id3.core.tree import LEAF
from id3.evaluation.metrics import Evaluation
from id3.evaluation.training_job import (
    AccuracyEstimate,
    CrossValidation,
    TrainingJob,
    cross_validate_job,
)
from id3.model.cross_validation import FoldResult, Folds, models_of
from id3.model.dependence import ROWS_IN_AN_EXERCISE
from id3.model.model import Model
from id3.support.arrays import safe_divide
from id3.support.display import show, show_percent
from id3.support.errors import ShareableNote, build_message, plural, quote

_SHARE_THAT_LEAVES_A_RARE_CLASS = 0.8
_FEW_VALUES = 10  # more may be names, as of a few customers
_ERRORS_OF_A_LEAK = 0.025  # as a share of the errors that always guessing makes


@dataclass(frozen=True)
class Assessment:
    """What cross-validation found about a tree. Its text quotes only column names and classes."""

    warnings: Sequence[str]  # the most serious first
    lead: CrossValidation | None = None
    other: CrossValidation | None = None
    by_ranking: bool = False  # with a rare class or class weights, accuracy says little
    ranking: str | None = None
    beats_chance: bool = False  # at classifying held-out rows, or at ranking them
    rivals: Sequence[str] = ()  # other columns that some fold's tree tests first
    settled: str | None = None
    notes: Sequence[str] = ()
    is_overfitted: bool = False  # the warnings say so
    has_enough_rows: bool = False  # False for a few dozen rows, whose figures say little
    overfitting_warning: str | None = None  # it is also one of `warnings`

    @property
    def ranks_columns(self) -> bool:
        """Return whether the columns' shares of the tree's gain are reliable enough to show."""
        return not self.is_overfitted and self.has_enough_rows


def assess(
    job: TrainingJob,
    model: Model,
    positive: int | None = None,
    figures: AccuracyEstimate | None = None,
) -> Assessment:
    """Cross-validate the study's model, unless `figures` are given, and return the findings."""
    if len(job.dataset.label) < 2:
        return assess_without_cross_validation(model)
    figures = figures or cross_validate_job(job)
    held_out = figures.lead.evaluation
    rivals, settled = _rivals(job, model, figures.usual.evaluation.trials)
    has_enough_rows = not job.is_an_exercise
    has_splits = bool(model.tree.tested_columns)
    is_overfitted = (
        has_enough_rows and has_splits and _is_overfitted(model, figures.usual.evaluation)
    )
    return Assessment(
        warnings=list(_warnings(job, model, figures, is_overfitted)),
        lead=figures.lead,
        other=figures.other,
        by_ranking=is_judged_by_ranking(job, held_out),
        ranking=_ranking(model, held_out, model.rarest if positive is None else positive),
        beats_chance=_beats_guessing(held_out) or _ranks_well(held_out),
        rivals=rivals,
        settled=settled,
        notes=list(notes_on_folds(job, figures.usual.folds)) if has_enough_rows else [],
        overfitting_warning=_overfitting_warning(model, held_out) if is_overfitted else None,
        is_overfitted=is_overfitted,
        has_enough_rows=has_enough_rows,
    )


def assess_without_cross_validation(model: Model) -> Assessment:
    """Return the findings for a model that was not cross-validated."""
    warnings = [] if model.tree.tested_columns else [_why_one_leaf(model)]
    return Assessment(
        warnings, has_enough_rows=model.tree.counts.rows.item(0) > ROWS_IN_AN_EXERCISE
    )


def is_judged_by_ranking(job: TrainingJob, held_out: Evaluation) -> bool:
    """Return whether the AUC says more than the accuracy: with a rare class, or class weights."""
    is_rare = held_out.majority_accuracy >= _SHARE_THAT_LEAVES_A_RARE_CLASS
    return held_out.auc is not None and (is_rare or job.options.class_weight is not None)


def _beats_guessing(held_out: Evaluation) -> bool:
    """Return whether the accuracy is clearly above that of always guessing the majority class."""
    return held_out.interval[0] > held_out.majority_accuracy


def _ranks_well(held_out: Evaluation) -> bool:
    """Return whether the AUC is more than two standard errors above chance."""
    return (held_out.auc or 0.5) - 0.5 > 2 * held_out.auc_error


def _ranking(model: Model, held_out: Evaluation, label: int) -> str | None:
    if held_out.auc is None or not model.tree.tested_columns or not held_out.classes[label].rows:
        return None
    riskiest = held_out.on_the_riskiest(model.schema.target, label)
    return f"{riskiest}; a tenth picked at random holds 10%. The AUC is {held_out.auc:.2f}."


def _rivals(
    job: TrainingJob, model: Model, trials: Sequence[FoldResult]
) -> tuple[list[str], str | None]:
    """Return the other columns that some folds' trees have at the root, and a sentence on them."""
    is_given = job.options.root is not None or job.options.outline
    if is_given or job.is_an_exercise or len(trials) < 2 or model.tree.n_leaves == 1:
        return [], None
    root = model.column_at(0).name
    folds = len(trials)
    roots = Counter(each.column_at(0).name for each in models_of(trials) if each.tree.n_leaves > 1)
    if rivals := [name for name, _ in roots.most_common() if name != root]:
        begin = " and with ".join(f"{show(name)} in {roots[name]}" for name in rivals)
        return rivals, (
            f"{show(root)} is a close call for the first test: the tree begins instead with "
            f"{begin} of {folds} folds."
        )
    if roots[root] < folds:
        return [], f"The first test is doubtful: only {roots[root]} of {folds} folds make any."
    return [], f"The first test is settled: it is on {show(root)} in all {folds} folds."


def notes_on_folds(job: TrainingJob, folds: Folds) -> Iterator[str]:
    """Yield notes on how the rows were assigned to folds."""
    if folds.identifier:
        yield ShareableNote(
            f"The values of {quote(folds.identifier)} repeat, so it was used as the group in "
            "cross-validation: rows with the same value were held out together. ",
            build_message("To group the rows by another column, use {group}."),
        )
    if folds.copies:
        yield ShareableNote(
            f"Found {plural(folds.copies, 'copy', 'copies')} of other rows. Each was held out "
            "together with its original, so that no row is tested on a tree that has seen it."
        )
    if job.options.outline:
        yield ShareableNote(
            "If the outline was drawn from these same rows, cross-validation flatters it."
        )


def _warnings(
    job: TrainingJob, model: Model, figures: AccuracyEstimate, is_overfitted: bool
) -> Iterator[str]:
    """Yield the warnings about a tree, the most serious first."""
    lead = figures.lead
    held_out = lead.evaluation
    if not model.tree.tested_columns:
        yield _why_one_leaf(model)
        return
    if job.is_an_exercise:
        return
    if is_overfitted:
        yield _overfitting_warning(model, held_out)
    if _has_target_leakage(model, held_out):
        root = model.column_at(0)
        warning = (
            "{} predicts the class almost perfectly by itself. If its value is known only after "
            "the class is, use {ignore}."
        )
        yield build_message(warning, quote(root.name), ignore=root.name)
        if len(root.values) > _FEW_VALUES:
            yield build_message(
                "If new rows will have other values of it, use {group}.", group=root.name
            )
    if lead.column and _is_only_a_drift(figures):
        yield f"The classes' shares change, so even always guessing does worse {lead.meaning}."
    elif lead.column:
        yield _warning_on_held_out_column(model, lead.column, lead.meaning)
    elif not is_overfitted and not _beats_guessing(held_out):
        if not _ranks_well(held_out):
            yield "This tree does no better than guessing, as far as these rows can show."
        elif not is_judged_by_ranking(job, held_out):
            yield "This tree is not clearly more accurate than guessing, so use it to rank rows."


def _overfitting_warning(model: Model, held_out: Evaluation) -> str:
    """Return the warning that the tree is overfitted, with options that give a smaller tree."""
    return build_message(
        "This tree is overfitted: its {} classify {} of the training rows correctly, but only "
        "{} of held-out rows. Use {max_leaf_nodes} for a smaller tree, or {accurate}.",
        plural(model.tree.n_leaves, "leaf", "leaves"),
        show_percent(training_accuracy(model), 1),
        show_percent(held_out.accuracy, 1),
        max_leaf_nodes=max(8, 2 * len(model.schema.classes)),
        accurate=True,
    )


def _warning_on_held_out_column(model: Model, name: str, meaning: str) -> str:
    """Return the warning that the tree does worse on later dates, or new values, of a column."""
    worse = f"The tree does clearly worse {meaning}."
    if model.schema.columns[model.schema.names.index(name)].notation.time:
        return build_message(
            "{} To learn rules that do not use the date, use {ignore}.", worse, ignore=name
        )
    suggestion = "{} If rows with the same value belong together, as a customer's do, use {group}."
    return build_message(suggestion, worse, group=name)


def _is_only_a_drift(figures: AccuracyEstimate) -> bool:
    """Return whether the accuracy falls only because the shares of the classes change."""
    there, usual = figures.lead.evaluation, figures.usual.evaluation
    fall_of_guessing = usual.majority_accuracy - there.majority_accuracy
    return fall_of_guessing > max(usual.accuracy - there.accuracy - there.error, there.error)


def training_accuracy(model: Model) -> float:
    """Return the model's accuracy on its training rows."""
    counts = model.tree.counts
    is_at_a_leaf = model.tree.feature[counts.node] == LEAF
    is_right = is_at_a_leaf & (counts.label == model.label[counts.node])
    return float(counts.count[is_right].sum() / counts.rows[0])


def _is_overfitted(model: Model, held_out: Evaluation) -> bool:
    """Return whether the tree does clearly worse on held-out rows than on its training rows.

    A modest gap counts only if a tree that stops earlier would do better. Otherwise the tree
    simply needs more rows.
    """
    own = training_accuracy(model)
    if model.options.searches or own < max(held_out.interval[1], held_out.accuracy + 0.005):
        return False
    if not _beats_guessing(held_out) or own - held_out.accuracy > 0.2:
        return True
    trials = held_out.trials
    right = (sum(_right_if_stopped(each, rows) for each in trials) for rows in (10, 40, 160, 640))
    return max(right) / held_out.rows > held_out.accuracy + held_out.error / 2


def _right_if_stopped(trial: FoldResult, least_rows: int) -> float:
    """Return how many held-out rows are right if nodes under `least_rows` rows are not split."""
    (model,) = models_of([trial])
    tree = model.tree
    end = np.arange(tree.node_count)
    for level in tree.levels[1:]:
        parent = tree.parent[level]
        is_small = tree.counts.rows[parent] < least_rows * model.schema.weight_of_a_row
        end[level] = np.where(is_small, end[parent], end[level])
    return float(trial.weight @ (model.label[end[trial.answers.node]] == trial.truth))


def _has_target_leakage(model: Model, held_out: Evaluation) -> bool:
    """Return whether the root's column alone leaves almost no errors, also on held-out rows."""
    tree, counts = model.tree, model.tree.counts
    goes_on = tree.feature == tree.feature[0]
    for level in tree.levels[1:]:
        goes_on[level] &= goes_on[tree.parent[level]]
    errors = counts.rows - counts.largest
    left = safe_divide(errors[1:][goes_on[tree.parent[1:]] & ~goes_on[1:]].sum(), errors[0])
    held_out_left = (1 - held_out.accuracy) / (1 - held_out.majority_accuracy or 1)
    # A few more errors are slips in the column, if the rest of the tree cannot put them right.
    most = _ERRORS_OF_A_LEAK if held_out_left < left / 2 else 2 * _ERRORS_OF_A_LEAK
    return bool(left <= most and held_out_left < 0.25)


def ranked_importances(model: Model) -> dict[str, float]:
    """Return the tested columns, each with its share of the gain, largest first."""
    shares = {model.schema.names[i]: model.importances.item(i) for i in model.tree.tested_columns}
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


def _why_one_leaf(model: Model) -> str:
    """Return the explanation of why the tree has no splits."""
    if model.tree.counts.present[0] == 1:
        return "The tree is one leaf, as every row has the same class."
    if (model.options.outline or "").strip().startswith(("->", "→")):
        return "The tree is one leaf, as the outline asks."
    if model.options.searches:
        return build_message(
            "The tree is one leaf, as no test within the limits does better than chance could. "
            "Check the class column with {target}, or add rows or columns. To see the best test "
            "all the same, name its column with {root}."
        )
    return "The tree is one leaf: no test divides the rows within the limits, or pruning cut it."
