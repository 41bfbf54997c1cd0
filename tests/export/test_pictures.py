"""Tests of the pictures of a tree."""

import os
import re
import shutil
import struct
import sys
from itertools import pairwise, product
from pathlib import Path
from xml.etree import ElementTree

import pytest

import id3
from id3.export.collapsing import collapse_tree
from id3.export.drawing.colours import class_colour
from id3.export.graphviz import build_picture
from id3.export.render import Picture, TooLargeForBitmap
from id3.export.text import text_for_a_screen
from id3.support.display import show
from tests.helpers import AWKWARD, DATASETS, TENNIS, chain, run_process, svg_texts


def texts(model, *example, **options):
    """Draw the tree as an SVG, and return the lines of text in it."""
    return svg_texts(id3.export_graphviz(model, *example, **options).pipe("svg"))


def test_the_tennis_picture_shows_entropy_gain_and_counts(tennis):
    assert {"Play", "Sunny", "entropy 0.940 · gain 0.247", "9 Yes · 5 No", "4 Yes"} <= set(
        texts(tennis)
    )


@pytest.mark.parametrize("text", AWKWARD)
def test_special_characters_are_drawn_unchanged(text):
    model = id3.ID3Classifier().fit({text: [text, "other"]}, [text, "b"])
    assert texts(model).count(show(text)) == 4  # the legend, the test, the edge and the leaf


def test_an_examples_path_is_highlighted(tennis):
    source = id3.export_graphviz(
        tennis, {"Outlook": "Rain", "Humidity": "High", "Wind": "Weak"}
    ).source
    lit = re.findall(r'"#111111".* id="(.*?)"', source)
    assert lit == ["node-0", "node-2", "edge-2", "node-5", "edge-5"]


def test_a_misspelled_value_in_the_example_gives_one_warning(tennis, tmp_path):
    example = {"Outlook": "Rainy", "Humidity": "High", "Wind": "Weak"}
    with pytest.warns(UserWarning, match="Did you mean 'Rain'") as caught:
        id3.draw(tennis, tmp_path / "tree.svg", example)
    assert len(caught) == 1
    caption = (
        "The example is classified as Yes. It stops at Outlook, which has no branch for its value."
    )
    assert caption in svg_texts((tmp_path / "tree.svg").read_bytes())


def test_a_second_attempt_at_a_png_does_not_repeat_the_warning(tennis, tmp_path, monkeypatch):
    attempts = []

    def write(picture, path):
        attempts.append(path)
        if len(attempts) == 1:
            raise TooLargeForBitmap("The picture is too large.")

    monkeypatch.setattr(Picture, "write", write)
    example = {"Outlook": "Rainy", "Humidity": "High", "Wind": "Weak"}
    with pytest.warns(UserWarning, match="Rainy") as caught:
        id3.draw(tennis, tmp_path / "tree.png", example)
    assert (len(attempts), len(caught)) == (2, 1)


def test_a_highlighted_path_is_never_collapsed():
    X, y = id3.read_table(DATASETS / "tic-tac-toe.csv")
    model = id3.ID3Classifier().fit(X, y)
    for row in range(0, len(X), 100):
        source = id3.export_graphviz(model, X.iloc[row], max_depth=1).source
        assert f'id="node-{model.apply(X.iloc[[row]])[0]}"' in source


def test_similar_sibling_leaves_share_one_box():
    model = id3.ID3Classifier().fit({"v": [*"abcd"]}, [*"ppqp"])
    assert id3.export_graphviz(model).source.count("->") == 2
    assert {*"abcd", "3 p"} <= set(texts(model))


@pytest.mark.parametrize(
    "options",
    [
        {},
        *(
            pytest.param(o, marks=pytest.mark.slow)
            for o in ({"max_depth": 3}, {"max_leaves": 5000})
        ),
    ],
)
def test_a_wide_tree_stays_a_readable_png(options, tmp_path):
    X = [[f"a rather long value {i}", side] for i in range(400) for side in "lr"]
    y = [f"k{(i // 2 + i % 2) % 40}" for i in range(800)]
    model = id3.ID3Classifier(categorical_features=[0]).fit(X, y)
    id3.draw(model, tmp_path / "tree.png", **options)
    width, height = struct.unpack(">II", (tmp_path / "tree.png").read_bytes()[16:24])
    assert width < 32_767
    assert height > 300
    assert "392 more values" in texts(model)


def test_every_class_has_its_own_colour():
    assert len({class_colour(rank) for rank in range(200)}) == 200


def test_the_chosen_font_is_used(tennis):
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


def rates_model(rates, classes=("no", "yes"), **options):
    """Fit a tree on 200 rows per value, of which `rates[value]` have the second class."""
    X = {"v": [value for value in rates for _ in range(200)]}
    y = [classes[row < hits] for hits in rates.values() for row in range(200)]
    return id3.ID3Classifier(**options).fit(X, y)


