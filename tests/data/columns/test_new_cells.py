"""A new cell gets one answer, in every interface and whatever rows come with it."""

import contextlib
import datetime
import itertools
import json
import math
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import id3
from id3 import ID3Classifier
from id3.data.cells.values import Notation, to_plain_value
from id3.data.files.read_options import ReadOptions
from id3.data.files.source import Source
from id3.model.new_rows.tables import Examples, open_examples
from id3.model.predictor import predict
from tests.data.columns.test_columns import as_csv, days, exported, first_column

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
STOP = "stop"

# Four training cells of the classes p, p, q and q; and new cells with what they must get.
NOTATIONS = {
    "plain": (["1.5", "2.5", "900.5", "950.5"], {"1.200": "p", "800,5": "q", " 1e3 ": "q"}),
    "thousands": (["9.5", "20.5", "2,234.56", "4,000.5"], {"3,000": "q", "4,50": STOP}),
    "commas": (["9,5", "20,5", "2.234,56", "4.000,5"], {"3.000": "q", "3,000": "p", "4.50": STOP}),
    "percent": (
        ["0.5%", "10%", "60%", "95%"],
        {"0.9%": "p", "90": "q", "0": "p", "0.9": STOP, 0.9: STOP, 90: "q", "90 %": "q"},
    ),
    "unit": (["1 mg", "20 mg", "300 mg", "400 mg"], {"350mg": "q", "350 Mg": "p", "350": "q"}),
    "money": (["($5.50)", "$-", "$300.25", "$400.75"], {"$(900.00)": "p", "$350": "q"}),
    "day first": (
        ["13/01/2024", "20/01/2024", "02/09/2024", "25/09/2024"],
        {"01/12/2024": "q", "12/01/24": "p", "2024-12-01": "q", "01/13/2024": STOP, 45000: "p"},
    ),
    "iso": (
        ["2024-01-13", "2024-01-20", "2024-09-02", "2024-09-25"],
        {"13/12/2024": "q", "01/12/2024": STOP, datetime.date(2025, 1, 1): "q"},
    ),
    "births": (
        ["20/05/41", "20/05/55", "20/05/80", "20/05/02"],
        {"20/05/50": "p", "20/05/1950": "p", "20/05/05": "q", "20/05/1990": "q"},
    ),
    "full years": (
        ["20/05/1941", "20/05/1955", "20/05/1980", "20/05/1999"],
        {"20/05/50": "p", "20/05/01": "q"},
    ),
    "clock": (
        ["1:00:00", "2:00:00", "14:00:00", "15:00:00"],
        {"2:30 PM": "q", "30:00:00": "q", datetime.timedelta(hours=30): "q", "3:00": "p"},
    ),
    "duration": (
        ["0:10:00", "2:00:00", "26:00:00", "2 days, 1:00:00"],
        {"15:30": "q", "-3:00:00": "p", "3 days": "q", np.timedelta64(20, "h"): "q"},
    ),
    "player": (["2:30", "5:30", "1:02:10", "1:05:10"], {"1:30": "p", "45:00": "q", "2:15:00": "q"}),
    "one zone": (
        ["08:00 EST", "09:00 EST", "11:00 EST", "12:00 EST"],
        {"09:00 PST": "q", "09:00": "p", "14:30Z": "p", "11:30": "q"},
    ),
    "two zones": (
        ["08:00 EST", "09:00 EST", "08:00 PST", "09:00 PST"],
        {"09:00 EST": "p", "09:00 PST": "q", "09:00-08:00": "q"},
    ),
    "ratings": (["1", "1", "2", "2"], {"2.0": "q", Decimal(2): "q", "3": "p"}),
    "words": (["no", "no", "Yes", "Yes"], {"yes.": "q", " YES ": "q", "maybe": "p"}),
    "truths": (["FALSE", "FALSE", "TRUE", "TRUE"], {"true": "q", True: "q", "1": "q"}),
    "truths, false last": (["TRUE", "TRUE", "FALSE", "FALSE"], {"0": "q", 0: "q", "2": "p"}),
    "truths among words": (["maybe", "maybe", "TRUE", "TRUE"], {"1": "p", True: "q"}),
    "one offset": (
        [f"2024-01-01T{hour:02}:00:00+09:00" for hour in (8, 9, 11, 12)],
        {
            "2024-01-01 09:00": "p",
            "2024-01-01 11:00": "q",
            "2024-01-01T00:30:00Z": "p",
            "2024-01-01T01:30:00Z": "q",
            "2024-01-01 09:30+08:00": "q",
            datetime.datetime(2024, 1, 1, 9): "p",
        },
    ),
    "one offset with minutes": (
        ["08:00-0330", "09:00-03:30", "11:00 GMT-3:30", "12:00 pm -03:30"],
        {"09:50": "p", "10:10": "q", "13:20Z": "p", "13:40Z": "q", "08:40 EST": "q"},
    ),
    "two offsets": (
        ["08:00+01:00", "09:00+01:00", "12:00+02:00", "13:00+02:00"],
        {"08:50": "p", "09:10": "q", "10:50+02:00": "p"},
    ),
    "Persian digits": (
        ["۱٫۵", "۲٬۰۰۰٫۲۵", "۳٬۰۰۰", "۴۰۰۰"],
        {"۲٬۴۰۰٫۵": "p", "۲٬۶۰۰": "q", "2600": "q", "٢٦٠٠": "q", "२६००": "q", "\u200e−۲۶۰۰": "p"},
    ),
    "Thai digits with a unit": (["๑๐ kg", "๒๐ kg", "๓๐ kg", "๔๐ kg"], {"๒๖ kg": "q", "24": "p"}),
    "Arabic percentages": (["١٫٥٪", "٢٫٥٪", "٣٫٥٪", "٤٫٥٪"], {"٣٫١٢٥٪": "q", "2.9%": "p"}),
    "Bengali ratings": (["১", "১", "২", "২"], {"2": "q", "২": "q", 2: "q"}),
    "Devanagari dates": (
        ["२०२४-०१-०१ १०:३०", "२०२४-०२-०१ १०:३०", "२०२४-०४-०१ १०:३०", "२०२४-०५-०१ १०:३०"],
        {"२०२४-०३-२०": "q", "2024-03-20": "q", "२०२४-०२-१० ०९:००": "p"},
    ),
}
ODD_CELLS = ["", " ", "?", "word", "7 lb", "9" * 5000, "1:" * 900, None, math.nan, 10**5000, True]


