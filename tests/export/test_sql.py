"""Tests of exported SQL, which run it in SQLite and DuckDB and parse the other dialects."""

import datetime as dt
import sqlite3
from contextlib import closing
from itertools import product

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import sqlglot

import id3
from id3.export.sql.dialects import DIALECTS
from tests.helpers import DATASETS, ROOT, awkward_case, chain
from tests.sql_cases import (
    MOMENTS,
    SPANS,
    AgreesWithPredict,
    create_table,
    query,
    rare_values_case,
    zigzag,
)

DUCKDB = duckdb.connect()


def storable(cell):
    """Return a cell as SQLite stores it, with dates, times and durations as text."""
    if isinstance(cell, dt.timedelta):
        hours, rest = divmod(cell, dt.timedelta(hours=1))
        return f"{hours}{str(rest)[1:]}"
    return str(cell) if isinstance(cell, dt.date | dt.time) else cell


class TestSQLite(AgreesWithPredict):
    dialect, error = "sqlite", sqlite3.OperationalError

    def select(self, expressions, rows):
        """Store the rows in a table, and return the values of the SQL expressions for each."""
        stored = [[i, *map(storable, row.values())] for i, row in enumerate(rows)]
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.execute(create_table(rows, {}))
            connection.executemany(f"INSERT INTO t VALUES (?{', ?' * len(rows[0])})", stored)
            return connection.execute(query(expressions)).fetchall()

    def keywords(self):
        """Python cannot ask SQLite, but most of its words are DuckDB's too."""
        return [*TestDuckDB().keywords(), "autoincrement", "raise", "regexp", "indexed", "rowid"]

    @pytest.mark.slow
    def test_a_tree_with_1100_levels_can_be_run(self):
        X, y = chain(1100)
        assert self.answers(id3.ID3Classifier().fit(X, y), X[-3:]) == y[-3:]

    def test_empty_strings_in_a_numeric_column_are_missing_values(self):
        X, y = id3.read_table(DATASETS / "churn.csv")
        X = X.drop(columns="customer", errors="ignore")
        rows = X.astype(object).where(X.notna(), "").to_dict("records")
        assert isinstance(rows[-1]["monthly_fee"], float)
        assert any(row["monthly_fee"] == "" for row in rows)
        self.assert_agrees(id3.ID3Classifier().fit(X, y), rows[::-1])  # typed by the last row

    def test_dates_stored_by_pandas_agree_with_predict(self):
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
        """Store the rows in a table, and return the values of the SQL expressions for each."""
        with DUCKDB.cursor() as connection:
            connection.execute("SET TimeZone = 'America/New_York'")
            cells = pa.Table.from_pylist([{"position": i} | row for i, row in enumerate(rows)])
            connection.register("t", cells)
            return connection.execute(query(expressions)).fetchall()

    def keywords(self):
        return [row[0] for row in duckdb.sql("FROM duckdb_keywords()").fetchall()]

    @pytest.mark.parametrize("plain", [False, True])
    def test_yes_and_no_match_when_duckdb_reads_them_as_booleans(self, plain, write):
        path = write("x,y\nYes,p\nNo,q\nYes,p\n")
        sql = id3.export_sql(id3.ID3Classifier().fit(*id3.read_table(path)), "duckdb", plain=plain)
        assert duckdb.read_csv(path).select(sql).fetchall() == [("p",), ("q",), ("p",)]

    @pytest.mark.parametrize("plain", [False, True])
    @pytest.mark.parametrize("cells", [np.float32([1.1, 1.3]), [1.15, 1.25]])
    def test_single_precision_columns_agree_with_predict(self, cells, plain):
        model = id3.ID3Classifier().fit({"x": cells}, [0, 1])
        new = pd.DataFrame({"x": [1.2]}, dtype="float32")
        sql = id3.export_sql(model, "duckdb", plain=plain)
        answers = duckdb.from_df(new).select(sql).fetchall()
        assert [label for (label,) in answers] == model.predict(new).tolist()


