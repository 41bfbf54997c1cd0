"""Fit generated Parquet from DuckDB beside memory, streamed by the command, and on Spark.

DuckDB only reads the files: id3 counts the rows, in blocks on disk. The command uses no DuckDB.
On Spark, id3's own Python counts on the executors, and MLlib's tree is the peer.

Usage: python benchmarks/engines.py duckdb|large|spark [--rows N]
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from common import coded_table, duration, in_turns, print_row, run_process

import id3

DEPTH = 6


def write_parts(folder, rows, seed):
    """Write a generated table as several Parquet files in a new folder, and return it."""
    folder.mkdir()
    parts = max(rows // 1_000_000, 2)
    for part in range(parts):
        X, y = coded_table(rows // parts, seed=[seed, part])
        columns = {f"c{i}": column.astype("int32") for i, column in enumerate(X.T)}
        pq.write_table(pa.table(columns | {"label": y}), folder / f"{part}.parquet")
    return folder


def through_duckdb(folder, rows):
    """Print the times of a fit through DuckDB and of the same fit on a table in memory."""
    pattern = write_parts(folder / "train", rows, 0) / "*.parquet"
    table = pq.read_table(pattern.parent)
    X, y = table.drop_columns("label"), table["label"]
    fits = {
        "in memory": lambda: id3.ID3Classifier(max_depth=DEPTH).fit(X, y),
        "read by DuckDB, counted by id3": lambda: id3.fit_lazy(
            duckdb.read_parquet(str(pattern)), max_depth=DEPTH
        ),
    }
    seconds = in_turns(*fits.values(), turns=5)
    print_row(f"{rows:,} rows", "time", "against memory", "leaves", header=True)
    for (name, fit), each in zip(fits.items(), seconds):
        print_row(name, duration(each), f"{each / seconds[0]:.1f}×", f"{fit().get_n_leaves():,}")


def in_little_memory(folder, rows):
    """Print the time and peak memory of fits that read Parquet files in blocks."""
    pattern, model = write_parts(folder / "train", rows, 0) / "*.parquet", folder / "model.json"
    in_python = f"""
import duckdb, id3
id3.save(id3.fit_lazy(duckdb.read_parquet({str(pattern)!r}), max_depth={DEPTH}), {str(model)!r})
"""
    command = ["-m", "id3", "fit", pattern, "--max-depth", DEPTH, "-o", model]
    print_row(f"{rows:,} rows", "time", "peak MB", "leaves", header=True)
    routes = {"streamed by the command": command, "read by DuckDB": ["-c", in_python]}
    for name, arguments in routes.items():
        start = time.perf_counter()
        _, memory = run_process(*arguments)
        seconds, leaves = time.perf_counter() - start, id3.load(model).get_n_leaves()
        print_row(name, duration(seconds), f"{memory:.0f}", f"{leaves:,}")


def through_spark(folder, rows):
    """Print the time, leaves and accuracy of id3 and of MLlib on a local Spark cluster."""
    from pyspark.ml import Pipeline
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import VectorAssembler, VectorIndexer

    sys.path.append(str(Path(__file__).parents[1]))
    from tests.system import spark_cluster

    spark = spark_cluster.start()
    sizes = {"train": rows, "warm": 100_000, "test": 100_000}
    train, warm, test = (
        spark.read.parquet(str(write_parts(folder / name, size, i)))
        for i, (name, size) in enumerate(sizes.items())
    )
    mllib = Pipeline(
        stages=[
            VectorAssembler(inputCols=train.columns[:-1], outputCol="numbers"),
            VectorIndexer(inputCol="numbers", outputCol="features"),
            DecisionTreeClassifier(impurity="entropy", maxDepth=DEPTH),
        ]
    )

    def id3_fitter(split):
        """Return a function that fits id3 on a Spark DataFrame with the given kind of split."""
        return lambda frame: id3.fit_lazy(frame, max_depth=DEPTH, split=split)

    print_row(f"{rows:,} rows", "time", "leaves", "accuracy on new rows", header=True)
    for name, fit in {
        "MLlib": mllib.fit,
        "id3, multiway": id3_fitter("multiway"),
        "id3, binary": id3_fitter("binary"),
    }.items():
        fit(warm)  # Java's start-up time must not be measured.
        start = time.perf_counter()
        model = fit(train)
        seconds = time.perf_counter() - start
        if name == "MLlib":
            leaves = (model.stages[-1].numNodes + 1) // 2
            right = model.transform(test).filter("prediction = label").count() / test.count()
        else:
            held_out = test.toArrow()
            leaves = model.get_n_leaves()
            right = model.score(held_out.drop_columns("label"), held_out["label"])
        print_row(name, duration(seconds), f"{leaves:,}", f"{right:.1%}")
    spark.stop()


def main():
    """Run the benchmark that the command line names."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=["duckdb", "large", "spark"])
    parser.add_argument("--rows", type=int, help="by default 5 million, or 50 million for large")
    arguments = parser.parse_args()
    run = {"duckdb": through_duckdb, "large": in_little_memory, "spark": through_spark}
    usual = 50_000_000 if arguments.engine == "large" else 5_000_000
    with tempfile.TemporaryDirectory() as folder:
        run[arguments.engine](Path(folder), arguments.rows or usual)


if __name__ == "__main__":
    main()
