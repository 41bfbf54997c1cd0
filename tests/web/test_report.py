"""The contents of a report. tests/system/test_browser*.py open it in real browsers."""

import html
import json
import random
import re
from pathlib import Path

import pytest

import id3
from id3.data.cells.values import Notation
from id3.data.schema import Column, ColumnKind
from id3.model.condition import Interval, NoneOf, OneOf, Threshold
from id3.support.display import show_percent
from id3.web import page_limits
from id3.web.plain_words import condition_in_plain_words
from tests.helpers import DATASETS, TENNIS

CHURN, LENSES = DATASETS / "churn.csv", DATASETS / "contact-lenses.csv"


def words_of(markup):
    """Return the visible text of some HTML, with single spaces."""
    markup = re.sub(r"<(script|style)\b.*?</\1>|</?(b|button)\b[^>]*>", "", markup, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def part(page, name):
    """Return the visible text of the section or list that has this id."""
    return words_of(re.search(rf'id="{name}"[^>]*>(.*?)</(section|ul)>', page, re.DOTALL)[1])


@pytest.fixture
def report(cli):
    def page_and_notes(*arguments):
        """Run `id3 report`, and return the page's HTML and the command's notes."""
        notes = cli("report", *arguments, "-o", "page.html").err
        return Path("page.html").read_text(encoding="utf-8"), notes

    return page_and_notes


def test_the_report_is_small_and_names_no_other_host(report):
    page, _ = report(TENNIS)
    assert len(page.encode()) < 100_000
    assert set(re.findall(r"https?://([^/]*)", page)) == {"www.w3.org"}  # XML namespaces


@pytest.mark.parametrize(
    ("arguments", "order"),
    [
        ([TENNIS], ["gains", "tree", "calculation", "segments"]),
        (
            [CHURN, "--accurate"],
            ["findings", "tree", "segments", "confusion", "gains", "calculation"],
        ),
    ],
)
def test_the_order_of_sections_depends_on_the_table(arguments, order, report):
    assert re.findall(f' id="({"|".join(order)})"', report(*arguments)[0]) == order


def test_the_accuracy_equals_that_of_the_fit_command(report, cli):
    fitted = cli("fit", CHURN, "--max-depth", "2", "--seed", "3", "--format", "json").json()
    findings = part(report(CHURN, "--max-depth", "2", "--seed", "3")[0], "findings")
    assert f"the tree was right {fitted['expected_accuracy']:.1%} of the time" in findings


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "name"),
    [
        ([], "ID3 textbook"),
        (["--accurate"], "ID3 accurate"),
        (["--missing", "common", "--class-weight", "yes=3"], "ID3 your options"),
        (["--validation", "held.csv"], "ID3 your options"),
    ],
)
def test_the_accuracy_equals_that_of_the_compare_command(options, name, report, cli, write):
    write("".join(CHURN.read_text().splitlines(True)[:60]), "held.csv")
    models = cli("compare", CHURN, "--format", "json", *options).json()["models"]
    accuracy = {each["name"]: f"{each['accuracy']:.1%}" for each in models}
    findings = words_of(report(CHURN, *options)[0])
    assert f"This tree {accuracy[name]} Always “no” {accuracy['majority class']}" in findings
    if "--class-weight" in options:  # The headline of such a tree is about ranking.
        return
    assert f"set aside during learning, the tree was right {accuracy[name]} of" in findings
    assert f"Always guessing “no” was right {accuracy['majority class']}" in findings


