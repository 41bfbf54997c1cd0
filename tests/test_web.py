"""The calculator's server. tests/system/test_browser.py drives its page."""

import io
import re

import pytest

import id3
from id3.options import Options
from id3.reading.source import ReadOptions
from id3.reading.training_table import ColumnChoices
from id3.support import limits
from id3.web.server import _Request, create_app, listen
from tests.helpers import DATASETS, TENNIS
from tests.test_report import words_of

COUNTED = "colour,size,sold,n\nred,big,yes,30\nred,small,no,5\nblue,big,no,20\n,small,no,7\n"
HELD_OUT = (
    "Outlook,Temperature,Humidity,Wind,Play\nSunny,Hot,High,Weak,No\nRain,Hot,High,Strong,Yes\n"
)


@pytest.fixture
def client():
    return create_app().test_client()


@pytest.fixture
def ask(client):
    def post(address="/results", **form):
        return client.post(address, data={"table": TENNIS.read_text()} | form)

    return post


def buttons(html):
    return re.findall(r'data-control="([^"]*)"(?: data-value="([^"]*)")?', html)


def test_it_starts_with_play_tennis_and_a_control_for_every_setting(client):
    page = client.get("/").text
    assert TENNIS.read_text() in page
    reading = [f"{t}-{o}" for t in ("table", "validation", "rows") for o in ReadOptions.declared()]
    for name in *Options.declared(), *ColumnChoices.declared(), *reading:
        assert page.count(f' name="{name}"') == 1
    assert Options.declared()["max_depth"].help in page


def test_choices(ask):
    answer = ask(table=TENNIS.read_text().replace(",", "\t"), target="Wind", digits="5").json
    assert "The entropy of Wind is 0.98523 bits" in words_of(answer["html"]["results"])
    assert answer["offers"]["classes"] == ["Strong", "Weak"]
    data = (DATASETS / "play-tennis-de.csv").read_text("utf-8").encode("utf-16")
    assert "bewölkt" in ask(**{"table-file": (io.BytesIO(data), "x.csv")}).json["html"]["results"]


@pytest.mark.parametrize(
    ("form", "shown"),
    [
        ({"criterion": "gini"}, "The Gini of Play is 0.459."),
        ({"criterion": "error"}, "The error of Play is 0.357."),
        ({"criterion": "gain_ratio"}, "Outlook 0.247 0.156"),
        ({"root": "Wind"}, "Wind is the root that was asked for"),
        ({"significance": "0.1"}, "so p = 0.094"),
        ({"significance": "0.05"}, "No allowed split has p at most 0.05"),
        (
            {"validation": HELD_OUT},
            "The validation rows give 1 error with this split and 0 without",
        ),
        ({"class_weight": "No=5"}, "9 Yes, 5 No, which weigh 9 Yes, 25 No"),
        ({"table": COUNTED, "weight": "n"}, "32 no, 30 yes"),
        ({"table": COUNTED, "weight": "n", "validation": COUNTED}, "and 30 without"),
        ({"table": COUNTED, "weight": "n", "missing": "common"}, "given to 7 blank rows"),
        ({"table": (DATASETS / "churn.csv").read_text(), "max_leaf_nodes": "3"}, "the least cost"),
        ({"prune": "yes", "ignore": "Wind\nTemperature"}, "Pruning expects"),
    ],
)
def test_an_option_gives_the_commands_tree_and_its_working(form, shown, ask, cli, write):
    assert shown in words_of(ask(**form).json["html"]["results"])
    flags = []
    for option, text in form.items():
        if option == "validation":
            flags += ["--validation", write(text, "held.csv")]
        elif option != "table":
            flag = "--" + option.replace("_", "-").replace("leaf-nodes", "leaves")
            flags += [flag] if text == "yes" else [flag, text.replace("\n", ",")]
    cli("fit", write(form.get("table", TENNIS.read_text())), "-o", "tree.json", *flags)
    theirs = id3.load(write(ask("/download/tree.json", **form).data, "page.json"))
    assert id3.export_rules(theirs) == cli("export", "tree.json", "--format", "rules").out


