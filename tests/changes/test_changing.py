from concurrent.futures import ThreadPoolExecutor, wait

import pandas as pd
import pytest

import ise_graph as ise
from ise_graph.corpus.corpus import Corpus, Document
from ise_graph.runtime.errors import BusyError, ExistsError, InputError, StateError
from ise_graph.store import statement, statement_names
from ise_graph.store.changes import applying

SENSE = "(:IseSense {corpus: $corpus, word: 'bank', identity: 'finance'})"
EDGE = f"MATCH {SENSE}-[r:CO_OCCURS]->(:IseWord {{text: $to}})"
NEW = {"id": "6", "text": "bank money", "label": "finance"}


def weights(graph, to):
    return sorted(graph.query(f"{EDGE} RETURN r.weight AS weight", to=to)["weight"])


def train(graph, seed=1):
    return ise.train(graph.export(), vector_size=8, samples=2000, seed=seed, workers=1)


def test_repeating_a_change_writes_nothing(graph, read, records, contents):
    first = graph.add(read([*records, NEW]))
    assert (first["added"], first["replaced"], first["unchanged"], first["documents"]) == (1, 0, 5, 6)
    assert graph.remove([2, "2"])["removed"] == 1
    before = contents(graph), graph._stored.find().version
    assert graph.add(read([NEW]))["unchanged"] == 1
    assert graph.remove("2")["missing"] == ["2"]
    assert (contents(graph), graph._stored.find().version) == before


def test_edited_weights_take_the_difference(graph, read):
    graph.write(f"{EDGE} SET r.weight = 10.5", to="money")
    graph.write(f"{EDGE} DELETE r", to="lends")
    graph.write(f"{EDGE} SET r.weight = 'ask Ann'", to="the")
    graph.add(read([{**NEW, "text": "the bank money"}]))
    assert [weights(graph, to) for to in ("money", "lends", "the")] == [[11.5], [], ["ask Ann"]]
    graph.remove(["6", "3"])
    assert [weights(graph, to) for to in ("money", "lends", "the")] == [[10.5], [], ["ask Ann"]]


def test_parallel_edges_take_the_difference_once(graph, read):
    [before] = weights(graph, "money")
    graph.write(
        f"{EDGE} WITH startNode(r) AS s, endNode(r) AS w CREATE (s)-[:CO_OCCURS {{weight: 50}}]->(w)",
        to="money",
    )
    graph.add(read([NEW]))
    assert len(weights(graph, "money")) == 2
    assert sum(weights(graph, "money")) == before + 51
    graph.write(f"{EDGE} SET r.weight = 1", to="money")
    graph.add(
        read(
            [
                {**NEW, "text": "money"},
                {**NEW, "id": "2", "text": "money"},
                {**NEW, "id": "1", "text": "bank"},
            ]
        )
    )
    assert weights(graph, "money") == []


def test_a_deleted_word_stays_deleted_and_still_parts_its_neighbors(graph):
    graph.write(
        "MATCH (n:IseWord|IseSense {corpus: $corpus}) WHERE 'the' IN [n.text, n.word] DETACH DELETE n"
    )
    graph.remove("3")
    assert "the" not in graph.export().vocabulary.words
    assert set(graph.check()["problem"]) == {
        "word is missing",
        "sense is missing",
        "identity's `count` differs",
        "corpus size differs",
    }


def test_counts_edited_down_cost_no_node_that_is_in_use(graph):
    graph.write("MATCH (n:IseWord|IseSense|IseIdentity {corpus: $corpus}) SET n.count = 1")
    graph.remove("1")
    exported, expected = graph.export(), ise.build_network(graph.labeled(), window=2)
    assert exported.vocabulary.table()[["word", "identity"]].equals(
        expected.vocabulary.table()[["word", "identity"]]
    )


def test_a_document_keeps_the_users_properties_and_loses_stale_metadata(graph, read, records):
    graph.write("MATCH (d:IseDocument {corpus: $corpus, id: '1'}) SET d.note = 'mine', d.year = 1999")
    assert graph.add(read(records))["unchanged"] == 5
    assert graph.labeled().corpus.documents[0].metadata == {"note": "mine", "year": 1999}
    assert graph.add(read([{**NEW, "id": "1", "author": "A"}]))["replaced"] == 1
    assert graph.labeled().corpus.documents[0].metadata == {"author": "A", "note": "mine"}