def table_of(groups, n_noise=0):
    """Return a generated CSV table from each value's rows and rate, with optional noise."""
    chance = random.Random(0)
    lines = [",".join(["kind", *(f"noise{i}" for i in range(n_noise)), "y"])]
    for kind, (rows, rate) in groups.items():
        for row in range(rows):
            noise = (chance.choice("abcd") for _ in range(n_noise))
            lines.append(",".join([kind, *noise, "yes" if row < rows * rate else "no"]))
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_groups_and_segments_are_ordered_by_the_expected_rate_shown(positive, report, cli):
    page, _ = report(CHURN, "--max-leaves", "6", "--positive", positive)
    cli("fit", CHURN, "--max-leaves", "6", "-o", "tree.json")
    found = cli("segments", "tree.json", "--positive", positive, "--format", "json").json()
    expected = {each["segment"]: each["expected"] for each in found["segments"]}
    shown = re.findall(r"([\d.]+)% ?segments? (\d+)(?:–(\d+))?", part(page, "groups"))
    rates = [float(rate) for rate, _, _ in shown]
    assert len(rates) > 1 and rates == sorted(rates, reverse=True)
    single = [(f"{rate}%", expected[int(first)]) for rate, first, last in shown if not last]
    assert single and all(rate == show_percent(its_own) for rate, its_own in single)
    lines = [
        f"{each['segment']} {' and '.join(each['conditions'])} {each['rows']} "
        f"{show_percent(each['expected'], 1)} {show_percent(each['rate'], 1)} "
        for each in found["segments"]
    ]
    places = list(map(part(page, "segments").index, lines))
    assert places == sorted(places)


@pytest.mark.parametrize(("options", "differs"), [([], True), (["--max-leaves", "3"], False)])
def test_rates_that_differ_from_training_are_explained_when_segments_does(
    options, differs, report, cli
):
    cli("fit", CHURN, "-o", "tree.json", *options)
    assert ("due to chance" in " ".join(cli("segments", "tree.json").out.split())) == differs
    assert ("due to chance" in part(report(CHURN, *options)[0], "segments")) == differs


def test_large_groups_are_highlighted_and_tiny_pure_groups_are_not(report, write):
    groups = {"tiny": (3, 1), "small": (12, 1), "large": (340, 0.75), "wide": (500, 0.5)}
    page, _ = report(write(table_of(groups | {"fair": (200, 0.6), "rest": (2000, 0.1)})))
    assert re.findall(r"kind is (\w+)", part(page, "groups")) == ["large", "fair", "wide"]


def test_a_group_may_be_an_inner_node_whose_leaves_are_too_small(report, write):
    lines = ["kind,code,y"]
    for row in range(480):
        is_yes = row % 4 == 0 and row % 120 != 0
        lines.append(f"{'ab'[row % 4 > 0]},c{row % 120},{'yes' if is_yes else 'no'}")
    page, _ = report(write("\n".join(lines) + "\n"), "--root", "kind", "--categorical", "code")
    group = (
        "segments 1–30 kind is a 116 of its 120 rows are “yes”. "
        "In the whole table, 116 of 480 rows are “yes”."
    )
    assert part(page, "groups").endswith(group)


def test_a_group_is_never_the_safer_side_of_its_last_test(report, write):
    counts = {"old,ill": (11, 29), "old,well": (60, 500), "young,well": (20, 3000)}
    lines = [f"{cells},yes\n" * yes + f"{cells},no\n" * no for cells, (yes, no) in counts.items()]
    numbered = (f"{line},{row % 97}\n" for row, line in enumerate("".join(lines).splitlines()))
    table = write("age,heart,y,noise\n" + "".join(numbered))
    groups = part(report(table, "--target", "y", "--max-depth", "2")[0], "groups")
    assert "age is old" in groups and "heart is well" not in groups


def test_the_curve_suggests_the_same_size_as_the_sizes_command(report, cli):
    table = DATASETS / "tic-tac-toe.csv"
    suggested = cli("sizes", table, "--format", "json").json()["suggested"]
    sizes = part(report(table, "--max-leaves", "4")[0], "sizes")
    assert suggested > 8 and f"{suggested} suggested" in sizes
    assert "max_leaf_nodes" not in sizes


@pytest.mark.parametrize("options", [[], ["--max-leaves", "8", "--root", "noise1"]])
def test_no_group_is_highlighted_on_pure_noise(options, report, write):
    findings = part(report(write(table_of({"all": (400, 0.4)}, 6)), *options)[0], "findings")
    assert "No group stands out" in findings and "segment" not in findings
    assert re.match("Findings This tree (is overfitted|does no better than guessing)", findings)


def test_the_overfitting_warning_comes_before_the_recall(report):
    findings = part(report(CHURN)[0], "findings")
    assert re.match(r"Findings This tree is overfitted.* Use a limit of 8 leaves", findings)
    assert re.search(r"It found \d+% of the rows that really were “yes”.* Where to look", findings)


