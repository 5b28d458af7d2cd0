from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import ise_graph as ise
from ise_graph.analysis.graphs import to_networkx
from ise_graph.runtime.errors import InputError, NotFoundError
from ise_graph.sense.model.geometry import dots, unit
from ise_graph.sense.training import train_meanings
from tests.themes import generate  # noqa: F401
from tests.training.networks import raw


@pytest.fixture(scope="module")
def planted(generate):  # noqa: F811
    """Both identities use both meanings of "bank": 1 is the river's, and 2 the money's."""
    labeled = generate(100, 100)
    positions = np.flatnonzero(labeled.corpus.tokens == labeled.corpus.words.index("bank"))
    mixed = np.repeat(np.arange(len(labeled), dtype=np.int32) % 2, labeled.corpus.lengths)
    return replace(labeled, token_identities=mixed), positions, labeled.token_identities[positions] + 1


@pytest.fixture(scope="module", params=["default", "paper"])
def embedding(request, planted):
    return ise.train(ise.build_network(planted[0]), preset=request.param, vector_size=16, samples=1_500_000)


def test_each_meaning_lies_among_its_own_subjects_words(embedding, planted):
    before = raw(embedding)
    found = train_meanings(embedding, *planted)
    for number, subject in ((1, "river"), (2, "money")):
        assert found.most_similar("Bank", number)["word"].str.startswith(subject).all()
    assert found.table["count"].tolist() == np.bincount(planted[2])[1:].tolist()
    assert [sum(uses.values()) for uses in found.table["identities"]] == found.table["count"].tolist()
    assert raw(embedding) == before
    assert np.array_equal(train_meanings(embedding, *planted).vectors, found.vectors)


def test_a_meaning_with_the_mentions_of_a_sense_gets_that_senses_vector(embedding, planted):
    labeled = planted[0]
    found = train_meanings(
        embedding, labeled, np.arange(len(labeled.token_identities)), labeled.token_identities
    )
    assert dots(unit(found.vectors), unit(embedding.vectors)).min() > 0.95


def test_identities_are_linked_through_meanings(embedding, planted):
    labeled, positions, numbers = planted
    everything = np.ones(len(labeled.token_identities), int)
    everything[positions] = numbers
    found = train_meanings(embedding, labeled, np.arange(len(everything)), everything)
    assert found.most_similar_meanings("bank", 2, topn=8)["word"].str.startswith("money").all()
    graph = to_networkx(found, word="bank", topn=3)
    nodes = {label: node for node, label in graph.nodes(data="label")}
    assert len(graph) == 2 + 2 * 3 + 2
    assert nodes["bank#1"] in nx.common_neighbors(graph.to_undirected(), nodes["a"], nodes["b"])
    uses = [data for *_, data in graph.edges(nodes["bank#1"], data=True) if data["type"] == "HAS_IDENTITY"]
    assert sum(data["weight"] for data in uses) == pytest.approx(1)
    assert sum(data["count"] for data in uses) == (numbers == 1).sum()


def test_text_that_is_newer_than_the_embedding_serves_too(embedding):
    texts = ["river1 bank river2 unheard", "money1 bank money2"] * 5
    labeled = ise.recognize(ise.read(texts, label=["a", "new"] * 5, tokenizer=embedding.settings.tokenizer))
    found = train_meanings(embedding, labeled, [1, 3, 5], [1, 1, 2])
    assert found.table.values.tolist() == [["bank", 1, 1, {"a": 1}], ["bank", 2, 1, {"new": 1}]]
    np.testing.assert_array_less(0, np.linalg.norm(found.vectors, axis=1))
    assert train_meanings(embedding, labeled, [], []).vectors.shape == (0, 16)
    with pytest.raises(NotFoundError, match="meanings are 1, 2"):
        found.vector("bank", 3)
    with pytest.raises(NotFoundError, match="No meaning of 'unheard'"):
        found.vector("unheard", 1)


@pytest.mark.parametrize(
    ("positions", "numbers"), [([0, 1], [1]), ([0.5], [1]), ([-1], [1]), ([10**9], [1]), ([3, 3], [1, 2])]
)
def test_positions_that_name_no_tokens_are_refused(embedding, planted, positions, numbers):
    with pytest.raises(InputError, match="osition"):
        train_meanings(embedding, planted[0], positions, numbers)
