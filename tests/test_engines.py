import sys
import tempfile

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import id3
from id3.engines.duckdb import DuckDB
from id3.export.json import to_json
from id3.support import limits
from tests.helpers import AWKWARD, DATASETS, ROOT, TENNIS, chain, random_table

SETTINGS = [
    {},
    {"split": "binary", "criterion": "gain_ratio", "prune": True},
    {"max_depth": 3, "min_samples_leaf": 2, "max_bins": 5},
]


def arrow_table(X, y):
    return pa.Table.from_pylist([row | {"class": label} for row, label in zip(X, y)])


def assert_same_model(lazy, table, **options):
    in_memory = id3.ID3Classifier(**options).fit(table.drop_columns("class"), table["class"])
    assert to_json(id3.fit_lazy(lazy, target="class", **options).model_) == to_json(
        in_memory.model_
    )


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("seed", range(15))
def test_the_same_model_as_in_memory(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr("id3.counting.engine._COUNTS_IN_A_BATCH", 200)
        monkeypatch.setattr("id3.counting.engine._WORD_BITS", 9)
    table = arrow_table(*random_table(seed, words=AWKWARD))
    assert_same_model(duckdb.from_arrow(table), table, **SETTINGS[seed % 3])


@pytest.mark.parametrize(
    "cell",
    [
        "timestamp '2020-01-01' + to_milliseconds(i % 3 * 500)",
        "date '2020-01-01' + (i % 3)::INTEGER",
        "time '10:00' + to_milliseconds(i % 3 * 500)",
        "9223372036854775809::UBIGINT + (i % 3)::UBIGINT",
        "['10', '200', '3000'][i % 3 + 1]::ENUM('10', '200', '3000')",
        "(i % 3 / 2)::DECIMAL(4, 1)",
    ],
)
def test_other_types(cell):
    relation = duckdb.sql(f"SELECT {cell} AS v, i % 3 AS class FROM range(30) t(i)")
    assert_same_model(relation, relation.to_arrow_table())


def wide_table():
    chance = np.random.default_rng(0)
    x = np.where(chance.random(900) < 0.1, np.nan, chance.lognormal(0, 3, 900).round(2))
    columns = {
        "row": range(900),
        "name": [f"n{i}" for i in range(900)],
        "shuffled": chance.permutation(900),
    }
    columns |= {"x": x, "X.as text": [str(value) for value in x[::-1]]}
    return pa.table(columns | {"class": (x > 1) ^ (x[::-1] > 3) ^ (chance.random(900) < 0.1)})


@pytest.mark.parametrize("limit", [50, 100_000])
def test_bins_and_identifiers_mean_the_same(limit, monkeypatch):
    monkeypatch.setattr(limits, "ENGINE_DISTINCT_VALUES", limit)
    assert_same_model(duckdb.from_arrow(wide_table()), wide_table(), max_bins=20, max_depth=4)


def test_too_many_values_need_max_bins(monkeypatch):
    monkeypatch.setattr(limits, "ENGINE_DISTINCT_VALUES", 50)
    with pytest.raises(id3.InputError, match=r"'shuffled' has 900 different values.*max_bins"):
        id3.fit_lazy(duckdb.from_arrow(wide_table()))


def test_two_queries_a_level_that_do_not_grow(monkeypatch):
    plans = []
    for method in DuckDB.fetch, DuckDB.compute:

        def spy(self, frame, original=method):
            plans.append(frame.to_native().sql_query().count("SELECT"))
            return original(self, frame)

        monkeypatch.setattr(DuckDB, method.__name__, spy)
    assert id3.fit_lazy(duckdb.from_arrow(arrow_table(*chain(20)))).get_depth() == 20
    assert len(plans) == 3 + 20 + 19  # to survey and encode, to count, and to store
    assert max(plans[3:]) == max(plans[3:5])


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("FROM t", {"split": "auto"}, "split='auto'"),
        ("FROM t", {"class_weight": "balanced"}, "class_weight"),
        ("FROM t", {"target": "Paly"}, "Did you mean 'Play'"),
        ("FROM t WHERE false", {}, "no rows"),
        ("SELECT Wind, nullif(Play, 'No') AS y FROM t", {}, "5 rows with no class"),
        ("SELECT Wind::INTEGER AS w, Play FROM t", {}, "DuckDB could not run a query: Conversion"),
    ],
)
def test_refusals_leave_nothing_behind(query, options, message):
    connection = duckdb.connect()
    connection.read_csv(str(TENNIS), all_varchar=True).create("t")
    with pytest.raises(id3.InputError, match=message):
        id3.fit_lazy(connection.sql(query), **options)
    id3.fit_lazy(connection.table("t"))
    assert connection.sql("SELECT table_name FROM information_schema.tables").fetchall() == [("t",)]


@pytest.mark.parametrize(
    "table",
    [DATASETS / "churn.csv", DATASETS / "play-tennis-de.csv"]
    + [
        ROOT / f"tests/cases/{name}/train.csv"
        for name in (
            "blank-class-label",
            "na-none-as-category",
            "padded-values",
            "integer-class-labels",
            "single-class",
        )
    ],
)
def test_the_command_reads_cells_by_the_same_rules(table, cli):
    assert cli("fit", table, "--engine", "duckdb", "--memory-limit", "500MB", "--prune") == cli(
        "fit", table, "--prune"
    )


def test_globs_of_parquet_and_of_decimal_commas(cli, monkeypatch):
    monkeypatch.setattr("id3.engines.files._MANY_VALUES", 50)
    table = pd.read_csv(DATASETS / "churn.csv")
    for part, rows in enumerate([table[:250], table[250:].iloc[:, ::-1]]):
        rows.to_parquet(f"part{part}.parquet")
        rows.to_csv(f"part{part}.csv", sep=";", decimal=",", index=False)
    expected = cli("fit", DATASETS / "churn.csv", "--max-depth", 3)
    for pattern in "part*.parquet", "part*.csv":
        assert cli("fit", pattern, "--engine", "duckdb", "--max-depth", 3) == expected
    assert (
        "overwrite"
        in cli("fit", "part*.csv", "--engine", "duckdb", "-o", "part1.csv", status=2).err
    )


@pytest.mark.parametrize(
    "text",
    [
        "a,y\nYes,p\nYes,q\nyes,q\n",
        "a,y\nx,p\nz\nw,q\n",
        "sun,no\nsun,no\nrain,yes\n",
        "a,h,y\nx,150,p\nz,170,q\nx,190,p\nTotal,510,3\n",
    ],
)
def test_the_command_gives_the_same_messages(text, cli, write):
    assert cli("fit", write(text), "--engine", "duckdb", status=2) == cli(
        "fit", write(text), status=2
    )


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "duckdb", None)
    monkeypatch.delitem(sys.modules, "id3.engines.files", raising=False)
    assert "id3-tree[duckdb]" in cli("fit", TENNIS, "--engine", "duckdb", status=2).err
