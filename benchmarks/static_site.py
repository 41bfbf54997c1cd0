"""The static calculator's size, and its times in Chromium and Firefox on a first visit.

    python -m benchmarks.static_site SITE TABLE

SITE is what calculator/build.py wrote, and is served on loopback. TABLE is fitted at 8 leaves.
"""

import gzip
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from tests.helpers import DATASETS
from tests.system import browsers

TEXTBOOK = "restaurant", "contact-lenses", "weather-numeric", "play-tennis-de", "height-hair-eyes"
ASK = """const [fields, done] = arguments, body = new FormData(), start = performance.now();
for (const [name, value] of Object.entries(fields)) body.set(name, value);
send("results", body).then((response) => response.json()).then(({ ok }) => {
  done(ok && { took: (performance.now() - start) / 1000, at: performance.now() / 1000 });
});"""


class QuietHandler(SimpleHTTPRequestHandler):
    """A handler that serves files without logging the requests."""

    def log_message(self, *_: object) -> None:
        """Do nothing, so that requests are not logged."""
        pass


def times(name: str, address: str, table: Path) -> str:
    """Time the calculator at `address` in the browser called `name`, and return a summary."""
    with tempfile.TemporaryDirectory() as downloads, getattr(browsers, name)(downloads) as driver:
        driver.set_script_timeout(120)
        driver.get(address)
        texts = [(DATASETS / f"{each}.csv").read_text(encoding="utf-8") for each in TEXTBOOK]
        first, *later = (driver.execute_async_script(ASK, {"table": text}) for text in texts)
        fields = {"table": table.read_text(encoding="utf-8"), "max_leaf_nodes": "8"}
        search = driver.execute_async_script(ASK, fields)
    return (
        f"{name}: first computed result at {first['at']:.1f} s, each textbook table after it "
        f"{median(each['took'] for each in later):.2f} s, {table.name} {search['took']:.1f} s"
    )


def main(site: Path, table: Path) -> None:
    """Print the size of the built site, and the calculator's times in each browser."""
    files = [path.read_bytes() for path in site.rglob("*") if path.is_file()]
    compressed = sum(len(gzip.compress(data, 6)) for data in files)
    print(f"{sum(map(len, files)) / 1e6:.1f} MB, or {compressed / 1e6:.1f} MB with gzip")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for name in "chromium", "firefox":
            print(times(name, f"http://127.0.0.1:{server.server_port}/", table))
        server.shutdown()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