@pytest.fixture
def attach(db, graph):
    """Joins a node of the user's, which has our public label, to the node that a pattern finds."""
    yield lambda pattern: graph.write(
        f"MATCH {pattern} WHERE n.corpus = $corpus "
        "CREATE (:Word {corpus: $corpus, text: 'river', mine: $corpus})-[:LIKES]->(n)"
    )
    graph.write("MATCH (n:Word {mine: $corpus}) DETACH DELETE n")


def likes(graph):
    return graph.query("MATCH (n:Word {mine: $corpus}) RETURN COUNT { (n)--() } AS n")["n"].tolist()


@pytest.mark.parametrize("pattern", ["(n:IseDocument {id: '4'})", "(n:IseWord {text: 'river'})"])
def test_the_users_relationships_go_only_on_request(graph, read, records, contents, attach, pattern):
    attach(pattern)
    graph.add(read([{**records[3], "text": "river river"}]))
    graph.add(read(records))
    before = contents(graph)
    with pytest.raises(ExistsError, match="1 of type 'LIKES'"):
        graph.remove("4")
    assert (contents(graph), likes(graph)) == (before, [1])
    graph.remove("4", detach=True)
    assert likes(graph) == [0]
    assert graph.check().empty


def test_a_relationship_made_after_a_cut_is_also_asked_about(graph, attach, cut):
    cut(statement="drop/nodes")
    with pytest.raises(KeyboardInterrupt):
        graph.remove("4")
    attach("(n:IseDocument {id: '4'})")
    with pytest.raises(ExistsError):
        graph.remove("4")
    assert graph.remove("4", detach=True)["state"] == "ready"


def test_another_corpus_with_the_same_ids_is_not_touched(db, graph, read, records, contents):
    other = db.load(f"{graph.name}-other", ise.recognize(read(records)))
    try:
        before = contents(other)
        graph.add(read([{**NEW, "id": "1"}]))
        graph.remove(["4", "5"])
        assert contents(other) == before
    finally:
        db.drop(other.name)


def test_documents_read_with_other_settings_are_tokenized_again(graph, read):
    graph.add(
        read([{"id": "6", "text": "The bank of the river", "label": "NATURE"}], stop_words=["the", "of"])
    )
    assert graph.labeled().corpus.lengths[-1] == 5
    assert graph.export().vocabulary.identities == ["finance", "nature"]
    assert graph.check().empty


def test_tags_follow_their_tokens_to_the_stored_tokenizer_or_are_refused(db, name):
    def tagged(text, tags, stop_words):
        return ise.read([text.split()], tags=[tags.split()], stop_words=stop_words)

    graph = db.load(name, ise.recognize(tagged("the can can rust", "D N V V", ["the"]), "tags"), min_count=1)
    graph.add(tagged("the rust spreads", "D N V", "none"))
    assert graph.query("senses", word="rust")["identity"].sort_values().tolist() == ["N", "V"]
    with pytest.raises(InputError, match=r"tokenizer=graph\.settings\.tokenizer"):
        graph.add(tagged("a can", "D N", ["a"]))
    with pytest.raises(InputError, match="a tag for each token"):
        graph.add(ise.read(["no tags"]))
    assert graph.check().empty


def test_wrong_arguments_are_refused(graph, read):
    with pytest.raises(InputError, match=r"ise\.read"):
        graph.add("file.csv")
    with pytest.raises(InputError, match="Two documents"):
        graph.add(read([NEW]).select([0, 0]))
    for document in (Document("6", "half a pair \ud83d"), Document("6", "text", (), {"nested": {"a": 1}})):
        with pytest.raises(InputError, match="cannot be stored"):
            graph.add(Corpus.from_documents([document], graph.settings.tokenizer))
    for ids in (None, pd.DataFrame({"id": ["1"]})):
        with pytest.raises(InputError, match="ids of documents"):
            graph.remove(ids)