def test_a_rare_class_is_judged_by_ranking_first(report, write):
    table = write(table_of({"risky": (100, 0.3), "safe": (900, 0.02)}))
    findings = part(report(table, "--max-leaves", "2")[0], "findings")
    assert findings.startswith("Findings “y” is “yes” in 4.8% of the rows.")
    assert "Use this tree to rank rows" in findings


def test_a_report_of_one_leaf_names_no_control(report, write):
    page, notes = report(write(table_of({"a": (150, 0.4), "b": (150, 0.4)})), "--accurate")
    assert "does better than chance. In tests" in part(page, "findings")
    assert "setting" not in words_of(page) and "--target" in notes


def test_the_choice_of_one_class_among_many_is_explained(report):
    assert "the rarest that has enough rows" in part(report(LENSES, "--accurate")[0], "findings")
    assert "rarest" not in part(report(LENSES, "--accurate", "--positive", "hard")[0], "findings")


def test_the_curve_agrees_with_the_sizes_command_and_the_headline(report, cli):
    page, _ = report(CHURN, "--max-leaves", "4")
    sizes = cli("sizes", CHURN, "--max-leaves", "4", "--format", "json").json()["sizes"]
    for size in sizes:
        assert f" {size['leaves']} {size['accuracy']:.1%} ±" in part(page, "sizes")
    assert f"was right {sizes[-1]['accuracy']:.1%} of the time" in part(page, "findings")


def test_class_names_apply_to_the_whole_page(report, write):
    table = write(CHURN.read_text().replace(",yes\n", ",c_one\n").replace(",no\n", ",c_two\n"))
    options = "--max-leaves", "3", "--positive", "c_two", "--class-weight", "balanced"
    page, _ = report(table, *options, "--class-names", "c_one=gone,c_two=stayed")
    assert "c_one" not in page and "c_two" not in page
    assert words_of(page).count("stayed") == words_of(report(table, *options)[0]).count("c_two")


def people():
    """Return a generated table with rare addresses, rare plans and a class of two rows."""
    chance = random.Random(0)
    lines = ["email,plan,income,weight,y"]
    for row in range(480):
        email = f"secret{row}@x.org" if row < 60 else f"dozen{row // 12}@x.org"
        plan = f"secret-plan{row}" if row in (100, 101) else chance.choice(["gold", "basic"])
        label = "pos" if (plan == "gold") != (chance.random() < 0.1) else "neg"
        label = "secret-illness" if row in (200, 300) else label
        lines.append(f"{email},{plan},{7_000_001 + 2 * row},{chance.uniform(50, 150):.1f},{label}")
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    ("options", "unnamed"),
    [
        ("--max-leaves 2", "secret"),
        ("--max-leaves 2 --weight weight", "secret"),
        ("--max-leaves 2 --min-samples-leaf 20", "secret|dozen"),
        ("--max-leaves 2 --min-samples-leaf 0.05", "secret|dozen"),
        ("--max-depth 0", "secret"),
        ("--max-depth 0 --missing common --significance 0.05", "secret"),
        ("--max-leaves 2 --outline outline.txt", "secret"),
    ],
)
def test_nothing_in_the_file_names_a_value_that_few_rows_hold(options, unnamed, report, write):
    write("plan in {gold, secret-absent}\n", "outline.txt")
    page, _ = report(write(people()), "--categorical", "email", *options.split())
    page = html.unescape(page).replace("{-}", "-")  # as LaTeX has it
    named = set(re.findall(rf"(?:{unnamed})[-\w]*|\b7,?000,?\d\d[13579]\b", page))
    tested = {"secret-plan100", "secret-plan101"} if "--max-leaves" in options else set()
    assert named <= tested and "email" in page


def test_the_list_of_right_to_left_names_has_no_value_that_few_rows_hold(report, write):
    table = people().replace("secret", "סוד").replace("dozen", "תריסר")
    page, _ = report(write(table), "--categorical", "email", "--max-depth", "0")
    names = json.loads(re.search(r'id="right-to-left-names">(.*?)</script>', page)[1])
    assert names
    assert all(name.startswith("תריסר") for name in names)


