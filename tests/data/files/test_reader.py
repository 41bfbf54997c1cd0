"""Reading delimited text and workbooks: encodings, delimiters, headers and unusual rows."""

import csv
import datetime
import gzip
import inspect
import io
import random
import sys
import unicodedata

import openpyxl
import pandas as pd
import pytest

import id3
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.notes import RoutineNote
from id3.data.files.opening import open_table
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.data.files.text import TextFile
from id3.data.files.training_table import read_training_table
from id3.support import limits
from id3.support.tuning import tuning
from tests.helpers import TENNIS, seeds

SCRIPTS = {
    "utf-8": ["größer", "тёплая", "晴天", "naïve 🙂"],
    "utf-8-sig": ["größer", "тёплая", "晴天", "naïve"],
    "utf-16": ["größer", "тёплая", "晴天", "naïve"],
    "cp1252": ["não há", "ensolarado à tarde", "média", "avião"],
    "cp1251": ["солнечно", "пасмурно", "дождливая погода", "ветер"],
    "gbk": ["晴天", "多云的天气", "下雨", "温度很高"],
}
TRICKY = ["a,b", "c;d", 'say "x"', "two\nlines", "NA", "None", "TRUE", "007", "e|f", "it's", None]


def rows_of(X, y):
    """Return X and y as a list of rows, with the column names first."""
    table = X.assign(**{y.name: y}).astype(object)
    return [list(table.columns), *table.where(table.notna(), None).to_numpy().tolist()]


def random_rows(rng, words):
    """Return a generated table as a list of rows, with the column names first."""
    pools = [
        words,
        [*rng.sample(TRICKY, 3), "plain"],
        [1, 2, 3],
        [-0.25, 1.5, 20.75, 1234.5, 7.0, 0.125, None],
    ]
    pools = [*rng.sample(pools, rng.randint(1, 4)), words[:2]]
    names = [f"{words[i % 4]} {i}" for i in range(len(pools))]
    return [
        names,
        *([rng.choice(pool) for pool in pools] for _ in range(rng.randint(25, 60))),
    ]


def as_text_in_random_dialect(rows, rng, encoding):
    """Return the bytes of a delimited file, with a random delimiter, quoting and line ending."""
    delimiter, ending = rng.choice(",;\t|"), rng.choice(["\n", "\r\n", "\r"])
    pad, trailing = rng.choice(["", "", " "]), rng.choice(["", "", delimiter])
    quote_all, mark = rng.random() < 0.3, rng.choice(".,") if delimiter == ";" else "."

    def cell(value):
        text = "" if value is None else str(value)
        text = text.replace(".", mark) if isinstance(value, float) else text
        needs_quotes = quote_all or any(each in text for each in (delimiter, '"', "\n"))
        return pad + ('"' + text.replace('"', '""') + '"' if needs_quotes else text) + pad

    lines = [delimiter.join(map(cell, row)) + trailing for row in rows]
    if rng.random() < 0.4:
        lines.insert(
            rng.randrange(len(lines)), rng.choice(["", "  ", delimiter * (len(rows[0]) - 1)])
        )
    text = ending.join(lines) + rng.choice(["", ending, ending * 3])
    if encoding.startswith("utf") and rng.random() < 0.3:
        text = unicodedata.normalize("NFD", text)
    return gzip.compress(text.encode(encoding)) if rng.random() < 0.2 else text.encode(encoding)


@pytest.mark.parametrize("seed", seeds(8, 150))
def test_delimited_text_round_trips_with_any_encoding_and_dialect(seed, write, either_parser):
    rng = random.Random(seed)
    encoding = rng.choice(list(SCRIPTS))
    rows = random_rows(rng, SCRIPTS[encoding])
    assert rows_of(*id3.read_table(write(as_text_in_random_dialect(rows, rng, encoding)))) == rows


@pytest.mark.parametrize("seed", seeds(3, 10))
def test_workbooks_and_parquet_round_trip(seed, tmp_path):
    rows = random_rows(random.Random(seed), SCRIPTS["utf-8"])
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    frame.to_excel(tmp_path / "t.xlsx", index=False, startrow=seed % 3, startcol=seed % 2)
    frame.set_axis(range(0, 2 * len(frame), 2)[::-1]).to_parquet(tmp_path / "t.parquet", index=True)
    for name in "t.xlsx", "t.parquet":
        assert rows_of(*id3.read_table(tmp_path / name)) == rows


