"""The learner's own tests, run again on Pyodide under Node."""

import re

import pytest

from calculator import build

PYTEST = [
    "iniconfig==2.3.1",
    "packaging==26.4",
    "pluggy==1.7.0",
    "pygments==2.21.1",
    "pytest==9.2.0",
]
TESTS = ["core", "data/test_weights.py", "model/test_folds.py"]


@pytest.fixture
def work(tmp_path):
    """Return a folder that holds Pyodide, the calculator's packages and pytest."""
    build.fetch(tmp_path)
    build.install(tmp_path, PYTEST)
    return tmp_path


def test_the_learner_is_right_with_indices_of_32_bits(work, capfd):
    options = ["-m", "", "--capture=sys", "-p", "no:cacheprovider", "-p", "no:faulthandler"]
    paths = [f"/project/tests/{name}" for name in TESTS]
    build.in_pyodide(work, "tests.system.in_pyodide", *options, *paths)
    passed, skipped = re.search(r"(\d+) passed, (\d+) skipped", capfd.readouterr().out).groups()
    assert int(passed) > 3 * int(skipped)
