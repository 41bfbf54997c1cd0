"""A table that is streamed or stays in DuckDB gives the same model as it does in memory."""

import re
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import id3
from id3.engines import files
from id3.model.storage.writing import to_json
from id3.support import limits
from id3.support.tuning import tuning
from tests.helpers import AWKWARD, DATASETS, ROOT, TENNIS, chain, random_table, seeds

SETTINGS = [
    {},
    {"split": "binary", "criterion": "gain_ratio", "prune": True},
    {"max_depth": 3, "min_samples_leaf": 2, "max_bins": 5},
    {"accurate": True},
    {"max_leaf_nodes": 5, "class_weight": "balanced"},
    {"missing": "common", "criterion": "gini", "significance": 0.5},
    {"class_weight": {"k0": 0}},
]
STREAMED = "--memory-limit", "1GB"
pytestmark = pytest.mark.filterwarnings("ignore:Left out", "ignore:The weights")


def arrow_table(X, y):
    """Return rows and their classes as an Arrow table."""
    return pa.Table.from_pylist([row | {"class": label} for row, label in zip(X, y)])


def assert_same_model(lazy, table, weight=None, **options):
    """Check that fitting `lazy` in its engine gives the same model as fitting `table` in memory."""
    X = table.drop_columns(["class", weight] if weight else "class")
    in_memory = id3.ID3Classifier(**options).fit(X, table["class"], weight and table[weight])
    on_engine = id3.fit_lazy(lazy, target="class", weight=weight, **options)
    assert to_json(on_engine.model_) == to_json(in_memory.model_)


def fitted(cli, *arguments):
    """Run fit, and return its notes and the lines that show the tree and the columns."""
    result = cli("fit", *arguments)
    lines = [line for line in result.out.splitlines() if re.search("  |──", line)]
    # Only a fit in memory is cross-validated, so only it can suggest a command against overfitting.
    return result.err, [line for line in lines if not line.startswith("  id3 fit ")]