def test_sheets_are_chosen_by_name_or_number(cli, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    for row in ["day", "ok", "y"], [datetime.date(2024, 1, 2), True, 0.1 + 0.2 - 0.3 + 1]:
        (book["Data"] if "Data" in book else book.create_sheet("Data")).append(row)
    book.save(tmp_path / "book.xlsx")
    assert rows_of(*id3.read_table("book.xlsx", sheet="Data"))[1] == [
        pd.Timestamp("2024-01-02"),
        "TRUE",
        1,
    ]
    assert "--sheet" in cli("fit", "book.xlsx", status=2).err
    assert "Did you mean 'Data'" in cli("fit", "book.xlsx", "--sheet", "Dta", status=2).err
    book["Data"]["XFD1000000"] = "stray"
    book.save(tmp_path / "book.xlsx")
    assert "XFD1000000" in cli("fit", "book.xlsx", "--sheet", "2", status=2).err


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Survey of 2024\n\na,b,y\nx,p,1\nz,q,0\n", ["x", "z"]),
        ("Survey;;\na;b;y\nx;p;1\nz;q;0\n", ["x", "z"]),
        ("sep=;\na;y\nx,x;1\nz,z;0\n", ["x,x", "z,z"]),
        ("a,y\nx,1,\nz,0\n", ["x", "z"]),
        ("a,,y,\nx,,1,\nz,,0,\n", ["x", "z"]),
        ('a,y\n5" nail,p\n6" nail,q\n', ['5" nail', '6" nail']),
        ("a,y\nx,p\nz,q\nTotal,\n", ["x", "z"]),
        ("a,y\ngood,p\npoor,q\ngood,p\naverage,r\n", ["good", "poor", "good", "average"]),
    ],
)
def test_titles_padding_and_inch_marks_do_not_change_the_rows(text, expected, write, either_parser):
    rows = rows_of(*id3.read_table(write(text)))
    assert [row[0] for row in rows] == ["a", *expected]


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
        ("From,Ann\na,b,y\nx,p,1\nz,q,0\n", "line 2.*skip_lines=1"),
        ("A,,B,\na,b,c,y\nx,p,q,1\n", "line 1: column 2 has values but no name"),
        ("a b y\nx p 1\nz q 0\n", "one column.*delimiter.*space"),
        ("sun,hot,no\nsun,cold,yes\nrain,hot,no\n", "looks like data.*header=False"),
        ("5.1,3.5,rare\n4.9,3.0,a\n4.7,3.2,b\n", "looks like data.*header=False"),
        ('a,y\nx,"p\nz,q\nw,p\n', "line 2: a quote"),
        ('a,y\nx,"p\nz,q\nw,"p\nv,q\n', "line 2: a quote"),
        ("a,y\nx,p\na,y\nz,q\nx,q\n", "line 3: this row repeats the header"),
        ("h,y\ncm,type\n150,p\n170,q\n190,p\n", "line 2.*units"),
        ("a,h,y\nx,150,p\nz,170,q\nx,190,p\nTotal,510,3\n", "line 5.*totals"),
        ('a,b,y\nx,red,p\nTV set,",q\nz,dark red,p\nw,",q\n', "line 3.*line 5.*ditto"),
        ('a,y\r\nx,p\r\nz,"\r\nw x,"\r\nv,q\r\n', "line 3.*line 4.*ditto"),
        ('a;b;y\nx;"big;p\nz;small;q\nw;24";p\n', "line 2.*line 4.*stray"),
        ("Survey, 2024\nsize,y\nbig,p\nsmall,q\nbig,p\nsmall,q\n", "line 2.*skip_lines"),
        ("D1,sun,hot,no\nD2,sun,mild,yes\nD3,rain,cool,no\n", "looks like data"),
        (b"a,y\n" + ("é" * 25 + ",p\n").encode() * 3000 + b"\xe9,q\n", "line 3002.*encoding"),
        (gzip.compress(b"a,y\n" + b"x,p\n" * 100, mtime=0)[:-12], "damaged gzip"),
        (b"PAR1 and no more", "damaged Parquet"),
        (b"PK\x03\x04 and no more", "damaged zip file or workbook"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        ("a,y\n" + "x" * (limits.CELL_CHARACTERS + 1) + ",p\n", "limit"),
        ("a,y\n" + "x" * 2 * limits.CELL_CHARACTERS + ",p\n", "line 2.*limit"),
        ("c," * (limits.COLUMNS + 1) + "y\n", "limit"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_unreadable_text_raises_an_error_that_names_the_cause(text, message, write, either_parser):
    with pytest.raises(id3.InputError, match=message):
        id3.read_table(write(text))


@pytest.mark.parametrize(
    ("cell", "options"),
    [("Hi, Ann\nbye", {}), ("1,000 won\ncall", {}), ("a,b\nc", {"header": True})],
)
def test_a_cell_of_several_lines_is_not_taken_for_rows(cell, options, write, either_parser):
    X, _ = id3.read_table(write(f'text,y\n"{cell}",p\nz,q\n'), **options)
    assert X["text"].tolist() == [cell, "z"]


def test_a_markdown_table_is_read(write):
    table = write("```\n| a | y |\n|:---|---|\n| x | p |\n| z | q |\n```\n")
    assert rows_of(*id3.read_table(table)) == [["a", "y"], ["x", "p"], ["z", "q"]]


def test_reading_options_make_unusual_files_readable(write):
    def first_column(text, **options):
        return [row[0] for row in rows_of(*id3.read_table(write(text), **options))[1:]]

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
def test_the_encoding_is_detected_from_one_late_non_ascii_word(word, encoding, write):
    text = "a,y\n" + ("plain" * 20 + ",p\n") * 700 + f"{word},q\n"
    assert id3.read_table(write(text.encode(encoding)))[0]["a"].iloc[-1] == word


def test_no_rows_are_lost_when_the_python_reader_takes_over_from_pyarrow(
    cli, write, tennis_file, monkeypatch
):
    monkeypatch.setattr(tuning, "arrow_block_bytes", 0)
    lines = [f"{i},Sunny,High,Weak" + "," * (i == 15_000) for i in range(20_000)]
    result = cli("predict", tennis_file, write("n,Outlook,Humidity,Wind\n" + "\n".join(lines)))
    assert [row[0] for row in csv.reader(io.StringIO(result.out))][1:] == list(
        map(str, range(20_000))
    )


def test_empty_rows_are_kept_or_reported(cli, write, either_parser):
    cli("fit", write("n,y\n1.5,a\n,b\n"), "-o", "model.json")
    assert cli("predict", "model.json", write('n\n1\n""\n\n1\n')).predictions() == [*"abba"]
    assert "all empty" in cli("predict", "model.json", write("n,m\n1,1\n,\n1,1\n")).err


def test_a_pandas_index_is_neither_attribute_nor_class(cli):
    table = pd.read_csv(TENNIS).sample(frac=1, random_state=0)
    table.to_csv("shuffled.csv")
    table.set_index("Wind").to_parquet("indexed.parquet")
    assert cli("fit", "shuffled.csv", "--format", "json").json()["left_out"] == ["column1"]
    for route in [], ["--memory-limit", "1GB"]:
        fit = cli("fit", "indexed.parquet", *route, "--format", "json").json()
        assert (fit["target"], fit["leaves"]) == ("Play", 5)


def test_a_sheet_with_a_title_a_margin_and_merged_cells_is_read(tmp_path):
    book = openpyxl.Workbook()
    rows = [
        ["A title"],
        [],
        ["o", "v", "w", "y"],
        ["Sunny", 1.125, "p", 0],
        [None, 2.375, "q", 1],
    ]
    for row in rows:
        book.active.append([None, *row])
    book.active.merge_cells("B4:B5")
    book.save(tmp_path / "book.xlsx")
    read = rows_of(*id3.read_table(tmp_path / "book.xlsx"))
    assert read[1:] == [["Sunny", 1.125, "p", 0], ["Sunny", 2.375, "q", 1]]


@pytest.mark.parametrize("line", ["{},a,p", "{},café,p", '"{}";q', "north,{},Sunny"])
@pytest.mark.parametrize("cell", ["£11", "£1200.50", "¥500", "5 €", "20°C", "3 m³", "5 µg", "½"])
def test_currency_and_unit_symbols_in_windows_1252_are_decoded(line, cell):
    if "café" in line and "£" not in cell:
        line = line.replace("café", "São Paulo")
    text = f"{line.format(cell)}\r\n" * 9
    assert "".join(TextFile.of(Source.of_bytes("t", text.encode("cp1252")), None).lines()) == text


def test_polish_in_windows_1250_is_decoded(write):
    X, _ = id3.read_table(write("a,y\nŁódź,duża\nGdańsk,słaba\n".encode("cp1250")))
    assert X["a"].tolist() == ["Łódź", "Gdańsk"]


@pytest.mark.parametrize(
    "text",
    [
        "Sunny,Hot,High,Weak,No\nOvercast,Hot,High,Weak,Yes\nRain,Mild,High,Weak,Yes\n",
        "red,round,apple\nyellow,long,banana\ngreen,round,pear\nred,small,cherry\n",
        "sun,hot,no\nrain,cold,yes\nfog,mild,yes\n",
        "1,2,3,win\n4,2,9,lose\n7,8,1,win\n",
        "25,low,reject\n40,high,accept\n31,mid,accept\n",
        "D1,2024-01-05,early\nD2,2024-02-11,late\nD3,2024-03-02,late\n",
        ",hot,no\nsun,hot,yes\nrain,cool,no\n",
    ],
)
def test_a_small_table_does_not_lose_its_first_row(text, write):
    with pytest.raises(id3.InputError, match=r"looks like data.*header=False"):
        id3.read_table(write(text))
    assert len(id3.read_table(write(text), header=False)[1]) == text.count("\n")


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c\na,b,u\nb,a,v\nc,c,u\na,c,v\n",
        "town,2019,2020,2021,y\nAyr,1,5,2,p\nEly,4,2,8,q\nRye,3,3,1,p\n",
        "0,1,2\n1.5,u,p\n2.5,v,q\n0.5,u,p\n",
        "No,smoker,y\n1,smoker,p\n2,never,q\n3,smoker,p\n4,never,q\n",
        "text,spam\n" + "".join(f"{chr(0x4E00 + i)},{['spam', 'ham'][i % 2]}\n" for i in range(90)),
    ],
    ids=lambda text: text[:9],
)
def test_a_header_is_accepted_when_some_names_look_like_values(text, write):
    assert len(id3.read_table(write(text))[1]) == text.count("\n") - 1


