"""Each format gives the table that a clean CSV file gives, or a message whose suggestion works."""

import gzip
import io
import json
import random
import re
import uuid
import zipfile
from decimal import Decimal
from xml.sax.saxutils import escape

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.styles import Font

import id3
from id3.data.files.opening import open_table
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.support.errors import Suggestion
from tests.helpers import DATASETS, TENNIS, seeds

WORDS = ["clay", "sandy loam", "it's", "a,b", "größer", "50%", "{x}", "@data", 'say "x"']
PLAY = [line.split(",") for line in TENNIS.read_text().splitlines()]


def opened(data, known_names=(), **options):
    """Return text or bytes opened as a TableFile."""
    data = data.encode() if isinstance(data, str) else data
    return open_table(Source.of_bytes("t", data), ReadOptions(**options), known_names)


def cells(data, **options):
    """Read text or bytes as a table, and return its rows with the column names first."""
    table = opened(data, **options)
    return [table.names, *map(list, zip(*(column.cells() for column in table.read())))]


def as_json(rows, lines=False):
    """Return the rows as JSON records, or as JSON Lines."""
    records = [dict(zip(rows[0], row)) for row in rows[1:]]
    return "\r\n".join(map(json.dumps, records)) if lines else json.dumps(records, indent=1)


def as_arff(rows):
    """Return the rows as the text of an ARFF file."""

    def word(cell):
        if isinstance(cell, str):
            return "'" + cell.replace("'", "\\'") + "'"
        return "?" if cell is None else str(cell)

    lines = ["% generated", "@RELATION a table", ""]
    for name, *column in zip(*rows):
        values = sorted({word(cell) for cell in column if isinstance(cell, str)})
        lines.append(
            f"@attribute\t{word(name)} " + (f"{{{', '.join(values)}}}" if values else "REAL")
        )
    return "\n".join([*lines, "@data", *(", ".join(map(word, row)) for row in rows[1:]), "% end"])


def as_orange(rows):
    """Return the rows as text with Orange's three-row header."""
    kinds = ["c" if any(isinstance(c, float) for c in column) else "d" for column in zip(*rows)]
    flags = [""] * (len(kinds) - 1) + ["class"]
    table = pd.DataFrame([kinds, flags, *rows[1:]], columns=rows[0])
    return table.to_csv(sep="\t", index=False, na_rep="?")


def as_zip(files):
    """Return the bytes of a zip archive that holds the given files."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def as_ods(rows, more=""):
    """Return the rows as an ods workbook, followed by the XML rows in `more`."""

    def cell(value):
        if isinstance(value, str):
            text = f"<text:p>{escape(value)}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        number = f'office:value-type="float" office:value="{value}"'
        return f"<table:table-cell {'' if value is None else number}/>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    sheet = f'<table:table table:name="S">{body}{more}</table:table>'
    return as_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f"{sheet}</office:spreadsheet></office:body></office:document-content>",
        }
    )


def as_xlsx(rows, change=lambda book: None, **more):
    """Return the rows as an xlsx workbook. `more` gives extra cells by their address."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for address, value in more.items():
        book.active[address] = value
    change(book)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def as_parquet(rows):
    """Return the rows as the bytes of a Parquet file."""
    return pd.DataFrame(rows[1:], columns=rows[0]).to_parquet()


