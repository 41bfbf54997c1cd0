"""Rows that belong together: identifiers whose values repeat, and duplicates. Data is generated."""

import numpy as np
import pandas as pd
import pytest

import id3
from id3.core.options import Options
from id3.data.tables.arguments import training_table
from id3.model.duplicate_rows import find_duplicates
from id3.model.folds import make_folds
from id3.model.outline.distinctions import encode_table
from tests.generators import noise, noisy_rule

NOTE = "Some values of 'customer_id' repeat, so it was used as the group"


def monthly_rows(seed, customers, months):
    """Return a table in which each customer has one random class, and nearly identical rows."""
    rng = np.random.default_rng(seed)
    habits, churn = noise(rng, customers, 10)
    customer = np.arange(customers).repeat(months)
    table = habits.iloc[customer].reset_index(drop=True)
    table["charge"] = rng.uniform(20, 90, len(customer)).round(2)
    table["customer_id"] = [f"C{each}" for each in customer]
    return table.assign(churn=churn[customer])


@pytest.fixture
def run(cli, write):
    def run_on_table(command, table, *options):
        return cli(command, write(table.to_csv(index=False)), *options)

    return run_on_table


@pytest.fixture
def fit(run):
    return lambda table, *options: run("fit", table, *options, "--format", "json").json()


def test_a_tree_that_memorised_its_customers_gets_only_the_advice_that_helps(run):
    result = run("fit", monthly_rows(0, customers=100, months=8))
    assert "--group customer_id" in result.err
    assert "--accurate" not in result.err
    assert "matter most" not in result.out


@pytest.mark.parametrize(("months", "options"), [(3, []), (6, ["--ignore", "customer_id"])])
def test_a_left_out_identifier_groups_the_rows(months, options, run, fit):
    table = monthly_rows(0, 400, months)
    printed = run("fit", table, *options, "-o", "model.json")
    assert NOTE in printed.err
    assert "Cross-validated accuracy on new values of 'customer_id'" in printed.out

    fresh = monthly_rows(1, 3000, 1)
    truth = id3.load("model.json").score(fresh.drop(columns="churn"), fresh.churn)
    found = fit(table, *options)
    assert found["grouped_by"] == "customer_id"
    assert found["expected_accuracy"] == pytest.approx(truth, abs=0.06)
    assert fit(table.drop(columns="customer_id"))["expected_accuracy"] > truth + 0.15


def test_an_ignored_identifier_is_detected_whatever_its_name(fit):
    table = monthly_rows(0, 200, 6).rename(columns={"customer_id": "who"})
    table["who"] = table.who.str[1:].astype(int) * 7
    assert fit(table, "--ignore", "who")["grouped_by"] == "who"


@pytest.mark.parametrize("command", ["sizes", "compare"])
def test_other_commands_name_the_group(command, run):
    assert NOTE in run(command, monthly_rows(0, 80, 3), "--max-leaves", 2).err


@pytest.mark.filterwarnings("ignore:Left out", "ignore:This tree does no better")
def test_the_python_functions_name_the_group(tmp_path):
    X = monthly_rows(0, 80, 3)
    y = X.pop("churn")
    for function in id3.sizes, id3.compare:
        with pytest.warns(UserWarning, match=NOTE):
            function(X, y, max_leaf_nodes=2)
    id3.report(X, y, tmp_path / "report.html", max_leaf_nodes=2)
    assert "so it was used as the group" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("name", ["gender", "region", "age", "income", "day", "plan_id", "remark"])
def test_ignoring_an_ordinary_column_is_the_same_as_deleting_it(name, fit):
    rng = np.random.default_rng(0)
    X, y = noisy_rule(rng, 600)
    is_yes = y == "yes"
    ordinary = {
        "gender": rng.choice(["female", "male"], 600),
        "region": rng.choice([f"region {number}" for number in range(40)], 600),
        "age": rng.integers(20, 60, 600) + 20 * is_yes,
        "income": rng.integers(200, 500, 600) * 100,
        "day": pd.Timestamp("2020-01-01")
        + pd.to_timedelta(2 * rng.integers(0, 50, 600) + is_yes, "D"),
        "plan_id": rng.integers(1, 5, 600),
        "remark": [None] * 600,
    }
    found = fit(X.assign(**{name: ordinary[name]}, y=y), "--ignore", name)
    assert found["grouped_by"] is None
    assert found["expected_accuracy"] == fit(X.assign(y=y))["expected_accuracy"]


