"""Search by meaning, with the real encoder on the user's own nodes."""

import uuid

import neo4j
import pytest

import ise_graph as ise
from ise_graph.graph import question
from ise_graph.runtime.errors import InputError, NotFoundError
from ise_graph.store import statement
from ise_graph.store.connection import Transaction
from tests.meanings.conftest import recognized, write
from tests.meanings.texts import MONEY, RIVER

LENDER, SHORE = "can the bank give me a loan", "fishing from the muddy bank of a river"


@pytest.fixture(scope="module")
def label():
    return f"Note{uuid.uuid4().hex[:12]}"


@pytest.fixture(scope="module")
def graph(db, label):
    rows = [
        {
            "id": f"{theme}{n}",
            "text": f"Dear all. {text}",
            "desk": ("north", "south")[n % 2],
            "year": 2000 + n,
        }
        for theme, texts in (("money", MONEY), ("river", RIVER))
        for n, text in enumerate(texts)
    ]
    db.write(f"UNWIND $rows AS row CREATE (n:{label}) SET n = row", rows=rows)
    source = (
        f"MATCH (n:{label}) RETURN n.id AS id, n.text AS text, n.desk AS label, n.year AS year, n AS node"
    )
    graph = ise.load(cypher=source, name=f"test-{uuid.uuid4().hex}", db=db, language="en", min_count=2)
    graph.store_meanings("bank")
    yield graph
    db.drop(graph.name)
    db.write(f"MATCH (n:{label}) DELETE n")


@pytest.fixture(scope="module")
def driver(address):
    with neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password)) as driver:
        yield driver


def themes(ids):
    return {id[:5] for id in ids}


def test_hits_have_the_questions_meaning(graph, monkeypatch):
    monkeypatch.setattr(question, "_voted", None)  # the encoder alone tells
    for text, theme in ((LENDER, "money"), (SHORE, "river"), ("the bank charged me twice", "money")):
        hits = graph.search(text, topn=30)
        assert themes(hits["document"]) == {theme}
        assert len(hits) >= 7
        assert hits["score"].is_monotonic_decreasing
    best = graph.search(LENDER, topn=1).iloc[0]
    assert best.index.tolist() == ["document", "score", "identity", "passage", "meanings", "node"]
    assert (best["document"], best["identity"], best["passage"]) == ("money3", "south", MONEY[3])
    assert best["node"]["id"] == "money3"
    lines = graph.concordance("bank").set_index("document")
    assert [(m["word"], m["meaning"]) for m in best["meanings"]] == [("bank", lines["meaning"]["money3"])]


def test_a_question_that_is_too_short_says_so_and_gets_each_meaning(graph, command):
    hits = graph.search("the Bank", topn=4)
    assert sorted(id[:5] for id in hits["document"]) == ["money", "money", "river", "river"]
    assert "too short" in hits.attrs["notes"][0]
    assert "too short" in command("search", graph.name, "bank", "--json")[0]["ise_caveats"]
    printed = command("search", graph.name, "bank")
    assert all(name in printed for name in graph.stored_meanings()["name"])


def test_filters_apply_before_the_list_is_cut(graph, command):
    hits = graph.search(LENDER, topn=3, identity="North")
    assert (len(hits), set(hits["identity"])) == (3, {"north"})
    assert set(graph.search(LENDER, where="year>=2008")["document"]) == {"money8", "money9"}
    both = command(
        "search", graph.name, LENDER, "--where", "Year=2001..2004", "--where", "label!=north", "--json"
    )
    assert [hit["document"] for hit in both] == ["money3", "money1"]


