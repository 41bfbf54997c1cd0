"""Time id3 and its peers side by side, each with all cores.

Usage: python benchmarks/speed.py FOLDER [--only TEXT] [--chart FILE]
FOLDER holds car.csv, nursery.csv, mushroom.csv, connect-4.csv and adult.csv, class last.
"""

import argparse
import re
import tempfile
from functools import cache, partial
from pathlib import Path

import lightgbm
import numpy as np
import polars as pl
import xgboost
from common import (
    coded_table,
    continuous_table,
    duration,
    in_turns,
    measure,
    print_row,
    read_csv,
    run_process,
    worded,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier

from id3 import ID3Classifier

TENNIS = Path(__file__).parents[1] / "datasets" / "play-tennis.csv"
LONGEST_TO_REPEAT = 6  # seconds
SCRIPT = """
import pickle, sys, pandas
from sklearn.preprocessing import OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier
table = pandas.read_csv(sys.argv[1])
encoder, tree = OrdinalEncoder(), DecisionTreeClassifier(criterion="entropy")
tree.fit(encoder.fit_transform(table.iloc[:, :-1]), table.iloc[:, -1])
pickle.dump((encoder, tree), open(sys.argv[2], "wb"))
print(tree.get_n_leaves(), "leaves")
"""


def entropy_tree(**options):
    """Return an unfitted scikit-learn tree that uses the entropy criterion."""
    return DecisionTreeClassifier(criterion="entropy", random_state=0, **options)


def pipeline():
    """Return an unfitted scikit-learn pipeline of an ordinal encoder and an entropy tree."""
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    return make_pipeline(encoder, entropy_tree())


def from_codes(X, y):
    """Return, by library name, functions that each fit one tree on integer codes.

    The boosters and scikit-learn's categorical tree get the easier task of two classes: the second
    most common against the rest. One test is enough to find the most common class of nursery.
    """
    two = (y == np.bincount(y).argsort()[-2]).astype(int)
    every = list(range(X.shape[1]))
    xgb = {"objective": "binary:logistic", "max_depth": 0, "min_child_weight": 0, "lambda": 0}
    lgb = {
        "objective": "binary",
        "num_leaves": min(len(y), 131072),
        "min_data_in_leaf": 1,
        "verbose": -1,
    }
    contenders = {
        "id3": lambda: ID3Classifier().fit(X, y),
        "scikit-learn": lambda: entropy_tree().fit(X, y),
        "XGBoost": lambda: xgboost.train(xgb, xgboost.QuantileDMatrix(X, two), 1),
        "LightGBM": lambda: lightgbm.train(lgb, lightgbm.Dataset(X, two), 1),
    }
    if "categorical_features" in entropy_tree().get_params():
        contenders["scikit-learn categorical"] = lambda: entropy_tree(
            categorical_features=every
        ).fit(X, two)
    return contenders


def from_strings(X, y):
    """Return, by library name, functions that each fit one tree on columns of text."""
    return {
        "id3": lambda: ID3Classifier().fit(X, y),
        "encoder + scikit-learn": lambda: pipeline().fit(X, y),
    }


def from_numbers(X, y, encoded=None):
    """Return, by library name, functions that each fit one tree on numeric columns.

    If X also has text, `encoded` is the copy with integer codes that scikit-learn gets.
    """
    encoded = X if encoded is None else encoded
    return {
        "id3": lambda: ID3Classifier().fit(X, y),
        "scikit-learn": lambda: entropy_tree().fit(encoded, y),
    }


def whole_process(table, folder):
    """Return, by library name, functions that fit and save a tree in a new process."""
    return {
        "id3": partial(run_process, "-m", "id3", "fit", table, "-o", folder / "model.json"),
        "pandas + scikit-learn": partial(run_process, "-c", SCRIPT, table, folder / "model.pickle"),
    }


def workloads(data, scratch):
    """Return each benchmark's name, target speed ratio, and function that prepares it."""
    million = cache(lambda: coded_table(1_000_000))
    words = cache(lambda: worded(*million()))
    fitted = cache(
        lambda: {
            "id3": ID3Classifier().fit(*words()),
            "encoder + scikit-learn": pipeline().fit(*words()),
        }
    )

    def real(name):
        """Read a named public table as X and y, with "?" in place of missing text."""
        X, y = read_csv(data / f"{name}.csv")
        return X.fillna(dict.fromkeys(X.select_dtypes(exclude="number"), "?")), y

    def codes(name):
        """Read a named public table as X and y, both encoded as integers."""
        X, y = real(name)
        return OrdinalEncoder(dtype=np.int64).fit_transform(X), y.factorize()[0]

    def polars(X, y):
        """Convert X and y from pandas to Polars."""
        return pl.from_pandas(X), pl.from_pandas(y)

    def adult():
        """Return the functions to time on the adult table, which has numbers and text."""
        X, y = real("adult")
        encoded = X.apply(
            lambda column: column if column.dtype.kind == "i" else column.factorize()[0]
        )
        return from_numbers(X, y, encoded)

    def predicting(rows):
        """Return, by library name, functions that each classify this many generated rows."""
        X, _ = worded(*coded_table(rows, seed=1))
        return {name: partial(model.predict, X) for name, model in fitted().items()}

    def large_file():
        """Write a CSV file of a million rows, and return the commands to time on it."""
        X, y = words()
        X.assign(label=y).to_csv(scratch / "million.csv", index=False)
        return whole_process(scratch / "million.csv", scratch)

    return [
        ("codes: nursery", 2, lambda: from_codes(*codes("nursery"))),
        ("codes: connect-4", 5, lambda: from_codes(*codes("connect-4"))),
        ("codes: 1,000,000 x 20", 15, lambda: from_codes(*million())),
        ("pandas strings: mushroom", 5, lambda: from_strings(*real("mushroom"))),
        ("pandas strings: nursery", 10, lambda: from_strings(*real("nursery"))),
        ("pandas strings: connect-4", 12, lambda: from_strings(*real("connect-4"))),
        ("pandas strings: 1,000,000 x 20", 50, lambda: from_strings(*words())),
        ("Polars strings: nursery", 5, lambda: from_strings(*polars(*real("nursery")))),
        ("Polars strings: 1,000,000 x 20", 20, lambda: from_strings(*polars(*words()))),
        ("small frame: play-tennis", 2, lambda: from_strings(*read_csv(TENNIS))),
        ("small frame: car", 2, lambda: from_strings(*real("car"))),
        ("numbers: 100,000 x 20", 2, lambda: from_numbers(*continuous_table(100_000))),
        ("numbers and strings: adult", 2, adult),
        ("predict: 1,000,000 rows", 5, lambda: predicting(1_000_000)),
        ("predict: one row", 5, lambda: predicting(1)),
        ("command: play-tennis", 3, lambda: whole_process(TENNIS, scratch)),
        ("command: 1,000,000 x 20 CSV", 8, large_file),
    ]


def leaves(result):
    """Return the number of leaves in any library's fitted tree or output, or None if unknown."""
    if isinstance(result, xgboost.Booster):
        return result.get_dump()[0].count("leaf=")
    if isinstance(result, lightgbm.Booster):
        return int(re.search(r"num_leaves=(\d+)", result.model_to_string())[1])
    if isinstance(result, tuple):
        return int(re.findall(r"([\d,]+) leaves(?! collapsed)", result[0])[-1].replace(",", ""))
    tree = result[-1] if hasattr(result, "steps") else result
    return tree.get_n_leaves() if hasattr(tree, "get_n_leaves") else None


def chart(results, path):
    """Save a bar chart of id3's speed relative to its fastest peer, with the targets."""
    from matplotlib import pyplot

    names, targets, ratios = zip(*results[::-1])
    figure, axes = pyplot.subplots(figsize=(8, 5.5), layout="constrained")
    colours = [
        "#0072B2" if ratio >= target else "#E69F00" for ratio, target in zip(ratios, targets)
    ]
    names = [f"{name}  {ratio:4.1f}×" for name, ratio in zip(names, ratios)]
    axes.barh(names, ratios, color=colours)
    axes.plot(targets, names, "k|", markersize=14, label="target (orange bars miss it)")
    axes.set(xscale="log", xlim=(1, 100), xlabel="times as fast as the fastest peer")
    axes.set_xticks([1, 2, 5, 10, 20, 50], ["1", "2", "5", "10", "20", "50"])
    axes.legend(loc="upper right", frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main():
    """Run the benchmarks that the command line selects, and print a table of the results."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="run the workloads whose names match this")
    parser.add_argument("--chart", help="draw the ratios in this file")
    arguments = parser.parse_args()
    print_row(
        "work",
        "id3",
        "fastest peer",
        "ratio",
        "target",
        "peak MB",
        "leaves",
        "other peers",
        header=True,
    )
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, target, set_up in workloads(arguments.folder, Path(scratch)):
            if not re.search(arguments.only, name):
                continue
            runs, contenders = {}, set_up()
            for who, work in contenders.items():
                result, seconds, memory = measure(work)
                runs[who] = (
                    seconds,
                    result[1] if isinstance(result, tuple) else memory,
                    leaves(result),
                )
            ours = runs.pop("id3")
            best, *others = sorted(runs, key=runs.get)
            theirs = runs[best]
            our_time, their_time = ours[0], theirs[0]
            if their_time < LONGEST_TO_REPEAT:
                our_time, their_time = in_turns(contenders["id3"], contenders[best])
            results.append((name, target, their_time / our_time))
            print_row(
                name,
                duration(our_time),
                f"{best} {duration(their_time)}",
                f"**{results[-1][2]:.1f}×**",
                f"{target}×",
                f"{ours[1]:z.0f} / {theirs[1]:z.0f}",
                f"{ours[2]:,} / {theirs[2]:,}" if ours[2] else "",
                ", ".join(f"{who} {duration(runs[who][0])}" for who in others),
            )
    if arguments.chart:
        chart(results, arguments.chart)


if __name__ == "__main__":
    main()
