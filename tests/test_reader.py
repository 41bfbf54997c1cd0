import csv
import datetime
import gzip
import io
import random
import unicodedata

import openpyxl
import pandas as pd
import pytest

import id3
from id3.support import limits
from id3.support.tuning import tuning
from tests.helpers import TENNIS

SCRIPTS = {
    "utf-8": ["größer", "тёплая", "晴天", "naïve 🙂"],
    "utf-8-sig": ["größer", "тёплая", "晴天", "naïve"],
    "utf-16": ["größer", "тёплая", "晴天", "naïve"],
    "cp1252": ["não há", "ensolarado à tarde", "média", "avião"],
    "cp1251": ["солнечно", "пасмурно", "дождливая погода", "ветер"],
    "gbk": ["晴天", "多云的天气", "下雨", "温度很高"],
}
TRICKY = ["a,b", "c;d", 'say "x"', "two\nlines", "NA", "None", "TRUE", "007", "e|f", "it's", None]


@pytest.fixture(params=["careful", "fast"])
def either_parser(request, monkeypatch):
    if request.param == "fast":
        monkeypatch.setattr(tuning, "small_file_bytes", 0)
        monkeypatch.setattr(tuning, "values_worth_arrow_parsing", 5)
        monkeypatch.setattr(tuning, "values_worth_bulk_parsing", 2)
    monkeypatch.setattr(tuning, "cells_in_a_file_batch", 100)


def rows_of(X, y):
    table = X.assign(**{y.name: y}).astype(object)
    return [list(table.columns), *table.where(table.notna(), None).to_numpy().tolist()]


def random_rows(chance, words):
    pools = [
        words,
        [*chance.sample(TRICKY, 3), "plain"],
        [1, 2, 3],
        [-0.25, 1.5, 20.75, 1234.5, 7.0, 0.125, None],
    ]
    pools = [*chance.sample(pools, chance.randint(1, 4)), words[:2]]
    names = [f"{words[i % 4]} {i}" for i in range(len(pools))]
    return [
        names,
        *([chance.choice(pool) for pool in pools] for _ in range(chance.randint(25, 60))),
    ]


def as_saved(rows, chance, encoding):
    delimiter, ending = chance.choice(",;\t|"), chance.choice(["\n", "\r\n", "\r"])
    pad, trailing = chance.choice(["", "", " "]), chance.choice(["", "", delimiter])
    quote_all, mark = chance.random() < 0.3, chance.choice(".,") if delimiter == ";" else "."

    def cell(value):
        text = "" if value is None else str(value)
        text = text.replace(".", mark) if isinstance(value, float) else text
        needs_quotes = quote_all or any(each in text for each in (delimiter, '"', "\n"))
        return pad + ('"' + text.replace('"', '""') + '"' if needs_quotes else text) + pad

    lines = [delimiter.join(map(cell, row)) + trailing for row in rows]
    if chance.random() < 0.4:
        lines.insert(
            chance.randrange(len(lines)), chance.choice(["", "  ", delimiter * (len(rows[0]) - 1)])
        )
    text = ending.join(lines) + chance.choice(["", ending, ending * 3])
    if encoding.startswith("utf") and chance.random() < 0.3:
        text = unicodedata.normalize("NFD", text)
    return gzip.compress(text.encode(encoding)) if chance.random() < 0.2 else text.encode(encoding)


@pytest.mark.parametrize("seed", range(150))
def test_any_text_form_reads_back_the_same(seed, write, either_parser):
    chance = random.Random(seed)
    encoding = chance.choice(list(SCRIPTS))
    rows = random_rows(chance, SCRIPTS[encoding])
    assert rows_of(*id3.read_table(write(as_saved(rows, chance, encoding)))) == rows


@pytest.mark.parametrize("seed", range(10))
def test_workbooks_and_parquet_read_back_the_same(seed, tmp_path):
    rows = random_rows(random.Random(seed), SCRIPTS["utf-8"])
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    frame.to_excel(tmp_path / "t.xlsx", index=False, startrow=seed % 3, startcol=seed % 2)
    frame.set_axis(range(0, 2 * len(frame), 2)[::-1]).to_parquet(tmp_path / "t.parquet", index=True)
    for name in "t.xlsx", "t.parquet":
        assert rows_of(*id3.read_table(tmp_path / name)) == rows


