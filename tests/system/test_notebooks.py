import nbclient
import nbformat
import pytest

from tests.helpers import ROOT
from tests.support.test_progress import CALL, SLOWLY, left_on_screen


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_it_runs_and_was_saved_with_its_outputs(path, monkeypatch):
    def outputs(notebook):
        return [bool(cell.get("outputs")) for cell in notebook.cells]

    monkeypatch.setenv("ID3_PROGRESS", "0")  # or a slow cell would have an output
    saved = outputs(notebook := nbformat.read(path, as_version=4))
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()
    assert any(saved)
    assert outputs(notebook) == saved


def test_a_slow_cell_shows_progress_and_then_clears_it():
    cells = [nbformat.v4.new_code_cell(code) for code in (SLOWLY, f"a = {CALL}", f"b = {CALL}")]
    nbclient.NotebookClient(notebook := nbformat.v4.new_notebook(cells=cells)).execute()
    assert not notebook.cells[0].outputs
    for cell in notebook.cells[1:]:
        shown = "".join(output.text for output in cell.outputs)
        assert "Learning (1 s)" in shown
        assert ("\n" in shown, left_on_screen(shown)) == (False, "")
