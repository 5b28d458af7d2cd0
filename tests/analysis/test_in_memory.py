"""Each analysis gives the same from the objects in memory as through the graph."""

import uuid
from types import SimpleNamespace

import networkx as nx
import pandas as pd
import pytest

import ise_graph as ise
from ise_graph.analysis.meaning_vectors import embed_meanings
from ise_graph.cli.main import run
from ise_graph.runtime.errors import InputError, NotFoundError

SMALL = {"vector_size": 16, "samples": 100_000}


@pytest.fixture(scope="module")
def memory(generate):
    labeled = generate(20, 20)
    network = ise.build_network(labeled)
    return SimpleNamespace(labeled=labeled, network=network, embedding=ise.train(network, **SMALL))


@pytest.fixture(scope="module")
def graph(db, memory):
    name = f"memory-{uuid.uuid4().hex[:8]}"
    graph = db.load(name, memory.labeled)
    graph.embed(**SMALL)
    yield graph
    db.drop(name)


@pytest.mark.parametrize(("word", "options"), [("Bank", {}), ("river1", {"topn": 3, "limit": 1})])
def test_senses(graph, memory, word, options):
    ours = ise.senses(memory.network, word, embedding=memory.embedding, **options)
    pd.testing.assert_frame_equal(ours, graph.senses(word, **options))
    assert not ise.senses(memory.network, word)["nearest"].any()


def test_contexts(graph, memory):
    ours = ise.contexts(memory.network, "Bank", "a")
    assert ours["context"].str.startswith("river").all()
    pd.testing.assert_frame_equal(ours, graph.query("contexts", word="Bank", identity="a"))


@pytest.mark.parametrize(("view", "source"), [("typed", "network"), ("similar", "embedding")])
@pytest.mark.parametrize("options", [{}, {"word": "Bank", "topn": 3}])
def test_networkx(graph, memory, view, source, options):
    ours = ise.to_networkx(getattr(memory, source), **options)
    assert ours.edges
    assert nx.utils.graphs_equal(ours, graph.to_networkx(view, **options))


def test_the_graph_of_meanings(graph, memory):
    words = ["Bank", "river1", "money1"]
    found = embed_meanings(memory.embedding, memory.labeled, words, encoder="corpus")
    listed = ise.meanings(memory.labeled, "bank", encoder="corpus")[["meaning", "name", "count"]]
    assert found.table.query("word == 'bank'")[list(listed)].values.tolist() == listed.values.tolist()
    graph.store_meanings(words, encoder="corpus")
    ours = ise.to_networkx(found)
    assert {kind for *_, kind in ours.edges(data="type")} >= {"HAS_IDENTITY", "SIMILAR_TO"}
    assert nx.utils.graphs_equal(ours, graph.to_networkx("meanings"))


def test_communities(graph, memory):
    pd.testing.assert_frame_equal(ise.analyze(memory.embedding, topn=4), graph.analyze(topn=4))


def test_communities_of_stored_meanings(db, name, memory, capsys):
    graph = db.load(name, memory.labeled)
    graph.embed(**SMALL)
    graph.store_meanings(encoder="corpus")
    table = graph.analyze(topn=4, similar_to=True)
    pd.testing.assert_frame_equal(ise.analyze(memory.labeled, topn=4, encoder="corpus"), table)
    assert nx.utils.graphs_equal(
        ise.to_networkx(memory.labeled, encoder="corpus"), graph.to_networkx("meanings")
    )
    stored = "MATCH (s:IseSense {corpus: $corpus}) RETURN count(s.community) AS senses"
    assert graph.query(stored).senses[0] == len(table)
    assert "meaning" not in graph.analyze(meanings=False)
    assert run(["analyze", name]) == run(["distances", name]) == 0
    assert "Bridges" in capsys.readouterr().out


def test_stability(graph, memory):
    ours = ise.stability(memory.embedding, memory.labeled, "bank", runs=2)
    pd.testing.assert_frame_equal(ours, graph.stability("bank", runs=2))


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda m: ise.build_network(m.labeled.corpus), "ise.recognize"),
        (lambda m: ise.build_network("reviews.csv"), "ise.recognize"),
        (lambda m: ise.train(m.labeled), "ise.build_network"),
        (lambda m: ise.moved(m.embedding, m.network), "ise.train"),
        (lambda m: ise.senses(m.labeled, "bank"), "ise.build_network"),
        (lambda m: ise.senses(m.network, "bank", embedding=m.network), "ise.train"),
        (lambda m: ise.contexts(m.embedding, "bank", "a"), "ise.build_network"),
        (lambda m: ise.to_networkx(m.labeled.corpus), "ise.build_network"),
        (lambda m: ise.to_networkx(m.network, "similar"), "ise.train"),
        (lambda m: ise.to_networkx(m.network, "bank"), "word="),
        (lambda m: ise.analyze(m.network), "ise.train"),
        (lambda m: ise.stability(m.labeled, m.embedding, "bank"), "ise.train"),
        (lambda m: ise.stability(m.embedding, m.network, "bank"), "ise.recognize"),
        (lambda m: ise.evaluate(m.network, m.labeled.corpus), "ise.read"),
        (lambda m: ise.evaluate(m.embedding, m.labeled.corpus), "files of ratings"),
    ],
)
def test_a_wrong_kind_of_argument_is_told_what_to_pass(memory, call, advice):
    with pytest.raises(InputError, match=advice):
        call(memory)


def test_a_word_whose_senses_were_deleted_is_named(db, name, memory):
    graph = db.load(name, memory.labeled)
    graph.embed(**SMALL)
    graph.write("MATCH (s:IseSense {corpus: $corpus, word: 'bank'}) DETACH DELETE s")
    # The published run still has them.
    assert len(graph.stability("bank", runs=1)) == 10
    assert graph.to_networkx("similar", word="bank").edges
    graph.embed(**SMALL)
    for call in (
        lambda: graph.stability("bank", runs=1),
        lambda: graph.stability("bank", "a", runs=1),
        lambda: graph.to_networkx(word="bank"),
        lambda: graph.to_networkx("similar", word="bank"),
        lambda: graph.embedding().senses("bank"),
        lambda: graph.embedding().most_similar("bank"),
    ):
        with pytest.raises(NotFoundError, match="'bank' has no senses"):
            call()
    assert "bank" in dict(graph.to_networkx().nodes(data="label")).values()
