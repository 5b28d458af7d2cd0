"""A compact corpus gives every answer that the full graph gives, with edits and changes too."""

import pickle
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import ise_graph as ise
from ise_graph.runtime.errors import NotFoundError
from ise_graph.store import sizing
from ise_graph.store.exporting import EdgeReader

pytestmark = pytest.mark.usefixtures("heavy_from_two")

EDGES = "MATCH (s:IseSense {corpus: $corpus})-[r:CO_OCCURS]->(w) "
EDGE = EDGES + "WHERE s.word = $word AND w.text = $context "
START = {"1": "a b a b c d a", "2": "b a b e c a", "3": "d c f"}
LETTERS = st.sampled_from("abcd")
TEXTS = st.lists(st.sampled_from("aaabbbcdef"), max_size=7).map(" ".join)
CHANGES = st.dictionaries(st.sampled_from("1245"), TEXTS, min_size=1, max_size=2) | st.sampled_from("123")
EDITS = st.tuples(st.sampled_from(["DELETE r", "SET r.weight = 1", "SET r.weight = 7.5"]), LETTERS, LETTERS)


def read(texts):
    rows = [{"id": id, "text": text, "label": "xy"[id == "3"]} for id, text in texts.items()]
    return ise.read(rows, text="text", label="label", id="id", tokenizer=ise.Tokenizer())


@pytest.fixture
def both(db, name):
    """Loads a corpus twice: in full, and compact."""

    def load(labeled, **options):
        full = db.load(f"{name}-full", labeled, replace=True, **options)
        return full, db.load(name, labeled, compact=True, replace=True, **options)

    yield load
    with suppress(NotFoundError):
        db.drop(f"{name}-full")


def assert_same_network(full, compact):
    assert compact.export() == full.export()
    assert compact.export().fingerprint == full.export().fingerprint


def assert_same_answers(full, compact, word, identity, other):
    for query, more in (("contexts", {}), ("shared_contexts", {"other": other}), ("documents", {})):
        values = {"word": word, "identity": identity, "topn": 50, **more}
        assert_frame_equal(compact.query(query, **values), full.query(query, **values))


@pytest.mark.parametrize("options", [{}, {"window": 2, "min_count": 1, "min_edge_weight": 2}])
def test_only_heavy_edges_are_stored_and_all_answers_are_the_same(both, labeled, options):
    full, compact = both(labeled, **options)
    weights = ise.build_network(labeled, **options).sense_context.data
    stored = compact.query(EDGES + "RETURN r.weight AS weight")["weight"]
    assert sorted(stored) == sorted(weights[weights >= 2])
    assert_same_network(full, compact)
    assert_same_answers(full, compact, "bank", "finance", "nature")
    assert compact.check().empty
    assert (compact.status()["edges"], compact.status()["compact"]) == (len(weights), True)
    assert [graph._stored.find().format for graph in (full, compact)] == [3, 3]


def test_a_worker_elsewhere_reads_any_rows(both, labeled):
    full, compact = both(labeled)
    reader = EdgeReader.open(compact._stored)
    rows = np.arange(len(reader.vocabulary))[::-2]
    part = pickle.loads(pickle.dumps(reader.portable(compact._stored)))(rows)
    assert (part != full.export().sense_context[rows]).nnz == 0


@pytest.mark.slow
@settings(max_examples=3)
@given(st.lists(EDITS | CHANGES, min_size=1, max_size=3))
@example([("DELETE r", "a", "c"), "2", {"4": "c a"}])  # a deleted edge turns light, and then gains
@example([("SET r.weight = 7.5", "a", "c"), "2", {"4": "d a d e"}])  # light edges turn heavy, and e is kept
def test_edits_and_changes_leave_the_full_graphs_network(both, steps):
    full, compact = both(ise.recognize(read(START)), window=2)
    for step in steps:
        if isinstance(step, tuple):
            edge = {"word": step[1], "context": step[2]}
            for identity in compact.query(EDGE + "AND r.weight > 0 RETURN s.identity AS i", **edge)["i"]:
                for graph in (full, compact):
                    graph.write(EDGE + "AND s.identity = $i " + step[0], i=identity, **edge)
            continue
        for graph in (full, compact):
            graph.add(read(step)) if isinstance(step, dict) else graph.remove(step)
    assert_same_network(full, compact)
    if not any(isinstance(step, tuple) for step in steps):
        assert compact.check().empty
        assert compact.status()["edges"] == full.status()["edges"]
        assert (compact.query(EDGES + "RETURN r.weight AS weight")["weight"] >= 2).all()


@pytest.mark.parametrize("node", ["IseSense {word: 'c', identity: 'x'}", "IseWord {text: 'c'}"])
def test_a_deleted_node_takes_its_light_edges_and_comes_back_without_them(both, node):
    graphs = both(ise.recognize(read(START)), window=2)
    for graph in graphs:
        graph.write(f"MATCH (n:{node}) WHERE n.corpus = $corpus DETACH DELETE n")
    assert_same_network(*graphs)
    for graph in graphs:
        graph.add(read({"4": "c c a"}))
    assert_same_network(*graphs)


def test_a_relationship_on_a_light_pair_sets_its_weight_and_check_reports_edits(both):
    full, compact = both(ise.recognize(read(START)), window=2)
    for graph in (full, compact):
        graph.write(
            "MATCH (s:IseSense {corpus: $corpus, word: 'd', identity: 'x'}), (w:IseWord {corpus: $corpus}) "
            "WHERE w.text IN ['b', 'c'] MERGE (s)-[r:CO_OCCURS]->(w) "
            "SET r.weight = CASE w.text WHEN 'b' THEN 0 ELSE 4 END"
        )
        graph.write(EDGE + "DELETE r", word="a", context="b")
    assert_same_network(full, compact)
    assert_same_answers(full, compact, "d", "x", "y")
    assert_frame_equal(compact.check(), full.check())


@pytest.mark.slow
@pytest.mark.parametrize("statement", ["corpus/update", "drop/light_edges"])
def test_a_graph_of_the_first_release_is_made_compact_in_place(released_graph, cut, statement):
    graph = released_graph
    light = EDGES + "WHERE r.weight = 1 WITH r ORDER BY s.word, s.identity, w.text LIMIT 1 "
    graph.write(light + "DELETE r")
    graph.write(light + "SET r.weight = 0.5")
    network, status = graph.export(), graph.status()
    cut(statement)
    with pytest.raises(KeyboardInterrupt):
        graph.compact()
    assert graph.export() == network
    assert graph.compact() == status | {"compact": True}
    assert graph.export() == network
    assert graph.query(EDGES + "WHERE r.weight < 2 RETURN r.weight AS w ORDER BY w")["w"].tolist() == [0, 0.5]


def test_a_slow_load_offers_to_be_compact(db, name, labeled, monkeypatch, caplog):
    monkeypatch.setattr(sizing, "_BOLT_RELATIONSHIPS_A_SECOND", 0.1)
    db.load(name, labeled, compact=True)
    assert "compact" not in caplog.text
    db.load(name, labeled, replace=True)
    assert "With compact=True it would write about" in caplog.text