def test_an_unnamed_column_needs_a_choice_or_gets_a_note(cli, write, either_parser):
    rows = "u,p,p\nv,q,q\n" * 3
    assert "--ignore column3" in cli("fit", write("a,y,\n" + rows), status=2).err
    for option, target in ("--ignore", "y"), ("--target", "column3"):
        fit = cli("fit", "table.csv", option, "column3", "--format", "json").json()
        assert fit["target"] == target
    late = write("a,y,\n" + "u,p,\nv,q,\n" * 40 + "u,p,see Ann\n")
    assert "'see Ann' in line 82" in cli("fit", late).err


def test_text_needs_no_pyarrow(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.setitem(sys.modules, "id3.data.files.arrow_csv", None)
    source = Source.of_bytes("t", b"a;y\n" + b"1,5;plain and long\n" * 11_000)
    assert open_table(source, ReadOptions()).read()[0].cells() == ["1,5"] * 11_000
    with pytest.raises(id3.InputError, match=r"Parquet.*id3 serve"):
        open_table(Source.of_bytes("t", b"PAR1"), ReadOptions())


def test_every_reading_option_is_a_parameter_of_read_table_with_the_same_default():
    parameters = inspect.signature(id3.read_table).parameters
    for name, setting in ReadOptions.declared().items():
        assert parameters[name].default == setting.default


def test_only_the_note_about_the_default_class_column_is_routine():
    source = Source.of_bytes("t", b"Survey\nsize,hue,y\nbig,red,p\nwee,tan,q\nbig,tan,\n")
    notes = read_training_table(source, ColumnChoices(), ReadOptions()).notes
    assert [isinstance(note, RoutineNote) for note in notes] == [False, True, False]
    assert notes[1].startswith("Took the last column, 'y', as the class.")
