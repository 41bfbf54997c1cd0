"""Counting narrow categorical attributes into dense grids."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import accumulate
from math import log2, prod

import numpy as np

from id3.counting.counts import CodedRows, Grid
from id3.support.arrays import Array, greedy_runs, thin_product, two_digits
from id3.support.histograms import histogram

WIDEST = 255  # of an attribute or a bundle, so that its code is a byte

# Small enough to stay in cache, large enough that threads spend their time inside NumPy rather
# than queueing for the GIL.
_CELLS_IN_A_PASS = 260_000
_SLOTS_IN_A_GRID = 150_000
_CELLS_IN_A_GRID = 8_000_000
_ATTRIBUTES_IN_A_GRID = 64

_ROWS_WORTH_BUNDLING = 5_000
_ROWS_PER_JOINT_SLOT = 4

# While nodes are few, it is faster to count neighbouring attributes as one, by their joint value,
# and then to sum them apart. A bundle is the widths of such attributes.
Bundle = tuple[int, ...]


def grid_counters(rows: CodedRows, some: Array) -> list[Callable[[], Grid]]:
    """Jobs that between them count `some` of the attributes."""
    widths = tuple(rows.attributes.width[some].tolist())
    n_rows, n_pairs = len(rows.node), rows.attributes.n_classes * rows.n_nodes
    fit_the_slots = _SLOTS_IN_A_GRID * len(widths) // (sum(widths) * n_pairs)
    per_grid = min(fit_the_slots, _CELLS_IN_A_GRID // n_rows, _ATTRIBUTES_IN_A_GRID) or 1
    per_pass = min(_CELLS_IN_A_PASS // n_rows, per_grid, len(some)) or 1
    widest_bundle = 0
    if n_rows >= _ROWS_WORTH_BUNDLING:
        widest_bundle = min(int(n_rows / n_pairs / _ROWS_PER_JOINT_SLOT), WIDEST)
    span = per_pass * max(widest_bundle, *widths) * n_pairs
    class_and_node = two_digits(rows.label, rows.node, rows.n_nodes, span)

    def grid(run: slice) -> Grid:
        passes = _passes(widths[run], widest_bundle, per_pass)
        parts = [_count(rows, class_and_node, some[run][part], each) for part, each in passes]
        counts = np.concatenate(parts) if len(parts) > 1 else parts[0]
        return Grid(some[run], widths[run], counts.reshape(len(counts), -1, rows.n_nodes))

    return [partial(grid, slice(i, i + per_grid)) for i in range(0, len(some), per_grid)]


def _passes(
    widths: tuple[int, ...], widest_bundle: int, per_pass: int
) -> Iterator[tuple[slice, tuple[Bundle, ...]]]:
    """The attributes that each histogram counts, and how they are bundled."""
    bundles: tuple[Bundle, ...] = tuple(zip(widths))
    if widest_bundle > 1:
        runs = greedy_runs(list(map(log2, widths)), log2(widest_bundle))
        bundles = tuple(widths[run] for run in runs)
    stop = 0
    for i in range(0, len(bundles), per_pass):
        start, stop = stop, stop + sum(map(len, bundles[i : i + per_pass]))
        yield slice(start, stop), bundles[i : i + per_pass]


def _count(
    rows: CodedRows, class_and_node: Array, some: Array, bundles: tuple[Bundle, ...]
) -> Array:
    """[value, class and node], with the attributes' values laid end to end."""
    n_pairs, is_bundled = rows.attributes.n_classes * rows.n_nodes, len(bundles) < len(some)
    codes = _joint_codes(rows.codes, some, bundles) if is_bundled else rows.codes.take(some, axis=0)
    keys = codes.astype(class_and_node.dtype, copy=False)
    *first_values, n_values = accumulate(map(prod, bundles), initial=0)
    if len(bundles) > 1:
        keys += np.array(first_values, keys.dtype)[:, None]
    keys *= n_pairs
    keys += class_and_node
    weights = None if rows.weight is None else np.tile(rows.weight, len(bundles))
    counts = histogram(keys.ravel(), weights, n_values * n_pairs).reshape(n_values, n_pairs)
    if not is_bundled:
        return counts
    joint = (counts[first : first + prod(each)] for first, each in zip(first_values, bundles))
    return np.concatenate(list(map(_summed_apart, joint, bundles)))


def _joint_codes(codes: Array, some: Array, bundles: tuple[Bundle, ...]) -> Array:
    joint, attributes = np.empty((len(bundles), codes.shape[1]), np.uint8), iter(some.tolist())
    for line, widths in zip(joint, bundles):
        line[:] = codes[next(attributes)]
        for width in widths[1:]:
            line *= width
            line += codes[next(attributes)]
    return joint


def _summed_apart(joint: Array, bundle: Bundle) -> Array:
    if len(bundle) == 1:
        return joint
    return thin_product(_margins(bundle), joint.astype(float)).astype(joint.dtype)


@lru_cache(maxsize=256)
def _margins(bundle: Bundle) -> Array:
    """[value of one attribute, joint value]: 1 where the second includes the first."""
    joint = np.arange(prod(bundle))
    values = (joint // prod(bundle[place:]) % width for place, width in enumerate(bundle, 1))
    return np.vstack([np.eye(width)[:, each] for width, each in zip(bundle, values)])
