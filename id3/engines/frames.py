"""A DuckDB relation or a Spark DataFrame as parts. Both hand their rows over through Arrow."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from id3 import __version__
from id3.data.tables.arguments import checked_weights
from id3.data.tables.frames import to_column
from id3.engines.parts import Chunk, Parts, Result, on_disk
from id3.support.errors import InputError, quote
from id3.support.tuning import tuning


@contextmanager
def parts_of(frame: Any, target: str, weight: str | None) -> Iterator[Parts]:
    """The frame's rows, which are read once. An engine's error becomes an InputError."""
    rows = tuning.cells_in_a_block // len(frame.columns) + 1
    chunks = partial(_chunks, names=frame.columns, target=target, weight=weight, rows=rows)
    if hasattr(frame, "mapInArrow"):
        with ExitStack() as cached:
            # Positions need no quoting, whatever the names hold.
            source = frame.toDF(*(f"c{i}" for i in range(len(frame.columns))))
            unread = _SparkParts(source, cached, lambda each: chunks(map(_as_on_the_wall, each)))
            yield unread.map(iter)
    else:
        with on_disk(chunks(_from_duckdb(frame, rows // 4 + 1))) as parts:
            yield parts


def _chunks(
    batches: Iterator[pa.RecordBatch], names: list[str], target: str, weight: str | None, rows: int
) -> Iterator[Chunk]:
    for first in batches:
        some, n_rows = [first], len(first)
        while n_rows < rows / 4 and (batch := next(batches, None)) is not None:
            some.append(batch)
            n_rows += len(batch)
        if n_rows:
            columns = dict(zip(names, map(to_column, pa.Table.from_batches(some).columns)))
            weights = None if weight is None else columns.pop(weight).cells()
            if columns[target].blanks().any():
                raise InputError(
                    f"Column {quote(target)} has rows with no class. Filter out those rows "
                    "before fitting."
                )
            yield Chunk(columns, checked_weights(weights, n_rows, may_all_be_zero=True))


def _from_duckdb(relation: Any, rows: int) -> Iterator[pa.RecordBatch]:
    import duckdb

    try:
        with relation.to_arrow_reader(rows) as reader:
            yield from reader
    except (duckdb.Error, OSError) as error:  # Arrow passes a late error on as an OSError
        raise InputError(f"DuckDB could not run the query: {str(error).splitlines()[0]}") from error


def _as_on_the_wall(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Spark's timestamps mean the session's time zone, as toPandas and its SQL take them."""
    columns = [pc.local_timestamp(c) if getattr(c.type, "tz", None) else c for c in batch.columns]
    return pa.record_batch(columns, batch.schema.names)


def _unpickled(batches: Iterator[pa.RecordBatch]) -> Iterator[Any]:
    return (pickle.loads(cell.as_buffer()) for batch in batches for cell in batch[0])


def _run(
    work: Callable[[Any], Iterable[Any]], read: Callable[[Any], Any], batches: Any
) -> Iterator[Any]:
    for result in work(read(batches)):
        cell = pickle.dumps(result, pickle.HIGHEST_PROTOCOL)
        yield pa.record_batch([pa.array([cell], pa.binary())], ["part"])


@dataclass(frozen=True)
class _SparkParts:
    """A part is one binary cell, so Java never sees its rows again.

    The cache keeps its lineage, so Spark makes a lost executor's parts again.
    """

    frame: Any
    cached: ExitStack
    read: Callable[[Iterator[pa.RecordBatch]], Iterator[Any]] = _unpickled

    def map(self, work: Callable[[Iterator[Any]], Iterable[Any]]) -> "_SparkParts":
        frame = self._mapped(work).persist()
        self.cached.callback(frame.unpersist, blocking=True)
        return _SparkParts(frame, self.cached)

    def collect(self, work: Callable[[Iterator[Any]], Result]) -> list[Result]:
        from py4j.protocol import Py4JError
        from pyspark.errors import PySparkException

        try:
            rows = self._mapped(lambda parts: [work(parts)]).collect()
        except (PySparkException, Py4JError) as error:
            lines = str(error).strip().splitlines()
            causes = [line for line in lines if line.startswith("Caused by: ")] or lines[-1:]
            raise InputError(f"Spark could not run the query: {causes[0]}") from error
        return [pickle.loads(row[0]) for row in rows]

    def _mapped(self, work: Callable[[Iterator[Any]], Iterable[Any]]) -> Any:
        from pyspark import cloudpickle

        job = cloudpickle.dumps(partial(_run, work, self.read))
        version = __version__
        complaint = (
            f"Spark's executors need id3-tree {version}. Install that version in the "
            "Python environment of every executor."
        )

        # This function travels whole, and names nothing of id3 until it has seen it installed.
        def run(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            from importlib import import_module, util

            if not util.find_spec("id3") or import_module("id3").__version__ != version:
                raise RuntimeError(complaint)
            yield from pickle.loads(job)(batches)

        return self.frame.mapInArrow(run, "part binary")