def answer(classify, *arguments):
    with contextlib.suppress(ValueError):
        return classify(*arguments)
    return STOP


def from_file(model, cells, delimiter="\t"):
    source = Source.of_bytes("new.csv", as_csv(cells, delimiter=delimiter).encode())
    schema = model.model_.schema
    rows = Examples(open_examples(source, schema, ReadOptions()), schema, [0], ReadOptions())
    return [schema.classes[i] for _, frame in rows for i in predict(model.model_, frame).label]


@pytest.mark.parametrize("notation", NOTATIONS)
def test_every_interface_gives_a_cell_the_same_prediction(notation, cli, write):
    training, new = NOTATIONS[notation]
    cli("fit", write(as_csv(training)), "-o", "model.json")
    model = id3.load("model.json")
    python = exported(model)["predict"]
    for cell, expected in new.items():
        assert answer(lambda row: model.predict([row])[0], {"a": cell}) == expected, cell
        assert answer(python, {"a": cell}) == expected, cell
        if isinstance(cell, str):
            typed = cli("predict", "model.json", f"a={cell}", status=2 * (expected == STOP))
            assert expected == STOP or typed.predictions() == [expected]
            assert answer(from_file, model, [cell]) == (STOP if expected == STOP else [expected])
    for cell in ODD_CELLS:
        assert answer(python, {"a": cell}) == answer(lambda r: model.predict([r])[0], {"a": cell})