def test_a_change_waits_for_no_other_writer(graph):
    with ise.connect() as other, other.graph(graph.name).writing(), pytest.raises(BusyError):
        graph.remove("1")


def test_a_cut_change_keeps_answering_and_the_next_writer_finishes_it(graph, read, cut):
    graph.publish(published := train(graph))
    cut(statement="load/co_occurs")
    with pytest.raises(KeyboardInterrupt):
        graph.add(read([{"id": "6", "text": "river bank boats boats", "label": "travel"}]))
    assert (graph.embedding().vectors == published.vectors).all()
    assert len(graph.most_similar("bank", "finance", min_count=1)) > 0
    assert graph.check()["problem"].tolist() == ["an add or a remove is not finished"]
    with pytest.raises(StateError, match=r"cut short.*`ise sync`"):
        graph.export()
    with graph.writing():
        assert "boats" in graph.export().vocabulary.words
    assert graph.check().empty


def test_a_reader_waits_for_a_change_that_is_under_way(graph, read, monkeypatch):
    apply, readers = applying._apply, []

    def with_a_reader(*arguments):
        readers.append(pool.submit(graph.concordance, "bank", meanings=False))
        assert not wait(readers, timeout=0.5).done
        apply(*arguments)

    monkeypatch.setattr(applying, "_apply", with_a_reader)
    with ThreadPoolExecutor() as pool:
        graph.add(read([{"id": "6", "text": "river bank boats", "label": "travel"}]))
    assert set(readers[0].result()["document"]) == set("123456")


def test_a_resumed_change_counts_what_it_finishes(graph, read, records, cut):
    more = read([records[0], {**records[1], "text": "money money"}, {**records[2], "id": "6"}])
    for call, counts in (
        (lambda: graph.add(more), {"added": 1, "replaced": 1, "unchanged": 1}),
        (lambda: graph.remove(["6", "7"]), {"removed": 1, "missing": ["7"]}),
    ):
        cut(statement="changes/update_edges")
        with pytest.raises(KeyboardInterrupt):
            call()
        done = call()
        assert {key: done[key] for key in counts} == counts


def test_nodes_that_come_back_have_their_vectors_in_both_runs(graph, read, records):
    graph.publish(train(graph, seed=1))
    graph.publish(train(graph, seed=2))
    before = graph.most_similar("river", "nature", min_count=1)
    graph.remove(["1", "2", "3", "4", "5"])
    graph.add(read(records))
    assert graph.check().empty
    assert graph.most_similar("river", "nature", min_count=1).equals(before)
    assert graph.most_similar("river", "nature")["word"].tolist() == ["bank"]  # from the index
    graph.rollback()
    assert graph.check().empty


def test_the_first_release_s_snapshots_lose_a_removed_identity_and_keep_their_vectors(released_graph):
    def spelled():
        chunks = released_graph.query("MATCH (k:IseChunk {corpus: $corpus}) RETURN k.data AS data")["data"]
        return any(b'"beers"' in chunk for chunk in chunks)

    before, corpus = released_graph.embedding(), released_graph.labeled().corpus
    beers = corpus.select([row for row, document in enumerate(corpus.documents) if document.label == "beers"])
    assert spelled()
    released_graph.remove(document.id for document in beers.documents)
    assert not spelled()
    released_graph.add(beers)
    assert released_graph.embedding().vocabulary == before.vocabulary
    assert (released_graph.embedding().vectors == before.vectors).all()


def test_a_change_looks_up_what_it_touches_and_scans_nothing_else(db, graph):
    def operators(plan):
        return [
            plan["operatorType"],
            *(name for child in plan.get("children", ()) for name in operators(child)),
        ]

    with db._store.connection._session(writes=True) as session:
        for name in set(statement_names("changes")) - {"find", "documents"}:
            cypher = (
                statement(f"changes/{name}").replace("<type>", "CO_OCCURS").replace("<weight>", "r.weight")
            )
            plan = session.run(f"EXPLAIN {cypher}").consume().plan
            assert [each for each in operators(plan) if "Scan" in each] == [], name
