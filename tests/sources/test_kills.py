"""A client that is killed while it links or syncs, and then run again."""

import pytest

import ise_graph as ise
from ise_graph.cli.main import run
from ise_graph.runtime.errors import StateError
from tests.faults.jobs import Job, wide
from tests.faults.proxy import Proxy

pytestmark = pytest.mark.slow


class Command(Job):
    def __init__(self, arguments, folder):
        self.kind, self.arguments, self._log = arguments[0], arguments, folder / "command.log"

    def kill_after(self, trap, address):
        self.start(Proxy(address.uri, trap), address)
        try:
            self.wait_until_under_way()
        finally:
            self.kill()


@pytest.mark.parametrize("replace", [False, pytest.param(True, marks=wide)])
def test_a_load_is_not_whole_until_it_is_linked(db, address, name, shop, tmp_path, replace):
    if replace:
        ise.load(cypher=shop.query, name=name, db=db)
    command = Command(["load", "--cypher", shop.query, "--name", name, *["--replace"] * replace], tmp_path)
    command.kill_after("sources/link", address)
    if replace:
        shop.assert_mirrored_by(db.graph(name))
    else:
        with pytest.raises(StateError, match="not whole"):
            db.graph(name)
    assert run(command.arguments) == 0
    shop.assert_mirrored_by(db.graph(name))
    assert shop.run("MATCH (:Review)-[r]-() RETURN count(r)") == [[6]]


@pytest.mark.parametrize(
    "trap",
    [
        "changes/update_nodes",
        *(pytest.param(trap, marks=wide) for trap in ("drop/nodes", "sources/unlink", "sources/link")),
    ],
)
def test_a_killed_sync_is_finished_by_the_next(db, address, name, shop, tmp_path, trap):
    graph = ise.load(cypher=shop.query, name=name, db=db)
    shop.change()
    shop.run(
        "MATCH (d:IseDocument)-[:FROM]->(:Review {id: 5}), (other:Review {id: 1}) "
        "CREATE (d)-[:FROM {ise_source: true}]->(other)"
    )
    command = Command(["sync", name], tmp_path)
    command.kill_after(trap, address)
    assert run(command.arguments) == 0
    shop.assert_mirrored_by(graph)
