"""The static calculator: built, served from a subfolder, and compared with the command."""

import csv
import gzip
import io
import json
import os
import random
import re
import shutil
import threading
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlencode

import openpyxl
import pandas as pd
import pytest
from selenium.webdriver.support.ui import WebDriverWait

from calculator import build
from id3.web.server import create_app
from tests.helpers import DATASETS, TENNIS, svg_texts
from tests.system import browsers
from tests.system.test_browser import change

CHURN, RESTAURANT = DATASETS / "churn.csv", DATASETS / "restaurant.csv"
SUBFOLDER = "a course/id3"
ASK = """const [address, fields, done] = arguments, body = new FormData();
for (const [name, value] of Object.entries(fields)) body.set(name, value);
send(address, body).then((response) => response.text())
  .then(done, (error) => done(error.userMessage));
"""


class PlainHost(SimpleHTTPRequestHandler):
    """A file host that knows few media types, and forbids the browser to cache its files."""

    def guess_type(self, path):
        known = {".html": "text/html", ".js": "text/javascript"}
        return known.get(Path(path).suffix, "application/octet-stream")

    def end_headers(self):
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_request(self, status, size=None):
        self.server.asked.append((self.command, self.path, int(status)))

    def log_error(self, *_):
        pass


class HostThatAddsNoSlash(PlainHost):
    """A file host that serves a folder's page at the folder's own address, with no redirect."""

    def translate_path(self, path):
        file = Path(super().translate_path(path))
        return str(file / "index.html" if file.is_dir() else file)


@contextmanager
def hosting(folder, handler=PlainHost):
    """Serve a folder on a free local port, and yield the server, which records each request."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)) as server:
        server.asked = []
        server.address = f"http://127.0.0.1:{server.server_port}/{SUBFOLDER}/"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Return the folder of a newly built site, or a copy of the one that ID3_SITE names."""
    folder = tmp_path_factory.mktemp("host") / SUBFOLDER
    if "ID3_SITE" in os.environ:
        shutil.copytree(os.environ["ID3_SITE"], folder)
    else:
        build.build(folder)
    return folder


@pytest.fixture(scope="module")
def host(site):
    """Yield a local server that hosts the site in a subfolder."""
    with hosting(site.parents[1]) as server:
        yield server


@pytest.fixture
def copy(site, tmp_path):
    """Return a copy of the site that a test may change."""
    return shutil.copytree(site, tmp_path / SUBFOLDER)


@pytest.fixture(scope="module", params=[browsers.chromium, browsers.firefox])
def browser(request, host, tmp_path_factory):
    """Yield a Page in each browser in turn."""
    downloads = tmp_path_factory.mktemp("downloads")
    with request.param(downloads) as driver:
        driver.set_script_timeout(180)
        page = browsers.Page(driver, downloads)
        page.resize(1280)
        visit(page, host.address)
        yield page


@pytest.fixture
def page(browser):
    """Yield the tab that the tests share, because Python takes some seconds to start."""
    browser.errors.clear()
    follow_link(browser, table=TENNIS.read_text())
    yield browser
    assert browser.errors == []


@pytest.fixture
def new_tab(browser):
    """Yield the browser with a new tab, and close that tab afterwards."""
    first = browser.driver.current_window_handle
    browser.driver.switch_to.new_window("tab")
    yield browser
    browser.driver.close()
    browser.driver.switch_to.window(first)


def wait_for_python(page, condition):
    """Wait for a condition for long enough that Python can start in the browser."""
    WebDriverWait(page.driver, 180, 0.1).until(lambda _: condition())


def visit(page, address):
    """Load an address afresh, and wait until Python has started and the results are shown."""
    page.driver.get("about:blank")
    page.driver.get(address)
    wait_for_python(page, lambda: not page.all("#loading:not([hidden]), [aria-busy=true]"))


def follow_link(page, **fields):
    """Fill the calculator's form by following a link, and wait for the results."""
    page.run("location.hash = arguments[0]", urlencode(fields))
    wait_for_python(
        page, lambda: page.run("return !location.hash") and not page.all("[aria-busy=true]")
    )


