"""Seeded random tables, and other things that several test files need."""

import math
import random
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import id3

ROOT = Path(__file__).parents[1]
DATASETS = ROOT / "datasets"
TENNIS = DATASETS / "play-tennis.csv"
AWKWARD = [
    "it's",
    'say "hi"',
    "back\\slash",
    "ends\\",
    "\\N",
    "<b>bold</b>",
    "&lt;",
    "]]>",
    "a;b,c|d",
    "two\nlines",
    "%s {0} $x$",
    "${env:HOME}",
    "'; DROP TABLE t; --",
    '"""',
    "\x1b[31mred",
    "ünï 漢字",
    "#_^~`*[x](y)",
    "</script>",
    "NA",
]


def seeds(quick, every):
    """The first few always run, and the rest with `-m slow`."""
    return [*range(quick), *(pytest.param(n, marks=pytest.mark.slow) for n in range(quick, every))]


def random_table(seed, rows=None, words=None, classes=None):
    """Rows as dicts of text, ratings, booleans and measurements, with blanks; and their classes."""
    chance = random.Random(seed)
    rows = rows or chance.choice([12, 40, 150])
    words = words or [*"abcdefghijkl"]
    classes = classes or [f"k{i}" for i in range(chance.choice([2, 2, 3, 7]))]
    pools = []
    for _ in range(chance.randint(1, 5)):
        pool = chance.choice(
            [
                chance.sample(words, chance.randint(1, min(len(words), rows // 4))),
                chance.sample(words, 3),
                [1, 2, 3, 5],
                [True, False],
                [round(chance.uniform(-5, 5), 1) + 0.05 for _ in range(8)],
                [chance.gauss(0, 100) for _ in range(rows)],
            ]
        )
        pools.append(pool + [None] * (chance.random() < 0.4) * (len(pool) // 5 + 1))
    X = [{f"c{i}": chance.choice(pool) for i, pool in enumerate(pools)} for _ in range(rows)]
    usual = {value: chance.choice(classes) for value in pools[0]}
    y = [usual[row["c0"]] if chance.random() < 0.6 else chance.choice(classes) for row in X]
    return X, y


def new_rows(X, seed, count=120):
    """Fresh combinations of the training values, with blanks and unseen values among them."""
    chance = random.Random(seed)
    pools = {}
    for name in X[0]:
        pool = [row[name] for row in X]
        unseen = {str: ["unseen"], int: [4], float: [0.123, math.inf, -math.inf]}
        extra = next((unseen[type(v)] for v in pool if type(v) in unseen), [])
        pools[name] = pool + [None, *extra] * (len(pool) // 12)
    return [{name: chance.choice(pool) for name, pool in pools.items()} for _ in range(count)]


def awkward_case(seed):
    """A model with awkward names, values and classes, and rows to classify."""
    X, y = random_table(seed, rows=120, words=AWKWARD, classes=AWKWARD[seed % 16 :][:3])
    names = ['a "b"', "c'd", "e\\f", "select", "漢 %s"]
    X = [dict(zip(names, row.values())) for row in X]
    model = id3.ID3Classifier(split=["multiway", "binary"][seed % 2]).fit(X, y)
    return model, X + new_rows(X, seed)


def edge_case():
    """Infinities, neighbouring floats, NaN and the empty string."""
    numbers = [-math.inf, -1e-7, 0.1, math.nextafter(0.1, 1), 1e22, math.inf, None]
    X = [{"x": number, "t": text} for number in numbers for text in ("a", None)]
    model = id3.ID3Classifier().fit(X, [i % 3 for i in range(len(X))])
    return model, [*X, {"x": math.nan, "t": ""}]


def chain(depth):
    """Rows that need a test for every column, one below another."""
    X = [{f"f{j}": "y" if i == j else "n" for j in range(depth)} for i in range(depth + 1)]
    return X, ["hit"] * depth + ["miss"]


def large_cases():
    """A tree of over 5,000 leaves and one of 120 levels, each with rows to classify."""
    chance = np.random.default_rng(0)
    cells = chance.choice([*"abcdef"], (11_000, 7)).tolist()
    X = [{f"c{i}": value for i, value in enumerate(row)} for row in cells]
    bushy = id3.ID3Classifier().fit(X, chance.choice([*"pqr"], len(X)))
    deep_X, deep_y = chain(120)
    deep = id3.ID3Classifier().fit(deep_X, deep_y)
    assert bushy.get_n_leaves() > 5000
    assert deep.get_depth() == 120
    return [(bushy, X[:200] + new_rows(X, 0, 200)), (deep, deep_X + new_rows(deep_X, 0))]


def svg_texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).findall(".//{*}text")]


def run_process(*arguments, **options):
    command = [sys.executable, "-m", "id3", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=False, **options)