@pytest.mark.parametrize(
    ("pattern", "training", "new"),
    [
        (
            "MM.dd.yyyy",
            ["01.02.2020", "02.09.2020", "07.01.2020", "09.02.2020"],
            {"02.08.2020": "p", "08.02.2020": "q", "2020-08-02": "q", "13.08.2020": STOP},
        ),
        (
            "yy-MMM-dd",
            ["05-May-20", "06-May-21", "20-May-05", "21-May-06"],
            {"07-May-22": "p", "22-May-07": "q", "7 May 2022": "q"},
        ),
        ("yyyyMMdd", ["20200102", "20200209", "20200701", "20200902"], {"20200802": "q"}),
        ("mm:ss", ["01:10", "02:00", "07:30", "09:00"], {"03:00": "p", "08:00": "q"}),
        (
            "yyyy-MM-dd",
            ["2020-01-02", "2020-02-09", "2020-07-01", "2020-09-02"],
            {"13/08/2020": "q", "02/08/2020": STOP},
        ),
    ],
)
@pytest.mark.parametrize("route", [[], ["--memory-limit", "1GB"]])
def test_a_model_keeps_a_declared_date_pattern(pattern, training, new, route, cli, write):
    head = f"@relation r\n@attribute a date '{pattern}'\n@attribute y {{p,q}}\n@data\n"
    arff = write(head + "".join(map("{},{}\n".format, training, "ppqq")), "table.arff")
    cli("fit", arff, "-o", "model.json", *route)
    assert cli("predict", "model.json", arff).predictions() == [*"ppqq"]
    for model in id3.load("model.json"), ID3Classifier().fit(*id3.read_table(arff)):
        for cell, expected in new.items():
            assert answer(from_file, model, [cell]) == (STOP if expected == STOP else [expected])
            assert answer(exported(model)["predict"], {"a": cell}) == expected
    assert id3.load("model.json").model_.schema.columns[0].notation.minutes == (pattern == "mm:ss")
    for cell in (cell for cell in new if new[cell] == STOP):
        assert "--dates" in cli("predict", "model.json", f"a={cell}", status=2).err
        assert cli("predict", "model.json", f"a={cell}", "--dates", "dmy").predictions() == ["q"]


def test_text_that_fits_both_a_declared_pattern_and_iso_stops_its_file(cli, write):
    head = "@relation r\n@attribute a date yyyy-dd-MM\n@attribute y {p,q}\n@data\n"
    rows = "2020-09-01,p\n2020-20-02,p\n2020-01-09,q\n2020-02-10,q\n"
    arff = write(head + rows, "table.arff")
    cli("fit", arff, "-o", "model.json")
    assert cli("predict", "model.json", arff).predictions() == [*"ppqq"]
    doubt = cli("predict", "model.json", write("a,y\n" + rows), status=2).err
    assert "line 2" in doubt
    assert "--dates dmy" in doubt
    iso = write("a,y\n2020-01-09,p\n2020-09-01,q\n")
    assert cli("predict", "model.json", iso, "--dates", "dmy").predictions() == [*"pq"]
    assert "--dates" in cli("predict", "model.json", write("a\n2020-09-01\n"), status=2).err


@pytest.mark.parametrize("notation", NOTATIONS)
def test_other_rows_may_stop_a_file_but_change_no_answer(notation, write):
    training, new = NOTATIONS[notation]
    model = ID3Classifier().fit(*id3.read_table(write(as_csv(training))))
    texts = [cell for cell in new if isinstance(cell, str)]
    for cell in texts:
        for other in texts:
            both = answer(from_file, model, [other, cell])
            assert both == STOP or both == [new[other], new[cell]]


