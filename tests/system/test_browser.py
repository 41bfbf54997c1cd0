"""The report and the calculator, in Chromium and in Firefox."""

import csv
import io
import random
import re
import subprocess
import sys
from datetime import date, timedelta

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

import id3
from id3.web import page_limits
from tests.helpers import DATASETS, TENNIS, svg_texts
from tests.system import browsers

CHURN, TIC_TAC_TOE = DATASETS / "churn.csv", DATASETS / "tic-tac-toe.csv"
SUNBURN = (DATASETS / "height-hair-eyes.csv").read_text()


@pytest.fixture(scope="module")
def address():
    """Start `id3 serve` on a free port, and yield its address."""
    command = [sys.executable, "-m", "id3", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().split()[-1]
        server.terminate()


@pytest.fixture(scope="module", params=[browsers.chromium, browsers.firefox])
def browser(request, tmp_path_factory):
    """Yield a Page in each browser in turn."""
    downloads = tmp_path_factory.mktemp("downloads")
    with request.param(downloads) as driver:
        yield browsers.Page(driver, downloads)


@pytest.fixture
def page(browser):
    """Yield a new tab, which remembers no other test's table."""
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
    """Return a function that opens a table's report, and saves the same tree as tree.json."""

    def open_report(table, *options):
        cli("report", table, "-o", "report.html", *options)
        page.driver.get((tmp_path / "report.html").as_uri())
        return cli("fit", table, "-o", "tree.json", "--format", "json", *options).json()

    return open_report


@pytest.fixture
def calculator(page, address):
    """Return a new tab that shows the calculator with its example."""
    page.driver.get(address)
    page.settle()
    return page


def as_csv(rows):
    """Return a list of dictionaries as CSV text."""
    writer = csv.DictWriter(text := io.StringIO(), list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def customers(seed, n, new=False):
    """Return generated rows with rare states, missing values, dates and ordered sizes.

    New rows also have unseen values.
    """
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


# Answers each question as a reader would, from its words alone.
ANSWER_BY_HAND = """
return arguments[0].map((row) => {
  const asked = [];
  for (let question; (question = document.querySelectorAll(".question")[asked.length]); ) {
    const name = question.firstChild.firstChild.data;
    const [field, missingBox] = question.querySelectorAll("select, input");
    if (asked.includes(name)) throw new Error(`${name} is asked for twice.`);
    asked.push(name);
    if (missingBox) {
      field.value = row[name];
      missingBox.checked = row[name] === "";
    } else {
      const words = [...field.options].map((each) => each.text);
      const cell = row[name] || "(missing)";
      field.selectedIndex = words.indexOf(words.includes(cell) ? cell : "(any other value)");
    }
    field.dispatchEvent(new Event("input", {bubbles: true}));
  }
  const answer = document.getElementById("answer");
  const probability = answer.textContent.match(/is [<>]?([\\d.]+%)/)?.[1];
  return [answer.querySelector("b")?.textContent, probability];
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


def test_a_duration_is_typed_as_hours_minutes_and_seconds(page, report, write):
    lines = (f"{hours}:30:00,{'late' if hours > 25 else 'ok'}\n" for hours in range(1, 40))
    report(write("took,y\n" + "".join(lines)))
    rows = [{"took": each} for each in ("0:10:00", "26:00:00", "26:00:01", "100:00:00")]
    assert [label for label, _ in page.run(ANSWER_BY_HAND, rows)] == ["ok", "ok", "late", "late"]


def test_a_page_with_a_truncated_calculation_still_classifies(page, report, cli, monkeypatch):
    monkeypatch.setattr(page_limits, "MAX_CALCULATED_NODES", 15)
    report(TIC_TAC_TOE)
    rows = cli("predict", "tree.json", TIC_TAC_TOE).rows()[::9]
    assert [label for label, _ in page.run(ANSWER_BY_HAND, rows)] == [r["prediction"] for r in rows]
    assert "calculation stops at depth 1" in page.text("#tree")


def test_a_page_with_a_truncated_tree_gives_no_wrong_class(page, report, cli, monkeypatch):
    monkeypatch.setattr(page_limits, "MAX_EMBEDDED_NODES", 100)
    report(TIC_TAC_TOE)
    rows = cli("predict", "tree.json", TIC_TAC_TOE).rows()[::9]
    given = zip(page.run(ANSWER_BY_HAND, rows), rows)
    assert {label and label == row["prediction"] for (label, _), row in given} == {None, True}


def test_every_node_and_its_calculation_can_be_reached(page, report):
    fitted = report(TIC_TAC_TOE)
    page.run("""
      for (let closed; (closed = document.querySelector("[aria-expanded=false]")); ) closed.click();
    """)
    titles_of = """return arguments[0].map((link) => {
      link.click();
      const title = document.querySelector("dialog[open] :has(.parts math) > h3").textContent;
      document.querySelector("dialog button").click();
      return link.checkVisibility() && title;
    });"""
    links = page.all(".line .link")
    # A few at a time, as a driver gives up on a long script.
    batches = (links[start : start + 40] for start in range(0, len(links), 40))
    titles = [title for batch in batches for title in page.run(titles_of, batch)]
    assert len(set(filter(None, titles))) == fitted["nodes"] == 343


def test_a_collapsed_box_reveals_its_nodes_in_the_list_of_branches(page, report, write):
    lines = (f"m{i:02},{b},{'yn'[(i + b) % 2]}\n" for i in range(20) for b in (0, 1, 1))
    report(write("month,b,y\n" + "".join(lines)), "--root", "month")
    (hidden,) = re.findall(r"(\d+) more values", page.text("#picture"))
    page.one("[data-collapsed] text", "more values").click()
    marked = page.all(".marked")
    assert len(marked) == int(hidden) > 1
    assert all(each.is_displayed() and each.text.startswith("month = m") for each in marked)
    assert f"{hidden} branches under All rows" in page.text("#marked-path")


def test_a_printed_exercise_has_every_rule_and_the_whole_calculation(page, report, cli):
    report(TENNIS)
    paper = page.printed()
    rules = re.findall(
        r"^(?:IF|OTHERWISE).*", cli("export", "tree.json", "--format=rules").out, re.M
    )
    outcomes = re.findall(r"^(?:Leaf: .*|.* wins\b.*)", cli("steps", TENNIS).out, re.M)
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


def test_the_keyboard_reaches_each_box_and_scrolls_it_into_view(page, report):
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
    assert "It tests" in page.text("dialog")
    assert "gain" not in page.text("dialog")  # a manager meets no arithmetic unasked
    page.one("dialog summary").click()
    assert "wins with the highest gain" in page.text("dialog")
    page.press(Keys.ESCAPE)
    assert page.driver.switch_to.active_element == boxes[0]


HOLD_REQUESTS = """const sendNow = window.send, gate = (window.gate = Promise.withResolvers());
  window.send = (...asked) => gate.promise.then(() => sendNow(...asked));"""


def entropy_shown(page):
    """Wait for the results, and return the entropy of the whole table as it is shown."""
    page.settle()
    return page.text("#gains p.quiet b")


def test_a_german_table_can_be_explored_classified_and_downloaded(calculator, write):
    page = calculator
    page.paste("#table", (DATASETS / "play-tennis-de.csv").read_text(encoding="utf-8"))
    page.settle()
    assert page.text("#gains tr").startswith("Aussicht 0.247")
    page.one("#picture text", "Luftfeuchtigkeit").click()
    assert page.text("dialog h3") == "Aussicht = sonnig"
    assert page.one("dialog mfrac").size["height"] > 15
    page.one("dialog button").click()

    page.choose("#questions select", "Regen")
    page.choose(".question:nth-child(2) select", "stark")
    assert (page.text("#answer b"), len(page.all(".node.on-path"))) == ("nein", 3)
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
    assert "Aussicht wins" in page.text("#calculation")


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


def test_a_file_is_used_until_cleared_and_a_reload_reports_its_loss(calculator):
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
    assert "contact-lenses.csv" in page.text("#lost-files")


def test_old_results_are_marked_and_cannot_be_downloaded(calculator):
    page = calculator
    page.run(HOLD_REQUESTS)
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
    page.one("#options summary", "misread").click()
    page.choose("[name=table-header]", "no")
    page.one("#options summary", "misread").click()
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


def test_a_suggestion_is_a_button(calculator):
    page = calculator
    page.paste("#table", "class,size\n" + "p,big\np,big\nq,big\nq,small\n" * 2)
    page.settle()
    page.one(".error button", "Class column: class").click()
    assert entropy_shown(page) == "1.000"


def test_columns_are_changed_where_they_are_shown(calculator):
    page = calculator
    page.paste("#table", (DATASETS / "weather-numeric.csv").read_text())
    page.settle()
    page.one("[aria-controls=column-roles]").click()
    assert "numeric" in page.text(".column:nth-child(2) small")
    for number, role, shown in (2, "categories", "12 categories"), (2, "leave out", "left out"):
        page.choose(f"#column-{number}", role)
        page.settle()
        assert shown in page.text(f".column:nth-child({number}) small")
    page.choose("#column-1", "the class")
    assert entropy_shown(page) == "1.577"
    page.choose("#column-1", "automatic")
    assert entropy_shown(page) == "0.940"


def test_max_leaves_selects_the_accurate_method_for_new_rows_too(calculator, cli, write):
    page, rows = calculator, write("".join(CHURN.read_text().splitlines(True)[:151]))
    page.one("[name=table-file]").send_keys(str(CHURN))
    page.one("[aria-controls=new-rows]").click()
    page.one("[name=rows-file]").send_keys(str(rows))
    page.one("[name=max_leaf_nodes]").send_keys("4")
    assert page.text("[name=accurate] :checked") == "accurate (Max leaves)"
    cli("fit", CHURN, "--max-leaves", "4", "-o", "tree.json")
    expected = cli("predict", "tree.json", rows, "--proba", "--explain")
    assert page.download("predictions.csv").decode() == expected.out
    shown = [cell.get_property("textContent") for cell in page.all("#predictions td:first-child")]
    assert shown == expected.predictions()[:100]
    page.choose("[name=accurate]", "textbook")
    assert page.one("[name=max_leaf_nodes]").get_property("value") == ""


def test_markup_stays_text(calculator, write):
    page = calculator
    name, value, label = "<img src=x onerror=alert(1)>", "</script></dialog><u>v", "<u>&amp;{{7*7}}"
    table = f"{name}\t<u>y\n{value}\t{label}\nplain\tother\n"
    page.paste("#table", table)
    page.one("[aria-controls=new-rows]").click()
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
        assert not page.all("img, u")


def test_rows_that_are_pasted_after_the_example_join_it(calculator):
    page = calculator
    rows = "Sunny,Hot,High,Weak,No\nRain,Hot,High,Weak,Yes\n"
    page.put_on_clipboard(rows)
    page.one("#table").click()
    page.shortcut(Keys.END)
    page.shortcut("v")
    page.one("#paste-question button", "Add").click()
    assert page.one("#table").get_property("value") == TENNIS.read_text() + rows


@pytest.mark.parametrize("criterion", ["gain", "gini"])
def test_the_calculation_is_copied_as_the_steps_command_prints_it(criterion, calculator, cli):
    page = calculator
    page.choose("[name=criterion]", criterion.replace("gain", "information gain"))
    page.settle()
    steps = cli("steps", TENNIS, "--criterion", criterion).out
    page.run("for (const node of document.querySelectorAll('#calculation > *')) node.open = true")
    assert page.copied("#calculation") == steps
    line = page.copied("#calculation .item")
    assert line.count("\n") == 1 and line in steps
    whole_page = page.copied("main")
    assert all(each in whole_page for each in ("Each attribute removes", steps, "Segments"))
    assert page.copied("#segments h2").strip() == "Segments"


def test_the_calculation_downloads_in_three_formats(calculator, cli, report):
    page = calculator
    for name, form in ("txt", "text"), ("md", "markdown"), ("tex", "latex"):
        steps = cli("steps", TENNIS, "--format", form).out
        assert page.download(f"working.{name}").decode() == steps
    report(TENNIS)
    without_rows = re.sub(r" \([\d, ]+\):", ":", cli("steps", TENNIS).out)
    assert page.download("working.txt").decode() == without_rows
    assert page.download("working.tex").startswith(rb"\documentclass")


def test_results_and_downloads_follow_a_file_only_when_it_is_chosen_again(calculator, write):
    page, file = calculator, write(SUNBURN, "table.csv")
    page.one("[name=table-file]").send_keys(str(file))
    assert entropy_shown(page) == "0.954"
    write(TENNIS.read_text(), "table.csv")
    assert b"Outlook" not in page.download("rules.txt")
    page.one("[name=table-file]").send_keys(str(file))
    assert entropy_shown(page) == "0.940"
    assert b"Outlook" in page.download("rules.txt")


@pytest.mark.parametrize(
    ("name", "entropy"), [("contact-lenses.csv", "1.000"), ("play-tennis.csv", "0.940")]
)
def test_after_a_reload_only_the_same_file_keeps_its_settings(name, entropy, calculator):
    page = calculator
    page.one("[name=table-file]").send_keys(str(DATASETS / "contact-lenses.csv"))
    page.settle()
    page.choose("[name=target]", "Tears")
    page.driver.refresh()
    page.one("[name=table-file]").send_keys(str(DATASETS / name))
    assert (entropy_shown(page), page.text("#lost-files")) == (entropy, "")


def test_a_slow_download_says_so_and_outlasts_a_change(calculator):
    page = calculator
    page.run(HOLD_REQUESTS)
    (file := page.downloads / "rules.txt").unlink(missing_ok=True)
    page.one("[data-download='rules.txt']").click()
    assert page.text("#notices") == "Preparing rules.txt…"
    page.choose("[name=target]", "Wind")
    page.run("window.gate.resolve()")
    page.until(lambda: file.exists() and file.stat().st_size)
    assert "THEN Play" in file.read_text()
    assert page.text("#notices") == ""


def test_arrow_keys_change_the_class_only_when_they_stop_there(calculator):
    page = calculator
    page.run("arguments[0].focus()", page.one("#column-1"))
    for key in [Keys.END, Keys.UP, Keys.DOWN]:
        page.press(key)
        assert entropy_shown(page) == "0.940"
    page.press(Keys.HOME, Keys.TAB)
    assert (entropy_shown(page), page.text("#in-use")) == ("0.940", "")
    page.run("arguments[0].focus()", page.one("#column-1"))
    page.press(Keys.END, Keys.TAB)
    assert entropy_shown(page) == "1.577"
    assert page.driver.switch_to.active_element.get_attribute("id") == "column-2"
    page.press(Keys.END, Keys.ENTER)
    page.until(lambda: entropy_shown(page) == "1.557")


def test_a_name_with_a_line_break_can_be_left_out_or_be_the_class(calculator):
    page = calculator
    page.paste("#table", TENNIS.read_text().replace("Outlook", '"The\nsky"'))
    page.settle()
    page.choose("#column-1", "leave out")
    page.settle()
    assert page.text("#gains tr").startswith("Humidity")
    page.choose("#column-1", "the class")
    assert entropy_shown(page) == "1.577"


def test_new_rows_without_a_header_get_their_own_suggestion(calculator):
    page = calculator
    page.one("[aria-controls=new-rows]").click()
    page.paste("#rows", "Sunny,Hot,High,Weak\nRain,Hot,High,Weak\n")
    page.settle()
    page.one("#predictions-messages button", "Header: no").click()
    page.settle()
    assert page.text("#predictions p") == "2 rows: 1 Yes, 1 No."
    assert page.driver.switch_to.active_element.get_attribute("id") == "predictions-messages"


def test_a_name_from_right_to_left_stays_beside_its_own_count(calculator):
    page = calculator
    page.paste("#table", TENNIS.read_text().replace("Yes", "כן").replace(",No\n", ",לא\n"))
    page.settle()
    for selector in ".column.target small", "#branches small", "#calculation-0 p":
        assert re.search("9 ןכ, 5 אל", page.from_left_to_right(selector))


def test_a_link_carries_the_table_and_its_options(calculator, address):
    page = calculator
    page.paste("#table", SUNBURN)
    page.one("[name=digits]").send_keys("4")
    page.one("#copy-link").click()
    page.until(lambda: "Copied" in page.text("#notices"))
    link = page.clipboard()
    page.one("#input button", "Example").click()
    page.choose("[name=criterion]", "gini")
    for elsewhere in None, f"{address}elsewhere":
        if elsewhere:
            page.driver.get(elsewhere)
        page.driver.get(link)
        page.until(lambda: entropy_shown(page) == "0.9544")
        assert page.driver.current_url == address


def test_on_a_phone_calculate_goes_to_the_results(calculator):
    page = calculator
    page.resize(360, 640)
    page.one("#calculate").click()
    page.settle()
    assert 0 <= page.run("return document.getElementById('gains').getBoundingClientRect().top") < 99


def test_on_a_phone_no_table_of_gains_is_cut(page, report):
    page.resize(360)
    report(CHURN, "--max-leaves", "4")
    page.run("for (const each of document.querySelectorAll('details')) each.open = true")
    assert page.run("""const tables = [...document.querySelectorAll("#calculation .scroll")];
      return tables.length && tables.every((each) => each.scrollWidth <= each.clientWidth)""")


def test_deep_lines_keep_their_width(page, report):
    report(DATASETS.parent / "tests/cases/deep-chain/train.csv")
    page.one("#open-all").click()
    narrowest = page.run("""return Math.min(...[...document.querySelectorAll(".branch, .leaf")]
        .map((name) => name.offsetWidth))""")
    assert narrowest > 200


def change(page, place, button):
    """Open a node from the list of branches, and press the named button, if one is given."""
    page.settle()
    page.one(".line", place).find_element(By.CLASS_NAME, "link").click()
    if button:
        page.one(f".choices :is([aria-label='{button}'], [data-becomes='{button}'])").click()
        changed(page)


def changed(page):
    """Wait until the node's dialog has closed and the new tree is shown."""
    page.until(lambda: not page.all("dialog[open]"))
    page.settle()


def outline_of(page):
    """Wait for the results, and return the text of the outline field."""
    page.settle()
    return page.one("#outline").get_property("value")


def test_a_student_grows_the_whole_tree_and_is_told_at_each_step(calculator, cli):
    page = calculator
    page.one("#tree button", "Start from one leaf").click()
    change(page, "All rows", "Test Wind")
    assert page.text("#last-step").endswith("ID3 would have chosen Outlook, which gains 0.247.")
    assert len(page.all(".line")) == 3
    assert page.driver.switch_to.active_element.get_attribute("id") == "last-step"
    page.one("#undo").click()
    assert outline_of(page) == "->"
    for place, column in ("All rows", "Outlook"), ("Rain", "Wind"), ("Sunny", "Humidity"):
        change(page, place, f"Test {column}")
        assert f"{column} was chosen by hand" in page.text("#last-step")
        assert page.text("#last-step").endswith("ID3 would have chosen the same.")
    assert not page.all(".mark.differs")
    cli("fit", TENNIS, "-o", "tree.json")
    assert page.download("rules.txt").decode() == cli("export", "tree.json", "--format=rules").out
    for _ in range(4):
        page.one("#undo").click()
        page.settle()
    assert (outline_of(page), page.one("#undo").is_enabled()) == ("", False)


def test_an_analyst_changes_a_tree_and_downloads_the_outline(calculator, cli, write):
    page = calculator
    page.one("[name=table-file]").send_keys(str(CHURN))
    page.one("[name=max_leaf_nodes]").send_keys("6")
    page.settle()
    untouched = page.text("#accuracy")

    change(page, "All rows", None)
    threshold = page.one("[aria-label='Threshold for monthly_fee']")
    threshold.clear()
    threshold.send_keys("dear", Keys.ENTER)
    assert "dear" in page.until(lambda: page.text(".choices .error"))
    threshold.clear()
    threshold.send_keys("50", Keys.ENTER)
    changed(page)
    assert outline_of(page) == "monthly_fee <= 50\nmonthly_fee > 50\n"

    change(page, "monthly_fee > 50", None)
    page.one(".choices li", "contract").find_element(By.TAG_NAME, "button").click()
    two_years = page.one(".groups label", "two years").find_element(By.TAG_NAME, "input")
    two_years.clear()
    two_years.send_keys("1")
    page.one(".groups button").click()
    changed(page)
    assert "    contract in {monthly, two years}\n" in outline_of(page)

    change(page, "monthly_fee <= 50", "leaf")
    assert page.text("#picture").count("by hand") == len(page.all(".mark.differs")) == 3
    assert page.text("#untouched tr:last-child").endswith(untouched)
    outline = write(page.download("outline.txt"), "outline.txt")
    fitted = cli("fit", CHURN, "--max-leaves", "6", "--outline", outline, "--format=json").json()
    assert page.text("#accuracy") == f"{fitted['expected_accuracy']:.1%}"

    change(page, "All rows", "learned")
    assert (outline_of(page), page.text("#accuracy")) == ("", untouched)


def test_a_pasted_outline_outlasts_a_reload_and_not_its_table(calculator):
    page, outline = calculator, "  Wind = Weak\n      Humidity ->\n  Wind = Strong ->\n"
    page.one("#tree button", "Paste an outline").click()
    page.put_on_clipboard(outline)
    page.one("#outline").click()
    page.shortcut("v")
    page.settle()
    page.driver.refresh()
    assert (outline_of(page), len(page.all(".line"))) == (outline, 5)
    page.one("#undo").click()
    assert (outline_of(page), len(page.all(".line"))) == ("", 8)
    change(page, "Rain", "leaf")
    page.paste("#table", SUNBURN)
    assert (outline_of(page), page.one("#undo").is_enabled()) == ("", False)


def test_choosing_a_point_of_the_curve_sets_the_leaves(calculator):
    page = calculator
    page.one("[name=table-file]").send_keys(str(CHURN))
    page.settle()
    page.one("#sizes")
    page.until(lambda: page.all("[data-leaves]"))
    page.one("[data-leaves='4'] ellipse").click()
    page.settle()
    assert "4 leaves" in page.text("#tree p")
    page.run("arguments[0].focus()", page.one("[data-leaves='3'][tabindex]"))
    page.press(Keys.ENTER)
    page.settle()
    assert page.driver.switch_to.active_element.get_attribute("aria-label") == "3 leaves"
    assert page.one("[name=max_leaf_nodes]").get_property("value") == "3"


def test_a_phone_needs_no_sideways_scrolling(calculator):
    calculator.resize(360)
    for opener in calculator.all("#drawer-buttons button"):
        opener.click()
    calculator.run("for (const each of document.querySelectorAll('details')) each.open = true")
    assert calculator.run("return document.documentElement.scrollWidth") <= 360
