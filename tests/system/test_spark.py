"""Fitting on a local Spark cluster gives the same model as fitting in memory."""

import os
import subprocess
import sys

import duckdb
import numpy as np
import psutil
import pyarrow as pa
import pytest

import id3
from id3.engines.rows import EngineRows
from tests.engines.test_engines import SETTINGS, arrow_table, assert_same_model
from tests.helpers import AWKWARD, ROOT, awkward_case, edge_case, random_table
from tests.system import spark_cluster

pytestmark = pytest.mark.filterwarnings("ignore:Left out")


@pytest.fixture(scope="module")
def spark():
    session = spark_cluster.start()
    assert session.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3  # with the driver
    yield session
    session.stop()


def assert_nothing_is_left(spark):
    """Check that the fit left nothing cached in Spark."""
    assert spark.sparkContext._jsc.getPersistentRDDs().size() == 0
    assert spark.catalog.listTables() == []


@pytest.mark.parametrize("seed", range(5))
def test_the_same_model_from_memory_duckdb_and_spark(seed, spark):
    X, y = random_table(seed, rows=300, words=AWKWARD)
    table = arrow_table(
        [row | {"x.y `z`": None if i % 9 == 0 else i * 37 % 101 / 8} for i, row in enumerate(X)], y
    )
    weight = "w" if seed > 2 else None
    table = table.append_column("w", [np.arange(300) % 3]) if weight else table
    options = {"max_depth": 4} | SETTINGS[seed]
    assert_same_model(spark.createDataFrame(table).repartition(4), table, weight, **options)
    assert_same_model(duckdb.from_arrow(table), table, weight, **options)
    assert_nothing_is_left(spark)


def test_bins_and_identifiers_match_a_fit_in_memory(spark):
    """The table exceeds the real limit on values, which cannot be patched in the executors."""
    chance, rows = np.random.default_rng(0), 240_000
    amount = chance.uniform(0, 1000, rows)
    columns = {
        "row": chance.permutation(rows),
        "amount": [f"{a:.5f}".replace(".", ",") for a in amount],
    }
    table = pa.table(columns | {"class": (amount > 500) ^ (chance.random(rows) < 0.1)})
    assert_same_model(spark.createDataFrame(table).repartition(3), table, max_bins=64, max_depth=2)


@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo"])
@pytest.mark.parametrize(
    "cell",
    [
        "timestamp_seconds(1700000000 + id % 3 * 3600)",
        "make_dt_interval(id % 3)",
        "element_at(array('NA', '1.5', '30.5'), int(id % 3 + 1))",
    ],
)
def test_a_model_classifies_its_training_rows_correctly(cell, zone, spark):
    spark.conf.set("spark.sql.session.timeZone", zone)
    frame = spark.range(300).selectExpr(f"{cell} AS v", "id % 3 AS y")
    model, rows = id3.fit_lazy(frame), frame.toPandas()
    assert model.score(rows[["v"]], rows["y"]) == 1
    if "interval" not in cell:
        assert frame.filter(f"y = {id3.export_sql(model, 'spark')}").count() == 300
    spark.conf.unset("spark.sql.session.timeZone")


def test_losing_an_executor_does_not_change_the_model(spark, monkeypatch):
    table = arrow_table(*random_table(1, rows=2000))
    divide, killed = EngineRows.divide, []

    def after_a_loss(rows, tests):
        if len(rows.route) == 1 and not killed:
            driver = psutil.Process(spark.sparkContext._gateway.proc.pid)
            children = driver.children(recursive=True)
            # This passes over a worker that has just ended, whose command line cannot be read.
            ours = (p for p in psutil.process_iter(["cmdline"]) if p in children)
            killed.append(next(p for p in ours if "CoarseGrainedExecutorBackend" in str(p.info)))
            killed[0].kill()
        return divide(rows, tests)

    monkeypatch.setattr(EngineRows, "divide", after_a_loss)
    assert_same_model(spark.createDataFrame(table).repartition(4), table, max_depth=4)
    assert not killed[0].is_running()


def test_executors_with_another_version_give_a_clear_error(spark, monkeypatch):
    monkeypatch.setattr("id3.engines.spark.__version__", "0.0")
    with pytest.raises(id3.InputError, match="executors need id3-tree"):
        id3.fit_lazy(spark.range(10).selectExpr("id % 3 AS a", "id % 2 AS y"))
    assert_nothing_is_left(spark)


def test_fitting_works_through_spark_connect():
    """This runs in its own process, because one process cannot have both kinds of session."""
    script = """
from pyspark.sql import SparkSession
from tests.engines.test_engines import arrow_table, assert_same_model, random_table
spark = SparkSession.builder.remote("local[2]").getOrCreate()
assert "connect" in type(spark).__module__
table = arrow_table(*random_table(1, rows=300))
assert_same_model(spark.createDataFrame(table), table, max_depth=3)
spark.stop()
"""
    local = {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT, env=os.environ | local)


def test_exported_sql_predicts_in_spark(spark):
    for model, rows in [*map(awkward_case, range(8)), edge_case()]:
        frame = spark.createDataFrame(pa.Table.from_pylist(rows))
        predicted = frame.selectExpr(id3.export_sql(model, "spark")).collect()
        assert [row[0] for row in predicted] == model.predict(rows).tolist()


def test_a_failed_query_gives_a_clear_error_and_leaves_no_cache(spark):
    frame = spark.range(100).selectExpr(
        "if(id = 50, raise_error('a bad row'), id % 3) AS a", "id % 2 AS y"
    )
    with pytest.raises(id3.InputError, match=r"Spark could not run the query.*a bad row"):
        id3.fit_lazy(frame)
    assert_nothing_is_left(spark)
