"""Measure how fitting grows with each dimension of a generated table, and time every feature.

Usage: python benchmarks/scaling.py [--only growth|costs|features]
"""

import argparse
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from common import coded_table, continuous_table, duration, measure, print_row, run_process, worded
from sklearn.tree import DecisionTreeClassifier

import id3

TENNIS = Path(__file__).parents[1] / "datasets" / "play-tennis.csv"


def with_values(values, numeric):
    """Generate a table in which one numeric or categorical column has `values` values."""
    X, y = coded_table(200_000, 10)
    wide = np.random.default_rng(1).integers(0, values, len(y))
    return {"wide": wide if numeric else [f"v{i}" for i in wide], **dict(enumerate(X.T))}, y


def with_classes(classes, table):
    """Generate a table with the function `table`, and give it `classes` equal classes."""
    X, _ = table(50_000)
    order = (X[:, 0] + X[:, 1] + X[:, 5] + np.random.default_rng(1).random(len(X))).argsort()
    return X, order.argsort() * classes // len(X)


def chain(depth):
    """Generate a table whose tree is a single chain of `depth` tests."""
    return np.eye(depth + 1, depth, dtype=np.uint8), [1] * depth + [0]


def growth():
    """Print how the time and memory of a fit grow when one dimension is ten times larger."""
    print_row("ten times the", "from", "to", "time", "peak MB", "time ratio", header=True)
    for name, small, table, options in [
        ("rows", 100_000, coded_table, {}),
        ("rows, to depth 6", 2_000_000, coded_table, {"max_depth": 6}),
        ("rows, continuous", 20_000, continuous_table, {}),
        ("columns", 500, partial(coded_table, 5000), {}),
        ("categories in a column", 5000, partial(with_values, numeric=False), {}),
        ("the same, in groups", 5000, partial(with_values, numeric=False), {"split": "binary"}),
        ("numbers in a column", 5000, partial(with_values, numeric=True), {}),
        ("classes", 50, partial(with_classes, table=coded_table), {}),
        ("classes, continuous", 50, partial(with_classes, table=continuous_table), {}),
        ("levels, rows and columns at once", 110, chain, {}),
    ]:
        fits = (
            partial(id3.ID3Classifier(**options).fit, *table(size)) for size in (small, 10 * small)
        )
        (_, before, low), (_, after, high) = (measure(fit, 1) for fit in fits)
        times = f"{duration(before)} → {duration(after)}"
        print_row(
            name,
            f"{small:,}",
            f"{10 * small:,}",
            times,
            f"{low:.0f} → {high:.0f}",
            f"{after / before:.1f}",
        )


def costs():
    """Print the time and memory of id3's slowest tasks, next to one fit by scikit-learn."""
    theirs = DecisionTreeClassifier(criterion="entropy", random_state=0).fit
    accurate = id3.ID3Classifier(accurate=True).fit
    print_row(
        "work", "table", "id3", "one fit of scikit-learn", "time ratio", "peak MB", header=True
    )
    for name, work, table, rows in [
        ("accurate fit", accurate, coded_table, 400_000),
        ("accurate fit", accurate, continuous_table, 400_000),
        ("compare", id3.compare, coded_table, 400_000),
    ]:
        X, y = table(rows)
        _, our_time, our_memory = measure(partial(work, X, y), 1)
        _, their_time, their_memory = measure(partial(theirs, X, y), 1)
        print_row(
            name,
            f"{rows:,} rows, {table.__name__.removesuffix('_table')}",
            duration(our_time),
            duration(their_time),
            f"{our_time / their_time:.2f}",
            f"{our_memory:.0f} / {their_memory:.0f}",
        )


def features(table, folder):
    """Print the time that each feature takes on a CSV table, in Python and as a command."""
    X, y = id3.read_table(table)
    model, saved, out = id3.ID3Classifier().fit(X, y), folder / "model.json", folder / "out"
    id3.save(model, saved)
    top = folder / "outline.txt"
    top.write_text(id3.export_text(id3.ID3Classifier(max_depth=3).fit(X, y)), encoding="utf-8")
    print(f"\n{table.name}: {len(y):,} rows, {model.tree_.node_count:,} nodes\n")
    jobs = {
        "fit, accurate": (
            lambda: id3.ID3Classifier(accurate=True).fit(X, y),
            ["fit", table, "--accurate"],
        ),
        "fit, 8 leaves": (
            lambda: id3.ID3Classifier(max_leaf_nodes=8).fit(X, y),
            ["fit", table, "--max-leaves", 8],
        ),
        "fit, from an outline": (
            lambda: id3.ID3Classifier(outline=top.read_text(encoding="utf-8")).fit(X, y),
            ["fit", table, "--outline", top],
        ),
        "sizes": (lambda: id3.sizes(X, y), ["sizes", table]),
        "gain": (lambda: id3.gain_table(X, y), ["gain", table]),
        "steps": (lambda: id3.steps(X, y), ["steps", table]),
        "predict": (lambda: model.predict(X), ["predict", saved, table, "-o", out]),
        "explain": (lambda: model.explain(X), ["predict", saved, table, "--explain", "-o", out]),
        "evaluate": (lambda: id3.evaluate(model, X, y), ["evaluate", saved, table]),
        "segments": (lambda: id3.segments(model), ["segments", saved]),
        "segments, on a table": (
            lambda: id3.segments(model, X=X, y=y),
            ["segments", saved, table],
        ),
        "save": (lambda: id3.save(model, out), ["fit", table, "-o", out]),
        "load": (lambda: id3.load(saved), ["export", saved, "--max-depth", "0"]),
        "draw": (lambda: id3.draw(model, f"{out}.png"), ["draw", saved, "-o", f"{out}.png"]),
        "compare": (lambda: id3.compare(X, y), ["compare", table]),
        "report": (lambda: id3.report(X, y, out), ["report", table, "-o", out]),
    }
    for form in "text", "rules", "sql", "python", "mermaid":
        export = partial(getattr(id3, f"export_{form}"), model)
        jobs[f"export {form}"] = export, ["export", saved, "--format", form, "-o", out]
    print_row("feature", "Python", "command", header=True)
    for name, (call, arguments) in jobs.items():
        command = partial(run_process, "-m", "id3", *arguments)
        print_row(name, *(duration(measure(work, 0.2)[1]) for work in (call, command)))


def main():
    """Run the benchmarks that the command line selects."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["growth", "costs", "features"])
    parser.add_argument("--rows", type=int, default=70_000, help="of the larger table")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # The textbook tree warns that it is overfitted.
    if arguments.only in (None, "growth"):
        growth()
    if arguments.only in (None, "costs"):
        costs()
    if arguments.only in (None, "features"):
        with tempfile.TemporaryDirectory() as folder:
            X, y = worded(*coded_table(arguments.rows))
            X.assign(label=y).to_csv(Path(folder, "large.csv"), index=False)
            for table in TENNIS, Path(folder, "large.csv"):
                features(table, Path(folder))


if __name__ == "__main__":
    main()
