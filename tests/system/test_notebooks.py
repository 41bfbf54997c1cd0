import nbclient
import nbformat
import pytest

from tests.helpers import ROOT


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_it_runs_and_was_saved_with_its_outputs(path):
    def outputs(notebook):
        return [bool(cell.get("outputs")) for cell in notebook.cells]

    saved = outputs(notebook := nbformat.read(path, as_version=4))
    nbclient.NotebookClient(notebook, resources={"metadata": {"path": path.parent}}).execute()
    assert any(saved)
    assert outputs(notebook) == saved
