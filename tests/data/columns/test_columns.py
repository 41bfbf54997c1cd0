"""How a column is read: the same from a file, in memory, at prediction and in exported Python."""

import csv
import datetime
import io
import random
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.model_selection import train_test_split

import id3
from id3 import ID3Classifier
from id3.core.options import Options
from id3.data.columns.encoded_column import EncodingSettings
from id3.data.columns.encoding import encode_column
from id3.data.columns.raw import RawColumn
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.data.files.training_table import read_training_table
from id3.data.roles import Roles
from id3.data.schema import LeftOutReason
from id3.model.new_rows.labelled import read_labelled_batches
from id3.model.outline.distinctions import distinctions_in, encode_table
from id3.model.unused_values import without_unused_values
from id3.support.errors import ShareableNote
from id3.support.tuning import tuning

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CHANCE = random.Random(0)


def as_csv(cells, name="a", delimiter=","):
    """Return CSV text with the cells and a constant column. The later half is class q."""
    file = io.StringIO()
    rows = ([cell, "same", "pq"[i >= len(cells) / 2]] for i, cell in enumerate(cells))
    csv.writer(file, delimiter=delimiter).writerows([[name, "other", "class"], *rows])
    return file.getvalue()


def first_column(path, **options):
    column = id3.read_table(path, **options)[0].iloc[:, 0].astype(object)
    return column.where(column.notna(), None).tolist()


def sampled(cases, step):
    """Return the cases as parameters, with all but every `step`-th marked as slow."""
    cases = [each if isinstance(each, tuple) else (each,) for each in cases]
    slow = pytest.mark.slow
    return [pytest.param(*each, marks=slow if i % step else ()) for i, each in enumerate(cases)]


def as_saved(model):
    return without_unused_values(model.model_).schema


def exported(model):
    module = {}
    exec(id3.export_python(model), module)
    return module


def days(pattern, count=12):
    start = datetime.datetime(2024, 1, 5, 9, 30)
    return [
        f"{start + datetime.timedelta(days=9 * i, minutes=40 * i):{pattern}}" for i in range(count)
    ]


