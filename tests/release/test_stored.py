"""What users stored with each release opens whole."""

import json
import os
import pickle
import subprocess
import sys

import neo4j
import numpy as np
import pandas as pd
import pytest

import ise_graph as ise
from ise_graph.cli.main import run
from tests.release import surface
from tests.release.dump import restore_dump
from tests.release.stored import ARTEFACTS, RECORDED, SHOP

MATRICES = ("vectors", "context_vectors", "identity_vectors")
TEXTS = RECORDED["texts"]

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.fixture(params=[ARTEFACTS, ARTEFACTS / "346cea6"], ids=["f45e3bf", "346cea6"])
def folder(request):
    return request.param


@pytest.fixture
def recorded(folder):
    return json.loads((folder / "recorded.json").read_text(encoding="utf-8"))


@pytest.fixture
def graph(address, db, name, folder):
    with (
        neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver,
        driver.session(database=os.environ.get("NEO4J_TEST_DATABASE")) as session,
    ):
        restore_dump(session, name, folder / "graph.json.gz")
    return db.graph(name)


def unpickled(folder, name):
    return pickle.loads((folder / f"{name}.pickle").read_bytes())


def assert_is_the_saved_model(embedding, folder):
    header = json.loads((folder / "model" / "model.json").read_text(encoding="utf-8"))
    for part in MATRICES:
        assert getattr(embedding, part).tobytes() == np.load(folder / "model" / f"{part}.npy").tobytes()
    assert list(embedding.vocabulary.words) == header["words"]
    assert list(embedding.vocabulary.identities) == header["identities"]
    assert embedding.training == header["training"]
    assert surface.broken_promises(header["settings"], embedding.settings.to_dict()) == []


def assert_same_table(today, released):
    table = pd.DataFrame({column: list(today[column]) for column in released})
    pd.testing.assert_frame_equal(table, pd.DataFrame(released), check_dtype=False, atol=1e-4)


@pytest.mark.parametrize("mmap", [False, True])
def test_a_model_folder_opens_tags_text_and_is_saved_again(folder, recorded, mmap, tmp_path):
    embedding = ise.Embedding.load(folder / "model", mmap=mmap)
    assert_is_the_saved_model(embedding, folder)
    assert_same_table(embedding.disambiguate(TEXTS[0], probabilities=False), recorded["tags"])
    embedding.save(tmp_path / "again")
    assert_is_the_saved_model(ise.Embedding.load(tmp_path / "again"), folder)


def test_a_pickled_classifier_predicts_as_it_did(folder, recorded):
    classifier = unpickled(folder, "classifier")
    assert classifier.predict_proba(TEXTS) == pytest.approx(
        np.array(recorded["estimators"]["classifier"]), abs=1e-4
    )
    assert classifier.predict(TEXTS[:3]).tolist() == ["lamps", "bags", "beers"]
    assert classifier.get_params()["vector_size"] == 8  # fails if a new parameter is missing from old objects
    assert "light" in classifier.explain(TEXTS[0])["word"].tolist()


@pytest.mark.parametrize("kind", ["category", "paper", "topic"])
def test_a_pickled_vectorizer_transforms_as_it_did(folder, recorded, kind):
    vectorizer = unpickled(folder, "vectorizers")[kind]
    assert vectorizer.transform(TEXTS) == pytest.approx(np.array(recorded["estimators"][kind]), abs=1e-4)
    assert vectorizer.get_params()["vector_size"] == 8


def test_a_pickle_opens_in_a_process_that_has_imported_nothing():
    program = "import pickle, sys; print(*pickle.load(sys.stdin.buffer)['paper'].transform(['light']).shape)"
    pickled = (ARTEFACTS / "vectorizers.pickle").read_bytes()
    assert subprocess.check_output([sys.executable, "-c", program], input=pickled).split() == [b"1", b"8"]


def test_a_stored_graph_reads_as_it_did(graph, folder, recorded):
    today = surface.answers(graph)
    for question, released in recorded["answers"].items():
        assert_same_table(today[question], released)
    assert_is_the_saved_model(graph.embedding(), folder)
    assert graph.export() == ise.build_network(graph.labeled())
    assert graph.check().empty


@pytest.mark.slow
def test_a_nightly_job_goes_on_with_a_stored_graph_and_config(graph, folder, capsys):
    def nightly(*arguments):
        assert run([*arguments, "--config", str(ARTEFACTS / "nightly.toml")]) == 0
        return json.loads(capsys.readouterr().out)

    assert nightly("embed", graph.name)["trained"] is False
    assert graph.sync(SHOP if folder == ARTEFACTS else None)["unchanged"] == 150
    assert nightly("add", graph.name, str(ARTEFACTS / "more.csv"))["documents"] == 156
    assert graph.check().query("not problem.str.contains('vector')").empty
    assert nightly("embed", graph.name)["warm_start"] is True
    assert graph.rollback() == 2
    assert_is_the_saved_model(graph.embedding(), folder)


@pytest.mark.slow
def test_a_config_file_sets_what_it_did(db, name, capsys):
    assert run(["run", str(SHOP), "--name", name, "--config", str(ARTEFACTS / "nightly.toml")]) == 0
    result = json.loads(capsys.readouterr().out)
    assert [result[key] for key in ("min_count", "window", "samples", "seed")] == [3, 2, 20_000, 7]
    assert db.graph(name).embedding().vector_size == 12