@pytest.fixture
def small_blocks(monkeypatch):
    """Make blocks and batches tiny, so that a small table needs several."""
    for name in "cells_in_a_block", "counts_in_a_pass", "cells_in_a_file_batch":
        monkeypatch.setattr(tuning, name, 800)


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    """Give each test its own temporary folder, and check that it is left empty."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("seed", seeds(7, 42))
def test_duckdb_gives_the_same_model_as_a_fit_in_memory(seed, request):
    if seed % 2:
        request.getfixturevalue("small_blocks")
    table = arrow_table(*random_table(seed, words=AWKWARD))
    weights = [None, np.arange(len(table)) % 4, np.arange(len(table)) % 5 / 8][seed % 3]
    table = table if weights is None else table.append_column("w", [weights])
    options = SETTINGS[seed % len(SETTINGS)]
    assert_same_model(duckdb.from_arrow(table), table, None if weights is None else "w", **options)


@pytest.mark.parametrize(
    "cell",
    [
        "timestamp '2020-01-01' + to_milliseconds(i % 3 * 500)",
        "date '2020-01-01' + (i % 3)::INTEGER",
        "time '10:00' + to_milliseconds(i % 3 * 500)",
        "9223372036854775809::UBIGINT + (i % 3)::UBIGINT",
        "['10', '200', '3000'][i % 3 + 1]::ENUM('10', '200', '3000')",
        "(i % 3 / 2)::DECIMAL(4, 1)",
        "timestamptz '2020-01-01 00:30:00+02' + to_hours(i % 3)",
        "to_days(i % 3) + to_months(1)",
        "['-infinity', '2020-01-01', 'infinity'][i % 3 + 1]::DATE",
        "['-infinity', '2020-01-01 10:00', 'infinity'][i % 3 + 1]::TIMESTAMP",
        "['NA', '1.5', '30.5'][i % 3 + 1]",
    ],
)
def test_duckdb_dates_decimals_and_enums_give_the_same_model(cell):
    relation = duckdb.sql(f"SELECT {cell} AS v, i % 3 AS class FROM range(300) t(i)")
    assert_same_model(relation, table := relation.to_arrow_table())
    model = id3.fit_lazy(relation)
    assert model.score(table.select(["v"]), table["class"]) == 1
    assert "infinity" in cell or model.score(relation.df()[["v"]], table["class"]) == 1


def wide_table():
    """Return a generated table whose columns have many different values."""
    rng = np.random.default_rng(0)
    x = np.where(rng.random(900) < 0.1, np.nan, rng.lognormal(0, 3, 900).round(2))
    columns = {
        "row": range(900),
        "name": [f"n{i}" for i in range(900)],
        "shuffled": rng.permutation(900),
    }
    columns |= {"x": x, "X.as text": [str(value) for value in x[::-1]]}
    return pa.table(columns | {"class": (x > 1) ^ (x[::-1] > 3) ^ (rng.random(900) < 0.1)})


@pytest.mark.parametrize(
    "options",
    [
        {"max_bins": 20, "max_depth": 4},
        {"accurate": True},
        {"max_bins": 9, "max_depth": 4, "weight": "w"},
    ],
)
@pytest.mark.parametrize("limit", [250, pytest.param(100_000, marks=pytest.mark.slow)])
def test_bins_and_identifiers_match_a_fit_in_memory(limit, options, monkeypatch):
    monkeypatch.setattr(tuning, "cells_in_a_block", 2000)
    monkeypatch.setattr(limits, "ENGINE_DISTINCT_VALUES", limit)
    table = wide_table()
    table = table.append_column("w", [np.arange(900) % 3]) if "weight" in options else table
    assert_same_model(duckdb.from_arrow(table), table, **options)


@pytest.mark.parametrize(
    ("cell", "last", "ending"),
    [
        (lambda i: f"{i * 37 % 900},{i:05}", "498,75163", "parquet"),
        (lambda i: f"{10000 + i * 37 % 300}", "02134", "csv"),
        pytest.param(lambda i: f"{i * 37 % 9000 / 4} kg", "-", "csv", marks=pytest.mark.slow),
    ],
)
def test_an_unusual_value_late_in_a_file_is_read_as_in_memory(
    cell, last, ending, cli, monkeypatch, small_blocks
):
    monkeypatch.setattr(limits, "ENGINE_DISTINCT_VALUES", 400)
    rows = range(1000)
    table = pd.DataFrame({"v": [*map(cell, rows[1:]), last], "noise": [i % 7 for i in rows]})
    table["class"] = [f"k{i * 37 % 900 // 300}" for i in rows]
    table.to_parquet("t.parquet") if ending == "parquet" else table.to_csv(
        "t.csv", sep=";", index=False
    )
    cli("fit", f"t.{ending}", "--max-bins", 16, "-o", "memory.json")
    cli("fit", f"t.{ending}", *STREAMED, "--max-bins", 16, "-o", "streamed.json")
    assert Path("memory.json").read_text() == Path("streamed.json").read_text()
    assert id3.load("streamed.json").left_out_ == []


def test_a_late_decimal_comma_gives_the_same_error_as_in_memory(
    cli, write, monkeypatch, small_blocks
):
    monkeypatch.setattr(limits, "ENGINE_DISTINCT_VALUES", 400)
    rows = "".join(f"{i * 37 % 900 + 1}.{i % 1000:03};k{i % 2}\n" for i in range(2000))
    path = write(f"v;class\n{rows}950,5;k0\n")
    for route in (), STREAMED:
        assert "--decimal ," in cli("fit", path, *route, "--max-bins", 4, status=2).err
    options = "--decimal", ",", "--max-bins", 4
    assert fitted(cli, path, *STREAMED, *options) == fitted(cli, path, *options)


def test_too_many_values_need_max_bins(monkeypatch):
    monkeypatch.setattr(limits, "ENGINE_DISTINCT_VALUES", 250)
    with pytest.raises(id3.InputError, match=r"'x' has about .* different values.*max_bins"):
        id3.fit_lazy(duckdb.from_arrow(wide_table()))


def test_the_source_is_read_once():
    table = arrow_table(*chain(20))
    assert id3.fit_lazy(duckdb.from_arrow(table.to_reader())).get_depth() == 20


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("FROM t", {"split": "auto"}, "split='auto'"),
        ("FROM t", {"weight": "Wind"}, "weight must be a number"),
        ("FROM t", {"target": "Paly"}, "Did you mean 'Play'"),
        ("SELECT 0 AS n, * FROM t", {"weight": "n"}, "Every weight is zero"),
        ("FROM t WHERE false", {}, "no rows"),
        ("SELECT Wind, nullif(Play, 'No') AS y FROM t", {}, "rows with no class"),
        (
            "SELECT Wind::INTEGER AS w, Play FROM t",
            {},
            "DuckDB could not run the query: .*Conversion",
        ),
    ],
)
def test_errors_leave_no_temporary_files_or_tables(query, options, message):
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
def test_streaming_reads_cells_as_a_fit_in_memory_does(table, cli):
    streamed = fitted(cli, table, "--memory-limit", "50MB", "--prune")
    assert streamed == fitted(cli, table, "--prune")


def test_several_parquet_or_csv_files_give_the_same_tree_as_one(cli):
    table = pd.read_csv(DATASETS / "churn.csv")
    for part, rows in enumerate([table[:250], table[250:].iloc[:, ::-1]]):
        rows.to_parquet(f"part{part}.parquet")
        rows.to_csv(f"part{part}.csv", sep=";", decimal=",", index=False)
    expected = fitted(cli, DATASETS / "churn.csv", "--max-depth", 3)
    for pattern in "part*.parquet", "part*.csv":
        assert fitted(cli, pattern, "--max-depth", 3) == expected
    assert "overwrite" in cli("fit", "part*.csv", "-o", "part1.csv", status=2).err


@pytest.mark.parametrize(
    "text",
    [
        "a,y\nAa,p\nAA,q\naa,q\n",
        "a,y\nx,p\nz\nw,q\n",
        "sun,no\nsun,no\nrain,yes\n",
        "a,h,y\nx,150,p\nz,170,q\nx,190,p\nTotal,510,3\n",
        "a,y,note\nu,p,odd\n" + "u,p,\nv,q,\n" * 4,
    ],
)
def test_streaming_gives_the_same_errors_as_a_fit_in_memory(text, cli, write):
    assert cli("fit", write(text), *STREAMED, status=2) == cli("fit", write(text), status=2)


def test_streaming_applies_weights_and_validation_as_in_memory(cli):
    table = pd.read_csv(DATASETS / "churn.csv").assign(n=np.arange(600) % 3)
    table[:400].to_csv("t.csv", index=False)
    table[400:].to_csv("v.csv", index=False)
    options = ["--weight", "n", "--class-weight", "yes=2", "--validation", "v.csv"]
    assert fitted(cli, "t.csv", *STREAMED, *options) == fitted(cli, "t.csv", *options)


@pytest.mark.parametrize("options", [{"max_bins": 6}, {"max_leaf_nodes": 6, "max_bins": 6}])
@pytest.mark.parametrize("limit", [250, pytest.param(100_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "outline", ["x <= 2.345\nx > 2.345 ->", "x <= 0.07", "x", "k in {k0, k2}\n  x\nk = k1"]
)
def test_an_outline_gives_the_same_model_as_in_memory(outline, limit, options, monkeypatch):
    monkeypatch.setattr(limits, "ENGINE_DISTINCT_VALUES", limit)
    table = wide_table().select(["x", "class"]).add_column(0, "k", [["k0", "k1", "k2"] * 300])
    assert_same_model(duckdb.from_arrow(table), table, outline=outline, **options)


def test_a_table_is_streamed_only_if_it_has_to_be(write, monkeypatch):
    path = str(write("a,y\n" + "u,p\n" * 100, "t[1].csv"))
    assert not files.is_streamed(path, None) and not files.is_streamed("-", None)
    assert files.is_streamed(path, "1GB") and files.is_streamed(path.replace("[1]", "*"), None)
    monkeypatch.setattr(files, "total_memory", lambda: 1000)
    assert files.is_streamed(path, None)
