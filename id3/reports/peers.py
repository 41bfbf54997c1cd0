"""What ID3 is compared with: scikit-learn's tree, and the majority class."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from id3.counting.counts import Attributes
from id3.model import weigh_classes
from id3.options import Options
from id3.support.arrays import Array
from id3.tables.dataset import Dataset
from id3.training.fitting import learner
from id3.training.validation import Cells, Classifier, Learner

# One-hot columns of very many values make scikit-learn's tree a chain, which takes quadratic time.
MOST_ONE_HOT = 64

majority_class = learner(Options(max_depth=0))


def scikit_learn(**parameters: Any) -> Learner:
    """Its entropy tree. Categories are one-hot, blank among them; it handles missing numbers."""

    def learn(dataset: Dataset) -> Classifier:
        attributes, used = dataset.attributes, dataset.attributes.column.tolist()
        tree = DecisionTreeClassifier(**{"criterion": "entropy", "random_state": 0} | parameters)
        tree.fit(_matrix(dataset.cells(used), attributes), dataset.label, dataset.weight)
        shares = tree.tree_.value[:, 0]

        def descend(cells: Cells) -> Array:
            return tree.apply(_matrix(cells(used)[0], attributes))

        def probability_of(label: int) -> Array:
            return shares[:, tree.classes_ == label].sum(axis=1)

        majority, label = (
            dataset.class_counts().majority.item(),
            tree.classes_[shares.argmax(axis=1)],
        )
        return Classifier(
            descend, label, probability_of, majority, tree.get_n_leaves(), tree.get_depth()
        )

    return learn


def scikit_learn_like(options: Options, leaves: Iterator[int]) -> Learner:
    """Its tree under the same limits, with as many leaves as ours has in each fold in turn."""
    limits = "max_depth", "min_samples_split", "min_samples_leaf", "min_weight_fraction_leaf"
    parameters = {name: getattr(options, name) for name in limits}
    parameters |= {"criterion": "gini"} if options.criterion == "gini" else {}

    def learn(dataset: Dataset) -> Classifier:
        counts, weights, most = dataset.class_counts(), None, next(leaves)
        if most == 1:
            return learner(Options(max_depth=0, class_weight=options.class_weight))(dataset)
        if options.class_weight is not None:
            class_rows = counts.at_root(dataset.attributes.n_classes)
            weight = weigh_classes(options.class_weight, dataset.schema.classes, class_rows)
            weights = {label: weight[label] for label in counts.label.tolist()}
        return scikit_learn(**parameters, max_leaf_nodes=most, class_weight=weights)(dataset)

    return learn


def _matrix(cells: Array, attributes: Attributes) -> Array:
    """[row, feature] in finite float32, stored column by column, which the tree reads fastest."""
    lines = []
    for line, width, is_ordered in zip(cells, attributes.width, attributes.is_ordered):
        if is_ordered or not 2 < width <= MOST_ONE_HOT:
            lines.append(np.clip(line[None].astype(float), -1e30, 1e30))
        else:
            lines.append(line == np.arange(width)[:, None])
    return np.concatenate(lines or [np.zeros((1, cells.shape[1]))], dtype=np.float32).T
