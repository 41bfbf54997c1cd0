"""Fit generated Parquet through DuckDB under a memory limit, and through Spark beside MLlib.

Usage: python benchmarks/engines.py duckdb|spark [--rows N]
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from common import coded_table, duration, print_row, run_process

import id3

DEPTH = 6
# The command itself, with each query over the rows counted.
COUNTING = """
import sys
from id3.cli import run
from id3.engines.duckdb import DuckDB
scans = []
for name in "fetch", "compute", "estimate_distinct", "goes_up_by_one":
    def counted(*arguments, query=getattr(DuckDB, name)):
        scans.append(query)
        return query(*arguments)
    setattr(DuckDB, name, counted)
assert run(sys.argv[1:]) == 0
print(len(scans))
"""


def write_parts(folder, rows, seed):
    folder.mkdir()
    parts = max(rows // 1_000_000, 2)
    for part in range(parts):
        X, y = coded_table(rows // parts, seed=[seed, part])
        columns = {f"c{i}": column.astype("int32") for i, column in enumerate(X.T)}
        pq.write_table(pa.table(columns | {"label": y}), folder / f"{part}.parquet")
    return folder


def through_duckdb(folder, rows):
    table, model = write_parts(folder / "train", rows, 0) / "*.parquet", folder / "model.json"
    options = ["--engine", "duckdb", "--memory-limit", "1GB", "--max-depth", DEPTH, "-o", model]
    start = time.perf_counter()
    output, memory = run_process("-c", COUNTING, "fit", table, *options)
    seconds = time.perf_counter() - start
    print_row("rows", "time", "peak MB", "scans", "leaves", header=True)
    leaves = id3.load(model).get_n_leaves()
    print_row(f"{rows:,}", duration(seconds), f"{memory:.0f}", output.split()[-1], f"{leaves:,}")


def through_spark(folder, rows):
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

    def ours(split):
        return lambda frame: id3.fit_lazy(frame, max_depth=DEPTH, split=split)

    print_row(f"{rows:,} rows", "time", "leaves", "accuracy on new rows", header=True)
    for name, fit in {
        "MLlib": mllib.fit,
        "id3, multiway": ours("multiway"),
        "id3, binary": ours("binary"),
    }.items():
        fit(warm)  # so that neither pays for Java's warming up
        start = time.perf_counter()
        model = fit(train)
        seconds = time.perf_counter() - start
        if name == "MLlib":
            leaves, rows_seen = (model.stages[-1].numNodes + 1) // 2, model.transform(test)
            right = rows_seen.filter("prediction = label").count() / test.count()
        else:
            held_out = test.toArrow()
            leaves, right = (
                model.get_n_leaves(),
                model.score(held_out.drop_columns("label"), held_out["label"]),
            )
        print_row(name, duration(seconds), f"{leaves:,}", f"{right:.1%}")
    spark.stop()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=["duckdb", "spark"])
    parser.add_argument("--rows", type=int, help="by default 50 million, or 5 million on Spark")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.engine == "duckdb":
            through_duckdb(Path(folder), arguments.rows or 50_000_000)
        else:
            through_spark(Path(folder), arguments.rows or 5_000_000)


if __name__ == "__main__":
    main()