def test_leaves_with_different_rates_are_not_merged():
    model = rates_model({"a": 5, "b": 80, "c": 5, "d": 1})
    assert id3.export_graphviz(model).source.count("->") == 3
    drawn = texts(model, plain=True)
    assert {"a, c", "2.5% yes", "400 rows (50%)", "40% yes", "0.5% yes"} <= set(drawn)
    assert {"segments 1, 3", "segment 2", "segment 4"} <= set(drawn)
    assert "entropy" not in "".join(drawn)


def lightness(picture, node):
    """Return the sum of the red, green and blue of a node's background colour."""
    fills = re.findall(r'BGCOLOR="#(\w+)"', re.search(rf"\n\t{node} \[.*", picture.source)[0])
    return sum(bytes.fromhex(fills[1]))  # the first is the border


def test_a_rare_class_is_shaded_by_its_rate():
    picture = id3.export_graphviz(rates_model({"a": 2, "b": 20, "c": 60}), plain=True)
    safe, risky, riskiest = (lightness(picture, node) for node in (1, 2, 3))
    assert safe - risky > 40
    assert risky - riskiest > 40


@pytest.mark.parametrize("plain", [[], ["--plain"]])
def test_the_positive_class_decides_the_rates_and_shades(plain, cli):
    model = rates_model({"a": 20, "b": 100, "c": 140})
    id3.save(model, "m.json")
    cli("draw", "m.json", "-o", "t.svg", "--positive", "no", *plain)
    expected = model.fitted_model().expected(0)[1]
    assert {"90% no", f"expect {expected:.0%}"} <= set(svg_texts(Path("t.svg").read_bytes()))
    picture = id3.export_graphviz(model, positive="no", plain=bool(plain))
    assert lightness(picture, 1) < lightness(picture, 2) < lightness(picture, 3)
    assert "--positive" in cli("draw", "m.json", "-o", "t.svg", "--positive", "x", status=2).err


def test_a_plain_picture_shows_expected_rates_only_if_they_differ_from_training(tennis):
    assert sum(text.startswith("expect ") for text in texts(tennis, plain=True)) == 5
    assert "expect" not in "".join(texts(rates_model({"a": 5, "b": 180}), plain=True))


@pytest.mark.filterwarnings("ignore:The weights are whole numbers")
def test_a_percentage_is_never_rounded_to_0_or_100():
    model = id3.ID3Classifier().fit({"v": [*"aab"]}, [*"nyy"], sample_weight=[5000, 1, 1])
    assert {"0.02% y", "5,001 rows (99.98%)", "1 row (0.02%)"} <= set(texts(model, plain=True))


@pytest.mark.parametrize("names", [("כן", "לא"), ("نعم", "لا")])
def test_right_to_left_names_have_their_own_lines(names):
    model = rates_model({"a": 5, "b": 180}, names)
    assert {f"215 {names[0]}", f"185 {names[1]}"} <= set(texts(model))
    assert f"46% {names[1]}" in texts(model, plain=True)
    assert f"215 {names[0]}<br/>185 {names[1]}" in id3.export_mermaid(model)


@pytest.mark.parametrize("most", [4, 6, 16])
def test_a_collapsed_picture_shows_a_leaf_within_its_limit(most):
    X = list(product("abcde", repeat=3))
    model = id3.ID3Classifier().fit(X, [sum(map(ord, row)) % 2 for row in X]).fitted_model()
    bottom_boxes = [
        box for box, _, _ in collapse_tree(model, None, most, True).walk() if not box.children
    ]
    assert len(bottom_boxes) <= most
    assert any(box.is_leaf for box in bottom_boxes)
    assert (
        sum(model.tree.leaves_below[box.nodes].sum() for box in bottom_boxes) == model.tree.n_leaves
    )


def test_forced_nodes_are_marked_as_chosen_by_hand(tennis):
    model = tennis.fitted_model()
    assert build_picture(model, collapse_tree(model), by_hand={0, 2}).source.count("by hand") == 2


def test_mermaid_finds_no_statement_in_a_label():
    words = ["wind direction TB", "direction  LR", "    indented"]
    chart = id3.export_mermaid(id3.ID3Classifier().fit({"direction RL": words}, words))
    assert not re.search(r'direction\s|" {4}', chart)
    assert "wind direction#32;TB" in chart


