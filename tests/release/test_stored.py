"""What users stored with the release opens whole."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest

import ise_graph as ise
from ise_graph.cli.main import run
from tests.release import surface
from tests.release.stored import ARTEFACTS, RECORDED, SHOP

MATRICES = ("vectors", "context_vectors", "identity_vectors")
TEXTS = RECORDED["texts"]

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def unpickled(name):
    return pickle.loads((ARTEFACTS / f"{name}.pickle").read_bytes())


def assert_is_the_saved_model(embedding):
    header = json.loads((ARTEFACTS / "model" / "model.json").read_text(encoding="utf-8"))
    for part in MATRICES:
        assert getattr(embedding, part).tobytes() == np.load(ARTEFACTS / "model" / f"{part}.npy").tobytes()
    assert list(embedding.vocabulary.words) == header["words"]
    assert list(embedding.vocabulary.identities) == header["identities"]
    assert embedding.training == header["training"]
    assert surface.broken_promises(header["settings"], embedding.settings.to_dict()) == []


def assert_same_table(today, released):
    table = pd.DataFrame({column: list(today[column]) for column in released})
    pd.testing.assert_frame_equal(table, pd.DataFrame(released), check_dtype=False, atol=1e-4)


@pytest.mark.parametrize("mmap", [False, True])
def test_a_model_folder_opens_tags_text_and_is_saved_again(mmap, tmp_path):
    embedding = ise.Embedding.load(ARTEFACTS / "model", mmap=mmap)
    assert_is_the_saved_model(embedding)
    assert_same_table(embedding.disambiguate(TEXTS[0], probabilities=False), RECORDED["tags"])
    embedding.save(tmp_path / "again")
    assert_is_the_saved_model(ise.Embedding.load(tmp_path / "again"))


def test_a_pickled_classifier_predicts_as_it_did():
    classifier = unpickled("classifier")
    assert classifier.predict_proba(TEXTS) == pytest.approx(
        np.array(RECORDED["estimators"]["classifier"]), abs=1e-4
    )
    assert classifier.predict(TEXTS[:3]).tolist() == ["lamps", "bags", "beers"]
    assert classifier.get_params()["vector_size"] == 8  # fails if a new parameter is missing from old objects
    assert "light" in classifier.explain(TEXTS[0])["word"].tolist()


@pytest.mark.parametrize("kind", ["category", "paper", "topic"])
def test_a_pickled_vectorizer_transforms_as_it_did(kind):
    vectorizer = unpickled("vectorizers")[kind]
    assert vectorizer.transform(TEXTS) == pytest.approx(np.array(RECORDED["estimators"][kind]), abs=1e-4)
    assert vectorizer.get_params()["vector_size"] == 8


def test_a_pickled_corpus_network_and_error_open():
    objects = unpickled("objects")
    assert ise.build_network(objects["labeled"]) == objects["network"]
    assert [document.text for document in objects["labeled"].corpus.documents] == list(
        pd.read_csv(SHOP)["body"]
    )
    assert isinstance(objects["error"], ise.errors.BusyError)


def test_a_stored_graph_reads_as_it_did(released_graph):
    today = surface.answers(released_graph)
    for question, released in RECORDED["answers"].items():
        assert_same_table(today[question], released)
    assert_is_the_saved_model(released_graph.embedding())
    assert released_graph.export() == unpickled("objects")["network"]
    assert released_graph.check().empty


@pytest.mark.slow
def test_a_nightly_job_goes_on_with_a_stored_graph_and_config(released_graph, capsys):
    def nightly(*arguments):
        assert run([*arguments, "--config", str(ARTEFACTS / "nightly.toml")]) == 0
        return json.loads(capsys.readouterr().out)

    graph = released_graph
    assert nightly("embed", graph.name)["trained"] is False
    assert nightly("add", graph.name, str(ARTEFACTS / "more.csv"))["documents"] == 156
    assert graph.check().query("not problem.str.contains('vector')").empty
    assert nightly("embed", graph.name)["warm_start"] is True
    assert graph.rollback() == 2
    assert_is_the_saved_model(graph.embedding())


@pytest.mark.slow
def test_a_config_file_sets_what_it_did(db, name, capsys):
    assert run(["run", str(SHOP), "--name", name, "--config", str(ARTEFACTS / "nightly.toml")]) == 0
    result = json.loads(capsys.readouterr().out)
    assert [result[key] for key in ("min_count", "window", "samples", "seed")] == [3, 2, 20_000, 7]
    assert db.graph(name).embedding().vector_size == 12
