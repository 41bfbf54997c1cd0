"""The scikit-learn estimator."""

from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_array, column_or_1d
from sklearn.utils.validation import validate_data

from id3 import predictor, progress
from id3.arrays import Array
from id3.errors import InputError
from id3.explain import Explainer, Explanation
from id3.model import Model
from id3.options import Options
from id3.tables.arguments import resolve_roles, target_name
from id3.tables.dataset import Dataset, encode
from id3.tables.frames import is_table, to_column, to_frame
from id3.tables.raw import Frame, RawColumn
from id3.training import train
from id3.tree import LEAF
from id3.values import Value


class ID3Classifier(ClassifierMixin, BaseEstimator):
    """A decision tree grown by information gain, on strings, booleans, numbers and blanks.

    The defaults give the textbook's tree. For accuracy, use
    ``ID3Classifier(criterion="gain_ratio", split="auto", prune=True)``.

    Parameters
    ----------
    criterion : {"gain", "gain_ratio"}
        What a test must have the most of.
    split : {"multiway", "binary", "auto"}
        A branch for each value, two groups of values, or whichever cross-validates better.
    prune : bool
        Cut back subtrees that are not expected to pay on new rows.
    confidence : float
        From 0 to 0.5; a smaller value prunes more.
    max_depth : int or None
        The most tests on any path.
    min_samples_split, min_samples_leaf : int
        The fewest rows in a node that is split, and in any branch. Weights count as rows.
    min_weight_fraction_leaf : float
        The least share of the total weight in any branch.
    min_gain : float
        The least gain, in bits, that a test must have.
    max_bins : int or None
        Try thresholds only between this many bins of about equal size. None tries them all.
    categorical_features : "auto", "all", or a list of names, positions or booleans
        "auto" takes text and small whole numbers as categories. Given a list, every other column
        of numbers is numeric.
    numeric_features : list or None
        Columns to split at thresholds even if they look like ratings or row numbers.
    class_weight : dict, "balanced" or None
        Multiplies the weight of each class's rows.

    Attributes
    ----------
    classes_, n_features_in_, feature_names_in_, feature_importances_
        As in scikit-learn's trees.
    tree_ : Tree
        The nodes, as flat arrays.
    split_ : {"multiway", "binary"}
        The kind of split used.
    left_out_ : list of str
        The columns left out as identifiers.
    """

    def __init__(
        self,
        criterion: str = "gain",
        split: str = "multiway",
        prune: bool = False,
        *,
        confidence: float = 0.25,
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        min_weight_fraction_leaf: float = 0.0,
        min_gain: float = 0.0,
        max_bins: int | None = None,
        categorical_features: Any = "auto",
        numeric_features: Any = None,
        class_weight: Any = None,
    ) -> None:
        self.criterion = criterion
        self.split = split
        self.prune = prune
        self.confidence = confidence
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.min_gain = min_gain
        self.max_bins = max_bins
        self.categorical_features = categorical_features
        self.numeric_features = numeric_features
        self.class_weight = class_weight

    @progress.shown("Learning")
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree. A row's weight counts as that many copies of it."""
        options = Options(**{field.name: getattr(self, field.name) for field in fields(Options)})
        frame, target, y = _checked_frame(X), target_name(y), _checked_labels(y)
        roles = resolve_roles(
            frame.names_or_positions(), self.categorical_features, self.numeric_features
        )
        labels, weight = to_column(y), _checked_weights(sample_weight, frame.n_rows)
        dataset = encode(frame, labels, target, roles, options.max_bins, weight=weight)
        classes = _as_given(y, labels, dataset.schema.classes)
        if weight is not None or self.class_weight is not None:
            weight = np.ones(frame.n_rows) if weight is None else weight[weight > 0]
            dataset = dataset.weighted(weight * self._class_weights(classes, dataset, weight))
        if classes.dtype.kind == "f":
            dataset = replace(
                dataset, schema=replace(dataset.schema, classes=tuple(classes.tolist()))
            )
        return self._adopt(train(dataset, options), classes)

    def predict(self, X: Any) -> Array:
        """The class of each row."""
        label = self._predict(X).label
        return self.classes_.take(label)

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the training rows at the node where each row ends."""
        return self._predict(X).probabilities()

    def apply(self, X: Any) -> Array:
        """The node where each row ends: a leaf, or a test with no branch for its value."""
        return self._predict(X).node

    @progress.shown("Explaining")
    def explain(self, X: Any) -> list[Explanation]:
        """For each row: its conditions, the class counts where it ended, and any unseen value."""
        frame = self._frame_to_classify(X)
        return Explainer(self.model_).explain(predictor.predict(self.model_, frame), frame)

    def count_unseen(self, X: Any) -> dict[str, int]:
        """How many rows stop early on a value with no branch, by column."""
        return self._predict(X).stopped_early()

    def get_depth(self) -> int:
        return self.fitted_model().tree.max_depth

    def get_n_leaves(self) -> int:
        return self.fitted_model().tree.n_leaves

    @property
    def feature_importances_(self) -> Array:
        """Each column's share of the information gained, weighted by rows."""
        tree = self.fitted_model().tree
        tests = tree.feature != LEAF
        bits = np.zeros(self.n_features_in_)
        np.add.at(bits, tree.feature[tests], (tree.gain * tree.counts.rows)[tests])
        return bits / (bits.sum() or 1)

    def fitted_model(self) -> Model:
        if not hasattr(self, "model_"):
            raise NotFittedError("This ID3Classifier is not fitted yet. Call fit first.")
        return self.model_

    @classmethod
    def from_model(cls, model: Model) -> Self:
        """The estimator for a model that was loaded, or fitted by a query engine."""
        classes = model.schema.classes
        array = np.array(classes, object) if isinstance(classes[-1], str) else _exact_array(classes)
        return cls(**asdict(model.options))._adopt(model, array)

    def _adopt(self, model: Model, classes: Array) -> Self:
        schema = model.schema
        self.model_, self.tree_, self.split_ = model, model.tree, model.split
        self.classes_, self.n_features_in_ = classes, len(schema.columns)
        self.left_out_ = [column.name for column in schema.left_out]
        if schema.has_names:
            self.feature_names_in_ = np.array(schema.names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    @progress.shown("Classifying")
    def _predict(self, X: Any) -> predictor.Predictions:
        return predictor.predict(self.fitted_model(), self._frame_to_classify(X))

    def _frame_to_classify(self, X: Any) -> Frame:
        schema, frame = self.fitted_model().schema, _checked_frame(X)
        # scikit-learn's rule is that a frame has the training columns, in order. Dicts are free.
        if frame.names != schema.names and frame.names and schema.has_names and is_table(X):
            validate_data(self, X, reset=False, skip_check_array=True)
        return frame

    def _class_weights(self, classes: Array, dataset: Dataset, weight: Array) -> Array | float:
        if self.class_weight is None:
            return 1.0
        if self.class_weight == "balanced":
            totals = np.bincount(dataset.label, weight)
            return totals.sum() / np.count_nonzero(totals) / totals[dataset.label]
        if not isinstance(self.class_weight, dict):
            raise InputError(
                f"class_weight must be a dict or 'balanced', not {self.class_weight!r}."
            )
        labels = classes.tolist()
        strangers = [key for key in self.class_weight if key not in labels]
        if strangers and any(label not in self.class_weight for label in labels):
            raise InputError(f"class_weight names {strangers[0]!r}, which is none of the classes.")
        by_class = [self.class_weight.get(label, 1) for label in labels]
        return _checked_weights(by_class, len(classes))[dataset.label]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.allow_nan = True
        return tags

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if not hasattr(self, "model_"):
            return super()._repr_mimebundle_(**options)
        return {"text/plain": repr(self), "image/svg+xml": self._repr_svg_()}

    def _repr_svg_(self) -> Any:
        from id3.export.graphviz import export_graphviz

        return (
            export_graphviz(self).pipe("svg", encoding="utf-8") if hasattr(self, "model_") else None
        )

    @property
    def _repr_html_(self) -> Any:
        if hasattr(self, "model_"):  # a notebook would prefer scikit-learn's diagram to the tree
            raise AttributeError("A fitted ID3Classifier is shown as its picture.")
        return super()._repr_html_


def _checked_frame(X: Any) -> Frame:
    if hasattr(X, "toarray"):
        raise TypeError("Sparse input is not supported. Pass the categories without encoding them.")
    frame = to_frame(X)
    if not frame.n_rows or not frame.n_columns:
        check_array(np.empty((frame.n_rows, frame.n_columns)))  # raises, in scikit-learn's words
    return frame


def _checked_labels(y: Any) -> Any:
    if y is None:
        raise InputError("ID3Classifier requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple):
        y = _exact_array(y)
    elif not hasattr(y, "__arrow_c_stream__") and not hasattr(y, "__arrow_c_array__"):
        y = np.asarray(y)
    return y if len(getattr(y, "shape", [0])) == 1 else column_or_1d(np.asarray(y), warn=True)


def _exact_array(labels: Sequence[Any]) -> Array:
    """NumPy would make text of mixed labels, and floats of huge whole numbers."""
    types = set(map(type, labels))
    array = np.array(labels, None if len(types) == 1 else object)
    return np.array(labels, object) if types == {int} and array.dtype.kind == "f" else array


def _checked_weights(weights: Any, n_rows: int) -> Any:
    if weights is None:
        return None
    weight = np.asarray(weights, float)
    weight = np.full(n_rows, weight) if not weight.ndim else weight
    if weight.shape != (n_rows,):
        raise InputError(
            f"Expected {n_rows:,} weights, one for each row, not shape {weight.shape}."
        )
    if not (np.isfinite(weight) & (weight >= 0)).all() or not weight.any():
        raise InputError(
            "Each weight must be finite and not negative, and they cannot all be zero."
        )
    return weight


def _as_given(y: Any, labels: RawColumn, classes: tuple[Value, ...]) -> Array:
    """The classes as the very objects, and of the very type, that y holds."""
    for codes in (labels.codes[:1000], labels.codes):  # a glance usually finds every class
        rows = np.full(len(labels.values), -1)
        rows[codes] = np.arange(len(codes))
        row_of = {labels.cell(row): row for row in rows[rows >= 0].tolist()}
        if len(row_of) == len(classes):
            break
    rows = np.array([row_of[label] for label in classes])
    # Only those rows are converted: pandas, Polars, then Arrow or NumPy.
    chosen = (
        y.array.take(rows)
        if hasattr(y, "iloc")
        else y.gather(rows)
        if hasattr(y, "gather")
        else y.take(rows)
    )
    return np.array(chosen)
