"""Fitting files that are larger than memory. The usual reader streams them into parts on disk."""

import re
from collections.abc import Callable, Iterator, Sequence
from glob import glob
from itertools import chain, pairwise
from pathlib import Path

from id3.engines.fitting import Job, fit_in_engine
from id3.engines.parts import Chunk, on_disk
from id3.model import Model
from id3.options import Options
from id3.reading.column_types import Speller
from id3.reading.opening import open_table
from id3.reading.source import ReadOptions, Source
from id3.reading.table import TableFile
from id3.reading.training_table import ColumnChoices, Labelled, refuse_one_column, spell_columns
from id3.schema import Schema
from id3.support import progress
from id3.support.errors import Cure, InputError, quote
from id3.support.values import Value
from id3.tables.raw import LabelledRows, RawColumn

_USUAL_MEMORY = 400 * 10**6  # what blocks and passes of the usual sizes take


def fit_files(
    pattern: str,
    choices: ColumnChoices,
    reading: ReadOptions,
    options: Options,
    memory_limit: str | None,
    validation: Callable[[Schema], LabelledRows | None],
) -> tuple[Model, list[str]]:
    """The model, and notes for the user."""
    matches = [] if Path(pattern).exists() else sorted(glob(pattern, recursive=True))  # noqa: PTH207
    first, *others = tables = [open_table(Source.of_path(p), reading) for p in matches or [pattern]]
    refuse_one_column(first)
    for table in others:
        if set(table.names) != set(first.names):
            raise InputError(f"{table.name} and {first.name} have different columns. Match them.")
    target, roles = choices.resolve(first)
    labelled = Labelled(choices, reading, target, roles)
    speller = Speller(
        first.delimiter,
        reading,
        lambda name, column, row: _find(tables, name, column.cell(row)),
        choices.dates,
        choices.orders(first.names),
    )

    def chunks() -> Iterator[Chunk]:
        for table in tables:
            done = 0
            for batch, following in pairwise(chain(table.batches(), [None])):
                assert batch is not None
                columns, weight, _ = labelled.rows_of(table, batch.columns, done, following is None)
                done += batch.n_rows
                progress.report(f"Reading {table.name}: {done:,} rows")
                if len(columns[target].codes):
                    yield Chunk(
                        {n: c for n, c in columns.items() if n not in roles.ignored}, weight
                    )

    def respell(columns: dict[str, RawColumn]) -> dict[str, RawColumn]:
        return spell_columns(columns, target, roles, speller)

    names = [
        name for name in first.names if name not in (target, choices.weight_column(first.names))
    ]
    job = Job(names, target, roles, options, respell, validation, _share_of_memory(memory_limit))
    with on_disk(chunks()) as parts:
        model, notes = fit_in_engine(parts, job)
    of_tables = (note for table in tables for note in table.notes)
    return model, [*dict.fromkeys([*of_tables, *labelled.notes, *speller.notes, *notes])]


def _share_of_memory(limit: str | None) -> float:
    if limit is None:
        return 1.0
    if not (size := re.fullmatch(r"(\d+(?:\.\d+)?) ?([KMGT])i?B?", limit.strip(), re.IGNORECASE)):
        raise InputError(Cure("memory_limit"), f" takes a size such as 1GB, not {quote(limit)}.")
    n_bytes = float(size[1]) * 1000 ** " KMGT".index(size[2].upper())
    return min(max(n_bytes / _USUAL_MEMORY, 0.01), 1)


def _find(tables: Sequence[TableFile], name: str, value: Value) -> str:
    """Where a value first appears. Only an error needs this, so it may read the files again."""
    for table in tables:
        rows_before = 0
        for batch in table.batches():
            column = batch.columns[table.names.index(name)]
            if value in column.values:
                return f"{table.name}, {table.locate(rows_before + column.first_row_of(value))}"
            rows_before += batch.n_rows
    return tables[0].name