def test_a_rare_word_is_found_and_what_is_not_there_is_named(graph):
    assert graph.search("otter")["document"].tolist() == ["river5"]
    for text, note in (("zebra", "No document has 'zebra'"), ("of the", "only stop words")):
        assert (hits := graph.search(text)).empty
        assert note in hits.attrs["notes"][0]
    assert themes(graph.search("river'}) DETACH DELETE d // \ud83d")["document"]) == {"river"}


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"text": " "}, InputError, "as text"),
        ({"text": ["bank"]}, InputError, "as text"),
        ({"text": "bank " * 3000}, InputError, "at most"),
        ({"topn": 0}, InputError, "topn"),
        ({"identity": "east"}, NotFoundError, "'north', 'south'"),
        ({"where": "yaer=2001"}, NotFoundError, "Did you mean 'year'"),
        ({"where": "year>2050"}, InputError, "No document meets"),
    ],
)
def test_a_bad_question_says_why(graph, arguments, error, message):
    with pytest.raises(error, match=message):
        graph.search(**{"text": "bank"} | arguments)


def test_any_driver_gets_the_same_ranking_and_the_users_nodes(graph, driver, label, monkeypatch):
    run, names = Transaction.run, set()
    monkeypatch.setattr(
        Transaction, "run", lambda self, name, **given: names.add(name) or run(self, name, **given)
    )
    hits = graph.search("bank loan")
    assert names == {"corpus/one", "search/words", "search/documents", "search/mentions"}
    given = {"words": ["bank", "loan"], "meanings": [[*hits.attrs["meanings"]["bank"]], None], "where": {}}
    found = driver.execute_query(
        statement("search/documents"), corpus=graph.name, identities=None, topn=10, **given
    ).records
    assert [row["document"] for row in found] == hits["document"].tolist()
    assert found[0]["node"].labels == {label}


def test_the_retriever_searches_alone_or_filters_anothers_hits(graph, driver, db, label):
    retrievers = pytest.importorskip("neo4j_graphrag.retrievers")
    from neo4j_graphrag.embeddings import Embedder

    from ise_graph.retrieval import MeaningRetriever

    [item] = MeaningRetriever(graph).search(query_text=LENDER, top_k=1, identity="south").items
    assert (item.content, item.metadata["document"]) == (MONEY[3], "money3")

    class ByLength(Embedder):
        def embed_query(self, text):
            return [len(text), 50.0]

    db.write(f"MATCH (n:{label}) SET n.vector = [size(n.text), 50.0]")
    options = "{indexConfig: {`vector.dimensions`: 2, `vector.similarity_function`: 'euclidean'}}"
    driver.execute_query(f"CREATE VECTOR INDEX {label} FOR (n:{label}) ON n.vector OPTIONS {options}")
    try:
        driver.execute_query("CALL db.awaitIndex($name)", name=label)
        blind = retrievers.VectorRetriever(driver, label, ByLength(), ["id"])
        every = [item.content for item in blind.search(query_text=SHORE, top_k=30).items]
        kept = [
            item.content for item in MeaningRetriever(graph, blind).search(query_text=SHORE, top_k=6).items
        ]
        assert any("money" in content for content in every[:6])
        assert kept == [content for content in every if "river" in content][:6]
        nameless = retrievers.VectorCypherRetriever(driver, label, "RETURN node.id AS id", ByLength())
        with pytest.raises(InputError, match="elementId"):
            MeaningRetriever(graph, nameless).search(query_text=SHORE)
    finally:
        driver.execute_query(f"DROP INDEX {label}")


def test_a_compact_graph_with_the_corpus_encoder_is_searched_and_follows_new_documents(db, name):
    frame = write(150).set_index("id", drop=False)
    graph = db.load(name, recognized(frame[:140]), compact=True)
    plain = graph.search("bank heron", topn=200)
    assert set(frame["theme"][plain["document"]]) == {"river", "money"}
    assert "--all" in plain.attrs["notes"][0]
    graph.store_meanings(encoder="corpus")
    graph.add(recognized(frame[140:]))
    assert set(
        graph.query("MATCH (m:Meaning {corpus: $corpus, word: 'bank'}) RETURN m.ise_uses AS u")["u"]
    ) == {"lists"}
    hits = graph.search("bank heron", topn=200)
    assert set(hits["document"]) == set(frame.index[frame["theme"] == "river"])
    assert {m["meaning"] for row in hits["meanings"] for m in row if m["word"] == "bank"} == {1}
