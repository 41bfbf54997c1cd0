"""Entropy, information gain and the gain table, compared with the textbook and with SciPy."""

import math
import random

import numpy as np
import pytest

import id3
from id3.core.splitting.significance import upper_tail
from tests.helpers import DATASETS, TENNIS, random_table, run_process


def test_play_tennis_gains_match_the_textbook(cli):
    result = cli("gain", TENNIS, "--format", "json").json()
    assert (result["target"], result["rows"], round(result["entropy"], 3)) == ("Play", 14, 0.940)
    gains = [(each["name"], round(each["gain"], 3)) for each in result["attributes"]]
    assert gains == [
        ("Outlook", 0.247),
        ("Humidity", 0.152),
        ("Wind", 0.048),
        ("Temperature", 0.029),
    ]


def test_gain_reads_a_semicolon_table_from_standard_input():
    result = run_process(
        "gain",
        "-",
        "--digits",
        5,
        "-t",
        "Spielen",
        input=(DATASETS / "play-tennis-de.csv").read_bytes(),
    )
    assert b"0.24675" in result.stdout
    assert result.stderr == b""


@pytest.mark.parametrize(
    ("table", "where", "rows", "best"),
    [
        ("play-tennis", ["outlook=sunny"], 5, "Humidity"),
        ("play-tennis", ["Outlook=Sunny", "Outlook=Rain"], 10, "Humidity"),
        ("weather-numeric", ["Humidity<=80", "Wind=Strong"], 3, "Outlook"),
        ("churn", ["region=", "contract=two years"], 20, None),
    ],
)
def test_where_selects_the_rows_for_the_gain_table(cli, table, where, rows, best):
    clauses = [part for clause in where for part in ("--where", clause)]
    result = cli("gain", DATASETS / f"{table}.csv", *clauses, "--format", "json").json()
    assert result["rows"] == rows
    assert best in (None, result["attributes"][0]["name"])


@pytest.mark.parametrize("seed", range(20))
def test_the_gain_table_equals_the_textbook_formulas(seed):
    X, y = random_table(seed)
    table = id3.gain_table(X, y, categorical_features="all")
    assert table.attrs["entropy"] == pytest.approx(id3.entropy(y))
    for row in table.itertuples():
        values = [x[row.name] for x in X]
        assert row.gain == pytest.approx(id3.information_gain(values, y), abs=1e-11)
        assert row.conditional_entropy == pytest.approx(
            id3.conditional_entropy(values, y), abs=1e-11
        )
        assert row.split_info == pytest.approx(id3.split_information(values), abs=1e-11)
        assert row.gain_ratio == pytest.approx(id3.gain_ratio(values, y), abs=1e-10)


def test_an_independent_attribute_gains_exactly_zero():
    rng = random.Random(0)
    for _ in range(50):
        labels = rng.choices("abc", k=7)
        values = [value for value in range(5) for _ in labels]
        for gain in (
            id3.information_gain(values, labels * 5),
            id3.gain_table({"v": values}, labels * 5).gain[0],
        ):
            assert (gain, math.copysign(1, gain)) == (0, 1)


def test_all_kinds_of_missing_value_count_as_one_value():
    assert id3.entropy([None, float("nan"), float("nan"), ""]) == 0


def test_where_reads_numbers_as_the_table_writes_them(cli, write):
    write('n,y\n900,low\n"1,000",low\n"2,500",high\n"3,000",high\n')
    for typed, rows in ("2500", 1), ("2,500", 1), ("2,500.0", 1), ("950,5", 3), ("2.500", 4):
        assert (
            cli("gain", "table.csv", "--where", f"n>{typed}", "--format", "json").json()["rows"]
            == rows
        )


def test_chi_square_p_values_match_scipy():
    from scipy.special import chdtrc

    freedom = np.repeat([1, 2, 3, 4, 9, 50, 1001, 100_000], 9)
    statistic = freedom * np.tile([0, 1e-9, 0.3, 0.9, 0.99, 1, 1.02, 2, 40], 8)
    assert upper_tail(statistic, freedom) == pytest.approx(chdtrc(freedom, statistic), 1e-8, 1e-300)
