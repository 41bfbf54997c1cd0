"""Choose the fonts for a picture, and check that they have every character in it."""

import re
import sys
import unicodedata
from typing import Any

from id3.support.errors import InputError, build_message, quote, quote_list

# Each key is a pattern for the start of a character's Unicode name. The first match is used.
_DEBIAN_FONT_PACKAGES = {
    "CJK|IDEOGRAPHIC|HIRAGANA|KATAKANA|HANGUL|BOPOMOFO|FULLWIDTH|HALFWIDTH": "fonts-noto-cjk",
    "LATIN|GREEK|CYRILLIC": "fonts-dejavu-core",
    ".*(LETTER|CHARACTER|SYLLAB|VOWEL|DIGIT)": "fonts-noto-core",
}
_DEBIAN_SYMBOL_PACKAGE = "fonts-symbola"
# No font has these unassigned code points. One has four hexadecimal digits and one has more,
# because the placeholder for a character shows its digits and so has two possible sizes.
_UNASSIGNED_CHARACTERS = ("\u0378", "\U00050000")
_MEASURING_FONT_SIZE = 400  # At this size, small differences between characters are measurable.


def font_list(font: str | None) -> str:
    """Return the value for Graphviz's `fontname` attribute, such as "Noto Sans,sans-serif". It
    names `font`, or the default if that is None, and then fallback fonts. On macOS it names only
    one font.
    """
    if font and not re.fullmatch(r"[\w ,.+-]+", font):
        message = "{} is not a valid font name. Name an installed font, as in {font}."
        raise InputError(build_message(message, quote(font), font="Noto Sans"))
    if sys.platform == "darwin":  # On macOS, Graphviz would read a list as the name of one font.
        return (font or "Verdana").split(",")[0]
    return f"{font or 'DejaVu Sans,Verdana'},sans-serif"


def check_fonts_cover(text: str, empty_graph: Any) -> None:
    """Raise InputError if the text has a character that no installed font can draw. `empty_graph`
    is a new pygraphviz graph, which is used to measure the characters.

    Such a character is drawn as a placeholder, which can be recognised by its size.
    """
    characters = {character for character in set(text) if not character.isascii()}
    characters.add("a")  # This finds a machine that has no fonts at all.
    measured = sorted(characters.difference(_UNASSIGNED_CHARACTERS))
    sizes = _measure_characters([*_UNASSIGNED_CHARACTERS, *measured], empty_graph)
    placeholder_sizes = [sizes[character] for character in _UNASSIGNED_CHARACTERS]
    undrawable = [character for character in measured if sizes[character] in placeholder_sizes]
    if undrawable:
        packages = " ".join(sorted(set(map(_debian_package_for, undrawable))))
        raise InputError(
            f"No installed font can draw {quote_list(undrawable)}. On Debian or Ubuntu, install "
            f"one with: apt-get install {packages}. You can also save the picture as an .svg "
            "file, which uses the fonts of the program that opens it."
        )


def _measure_characters(characters: list[str], empty_graph: Any) -> dict[str, list[str]]:
    """Return a dict from each character to its [width, height] in Graphviz, as two strings. The
    characters are measured by adding them as nodes to `empty_graph`, a new pygraphviz graph.
    """
    fonts = font_list(None)
    for number, character in enumerate(characters):
        empty_graph.add_node(
            number, label=character, shape="plain", fontsize=_MEASURING_FONT_SIZE, fontname=fonts
        )
    lines = empty_graph.draw(format="plain", prog="dot").decode().split("\n")
    # Each of these lines starts with "node NAME X Y WIDTH HEIGHT".
    sizes = [line.split()[4:6] for line in lines if line.startswith("node ")]
    return dict(zip(characters, sizes))


def _debian_package_for(character: str) -> str:
    """Return the name of a Debian font package that is likely to have the character."""
    unicode_name = unicodedata.name(character, "")
    for pattern, package in _DEBIAN_FONT_PACKAGES.items():
        if re.match(pattern, unicode_name):
            return package
    return _DEBIAN_SYMBOL_PACKAGE
