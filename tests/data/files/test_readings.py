"""Small invented files that are easy to misread. Each case.json says why, and what is right.

If a case has the key `stops`, the fit must fail with those words in its message. The other checks
then apply to a fit with the extra options in `cure`.
A case with `or_stops` is ambiguous, so an error would be fair too. This test requires a tree.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

READINGS = Path(__file__).parents[2] / "readings"


@pytest.mark.parametrize("folder", sorted(READINGS.iterdir()), ids=lambda path: path.name)
def test_file_is_read_as_its_case_describes(folder, cli):
    case = json.loads((folder / "case.json").read_text(encoding="utf-8"))

    def check_text(result):
        text = result.out + result.err
        assert re.search(case.get("output_has", ""), text)
        assert "output_lacks" not in case or not re.search(case["output_lacks"], text)

    fit = ["fit", folder / case["file"], *case.get("options", [])]
    if "stops" in case:
        stop = cli(*fit, status=2)
        assert case["stops"] in stop.err
        check_text(stop)
        if "cure" not in case:
            return
        fit += case["cure"]
    if case.keys() & {"output_has", "output_lacks"}:
        check_text(cli(*fit))
    out = cli(*fit, "--format", "json", "-o", "model.json").out
    keys = case.keys() & {"target", "rows", "root", "leaves", "left_out", "classes"}
    assert {key: json.loads(out)[key] for key in keys} == {key: case[key] for key in keys}
    if "picture_lacks" in case:
        cli("draw", "model.json", "-o", "tree.dot")
        assert not re.search(case["picture_lacks"], Path("tree.dot").read_text(encoding="utf-8"))
    for example, label in case.get("predict", []):
        cells = re.split(r" (?=\S+=)", example)  # A value may hold a space.
        assert cli("predict", "model.json", *cells).predictions() == [label]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak memory from /proc")
@pytest.mark.parametrize(
    "path",
    [path for path in sorted(READINGS.glob("*/case.json")) if b"max_mb" in path.read_bytes()],
    ids=lambda path: path.parent.name,
)
def test_peak_memory_stays_below_the_limit_of_the_case(path):
    case = json.loads(path.read_text(encoding="utf-8"))
    code = "import sys, id3.cli; id3.cli.run(sys.argv[1:]); print(open('/proc/self/status').read())"
    command = [sys.executable, "-c", code, "fit", path.parent / case["file"]]
    status = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024 < case["max_mb"]
