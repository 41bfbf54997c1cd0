"""Write the metrics of an evaluation as sentences and tables."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from id3.export.document import Block, Heading, Line, Table
from id3.support.display import abbreviate, show, show_by_column, show_count, show_percent
from id3.support.errors import plural, quote_list

if TYPE_CHECKING:
    from id3.evaluation.metrics import Evaluation

# These limits keep the output to about one screen.
_MOST_CLASSES_IN_A_MATRIX = 12
_MOST_MISTAKES_LISTED = 12
_MOST_CLASSES_LISTED = 30


def describe_evaluation(evaluation: "Evaluation") -> Iterator[Block]:
    """Yield the warnings, tables and confusion matrix that `id3 evaluate` prints."""
    if evaluation.looks_like_training:
        warning = (
            "These rows look like the training rows, so the results are too optimistic. "
            "Test the tree on rows that it has not seen, or use cross-validation."
        )
        yield Line([warning])
    yield _table_of_overall_metrics(evaluation)
    yield from _describe_classes(evaluation)
    if evaluation.new_classes:
        names = quote_list(evaluation.new_classes)
        yield Line(
            [f"The training data has no class {names}, so rows of such a class count as errors."]
        )
    if evaluation.stopped_early:
        rows = plural(sum(evaluation.stopped_early.values()), "row")
        columns = show_by_column(evaluation.stopped_early)
        yield Line([f"{rows} stopped at a test that has no branch for the row's value. {columns}"])
    yield from describe_confusion(evaluation, "Confusion matrix")


def _table_of_overall_metrics(evaluation: "Evaluation") -> Table:
    """Return a table of the accuracy, the AUC and other overall metrics, each with a comment."""
    low, high = (show_percent(end, 1) for end in evaluation.interval)
    interval = "" if evaluation.looks_like_training else f"95% confidence interval {low} to {high}"
    if evaluation.auc is None:
        auc_row = ["AUC", "", "needs rows of at least two classes"]
    else:
        auc_row = ["AUC", f"{evaluation.auc:.3f}", "0.5 is a random ranking, and 1 is perfect"]
    rows = [
        [plural(evaluation.rows, "row"), "", ""],
        ["accuracy", show_percent(evaluation.accuracy, 1), interval],
        [
            "always guessing",
            show_percent(evaluation.majority_accuracy, 1),
            "the accuracy of predicting the most common training class",
        ],
        [
            "balanced accuracy",
            show_percent(evaluation.balanced_accuracy, 1),
            "the mean of the recalls below",
        ],
        auc_row,
        ["log-loss", f"{evaluation.log_loss:.3f}", "the error of the probabilities; 0 is perfect"],
    ]
    return Table(rows, text_columns=(0, 2))


def _describe_classes(evaluation: "Evaluation") -> Iterator[Block]:
    """Yield a table of the precision, recall and F1 score of each class, and their definitions.

    If there are very many classes, only the largest are listed.
    """
    largest_first = sorted(evaluation.classes, key=lambda metrics: -metrics.rows)
    listed = largest_first[:_MOST_CLASSES_LISTED]
    rows = [["class", "rows", "precision", "recall", "F1"]]
    for metrics in evaluation.classes:
        if metrics in listed:
            shares = (metrics.precision, metrics.recall, metrics.f1)
            percentages = [show_percent(share, 1) for share in shares]
            rows.append([abbreviate(show(metrics.name)), show_count(metrics.rows), *percentages])
    yield Table(rows)
    if n_unlisted := len(evaluation.classes) - len(listed):
        unlisted = plural(n_unlisted, "smaller class", "smaller classes")
        yield Line([f"This table leaves out {unlisted}."])
    yield Line(["Precision is the share of the predictions of a class that are correct."])
    yield Line(["Recall is the share of a class's rows that were found. F1 combines the two."])


def describe_confusion(evaluation: "Evaluation", title: str) -> Iterator[Block]:
    """Yield a heading that begins with `title`, and the evaluation's confusion matrix as a table.

    If there are too many classes for a matrix, the table lists the most frequent mistakes.
    """
    names = [abbreviate(show(metrics.name)) for metrics in evaluation.classes]
    if len(names) <= _MOST_CLASSES_IN_A_MATRIX:
        yield Heading(f"{title} (rows are true classes, and columns are predicted classes)", 2)
        rows = [["", *names]]
        for name, counts in zip(names, evaluation.confusion):
            rows.append([name, *map(show_count, counts)])
        yield Table(rows)
        return

    mistakes = Counter(evaluation.pairs)
    for label in range(len(names)):
        del mistakes[label, label]
    yield Heading(f"{title} (only the most frequent mistakes)", 2)
    rows = [["true class", "predicted class", "rows"]]
    for (true, predicted), count in mistakes.most_common(_MOST_MISTAKES_LISTED):
        rows.append([names[true], names[predicted], show_count(count)])
    yield Table(rows, text_columns=(0, 1))


def describe_top_rows(evaluation: "Evaluation", target: str, label: int) -> str:
    """Return a sentence such as "The 10% of the rows that the tree ranks highest contain 40% of all
    rows where Churn is Yes." `target` is the name of the class column (Churn), and `label` is the
    index of the class (Yes). The rows of `evaluation` are ranked by their predicted probability of
    that class.
    """
    name = show(evaluation.classes[label].name)
    return (
        f"The 10% of the rows that the tree ranks highest contain "
        f"{show_percent(evaluation.caught(label))} of all rows where {show(target)} is {name}."
    )
