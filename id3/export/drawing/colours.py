"""The colours of pictures and charts, written as "#RRGGBB"."""

TEXT_COLOUR = "#1B1F24"
MUTED_COLOUR = "#505A66"  # For text of less importance.
LINE_COLOUR = "#98A2AE"
PATH_COLOUR = "#111111"  # For the path of a highlighted example.
WHITE = "#FFFFFF"
BLACK = "#000000"

# Okabe and Ito's palette, which colour-blind readers can tell apart. Grey replaces its black.
BLUE = "#0072B2"
GREEN = "#009E73"
VERMILION = "#D55E00"
_PALETTE = (BLUE, "#E69F00", GREEN, "#CC79A7", "#56B4E9", VERMILION, "#F0E442", "#555555")

# A reused colour is mixed with at least 20% and at most 65% of black or white.
_MIN_SHADE = 0.2
_SHADE_RANGE = 0.45
# The fractional parts of this number's multiples are evenly spread, so the shades all differ.
_GOLDEN_RATIO_FRACTION = 0.618034


def class_colour(rank: int) -> str:
    """Return the colour for a class, given its rank by frequency, where 0 is the most common.

    After eight classes, the palette is reused in darker and lighter shades by turns.
    """
    cycle, position = divmod(rank, len(_PALETTE))
    colour = _PALETTE[position]
    if cycle == 0:
        return colour
    shade_number = (cycle + 1) // 2
    amount = _MIN_SHADE + _SHADE_RANGE * (shade_number * _GOLDEN_RATIO_FRACTION % 1)
    return blend(colour, BLACK if cycle % 2 else WHITE, amount)


def blend(colour: str, other_colour: str, amount: float) -> str:
    """Return a mixture of two colours, in which `amount`, from 0 to 1, is the second one's share.

    >>> blend("#000000", "#FFFFFF", 0.2)
    '#333333'
    """
    channels = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other_colour[1:]))
    mixed = bytes(round(start + (end - start) * amount) for start, end in channels)
    return "#" + mixed.hex().upper()
