"""Topics and polar words are fitted on the documents of the load."""

import pytest

import ise_graph as ise

REVIEWS = [
    {"id": "1", "text": "superb film plot", "label": "pos"},
    {"id": "2", "text": "dull film plot", "label": "neg"},
]
MORE = [{"id": "3", "text": "superb film mess", "label": "neg"}]


def polar(corpus):
    return ise.recognize(corpus, "sentiment", threshold=10)


def identities(graph, row):
    labeled = graph.labeled().select([row])
    return [labeled.identities[identity] for identity in labeled.token_identities]


def test_known_words_stay_polar_or_not_until_a_refit(db, name, read, caplog):
    graph = db.load(name, polar(read(REVIEWS)))
    graph.publish(ise.train(graph.export(), vector_size=8, samples=2000))
    graph.add(read(MORE))
    assert identities(graph, 2) == ["neg", "(non-polar)", "neg"]
    assert graph.check().empty

    graph.write("MATCH (c:IseCorpus {name: $corpus}) REMOVE c.reader")  # as the first release left it
    assert graph.add(read(MORE), refit=True)["refitted"]
    assert graph._stored.find().reader is None
    assert "discards your edits in Cypher, its vectors" in caplog.text
    assert graph.export() == ise.build_network(polar(read(REVIEWS + MORE)))
    assert identities(graph, 2) == ["(non-polar)", "(non-polar)", "neg"]
    assert graph.status()["run"] is None


def test_new_documents_take_the_stored_topics_and_a_refit_is_a_fresh_load(db, name, read, records, contents):
    def fitted(records):
        return ise.recognize(read(records), "topic", topics=2, iterations=20, seed=3)

    graph = db.load(name, fitted(records[:4]))
    names, first = graph.labeled().identities, identities(graph, 0)
    graph.add(read([{**records[0], "label": "other", "year": 1}, records[4]]))
    assert identities(graph, 0) == first
    assert set(identities(graph, 4)) <= set(names)
    assert graph.check().empty

    assert graph.remove("1", refit=True)["refitted"]
    version = graph._stored.find().version
    assert not graph.remove("1", refit=True)["refitted"]
    assert graph._stored.find().version == version
    assert contents(graph) == contents(db.load(name, fitted(records[1:]), replace=True))


@pytest.mark.parametrize("statement", ["load/co_occurs", "drop/nodes", "load/rename"])
def test_a_cut_refit_is_finished_by_the_same_call(db, name, read, cut, statement):
    graph = db.load(name, polar(read(REVIEWS)))
    cut(statement=statement)
    with pytest.raises(KeyboardInterrupt):
        graph.add(read(MORE), refit=True)
    db.graph(name).add(read(MORE), refit=True)
    assert graph.export() == ise.build_network(polar(read(REVIEWS + MORE)))


def test_given_identities_have_nothing_to_refit(graph, caplog):
    summary = graph.remove("1", refit=True)
    assert (summary["removed"], summary["refitted"]) == (1, False)
    assert "nothing to refit" in caplog.text
