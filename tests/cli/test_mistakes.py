"""Common mistakes on the command line, and the corrected commands that id3 suggests."""

import shlex

import pytest

from tests.helpers import TENNIS


@pytest.fixture(autouse=True)
def table_and_model(write, tennis_file):
    """Put table.csv and tennis.json in the current folder."""
    write(TENNIS.read_bytes())


@pytest.mark.parametrize(
    ("typed", "corrected"),
    [
        ("train table.csv", ["fit table.csv"]),
        ("Fit table.csv", ["fit table.csv"]),
        ("table.csv", ["fit table.csv"]),
        ("tennis.json", ["draw tennis.json -o tree.png"]),
        ("classify tennis.json table.csv", ["predict tennis.json table.csv"]),
        ("predcit tennis.json table.csv", ["predict tennis.json table.csv"]),
        ("plot tennis.json -o a.dot", ["draw tennis.json -o a.dot"]),
        ("help fit", ["fit --help"]),
        ("xyzzy", ["--help"]),
        ("draw table.csv", ["fit table.csv --image tree.png"]),
        ("draw table.csv -o a.dot", ["fit table.csv --image a.dot"]),
        ("draw tennis.json", ["draw tennis.json -o tree.png"]),
        ("draw tennis.json a.dot", ["draw tennis.json -o a.dot"]),
        ("report table.csv", ["report table.csv -o report.html"]),
        ("predict table.csv tennis.json", ["predict tennis.json table.csv"]),
        ("evaluate table.csv tennis.json", ["evaluate tennis.json table.csv"]),
        ("export table.csv", ["fit table.csv -o tree.json", "export tree.json"]),
        (
            "predict table.csv Outlook=Overcast",
            ["fit table.csv -o tree.json", "predict tree.json Outlook=Overcast"],
        ),
        ("fit tennis.json", ["export tennis.json", "draw tennis.json -o tree.png"]),
        ("fit table.csv a.json", ["fit table.csv -o a.json"]),
        ("fit table.csv a.dot", ["fit table.csv --image a.dot"]),
        ("fit table.csv Wind", ["fit table.csv --target Wind"]),
        ("fit table.csv --target = Wind", ["fit table.csv --target=Wind"]),
        ("fit table.csv -target Wind", ["fit table.csv --target Wind"]),
        ("fti table.csv", ["fit table.csv"]),
        ("fit table.csv --steps", ["steps --help"]),
        ("draw tree.png", ["draw --help"]),
        ("predict Outlook=Sunny Wind=Weak", ["predict --help"]),
        ("predict tennis.json table.csv a.csv", ["predict tennis.json table.csv -o a.csv"]),
        ("gain table.csv Wind=Weak", ["gain table.csv --where Wind=Weak"]),
        ("gain table.csv --where Wind = Weak", ["gain table.csv --where Wind=Weak"]),
    ],
)
def test_the_error_suggests_commands_that_work(typed, corrected, cli):
    message, *commands = cli(*typed.split(), status=2).err.splitlines()
    assert message.startswith("Error: ")
    assert commands == [f"  id3 {command}" for command in corrected]
    for command in corrected:
        cli(*shlex.split(command))


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("fit table.csv --tagret Wind", "Did you mean --target?"),
        ("fit table.csv --class Wind", "Did you mean --target?"),
        ("draw tennis.json --image a.png", "Did you mean --output?"),
        ("fit table.csv --xyzzy", "id3 fit --help-all"),
        ("fit -o a.json", "needs the name of a table file"),
        ("fit my table.csv", "put quotation marks around it"),
        ("fit table.csv --ignore Wind Humidity", "column names with commas"),
        ("predict tennis.json Sunny High", "Outlook=VALUE Humidity=VALUE Wind=VALUE"),
        ("draw tennis.json Sunny -o a.dot", "Outlook=VALUE Humidity=VALUE Wind=VALUE"),
        ("predict tennis.json", "COLUMN=VALUE for each column"),
        ("predict tennis.json tennis.json", "is a model file"),
        ("evaluate tennis.json", "id3 evaluate tree.json test.csv"),
        ("segments tennis.json tennis.json", "is a model file"),
    ],
)
def test_the_error_says_what_to_do(typed, message, cli):
    assert message in cli(*typed.split(), status=2).err


@pytest.mark.parametrize("pair", ["Wind = Strong", "Wind= Strong", "Wind =Strong"])
def test_a_typed_example_may_have_spaces_around_the_equals_sign(pair, cli):
    example = ["Outlook=Rain", "Humidity=", *pair.split()]
    assert cli("predict", "tennis.json", *example).predictions() == ["No"]
    assert cli("draw", "tennis.json", *example, "-o", "a.dot").err == ""


def test_an_equals_sign_can_still_be_the_value_of_an_option(cli, write):
    table = write(TENNIS.read_text().replace(",", "="))
    assert "Outlook = Sunny" in cli("fit", "--delimiter", "=", table).out


@pytest.mark.parametrize("command", [["predict"], ["draw", "-o", "a.dot"]])
def test_an_unseen_value_is_named_once_with_the_closest_known_value(command, cli):
    notes = cli(*command, "tennis.json", "Outlook=Rainy", "Wind=Strong").err
    assert notes.count("'Rainy'") == 1
    assert "Did you mean 'Rain'?" in notes


@pytest.mark.parametrize("command", ["predict", "evaluate", "segments"])
def test_an_unseen_value_in_a_table_is_named(command, cli, write):
    table = write(TENNIS.read_text().replace("Rain", "Rainy"), "new.csv")
    assert cli(command, "tennis.json", table).err.count("Did you mean 'Rain'?") == 1


@pytest.mark.parametrize(
    ("typed", "is_suggested"),
    [("churn.csv", False), ("hosues.csv", True), ("houses", True), ("Houses.xlsx", True)],
)
def test_only_a_similar_file_is_suggested(typed, is_suggested, cli, write):
    write("a,y\n1,p\n", "houses.csv")
    assert ("Did you mean 'houses.csv'?" in cli("fit", typed, status=2).err) == is_suggested


def test_the_error_about_the_order_of_day_and_month_ends_with_a_full_stop(cli, write):
    error = cli("fit", write("day,y\n1/2/2024,p\n3/2/2024,q\n"), status=2).err
    assert "Use --dates dmy or --dates mdy.\n" in error
