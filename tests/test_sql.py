import datetime as dt
import sqlite3
from contextlib import closing

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
import sqlglot

import id3
from id3.export.dialects import DIALECTS
from tests.helpers import DATASETS, ROOT, awkward_case, chain
from tests.sql_cases import (
    MOMENTS,
    AgreesWithPredict,
    create_table,
    query,
    rare_values_case,
    zigzag,
)


class TestSQLite(AgreesWithPredict):
    dialect, error = "sqlite", sqlite3.OperationalError

    def select(self, expressions, rows):
        stored = [
            [i, *(str(c) if isinstance(c, dt.date | dt.time) else c for c in row.values())]
            for i, row in enumerate(rows)
        ]
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.execute(create_table(rows, {}))
            connection.executemany(f"INSERT INTO t VALUES (?{', ?' * len(rows[0])})", stored)
            return connection.execute(query(expressions)).fetchall()

    def test_1100_levels(self):
        X, y = chain(1100)
        assert self.answers(id3.ID3Classifier().fit(X, y), X[-3:]) == y[-3:]

    def test_blanks_in_a_real_column(self):
        X, y = id3.read_table(DATASETS / "churn.csv")
        rows = X.astype(object).where(X.notna(), "").to_dict("records")
        assert isinstance(rows[-1]["monthly_fee"], float)
        assert any(row["monthly_fee"] == "" for row in rows)
        self.assert_agrees(id3.ID3Classifier().fit(X, y), rows[::-1])  # typed by the last row

    def test_dates_written_by_pandas(self):
        older = id3.load(ROOT / "tests/models/kinds.default.json")
        days = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=3), "stars": 1})
        frames = [pd.DataFrame({"x": [*MOMENTS, None]}), pd.DataFrame({"x": days["day"]})]
        frames.append(pd.DataFrame({"x": frames[0]["x"].dt.tz_localize("Asia/Tokyo")}))
        for model, frame in [(older, days), *((zigzag(each["x"]), each) for each in frames)]:
            with closing(sqlite3.connect(":memory:")) as connection:
                frame.to_sql("t", connection, index_label="position")
                answers = connection.execute(query([id3.export_sql(model)])).fetchall()
            assert [label for (label,) in answers] == model.predict(frame).tolist()
            assert len(set(answers)) > 1

    def test_the_error_names_the_column_and_the_cell(self):
        with pytest.raises(self.error, match="x must be a plain number, not 12 kg"):
            self.answers(zigzag([1.5, 20, 300]), [{"x": "12 kg"}])


class TestDuckDB(AgreesWithPredict):
    dialect, error = "duckdb", duckdb.Error

    def select(self, expressions, rows):
        with duckdb.connect() as connection:
            connection.execute("SET TimeZone = 'America/New_York'")
            cells = pa.Table.from_pylist([{"position": i} | row for i, row in enumerate(rows)])
            connection.register("t", cells)
            return connection.execute(query(expressions)).fetchall()

    def test_single_precision(self):
        model = id3.ID3Classifier().fit(pd.DataFrame({"x": [1.1, 1.3]}, dtype="float32"), [0, 1])
        new = pd.DataFrame({"x": [1.2]}, dtype="float32")
        answers = duckdb.from_df(new).select(id3.export_sql(model, "duckdb")).fetchall()
        assert [label for (label,) in answers] == model.predict(new).tolist()


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_parses_with_its_text_intact(dialect):
    models = [awkward_case(seed)[0] for seed in range(6)]
    models += [
        rare_values_case([*range(60)])[0],
        zigzag(MOMENTS),
        zigzag([m.time() for m in MOMENTS]),
    ]
    for model in models:
        parsed = sqlglot.parse_one(f"SELECT {id3.export_sql(model, dialect)}", read=dialect)
        tested = {model.feature_names_in_[i] for i in model.tree_.tested_columns}
        assert {column.name for column in parsed.find_all(sqlglot.exp.Column)} <= tested
        assert isinstance(parsed.selects[0], sqlglot.exp.Case)


def test_sql_server_gets_unicode_strings(tennis):
    assert "[Outlook] = N'Rain'" in id3.export_sql(tennis, "SQL Server")


def test_bigquery_compares_no_boolean_with_text():
    model = id3.ID3Classifier().fit({"on": ["TRUE", "FALSE", "TRUE"]}, [*"pqp"])
    assert "LOWER(CAST(`on` AS STRING)) IN ('false', '0')" in id3.export_sql(model, "bigquery")


def test_the_command_gives_a_probability(cli, tennis_file):
    assert (
        "WHEN `Outlook` = 'Sunny' THEN 0.4\n"
        in cli("export", tennis_file, "--format", "sql", "--proba", "Yes").out
    )
    assert (
        "--proba names 'yess'"
        in cli("export", tennis_file, "--format", "sql", "--proba", "yess", status=2).err
    )
    assert "needs --format sql" in cli("export", tennis_file, "--proba", "Yes", status=2).err


def test_an_accountants_zero_is_not_taken_for_a_blank():
    model = id3.ID3Classifier().fit({"m": ["$-", "$1.50", "$7.25", None, None]}, [*"aabcc"])
    query = f"SELECT {id3.export_sql(model)} FROM (SELECT ? AS m)"
    with closing(sqlite3.connect(":memory:")) as database:
        assert database.execute(query, ["-"]).fetchone() == ("c",)
        with pytest.raises(sqlite3.Error, match="must be a plain number"):
            database.execute(query, ["$-"])
