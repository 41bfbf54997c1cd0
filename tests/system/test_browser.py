"""The report and the calculator, in Chromium and in Firefox."""

import csv
import io
import random
import re
import subprocess
import sys
from datetime import date, timedelta

import pytest
from selenium.webdriver.common.keys import Keys

import id3
from id3.web import view
from tests.helpers import DATASETS, TENNIS, svg_texts
from tests.system import browsers

CHURN, TIC_TAC_TOE = DATASETS / "churn.csv", DATASETS / "tic-tac-toe.csv"
SUNBURN = (DATASETS / "height-hair-eyes.csv").read_text()


@pytest.fixture(scope="module")
def address():
    command = [sys.executable, "-m", "id3", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().split()[-1]
        server.terminate()


@pytest.fixture(scope="module", params=[browsers.chromium, browsers.firefox])
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    with request.param(downloads) as driver:
        yield browsers.Page(driver, downloads)


@pytest.fixture
def page(browser):
    """A new tab, so that it remembers no other test's table."""
    first = browser.driver.current_window_handle
    browser.driver.switch_to.new_window("tab")
    browser.resize(1280)
    browser.errors.clear()
    yield browser
    browser.driver.close()
    browser.driver.switch_to.window(first)
    assert browser.errors == []


@pytest.fixture
def report(page, cli, tmp_path):
    """Opens a table's report, and saves the same tree as tree.json."""

    def open_report(table, *options):
        cli("report", table, "-o", "report.html", *options)
        page.driver.get((tmp_path / "report.html").as_uri())
        return cli("fit", table, "-o", "tree.json", "--format", "json", *options).json()

    return open_report


@pytest.fixture
def calculator(page, address):
    page.driver.get(address)
    page.settle()
    return page


def as_csv(rows):
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def customers(seed, n, new=False):
    """Many states, some rare; blanks; dates; and ordered sizes. New rows have unseen values."""
    chance, rows = random.Random(seed), []
    for _ in range(n):
        state = (
            chance.randrange(50) if chance.random() < 0.9 else chance.randrange(50, 90 + 9 * new)
        )
        size, fee, day = chance.randrange(4), chance.randrange(9000) / 100, chance.randrange(400)
        no_fee = chance.random() < 0.15
        score = (state % 2) * 2 + (size > 1) + (no_fee or fee > 60) * 1.5 + (day > 200)
        row = {
            "state": f"S{state}",
            "size": "XXL" if new and day % 9 == 0 else ["S", "M", "L", "XL"][size],
            "fee": "" if no_fee else fee,
            "joined": "" if day % 23 == 0 else date(2023, 1, 1) + timedelta(day),
            "left": "yes" if score + chance.gauss(0, 0.6) > 3.2 else "no",
        }
        rows.append(row | ({"state": ""} if day % 17 == 0 else {}))
    return rows


# Answers each question as a reader would, from the words of its options alone.
ANSWER_BY_HAND = """
const fits = (words, cell) => {
  const [, sign, bound] = words.match(/^(<=|>) (.*)/) ?? [];
  if (cell === "" || !sign) return words === (cell || "(missing)");
  return (sign === ">") === (isNaN(bound) ? cell > bound : Number(cell) > Number(bound));
};
return arguments[0].map((row) => {
  for (let i = 0, label; (label = document.querySelectorAll("#questions label")[i]); i++) {
    const select = label.lastChild, options = [...select.options];
    const chosen = options.find((each) => fits(each.text, row[label.firstChild.data]))
      ?? options.find((each) => ["(any other value)", "(filled)"].includes(each.text));
    select.selectedIndex = chosen.index;
    select.dispatchEvent(new Event("change", {bubbles: true}));
  }
  const answer = document.getElementById("answer");
  return [answer.querySelector("b")?.textContent, answer.textContent.match(/is (\\d+%)/)?.[1]];
});
"""


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--split binary --order size=S,M,L,XL",
        "--accurate --order size=S,M,L,XL",
        "--max-leaves 12 --class-weight yes=5",
        "--missing common --criterion gini --max-depth 4 --class-weight balanced",
    ],
)
def test_classifying_by_hand_equals_predict(options, page, report, cli, write):
    report(write(as_csv(customers(1, 1500))), *options.split())
    rows = cli("predict", "tree.json", write(as_csv(customers(2, 200, True))), "--proba").rows()
    for row, (label, probability) in zip(rows, page.run(ANSWER_BY_HAND, rows), strict=True):
        assert label == row["prediction"], row
        assert float(probability[:-1]) == pytest.approx(100 * float(row[f"p({label})"]), abs=0.501)


