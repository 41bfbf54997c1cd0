"""DuckDB. Working tables are Parquet files in a temporary folder, so no database is touched."""

import secrets
import tempfile
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

import duckdb
import narwhals as nw
import pyarrow as pa
import pyarrow.parquet as pq

from id3.engines.adapter import Adapter, Lazy


class DuckDB(Adapter):
    name = "DuckDB"
    errors = (duckdb.Error,)

    def __init__(self, relation: duckdb.DuckDBPyRelation) -> None:
        super().__init__()
        self.names = relation.columns
        self._relation = relation.project(
            ", ".join(f"#{i + 1} AS c{i}" for i in range(len(self.names)))
        )
        self.frame = nw.from_native(self._relation)
        folder = tempfile.TemporaryDirectory(prefix="id3-")
        self._releases.append(folder.cleanup)
        self._paths = (Path(folder.name, f"{number}.parquet") for number in count())

    def compute(self, frame: Lazy) -> tuple[Lazy, Callable[[], object]]:
        path = next(self._paths)
        frame.to_native().write_parquet(str(path))
        return self._read(path), path.unlink

    def lookup_table(self, columns: Mapping[str, Any]) -> Lazy:
        path = next(self._paths)
        pq.write_table(pa.table(columns), path)
        return self._read(path)

    def fetch(self, frame: Lazy) -> pa.Table:
        return frame.to_native().to_arrow_table()

    def estimate_distinct(self, frame: Lazy) -> list[int]:
        estimates = ", ".join(f"approx_count_distinct({column})" for column in frame.columns)
        return list(frame.to_native().aggregate(estimates).fetchall()[0])

    def goes_up_by_one(self, column: str) -> bool:
        lead = self._relation.project(
            f"TRY_CAST({column} AS DOUBLE) - row_number() OVER () AS lead"
        )
        return bool(lead.aggregate("min(lead) = max(lead)").fetchall()[0][0])

    def _read(self, path: Path) -> Lazy:
        # A relation does not give out its connection. query() borrows it, at the price of a view.
        view, file = f"id3_{secrets.token_hex(8)}", str(path).replace("'", "''")
        try:
            return nw.from_native(self._relation.query(view, f"FROM read_parquet('{file}')"))
        finally:
            self._relation.query(view, f"DROP VIEW {view}")
