from dataclasses import replace

import numpy as np
import pytest

import ise_graph as ise
from ise_graph.runtime.errors import InputError
from ise_graph.sense.training import moved
from ise_graph.sense.training.warm import sample_share, warm_state
from tests.training.networks import exact_loss, planted_corpus, raw


def grown(texts, labels):
    """The planted network with more documents."""
    documents = planted_corpus().corpus.documents
    texts, labels = [d.text for d in documents] + texts, [d.label for d in documents] + labels
    corpus = ise.read(texts, label=labels, stop_words="none", preset="paper")
    return ise.build_network(ise.recognize(corpus, "category"))


@pytest.fixture(scope="module")
def larger():
    """With a new identity, a new word that sorts first, and a word of theme a now used in theme b."""
    more = planted_corpus(documents=90, seed=1, labels="abc").corpus.documents
    shifted = ["taw30 tbw0 tbw1 taw30 tbw2 tbw3 taw30 tbw0 fresh tbw4"] * 30
    return grown([d.text for d in more] + shifted, [d.label for d in more] + ["a"] * 30)


def test_a_quarter_of_the_samples_nearly_reaches_a_cold_run(larger, trained):
    warm = ise.train(larger, initial=trained, samples=500_000)
    cold, short = (ise.train(larger, samples=samples, vector_size=24) for samples in (2_000_000, 500_000))
    assert warm.training["warm_start"]
    gaps = [exact_loss(larger, run) - exact_loss(larger, cold) for run in (warm, short)]
    assert gaps[0] < gaps[1] / 10


@pytest.mark.parametrize("preset", ["paper", "default"])
def test_the_space_stays_aligned_and_the_shifted_word_moves_most(network, larger, preset):
    before = ise.train(network, samples=2_000_000, vector_size=24, preset=preset)
    table = moved(
        before, ise.train(larger, initial=before, samples=500_000, preset=preset, seed=2), topn=10**6
    )
    assert table.columns.tolist() == ["word", "identity", "count", "count_before", "movement"]
    assert table.loc[0, ["word", "identity"]].tolist() == ["taw30", "a"]
    assert table.loc[0, "count"] >= table.loc[0, "count_before"] + 90
    # Refining answers to the new edges even if no vector is trained.
    untrained = moved(before, ise.train(larger, initial=before, samples=1, preset=preset), topn=10**6)
    assert table["movement"].median() < untrained["movement"].median() + 0.03 < 0.1
    assert "fresh" not in set(table["word"])


def test_the_default_is_a_quarter_of_a_cold_run_and_more_when_much_is_new(network, larger, trained):
    cold = ise.train(larger, vector_size=1).training["samples"]
    assert ise.train(larger, initial=trained).training["samples"] == round(cold / 4)
    renamed = ise.build_network(planted_corpus(labels="xy"))
    assert sample_share(network.vocabulary, renamed.vocabulary) == 1


def test_known_rows_keep_their_vectors_and_new_senses_start_near_their_word(larger, trained):
    state, names = warm_state(trained, larger.vocabulary, seed=1), larger.vocabulary
    assert np.array_equal(state.senses[names.sense_row("tcw1", "b")], trained.vector("tcw1", "b"))
    assert np.array_equal(
        state.contexts[names.word_row("tcw1")], trained.context_vectors[trained.vocabulary.word_row("tcw1")]
    )
    assert np.array_equal(state.identities[:2], trained.identity_vectors)
    new = np.flatnonzero(names.sense_identities == names.identity_row("c"))
    nearest = (state.senses[new] @ (trained.vectors - trained.vectors.mean(axis=0)).T).argmax(axis=1)
    themes = [
        table["word"].str[1].to_numpy() for table in (names.table(new), trained.vocabulary.table(nearest))
    ]
    assert (themes[0] == themes[1]).mean() > 0.9


def test_a_warm_start_on_fewer_senses_is_the_same_on_any_workers(network, larger):
    initial = ise.train(larger, samples=100_000, vector_size=8, preset="default")
    before = raw(initial)
    runs = [
        ise.train(network, initial=initial, samples=50_000, preset="default", workers=count)
        for count in (1, 4)
    ]
    assert raw(runs[0]) == raw(runs[1])
    assert raw(initial) == before


def test_another_vector_size_is_refused(network, trained):
    with pytest.raises(InputError, match="24, not 50"):
        ise.train(network, initial=trained, vector_size=50)


def test_an_initial_embedding_with_nan_is_refused(network, trained):
    with pytest.raises(InputError, match="NaN"):
        ise.train(network, initial=replace(trained, vectors=trained.vectors * np.nan))
