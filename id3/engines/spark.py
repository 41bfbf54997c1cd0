"""Spark. Working tables are local checkpoints, held by the executors."""

from collections.abc import Callable, Mapping
from itertools import pairwise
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
        # Spark numbers rows consecutively only within a partition, so the seams are checked too.
        cells = self._native.select(
            functions.col(column).try_cast("double").alias("number"),
            functions.monotonically_increasing_id().alias("row"),
            functions.spark_partition_id().alias("part"),
        )
        figures = ("min(number - row) = max(number - row)", "min(number)", "max(number)")
        by_part = cells.dropna().groupBy("part").agg(*map(functions.expr, figures))
        parts = sorted(by_part.collect())
        seams = (later[2] - earlier[3] for earlier, later in pairwise(parts))
        return all(part[1] for part in parts) and all(step == 1 for step in seams)

    def describe(self, error: BaseException) -> str:
        causes = [line for line in str(error).split("\n") if line.startswith("Caused by: ")]
        return causes[0].removeprefix("Caused by: ") if causes else super().describe(error)
