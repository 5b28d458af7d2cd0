"""What clusters, Aura and locked-down servers need, as far as a single Community server can show it."""

import pickle
import socket
import ssl
import threading
from contextlib import closing, suppress

import pytest
import trustme
from neo4j.exceptions import Neo4jError, SessionExpired

import ise_graph as ise
from ise_graph.runtime.errors import ServerError
from ise_graph.store import batches, connection, failures, schema
from ise_graph.store.failures import TooLargeError


def refusal(code):
    return Neo4jError._hydrate_neo4j(code=f"Neo.ClientError.{code}", message="Not allowed.")


@pytest.fixture
def routed(address):
    with ise.connect(address.uri.replace("bolt", "neo4j", 1)) as db:
        yield db._store.connection


def test_a_connection_that_is_sent_elsewhere_has_the_bookmarks_of_our_writes(db, graph):
    ours = db._store.connection
    opener = pickle.loads(pickle.dumps(ours.opener()))
    assert opener.args[-1].raw_values == ours._bookmarks.get_bookmarks() != set()
    with closing(opener()) as theirs:
        assert theirs.read("corpus/one", corpus=graph.name)


def test_every_member_is_asked_for_its_index(db, graph, routed, vectors_for, monkeypatch, caplog):
    assert routed.followers() == []  # a single server leads
    asked = []

    def gone():
        raise ServerError("It is down.")

    def up():
        asked.append(True)
        return routed.opener()()

    monkeypatch.setattr(db._store.connection, "followers", lambda: [gone, up])
    assert graph.publish(vectors_for(graph.export())) == 1
    assert asked
    assert "may not have the vector index yet. It is down." in caplog.text


def test_only_a_cluster_is_given_the_time_to_elect_a_leader(db, routed, monkeypatch):
    monkeypatch.setattr(connection, "_RETRY_SECONDS", 0)

    def third_time(on):
        errors = [
            SessionExpired("Failed to obtain connection towards 'WRITE' server."),
            refusal("Cluster.NotALeader"),
        ]

        def attempt(session):
            if errors:
                raise errors.pop()
            return "written"

        return on.retrying(attempt)

    assert third_time(routed) == "written"
    with pytest.raises(ServerError, match=r"is a follower.*Use neo4j://"):
        third_time(db._store.connection)


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        (refusal("General.ForbiddenOnReadOnlyDatabase"), "is read-only"),
        (refusal("General.WriteOnReadOnlyAccessDatabase"), "is read-only"),
        (
            SessionExpired("Failed to obtain connection towards 'WRITE' server."),
            "or its cluster has no leader",
        ),
        (refusal("Security.Forbidden"), "the role `architect`"),
    ],
)
def test_a_refused_write_names_its_cause(error, advice):
    assert advice in str(failures.explain(error, "neo4j+s://graph.example", None))


def test_rights_are_tried_before_the_slow_steps_and_the_trial_leaves_no_index(
    db, graph, labeled, monkeypatch
):
    schema.require_rights(db._store.connection, graph._stored.find().uid)
    assert not db.query("SHOW INDEXES YIELD name")["name"].str.contains("trial").any()

    run = connection.Transaction.run

    def forbidden(self, name, /, **parameters):
        if name == "publish/trial_index":
            raise refusal("Security.Forbidden")
        return run(self, name, **parameters)

    monkeypatch.setattr(connection.Transaction, "run", forbidden)
    monkeypatch.setattr("ise_graph.graph.embedding.train", None)
    for job in (graph.embed, lambda: ise.run("no such file.csv", db=db)):
        with pytest.raises(ServerError, match="architect"):
            job()


def test_batches_grow_again_after_a_passing_shortage():
    sizes = []

    def work(rows):
        sizes.append(rows.stop - rows.start)
        if len(sizes) <= 2:
            raise TooLargeError

    halving = batches.Halving()
    for rows in batches.slices(2000, 100):
        halving.run(work, rows)
    assert (sizes[:3], sizes[-1], sum(sizes[2:])) == ([100, 50, 25], 100, 2000)


def test_encryption_that_the_server_does_not_offer_is_named(db, address):
    with pytest.raises(ServerError, match="If it has no TLS, use bolt://"):
        ise.connect(address.uri.replace("bolt", "bolt+s", 1))


@pytest.fixture(scope="module")
def untrusted():
    """The port of a listener that speaks only TLS, with a certificate that nobody vouches for."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)

    def serve():
        while listener.fileno() >= 0:
            with suppress(OSError), listener.accept()[0] as client:
                context.wrap_socket(client, server_side=True).close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield listener.getsockname()[1]


@pytest.mark.parametrize(
    ("scheme", "advice"),
    [
        ("bolt+s", r"cannot be verified.*bolt\+ssc://"),
        ("neo4j+s", r"neo4j\+ssc://"),
        ("bolt", r"use bolt\+s://"),
    ],
)
def test_a_failure_of_tls_is_named(untrusted, scheme, advice):
    with pytest.raises(ServerError, match=advice):
        ise.connect(f"{scheme}://127.0.0.1:{untrusted}")
