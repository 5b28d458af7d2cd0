"""Meanings in Neo4j: storing, correcting, asking, and what each change of the corpus does to them."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import ise_graph as ise
from ise_graph.runtime.errors import ExistsError, InputError, NotFoundError
from ise_graph.store.stored import StoredCorpus
from tests.meanings.conftest import THEMES, embed, recognized, themes, write

BANK = "MATCH (m:Meaning {corpus: $corpus, word: 'bank'}) "
VECTORS = BANK + "RETURN m.embedding AS vector ORDER BY m.number"


def problems(graph):
    return graph.check()["problem"].tolist()


def test_the_graph_answers_as_memory_does_before_and_after_storing(db, name, labeled):
    graph = db.load(name, labeled)
    for _ in range(2):
        for function, options in (("meanings", {"by": "year", "step": 10}), ("concordance", {"sample": 20})):
            found = getattr(graph, function)("bank", encoder="corpus", **options)
            pd.testing.assert_frame_equal(
                found, getattr(ise, function)(labeled, "bank", encoder="corpus", **options)
            )
        graph.store_meanings(["Bank", "nowhere"], encoder="corpus")
    assert graph.meanings("bank").attrs["stored"]
    assert not graph.meanings("bank", encoder="corpus", threshold=0.9).attrs["stored"]
    written = graph.query(
        BANK + "MATCH (:Word {text: 'bank'})<-[:MEANING_OF]-(m)-[r:USED_IN]->(d:Document) "
        "UNWIND range(0, size(r.starts) - 1) AS i "
        "RETURN substring(d.text, r.starts[i], r.ends[i] - r.starts[i]) AS word, count(*) AS count"
    )
    assert written.to_numpy().tolist() == [["Bank", 135]]
    assert graph.query("MATCH (c:Corpus {name: $corpus}) RETURN c.format AS format")["format"][0] == 3
    db.drop(name)
    assert db.query("MATCH (n:IseMeaning|IseChunk {corpus: $name}) RETURN n", name=name).empty


@pytest.mark.slow
def test_a_second_question_reads_nothing_and_yet_sees_anyones_edit(local_server, labeled, monkeypatch):
    """On a server of its own, since a write by another test would be a reason to read again."""
    with ise.connect() as db, ise.connect() as other:
        graph = db.load("banks", labeled)
        graph.store_meanings("bank", encoder="corpus")
        first = graph.concordance("bank")
        with monkeypatch.context() as patch:
            patch.setattr(StoredCorpus, "read_rows", None)
            pd.testing.assert_frame_equal(db.graph("banks").concordance("bank"), first)
            assert len(graph.concordance("bank", meanings=False)) == len(first)
        other.write("MATCH (d:Document {id: 'd0'}) SET d.year = 1066")
        assert graph.concordance("bank")["year"][0] == 1066
        other.write("MATCH (m:Meaning {number: 1}) SET m.name = 'edge'")
        assert graph.meanings("bank")["name"][0] == "edge"


def test_names_and_merges_outlast_new_documents_and_finding_again(graph):
    graph.rename_meaning("bank", 2, "=the <b>lender</b>'s")
    with pytest.raises(ExistsError, match="already stands for meaning 2"):
        graph.rename_meaning("bank", 1, "=the <b>lender</b>'s")
    with pytest.raises(InputError, match="two or more"):
        graph.merge_meanings("bank", [2, "2"])
    graph.write(BANK + "WHERE m.number = 1 CREATE (m)-[:NOTED]->(m)")
    with pytest.raises(ExistsError, match="NOTED"):
        graph.merge_meanings("bank", [2, 1])
    graph.merge_meanings("bank", ["=the <b>lender</b>'s", 1], detach=True)
    graph.add(recognized(write(6, 1, "new")))
    assert graph.store_meanings("bank", encoder="corpus")["kept"] == 1
    assert graph.meanings("bank")[["meaning", "name", "count"]].to_numpy().tolist() == [
        [2, "=the <b>lender</b>'s", 144]
    ]
    assert problems(graph) == []
    assert graph.store_meanings("bank", encoder="corpus", replace=True)["words"] == 1
    assert graph.meanings("bank")[["meaning", "name"]].to_numpy().tolist() == [[2, "=the <b>lender</b>'s"]]
    assert graph.forget_meanings() == 1
    with pytest.raises(NotFoundError, match="--store"):
        graph.query("meanings", word="bank")


def test_new_and_rewritten_documents_join_the_stored_meanings_and_removed_ones_leave(graph):
    before = graph.stored_meanings()
    old = write()
    flipped = old[old["theme"] == "river"][:40].assign(theme="money", text=old["text"][3].replace("𝄞", "So"))
    relabeled = old[old["theme"] == "money"][:5].assign(label="judges")
    graph.add(recognized(pd.concat([flipped, relabeled, write(9, 1, "new")])))
    assert themes(graph) == {"river": 1, "money": 2}
    after = graph.stored_meanings()
    assert after["name"].equals(before["name"])
    assert after["count"][1] > after["count"][0]
    assert "judges" in after["identities"][1]
    assert problems(graph) == []

    lines = graph.concordance("bank")
    graph.remove(lines["document"][lines["theme"] == "river"].unique()[1:])
    assert graph.stored_meanings()["example"][0] in set(graph.concordance("bank", meaning=1)["sentence"])
    graph.remove(lines["document"].unique()[1:])
    graph.remove(lines["document"].unique()[:1])
    assert graph.stored_meanings().empty  # a word that only removed documents had is gone
    graph.add(recognized(old))
    graph.store_meanings("bank", encoder="corpus")
    assert themes(graph) == {"river": 1, "money": 2}
    assert graph.stored_meanings()["identities"].equals(before["identities"])
    assert problems(graph) == []


def test_a_refit_keeps_the_meanings_and_their_names(db, name):
    graph = db.load(name, recognized(write(), "topic", topics=2, iterations=5))
    graph.rename_meaning("bank", 1, "shore", encoder="corpus")
    assert graph.add(recognized(write(12, 1, "new")).corpus, refit=True)["refitted"]
    assert themes(graph) == {"river": 1, "money": 2}
    assert graph.meanings("bank")["name"][0] == "shore"
    assert problems(graph) == []


def test_vectors_follow_each_publish_and_rollback(graph):
    assert graph.query(VECTORS)["vector"].isna().all()
    seen = []
    for switch in (lambda: embed(graph), lambda: embed(graph, seed=2), graph.rollback):
        switch()
        seen.append(np.array(graph.query(VECTORS)["vector"].tolist()))
        for theme, number in {"river": 1, "money": 2}.items():
            assert set(graph.most_similar("bank", meaning=number, topn=4)["word"]) <= set(THEMES[theme])
    assert not np.allclose(seen[0], seen[1])
    assert np.array_equal(seen[0], seen[2])
    stored = graph.most_similar("bank", meaning=2)
    graph.forget_meanings("bank")
    pd.testing.assert_frame_equal(graph.most_similar("bank", meaning=2, encoder="corpus"), stored, atol=1e-4)


def test_queries_tags_and_exports_know_the_meanings(graph, tmp_path):
    embed(graph)
    graph.store_meanings(["heron", "loan"], encoder="corpus")
    shares = ise.meaning_shares(graph.meanings("bank")).set_index(["group", "meaning"])["share"]
    assert (
        graph.query("meanings", word="Bank").set_index(["identity", "meaning"])["share"].to_dict()
        == shares.to_dict()
    )
    found = graph.query("meaning_documents", word="bank", meaning=2, identity="anglers", topn=99)
    lines = graph.concordance("bank", meaning=2, identity="anglers")
    assert (
        dict(zip(found["id"], found["mentions"], strict=True)) == lines["document"].value_counts().to_dict()
    )
    own = graph.query("own_meanings", percent=85).query("word == 'bank'")
    assert own[["identity", "meaning"]].to_numpy().tolist() == [["anglers", 1]]
    (row,) = graph.query("polysemous").query("word == 'bank'").itertuples()
    share = graph.meanings("bank")["share"]
    assert (row.meanings, row.effective) == (2, pytest.approx(np.exp(-(share * np.log(share)).sum())))
    assert graph.query("similar_meanings", word="bank", meaning=2)["word"][0] == "loan"
    with pytest.raises(NotFoundError, match="no meaning 9"):
        graph.query("meaning_documents", word="bank", meaning=9)

    new = write(6, 5)
    tags = graph.tag(new["text"].tolist())
    numbers = tags[tags["word"] == "bank"].groupby("document")["meaning"].first()
    assert numbers.tolist() == new["theme"].map({"river": 1, "money": 2}).tolist()
    assert tags["meaning"][~tags["word"].isin(["bank", "heron", "loan"])].isna().all()

    ise.export(graph, tmp_path / "m.parquet", vectors="meanings")
    exported = pd.read_parquet(tmp_path / "m.parquet").query("word == 'bank'")
    assert np.array_equal(np.stack(exported["vector"]), graph.query(VECTORS)["vector"].tolist())
    ise.export(graph, tmp_path / "g.graphml")
    read = nx.read_graphml(tmp_path / "g.graphml")
    edges = read.edges(data=True)
    weights = [
        e["weight"] for _, m, e in edges if e["type"] == "EXPRESSES" and read.nodes[m]["word"] == "bank"
    ]
    assert sorted(weights) == sorted(graph.query("meanings", word="bank")["count"])


def test_the_check_names_each_edit(graph):
    for edit, problem in [
        ("SET m.count = 1", "meaning's `count` differs"),
        ("MATCH (m)<-[e:EXPRESSES]-() SET e.count = 1", "meaning's EXPRESSES differ"),
        ("MATCH (m)-[r:MEANING_OF]->() DELETE r", "meaning's MEANING_OF differs"),
        ("MATCH (m)-[r:USED_IN]->({id: 'd1'}) DELETE r", "word's USED_IN are not its mentions"),
        ("WHERE m.number = 2 DETACH DELETE m", "word's meanings are damaged"),
    ]:
        assert problem not in problems(graph)
        graph.write(BANK + edit)
        assert problem in problems(graph)
    assert len(graph.meanings("bank")) == 2  # the nodes only show them
    graph.store_meanings("bank", encoder="corpus", replace=True)
    assert (problems(graph), graph.status()["documents"]) == ([], 90)


def test_a_word_whose_senses_were_deleted_still_has_meanings(graph):
    embed(graph)
    graph.write("MATCH (s:IdentityWord {corpus: $corpus, word: 'bank'}) DETACH DELETE s")
    assert len(graph.meanings("bank")) == 2
    for question in (graph.senses, graph.most_similar):
        with pytest.raises(NotFoundError, match="deleted"):
            question("bank")
    graph.write("MATCH (w:Word {corpus: $corpus, text: 'loan'}) DETACH DELETE w")
    with pytest.raises(NotFoundError, match="deleted"):
        graph.most_similar("loan")
