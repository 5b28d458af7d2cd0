"""A command that is killed, loses its connection or meets another writer, while the server stays up."""

from contextlib import closing

import pytest

from ise_graph.cli.main import run
from tests.faults.jobs import TRAPS, Job, wide
from tests.faults.proxy import Proxy

POINTS = [
    pytest.param(
        kind,
        trap,
        marks=[wide] * (place > 0 or kind not in ("run", "rerun", "compact", "add", "train", "drop")),
    )
    for kind, traps in TRAPS.items()
    for place, trap in enumerate(traps)
]


@pytest.mark.parametrize(("kind", "trap"), POINTS)
def test_a_killed_command_keeps_others_out_until_it_dies_and_then_finishes(
    db, address, name, begin, kind, trap
):
    job = begin(db, address, kind, trap, name)
    job.wait_until_under_way()
    assert run(job.arguments) == 5
    job.kill()
    job.assert_vectors_are_whole(db)
    job.assert_finished_by_running_again(db)


@pytest.mark.parametrize(
    "kind",
    ["add", "publish", *(pytest.param(kind, marks=wide) for kind in ("run", "replace", "remove", "drop"))],
)
def test_a_command_rides_out_dropped_connections(db, address, name, tmp_path, monkeypatch, kind):
    monkeypatch.setattr("ise_graph.store.connection._RETRY_SECONDS", 300)  # one batch may be cut many times
    monkeypatch.setattr("ise_graph.store.replacing._RELATIONSHIPS_PER_BATCH", 200)  # or a drop has few to cut
    job = Job(kind, db, name, tmp_path)
    with closing(Proxy(address.uri, cut_every=3)) as proxy:
        assert run([*job.arguments, "--uri", proxy.uri]) == 0
    assert proxy.cuts > 3
    job.assert_finished(db)


@wide
@pytest.mark.parametrize("kind", ["add", "publish"])
def test_a_connection_that_stays_down_is_reported(db, address, name, begin, kind):
    job = begin(db, address, kind, name=name)
    job.wait_until_under_way()
    job.proxy.close()
    code, output = job.outcome()
    assert (code, "Run the same command again" in output) == (6, True)
    job.assert_vectors_are_whole(db)
    job.assert_finished_by_running_again(db)


@wide
def test_embed_finishes_an_add_that_was_killed(db, address, name, begin):
    job = begin(db, address, "add", name=name)
    job.wait_until_under_way()
    job.kill()
    assert run(["embed", name, "--samples", "5000"]) == 0
    job.assert_finished(db)
