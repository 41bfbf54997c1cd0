"""Small invented files that are easy to misread. Each case.json says why, and what is right."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from id3.cli import run

READINGS = Path(__file__).parent / "readings"


@pytest.mark.parametrize("folder", sorted(READINGS.iterdir()), ids=lambda path: path.name)
def test_reading(folder, cli, capsys):
    case = json.loads((folder / "case.json").read_text(encoding="utf-8"))
    fit = ["fit", str(folder / case["file"]), *case.get("options", []), "--format", "json"]
    status = run([*fit, "-o", "model.json"])
    out, err = capsys.readouterr()
    if status == 2:
        assert any(word in err for word in case.get("or_stops", [])), err
        return
    assert status == 0, err
    keys = case.keys() & {"target", "rows", "root", "leaves", "left_out", "classes"}
    assert {key: json.loads(out)[key] for key in keys} == {key: case[key] for key in keys}
    for example, label in case.get("predict", []):
        assert cli("predict", "model.json", *example.split()).predictions() == [label]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak memory from /proc")
@pytest.mark.parametrize(
    "path",
    [path for path in sorted(READINGS.glob("*/case.json")) if b"max_mb" in path.read_bytes()],
    ids=lambda path: path.parent.name,
)
def test_memory(path):
    case = json.loads(path.read_text(encoding="utf-8"))
    code = "import sys, id3.cli; id3.cli.run(sys.argv[1:]); print(open('/proc/self/status').read())"
    command = [sys.executable, "-c", code, "fit", path.parent / case["file"]]
    status = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024 < case["max_mb"]
