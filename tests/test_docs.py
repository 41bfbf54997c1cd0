"""The manual's examples run, and print what it says."""

import doctest
import re
import shlex
import shutil

import pytest

from id3 import ID3Classifier
from id3.cli import id3 as group
from id3.support import limits
from tests.helpers import DATASETS, ROOT

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
TEXT = {name: path.read_text(encoding="utf-8") for name, path in PAGES.items()}


@pytest.mark.parametrize(
    "page", [name for name in PAGES if re.search("```(console|python)", TEXT[name])]
)
@pytest.mark.filterwarnings("ignore:Left out")
def test_examples(page, cli, tmp_path):
    shutil.copytree(DATASETS, tmp_path / "datasets")
    for name, text in re.findall(r"```text (\S+)\n(.*?)```", TEXT[page], re.DOTALL):
        (tmp_path / name).write_text(text, encoding="utf-8")
    for block in re.findall(r"```console\n(.*?)```", TEXT[page], re.DOTALL):
        for command, shown in re.findall(
            r"^\$ id3 (.*)\n((?:[^$\n].*\n|\n)*)", block, re.MULTILINE
        ):
            pattern = re.escape(shown).replace(re.escape("...\n"), r"(.*\n)*")
            assert re.fullmatch(pattern, cli(*shlex.split(command)).out), command
    assert doctest.testfile(str(PAGES[page]), module_relative=False, encoding="utf-8").failed == 0


def test_links_lead_somewhere():
    for name, path in PAGES.items():
        for link in re.findall(r"\]\(([^)#:]+)[#)]", TEXT[name]):
            assert (path.parent / link).exists(), (name, link)


def test_every_option_and_limit_is_documented():
    """Each option stands in its command's row of the first table, or in a table of shared ones."""
    rows = re.findall(r"^\| `(.*)", TEXT["commands.md"], re.MULTILINE)
    shared = set(
        re.findall(r"--[\w-]+", " ".join(row.split(" | ")[0] for row in rows if row[0] == "-"))
    )
    every = set()
    for name, command in group.commands.items():
        (row,) = (row for row in rows if re.match(rf"{name}\b", row))
        own = set(re.findall(r"(?<=`)--?[\w-]+|(?<= )-o\b", row))
        options = [each for each in command.params if each.param_type_name == "option"]
        flags = {flag for each in options for flag in each.opts + each.secondary_opts}
        assert [each.name for each in options if (own | shared).isdisjoint(each.opts)] == []
        assert own <= flags, name
        every |= flags
    assert shared <= every
    for parameter in ID3Classifier().get_params():
        assert f"`{parameter}`" in TEXT["python.md"]
    for limit in limits.COLUMNS, limits.CLASSES, limits.CELL_CHARACTERS, limits.LINE_CHARACTERS:
        assert f"| {limit:,}" in TEXT["rules.md"]


def test_only_the_command_line_spells_flags():
    """Other code names an option by a Suggestion, which each interface spells in its own way."""
    outside = (path for path in ROOT.glob("id3/**/*.py") if path.parent.name != "cli")
    assert [p.name for p in outside if re.search(r"[ \"'(]--[a-z]", p.read_text("utf-8"))] == []
