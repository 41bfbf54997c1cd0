"""The advice that id3 gives for mistakes in a typed example or in an outline."""

import shlex

import pytest

import id3
from tests.helpers import TENNIS


@pytest.fixture
def exam_file(tmp_path):
    """Return a saved model whose column names and values contain spaces and commas."""
    X = {"Has Exam": ["No", "No", "No", "Not yet"], "Town": ["Old Town", "Port,", "Hill", "Hill"]}
    model = id3.ID3Classifier(root="Has Exam", categorical_features="all").fit(X, [*"pqrs"])
    id3.save(model, tmp_path / "exam.json")
    return tmp_path / "exam.json"


@pytest.mark.parametrize("command", [["predict"], ["draw", "-o", "tree.dot"]])
@pytest.mark.parametrize(("mark", "word"), [(",", "comma"), (";", "semicolon")])
def test_a_separator_after_a_pair_is_refused(command, mark, word, cli, tennis_file):
    error = cli(*command, tennis_file, f"Outlook=Rain{mark}", "Wind=Strong", status=2).err
    assert f"Remove the {word} at the end of 'Outlook=Rain{mark}'" in error


def test_a_real_value_may_end_in_a_comma(cli, exam_file):
    assert cli("predict", exam_file, "Has Exam=No", "Town=Port,").predictions() == ["q"]


def test_the_pair_to_add_is_quoted_for_the_shell(cli, exam_file):
    error = cli("predict", exam_file, "Town=Hill", status=2).err
    assert "Add 'Has Exam=VALUE', or just 'Has Exam=' if" in error


@pytest.mark.parametrize(
    "pairs",
    [
        ["Has Exam=No", "Town=Hill"],
        ["Town=Old Town", "Has Exam=No"],
        ["Town=Hill", "Has Exam=Not yet"],
    ],
)
def test_pairs_that_the_shell_split_are_shown_with_quotes(pairs, cli, exam_file):
    error = cli("predict", exam_file, *" ".join(pairs).split(), status=2).err
    assert shlex.split(error.splitlines()[-1]) == pairs


def test_a_value_that_a_saved_model_does_not_list_gets_the_values_of_the_test(cli):
    X = {"a": [*"ppqqq"], "b": ["Rainy", "Cloudy", "Sunny", "Rainy", "Cloudy"]}
    id3.save(id3.ID3Classifier(root="a").fit(X, [*"mnooo"]), "m.json")
    for value in "Sunny", "Suny":
        note = cli("predict", "m.json", "a=p", f"b={value}").err
        assert f"no branch for '{value}'. That test has branches for 'Cloudy', 'Rainy'." in note
        assert "does not list every training value" in note


@pytest.mark.parametrize("command", ["gain", "steps"])
def test_a_column_after_a_calculation_is_not_taken_for_the_class(command, cli):
    error = cli(command, TENNIS, "Wind", status=2).err
    assert shlex.split(error.splitlines()[-1]) == ["id3", command, str(TENNIS)]


def test_a_gap_between_ranges_is_named_with_both_lines(cli, write):
    table = write("x,y\n" + "".join(f"{i % 20 + 0.5},{'ab'[i % 20 > 12]}\n" for i in range(60)))
    fit = ["fit", table, "--outline", write("x <= 12 ->\nx > 13 ->", "outline.txt")]
    gap = "gap between 'x <= 12' on line 1 and 'x > 13' on line 2"
    assert gap in cli(*fit).err
    error = cli(*fit, "--max-leaves", "2", status=2).err
    assert "use --max-leaves 3. The outline leaves a " + gap in error

    write("x <= 12 ->\n12 < x <= 13 ->\nx > 13 ->", "outline.txt")
    assert "gap" not in cli(*fit).err


def test_joined_conditions_are_printed_as_lines_that_work(cli, write):
    rows = [
        f"{plan},{i + 0.5},{'ab'[i % 2]}\n" for plan in ("TV and phone", "TV") for i in range(9)
    ]
    table = write("Plan,x,y\n" + "".join(rows))
    outline = write("Plan = TV and phone and 2 < x <= 6 ->", "outline.txt")
    _, *lines = cli("fit", table, "--outline", outline, status=2).err.splitlines()[-3:]
    assert lines == ["Plan = TV and phone", "    2 < x <= 6 ->"]
    write("\n".join(lines), "outline.txt")
    assert "x <= 6 →" in cli("fit", table, "--outline", outline).out


def test_a_value_without_its_column_is_not_joined_to_the_pair_before_it(cli, tennis_file):
    error = cli("predict", tennis_file, "Outlook=Rain", "Weak", status=2).err
    assert "Wind=VALUE" in error
