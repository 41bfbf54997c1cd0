"""The result of comparing ID3 with other models, and the text that it prints."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from id3.data.cells.values import Value
from id3.data.schema import Schema
from id3.evaluation.metrics import Evaluation
from id3.evaluation.metrics_text import describe_confusion, describe_top_rows
from id3.export.document import Block, Heading, Line, Printable, Table
from id3.model.cross_validation import concatenate_folds
from id3.support.display import show_by_column, show_percent
from id3.support.errors import plural

# The names of the models. Programs read them in the JSON output.
TEXTBOOK_ID3 = "ID3 textbook"
ACCURATE_ID3 = "ID3 accurate"
CUSTOM_ID3 = "ID3 your options"
UNPRUNED_TREE = "scikit-learn"
SAME_SIZE_TREE = "scikit-learn at our size"
FOREST = "scikit-learn forest"
MAJORITY_CLASS = "majority class"

_SMALLEST_PRINTED_GAP = 0.0005  # A smaller difference would be printed as 0.0 percentage points.


@dataclass(frozen=True)
class ModelResult:
    """The test results of one model in a comparison. These are the items of `Comparison.models`.

    Attributes
    ----------
    name : str
        The name of the model, such as "ID3 textbook" or "scikit-learn forest".
    accuracy : float
        The share of the test rows that were classified correctly.
    std : float
        The standard deviation of the accuracy over the folds. If there is only one set of test
        rows, it is the standard error of the accuracy.
    balanced_accuracy : float
        The mean of the recalls of the classes.
    auc : float or None
        The area under the ROC curve, or None if the test rows all have the same class.
    caught : float
        The share of the positive class's rows that are among the 10% of the rows that the model
        ranks highest for that class.
    leaves : float
        The mean number of leaves over the folds. For the forest, all its trees are counted.
    depth : float
        The mean depth over the folds. For the forest, it is the depth of the deepest tree.
    fit_seconds : float
        The mean time that one fit took, in seconds.
    confusion : dict
        The number of rows for each pair ``(true, predicted)`` of indices into
        `Comparison.classes`. Pairs that did not occur are left out.
    within_noise : bool
        Whether the difference from the best model could be due to chance. It is True for the best
        model itself.
    remark : str
        A word that is printed after the name, such as "unpruned", or "".
    """

    name: str
    accuracy: float
    std: float
    balanced_accuracy: float
    auc: float | None
    caught: float
    leaves: float
    depth: float
    fit_seconds: float
    confusion: dict[Any, float]
    within_noise: bool = False
    remark: str = ""

    @property
    def title(self) -> str:
        """Return the model's name for printing, followed by any remark in parentheses."""
        return f"{self.name} ({self.remark})" if self.remark else self.name


