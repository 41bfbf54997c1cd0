"""A short document with formulas, and its form as text, Markdown, LaTeX and HTML.

Users' text appears only in plain strings, never in a formula, so each form has one place to
escape it.
"""

import html
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from id3.export.latex_characters import escape_latex, needs_definition, with_accent_commands
from id3.support.display import escape_unprintable
from id3.support.errors import Message, SuggestionFormatter, format_message


class Fraction(NamedTuple):
    top: "Term"
    bottom: "Term"


class Squared(NamedTuple):
    terms: Sequence["Term"]


Term = str | Fraction | Squared  # a string is a number, a sign, a word, or "log2"


class Formula(NamedTuple):
    terms: Sequence[Term]


class Heading(NamedTuple):
    text: str
    level: int


class Line(NamedTuple):
    parts: Sequence[str | Formula]
    is_item: bool = False


class Table(NamedTuple):
    """The first row is the header. Columns hold figures, set to the right, unless named as text."""

    rows: Sequence[Sequence[str]]
    text_columns: Sequence[int] = (0,)

    def is_figures(self) -> list[bool]:
        return [column not in self.text_columns for column in range(len(self.rows[0]))]


Block = Heading | Line | Table


class Printable(ABC):
    """A result that prints as text, and that a notebook shows as tables."""

    @abstractmethod
    def blocks(self) -> Iterable[Block]: ...

    def __repr__(self) -> str:
        return to_text(self.blocks())

    def _repr_markdown_(self) -> str:
        return to_markdown(self.blocks())


def with_suggestions_formatted(
    blocks: Iterable[Block], spelling: SuggestionFormatter
) -> Iterator[Block]:
    """The document with its Messages in one front end's words."""
    for block in blocks:
        if isinstance(block, Line):
            parts = [
                format_message(p, spelling) if isinstance(p, Message) else p for p in block.parts
            ]
            yield block._replace(parts=parts)
        elif isinstance(block, Table):
            yield block._replace(
                rows=[[format_message(c, spelling) for c in row] for row in block.rows]
            )
        else:
            yield block


def to_text(blocks: Iterable[Block]) -> str:
    text = "\n".join(map(_plain_block, blocks))
    return re.sub("\n{3,}", "\n\n", text).strip("\n") + "\n"


def _plain_block(block: Block) -> str:
    if isinstance(block, Table):
        return "\n".join(["", *aligned(block), ""])
    if isinstance(block, Heading):
        text = escape_unprintable(block.text)
        rule = "=" * min(_width(text), 80)
        return f"\n{text}\n{rule}" if block.level == 1 else f"\n{text}"
    text = _join(block, escape_unprintable, _plain_formula)
    return f"  {text}" if block.is_item else text


def aligned(table: Table) -> list[str]:
    rows = [list(map(escape_unprintable, row)) for row in table.rows]
    widths = [max(map(_width, column)) for column in zip(*rows)]
    figures = table.is_figures()

    def pad(cell: str, width: int, to_right: bool) -> str:
        space = " " * (width - _width(cell))
        return space + cell if to_right else cell + space

    return ["  ".join(map(pad, row, widths, figures)).rstrip() for row in rows]


def to_markdown(blocks: Iterable[Block]) -> str:
    text = ""
    after_item = False
    for block in blocks:
        is_item = isinstance(block, Line) and block.is_item
        if isinstance(block, Heading):
            part = f"{'#' * (block.level + 1)} {_escape_markdown(block.text)}"
        elif isinstance(block, Table):
            rows = [list(map(_escape_markdown, row)) for row in block.rows]
            rows.insert(1, ["---:" if right else ":---" for right in block.is_figures()])
            part = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        else:
            part = _join(block, _escape_markdown, _tex_formula)
            part = re.sub(r"^(\d+(?=[.)] )|(?=[-+=]))", r"\1\\", part)  # or it would start a list
            if is_item:
                part = f"- {part}"
        text += ("\n" if is_item and after_item else "\n\n") + part
        after_item = is_item
    return text.lstrip() + "\n"


_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,iftex,longtable}
\ifPDFTeX
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
%(stand_ins)s\else
  \usepackage{fontspec}