def salaries():
    """Generated staff. One person has an extreme salary, a rare job and the only late start."""
    chance = random.Random(0)
    lines = ["team,salary,job,started,site,weight,y"]
    for row in range(300):
        team = "ab"[row % 2]
        salary = "" if row % 50 == 7 else chance.choice([30_000, 60_000, 90_000])
        label = "yes" if team == "a" and row % 10 else "no"
        site = chance.choice(["north", "south"])
        lines.append(f"{team},{salary},clerk,2020-01-0{row % 7 + 1},{site},1.5,{label}")
    lines.append("b,7777124,secret-job,2077-07-07,north,40.5,yes")
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    "options",
    [
        "--max-depth 1",
        "--max-depth 1 --split binary",
        "--max-depth 1 --missing common",
        "--max-depth 1 --criterion gain_ratio --significance 0.05",
        "--max-depth 1 --weight weight",
        "--max-depth 2 --outline outline.txt",
        "--max-leaves 2",
        "--max-depth 2 --validation held.csv",
    ],
)
def test_nothing_in_the_file_describes_one_person_by_an_untested_column(options, report, write):
    write("team = a ->\nteam = b ->\n", "outline.txt")
    write("".join(salaries().splitlines(True)[:100]), "held.csv")
    ignored = [] if "--weight" in options else ["--ignore", "weight"]
    page, _ = report(write(salaries()), "--numeric", "salary", *ignored, *options.split())
    assert part(page, "used") == "team categories"
    # The whole file is searched, with its embedded data, its attributes and its downloads.
    page = html.unescape(page).replace("{-}", "-")
    assert not re.findall(r"secret|\b[37],?\d{3},?\d{3}\b|20[3-7]\d-\d\d|\b[47]5000\b", page)
    assert not re.findall(r"(?:values?\)?|missing\)): [\d.]+ yes;", page)


def test_a_threshold_written_by_hand_does_not_reveal_the_best_threshold(report, write):
    write("team = a ->\nteam = b\n  salary <= 100000 ->\n  salary > 100000 ->\n", "outline.txt")
    options = "--numeric salary --ignore weight --max-depth 2 --outline outline.txt"
    page, _ = report(write(salaries()), *options.split())
    assert "> 100000: 1 yes" in words_of(page)
    assert "3933562" not in page


def test_a_small_node_does_not_list_the_other_cells_of_its_rows(report, write):
    lines = ["kind,flag,colour,y", "odd,on,red,yes", "odd,off,blue,no"]
    lines += ["usual,on,red,no", "usual,on,blue,no", "usual,off,red,no", "usual,off,blue,no"] * 20
    page, _ = report(write("\n".join(lines) + "\n"), "--root", "kind")
    assert "on: 1 yes" in words_of(page)
    assert "red: 1 yes" not in page
    assert "may hold fewer than 5 rows: colour." in words_of(page)


def test_large_branches_of_an_untested_column_are_shown_without_the_threshold(report):
    words = words_of(report(CHURN, "--max-depth", "1")[0])
    assert re.search(r"lower values: \d+ no, \d+ yes;.*? higher values: \d+ no", words)


def test_an_exercise_names_every_value(report):
    page, _ = report(TENNIS, "--max-depth", "1")
    assert "Cool: 3 Yes, 1 No" in words_of(page)


def test_columns_used_are_those_tested(report):
    page, _ = report(TENNIS)
    assert re.findall(r"(\w+) \d categories", part(page, "used")) == ["Outlook", "Humidity", "Wind"]


def test_no_value_of_a_left_out_column_is_in_the_report(report):
    page, _ = report(CHURN, "--ignore", "region", "--accurate")
    assert "customer, as most of its values are different" in words_of(page)
    assert not re.search(r"\bC1007\b|\bnorth\b", page)


def test_only_notes_that_quote_no_cell_are_in_the_report(report, write):
    rows = "".join(f"{i / 7:.2f},{'pq'[i > 30]}\n" for i in range(60))
    page, notes = report(write(f"fee,y\n{rows}secret,p\n2.5,\n"), "--numeric", "fee")
    assert "Skipped 1 row with no class." in page
    assert ("secret" in notes, "secret" in page) == (True, False)


