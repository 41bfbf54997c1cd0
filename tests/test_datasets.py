import subprocess
import sys

import pytest

import id3
from tests.helpers import DATASETS


def test_generated_tables_come_from_the_script(tmp_path):
    subprocess.run([sys.executable, DATASETS / "generate.py", tmp_path], check=True)
    made = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert len(made) == 6
    assert made == {name: (DATASETS / name).read_text() for name in made}


@pytest.mark.parametrize(
    ("name", "rows", "commonest", "root"),
    [
        ("play-tennis", 14, 9, "Outlook"),
        ("play-tennis-de", 14, 9, "Aussicht"),
        ("weather-numeric", 14, 9, "Outlook"),
        ("contact-lenses", 24, 15, "Tears"),
        ("restaurant", 12, 6, "Patrons"),
        ("height-hair-eyes", 8, 5, "Hair"),
        ("tic-tac-toe", 958, 626, "middle-middle"),
        ("monks-1", 432, 216, "jacket_color"),
        ("monks-3", 432, 228, "jacket_color"),
    ],
)
@pytest.mark.filterwarnings("ignore:Left out")
def test_published_figures(name, rows, commonest, root):
    X, y = id3.read_table(DATASETS / f"{name}.csv")
    assert (len(y), y.value_counts().max(), id3.gain_table(X, y).name[0]) == (rows, commonest, root)
