import time

import duckdb
import pyarrow as pa
import pytest

import id3
from id3.support import limits
from tests.helpers import AWKWARD, awkward_case, edge_case, random_table
from tests.system import spark_cluster
from tests.test_engines import SETTINGS, arrow_table, assert_same_model, wide_table


@pytest.fixture(scope="module")
def spark():
    session = spark_cluster.start()
    assert session.sparkContext._jsc.sc().getExecutorMemoryStatus().size() == 3  # with the driver
    yield session
    session.stop()


def assert_nothing_is_left(spark):
    time.sleep(0.5)  # checkpoints are freed in the background
    assert spark.sparkContext._jsc.getPersistentRDDs().size() == 0
    assert spark.catalog.listTables() == []


@pytest.mark.parametrize("seed", range(3))
def test_the_same_model_from_memory_duckdb_and_spark(seed, spark):
    X, y = random_table(seed, rows=300, words=AWKWARD)
    table = arrow_table(
        [row | {"x.y `z`": None if i % 9 == 0 else i * 37 % 101 / 8} for i, row in enumerate(X)], y
    )
    options = {"max_depth": 4} | SETTINGS[seed]
    assert_same_model(spark.createDataFrame(table).repartition(4), table, **options)
    assert_same_model(duckdb.from_arrow(table), table, **options)
    assert_nothing_is_left(spark)


def test_bins_and_identifiers(spark, monkeypatch):
    monkeypatch.setattr(limits, "ENGINE_DISTINCT_VALUES", 50)
    assert_same_model(spark.createDataFrame(wide_table()), wide_table(), max_bins=20, max_depth=3)


@pytest.mark.parametrize("numbers", [[1, 2, 3, 4, 5, 6], [1, 2, 3, 50, 51, 52], [4, 5, 6, 1, 2, 3]])
def test_row_numbers_must_run_on_across_partitions(numbers, spark):
    table = pa.table({"n": numbers, "other": [*"ababab"], "class": [*"pppqqq"]})
    rows = spark.sparkContext.parallelize([tuple(row.values()) for row in table.to_pylist()], 2)
    assert_same_model(spark.createDataFrame(rows, table.column_names), table)


def test_predicting_by_the_exported_sql(spark):
    for model, rows in [*map(awkward_case, range(8)), edge_case()]:
        frame = spark.createDataFrame(pa.Table.from_pylist(rows))
        predicted = frame.selectExpr(id3.export_sql(model, "spark")).collect()
        assert [row[0] for row in predicted] == model.predict(rows).tolist()


def test_a_failed_query_is_clear_and_leaves_nothing(spark):
    frame = spark.range(100).selectExpr(
        "if(id = 50, raise_error('a bad row'), id % 3) AS a", "id % 2 AS y"
    )
    with pytest.raises(id3.InputError, match=r"Spark could not run a query.*a bad row"):
        id3.fit_lazy(frame)
    assert_nothing_is_left(spark)
