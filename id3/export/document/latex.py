"""Write a document as LaTeX."""

from collections.abc import Iterable, Sequence

from id3.export.document.blocks import Block, Formula, Fraction, Heading, Squared, Table, Term
from id3.export.document.latex_characters import (
    LAST_LATIN_1_CHARACTER,
    escape_latex,
    needs_definition,
    with_accent_commands,
)
from id3.export.document.plain_text import display_width

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,iftex,longtable}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
%(definitions)s\else
  \usepackage{fontspec}
%(fonts)s\fi
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\raggedright
\begin{document}
"""
# XeLaTeX uses the last font in each list that is installed.
_CJK_FONTS = ("SimSun", "Songti SC", "Noto Serif CJK SC")
_OTHER_FONTS = ("Times New Roman", "DejaVu Serif")
_XELATEX_COMMENT = r"""% !TeX program = xelatex
% Compile this file with XeLaTeX, because pdfLaTeX cannot print some of its characters.
% If any are still missing, choose a font that has them with \setmainfont.
"""
_XELATEX_NOTE = r"""\ifPDFTeX
  \textbf{Compile this file with XeLaTeX.}
  pdfLaTeX cannot print some of its characters, so they appear as codes in square brackets.
\fi
"""
_TEX_SYMBOLS = {"log2": r"\log_2", "×": r"\times", "…": r"\cdots"}


def to_latex(blocks: Iterable[Block]) -> str:
    """Return the source of a complete LaTeX file for `blocks`, a document's headings, lines and
    tables. If pdfLaTeX cannot print some character, a comment at the top says to use XeLaTeX.
    """
    body = "\n\n".join(map(_block_as_latex, blocks))
    return f"{_preamble_for(body)}\n{body}\n\n\\end{{document}}\n"


def _block_as_latex(block: Block) -> str:
    """Return one heading, line or table as LaTeX."""
    if isinstance(block, Heading):
        command = "sub" * (block.level - 1) + "section*"
        return rf"\{command}{{{escape_latex(block.text)}}}"
    if isinstance(block, Table):
        alignments = "".join("r" if is_right else "l" for is_right in block.is_right_aligned())
        header, *rows = (" & ".join(map(escape_latex, row)) + r" \\" for row in block.rows)
        begin = rf"\begin{{longtable}}[l]{{{alignments}}}"
        return "\n".join([begin, header + r" \hline", *rows, r"\end{longtable}"])
    line = block.join_parts(escape_latex, _formula_with_large_fractions)
    return r"\hangindent=3em\hspace*{1.5em}" + line if block.is_item else line


def _preamble_for(body: str) -> str:
    """Return the start of a LaTeX file, with the fonts and definitions that its body needs."""
    characters = sorted(character for character in set(body) if character > LAST_LATIN_1_CHARACTER)
    definitions = ""
    needs_xelatex = False
    for character in filter(needs_definition, characters):
        code = f"{ord(character):04X}"
        replacement = with_accent_commands(character)
        if replacement is None:
            replacement = f"[U+{code}]"
            needs_xelatex = True
        definitions += f"  \\DeclareUnicodeCharacter{{{code}}}{{{{{replacement}}}}}\n"

    fonts = "".join(
        f"  \\IfFontExistsTF{{{font}}}{{\\setmainfont{{{font}}}}}{{}}\n"
        for font in _fonts_for(characters)
    )
    preamble = _PREAMBLE % {"definitions": definitions, "fonts": fonts}
    return _XELATEX_COMMENT + preamble + _XELATEX_NOTE if needs_xelatex else preamble


def _fonts_for(characters: Sequence[str]) -> Sequence[str]:
    """Return the names of fonts that XeLaTeX should try for some characters outside Latin-1."""
    if not characters:
        return ()
    has_wide_characters = any(display_width(character) == 2 for character in characters)
    return _CJK_FONTS if has_wide_characters else _OTHER_FONTS


def formula_as_tex(formula: Formula) -> str:
    """Return a formula in TeX notation, between dollar signs."""
    return f"${' '.join(map(_term_as_tex, formula.terms))}$"


def _formula_with_large_fractions(formula: Formula) -> str:
    """Return a formula in TeX notation, with fractions in full size so that they print clearly."""
    return formula_as_tex(formula).replace(r"\frac", r"\dfrac")


def _term_as_tex(term: Term) -> str:
    """Return one fraction, square, number, operator or word of a formula in TeX notation."""
    if isinstance(term, Fraction):
        return rf"\frac{{{_term_as_tex(term.numerator)}}}{{{_term_as_tex(term.denominator)}}}"
    if isinstance(term, Squared):
        return rf"\left({' '.join(map(_term_as_tex, term.terms))}\right)^2"
    if term in _TEX_SYMBOLS:
        return _TEX_SYMBOLS[term]
    is_word = term[0].isalpha() and term != "H"  # H is the symbol for entropy.
    if is_word:
        return rf"\text{{{term}}}"
    return term.replace(",", "{,}")  # The braces stop TeX from adding a space after the comma.