def ask(page, address, **fields):
    return page.driver.execute_async_script(ASK, address, fields)


def without_pictures(html):
    """Remove the SVG from HTML, because the two builds of Graphviz lay it out differently."""
    return re.sub(r"<svg.*?</svg>|--width: \d+px", "", html, flags=re.DOTALL)


def without_newer_characters(sql):
    """Remove the characters above U+FFFF from the lists in SQL's regular expressions.

    The lists come from Python's Unicode tables, and Pyodide may have newer tables.
    """
    return re.sub(r"-?\\U[0-9A-F]{8}", "", sql)


def orders():
    """Return a generated table of dates, amounts, missing values and many categories."""
    chance, lines = random.Random(0), ["shop;placed;amount;paid by;late"]
    for _ in range(6000):
        shop, day, amount = chance.randrange(60), chance.randrange(900), chance.uniform(1, 900)
        is_late = chance.random() < (0.1 + 0.3 * (shop % 3 == 0) + 0.4 * (amount > 600))
        cells = [
            f"Büro {shop}",
            f"{date(2022, 1, 1) + timedelta(day):%d.%m.%Y}",
            f"{amount:.2f} €".replace(".", ","),
            chance.choice(["card", "cash, on delivery", ""]),
            "yes" if is_late else "no",
        ]
        lines.append(";".join(cells))
    return "\n".join(lines)


CASES = {
    "textbook": (TENNIS.read_text(), {}, ""),
    "thresholds": ((DATASETS / "weather-numeric.csv").read_text(), {}, ""),
    "pruned": (
        CHURN.read_text(),
        {"criterion": "gain_ratio", "split": "binary", "prune": "yes"},
        "--criterion gain_ratio --split binary --prune",
    ),
    "chi-square": (
        CHURN.read_text(),
        {"significance": "0.05", "missing": "common"},
        "--significance 0.05 --missing common",
    ),
    "accurate": ((DATASETS / "monks-1.csv").read_text(), {"accurate": "yes"}, "--accurate"),
    "eight leaves": (orders(), {"max_leaf_nodes": "8"}, "--max-leaves 8"),
}


@pytest.mark.parametrize("case", CASES)
def test_text_downloads_equal_the_output_of_the_commands(case, page, cli, write):
    text, fields, options = CASES[case]
    table, options = write(text), options.split()
    cli("fit", table, "-o", "tree.json", *options)
    cli("export", "tree.json", "--format", "rules", "-o", "rules.txt")
    cli("export", "tree.json", "--format", "python", "-o", "tree.py")
    cli("export", "tree.json", "--format", "sql", "--dialect", "postgres", "-o", "tree.sql")
    cli("predict", "tree.json", table, "--proba", "--explain", "-o", "predictions.csv")
    cli("steps", table, *options, "-o", "working.txt")
    fields = fields | {"table": text, "rows": text, "dialect": "postgres"}
    for name in "tree.json", "rules.txt", "tree.py", "tree.sql", "predictions.csv", "working.txt":
        ours = ask(page, f"download/{name}", **fields)
        theirs = Path(name).read_bytes().decode()
        if name == "tree.sql":
            ours, theirs = without_newer_characters(ours), without_newer_characters(theirs)
        assert ours == theirs, name


@pytest.mark.parametrize("case", CASES)
def test_every_figure_is_that_of_id3_serve(case, page):
    text, fields, _ = CASES[case]
    served = create_app().test_client().post("/results", data=fields | {"table": text}).json
    shown = json.loads(ask(page, "results", table=text, **fields))
    assert served["ok"]
    for part, html in served["html"].items():
        assert without_pictures(shown["html"][part]) == without_pictures(html)


def test_the_report_equals_that_of_the_command(page, cli):
    follow_link(page, table=CHURN.read_text(), max_leaf_nodes=4)
    cli("report", CHURN, "--max-leaves", 4, "-o", "report.html")
    saved = page.download("report.html").decode()
    assert without_pictures(saved) == without_pictures(Path("report.html").read_text("utf-8"))


