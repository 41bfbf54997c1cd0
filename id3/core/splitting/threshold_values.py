"""The number to use as a threshold, once a cut between two codes has been chosen."""

import numpy as np

from id3.core.plan import Plan
from id3.support.arrays import Array

FLOAT_DIGITS = 17  # This many significant digits identify any float exactly.
_MIDPOINT_DIGITS = 14  # A midpoint's further digits can be rounding error.


def thresholds_between(
    plan: Plan, attribute: Array, code_below: Array, code_above: Array
) -> tuple[Array, Array]:
    """Return two arrays: the threshold of each numeric split, and the significant digits needed to
    print it. Split i lies between two training values of `attribute[i]`, whose ranks are
    `code_below[i]` and `code_above[i]`. `plan` has the values, and decides where between them the
    threshold goes.

    With that many significant digits, each training value stays on its own side. If `code_above`
    is -1 the threshold is infinite, so the test only asks whether the value is missing.
    """
    below, above = np.empty((2, len(attribute)))
    for index in np.unique(attribute).tolist():
        lowest, highest = plan.attributes.scale[index]()
        is_this_attribute = attribute == index
        below[is_this_attribute] = highest[code_below[is_this_attribute]]
        above[is_this_attribute] = lowest[code_above[is_this_attribute]]

    # Infinities and zeros cause warnings, but the results that they spoil are not used.
    with np.errstate(all="ignore"):
        threshold = plan.place_thresholds(attribute, below, _midpoints(below, above), above)
        gap = np.minimum(threshold - below, above - threshold)
        digits = np.floor(np.log10(np.abs(threshold))) + 1 - np.floor(np.log10(gap))
    threshold = np.where(code_above < 0, np.inf, threshold)
    threshold += 0.0  # This turns -0.0 into 0.0.
    return threshold, np.fmax(np.fmin(digits, FLOAT_DIGITS), 1).astype(np.int8)


def _midpoints(below: Array, above: Array) -> Array:
    """Return an array of the numbers halfway between `below` and `above`, rounded to remove
    floating-point noise. For example, 4.7 and 4.9 give 4.8, and not 4.800000000000001.

    If no float is halfway, return another number that is at least `below` and less than `above`.
    """
    middle = below / 2 + above / 2

    # Halfway from 4.7 to 4.9 is 4.800000000000001 in floats, but 4.8 is what gets printed.
    magnitude = np.floor(np.log10(np.maximum(np.abs(below), np.abs(above))))
    scale = 10 ** (_MIDPOINT_DIGITS - 1 - magnitude)
    rounded = np.rint(middle * scale) / scale
    middle = np.where((below < rounded) & (rounded < above) & (scale >= 1), rounded, middle)

    # The two values may be neighbouring floats, or one of them may be infinite.
    less_than_above = np.where(above > 0, 0.0, np.minimum(above - 1, np.nextafter(above, below)))
    fallback = np.where(below == -np.inf, less_than_above, below)
    return np.where((below < middle) & (middle < above), middle, fallback)
