import re
import sqlite3
from contextlib import closing

import duckdb
import pandas as pd
import pytest
import sqlglot

import id3
from id3.export.sql import DIALECTS
from tests.helpers import awkward_case, chain, edge_case, large_cases, sql_columns


def run_sql(connection, dialect, model, rows):
    connection.execute(f"CREATE TABLE t (position INTEGER, {sql_columns(rows)})")
    marks = ", ".join("?" * (len(rows[0]) + 1))
    connection.executemany(
        f"INSERT INTO t VALUES ({marks})", [(i, *r.values()) for i, r in enumerate(rows)]
    )
    query = f"SELECT {id3.export_sql(model, dialect)} FROM t ORDER BY position"
    return [label for (label,) in connection.execute(query).fetchall()]


def run_python(model, rows):
    source, module = id3.export_python(model), {}
    assert not re.search(r"^\s*(import|from) ", source, re.MULTILINE)
    exec(source, module)
    return [module["predict"](row) for row in rows]


def assert_all_agree(model, rows):
    expected = model.predict(rows).tolist()
    assert run_python(model, rows) == expected
    assert run_sql(sqlite3.connect(":memory:"), "sqlite", model, rows) == expected
    assert run_sql(duckdb.connect(), "duckdb", model, rows) == expected
    assert [each.prediction for each in model.explain(rows)] == expected


@pytest.mark.parametrize("seed", range(24))
def test_exports_match_predict_on_awkward_text(seed):
    assert_all_agree(*awkward_case(seed))


def test_exports_match_predict_on_large_trees():
    for model, rows in large_cases():
        assert_all_agree(model, rows)


def test_sql_of_1100_levels_runs():
    X, y = chain(1100)
    assert (
        run_sql(sqlite3.connect(":memory:"), "sqlite", id3.ID3Classifier().fit(X, y), X[-3:])
        == y[-3:]
    )


def test_single_precision_columns_in_duckdb():
    model = id3.ID3Classifier().fit(pd.DataFrame({"x": [1.1, 1.3]}, dtype="float32"), [0, 1])
    new = pd.DataFrame({"x": [1.2]}, dtype="float32")
    answers = duckdb.from_df(new).select(id3.export_sql(model, "duckdb")).fetchall()
    assert [label for (label,) in answers] == model.predict(new).tolist()


def test_edge_values():
    model, rows = edge_case()
    assert_all_agree(model, rows)
    assert_all_agree(model.fit(rows, ["only"] * len(rows)), rows)


@pytest.mark.parametrize("seed", range(8))
def test_python_takes_rows_from_pandas_and_from_csv(seed):
    model, rows = awkward_case(seed)
    as_text = [
        {name: "" if value is None else str(value) for name, value in row.items()} for row in rows
    ]
    from_pandas = pd.DataFrame(rows).convert_dtypes().to_dict("records")
    assert (
        run_python(model, as_text) == run_python(model, from_pandas) == model.predict(rows).tolist()
    )


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_parses_with_its_text_intact(dialect):
    for seed in range(6):
        model, _ = awkward_case(seed)
        parsed = sqlglot.parse_one(f"SELECT {id3.export_sql(model, dialect)}", read=dialect)
        tested = {model.feature_names_in_[i] for i in model.tree_.tested_columns}
        assert {column.name for column in parsed.find_all(sqlglot.exp.Column)} <= tested
        assert len(list(parsed.find_all(sqlglot.exp.Case))) == 1


def test_sql_server_gets_unicode_strings(tennis):
    assert "[Outlook] = N'Rain'" in id3.export_sql(tennis, "SQL Server")


def test_rules_merge_conditions_on_one_column():
    model = id3.ID3Classifier().fit({"x": [1.5, 2.5, 3.5, 4.5, 5.5], "v": [*"aaaaa"]}, [*"ppqpp"])
    assert "IF 3 < x <= 4 THEN class = q  [support 1, confidence 100.0%]" in id3.export_rules(model)
    model = id3.ID3Classifier(split="binary").fit({"v": [*"aabbccdd"]}, [*"ppqqrrrr"])
    conditions = re.findall("^IF (.*) THEN", id3.export_rules(model), re.MULTILINE)
    assert conditions == ["v = a", "v = b", "v in {c, d}"]


def test_rules_say_what_unseen_values_get(tennis):
    rules = id3.export_rules(tennis)
    assert rules.count("IF ") == 5
    assert "OTHERWISE, where Outlook = Sunny: Play = No  [support 5, confidence 60.0%]" in rules


@pytest.mark.parametrize("seed", range(6))
def test_mermaid_labels_hold_no_syntax(seed):
    label = r'"(?:[\w ,.=×…]|#\d+;|<br/>)+"'
    node, edge = rf"n\d+[\[(]+{label}[\])]+", rf"n\d+ -->\|{label}\| n\d+"
    for line in id3.export_mermaid(awkward_case(seed)[0]).splitlines()[1:]:
        assert re.fullmatch(f"    ({node}|{edge})", line)


@pytest.mark.parametrize("cells", [[True, False], ["TRUE", "FALSE"]])
def test_a_sheets_booleans_match_however_sqlite_stores_them(cells):
    model = id3.ID3Classifier().fit({"on": ["TRUE", "FALSE", None, None]}, [*"pqrr"])
    rows = [{"on": cell} for cell in [*cells, None]]
    with closing(sqlite3.connect(":memory:")) as connection:
        assert run_sql(connection, "sqlite", model, rows) == [*"pqr"] == [*model.predict(rows)]
