"""The calculator and the report in headless Chromium."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import id3
from tests.helpers import DATASETS, svg_texts


@pytest.fixture(scope="module")
def address():
    command = [sys.executable, "-m", "id3", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().split()[-1]
        server.terminate()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.fixture
def page(browser, address):
    page, complaints = browser.new_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on(
        "request",
        lambda r: r.url.startswith((address, "file:", "blob:")) or complaints.append(r.url),
    )
    page.goto(address)
    yield page
    page.close()
    assert complaints == []


def calculate(page, table):
    page.fill("#table", table)
    page.click("#calculate")


def download(page, what):
    with page.expect_download() as pending:
        page.get_by_role("button", name=what).click()
    return Path(pending.value.path()).read_bytes()


def test_the_german_table(page, write):
    calculate(page, (DATASETS / "play-tennis-de.csv").read_text(encoding="utf-8"))
    expect(page.locator("#gains tr").first).to_have_text("Aussicht 0.247")
    page.locator("[data-node]", has_text="Luftfeuchtigkeit").click()
    expect(page.locator("#working h3")).to_have_text("Aussicht = sonnig")
    expect(page.locator("#working mfrac").first).to_be_visible()

    page.locator("#questions select").nth(0).select_option(label="Regen")
    page.locator("#questions select").nth(1).select_option(label="stark")
    expect(page.locator("#answer b")).to_have_text("nein")
    expect(page.locator(".node.lit")).to_have_count(3)
    page.locator("#questions select").nth(0).select_option(label="(something else)")
    expect(page.locator("#answer b")).to_have_text("ja")

    assert "bewölkt" in svg_texts(download(page, "Picture (SVG)"))
    assert download(page, "Picture (PNG)").startswith(b"\x89PNG")
    assert id3.load(write(download(page, "Model"))).get_n_leaves() == 5
    page.goto(write(download(page, "Report"), "report.html").as_uri())
    expect(page.locator("#working")).to_contain_text("Aussicht wins")


def test_a_file_and_a_class_column(page):
    page.set_input_files("[name=file]", DATASETS / "contact-lenses.csv")
    expect(page.locator("#gains")).to_contain_text("The entropy of Lenses")
    page.select_option("[name=target]", "Tears")
    expect(page.locator("#gains")).to_contain_text("The entropy of Tears")


def test_a_mistake_keeps_what_was_typed(page):
    calculate(page, "a;y\nx;p\nz\nw;q")
    expect(page.locator("#message")).to_contain_text("line 3: this row has 1 cell")
    expect(page.locator("#table")).to_have_value("a;y\nx;p\nz\nw;q")


def test_markup_stays_text(page, write):
    name, value, label = (
        "<img src=x onerror=alert(1)>",
        "</script></template><i>v",
        "<i>&amp;{{7*7}}",
    )
    calculate(page, f"{name}\t<i>y\n{value}\t{label}\nplain\tother\n")
    expect(page.locator("#gains th").first).to_have_text(name)
    for address in None, write(download(page, "Report"), "report.html").as_uri():
        if address:
            page.goto(address)
        page.locator("#questions select").select_option(label=value)
        expect(page.locator("#answer b")).to_have_text(label)
        expect(page.locator("#canvas")).to_contain_text(value)
        expect(page.locator("img, i")).to_have_count(0)


def test_by_keyboard(page):
    page.focus("#canvas")
    whole = page.get_attribute("#canvas svg", "viewBox")
    seen = {whole}
    for key in "+", "ArrowLeft":
        page.keyboard.press(key)
        seen.add(page.get_attribute("#canvas svg", "viewBox"))
    assert len(seen) == 3
    for key in "0", "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    assert page.get_attribute("#canvas svg", "viewBox") == whole
    expect(page.locator("#working h3")).to_have_text("Outlook = Overcast")


def test_a_large_tree_opens_fold_by_fold(page, cli, tmp_path):
    cli("report", DATASETS / "tic-tac-toe.csv", "-o", "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    page.locator("[data-node]", has_text="folded").first.click()
    page.click("#up")
    expect(page.locator("#up")).to_be_hidden()
    while not page.locator("#answer b").count():
        page.locator("#questions select").last.select_option(index=1)
    assert page.locator(".node.lit").count() > 1


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.click("#more summary")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
