import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ise_graph as ise
from ise_graph.runtime.errors import ExistsError, InputError, NotFoundError, StateError
from ise_graph.store import edges, exporting

WORDS = ["a", "b", "c", "B", "two words", "é", "\U0001f600", "\uffff", "`'\"\\", "nul\0", "nul"]
IDENTITIES = ["x", "y", "}) DETACH DELETE n //"]
TOKENS = st.tuples(st.integers(0, len(WORDS) - 1), st.integers(0, len(IDENTITIES) - 1))


def tagged(documents, like):
    tokens = np.array([token for document in documents for token in document], np.int32).reshape(-1, 2)
    corpus = replace(
        like.corpus,
        documents=[ise.Document(f"d{-row}", "text") for row in range(len(documents))],
        words=WORDS,
        tokens=tokens[:, 0],
        offsets=np.cumsum([0, *map(len, documents)]),
    )
    return ise.LabeledCorpus(corpus, "tags", IDENTITIES, tokens[:, 1])


def spelled(labeled):
    corpus = labeled.corpus
    tokens = zip(corpus.tokens, labeled.token_identities, strict=True)
    return [(corpus.words[w], labeled.identities[i]) for w, i in tokens], corpus.offsets.tolist()


def with_documents(labeled, change):
    documents = [change(document) for document in labeled.corpus.documents]
    return replace(labeled, corpus=replace(labeled.corpus, documents=documents))


@settings(max_examples=10)
@given(st.lists(st.lists(TOKENS, max_size=12), max_size=5), st.integers(1, 3), st.integers(1, 3))
def test_what_is_loaded_comes_back(db, name, labeled, documents, window, min_count):
    labeled = tagged([[(0, 0)] * 3, *documents], labeled)
    graph = db.load(name, labeled, window=window, min_count=min_count, replace=True)
    assert graph.export() == ise.build_network(labeled, window=window, min_count=min_count)
    assert spelled(graph.labeled()) == spelled(labeled)


def test_small_tiles_and_batches_give_the_same_network(db, name, labeled, monkeypatch):
    monkeypatch.setattr(edges, "_EDGES_PER_BATCH", 8)
    monkeypatch.setattr(edges, "_EDGES_PER_READ", 30)
    monkeypatch.setattr("ise_graph.sense.network.building._PAIRS_PER_BLOCK", 200)
    graph, network = db.load(name, labeled), ise.build_network(labeled)
    assert graph.export() == network
    assert graph.export().fingerprint == network.fingerprint
    assert graph.status()["edges"] == network.sense_context.nnz


def test_the_graph_is_as_documented(db, graph):
    senses = db.query(
        "MATCH (w:Word)<-[:SENSE_OF]-(s:IdentityWord {corpus: $c, word: 'bank'})"
        "-[h:HAS_IDENTITY]->(i:Identity) "
        "RETURN s.identity, s.count, h.weight, i.name, i.kind, w.count, w.senses, "
        "COLLECT { MATCH (s)-[o:OCCURS_IN]->(d:Document) RETURN o.count ORDER BY d.ise_position } "
        "ORDER BY s.identity",
        c=graph.name,
    )
    assert senses.to_numpy().tolist() == [
        ["finance", 5, 5, "finance", "category", 7, 2, [2, 1, 2]],
        ["nature", 2, 2, "nature", "category", 7, 2, [1, 1]],
    ]
    rare = db.query("MATCH (r:IseRareWord {corpus: $c, text: 'hapax'}) RETURN r", c=graph.name)["r"][0]
    assert (rare["count"], rare["documents"]) == (1, [graph.labeled().corpus.documents[-1].id])


def test_metadata_comes_back_and_cannot_overwrite_our_properties(db, name, labeled):
    metadata = dict.fromkeys(
        ["corpus", "id", "text", "label", "ise_tokens", "meta_id", "meta_x", ""], "theirs"
    )
    metadata |= {"year": 1999, "score": 0.5, "ok": True, "tags": ["a", "b"], "none": [], "a `b`": "c"}
    labeled = with_documents(labeled, lambda d: replace(d, labels=d.labels * 2, metadata=metadata))
    stored = db.load(name, labeled).labeled()
    assert stored.corpus.documents == labeled.corpus.documents
    assert stored.corpus.columns == labeled.corpus.columns
    assert db.query("MATCH (d:Document {corpus: $c, year: 1999}) RETURN d", c=name).shape[0] == len(labeled)


def test_light_edges_are_left_out_only_on_request(db, name, labeled, caplog):
    pruned = ise.build_network(labeled, min_edge_weight=2)
    caplog.clear()
    assert db.load(name, labeled).export(min_edge_weight=2) == pruned
    assert "Left out" in caplog.text
    assert db.load(name, labeled, min_edge_weight=2, replace=True).export() == pruned


