"""Seeded random tables, and other helpers that several test files need."""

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
# Every warning about a value for which a test has no branch contains these words.
NO_BRANCH = "at that point in the tree"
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
    """Return `every` seeds as test parameters, with all but the first `quick` marked as slow."""
    return [*range(quick), *(pytest.param(n, marks=pytest.mark.slow) for n in range(quick, every))]


def random_table(seed, rows=None, words=None, classes=None):
    """Generate rows as dicts, with columns of every kind and missing values, and their classes."""
    rng = random.Random(seed)
    rows = rows or rng.choice([12, 40, 150])
    words = words or [*"abcdefghijkl"]
    classes = classes or [f"k{i}" for i in range(rng.choice([2, 2, 3, 7]))]
    pools = []
    for _ in range(rng.randint(1, 5)):
        pool = rng.choice(
            [
                rng.sample(words, rng.randint(1, min(len(words), rows // 4))),
                rng.sample(words, 3),
                [1, 2, 3, 5],
                [True, False],
                [round(rng.uniform(-5, 5), 1) + 0.05 for _ in range(8)],
                [rng.gauss(0, 100) for _ in range(rows)],
            ]
        )
        pools.append(pool + [None] * (rng.random() < 0.4) * (len(pool) // 5 + 1))
    X = [{f"c{i}": rng.choice(pool) for i, pool in enumerate(pools)} for _ in range(rows)]
    usual = {value: rng.choice(classes) for value in pools[0]}
    y = [usual[row["c0"]] if rng.random() < 0.6 else rng.choice(classes) for row in X]
    return X, y


def new_rows(X, seed, count=120):
    """Generate rows that recombine the values in `X`, with some missing and unseen values."""
    rng = random.Random(seed)
    pools = {}
    for name in X[0]:
        pool = [row[name] for row in X]
        unseen = {str: ["unseen"], int: [4], float: [0.123, math.inf, -math.inf]}
        extra = next((unseen[type(v)] for v in pool if type(v) in unseen), [])
        pools[name] = pool + [None, *extra] * (len(pool) // 12)
    return [{name: rng.choice(pool) for name, pool in pools.items()} for _ in range(count)]


def awkward_case(seed):
    """Return a model whose names, values and classes need escaping, and rows to classify."""
    X, y = random_table(seed, rows=120, words=AWKWARD, classes=AWKWARD[seed % 16 :][:3])
    names = ['a "b"', "c'd", "e\\f", "select", "漢 %s"]
    X = [dict(zip(names, row.values())) for row in X]
    model = id3.ID3Classifier(split=["multiway", "binary"][seed % 2]).fit(X, y)
    return model, X + new_rows(X, seed)


def edge_case():
    """Return a model and rows with infinities, adjacent floats, NaN and the empty string."""
    numbers = [-math.inf, -1e-7, 0.1, math.nextafter(0.1, 1), 1e22, math.inf, None]
    X = [{"x": number, "t": text} for number in numbers for text in ("a", None)]
    model = id3.ID3Classifier().fit(X, [i % 3 for i in range(len(X))])
    return model, [*X, {"x": math.nan, "t": ""}]


def chain(depth):
    """Return rows and classes whose tree is a chain of `depth` tests, one for each column."""
    X = [{f"f{j}": "y" if i == j else "n" for j in range(depth)} for i in range(depth + 1)]
    return X, ["hit"] * depth + ["miss"]


def large_cases():
    """Return a model with over 5,000 leaves and one with 120 levels, each with rows to classify."""
    rng = np.random.default_rng(0)
    cells = rng.choice([*"abcdef"], (11_000, 7)).tolist()
    X = [{f"c{i}": value for i, value in enumerate(row)} for row in cells]
    bushy = id3.ID3Classifier().fit(X, rng.choice([*"pqr"], len(X)))
    deep_X, deep_y = chain(120)
    deep = id3.ID3Classifier().fit(deep_X, deep_y)
    assert bushy.get_n_leaves() > 5000
    assert deep.get_depth() == 120
    return [(bushy, X[:200] + new_rows(X, 0, 200)), (deep, deep_X + new_rows(deep_X, 0))]


def svg_texts(svg):
    """Return the contents of all the text elements in an SVG document."""
    return [element.text for element in ElementTree.fromstring(svg).findall(".//{*}text")]


def run_process(*arguments, **options):
    """Run the id3 command in a new process, and return the result with its output captured."""
    command = [sys.executable, "-m", "id3", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=False, **options)