def test_a_page_whose_working_is_cut_still_classifies(page, report, cli, monkeypatch):
    monkeypatch.setattr(view, "NODES_WORKED", 15)
    report(TIC_TAC_TOE)
    rows = cli("predict", "tree.json", TIC_TAC_TOE).rows()[::9]
    assert [label for label, _ in page.run(ANSWER_BY_HAND, rows)] == [r["prediction"] for r in rows]
    assert "the working stops at depth 1" in page.text("#tree")


def test_a_page_whose_nodes_are_cut_gives_no_wrong_class(page, report, cli, monkeypatch):
    monkeypatch.setattr(view, "NODES_HELD", 100)
    report(TIC_TAC_TOE)
    rows = cli("predict", "tree.json", TIC_TAC_TOE).rows()[::9]
    given = zip(page.run(ANSWER_BY_HAND, rows), rows)
    assert {label and label == row["prediction"] for (label, _), row in given} == {None, True}


def test_every_node_and_its_working_can_be_reached(page, report):
    fitted = report(TIC_TAC_TOE)
    titles = page.run("""
      for (let closed; (closed = document.querySelector("[aria-expanded=false]")); ) closed.click();
      return [...document.querySelectorAll(".line .link")].map((link) => {
        link.click();
        const title = document.querySelector("dialog[open] h3:has(+ .parts math)").textContent;
        document.querySelector("dialog button").click();
        return link.checkVisibility() && title;
      });""")
    assert len(set(filter(None, titles))) == fitted["nodes"] == 343


def test_a_fold_opens_all_that_it_hides_and_says_where(page, report, write):
    lines = (f"m{i:02},{b},{'yn'[(i + b) % 2]}\n" for i in range(20) for b in (0, 1, 1))
    report(write("month,b,y\n" + "".join(lines)), "--root", "month")
    (hidden,) = re.findall(r"(\d+) more values", page.text("#picture"))
    page.one("[data-fold] text", "more values").click()
    marked = page.all(".marked")
    assert len(marked) == int(hidden) > 1
    assert all(each.is_displayed() and each.text.startswith("month = m") for each in marked)
    assert f"{hidden} branches under All rows" in page.text("#place")


@pytest.mark.parametrize("arguments", [[TENNIS], [CHURN, "--prune"], [CHURN, "--accurate"]])
def test_paper_holds_every_rule_and_the_whole_working(arguments, page, report, cli):
    report(*arguments)
    paper = page.printed()
    rules = re.findall(
        r"^(?:IF|OTHERWISE).*", cli("export", "tree.json", "--format=rules").out, re.M
    )
    outcomes = re.findall(r"^(?:Leaf: .*|.* wins\b.*)", cli("steps", *arguments).out, re.M)
    assert min(len(rules), len(outcomes)) >= 5
    for line in rules + outcomes:
        assert "".join(line.split()) in paper
    assert paper.count("Leaf:") == sum(line.startswith("Leaf") for line in outcomes)


@pytest.mark.parametrize("width", [1280, 390])
def test_a_large_tree_is_legible(width, page, report):
    page.resize(width)
    report(TIC_TAC_TOE)
    smallest = page.run("""return Math.min(...[...document.querySelectorAll("#picture text")]
        .map((text) => text.getAttribute("font-size") * text.getScreenCTM().a))""")
    assert smallest >= 10
    page.run("for (const each of document.querySelectorAll('.card')) each.open = true")
    assert page.run("return document.documentElement.scrollWidth") <= width


