"""The scikit-learn estimator."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any, Literal, Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from id3.core.options import Criterion, MissingRule, Options, SplitKind
from id3.data.cells.values import to_plain_value
from id3.data.columns.raw import Frame
from id3.data.tables.arguments import as_seed, labelled_rows, target_name, training_table
from id3.data.tables.frames import is_table
from id3.data.tables.parameter_docs import with_parameter_docs
from id3.data.tables.python_messages import as_parameter, warn
from id3.data.tables.sklearn_inputs import (
    checked_frame,
    checked_labels,
    exact_label_array,
    original_labels,
)
from id3.model import predictor
from id3.model.explain import Explainer, Explanation
from id3.model.fitting import fit
from id3.model.model import Model
from id3.model.outline.distinctions import encode_table
from id3.model.storage.format_1_pickle import accept_format_1_pickles, convert_stored_model
from id3.model.storage.reading import from_json
from id3.model.storage.writing import to_json
from id3.model.unseen import describe_unseen_values
from id3.support import progress
from id3.support.arrays import Array
from id3.support.errors import quote, suggestions_formatted_by

# Names, positions or booleans. A Sequence would let a type checker accept any misspelled word.
_ColumnList = list[Any] | tuple[Any, ...] | Array
_COLUMN_PARAMETERS = "categorical_features", "numeric_features"

# `predict` warns if more than this share of the rows has an unseen value in one column. A few
# unseen values are normal, but so many suggest a different spelling. A search treats rare values
# as unseen, so it needs a higher share.
_UNSEEN_SHARE_TO_WARN = 0.5
_UNSEEN_SHARE_TO_WARN_AFTER_SEARCH = 0.9

# A pickle names this module first, so this runs before the pickle asks for any other name.
accept_format_1_pickles()


@with_parameter_docs
class ID3Classifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier that grows a decision tree by information gain.

    It accepts strings, booleans, numbers, dates and missing values, with no encoding. The defaults
    give the textbook's ID3 tree. On real data, use ``accurate=True`` to search for a small,
    accurate tree, or ``max_leaf_nodes=8`` for the best tree of at most that size.

    This search makes only two-way splits by information gain, and sends missing values down the
    branch where they fit best. It cannot be combined with `prune`, ``split="auto"`` or another
    `criterion`.

    Parameters
    ----------
    {criterion}
    {split}
    {prune}
    {accurate}
    {max_leaf_nodes}
    {confidence}
    {max_depth}
    {min_samples_split}
    {min_samples_leaf}
    {min_weight_fraction_leaf}
    {min_gain}
    {max_bins}
    {root}
    {outline}
    {significance}
    {missing}
    {categorical_features}
    {numeric_features}
    {class_weight}
    {random_state}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, in sorted order.
    feature_importances_ : ndarray of shape (n_features,)
        Each column's share of the total gain of the tree's tests.
    n_features_in_ : int
        The number of columns seen during `fit`.
    feature_names_in_ : ndarray of shape (n_features,)
        The names of the columns seen during `fit`. It exists only if they had names.
    left_out_ : list of str
        The columns that were left out because they look like identifiers.
    split_ : {"multiway", "binary"}
        The kind of split that was used for categorical columns.
    tree_ : Tree
        The nodes of the tree, as flat arrays.

    See Also
    --------
    sklearn.tree.DecisionTreeClassifier : A binary tree that needs numeric input.
    draw : Draw a fitted tree.

    Examples
    --------
    >>> import id3
    >>> X, y = id3.read_table("datasets/play-tennis.csv")
    >>> model = id3.ID3Classifier().fit(X, y)
    >>> model.predict([{"Outlook": "Rain", "Humidity": "High", "Wind": "Weak"}]).tolist()
    ['Yes']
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
        categorical_features: Literal["auto", "all"] | _ColumnList | None = "auto",
        numeric_features: _ColumnList | None = None,
        class_weight: Literal["balanced"] | Mapping[Any, float] | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        """Store the parameters unchanged, as scikit-learn requires. They are checked in `fit`, and
        described in the docstring of the class.
        """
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
    @with_parameter_docs
    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, validation: tuple[Any, Any] | None = None
    ) -> Self:
        """Grow a decision tree from the training examples.

        Parameters
        ----------
        {X}
        {y}
        {sample_weight}
        {validation}

        Returns
        -------
        ID3Classifier
            This estimator, now fitted.

        Examples
        --------
        >>> import id3
        >>> X, y = id3.read_table("datasets/play-tennis.csv")
        >>> id3.ID3Classifier(max_depth=1).fit(X, y)
        ID3Classifier(max_depth=1)
        """
        parameters = {name: getattr(self, name) for name in Options.declared()}
        options = Options(**parameters | {"random_state": as_seed(self.random_state)})

        frame = checked_frame(X)
        labels = checked_labels(y)
        table = training_table(
            frame, labels, sample_weight, self.categorical_features, self.numeric_features
        )
        dataset = encode_table(replace(table, target=target_name(y)), options)
        classes = original_labels(labels, table.labels, dataset.schema.classes)
        if to_record := self._schema_fields_to_record(classes):
            dataset = replace(dataset, schema=replace(dataset.schema, **to_record))
        warn(*dataset.notes)

        result = fit(dataset, options, labelled_rows(validation))
        warn(*result.notes)
        return self._set_fitted_attributes(result.model, classes)

    @with_parameter_docs
    def predict(self, X: Any) -> Array:
        """Return the predicted class of each row.

        If a row has a value for which a test has no branch, it gets the class of that test's node.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples,)
            The predicted classes.

        Examples
        --------
        >>> import id3
        >>> X, y = id3.read_table("datasets/play-tennis.csv")
        >>> model = id3.ID3Classifier().fit(X, y)
        >>> day = {"Outlook": "Sunny", "Humidity": "High", "Wind": "Weak"}
        >>> model.predict([day]).tolist()
        ['No']
        """
        label = self._classify(X).label
        return self.classes_.take(label)

    @with_parameter_docs
    def predict_proba(self, X: Any) -> Array:
        """Return the probability of each class for each row.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The probabilities, with the classes in the order of `classes_`.

        Examples
        --------
        >>> import id3
        >>> X, y = id3.read_table("datasets/play-tennis.csv")
        >>> model = id3.ID3Classifier().fit(X, y)
        >>> day = {"Outlook": "Sunny", "Humidity": "High", "Wind": "Weak"}
        >>> model.predict_proba([day]).tolist()
        [[1.0, 0.0]]
        """
        return self._classify(X).probabilities()

    @with_parameter_docs
    def predict_log_proba(self, X: Any) -> Array:
        """Return the natural logarithm of the probability of each class for each row.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The log-probabilities, with the classes in the order of `classes_`.

        Examples
        --------
        >>> import id3
        >>> X, y = id3.read_table("datasets/play-tennis.csv")
        >>> model = id3.ID3Classifier().fit(X, y)
        >>> day = {"Outlook": "Sunny", "Humidity": "High", "Wind": "Weak"}
        >>> model.predict_log_proba([day]).tolist()
        [[0.0, -inf]]
        """
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    @with_parameter_docs
    def decision_path(self, X: Any) -> csr_matrix:
        """Return the nodes that each row passes through on its way down the tree.

        Parameters
        ----------
        {X}

        Returns
        -------
        sparse matrix of shape (n_samples, n_nodes)
            A matrix with 1 where the row passes through the node.

        Examples
        --------
        >>> import id3
        >>> X, y = id3.read_table("datasets/play-tennis.csv")
        >>> model = id3.ID3Classifier().fit(X, y)
        >>> day = {"Outlook": "Sunny", "Humidity": "High", "Wind": "Weak"}
        >>> model.decision_path([day]).toarray().tolist()
        [[1, 0, 0, 1, 0, 0, 1, 0]]
        """
        end_nodes = self.apply(X)
        row, node = np.hstack(list(self.tree_.passes(end_nodes)))
        shape = len(end_nodes), self.tree_.node_count
        return csr_matrix((np.ones(len(row), np.intp), (row, node)), shape)

    @with_parameter_docs
    def apply(self, X: Any) -> Array:
        """Return the number of the node at which each row ends.

        That is a leaf, unless a test has no branch for the row's value.

        Parameters
        ----------
        {X}

        Returns
        -------
        ndarray of shape (n_samples,)
            The node numbers. The root is 0, and nodes are numbered level by level.

        Examples
        --------
        >>> import id3
        >>> X, y = id3.read_table("datasets/play-tennis.csv")
        >>> model = id3.ID3Classifier().fit(X, y)
        >>> day = {"Outlook": "Sunny", "Humidity": "High", "Wind": "Weak"}
        >>> model.apply([day]).tolist()
        [6]
        """
        return self._classify(X).node

    @progress.shown("Explaining")
    @suggestions_formatted_by(as_parameter)
    @with_parameter_docs
    def explain(self, X: Any) -> list[Explanation]:
        """Return the reason for each row's predicted class.

        Parameters
        ----------
        {X}

        Returns
        -------
        list of Explanation
            For each row: the conditions that it met, and the class counts where it ended.

        Examples
        --------
        >>> import id3
        >>> X, y = id3.read_table("datasets/play-tennis.csv")
        >>> model = id3.ID3Classifier().fit(X, y)
        >>> day = {"Outlook": "Sunny", "Humidity": "High", "Wind": "Weak"}
        >>> model.explain([day])[0]
        No: Outlook = Sunny and Humidity = High (training rows: 3 No)
        """
        frame = self._frame_to_classify(X)
        return Explainer(self.model_).explain(predictor.predict(self.model_, frame), frame)

    @with_parameter_docs
    def count_unseen(self, X: Any) -> dict[str, int]:
        """Count the rows that stop before a leaf because a test has no branch for their value.

        Parameters
        ----------
        {X}

        Returns
        -------
        dict of str to int
            The number of such rows for each column that stopped any.

        Examples
        --------
        >>> import id3
        >>> X, y = id3.read_table("datasets/play-tennis.csv")
        >>> model = id3.ID3Classifier().fit(X, y)
        >>> X.loc[0, "Outlook"] = "Foggy"
        >>> model.count_unseen(X)
        {'Outlook': 1}
        """
        return self._classify(X).stopped_early()

    def get_depth(self) -> int:
        """Return the depth of the tree: the most tests on any path from the root to a leaf.

        Returns
        -------
        int
            The depth. A tree that is a single leaf has depth 0.

        Examples
        --------
        >>> import id3
        >>> X, y = id3.read_table("datasets/play-tennis.csv")
        >>> id3.ID3Classifier().fit(X, y).get_depth()
        2
        """
        return self.fitted_model().tree.max_depth

    def get_n_leaves(self) -> int:
        """Return the number of leaves in the tree.

        Returns
        -------
        int
            The number of leaves.

        Examples
        --------
        >>> import id3
        >>> X, y = id3.read_table("datasets/play-tennis.csv")
        >>> id3.ID3Classifier().fit(X, y).get_n_leaves()
        5
        """
        return self.fitted_model().tree.n_leaves

    @property
    def feature_importances_(self) -> Array:
        """An array with the importance of each column: its share of the tree's total decrease in
        impurity, with every split weighted by the training rows that reach it.
        """
        return self.fitted_model().importances.copy()

    def fitted_model(self) -> Model:
        """Return the internal Model, or raise NotFittedError if `fit` has not been called."""
        if not hasattr(self, "model_"):
            raise NotFittedError("This ID3Classifier is not fitted yet. Call fit first.")
        return self.model_

    @classmethod
    def from_model(cls, model: Model) -> Self:
        """Return a fitted estimator that wraps an internal Model, such as one read from a file."""
        classes = model.schema.classes
        has_text = isinstance(classes[-1], str)  # Text sorts after numbers.
        array = np.array(classes, object) if has_text else exact_label_array(classes)
        parameters = dict(vars(model.options))
        for name in _COLUMN_PARAMETERS:
            columns = getattr(model.schema, name)
            parameters[name] = list(columns) if isinstance(columns, tuple) else columns
        return cls(**parameters)._set_fitted_attributes(model, array)

    def _schema_fields_to_record(self, classes: Array) -> dict[str, Any]:
        """Return a dict of the fields to replace in the model's Schema (its description of the
        table), so that a saved model keeps the user's inputs. It has this estimator's
        `categorical_features` and `numeric_features`, unless they are "auto" or None. It also has
        `classes` if they are floats, so that 1.0 is not saved as 1.
        """
        fields: dict[str, Any] = {}
        if classes.dtype.kind == "f":
            fields["classes"] = tuple(classes.tolist())
        for name in _COLUMN_PARAMETERS:
            columns = getattr(self, name)
            if isinstance(columns, str):
                if columns != "auto":
                    fields[name] = columns
            elif columns is not None:
                fields[name] = tuple(map(to_plain_value, columns))
        return fields

    def _set_fitted_attributes(self, model: Model, classes: Array) -> Self:
        """Store a fitted Model, set `classes_` and the other fitted attributes, and return self."""
        schema = model.schema
        self.model_ = model
        self.tree_ = model.tree
        self.split_ = model.split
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
    def _classify(self, X: Any) -> predictor.Predictions:
        """Send the rows of `X` down the tree, and return a Predictions object with the node where
        each row stopped. Warn if, in some column, most rows have a value that was not seen in
        training.
        """
        frame = self._frame_to_classify(X)
        predictions = predictor.predict(self.model_, frame)
        warn(*_unseen_value_warnings(predictions, frame))
        return predictions

    def _frame_to_classify(self, X: Any) -> Frame:
        """Convert `X` to a Frame, this library's own table type. If `X` is a data frame whose
        column names or order differ from those in training, raise a ValueError.

        scikit-learn requires the same columns in the same order. Columns that were left out may be
        absent, and dicts are matched by name.
        """
        schema = self.fitted_model().schema
        frame = checked_frame(X)
        if frame.names != schema.names and frame.names and schema.has_names and is_table(X):
            present = set(frame.names)
            expected = [c.name for c in schema.columns if c.name in present or not c.left_out]
            if frame.names != expected:
                validate_data(self, X, reset=False, skip_check_array=True)  # Raises the error.
        return frame

    def __getstate__(self) -> dict[str, Any]:
        """Return the state to pickle, with the tree as JSON so that later versions can read it."""
        state = dict(super().__getstate__())
        if "model_" in state:
            state["model_"] = to_json(state["model_"])
            del state["tree_"]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Restore a pickled estimator, giving defaults to parameters that its version lacked."""
        super().__setstate__(asdict(Options()) | state)
        if (stored := state.get("model_")) is None:
            return
        if isinstance(stored, bytes):
            self.model_ = from_json(stored, "The pickle")
        else:
            self.model_ = convert_stored_model(stored)
        self.tree_ = self.model_.tree

    def __sklearn_tags__(self) -> Tags:
        """Tell scikit-learn that this estimator accepts strings and missing values."""
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.allow_nan = True
        return tags

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """Return a dict from MIME type to content, for a Jupyter notebook to display. A fitted
        estimator gives an SVG drawing of its tree, and an unfitted one gives scikit-learn's usual
        display.
        """
        if not hasattr(self, "model_"):
            return super()._repr_mimebundle_(**options)
        return {"text/plain": repr(self), "image/svg+xml": self._repr_svg_()}

    def _repr_svg_(self) -> Any:
        """Return the tree's picture as SVG for a notebook, or None before it is fitted."""
        from id3.export.graphviz import export_graphviz

        if not hasattr(self, "model_"):
            return None
        return export_graphviz(self).pipe("svg", encoding="utf-8")

    @property
    def _repr_html_(self) -> Any:
        """Return scikit-learn's function that draws this estimator as HTML in a notebook. Once the
        estimator is fitted, raise AttributeError instead, so that the notebook shows the drawing of
        the tree.
        """
        if hasattr(self, "model_"):
            raise AttributeError("A fitted ID3Classifier is shown as its picture.")
        return super()._repr_html_


def _unseen_value_warnings(predictions: predictor.Predictions, frame: Frame) -> list[str]:
    """Return a list of warnings if, in some column of the table `frame`, most rows have a value
    that was not seen in training. Otherwise return an empty list. `predictions` is the result of
    classifying `frame`, and holds the counts of such rows.

    "Most" means over half, or over 90% for a tree from the search.
    """
    model = predictions.model
    share = _UNSEEN_SHARE_TO_WARN_AFTER_SEARCH if model.options.searches else _UNSEEN_SHARE_TO_WARN
    summaries = [
        f"Column {quote(model.schema.columns[index].name)} has a value that is not in the training "
        f"data in {n_rows:,} of {frame.n_rows:,} rows. Check that it is spelled the same way."
        for index, n_rows in sorted(predictions.unseen.items())
        if n_rows > share * frame.n_rows
    ]
    if not summaries:
        return []
    return describe_unseen_values(predictions, frame) or summaries