%(fonts)s\fi
\setlength{\parindent}{0pt}
\setlength{\parskip}{6pt}
\raggedright
\begin{document}
"""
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


def to_latex(blocks: Iterable[Block]) -> str:
    """Return a whole LaTeX document. If it needs XeLaTeX rather than pdfLaTeX, it says so."""
    body = "\n\n".join(map(_latex_block, blocks))
    return f"{_preamble_for(body)}\n{body}\n\n\\end{{document}}\n"


def _latex_block(block: Block) -> str:
    if isinstance(block, Heading):
        return rf"\{'sub' * (block.level - 1)}section*{{{escape_latex(block.text)}}}"
    if isinstance(block, Table):
        columns = "".join("r" if right else "l" for right in block.is_figures())
        header, *rows = (" & ".join(map(escape_latex, row)) + r" \\" for row in block.rows)
        begin = rf"\begin{{longtable}}[l]{{{columns}}}"
        return "\n".join([begin, header + r" \hline", *rows, r"\end{longtable}"])
    line = _join(block, escape_latex, lambda f: _tex_formula(f).replace(r"\frac", r"\dfrac"))
    return r"\hangindent=3em\hspace*{1.5em}" + line if block.is_item else line


def _preamble_for(body: str) -> str:
    """Return the start of the document, with what its characters need."""
    foreign = sorted({letter for letter in body if letter > "\xff"})
    fonts: Sequence[str] = ()
    if foreign:
        is_wide = any(_width(letter) == 2 for letter in foreign)
        fonts = _CJK_FONTS if is_wide else _OTHER_FONTS
    commands = {
        letter: with_accent_commands(letter) for letter in filter(needs_definition, foreign)
    }
    stand_ins = []
    for letter, command in commands.items():
        code = f"{ord(letter):04X}"
        printed = command or f"[U+{code}]"
        stand_ins.append(f"  \\DeclareUnicodeCharacter{{{code}}}{{{{{printed}}}}}\n")
    preamble = _PREAMBLE % {
        "stand_ins": "".join(stand_ins),
        "fonts": "".join(f"  \\IfFontExistsTF{{{f}}}{{\\setmainfont{{{f}}}}}{{}}\n" for f in fonts),
    }
    if all(commands.values()):
        return preamble
    return _XELATEX_COMMENT + preamble + _XELATEX_NOTE


def to_html(blocks: Iterable[Block]) -> str:
    """A fragment with MathML, which browsers typeset without scripts or fonts to fetch."""
    return "\n".join(map(_html_block, blocks))


def _html_block(block: Block) -> str:
    """It carries its form as text, for a page to put on the clipboard."""
    text = f'data-text="{html.escape(_plain_block(block))}"'
    if isinstance(block, Heading):
        tag = f"h{block.level + 2}"
        return f"<{tag} {text}>{_escape_html(block.text)}</{tag}>"
    if isinstance(block, Table):
        looks = [" class=figure" if right else "" for right in block.is_figures()]

        def line(row: Sequence[str], tag: str) -> str:
            return "".join(f"<{tag}{look}>{_escape_html(cell)}" for cell, look in zip(row, looks))

        lines = [line(block.rows[0], "th"), *(line(row, "td") for row in block.rows[1:])]
        return f"<div class=scroll {text}><table><tr>{'<tr>'.join(lines)}</table></div>"
    look = " class=item" if block.is_item else ""
    return f"<p{look} {text}>{_join(block, _escape_html, _mathml)}</p>"


_SIGNS = ("=", "+", "-")
RENDERERS = {"text": to_text, "markdown": to_markdown, "latex": to_latex}


def _join(line: Line, text: Callable[[str], str], formula: Callable[[Formula], str]) -> str:
    return "".join(text(part) if isinstance(part, str) else formula(part) for part in line.parts)


def _width(text: str) -> int:
    """Columns on a terminal."""
    if text.isascii() or max(text) < "\u0300":  # Latin letters, before the combining accents
        return len(text)
    from wcwidth import wcswidth  # its tables take a while to load

    return wcswidth(text)


def _plain_formula(formula: Formula) -> str:
    def spell(term: Term) -> str:
        if isinstance(term, Fraction):
            return f"({spell(term.top)}/{spell(term.bottom)})"
        if isinstance(term, Squared):
            base = " ".join(map(spell, term.terms))
            return f"({base})²" if term.terms[1:] else f"{base}²"
        return term

    return " ".join(map(spell, formula.terms)).replace("log2 (", "log2(").replace("= - ", "= -")


def _tex_formula(formula: Formula) -> str:
    def spell(term: Term) -> str:
        if isinstance(term, Fraction):
            return rf"\frac{{{spell(term.top)}}}{{{spell(term.bottom)}}}"
        if isinstance(term, Squared):
            return rf"\left({' '.join(map(spell, term.terms))}\right)^2"
        if term in ("log2", "×", "…"):
            return {"log2": r"\log_2", "×": r"\times", "…": r"\cdots"}[term]
        return (
            rf"\text{{{term}}}" if term[0].isalpha() and term != "H" else term.replace(",", "{,}")
        )

    return f"${' '.join(map(spell, formula.terms))}$"


def _mathml(formula: Formula) -> str:
    def spell(term: Term) -> str:
        if isinstance(term, Fraction):
            return f"<mfrac>{spell(term.top)}{spell(term.bottom)}</mfrac>"
        if isinstance(term, Squared):
            base = "".join(map(spell, ["(", *term.terms, ")"]))
            return f"<msup><mrow>{base}</mrow><mn>2</mn></msup>"
        if term == "log2":
            return "<msub class=log><mi>log</mi><mn>2</mn></msub>"
        if term in _SIGNS:
            return f"<mo form=infix>{term.replace('-', '−')}</mo>"
        if term[0].isalpha():
            return f"<mi>{term.replace('-', '−')}</mi>"
        tag = "mn" if term[-1].isdigit() else "mo"
        return f"<{tag}>{term.replace('-', '−')}</{tag}>"

    # Browsers do not break a formula, so it is cut at each sign.
    cut = "</math><wbr><math>"
    parts = (spell(term) + cut if term in _SIGNS else spell(term) for term in formula.terms)
    return f"<math>{''.join(parts)}</math>"


def _escape_html(text: str) -> str:
    return html.escape(escape_unprintable(text))


def _escape_markdown(text: str) -> str:
    text = html.escape(escape_unprintable(text), quote=False).replace("\\", "&#92;")
    # Notebooks look for maths in the finished page, but never across elements.
    text = re.sub(r"[`*_\[\]|~!]|(?<!&)#|:(?=//)", r"\\\g<0>", text)
    return re.sub(r"\$|&#92;", r"<span>\g<0></span>", text)
