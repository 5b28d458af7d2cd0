import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import numpy as np
import pytest

from ise_graph.induction import choose_encoder, open_encoder
from ise_graph.induction.passages import passages_of
from ise_graph.induction.pretrained.fetching import fetch
from ise_graph.runtime.errors import InputError, NotFoundError, StateError
from ise_graph.runtime.spreading import spreading
from ise_graph.text.mentions import find_mentions

WITHOUT_HUB = """
import ise_graph as ise
from ise_graph.induction import choose_encoder
corpus = ise.read(["one bank", "two banks"], language="en")
print(choose_encoder(corpus))
try:
    choose_encoder(corpus, "distilbert/distilbert-base-uncased")
except ise.IseError as error:
    print(error)
"""


@pytest.fixture
def folder(tmp_path, pretrained, monkeypatch):
    """The model's first layer, as a user's own model."""
    monkeypatch.setenv("ISE_CACHE", str(tmp_path / "cache"))
    config, *others = (
        fetch(pretrained.name, pretrained.revision, name)
        for name in ("config.json", "tokenizer.json", "model.safetensors")
    )
    (tmp_path / config.name).write_text(json.dumps(json.loads(config.read_bytes()) | {"n_layers": 1}))
    for file in others:
        (tmp_path / file.name).symlink_to(file)
    return tmp_path


def test_the_default_is_pinned_and_opens_again_from_its_record(banks, pretrained):
    assert choose_encoder(banks) == pretrained == open_encoder(json.loads(json.dumps(pretrained.record)))
    assert pretrained.revision == "12040accade4e8a0f71eabdb258fecc2e7e948be"


def test_a_vector_is_the_same_in_any_batch_and_on_a_cluster(banks, pretrained):
    class Cluster:
        used = False

        def map(self, function, pieces):
            self.used = True
            return map(function, pieces)

    passages = passages_of(find_mentions(banks, ["bank", "river", "money"]))
    with spreading(cluster := Cluster()):
        together = pretrained.encode(passages)
    assert cluster.used
    assert np.array_equal(together, [pretrained.encode([passage])[0] for passage in passages])


def test_a_folder_is_an_encoder_until_its_model_changes(banks, folder):
    encoder = choose_encoder(banks, folder)
    assert encoder.encode(passages_of(find_mentions(banks, "river"))).shape == (3, 768)
    assert open_encoder(encoder.record) == encoder
    (folder / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(StateError, match="has changed"):
        open_encoder(encoder.record)


def test_damaged_weights_are_named(banks, folder):
    (folder / "model.safetensors").unlink()
    (folder / "model.safetensors").write_text("version https://git-lfs")
    with pytest.raises(InputError, match="damaged"):
        choose_encoder(banks, folder)


def test_a_bad_name_never_falls_back(banks, tmp_path):
    for name, cause in [
        (tmp_path, "no config.json"),
        (tmp_path / "x", "not a folder"),
        ("a b", "no encoder"),
    ]:
        with pytest.raises(NotFoundError, match=cause):
            choose_encoder(banks, name)
    with pytest.raises(InputError, match="encoder must be"):
        choose_encoder(banks, 3)


@pytest.mark.slow
def test_without_the_hub_only_an_unnamed_encoder_falls_back(tmp_path):
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:  # answers 501 to everything
        Thread(target=server.serve_forever, daemon=True).start()
        empty = {"HF_HUB_CACHE": str(tmp_path), "ISE_CACHE": str(tmp_path), "NO_PROXY": "127.0.0.1"}
        variables = os.environ | empty | {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        run = subprocess.run(
            [sys.executable, "-c", WITHOUT_HUB], env=variables, capture_output=True, text=True
        )
        server.shutdown()
    chosen, error = run.stdout.splitlines()
    assert chosen == "corpus"
    assert "Going on with the encoder 'corpus'" in run.stderr
    assert "could not be downloaded" in error


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "distilbert/distilbert-base-uncased",
        "sentence-transformers/all-MiniLM-L6-v2",
        "FacebookAI/roberta-base",
    ],
)
def test_eight_bits_agree_with_transformers(banks, name):
    pytest.importorskip("transformers")
    passages = passages_of(find_mentions(banks, ["credit card", "bank", "otter", "willows"]))
    light, full = (choose_encoder(banks, prefix + name).encode(passages) for prefix in ("", "transformers:"))
    light, full = light - full.mean(axis=0), full - full.mean(axis=0)
    cosines = np.sum(light * full, axis=1) / np.linalg.norm(light, axis=1) / np.linalg.norm(full, axis=1)
    assert cosines.min() > 0.9
    assert cosines.mean() > 0.97
