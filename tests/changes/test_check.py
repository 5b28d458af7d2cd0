"""Each hand edit is named."""

import pytest

import ise_graph as ise

SENSE = "MATCH (s:IseSense {corpus: $corpus, word: 'bank', identity: 'nature'})"
EDGE = f"{SENSE}-[r:CO_OCCURS]->(w:IseWord {{text: 'fish'}})"
DOCUMENT = "MATCH (d:IseDocument {corpus: $corpus, id: '2'})"
CORPUS = "MATCH (c:IseCorpus {name: $corpus})"
TO_FISH = "'bank' in 'nature' to 'fish'"


def found(graph):
    return {row.problem: row.examples for row in graph.check().itertuples()}


def test_a_whole_graph_has_no_problem(graph):
    table = graph.check()
    assert (list(table.columns), len(table)) == (["problem", "count", "examples"], 0)


@pytest.mark.parametrize(
    ("edit", "problem", "example"),
    [
        (f"{EDGE} SET r.weight = 7", "CO_OCCURS has another weight", f"{TO_FISH}: 7, not 2"),
        (f"{EDGE} SET r.weight = [1]", "CO_OCCURS has another weight", f"{TO_FISH}: [1], not 2"),
        (f"{EDGE} DELETE r", "CO_OCCURS is missing", TO_FISH),
        (f"{EDGE} CREATE (s)-[:CO_OCCURS {{weight: 2}}]->(w)", "CO_OCCURS is there more than once", TO_FISH),
        (
            f"{SENSE} {DOCUMENT} CREATE (s)-[:OCCURS_IN]->(d)",
            "OCCURS_IN is not from the documents",
            "'bank' in 'nature' to '2'",
        ),
        (f"{SENSE}-[r:SENSE_OF]->() DELETE r", "SENSE_OF is missing", "'bank' in 'nature' to 'bank'"),
        (f"{SENSE} SET s.count = 9", "sense's `count` differs", "'bank' in 'nature': 9, not 2"),
        (f"{SENSE} DETACH DELETE s", "sense is missing", "'bank' in 'nature'"),
        ("CREATE (:IseWord {corpus: $corpus, text: ['x']})", "word is not from the documents", "['x']"),
        ("MATCH (n:IseRareWord {corpus: $corpus, text: 'swim'}) DELETE n", "rare word is missing", "'swim'"),
        (f"{DOCUMENT} SET d.text = 'other'", "document's text does not give its tokens", "'2'"),
        (
            f"{DOCUMENT} SET d.label = 'art'",
            "document's label is not its tokens' identity",
            "'2' is 'art', its tokens 'finance'",
        ),
        (
            f"{CORPUS} SET c.tokens = 'many'",
            "corpus size differs",
            "tokens: 'many' on the Corpus node, 29 by the documents",
        ),
    ],
)
def test_one_edit_is_one_problem(graph, edit, problem, example):
    graph.write(edit)
    assert found(graph) == {problem: [example]}


@pytest.mark.parametrize("edit", ["REMOVE d.ise_tokens", "SET d.text = 5", "SET d.ise_identities = [1]"])
def test_a_damaged_document_comes_before_what_follows_from_it(graph, edit):
    graph.write(f"{DOCUMENT} {edit}")
    assert next(iter(found(graph).items())) == ("document is damaged", ["'2'"])


def test_edits_to_the_published_run_are_named(graph):
    graph.publish(ise.train(graph.export(), vector_size=8, samples=2000))
    assert found(graph) == {}
    graph.write(f"{SENSE} SET s.vector_a = [x IN s.vector_a | x + 0.1]")
    graph.write("MATCH (w:IseWord {corpus: $corpus, text: 'fish'}) REMOVE w.vector_a")
    graph.write("MATCH (w:IseWord {corpus: $corpus, text: 'river'}) SET w.vector_a = 'none'")
    graph.write("MATCH (i:IseIdentity {corpus: $corpus, name: 'nature'}) SET i.embedding = [1.0]")
    assert found(graph) == {
        "sense's vector is not the published one": ["'bank' in 'nature'"],
        "word has lost its vector": ["'fish'"],
        "word's vector is not the published one": ["'river'"],
        "identity's `embedding` is not the published vector": ["'nature'"],
    }
    graph.write(f"DROP INDEX ise_{graph._stored.find().uid}_vector_a")
    graph.write("MATCH (k:IseChunk {corpus: $corpus}) DELETE k")
    assert list(found(graph)) == ["vector index is not online", "snapshot is damaged"]


@pytest.mark.parametrize("direction", ["ASC", "DESC"])
def test_examples_do_not_depend_on_the_order_of_the_edits(graph, direction):
    graph.write(
        f"{SENSE} UNWIND ['interest', 'lends', 'money'] AS text WITH s, text ORDER BY text {direction} "
        "MATCH (w:IseWord {corpus: $corpus, text: text}) "
        "CREATE (s)-[:CO_OCCURS {weight: 1}]->(w), (:IseWord {corpus: $corpus, text: text + '!'})"
    )
    assert found(graph) == {
        "word is not from the documents": ["'interest!'", "'lends!'", "'money!'"],
        "CO_OCCURS is not from the documents": [
            f"'bank' in 'nature' to {word!r}" for word in ("interest", "lends", "money")
        ],
    }
