"""What a report says. tests/system/test_browser.py opens it, and prints it."""

import html
import re
from pathlib import Path

import pytest

import id3
from id3.conditions import Interval, NoneOf, OneOf, Threshold
from id3.schema import Column, Kind, Notation
from id3.web import view
from id3.web.wording import plainly
from tests.helpers import DATASETS, TENNIS

CHURN, LENSES = DATASETS / "churn.csv", DATASETS / "contact-lenses.csv"


def words_of(markup):
    markup = re.sub(r"<(script|style)\b.*?</\1>|</?(b|button)\b[^>]*>", "", markup, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def part(page, name):
    return words_of(re.search(rf'id="{name}"[^>]*>(.*?)</(section|ul)>', page, re.DOTALL)[1])


@pytest.fixture
def report(cli):
    def page_and_notes(*arguments):
        notes = cli("report", *arguments, "-o", "page.html").err
        return Path("page.html").read_text(encoding="utf-8"), notes

    return page_and_notes


def test_it_is_small_and_offline(report):
    page, _ = report(TENNIS)
    assert len(page.encode()) < 100_000
    assert set(re.findall(r"https?://([^/]*)", page)) == {"www.w3.org"}  # XML namespaces


@pytest.mark.parametrize(
    ("arguments", "order"),
    [
        ([TENNIS], ["gains", "tree", "working", "findings", "segments", "confusion"]),
        ([CHURN, "--accurate"], ["findings", "tree", "segments", "confusion", "gains", "working"]),
    ],
)
def test_what_leads(arguments, order, report):
    assert re.findall(f' id="({"|".join(order)})"', report(*arguments)[0]) == order


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ([], "ID3 textbook"),
        (["--accurate"], "ID3 accurate"),
        (["--missing", "common", "--class-weight", "yes=3"], "ID3 your options"),
        (["--validation", "held.csv"], "ID3 your options"),
    ],
)
def test_its_accuracy_is_that_of_compare(options, name, report, cli, write):
    write("".join(CHURN.read_text().splitlines(True)[:60]), "held.csv")
    models = cli("compare", CHURN, "--format", "json", *options).json()["models"]
    accuracy = {each["name"]: f"{each['accuracy']:.1%}" for each in models}
    findings = part(report(CHURN, *options)[0], "findings")
    assert f"the tree is right {accuracy[name]} of the time" in findings
    assert f"Always guessing “no” is right {accuracy['majority class']}" in findings


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_its_groups_are_the_segments_of_highest_rate_largest_first(positive, report, cli):
    page, _ = report(CHURN, "--accurate", "--positive", positive)
    cli("fit", CHURN, "--accurate", "-o", "tree.json")
    found = cli("segments", "tree.json", "--positive", positive, "--format", "json").json()
    highest = [each for each in found["segments"] if each["lift"] > 1][:3]
    assert re.findall(r"(\d+%) ?of (\d+) rows", part(page, "groups")) == [
        (f"{each['rate']:.0%}", str(each["rows"]))
        for each in sorted(highest, key=lambda each: -each["rows"])
    ]
    for each in found["segments"]:
        assert f"{' and '.join(each['conditions'])} {each['rows']} " in part(page, "segments")


def test_columns_used_are_those_tested(report):
    page, _ = report(TENNIS)
    assert re.findall(r"(\w+) \d categories", part(page, "used")) == ["Humidity", "Wind", "Outlook"]


def test_it_holds_nothing_of_a_column_left_out(report):
    page, _ = report(CHURN, "--ignore", "region", "--accurate")
    assert "customer, as its values hardly repeat" in words_of(page)
    assert not re.search(r"\bC1007\b|\bnorth\b", page)


def test_it_keeps_the_notes_that_quote_no_cell(report, write):
    rows = "".join(f"{i / 7:.2f},{'pq'[i > 30]}\n" for i in range(60))
    page, notes = report(write(f"fee,y\n{rows}secret,p\n2.5,\n"), "--numeric", "fee")
    assert "Skipped 1 row with no class." in page
    assert ("secret" in notes, "secret" in page) == (True, False)


@pytest.mark.parametrize(
    "table",
    ["a,y\nx,p\n", "a,y\nx,p\nz,p\n", "a,y\n" + "x,p\nx,q\nz,p\nz,q\n" * 60, CHURN.read_text()],
    ids=["one row", "one class", "noise", "churn"],
)
@pytest.mark.parametrize("options", [[], ["--accurate"], ["--max-depth", "0"]])
def test_it_names_no_flag(table, options, report, write):
    words = words_of(report(write(table), "--header", *options)[0])
    assert "Findings" in words
    assert not re.search(r"--\w|\w=\w|id3 [a-z]", words)


def test_its_sender_is_told_of_a_cut_or_a_guess(report, monkeypatch):
    assert "tree" not in report(CHURN, "--accurate")[1]
    assert "leaves, so the picture shows only its top" in report(CHURN)[1]
    monkeypatch.setattr(view, "NODES_WORKED", 60)
    monkeypatch.setattr(view, "RULES_LISTED", 10)
    page, notes = report(CHURN)
    assert all("the working stops at depth 2" in each for each in (page, notes))
    assert "no rules. For one that is easy to read, use --max-leaves 8" in notes
    assert "the rarest class. Name another with --positive" in report(LENSES, "--accurate")[1]


def test_bad_input_writes_no_page(cli, tmp_path):
    refused = cli("report", TENNIS, "-o", "page.html", "--positive", "Maybe", status=2)
    assert "--positive names 'Maybe'" in refused.err
    assert not (tmp_path / "page.html").exists()


def test_python_writes_the_same_page(report, tmp_path):
    id3.report(*id3.read_table(TENNIS), tmp_path / "python.html")
    assert words_of((tmp_path / "python.html").read_text("utf-8")) == words_of(report(TENNIS)[0])


def test_python_names_the_class_of_interest_and_the_picture_follows(tmp_path):
    X, y = id3.read_table(CHURN, ignore="customer")
    id3.report(X, y, tmp_path / "page.html", positive="no", max_leaf_nodes=4)
    picture = re.search(r"<svg width.*?</svg>", (tmp_path / "page.html").read_text("utf-8"), re.S)
    assert set(re.findall(r"% (yes|no)", picture[0])) == {"no"}


TEXT, FEE = Column("a", Kind.TEXT), Column("fee", Kind.NUMERIC)
DAY = Column("day", Kind.NUMERIC, notation=Notation(time="date"))


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        (OneOf(TEXT, ("x",)), "is x"),
        (OneOf(TEXT, ("x", "y, z", None)), "is x, “y, z” or missing"),
        (NoneOf(TEXT, (None,)), "is not missing"),
        (OneOf(TEXT, tuple("abcdefghijk")), "is a, b, c, d, e, f, g, h or one of 3 others"),
        (Interval(FEE, Threshold(5.0, 1), Threshold(9.5, 2)), "is over 5 and at most 9.5"),
        (Interval(FEE, None, Threshold(5.0, 1), True), "is at most 5, or is missing"),
        (Interval(DAY, Threshold(86400.0, 5, "date")), "is after 1970-01-02"),
    ],
)
def test_conditions_in_plain_words(condition, words):
    assert plainly(condition) == words
