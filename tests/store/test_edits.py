"""What the user does in Cypher: edits are honored or named, and their own data is left alone."""

import pytest

import ise_graph as ise
from ise_graph.runtime.errors import ExistsError, StateError

EDGE = (
    "MATCH (s:IseSense {corpus: $c, word: 'bank', identity: 'finance'})"
    "-[r:CO_OCCURS]->(w:IseWord {text: 'money'}) "
)


def weight(graph, context="money"):
    network = graph.export()
    names = network.vocabulary
    assert (network.sense_context.data > 0).all()
    return network.sense_context[names.sense_row("bank", "finance"), names.word_row(context)]


def test_edited_weights_and_edges_are_exported(db, graph):
    for edit, expected in [
        ("SET r.weight = 2.5", 2.5),
        ("SET r.weight = 16777217", 16777217),
        ("SET r.weight = 0", 0),
        ("SET r.weight = 3 CREATE (s)-[:CO_OCCURS {weight: 4}]->(w)", 7),
        ("DELETE r", 0),
    ]:
        db.write(EDGE + edit, c=graph.name)
        assert weight(graph) == expected, edit
    db.write(
        "MATCH (s:IseSense {corpus: $c, word: 'bank', identity: 'finance'}), "
        "(w:IseWord {corpus: $c, text: 'fish'}) CREATE (s)-[:CO_OCCURS {weight: 9}]->(w)",
        c=graph.name,
    )
    assert weight(graph, "fish") == 9


def test_an_edited_edge_changes_the_trained_vectors(db, graph):
    before = ise.train(graph.export(), samples=20_000, vector_size=8)
    db.write(EDGE + "SET r.weight = 1000", c=graph.name)
    assert (ise.train(graph.export(), samples=20_000, vector_size=8).vectors != before.vectors).any()


def test_an_unusable_weight_is_named(db, graph):
    for value in (-1, None, "3", float("nan"), float("inf"), [1, 2], True):
        db.write(EDGE + "SET r.weight = $value", c=graph.name, value=value)
        with pytest.raises(StateError, match="from 'bank' in 'finance' to 'money'"):
            graph.export()


def test_an_unusable_count_is_named(db, graph):
    db.write(EDGE + "SET s.count = 'many'", c=graph.name)
    with pytest.raises(StateError, match=r"'bank'.*Set its count"):
        graph.export()


def test_deleted_nodes_are_left_out(db, graph, vectors_for, caplog):
    for nodes in ("IseWord {corpus: $c, text: 'the'}", "IseSense {corpus: $c, word: 'fish'}"):
        db.write(f"MATCH (n:{nodes}) DETACH DELETE n", c=graph.name)
    network = graph.export()
    assert "the" not in network.vocabulary.words
    assert "fish" in network.vocabulary.words
    assert not {"the", "fish"} & set(network.vocabulary.table()["word"])
    assert "whose Word or Identity node is gone" in caplog.text
    assert graph.publish(vectors_for(network)) == 1


def test_a_damaged_document_is_named(db, graph):
    db.write("MATCH (d:IseDocument {corpus: $c, text: 'hapax'}) SET d.ise_tokens = ['a', 'b']", c=graph.name)
    with pytest.raises(StateError, match="damaged by an edit"):
        graph.labeled()


@pytest.fixture
def theirs(db, name):
    """The user's nodes, with our public labels and our corpus's name. Returns a function that reads them."""
    db.write(
        "CREATE (:Corpus:Theirs {name: $c, corpus: $c}), (:Document:Theirs {corpus: $c, id: 'x'}), "
        "(:Run:Theirs {corpus: $c, id: 1}), (:Identity:Theirs {corpus: $c, name: 'finance'}), "
        "(:IdentityWord:Theirs {corpus: $c, word: 'bank', identity: 'finance', embedding: [1.0]})"
        "-[:CO_OCCURS {weight: 1}]->(:Word:Theirs {corpus: $c, text: 'money', embedding: [2.0]})",
        c=name,
    )
    yield lambda: db.query(
        "MATCH (n:Theirs {corpus: $c}) RETURN n, labels(n), COUNT { (n)--() } ORDER BY elementId(n)", c=name
    ).to_dict("records")
    db.write("MATCH (n:Theirs {corpus: $c}) DETACH DELETE n", c=name)


def test_other_corpora_and_the_users_nodes_are_never_touched(db, name, labeled, theirs, vectors_for):
    before, neighbor = theirs(), db.load(name + "-neighbor", labeled, window=2)
    try:
        graph = db.load(name, labeled)
        assert graph.export() == ise.build_network(labeled)
        graph.publish(vectors_for(graph.export()))
        db.load(name, labeled, replace=True)
        db.drop(name)
        assert theirs() == before
        assert neighbor.export() == ise.build_network(labeled, window=2)
    finally:
        db.drop(neighbor.name)


def test_the_users_relationships_are_deleted_only_on_request(db, graph, labeled, theirs, leftovers):
    before = theirs()
    db.write(
        EDGE + "MATCH (t:Theirs:Word {corpus: $c}), (c:IseCorpus {name: $c}) "
        "CREATE (s)-[:CO_OCCURS {weight: 5}]->(t), (t)-[:CO_OCCURS]->(w), (t)-[:USES]->(c), "
        "(s)-[:SYNONYM]->(s), (s)-[:SIMILAR_TO]->(s), (s)-[:SIMILAR_TO {run: 1}]->(s)",
        c=graph.name,
    )
    found = "2 of type 'CO_OCCURS', 1 of type 'SIMILAR_TO', 1 of type 'SYNONYM', 1 of type 'USES'"
    for action in (lambda: db.drop(graph.name), lambda: db.load(graph.name, labeled, replace=True)):
        with pytest.raises(ExistsError, match=found):
            action()
    assert graph.export() == ise.build_network(labeled)
    db.drop(graph.name, detach=True)
    assert leftovers(graph.name) == 0
    assert theirs() == before


def test_meanings_and_links_to_the_source_are_ours(db, graph, labeled, theirs, leftovers):
    before = theirs()
    ours = (
        EDGE + "MATCH (s)-[:OCCURS_IN]->(d), (t:Theirs:Word {corpus: $c}) WITH * LIMIT 1 "
        "CREATE (s)-[:EXPRESSES]->(m:IseMeaning:Meaning {corpus: $c})-[:MEANING_OF]->(w), "
        "(m)-[:USED_IN]->(d), (d)-[:FROM {ise_source: true}]->(t) "
    )
    db.write(ours, c=graph.name)
    db.load(graph.name, labeled, replace=True)
    assert db.query("MATCH (m:IseMeaning {corpus: $c}) RETURN m", c=graph.name).empty
    db.write(ours + "CREATE (d)-[:FROM]->(t), (m)-[:USED_IN]->(t)", c=graph.name)
    with pytest.raises(ExistsError, match="deleted: 1 of type 'FROM', 1 of type 'USED_IN'"):
        db.drop(graph.name)
    db.drop(graph.name, detach=True)
    assert leftovers(graph.name) == 0
    assert theirs() == before