TENS = range(10, 130, 10)
KINDS = [
    ("a", [1, 11, 3, 3, 5, 1], "numbered"),
    ("a", [1, 12, 3, 3, 5, 1], "numeric"),
    ("a", [4, 4, 3, 5, 4, 3], "numbered"),
    ("a", [1, 6, 5, 4, 7, 3, 8, 7, 5], "numeric"),
    ("a", ["1.5", "?", "2", "NA", "2", ""], "numeric"),
    ("a", ["007", "12", "400", "12", "007", "400"], "text"),
    ("a", ["2", "3", "4", "5more"], "text"),
    ("a", ["10", "20", "50", "other"] * 5, "text"),
    ("a", ["1st", "2nd", "3rd"] * 4, "text"),
    ("a", ["0-10", "10-30", "30-60", ">60"] * 3, "text"),
    ("a", ["$", "$$", "$$$"] * 3, "text"),
    ("a", ["+", "-"] * 3, "text"),
    ("a", [f"{i}{letter}" for i in range(6) for letter in "AB"] * 3, "text"),
    ("a", ["1.2.10", "1.3.11", "2.1.12"] * 3, "text"),
    ("a", ["2018-19", "2019-20", "2020-21"] * 3, "text"),
    ("a", [*"abcd"], "text"),
    ("a", [f"v{i % 50}" for i in range(100)], "text"),
    ("a", [f"v{i % 51}" for i in range(100)], "identifier"),
    ("a", [*"abcde"], "identifier"),
    ("a", [*"abcdefga"], "identifier"),
    ("First name", [*"abcda"], "identifier"),
    ("a", [f"Day {i}" for i in range(8)], "identifier"),
    ("a", [3, 1, 2, 6, 5, 4], "identifier"),
    ("Day", [i for i in range(1, 15) if i != 7], "identifier"),
    ("a", [i for i in range(1001, 1030) if i % 7], "identifier"),
    ("a", [*range(1, 30), 8], "identifier"),
    ("a", CHANCE.sample(range(5000, 5200), 150), "identifier"),
    ("a", CHANCE.sample(range(800), 200), "identifier"),
    ("PassengerId", CHANCE.sample(range(10**6), 8), "identifier"),
    ("userid", CHANCE.sample(range(10**6), 8), "identifier"),
    ("Invoice No.", CHANCE.sample(range(10**6), 8), "identifier"),
    ("id", [2**60 + i for i in range(8)], "identifier"),
    ("store_id", [100, 250, 900] * 5, "numbered"),
    ("amountpaid", CHANCE.sample(range(10**4), 20), "numeric"),
    ("No. of visits", CHANCE.sample(range(100), 20), "numeric"),
    ("a", sorted(CHANCE.sample(range(20_000, 90_000), 2000)), "numeric"),
    ("a", list(range(0, 400, 2)), "numeric"),
    ("Age", list(range(14, 22)), "numeric"),
    ("years_employed", list(range(1, 13)), "numeric"),
    ("a", [64, 65, "-", 70, 72, 75], "numeric"),
    ("a", [*(round(CHANCE.random(), 4) for _ in range(400)), " "], "numeric"),
    ("a", [f"{i} minutes" for i in TENS], "numeric"),
    ("a", [f"{i} years old" for i in range(1, 13)], "numeric"),
    ("a", [f"EUR {i}" for i in TENS], "numeric"),
    ("a", [f"{i},50 €" for i in TENS], "numeric"),
    ("a", [f"${i * 70:,}.25" for i in TENS], "numeric"),
    ("a", [*TENS, "$135"], "numeric"),
    ("a", ["($5.50)", "-$2", *(f"${i}" for i in TENS)], "numeric"),
    ("a", ["$(5.50)", " $ -   ", *(f" $   {i}.00 " for i in TENS)], "numeric"),
    ("a", [str(datetime.timedelta(hours=7 * i)) for i in range(12)], "numeric"),
    ("a", [*(f"{i} kg" for i in TENS), "131 kgs", "140Kg"], "numeric"),
    ("a", [f"{i} kilometres per hour" for i in TENS], "numeric"),
    ("a", [f"{i} l/100km" for i in TENS], "numeric"),
    ("a", [f"R {i}.50" for i in TENS], "numeric"),
    ("a", [f"{i},-" for i in TENS], "numeric"),
    ("a", [*(f"{i} mins" for i in TENS), "200 minutes"], "numeric"),
    ("a", [f"{i} {['High', 'Mill', 'Low'][i % 3]} St" for i in TENS], "identifier"),
    ("Customer ID", [f"CAD{1000 + i}" for i in range(12)], "identifier"),
    ("ticket", [f"{i}A" for i in range(12)], "identifier"),
    ("a", [f"{i * 37:05}" for i in range(12)], "numeric"),
    ("a", [f"{i * 37 - 99.5:+09.2f}" for i in range(12)], "numeric"),
    ("a", [f"{i:05}" for i in range(1, 30)], "identifier"),
    *((name, [1111 * i for i in range(1, 8)] * 9, "numbered") for name in ("dept_cd", "Store No.")),
    *(
        (name, [1111 * i for i in range(1, 8)] * 9, "numeric")
        for name in ("pay_by_zip", "id_count")
    ),
    *(
        (name, [1111 * i for i in range(1, 8)] * 9, "numbered")
        for name in ("ship_to_zip", "created_by_id", "place_of_service_code")
    ),
    ("zip", [f"{i * 97:05}" for i in range(6)] * 3, "text"),
    ("a", [f"{i}:30" for i in range(2, 8)] + [f"1:0{i}:10" for i in range(6)], "numeric"),
    ("a", [f"{i}:30.5" for i in range(12)], "numeric"),
    ("a", [f"0 days {i:02}:00:00" for i in range(12)], "numeric"),
    ("a", [f"0{i}:00 {zone}" for zone in ("CET", "PST") for i in range(2, 8)], "numeric"),
    ("a", [f"20/05/{year % 100:02}" for year in range(1940, 2006, 5)], "numeric"),
    ("hour", [f"{i:02}" for i in range(24)] * 2, "numeric"),
    ("a", [f"{20 + i}:15:00" for i in range(12)], "numeric"),
    ("NO2", CHANCE.sample(range(100), 12), "numeric"),
    ("num", CHANCE.sample(range(100), 12), "numeric"),
    ("a", [f"{i}%" for i in TENS], "numeric"),
    ("a", [f"{i} m2" for i in TENS], "numeric"),
    *(
        ("a", days(pattern), "numeric")
        for pattern in (
            *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y", "%Y/%m/%d"),
            *("%Y-%m-%dT%H:%M:%S+02:00", "%m/%d/%Y %I:%M %p", "%H:%M", "%Y-%m", "%b %Y"),
            *("%Y/%m/%d %I:%M:%S %p GMT+5:30", "%Y%m%dT%H%M%S", "%a %b %d %H:%M:%S PDT %Y"),
            "%Y-%m-%d %H:%M:%S +0000 UTC",
        )
    ),
]


