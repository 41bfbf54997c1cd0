"""The calculator's server. tests/system/test_browser.py drives its page."""

import io
import random
import re
from pathlib import Path

import pytest

import id3
from id3.core.options import Options
from id3.data.files.column_choices import ColumnChoices
from id3.data.files.read_options import ReadOptions
from id3.support import limits
from id3.web.server import _InMemoryRequest, create_app, listen
from tests.helpers import DATASETS, TENNIS
from tests.web.test_report import CHURN, words_of

COUNTED = "colour,size,sold,n\nred,big,yes,30\nred,small,no,5\nblue,big,no,20\n,small,no,7\n"
HELD_OUT = (
    "Outlook,Temperature,Humidity,Wind,Play\nSunny,Hot,High,Weak,No\nRain,Hot,High,Strong,Yes\n"
)


@pytest.fixture
def client():
    """Return a test client for the calculator's server."""
    return create_app().test_client()


@pytest.fixture
def ask(client):
    def post(address="/results", **form):
        """Post the play-tennis table and any further fields, and return the response."""
        return client.post(address, data={"table": TENNIS.read_text()} | form)

    return post


def buttons(html):
    """Return the control's name and the value of each suggestion button in some HTML."""
    return re.findall(r'data-control="([^"]*)"(?: data-value="([^"]*)")?', html)


def test_the_page_starts_with_play_tennis_and_a_control_for_every_setting(client):
    page = client.get("/").text
    assert TENNIS.read_text() in page
    reading = [f"{t}-{o}" for t in ("table", "validation", "rows") for o in ReadOptions.declared()]
    for name in *Options.declared(), *ColumnChoices.declared(), *reading:
        assert page.count(f' name="{name}"') == 1
    assert Options.declared()["max_depth"].help in page


def test_the_class_column_decimals_and_file_encoding_are_applied(ask):
    answer = ask(table=TENNIS.read_text().replace(",", "\t"), target="Wind", digits="5").json
    assert "The entropy of Wind is 0.98523 bits" in words_of(answer["html"]["results"])
    assert answer["menus"]["classes"] == ["Strong", "Weak"]
    data = (DATASETS / "play-tennis-de.csv").read_text("utf-8").encode("utf-16")
    assert "bewölkt" in ask(**{"table-file": (io.BytesIO(data), "x.csv")}).json["html"]["results"]


@pytest.mark.parametrize(
    ("form", "shown"),
    [
        ({"criterion": "gini"}, "The Gini of Play is 0.459."),
        ({"criterion": "error"}, "The error of Play is 0.357."),
        ({"criterion": "gain_ratio"}, "Outlook 0.247 0.156"),
        (
            {"root": "Wind"},
            "Wind was chosen by hand, and gains 0.048. ID3 would have chosen Outlook",
        ),
        ({"significance": "0.1"}, "so p = 0.094"),
        ({"significance": "0.05"}, "No allowed split has p at most 0.05"),
        (
            {"validation": HELD_OUT},
            "The validation rows give 1 error with this split and 0 without",
        ),
        ({"class_weight": "No=5"}, "9 Yes, 5 No, which weigh 9 Yes, 25 No"),
        ({"table": COUNTED, "weight": "n"}, "32 no, 30 yes"),
        ({"table": COUNTED, "weight": "n", "validation": COUNTED}, "and 30 without"),
        ({"table": COUNTED, "weight": "n", "missing": "common"}, "7 rows with a missing value"),
        ({"table": (DATASETS / "churn.csv").read_text(), "max_leaf_nodes": "3"}, "the least cost"),
        ({"prune": "yes", "ignore": "Wind\nTemperature"}, "Pruning expects"),
    ],
)
def test_an_option_gives_the_same_tree_as_the_command_and_is_explained(
    form, shown, ask, cli, write
):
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


def test_a_suggestion_with_a_value_is_a_button_that_works(ask):
    table = "day,y\n" + "".join(
        f"0{day}/0{day % 3 + 1}/2024,{'pq'[day > 4]}\n" for day in range(1, 9)
    )
    offered = buttons(ask(table=table).json["error"])
    assert offered == [("table-dates", "dmy"), ("table-dates", "mdy")]
    assert all(ask(table=table, **{name: value}).json["ok"] for name, value in offered)


def test_the_columns_can_be_changed_after_a_mistake(ask):
    answer = ask(ignore="Play").json
    assert answer["html"]["columns"].count("<select") == 5
    assert not answer["ok"]


def test_the_validation_table_uses_the_count_column(ask):
    html = ask(table=COUNTED, count="n", validation=COUNTED).json["html"]["results"]
    assert "and 30 without" in words_of(html)


def test_an_unseen_value_in_the_new_rows_is_named(ask):
    rows = "Outlook,Humidity,Wind\nRainy,High,Strong\n"
    notes = words_of(ask("/predictions", rows=rows).json["html"]["predictions-messages"])
    assert "'Rainy'" in notes
    assert "Did you mean 'Rain'?" in notes


def test_new_rows_get_what_predict_gives(ask, cli, write, tennis_file):
    rows = "wind;prediction;Humidity;Outlook\nWeak;=1+1;High;sunny\nWeak;;High;Fog\n"
    expected = cli("predict", tennis_file, write(rows), "--proba", "--explain").out
    assert ask("/download/predictions.csv", rows=rows).text == expected
    html = ask("/predictions", rows=rows).json["html"]
    assert "2 rows: 1 Yes, 1 No" in html["predictions"]
    assert "The row was given" in html["predictions-messages"]
    assert "lack 'Humidity'" in words_of(
        ask("/predictions", rows="Outlook,Wind\na,b").json["error"]
    )


