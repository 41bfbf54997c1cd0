"""Tests that compile the step-by-step calculations with pdfLaTeX and XeLaTeX."""

import subprocess

import pytest

import id3
from id3.export.document import Line, to_latex
from tests.helpers import AWKWARD, DATASETS


def typeset(engine, source, folder):
    """Compile LaTeX source, and return the text of the PDF."""
    (folder / "steps.tex").write_text(source, encoding="utf-8")
    command = [engine, "-halt-on-error", "-interaction=nonstopmode", "steps.tex"]
    log = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    assert log.returncode == 0, log.stdout[-1500:]
    return subprocess.check_output(["pdftotext", folder / "steps.pdf", "-"], encoding="utf-8")


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
@pytest.mark.parametrize("name", ["play-tennis-de", "restaurant", "churn"])
def test_the_calculations_for_example_tables_compile(engine, name, tmp_path):
    X, y = id3.read_table(DATASETS / f"{name}.csv")
    source = id3.steps(X, y, format="latex", criterion="gain_ratio", prune=name == "churn")
    assert "wins with the highest" in typeset(engine, source, tmp_path)


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_latex_commands_in_values_are_printed_and_not_run(engine, tmp_path):
    values = [*AWKWARD, "\\input{nowhere}", "50% & more", "".join(map(chr, range(0xA1, 0x180)))]
    source = id3.steps(
        {"[a_b]": values}, [i % 2 for i in range(len(values))], format="latex", depth=0
    )
    text = typeset(engine, source, tmp_path)
    for value in "\\input{nowhere}", "50% & more", "<b>bold</b>", "%s {0} $x$", "[a_b]":
        assert value in text
    assert ("漢字" if engine == "xelatex" else "[U+6F22]") in text


def steps_for(values):
    """Return the LaTeX calculations for a one-column table with these values."""
    return id3.steps({"v": values}, [i % 2 for i in range(len(values))], format="latex", depth=0)


def test_pdflatex_prints_signs_and_accented_latin_letters(tmp_path):
    source = steps_for(["≤30", "≥40", "a—b", "“c”", "‘d’", "„e“", "Timișoara", "Māori", "Rīga"])
    text = typeset("pdflatex", source, tmp_path)
    assert "U+" not in text
    assert "XeLaTeX" not in source
    for printed in "≤", "≥", "a—b", "“c”", "‘d’", "„e“":
        assert printed in text


def test_pdflatex_can_build_every_letter_that_it_is_given_commands_for(tmp_path):
    letters = [chr(code) for code in [*range(0x100, 0x250), *range(0x1E00, 0x1F00)]]
    words = ["".join(letters[start : start + 8]) for start in range(0, len(letters), 8)]
    source = to_latex([Line([word]) for word in words])
    assert "[U+0101]" not in typeset("pdflatex", source, tmp_path)


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_another_script_asks_for_xelatex(engine, tmp_path):
    source = steps_for(["Москва", "Αθήνα"])
    assert source.startswith("% !TeX program = xelatex\n")
    text = typeset(engine, source, tmp_path)
    assert ("Compile this file with XeLaTeX" in text) == (engine == "pdflatex")
    assert ("Москва" in text) == (engine == "xelatex")