@pytest.mark.parametrize(("name", "cells", "kind"), sampled(KINDS, 19), ids=lambda e: repr(e)[:30])
def test_every_interface_reads_a_column_alike(name, cells, kind, cli, write, either_parser):
    path = write(as_csv(cells, name))
    cli("fit", path, "-o", "model.json")
    command = id3.load("model.json")
    column = command.model_.schema.columns[0]
    assert column.kind == kind

    rows = list(csv.DictReader(io.StringIO(as_csv(cells, name))))
    y = [row.pop("class") for row in rows]
    expected = cli("predict", "model.json", path).predictions()
    if kind == "numeric" and len(set(cells)) == len(cells):
        assert expected == y
    for model in command, ID3Classifier().fit(*id3.read_table(path)), ID3Classifier().fit(rows, y):
        assert as_saved(model).columns[0] == column
        assert id3.export_text(model) == id3.export_text(command)
        assert model.predict(rows).tolist() == expected
        assert model.predict(id3.read_examples(path, model)).tolist() == expected
        assert list(map(exported(model)["predict"], rows)) == expected


@pytest.mark.parametrize(("name", "cells", "kind"), KINDS, ids=lambda each: repr(each)[:30])
def test_values_and_their_counts_in_any_order_are_enough(name, cells, kind):
    rows = RawColumn.of([str(cell) or None for cell in cells])
    order = np.random.default_rng(0).permutation(len(rows.values))
    values, repeats = [rows.values[i] for i in order], rows.frequencies()[order]
    counted = RawColumn(values, np.arange(len(order)), repeats=repeats)
    one, other = (
        encode_column(name, raw, Roles(), EncodingSettings(Options(), distinctions_in(None)))
        for raw in (rows, counted)
    )
    assert (other.column.kind, other.column) == (kind, one.column)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('a,y\n"1,200",p\n"950",q\n"12,000.5",p\n', [1200, 950, 12000.5]),
        ('a,y\n"1,20,000",p\n950,q\n', [120000, 950]),
        ("a;y\n1.200,5;p\n950;q\n", [1200.5, 950]),
        ("a;b;y\n1.200;0,5;p\n950;1,25;q\n", [1200, 950]),
        ("a;b;y\n1.200;0.5;p\n950;1.25;q\n", [1.2, 950]),
        ("a;y\n1,200;p\n2,125;q\n", [1.2, 2.125]),
        ("a;y\n1\u00a0200,5;p\n\u22123;q\n", [1200.5, -3]),
        ("a,y\n1.5,p\n?,q\nNA,p\n", [1.5, None, None]),
        ("a,y\n(12),p\n30-,q\n5,p\n", [-12, -30, 5]),
        ('a,y\n5" nail,p\n6" nail,q\n', ['5" nail', '6" nail']),
        ("a,y\n2024-01-02,p\n13/1/2024,q\n", [pd.Timestamp(2024, 1, d) for d in (2, 13)]),
        ("a,b,y\n1/2/2024,1/13/2024,p\n1/3/2024,,q\n", [pd.Timestamp(2024, 1, d) for d in (2, 3)]),
        ("a,y\n12:05 AM,p\n1:30 pm,q\n", [datetime.time(0, 5), datetime.time(13, 30)]),
    ],
)
def test_numbers_and_dates_are_parsed(text, expected, write, either_parser):
    assert first_column(write(text)) == expected


def numeric_csv(odd):
    return as_csv([odd if i == 20 else 10 + i * 1.5 for i in range(30)], "size")


