"""``ise demo``, and then the notebooks on what it stored."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from ise_graph.cli.main import run

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebooks_are_committed_without_outputs(path):
    assert not any(cell.outputs or cell.execution_count for cell in code_cells(nbformat.read(path, 4)))


def test_the_demo_shows_senses_and_every_notebook_runs_on_it(local_server, tmp_path, capsys):
    """On an empty server of its own, as a new user has: that loads fastest, and needs no slow drop."""
    assert run(["demo"]) == 0
    printed = capsys.readouterr().out
    assert "degree" in printed
    assert "graphs" in printed
    assert not local_server.folder.debug_log.with_name("debug.before.log").exists()  # one start was enough

    assert len(NOTEBOOKS) == 3
    for path in NOTEBOOKS:
        notebook = NotebookClient(nbformat.read(path, 4), timeout=300).execute(cwd=tmp_path)
        *cells, _closing = code_cells(notebook)
        shown = [output.get("data", {}) for cell in cells for output in cell.outputs]
        assert all(cell.outputs for cell in cells[1:]), path.name
        assert any("image/png" in data for data in shown), path.name
        assert not any("Empty DataFrame" in data.get("text/plain", "") for data in shown), path.name