def test_the_keyboard_reaches_each_box_in_sight(page, report):
    page.resize(390)
    report(TIC_TAC_TOE)
    boxes = page.all("#picture [data-nodes]")
    page.run("arguments[0].focus()", boxes[0])
    for box in boxes[1:]:
        page.press(Keys.TAB)
        assert page.driver.switch_to.active_element == box
        at = page.run("return arguments[0].getBoundingClientRect().toJSON()", box)
        assert 0 <= at["left"] < at["right"] <= 390
    page.run("arguments[0].focus()", boxes[0])
    page.press(Keys.ENTER)
    assert "wins with the highest gain" in page.text("dialog")
    page.press(Keys.ESCAPE)
    assert page.driver.switch_to.active_element == boxes[0]


def entropy_shown(page):
    page.settle()
    return page.text("#gains p.quiet b")


def test_the_german_table(calculator, write):
    page = calculator
    page.paste("#table", (DATASETS / "play-tennis-de.csv").read_text(encoding="utf-8"))
    page.settle()
    assert page.text("#gains tr").startswith("Aussicht 0.247")
    page.one("#picture text", "Luftfeuchtigkeit").click()
    assert page.text("dialog h3") == "Aussicht = sonnig"
    assert page.one("dialog mfrac").size["height"] > 15
    page.one("dialog button").click()

    page.choose("#questions select", "Regen")
    page.choose("#questions label:nth-child(2) select", "stark")
    assert (page.text("#answer b"), len(page.all(".node.lit"))) == ("nein", 3)
    page.choose("#questions select", "(any other value)")
    assert (page.text("#answer b"), len(page.all("#questions select"))) == ("ja", 1)

    assert "bewölkt" in svg_texts(page.download("tree.svg"))
    assert page.download("tree.png").startswith(b"\x89PNG")
    assert id3.load(write(page.download("tree.json"))).get_n_leaves() == 5
    assert b"IF Aussicht = Regen" in page.download("rules.txt")
    assert b"def predict(" in page.download("tree.py")
    page.choose("#dialect", "mysql")
    assert b"`Aussicht`" in page.download("tree.sql")
    page.driver.get(write(page.download("report.html"), "report.html").as_uri())
    assert "Aussicht wins" in page.text("#working")


def test_a_paste_replaces_the_example(calculator):
    calculator.paste("#table", SUNBURN, over_all=False)
    assert calculator.one("#table").get_property("value") == SUNBURN
    assert entropy_shown(calculator) == "0.954"


def test_the_table_and_its_results_outlast_a_reload_and_a_visit_elsewhere(calculator, address):
    page = calculator
    page.paste("#table", SUNBURN)
    page.one("[name=digits]").send_keys("4")
    page.driver.refresh()
    assert entropy_shown(page) == "0.9544"
    page.driver.get(f"{address}elsewhere")
    page.driver.back()
    assert entropy_shown(page) == "0.9544"
    assert page.one("#table").get_property("value") == SUNBURN


def test_a_file_is_used_until_it_is_cleared_and_its_loss_is_told(calculator):
    page = calculator
    page.one("[name=table-file]").send_keys(str(DATASETS / "contact-lenses.csv"))
    assert entropy_shown(page) == "1.326"
    page.choose("[name=target]", "Tears")
    assert entropy_shown(page) == "1.000"
    page.one("#input button", "Clear").click()
    assert (entropy_shown(page), page.text("#results-messages")) == ("", "")
    page.one("[name=table-file]").send_keys(str(DATASETS / "contact-lenses.csv"))
    assert entropy_shown(page) == "1.326"
    page.driver.refresh()
    assert entropy_shown(page) == ""
    assert "contact-lenses.csv" in page.text("#lost")


def test_old_results_are_marked_and_cannot_be_downloaded(calculator):
    page = calculator
    page.run("""const send = window.fetch, gate = (window.gate = Promise.withResolvers());
      window.fetch = (...asked) => gate.promise.then(() => send.apply(window, asked));""")
    page.one("#table").send_keys("Sunny,Hot,High,Weak,No")
    assert page.all("#results[aria-busy=true]")
    assert not page.all("[data-download]:enabled")
    page.run("window.gate.resolve()")
    assert entropy_shown(page) == "0.971"

    page.one("#table").send_keys("\nSunny")
    assert entropy_shown(page) == ""
    assert "line 17: this row has 1 cell" in page.text("#results-messages")
    assert not page.all("[data-download]:enabled")


