"""The predict command: the columns that it copies from its input, and those that it adds."""

import tracemalloc
import uuid
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import id3
from id3.support.tuning import tuning
from tests.helpers import TENNIS, new_rows, random_table, seeds

DAY = {"Outlook": "Sunny", "Humidity": "High", "Wind": "Weak"}


def days(count, **columns):
    return {name: [value] * count for name, value in DAY.items()} | columns


@pytest.mark.parametrize("small_file_bytes", [0, 10**6], ids=["fast", "careful"])
def test_text_cells_are_copied_unchanged(small_file_bytes, cli, write, tennis_file, monkeypatch):
    monkeypatch.setattr(tuning, "small_file_bytes", small_file_bytes)
    cells = [
        "007",
        "1.50",
        "1e3",
        " left",
        "right ",
        "e\u0301",
        "a\xa0b",
        "9" * 30,
        "",
        "NA",
        "a,b",
    ]
    pd.DataFrame(days(len(cells), id=cells)).to_csv("new.csv", index=False)
    result = cli("predict", tennis_file, "new.csv")
    assert [row["id"] for row in result.rows()] == cells
    assert set(result.predictions()) == {"No"}


def test_numbers_in_a_workbook_keep_their_digits(cli, tennis_file):
    ids = [1234567890123456, 1234567890123457, 0.1234567890123456]
    book = openpyxl.Workbook()
    for row in [[*DAY, "id"], *([*DAY.values(), each] for each in ids)]:
        book.active.append(row)
    book.save("new.xlsx")
    assert [row["id"] for row in cli("predict", tennis_file, "new.xlsx").rows()] == list(
        map(str, ids)
    )


@pytest.mark.parametrize("count", [1, 101])
def test_parquet_columns_are_copied_unchanged(count, cli, tennis_file):
    columns = {
        "decimal": ("12345678901234567.80", Decimal, pa.decimal128(19, 2)),
        "narrow": ("0.1", float, pa.float32()),
        "long": ("9007199254740993", int, pa.int64()),
        "padded": (" x ", str, pa.string()),
        "uuid": (str(uuid.UUID(int=7)), lambda text: uuid.UUID(text).bytes, pa.uuid()),
    }
    if hasattr(pa, "decimal64") and int(pa.__version__.split(".")[0]) >= 21:
        columns["short"] = ("1.50", Decimal, pa.decimal64(9, 2))
    arrays = {
        n: pa.array([parse(text)] * count, kind) for n, (text, parse, kind) in columns.items()
    }
    pq.write_table(table := pa.table(days(count, **arrays)), "new.parquet")
    last = cli("predict", tennis_file, "new.parquet").rows()[-1]
    assert last == DAY | {name: each[0] for name, each in columns.items()} | {"prediction": "No"}
    cli("predict", tennis_file, "new.parquet", "-o", "out.parquet")
    assert pq.read_table("out.parquet").drop_columns("prediction").equals(table)


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([7, 3, 9]),
        pd.RangeIndex(10, 16, 2),
        pd.RangeIndex(1, 4, name="id"),
        pd.period_range("2024-01", periods=3, freq="M"),
    ],
    ids=["unnamed", "range", "named range", "periods"],
)
def test_a_pandas_index_is_copied(index, cli, tennis_file):
    pd.DataFrame(days(3), index).to_parquet("new.parquet")
    rows = cli("predict", tennis_file, "new.parquet").rows()
    assert [row[index.name or ""] for row in rows] == list(map(str, index))
    cli("predict", tennis_file, "new.parquet", "-o", "out.parquet")
    expected = pd.DataFrame(days(3, prediction="No"), index)
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet"), expected)


def test_an_empty_line_in_a_one_column_file_is_a_row(cli, write):
    cli("fit", write("size,y\nbig,a\nbig,a\n,b\n"), "-o", "model.json")
    result = cli("predict", "model.json", write("size\n\nbig\n \nbig\n"))
    assert (result.predictions(), result.err) == ([*"baba"], "")
    assert "empty lines at the end" in cli("predict", "model.json", write("size\nbig\n\n")).err


@pytest.mark.parametrize("name", ["new.csv", "new.parquet"])
def test_a_table_without_rows_gives_only_a_header(name, cli, write, tennis_file):
    empty = pd.read_csv(TENNIS).astype("string").assign(n=np.float32(1))[:0]
    empty.to_csv("new.csv", index=False), empty.to_parquet("new.parquet")
    names = [*empty, "prediction", "p(No)", "p(Yes)", "reason"]
    assert cli("predict", tennis_file, name, "--proba", "--explain").out == ",".join(names) + "\n"
    cli("predict", tennis_file, name, "--proba", "--explain", "-o", "out.parquet")
    assert list(pd.read_parquet("out.parquet")) == names
    assert "lack 'Outlook'" in cli("predict", tennis_file, write("a,Wind\n"), status=2).err


def test_a_missing_header_or_weight_column_gives_an_error(cli, write, tennis_file):
    rows = write("Sunny,Hot,High,Weak,No\nRain,Hot,High,Weak,Yes\n", "new.csv")
    assert "--no-header" in cli("predict", tennis_file, rows, status=2).err
    assert cli("predict", tennis_file, rows, "--no-header").predictions() == ["No", "Yes"]
    said = cli("evaluate", tennis_file, TENNIS, "--weight", "n", status=2).err
    assert "play-tennis.csv has no column 'n', which holds the weights" in said