def test_sheets(cli, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    for row in ["day", "ok", "y"], [datetime.date(2024, 1, 2), True, 0.1 + 0.2 - 0.3 + 1]:
        (book["Data"] if "Data" in book else book.create_sheet("Data")).append(row)
    book.save(tmp_path / "book.xlsx")
    assert rows_of(*id3.read_table("book.xlsx", sheet="Data"))[1] == ["2024-01-02", "TRUE", 1]
    assert "--sheet" in cli("fit", "book.xlsx", status=2).err
    assert "Did you mean 'Data'" in cli("fit", "book.xlsx", "--sheet", "Dta", status=2).err
    book["Data"]["XFD1000000"] = "stray"
    book.save(tmp_path / "book.xlsx")
    assert "limit" in cli("fit", "book.xlsx", status=2).err


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Survey of 2024\n\na,b,y\nx,p,1\nz,q,0\n", ["x", "z"]),
        ("Survey;;\na;b;y\nx;p;1\nz;q;0\n", ["x", "z"]),
        ("sep=;\na;y\nx,x;1\nz,z;0\n", ["x,x", "z,z"]),
        ("a,y\nx,1,\nz,0\n", ["x", "z"]),
        ("a,,y,\nx,,1,\nz,,0,\n", ["x", "z"]),
        ('a,y\n"1,200",p\n"950",q\n"12,000.5",p\n', [1200, 950, 12000.5]),
        ("a;y\n1.200,5;p\n950;q\n", [1200.5, 950]),
        ("a;b;y\n1.200;0,5;p\n950;1,25;q\n", [1200, 950]),
        ("a;y\n1,200;p\n2,125;q\n", [1.2, 2.125]),
        ("a;y\n1\u00a0200,5;p\n\u22123;q\n", [1200.5, -3]),
        ("a,y\n1.5,p\n?,q\nNA,p\n", [1.5, None, None]),
        ("a,y\n2,p\n3,q\n4,p\n5more,q\n", ["2", "3", "4", "5more"]),
        ('a,y\n5" nail,p\n6" nail,q\n', ['5" nail', '6" nail']),
        ("a,y\nx,p\nz,q\nTotal,\n", ["x", "z"]),
        ("a,y\ngood,p\npoor,q\ngood,p\naverage,r\n", ["good", "poor", "good", "average"]),
        (
            "a,y\n" + "".join(f"{i}{s},p\n" for i in range(6) for s in "AB"),
            [f"{i}{s}" for i in range(6) for s in "AB"],
        ),
    ],
)
def test_read_rightly(text, expected, write, either_parser):
    rows = rows_of(*id3.read_table(write(text)))
    assert [row[0] for row in rows] == ["a", *expected]


