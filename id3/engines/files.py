"""Fitting files that are larger than memory, by streaming their rows into parts on disk."""

from collections.abc import Callable, Iterator
from functools import partial
from glob import glob
from pathlib import Path

from id3.core.options import Options
from id3.data.columns.raw import LabelledRows
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.opening import open_table
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.data.files.training_reader import TrainingReader
from id3.data.schema import Schema
from id3.engines.fitting import fit_in_engine
from id3.engines.job import EngineJob
from id3.engines.memory import memory_fraction, memory_needed, total_memory
from id3.engines.parts import Chunk, stored_on_disk
from id3.model.model import Model
from id3.support import progress


def is_streamed(path: str, memory_limit: str | None) -> bool:
    """Return whether a table must be streamed instead of loaded into memory. That is so if the
    user set a memory limit, if `path` is a wildcard pattern, or if the file is too large.
    """
    if memory_limit is not None or _files_matching(path):
        return True
    return Path(path).is_file() and memory_needed(path) > total_memory()


def _files_matching(pattern: str) -> list[str]:
    """Return a sorted list of the paths that match the wildcard `pattern`, such as "data/*.csv". If
    `pattern` is itself an existing path, it is not treated as a wildcard, and the list is empty.
    """
    if Path(pattern).exists():
        return []
    return sorted(glob(pattern, recursive=True))  # noqa: PTH207


def fit_files(
    pattern: str,
    choices: ColumnChoices,
    reading: ReadOptions,
    options: Options,
    memory_limit: str | None,
    validation: Callable[[Schema], LabelledRows | None],
) -> tuple[Model, list[str]]:
    """Fit a tree on the files that match the path or wildcard `pattern`, without loading them into
    memory. Return (the model, a list of messages for the user). `choices` says how each column is
    used, and `reading` says how to parse the files. `validation` is a function that takes the
    table's Schema and returns rows for pruning, or None.
    """
    paths = _files_matching(pattern) or [pattern]
    tables = [open_table(Source.of_path(path), reading) for path in paths]
    reader = TrainingReader(tables, choices, reading)
    usage = reader.usage
    job = EngineJob(
        names=[name for name in reader.tables[0].names if name not in (usage.target, usage.weight)],
        target=usage.target,
        roles=usage.roles,
        options=options,
        typed=reader.infer_types,
        validation=validation,
        memory_fraction=memory_fraction(memory_limit),
        left_out_reasons=usage.left_out_reasons,
        is_weighted=usage.weight is not None,
        weights_are_counts=reader.weights_are_counts,
    )
    with stored_on_disk(_read_chunks(reader)) as chunks:
        divisor = reader.finish_weights()
        if divisor != 1:
            chunks = chunks.map(partial(_divide_weights, divisor))
        model, notes = fit_in_engine(chunks, job)
    return model, [*reader.notes, *notes]


def _read_chunks(reader: TrainingReader) -> Iterator[Chunk]:
    """Yield the rows of all the training files of `reader`, as Chunk records of columns and row
    weights. Ignored columns and rows with no class are left out.
    """
    for table in reader.tables:
        for batch, is_last in table.batches_with_last_flag():
            columns, weights = reader.labelled_rows(table, batch, is_last)
            progress.report(f"Reading {table.name}: {batch.start + batch.n_rows:,} rows")
            if columns[reader.usage.target].n_rows:
                yield Chunk(reader.without_ignored(columns), weights)


def _divide_weights(divisor: float, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    """Yield each chunk of rows with its row weights divided by `divisor`."""
    for columns, weights in chunks:
        assert weights is not None
        yield Chunk(columns, weights / divisor)
