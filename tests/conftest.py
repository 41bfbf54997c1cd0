"""The fixtures that all the tests share."""

import csv
import io
import json
from typing import NamedTuple

import pytest

import id3
from id3.cli import run
from id3.support.tuning import tuning
from tests.helpers import TENNIS


class Result(NamedTuple):
    """The exit status, standard output and standard error of one run of the command."""

    status: int
    out: str
    err: str

    def json(self):
        """Return the standard output, parsed as JSON."""
        return json.loads(self.out)

    def rows(self):
        """Return the standard output, parsed as CSV into one dictionary for each row."""
        return list(csv.DictReader(io.StringIO(self.out)))

    def predictions(self):
        """Return the "prediction" column of the CSV on standard output."""
        return [row["prediction"] for row in self.rows()]


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Return a function that runs the id3 command in an empty folder and checks its status."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, status=0):
        """Run the id3 command, check its exit status, and return its output."""
        result = Result(run([str(each) for each in arguments]), *capsys.readouterr())
        assert result.status == status, result.err
        return result

    return call


@pytest.fixture
def write(tmp_path):
    """Return a function that writes a file in the test's temporary folder."""

    def write_file(content, name="table.csv"):
        """Write text or bytes to a temporary file, and return its path."""
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write_file


@pytest.fixture
def tennis():
    """Return a classifier that is fitted on the play-tennis table."""
    return id3.ID3Classifier().fit(*id3.read_table(TENNIS))


@pytest.fixture
def tennis_file(tennis, tmp_path):
    """Return the path of a saved model of the play-tennis table."""
    id3.save(tennis, tmp_path / "tennis.json")
    return tmp_path / "tennis.json"


TUNINGS = {
    "default": {},
    "tiny batches, sorted and sparse": {
        "cells_in_a_batch": 60,
        "cells_in_a_sort": 100,
        "slots_per_sorted_cell": -1000,
        "most_dense_classes": 0,
        "cells_worth_a_thread": 0,
        "cells_to_predict_at_once": 400,
    },
    "joint counts": {
        "rows_worth_bundling": 0,
        "rows_per_joint_slot": 0.02,
        "most_dense_classes": 99,
    },
    "joint counts, in many arrays": {
        "rows_worth_bundling": 0,
        "rows_per_joint_slot": 0.5,
        "cells_in_a_grid": 200,
        "keys_worth_scipy": 10,
        "slots_worth_a_memo": 0,
    },
}


@pytest.fixture(params=TUNINGS)
def any_counting(request, monkeypatch):
    """Run the test with several tunings, so that small tables reach every counting method."""
    for name, size in TUNINGS[request.param].items():
        monkeypatch.setattr(tuning, name, size)


@pytest.fixture(params=["careful", "fast"])
def either_parser(request, monkeypatch):
    """Run the test once with each of the two CSV readers."""
    if request.param == "fast":
        monkeypatch.setattr(tuning, "small_file_bytes", 0)
        monkeypatch.setattr(tuning, "values_worth_arrow_parsing", 5)
        monkeypatch.setattr(tuning, "values_worth_bulk_parsing", 2)
    monkeypatch.setattr(tuning, "cells_in_a_file_batch", 100)
