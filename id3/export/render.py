"""DOT to SVG, PNG or PDF, by the Graphviz that comes inside pygraphviz."""

import os
import re
import sys
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import graphviz

from id3.export.labels import INK
from id3.support.errors import InputError, build_message, quote, quote_list
from id3.support.safe_write import PathLike, write_bytes

FORMATS = ("svg", "png", "pdf", "dot")
DEBIAN_PACKAGES = "libx11-6 libxext6 libxrender1 libglib2.0-0 libexpat1 fonts-dejavu-core"
_FONTS_BY_LETTER = {  # a pattern for the letter's name in Unicode, and the font's Debian package
    "CJK|IDEOGRAPHIC|HIRAGANA|KATAKANA|HANGUL|BOPOMOFO|FULLWIDTH|HALFWIDTH": "fonts-noto-cjk",
    "LATIN|GREEK|CYRILLIC": "fonts-dejavu-core",
    ".*(LETTER|CHARACTER|SYLLAB|VOWEL|DIGIT)": "fonts-noto-core",
    "": "fonts-symbola",
}
_NO_LETTERS = ("\u0378", "\U00050000")  # unassigned, so no font has them
_LARGEST_BITMAP = 32_767  # pixels a side; Graphviz shrinks anything larger
_MOST_PIXELS = 60_000_000
_SHARP_DPI, _LEGIBLE_DPI = 144, 72
_graphviz_lock = threading.Lock()  # Graphviz keeps global state


class TooLargeForBitmap(InputError):
    pass


class Picture(graphviz.Digraph):
    """A graphviz graph that draws itself with no `dot` program."""

    @classmethod
    def blank(cls, name: str, font: str | None, **layout: str) -> Self:
        """One whose nodes are only their labels, and whose own label stands at the top."""
        text = {"fontname": font_list(font), "fontcolor": INK}
        graph = text | layout | {"pad": "0.2", "labelloc": "t"}
        return cls(name, graph_attr=graph, node_attr=text | {"shape": "plain"})

    def pipe(
        self, format: str | None = None, *_: Any, encoding: str | None = None, **__: Any
    ) -> Any:
        image = render(self.source, format or self.format, self.graph_attr.get("layout", "dot"))
        return image.decode(encoding) if encoding else image

    def render(
        self,
        filename: Any = None,
        directory: Any = None,
        view: bool = False,
        *,
        format: str | None = None,
        outfile: Any = None,
        quiet_view: bool = False,
        **_: Any,
    ) -> str:
        """Save the picture and return its path. With `view`, also open it in a viewer."""
        stem = Path(directory or self.directory, filename or self.filename)
        path = Path(outfile or f"{stem}.{format or self.format}")
        write_bytes(path, self.pipe(path.suffix[1:]))
        if view or quiet_view:
            graphviz.view(path, quiet=quiet_view)
        return str(path)

    def write(self, path: PathLike) -> None:
        """Save it as SVG, PNG, PDF or DOT, by the file's ending."""
        ending = image_format(path)
        write_bytes(path, self.source.encode() if ending == "dot" else self.pipe(ending))


def image_format(path: PathLike) -> str:
    ending = Path(path).suffix.lower()[1:].replace("gv", "dot")
    if ending not in FORMATS:
        raise InputError(f"Cannot draw {quote(path)}. End the name with .svg, .png, .pdf or .dot.")
    return ending


def font_list(font: str | None) -> str:
    """Graphviz's fontname: the font asked for, and what to fall back on."""
    if font and not re.fullmatch(r"[\w ,.+-]+", font):
        suggestion = "{} is not a font's name. Give one as in {font}."
        raise InputError(build_message(suggestion, quote(font), font="Noto Sans"))
    if sys.platform == "darwin":  # Quartz would take a list for one name
        return (font or "Verdana").split(",")[0]
    return f"{font or 'DejaVu Sans,Verdana'},sans-serif"


def render(dot: str, image_format: str, layout: str = "dot") -> bytes:
    """The image. With the layout "nop2", everything stays where the DOT puts it."""
    try:
        from pygraphviz import AGraph
    except ImportError as error:
        raise InputError(
            f"Drawing needs system libraries that this machine lacks ({error}). On Debian or "
            f"Ubuntu: apt-get install {DEBIAN_PACKAGES}. A .dot file needs none of them."
        ) from None
    with _graphviz_lock, _silenced_stderr():
        graph = AGraph(string=dot)
        if image_format in ("png", "pdf") and sys.platform == "linux":
            _check_letters(AGraph(), {"a", *re.findall(r"[^\x00-\x7f]", dot)})
        if image_format == "png":
            placed = AGraph(string=graph.draw(format="dot", prog=layout).decode())
            _, _, width, height = map(float, placed.graph_attr["bb"].split(","))
            graph = AGraph(string=dot)
            graph.graph_attr["dpi"] = _dpi(width / 72 + 1, height / 72 + 1)
        return graph.draw(format=image_format, prog=layout)


def _check_letters(probe: Any, letters: set[str]) -> None:
    """A letter that no font has is drawn as a box, which has a size of its own: measure them."""
    probed = [*_NO_LETTERS, *sorted(letters.difference(_NO_LETTERS))]
    for number, letter in enumerate(probed):
        probe.add_node(number, label=letter, shape="plain", fontsize=400, fontname=font_list(None))
    lines = probe.draw(format="plain", prog="dot").decode().split("\n")
    sizes = [line.split()[4:6] for line in lines if line.startswith("node ")]
    lacking = [letter for letter, size in zip(probed, sizes) if size in sizes[:2]][2:]
    if lacking:
        packages = {
            next(font for start, font in _FONTS_BY_LETTER.items() if re.match(start, name))
            for name in (unicodedata.name(letter, "") for letter in lacking)
        }
        raise InputError(
            f"No installed font has {quote_list(lacking)}. On Debian or Ubuntu: apt-get install "
            f"{' '.join(sorted(packages))}. Or draw an .svg, which uses its viewer's fonts."
        )


def _dpi(inches_wide: float, inches_high: float) -> int:
    fits = _LARGEST_BITMAP / max(inches_wide, inches_high)
    dpi = int(min(_SHARP_DPI, fits, (_MOST_PIXELS / inches_wide / inches_high) ** 0.5))
    if dpi < _LEGIBLE_DPI:
        raise TooLargeForBitmap("The picture is too large for a PNG. Draw it as SVG or PDF.")
    return dpi


@contextmanager
def _silenced_stderr() -> Iterator[None]:
    """Fontconfig complains about newer configuration files straight to the descriptor."""
    sys.stderr.flush()
    original = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        os.dup2(original, 2)
        os.close(original)