@pytest.mark.parametrize(
    ("training", "options"),
    [("a,n,y\n", ["--weight", "n"]), ("", ["--weight", "column2", "--no-header"])],
)
def test_a_table_without_a_header_may_have_weights(training, options, cli, write):
    cli("fit", write(training + "u,3,p\nv,2,q\n"), *options, "-o", "model.json")
    new = write("u,9,p\nv,1,p\n"), "--no-header", "--format", "json"
    assert cli("evaluate", "model.json", *new, "--weight", "column2").json()["accuracy"] == 0.9
    assert "add a row of names" in cli("evaluate", "model.json", *new, status=2).err


def test_keep_selects_the_columns_to_copy(cli, tennis_file):
    rows = cli("predict", tennis_file, TENNIS, "--keep", "play", "--keep", "Wind,Play").rows()
    assert list(rows[0].items()) == [("Play", "No"), ("Wind", "Weak"), ("prediction", "No")]
    pd.read_csv(TENNIS).set_index("Temperature").to_parquet("new.parquet")
    cli("predict", tennis_file, "new.parquet", "--keep", "Play", "-o", "out.parquet")
    assert list(pd.read_parquet("out.parquet")) == ["Play", "prediction"]
    assert (
        "Did you mean 'Wind'" in cli("predict", tennis_file, TENNIS, "--keep", "Wnd", status=2).err
    )


@pytest.mark.parametrize("threshold", [0, 0.2, 0.25, 0.5, 1])
@pytest.mark.parametrize("seed", seeds(1, 6))
def test_predictions_at_a_threshold_agree_with_the_probabilities(seed, threshold, cli):
    X, y = random_table(seed, rows=150)
    model = id3.ID3Classifier(max_depth=2).fit(X, y)
    id3.save(model, "model.json")
    pd.DataFrame(X, dtype=object).assign(n=1).to_csv("new.csv", index=False)
    positive, *others = model.classes_
    asked = "--positive", positive, "--threshold", threshold, "--explain"
    rows = cli("predict", "model.json", "new.csv", *asked).rows()
    for row, (chance, *rest) in zip(rows, model.predict_proba(X), strict=True):
        reaches = chance >= threshold
        assert row["prediction"] == (positive if reaches else others[np.argmax(rest)])
        assert f"p({positive}) {'reaches' if reaches else 'is below'} the thr" in row["reason"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--positive", "Yes"], "needs a --threshold"),
        (["--threshold", "30"], "from 0 to 1"),
        (["--threshold", "nan"], "from 0 to 1"),
        (["--threshold", "0.3", "--positive", "Yse"], "none of the classes"),
    ],
)
def test_an_invalid_threshold_or_positive_class_is_refused(options, message, cli, tennis_file):
    assert message in cli("predict", tennis_file, TENNIS, *options, status=2).err


def test_probabilities_are_short_in_csv_and_exact_in_parquet(cli, write):
    model = id3.ID3Classifier(max_depth=0)
    model.fit(pd.DataFrame({"a": [*"xxx"]}), [*"pqr"], sample_weight=[1, 2, 3e-9])
    id3.save(model, "model.json")
    row = cli("predict", "model.json", "a=x", "--proba").rows()[0]
    assert [row["p(p)"], row["p(q)"], row["p(r)"]] == ["0.333333", "0.666667", "1e-09"]
    cli("predict", "model.json", "a=x", "--proba", "-o", "out.parquet")
    exact = model.predict_proba(pd.DataFrame({"a": ["x"]}))
    assert pd.read_parquet("out.parquet").iloc[:, 2:].to_numpy().tolist() == exact.tolist()


@pytest.mark.parametrize("split", ["multiway", "binary"])
@pytest.mark.parametrize("seed", seeds(2, 15))
def test_the_command_and_the_estimator_give_the_same_reasons(seed, split, cli, monkeypatch):
    monkeypatch.setattr(tuning, "cells_in_a_file_batch", 100)
    X, y = random_table(seed)
    model = id3.ID3Classifier(split=split).fit(X, y)
    id3.save(model, "model.json")
    pd.DataFrame(new_rows(X, seed), dtype=object).assign(n=1).to_csv("new.csv", index=False)
    rows = cli("predict", "model.json", "new.csv", "--explain", "--verbatim").rows()
    expected = model.explain(id3.read_examples("new.csv", model))
    assert [row["reason"] for row in rows] == [each.reason for each in expected]


@pytest.mark.slow
def test_many_classes_need_little_memory(cli, write):
    classes = [f"k{i}" for i in range(300)]
    cli("fit", write("a,y\n" + "".join(f"{k}x,{k}\n" * 3 for k in classes)), "-o", "model.json")
    write("a,n\n" + "".join(f"{classes[i % 300]}x,1\n" for i in range(40_000)))
    tracemalloc.start()
    cli("predict", "model.json", "table.csv", "--proba", "-o", "out.csv")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40_000 * 300 * 8  # which is what the probabilities alone would take at once
    assert pd.read_csv("out.csv", usecols=["p(k7)"])["p(k7)"].to_numpy().nonzero()[
        0
    ].tolist() == list(range(7, 40_000, 300))
