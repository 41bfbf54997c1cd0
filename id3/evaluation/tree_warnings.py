"""Detect problems with a fitted tree, such as overfitting, and word the warnings about them."""

import numpy as np

from id3.core.tree import LEAF
from id3.data.columns.name_hints import names_an_identifier
from id3.evaluation.accuracy_estimate import AccuracyEstimate
from id3.evaluation.metrics import Evaluation
from id3.evaluation.significance import is_more_accurate_than_guessing, ranks_better_than_chance
from id3.model.cross_validation import FoldResult, models_of
from id3.model.model import Model
from id3.support.arrays import safe_divide
from id3.support.display import show_percent
from id3.support.errors import build_message, plural, quote

# All the limits in this module were chosen by judgement.

# A gap between the training and held-out accuracies that is below the first limit is never called
# overfitting. A gap above the second limit always is.
_NEGLIGIBLE_ACCURACY_GAP = 0.005
_LARGE_ACCURACY_GAP = 0.2
# Between the limits, the tree is compared with trees that split only nodes with this many rows.
_ROWS_TO_SPLIT_IN_SMALLER_TREES = (10, 40, 160, 640)
# A tree with at most this many leaves is already small, so a smaller one is never suggested.
_LEAVES_OF_A_SMALL_TREE = 8

# The next three are shares of the errors that always guessing the majority class makes.
# A column that by itself leaves no more errors than this suggests target leakage.
_ERROR_SHARE_OF_A_LEAK = 0.025
# More are allowed if the rest of the tree cannot correct them, because they are probably typos.
_ERROR_SHARE_OF_A_LEAK_WITH_TYPOS = 0.05
# A tree that leaves this share on held-out rows has only memorised its training rows.
_HELD_OUT_ERROR_SHARE_OF_A_LEAK = 0.25
# A leaking column with more values than this may hold names, such as those of a few customers.
_MOST_VALUES_OF_A_CATEGORY = 10


def training_accuracy(model: Model) -> float:
    """Return the share of the model's own training rows that it classifies correctly."""
    counts = model.tree.counts
    is_at_leaf = model.tree.feature[counts.node] == LEAF
    is_correct = is_at_leaf & (counts.label == model.label[counts.node])
    return float(counts.count[is_correct].sum() / counts.rows[0])


