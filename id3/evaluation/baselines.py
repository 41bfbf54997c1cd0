"""Train the models that ID3 is compared with: scikit-learn's trees and the majority class."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from id3.core.counting.counts import Attributes
from id3.core.options import Options
from id3.data.classes import weigh_classes
from id3.data.tables.dataset import Dataset
from id3.model.cross_validation import Classifier, ColumnReader, NodePredictions
from id3.model.fitting import learner
from id3.support.arrays import Array

# The settings of the forest were chosen by judgement, to limit its time and memory.
_TREES_IN_A_FOREST = 50
_SHARE_OF_FEATURES_PER_SPLIT = 0.3
_MOST_ROWS_PER_FOREST_TREE = 20_000
_MOST_CLASS_COUNTS_PER_FOREST_TREE = 100_000  # This limits the leaves times the classes.
# The smallest allowed leaf grows by one row for every so many rows of the table, up to a limit.
_TABLE_ROWS_PER_LEAF_ROW = 1500
_HIGHEST_MIN_SAMPLES_LEAF = 5
_MOST_ROWS_FOR_ONE_THREAD = 1500

# One-hot columns for more values make scikit-learn's tree a long chain, which takes quadratic time.
_MOST_ONE_HOT_VALUES = 64
_LARGEST_FEATURE_VALUE = 1e30  # scikit-learn's trees need values that are finite in float32.
_PROBABILITY_DECIMALS = 12  # Rounding makes probabilities tie if only rounding error differs.


def majority_classifier(label: int) -> Classifier:
    """Return a classifier that predicts the same class for every row. `label` is the index of that
    class.
    """

    def probability_of(asked_label: int) -> Array:
        """Return the probability of the class with index `asked_label`, as an array of one element.
        It is [1.0] if that is the class that is always predicted (the enclosing function's
        `label`), and otherwise [0.0].
        """
        return np.array([float(asked_label == label)])

    def classify(read_columns: ColumnReader) -> NodePredictions:
        """Return a record of predictions that gives every row the same class, the enclosing
        function's `label`. `read_columns` is a function that returns the data to classify, and is
        called only to find the number of rows.
        """
        values, _ = read_columns([])
        node = np.zeros(values.shape[1], np.intp)
        return NodePredictions(node, np.array([label]), probability_of)

    return Classifier(classify, leaves=1, depth=0)


def train_scikit_learn_tree(
    dataset: Dataset, criterion: str = "entropy", **parameters: Any
) -> Classifier:
    """Train scikit-learn's DecisionTreeClassifier, with any given parameters, on the dataset."""
    tree = DecisionTreeClassifier(criterion=criterion, random_state=0, **parameters)
    classify = _fit_estimator(tree, dataset)
    return Classifier(classify, tree.get_n_leaves(), tree.get_depth())


def train_tree_of_same_size(
    options: Options, leaves_by_fold: Iterator[int], dataset: Dataset
) -> Classifier:
    """Train a scikit-learn tree on `dataset` that is no larger than the ID3 tree it is compared
    with, and return it as a Classifier. `leaves_by_fold` is an iterator over the ID3 tree's number
    of leaves in each cross-validation fold, and each call takes the next number. Other limits, such
    as the depth, are copied from `options`.
    """
    n_leaves = next(leaves_by_fold)
    if n_leaves == 1:  # scikit-learn does not accept a limit of one leaf.
        return learner(Options(max_depth=0, class_weight=options.class_weight))(dataset)
    return train_scikit_learn_tree(
        dataset,
        criterion=nearest_criterion(options),
        max_leaf_nodes=n_leaves,
        class_weight=_class_weights_by_code(options, dataset),
        max_depth=options.max_depth,
        min_samples_split=options.min_samples_split,
        min_samples_leaf=options.min_samples_leaf,
        min_weight_fraction_leaf=options.min_weight_fraction_leaf,
    )


def nearest_criterion(options: Options) -> str:
    """Return scikit-learn's split criterion, "gini" or "entropy", that best matches the options."""
    return "gini" if options.criterion == "gini" else "entropy"


