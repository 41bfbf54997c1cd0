"""The scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, Literal, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_array, column_or_1d
from sklearn.utils.validation import validate_data

from id3.core.options import Criterion, MissingRule, Options, SplitKind
from id3.data.cells.values import Value, to_plain_value
from id3.data.columns.raw import Frame, RawColumn
from id3.data.tables.arguments import (
    as_parameter,
    as_seed,
    labelled_rows,
    target_name,
    training_table,
    warn,
)
from id3.data.tables.frames import is_table, to_frame
from id3.model import predictor
from id3.model.explain import Explainer, Explanation
from id3.model.fitting import fit
from id3.model.format_1_pickle import accept_format_1_pickles, convert_stored_model
from id3.model.model import Model
from id3.model.model_file import from_json, to_json
from id3.model.outline.distinctions import encode_table
from id3.support import progress
from id3.support.arrays import Array
from id3.support.errors import InputError, quote, suggestions_formatted_by

# Names, positions or booleans. A Sequence would let any misspelt word through.
_Chosen = list[Any] | tuple[Any, ...] | Array
_FEATURES = "categorical_features", "numeric_features"

# A pickle names this module first, so this runs before the pickle asks for any other name.
accept_format_1_pickles()


class ID3Classifier(ClassifierMixin, BaseEstimator):
    """A decision tree grown by information gain, on strings, booleans, numbers and blanks.

    The defaults give the textbook's tree. On real data, use ``accurate=True`` for the best small
    tree that a search finds, or ``max_leaf_nodes=8`` for the best of that size.

    Parameters
    ----------
    {options}
    categorical_features : "auto", "all", or a list of names, positions or booleans
        "auto" takes text, and small whole numbers that repeat, as categories. Given a list, every
        other column of numbers is numeric.
    numeric_features : list or None
        _Chosen to split at thresholds even if they look like ratings or row numbers.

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
        criterion: Criterion = "gain",
        split: SplitKind = "multiway",
        prune: bool = False,
        *,
        accurate: bool = False,
        max_leaf_nodes: int | None = None,
        confidence: float = 0.25,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        min_gain: float = 0.0,
        max_bins: int | None = None,
        root: str | int | None = None,
        outline: str | None = None,
        significance: float | None = None,
        missing: MissingRule = "branch",
        categorical_features: Literal["auto", "all"] | _Chosen | None = "auto",
        numeric_features: _Chosen | None = None,
        class_weight: Literal["balanced"] | Mapping[Any, float] | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.criterion = criterion
        self.split = split
        self.prune = prune
        self.accurate = accurate
        self.max_leaf_nodes = max_leaf_nodes
        self.confidence = confidence
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.min_gain = min_gain
        self.max_bins = max_bins
        self.root = root
        self.outline = outline
        self.significance = significance
        self.missing = missing
        self.categorical_features = categorical_features
        self.numeric_features = numeric_features
        self.class_weight = class_weight
        self.random_state = random_state

    @progress.shown("Learning")
    @suggestions_formatted_by(as_parameter)
    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, validation: tuple[Any, Any] | None = None
    ) -> Self:
        """Grow the tree.

        In `sample_weight`, whole weights are counts, and other weights are relative. So a weight
        of 3 is the same as three copies of the row, provided that every weight is a whole number.

        With validation=(X, y), cut back every subtree that does no better on those rows.
        """
        parameters = {name: getattr(self, name) for name in Options.declared()}
        options = Options(**parameters | {"random_state": as_seed(self.random_state)})
        features = self.categorical_features, self.numeric_features
        frame = _checked_frame(X)
        labels = _checked_labels(y)
        table = training_table(frame, labels, sample_weight, *features)
        dataset = encode_table(replace(table, target=target_name(y)), options)
        classes = _as_given(labels, table.labels, dataset.schema.classes)
        as_given: dict[str, Any] = (
            {"classes": tuple(classes.tolist())} if classes.dtype.kind == "f" else {}
        )
        for name, choice in zip(_FEATURES, features):
            if choice is not None and not (isinstance(choice, str) and choice == "auto"):
                as_given[name] = (
                    choice if isinstance(choice, str) else tuple(map(to_plain_value, choice))
                )
        if as_given:
            dataset = replace(dataset, schema=replace(dataset.schema, **as_given))
        warn(*dataset.notes)
        fitted = fit(dataset, options, labelled_rows(validation))
        warn(*fitted.notes)
        return self._adopt(fitted.model, classes)

    def predict(self, X: Any) -> Array:
        """The class of each row."""
        label = self._predict(X).label
        return self.classes_.take(label)

    def predict_proba(self, X: Any) -> Array:
        """Each class's probability at the node where each row ends."""
        return self._predict(X).probabilities()

    def predict_log_proba(self, X: Any) -> Array:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def decision_path(self, X: Any) -> csr_matrix:
        """A sparse [row, node] matrix, with 1 where the row passes through the node."""
        ends = self.apply(X)
        row, node = np.hstack(list(self.tree_.passes(ends)))
        shape = len(ends), self.tree_.node_count
        return csr_matrix((np.ones(len(row), np.intp), (row, node)), shape)

    def apply(self, X: Any) -> Array:
        """The node where each row ends: a leaf, or a test with no branch for its value."""
        return self._predict(X).node

    @progress.shown("Explaining")
    @suggestions_formatted_by(as_parameter)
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
        return self.fitted_model().importances.copy()

    def fitted_model(self) -> Model:
        if not hasattr(self, "model_"):
            raise NotFittedError("This ID3Classifier is not fitted yet. Call fit first.")
        return self.model_

    @classmethod
    def from_model(cls, model: Model) -> Self:
        """The estimator for a model that was loaded, or fitted by a query engine."""
        classes = model.schema.classes
        array = np.array(classes, object) if isinstance(classes[-1], str) else _exact_array(classes)
        chosen = {name: getattr(model.schema, name) for name in _FEATURES}
        features: dict[str, Any] = {
            name: list(c) if isinstance(c, tuple) else c for name, c in chosen.items()
        }
        return cls(**vars(model.options), **features)._adopt(model, array)

    def _adopt(self, model: Model, classes: Array) -> Self:
        schema = model.schema
        self.model_, self.tree_, self.split_ = model, model.tree, model.split
        self.classes_ = classes
        self.n_features_in_ = len(schema.columns)
        self.left_out_ = [column.name for column in schema.left_out]
        if schema.has_names:
            self.feature_names_in_ = np.array(schema.names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    @progress.shown("Classifying")
    @suggestions_formatted_by(as_parameter)
    def _predict(self, X: Any) -> predictor.Predictions:
        model = self.fitted_model()
        predictions = predictor.predict(model, self._frame_to_classify(X))
        # A search pools rare values with the unseen, so there it takes more to raise a doubt.
        most = len(predictions.node) * (0.9 if model.options.searches else 0.5)
        for index, rows in sorted(predictions.unseen.items()):
            if rows > most:
                warn(
                    f"Column {quote(model.schema.columns[index].name)} holds a value unseen in "
                    f"training in {rows:,} of {len(predictions.node):,} rows. Is it spelt as it "
                    "was then?"
                )
        return predictions

    def _frame_to_classify(self, X: Any) -> Frame:
        schema = self.fitted_model().schema
        frame = _checked_frame(X)
        # scikit-learn's rule is that a frame has the training columns, in order. Dicts are free.
        if frame.names != schema.names and frame.names and schema.has_names and is_table(X):
            present = set(frame.names)
            expected = [c.name for c in schema.columns if c.name in present or not c.left_out]
            if frame.names != expected:
                validate_data(self, X, reset=False, skip_check_array=True)
        return frame

    def __getstate__(self) -> dict[str, Any]:
        """The model goes as a model file would, which every later release can read."""
        state = {name: each for name, each in super().__getstate__().items() if name != "tree_"}
        return state | {"model_": to_json(state["model_"])} if "model_" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(asdict(Options()) | state)  # an earlier release had fewer options
        if isinstance(stored := state.get("model_"), bytes):
            self.model_ = from_json(stored, "The pickle")
        elif stored is not None:
            self.model_ = convert_stored_model(stored)
        if stored is not None:
            self.tree_ = self.model_.tree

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


ID3Classifier.__doc__ = (ID3Classifier.__doc__ or "").replace(
    "{options}",
    "\n    ".join(
        f"{name} : {each.values.expected}, default={each.default!r}\n        {each.help}"
        for name, each in Options.declared().items()
    ),
)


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
    elif not any(hasattr(y, sign) for sign in ("iloc", "__arrow_c_stream__", "__arrow_c_array__")):
        y = np.asarray(y)
    return y if len(getattr(y, "shape", [0])) == 1 else column_or_1d(np.asarray(y), warn=True)


def _exact_array(labels: Sequence[Any]) -> Array:
    """NumPy would make text of mixed labels, and floats of huge whole numbers."""
    types = set(map(type, labels))
    array = np.array(labels, None if len(types) == 1 else object)
    return np.array(labels, object) if types == {int} and array.dtype.kind == "f" else array


def _as_given(y: Any, labels: RawColumn, classes: tuple[Value, ...]) -> Array:
    """The classes as the very objects, and of the very type, that y holds."""
    for codes in (labels.codes[:1000], labels.codes):  # a glance usually finds every class
        rows = np.full(len(labels.values), -1)
        rows[codes] = np.arange(len(codes))
        row_of = {labels.cell(row): row for row in rows[rows >= 0].tolist()}
        if len(row_of) == len(classes):
            break
    rows = np.array([row_of[label] for label in classes])
    # Only those rows are converted.
    if hasattr(y, "iloc"):  # pandas
        return np.array(y.array.take(rows))
    if hasattr(y, "gather"):  # Polars
        return np.array(y.gather(rows))
    return np.array(y.take(rows))
