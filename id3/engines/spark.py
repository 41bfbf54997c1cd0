"""Spark. Working tables are local checkpoints, held by the executors."""

from collections.abc import Callable, Mapping
from typing import Any

import narwhals as nw
import pyarrow as pa
from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import functions

from id3.engines.adapter import Adapter, Lazy


class Spark(Adapter):
    name = "Spark"
    errors = (PySparkException, Py4JError)

    def __init__(self, frame: Any) -> None:
        super().__init__()
        self.names = frame.columns
        self._native = frame.toDF(*(f"c{i}" for i in range(len(self.names))))
        self.frame = nw.from_native(self._native)

    def compute(self, frame: Lazy) -> tuple[Lazy, Callable[[], object]]:
        checkpoint = frame.to_native().localCheckpoint(eager=False)

        def release() -> None:
            # unpersist() does not reach a checkpoint. Spark Connect frees its own.
            if "_jdf" in vars(checkpoint):
                checkpoint._jdf.queryExecution().analyzed().rdd().unpersist(False)

        try:
            checkpoint.count()
        except BaseException:
            release()
            raise
        return nw.from_native(checkpoint), release

    def lookup_table(self, columns: Mapping[str, Any]) -> Lazy:
        table = self._native.sparkSession.createDataFrame(pa.table(columns))
        return nw.from_native(functions.broadcast(table))

    def fetch(self, frame: Lazy) -> pa.Table:
        return frame.to_native().toArrow()

    def estimate_distinct(self, frame: Lazy) -> list[int]:
        estimates = (functions.approx_count_distinct(column, 0.15) for column in frame.columns)
        return list(frame.to_native().select(*estimates).first())

    def goes_up_by_one(self, column: str) -> bool:
        # Row numbers are consecutive only within a partition.
        lead = functions.col(column).try_cast("double") - functions.monotonically_increasing_id()
        leads = self._native.select(
            lead.alias("lead"), functions.spark_partition_id().alias("part")
        )
        steady = leads.groupBy("part").agg(functions.expr("min(lead) = max(lead)").alias("steady"))
        return all(row.steady is not False for row in steady.collect())

    def describe(self, error: BaseException) -> str:
        causes = [line for line in str(error).split("\n") if line.startswith("Caused by: ")]
        return causes[0].removeprefix("Caused by: ") if causes else super().describe(error)
