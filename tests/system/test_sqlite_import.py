"""The exported SQL on a file that the sqlite3 program imported, so that every column is text."""

import subprocess

import pytest

from tests.helpers import DATASETS


@pytest.mark.parametrize("options", [[], ["--accurate"], ["--missing", "common"]])
@pytest.mark.parametrize("dated", [False, True])
def test_sql_agrees_with_predict_on_an_imported_csv_file(options, dated, cli, write):
    path = DATASETS / "churn.csv"
    if dated:
        lines = (
            f"2024-0{1 + i % 9}-{10 + i % 17},{i * 7 % 120},{i % 9 > 4 or i * 7 % 120 < 9}"
            for i in range(200)
        )
        path = write("\n".join(["day,age,y", *lines, ",NA,False\n"]))
    cli("fit", path, "-o", "m.json", *options)
    sql = cli("export", "m.json", "--format", "sql").out
    script = f".import --csv '{path}' t\nSELECT {sql} FROM t;"
    done = subprocess.run(["sqlite3"], input=script, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == cli("predict", "m.json", path).predictions()
    assert len(set(done.stdout.splitlines())) == 2