@pytest.mark.parametrize(
    ("notation", "usual", "typo", "suggestion"),
    [
        ("thousands", "3,000", "4,50", "--decimal ,"),
        ("plain", "3,000", "4,50", "--decimal ,"),
        ("day first", "01/12/2024", "01/13/2024", "--dates mdy"),
    ],
)
def test_a_typo_is_reported_with_a_suggestion(
    notation, usual, typo, suggestion, cli, write, either_parser
):
    cli("fit", write(as_csv(NOTATIONS[notation][0])), "-o", "model.json")
    assert cli("predict", "model.json", write(as_csv([usual] * 9))).predictions() == ["q"] * 9
    said = cli("predict", "model.json", write(as_csv([*[usual] * 9, typo])), status=2).err
    assert f"line 11: '{typo}'" in said
    assert suggestion in said
    assert (
        cli("predict", "model.json", "table.csv", *suggestion.split()).predictions() == ["p"] * 10
    )


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("notation", ["plain", "thousands", "commas"])
def test_mixed_decimal_marks_change_no_prediction(notation, delimiter, write):
    model = ID3Classifier().fit(*id3.read_table(write(as_csv(NOTATIONS[notation][0]))))
    cells = ["3,000", "3.000", "4,50", "4.50"]
    answers = {cell: set() for cell in cells}
    for some in (each for size in (1, 2, 3) for each in itertools.combinations(cells, size)):
        if (classes := answer(from_file, model, some, delimiter)) != STOP:
            for cell, label in zip(some, classes):
                answers[cell].add(label)
    assert max(map(len, answers.values())) == 1


def test_a_typo_in_training_settles_no_mark(write):
    with pytest.raises(id3.InputError, match="line 62: '4,50'"):
        id3.read_table(write(as_csv(["3,000", "12,000"] * 30 + ["4,50"])))


@pytest.mark.parametrize(
    ("cells", "delimiter", "suggestion"),
    [
        ([*(f"01/{month:02}/2024" for month in range(1, 13)), "01/13/2024"], ",", "dates"),
        ([*(f"{thousands},200" for thousands in range(1, 9)), "850", "4,50"], ",", "decimal"),
        (["$100", "$975", "$1,100", "$8,975"], ";", "decimal"),
        (["23/02/03", "23/09/17", "23/11/25", "24/02/03", "24/09/17"], ",", "dates"),
    ],
)
def test_a_small_table_asks_where_one_guess_would_change_every_row(
    cells, delimiter, suggestion, write
):
    with pytest.raises(id3.InputError) as error:
        id3.read_table(write(as_csv(cells, delimiter=delimiter)))
    assert error.value.message.suggestions[0].option == suggestion


@pytest.mark.parametrize("rows", [5, 300])
@pytest.mark.parametrize(
    ("delimiter", "typo", "first"), [(",", '"4,5"', 1001), (";", "4.5", 1.001)]
)
def test_a_typo_settles_no_other_column(rows, delimiter, typo, first, write, either_parser):
    lines = [("amount", "qty", "y"), ('"1,001"', typo, "p")]
    lines += [(f'"{i + 1},200"', str(i), "pq"[i % 2]) for i in range(1, rows)]
    X, _ = id3.read_table(write("\n".join(map(delimiter.join, lines))))
    assert X["amount"][0] == first


def test_a_file_of_decimal_commas_is_not_read_with_points(cli, write):
    cli("fit", write(as_csv([10, 25, 900, 950])), "-o", "model.json")
    for cells in ["1.200", "850"], ["1.200", "8,5"]:
        new = write(as_csv(cells, delimiter=";"))
        assert "--decimal ," in cli("predict", "model.json", new, status=2).err
        assert cli("predict", "model.json", new, "--decimal", ",").predictions()[0] == "q"


def test_a_delimiter_that_contradicts_the_decimal_mark_is_an_error(cli, write):
    cli("fit", write(as_csv(NOTATIONS["thousands"][0])), "-o", "model.json")
    new = write(as_csv(["3,000"], delimiter=";"))
    assert "--decimal . or" in cli("predict", "model.json", new, status=2).err
    assert cli("predict", "model.json", new, "--decimal", ".").predictions() == ["q"]


def test_an_unseen_rating_is_read_with_the_mark_that_was_named(cli, write):
    cli("fit", write(as_csv(NOTATIONS["ratings"][0])), "-o", "model.json")
    assert "a has no value '1.2'" in cli("predict", "model.json", "a=1,200", "--decimal", ",").err


