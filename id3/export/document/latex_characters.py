"""Escape text for LaTeX, and build accented letters that pdfLaTeX lacks."""

import unicodedata

from id3.support.display import escape_unprintable

LAST_LATIN_1_CHARACTER = "\xff"

# The LaTeX for each character that is special, or that not every engine can print directly.
_REPLACEMENTS = {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "…": r"\ldots{}",
    "‐": "{-}",
    "‑": "{-}",
    "‒": "{--}",
    "–": "{--}",
    "—": "{---}",
    "―": "{---}",
    "‘": "{`}",
    "’": "{'}",
    "‚": r"\quotesinglbase{}",
    "“": "{``}",
    "”": "{''}",
    "„": r"\quotedblbase{}",
    "‹": r"\guilsinglleft{}",
    "›": r"\guilsinglright{}",
    "•": r"\textbullet{}",
    "‰": r"\textperthousand{}",
    "™": r"\texttrademark{}",
    "№": r"\textnumero{}",
    "≤": r"\ensuremath{\leq}",
    "≥": r"\ensuremath{\geq}",
    "≠": r"\ensuremath{\neq}",
    "≈": r"\ensuremath{\approx}",
    "−": r"\ensuremath{-}",
    "∞": r"\ensuremath{\infty}",
    "→": r"\ensuremath{\rightarrow}",
    "←": r"\ensuremath{\leftarrow}",
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: "{" + sign + "}" for sign in "[]*<>-,'"},  # Braces stop ligatures and arguments.
}
# Beyond Latin-1, these characters are in the T1 font encoding, so pdfLaTeX can print them.
_T1_CHARACTERS = "ĂăĄąĆćČčĎďĐđĘęĚěĞğİıĲĳĹĺĽľŁłŃńŇňŊŋŐőŒœŔŕŘřŚśŞşŠšŢţŤťŮůŰűŸŹźŻżŽž€"
# The LaTeX command for each of Unicode's combining accents.
_ACCENTS_ABOVE = {
    "\u0300": r"\`",
    "\u0301": r"\'",
    "\u0302": r"\^",
    "\u0303": r"\~",
    "\u0304": r"\=",
    "\u0306": r"\u",
    "\u0307": r"\.",
    "\u0308": r"\"",
    "\u030a": r"\r",
    "\u030b": r"\H",
    "\u030c": r"\v",
}
_ACCENTS_BELOW = {
    "\u0323": r"\d",
    "\u0326": r"\textcommabelow",
    "\u0327": r"\c",
    "\u0328": r"\k",
    "\u0331": r"\b",
}


def escape_latex(text: str) -> str:
    """Escape text so that LaTeX prints it unchanged and treats none of it as a command."""
    composed = unicodedata.normalize("NFC", escape_unprintable(text))
    return "".join(_REPLACEMENTS.get(character, character) for character in composed)


def needs_definition(character: str) -> bool:
    """Return whether pdfLaTeX must be told how to print a character."""
    return character > LAST_LATIN_1_CHARACTER and character not in _T1_CHARACTERS


def with_accent_commands(letter: str) -> str | None:
    r"""Return LaTeX commands that print an accented Latin letter, or None if there are none.

    >>> print(with_accent_commands("ā"))
    \={a}
    """
    base, *accents = list(unicodedata.normalize("NFD", letter))
    commands = _ACCENTS_ABOVE | _ACCENTS_BELOW
    above = [accent for accent in accents if accent in _ACCENTS_ABOVE]
    if not base.isascii() or not base.isalpha() or len(above) > 1:
        return None
    if not all(accent in commands for accent in accents):
        return None
    latex = base
    if above and base in "ij":  # The commands \i and \j print these letters without their dots.
        latex = f"\\{base}"
    below = [accent for accent in accents if accent in _ACCENTS_BELOW]
    for accent in above + below:
        latex = f"{commands[accent]}{{{latex}}}"
    return latex
