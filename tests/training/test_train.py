import json
from dataclasses import replace

import numpy as np
import pytest

import ise_graph as ise
from ise_graph.corpus.presets import get_preset
from ise_graph.runtime.errors import InputError, ResourceError, TrainingError
from ise_graph.sense.training.layout import Layout
from tests.training.networks import (
    exact_loss,
    neighbors,
    network_of,
    planted_corpus,
    raw,
    theme_purity,
    without,
)
from tests.training.plain import train_plainly

QUICK = {"samples": 100_000, "vector_size": 10}


def test_loss_and_neighbors_match_the_plain_algorithm_at_equal_samples(network, trained):
    plain = train_plainly(network, samples=2_000_000, vector_size=24)
    assert exact_loss(network, plain) < 0.6 * 6 * np.log(2)
    assert exact_loss(network, trained) == pytest.approx(exact_loss(network, plain), rel=0.01)
    assert theme_purity(trained) > max(theme_purity(plain) - 0.02, 0.9)


def test_the_reported_loss_falls_to_the_true_one(network, trained):
    loss = trained.training["loss"]
    assert loss[0] > loss[4] > loss[-1]
    assert loss[-1] == pytest.approx(exact_loss(network, trained), rel=0.03)


@pytest.mark.parametrize("samples", [300_000, 2_000_000])
def test_partitions_do_not_show_in_the_neighbors(network, samples):
    layout, partitions = Layout.of(network.vocabulary), np.zeros(len(network.vocabulary), int)
    for partition, rows in enumerate(layout.senses):
        partitions[rows] = partition
    nearest = neighbors(ise.train(network, samples=samples))
    assert (partitions[nearest] == partitions[:, None]).mean() < 1.15 / len(layout)


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_a_seed_gives_the_same_bytes_on_any_number_of_workers(network, preset):
    runs = [ise.train(network, **QUICK, preset=preset, workers=workers) for workers in (1, 2, 3, 4)]
    assert [run.training["workers"] for run in runs] == [1, 2, 3, 4]
    assert len({raw(run) for run in runs}) == 1
    assert all(run.training["loss"] == runs[0].training["loss"] for run in runs)
    assert raw(ise.train(network, **QUICK, preset=preset, seed=2)) != raw(runs[0])


def test_default_samples_follow_the_weight_of_the_network():
    small = network_of(np.ones((10, 10)))
    large = network_of(np.full((10, 10), 2000))
    samples = [ise.train(network, vector_size=4).training["samples"] for network in (small, large)]
    assert samples == [get_preset("paper").samples(weight) for weight in (100, 200_000)]
    assert samples[0] < samples[1]


def test_the_run_is_recorded_as_json(network):
    training = ise.train(
        network, samples=np.int64(1000), seed=np.int32(3), learning_rate=np.float32(0.5**5)
    ).training
    assert json.loads(json.dumps(training, allow_nan=False)) == training
    assert (training["seed"], training["samples"], training["fingerprint"]) == (3, 1000, network.fingerprint)


@pytest.mark.parametrize("size", [1, 17, 300])
def test_any_vector_size_trains(network, size):
    embedding = ise.train(network, samples=200_000, vector_size=size)
    assert embedding.vectors.shape == (len(network.vocabulary), size)
    assert embedding.vectors.dtype == embedding.identity_vectors.dtype == np.float32
    assert exact_loss(network, embedding) < 3.2


def test_other_numbers_of_negatives_match_the_plain_algorithm(network):
    settings = {"samples": 400_000, "vector_size": 10, "negative": 1}
    losses = [exact_loss(network, run(network, **settings), 1) for run in (ise.train, train_plainly)]
    assert losses[0] == pytest.approx(losses[1], rel=0.02)


def test_context_edges_alone_train(network):
    assert (
        theme_purity(ise.train(without(network, "sense_identity"), samples=1_000_000, vector_size=24)) > 0.9
    )


def test_identity_edges_alone_train(network):
    embedding = ise.train(without(network, "sense_context"), samples=500_000, vector_size=10)
    chosen = (embedding.vectors @ embedding.identity_vectors.T).argmax(axis=1)
    assert (chosen == network.vocabulary.sense_identities).mean() > 0.99


def test_only_the_ratios_of_weights_matter(network):
    scaled = replace(
        network, sense_context=network.sense_context / 1024, sense_identity=network.sense_identity / 64
    )
    assert raw(ise.train(scaled, **QUICK)) == raw(ise.train(network, **QUICK))


def one_edge(size):
    weights = np.zeros((size, size))
    weights[3, 5] = 0.5
    return weights


@pytest.mark.parametrize("preset", ["paper", "default"])
@pytest.mark.parametrize("samples", [1, 200_000])
@pytest.mark.parametrize(
    ("weights", "identities"),
    [
        (np.ones((1, 1)), 1),
        (np.zeros((1, 1)), 1),
        (np.ones((2, 2)), 2),
        (one_edge(700), 1),
        (np.eye(700), 700),
    ],
    ids=["one sense", "no context edge", "two senses", "empty blocks", "an identity a sense"],
)
def test_degenerate_networks_give_finite_vectors(weights, identities, samples, preset):
    embedding = ise.train(network_of(weights, identities), samples=samples, vector_size=8, preset=preset)
    assert np.isfinite(np.frombuffer(raw(embedding), np.float32)).all()
    assert embedding.training["loss"]


def test_many_identities_train_like_the_plain_algorithm():
    network = ise.build_network(planted_corpus(labels=[f"label {number}" for number in range(12)]))
    losses = [
        exact_loss(network, run(network, samples=1_500_000, vector_size=24))
        for run in (ise.train, train_plainly)
    ]
    assert losses[0] == pytest.approx(losses[1], rel=0.02)


def test_a_network_without_edges_is_refused(network):
    with pytest.raises(InputError, match="no edges"):
        ise.train(without(without(network, "sense_context"), "sense_identity"))


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf])
def test_a_bad_weight_is_refused(weight):
    with pytest.raises(InputError, match=f"weight {float(weight)}"):
        ise.train(network_of(np.array([[1, weight], [2, 1]])))


@pytest.mark.parametrize("rate", [5, 1e30, 1e300])
def test_divergence_is_an_error_and_not_an_embedding(network, rate):
    with pytest.raises(TrainingError, match="learning_rate"):
        ise.train(network, **QUICK, learning_rate=rate)


@pytest.mark.parametrize(
    "setting",
    [
        {"vector_size": 0},
        {"samples": 0},
        {"samples": 1.5},
        {"negative": 0},
        {"negative": 101},
        {"learning_rate": 0},
        {"learning_rate": float("nan")},
        {"learning_rate": "fast"},
        {"seed": -1},
        {"seed": 2**64},
        {"workers": 0},
        {"preset": "best"},
        {"initial": "model"},
        {"checkpoint": True},
    ],
    ids=str,
)
def test_a_bad_setting_is_refused_by_name(network, setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        ise.train(network, **setting)


def test_vectors_that_cannot_fit_are_refused(network):
    with pytest.raises(ResourceError, match="vector_size"):
        ise.train(network, vector_size=10**10)


def test_a_corpus_is_not_taken_for_a_network():
    with pytest.raises(InputError, match="build_network"):
        ise.train(planted_corpus(documents=5))