def test_svg_and_png_pictures_can_be_downloaded(page):
    assert {"Outlook", "Humidity", "Sunny"} <= set(svg_texts(page.download("tree.svg")))
    png = page.download("tree.png")
    assert png.startswith(b"\x89PNG")
    assert len(png) > 20_000  # An empty picture is far smaller


def test_a_workbook_gives_the_same_tree_and_predictions_as_the_commands(page, cli, tmp_path):
    book = openpyxl.Workbook()
    for row in csv.reader(io.StringIO(RESTAURANT.read_text())):
        book.active.append(row)
    book.save("table.xlsx")
    page.one("[name=table-file]").send_keys(str(tmp_path / "table.xlsx"))
    page.one("[aria-controls=new-rows]").click()
    page.paste("#rows", RESTAURANT.read_text())
    cli("fit", "table.xlsx", "-o", "tree.json")
    cli("predict", "tree.json", RESTAURANT, "--proba", "--explain", "-o", "predictions.csv")
    for name in "tree.json", "predictions.csv":
        assert page.download(name) == Path(name).read_bytes()


def test_a_parquet_file_is_refused_with_advice_to_use_id3_serve(page, tmp_path):
    pd.read_csv(TENNIS).to_parquet(tmp_path / "table.parquet")
    page.one("[name=table-file]").send_keys(str(tmp_path / "table.parquet"))
    page.until(lambda: re.search("Parquet.*id3 serve", page.text("#results-messages")))


def test_a_tree_can_be_grown_by_hand(page, cli, write):
    page.one("#tree button", "Start from one leaf").click()
    change(page, "All rows", "Test Wind")
    assert "ID3 would have chosen Outlook" in page.text("#last-step")
    cli("fit", TENNIS, "--outline", write(page.download("outline.txt")), "-o", "tree.json")
    assert page.download("tree.json") == Path("tree.json").read_bytes()


def test_markup_in_a_link_stays_text(page):
    markup = "<img src=x onerror=document.title=1>"
    follow_link(page, table=f"{markup},y\na,p\nb,q\na,p\n", digits=5)
    page.one("#columns")
    assert markup in page.text("#columns")
    assert "0.91830" in page.text("#results")
    assert not page.all("img[src=x]")


def test_the_host_is_asked_only_for_the_sites_files(page, host, site):
    home = f"/{SUBFOLDER}/".replace(" ", "%20")
    files = ["", *json.loads((site / build.RECORD).read_bytes())]
    assert set(host.asked) <= {("GET", home + name, 200) for name in files}


def test_the_policy_keeps_the_page_and_its_worker_from_another_host(new_tab, copy, tmp_path):
    with hosting(tmp_path) as ours, hosting(tmp_path) as other:
        worker = next(copy.glob("*/worker.js"))
        call = f"fetch({other.address!r}, {{mode: 'no-cors'}}).then(() => 'sent', () => 'refused')"
        worker.write_text(
            f"onmessage = async (e) => e.ports[0].postMessage({{failure: await {call}}})"
        )
        visit(new_tab, ours.address)
        assert "Python stopped: refused" in ask(new_tab, "results", table="a,b")
        assert new_tab.run(f"return {call}") == "refused"
        assert other.asked == []


def test_the_example_needs_no_python_and_a_failed_start_is_reported(new_tab, copy, tmp_path):
    next(copy.glob("*/*.wasm")).unlink()
    with hosting(tmp_path) as server:
        visit(new_tab, server.address)
        assert "0.247" in new_tab.text("#results")
        follow_link(new_tab, table=RESTAURANT.read_text())
        assert "pyodide.asm.wasm could not be fetched" in new_tab.text("#results-messages")