@pytest.mark.parametrize(
    ("form", "words", "controls"),
    [
        ({"table": "a,y\nx,p\nz\nw,q"}, "line 3: this row has 1 cell", []),
        ({"digits": "x"}, "Decimals must be a whole number from 0 to 15", ["digits"]),
        ({"max_depth": "−1"}, "Max depth must be a whole number, 0 or more, not -1", ["max_depth"]),
        ({"prune": "maybe"}, "Prune must be", ["prune"]),
        ({"class_weight": "No"}, "Class weight must be", ["class_weight"]),
        ({"positive": "Maybe"}, "Class of interest names 'Maybe'", ["positive"]),
        (
            {"accurate": "yes", "prune": "yes"},
            "cannot be combined with Method",
            ["prune", "accurate"],
        ),
        ({"validation": HELD_OUT, "validation-skip_lines": "x"}, "Skip", ["validation-skip_lines"]),
    ],
)
def test_a_mistake_names_the_pages_own_control(form, words, controls, ask):
    answer = ask(**form).json
    assert words in words_of(answer["error"])
    assert [name for name, _ in buttons(answer["error"])][: len(controls)] == controls
    assert "results" not in answer["html"]


def test_a_cure_with_a_value_is_a_button_that_works(ask):
    table = "colour,y\n" + "Red,p\nred,p\nblue,q\nBlue,q\n" * 3
    offered = buttons(ask(table=table).json["error"])
    assert offered == [("table-case", "fold"), ("table-case", "keep")]
    assert all(ask(table=table, **{name: value}).json["ok"] for name, value in offered)


def test_the_columns_can_be_changed_after_a_mistake(ask):
    answer = ask(ignore="Play").json
    assert answer["html"]["columns"].count("<select") == 5
    assert not answer["ok"]


def test_new_rows_get_what_predict_gives(ask, cli, write, tennis_file):
    rows = "wind;prediction;Humidity;Outlook\nWeak;=1+1;High;sunny\nWeak;;High;Fog\n"
    expected = cli("predict", tennis_file, write(rows), "--proba", "--explain").out
    assert ask("/download/predictions.csv", rows=rows).text == expected
    html = ask("/predictions", rows=rows).json["html"]
    assert "2 rows: 1 Yes, 1 No" in html["predictions"]
    assert "1 row stopped early" in html["predictions-messages"]
    assert "lack 'Humidity'" in words_of(
        ask("/predictions", rows="Outlook,Wind\na,b").json["error"]
    )


def test_a_path_is_only_text(ask, client):
    assert "no rows" in ask(table=str(TENNIS)).json["error"]
    assert "is empty" in ask(**{"table-file": (io.BytesIO(), str(TENNIS))}).json["error"]
    assert client.get("/static/page.css").status_code == 404
    assert ask("/download/page.css").status_code == 404


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "127.0.0.1:8313", "Origin": "http://127.0.0.1:8313"}, 200),
        ({"Host": "elsewhere.example"}, 400),
        ({"Host": "localhost.elsewhere.example"}, 400),
        ({"Origin": "http://elsewhere.example"}, 403),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_sites_are_refused(headers, status, client):
    assert (
        client.post("/results", data={"table": TENNIS.read_text()}, headers=headers).status_code
        == status
    )


def test_a_large_body_is_refused(client):
    response = client.post("/results", data={"table": "x" * (limits.UPLOAD_BYTES + 1)})
    assert (response.status_code, "10 MB" in response.json["error"]) == (413, True)


def test_it_listens_on_loopback_and_names_a_busy_port():
    server = listen(0)
    assert server.socket.getsockname()[0] == "127.0.0.1"
    with pytest.raises(id3.InputError, match="Cannot listen"):
        listen(server.port)
    server.server_close()


def test_a_large_upload_stays_in_memory():
    upload = {"file": (io.BytesIO(b"x" * 2_000_000), "t.csv")}
    request = _Request.from_values(method="POST", data=upload)
    assert isinstance(request.files["file"].stream, io.BytesIO)
