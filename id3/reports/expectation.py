"""What a fit says to expect on new rows, and what to try if that is not much."""

from collections.abc import Iterator

from id3.model import Model
from id3.options import Options
from id3.reports.evaluation import Evaluation, measure
from id3.support import progress
from id3.support.display import show
from id3.support.errors import Cure, Message
from id3.tables.dataset import Dataset, TrainingTable
from id3.tables.raw import LabelledRows
from id3.training.fitting import learner
from id3.training.validation import cross_validate, deal

_MOST_COLUMNS_NAMED = 5


def expect(
    table: TrainingTable, dataset: Dataset, options: Options, validation: LabelledRows | None = None
) -> Evaluation | None:
    """The cross-validated figures, on the very folds that `compare` uses. One row has none."""
    if len(dataset.label) < 2:
        return None
    is_plain = not (options.bins or options.missing == "common")
    folds = deal(dataset if is_plain else table.encode(Options()))
    with progress.stage("Cross-validating"):
        trials = cross_validate(dataset, learner(options, validation), folds)
    return measure(trials, dataset.schema.classes)


def columns_that_matter(model: Model) -> dict[str, float]:
    """The columns that are tested, each with its share of the gain, largest first."""
    shares = {model.schema.names[i]: model.importances.item(i) for i in model.tree.tested_columns}
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


def findings(model: Model, expected: Evaluation | None) -> Iterator[str]:
    """Sentences for whoever has just fitted the model."""
    if matter := list(columns_that_matter(model).items())[:_MOST_COLUMNS_NAMED]:
        listed = ", ".join(f"{show(name)} ({part:.0%})" for name, part in matter)
        yield f"The columns that matter most, by share of the gain: {listed}."
    else:
        yield why_one_leaf(model)
    if expected is None:
        return
    majority = show(model.schema.classes[model.commonest])
    yield (
        f"Expect about {expected.accuracy:.1%} right on new rows, by cross-validation. "
        f"Always guessing {majority} gets {expected.majority_accuracy:.1%}."
    )
    if matter and expected.accuracy < expected.majority_accuracy:
        yield why_worse_than_guessing(model, expected)


def why_worse_than_guessing(model: Model, expected: Evaluation) -> str:
    options, verdict = model.options, "This tree is right less often than always guessing"
    if expected.interval[1] - expected.interval[0] > 0.25:
        return f"{verdict}, but so few rows say little."
    if options.class_weight is not None:
        return f"{verdict}, as the class weights make it give up some rows to catch others."
    if options.searches:
        return f"{verdict}, so use it only to rank rows: its AUC is {expected.auc or 0.5:.2f}."
    return Message(f"{verdict}: it has learned the noise. Use ", Cure("accurate", True), ".")


def why_one_leaf(model: Model) -> str:
    options = model.options
    if model.tree.counts.present[0] == 1:
        return "The tree is one leaf, as every row has the same class."
    if options.searches:
        return Message(
            "The tree is one leaf, as no test within the limits does better than chance could. "
            "Check the class column with ",
            Cure("target"),
            ", or add rows or columns. To see the best test all the same, name its column with ",
            Cure("root"),
            ".",
        )
    return "The tree is one leaf: no test divides the rows within the limits, or pruning cut it."