@dataclass(frozen=True, repr=False)
class Comparison(Printable):
    """The results of ID3 and other models on the same test rows. `id3.compare` returns this.

    Print the object to see its tables. Use its attributes or `to_dict` to get the numbers.

    Attributes
    ----------
    models : list of ModelResult
        The results of each model: first the ID3 trees, then scikit-learn's models, and last the
        majority class.
    rows : float
        The number of rows in the training table.
    folds : int or None
        The number of cross-validation folds that were tested, or None if a test table was given.
    folds_skipped : int
        The number of further folds that a large table did not need.
    classes : tuple
        The training classes, followed by any classes that only the test table has.
    positive : int
        The index in `classes` of the class of interest.
    by_ranking : bool
        Whether the models are judged by their AUC, which suits a rare class or class weights.
        Otherwise they are judged by their accuracy.
    agreement : list of list of float
        For each two models, the share of the test rows for which they predict the same class.
    unseen : dict
        For each column name, the number of test rows with a value that training did not have.
    evaluations : dict
        The full `Evaluation` of each model, by the model's name.
    asked : str
        The name of the ID3 model that was trained with the options that you gave.
    notes : sequence of str
        Notes on how the rows were held out.
    """

    schema: Schema  # The description of the training table.
    rows: float
    folds: int | None
    folds_skipped: int
    classes: tuple[Value, ...]
    models: list[ModelResult]
    unseen: dict[str, int]
    evaluations: dict[str, Evaluation]
    asked: str
    positive: int
    by_ranking: bool
    notes: Sequence[str]
    same_size_criterion: str  # The criterion of the scikit-learn tree that has ID3's size.
    shows_agreement: bool = False  # Whether printing includes the table of agreement.

    @property
    def agreement(self) -> list[list[float]]:
        """Return a square matrix, as nested lists, in which item [i][j] is the share of the test
        rows for which models i and j predict the same class.
        """
        predictions = []
        for evaluation in self.evaluations.values():
            _, predicted_label, weight = concatenate_folds(evaluation.fold_results)
            predictions.append(predicted_label)
        # All the models were tested on the same rows, so they share the weights.
        return [
            [float(np.average(first == second, weights=weight)) for second in predictions]
            for first in predictions
        ]

    def to_dict(self) -> dict[str, Any]:
        """Return the models' results as the dictionary that `id3 compare` prints as JSON."""
        models = []
        for model, shares in zip(self.models, self.agreement):
            confusion = [
                [self.classes[true], self.classes[predicted], n_rows]
                for (true, predicted), n_rows in model.confusion.items()
            ]
            agreement = dict(zip(self.evaluations, shares))
            models.append(vars(model) | {"confusion": confusion, "agreement": agreement})
        return {
            "target": self.schema.target,
            "rows": self.rows,
            "folds": self.folds,
            "positive": self.classes[self.positive],
            "judged_by": "auc" if self.by_ranking else "accuracy",
            "models": models,
            "unseen": self.unseen,
        }

    def blocks(self) -> Iterator[Block]:
        """Yield the sentences and tables that `id3 compare` prints."""
        yield Line([f"{self.schema.target}: {plural(self.rows, 'row')}, {self._describe_method()}"])
        yield self._table_of_models()
        for sentence in self._explain_table():
            yield Line([sentence])
        yield Heading("Conclusion", 2)
        for sentence in self._describe_conclusions():
            yield Line([sentence])
        if self.shows_agreement:
            yield Heading("How often two models predict the same class", 2)
            yield self._table_of_agreement()
        yield from describe_confusion(
            self.evaluations[self.asked], f"Confusion matrix of {self.asked}"
        )

    def _describe_method(self) -> str:
        """Return a phrase on how the models were tested, such as "5-fold cross-validation"."""
        test_rows = plural(round(self.evaluations[self.asked].rows), "row")
        if self.folds is None:
            return f"tested on a separate table of {test_rows}"
        if self.folds == 1:
            return f"of which {test_rows} were held out for testing"
        if self.folds_skipped:
            return f"tested on {self.folds} of {self.folds + self.folds_skipped} folds"
        return f"{self.folds}-fold cross-validation"

    def _table_of_models(self) -> Table:
        """Return a table with one row for each model, giving its accuracy, size and fit time."""
        models = self.models
        columns = {
            "model": [model.title for model in models],
            "accuracy": [
                f"{show_percent(model.accuracy, 1)} ± {model.std * 100:4.1f}" for model in models
            ],
            "balanced": [show_percent(model.balanced_accuracy, 1) for model in models],
            "AUC": ["" if model.auc is None else f"{model.auc:.3f}" for model in models],
            "top 10% recall": [show_percent(model.caught) for model in models],
            "leaves": [f"{model.leaves:,.1f}" for model in models],
            "depth": [f"{model.depth:.1f}" for model in models],
            "fit time": [f"{model.fit_seconds * 1000:,.1f} ms" for model in models],
        }
        if not self.by_ranking:
            del columns["top 10% recall"]
        return Table([list(columns), *zip(*columns.values())])

    def _table_of_agreement(self) -> Table:
        """Return a printable table with a row and a column for each model. Each cell is the
        percentage of the test rows for which those two models predict the same class.
        """
        names = list(self.evaluations)
        rows = [["", *names]]
        for name, shares in zip(names, self.agreement):
            rows.append([name, *(f"{share:.1%}" for share in shares)])
        return Table(rows)

    def _explain_table(self) -> Iterator[str]:
        """Yield the sentences that are printed below the table of compared models. They explain its
        metrics, such as the AUC, and how the scikit-learn models were set up.
        """
        if self.folds in (None, 1):
            yield "The number after ± is the standard error of the accuracy."
        else:
            yield "The number after ± is the standard deviation of the accuracy over the folds."
        yield "The balanced accuracy gives each class the same weight."
        yield "The AUC says how well a model ranks the rows: 0.5 is random, and 1 is perfect."
        if self.by_ranking:
            evaluation = self.evaluations[self.asked]
            top_rows = describe_top_rows(evaluation, self.schema.target, self.positive)
            yield f"Top 10% recall, for {self.asked}: {top_rows}"
        readable = readable_model(self.asked)
        yield f'"{SAME_SIZE_TREE}" is limited to as many leaves as "{readable}" has.'
        if self.same_size_criterion == "entropy":
            yield 'The scikit-learn trees use criterion="entropy", and the forest uses "gini".'
        else:
            yield 'The unpruned scikit-learn tree uses criterion="entropy". The others use "gini".'
        if self.unseen:
            columns = show_by_column(self.unseen)
            yield f"Some test rows have values that are not in the training data. {columns}"

    def _describe_conclusions(self) -> Iterator[str]:
        """Yield sentences that name the best model, and say which differences may be chance."""
        metric = "AUC" if self.by_ranking else "accuracy"
        if self.by_ranking:
            yield "The models are judged by AUC, because a class is rare or has a class weight."
        scores = {
            model.name: (model.auc or 0.0) if self.by_ranking else model.accuracy
            for model in self.models
        }
        best = max(self.models, key=lambda model: scores[model.name])
        others = [model for model in self.models if model is not best]
        yield f"{best.title} has the highest {metric}."
        if beaten := [model.title for model in others if not model.within_noise]:
            yield f"It is clearly better than {_join_with_and(beaten)}."
        if close := [model.title for model in others if model.within_noise]:
            yield f"Its difference from {_join_with_and(close)} could be due to chance."

        readable = readable_model(self.asked)
        gap = scores[FOREST] - scores[readable]
        if gap >= _SMALLEST_PRINTED_GAP:
            difference = f"{gap:.3f}" if self.by_ranking else f"{100 * gap:.1f} percentage points"
            yield f"The {metric} of {readable}, a single tree, is {difference} below the forest's."
        else:
            yield f"The {metric} of {readable}, a single tree, is at least as high as the forest's."


def readable_model(requested_model: str) -> str:
    """Return the name of the ID3 model that a comparison of models presents as its small, readable
    tree. This is the name `requested_model`, with one exception: "ID3 textbook", which is unpruned,
    gives "ID3 accurate".
    """
    return ACCURATE_ID3 if requested_model == TEXTBOOK_ID3 else requested_model


def _join_with_and(names: Sequence[str]) -> str:
    """Join one or more names as an English list, such as "a, b and c"."""
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