@pytest.mark.parametrize("form", [{}, {"table": CHURN.read_text(), "positive": "no"}])
def test_the_picture_to_download_is_the_one_on_the_page(form, ask):
    shown = re.search("<svg width.*?</svg>", ask(**form).json["html"]["results"], re.DOTALL)[0]
    downloaded = ask("/download/tree.svg", **form).text
    assert words_of(shown) == words_of(re.sub("<title>.*?</title>|<!--.*?-->", "", downloaded))


@pytest.mark.parametrize(
    ("change", "branches"),
    [
        ({"becomes": "leaf"}, []),
        ({"becomes": "learned"}, ["humidity <= 77.5", "humidity > 77.5"]),
        ({"column": "3", "growth": "by hand"}, ["wind = strong", "wind = weak"]),
        (
            {"column": "1", "threshold": " 70 ", "growth": "by hand"},
            ["temperature <= 70", "temperature > 70"],
        ),
    ],
)
def test_a_change_is_made_at_its_node_alone(change, branches, ask, cli, write):
    table = (DATASETS / "weather-numeric.csv").read_text()
    before = cli("fit", write(table)).out.split("\n\n")[0].splitlines()
    outline = ask("/change", table=table, node="3", **change).json["outline"]
    after = cli("fit", write(table), "--outline", write(outline, "o.txt")).out.split("\n\n")[0]
    untouched, below = after.lower().split("outlook = sunny")
    assert untouched.splitlines()[:-1] == [line.lower() for line in before[:5]]
    assert re.findall("── (.*?) →", below) == [each.lower() for each in branches]


def test_values_with_special_characters_can_be_regrouped(ask):
    table = "a -> b,y\n" + '"x, {y}",p\n"two\nlines",q\n-> z,p\n,q\n' * 2
    change = {"node": "0", "column": "0", "groups": "[[0, 1], [2, 3]]", "growth": "by hand"}
    outline = ask("/change", table=table, **change).json["outline"]
    assert "3 nodes, 2 leaves" in ask(table=table, outline=outline).json["html"]["results"]


@pytest.mark.parametrize(
    "change",
    [
        {"node": "99", "becomes": "leaf"},
        {"node": "0", "column": "x"},
        {"node": "0", "column": "0", "groups": "[[7]]"},
        {"node": "0", "column": "0", "groups": "[[0], [0, 1]]"},
        {"node": "0", "column": "0", "threshold": "warm"},
    ],
)
def test_a_change_that_cannot_be_made_gives_no_outline(change, ask):
    answer = ask("/change", **change).json
    assert answer["error"] and "outline" not in answer


def test_an_outline_keeps_its_indentation_and_stands_beside_the_untouched_tree(ask):
    outline = "  Wind = Weak\r\n      Humidity ->\r\n  Wind = Strong ->\r\n"
    words = words_of(ask(outline=outline).json["html"]["results"])
    assert "Your tree 3 64.3% Untouched 5 100.0%" in words
    assert ask("/download/outline.txt", outline=outline).text == outline.replace("\r", "")


def test_a_real_table_compares_the_cross_validated_accuracy_of_both_trees(ask):
    def words(**form):
        return words_of(ask(table=CHURN.read_text(), **form).json["html"]["results"])

    changed = words(outline="plan")
    yours = re.search(r"tree was right (\S+%) of", changed)[1]
    untouched = re.search(r"tree was right (\S+%) of", words())[1]
    assert yours != untouched
    assert re.search(rf"Your tree \d+ \S+ {yours} Untouched \d+ \S+ {untouched}", changed)


def test_grouped_rows_do_not_inflate_the_expected_rates(ask, cli, write):
    """A customer's six rows share a class, which is a toss of a coin for any new customer."""
    chance = random.Random(0)
    lines = ["customer,age,income,y\n"]
    for customer in range(150):
        age, income = chance.randrange(18, 90), chance.randrange(1000, 9000)
        lines += [f"c{customer},{age},{income},{chance.choice(['no', 'yes'])}\n"] * 6
    form = {"table": "".join(lines), "group": "customer"}
    page = ask(**form).json["html"]["results"]
    in_segments = re.findall(r'data-caption="expected"><b>([\d.]+)%', page)
    in_picture = re.findall(r">expect ([\d.]+)%", page)
    assert in_segments and in_picture
    assert all(35 < float(rate) < 65 for rate in in_segments + in_picture)
    cli("fit", write(form["table"]), "--group", "customer", "-o", "tree.json")
    assert ask("/download/tree.json", **form).text == Path("tree.json").read_text()


def test_the_curve_comes_with_the_results_only_when_leaves_are_limited(ask):
    table = "".join(CHURN.read_text().splitlines(True)[:200])
    assert "data-leaves" not in ask(table=table).json["html"]["results"]
    assert 'data-leaves="4"' in ask("/sizes", table=table, criterion="gini").json["html"]["sizes"]
    assert 'data-leaves="4"' in ask(table=table, max_leaf_nodes="3").json["html"]["results"]


def test_a_submitted_path_is_never_opened_as_a_file(ask, client):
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


def test_the_server_listens_on_loopback_and_reports_a_busy_port():
    server = listen(0)
    assert server.socket.getsockname()[0] == "127.0.0.1"
    with pytest.raises(id3.InputError, match="cannot use port"):
        listen(server.port)
    server.server_close()


def test_a_large_upload_stays_in_memory():
    upload = {"file": (io.BytesIO(b"x" * 2_000_000), "t.csv")}
    request = _InMemoryRequest.from_values(method="POST", data=upload)
    assert isinstance(request.files["file"].stream, io.BytesIO)