@pytest.mark.parametrize(
    ("text", "message", "suggestions"),
    [
        ("a,y\nAa,p\nAa,q\naa,q\n", "line 4: 'aa' and 'Aa'", ["--case fold", "--case keep"]),
        ("a,y\nAaBb,p\nAaBb,q\nAAbb,q\n", "line 4", ["--case fold", "--case keep"]),
        ("a,y\nx,A\nz,A\nz,a\n", "line 4: 'a' and 'A'", ["--case fold", "--case keep"]),
        ("a,y\nmg,p\nmg,q\nMg,q\n", "line 4", ["--case fold", "--case keep"]),
        (numeric_csv("unknown"), "line 22", ["--numeric size"]),
        (numeric_csv("12k"), "'12k' in column 'size' has a unit", ["--numeric size"]),
        (as_csv([*TENS, "about 5", "over 200"]), "'about 5'", ["--numeric a"]),
        (numeric_csv("about 7.25"), "is not a plain number", ["--numeric size"]),
        (numeric_csv("05").replace("size", "a"), "line 22", ["--numeric a"]),
        (numeric_csv("12,5"), "line 22: '12,5' and '10.0'", []),
        (as_csv([64, 65, "hot", 70, 72, 75] * 2), "line 4", ["--numeric a", "--categorical a"]),
        (as_csv([*(f"{i} kg" for i in TENS), "9 lb"]), "different units", ["--categorical a"]),
        (as_csv([*(f"{i} mg" for i in TENS), "9 Mg"]), "different units", ["--categorical a"]),
        (as_csv([f"{i},500" for i in range(1, 60)] + ["4,50"]), "line 61", ["--decimal ,"]),
        (as_csv(["01/02/2024", "03/02/2024"] * 30 + ["01/13/2024"]), "first or", ["--dates mdy"]),
        (as_csv([*days("%Y-%m-%d"), "soon"]), "line 14", ["--numeric a"]),
        ("a\ty\n1.200\tp\n85\tq\n", "line 2", ["--decimal .", "--decimal ,"]),
        ("a;y\n1.200;p\n9.500;q\n", "line 2", ["--decimal .", "--decimal ,"]),
        ("a,y\n1/2/2024,p\n3/2/2024,q\n", "day first or", ["--dates dmy", "--dates mdy"]),
        ("a,y\n13/2/2024,p\n14/2/2024,p\n2/15/2024,q\n", "line 4", []),
        (as_csv(["23:10", "25:40"] * 2), "not a time of day", ["--numeric a", "--categorical a"]),
        (as_csv(range(14, 22)), "close whole numbers", ["--numeric a", "--ignore a"]),
        (
            "a,b,y\n" + "".join(f"r{i},{i},{i % 2}\n" for i in range(9)),
            "nothing to",
            ["--categorical a"],
        ),
        ("Label,a,b\np,x,u\nq,z,u\n", "column called 'Label'", ["--target Label", "--target b"]),
        ("a,y\n" + "".join(f"x,{i * i % 499}\n" for i in range(3000)), "or counts", []),
        (as_csv([5, 2**60, 2**60 + 1] * 3), "too long", ["--categorical a", "--numeric a"]),
    ],
    ids=lambda each: repr(each)[:30],
)
def test_an_error_names_its_cause_and_options_that_work(
    text, message, suggestions, cli, write, either_parser
):
    said = cli("fit", write(text), status=2).err
    assert message in said
    for suggestion in suggestions:
        assert suggestion in said
        cli("fit", "table.csv", *suggestion.split(), "--max-depth", 0)


def test_suggested_options_give_the_expected_values(write):
    assert first_column(write("a,y\nYes,p\nYes,q\nyes,q\n"), case="fold") == ["Yes"] * 3
    assert first_column(write("a,y\nAa,p\naa,q\n"), case="keep") == ["Aa", "aa"]
    assert first_column(write(numeric_csv("unknown")), numeric="size")[19:21] == [38.5, None]
    assert first_column(write(numeric_csv("about 7.25")), numeric="size")[20] is None
    assert first_column(write(numeric_csv("05")), numeric="size")[19:21] == [38.5, 5]
    assert first_column(write(numeric_csv("x")), categorical="size")[19:21] == ["38.5", "x"]
    assert first_column(write("a;y\n1.200;p\n950;q\n"), decimal=",") == [1200, 950]
    assert first_column(write("a,y\n1/2/2024,p\n"), dates="dmy") == [pd.Timestamp(2024, 2, 1)]
    assert first_column(write("a,y\nUGX 10,p\nUGX 25,q\n"), numeric="a") == [10, 25]
    with pytest.raises(id3.InputError, match="holds no number"):
        id3.read_table(write("a,y\nlight,p\nheavy,q\n"), numeric="a")


def test_what_read_table_was_told_reaches_the_estimator(write):
    text = "id,stars,w,y\n" + "".join(f"r{i},{i % 3},{i * 7} kg,{i % 2}\n" for i in range(20))
    X, y = id3.read_table(write(text), categorical="id", numeric="stars")
    X, _, y, _ = train_test_split(X, y, random_state=0)
    columns = ID3Classifier().fit(X, y).model_.schema.columns
    assert [(c.kind, c.notation.unit) for c in columns] == [
        ("text", ""),
        ("numeric", ""),
        ("numeric", "kg"),
    ]