def test_percentages_that_were_read_are_not_doubted_again(write):
    path = write(as_csv(NOTATIONS["percent"][0]))
    X, y = id3.read_table(path)
    model = ID3Classifier().fit(X, y)
    assert model.score(X, y) == model.score(id3.read_examples(path, model), y) == 1
    with pytest.raises(id3.InputError, match="Write the % sign"):
        model.predict(pd.DataFrame({"a": np.linspace(0, 1, 300), "other": "same"}))


def test_where_reads_a_cell_as_prediction_does(cli, write):
    def rows(notation, clause, status=0):
        path = write(as_csv(NOTATIONS[notation][0]))
        result = cli("gain", path, "--where", clause, "--format", "json", status=status)
        return result.err if status else result.json()["rows"]

    assert rows("percent", "a>0.9%") == rows("player", "a>3:00") == 3
    assert rows("births", "a>20/05/50") == 3
    assert rows("commas", "a>10,5") == rows("commas", "a>10.5") == 3
    assert rows("words", "a=YES") == rows("ratings", "a=2.0") == 2
    assert "Add a % sign" in rows("percent", "a>0.9", 2)
    assert "year first" in rows("iso", "a>01/02/2024", 2)


@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("a", range(1940, 2000, 3)),
        ("a", range(1935, 1961, 2)),
        ("a", range(1925, 2021, 2)),
        ("a", range(1995, 2035, 3)),
        ("a", range(2020, 2056, 3)),
        ("born", range(1922, 1961, 3)),
        ("a", [1970, 1999, 2020]),
        ("a", [1935, 1938, 1972, 1999, 2010]),
    ],
)
def test_the_century_comes_from_the_column(name, years, write):
    cells = [f"20/05/{year % 100:02}" for year in years]
    assert [day.year for day in first_column(write(as_csv(cells, name)))] == list(years)


def test_times_without_seconds_are_not_durations(write):
    read = first_column(write(as_csv(["09:30", "09:45:10", "14:05:10"])))
    assert read[0] == datetime.time(9, 30)


def test_short_durations_are_no_times_of_day():
    X = pd.DataFrame({"wait": pd.to_timedelta([1, 2, 14, 15], unit="h")})
    model = ID3Classifier().fit(X, [*"ppqq"])
    assert model.model_.schema.columns[0].notation == Notation(time="duration")
    assert "wait <= 8:00:00" in id3.export_text(model)
    assert model.predict(X * 16).tolist() == [*"qqqq"]


@pytest.mark.parametrize(("one", "other"), [("TOT", "TỐT"), ("si", "Sí"), ("ναι", "ναί")])
def test_classes_that_differ_by_an_accent_get_a_warning(one, other, cli, write):
    path = write(f"a,y\nu,{one}\nu,{one}\nv,{other}\n")
    result = cli("fit", path, "--format", "json")
    assert "differ only by an accent" in result.err
    assert set(result.json()["classes"]) == {one, other}
    assert "accent" not in cli("fit", path, "--case", "keep").err
    with pytest.warns(UserWarning, match="differ only by an accent"):
        ID3Classifier().fit([["u"], ["v"]], [one, other])


@pytest.mark.parametrize(("one", "other"), [("कल", "कुल"), ("かき", "かぎ"), ("Yes", "yes")])
def test_other_differences_are_not_called_accents(one, other, cli, write):
    assert "accent" not in cli("fit", write(f"a,y\nu,{one}\nv,{other}\n")).err


def test_read_table_keeps_the_offset_of_times(write):
    training = write(as_csv(NOTATIONS["one offset"][0]))
    model = ID3Classifier().fit(*id3.read_table(training))
    assert model.predict([{"a": "2024-01-01 09:00"}]).tolist() == ["p"]
    for new in ["00:30Z", "01:30Z"], ["01:30+01:00", "02:30+01:00"], ["01:30+01:00", "01:30Z"]:
        X, y = id3.read_table(write(as_csv([f"2024-01-01T{time}" for time in new])))
        assert model.predict(X).tolist() == y.tolist() == ["p", "q"]