def visits(seed, patients, rows_each, id_format):
    """Return a table in which each patient has a random class and nearly constant measurements."""
    rng = np.random.default_rng(seed)
    patient = np.arange(patients).repeat(rows_each)
    measurements = rng.uniform(0, 100, (patients, 3))[patient]
    measurements += rng.normal(0, 0.05, measurements.shape)
    table = pd.DataFrame(measurements.round(2), columns=[*"abc"])
    table["patient_id"] = [id_format.format(each) for each in patient]
    return table.assign(ill=rng.choice(["no", "yes"], patients)[patient])


@pytest.mark.parametrize("options", [[], ["--accurate"], ["--max-leaves", 8]], ids=str)
@pytest.mark.parametrize("id_format", ["{}", "P{}"])
@pytest.mark.parametrize(
    ("patients", "rows_each"), [(10, 4), (12, [2, 20, 9] * 4), (24, 2), (60, 4)], ids=str
)
def test_a_kept_identifier_is_held_out_even_if_the_tree_does_not_test_it(
    patients, rows_each, id_format, options, fit
):
    # The class is noise, so the true accuracy is 50%. A few patients give a noisy estimate.
    tables = [visits(seed, patients, rows_each, id_format) for seed in range(4)]
    assert np.mean([fit(table, *options)["expected_accuracy"] for table in tables]) < 0.7


def test_an_untested_identifier_is_held_out_whatever_its_name(fit):
    found = fit(visits(0, 100, 4, "P{}").rename(columns={"patient_id": "who"}), "--accurate")
    assert found["held_out"] == "who"
    assert found["expected_accuracy"] == pytest.approx(0.5, abs=0.12)


def test_an_identifier_that_links_nothing_does_not_change_the_estimate(fit):
    rng = np.random.default_rng(0)
    X, y = noisy_rule(rng, 600)
    found = fit(X.assign(store_id=rng.integers(100, 130, 600), y=y), "--accurate")
    assert found["held_out"] is None


def test_a_streamed_fit_says_that_its_groups_were_not_cross_validated(run):
    table = monthly_rows(0, 30, 3)
    streamed = run("fit", table, "--group", "customer_id", "--memory-limit", "1GB")
    assert "was not cross-validated" in streamed.err
    assert "was not cross-validated" not in run("fit", table, "--group", "customer_id").err


def test_the_group_option_overrides_a_detected_identifier(fit):
    table = monthly_rows(0, 100, 3)
    assert fit(table, "--group", "c0")["grouped_by"] is None


def test_of_two_identifiers_the_one_that_shares_the_class_is_used(fit):
    table = monthly_rows(0, 200, 4)
    table.insert(0, "ticket_id", np.random.default_rng(0).permutation(800) // 2)
    table.insert(0, "visit_id", np.arange(800) // 2)
    found = fit(table, "--ignore", "ticket_id,visit_id,customer_id")
    assert found["grouped_by"] == "customer_id"


def test_copies_are_still_found_among_rows_with_no_identifier(run):
    named = monthly_rows(0, 30, 3)
    unnamed = monthly_rows(1, 200, 1).assign(customer_id=None)
    printed = run("fit", pd.concat([named, unnamed, unnamed]), "--ignore", "customer_id")
    assert NOTE in printed.err
    assert "has 200 duplicate rows" in printed.err


@pytest.mark.parametrize("has_district", [False, True])
def test_the_repeats_of_a_category_are_not_copies(has_district):
    stop = np.arange(42).repeat([12] * 24 + [2] * 18)
    X = pd.DataFrame({"stop": [f"s{each}" for each in stop]})
    if has_district:
        X["district"] = np.where(stop % 2, "north", "south")
    dataset = encode_table(training_table(X, stop < 9), Options())
    assert find_duplicates(dataset)[1] == 0


def test_copies_of_one_numeric_column_are_found():
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame({"x": rng.random(200)}), rng.choice(["no", "yes"], 200)
    dataset = encode_table(training_table(pd.concat([X, X]), [*y, *y]), Options())
    assert find_duplicates(dataset)[1] == 200


@pytest.mark.parametrize("kind", ["plain", "copied", "grouped"])
def test_the_order_and_names_of_the_columns_do_not_change_the_folds(kind):
    rng = np.random.default_rng(0)
    X, y = noise(rng, 300)
    if kind == "copied":
        rows = rng.integers(0, 300, 600)
        X, y = X.iloc[rows], y[rows]
    groups = np.arange(300) // 3 if kind == "grouped" else None

    def held_out(frame):
        return make_folds(
            encode_table(training_table(frame, y, groups=groups), Options())
        ).held_out_counts

    reversed_columns = X.iloc[:, ::-1]
    np.testing.assert_array_equal(held_out(X), held_out(reversed_columns))
    np.testing.assert_array_equal(
        held_out(X), held_out(reversed_columns.set_axis(X.columns, axis=1))
    )