def test_later_dates_lie_beyond_the_threshold(cli, write):
    out = cli("fit", write(as_csv(days("%d/%m/%Y"))), "-o", "model.json").out
    assert "<= 2024-02-23" in out
    new = write("a\n01/09/2024\n2024-02-23 23:00\n24/02/2024\n03/02/2024\n", "new.csv")
    assert cli("predict", "model.json", new).predictions() == [*"qpqp"]
    assert (
        cli("gain", "table.csv", "--where", "a>2024-02-01", "--format", "json").json()["rows"] == 8
    )
    assert "The row was given" in cli("predict", "model.json", "a=45000").err

    cli("fit", write(as_csv(days("%Y-%m-%d"))), "-o", "model.json")
    assert "--dates dmy or" in cli("predict", "model.json", "a=01/09/2024", status=2).err
    for order, expected in ("dmy", "q"), ("mdy", "p"):
        told = cli("predict", "model.json", "a=01/09/2024", "--dates", order)
        assert told.predictions() == [expected]
    with pytest.raises(ValueError, match="not written as it was in training"):
        exported(id3.load("model.json"))["predict"]({"a": "01/09/2024"})


SIZES = ["small", "medium", "large", "huge"]
HELD = ["huge", "small", None, "medium"] * 2


@pytest.mark.parametrize(
    "X",
    [
        pd.DataFrame({"size": pd.Categorical(HELD, SIZES, ordered=True)}),
        pl.DataFrame({"size": pl.Series(HELD, dtype=pl.Enum(SIZES))}),
        {"size": pl.Series(HELD, dtype=pl.Enum(SIZES))},
        pa.table(pd.DataFrame({"size": pd.Categorical(HELD, SIZES, ordered=True)})),
    ],
)
def test_a_frames_order_is_kept(X):
    model = ID3Classifier().fit(X, [*"pqrs"] * 2)
    column = model.model_.schema.columns[0]
    assert (column.values, column.ordered) == ((*SIZES, None), True)
    assert model.predict(X).tolist() == [*"pqrs"] * 2


def test_an_order_that_is_typed(cli, write):
    path = write(as_csv(["Huge", "Small", "?", "Medium"]))
    order = "A=small, medium,large,huge"
    cli("fit", path, "--order", order, "-o", "model.json")
    model = ID3Classifier().fit(*id3.read_table(path, order={"a": SIZES}))
    column = model.model_.schema.columns[0]
    assert (column.values, column.ordered) == (("Small", "Medium", "large", "Huge", None), True)
    assert id3.load("model.json").model_.schema.columns[0] == as_saved(model).columns[0]
    where = "--where", "a>=medium", "--format", "json"
    assert cli("gain", path, "--order", order, *where).json()["rows"] == 2
    assert "line 2: 'Huge'" in cli("fit", path, "--order", "a=small,medium", status=2).err
    assert "at least two different values" in cli("fit", path, "--order", "a", status=2).err


def test_choice_and_checks_of_the_class_column(cli, write):
    table = write("a,b\nx,p\nz,q\nz,?\n")
    said = cli("fit", table, "--verbose").err
    assert "last column, 'b'" in said
    assert "--target" in said
    assert "Skipped 1 row" in said
    assert "last column" not in cli("fit", table, "--target", "b", "--verbose").err
    assert ID3Classifier().fit(*id3.read_table(table, categorical="b")).classes_[0] == "?"
    with pytest.raises(id3.InputError, match="position 1 has no class"):
        ID3Classifier().fit([["x"], ["z"]], ["p", "?"])
    assert len(ID3Classifier().fit([["x"]] * 900, np.arange(900) % 300).classes_) == 300
    with pytest.raises(id3.InputError, match=r"class column with y\.$"):
        ID3Classifier().fit([["x"]] * 900, np.arange(900) % 300 * 2)


def test_weight_column_is_read_and_checked(cli, write):
    table = write('a,y,n\nx,p,"1,200"\nx,q,2\nz,q,0\nz,,\n')
    fit = cli("fit", table, "--weight", "N", "--format", "json").json()
    assert (fit["target"], fit["rows"], list(fit["columns"])) == ("y", 1202, ["a"])
    X, y, weight = id3.read_table(table, weight="n")
    assert (list(X), y.tolist(), weight.tolist()) == (["a"], [*"pqq"], [1200, 2, 0])
    for cell, fault in ("-1", "negative"), ("", "missing"), ("few", "is 'few'"), ("inf", "'inf'"):
        said = cli("fit", write(f"a,n,y\nx,1,p\nz,{cell},q\n"), "--weight", "n", status=2).err
        assert "line 3" in said
        assert fault in said


