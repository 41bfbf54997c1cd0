"""Fitting files through DuckDB, with every cell read by the rules of the default reader.

Parquet is scanned where it lies. Anything else streams through that reader into a temporary
Parquet file, since DuckDB's own CSV reader guesses differently.
"""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from glob import escape, glob
from itertools import chain, pairwise
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from id3.engines.duckdb import DuckDB
from id3.engines.fitting import fit_in_engine, refuse_unsupported
from id3.model import Model
from id3.options import Options, Roles
from id3.reading import odd_rows
from id3.reading.column_types import Speller
from id3.reading.opening import is_parquet, open_table
from id3.reading.source import ReadOptions, Source
from id3.reading.table import Batch, TableFile, tidy, tidy_text
from id3.reading.training_table import (
    ColumnChoices,
    describe_skipped,
    refuse_one_column,
    spell_columns,
)
from id3.support import progress
from id3.support.errors import InputError, quote
from id3.support.values import Value, to_number
from id3.tables.kinds import numbers_of
from id3.tables.raw import RawColumn

_MANY_VALUES = 1000


def fit_files(
    pattern: str,
    choices: ColumnChoices,
    reading: ReadOptions,
    options: Options,
    memory_limit: str | None,
) -> tuple[Model, list[str]]:
    """The model, and notes for the user."""
    refuse_unsupported(options)
    matches = [] if Path(pattern).exists() else sorted(glob(pattern, recursive=True))  # noqa: PTH207
    sources = [Source.of_path(path) for path in matches or [pattern]]
    tables = [open_table(source, reading) for source in sources]
    names = tables[0].names
    refuse_one_column(tables[0])
    for table in tables:
        if set(table.names) != set(names):
            raise InputError(
                f"{table.name} and {tables[0].name} have different columns. Match them."
            )
    target, roles = choices.resolve(tables[0])

    def locate(name: str, column: RawColumn, value: Value) -> str:
        return _find(tables, name, value)

    speller = Speller(tables[0].delimiter, reading, locate)

    def respell(columns: dict[str, RawColumn]) -> dict[str, RawColumn]:
        tidied = {name: tidy(column, name) for name, column in columns.items()}
        return spell_columns(tidied, target, roles, speller)

    with (
        tempfile.TemporaryDirectory(prefix="id3-") as folder,
        _connect(folder, memory_limit) as connection,
    ):
        if pattern != "-" and all(map(is_parquet, sources)):
            files = [source.name for source in sources]
        else:
            files = [str(Path(folder, "staged.parquet"))]
            _stage(
                tables, files[0], target, roles, speller, reading.header, choices.target is not None
            )
        relation = _scan(connection, files, names, target)
        with DuckDB(relation) as engine:
            engine.names = names  # DuckDB renames columns that differ only in case
            model, skipped = fit_in_engine(engine, target, roles, options, respell)
    notes = [*dict.fromkeys([note for table in tables for note in table.notes] + speller.notes)]
    if skipped:
        notes.append(describe_skipped(skipped))
    return replace(model, schema=model.schema.with_notations(speller.notations)), notes


def _connect(folder: str, memory_limit: str | None) -> duckdb.DuckDBPyConnection:
    config = {"temp_directory": folder} | ({"memory_limit": memory_limit} if memory_limit else {})
    try:
        connection = duckdb.connect(config=dict(config))
    except duckdb.Error:
        raise InputError(
            f"--memory-limit takes a size such as 1GB, not {quote(memory_limit)}."
        ) from None
    connection.execute("SET enable_progress_bar = false")
    return connection


def _scan(
    connection: duckdb.DuckDBPyConnection, files: list[str], names: list[str], target: str
) -> duckdb.DuckDBPyRelation:
    try:
        relation = connection.read_parquet(
            list(map(escape, files)), union_by_name=True, hive_partitioning=False
        )
    except duckdb.Error as error:
        raise InputError(f"DuckDB could not read {files[0]}: {error}") from None
    stored = list(map(tidy_text, pq.read_schema(files[0]).names))
    columns = [f"#{stored.index(name) + 1}" for name in names]
    if relation.types[stored.index(target)] == "VARCHAR":  # a class of only spaces is no class
        label = columns[names.index(target)]
        columns[names.index(target)] = (
            rf"CASE WHEN regexp_matches({label}, '[^\s\pZ]') THEN {label} END"
        )
    return relation.project(", ".join(f"{column} AS c{i}" for i, column in enumerate(columns)))


def _stage(
    tables: Sequence[TableFile],
    path: str,
    target: str,
    roles: Roles,
    speller: Speller,
    header: bool | None,
    target_named: bool,
) -> None:
    """Copy the cells as text. Columns of many numbers, too many to respell later, become floats."""
    names, as_typed = tables[0].names, roles.ignored | roles.categorical | {target}
    writer, measured, rows = None, frozenset[str](), 0
    for table in tables:
        for batch in _checked_batches(table, target, header, target_named):
            columns = dict(zip(table.names, batch.columns))
            if writer is None:
                many = {
                    n: c
                    for n, c in columns.items()
                    if n not in as_typed and len(c.values) > _MANY_VALUES
                }
                measured = frozenset(speller.read_numbers(many, roles.numeric))
                writer = pq.ParquetWriter(
                    path,
                    pa.schema((n, pa.float64() if n in measured else pa.string()) for n in names),
                )
            columns |= _as_numbers({name: columns[name] for name in measured}, roles, speller)
            arrays = []
            for name, field in zip(names, writer.schema):
                column = columns[name].listed()
                cells = [
                    v if v is None else float(v) if name in measured else str(v)
                    for v in column.values
                ]
                arrays.append(pa.array(cells, field.type).take(column.codes))
            writer.write_table(pa.table(arrays, schema=writer.schema))
            rows += batch.n_rows
            progress.report(f"Reading {table.name}: {rows:,} rows")
    if writer is None:
        raise tables[0].no_rows()
    writer.close()


def _as_numbers(
    columns: dict[str, RawColumn], roles: Roles, speller: Speller
) -> dict[str, RawColumn]:
    numbers = speller.read_numbers(columns, roles.numeric)
    for name, column in columns.items():
        if name not in numbers and numbers_of(column.values) is None:
            words = speller.read_numbers({name: column}, [name])[name].values
            raise speller.spoilt(
                name, column, next((v for v in words if isinstance(v, str)), column.values[0])
            )
        numbers[name] = speller.blank_out_words(
            name, numbers.get(name) or column.with_values(map(to_number, column.values))
        )
    return numbers


def _checked_batches(
    table: TableFile, target: str, header: bool | None, target_named: bool
) -> Iterator[Batch]:
    rows_before = 0
    for batch, following in pairwise(chain(table.batches(), [None])):
        assert batch is not None
        if not header and table.has_header_row:
            if header is None and not rows_before:
                odd_rows.refuse_data_as_header(
                    table, batch.columns, target if target_named else None
                )
            rows = (~batch.columns[table.names.index(target)].blanks()).nonzero()[0]
            labelled = [column.take(rows) for column in batch.columns]
            if odd := odd_rows.find_odd_row(
                table.names, labelled, not rows_before, following is None
            ):
                raise InputError(
                    f"{table.name}, {table.locate(rows_before + rows[odd[0]])}: {odd[1]}"
                )
        rows_before += batch.n_rows
        yield batch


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
