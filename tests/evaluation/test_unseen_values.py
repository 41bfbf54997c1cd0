"""predict, evaluate and segments name a misspelt value and suggest the training value."""

import pytest

import id3
from tests.helpers import TENNIS

WARNING = "Outlook has no value 'Rainy' in the training data. Did you mean 'Rain'?"


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("predict", []),
        ("evaluate", []),
        ("evaluate", ["--format", "json"]),
        ("segments", []),
        ("segments", ["--format", "csv"]),
    ],
)
def test_commands_warn_once_for_all_batches(command, options, cli, tennis_file, write, monkeypatch):
    monkeypatch.setattr("id3.support.tuning.tuning.cells_in_a_file_batch", 10)
    misspelt = write(TENNIS.read_text().replace("Rain", "Rainy"))
    warnings = cli(command, tennis_file, misspelt, *options).err
    assert warnings.count(WARNING) == 1
    assert "The 5 rows" in warnings
    assert "Did you mean" not in cli(command, tennis_file, TENNIS, *options).err


def test_the_python_functions_warn(tennis):
    X, y = id3.read_table(TENNIS)
    X["Outlook"] = X["Outlook"].astype(str).replace("Rain", "Rainy")
    with pytest.warns(UserWarning, match="Did you mean 'Rain'"):
        evaluation = id3.evaluate(tennis, X, y)
    assert evaluation.notes[0].startswith(WARNING)
    with pytest.warns(UserWarning, match="Did you mean 'Rain'"):
        id3.segments(tennis, X=X, y=y)
