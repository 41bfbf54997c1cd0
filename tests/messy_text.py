"""Seeded, generated cells with the faults of real text, for comparing exports with `predict`."""

import random
import unicodedata

import id3

WORDS = {
    "english": ["Sunny", "New York", "Business class", "first", "St.", "a*b", None],
    "accents": ["Été", "São Paulo", "Straße", "İzmir", "Izmir", "Việt Nam", "Timișoara", None],
    "scripts": ["Санкт-Петербург", "ΟΔΟΣ", "σοφός", "서울", "がっこう", "大（中）", "m²", "हिन्दी"],
    "thai": ["กุ้ง", "ปู", "น้ำ", None],
    "untidy": ["a\xa0b", "c ", "two\nlines", "e\u0301", "Dr.", "x\ty", None],
    "cases": ["aa", "Aa", "AA", "b", "é", "É", None],
    "mixed": ["1", "2.50", "1000", "3+", "many", "007", None],
    "codes": ["007", "010", "12", "0", None],
    "truths": ["TRUE", "FALSE", None],
    "booleans": [True, False, None],
}
COLUMNS = WORDS | {
    "numbers": [-7.5, 0, 1.5, 5, 16, 30.5, 1000, None],
    "ratings": [0, 1, 2, None],
    "units": ["2.5 kg", "4.5 kg", "12.5 kg", "140.5 kg", None],
    "money": ["-$5", "$0.50", "$5", "$12.25", "$140", None],
    "dates": [f"2024-03-{day:02}" for day in (1, 2, 3, 5, 9, 30)] + [None],
    "moments": [f"2024-03-05 {hour:02}:30:00" for hour in (0, 2, 9, 11, 14, 21)] + [None],
    "offsets": [f"2024-03-05 {hour:02}:30:00+09:00" for hour in (0, 2, 9, 11, 14, 21)] + [None],
    "times": [f"{hour:02}:30:00" for hour in (0, 2, 9, 11, 14, 21)] + [None],
}
PADDING = [" ", "\xa0", "\u200b", "\ufeff", "\n", "\r\n", "\t", "\u202f", "\u3000", "\u2003"]
ENDINGS = [".", ".0", "0", " PM", " am", "Z", "+02:00", " UTC", "e0", "d", "_0", " x", "\u0301"]
OTHER_CELLS = ["", "NA", "nan", "?", "-", "other", "inf", "infinity", "epoch", "0x10", "1,000", "1"]
OTHER_CELLS += ["2024-02-31", "2024-03-05 24:00:00", "2:30 PM", "9:30.5", "2024-3-5", "-0", "+1"]
OTHER_CELLS += ["now", "today", "2024-03", "2024", "1kg5", "-$5", "$ 5", "5$"]


def _with_digits_from(zero):
    """Return a fault that replaces the ASCII digits with those of the script that has this zero."""
    return lambda text, _: text.translate({ord("0") + i: ord(zero) + i for i in range(10)})


def _inserted(text, chance):
    """Insert a space or an invisible character at a random position in the text."""
    position = chance.randint(0, len(text))
    return text[:position] + chance.choice(PADDING) + text[position:]


FAULTS = [
    lambda text, chance: text + chance.choice(PADDING),
    lambda text, chance: chance.choice(PADDING) + text,
    lambda text, chance: text.replace(" ", chance.choice([*PADDING, "T"])),
    lambda text, chance: text + chance.choice(ENDINGS),
    lambda text, chance: "".join(chance.choice([c.lower(), c.upper()]) for c in text),
    lambda text, _: text.upper(),
    lambda text, _: text.casefold(),
    lambda text, _: unicodedata.normalize("NFD", text),
    lambda text, _: unicodedata.normalize("NFKC", text),
    lambda text, _: text.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)}),
    lambda text, _: text.replace("fi", "ﬁ").replace("ss", "ß").replace("i", "İ"),
    lambda text, _: text.replace(" 0", " ").removesuffix(":00").removesuffix("0"),
    lambda text, _: text.replace("\u0e38\u0e49", "\u0e49\u0e38"),
    _with_digits_from("۰"),
    _with_digits_from("०"),
    _inserted,
]


def case(kind, seed, count):
    """Return a model with a leaf for each value of one column, and messy cells to classify."""
    values = COLUMNS[kind]
    classes = [f"k{i}" for i in range(len(values))]
    model = id3.ID3Classifier().fit({"x": values * 3}, classes * 3)
    chance = random.Random(f"{kind} {seed}")
    clean = [str(value) for value in values if value is not None]
    cells = []
    for _ in range(count):
        cell = chance.choice(clean if chance.random() < 0.75 else OTHER_CELLS)
        for fault in chance.sample(FAULTS, chance.randint(1, 2)):
            cell = fault(cell, chance)
        cells.append(cell)
    return model, cells


def segment_of(model, cell):
    """Return the segment that `predict` finds, None if the row stops early, or "error"."""
    try:
        (node,) = model.apply([{"x": cell}])
    except ValueError:
        return "error"
    return model.fitted_model().tree.segment[node] or None