@pytest.mark.parametrize("mark", ["$$", "fa:fa-car", "\\n"])
def test_mermaid_finds_no_formula_icon_or_line_break_in_a_label(mark):
    chart = id3.export_mermaid(id3.ID3Classifier().fit({"v": [f"{mark}x{mark}", "b"]}, [*"pq"]))
    decoded = re.sub(r"#(\d+);", lambda code: chr(int(code[1])), chart)
    assert mark not in decoded
    assert mark in decoded.replace("\u2060", "")


def test_weights_change_a_leafs_class_but_not_its_rate():
    model = rates_model({"a": 5, "b": 80}, class_weight={"yes": 5})
    drawn = texts(model, plain=True)
    assert drawn[drawn.index("40% yes") - 1] == "yes"


def test_numeric_classes_are_labelled_and_can_be_renamed(cli):
    id3.save(rates_model({"a": 5, "b": 180}, (0, 1)), "m.json")
    assert {"215 of class 0 · 185 of class 1", "class 1"} <= set(texts(id3.load("m.json")))
    assert "(215 of class 0, 185 of class 1)" in cli("export", "m.json").out
    cli("draw", "m.json", "-o", "t.svg", "--plain", "--class-names", "0=died, sadly,1=lived")
    drawn = svg_texts(Path("t.svg").read_bytes())
    assert {"died, sadly", "lived", "90% lived"} <= set(drawn)
    assert texts(id3.load("m.json"), plain=True, class_names=["died, sadly", "lived"]) == drawn
    for names, said in (
        ("2=x", "none of the classes"),
        ("0=x,1=x", "its own name"),
        ("a,b", "as in 0="),
    ):
        error = cli("draw", "m.json", "-o", "t.svg", "--class-names", names, status=2).err
        assert said in error
        assert "--class-names" in error


@pytest.mark.parametrize("length", [10, 30, 1000])
def test_different_long_names_are_drawn_differently(length):
    names = [f"{'word ' * length}{middle}{' end' * (length // 5)}" for middle in "AB"]
    model = id3.ID3Classifier().fit({"v": names}, names)
    svg = ElementTree.fromstring(id3.export_graphviz(model).pipe("svg"))
    leaves = [[*svg.find(f".//*[@id='node-{n}']").iterfind("{*}text")] for n in (1, 2)]
    for size in "13.00", "14.00", "10.00":  # the branch, the class and the counts
        left, right = ([t.text for t in leaf if t.get("font-size") == size] for leaf in leaves)
        assert left != right
    assert max(map(len, svg_texts(ElementTree.tostring(svg)))) <= 40


def test_a_shortened_list_of_values_still_mentions_missing_values():
    values = [*(f"v{i:02}" for i in range(30)), None]
    for n_first, words in (2, "all 28 others"), (15, "and 10 more"):
        y = [i < n_first for i in range(31)]
        model = id3.ID3Classifier(split="binary").fit({"v": values * 3}, y * 3)
        assert {words, "(missing)"} <= set(texts(model))


def test_a_value_containing_the_word_missing_is_counted_as_a_value():
    values = [f"v{i:02} (missing)" for i in range(30)]
    model = id3.ID3Classifier(split="binary").fit({"v": values * 3}, [i < 2 for i in range(30)] * 3)
    assert "all 28 others" in texts(model)


def test_a_small_tree_is_not_collapsed_however_deep_it_is():
    model = id3.ID3Classifier().fit(*chain(31))
    assert id3.export_graphviz(model).source.count("->") == 62
    text, is_collapsed = text_for_a_screen(model.fitted_model())
    assert (text.count("→"), is_collapsed) == (32, False)
    assert "Dashed boxes hide 29 of the 32 leaves." in texts(model, max_depth=3)


@pytest.mark.parametrize(("criterion", "words"), [("gini", "Gini 0.459"), ("error", "error 0.357")])
def test_the_impurity_in_use_is_named(criterion, words):
    model = id3.ID3Classifier(criterion=criterion).fit(*id3.read_table(TENNIS))
    assert any(text.startswith(words) for text in texts(model))


def test_a_mac_gets_one_font_name(tennis, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    for font, name in (None, "Verdana"), ("Arial", "Arial"):
        source = id3.export_graphviz(tennis, font=font).source
        assert set(re.findall(r"fontname=([^ \]]+)", source)) == {name}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="other systems come with fonts")
def test_a_missing_font_is_named(tmp_path, write):
    (tmp_path / "fonts").mkdir()
    shutil.copy(next(Path("/usr/share/fonts").rglob("DejaVuSans.ttf")), tmp_path / "fonts")
    folders = f"<dir>{tmp_path}/fonts</dir><cachedir>{tmp_path}/cache</cachedir>"
    only_dejavu = {"FONTCONFIG_FILE": str(write(f"<fontconfig>{folders}</fontconfig>", "f.conf"))}
    for word, ending, status in (
        ("茶", "png", 2),
        ("茶", "pdf", 2),
        ("茶", "svg", 0),
        ("é̂я", "png", 0),
    ):
        id3.save(id3.ID3Classifier().fit({"v": [word, "b"]}, [*"pq"]), tmp_path / "m.json")
        image = tmp_path / f"t.{ending}"
        done = run_process("draw", tmp_path / "m.json", "-o", image, env=os.environ | only_dejavu)
        assert (done.returncode, image.exists()) == (status, not status)
        assert (b"fonts-noto-cjk" in done.stderr) == bool(status)


