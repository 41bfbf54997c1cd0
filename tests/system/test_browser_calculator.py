"""The calculator's first screen, and keeping the user's work, in Chromium and in Firefox."""

import pytest
from selenium.webdriver.common.keys import Keys

from tests.helpers import DATASETS, TENNIS
from tests.system import browsers, test_browser
from tests.system.test_browser import CHURN, SUNBURN, change, changed, entropy_shown, outline_of

address = test_browser.address
browser = test_browser.browser
calculator = test_browser.calculator
page = test_browser.page


def value_of(page, name):
    """Return the value of the calculator's form field that has this name."""
    return page.run("return document.forms.form.elements[arguments[0]].value", name)


def follow_link(page, **fields):
    """Fill the calculator's form by following a link, and wait for the results."""
    page.run("location.hash = new URLSearchParams(arguments[0])", fields)
    page.until(lambda: page.run("return !location.hash"))
    page.settle()


def assert_table_gains_and_root_are_in_view(page):
    """Check that nothing of the table, the gains or the root is outside a 650-pixel window."""
    page.run("scrollTo(0, 0)")
    for selector in "#table", "#gains table", "#picture [data-nodes='0']":
        bounds = page.run("return arguments[0].getBoundingClientRect()", page.all(selector)[0])
        assert 0 <= bounds["top"] < bounds["bottom"] <= 650, selector


def test_a_column_that_needs_attention_does_not_push_the_results_out_of_view(calculator):
    page = calculator
    page.resize(1366, 650)
    header, *rows = TENNIS.read_text().splitlines()
    numbered_rows = [f"D{day},{row}" for day, row in enumerate(rows, start=1)]
    page.paste("#table", "\n".join([f"Day,{header}", *numbered_rows]))
    page.settle()
    assert page.text(".column b") == "Day"
    assert_table_gains_and_root_are_in_view(page)


def test_the_first_screen_holds_the_table_the_gains_and_the_root(calculator):
    page = calculator
    page.resize(1366, 650)
    assert_table_gains_and_root_are_in_view(page)
    assert "Paste your own table over this example" in page.text("[for=table]")
    in_view = [each for each in page.all("#form [data-label]") if each.is_displayed()]
    assert [each.get_attribute("name") for each in in_view] == ["target", "digits"]


def test_options_are_explained_in_visible_text_and_gain_is_offered_once(calculator):
    page = calculator
    page.one("[aria-controls=options]").click()
    labels = [each for each in page.all(".fields label") if each.is_displayed()]
    explained = [each for each in page.all(".fields label small") if each.text]
    assert len(labels) == len(explained) == 6
    criteria = [each.get_property("text") for each in page.all("[name=criterion] option")]
    assert criteria == ["information gain", "gain ratio", "gini", "error"]


def test_the_columns_open_when_one_needs_attention(calculator):
    page = calculator
    assert page.text("#columns") == ""
    page.one("[name=table-file]").send_keys(str(CHURN))
    page.settle()
    assert page.text(".column b") == "customer"
    page.all("#show-all-columns")[0].click()
    assert page.text(".column b").split() == CHURN.read_text().split("\n")[0].split(",")
    page.one("[aria-controls=column-roles]").click()
    page.one("[name=digits]").send_keys("2")
    page.settle()
    assert page.text("#columns") == ""


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Replace", "a,y\nz,q\nx,q\n"),
        ("Add", "a,y\nx,p\nz,q\nz,q\nx,q\n"),
        ("Cancel", "a,y\nx,p\nz,q"),
    ],
)
def test_a_paste_into_a_table_asks_first(answer, expected, calculator):
    page = calculator
    page.paste("#table", "a,y\nx,p\nz,q")
    page.paste("#table", "a,y\nz,q\nx,q\n", over_all=False)
    assert value_of(page, "table") == "a,y\nx,p\nz,q"
    page.one("#paste-question button", answer).click()
    assert value_of(page, "table") == expected


def test_clear_and_example_can_be_undone(calculator):
    page = calculator
    follow_link(page, table=SUNBURN, root="Eyes")
    page.one("#input button", "Clear").click()
    page.shortcut("z")
    assert value_of(page, "table") == SUNBURN
    page.one("#input button", "Clear").click()
    page.one("#input button", "Example").click()
    assert (entropy_shown(page), value_of(page, "root")) == ("0.940", "")
    page.one("#input [data-bring-back]").click()
    assert (entropy_shown(page), value_of(page, "root")) == ("0.954", "Eyes")


def test_deleting_the_whole_text_clears_the_results_and_can_be_undone(calculator):
    page = calculator
    follow_link(page, table=SUNBURN, root="Eyes")
    page.one("#table").click()
    page.shortcut("a")
    page.press(Keys.BACKSPACE)
    assert (entropy_shown(page), value_of(page, "root")) == ("", "")
    page.one("#input [data-bring-back]").click()
    assert (entropy_shown(page), value_of(page, "root")) == ("0.954", "Eyes")


def test_a_replaced_file_can_be_brought_back(calculator):
    page = calculator
    page.one("[name=table-file]").send_keys(str(DATASETS / "contact-lenses.csv"))
    assert entropy_shown(page) == "1.326"
    page.paste("#table", SUNBURN)
    for entropy in "0.954", "1.326", "0.954":
        assert entropy_shown(page) == entropy
        page.one("#input [data-bring-back]").click()


