import networkx as nx
import pytest

import ise_graph as ise
from ise_graph.analysis.communities import communities_and_centrality
from ise_graph.runtime.errors import InputError, NotFoundError


@pytest.fixture(scope="module")
def network(generate):
    return ise.build_network(generate())


@pytest.fixture(scope="module")
def embedding(network):
    return ise.train(network, vector_size=16, samples=500_000)


def test_the_typed_graph_is_the_network(network, tmp_path):
    graph, names = ise.to_networkx(network), network.vocabulary
    edges = nx.to_pandas_edgelist(graph).groupby("type").weight
    assert edges.size().to_dict() == {
        "CO_OCCURS": network.sense_context.nnz,
        "HAS_IDENTITY": len(names),
        "SENSE_OF": len(names),
    }
    assert edges.sum()["CO_OCCURS"] == network.sense_context.sum()
    assert len(graph) == len(names) + len(names.words) + len(names.identities)
    nx.write_graphml(graph, tmp_path / "typed.graphml")
    assert dict(nx.read_graphml(tmp_path / "typed.graphml").nodes.data()) == dict(graph.nodes.data())


def test_a_neighborhood_has_a_words_senses_and_their_heaviest_contexts(network):
    graph = ise.to_networkx(network, word="Bank", topn=3)
    senses = {data["label"]: node for node, data in graph.nodes.data() if data["kind"] == "IdentityWord"}
    assert set(senses) == {"bank|a", "bank|b"}
    contexts = [
        (to, data) for _, to, data in graph.edges(senses["bank|a"], True) if data["type"] == "CO_OCCURS"
    ]
    heaviest = sorted(network.sense_context[[network.vocabulary.sense_row("bank", "a")]].data)[-3:]
    assert sorted(data["weight"] for _, data in contexts) == heaviest
    assert all(graph.nodes[to]["word"].startswith("river") for to, _ in contexts)
    with pytest.raises(NotFoundError):
        ise.to_networkx(network, word="absent")
    with pytest.raises(InputError, match="Lower the minimum count"):
        ise.to_networkx(network, min_count=10**6)


def test_the_similarity_graph_agrees_with_most_similar(embedding):
    graph = ise.to_networkx(embedding, topn=4)
    for node, sense in list(graph.nodes.data())[::20]:
        expected = embedding.most_similar(sense["word"], sense["identity"], topn=4)
        assert [graph.nodes[to]["label"] for to in graph[node]] == list(
            expected.word + "|" + expected.identity
        )
        assert [data["cosine"] for data in graph[node].values()] == pytest.approx(expected.cosine, abs=1e-5)
    local = ise.to_networkx(embedding, word="bank", topn=4)
    assert len(local) == 10
    assert set(local.edges) == set(graph.subgraph(local).edges)


def test_more_neighbors_than_there_are_gives_all_of_other_words(embedding):
    graph = ise.to_networkx(embedding, topn=10_000)
    assert {degree for _, degree in graph.out_degree} == {len(graph) - 2}


def test_communities_keep_themes_apart(embedding):
    table = communities_and_centrality(ise.to_networkx(embedding, topn=5))
    themed = table[~table.word.str.match("plain|bank")]
    assert (themed.groupby("community").word.agg(lambda words: words.str[:5].nunique()) == 1).all()
    assert themed.community.nunique() <= 8
    assert table.community.value_counts().sort_index().is_monotonic_decreasing
    assert table.centrality.mean() == pytest.approx(1)


@pytest.fixture(scope="module")
def labeled(generate):
    return generate(30, 30)


def test_communities_of_meanings_cut_across_identities_and_a_bridge_is_a_word_that_parts_them(labeled):
    table = ise.analyze(labeled, topn=5, encoder="corpus")
    assert (table.groupby("community").identity.transform("nunique") == 2).mean() > 0.95
    bank = table[table.word == "bank"].set_index("identity")
    assert table.word[table.bridge.idxmax()] == "bank"
    assert bank.bridge_to.to_dict() == {"a": "b", "b": "a"}
    for identity, theme in {"a": "river", "b": "money"}.items():
        assert table.word[table.community == bank.community[identity]].str.startswith(theme).any()


def test_the_network_plot_leads_with_the_strongest_bridge(labeled, tmp_path):
    graph = ise.to_networkx(labeled, encoder="corpus")
    nx.write_graphml(graph, tmp_path / "meanings.graphml")
    labels = [text.get_text().split()[0] for text in ise.plot_network(graph, topn=2).axes[0].texts]
    assert sorted(labels) == ["a", "b", "bank", "bank"]
    with pytest.raises(InputError, match="to_networkx"):
        ise.plot_network(nx.path_graph(3))