@pytest.fixture(scope="module")
def models():
    """Return models with special characters, rare values, dates, times and durations."""
    times = [MOMENTS, [moment.time() for moment in MOMENTS], SPANS]
    awkward = [awkward_case(seed)[0] for seed in range(2)]
    return [*awkward, rare_values_case([*range(60)])[0], *map(zigzag, times)]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_parses_with_its_text_intact(dialect, models):
    for model, plain in product(models, [False, True]):
        sql = id3.export_sql(model, dialect, plain=plain)
        parsed = sqlglot.parse_one(f"SELECT {sql}", read=dialect)
        tested = {model.feature_names_in_[i] for i in model.tree_.tested_columns}
        assert {column.name for column in parsed.find_all(sqlglot.exp.Column)} <= tested
        assert isinstance(parsed.selects[0], sqlglot.exp.Case)


def test_comments_separate_the_checks_from_the_tree_and_survive_joined_lines(tennis):
    sql = id3.export_sql(tennis)
    assert [line.split()[1] for line in sql.splitlines() if "/*" in line] == ["Checks:", "The"]
    one_line = sql.replace("\n", " ")
    row = {"Outlook": "Rain", "Humidity": "High", "Wind": "Strong"}
    assert TestSQLite().select([one_line], [row]) == [("No",)]


def test_sql_server_gets_unicode_strings(tennis):
    assert "[Outlook] = N'Rain'" in id3.export_sql(tennis, "SQL Server", plain=True)


def test_bigquery_compares_no_boolean_with_text():
    model = id3.ID3Classifier().fit({"on": ["TRUE", "FALSE", "TRUE"]}, [*"pqp"])
    assert "LOWER(TRIM(CAST(`on` AS STRING))) IN ('false', '0')" in id3.export_sql(
        model, "bigquery"
    )


def test_the_command_gives_a_probability(cli, tennis_file):
    assert (
        "WHEN Outlook = 'Sunny' THEN 0.4\n"
        in cli("export", tennis_file, "--format", "sql", "--proba", "Yes", "--plain").out
    )
    assert (
        "--proba names 'yess'"
        in cli("export", tennis_file, "--format", "sql", "--proba", "yess", status=2).err
    )
    assert "needs --format sql" in cli("export", tennis_file, "--proba", "Yes", status=2).err


def test_an_accounting_zero_is_not_read_as_a_missing_value():
    model = id3.ID3Classifier().fit({"m": ["$-", "$1.50", "$7.25", None, None]}, [*"aabcc"])
    query = f"SELECT {id3.export_sql(model)} FROM (SELECT ? AS m)"
    with closing(sqlite3.connect(":memory:")) as database:
        assert database.execute(query, ["-"]).fetchone() == ("c",)
        with pytest.raises(sqlite3.Error, match="must be a plain number"):
            database.execute(query, ["$-"])


def test_plain_sql_has_no_casts_and_no_needless_quotes():
    X = {"tenure": [10, 10, 20, 20, 20, 20.0], "Plan": [*"abaabb"], "user": [*"pppqpq"]}
    model = id3.ID3Classifier(numeric_features=["tenure"]).fit(X, [*"yynnnm"])
    assert id3.export_sql(model, "postgres", segment=True, plain=True).splitlines() == [
        "/* Assumes typed, clean columns: this SQL does not check the cells. */",
        "CASE",
        "  WHEN tenure <= 15 THEN 1",
        """  WHEN tenure > 15 AND "Plan" = 'a' THEN 2""",
        """  WHEN tenure > 15 AND "Plan" = 'b' AND "user" = 'p' THEN 3""",
        """  WHEN tenure > 15 AND "Plan" = 'b' AND "user" = 'q' THEN 4""",
        "  ELSE NULL",
        "END",
    ]


@pytest.mark.parametrize(
    ("dialect", "names", "cause"),
    [("postgres", ["é" * 32 + "a", "é" * 32 + "b"], "63 bytes"), ("duckdb", ["Ab", "aB"], "case")],
)
def test_names_that_the_database_would_confuse_are_refused(dialect, names, cause):
    model = id3.ID3Classifier().fit(dict(zip(names, [[*"aaaa"], [*"abab"]])), [*"pqpq"])
    with pytest.raises(ValueError, match=cause):
        id3.export_sql(model, dialect)
    assert "CASE" in id3.export_sql(model, "snowflake")