def test_labelled_rows_stream(write, either_parser):
    schema = ID3Classifier().fit({"a": [0.5, 1.5]}, ["No", "Yes"]).model_.schema

    def read(text, **options):
        notes, source = [], Source.of_path(write(text))
        return list(read_labelled_batches(source, schema, ReadOptions(), notes, **options)), notes

    batches, notes = read("n,A,Class\n" + "2,1,yes.\n3,1,Maybe\n,1,?\n" * 50, weight="n")
    assert [label for rows in batches for label in rows.labels.cells()] == ["Yes", "Maybe"] * 50
    assert np.concatenate([rows.weight for rows in batches]).tolist() == [2, 3] * 50
    assert (notes, type(notes[0])) == (["Skipped 50 rows with no class."], ShareableNote)
    for text in "a,b\n1,2\n", "a,class\n1,\n":
        with pytest.raises(id3.InputError, match="has no labels"):
            read(text)


def test_notes_say_whether_they_quote_a_cell(write):
    rows = "".join(
        f"{i},{i},k,{'-' if i == 2 else i * 9},{'' if i == 3 else i % 2}\n" for i in range(9)
    )
    source = Source.of_path(write(",id,skip,t,y\n" + rows))
    table = read_training_table(source, ColumnChoices(ignore=["skip"]), ReadOptions())
    dataset = encode_table(table, Options())
    notes = [*table.notes, *dataset.notes]
    assert [note for note in notes if not isinstance(note, ShareableNote)] == [
        "Column 't' has 1 cell with no number, such as '-'. Such cells were read as missing values."
    ]
    assert len(notes) == 5
    reasons = [column.reason for column in dataset.schema.columns]
    assert reasons == [LeftOutReason.ROW_LABELS, LeftOutReason.NAME, LeftOutReason.ASKED, None]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ({"id": range(8), "b": [0, 1] * 4}, r"Left out 'id'.*categorical_features=\['id'\]"),
        ({"a": range(14, 22)}, "kept as numeric"),
        ({"a": range(8)}, "the only column"),
        ({"a": [1.5, "-"] * 4}, "4 cells with no number"),
        ({"a": ["Yes", "yes"] * 4}, "differ only in case"),
        (np.array([[5, 2**60, 2**60 + 1, 9] * 2]).T, "too long"),
    ],
)
def test_the_estimator_warns(X, message):
    with pytest.warns(UserWarning, match=message) as caught:
        ID3Classifier(numeric_features=[0] if message == "too long" else None).fit(X, [0, 1] * 4)
    assert caught[0].filename == __file__


def test_the_estimator_stops_where_the_command_does():
    with pytest.raises(id3.InputError, match=r"'warm'.*numeric_features=\['t'\]"):
        ID3Classifier().fit({"t": [*np.linspace(0, 1, 399), "warm"]}, [0, 1] * 200)


def test_the_estimator_warns_of_another_spelling(tennis):
    rows = [{"Outlook": each, "Humidity": "High", "Wind": "Weak"} for each in ("Rain", "Rainy")]
    with warnings.catch_warnings(action="error"):
        tennis.predict(rows)
    with pytest.warns(UserWarning, match="Outlook has no value 'Rainy'.*The 2 rows"):
        tennis.predict(rows + rows[1:])


def test_prediction_ignores_case_and_spacing(cli, write, either_parser):
    write(
        "Size,Colour,Stars,Open,y\n1.5,Red,1,TRUE,a\n9.5,Red,1,TRUE,b\n1.5,Blue,1,TRUE,c\n"
        "1.5,Red,5more,TRUE,d\n1.5,Red,1,FALSE,e\n"
    )
    cli("fit", "table.csv", "-o", "model.json")
    new = "note;open;STARS;colour;size\nx;true;1.0;red;1,25\nx;True;1; RED;8,5\nx;false;1;Red;1\n"
    result = cli("predict", "model.json", write(new, "new.csv"))
    assert (result.predictions(), result.err) == ([*"abe"], "")
    model = id3.load("model.json")
    assert model.predict(id3.read_examples("new.csv", model)).tolist() == [*"abe"]
    assert model.predict(pd.read_csv("table.csv").iloc[:, :-1]).tolist() == [*"abcde"]
    rows = csv.DictReader(io.StringIO(new), delimiter=";")
    assert list(map(exported(model)["predict"], rows)) == [*"abe"]


