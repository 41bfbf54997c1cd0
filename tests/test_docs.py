"""The manual's examples run and print what it shows, and its references are complete.

Each page starts in an empty folder that holds a copy of datasets/. A block that opens with
"```text NAME" is saved as the file NAME. In output, a line of "..." stands for any lines.
"""

import doctest
import io
import re
import shlex
import shutil
from contextlib import redirect_stderr, redirect_stdout

import pytest

import id3
from id3.cli import run
from id3.support import limits
from tests.helpers import DATASETS, ROOT

PATHS = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES = {path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8") for path in PATHS}
COMMAND_AND_OUTPUT = re.compile(r"^\$ id3 (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def prepare_folder(folder, text):
    shutil.copytree(DATASETS, folder / "datasets")
    for name, content in re.findall(r"```text (\S+)\n(.*?)```", text, re.DOTALL):
        (folder / name).write_text(content, encoding="utf-8")


def screen_output(command):
    """Return what a command prints on both streams, in the order in which a user sees it."""
    screen = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="\n", write_through=True)
    with redirect_stdout(screen), redirect_stderr(screen):
        run(shlex.split(command))
    return screen.buffer.getvalue().decode()


def matches(shown, output):
    pattern = re.sub(r"(?m)^\\\.\\\.\\\.\\\n", r"(?:.*\\n)*", re.escape(shown))
    return re.fullmatch(pattern, output) is not None


@pytest.mark.parametrize(
    "page", [page for page, text in PAGES.items() if re.search(r"^(\$ id3|>>>) ", text, re.M)]
)
@pytest.mark.filterwarnings("ignore:Left out")
def test_the_examples_print_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    prepare_folder(tmp_path, PAGES[page])
    for block in re.findall(r"```console\n(.*?)```", PAGES[page], re.DOTALL):
        for command, shown in COMMAND_AND_OUTPUT.findall(block):
            assert shown.strip() != "...", f"Show the real output of: {command}"
            output = screen_output(command)
            assert matches(shown, output), f"$ id3 {command}\n{output}"

    # A closing fence would be taken for expected output.
    without_fences = re.sub(r"(?m)^```$", "", PAGES[page])
    examples = doctest.DocTestParser().get_doctest(without_fences, {}, page, page, 0)
    assert doctest.DocTestRunner().run(examples).failed == 0


def test_every_link_leads_to_a_file():
    for page, text in PAGES.items():
        for link in re.findall(r"\]\(([^)#:]+)[#)]", text):
            assert ((ROOT / page).parent / link).exists(), (page, link)


def test_the_python_reference_has_every_public_name():
    listed = re.findall(r":: id3\.(\w+)$", PAGES["docs/reference/python.md"], re.MULTILINE)
    assert sorted(listed) == sorted(id3.__all__)


def test_the_manual_states_the_limits():
    for limit in limits.COLUMNS, limits.CLASSES, limits.CELL_CHARACTERS, limits.LINE_CHARACTERS:
        assert f"| {limit:,}" in PAGES["docs/reference/limits.md"]


def test_only_the_command_line_spells_flags():
    """Other code names an option by a Suggestion, which each interface spells in its own way."""
    outside = (path for path in ROOT.glob("id3/**/*.py") if "cli" not in path.parts[-3:])
    flag = re.compile(r"[ \"'(]--[a-z]")
    assert [path.name for path in outside if flag.search(path.read_text("utf-8"))] == []
