import re
import struct

import pytest

import id3
from id3.export.colours import class_colour
from id3.support.display import show
from tests.helpers import AWKWARD, DATASETS, svg_texts


def texts(model, *example, **options):
    return svg_texts(id3.export_graphviz(model, *example, **options).pipe("svg"))


def test_tennis(tennis):
    assert {"Play", "Sunny", "entropy 0.940 · gain 0.247", "9 Yes · 5 No", "4 Yes"} <= set(
        texts(tennis)
    )


@pytest.mark.parametrize("text", AWKWARD)
def test_text_is_drawn_as_typed(text):
    model = id3.ID3Classifier().fit({text: [text, "other"]}, [text, "b"])
    assert texts(model).count(show(text)) == 4  # the legend, the test, the edge and the leaf


def test_an_examples_path_is_highlighted(tennis):
    source = id3.export_graphviz(
        tennis, {"Outlook": "Rain", "Humidity": "High", "Wind": "Weak"}
    ).source
    assert re.findall(r'color="#111111".* id="(.*?)"', source) == [
        "node-0",
        "node-2",
        "edge-2",
        "node-5",
        "edge-5",
    ]


def test_a_path_is_never_folded():
    X, y = id3.read_table(DATASETS / "tic-tac-toe.csv")
    model = id3.ID3Classifier().fit(X, y)
    for row in range(0, len(X), 100):
        source = id3.export_graphviz(model, X.iloc[row], max_depth=1).source
        assert f'id="node-{model.apply(X.iloc[[row]])[0]}"' in source


def test_sibling_leaves_of_one_class_share_an_edge():
    model = id3.ID3Classifier().fit({"v": [*"abcd"]}, [*"ppqp"])
    assert id3.export_graphviz(model).source.count("->") == 2
    assert {*"abcd", "3 p"} <= set(texts(model))


@pytest.mark.parametrize("options", [{}, {"max_depth": 3}, {"max_leaves": 5000}])
def test_a_wide_tree_stays_a_readable_png(options, tmp_path):
    X = [[f"a rather long value {i}", side] for i in range(400) for side in "lr"]
    y = [f"k{(i // 2 + i % 2) % 40}" for i in range(800)]
    model = id3.ID3Classifier().fit(X, y)
    id3.draw(model, tmp_path / "tree.png", **options)
    width, height = struct.unpack(">II", (tmp_path / "tree.png").read_bytes()[16:24])
    assert width < 32_767
    assert height > 300
    assert "392 more values" in texts(model)


def test_every_class_has_its_own_colour():
    assert len({class_colour(rank) for rank in range(200)}) == 200


def test_font(tennis):
    assert b'font-family="Noto Serif,' in id3.export_graphviz(tennis, font="Noto Serif").pipe("svg")


def test_a_notebook_shows_the_picture(tennis, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    for shown in tennis, id3.export_graphviz(tennis):
        assert "Outlook" in shown._repr_mimebundle_()["image/svg+xml"]
    assert not hasattr(tennis, "_repr_html_")
    assert "ID3Classifier" in id3.ID3Classifier()._repr_html_()
    assert id3.export_graphviz(tennis).render(tmp_path / "t", format="png") == str(
        tmp_path / "t.png"
    )