def test_case_is_not_guessed_between_two_matches(cli, write):
    cli("fit", write("g,y\nAa,p\naa,q\nbb,r\nbb,r\n"), "--case", "keep", "-o", "model.json")
    result = cli("predict", "model.json", write("g\nAa\naa\nAA\n"))
    assert result.predictions() == [*"pqr"]
    assert "The row was given" in result.err


def test_a_model_from_python_serves_files(cli, write):
    X = pd.DataFrame({"on": [True, False, True], "n": [1.0, 1.0, 2.0], "word": [" a", " a", " a"]})
    id3.save(ID3Classifier().fit(X, [7, 8, 9]), "model.json")
    new = write("n,on\n1,TRUE\n1.0,false\n2,True\n")
    assert cli("predict", "model.json", new).predictions() == [*"789"]


def test_a_unit_dropped_in_training_is_dropped_in_prediction(cli, write, either_parser):
    cli("fit", write("w,y\n5 kg,a\n7 kg,a\n90 kg,b\n"), "-o", "model.json")
    result = cli("predict", "model.json", write("w\n" + "80 kg\n" * 500 + "80 lb\n80\n"))
    assert result.predictions()[-3:] == [*"bab"]
    assert "The row was given" in result.err
    assert (
        "80 has no unit, so it was taken to be in 'kg'" in result.err
    )  # though it came in a late batch
    assert cli("predict", "model.json", "w=9kg").err == ""
    assert (
        "9 has no unit"
        in id3.read_examples(write("w\n9\n"), id3.load("model.json")).attrs["notes"][0]
    )


def test_a_sheets_percentages_are_not_taken_for_small_ones(cli, write, tmp_path):
    table = write("off,y\n5%,n\n10%,n\n30%,y\n47%,y\n")
    assert "numeric, in %" in cli("fit", table, "-o", "model.json").out
    pd.DataFrame({"off": [0.47, 0.05, 0, 1.2]}).to_excel(tmp_path / "new.xlsx", index=False)
    assert "0.47% or a fraction" in cli("predict", "model.json", "new.xlsx", status=2).err
    assert cli("predict", "model.json", write("off\n47\n0\n0.5%\n")).predictions() == [*"ynn"]
    assert "line 3" in cli("predict", "model.json", write("off\n47\n0.5\n12\n"), status=2).err


GERMAN = "n;y\n900,5;low\n1.000,5;low\n2.500;high\n"


@pytest.mark.parametrize(
    ("training", "new"),
    [
        ('n,y\n900,low\n"1,000",low\n"2,500",high\n', 'n\n"2,500"\n'),
        (GERMAN, "N\n2.500\n"),
        (GERMAN, "n;other\n2.500;x\n"),
        (GERMAN, "N\n2500,5\n"),
    ],
)
def test_numbers_are_read_as_they_were_in_training(training, new, cli, write):
    cli("fit", write(training), "-o", "model.json")
    assert cli("predict", "model.json", write(new)).predictions() == ["high"]


def test_one_cell_has_one_meaning_throughout_a_file(cli, write, monkeypatch):
    cli("fit", write(GERMAN), "-o", "model.json")
    monkeypatch.setattr(tuning, "cells_in_a_file_batch", 100)
    rows = "2.500;x\n" * 300
    for text in f"{rows}0.5;x\n{rows}", f"0.5;x\n{rows}":
        assert "--decimal ." in cli("predict", "model.json", write("n;m\n" + text), status=2).err
        told = cli("predict", "model.json", "table.csv", "--decimal", ".")
        assert set(told.predictions()) == {"low"}
    mixed = write(f"n;m\n0,5;x\n{rows}0.5;x\n")
    assert "line 303" in cli("predict", "model.json", mixed, status=2).err
    with pytest.raises(ValueError, match=r"'0\.5' in column 'n'"):
        exported(id3.load("model.json"))["predict"]({"n": "0.5"})


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"split": "binary"},
        {"accurate": True},
        {"missing": "common"},
        {"class_weight": {"p": 5}},
    ],
)
def test_exported_python_gives_the_models_probabilities(options):
    chance = random.Random(1)
    pools = {
        "t": [*"aabbcc" * 20, None, *(f"r{i}" for i in range(40))],
        "n": [None, 0.5, 1.5, 2.5, 3.5],
    }
    X = [{name: chance.choice(pool) for name, pool in pools.items()} for _ in range(400)]
    y = ["p" if row["t"] in ("a", None) else "qr"[row["n"] in (None, 3.5)] for row in X]
    model = ID3Classifier(**options).fit(X, y)
    rows, module = [*X, {"t": "new", "n": 1}, {"t": "c", "n": "word"}], exported(model)
    assert list(map(module["predict"], rows)) == model.predict(rows).tolist()
    expected = [dict(zip("pqr", each)) for each in model.predict_proba(rows).tolist()]
    assert list(map(module["predict_proba"], rows)) == expected


