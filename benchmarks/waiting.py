"""Measure what cross-validation adds to one fit, how long compare takes, and a fit's peak memory.

Usage: python benchmarks/waiting.py [FILE...] [--only cross-validation|compare|memory]
The tables are generated. Cross-validation is also timed on each FILE, whose class must be last.
"""

import argparse
import tempfile
import warnings
from functools import partial
from pathlib import Path
from statistics import median

from common import continuous_table, duration, measure, mixed_table, print_row, run_process
from sklearn.tree import DecisionTreeClassifier

import id3
from id3.api.arguments import make_training_job
from id3.evaluation.assessment import assess

FEW_LEAVES = 8
LEAVES_OF_SIZES = 32  # id3.sizes and id3.report search for the best trees up to this size.
CROSS_VALIDATION_TARGET = 4  # The time with cross-validation, as a multiple of one fit.
MEMORY_TARGET = 2  # The peak memory, as a multiple of scikit-learn's.
SECONDS_OF_REPEATS = 0.5
MEMORY_RUNS = 3  # The peak depends on how the threads overlap, so the median of several is shown.
# The rows, columns, classes and depth limit of each fit whose memory is measured.
MEMORY_CASES = [
    (30_000, 20, 2, None),
    (100_000, 20, 2, None),
    (300_000, 20, 2, None),
    (100_000, 20, 10, 6),
    (100_000, 5, 2, 6),
]


def seconds(work):
    """Return the median time of a function that takes no arguments."""
    return measure(work, SECONDS_OF_REPEATS)[1]


def fit_and_assess(X, y, **options):
    """Fit a tree and cross-validate it, as the command `id3 fit` does after reading its file."""
    job = make_training_job(X, y, options, None, None)
    return assess(job, job.train())


def cross_validation(folder, files):
    """Print the times of fit, sizes and report with cross-validation, next to one fit."""
    header = "table", "rows", "work", "time", "compared with one fit of", "time", "ratio", "target"
    print_row(*header, header=True)
    report = partial(id3.report, path=folder / "report.html", max_leaf_nodes=FEW_LEAVES)
    works = [
        ("fit", fit_and_assess, None),
        (
            f"fit, {FEW_LEAVES} leaves",
            partial(fit_and_assess, max_leaf_nodes=FEW_LEAVES),
            FEW_LEAVES,
        ),
        ("sizes", id3.sizes, LEAVES_OF_SIZES),
        (f"report, {FEW_LEAVES} leaves", report, LEAVES_OF_SIZES),
    ]
    tables = [("generated", *mixed_table(rows, 2)) for rows in (7_000, 70_000)]
    tables += [(file.stem, *id3.read_table(file)) for file in files]
    for table_name, X, y in tables:
        for name, work, leaves in works:
            one_fit = seconds(partial(id3.ID3Classifier(max_leaf_nodes=leaves).fit, X, y))
            whole = seconds(partial(work, X, y))
            print_row(
                table_name,
                f"{len(y):,}",
                name,
                duration(whole),
                f"{leaves} leaves" if leaves else "the textbook tree",
                duration(one_fit),
                f"{whole / one_fit:.1f}",
                CROSS_VALIDATION_TARGET,
            )


def commands_by_rows(folder):
    """Print the time of the whole `id3 fit` command on a table that it cross-validates, and on a
    table that is too large for that."""
    print_row("rows", f"id3 fit --max-leaves {FEW_LEAVES}", header=True)
    path = folder / "table.csv"
    for rows in 70_000, 700_000:
        X, y = mixed_table(rows, 2)
        X.round(3).assign(label=y).to_csv(path, index=False)
        command = partial(run_process, "-m", "id3", "fit", path, "--max-leaves", FEW_LEAVES)
        print_row(f"{rows:,}", duration(seconds(command)))


def compare():
    """Print the time of id3.compare on 70,000 rows, and the time of each model's fits."""
    X, y = mixed_table(70_000, 2)
    comparison, whole, _ = measure(partial(id3.compare, X, y), SECONDS_OF_REPEATS)
    print_row("compare on 70,000 rows", "time", header=True)
    print_row(f"everything, on {comparison.folds} folds", duration(whole))
    for model in comparison.models:
        fitting = model.fit_seconds * comparison.folds
        print_row(f"fitting {model.name}", duration(fitting))


def memory():
    """Print the peak memory of a textbook fit on continuous columns, next to scikit-learn's."""
    header = "table", "classes", "depth", "id3", "scikit-learn", "ratio", "target"
    print_row(*header, header=True)
    for case, (rows, columns, classes, depth) in enumerate(MEMORY_CASES):
        ours = median(peak_in_new_process("id3", case) for _ in range(MEMORY_RUNS))
        theirs = peak_in_new_process("scikit-learn", case)
        print_row(
            f"{rows:,} x {columns}",
            classes,
            depth or "any",
            f"{ours:.1f} MB",
            f"{theirs:.1f} MB",
            f"{ours / theirs:.2f}",
            MEMORY_TARGET,
        )


def peak_in_new_process(library, case):
    """Return the extra megabytes of one library's fit of the memory case with this index.

    A new process is needed, because an old one reuses memory that earlier work has freed.
    """
    output, _ = run_process(__file__, "--peak-of", library, case)
    return float(output)


def peak_of_fit(library, case):
    """Return the extra megabytes that one library's fit of a memory case takes in this process."""
    rows, columns, classes, depth = MEMORY_CASES[int(case)]
    X, y = continuous_table(rows, columns)
    # Each of the two classes is divided into equal parts by the value of the last column.
    part = X[:, -1].argsort().argsort() * (classes // 2) // rows
    y = 2 * part + y
    if library == "id3":
        tree = id3.ID3Classifier(max_depth=depth)
    else:
        tree = DecisionTreeClassifier(criterion="entropy", max_depth=depth)
    return measure(partial(tree.fit, X, y), budget=1e-9)[2]  # Such a budget allows one call.


def main():
    """Run the benchmarks that the command line selects."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--only", choices=["cross-validation", "compare", "memory"])
    parser.add_argument("--peak-of", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # The textbook tree warns that it is overfitted.
    if arguments.peak_of:
        print(peak_of_fit(*arguments.peak_of))
        return
    if arguments.only in (None, "cross-validation"):
        with tempfile.TemporaryDirectory() as folder:
            cross_validation(Path(folder), arguments.files)
            commands_by_rows(Path(folder))
    if arguments.only in (None, "compare"):
        compare()
    if arguments.only in (None, "memory"):
        memory()


if __name__ == "__main__":
    main()
