"""The part of the site's build that runs in Pyodide: it writes the page, example and bytecode."""

import json
import py_compile
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from calculator.bridge import client
from id3.web.pages import code_to_inline, read_static_file, script_hash, templates

# run.mjs mounts the scratch folder and the project at these paths inside Pyodide.
WORK = Path("/work")
PROJECT = Path("/project")
# The calculator never needs these files, so the site leaves them out.
UNNEEDED_FILES = re.compile(
    r"__pycache__|^bin/|\.dist-info/|^markupsafe/_speedups"
    r"|^numpy/(.*/)?(tests|testing|f2py|include|_examples)/|^numpy/.*\.(pyi|pxd|a)$"
)
# These large packages are compiled without their docstrings, to save space.
WITHOUT_DOCSTRINGS = ("numpy/", "sqlglot/", "wcwidth/")
# What the content security policy must also allow, so that Python can run in a worker.
WORKER_POLICY = "worker-src 'self' blob:; script-src 'self' blob: 'wasm-unsafe-eval' "
# The progress bar floats, so that nothing moves under the pointer when it disappears.
PROGRESS_BAR = """<p id="loading" class="quiet" role="status" hidden
style="position: fixed; z-index: 9; top: 0; right: 0; margin: 0; padding: 0 .5em;
background: Canvas">
Loading Python <progress aria-label="Loading Python"></progress></p>"""
FOOTER = """<footer class="quiet">This page runs id3 in your browser, and sends nothing anywhere.
<a href="licences.txt">Licences</a></footer>"""


def files_under(folder: Path, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    """Yield the prefixed relative path and the contents of each needed file under a folder."""
    for path in sorted(folder.rglob("*")):
        name = prefix + path.relative_to(folder).as_posix()
        if not UNNEEDED_FILES.search(name) and path.is_file():
            yield name, path.read_bytes()


def standard_library_files() -> Iterator[tuple[str, bytes]]:
    """Yield the name and contents of each file in Pyodide's standard library."""
    with ZipFile(next(path for path in sys.path if path.endswith(".zip"))) as archive:
        for name in archive.namelist():
            yield name, archive.read(name)


def package_files() -> Iterator[tuple[str, bytes]]:
    """Yield the name and contents of each file of id3, its dependencies and its templates."""
    yield from files_under(WORK / "packages")
    yield from files_under(PROJECT / "id3", "id3/")
    templates.compile_templates(WORK / "templates", zip=None, ignore_errors=False)
    yield from files_under(WORK / "templates", "compiled_templates/")
    yield "bridge.py", (PROJECT / "calculator/bridge.py").read_bytes()


def write_bytecode_archive(target: Path, files: Iterator[tuple[str, bytes]]) -> None:
    """Write the files to a zip archive, with each Python source file compiled to bytecode.

    Compiling would otherwise be the slowest part of starting Python in the browser.
    """
    with ZipFile(target, "w") as archive:
        for name, data in files:
            for entry, content in archive_entries_for(name, data):
                # The entry has no date, so that the same files always give the same archive.
                archive.writestr(ZipInfo(entry), content, ZIP_DEFLATED)


def archive_entries_for(name: str, data: bytes) -> Iterator[tuple[str, bytes]]:
    """Yield the names and contents to store for one file: bytecode for Python, or else the file.

    The source of id3 is stored too, because an exported Python module quotes some of it.
    """
    if not name.endswith(".py"):
        yield name, data
        return
    source, bytecode = Path("/tmp/module.py"), Path("/tmp/module.pyc")
    source.write_bytes(data)
    py_compile.compile(
        str(source),
        cfile=str(bytecode),
        dfile=name,
        doraise=True,
        optimize=2 if name.startswith(WITHOUT_DOCSTRINGS) else 0,
        invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
    )
    if name.startswith("id3/"):
        yield name, data
        path = Path(name)
        name = f"{path.parent}/__pycache__/{path.stem}.{sys.implementation.cache_tag}.py"
    yield name + "c", bytecode.read_bytes()


def site_page() -> str:
    """Return the page of `id3 serve`, with the site's send.js in place of the one that posts."""
    html = client.get("/").text
    to_server = code_to_inline("send.js")
    to_worker = (PROJECT / "calculator/site/send.js").read_text(encoding="utf-8")
    changes = {
        "script-src ": WORKER_POLICY,
        "</header>": f"{PROGRESS_BAR}</header>",
        f"<script>{to_server}": f'<script data-folder="{{version}}">{to_worker}',
        script_hash(to_server): script_hash(to_worker),
        "</body>": f"{FOOTER}</body>",
    }
    for old, new in changes.items():
        if html.count(old) != 1:
            raise ValueError(f"The calculator's page must contain this text exactly once: {old}")
        html = html.replace(old, new)
    return html


def example_results() -> dict[str, str]:
    """Return the example table and its results, which the page shows while Python loads."""
    table = read_static_file("play-tennis.csv")
    response = client.post("/results", data={"table": table})
    if not response.get_json()["ok"]:
        raise ValueError(f"The example has no result: {response.text}")
    return {"table": table, "answer": response.text}


if __name__ == "__main__":
    (WORK / "page.html").write_text(site_page(), encoding="utf-8")
    (WORK / "example.json").write_text(json.dumps(example_results()), encoding="utf-8")
    write_bytecode_archive(WORK / "python_stdlib.zip", standard_library_files())
    write_bytecode_archive(WORK / "packages.zip", package_files())
