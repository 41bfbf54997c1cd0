"""Round numbers for thresholds, which make a small tree easier to read."""

import math
from fractions import Fraction

# A day, an hour, a quarter of an hour, a minute and a second, in seconds.
_TIME_STEPS = (86_400, 3600, 900, 60, 1)
# Ten times a wider gap than this could overflow a float.
_WIDEST_GAP = 1e300
# The relative precision of a 32-bit float.
_FLOAT32_PRECISION = 2**-23


def roundest_between(below: float, middle: float, above: float, is_time: bool = False) -> float:
    """Return the roundest number that is at least `below` and less than `above`. For example,
    between 20.6 and 21.1 it is 21.

    Among equally round numbers, the one nearest to `middle` wins. If `is_time` is true, the numbers
    are seconds, and whole days, hours and minutes count as round.

    >>> roundest_between(5, 5.5, 6), roundest_between(20.575, 20.825, 21.075)
    (5.0, 21.0)
    """
    if math.isfinite(below) and above == math.inf:
        return float(math.ceil(below))
    gap = above - below
    if not 0 < gap < _WIDEST_GAP:
        return middle

    # Any multiple of a larger power of ten is also a multiple of the first of these steps.
    power = Fraction(10) ** math.floor(math.log10(gap))
    steps = [10 * power, 5 * power, power, power / 2]
    if is_time:
        steps = [*map(Fraction, _TIME_STEPS), *steps]

    # As a 32-bit float, 0.4 is a little more than 0.4. The threshold must still not be 0.4 itself.
    limit = above - min(gap / 4, abs(above) * _FLOAT32_PRECISION)
    for step in steps:
        rounded_down = Fraction(middle) // step * step
        multiples = float(rounded_down), float(rounded_down + step)
        in_range = [number for number in multiples if below <= number < limit]
        if in_range:
            return min(in_range, key=lambda number: abs(number - middle))
    return below
