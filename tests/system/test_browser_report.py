"""The report, and the parts of its page that the calculator shares, in Chromium and Firefox.

All the tables that these tests write are generated.
"""

import random
import re
from urllib.parse import urlencode

import pytest

from tests.helpers import DATASETS, TENNIS
from tests.system import test_browser

CHURN = DATASETS / "churn.csv"

address = test_browser.address
browser = test_browser.browser


@pytest.fixture
def report(browser, cli, tmp_path):
    """Return a function that writes a table's report and opens it."""

    def open_report(table, *options):
        cli("report", table, "-o", "report.html", *options)
        browser.driver.get((tmp_path / "report.html").as_uri())
        return browser

    browser.resize(1280)
    browser.errors.clear()
    yield open_report
    assert browser.errors == []


@pytest.fixture(params=["report", "calculator"])
def open_page(request, report, browser, address):
    """Return a function that shows a table, once as a report and once in the calculator."""

    def open_in_calculator(table):
        browser.driver.get("about:blank")
        browser.driver.get(f"{address}#{urlencode({'table': table.read_text('utf-8')})}")
        browser.settle()
        return browser

    return report if request.param == "report" else open_in_calculator


def patients():
    """Return a table with a rare class, which is the minority in every group."""
    groups = {"old,ill": (100, 30), "old,well": (600, 36), "young,well": (2300, 23)}
    chance = random.Random(0)
    lines = ["age,heart,noise,stroke"]
    for cells, (rows, strokes) in groups.items():
        for row in range(rows):
            lines.append(f"{cells},{chance.random():.3f},{'yes' if row < strokes else 'no'}")
    return "\n".join(lines) + "\n"


def type_number(page, text):
    """Replace the text of the classify form's first field."""
    field = page.one("#questions input")
    field.clear()
    field.send_keys(text)


def test_the_calculation_reveals_no_extreme_value(report, write):
    lines = [f"{'ab'[row % 2]},{30_000 + row // 2},{'ny'[row % 2]}\n" for row in range(300)]
    page = report(write(f"team,salary,y\n{''.join(lines)}a,7777124,y\n"), "--max-depth", "1")
    page.one("#calculation > summary").click()
    assert "fewer than 5 rows: salary." in page.text("#calculation")
    assert not re.search(r"\b[37]\d{6}\b", page.driver.page_source)


def test_a_tree_that_never_predicts_a_rare_class_is_presented_as_a_ranking(report, write):
    page = report(write(patients()), "--max-leaves", "3")
    findings = page.text("#findings")
    assert findings.startswith("Findings “stroke” is “yes” in 3.0% of the rows.")
    assert "Use this tree to rank rows" in findings
    assert "never predicts “yes”" in findings
    assert "When it predicted" not in findings


def test_the_classify_form_gives_the_risk_of_a_rare_class(report, write):
    page = report(write(patients()), "--max-leaves", "3")
    assert page.text("#risk") == ""
    page.choose("#questions select", "old")
    page.choose("#questions .question:last-child select", "ill")
    assert page.text("#risk b") == f"{page.text('#groups li:first-child .rate b')} chance of “yes”"
    assert page.text("#answer b") == "no"


def test_the_groups_give_counts_and_leave_out_the_safer_sibling(report, write):
    groups = report(write(patients()), "--max-leaves", "3").text("#groups")
    assert "heart is ill 30 of its 100 rows are “yes”. In the whole table, 89 of " in groups
    assert "heart is well" not in groups


@pytest.mark.parametrize("options", [[], ["--max-leaves", "6"], ["--class-weight", "balanced"]])
def test_technical_terms_stand_below_the_tree_with_their_explanations(options, report):
    page = report(CHURN, *options)
    jargon = r"\bfolds?\b|AUC|\blift\b|beyond their share|is filled|entropy|confidence interval"
    assert not re.findall(jargon, page.text("header, #findings"), re.IGNORECASE)
    explained = {each.text for each in page.all("main dfn")}
    assert {"folds", "AUC", "Lift", "expected rate", "standard error"} <= explained


def test_the_curve_suggests_the_same_size_as_the_sizes_command(report, cli):
    table = DATASETS / "tic-tac-toe.csv"
    suggested = cli("sizes", table, "--format", "json").json()["suggested"]
    page = report(table, "--max-leaves", "4")
    page.one("#curve summary").click()
    assert suggested > 8
    assert f"the best tree of {suggested} leaves" in page.text("#curve")
    assert "max_leaf_nodes" not in page.text("#curve")


def test_a_small_table_has_no_accuracy_and_no_ranking_of_columns(report):
    page = report(TENNIS)
    assert not re.findall("accuracy|was right|matter most", page.text("main"))
    assert "segment" not in page.text("#picture")
    assert "Outlook wins" in page.text("#calculation")


def test_the_columns_of_an_overfitted_tree_are_not_ranked(report):
    assert "matter most" in report(CHURN, "--max-leaves", "6").text("#findings")
    findings = report(CHURN).text("#findings")
    assert "overfitted" in findings
    assert "matter most" not in findings