def test_a_value_with_a_comma_is_quoted_in_a_list(cli, write):
    write("plan,y\n" + '"Pro, annual",p\nBasic,q\n' * 3)
    assert 'Basic, "Pro, annual"' in cli("fit", "table.csv", "-o", "m.json", "--verbose").out
    assert '"Pro, annual"' in svg_texts(id3.export_graphviz(id3.load("m.json")).pipe("svg"))


def test_only_one_branch_of_a_split_is_labelled_others():
    common = [f"v{i}" for i in range(9)]
    rare = [f"rare {i}" for i in range(60)]
    X = {"v": common * 12 + rare}
    y = ["yes"] * 108 + ["no"] * 60
    model = id3.ID3Classifier(max_leaf_nodes=8, categorical_features=["v"]).fit(X, y)
    drawn = texts(model)
    assert [text for text in drawn if "others" in text] == ["all others"]
    assert {"v0", "and 4 more"} <= set(drawn)


def test_segment_numbers_are_drawn_in_a_plain_picture_or_on_request(tennis):
    assert "segment 1" not in texts(tennis)
    assert "segment 1" in texts(tennis, segments=True)
    assert "segment 1" in texts(tennis, plain=True)
    assert "segment 1" not in texts(tennis, plain=True, segments=False)


def test_a_threshold_labels_the_leaves_as_predict_does(cli):
    id3.save(rates_model({"a": 5, "b": 80}), "m.json")
    cli("draw", "m.json", "-o", "t.svg", "--plain", "--threshold", 0.3)
    drawn = svg_texts(Path("t.svg").read_bytes())
    for value, rate, label in ("a", "2.5% yes", "no"), ("b", "40% yes", "yes"):
        predicted = cli("predict", "m.json", f"v={value}", "--threshold", 0.3).predictions()
        assert [drawn[drawn.index(rate) - 1]] == predicted == [label]
    assert "A leaf predicts yes if its probability is at least 30%." in drawn
    assert "from 0 to 1" in cli("draw", "m.json", "-o", "t.svg", "--threshold", 30, status=2).err


def test_view_opens_the_saved_picture(tennis, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr("graphviz.view", lambda path, quiet: opened.append(path))
    picture = id3.export_graphviz(tennis)
    picture.render(directory=tmp_path)
    assert opened == []
    picture.view(directory=tmp_path)
    assert [path.read_bytes()[:4] for path in opened] == [b"%PDF"]


@pytest.mark.parametrize("form", ["text", "rules", "mermaid"])
@pytest.mark.parametrize("weights", [None, {1: 5}, "balanced"])
def test_class_names_change_only_the_names_in_a_text_export(form, weights, cli):
    rates = {"a": 5, "b": 80}
    id3.save(rates_model(rates, (0, 1), class_weight=weights), "m.json")
    named_weights = {"lived": 5} if isinstance(weights, dict) else weights
    named = rates_model(rates, ("died", "lived"), class_weight=named_weights)
    renamed = cli("export", "m.json", "--format", form, "--class-names", "0=died,1=lived")
    assert renamed.out == getattr(id3, f"export_{form}")(named)


def test_a_plain_picture_does_not_repeat_a_rate_as_the_expected_rate():
    model = rates_model({"a": 20, "b": 100, "c": 140})
    lines = texts(model, plain=True, positive="no")
    assert "50% no" in lines
    pairs = [(above, line) for above, line in pairwise(lines) if line.startswith("expect ")]
    assert pairs
    assert all(above.split()[0] != line.split()[1] for above, line in pairs)


def test_text_mermaid_and_pictures_count_the_same_hidden_values():
    outline = "\n".join(f"v in {{a{i}, b{i}}} ->" for i in range(40))
    X = {"v": [f"{letter}{i}" for i in range(40) for letter in "ab"] * 3}
    model = id3.ID3Classifier(outline=outline).fit(X, [f"k{i // 2}" for i in range(80)] * 3)
    exports = id3.export_text, id3.export_mermaid, id3.export_graphviz
    outputs = [str(export(model, max_leaves=5)) for export in exports]
    for output in outputs:
        n_shown = len(set(re.findall(r"\b[ab]\d\d?\b", output)))
        assert f"{80 - n_shown} more values" in output