def test_a_threshold_keeps_its_missing_rows_until_they_are_moved(calculator):
    page = calculator
    follow_link(page, table=CHURN.read_text(), max_leaf_nodes="5")
    rules = page.download("rules.txt")
    change(page, "support_calls in {few, none}", "Test monthly_fee")
    assert "(monthly_fee <= 47.8 or missing)" in outline_of(page)
    assert page.download("rules.txt") == rules
    change(page, "support_calls in {few, none}", None)
    page.choose(".choices .tested select", "go with >")
    page.one("[aria-label='Test monthly_fee']").click()
    changed(page)
    assert "monthly_fee <= 47.8\n    (monthly_fee > 47.8 or missing)" in outline_of(page)


def test_the_outline_of_a_file_downloads_while_the_tree_is_unchanged(calculator):
    calculator.one("[name=table-file]").send_keys(str(TENNIS))
    assert "Outlook = Overcast" in calculator.download("outline.txt").decode()


def test_a_leaf_at_the_depth_limit_can_be_split_and_a_pure_leaf_says_why_not(calculator):
    page = calculator
    follow_link(page, table=TENNIS.read_text(), max_depth="1")
    change(page, "Overcast", None)
    assert "have the same class" in page.text(".choices")
    page.press(Keys.ESCAPE)
    change(page, "Sunny", None)
    assert page.text(".choices li b") == "Temperature Humidity Wind"
    page.one("[aria-label='Test Humidity']").click()
    changed(page)
    assert "Humidity = High" in page.text("#branches")


def test_a_leaf_at_the_size_limit_offers_attributes_and_then_a_higher_limit(calculator):
    page = calculator
    follow_link(page, table=CHURN.read_text(), max_leaf_nodes="2")
    change(page, "→", None)
    page.one("[aria-label='Test monthly_fee']").click()
    page.until(lambda: page.all(".choices .error"))
    page.one(".choices .error button").click()
    assert value_of(page, "max_leaf_nodes") == "3"


def test_a_leaf_of_identical_rows_says_why_it_cannot_be_split(calculator):
    follow_link(calculator, table="a,y\nx,p\nx,q\nz,q\nz,q\n")
    change(calculator, "a = x", None)
    assert "they all have the same values" in calculator.text(".choices")


def test_undo_goes_back_one_step_after_a_reload_and_restores_the_root(calculator):
    page = calculator
    follow_link(page, table=TENNIS.read_text(), root="Wind")
    change(page, "Wind = Weak", "leaf")
    first = outline_of(page)
    change(page, "Wind = Strong", "leaf")
    page.driver.refresh()
    page.settle()
    page.one("#undo").click()
    assert outline_of(page) == first
    page.one("#undo").click()
    assert (outline_of(page), value_of(page, "root")) == ("", "Wind")


def test_undo_never_applies_the_outline_of_another_table(calculator):
    page = calculator
    change(page, "Rain", "leaf")
    follow_link(page, table=SUNBURN)
    assert not page.one("#undo").is_enabled()


def test_a_validation_table_leaves_and_returns_with_its_table(calculator):
    page = calculator
    follow_link(page, table=TENNIS.read_text(), validation=TENNIS.read_text())
    page.paste("#table", SUNBURN)
    assert (entropy_shown(page), value_of(page, "validation")) == ("0.954", "")
    page.one("#input [data-bring-back]").click()
    assert value_of(page, "validation") == TENNIS.read_text()


@pytest.mark.parametrize("method", ["textbook", "accurate"])
def test_deleting_max_leaves_returns_to_the_chosen_method(method, calculator):
    page = calculator
    page.choose("[name=accurate]", method)
    page.one("[name=max_leaf_nodes]").send_keys("3")
    assert page.text("[name=accurate] :checked").startswith("accurate")
    page.press(Keys.BACKSPACE)
    assert page.text("[name=accurate] :checked") == method


def test_a_point_of_the_curve_resets_the_options_that_it_cannot_use(calculator):
    page = calculator
    follow_link(page, table=CHURN.read_text(), criterion="gini", prune="yes")
    page.one("#sizes")
    page.until(lambda: page.all("[data-leaves]"))
    page.one("[data-leaves='4'] ellipse").click()
    assert "were reset: Criterion, Prune." in page.text("#notices")
    page.settle()
    assert "4 leaves" in page.text("#tree p")


@pytest.mark.parametrize("start", [browsers.chromium, browsers.firefox])
def test_the_page_works_when_site_data_is_blocked(start, address, tmp_path):
    with start(tmp_path, blocks_site_data=True) as driver:
        page = browsers.Page(driver, tmp_path)
        driver.get(address)
        assert page.run("try { sessionStorage.length } catch { return true }")
        driver.refresh()
        assert (entropy_shown(page), page.errors) == ("0.940", [])


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        ("Sky,Play,n\nSun,Yes,6\nSun,No,1\nRain,Yes,3\nRain,No,4\n", [3]),
        ("Sky,Yes,No\nSun,6,1\nRain,3,4\n", [2, 3]),
    ],
)
def test_columns_can_hold_counts(table, columns, calculator):
    page = calculator
    page.paste("#table", table)
    for number in columns:
        page.settle()
        page.choose(f"#column-{number}", "counts of rows")
    assert entropy_shown(page) == "0.940"
    assert "9 Yes, 5 No" in page.text("#branches")
