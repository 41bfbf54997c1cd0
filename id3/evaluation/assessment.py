"""Collect what cross-validation shows about a fitted tree, for the summary and the report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from id3.evaluation.accuracy_estimate import (
    AccuracyEstimate,
    CrossValidation,
    cross_validate_job,
    notes_on_folds,
)
from id3.evaluation.metrics import Evaluation
from id3.evaluation.metrics_text import describe_top_rows
from id3.evaluation.significance import is_more_accurate_than_guessing, ranks_better_than_chance
from id3.evaluation.training_job import TrainingJob
from id3.evaluation.tree_warnings import (
    explain_single_leaf,
    warn_of_no_better_than_guessing,
    warn_of_overfitting,
    warn_of_related_rows,
    warn_of_target_leakage,
)
from id3.model.cross_validation import FoldResult, models_of
from id3.model.model import Model
from id3.support.display import show
from id3.support.limits import ROWS_IN_AN_EXERCISE

# If one class has this share of the rows, always guessing it is hard to beat, so the accuracy says
# little about a tree. The limit was chosen by judgement.
_SHARE_OF_A_DOMINANT_CLASS = 0.8


@dataclass(frozen=True)
class Assessment:
    """The warnings and cross-validation results for one fitted tree.

    Its text quotes only column names and classes, and never other values from the table.
    """

    warnings: Sequence[str]  # The most serious warning comes first.
    primary: CrossValidation | None = None  # The result to report first, if there is any.
    # The result on random folds, if the tree does clearly worse on later dates or new values.
    shuffled: CrossValidation | None = None
    by_ranking: bool = False  # Whether the AUC says more about this tree than the accuracy does.
    ranking: str | None = None  # Sentences on how well the tree ranks the held-out rows.
    beats_chance: bool = False  # Whether the accuracy or the AUC is clearly better than guessing.
    # The other columns that the trees of some folds have at the root.
    alternative_roots: Sequence[str] = ()
    # A sentence on whether the trees of all folds have the same root.
    root_stability: str | None = None
    notes: Sequence[str] = ()  # Notes on how the rows were assigned to folds.
    has_enough_rows: bool = False  # False for a few dozen rows, whose results are mostly noise.
    overfitting_warning: str | None = None  # If there is one, it is also the first of `warnings`.

    @property
    def has_memorised_rows(self) -> bool:
        """Return whether much of the tree's gain does not carry over to new rows. That is so if the
        tree is overfitted, or if it does clearly worse on later dates or on new customers.
        """
        return self.overfitting_warning is not None or self.shuffled is not None

    @property
    def note_on_skipped_folds(self) -> str | None:
        """Return a sentence on how many folds were tested, or None if all of them were."""
        if self.primary is None or not self.primary.folds.n_skipped:
            return None
        share_tested = self.primary.folds.share_tested
        return f"The table is large, so the accuracy was measured on {share_tested}."

    @property
    def ranks_columns(self) -> bool:
        """Return whether the tree's feature importances are reliable enough to show to the user.
        They are if the training table has more than 40 rows and the tree was not found to be
        overfitted.
        """
        return self.has_enough_rows and not self.has_memorised_rows


def assess(
    job: TrainingJob,
    model: Model,
    positive: int | None = None,
    estimate: AccuracyEstimate | None = None,
) -> Assessment:
    """Return an Assessment record with a tree's cross-validated accuracy and any warnings about the
    tree. `job` holds the training table and options that gave `model`. `positive` is the index of
    the class of interest, by default the rarest class. If the cross-validation has already been
    done, pass its result as `estimate`.
    """
    if len(job.dataset.label) < 2:
        return assess_without_cross_validation(model)
    estimate = estimate or cross_validate_job(job)
    held_out = estimate.primary.evaluation
    on_random_folds = estimate.on_random_folds
    by_ranking = is_judged_by_ranking(job, held_out)
    has_enough_rows = not job.is_an_exercise

    warnings = []
    overfitting_warning = None
    if not model.tree.tested_columns:
        warnings.append(explain_single_leaf(model))
    elif has_enough_rows:
        overfitting_warning = warn_of_overfitting(model, estimate)
        if overfitting_warning:
            warnings.append(overfitting_warning)
        warnings += warn_of_target_leakage(model, held_out)
        if estimate.shuffled:
            warnings.append(warn_of_related_rows(model, estimate))
        elif not overfitting_warning:
            warnings += warn_of_no_better_than_guessing(held_out, by_ranking)

    other_roots, root_sentence = _compare_roots(job, model, on_random_folds.evaluation.fold_results)
    return Assessment(
        warnings=warnings,
        primary=estimate.primary,
        shuffled=estimate.shuffled,
        by_ranking=by_ranking,
        ranking=_describe_ranking(
            model, held_out, model.rarest_label if positive is None else positive
        ),
        beats_chance=is_more_accurate_than_guessing(held_out) or ranks_better_than_chance(held_out),
        alternative_roots=other_roots,
        root_stability=root_sentence,
        notes=list(notes_on_folds(job, on_random_folds.folds)) if has_enough_rows else [],
        has_enough_rows=has_enough_rows,
        overfitting_warning=overfitting_warning,
    )


def assess_without_cross_validation(model: Model) -> Assessment:
    """Return an Assessment (a record of a tree's accuracy and warnings) without running
    cross-validation. Its accuracy results are None. It has one warning if the model's tree is a
    single leaf, and otherwise none.
    """
    warnings = [] if model.tree.tested_columns else [explain_single_leaf(model)]
    n_rows = model.tree.counts.rows.item(0)
    return Assessment(warnings, has_enough_rows=n_rows > ROWS_IN_AN_EXERCISE)


def is_judged_by_ranking(job: TrainingJob, held_out: Evaluation) -> bool:
    """Return whether trees should be judged by their AUC instead of their accuracy. That is so if
    the most common class has at least 80% of the rows in the evaluation `held_out`, or if the
    learning options in `job` include class weights. The result is False if `held_out` has no AUC.
    """
    has_dominant_class = held_out.majority_accuracy >= _SHARE_OF_A_DOMINANT_CLASS
    has_class_weights = job.options.class_weight is not None
    return held_out.auc is not None and (has_dominant_class or has_class_weights)


def ranked_importances(model: Model) -> dict[str, float]:
    """Return a dictionary from the name of each column that the tree splits on to that column's
    share of the tree's total information gain. The largest share comes first.
    """
    shares = {
        model.schema.names[column]: model.importances.item(column)
        for column in model.tree.tested_columns
    }
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


def _describe_ranking(model: Model, held_out: Evaluation, label: int) -> str | None:
    """Return text that says how well the tree's probabilities find the class with index `label`,
    according to the evaluation `held_out`. It gives the AUC, and the share of that class that is in
    the 10% of rows ranked highest. The result is None if the tree is a single leaf, or if the
    held-out rows have only one class or lack this class.
    """
    if held_out.auc is None or not model.tree.tested_columns or not held_out.classes[label].rows:
        return None
    top_rows = describe_top_rows(held_out, model.schema.target, label)
    return f"{top_rows} A random choice would contain 10%. The AUC is {held_out.auc:.2f}."


def _compare_roots(
    job: TrainingJob, model: Model, fold_results: Sequence[FoldResult]
) -> tuple[list[str], str | None]:
    """Check whether the trees of the cross-validation folds split first on the same column as
    `model`. Return a list of the names of the other columns that they split on first, most frequent
    first, and a sentence for the user on how stable the root is. The result is ([], None) if the
    check does not apply.

    It does not apply if the user chose the root, the table is very small, there is only one fold,
    or the model is a single leaf.
    """
    n_folds = len(fold_results)
    user_chose_root = job.options.root is not None or job.options.outline
    if user_chose_root or job.is_an_exercise or n_folds < 2 or model.tree.n_leaves == 1:
        return [], None
    root = model.column_at(0).name
    folds_by_root = Counter(
        fold_model.column_at(0).name
        for fold_model in models_of(fold_results)
        if fold_model.tree.n_leaves > 1
    )
    other_roots = [name for name, _ in folds_by_root.most_common() if name != root]
    if other_roots:
        listed = " and ".join(f"{show(name)} in {folds_by_root[name]}" for name in other_roots)
        sentence = (
            f"The choice of {show(root)} as the root is uncertain. In cross-validation, the root "
            f"was {listed} of the {n_folds} folds."
        )
    elif folds_by_root[root] < n_folds:
        sentence = (
            "The test at the root may be due to chance. In cross-validation, the tree had a test "
            f"in only {folds_by_root[root]} of the {n_folds} folds."
        )
    else:
        every = "both" if n_folds == 2 else f"all {n_folds}"
        sentence = f"The root is stable: it is {show(root)} in {every} cross-validation folds."
    return other_roots, sentence
