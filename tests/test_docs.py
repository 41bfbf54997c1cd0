"""The manual's examples run, and print what it says."""

import doctest
import re
import shlex
import shutil

import pytest

from id3.cli import id3 as group
from id3.support import limits
from tests.helpers import DATASETS, ROOT

PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
TEXT = {name: path.read_text(encoding="utf-8") for name, path in PAGES.items()}


@pytest.mark.parametrize(
    "page", [name for name in PAGES if re.search("```(console|python)", TEXT[name])]
)
def test_examples(page, cli, tmp_path):
    shutil.copytree(DATASETS, tmp_path / "datasets")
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
    for command in group.commands.values():
        for option in command.params:
            assert option.param_type_name == "argument" or any(
                f in TEXT["commands.md"] for f in option.opts
            )
    for limit in limits.COLUMNS, limits.CLASSES, limits.CELL_CHARACTERS, limits.LINE_CHARACTERS:
        assert f"| {limit:,}" in TEXT["rules.md"]


def test_imports_run_the_way_the_architecture_says():
    rows = re.findall(r"^\| (`.*?) \|", TEXT["architecture.md"], re.MULTILINE)
    layer = {name: i for i, row in enumerate(rows) for name in re.findall(r"`(\w+)", row)}
    for path in ROOT.glob("id3/**/*.py"):
        home = path.relative_to(ROOT / "id3").parts[0].removesuffix(".py")
        source = path.read_text(encoding="utf-8")
        modules = " ".join(re.findall(r"from id3 import (.*)", source))
        for imported in re.findall(r"from id3\.(\w+)", source) + re.findall(r"\b[a-z]\w*", modules):
            assert home.startswith("__") or layer[imported] <= layer[home], (path, imported)