@pytest.mark.parametrize(
    "table",
    ["a,y\nx,p\n", "a,y\nx,p\nz,p\n", "a,y\n" + "x,p\nx,q\nz,p\nz,q\n" * 60, CHURN.read_text()],
    ids=["one row", "one class", "noise", "churn"],
)
@pytest.mark.parametrize("options", [[], ["--accurate"], ["--max-depth", "0"]])
def test_the_report_names_no_command_line_option(table, options, report, write):
    words = words_of(report(write(table), "--header", *options)[0])
    assert "Findings" in words
    assert not re.search(r"--\w|\w=\w|id3 [a-z]", words)


def test_the_author_is_told_of_truncation_and_of_the_chosen_class(report, monkeypatch):
    assert "tree" not in report(CHURN, "--accurate")[1]
    assert "leaves, so the picture shows only its top" in report(CHURN)[1]
    monkeypatch.setattr(page_limits, "MAX_CALCULATED_NODES", 60)
    monkeypatch.setattr(page_limits, "MAX_LISTED_LEAVES", 10)
    page, notes = report(CHURN)
    assert all("calculation stops at depth 2" in each for each in (page, notes))
    assert "no rules. For a tree that is easier to read, use --max-leaves 8" in notes
    assert "enough rows. To choose another class, use --positive" in report(LENSES, "--accurate")[1]


def test_bad_input_writes_no_page(cli, tmp_path):
    refused = cli("report", TENNIS, "-o", "page.html", "--positive", "Maybe", status=2)
    assert "--positive names 'Maybe'" in refused.err
    assert not (tmp_path / "page.html").exists()


def test_python_writes_the_same_page(report, tmp_path):
    id3.report(*id3.read_table(TENNIS), tmp_path / "python.html")
    assert words_of((tmp_path / "python.html").read_text("utf-8")) == words_of(report(TENNIS)[0])


def test_python_names_the_class_of_interest_and_the_picture_follows(tmp_path):
    X, y = id3.read_table(CHURN, ignore="customer")
    id3.report(X, y, tmp_path / "page.html", positive="no", max_leaf_nodes=4)
    picture = re.search(r"<svg width.*?</svg>", (tmp_path / "page.html").read_text("utf-8"), re.S)
    assert set(re.findall(r"% (yes|no)", picture[0])) == {"no"}


TEXT, FEE = Column("a", ColumnKind.TEXT), Column("fee", ColumnKind.NUMERIC)
DAY = Column("day", ColumnKind.NUMERIC, notation=Notation(time="date"))


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        (OneOf(TEXT, ("x",)), "is x"),
        (OneOf(TEXT, ("x", "y, z", None)), "is x, “y, z” or missing"),
        (NoneOf(TEXT, (None,)), "is not missing"),
        (OneOf(TEXT, tuple("abcdefghijk")), "is a, b, c, d, e, f, g, h or one of 3 others"),
        (Interval(FEE, Threshold(5.0, 1), Threshold(9.5, 2)), "is over 5 and at most 9.5"),
        (Interval(FEE, None, Threshold(5.0, 1), True), "is at most 5, or is missing"),
        (Interval(DAY, Threshold(86400.0, 5, "date")), "is after 1970-01-02"),
    ],
)
def test_conditions_in_plain_words(condition, words):
    assert condition_in_plain_words(condition) == words


def test_the_caution_about_a_tree_written_by_hand_follows_the_headline(report, write):
    outline = write("contract", "outline.txt")
    findings = part(report(CHURN, "--outline", outline, "--max-leaves", "6")[0], "findings")
    assert re.search("of the time.*too optimistic.*Where to look", findings)
    assert "too optimistic" not in part(report(CHURN, "--max-leaves", "6")[0], "findings")


def test_the_headline_says_which_rows_were_set_aside(report):
    page, _ = report(CHURN, "--group", "customer", "--max-leaves", "6")
    assert "set aside during learning (new groups), the tree" in part(page, "findings")
