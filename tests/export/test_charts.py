"""Tests of the confusion matrix, the gains curve and the size curve."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

from id3.export.charts import Size, draw_evaluation, size_curve
from tests.helpers import AWKWARD, svg_texts

CURVE = np.array([0, 0.25, 1]), np.array([0, 0.75, 1])


def test_the_evaluation_chart_shows_the_counts_and_the_gains_curve(tmp_path):
    confusion = {(0, 0): 1200, (0, 1): 300, (1, 1): 7}
    draw_evaluation(tmp_path / "c.svg", ["no", "yes"], confusion, {"yes": CURVE}, "Left")
    svg = (tmp_path / "c.svg").read_text(encoding="utf-8")
    texts = svg_texts(svg)
    assert [t for t in texts if re.fullmatch(r"[\d,]+", t)] == ["1,200", "300", "0", "7"]
    assert {"Left", "20% of the row", "random order"} <= set(texts)
    line = re.search(r'stroke-width="2.5" d="(.*?)"', svg)[1]
    points = np.array(re.findall(r"([\d.]+),(-?[\d.]+)", line), float)[::3]
    assert (points - points[0]) / (points[-1] - points[0]) == pytest.approx(np.transpose(CURVE))


@pytest.mark.parametrize(
    ("ending", "start"), [pytest.param("png", b"\x89PNG", marks=pytest.mark.slow), ("pdf", b"%PDF")]
)
def test_300_classes_and_long_curves_make_a_small_picture(ending, start, tmp_path):
    names, taken = [f"kind {i}" for i in range(300)], np.linspace(0, 1, 100_000)
    confusion = {(true, guess): true + 1 for true in range(300) for guess in (true, 299 - true)}
    curves = dict.fromkeys(names, (taken, taken**0.5))
    for name in f"c.{ending}", "c.svg":
        draw_evaluation(tmp_path / name, names, confusion, curves, "Kinds")
        assert (tmp_path / name).stat().st_size < 1_000_000
    assert (tmp_path / f"c.{ending}").read_bytes().startswith(start)
    texts = svg_texts((tmp_path / "c.svg").read_bytes())
    cells = [int(text.replace(",", "")) for text in texts if re.fullmatch(r"[\d,]+", text)]
    assert (len(cells), sum(cells)) == (100, sum(confusion.values()))
    assert {"291 others (J)", "kind 299"} <= set(texts)


def test_class_names_and_titles_are_drawn_unchanged(tmp_path):
    for name in filter(str.isprintable, AWKWARD):
        draw_evaluation(tmp_path / "c.svg", [name], {(0, 0): 1}, {name: CURVE}, name)
        assert svg_texts((tmp_path / "c.svg").read_bytes()).count(name) >= 3


def centres(svg, name, sizes):
    """Return the x and y coordinates of the points for some tree sizes in an SVG."""
    circles = (svg.find(f".//*[@id='{name}-{size}']/{{*}}ellipse") for size in sizes)
    return np.array([[float(each.get("cx")), -float(each.get("cy"))] for each in circles]).T


def test_the_size_curve_positions_points_in_proportion_to_their_values():
    leaves, accuracy, auc = [1, 2, 4, 8], [0.7, 0.72, 0.8, 0.79], [0.5, 0.7, 0.85, 0.9]
    chart = size_curve(
        list(map(Size, leaves, accuracy, auc, [0.01] * 4)), guessing=0.7, suggested=4, in_use=8
    )
    assert {"- - most common class: 70.0%", "4 suggested"} <= set(svg_texts(chart.pipe("svg")))
    svg = ElementTree.fromstring(chart.pipe("svg"))
    for name, figures in ("size", accuracy), ("auc", auc):
        xs, ys = centres(svg, name, leaves)
        assert np.corrcoef(xs, leaves)[0, 1] > 0.9999
        assert np.corrcoef(ys, figures)[0, 1] > 0.9999


@pytest.mark.parametrize("accuracy", [0.0, 0.5, 1.0])
def test_a_size_curve_can_have_one_point_and_no_auc(accuracy):
    chart = size_curve([Size(1, accuracy, None, 0)], guessing=accuracy, suggested=1)
    assert re.findall(r'id="(\w+-1)"', chart.source) == ["size-1"]
    assert b"nan" not in chart.pipe("svg")