def test_a_reading_option_shows_and_does_not_outlive_its_table(calculator):
    page = calculator
    page.paste("#table", TENNIS.read_text().split("\n", 1)[1])
    page.one("#input summary", "misread").click()
    page.choose("[name=table-header]", "no")
    page.one("#input summary", "misread").click()
    assert entropy_shown(page) == "0.940"
    assert "Header: no" in page.text("#in-use")
    page.paste("#table", SUNBURN)
    assert (entropy_shown(page), page.text("#in-use")) == ("0.954", "")


def test_a_bad_option_out_of_sight_is_named_and_can_be_reached(calculator):
    page = calculator
    page.one("#more summary").click()
    page.one("[name=max_depth]").send_keys("-1")
    page.one("#more summary").click()
    page.one("#calculate").click()
    page.settle()
    assert page.text(".error") == "Max depth must be a whole number, 0 or more, not -1."
    page.one(".error button").click()
    assert page.driver.switch_to.active_element.get_attribute("name") == "max_depth"
    page.one("#in-use button").click()
    assert entropy_shown(page) == "0.940"


def test_a_cure_is_a_button(calculator):
    page = calculator
    page.paste("#table", "class,size\n" + "p,big\np,big\nq,big\nq,small\n" * 2)
    page.settle()
    page.one(".error button", "Class column: class").click()
    assert entropy_shown(page) == "1.000"


def test_columns_are_changed_where_they_are_shown(calculator):
    page = calculator
    page.paste("#table", (DATASETS / "weather-numeric.csv").read_text())
    page.settle()
    assert "numeric" in page.text(".column:nth-child(2) small")
    for number, role, shown in (2, "categories", "12 categories"), (2, "leave out", "left out"):
        page.choose(f"#column-{number}", role)
        page.settle()
        assert shown in page.text(f".column:nth-child({number}) small")
    page.choose("#column-1", "the class")
    assert entropy_shown(page) == "1.577"
    page.choose("#column-1", "automatic")
    assert entropy_shown(page) == "0.940"


def test_a_number_of_leaves_means_accurate_and_new_rows_follow_the_tree(calculator, cli, write):
    page, rows = calculator, write("".join(CHURN.read_text().splitlines(True)[:151]))
    page.one("[name=table-file]").send_keys(str(CHURN))
    page.one("#new-rows summary").click()
    page.one("[name=rows-file]").send_keys(str(rows))
    page.one("[name=max_leaf_nodes]").send_keys("4")
    assert page.text("[name=accurate] :checked") == "accurate"
    cli("fit", CHURN, "--max-leaves", "4", "-o", "tree.json")
    expected = cli("predict", "tree.json", rows, "--proba", "--explain")
    assert page.download("predictions.csv").decode() == expected.out
    shown = [cell.get_property("textContent") for cell in page.all("#predictions td:first-child")]
    assert shown == expected.predictions()[:100]
    page.choose("[name=accurate]", "textbook")
    assert page.one("[name=max_leaf_nodes]").get_property("value") == ""


def test_markup_stays_text(calculator, write):
    page = calculator
    name, value, label = "<img src=x onerror=alert(1)>", "</script></dialog><i>v", "<i>&amp;{{7*7}}"
    table = f"{name}\t<i>y\n{value}\t{label}\nplain\tother\n"
    page.paste("#table", table)
    page.one("#new-rows summary").click()
    page.paste("#rows", table)
    page.settle()
    assert page.text("#gains th") == name
    assert value in page.text("#predictions")
    for address in None, write(page.download("report.html"), "report.html").as_uri():
        if address:
            page.driver.get(address)
        page.choose("#questions select", value)
        assert page.text("#answer b") == label
        assert value in page.text("#picture")
        assert not page.all("img, i")


def test_a_phone_needs_no_sideways_scrolling(calculator):
    calculator.resize(360)
    calculator.run("for (const each of document.querySelectorAll('details')) each.open = true")
    assert calculator.run("return document.documentElement.scrollWidth") <= 360