def test_an_unclear_zone_is_asked_about_only_beside_another(cli, write):
    cells = days("%Y-%m-%d %H:%M IST")
    cli("fit", write(as_csv(cells)))
    said = cli("fit", write(as_csv([*cells, "2024-09-01 09:00 EST"])), status=2).err
    assert "as an offset" in said
    cells = [cell.replace(" IST", "+05:30") for cell in cells]
    cli("fit", write(as_csv([*cells, "2024-09-01 09:00 EST"])))


def test_a_released_model_keeps_its_century_its_days_and_its_ignored_zones():
    assert Notation(time="date").read("20/05/50") == Notation(time="date").read("2050-05-20")
    assert Notation(unit="days").read(to_plain_value(datetime.timedelta(hours=6))) == 0.25
    assert Notation(time="time").read("09:00 PST") == 9 * 3600


@pytest.mark.parametrize(
    "cells",
    [["No", "No", "no"], ["Y", "Y", "y"], ["McCoy", "McCoy", "Mccoy"], ["Yes", "Yes", "Ｙｅｓ."]],
)
def test_case_variants_are_merged_with_a_note(cells, cli, write):
    path = write(as_csv(cells))
    assert first_column(path) == cells[:1] * 3
    assert "To keep them apart, use --case keep" in cli("fit", path).err
    assert first_column(path, case="keep") == cells


def test_case_variants_of_classes_are_merged(write):
    assert id3.read_table(write("a,y\nx,1\nz,1\nz,1.0\nu,0\n"))[1].tolist() == [1, 1, 1, 0]


def test_where_case_is_the_meaning_no_other_spelling_matches(cli, write):
    cli("fit", write("g,y\nAa,p\naa,p\nbb,q\n"), "--case", "keep", "-o", "model.json")
    assert cli("predict", "model.json", write("g\nbb\nBB\n")).predictions() == [*"qp"]
    assert exported(id3.load("model.json"))["predict"]({"g": "BB"}) == "p"


def test_case_keep_holds_for_a_files_rows_in_python_too(tennis, write):
    path = write("Outlook,Humidity,Wind\nsunny,High,Weak\n")
    assert tennis.predict(id3.read_examples(path, tennis)).tolist() == ["No"]
    assert tennis.count_unseen(id3.read_examples(path, tennis, case="keep")) == {"Outlook": 1}


def test_a_search_takes_two_numbers_for_categories():
    X = {"flag": [0, 1] * 20, "size": [0.5, 2.5, None, 2.5] * 10, "stars": [1, 2, 3, 1] * 10}
    model = ID3Classifier(max_leaf_nodes=2).fit(X, [*"pq"] * 20)
    assert [c.kind for c in model.model_.schema.columns] == ["numbered", "numbered", "numeric"]
    assert "flag = 1" in id3.export_text(model)
    model.set_params(numeric_features=["flag"]).fit(X, [*"pq"] * 20)
    assert model.model_.schema.columns[0].kind == "numeric"


def test_pooled_values_are_counted_and_no_missing_value_is_listed(cli, write):
    path = write(as_csv([*(f"t{i}" for i in range(30)), *"ab" * 30]))
    said = cli(
        "fit", "--verbose", path, "--max-leaves", 4, "--missing", "common", "-o", "model.json"
    ).out
    assert "32 categories" in said
    assert "1 category: same\n" in said
    column = json.loads((path.parent / "model.json").read_text())["columns"][0]
    assert column["has_blanks"] is False


def test_a_number_of_5000_digits_is_infinite():
    for huge in 10**5000, "9" * 5000, Decimal(10**5000):
        model = ID3Classifier().fit({"a": [1.5, 2.5, huge]}, [*"ppq"])
        assert model.predict({"a": [huge, 2]}).tolist() == [*"qp"]
