"""Against a real cluster of two one-core nodes on loopback."""

import ipaddress
import os
import socket
import sys
from contextlib import suppress
from importlib import import_module

import numpy as np
import psutil
import pytest

import ise_graph as ise
from benchmarks.loopback import loopback_cluster
from ise_graph.cli.main import run
from ise_graph.runtime.errors import InputError, ServerError
from ise_graph.runtime.spreading import current_cluster, spread, spreading
from ise_graph.sense.training import checkpoints
from tests.training.networks import planted_corpus, raw

ray = pytest.importorskip("ray")
remote = import_module("ise_graph.cluster.remote")
Cluster = import_module("ise_graph.cluster.membership").Cluster

QUICK = {"samples": 200_000, "vector_size": 20, "preset": "default"}


@pytest.fixture(scope="module")
def nodes():
    """The cluster's address and parent process. Joining it must not look up this machine's own address."""
    with pytest.MonkeyPatch.context() as patch, loopback_cluster() as (address, pid):
        patch.setattr("ray._private.services.node_ip_address_from_perspective", None)
        yield address, psutil.Process(pid)


@pytest.fixture
def joined(nodes):
    with ise.on_cluster(nodes[0]):
        yield


@pytest.fixture(scope="module")
def network():
    return ise.build_network(planted_corpus())


@pytest.fixture(scope="module")
def local(network):
    return ise.train(network, **QUICK)


@pytest.fixture
def crew(network, local, joined):
    with current_cluster().crew(
        network.vocabulary, network.sense_identity, network.settings, network.sense_context
    ) as crew:
        yield crew


def test_two_nodes_give_the_same_bytes_and_each_holds_only_its_own_edges(network, local, crew, nodes):
    def holdings(worker):
        edges = sum(block.nnz for _, block in worker._edges.values())
        return ray.get_runtime_context().get_node_id(), sorted(worker._edges), edges

    embedding = ise.train(crew, **QUICK)
    assert raw(embedding) == raw(local)
    assert all(embedding.training[key] == local.training[key] for key in ("loss", "fingerprint"))
    machines, partitions, edges = zip(
        *crew._ask(lambda worker: worker.__ray_call__.remote(holdings)), strict=True
    )
    assert len(set(machines)) == 2
    assert partitions == ([0, 1], [2, 3])
    assert sum(edges) == network.sense_context.nnz

    addresses = []
    for process in nodes[1].children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            assert not any(part.endswith("dashboard.py") for part in process.cmdline())
            addresses += [
                end.ip for link in process.net_connections() for end in (link.laddr, link.raddr) if end
            ]
    assert addresses
    assert all(ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback for address in addresses)


def test_killed_workers_are_replaced_and_the_result_is_unchanged(local, crew, monkeypatch, caplog):
    """One dies in the middle of training, after a state was gathered, and one before refining."""
    rounds, run_round, release = [], crew.run, crew.release

    def kill(group):
        psutil.Process(ray.get(crew._handles[group].__ray_call__.remote(lambda _: os.getpid()))).kill()

    def run_and_kill(schedule, round_, identities):
        rounds.append(round_)
        if len(rounds) == 20:
            kill(1)
        return run_round(schedule, round_, identities)

    monkeypatch.setattr(checkpoints.Timer, "due", lambda _: len(rounds) == 10)
    monkeypatch.setattr(crew, "run", run_and_kill)
    monkeypatch.setattr(crew, "release", lambda: (release(), kill(0)))
    assert raw(ise.train(crew, **QUICK)) == raw(local)
    assert rounds == [*range(20), *range(10, 32)]
    assert caplog.text.count("Another takes over") == 2


def test_four_workers_give_the_same_bytes(network, local, joined, monkeypatch):
    monkeypatch.setattr(Cluster, "cpus", lambda _: 5)
    monkeypatch.setattr(Cluster, "start", lambda self, kind, count, **_: self._start(kind, count, 0, 300))
    embedding = ise.train(network, **QUICK)
    assert embedding.training["workers"] == 4
    assert raw(embedding) == raw(local)


def test_workers_that_keep_dying_end_the_job(network, joined, monkeypatch):
    monkeypatch.setattr(remote, "_MOST_LOSSES", 0)
    parts = network.vocabulary, network.sense_identity, network.settings
    with (
        pytest.raises(ServerError, match="may lack memory"),
        current_cluster().crew(*parts, lambda _: os._exit(1), workers=1),
    ):
        pass


