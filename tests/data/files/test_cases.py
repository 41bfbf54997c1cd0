"""Small inputs that break other ID3 tools. Each folder's note.txt says why it is there."""

import os
from pathlib import Path

import pytest

import id3
from tests.helpers import run_process, svg_texts

CASES = Path(__file__).parents[2] / "cases"
EXPECTED_IN_PICTURE = {
    "angle-ampersand-colon-labels": [
        "wait:band",
        "<5",
        ">=5 & <9",
        "09:30:00",
        "{x|y}",
        "<fast>",
        "R&D",
        "a::b",
        "&lt;",
    ],
    "cjk-cyrillic-labels": ["茶葉", "вода", "결과", "тёплая", "좋음"],
    "double-quote-labels": ['pipe "bore"', '3/4"', 'the "slim" one'],
    "excel-bom-crlf": ["metal", "blue"],
    "huge-picture": ["and 129 more"],
    "deep-chain": ["Dashed boxes hide 114 of the 121 leaves."],
    "na-none-as-category": ["NA", "None", "null", "N/A", "nan"],
    "single-class": ["pass"],
}
EXPECTED_OUTPUT = {
    "blank-class-label": "Skipped 2 rows with no class",
    "id-column": "as an identifier",
    "unseen-value": "given the most common class",
    "gain-rounding": " 0.000 ",
    "single-class": "entropy 0.000",
    "deep-chain": "depth 120",
}


@pytest.mark.filterwarnings("ignore:.*an identifier")
@pytest.mark.parametrize("case", sorted(CASES.iterdir()), ids=lambda path: path.name)
def test_awkward_table_is_fitted_drawn_and_predicted(case, cli):
    expected = (case / "expected.txt").read_text(encoding="utf-8").splitlines()
    results = [
        cli("fit", case / "train.csv", "-o", "model.json", "--image", "tree.svg"),
        cli("gain", case / "train.csv"),
        cli("predict", "model.json", case / "new.csv"),
    ]
    assert results[-1].predictions() == expected
    output = "".join(result.out + result.err for result in results)
    assert EXPECTED_OUTPUT.get(case.name, "") in output
    assert "-0.0" not in output
    assert set(EXPECTED_IN_PICTURE.get(case.name, [])) <= set(
        svg_texts(Path("tree.svg").read_bytes())
    )

    model = id3.ID3Classifier().fit(*id3.read_table(case / "train.csv"))
    assert list(map(str, model.predict(id3.read_examples(case / "new.csv", model)))) == expected


@pytest.mark.parametrize(
    ("ending", "start"),
    [
        ("png", b"\x89PNG"),
        pytest.param("pdf", b"%PDF", marks=pytest.mark.slow),
        pytest.param("dot", b"digraph", marks=pytest.mark.slow),
    ],
)
def test_drawing_needs_no_dot_program_and_prints_no_warnings(ending, start, tmp_path):
    table, image = CASES / "dot-not-installed" / "train.csv", tmp_path / f"tree.{ending}"
    target = table.read_text().splitlines()[0].split(",")[-1]
    result = run_process(
        "fit", table, "--target", target, "--image", image, env=os.environ | {"PATH": ""}
    )
    assert (result.returncode, result.stderr) == (0, b"")
    assert image.read_bytes().startswith(start)
