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


def gini(sizes):
    return 1 - sum((size / sum(sizes)) ** 2 for size in sizes)


def error(sizes):
    return 1 - max(sizes) / sum(sizes)


def weigh(counts, options):
    weights = options.get("class_weight", {})
    return Counter({label: count * weights.get(label, 1) for label, count in counts.items()})


def gain(rows, branches, **options):
    impurity = {"gini": gini, "error": error}.get(options.get("criterion"), entropy)
    whole, *parts = (weigh(class_counts(part), options) for part in (rows, *branches.values()))
    after = sum(part.total() * impurity(part.values()) for part in parts)
    return impurity(whole.values()) - after / whole.total()


def p_value(rows, branches):
    classes = list(class_counts(rows))
    observed = [[class_counts(part)[label] for label in classes] for part in branches.values()]
    total, statistic = sum(map(sum, observed)), 0
    for line in observed:
        for count, of_class in zip(line, map(sum, zip(*observed))):
            expected = sum(line) * of_class / total
            statistic += (count - expected) ** 2 / expected
    freedom = (len(observed) - 1) * (len(classes) - 1)
    if not freedom or not statistic:
        return 1
    a, h = freedom / 2, statistic / 2  # the lower incomplete gamma function, by its series
    logs = ((a + n) * math.log(h) - h - math.lgamma(a + n + 1) for n in range(int(2 * h) + 60))
    return 1 - sum(map(math.exp, logs))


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


def commonest(rows, name):
    sizes = {
        v: size(part) for v, part in partition(rows, lambda x: x[name]).items() if v is not None
    }
    return first_best(sorted(sizes), sizes.get) if sizes else None


def splits_of(rows, name, numeric, blank=None):
    """Each (threshold, branches) that the column offers, with `blank` in place of None."""

    def value(x):
        return blank if x[name] is None else x[name]

    if not numeric:
        return [(None, partition(rows, value))]
    values = sorted({x[name] for x, _, _ in rows if x[name] is not None})
    thresholds = [(low + high) / 2 for low, high in pairwise(values)] + [math.inf]
    return [(t, partition(rows, lambda x, t=t: side(value(x), t))) for t in thresholds]


def first_best(items, score):
    best = max(map(score, items))
    return next(item for item in items if score(item) >= best - TIE)


def best_grouping_gain(rows, name, least=1):
    values = list({x[name] for x, _, _ in rows})
    groups = (group for n in range(1, len(values)) for group in combinations(values, n))
    splits = (partition(rows, lambda x, g=g: x[name] in g) for g in groups)
    allowed = (each for each in splits if min(map(size, each.values())) >= least)
    return max((gain(rows, each) for each in allowed), default=None)


def grow(rows, numeric, modest, depth=0, **options):
    """A tree as (counts,) or (counts, column, threshold, {value or side: subtree})."""
    counts, least = class_counts(rows), options.get("min_samples_leaf", 0)
    too_few = size(rows) < options.get("min_samples_split", 0)
    if len(counts) == 1 or depth == options.get("max_depth") or too_few:
        return (counts,)
    candidates, is_forced = [], depth == 0 and "root" in options
    for name in [options["root"]] if is_forced else numeric:
        blank = commonest(rows, name) if options.get("missing") == "common" else None
        tests = splits_of(rows, name, numeric[name], blank)
        tests = [t for t in tests if all(size(part) >= least for part in t[1].values())]
        if not tests:
            continue
        threshold, branches = first_best(tests, lambda test: gain(rows, test[1], **options))
        bits = gain(rows, branches, **options)
        if len(branches) == 1 or bits < options.get("min_gain", 0) - TIE:
            continue
        if (
            is_forced
            or "significance" not in options
            or p_value(rows, branches) <= options["significance"]
        ):
            candidates.append((name, threshold, branches, bits, blank))
    if not candidates:
        return (counts,)
    if options.get("criterion") == "gain_ratio":
        averaged = [each for each in candidates if each[0] in modest] or candidates
        average = sum(each[3] for each in averaged) / len(averaged)
        candidates = [each for each in candidates if each[3] >= average - TIE]
        winner = first_best(candidates, lambda c: c[3] / entropy(map(size, c[2].values())))
    else:
        winner = first_best(candidates, lambda each: each[3])
    name, threshold, branches, _, blank = winner
    children = {
        key: grow(part, numeric, modest, depth + 1, **options) for key, part in branches.items()
    }
    if blank is not None:
        children[None] = children[blank if threshold is None else side(blank, threshold)]
    return counts, name, threshold, children


def fit(X, y, weights=None, **options):
    rows = list(zip(X, y, weights or [1] * len(y)))
    numeric = {name: is_numeric([x[name] for x in X]) for name in X[0]}
    modest = {n for n in numeric if numeric[n] or len({x[n] for x in X}) < 0.3 * size(rows)}
    return grow(rows, numeric, modest, **options)


def counts_for(tree, x):
    while len(tree) > 1:
        _, name, threshold, children = tree
        key = x[name] if threshold is None else side(x[name], threshold)
        if key not in children:
            break
        tree = children[key]
    return tree[0]
