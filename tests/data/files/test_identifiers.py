"""Columns that only name the rows, and columns that are no classes."""

import random

import pandas as pd
import pytest

from id3 import ID3Classifier, InputError
from id3.data.columns.class_column import why_not_classes
from id3.data.columns.identifiers import find_identifier_reason
from id3.data.columns.name_hints import names_a_code
from id3.data.columns.raw import RawColumn
from id3.data.schema import LeftOutReason

CHANCE = random.Random(0)
WORDS = [a + b + c for a in "bdkmt" for b in "aeiou" for c in ("ll", "n", "rt", "x", "sh", "ff")]
PHRASES = [f"rang {word} about it" for word in WORDS]


def judged(name, cells):
    return find_identifier_reason(name, RawColumn.of(list(cells)), not isinstance(cells[0], str))


@pytest.mark.parametrize("length", [6, 12, 19, 25, 150])
def test_where_numbers_start_makes_no_difference(length):
    starts = 14, 101, 201, 250, 1001, 4737
    assert len({judged("visits", range(start, start + length)) for start in starts}) == 1


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("Last Name", CHANCE.choices(WORDS, k=3000), LeftOutReason.NAME),
        ("agent_comments", CHANCE.choices(WORDS[:40], k=500), LeftOutReason.NAME),
        ("what happened", CHANCE.choices(PHRASES, k=600), LeftOutReason.UNIQUE),
        ("chassis no", WORDS[:60] * 3, LeftOutReason.NAME),
        ("extra", [*WORDS[:30], *[None] * 300], None),
        ("zip", CHANCE.choices(range(10_000, 10_300), k=300), LeftOutReason.NAME),
        ("postcode", CHANCE.choices(range(10_000, 14_000, 40), k=300), LeftOutReason.NAME),
        ("family", [word.title() for word in WORDS[:30]] * 3, LeftOutReason.UNIQUE),
        ("county", [word.title() for word in WORDS[:30]] * 4, None),
        ("berth", [*WORDS[:90], *WORDS[:40], *[None] * 600], None),
        ("postcode", CHANCE.choices(range(10_000, 14_000, 40), k=3000), None),
        ("week number", CHANCE.choices(range(1, 54), k=200), None),
        ("town", CHANCE.choices(WORDS, k=600), None),
        ("remarks", CHANCE.choices(["good", "fair", "poor"], k=60), None),
        ("answer", CHANCE.choices(PHRASES[:12], k=100), None),
        ("comments", CHANCE.sample(range(900), 40), None),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_names_and_remarks(name, cells, reason):
    assert judged(name, cells) is reason


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        pytest.param("id", [7, 8, 9], id="three rows"),
        pytest.param("name", ["ann", "bob", "eve", "ann"], id="three names"),
        pytest.param("remarks", WORDS[:8] * 8, id="a few standard remarks"),
        pytest.param("branch name", WORDS[:60] * 10, id="many rows for each branch"),
        pytest.param("store_id", [*range(101, 113)] * 3, id="a dozen stores"),
        pytest.param("store_id", [*range(101, 113), *range(101, 109)], id="stores, 60% distinct"),
        pytest.param("coupon_id", [*range(101, 131), *[None] * 70], id="mostly missing codes"),
        pytest.param("answer", PHRASES[:8] + PHRASES[:6], id="phrases in a short table"),
        pytest.param("answer", PHRASES[:30] * 20, id="phrases of a questionnaire"),
        pytest.param("breed", WORDS[:30] * 3, id="rare words in lower case"),
        pytest.param("cabin", [f"C{number}" for number in range(30)] * 3, id="rare codes"),
        pytest.param("x", [1, 2, 3, 4], id="four numbers"),
        pytest.param("x", [11, 12, 13, 14, 16], id="five close numbers"),
        pytest.param("x", [*range(1, 31), 1, 2, 3, 4, 5, 40], id="numbers with some repeats"),
        pytest.param("x", [*range(1, 31), 31.5], id="a fraction after many whole numbers"),
        pytest.param("x", [*range(-15, 16)], id="negative numbers"),
        pytest.param("x", [*range(1, 31), *[None] * 40], id="mostly missing numbers"),
        pytest.param("x", [*range(5000, 6500, 5), 6501], id="sparse numbers far from zero"),
        pytest.param("x", [*range(0, 750, 5), 5, 751], id="sparse numbers with a repeat"),
        pytest.param("x", [*range(0, 2100, 14), 2101, *[None] * 100], id="very sparse numbers"),
    ],
)
def test_columns_that_only_resemble_identifiers_are_kept(name, cells):
    assert judged(name, cells) is None


@pytest.mark.parametrize(
    "name",
    [
        *("sales_madrid", "liquid", "rainfall_valladolid", "opioid", "power_grid", "votes_no"),
        *("answered No", "atomic number", "visits_num", "goals #", "price_ref", "sales_key"),
        *("No", "NO", "letters_in_name"),
    ],
)
def test_a_measurement_is_kept_however_its_name_ends(name):
    assert judged(name, random.Random(0).sample(range(100, 1000), 60)) is None
    assert not names_a_code(name)


@pytest.mark.parametrize(
    "name",
    ["customerid", "PASSENGERID", "flight_id", "Roll No.", "Phone Number", "order #", "user_key"],
)
def test_the_name_of_a_numbered_thing_marks_an_identifier(name):
    assert judged(name, random.Random(0).sample(range(100, 1000), 60)) is LeftOutReason.NAME


def test_names_of_codes():
    codes = ["ZIP", "Postcode", "postal_code", "depotCode", "store_id", "PLZ", "Código postal"]
    measures = ["lines of code", "code length", "amountpaid", "zip income", "humid"]
    assert [name for name in codes + measures if names_a_code(name)] == codes


@pytest.mark.parametrize(
    ("name", "labels", "is_refused"),
    [
        ("tenure", [i % 72 for i in range(7200)], True),
        ("n", [i % 72 + 1 for i in range(400)], True),
        ("n", [i % 30 * 3 for i in range(900)], True),
        ("closed", [f"{i % 28 + 1}/03/2024" for i in range(400)] + ["open"], True),
        (
            "when",
            [f"{month}-{year}" for month in ("Apr", "May") for year in range(10, 25)] * 9,
            True,
        ),
        ("why", CHANCE.choices(PHRASES, k=400), True),
        ("letter", [i % 26 for i in range(520)], False),
        ("label", [i % 40 for i in range(200)], False),
        ("month", [i % 12 + 1 for i in range(100)], False),
        ("band", [f"{age}-{age + 1}" for age in range(10, 70, 2)] * 9, False),
        ("breed", [word.title() for word in WORDS[:30]] * 3, False),
        ("species", CHANCE.choices(WORDS[:40], k=200), False),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_quantities_dates_and_free_text_are_refused_as_classes(name, labels, is_refused):
    X, y = [["x"]] * len(labels), pd.Series(labels, name=name)
    if is_refused:
        with pytest.raises(InputError, match="dtype='category'"):
            ID3Classifier().fit(X, y)
        y = y.astype("category")
    assert len(ID3Classifier().fit(X, y).classes_) == len(set(labels))


def test_a_zero_with_a_decimal_point_counts_as_a_number_among_the_classes():
    labels = RawColumn.of(["0.0", "0.5", "1.5", "2.5", "3.5", "4.5"])
    assert why_not_classes("y", labels) == "holds continuous measurements or counts"