def test_a_real_table_is_printed_with_its_rules_and_without_the_arithmetic(report, cli):
    paper = report(CHURN, "--accurate").printed()
    cli("fit", CHURN, "--accurate", "-o", "tree.json")
    exported = cli("export", "tree.json", "--format=rules").out
    rules = re.findall(r"^(?:IF|OTHERWISE).*", exported, re.MULTILINE)
    assert len(rules) >= 5
    assert all("".join(rule.split()) in paper for rule in rules)
    assert "weightedaverage" not in paper
    assert "weightedaverage" in report(TENNIS).printed()


def test_copying_the_whole_calculation_includes_the_collapsed_nodes(report):
    page = report(TENNIS)
    whole = page.download("working.txt").decode()
    assert len(page.all("#calculation details:not([open])")) == 7
    assert page.copied("#calculation") == whole
    assert page.copied("#calculation-1 h3").strip() == "Outlook = Overcast"


def test_the_copy_button_copies_the_whole_calculation(open_page):
    page = open_page(TENNIS)
    whole = page.download("working.txt").decode()
    page.put_on_clipboard("something else")
    page.one("#copy-calculation").click()
    page.until(lambda: page.text("#copied"))
    assert (page.text("#copied"), page.clipboard()) == ("Copied.", whole)


def test_a_number_may_be_typed_with_the_decimal_comma_of_the_table(open_page, write):
    lines = (f"{whole},5;{'hoch' if whole > 9 else 'tief'}\n" for whole in range(20))
    page = open_page(write("Preis;y\n" + "".join(lines)))
    for typed, label, reading in [
        ("2,5", "tief", "Read as 2.5"),
        ("2.5", "tief", ""),
        ("25", "hoch", ""),
        ("1.234,5", "hoch", "Read as 1234.5"),
        ("-12,5", "tief", "Read as -12.5"),
    ]:
        type_number(page, typed)
        assert (page.text("#answer b"), page.text("#questions output")) == (label, reading)
    type_number(page, "2,5,1")
    assert page.text("#answer b") == ""
    assert "not a number" in page.text("#questions output")


def test_a_number_may_be_typed_in_the_digits_of_any_script(report, cli, write):
    lines = (f"{whole}.5,{'high' if whole > 9 else 'low'}\n" for whole in range(20))
    table = write("price,y\n" + "".join(lines))
    cli("fit", table, "-o", "tree.json")
    page = report(table)
    for typed, number in [
        ("٩٫٥", 9.5),
        ("۱۲", 12),
        ("१०.२५", 10.25),
        ("－１５", -15),
        ("١٬٢٥٠", 1250),
    ]:
        type_number(page, typed)
        assert page.text("#questions output") == f"Read as {number}"
        predicted = cli("predict", "tree.json", write(f"price\n{typed}\n")).predictions()
        assert [page.text("#answer b")] == predicted


def test_a_comma_separates_thousands_in_a_table_with_decimal_points(report, write):
    lines = (f"{whole}.5,{'high' if whole > 9 else 'low'}\n" for whole in range(20))
    page = report(write("price,y\n" + "".join(lines)))
    for typed, label in [("1,250", "high"), ("1.250", "low"), ("2,5", "low")]:
        type_number(page, typed)
        assert page.text("#answer b") == label


@pytest.mark.parametrize(
    ("written", "named"), [(" CET", "CET"), ("Z", "UTC"), ("+09:00", "UTC+09:00")]
)
def test_a_time_field_names_its_zone(written, named, report, write):
    lines = (f"2024-03-05 {hour:02}:30:00{written},{'ny'[hour > 11]}\n" for hour in range(24))
    page = report(write("sent,y\n" + "".join(lines)))
    assert page.text("#questions label").startswith(f"sent (time zone {named})")
    for typed, label in [("2024-03-05T11:45", "n"), ("2024-03-05T12:15", "y")]:
        page.run(
            "arguments[0].value = arguments[1];"
            "arguments[0].dispatchEvent(new Event('input', {bubbles: true}))",
            page.one("#questions input"),
            typed,
        )
        assert page.text("#answer b") == label


@pytest.mark.parametrize(
    "name",
    [
        "حالة_الطقس",
        "مرحله 2 درمان",
        "وزن (كغ) المريض",
        "سن [سال]",
        "درجة2 الحرارة",
        "وزن, قد",
        "مؤشر BMI للمريض",
        "2 مرحله درمان",
    ],
)
@pytest.mark.parametrize("replaced", ["Outlook", "Cool"], ids=["column", "untested value"])
def test_a_right_to_left_name_is_one_bdi_element(name, replaced, open_page, write):
    page = open_page(write(TENNIS.read_text().replace(replaced, f'"{name}"')))
    isolated = {each.get_property("textContent") for each in page.all("main bdi")}
    assert isolated == {name}


def test_right_to_left_classes_stay_beside_their_own_counts(report, write):
    page = report(write(TENNIS.read_text().replace("Yes", "نعم_1").replace(",No\n", ",لا 2\n")))
    assert [each.text for each in page.all("header bdi")] == ["نعم_1", "لا 2"]