@pytest.mark.parametrize("n_rows", [12, 150, pytest.param(3000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table])
def test_durations_are_quantities(library, n_rows):
    waits = [datetime.timedelta(hours=6 * i - 12) for i in range(n_rows)]
    y = [wait > datetime.timedelta(days=1) for wait in waits]
    model = ID3Classifier().fit(library({"wait": waits}), y)
    assert "wait <= 1 day, 3:00:00" in id3.export_text(model)
    new = [datetime.timedelta(hours=hours) for hours in (-99, 5, 26, 28, 10**6)]
    assert model.predict(library({"wait": new})).tolist() == [False, False, False, True, True]
    assert [exported(model)["predict"]({"wait": wait}) for wait in new] == [0, 0, 0, 1, 1]


def test_the_accounting_format_has_debts_and_zeros(tmp_path):
    cells = [" $(1,201.34)", " $ -   ", " $     7.50 ", "$20.25", "($3.10)"]
    (tmp_path / "t.csv").write_text(as_csv(cells))
    assert first_column(tmp_path / "t.csv") == [-1201.34, 0, 7.5, 20.25, -3.1]


def test_thousands_beside_ungrouped_numbers_are_not_fractions(tmp_path, either_parser):
    cells = [*map(str, range(1000, 1010)), *(f"12.3{i}5" for i in range(10))]
    (path := tmp_path / "t.csv").write_text(as_csv(cells, delimiter=";"))
    assert first_column(path, decimal=",")[-1] == 12395
    with pytest.raises(id3.InputError, match="decimal"):
        first_column(path)


def test_true_and_one_are_different_values():
    assert id3.information_gain([True, True, 1.0, 1.0], [*"ppqq"]) == 1


def test_a_column_in_another_unit_is_refused_at_prediction(cli, write):
    cli("fit", write(as_csv([i / 100 for i in TENS])), "-o", "model.json")
    refused = cli("predict", "model.json", write(as_csv([f"{i}%" for i in TENS])), status=2)
    assert "holds '10%', but training had plain numbers" in refused.err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (as_csv(["€850", "€1.100", "€1.250"]), "could be a fraction or thousands"),
        (as_csv([f"{i} {['mOhm', 'MOhm'][i % 20 // 10]}" for i in TENS]), "different units"),
        (as_csv([f"{i} {['mW', 'MW'][i % 20 // 10]}" for i in TENS]), "different units"),
        (as_csv([f"{14 + i}:30" for i in range(12)]), "'24:30' in column 'a' is not a time of day"),
        ("a,y\n" + "".join(f"u,${i % 30}.50\n" for i in range(90)), "continuous measurements"),
        ("a,y,note\nu,p,odd\n" + "u,p,\nv,q,\n" * 4, "missing in the last column, 'note'"),
        ("a,b,y\n" + "u,1,p\nv,2,q\n" * 5 + "\nEntropy,0.9,bits\n", "a note below the table"),
    ],
)
def test_an_ambiguous_file_gives_an_error(text, cause, cli, write):
    assert cause in cli("fit", write(text), status=2).err


def test_na_among_numbered_classes_is_no_class(write):
    assert id3.read_table(write("a,y\nu,0\nv,1\nu,NA\n"))[1].tolist() == [0, 1]
    assert id3.read_table(write("a,y\nu,EU\nv,NA\n"))[1].tolist() == ["EU", "NA"]


def test_exported_python_reads_pandas_short_durations():
    X = pd.DataFrame({"d": pd.to_timedelta([10, 20, 200, 300], unit="m")})
    predict = exported(ID3Classifier().fit(X, [*"aabb"]))["predict"]
    assert list(map(predict, X.to_dict("records"))) == [*"aabb"]


def test_a_group_column_is_no_attribute_and_no_class(write):
    source = Source.of_path(write("a,y,shop\nu,p,k\nv,q,k\nu,p,\nv,q,\nv,q,m\n"))
    table = read_training_table(source, ColumnChoices(group="Shop"), ReadOptions())
    dataset = encode_table(table, Options())
    assert (table.target, dataset.schema.columns[1].reason) == ("y", LeftOutReason.GROUP)
    assert dataset.groups[0] == dataset.groups[1]
    assert len(set(dataset.groups)) == 4
