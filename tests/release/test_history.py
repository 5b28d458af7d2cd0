"""Tests that run the release itself, from git's history. They share one file, and so one compiled kernel."""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import ise_graph as ise
from ise_graph.cli.main import run
from tests.release import digests
from tests.release.stored import ARTEFACTS, SHOP

RELEASE = "f45e3bf"
RELEASED_JOB = """
import sys
import ise_graph as ise

corpus = ise.read(sys.argv[1], text="body", label="product", id="id")
with ise.connect() as db:
    graph = db.load("shop", ise.recognize(corpus, "topic", topics=3, iterations=20))
    graph.publish(ise.train(graph.export(), vector_size=8))
    graph.embedding().save(sys.argv[2])
    db.query("CREATE (:Mine {note: 'kept'})")
"""

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def run_release(tmp_path_factory):
    """Runs Python with the release's source and today's libraries."""
    archive = ["git", "archive", RELEASE, "ise_graph", "loaders", "cypher"]
    try:
        source = subprocess.run(archive, cwd=Path(__file__).parents[2], capture_output=True, check=True)
    except (subprocess.CalledProcessError, FileNotFoundError):
        pytest.skip(f"needs a git clone with the commit {RELEASE}: run `git fetch --unshallow`")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(source.stdout)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(folder)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(folder)}
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert Path(python("-c", "import ise_graph; print(ise_graph.__file__)").strip()).is_relative_to(folder)
    return python


@pytest.fixture(scope="module")
def released(run_release):
    """Bytes are promised for one kind of CPU and one version of the libraries, so no digest is stored."""
    return json.loads(run_release(digests.__file__, SHOP))


def test_the_paper_preset_gives_the_bytes_of_the_release(released):
    assert digests.digests(SHOP, "paper") == released["paper"]


def test_the_default_preset_trains_the_contexts_of_the_release(released):
    """Its senses and identities are refined in another way: the release's made distances follow counts."""
    ours = digests.digests(SHOP, "default")
    contexts = [key for key in ours if key.endswith("context_vectors")]
    assert len(contexts) == 4
    assert [ours[key] for key in contexts] == [released["default"][key] for key in contexts]


def test_the_local_server_opens_the_data_of_the_release(local_server, run_release, tmp_path, capsys):
    """The data are megabytes, so the release makes them now."""
    run_release("-c", RELEASED_JOB, SHOP, tmp_path / "model")
    before, saved = local_server.status(), ise.Embedding.load(tmp_path / "model")
    assert before["state"] == "running"
    assert local_server.stop()

    with ise.connect() as db:
        assert local_server.status()["uri"] == before["uri"]
        graph = db.graph("shop")
        assert graph.check().empty
        assert graph.embedding().vectors.tobytes() == saved.vectors.tobytes()
        assert len(graph.most_similar("light", graph.senses("light")["identity"][0])) == 10
        assert db.query("MATCH (n:Mine) RETURN n.note AS note")["note"].tolist() == ["kept"]
        assert run(["embed", "shop", "--if-changed", "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["trained"] is False
        assert run(["add", "shop", str(ARTEFACTS / "more.csv")]) == 0
        assert graph.status()["documents"] == 156
