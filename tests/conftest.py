import csv
import io
import json
from typing import NamedTuple

import pytest

import id3
from id3.cli import run
from tests.helpers import TENNIS


class Result(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        return json.loads(self.out)

    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))

    def predictions(self):
        return [row["prediction"] for row in self.rows()]


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments, status=0):
        result = Result(run([str(each) for each in arguments]), *capsys.readouterr())
        assert result.status == status, result.err
        return result

    return call


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write_file


@pytest.fixture
def tennis():
    return id3.ID3Classifier().fit(*id3.read_table(TENNIS))


@pytest.fixture
def tennis_file(tennis, tmp_path):
    id3.save(tennis, tmp_path / "tennis.json")
    return tmp_path / "tennis.json"