def test_the_site_works_without_the_final_slash(new_tab, copy, tmp_path):
    with hosting(tmp_path, HostThatAddsNoSlash) as server:
        link = urlencode({"table": RESTAURANT.read_text()})
        visit(new_tab, f"{server.address.removesuffix('/')}#{link}")
        assert "0.541" in new_tab.text("#gains")
        assert {(method, status) for method, _, status in server.asked} == {("GET", 200)}


@pytest.mark.parametrize("slash", ["/", ""])
def test_the_table_is_not_sent_when_start_js_is_missing(slash, new_tab, copy, tmp_path):
    next(copy.glob("*/start.js")).unlink()
    with hosting(tmp_path, HostThatAddsNoSlash) as server:
        visit(new_tab, server.address.removesuffix("/") + slash)
        follow_link(new_tab, table=RESTAURANT.read_text())
        assert "(start.js) could not be loaded" in new_tab.text("#results-messages")
        # This skips the page's own handler, as a browser with scripts turned off would.
        new_tab.run("document.getElementById('form').onsubmit = null")
        new_tab.one("#calculate").click()
        follow_link(new_tab, table=TENNIS.read_text())
    assert [method for method, _, _ in server.asked] == ["GET", "GET"]
    assert server.asked[1][1].endswith("/start.js")


def test_the_page_has_no_code_or_form_that_sends(site):
    html = (site / "index.html").read_text("utf-8")
    assert not re.search(r"fetch\(|XMLHttpRequest|sendBeacon|WebSocket|POST", html)
    forms = re.findall("<form[^>]*>", html)
    assert forms and all('method="dialog"' in form for form in forms)


def test_the_site_works_offline_and_updates_to_a_new_build(new_tab, copy, tmp_path):
    def wait_for_a_copy_of(version):
        kept = "return caches.keys().then((names) => names.map((name) => name.slice(-12)))"
        in_control = "return Boolean(navigator.serviceWorker.controller)"
        wait_for_python(new_tab, lambda: new_tab.run(kept) == [version] and new_tab.run(in_control))

    old, new = next(copy.glob("*/worker.js")).parent.name, "0123456789ab"
    with hosting(tmp_path) as server:
        visit(new_tab, server.address)
        wait_for_a_copy_of(old)
        (copy / old).rename(copy / new)
        for file in copy / "index.html", copy / "offline.js":
            text = file.read_text("utf-8").replace("<h1>", "<h1>New ")
            file.write_text(text.replace(old, new), "utf-8")
        visit(new_tab, server.address)
        assert new_tab.text("h1").startswith("New ")
        wait_for_a_copy_of(new)
    visit(new_tab, f"{server.address}#{urlencode({'table': RESTAURANT.read_text()})}")
    assert new_tab.text("h1").startswith("New ")
    assert "0.541" in new_tab.text("#results, #results-messages")


def test_the_site_is_under_20_mb_and_lists_every_licence(site):
    files = [path for path in site.rglob("*") if path.is_file()]
    assert sum(len(gzip.compress(path.read_bytes(), 6)) for path in files) < 20e6
    licences = (site / "licences.txt").read_text("utf-8")
    for pin in build.WHEELS + build.WITHOUT_WHEELS:
        name = pin.replace("-", ".").replace("==", " ")
        assert re.search(f"^==== {name}: ", licences, re.IGNORECASE | re.MULTILINE), pin
    assert "Mozilla Public License" in licences
    assert not re.search("<year> <(copyright holders|owner)>", licences)
    for holder in "Emscripten authors", "Expat maintainers", "Rich Felker", "Johann Tuffe":
        assert holder in licences
    assert re.search(r"^encoding_rs \S+ \(.*BSD-3-Clause\)", licences, re.MULTILINE)


def test_a_build_removes_only_what_a_build_wrote(copy, tmp_path):
    for folder in tmp_path, copy / "index.html":
        with pytest.raises(SystemExit, match="did not write"):
            build.build(folder)
    (copy / "CNAME").write_text("kept")
    build.replace_site(copy, build.files_of_earlier_build(copy), {"index.html": b"new"})
    assert {path.name for path in copy.rglob("*")} == {"CNAME", "index.html", build.RECORD}