def test_any_rows_can_be_exported_by_a_pickled_reader(graph, address):
    reader = exporting.EdgeReader.open(graph._stored)
    rows, read_rows = np.arange(len(reader.vocabulary))[::-3], reader.portable(graph._stored)
    part, identities = pickle.loads(pickle.dumps(read_rows))(rows), reader.sense_identity(graph._stored)
    network = graph.export()
    assert (part != network.sense_context[rows]).nnz == (identities != network.sense_identity).nnz == 0
    assert address.password not in repr(read_rows)


def test_a_taken_name_is_refused_without_replace(db, graph, labeled):
    with pytest.raises(ExistsError, match="replace=True"):
        db.load(graph.name, labeled, window=1)
    for other in ({"window": 1}, {"compact": True}):
        with pytest.raises(ExistsError):
            ise.load(labeled.corpus, name=graph.name, db=db, resume=True, **other)
    assert ise.load(labeled.corpus, name=graph.name, db=db, resume=True).status() == graph.status()


@pytest.mark.parametrize("statement", ["changes/create_nodes", "load/co_occurs", "corpus/update"])
def test_a_cut_load_never_passes_for_whole_and_loading_again_mends_it(db, name, labeled, cut, statement):
    cut(statement)
    with pytest.raises(KeyboardInterrupt):
        db.load(name, labeled)
    with pytest.raises(StateError, match="not whole"):
        db.graph(name)
    assert db.load(name, labeled).export() == ise.build_network(labeled)


@pytest.mark.parametrize(
    ("statement", "window"), [("load/co_occurs", 5), ("drop/nodes", 1), ("load/rename", 1)]
)
def test_a_cut_replace_leaves_the_old_corpus_or_the_new(
    db, graph, labeled, cut, leftovers, statement, window
):
    cut(statement)
    with pytest.raises(KeyboardInterrupt):
        db.load(graph.name, labeled, window=1, replace=True)
    assert db.graph(graph.name).export() == ise.build_network(labeled, window=window)
    db.drop(graph.name)
    assert leftovers(graph.name) == leftovers("~" + graph.name) == leftovers("~~" + graph.name) == 0


def test_a_cut_drop_is_finished_by_dropping_again(db, graph, cut, leftovers, vectors_for):
    graph.publish(vectors_for(graph.export()))
    [uid] = db.query("MATCH (c:IseCorpus {name: $c}) RETURN c.uid AS uid", c=graph.name)["uid"]
    cut("drop/nodes")
    with pytest.raises(KeyboardInterrupt):
        db.drop(graph.name)
    with pytest.raises(StateError, match="being dropped"):
        graph.embedding()
    db.drop(graph.name)
    assert leftovers(graph.name) == 0
    assert not db.query("SHOW INDEXES YIELD name")["name"].str.contains(uid).any()
    with pytest.raises(NotFoundError):
        db.drop(graph.name)


def test_nodes_whose_corpus_node_was_deleted_need_replace(db, graph, labeled):
    db.write("MATCH (c:IseCorpus {name: $c}) DELETE c", c=graph.name)
    with pytest.raises(ExistsError):
        db.load(graph.name, labeled)
    assert db.load(graph.name, labeled, replace=True).export() == ise.build_network(labeled)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: replace(d, id="same"), "Two documents"),
        (lambda d: replace(d, id=d.id + "é" * 2000), "can index"),
        (lambda d: replace(d, text="half \ud83d"), "surrogate"),
    ],
)
def test_documents_that_cannot_be_stored_leave_the_old_corpus(db, graph, labeled, change, message):
    with pytest.raises(InputError, match=message):
        db.load(graph.name, with_documents(labeled, change), replace=True)
    assert graph.export() == ise.build_network(labeled)


@pytest.mark.parametrize("bad", ["", " x", "a\nb", "~x", "x" * 101, None])
def test_a_bad_name_is_refused(db, labeled, bad):
    with pytest.raises(InputError, match="cannot name a corpus"):
        db.load(bad, labeled)


def test_a_name_is_only_text(db, name, labeled, vectors_for):
    odd = f"{name} `'\"}}) 名"
    try:
        graph = db.load(odd, labeled)
        assert graph.publish(vectors_for(graph.export())) == 1
        assert db.corpora().set_index("name").loc[odd, "state"] == "ready"
    finally:
        db.drop(odd)


def test_a_newer_format_is_neither_read_nor_written(db, graph, labeled):
    db.write("MATCH (c:IseCorpus {name: $c}) SET c.format = 4", c=graph.name)
    try:
        for action in (
            graph.export,
            lambda: db.drop(graph.name),
            lambda: db.load(graph.name, labeled, replace=True),
        ):
            with pytest.raises(StateError, match="Upgrade ise-graph"):
                action()
    finally:
        db.write("MATCH (c:IseCorpus {name: $c}) SET c.format = 1", c=graph.name)
    assert graph.export() == ise.build_network(labeled)
