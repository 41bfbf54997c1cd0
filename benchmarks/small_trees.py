"""Cross-validate id3's small trees beside other learners', on CSV files with the class last.

Usage: python benchmarks/small_trees.py FILE... [--seed 0] [--only-id3] [--chart FILE]
"""

import argparse
import time
import warnings
from collections import defaultdict
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from common import duration, print_row, read_csv
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from id3 import ID3Classifier

SIZES = [4, 8, 16]
GRID = {"max_leaf_nodes": [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024]}
LEAF_PENALTIES = [0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.032, 0.064, 0.128, 0.256]


def one_hot(train, test):
    """One-hot encode the training and test tables, and return both as arrays of floats."""
    train = pd.get_dummies(train, dummy_na=True)
    train = train.loc[:, train.nunique() > 1]
    test = pd.get_dummies(test, dummy_na=True).reindex(columns=train.columns, fill_value=False)
    return train.to_numpy(float), test.to_numpy(float)


def binary(train, test):
    """Encode the training and test tables as 0/1 arrays, with ten thresholds for each number."""
    train, test = one_hot(train, test)
    levels = np.linspace(0, 1, 12)[1:-1]
    cuts = [
        (column, cut)
        for column, values in enumerate(train.T)
        for cut in (
            [0] if np.isin(values, (0, 1)).all() else np.unique(np.nanquantile(values, levels))
        )
    ]
    return [
        np.transpose([rows[:, i] <= cut for i, cut in cuts]).astype(int) for rows in (train, test)
    ]


def streed(leaves):
    """Return an unfitted STreeD optimal tree with at most this many leaves."""
    from pystreed import STreeDClassifier

    return STreeDClassifier(
        max_depth=4, max_num_nodes=leaves - 1, time_limit=4, cost_complexity=0.0
    )


class LicketySplit:
    """A LicketySPLIT tree with the lowest penalty per leaf that meets a limit on leaves."""

    def __init__(self, leaves):
        self.leaves = leaves

    def fit(self, X, y):
        """Fit trees with rising penalties per leaf until one is small enough, and return self."""
        from licketysplit import LicketySPLITClassifier

        for penalty in LEAF_PENALTIES:
            tree = LicketySPLITClassifier(lambda_leaf=penalty, depth_budget=6).fit(X, y)
            self.predict, self.n_leaves = tree.predict, len(tree.get_tree_paths()[0])
            if self.n_leaves <= self.leaves:
                break
        return self

    def get_n_leaves(self):
        """Return the number of leaves of the fitted tree."""
        return self.n_leaves


def learners(only_id3):
    """Return a dictionary from (name, size) to each learner's encoder and constructor."""
    tree = partial(DecisionTreeClassifier, random_state=0)
    every = {("id3", n): (None, partial(ID3Classifier, max_leaf_nodes=n)) for n in SIZES}
    every["id3", "accurate"] = None, partial(ID3Classifier, accurate=True)
    if only_id3:
        return every
    every["id3, textbook", "full"] = None, ID3Classifier
    for criterion in "entropy", "gini":
        for n in SIZES:
            make = partial(tree, criterion=criterion, max_leaf_nodes=n)
            every[f"scikit-learn, {criterion}", n] = one_hot, make
    search = partial(
        GridSearchCV,
        tree(criterion="entropy"),
        GRID,
        cv=StratifiedKFold(5, shuffle=True, random_state=0),
    )
    every["scikit-learn, entropy", "grid search"] = one_hot, search
    for n in SIZES:
        if find_spec("pystreed"):  # STreeD is optional, and is installed separately.
            every["STreeD", n] = binary, partial(streed, n)
        every["LicketySPLIT", n] = binary, partial(LicketySplit, n)
    return every


def try_fold(prepare, make, X, y, train, test):
    """Fit a learner on one fold, and return its accuracy, AUC, log-loss, leaves and seconds.

    `prepare` encodes the columns, which is not timed. `make` constructs the learner.
    """
    known, new = (prepare or (lambda *both: both))(X.iloc[train], X.iloc[test])
    start = time.perf_counter()
    model = make()
    model.fit(known, y[train])
    seconds, auc, loss = time.perf_counter() - start, np.nan, np.nan
    if prepare is not binary:
        shares, classes = model.predict_proba(new), list(model.classes_)
        present, rows = np.unique(y[test], return_counts=True)
        areas = [roc_auc_score(y[test] == c, shares[:, classes.index(c)]) for c in present]
        auc, loss = np.average(areas, weights=rows), log_loss(y[test], shares, labels=classes)
    leaves = getattr(model, "best_estimator_", model).get_n_leaves()
    return 100 * np.mean(model.predict(new) == y[test]), 100 * auc, loss, leaves, seconds


def chart(means, path):
    """Save a chart of each learner's mean accuracy against its mean number of leaves."""
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(7, 4.2), layout="constrained")
    colours = iter(["#0072B2", "#E69F00", "#D55E00", "#009E73", "#CC79A7"])
    for name in dict.fromkeys(name for name, size in means if size != "full"):
        accuracy, _, _, leaves, _ = np.transpose([f for (n, _), f in means.items() if n == name])
        axes.plot(
            leaves, accuracy, "o-", label=name, color=next(colours), lw=1 + 2 * (name == "id3")
        )
    axes.set(xscale="log", xlabel="mean leaves", ylabel="mean accuracy on new rows (%)")
    axes.set_xticks([4, 8, 16, 32, 64], ["4", "8", "16", "32", "64"])
    axes.minorticks_off()
    axes.legend(frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main():
    """Cross-validate every learner on the files that the command line names, and print a table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=0, help="of the folds")
    parser.add_argument("--only-id3", action="store_true")
    parser.add_argument("--chart", help="draw accuracy against leaves in this file")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # about identifiers, and classes with fewer rows than folds
    figures = defaultdict(list)
    for path in arguments.files:
        X, y = read_csv(path)
        X = X.drop(columns=ID3Classifier(max_depth=0).fit(X, y).left_out_)
        y = np.unique(y, return_inverse=True)[1]
        folds = list(StratifiedKFold(5, shuffle=True, random_state=arguments.seed).split(X, y))
        for key, (prepare, make) in learners(arguments.only_id3).items():
            figures[key].append(np.mean([try_fold(prepare, make, X, y, *f) for f in folds], axis=0))

    means = {key: np.mean(by_set, axis=0) for key, by_set in figures.items()}
    header = "learner", "size", "accuracy", "AUC", "log-loss", "leaves", "one fit of every table"
    print_row(*header, header=True)
    for key, (accuracy, auc, loss, leaves, seconds) in means.items():
        ranking = ("", "") if np.isnan(auc) else (f"{auc:.2f}", f"{loss:.3f}")
        total = duration(seconds * len(arguments.files))
        print_row(*key, f"{accuracy:.2f}", *ranking, f"{leaves:.1f}", total)
    if arguments.chart:
        chart(means, arguments.chart)


if __name__ == "__main__":
    main()
