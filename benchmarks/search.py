"""Time the search for a small tree beside scikit-learn's greedy tree, and by the number of classes.

Usage: python benchmarks/search.py [FILE[:CLASS]...]
Each FILE is CSV, with the class last unless it is named. Generated tables are always timed.
"""

import argparse
import warnings
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
from common import duration, in_turns, mixed_table, print_row
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from id3 import ID3Classifier

LEAVES = 8
LEAVES_ON_MIXED_COLUMNS = 32
TARGET_BY_CLASSES = {2: 0.75, 10: 1.25, 100: 1.25}  # id3's time as a share of scikit-learn's


def read(argument):
    """Read the CSV table named by FILE[:CLASS], and return its name, X and y."""
    path, _, target = argument.partition(":")
    table = pd.read_csv(path, keep_default_na=False, na_values=["", " ", "N/A"])
    y = table.pop(target or table.columns[-1])
    identifiers = ID3Classifier(max_depth=0).fit(table, y).left_out_
    return Path(path).stem, table.drop(columns=identifiers), y


def greedy_tree(leaves=LEAVES):
    """Return an unfitted scikit-learn entropy tree with at most this many leaves."""
    return DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=leaves)


def with_encoder(X, y):
    """Fit scikit-learn's tree after encoding the text columns with OneHotEncoder."""
    encoder = make_column_transformer(
        (OneHotEncoder(sparse_output=False), make_column_selector(dtype_exclude="number")),
        remainder="passthrough",
    )
    return make_pipeline(encoder, greedy_tree()).fit(X, y)


def with_dummies(X, y, leaves=LEAVES):
    """Fit scikit-learn's tree after encoding the text columns with pandas.get_dummies."""
    return greedy_tree(leaves).fit(pd.get_dummies(X), y)


def against_scikit_learn(arguments):
    """Print the times of id3's search and scikit-learn's tree on each named table."""
    print_row("table", "rows", "id3", "OneHotEncoder", "ratio", "get_dummies", "ratio", header=True)
    ratios = []
    for name, X, y in map(read, arguments):
        fits = ID3Classifier(max_leaf_nodes=LEAVES).fit, with_encoder, with_dummies
        ours, *theirs = in_turns(*(partial(fit, X, y) for fit in fits), turns=3)
        ratios.append([ours / each for each in theirs])
        cells = [cell for each in theirs for cell in (duration(each), f"{ours / each:.2f}")]
        print_row(name, f"{len(y):,}", duration(ours), *cells)
    first, second = (f"**{geometric_mean(each):.2f}**" for each in zip(*ratios))
    print_row("geometric mean", "", "", "", first, "", second)


def by_classes():
    """Print the time of the search on generated numeric tables with 2, 20 and 50 classes."""
    chance = np.random.default_rng(0)
    X = chance.normal(size=(10_000, 8))
    fits = {}
    for classes in 2, 20, 50:
        scores = X @ chance.normal(size=(8, classes)) + chance.gumbel(size=(len(X), classes))
        fits[classes] = partial(ID3Classifier(accurate=True).fit, X, scores.argmax(axis=1))
    times = in_turns(*fits.values(), turns=3)
    print_row("classes", "accurate fit", "against 2", header=True)
    for classes, seconds in zip(fits, times):
        print_row(classes, duration(seconds), f"{seconds / times[0]:.1f}")


def mixed_columns():
    """Time a 32-leaf search on 60,000 generated rows of numeric and categorical columns."""
    header = "classes", "id3", "get_dummies + scikit-learn", "ratio", "target"
    print_row(*header, header=True)
    search = ID3Classifier(max_leaf_nodes=LEAVES_ON_MIXED_COLUMNS)
    fits = search.fit, partial(with_dummies, leaves=LEAVES_ON_MIXED_COLUMNS)
    for classes, target in TARGET_BY_CLASSES.items():
        X, y = mixed_table(60_000, classes)
        ours, theirs = in_turns(*(partial(fit, X, y) for fit in fits), turns=3)
        print_row(classes, duration(ours), duration(theirs), f"{ours / theirs:.2f}", target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    warnings.simplefilter("ignore")  # about identifiers
    if files := parser.parse_args().files:
        against_scikit_learn(files)
    by_classes()
    mixed_columns()
