"""The search for irregular letters, against a check of every character by itself."""

import sys
import unicodedata

from id3.export.sql.characters import irregular_letters


def test_skipping_blocks_misses_no_irregular_letter():
    expected = {}
    for character in map(chr, range(0x80, sys.maxunicode + 1)):
        simple_form = unicodedata.normalize("NFKC", character).casefold()
        if simple_form != character.lower() or character in "İΣ":
            expected[character] = simple_form
    assert irregular_letters() == expected
