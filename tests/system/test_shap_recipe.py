"""The manual's SHAP recipe runs and prints what the page shows. This needs the shap package."""

import re

import numpy as np

from tests.helpers import ROOT


def test_the_shap_recipe_prints_values_that_add_up_to_the_predictions(monkeypatch, capsys):
    page = (ROOT / "docs/recipes.md").read_text(encoding="utf-8")
    recipe = page.split("## Explain predictions with SHAP")[1]
    code, shown = re.findall(r"```\w+\n(.*?)```", recipe, re.DOTALL)[:2]
    monkeypatch.chdir(ROOT)

    names = {}
    exec(code, names)

    assert capsys.readouterr().out == shown
    explained = names["explainer"].expected_value + names["shap_values"].sum(axis="columns")
    predicted = names["model"].predict_proba(names["customers"])[:, names["yes"]]
    np.testing.assert_allclose(explained, predicted)
