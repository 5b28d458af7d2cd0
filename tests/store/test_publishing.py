import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ise_graph as ise
from ise_graph.graph.embedding import checkpoint_folder
from ise_graph.runtime.errors import InputError, NotFoundError, ResourceError, StateError, TrainingError
from ise_graph.store import sizing
from ise_graph.store.access import consistently

POINTER = "MATCH (c:IseCorpus {name: $c}) WITH c.slot AS slot, c.uid AS uid "
NODES = "MATCH (n:IseSense|IseWord|IseIdentity {corpus: $c}) "


@pytest.fixture(scope="module")
def network(labeled):
    return ise.build_network(labeled)


def marks(db, graph, vector="n[slot]"):
    """The distinct (run's mark, size) of all vectors."""
    found = db.query(f"{POINTER}{NODES}RETURN DISTINCT {vector}[0], size({vector})", c=graph.name)
    return [tuple(row) for row in found.to_numpy().tolist()]


def indexed(db, graph, size):
    return db.query(
        POINTER + "CALL db.index.vector.queryNodes('ise_' + uid + '_' + slot, 100, $v) YIELD node "
        "RETURN node.word AS word ORDER BY word",
        c=graph.name,
        v=[1.0] * size,
    )["word"].tolist()


def assert_same(left, right):
    assert (left.vocabulary, left.settings, left.training) == (
        right.vocabulary,
        right.settings,
        right.training,
    )
    for matrix in ("vectors", "context_vectors", "identity_vectors"):
        assert getattr(left, matrix).tobytes() == getattr(right, matrix).tobytes()


def test_vectors_reach_their_nodes_exactly(db, graph, network, vectors_for):
    with pytest.raises(NotFoundError, match="ise embed"):
        graph.embedding()
    embedding = vectors_for(network)
    graph.publish(embedding)
    for label, order, expected in [
        ("IdentityWord", "n.word, n.identity", embedding.vectors),
        ("Word", "n.text", embedding.context_vectors),
        ("Identity", "n.name", embedding.identity_vectors),
    ]:
        stored = db.query(
            f"MATCH (n:{label} {{corpus: $c}}) RETURN n.embedding AS v ORDER BY {order}", c=graph.name
        )
        assert stored["v"].tolist() == expected.tolist()
    assert indexed(db, graph, 4) == network.vocabulary.table().query("count >= 5")["word"].tolist() != []


def test_the_documented_query_follows_the_pointer(db, graph, network, vectors_for):
    embedding = vectors_for(network)
    graph.publish(embedding)
    page = (Path(__file__).parents[2] / "docs" / "graph-model.md").read_text(encoding="utf-8")
    query = page.split("### Following the pointer")[1].split("```cypher")[1].split("```")[0]
    found = db.query(query, corpus=graph.name, word="river", identity="nature")
    expected = embedding.most_similar("river", "nature")
    assert found["word"].tolist() == expected["word"].tolist()
    assert found["cosine"].tolist() == pytest.approx(expected["cosine"].tolist(), abs=1e-5)


def test_the_published_embedding_outlives_changes_to_the_nodes(db, graph, network, vectors_for, monkeypatch):
    monkeypatch.setattr("ise_graph.store.chunks._CHUNK_BYTES", 200)
    embedding = vectors_for(network)
    graph.publish(embedding)
    db.write("MATCH (s:IseSense {corpus: $c, word: 'bank'}) DETACH DELETE s", c=graph.name)
    assert_same(graph.embedding(), embedding)
    db.write("MATCH (k:IseChunk {corpus: $c, run: 1, part: 3}) DELETE k", c=graph.name)
    with pytest.raises(StateError, match="damaged"):
        graph.embedding()


def test_runs_are_recorded_and_one_can_be_rolled_back(db, graph, network, vectors_for):
    assert [graph.publish(vectors_for(network, mark)) for mark in (1, 2, 3)] == [1, 2, 3]
    runs = graph.runs()
    assert runs[["id", "status", "seed", "loss"]].to_numpy().tolist() == [
        [1, "retired", 1, 1.5],
        [2, "previous", 2, 1.5],
        [3, "published", 3, 1.5],
    ]
    assert runs["versions"][0]["ise-graph"] == ise.__version__
    assert graph.status()["fingerprint"] == graph.export().fingerprint
    kept = db.query("MATCH (k:IseChunk {corpus: $c}) RETURN k.run AS run", c=graph.name)["run"]
    assert set(kept) == {2, 3, -101, -102, -103}  # two snapshots, and each run's tally

    assert graph.rollback() == 2
    assert marks(db, graph) == marks(db, graph, "n.embedding") == [(2, 4)]
    assert_same(graph.embedding(), vectors_for(network, 2))
    with pytest.raises(NotFoundError, match="only one step"):
        graph.rollback()
    assert graph.publish(vectors_for(network, 4)) == 4


def test_an_index_s_name_gives_current_vectors_or_fails(db, graph, network, vectors_for):
    graph.publish(vectors_for(network, 1))
    search = "CALL db.index.vector.queryNodes($index, 1, [1, 1, 1, 1]) YIELD node RETURN node"
    for move in (lambda: graph.publish(vectors_for(network, 2)), graph.rollback):
        [index] = db.query(POINTER + "RETURN 'ise_' + uid + '_' + slot AS name", c=graph.name)["name"]
        assert len(db.query(search, index=index)) == 1
        move()
        with pytest.raises(InputError, match="no such vector"):
            db.query(search, index=index)
        assert indexed(db, graph, 4)


