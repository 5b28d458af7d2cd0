import datetime
import logging
import socket
import traceback
from pathlib import Path

import pytest
from neo4j.exceptions import ServiceUnavailable

import ise_graph as ise
from ise_graph.runtime.errors import InputError, NotFoundError, ResourceError, ServerError
from ise_graph.server import LocalServer
from ise_graph.store import failures, statement, statement_names


def test_a_wrong_password_is_named_and_no_password_is_shown(db, address, caplog):
    secret = "not-" + address.password
    caplog.set_level(logging.DEBUG)
    with pytest.raises(ServerError, match=r"refused the login.*NEO4J_PASSWORD") as caught:
        ise.connect(password=secret)
    with ise.connect() as right:
        shown = repr(right) + repr(vars(right._store.connection))
    assert address.password not in shown + caplog.text + "".join(traceback.format_exception(caught.value))


def test_an_unreachable_server_is_an_error_and_no_local_one_starts(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for scheme in ("bolt", "neo4j"):
            monkeypatch.setenv("NEO4J_URI", f"{scheme}://127.0.0.1:{closed.getsockname()[1]}")
            with pytest.raises(ServerError, match="Cannot reach Neo4j"):
                ise.connect()
    assert LocalServer().status()["state"] == "stopped"


def test_an_unknown_database_is_named(db):
    with pytest.raises(ServerError, match=r"no such database.*nowhere"):
        ise.connect(database="nowhere")


@pytest.mark.parametrize("uri", ["", "127.0.0.1", "http://", "bolt://me:hunter2@x", "bolt://x:hunter2"])
def test_a_malformed_uri_is_refused_without_being_quoted(uri):
    with pytest.raises(InputError, match="URI") as caught:
        ise.connect(uri)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))


def test_a_query_gives_plain_values_and_keeps_its_columns_when_empty(db):
    assert list(db.query("UNWIND [] AS a RETURN a, 1 AS b")) == ["a", "b"]
    row = db.query("RETURN $cypher AS text, [date('2020-01-02')] AS days", cypher="' //").iloc[0]
    assert row.tolist() == ["' //", [datetime.date(2020, 1, 2)]]


def test_a_bad_query_is_an_input_error(db):
    with pytest.raises(InputError, match="Invalid input"):
        db.query("MATCH (")
    with pytest.raises(InputError, match="cannot be sent"):
        db.query("RETURN $x", x=object())


def test_a_number_beyond_64_bits_is_an_input_error(db, graph):
    for call in (
        lambda: db.query("RETURN $x", x=2**64),
        lambda: graph.search("bank", topn=2**64),
        lambda: graph.query("documents", word="bank", identity="finance", topn=2**64),
    ):
        with pytest.raises(InputError, match="more than 64 bits"):
            call()


def test_an_unknown_corpus_lists_the_known_ones(db, graph):
    with pytest.raises(NotFoundError, match="The corpora are"):
        db.graph(graph.name + "x")


def test_a_lost_local_server_on_a_full_disk_is_explained(monkeypatch):
    monkeypatch.setattr(failures, "_NEARLY_FULL", 1 << 70)
    error = failures.explain(ServiceUnavailable("closed"), "bolt://127.0.0.1:1", Path.cwd())
    assert isinstance(error, ResourceError)
    assert "is full" in str(error)


def test_statements_that_get_node_ids_never_scan(db, graph):
    def operators(plan):
        return [
            plan["operatorType"],
            *(name for child in plan.get("children", []) for name in operators(child)),
        ]

    folders = ("load", "export", "publish", "drop")
    names = [f"{folder}/{name}" for folder in folders for name in statement_names(folder)]
    with db._store.connection._session(writes=True) as session:
        for name in [name for name in names if "WHERE id(" in statement(name)]:
            cypher = statement(name).replace("<type>", "CO_OCCURS").replace("<weight>", "r.weight")
            plan = operators(session.run("EXPLAIN " + cypher).consume().plan)
            assert not [step for step in plan if "Scan" in step or "IndexSeek" in step], name