def measurements(odd):
    return "size,y\n" + "".join(
        f"{odd if i == 20 else 10 + i * 1.5},{'pq'[i % 2]}\n" for i in range(30)
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("a,y\n", "header but no rows"),
        ("a,y\nx,\nz,\n", "class column 'y' is empty"),
        ("a,b,a,y\n1,2,3,p\n", "line 1: 2 columns have the duplicate name 'a'"),
        ("a,b,y\nx,p,1\n\nz,0\n", "line 4: this row has 2 cells"),
        ("a,b,y\nx,p,1\nz,q,0,9\n", "line 3: this row has 4 cells"),
        ("From,Ann\na,b,y\nx,p,1\nz,q,0\n", "line 2.*--skip-lines 1"),
        ("A,,B,\na,b,c,y\nx,p,q,1\n", "line 1: column 2 has values but no name"),
        ("a b y\nx p 1\nz q 0\n", "one column.*--delimiter space"),
        ("sun,hot,no\nsun,cold,yes\nrain,hot,no\n", "looks like data.*--no-header"),
        ("5.1,3.5,rare\n4.9,3.0,a\n4.7,3.2,b\n", "looks like data.*--no-header"),
        ('a,y\nx,"p\nz,q\nw,p\n', "line 2: a quote"),
        ('a,y\nx,"p\nz,q\nw,"p\nv,q\n', "line 2: a quote"),
        ("a,y\nYes,p\nYes,q\nyes,q\n", "line 4: 'yes' and 'Yes'.*--case fold"),
        ("a,y\nx,1\nz,1\nz,1.0\n", "line 4: '1.0' and '1'"),
        ("a,y\nx,p\na,y\nz,q\nx,q\n", "line 3: this row repeats the header"),
        ("h,y\ncm,type\n150,p\n170,q\n190,p\n", "line 2.*units"),
        ("a,h,y\nx,150,p\nz,170,q\nx,190,p\nTotal,510,3\n", "line 5.*totals"),
        (measurements("unknown"), "line 22.*'unknown'.*--numeric"),
        (measurements("12 kg"), "line 22.*'12 kg'"),
        (measurements('"12,5"'), "line 22.*'12,5'"),
        ("a,y\n" + "".join(f"{i} kg,p\n" for i in range(30)), "line 2.*'0 kg'"),
        ("a,y\n" + "".join(f"({i}),p\n{i},q\n" for i in range(9)), r"line 2.*'\(0\)'"),
        ("a,y\nYes,p\nYes,q\nＹｅｓ,q\n", "line 4.*--case"),
        ('a,b,y\nx,red,p\nTV set,",q\nz,dark red,p\nw,",q\n', "line 3.*line 5.*ditto"),
        ('a,y\r\nx,p\r\nz,"\r\nw x,"\r\nv,q\r\n', "line 3.*line 4.*ditto"),
        ('a;b;y\nx;"big;p\nz;small;q\nw;24";p\n', "line 2.*line 4.*stray"),
        ("Survey, 2024\nsize,y\nbig,p\nsmall,q\nbig,p\nsmall,q\n", "line 2.*--skip-lines"),
        ("a\ty\n1.200\tp\n85\tq\n", "line 2.*--decimal"),
        (measurements("05"), "line 22.*'05'"),
        ("a,y\n" + "".join(f"${i}.50,p\n" for i in range(6)), "line 2.*measurements"),
        ("D1,sun,hot,no\nD2,sun,mild,yes\nD3,rain,cool,no\n", "looks like data"),
        ("a;y\n1.200;p\n950;q\n", "line 2.*--decimal"),
        ("a,y\n2024-01-02,p\n2024-01-03,q\n3/1/2024,p\n", "line 4.*dates"),
        (b"a,y\n" + "é,p\n".encode() * 30_000 + b"\xe9,q\n", "line 30002.*--encoding"),
        (gzip.compress(b"a,y\n" + b"x,p\n" * 100)[:-12], "damaged gzip"),
        (b"PAR1 and no more", "damaged Parquet"),
        (b"PK\x03\x04 and no more", "not a workbook"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        ("a,y\n" + "x" * (limits.CELL_CHARACTERS + 1) + ",p\n", "limit"),
        ("a,y\n" + "x" * 2 * limits.CELL_CHARACTERS + ",p\n", "line 2.*limit"),
        ("c," * (limits.COLUMNS + 1) + "y\n", "limit"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_stops_with_the_cause(text, message, write, either_parser):
    with pytest.raises(id3.InputError, match=message):
        id3.read_table(write(text))


@pytest.mark.parametrize(
    ("cell", "options"),
    [("Hi, Ann\nbye", {}), ("1,000 won\ncall", {}), ("a,b\nc", {"header": True})],
)
def test_a_cell_of_several_lines_is_not_taken_for_rows(cell, options, write, either_parser):
    X, _ = id3.read_table(write(f'text,y\n"{cell}",p\nz,q\n'), **options)
    assert X["text"].tolist() == [cell, "z"]


def test_a_pasted_markdown_table(write):
    table = write("```\n| a | y |\n|:---|---|\n| x | p |\n| z | q |\n```\n")
    assert rows_of(*id3.read_table(table)) == [["a", "y"], ["x", "p"], ["z", "q"]]


def test_the_cures_work(write):
    def first_column(text, **options):
        return [row[0] for row in rows_of(*id3.read_table(write(text), **options))[1:]]

    assert first_column("a,y\nYes,p\nYes,q\nyes,q\n", case="fold") == ["Yes"] * 3
    assert first_column("a,y\nAa,p\naa,q\n", case="keep") == ["Aa", "aa"]
    assert first_column(measurements("unknown"), numeric=["size"])[19:21] == [38.5, None]
    assert first_column(measurements("unknown"), categorical=["size"])[19:21] == ["38.5", "unknown"]
    assert first_column("a,y\n(12),p\n30-,q\n5,p\n", numeric=["a"]) == [-12, -30, 5]
    assert first_column("a;y\n1.200;p\n950;q\n", decimal=",") == [1200, 950]
    assert first_column("From,Ann\na,b,y\nx,p,1\n", skip_lines=1) == ["x"]
    assert first_column("a  b y\nx  p 1\n", delimiter="space") == ["x"]
    assert first_column("sun,no\nsun,no\n", header=False) == ["sun", "sun"]
    assert first_column("a,y\né,p\n".encode("cp850"), encoding="cp850") == ["é"]


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("não há", "utf-8"),
        ("não", "cp1252"),
        ("20°", "cp1252"),
        ("café", "cp1252"),
        ("нет", "cp1251"),
        ("晴天", "gbk"),
    ],
)
def test_one_accent_far_down_a_file(word, encoding, write):
    text = "a,y\n" + "plain,p\n" * 20_000 + f"{word},q\n"
    assert id3.read_table(write(text.encode(encoding)))[0]["a"].iloc[-1] == word


def test_prediction_forgives_spelling(cli, write, either_parser):
    write(
        "Size,Colour,Stars,Open,y\n1.5,Red,1,TRUE,a\n9.5,Red,1,TRUE,b\n1.5,Blue,1,TRUE,c\n1.5,Red,5more,TRUE,d\n1.5,Red,1,FALSE,e\n"
    )
    cli("fit", "table.csv", "-o", "model.json")
    write(
        "note;open;STARS;colour;size\nx;true;1.0;red;1,25\nx;True;1;RED;8,5\nx;false;1;Red;1\n",
        "new.csv",
    )
    result = cli("predict", "model.json", "new.csv")
    assert (result.predictions(), result.err) == ([*"abe"], "")
    assert result.rows()[0] == {
        "note": "x",
        "open": "true",
        "STARS": "1.0",
        "colour": "red",
        "size": "1,25",
        "prediction": "a",
    }
    model = id3.load("model.json")
    assert model.predict(id3.read_examples("new.csv", model)).tolist() == [*"abe"]
    assert model.predict(pd.read_csv("table.csv").iloc[:, :-1]).tolist() == [*"abcde"]


def test_case_is_not_guessed_between_two_matches(cli, write):
    cli("fit", write("g,y\nAa,p\naa,q\nbb,r\nbb,r\n"), "--case", "keep", "-o", "model.json")
    result = cli("predict", "model.json", write("g\nAa\naa\nAA\n"))
    assert result.predictions() == [*"pqr"]
    assert "1 row stopped early" in result.err


def test_a_model_from_python_serves_files(cli, write):
    X = pd.DataFrame({"on": [True, False, True], "n": [1.0, 1.0, 2.0], "word": [" a", " a", " a"]})
    id3.save(id3.ID3Classifier().fit(X, [7, 8, 9]), "model.json")
    assert cli(
        "predict", "model.json", write("n,on\n1,TRUE\n1.0,false\n2,True\n")
    ).predictions() == [*"789"]


def test_a_unit_dropped_in_training_is_dropped_in_prediction(cli, write):
    cli("fit", write("w,y\n5 kg,a\n7 kg,a\n90 kg,b\n"), "--numeric", "w", "-o", "model.json")
    result = cli("predict", "model.json", write("w\n80 kg\n80 lb\n80\n"))
    assert result.predictions() == [*"bab"]
    assert "1 row stopped early" in result.err
    assert "took 80 to be in 'kg'" in result.err
    assert "took 9 to be in 'kg'" in cli("predict", "model.json", "w=9").err
    assert cli("predict", "model.json", "w=9kg").err == ""
    assert "took 9" in id3.read_examples(write("w\n9\n"), id3.load("model.json")).attrs["notes"][0]


def test_a_sheets_percentages_are_not_taken_for_small_ones(cli, write, tmp_path):
    table = write("off,y\n5%,n\n10%,n\n30%,y\n47%,y\n")
    assert "numeric, in %" in cli("fit", table, "--numeric", "off", "-o", "model.json").out
    pd.DataFrame({"off": [0.47, 0.05, 0, 1.2]}).to_excel(tmp_path / "new.xlsx", index=False)
    assert "0.47% or 47%" in cli("predict", "model.json", "new.xlsx", status=2).err
    assert cli("predict", "model.json", write("off\n47\n0.5\n0.5%\n")).predictions() == [*"ynn"]


def test_the_careful_reader_takes_over_mid_stream(cli, write, tennis_file, monkeypatch):
    monkeypatch.setattr(tuning, "arrow_block_bytes", 0)
    lines = [f"{i},Sunny,High,Weak" + "," * (i == 15_000) for i in range(20_000)]
    result = cli("predict", tennis_file, write("n,Outlook,Humidity,Wind\n" + "\n".join(lines)))
    assert [row[0] for row in csv.reader(io.StringIO(result.out))][1:] == list(
        map(str, range(20_000))
    )


@pytest.mark.parametrize(
    ("training", "new"),
    [
        ('n,y\n900,low\n"1,000",low\n"2,500",high\n', 'n\n"2,500"\n'),
        ("n;y\n900,5;low\n1.000,5;low\n2.500;high\n", "N\n2.500\n"),
        ("n;y\n900,5;low\n1.000,5;low\n2.500;high\n", "n;other\n2.500;x\n"),
        ("n;y\n900,5;low\n1.000,5;low\n2.500;high\n", "N\n2500,5\n"),
    ],
)
def test_numbers_are_read_as_they_were_in_training(training, new, cli, write):
    cli("fit", write(training), "-o", "model.json")
    assert cli("predict", "model.json", write(new)).predictions() == ["high"]


def test_empty_rows_are_never_dropped_unannounced(cli, write, either_parser):
    cli("fit", write("n,y\n1.5,a\n,b\n"), "-o", "model.json")
    assert cli("predict", "model.json", write('n\n1\n""\n\n1\n')).predictions() == [*"aba"]
    assert "all empty" in cli("predict", "model.json", write("n,m\n1,1\n,\n1,1\n")).err


def test_a_pandas_index_is_neither_attribute_nor_class(cli):
    table = pd.read_csv(TENNIS).sample(frac=1, random_state=0)
    table.to_csv("shuffled.csv")
    table.set_index("Wind").to_parquet("indexed.parquet")
    assert cli("fit", "shuffled.csv", "--format", "json").json()["left_out"] == ["column1"]
    for engine in "memory", "duckdb":
        fit = cli("fit", "indexed.parquet", "--engine", engine, "--format", "json").json()
        assert (fit["target"], fit["leaves"]) == ("Play", 5)


def test_a_sheet_as_people_lay_it_out(tmp_path):
    book = openpyxl.Workbook()
    rows = [
        ["A title"],
        [],
        ["o", "v", "w", "y"],
        ["Sunny", 1.125, "1,5", 0],
        [None, 2.375, "2,5", 1],
    ]
    for row in rows:
        book.active.append([None, *row])
    book.active.merge_cells("B4:B5")
    book.save(tmp_path / "book.xlsx")
    read = rows_of(*id3.read_table(tmp_path / "book.xlsx"))
    assert read[1:] == [["Sunny", 1.125, 1.5, 0], ["Sunny", 2.375, 2.5, 1]]
    for i in range(20):
        book.active.append([None, "Rain", "dunno" if i == 9 else i + 0.5, "1,5", 0])
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(id3.InputError, match=r"row 15.*'dunno'"):
        id3.read_table(tmp_path / "book.xlsx")
