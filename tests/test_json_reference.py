"""The manual's page on JSON output lists exactly the keys that the commands print."""

import json
import re

import pytest

from id3.cli import run
from tests.helpers import DATASETS, ROOT

TABLE = str(DATASETS / "play-tennis.csv")
# For each command, enough runs to print every key that it can print.
RUNS = {
    "gain": [[TABLE, "--significance", "0.9"], [TABLE, "--criterion", "gini"]],
    "fit": [[TABLE]],
    "sizes": [[TABLE]],
    "evaluate": [["tree.json", TABLE]],
    "segments": [["tree.json", TABLE]],
    "compare": [[TABLE]],
}


def keys_of(output):
    """Return the keys of a JSON object, and the keys of the objects in its lists."""
    items = [item for value in output.values() if isinstance(value, list) for item in value]
    return set(output).union(*(item for item in items if isinstance(item, dict)))


@pytest.mark.parametrize("command", RUNS)
def test_the_page_lists_the_keys_that_a_command_prints(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run(["fit", TABLE, "-o", "tree.json"])
    printed = set()
    for arguments in RUNS[command]:
        capsys.readouterr()
        run([command, *arguments, "--format", "json"])
        printed |= keys_of(json.loads(capsys.readouterr().out))

    page = (ROOT / "docs/reference/json-output.md").read_text(encoding="utf-8")
    section = page.split(f"\n## id3 {command}\n")[1].split("\n## ")[0]
    assert set(re.findall(r"^\| `(\w+)` \|", section, re.MULTILINE)) == printed
