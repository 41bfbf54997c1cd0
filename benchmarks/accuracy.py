"""Cross-validate id3 and scikit-learn's entropy tree on every CSV in a folder, class last.

Usage: python benchmarks/accuracy.py FOLDER [--seed 0] [--skip NAME...]
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
from common import print_row, read_csv
from sklearn.compose import make_column_transformer
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from id3 import ID3Classifier


def score(model, X, y, seed):
    """Mean accuracy in percent, and mean leaves."""
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=seed)
    with warnings.catch_warnings(action="ignore"):  # about classes with fewer rows than folds
        results = cross_validate(model, X, y, cv=folds, return_estimator=True, error_score="raise")
    trees = [each[-1] if hasattr(each, "steps") else each for each in results["estimator"]]
    return 100 * results["test_score"].mean(), np.mean([tree.get_n_leaves() for tree in trees])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="of the folds")
    parser.add_argument("--skip", nargs="*", default=[], help="names of sets to leave out")
    arguments = parser.parse_args()
    groups = {"categorical": {}, "mixed": {}}
    for path in sorted(arguments.folder.glob("*.csv")):
        if path.stem in arguments.skip:
            continue
        X, y = read_csv(path)
        columns = ID3Classifier(max_depth=0).fit(X, y).model_.schema.columns
        categories = [column.name for column in columns if column.values]
        numbers = [column.name for column in columns if column.kind == "numeric"]
        one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        models = [
            ID3Classifier(criterion="gain_ratio", split="auto", prune=True),
            ID3Classifier(),
            make_pipeline(
                make_column_transformer((one_hot, categories), ("passthrough", numbers)),
                DecisionTreeClassifier(criterion="entropy", random_state=0),
            ),
        ]
        scores = [score(model, X, y, arguments.seed) for model in models]
        groups["mixed" if numbers else "categorical"][path.stem] = scores

    print_row("set", "ID3 accurate", "ID3 textbook", "scikit-learn", header=True)
    for kind, sets in groups.items():
        mean = (
            {f"**mean of {len(sets)} {kind}**": np.mean(list(sets.values()), axis=0)}
            if sets
            else {}
        )
        for name, scores in (sets | mean).items():
            print_row(name, *(f"{accuracy:.2f} ({leaves:,.1f})" for accuracy, leaves in scores))


if __name__ == "__main__":
    main()