@pytest.fixture
def rare_class(cli):
    """Save a model in which no leaf predicts "yes", and return the name of the file."""
    y = ["yes"] * 4 + ["no"] * 6 + ["yes"] + ["no"] * 9
    id3.save(id3.ID3Classifier().fit({"v": ["a"] * 10 + ["b"] * 10}, y), "m.json")
    return "m.json"


def test_the_command_says_when_sql_is_one_constant(cli, rare_class):
    result = cli("export", rare_class, "--format", "sql")
    assert result.out == "'no'\n"
    assert "one constant" in result.err
    assert "from 0.1 to 0.4" in result.err
    assert cli("export", rare_class, "--format", "sql", "--threshold", 0.3).err == ""


@pytest.mark.parametrize(
    ("form", "words"),
    [
        ("text", "v = a → yes"),
        ("rules", "IF v = a THEN class = yes"),
        ("mermaid", '(["yes<br/>'),
        ("python", "return 'yes', {'no': 6 / 10"),
        ("sql", "THEN 'yes'"),
    ],
)
def test_a_threshold_applies_in_every_format(form, words, cli, rare_class):
    assert words not in cli("export", rare_class, "--format", form).out
    assert words in cli("export", rare_class, "--format", form, "--threshold", 0.3).out


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--format", "sql", "--segment", "--threshold", "0.3"], "only one of"),
        (["--format", "sql", "--threshold", "30"], "from 0 to 1"),
        (["--format", "sql", "--positive", "Yes"], "needs --threshold"),
        (["--format", "python", "--plain"], "--plain needs --format sql"),
    ],
)
def test_incompatible_options_are_refused(options, said, cli, tennis_file):
    assert said in cli("export", tennis_file, *options, status=2).err


def test_plain_sql_server_dates_keep_their_cast():
    days = zigzag(sorted({moment.date() for moment in MOMENTS}))
    assert "[x] > CAST(N'2024-03-29' AS DATE)" in id3.export_sql(days, "tsql", plain=True)
    for line in id3.export_sql(zigzag(MOMENTS), "tsql", plain=True).splitlines()[2:-2]:
        assert line.count("N'2024") == line.count("AS DATETIME2)") > 0


@pytest.mark.filterwarnings("ignore:The weights are whole numbers")
def test_plain_sql_has_short_probabilities():
    X = {"v": [*"aabbcc"]}
    model = id3.ID3Classifier().fit(X, [*"pqpqpq"], sample_weight=[1, 2, 1, 29_999, 29_999, 1])
    sql = id3.export_sql(model, proba="p", plain=True)
    assert [line.split()[-1] for line in sql.splitlines()[2:5]] == ["0.3333", "3.333e-05", "0.9999"]


def test_unquoted_keeps_the_quotes_that_a_name_needs(cli):
    X = {"Plan": [*"aaaabbbb"], "Order": [*"aabbaabb"], "Monthly fee": [*"abababab"]}
    id3.save(id3.ID3Classifier().fit(X, [*"pqrstuvw"]), "m.json")
    options = ["--format", "sql", "--dialect", "snowflake", "--plain", "--unquoted"]
    sql = cli("export", "m.json", *options).out
    for condition in " Plan = 'a'", """ "ORDER" = 'a'""", """ "Monthly fee" = 'b'""":
        assert condition in sql


def test_unquoted_names_that_differ_only_in_case_are_refused():
    model = id3.ID3Classifier().fit({"Ab": [*"aaaa"], "aB": [*"abab"]}, [*"pqpq"])
    with pytest.raises(ValueError, match="ignores case"):
        id3.export_sql(model, "postgres", unquoted=True)


def test_sql_does_not_reveal_a_value_that_no_test_needs():
    X = {"v": ["common"] * 100 + ["private"] * 40 + [f"rare {i}" for i in range(60)]}
    y = ["yes"] * 100 + ["no"] * 100
    model = id3.ID3Classifier(max_leaf_nodes=2, categorical_features=["v"]).fit(X, y)
    assert "private" in model.fitted_model().schema.columns[0].values
    assert "private" not in id3.export_sql(model)
