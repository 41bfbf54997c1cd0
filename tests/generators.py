"""Generated tables whose truth is known, so that a figure can be checked on a fresh sample."""

import numpy as np
import pandas as pd


def noise(rng, rows, columns=8):
    """Generate a table X of random letters, and a class y that is independent of it."""
    names = [f"c{index}" for index in range(columns)]
    X = pd.DataFrame(rng.choice([*"abc"], (rows, columns)), columns=names)
    return X, rng.choice(["no", "yes"], rows)


def noisy_rule(rng, rows):
    """Generate X and y where two columns decide the class, which is then flipped in 15% of rows."""
    X, _ = noise(rng, rows)
    is_yes = (X.c0 == "a") | (X.c1 == "b")
    return X, np.where(is_yes ^ (rng.random(rows) < 0.15), "yes", "no")


def rare_class(rng, rows):
    """Generate X and y with a rare class, "ill", that is more common above the age of 80."""
    X, _ = noise(rng, rows, 3)
    X["age"] = rng.uniform(20, 90, rows).round(1)
    return X, np.where(rng.random(rows) < np.where(X.age > 80, 0.3, 0.02), "ill", "well")


def shoppers(rng, rows, base=0.3):
    """Generate X and y where plan "a" and an age below 30 raise the odds of "yes".

    `base` is the odds before those two effects.
    """
    X = pd.DataFrame({"spend": rng.gamma(2, 40, rows).round(2)})
    X["age"] = rng.integers(18, 80, rows)
    X["plan"] = rng.choice([*"abc"], rows)
    odds = base * np.where(X.plan == "a", 6, 0.5) * np.where(X.age < 30, 5, 0.7)
    return X, np.where(rng.random(rows) < odds / (1 + odds), "yes", "no")


def customers(rng, count, first=0):
    """Generate X and y with six rows for each customer, who all share one random class.

    There are `count` customers, numbered from `first`.
    """
    customer = np.arange(count).repeat(6)
    X, _ = noise(rng, len(customer), 3)
    X["customer"] = [f"C{first + each}" for each in customer]
    return X, rng.choice(["no", "yes"], count)[customer]


def runs_of_days(rng, days):
    """Generate X and y with three rows a day, and one random class for every four days."""
    day = np.arange(days).repeat(3)
    X, _ = noise(rng, len(day), 3)
    X["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")
    return X, rng.choice(["no", "yes"], days)[day // 4]


def survey_weights(rng, rows):
    """Generate log-normal row weights of about 400, like those of a survey."""
    return rng.lognormal(6, 0.6, rows)
