from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ise_graph as ise
from tests.training.plain import train_unrefined


@pytest.mark.parametrize("subject", ["cars", "disks"])
def test_each_sense_of_a_shared_word_lies_among_its_own_subjects_words(embedding, subject):
    nearest = embedding.most_similar("drive", subject)
    assert (nearest["identity"] == subject).all()
    # Two thirds of the identity's senses are common or stray words.
    assert nearest["word"].str.startswith(subject).mean() >= 0.7


def test_refining_makes_two_seeds_agree_more(network):
    def agreement(train):
        first, second = (train(network, vector_size=24, seed=seed) for seed in (1, 2))
        words = [word for word in network.vocabulary.words if word.startswith("common")]
        lists = [[set(model.most_similar(word)["word"]) for word in words] for model in (first, second)]
        return np.mean([len(a & b) / 10 for a, b in zip(*lists, strict=True)])

    assert agreement(ise.train) > agreement(train_unrefined) + 0.1


def test_a_frequent_word_shows_its_difference_no_less_than_a_rare_one():
    """For either word, the two groups have half of its 30 themes in common."""
    random, counts = np.random.default_rng(0), {"rare": 30, "frequent": 2000}

    def words(themes):
        return [f"t{theme}w{random.integers(5)}" for theme in themes]

    texts = []
    for side in (0, 1):
        texts += [words([row % 60] * 20) for row in range(2000)]
        for word, count in counts.items():
            texts += [[word, *words(15 * side + random.integers(30, size=5))] for _ in range(count)]
    corpus = ise.read(texts, label=np.repeat(["a", "b"], len(texts) // 2).tolist(), stop_words="none")
    model = ise.train(ise.build_network(ise.recognize(corpus)), vector_size=48, samples=500_000)
    rare, frequent = (1 - model.vector(word, "a") @ model.vector(word, "b") for word in counts)
    assert frequent > rare


def test_contexts_stay_as_trained_and_paper_is_not_refined(network, embedding, paper_embedding):
    assert np.array_equal(embedding.context_vectors, train_unrefined(network, vector_size=24).context_vectors)
    raw = train_unrefined(network, preset="paper", vector_size=24, samples=1_000_000)
    assert np.array_equal(paper_embedding.vectors, raw.vectors)


def test_a_sense_whose_edges_were_deleted_leans_on_its_word_and_identity(network):
    edges, row = network.sense_context.tolil(), network.vocabulary.sense_row("carsaa", "cars")
    edges[[row]] = 0
    model = ise.train(replace(network, sense_context=edges.tocsr()), vector_size=24)
    assert (model.most_similar("carsaa", "cars")["identity"] == "cars").all()


@given(
    documents=st.lists(
        st.tuples(st.lists(st.sampled_from("pqrs"), min_size=2, max_size=6), st.sampled_from("xy")),
        min_size=1,
        max_size=5,
    ),
    size=st.sampled_from([1, 2, 8]),
)
def test_every_vector_has_length_one_even_on_degenerate_corpora(documents, size):
    texts, labels = zip(*documents, strict=True)
    corpus = ise.read([" ".join(words) for words in texts], label=list(labels), stop_words="none")
    model = ise.train(ise.build_network(ise.recognize(corpus), min_count=1), vector_size=size, samples=2_000)
    assert model.vectors.dtype == model.identity_vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(model.vectors, axis=1), 1, atol=1e-4)
    assert np.isfinite(model.identity_vectors).all()
