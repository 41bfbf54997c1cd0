"""A slow and obvious ID3 that shares no code with the package, for checking its results.

A row is a tuple (dictionary of attribute values, class label, weight). A missing value is None.
"""

import math
from collections import Counter
from itertools import combinations, pairwise

TIE = 1e-9


def entropy(sizes):
    """Return the entropy, in bits, of a list of class counts."""
    sizes = [size for size in sizes if size]
    return -sum(size / sum(sizes) * math.log2(size / sum(sizes)) for size in sizes)


def class_counts(rows):
    """Return the total weight of the rows of each class."""
    counts = Counter()
    for _, label, weight in rows:
        counts[label] += weight
    return counts


def size(rows):
    """Return the total weight of the rows."""
    return sum(weight for _, _, weight in rows)


def gini(sizes):
    """Return the Gini index of a list of class counts."""
    return 1 - sum((size / sum(sizes)) ** 2 for size in sizes)


def error(sizes):
    """Return the share of a list of class counts that is not in the largest class."""
    return 1 - max(sizes) / sum(sizes)


def weigh(counts, options):
    """Return the class counts multiplied by the weights in options["class_weight"], if any."""
    weights = options.get("class_weight", {})
    return Counter({label: count * weights.get(label, 1) for label, count in counts.items()})


def gain(rows, branches, **options):
    """Return the fall in impurity when `rows` are split into the lists of rows in `branches`."""
    impurity = {"gini": gini, "error": error}.get(options.get("criterion"), entropy)
    whole, *parts = (weigh(class_counts(part), options) for part in (rows, *branches.values()))
    after = sum(part.total() * impurity(part.values()) for part in parts)
    return impurity(whole.values()) - after / whole.total()


def p_value(rows, branches):
    """Return the p-value of the chi-square test of independence between branch and class."""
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
    """Group the rows into a dictionary of lists, by applying `key` to their attribute values."""
    branches = {}
    for row in rows:
        branches.setdefault(key(row[0]), []).append(row)
    return branches


def is_numeric(values):
    """Return whether a column is numeric, which here means that it has a float."""
    numbers = [value for value in values if value is not None]
    return any(isinstance(number, float) for number in numbers)


def side(value, threshold):
    """Return whether the value is above the threshold, or None if the value is missing."""
    return None if value is None else value > threshold


def most_common_value(rows, name):
    """Return the most common value of the column `name`, or None if all are missing."""
    sizes = {
        v: size(part) for v, part in partition(rows, lambda x: x[name]).items() if v is not None
    }
    return first_best(sorted(sizes), sizes.get) if sizes else None


def splits_of(rows, name, numeric, missing_as=None):
    """Return every possible split of the rows by one column, as (threshold, branches).

    A missing value is treated as `missing_as`. The threshold of a categorical column is None.
    """

    def value(x):
        """Return a row's value in the column, with `missing_as` in place of a missing value."""
        return missing_as if x[name] is None else x[name]

    if not numeric:
        return [(None, partition(rows, value))]
    values = sorted({x[name] for x, _, _ in rows if x[name] is not None})
    thresholds = [(low + high) / 2 for low, high in pairwise(values)] + [math.inf]
    return [(t, partition(rows, lambda x, t=t: side(value(x), t))) for t in thresholds]


def first_best(items, score):
    """Return the first item whose score is the highest, allowing for rounding errors."""
    best = max(map(score, items))
    return next(item for item in items if score(item) >= best - TIE)


def best_grouping_gain(rows, name, least=1):
    """Return the highest gain of any split of a column's values into two groups.

    Each group must have at least `least` rows. The result is None if no split is allowed.
    """
    values = list({x[name] for x, _, _ in rows})
    groups = (group for n in range(1, len(values)) for group in combinations(values, n))
    splits = (partition(rows, lambda x, g=g: x[name] in g) for g in groups)
    allowed = (each for each in splits if min(map(size, each.values())) >= least)
    return max((gain(rows, each) for each in allowed), default=None)


def grow(rows, numeric, few_valued, depth=0, **options):
    """Grow a tree by recursive ID3, and return it as nested tuples.

    A leaf is (counts,), and any other node is (counts, column, threshold, {answer: subtree}).
    `numeric` says which columns are numeric. `few_valued` has the columns that count towards the
    average gain.
    """
    counts, least = class_counts(rows), options.get("min_samples_leaf", 0)
    too_few = size(rows) < options.get("min_samples_split", 0)
    if len(counts) == 1 or depth == options.get("max_depth") or too_few:
        return (counts,)
    candidates, is_forced = [], depth == 0 and "root" in options
    for name in [options["root"]] if is_forced else numeric:
        missing_as = most_common_value(rows, name) if options.get("missing") == "common" else None
        tests = splits_of(rows, name, numeric[name], missing_as)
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
            candidates.append((name, threshold, branches, bits, missing_as))
    if not candidates:
        return (counts,)
    if options.get("criterion") == "gain_ratio":
        averaged = [each for each in candidates if each[0] in few_valued] or candidates
        average = sum(each[3] for each in averaged) / len(averaged)
        candidates = [each for each in candidates if each[3] >= average - TIE]
        winner = first_best(candidates, lambda c: c[3] / entropy(map(size, c[2].values())))
    else:
        winner = first_best(candidates, lambda each: each[3])
    name, threshold, branches, _, missing_as = winner
    children = {
        key: grow(part, numeric, few_valued, depth + 1, **options) for key, part in branches.items()
    }
    if missing_as is not None:
        children[None] = children[missing_as if threshold is None else side(missing_as, threshold)]
    return counts, name, threshold, children


def fit(X, y, weights=None, **options):
    """Return the reference ID3 tree for the row dictionaries `X` and the labels `y`."""
    rows = list(zip(X, y, weights or [1] * len(y)))
    numeric = {name: is_numeric([x[name] for x in X]) for name in X[0]}
    few_valued = {n for n in numeric if numeric[n] or len({x[n] for x in X}) < 0.3 * size(rows)}
    return grow(rows, numeric, few_valued, **options)


def counts_for(tree, x):
    """Return the class counts of the node at which the row `x` ends in a reference tree."""
    while len(tree) > 1:
        _, name, threshold, children = tree
        key = x[name] if threshold is None else side(x[name], threshold)
        if key not in children:
            break
        tree = children[key]
    return tree[0]
