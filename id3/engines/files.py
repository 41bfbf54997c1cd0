"""Fitting files that are larger than memory. The usual reader streams them into parts on disk."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from glob import glob
from itertools import chain, pairwise
from pathlib import Path

from id3.core.options import Options
from id3.data.columns.raw import LabelledRows
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.compression import GZIP_SIGNATURE, ZIP_SIGNATURE
from id3.data.files.opening import PARQUET_SIGNATURE, open_table
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.data.files.training_reader import TrainingReader
from id3.data.schema import Schema
from id3.engines.fitting import EngineJob, fit_in_engine
from id3.engines.parts import Chunk, on_disk
from id3.model.model import Model
from id3.support import progress
from id3.support.errors import InputError, build_message, quote

_USUAL_MEMORY = 400 * 10**6  # what blocks and passes of the usual sizes take
_MEMORY_PER_BYTE = 5  # of a file
_MEMORY_PER_PACKED_BYTE = 25
_MEMORY_IF_UNKNOWN = 8 * 10**9
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def is_streamed(path: str, memory_limit: str | None) -> bool:
    """Whether a table takes this route: it is a pattern, or memory is limited, or too small."""
    if memory_limit is not None or _matches(path):
        return True
    return Path(path).is_file() and _memory_needed(path) > _memory()


def _matches(pattern: str) -> list[str]:
    return [] if Path(pattern).exists() else sorted(glob(pattern, recursive=True))  # noqa: PTH207


def _memory_needed(path: str) -> int:
    """Roughly, to fit a file in memory."""
    is_packed = (
        Source.of_path(path)
        .signature()
        .startswith((GZIP_SIGNATURE, PARQUET_SIGNATURE, ZIP_SIGNATURE))
    )
    return Path(path).stat().st_size * (_MEMORY_PER_PACKED_BYTE if is_packed else _MEMORY_PER_BYTE)


def _memory() -> int:
    """The machine's memory or, in a container, its share."""
    if not hasattr(os, "sysconf"):
        return _MEMORY_IF_UNKNOWN
    sizes = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            sizes.append(int(Path(path).read_text()))
    return min(sizes)


def fit_files(
    pattern: str,
    choices: ColumnChoices,
    reading: ReadOptions,
    options: Options,
    memory_limit: str | None,
    validation: Callable[[Schema], LabelledRows | None],
) -> tuple[Model, list[str]]:
    """The model, and notes for the user."""
    tables = [open_table(Source.of_path(path), reading) for path in _matches(pattern) or [pattern]]
    files = TrainingReader(tables, choices, reading)

    def chunks() -> Iterator[Chunk]:
        for table in files.tables:
            for batch, following in pairwise(chain(table.batches(), [None])):
                assert batch is not None
                columns, weight = files.labelled_rows(table, batch, is_last_batch=following is None)
                progress.report(f"Reading {table.name}: {batch.start + batch.n_rows:,} rows")
                used = {
                    name: columns[name] for name in columns if name not in files.usage.roles.ignored
                }
                if used[files.usage.target].n_rows:
                    yield Chunk(used, weight)

    names = [
        name
        for name in files.tables[0].names
        if name not in (files.usage.target, files.usage.weight)
    ]
    share = _share_of_memory(memory_limit)
    job = EngineJob(
        names,
        files.usage.target,
        files.usage.roles,
        options,
        files.infer_types,
        validation,
        share,
        files.usage.left_out_reasons,
        is_weighted=files.usage.weight is not None,
        is_merged=files.weights_are_counts,
    )
    with on_disk(chunks()) as parts:
        if (divisor := files.finish_weights()) != 1:
            parts = parts.map(partial(_with_weights_divided, divisor))
        model, notes = fit_in_engine(parts, job)
    return model, [*files.notes, *notes]


def _with_weights_divided(divisor: float, chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    for columns, weight in chunks:
        assert weight is not None
        yield Chunk(columns, weight / divisor)


def _share_of_memory(limit: str | None) -> float:
    if limit is None:
        return 1.0
    if not (size := re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT])i?B?", limit.strip(), re.IGNORECASE)):
        raise InputError(
            build_message(
                ("{memory_limit} needs a size such as 1GB, but it was given {}."), quote(limit)
            )
        )
    n_bytes = float(size[1]) * 1000 ** " KMGT".index(size[2].upper())
    return min(max(n_bytes / _USUAL_MEMORY, 0.01), 1)