def test_a_change_of_dimension_rebuilds_the_index_and_leaves_no_stale_vector(db, graph, network, vectors_for):
    graph.publish(vectors_for(network, 1))
    graph.publish(vectors_for(network, 2))
    common = indexed(db, graph, 4)
    db.write("MATCH (w:IseWord {corpus: $c, text: 'the'}) DETACH DELETE w", c=graph.name)
    graph.publish(vectors_for(graph.export(), 3, size=6))
    stored = db.query(
        POINTER + NODES + "RETURN n.word AS word, n[slot] AS v, n.embedding AS copy", c=graph.name
    )
    assert stored["v"].tolist() == stored["copy"].tolist()
    assert stored["v"][stored["word"] == "the"].isna().all()
    assert {len(vector) for vector in stored["v"][stored["word"] != "the"]} == {6}
    assert indexed(db, graph, 6) == [word for word in common if word != "the"]


@pytest.mark.parametrize("statement", ["publish/vectors", "runs/create"])
def test_a_cut_publish_leaves_both_earlier_runs(db, graph, network, vectors_for, cut, statement):
    graph.publish(vectors_for(network, 1))
    graph.publish(vectors_for(network, 2))
    cut(statement)
    with pytest.raises(KeyboardInterrupt):
        graph.publish(vectors_for(network, 3, size=6))
    assert marks(db, graph) == marks(db, graph, "n.embedding") == [(2, 4)]
    assert graph.rollback() == 1
    assert marks(db, graph) == [(1, 4)]
    assert indexed(db, graph, 4)
    assert graph.publish(vectors_for(network, 3)) == 3
    assert_same(graph.embedding(), vectors_for(network, 3))


def test_a_cut_copy_is_finished_by_the_next_writer(db, graph, network, vectors_for, cut):
    graph.publish(vectors_for(network, 1))
    cut("publish/copy")
    with pytest.raises(KeyboardInterrupt):
        graph.publish(vectors_for(network, 2))
    with graph.writing():
        assert marks(db, graph, "n.embedding") == [(2, 4)]
    cut("publish/copy")
    with pytest.raises(KeyboardInterrupt):
        graph.rollback()
    assert graph.rollback() == 1
    assert marks(db, graph, "n.embedding") == [(1, 4)]


def test_readers_keep_answering_from_one_run_during_publishes(db, graph, network, vectors_for, monkeypatch):
    monkeypatch.setattr("ise_graph.store.vectors._NUMBERS_PER_BATCH", 16)
    graph.publish(vectors_for(network, 1))
    begun, finished = threading.Event(), threading.Event()

    def read():
        seen = set()
        while True:
            last = finished.is_set()
            [(mark, _)] = consistently(graph._stored, lambda _: marks(db, graph))
            embedding = graph.embedding()
            assert_same(embedding, vectors_for(network, embedding.training["seed"]))
            assert consistently(graph._stored, lambda _: indexed(db, graph, 4))
            seen.add(mark)
            begun.set()
            if last:
                return seen

    with ThreadPoolExecutor(1) as pool:
        reader = pool.submit(read)
        reader.add_done_callback(lambda _: begun.set())
        try:
            begun.wait()
            for mark in (2, 3, 4):
                graph.publish(vectors_for(network, mark))
        finally:
            finished.set()
    assert {1, 4} <= reader.result()


def test_a_read_that_a_publish_overtakes_starts_again(graph, network, vectors_for):
    graph.publish(vectors_for(network, 1))

    def read(stored):
        if stored.record.run == 1:
            graph.publish(vectors_for(network, 2))
        return stored.record.run

    assert consistently(graph._stored, read) == 2


def test_unfit_vectors_are_refused_and_the_old_run_stays(db, graph, labeled, network, vectors_for):
    good = vectors_for(network)
    graph.publish(good)
    with pytest.raises(TrainingError, match="NaN"):
        graph.publish(replace(good, context_vectors=good.context_vectors * np.nan))
    with pytest.raises(InputError, match="not in the graph"):
        graph.publish(vectors_for(ise.build_network(labeled, min_count=1)))
    with pytest.raises(InputError, match="4096"):
        graph.publish(vectors_for(network, size=4097))
    assert_same(graph.embedding(), good)


def test_vectors_that_there_is_no_room_for_are_refused_before_training(graph, labeled, monkeypatch):
    monkeypatch.setattr(sizing, "total_memory", lambda: sizing.estimate(labeled, vector_size=1000).memory)
    with pytest.raises(ResourceError, match="dimensions"):
        graph.embed(vector_size=4000)


def test_corpora_of_one_name_share_no_checkpoint_and_a_drop_leaves_none(db, graph, labeled):
    (folder := checkpoint_folder(graph._stored.find().uid)).mkdir(parents=True)
    db.drop(graph.name)
    assert not folder.exists()
    assert checkpoint_folder(db.load(graph.name, labeled)._stored.find().uid) != folder
