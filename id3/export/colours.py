"""Class colours that colour-blind readers can tell apart, and the greys round them."""

INK, MUTED, LINE, WHITE = "#1B1F24", "#505A66", "#98A2AE", "#FFFFFF"

# Okabe and Ito's palette, most distinct first, with dark grey for their black.
_OKABE_ITO = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#F0E442",
    "#555555",
)


def class_colour(rank: int) -> str:
    """Past eight, the hues return darker or lighter: every kind of colour vision sees that."""
    round_, position = divmod(rank, len(_OKABE_ITO))
    if not round_:
        return _OKABE_ITO[position]
    strength = 0.2 + 0.45 * ((round_ + 1) // 2 * 0.618034 % 1)  # the golden ratio never repeats
    return blend(_OKABE_ITO[position], "#000000" if round_ % 2 else WHITE, strength)


def blend(colour: str, towards: str, strength: float) -> str:
    channels = zip(bytes.fromhex(colour[1:]), bytes.fromhex(towards[1:]))
    return "#" + bytes(round(a + (b - a) * strength) for a, b in channels).hex().upper()
