"""Generated tables whose truth is known, so that a figure can be checked on a fresh sample."""

import numpy as np
import pandas as pd


def noise(chance, rows, columns=8):
    names = [f"c{index}" for index in range(columns)]
    X = pd.DataFrame(chance.choice([*"abc"], (rows, columns)), columns=names)
    return X, chance.choice(["no", "yes"], rows)


def noisy_rule(chance, rows):
    """Two columns decide the class, which is then wrong in 15% of the rows."""
    X, _ = noise(chance, rows)
    is_yes = (X.c0 == "a") | (X.c1 == "b")
    return X, np.where(is_yes ^ (chance.random(rows) < 0.15), "yes", "no")


def rare_class(chance, rows):
    X, _ = noise(chance, rows, 3)
    X["age"] = chance.uniform(20, 90, rows).round(1)
    return X, np.where(chance.random(rows) < np.where(X.age > 80, 0.3, 0.02), "ill", "well")


def shoppers(chance, rows, base=0.3):
    """Columns of several kinds, of which the plan and youth raise the odds of a yes."""
    X = pd.DataFrame({"spend": chance.gamma(2, 40, rows).round(2)})
    X["age"] = chance.integers(18, 80, rows)
    X["plan"] = chance.choice([*"abc"], rows)
    odds = base * np.where(X.plan == "a", 6, 0.5) * np.where(X.age < 30, 5, 0.7)
    return X, np.where(chance.random(rows) < odds / (1 + odds), "yes", "no")


def customers(chance, count, first=0):
    """Six rows of each customer, whose class is the toss of a coin."""
    customer = np.arange(count).repeat(6)
    X, _ = noise(chance, len(customer), 3)
    X["customer"] = [f"C{first + each}" for each in customer]
    return X, chance.choice(["no", "yes"], count)[customer]


def runs_of_days(chance, days):
    """Three rows a day, and a toss of a coin for the class of every four days."""
    day = np.arange(days).repeat(3)
    X, _ = noise(chance, len(day), 3)
    X["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(day, "D")
    return X, chance.choice(["no", "yes"], days)[day // 4]


def survey_weights(chance, rows):
    return chance.lognormal(6, 0.6, rows)
