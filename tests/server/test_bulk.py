"""The importer and the fast drop, on a local server of their own."""

import subprocess
import sys
from collections import Counter

import psutil
import pytest

import ise_graph as ise
from ise_graph import pipeline
from ise_graph.graph import embedding
from ise_graph.runtime.errors import BusyError, ExistsError
from ise_graph.server import LocalServer, admin, process
from ise_graph.store import bulk, loading, sizing
from tests.server.others import connecting, running

NAME = 'a "quoted", back\\slashed\\" näme;'
QUICK = {"vector_size": 4, "samples": 1000}
TEXTS = [
    'light lamp, "bright" light bulb',
    "light bag\nlight weight bag once",
    "bright bulb lamp weight rare",
]
# Suspends its importer as that starts, so that it is still there when the next command comes.
HALTED_IMPORT = """
import subprocess, sys, psutil, ise_graph as ise
from ise_graph.store import sizing

def halted(process, *given, communicate=subprocess.Popen.communicate, **named):
    if "org.neo4j.cli.AdminTool" in process.args:
        psutil.Process(process.pid).suspend()
        print(process.pid)
    return communicate(process, *given, **named)

subprocess.Popen.communicate, sizing._IMPORT_FIXED_SECONDS = halted, 0
new = ise.recognize(ise.read(["new new", "new"], label=["x", "y"]), "category")
ise.connect().load(sys.argv[1], new, replace=True)
"""


def labeled(texts=TEXTS):
    """Some names go through the importer's files, and some are too odd for that."""
    rows = zip(texts, ["a,\n'b", 'c"', "o'k, 1.0"], ["007", "x;y", "null"], strict=True)
    table = [{"text": text + " naïve 東 1e5 true", "label": label, "id": id} for text, label, id in rows]
    return ise.recognize(
        ise.read(table, text="text", label="label", id="id", tokenizer=ise.Tokenizer()), "category"
    )


def everything(db):
    """Every node, relationship and index, less what differs between any two loads."""

    def plain(labels, properties):
        kept = {key: value for key, value in properties.items() if key not in ("uid", "created", "revision")}
        return repr((sorted(labels), sorted(kept.items())))

    nodes = db.query("MATCH (n) RETURN elementId(n), labels(n), properties(n)").to_numpy().tolist()
    names = {node: plain(labels, properties) for node, labels, properties in nodes}
    links = db.query("MATCH (a)-[r]->(b) RETURN elementId(a), elementId(b), type(r), properties(r)")
    return (
        Counter(names.values()),
        Counter((names[a], names[b], plain([kind], values)) for a, b, kind, values in links.to_numpy()),
        db.query("SHOW INDEXES YIELD name, state ORDER BY name").to_numpy().tolist(),
    )


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A database in which even a tiny corpus is worth importing, and the first such corpus, by Bolt."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NEO4J_URI", raising=False)
        patch.delenv("NEO4J_DATABASE", raising=False)
        patch.setenv("ISE_HOME", str(tmp_path_factory.mktemp("bulk") / "home [1]"))
        server = LocalServer()
        try:
            with ise.connect() as db:
                db.load(NAME, labeled())
                patch.setattr(sizing, "_IMPORT_FIXED_SECONDS", 0)
                patch.setattr(loading, "_FEWEST_TO_DROP", 0)
                yield db, server, everything(db)
        finally:
            server.stop()


def pid(server):
    return server.status()["pid"]


@pytest.mark.parametrize(
    ("create", "remove"),
    [
        ("CREATE (:Word {corpus: $name, mine: 1})", "MATCH (n {mine: 1}) DELETE n"),
        ("CREATE ({mine: 1})", "MATCH (n {mine: 1}) DELETE n"),
        ("CREATE (:IseSense {corpus: 'other', mine: 1})", "MATCH (n {mine: 1}) DELETE n"),
        ("CREATE INDEX ise_mine FOR (n:Word) ON (n.text)", "DROP INDEX ise_mine"),
        ("CREATE CONSTRAINT mine FOR (n:Person) REQUIRE n.name IS UNIQUE", "DROP CONSTRAINT mine"),
        *(
            (
                f"MATCH (a:{source}), (b:{target}) WITH a, b LIMIT 1 CREATE (a)-[:{kind} {{mine: 1}}]->(b)",
                "MATCH ()-[r {mine: 1}]->() DELETE r",
            )
            for source, kind, target in [
                ("IseSense", "LIKES", "IseWord"),
                ("IseWord", "CO_OCCURS", "IseWord"),
                ("IseSense", "CO_OCCURS", "IseSense"),
                ("IseSense", "SIMILAR_TO", "IseSense"),
            ]
        ),
    ],
)
def test_anything_of_the_users_keeps_the_database_from_being_replaced(own, create, remove):
    db, _, _ = own
    assert bulk.holds_only(db._store.connection, NAME)
    db.write(create, name=NAME)
    try:
        assert not bulk.holds_only(db._store.connection, NAME)
    finally:
        db.write(remove)