def test_reading_and_counting_on_the_cluster_give_the_same_network(network, nodes, monkeypatch):
    pieces, spread_on = [], Cluster.map
    monkeypatch.setattr("ise_graph.corpus.tokens.encoding._BATCH_CHARACTERS", 50_000)
    monkeypatch.setattr("ise_graph.sense.network.building._PAIRS_PER_BLOCK", 100_000)
    monkeypatch.setattr(
        Cluster, "map", lambda *given: (pieces.append(given[1].func) or part for part in spread_on(*given))
    )
    with ise.on_cluster(nodes[0]):
        assert ise.build_network(planted_corpus()) == network
        assert len(set(pieces)) == 2
        assert len(pieces) > 10
        assert os.getpid() not in list(spread_on(Cluster(), lambda _: os.getpid(), range(3)))
    assert not ray.is_initialized()


def test_an_error_on_a_worker_arrives_as_itself(joined):
    def refuse(_):
        raise InputError("That will not do.")

    with pytest.raises(InputError, match=r"^That will not do\.$"):
        list(spread(refuse, [1]))
    with pytest.raises(ServerError, match="ZeroDivisionError"):
        list(spread(lambda piece: 1 / piece, [0]))


def test_run_on_ray_publishes_the_same_vectors_without_exporting_to_the_driver(
    nodes, db, name, tmp_path, monkeypatch
):
    documents = planted_corpus(documents=450).corpus.documents
    file = tmp_path / "texts.csv"
    file.write_text(
        "text,label\n" + "".join(f"{document.text[:120]},{document.label}\n" * 3 for document in documents)
    )
    with monkeypatch.context() as patch:
        patch.setattr("ise_graph.store.exporting.EdgeReader.sense_context", None)
        assert run(["run", str(file), "--name", name, "--samples", "100000", "--ray", nodes[0]]) == 0
    graph = db.graph(name)
    published, network = graph.embedding(), graph.export()
    assert network == ise.build_network(ise.recognize(ise.read(file), "category"))
    assert published.training["workers"] == 2
    assert published.training["fingerprint"] == network.fingerprint
    assert np.array_equal(published.vectors, ise.train(network, samples=100_000).vectors)


def test_workers_find_the_same_meanings(joined, released_graph):
    with spreading(None):
        alone = released_graph.meanings("light")
    released_graph.store_meanings("light")
    assert len(alone) > 1
    assert released_graph.stored_meanings()["count"].tolist() == alone["count"].tolist()


@pytest.mark.parametrize("address", ["local", "", "ray://127.0.0.1:10001", "127.0.0.1:99999"])
def test_what_is_no_address_is_refused_and_starts_no_cluster(address, monkeypatch):
    monkeypatch.setattr(ray, "init", None)
    with pytest.raises(InputError, match="HOST:PORT"), ise.on_cluster(address):
        pass


@pytest.mark.parametrize("address", ["local", "ray://127.0.0.1:10001"])
def test_auto_checks_the_variable_that_it_stands_for(address, monkeypatch):
    monkeypatch.setattr(ray, "init", None)
    monkeypatch.setenv("RAY_ADDRESS", address)
    with pytest.raises(InputError, match="HOST:PORT"), ise.on_cluster("auto"):
        pass


@pytest.mark.parametrize("given", [True, False])
def test_a_given_address_wins_over_the_variable_and_auto_follows_it(nodes, given, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", "127.0.0.1:99999" if given else nodes[0])
    with ise.on_cluster(nodes[0] if given else "auto"):
        assert ray.get_runtime_context().gcs_address == nodes[0]


def test_an_address_where_nothing_listens_is_refused():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with (
            pytest.raises(ServerError, match="No Ray cluster answers"),
            ise.on_cluster(f"127.0.0.1:{closed.getsockname()[1]}"),
        ):
            pass


def test_without_ray_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InputError, match="--extra ray"), ise.on_cluster("auto"):
        pass


def test_the_loss_of_a_whole_node_leaves_the_result_unchanged(
    local, crew, nodes, monkeypatch, caplog, capsys
):
    """Last, since the cluster has one node afterwards."""
    raylets = [process for process in nodes[1].children() if process.name() == "raylet"]
    doomed, run_round = [max(raylets, key=psutil.Process.create_time)], crew.run

    def run_and_kill(schedule, round_, identities):
        if round_ == 5 and doomed:
            for process in (*doomed[0].children(recursive=True), doomed.pop()):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        return run_round(schedule, round_, identities)

    monkeypatch.setattr("ise_graph.cluster.membership._PATIENCE_SECONDS", 1)
    monkeypatch.setattr(crew, "run", run_and_kill)
    assert raw(ise.train(crew, **QUICK)) == raw(local)
    assert "Another takes over" in caplog.text
    assert not capsys.readouterr().out
