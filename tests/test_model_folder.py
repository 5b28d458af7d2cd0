import json

import numpy as np
import pytest

import ise_graph as ise
from ise_graph.runtime.errors import ExistsError, NotFoundError, StateError


@pytest.fixture
def embedding():
    corpus = ise.read(["light lamp café", "light bag lamp"], label=["lamps", "bags"])
    network = ise.build_network(ise.recognize(corpus), min_count=1)
    names, random = network.vocabulary, np.random.default_rng(0)
    matrices = [random.random((len(rows), 4), np.float32) for rows in (names, names.words, names.identities)]
    return ise.Embedding(names, *matrices, network.settings, {"seed": 3})


@pytest.mark.parametrize("mmap", [False, True])
def test_a_saved_model_comes_back_whole(embedding, tmp_path, mmap):
    for _ in range(2):
        embedding.save(tmp_path / "model")
    loaded = ise.Embedding.load(tmp_path / "model", mmap=mmap)
    for part in ("vocabulary", "settings", "training"):
        assert getattr(loaded, part) == getattr(embedding, part)
    for part in ("vectors", "context_vectors", "identity_vectors"):
        assert np.array_equal(getattr(loaded, part), getattr(embedding, part))
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_saving_never_replaces_other_files(embedding, tmp_path):
    (tmp_path / "model.json").write_text("mine")
    with pytest.raises(ExistsError):
        embedding.save(tmp_path)
    assert (tmp_path / "model.json").read_text() == "mine"


def test_a_newer_format_is_refused(embedding, tmp_path):
    embedding.save(tmp_path)
    header = tmp_path / "model.json"
    header.write_text(json.dumps(json.loads(header.read_text()) | {"format": 99}))
    with pytest.raises(StateError, match="Upgrade"):
        ise.Embedding.load(tmp_path)


@pytest.mark.parametrize("array", [np.array([{}], object), np.zeros((1, 4))], ids=["pickle", "short"])
def test_a_damaged_model_is_named(embedding, tmp_path, array):
    embedding.save(tmp_path)
    np.save(tmp_path / "vectors.npy", array)
    with pytest.raises(StateError, match="damaged"):
        ise.Embedding.load(tmp_path)


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(NotFoundError, match="not a saved model"):
        ise.Embedding.load(tmp_path / "none")
