"""The exported SQL in a local Spark session."""

import datetime as dt

import pyarrow as pa
import pytest
from pyspark.errors import PySparkException

from tests.sql_cases import AgreesWithPredict
from tests.system import spark_cluster


@pytest.fixture(scope="module")
def spark():
    session = spark_cluster.start()
    session.conf.set("spark.sql.session.timeZone", "America/New_York")
    yield session
    session.stop()


class TestSpark(AgreesWithPredict):
    dialect, error = "spark", PySparkException
    messy_cells = 8

    @pytest.fixture(autouse=True)
    def _session(self, spark):
        self.spark = spark

    def select(self, expressions, rows):
        # Spark keeps a time of day as text.
        rows = [{k: str(c) if isinstance(c, dt.time) else c for k, c in r.items()} for r in rows]
        frame = self.spark.createDataFrame(pa.Table.from_pylist(rows))
        return frame.selectExpr(*expressions).collect()

    def keywords(self):
        return [row[0] for row in self.spark.sql("SELECT * FROM sql_keywords()").collect()]