def train_forest(options: Options, dataset: Dataset) -> Classifier:
    """Train scikit-learn's random forest on the dataset, with the class weights in `options`."""
    n_rows = len(dataset.label)
    forest = RandomForestClassifier(
        n_estimators=_TREES_IN_A_FOREST,
        max_features=_SHARE_OF_FEATURES_PER_SPLIT,
        min_samples_leaf=min(1 + n_rows // _TABLE_ROWS_PER_LEAF_ROW, _HIGHEST_MIN_SAMPLES_LEAF),
        max_samples=min(n_rows, _MOST_ROWS_PER_FOREST_TREE),
        max_leaf_nodes=max(_MOST_CLASS_COUNTS_PER_FOREST_TREE // dataset.attributes.n_classes, 2),
        class_weight=_class_weights_by_code(options, dataset),
        random_state=0,
        n_jobs=-1 if n_rows > _MOST_ROWS_FOR_ONE_THREAD else 1,
    )
    classify = _fit_estimator(forest, dataset)
    total_leaves = sum(tree.get_n_leaves() for tree in forest)
    greatest_depth = max(tree.get_depth() for tree in forest)
    return Classifier(classify, total_leaves, greatest_depth)


def _class_weights_by_code(options: Options, dataset: Dataset) -> dict[int, float] | None:
    """Return the class weights in `options` as scikit-learn needs them: a dictionary from the index
    of each class in `dataset` to its weight. The result is None if the options have no class
    weights.
    """
    if options.class_weight is None:
        return None
    counts = dataset.class_counts()
    class_rows = counts.at_root(dataset.attributes.n_classes)
    weight = weigh_classes(options.class_weight, dataset.schema.classes, class_rows)
    return {label: weight[label] for label in counts.label.tolist()}


def _fit_estimator(estimator: Any, dataset: Dataset) -> Callable[[ColumnReader], NodePredictions]:
    """Fit a scikit-learn estimator on the dataset, and return a function that classifies rows."""
    attributes = dataset.attributes
    columns = attributes.column.tolist()
    features = _to_feature_matrix(dataset.cells(columns), attributes)
    estimator.fit(features, dataset.label, dataset.weight)
    classes = estimator.classes_

    def classify(read_columns: ColumnReader) -> NodePredictions:
        """Classify rows with the enclosing function's fitted scikit-learn estimator. `read_columns`
        is a function that takes column indices and returns the rows' data in those columns. The
        result is a record with each row's predicted class, and a function that gives each row's
        probability of a class.

        Each row is treated as a node of its own, because a forest has no single node for a row.
        """
        values, _ = read_columns(columns)
        probabilities = estimator.predict_proba(_to_feature_matrix(values, attributes))
        probabilities = probabilities.round(_PROBABILITY_DECIMALS)

        def probability_of(label: int) -> Array:
            """Return an array with each row's probability of the class with index `label`, from the
            probabilities that the enclosing function computed. It is all zeros if the training rows
            did not have that class.
            """
            return probabilities[:, classes == label].sum(axis=1)

        predicted_label = classes[probabilities.argmax(axis=1)]
        return NodePredictions(np.arange(len(probabilities)), predicted_label, probability_of)

    return classify


def _to_feature_matrix(values: Array, attributes: Attributes) -> Array:
    """Convert `values`, of shape (n_attributes, n_rows), to a float32 matrix of shape (n_rows,
    n_features) for scikit-learn. Categories are given as integers, and `attributes` describes each
    attribute. An unordered attribute with 3 to 64 categories is one-hot encoded, and any other
    attribute stays one numeric column.

    The result is stored column by column, which a tree reads fastest. A missing category gets its
    own one-hot column, and scikit-learn handles missing numbers itself.
    """
    features = []
    for column, n_values, is_ordered in zip(values, attributes.width, attributes.is_ordered):
        if not is_ordered and 2 < n_values <= _MOST_ONE_HOT_VALUES:
            features.append(column == np.arange(n_values)[:, None])
        else:
            numbers = column[None].astype(float)
            features.append(np.clip(numbers, -_LARGEST_FEATURE_VALUE, _LARGEST_FEATURE_VALUE))
    if not features:  # scikit-learn needs at least one feature.
        features.append(np.zeros((1, values.shape[1])))
    return np.concatenate(features, dtype=np.float32).T
