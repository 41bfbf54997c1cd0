"""The part of the build that needs the browser's own Python: bytecode, the page and the example."""

import base64
import hashlib
import json
import py_compile
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from calculator.bridge import client
from id3.web.pages import static, templates

WORK, PROJECT = Path("/work"), Path("/project")
UNUSED = re.compile(
    r"__pycache__|^bin/|\.dist-info/|^markupsafe/_speedups"
    r"|^numpy/(.*/)?(tests|testing|f2py|include|_examples)/|^numpy/.*\.(pyi|pxd|a)$"
)
WITHOUT_DOCSTRINGS = ("numpy/", "sqlglot/", "wcwidth/")
ALLOWED = "worker-src 'self' blob:; script-src 'self' blob: 'wasm-unsafe-eval' "
# It floats, so that nothing moves under the pointer when it goes.
PROGRESS = """<p id="loading" class="quiet" role="status" hidden style="position: fixed; z-index: 9;
top: 0; right: 0; margin: 0; padding: 0 .5em; background: Canvas">
Loading Python <progress aria-label="Loading Python"></progress></p>"""
FOOTER = """<footer class="quiet">This page runs id3 in your browser, and sends nothing anywhere.
<a href="licences.txt">Licences</a></footer>"""


def files_under(folder: Path, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.rglob("*")):
        name = prefix + path.relative_to(folder).as_posix()
        if not UNUSED.search(name) and path.is_file():
            yield name, path.read_bytes()


def standard_library() -> Iterator[tuple[str, bytes]]:
    with ZipFile(next(path for path in sys.path if path.endswith(".zip"))) as archive:
        for name in archive.namelist():
            yield name, archive.read(name)


def packages() -> Iterator[tuple[str, bytes]]:
    yield from files_under(WORK / "packages")
    yield from files_under(PROJECT / "id3", "id3/")
    templates.compile_templates(WORK / "templates", zip=None, ignore_errors=False)
    yield from files_under(WORK / "templates", "compiled_templates/")
    yield "bridge.py", (PROJECT / "calculator/bridge.py").read_bytes()


def write_compiled(target: Path, files: Iterator[tuple[str, bytes]]) -> None:
    """A zip of bytecode in place of source, as compiling takes a browser longer than all else."""
    with ZipFile(target, "w") as archive:
        for name, data in files:
            for entry, content in compiled(name, data):
                archive.writestr(ZipInfo(entry), content, ZIP_DEFLATED)  # undated, to be repeatable


def compiled(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    if not name.endswith(".py"):
        yield name, data
        return
    source, bytecode = Path("/tmp/module.py"), Path("/tmp/module.pyc")
    source.write_bytes(data)
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    level = 2 if name.startswith(WITHOUT_DOCSTRINGS) else 0
    py_compile.compile(str(source), str(bytecode), name, True, level, unchecked)
    if name.startswith("id3/"):  # an exported Python module quotes some of its source
        yield name, data
        path = Path(name)
        name = f"{path.parent}/__pycache__/{path.stem}.{sys.implementation.cache_tag}.py"
    yield name + "c", bytecode.read_bytes()


def page() -> str:
    """Return the page of `id3 serve`, with the site's send.js in place of the one that posts."""
    html = client.get("/").text
    to_server = static("send.js")
    to_worker = (PROJECT / "calculator/site/send.js").read_text(encoding="utf-8")
    changes = {
        "script-src ": ALLOWED,
        "</header>": f"{PROGRESS}</header>",
        f"<script>{to_server}": f'<script data-folder="{{version}}">{to_worker}',
        policy_hash(to_server): policy_hash(to_worker),
        "</body>": f"{FOOTER}</body>",
    }
    for old, new in changes.items():
        if html.count(old) != 1:
            raise ValueError(f"The calculator's page should hold this once: {old}")
        html = html.replace(old, new)
    return html


def policy_hash(script: str) -> str:
    """Return the hash by which the page's content security policy allows an inline script."""
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def example() -> dict[str, str]:
    """The page's first request and its answer, which is shown while Python loads."""
    table = static("play-tennis.csv")
    response = client.post("/results", data={"table": table})
    if not response.get_json()["ok"]:
        raise ValueError(f"The example has no result: {response.text}")
    return {"table": table, "answer": response.text}


if __name__ == "__main__":
    (WORK / "page.html").write_text(page(), encoding="utf-8")
    (WORK / "example.json").write_text(json.dumps(example()), encoding="utf-8")
    write_compiled(WORK / "python_stdlib.zip", standard_library())
    write_compiled(WORK / "packages.zip", packages())