FORMS = {
    "json": as_json,
    "json lines": lambda rows: as_json(rows, lines=True),
    "wrapped json": lambda rows: f'{{"count": 1, "data": {as_json(rows)}}}',
    "pasted json": lambda rows: f"```json\n// plants\n{as_json(rows)}\n```\n",
    "json in UTF-16": lambda rows: as_json(rows).encode("utf-16"),
    "arff": as_arff,
    "gzipped arff": lambda rows: gzip.compress(as_arff(rows).encode()),
    "orange": as_orange,
    "ods": as_ods,
    "zipped xlsx": lambda rows: as_zip({"t.xlsx": as_xlsx(rows)}),
    "zipped parquet": lambda rows: as_zip({"t.parquet": as_parquet(rows)}),
    "zip with clutter": lambda rows: as_zip(
        {"d/": "", "d/t.json": as_json(rows), "__MACOSX/d/._t": "x", "d/README.txt": "Hello"}
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("seed", seeds(1, 8))
def test_every_format_round_trips(seed, form):
    rng = random.Random(seed)
    pools = [[*rng.sample(WORDS, 4), None], [-0.25, 1.5, 1200.125, None], ["yes", "no"]]
    rows = [rng.sample(WORDS, 3), *([rng.choice(p) for p in pools] for _ in range(30))]
    assert cells(FORMS[form](rows)) == rows


def test_arff_declares_its_columns():
    head = "@relation r\n@attribute n {1,2}\n@attribute d date 'yyyy-MM-dd'\n@attribute i integer\n"
    text = head + "@attribute y{p,q}\n@data\n2,2024-01-02,1.5,q\n{1 2024-01-03}\n"
    assert cells(text)[1:] == [["2", "2024-01-02", 1.5, "q"], ["1", "2024-01-03", 0, "p"]]
    assert (opened(text).declared["nominal"], opened(text).declared["numeric"]) == ([*"ny"], ["i"])


def test_declared_categories_are_not_cut_at_thresholds(cli, write):
    codes = [str(10 * i) for i in range(1, 31)]
    rows = [["code", "y"], *([code, "pq"[i > 14]] for i, code in enumerate(codes) for _ in "abc")]
    for form in as_arff, as_orange:
        assert cli("fit", write(form(rows)), "--format", "json").json()["leaves"] == 30


def test_orange_roles_choose_the_class_and_the_ignored_columns(cli, write):
    text = "y\tname\tsoil\tn\nyes no\tstring\td\tc\nclass\tmeta\t\tignore\n"
    text += "yes\tAnn\tsand\t1.50\nno\tBo\tclay\t?\n" * 2
    X, y = id3.read_table(write(text))
    assert (list(X), y.name, X["soil"][0], y[0]) == (["soil"], "y", "sand", "yes")
    assert "'name', 'n'" in cli("fit", write(text), "-o", "model.json").err
    lines = cli("predict", "model.json", "table.csv").out.splitlines()
    assert lines[:2] == ["y,name,soil,n,prediction", "yes,Ann,sand,1.50,yes"]


@pytest.mark.parametrize(
    "declared", ["d\td\n\t", "\t\n\tclass", "\ndiscrete\tdiscrete\n\n\tclass", "d\tdiscrete\n"]
)
def test_orange_header_rows_may_be_empty(declared):
    assert cells(f"a\ty\n{declared}\nx\tp\nz\tq\n") == [["a", "y"], ["x", "p"], ["z", "q"]]


def test_letters_are_not_taken_for_oranges_types():
    assert len(cells("a\tb\ty\nd\tc\td\nc\tm\tc\ns\tt\td\n")) == 4


def test_json_records_may_have_different_and_nested_keys():
    text = '{"a": 1, "y": true}\n{"a": 2, "at": {"town": "X"}, "y": false}\n'
    assert cells(text) == [["a", "at.town", "y"], [1, None, "true"], [2, "X", "false"]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('[{"a": 1},\n{"a": }]', "line 2, column 7 is not valid JSON"),
        ('{"a": {"0": 1}, "y": {"0": 2}}', 'orient="records"'),
        ("[[1, 2], [3, 4]]", "not records"),
        ('[{"a": "\\ud83d", "y": 1}]', "half a character"),
        ('[{"\\udc00": 1, "y": 1}]', "half a character"),
        (b"$FL2@(#) SPSS DATA FILE\0\0", "an SPSS file.*as CSV"),
        (b"<stata_dta><header><release>118", "a Stata file.*as CSV"),
        (b"r\x02\x01\0\x03\0", "a Stata file"),
        ("@relation r\n@attribute d date d/M/yyyy\n@data\n1/13/2024\n", "line 4.*'d'.*pattern"),
        ("a\ty\nu v\td\n\tclass\nu\tp\nw\tq\n", "line 5: 'w' in column 'a'.*does not list"),
        (as_xlsx(PLAY, B3="=1+1"), "'Temperature' holds formulas.*B3"),
        ("[" * 150_000, "nested too deeply"),
        ("@relation r\n@attribute a {p,q}\n@data\np\nz\n", "line 5: 'z'.*does not list"),
        ("@relation r\n@attribute a {p,q}\n@data\np,q\n", "line 4.*one value for each"),
        ("@relation r\n@attribute a {" + "p," * 99 + "very high}\n@data\n", "line 2.*Quote"),
        (as_zip({"train.csv": "a,y", "test.csv": "a"}), "'train.csv', 'test.csv'.*Unzip"),
        (as_zip({"[Content_Types].xml": "", "word/document.xml": ""}), "not a workbook"),
        (as_xlsx(PLAY, F9="check"), "'check' in F9"),
        (as_xlsx(PLAY, H1="Notes", H2="ask Ann"), "separates the table from the cells H1, H2"),
        (as_xlsx(PLAY, AU1048576=" "), "AU1048576"),
        (as_xlsx([row[:1] for row in PLAY]), "one column, but a table needs"),
        (
            as_ods(
                PLAY,
                '<table:table-row table:number-rows-repeated="999984"/><table:table-row>'
                '<table:table-cell table:number-columns-repeated="26"/>'
                '<table:table-cell office:value-type="float" office:value="1"/></table:table-row>',
            ),
            "AA1000000",
        ),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_an_unreadable_file_raises_an_error_that_names_the_cause(data, message, write):
    with pytest.raises(id3.InputError, match=message) as stop:
        id3.read_table(write(data))
    assert "delimiter" not in str(stop.value)


def test_cells_outside_a_table_are_skipped_with_a_note():
    data = as_xlsx(PLAY, G4="check", H40=3, A90=" ")
    assert cells(data) == PLAY
    assert "G4, H40" in opened(data).notes[0]


def test_the_default_sheet_is_the_first_visible_one():
    def change(book):
        book.create_sheet("Lists", 0).sheet_state = "hidden"
        book["Lists"].append(["a", "b"]), book["Lists"].append(["c", "d"])
        book.create_sheet("Other")["XFD1048576"].font = Font(bold=True)
        book["Sheet"]["XFD1048576"].font = Font(bold=True)
        book.active = 1

    data = as_xlsx(PLAY, change)
    assert cells(data) == cells(data, sheet="1") == PLAY
    assert cells(data, sheet="Lists") == [["a", "b"], ["c", "d"]]


def test_a_merged_ods_cell_gives_its_value_to_every_row():
    cell = '<table:table-cell office:value-type="string" {}><text:p>{}</text:p></table:table-cell>'
    first = cell.format('table:number-rows-spanned="2"', "sun") + cell.format("", "p")
    second = "<table:covered-table-cell/>" + cell.format("", "q")
    more = "".join(f"<table:table-row>{row}</table:table-row>" for row in (first, second))
    assert cells(as_ods([["a", "y"]], more)) == [["a", "y"], ["sun", "p"], ["sun", "q"]]


@pytest.mark.parametrize("count", [4, 400])
def test_parquet_periods_uuids_and_decimals_are_read(count, tmp_path):
    months = pd.PeriodIndex(["2024-01", "2024-02"] * (count // 2), freq="M")
    table = pa.Table.from_pandas(pd.DataFrame({"month": months}))
    table = table.append_column("id", pa.array([uuid.UUID(int=1).bytes] * count, pa.uuid()))
    money = pa.decimal64(9, 2) if int(pa.__version__.split(".")[0]) > 20 else pa.decimal128(9, 2)
    table = table.append_column("price", pa.array([Decimal("1.25")] * count, money))
    pq.write_table(table, tmp_path / "t.parquet")
    assert cells((tmp_path / "t.parquet").read_bytes())[-1] == [
        "2024-02",
        str(uuid.UUID(int=1)),
        1.25,
    ]


@pytest.mark.parametrize(
    ("above", "first_name"),
    [
        ("# made in 2024, by Ann, v2\nsoil,light,y\n", "soil"),
        ("# one; two; three\n#\n// four, five\n\nsoil,light,y\n", "soil"),
        ("# a remark\n" * 100 + "soil,light,y\n", "soil"),
        ("# a remark\n# soil,light,y\n", "# soil"),
        ("#,light,y\n", "#"),
        ("# of beds,light,y\n", "# of beds"),
    ],
    ids=lambda text: text[:12],
)
def test_a_comment_is_not_a_header(above, first_name):
    rows = cells(above + "clay,sun,no\nsand,shade,yes\n" * 2)
    assert (rows[0], len(rows)) == ([first_name, "light", "y"], 5)


@pytest.mark.parametrize("start", seeds(2, 39))
def test_a_table_without_a_header_gets_a_suggestion_that_works(start, write):
    lines = (DATASETS / "churn.csv").read_text().splitlines(keepends=True)[1 + start :]
    with pytest.raises(id3.InputError) as stop:
        id3.read_table(write("".join(lines)))
    assert stop.value.message.suggestions[0] == Suggestion("header", False)
    assert len(id3.read_table(write("".join(lines)), header=False)[1]) == len(lines)


def test_arff_date_patterns_tabs_and_comments_are_read(tmp_path):
    head = "@relation r\n@attribute a date \"yy-MM-dd\"\n@attribute y {p,'5% q'}\n@data\n"
    (path := tmp_path / "t.arff").write_text(head + "18-09-21\tp % early\n22-01-02,'5% q',\n")
    X, y = id3.read_table(path)
    assert X["a"].astype(str).tolist() == ["2018-09-21", "2022-01-02"]
    assert y.tolist() == ["p", "5% q"]


def test_oranges_short_header_marks_the_class(tmp_path):
    (path := tmp_path / "t.tab").write_text("cD#y\tmS#who\tC#a\np\tAl\t1.5\nq\tBo\t2\n")
    X, y = id3.read_table(path)
    assert (X.to_dict("list"), y.name) == ({"a": [1.5, 2]}, "y")


def kinds(cli, *arguments):
    """Fit a table, and return each column's kind by name."""
    cli("fit", *arguments, "-o", "model.json")
    return {c.name: c.kind for c in id3.load("model.json").model_.schema.columns}


def test_declared_types_overrule_inference_but_not_options(cli, write):
    head = """@relation r
    @attribute stars numeric
    @attribute step real
    @attribute digits string
    @attribute day {2024-01-01,2024-01-02}
    @attribute gene {aa,AA,Aa}
    @attribute id integer
    @attribute y {p,q}
    @data
    """
    genes = ["aa", "AA", "Aa"] * 4
    rows = (
        f"{i % 3},{201 + i},{i % 4 * 50},2024-01-0{i % 2 + 1},{genes[i]},{i},{'pq'[i > 5]}\n"
        for i in range(12)
    )
    path = write(head + "".join(rows))
    expected = ["numeric", "numeric", "text", "text", "text", "identifier"]
    assert list(kinds(cli, path).values()) == expected
    chosen = kinds(cli, path, "--categorical", "stars", "--numeric", "digits")
    assert (chosen["stars"], chosen["digits"]) == ("numbered", "numeric")


@pytest.mark.parametrize(
    ("pattern", "cell", "expected"),
    [
        ("M/d/yyyy H:mm", "2/3/2020 1:30", "2020-02-03 01:30:00"),
        ("d MMMM yyyy 'at' h:mm a", "3 February 2020 at 1:30 PM", "2020-02-03 13:30:00"),
        ("yyyy-MM-dd'T'HH:mm:ss.SSS", "2020-02-03T01:02:03.250", "2020-02-03 01:02:03.250000"),
        ("EEE, dd MMM yyyy", "Mon, 03 Feb 2020", "2020-02-03"),
        ("ddMMyyyy", "03022020", "2020-02-03"),
        ("yyyyMMddHHmmZ", "202002030130+0100", "2020-02-03 01:30:00+01:00"),
        ("HHmm", "0130", "01:30:00"),
        ("d MMM yyyy", "3 February 2020", "2020-02-03"),
        ("EEEE d MMMM yyyy", "Mon 3 Feb 2020", "2020-02-03"),
        ("EEE d MMMMM yyyy", "Monday 3 February 2020", "2020-02-03"),
        ("MM.dd.yyyy kk:mm", "02.03.2020 13:30", "2020-02-03 13:30:00"),
        ("MM.dd.yyyy kk:mm", "02.03.2020 24:30", "2020-02-03 00:30:00"),
        ("MM.dd.yyyy K:mm a", "02.03.2020 0:30 PM", "2020-02-03 12:30:00"),
        ("MM.dd.yyyy K:mm a", "02.03.2020 11:30 AM", "2020-02-03 11:30:00"),
        ("MM.dd.yyyy HH:mm z", "02.03.2020 00:00 PST", "2020-02-03 00:00:00 PST"),
        ("MM.dd.yyyy HH:mm Z", "02.03.2020 01:30 IST", "2020-02-03 01:30:00 IST"),
        ("dd MMM yyyy HH:mm z", "03 OCT 2020 01:30 CET", "2020-10-03 01:30:00 CET"),
        ("MM.dd.yyyy HH:mm z", "02.03.2020 01:30 GMT+09:00", "2020-02-03 01:30:00+09:00"),
        ("HH:mm z", "01:30 +0100", "01:30:00+01:00"),
        ("yyyy'%'MM''dd", "2020%02'03", "2020-02-03"),
    ],
)
def test_java_date_patterns_are_understood(pattern, cell, expected):
    text = f'@relation r\n@attribute d date "{pattern}"\n@data\n"{cell}"\n'
    assert cells(text)[1] == [expected]


@pytest.mark.parametrize(
    "head",
    [
        "y\tn\tstars\tsoil\nd\tc\tc\td\nc\tw\t\t\n",
        "y\tn\tstars\tsoil\np q\tcontinuous\tc\tsandy\\ loam clay\nclass\tweight\tunit=star\t\n",
        "cD#y\twC#n\tC#stars\tsoil\n",
    ],
)
def test_orange_weights_types_and_value_lists_are_applied(head, cli, write):
    path = write(head + "p\t3\t1\tsandy loam\nq\t4\t2\tclay\n" * 2)
    assert kinds(cli, path, "--validation", path) == {"stars": "numeric", "soil": "text"}
    assert cli("fit", path, "--format", "json").json()["rows"] == 14
    assert cli("fit", path, "--ignore", "n", "--format", "json").json()["rows"] == 4


def test_the_last_of_oranges_several_classes_is_learned(write):
    path = write("a\tu\tv\nd\td\td\n\tmulticlass\tmulticlass\nx\tp\tr\nz\tq\ts\n")
    X, y = id3.read_table(path)
    assert (list(X), y.tolist()) == (["a"], ["r", "s"])


def test_orange_value_lists_without_roles_must_match_the_data():
    assert cells("a\ty\nu v\tp q\n\t\nu\tp\nv\tq\n")[1:] == [["u", "p"], ["v", "q"]]
    assert len(cells("a\ty\nNew York\tfar away\n\nRome\tnear\n")) == 3


def test_an_unsupported_date_pattern_raises_an_error():
    with pytest.raises(id3.InputError, match=r"line 2.*the letter 'w'.*type to string"):
        cells("@relation r\n@attribute d date yyyy-ww\n@data\n2020-05\n")


def test_a_date_pattern_with_a_zone_applies_to_new_rows(cli, write):
    head = '@relation r\n@attribute d date "MM.dd.yyyy kk:mm z"\n@attribute y {p,q}\n@data\n'
    rows = '"01.05.2020 24:00 PST",p\n"03.05.2020 09:00 PST",q\n'
    cli("fit", write(head + rows), "-o", "model.json")
    for cell, expected in ("01.12.2020 24:10 EST", "p"), ("04.01.2020 10:00 PST", "q"):
        assert cli("predict", "model.json", f"d={cell}").predictions() == [expected]


@pytest.mark.parametrize("space", ["\xa0", "\u2009", "\u3000"], ids=ascii)
def test_only_ascii_spaces_separate_values(space):
    town = f"New{space}York"
    arff = f"@relation r\n@attribute a{space}b {{{town},Rome}}\n@attribute y {{p,q}}\n@data\n"
    orange = f"a{space}b\ty\n{town} Rome\tp q\n\tclass\n"
    rows = f"{town}\tp\nRome\tq\n"
    assert cells(arff + rows) == cells(orange + rows) == cells(f"a{space}b\ty\n" + rows)


@pytest.mark.parametrize("name", ["c#_skill", "C#_skill", "m#1", "i#", "w#days", "Ti#2", "S#"])
@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_ordinary_names_are_not_taken_for_oranges_marks(name, delimiter, write):
    text = f"{name},b,y\nhigh,NA,p\nlow,v,q\n".replace(",", delimiter)
    X, y = id3.read_table(write(text))
    assert (X.to_dict("list"), y.name) == ({name: ["high", "low"], "b": ["NA", "v"]}, "y")


def test_ordinary_rows_are_not_taken_for_oranges_roles():
    assert len(cells("item,note\nheight,tall\nweight,\nage,old\n")) == 4


@pytest.mark.parametrize(
    "header", ["c#y\tm#who\ta", "Dc#y\tSm#who\tN#a", "cD#y\tDi#who\tC#a", "c#y\tmi#who\ta"]
)
def test_oranges_marks_come_in_any_order(header, write):
    text = header + "\np\tAl\t1.5\nq\tBo\t2\n"
    for path in write(text, "t.tab"), write(gzip.compress(text.encode()), "t.tab.gz"):
        X, y = id3.read_table(path)
        assert (X.to_dict("list"), y.name) == ({"a": [1.5, 2]}, "y")


def test_orange_missing_values_are_recognised_unless_listed():
    rows = "".join(f"{mark}\t{mark}\tNA\n" for mark in ("NA", "nan", ".", "?", "~"))
    read = cells("a\tb\ty\nu v\td\tEU NA\n\t\tclass\n" + rows)
    assert read[1:] == [[None, None, "NA"]] * 5


@pytest.mark.parametrize(
    ("roles", "file"), [("m\tc", "t.tab"), ("meta\tclass", "t.tab"), ("meta\tclass", "t.txt")]
)
def test_every_column_may_have_a_role(roles, file, write):
    X, y = id3.read_table(write(f"a\ty\nd\td\n{roles}\nu\tp\nv\tq\n", file), categorical="a")
    assert (X["a"].tolist(), y.tolist()) == (["u", "v"], ["p", "q"])


def test_a_very_long_whole_number_in_json_is_text():
    assert cells(f'[{{"a": {"7" * 5000}, "y": 1}}]')[1] == ["7" * 5000, 1]


def with_results(data, *results):
    """Return a workbook with the given results stored for its formulas."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    for result in results:
        parts[sheet] = re.sub("<v ?/>|<v></v>", f"<v>{result}</v>", parts[sheet], count=1)
    return as_zip(parts)


def test_uncalculated_formulas_are_refused(cli, write):
    data = as_xlsx([["a", "b", "y"], ["u", "=1+1", "p"], ["u", "=1-1", "q"]])
    assert cli("fit", write(with_results(data, 2, 0)), "-o", "model.json").status == 0
    for unfinished in data, with_results(data, 0, 0), with_results(data, 2):
        assert "never calculated" in cli("fit", write(unfinished), status=2).err
        assert "never calculated" in cli("predict", "model.json", "table.csv", status=2).err
        cli("fit", "table.csv", "--ignore", "b")
