"""The engine that keeps a table's parts in Spark's cache."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from id3 import __version__
from id3.engines.parts import Chunk, Parts, Result
from id3.support.errors import InputError

# Turns the Arrow batches of one Spark partition into Python objects.
PartitionReader = Callable[[Iterator[pa.RecordBatch]], Iterator[Any]]


@contextmanager
def stored_in_spark(
    frame: Any, to_chunks: Callable[[Iterator[pa.RecordBatch]], Iterator[Chunk]]
) -> Iterator[Parts]:
    """Return a context manager that caches the Spark DataFrame `frame` as chunks of rows, which the
    function `to_chunks` makes from Arrow batches. The `with` block gets a Parts object, which runs
    functions on the cached chunks. The cache is released when the block ends.
    """
    # These names need no quoting, whatever characters the real names hold.
    renamed = frame.toDF(*(f"c{index}" for index in range(len(frame.columns))))
    with ExitStack() as cleanup:
        uncached = _SparkParts(
            renamed, cleanup, lambda batches: to_chunks(map(_timestamps_to_local_time, batches))
        )
        yield uncached.map(iter)  # This caches the chunks unchanged.


def _timestamps_to_local_time(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Return an Arrow batch with its zone-aware timestamps changed to local times without a zone.

    Spark's SQL and toPandas also show timestamps as local times in the configured zone.
    """
    columns = [
        pc.local_timestamp(column) if getattr(column.type, "tz", None) else column
        for column in batch.columns
    ]
    return pa.record_batch(columns, batch.schema.names)


def _unpickle_parts(batches: Iterator[pa.RecordBatch]) -> Iterator[Any]:
    """Return an iterator over the objects that are pickled in the first column of Arrow batches."""
    return (pickle.loads(cell.as_buffer()) for batch in batches for cell in batch[0])


def _process_partition(
    work: Callable[[Iterator[Any]], Iterable[Any]],
    read: PartitionReader,
    batches: Iterator[pa.RecordBatch],
) -> Iterator[pa.RecordBatch]:
    """Turn one Spark partition's `batches` into objects with `read`, run `work` on the objects,
    and yield each result pickled in an Arrow batch with a single cell.
    """
    for result in work(read(batches)):
        cell = pickle.dumps(result, pickle.HIGHEST_PROTOCOL)
        yield pa.record_batch([pa.array([cell], pa.binary())], ["part"])


@dataclass(frozen=True)
class _SparkParts:
    """Parts that are stored in a Spark DataFrame. Each object is pickled in one binary cell.

    So Java never has to handle the individual rows again. The cache keeps its lineage, which lets
    Spark recompute the parts of a lost executor.
    """

    frame: Any
    # Releases every cached DataFrame when the fit ends.
    cleanup: ExitStack
    read: PartitionReader = _unpickle_parts

    def map(self, work: Callable[[Iterator[Any]], Iterable[Any]]) -> "_SparkParts":
        """Transform this collection of objects that are stored in Spark, and return a new, cached
        collection. `work` is called with an iterator over each Spark partition's objects, and
        whatever it yields is stored in the new collection.
        """
        frame = self._map_partitions(work).persist()
        self.cleanup.callback(frame.unpersist, blocking=True)
        return _SparkParts(frame, self.cleanup)

    def collect(self, work: Callable[[Iterator[Any]], Result]) -> list[Result]:
        """Run `work` on the objects of each Spark partition, and return the results to the driver.
        A failure in Spark raises InputError.
        """
        from py4j.protocol import Py4JError
        from pyspark.errors import PySparkException

        try:
            rows = self._map_partitions(lambda parts: [work(parts)]).collect()
        except (PySparkException, Py4JError) as error:
            lines = str(error).strip().splitlines()
            causes = [line for line in lines if line.startswith("Caused by: ")] or lines[-1:]
            raise InputError(f"Spark could not run the query: {causes[0]}") from error
        return [pickle.loads(row[0]) for row in rows]

    def _map_partitions(self, work: Callable[[Iterator[Any]], Iterable[Any]]) -> Any:
        """Return a lazy Spark DataFrame that calls `work` with an iterator over each partition's
        stored objects. Each object that `work` yields becomes one row, pickled in a single binary
        column.
        """
        from pyspark import cloudpickle

        pickled_work = cloudpickle.dumps(partial(_process_partition, work, self.read))
        version = __version__
        wrong_version = (
            f"Spark's executors need id3-tree {version}. Install that version in the Python "
            "environment of every executor."
        )

        def run_on_executor(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            """Run the enclosing method's `work` function on one Spark partition's Arrow `batches`,
            and yield its results pickled in Arrow batches. First raise RuntimeError unless this
            Spark executor has the same version of id3 as the driver.

            This function must not refer to id3 before the check, because id3 may be absent.
            """
            from importlib import import_module, util

            if not util.find_spec("id3") or import_module("id3").__version__ != version:
                raise RuntimeError(wrong_version)
            yield from pickle.loads(pickled_work)(batches)

        return self.frame.mapInArrow(run_on_executor, "part binary")