def warn_of_overfitting(model: Model, estimate: AccuracyEstimate) -> str | None:
    """Return a warning message that suggests a smaller tree if `model` is overfitted, or else None.
    `estimate` holds the cross-validation results, whose accuracy is compared with the training
    accuracy.
    """
    if not _is_overfitted(model, estimate.on_random_folds.evaluation):
        return None
    finding = (
        f"This tree is overfitted: its {plural(model.tree.n_leaves, 'leaf', 'leaves')} classify "
        f"{show_percent(training_accuracy(model), 1)} of the training rows correctly, but only "
        f"{show_percent(estimate.primary.evaluation.accuracy, 1)} of held-out rows."
    )
    if model.options.outline:
        # No number is suggested, because a limit cannot remove the leaves that the outline fixes.
        advice = "{} For a smaller tree, use a short outline together with {max_leaf_nodes}."
        return build_message(advice, finding)
    # With many classes, suggest two leaves for each class, but at most half of the present leaves.
    leaves_for_all_classes = min(2 * len(model.schema.classes), model.tree.n_leaves // 2)
    return build_message(
        "{} Use {max_leaf_nodes} for a smaller tree, or {accurate}.",
        finding,
        max_leaf_nodes=max(_LEAVES_OF_A_SMALL_TREE, leaves_for_all_classes),
        accurate=True,
    )


def _is_overfitted(model: Model, held_out: Evaluation) -> bool:
    """Return whether the tree is overfitted: clearly less accurate in the cross-validation
    `held_out` than on its training rows. A modest gap counts only if a smaller tree would do
    better, or if the tree does not beat guessing. The result is always False for a tree of at most
    8 leaves, or one learned with the option `accurate` or `max_leaf_nodes`.
    """
    if model.options.searches or model.tree.n_leaves <= _LEAVES_OF_A_SMALL_TREE:
        return False
    on_training_rows = training_accuracy(model)
    gap = on_training_rows - held_out.accuracy
    _, highest_plausible_accuracy = held_out.interval
    if on_training_rows < highest_plausible_accuracy or gap < _NEGLIGIBLE_ACCURACY_GAP:
        return False
    if gap > _LARGE_ACCURACY_GAP or not is_more_accurate_than_guessing(held_out):
        return True

    for rows_to_split in _ROWS_TO_SPLIT_IN_SMALLER_TREES:
        correct_rows = sum(
            _count_correct_with_smaller_tree(result, rows_to_split)
            for result in held_out.fold_results
        )
        if correct_rows / held_out.rows > held_out.accuracy + held_out.error / 2:
            return True
    return False


def _count_correct_with_smaller_tree(result: FoldResult, rows_to_split: int) -> float:
    """Return how many of one fold's held-out rows would be classified correctly if that fold's tree
    were pruned. In the pruned tree, every node with fewer than `rows_to_split` training rows
    becomes a leaf. `result` holds the fold's tree and predictions. Rows with weights count by their
    weights.
    """
    (model,) = models_of([result])
    tree = model.tree
    # For each node, this is the node where its rows would end in the pruned tree.
    end_node = np.arange(tree.node_count)
    for level in tree.levels[1:]:
        parent = tree.parent[level]
        is_pruned = tree.counts.rows[parent] < rows_to_split * model.schema.weight_of_a_row
        end_node[level] = np.where(is_pruned, end_node[parent], end_node[level])
    predicted_label = model.label[end_node[result.predictions.node]]
    return float(result.weight @ (predicted_label == result.true_label))


def warn_of_target_leakage(model: Model, held_out: Evaluation) -> list[str]:
    """Return a list of warning messages if the column at the tree's root predicts the class almost
    perfectly by itself, which suggests target leakage. Otherwise, return []. `held_out` is the
    tree's cross-validation result, which must also show few errors.
    """
    if not _has_target_leakage(model, held_out):
        return []
    root = model.column_at(0)
    # A column such as "member", with the values yes and no, is no identifier despite its name.
    has_several_values_per_class = len(root.values) > 2 * len(model.schema.classes)
    if has_several_values_per_class and names_an_identifier(root.name):
        return [
            build_message(
                "{} predicts the class almost perfectly by itself. Its name suggests that it is an "
                "identifier, so the tree has probably only memorised its values. To leave it out "
                "and measure the accuracy on new values, use {group}.",
                quote(root.name),
                group=root.name,
            )
        ]
    warnings: list[str] = [
        build_message(
            "{} predicts the class almost perfectly by itself. If its value becomes known only "
            "after the class does, this is target leakage. Leave it out with {ignore}.",
            quote(root.name),
            ignore=root.name,
        )
    ]
    if len(root.values) > _MOST_VALUES_OF_A_CATEGORY:
        warnings.append(
            build_message(
                "If new rows will have other values of {}, such as new customers, use {group}.",
                quote(root.name),
                group=root.name,
            )
        )
    return warnings


def _has_target_leakage(model: Model, held_out: Evaluation) -> bool:
    """Return whether the column at the tree's root predicts the class of the training rows almost
    perfectly by itself. The whole tree must also make few errors in `held_out`, its
    cross-validation result.
    """
    tree = model.tree
    # Mark the top of the tree, where every test so far has been on the root's column.
    is_in_top = tree.feature == tree.feature[0]
    for level in tree.levels[1:]:
        is_in_top[level] &= is_in_top[tree.parent[level]]
    is_just_below_top = is_in_top[tree.parent[1:]] & ~is_in_top[1:]

    errors_as_leaf = tree.counts.rows - tree.counts.largest
    error_share = safe_divide(errors_as_leaf[1:][is_just_below_top].sum(), errors_as_leaf[0])
    guessing_error = 1 - held_out.majority_accuracy
    held_out_error_share = (1 - held_out.accuracy) / (guessing_error or 1)

    rest_of_tree_helps = held_out_error_share < error_share / 2
    limit = _ERROR_SHARE_OF_A_LEAK if rest_of_tree_helps else _ERROR_SHARE_OF_A_LEAK_WITH_TYPOS
    return bool(error_share <= limit and held_out_error_share < _HELD_OUT_ERROR_SHARE_OF_A_LEAK)


def warn_of_related_rows(model: Model, estimate: AccuracyEstimate) -> str:
    """Return a warning message that the tree does worse when it is tested on later dates, or on
    unseen values of a column such as a customer ID, than on random folds. `estimate` must hold both
    of these cross-validation results. The message gives the likely cause or suggests an option.
    """
    meaning = estimate.primary.meaning
    name = estimate.primary.column
    assert name is not None
    if _class_shares_explain_the_fall(estimate):
        return (
            f"The tree is less accurate {meaning}, because the shares of the classes are different "
            "there. Always guessing the most common class is less accurate there too."
        )
    column = model.schema.columns[model.schema.names.index(name)]
    if column.notation.time:
        return build_message(
            "The tree does clearly worse {}. To learn rules without the date, use {ignore}.",
            meaning,
            ignore=name,
        )
    return build_message(
        "The tree does clearly worse {}. If rows with the same value belong together, such as the "
        "rows of one customer, use {group}.",
        meaning,
        group=name,
    )


def _class_shares_explain_the_fall(estimate: AccuracyEstimate) -> bool:
    """Return whether a change in the class proportions explains why a tree is less accurate on
    later dates, or unseen values of a column, than on random folds. `estimate` holds both
    cross-validation results. It does explain this if the accuracy of always guessing the majority
    class also falls clearly, and at least about as much as the tree's.
    """
    stricter = estimate.primary.evaluation
    usual = estimate.on_random_folds.evaluation
    fall_of_guessing = usual.majority_accuracy - stricter.majority_accuracy
    fall_of_tree = usual.accuracy - stricter.accuracy
    return fall_of_guessing > stricter.error and fall_of_guessing > fall_of_tree - stricter.error


def warn_of_no_better_than_guessing(held_out: Evaluation, by_ranking: bool) -> list[str]:
    """Return a list with one warning if the accuracy in the evaluation `held_out` is not clearly
    above that of guessing the majority class, or else []. If `by_ranking` is true, an AUC that is
    clearly above 0.5 is also enough to avoid the warning.
    """
    if is_more_accurate_than_guessing(held_out):
        return []
    if not ranks_better_than_chance(held_out):
        return [
            "This tree does no better than guessing, as far as these rows can show. "
            "More rows or other columns may help."
        ]
    if by_ranking:
        return []
    return [
        "This tree is not clearly more accurate than guessing, but its probabilities rank the "
        "rows better than chance. Use its probabilities instead of its predicted classes."
    ]


def explain_single_leaf(model: Model) -> str:
    """Return a message that tells the user why the tree is a single leaf with no tests."""
    if model.tree.counts.present[0] == 1:
        return "The tree is a single leaf, because every row has the same class."
    if (model.options.outline or "").strip().startswith(("->", "→")):
        return "The tree is a single leaf, because the outline asks for one."
    if model.options.searches:
        return build_message(
            "The tree is a single leaf, because no test within the limits does better than chance. "
            "Check that {target} names the right class column, or add rows or columns. To see the "
            "best test of a column anyway, name the column with {root}."
        )
    return (
        "The tree is a single leaf. Either no test can split the rows within the limits that you "
        "set, or pruning removed all the tests."
    )