def test_a_second_corpus_and_a_taken_name_leave_the_first_alone(own):
    db, server, by_bolt = own
    before = pid(server)
    with pytest.raises(ExistsError):
        db.load(NAME, labeled())
    db.load("second", labeled())
    db.drop("second")
    assert (pid(server), everything(db)) == (before, by_bolt)


def test_the_server_is_not_stopped_under_another_program(own):
    db, server, by_bolt = own
    before = pid(server)
    with running(connecting(server)):
        db.load(NAME, labeled(), replace=True)
    assert (pid(server), everything(db)) == (before, by_bolt)


def test_a_write_between_the_look_and_the_stop_is_kept(own):
    db, server, _ = own

    def write_after_looking():
        db.write("CREATE (:Late)")
        return True

    with pytest.raises(BusyError, match="just written"), admin.replacing(server, write_after_looking):
        pass
    assert db.write("MATCH (n:Late) DELETE n RETURN count(*) AS found").found[0] == 1


def test_a_killed_import_loses_nothing_and_the_next_replaces_the_only_corpus(own, monkeypatch):
    db, server, by_bolt = own
    server.stop()  # which closes our connections: they would send the command through Bolt
    for announcement in (server.folder.path / "clients").iterdir():
        announcement.unlink()
    with subprocess.Popen([sys.executable, "-uc", HALTED_IMPORT, NAME], stdout=subprocess.PIPE) as command:
        importer = psutil.Process(int(command.stdout.readline()))
        command.kill()
    server.start()
    assert not process.alive(importer)
    assert not server.folder.staging.exists()
    nodes, *rest = everything(db)  # the dead command's lock stays until the next writer takes it over
    unlocked = Counter(
        {node: n for node, n in nodes.items() if not node.startswith(("(['IseLock']", "(['IseMarker']"))}
    )
    assert (unlocked, *rest) == by_bolt

    before, other = pid(server), labeled([text + " lamp bag" for text in TEXTS])

    def after_publishing(*_):
        """On a second server, while this one answers as before."""
        assert (pid(server), db.graph(NAME).export()) == (before, ise.build_network(labeled()))

    monkeypatch.setattr(pipeline, "store_all", after_publishing)
    graph = ise.run(other.corpus, name=NAME, db=db, replace=True, **QUICK)
    assert (graph.export(), graph.status()["run"]) == (ise.build_network(other), 1)
    assert not server.folder.staging.exists()
    assert pid(server) != before
    assert not psutil.pid_exists(before)


def test_a_replacement_that_is_blocked_at_the_end_is_computed_only_once(own, monkeypatch):
    db, server, _ = own
    before, new, calls = pid(server), labeled([text + " light" * 9 for text in TEXTS]), []
    train, store_all = embedding.train, pipeline.store_all

    def finish_and_block(*given):
        calls.append(store_all(*given))
        db.write("CREATE (:Late)")

    monkeypatch.setattr(embedding, "train", lambda *given, **named: calls.append(1) or train(*given, **named))
    monkeypatch.setattr(pipeline, "store_all", finish_and_block)
    graph = ise.run(new.corpus, name=NAME, db=db, replace=True, encoder="corpus", **QUICK)
    assert (len(calls), pid(server), server.folder.staging.exists()) == (2, before, False)
    assert (graph.embedding().vectors == ise.train(ise.build_network(new), **QUICK).vectors).all()
    assert set(graph.stored_meanings()["word"]) == {"light"}
    assert graph.check().empty
    with pytest.raises(ExistsError):  # so the job counts as finished
        ise.run(new.corpus, name=NAME, db=db)
    db.drop(NAME)  # through Bolt, as the database holds more
    db.load(NAME, labeled())
    assert db.write("MATCH (n:Late) DELETE n RETURN count(*) AS found").found[0] == 1
    assert pid(server) == before


def test_the_only_corpus_is_dropped_at_once_and_the_importer_gives_the_same_graph_as_bolt(own):
    db, server, by_bolt = own
    db.graph(NAME).publish(ise.train(db.graph(NAME).export(), vector_size=8, samples=1000))
    pids = [pid(server)]
    db.drop(NAME)
    pids.append(pid(server))
    assert bulk.holds_only(db._store.connection, None)
    db.load(NAME, labeled())
    assert len({*pids, pid(server)}) == 3
    assert everything(db) == by_bolt


def test_old_logs_that_a_stop_deletes_are_not_taken_for_a_write(tmp_path):
    folder = LocalServer(tmp_path).folder
    logs = folder.data / "transactions" / "neo4j"
    logs.mkdir(parents=True)
    old, new = (logs / f"neostore.transaction.db.{number}" for number in (9, 10))
    old.write_bytes(b"old")
    new.write_bytes(b"new")
    before = folder.commits()
    old.unlink()
    assert folder.commits() == before
    new.write_bytes(b"new, and a commit")
    assert folder.commits() != before
