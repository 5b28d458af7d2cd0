"""``ise demo``, the quality of what it stored, and the notebooks on that."""

import io
import json
import re
import shlex
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import pytest

import ise_graph as ise
from ise_graph.cli.main import run
from ise_graph.server import LocalServer

NOTEBOOKS = sorted((Path(__file__).parent.parent / "notebooks").glob("*.ipynb"))
# Words that each sense should have among its ten nearest, and the word's other sense should not.
NEIGHBORS = {
    ("degree", "graphs", "algebra"): ["sequence", "joint", "graphical", "deg_sequence", "neighbors"],
    ("degree", "algebra", "graphs"): ["polynomial", "coefficients", "chebyshev", "highest"],
    ("kernel", "learning", "signals"): ["rbf", "sigmoid", "poly", "gamma", "precomputed"],
    ("kernel", "signals", "learning"): ["sigma", "convolution", "radius", "truncate", "filter"],
    ("tree", "graphs", "learning"): ["spanning", "rooted", "branching", "arborescence"],
    ("tree", "learning", "graphs"): ["leaf", "depth", "max_depth", "leaves", "decision"],
}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """What it printed. On an empty server of its own, as a new user has: that loads fastest."""
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("NEO4J_URI", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE"):
            patch.delenv(variable, raising=False)
        patch.setenv("ISE_HOME", str(tmp_path_factory.mktemp("demo")))
        try:
            with redirect_stdout(io.StringIO()) as printed:
                assert run(["demo", "--encoder", "corpus"]) == 0  # the model would take minutes
            yield printed.getvalue()
        finally:
            LocalServer().stop()


@pytest.fixture(scope="module")
def embedding(demo):
    with ise.connect() as db:
        return db.graph("demo").embedding()


def nearest(embedding, word, field):
    return set(embedding.most_similar(word, field, within=field, topn=10)["word"])


@pytest.mark.slow
def test_the_demo_prints_each_sense_with_its_count(demo, embedding):
    for word in ("degree", "kernel", "tree"):
        for sense in embedding.senses(word).head(2).to_dict("records"):
            assert re.search(rf"^{sense['identity']} +{sense['count']:,} +\w+, ", demo, re.MULTILINE), demo
    assert not LocalServer().folder.debug_log.with_name("debug.before.log").exists()  # one start was enough


@pytest.mark.slow
def test_a_second_demo_gives_the_stored_run_as_json(demo, capsys):
    assert run(["demo", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["name"], result["run"]) == ("demo", 1)
    assert result["examples"]["degree"][0]["identity"] == "graphs"
    used_most_by = {row["identities"][0]: row["contexts"] for row in result["meanings"]}
    assert "edges" in used_most_by["graphs"]
    assert "edges" not in used_most_by["learning"]


@pytest.mark.slow
def test_the_readme_runs_as_it_is_written(demo, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    readme = (NOTEBOOKS[0].parent.parent / "README.md").read_text("utf-8")
    commands = re.findall(r"^uv run ise (.*)", readme, re.MULTILINE)
    assert len(commands) > 5
    for command in commands:
        assert run(shlex.split(command, comments=True)) == 0, command
        assert capsys.readouterr().out, command
    exec(re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1], {})
    assert "phase" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.parametrize(("word", "field", "other"), NEIGHBORS)
def test_the_demo_tells_the_senses_of_a_word_apart(embedding, word, field, other):
    expected = set(NEIGHBORS[word, field, other])
    assert len(expected & nearest(embedding, word, field)) >= 2
    assert len(expected & nearest(embedding, word, other)) <= 1


@pytest.mark.slow
def test_the_demo_puts_plurals_beside_their_singulars(embedding):
    """The trainer never sees spelling. Chance scores 0.004."""
    common = embedding.vocabulary.table(np.arange(len(embedding.vocabulary))).query("count >= 30")
    senses = set(zip(common["word"], common["identity"], strict=True))
    found = [
        f"{word}s" in nearest(embedding, word, field)
        for word, field in senses
        if (f"{word}s", field) in senses
    ]
    assert len(found) > 200
    assert np.mean(found) >= 0.5


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebooks_are_committed_without_outputs(path):
    cells = json.loads(path.read_bytes())["cells"]
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in cells)


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_on_the_demo(path, demo, tmp_path):
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbclient.NotebookClient(nbformat.read(path, 4), timeout=300).execute(cwd=tmp_path)
    *cells, _closing = [cell for cell in notebook.cells if cell.cell_type == "code"]
    shown = [output.get("data", {}) for cell in cells for output in cell.outputs]
    assert all(cell.outputs for cell in cells[1:])
    assert any("image/png" in data for data in shown)
    assert not any("Empty DataFrame" in data.get("text/plain", "") for data in shown)
