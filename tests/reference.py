"""ID3 the slow and obvious way, sharing no code with the package."""

import math
from collections import Counter
from itertools import combinations, pairwise

TIE = 1e-9


def entropy(sizes):
    sizes = [size for size in sizes if size]
    return -sum(size / sum(sizes) * math.log2(size / sum(sizes)) for size in sizes)


def class_counts(rows):
    counts = Counter()
    for _, label, weight in rows:
        counts[label] += weight
    return counts


def size(rows):
    return sum(weight for _, _, weight in rows)


def gain(rows, branches):
    after = sum(size(part) * entropy(class_counts(part).values()) for part in branches.values())
    return entropy(class_counts(rows).values()) - after / size(rows)


def partition(rows, key):
    branches = {}
    for row in rows:
        branches.setdefault(key(row[0]), []).append(row)
    return branches


def is_numeric(values):
    numbers = [value for value in values if value is not None]
    return any(isinstance(number, float) for number in numbers)


def side(value, threshold):
    return None if value is None else value > threshold


def splits_of(rows, name, numeric):
    """Each (threshold, branches) that the column offers."""
    if not numeric:
        return [(None, partition(rows, lambda x: x[name]))]
    values = sorted({x[name] for x, _, _ in rows if x[name] is not None})
    thresholds = [(low + high) / 2 for low, high in pairwise(values)] + [math.inf]
    return [(t, partition(rows, lambda x, t=t: side(x[name], t))) for t in thresholds]


def first_best(items, score):
    best = max(map(score, items))
    return next(item for item in items if score(item) >= best - TIE)


def best_grouping_gain(rows, name):
    values = list({x[name] for x, _, _ in rows})
    groups = (group for n in range(1, len(values) + 1) for group in combinations(values, n))
    return max(gain(rows, partition(rows, lambda x, g=g: x[name] in g)) for g in groups)


def grow(rows, numeric, depth=0, **options):
    """A tree as (counts,) or (counts, column, threshold, {value or side: subtree})."""
    counts, least = class_counts(rows), options.get("min_samples_leaf", 0)
    too_few = size(rows) < options.get("min_samples_split", 0)
    if len(counts) == 1 or depth == options.get("max_depth") or too_few:
        return (counts,)
    candidates = []
    for name in numeric:
        tests = splits_of(rows, name, numeric[name])
        tests = [t for t in tests if all(size(part) >= least for part in t[1].values())]
        if tests:
            threshold, branches = first_best(tests, lambda test: gain(rows, test[1]))
            bits = gain(rows, branches)
            if len(branches) > 1 and bits >= options.get("min_gain", 0) - TIE:
                candidates.append((name, threshold, branches, bits))
    if not candidates:
        return (counts,)
    if options.get("criterion") == "gain_ratio":
        average = sum(each[3] for each in candidates) / len(candidates)
        candidates = [each for each in candidates if each[3] >= average - TIE]
        winner = first_best(candidates, lambda c: c[3] / entropy(map(size, c[2].values())))
    else:
        winner = first_best(candidates, lambda each: each[3])
    name, threshold, branches, _ = winner
    children = {key: grow(part, numeric, depth + 1, **options) for key, part in branches.items()}
    return counts, name, threshold, children


def fit(X, y, weights=None, **options):
    numeric = {name: is_numeric([x[name] for x in X]) for name in X[0]}
    return grow(list(zip(X, y, weights or [1] * len(y))), numeric, **options)


def counts_for(tree, x):
    while len(tree) > 1:
        _, name, threshold, children = tree
        key = x[name] if threshold is None else side(x[name], threshold)
        if key not in children:
            break
        tree = children[key]
    return tree[0]
