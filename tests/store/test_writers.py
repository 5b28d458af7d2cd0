"""One writer at a time, and each write exactly once."""

import queue
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import numpy as np
import pytest

import ise_graph as ise
from ise_graph.runtime.errors import BusyError, ServerError
from ise_graph.store import connection, statement
from ise_graph.store import writer as lock
from ise_graph.store.batches import Halving
from ise_graph.store.failures import TooLargeError
from tests.server.others import kill

HOLD = """
import sys, ise_graph as ise
with ise.connect().graph(sys.argv[1]).writing():
    print("held", flush=True)
    input()
"""
COMMIT = b"\x00\x02\xb0\x12\x00\x00"  # Bolt's COMMIT message


def test_a_second_writer_is_refused_and_the_first_may_reenter(graph, labeled):
    with ise.connect() as other, graph.writing():
        with graph.writing():
            pass
        with pytest.raises(BusyError, match="is being written by process"):
            other.drop(graph.name)
        assert other.graph(graph.name).export() == ise.build_network(labeled)


def test_a_killed_writers_lock_is_free_at_once(graph):
    with subprocess.Popen(
        [sys.executable, "-c", HOLD, graph.name], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        assert holder.stdout.readline().strip() == b"held"
        with pytest.raises(BusyError, match=str(holder.pid)), graph.writing():
            pass
        holder.kill()
    with graph.writing():
        pass


def test_a_writer_on_another_machine_is_respected_while_it_renews(db, graph, monkeypatch):
    monkeypatch.setattr(lock, "_RENEWAL_SECONDS", 0.1)
    with ise.connect() as other, graph.writing():
        db.write("MATCH (l:IseLock {name: $c}) SET l.machine = 'elsewhere', l.pid = 0", c=graph.name)
        with pytest.raises(BusyError):
            other.drop(graph.name)


def test_a_renewal_that_fails_in_any_way_is_followed_by_the_next(graph, monkeypatch):
    execute, renewals = connection.Connection.execute, queue.SimpleQueue()

    def failing(self, name, /, **parameters):
        if name == "lock/renew":
            renewals.put(threading.current_thread())
            raise AttributeError("as from a driver that was closed meanwhile")
        return execute(self, name, **parameters)

    monkeypatch.setattr(connection.Connection, "execute", failing)
    monkeypatch.setattr(lock, "_RENEWAL_SECONDS", 0.01)
    with graph.writing():
        assert renewals.get(timeout=30) is renewals.get(timeout=30)


def test_a_silent_writer_is_outlasted_and_can_write_no_more(db, graph, monkeypatch):
    execute = connection.Connection.execute

    def without_renewals(self, name, /, **parameters):
        return [] if name == "lock/renew" else execute(self, name, **parameters)

    monkeypatch.setattr(connection.Connection, "execute", without_renewals)
    with ise.connect() as other, lock.locked(graph._stored) as stalled:
        db.write(
            "MATCH (l:IseLock {name: $c}) SET l.machine = 'elsewhere', l.expires = timestamp() + 300",
            c=graph.name,
        )

        def overtaken(transaction):
            """The stalled writer is in the middle of a transaction, and holds its marker."""
            transaction.run("corpus/update", corpus=graph.name, properties={"state": "dropping"})
            with other.graph(graph.name).writing():
                pass

        with pytest.raises(BusyError, match="took over"):
            stalled.transact(overtaken)
    assert graph.status()["state"] == "ready"


class Relay:
    """Forwards connections to the test server, and cuts one at every third commit."""

    def __init__(self, uri, delivered):
        self.server, self.delivered, self.commits = urlsplit(uri), delivered, 0
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.uri = f"bolt://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                server = socket.create_connection((self.server.hostname, self.server.port or 7687))
                for ends in ((client, server), (server, client)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self.forward, args=ends, daemon=True).start()

    def forward(self, source, target):
        # The server's side of a cut connection stays open, as it does when a network fails.
        with source, suppress(OSError):
            while data := source.recv(1 << 16):
                self.commits += data == COMMIT
                if data == COMMIT and self.commits % 3 == 0:
                    source.shutdown(socket.SHUT_RDWR)
                    if self.delivered:
                        target.sendall(data)
                    return
                target.sendall(data)


@pytest.mark.parametrize("delivered", [True, False], ids=["reply lost", "commit lost"])
def test_dropped_connections_double_nothing(db, address, name, labeled, monkeypatch, delivered):
    monkeypatch.setattr(connection, "_RETRY_SECONDS", 300)  # one batch may be cut many times
    relay = Relay(address.uri, delivered)
    with relay.listener, ise.connect(relay.uri) as through:
        through.load(name, labeled)
    assert relay.commits > 15
    assert db.graph(name).export() == ise.build_network(labeled)


def test_halving_covers_every_row_once_and_gives_up_at_one():
    def work(rows):
        if rows.stop - rows.start > 3 or rows.start >= 20:
            raise TooLargeError
        return list(range(rows.start, rows.stop))

    assert [row for part in Halving().run(work, slice(2, 20)) for row in part] == list(range(2, 20))
    with pytest.raises(TooLargeError):
        Halving().run(work, slice(20, 30))


@pytest.mark.slow
def test_a_small_local_server_takes_an_oversized_batch_and_recovers_from_a_kill(local_server, monkeypatch):
    monkeypatch.setattr(connection, "_RETRY_SECONDS", 0.2)
    # Neo4j counts the ballast once a row, so the whole batch is far beyond its heap.
    heavy = (
        "UNWIND $rows AS row CREATE (:IseWord {corpus: $corpus}) "
        "WITH collect($ballast) AS copies RETURN size(copies) AS rows"
    )
    monkeypatch.setattr(connection, "statement", lambda name: heavy if name == "heavy" else statement(name))
    count = 3000
    with ise.connect() as db:
        with lock.locked(db._store.corpus("big")) as writer:
            batches = writer.write_rows("heavy", {"rows": np.zeros(count, int)}, ballast="x" * 2**20)
        assert len(batches) > 1
        kill(local_server)
        with pytest.raises(ServerError, match="starts the local server"):
            db.corpora()
    with ise.connect() as db:
        assert len(db._store.corpus("big").node_ids("words")) == count
